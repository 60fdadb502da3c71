"""Every kind of parameter: reading one, and reading and judging its values.

A scalar takes one axis of the unit cube in which methods work, and a composite takes several.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import msgspec

from simscout.problem.errors import SpecError, choices
from simscout.problem.numbers import show
from simscout.problem.space.network import Network, read_network
from simscout.problem.space.scalars import MAX_BITS, Bits, WrittenNumbers, read_numbers
from simscout.problem.space.scalars import Choice as Choice
from simscout.problem.space.scalars import Continuous as Continuous
from simscout.problem.space.scalars import Scalar as Scalar
from simscout.problem.space.scalars import Stepped as Stepped
from simscout.problem.tables import Table, read_number, read_table
from simscout.problem.trial import Point, Value

Composite = Bits | Network
Parameter = Scalar | Composite


def axes_of(parameter: Parameter) -> tuple[Scalar, ...]:
    return parameter.axes if isinstance(parameter, Composite) else (parameter,)


def middle_of(parameter: Parameter) -> Value:
    if isinstance(parameter, Composite):
        # With no active part, repair leaves the simplest network there is.
        unit = 0.0 if isinstance(parameter, Network) else 0.5
        return parameter.from_units([unit] * len(parameter.axes))
    return parameter.from_unit(0.5)


def ends_of(parameter: Parameter) -> list[float]:
    """Its least and its greatest value, or nothing if it is no number."""
    if isinstance(parameter, Composite) or is_categorical(parameter):
        return []
    return [float(parameter.from_unit(end)) for end in (0, 1)]


def nearest_to(parameter: Parameter, value: object) -> Value:
    """The parameter's own value that is nearest to one which it `accepts`."""
    if isinstance(parameter, Composite):
        return parameter.from_units(parameter.to_units(value))
    return parameter.from_unit(parameter.to_unit(value))


def is_categorical(parameter: Parameter) -> bool:
    return isinstance(parameter, Choice) and not parameter.ordered


def accepts(parameter: Parameter, value: object) -> bool:
    """Whether `value` is of the parameter's kind, so that it has a place in the cube."""
    if is_categorical(parameter) or isinstance(parameter, Composite):
        return isinstance(value, str) and parameter.contains(value)
    return isinstance(value, int | float) and math.isfinite(value)


def read_value(parameter: Parameter, value: object, key: str) -> Value:
    """A value that a user gave, which must lie within the parameter's range."""
    if isinstance(parameter, Composite):
        return parameter.read(value, key)
    if isinstance(parameter, Choice) and not parameter.ordered:
        if not isinstance(value, str) or not parameter.contains(value):
            raise SpecError(
                f'{key}: "{value}" is no category. {choices(str(value), parameter.levels)}'
            )
        return value
    number = read_number(value, key)
    low, high = (
        (parameter.levels[0], parameter.levels[-1])
        if isinstance(parameter, Choice)
        else (parameter.low, parameter.high)
    )
    # An end that was printed with fewer digits still counts as inside.
    if not low - 1e-6 * abs(low) <= number <= high + 1e-6 * abs(high):
        raise SpecError(
            f"{key}: {show(number, 7)} is outside the study's range, {show(low)} to {show(high)}. "
            "Check its unit, or leave it out."
        )
    return number


def read_point(parameters: Sequence[Parameter], given: Mapping[str, object], key: str) -> Point:
    """A point that a user gave, with names in any case."""
    values = {name.lower(): value for name, value in given.items()}
    for parameter in parameters:
        if parameter.name.lower() not in values:
            raise SpecError(f'{key}: it has no value for "{parameter.name}". Give every parameter.')
    return {p.name: read_value(p, values[p.name.lower()], f"{key}.{p.name}") for p in parameters}


def bound_reached(parameter: Parameter, value: Value) -> str | None:
    """The end, "low" or "high", whose level `value` is, or which it is within 1% of."""
    if isinstance(parameter, Composite) or is_categorical(parameter) or parameter.size == 1:
        return None
    for side, end in ("low", 0.0), ("high", 1.0):
        near = parameter.size is None and abs(parameter.to_unit(value) - end) <= 0.01
        if near or value == parameter.from_unit(end):
            return side
    return None


class _Written(WrittenNumbers, omit_defaults=True):
    categories: list[str] | None = None
    bits: Annotated[int, msgspec.Meta(ge=1, le=MAX_BITS)] | None = None
    network: Any = None
    start: Any = None


def read_parameter(name: str, table: object) -> tuple[Parameter, Table]:
    """The parameter, and its table with every number spelt out."""
    key = f"parameters.{name}"
    written = read_table(_Written, table, key)
    given = set(msgspec.to_builtins(written)) - {"start"}
    parameter: Parameter | None
    if given == {"categories"} and written.categories:
        parameter = Choice(name, tuple(dict.fromkeys(written.categories)), ordered=False)
        written.categories = list(parameter.levels)
    elif given == {"bits"} and written.bits:
        parameter = Bits(name, written.bits)
    elif given == {"network"}:
        parameter, written.network = read_network(name, written.network, f"{key}.network")
    elif not (parameter := read_numbers(name, written, given, key)):
        raise SpecError(
            f"{key}: give `low` and `high` (with `step` or `log` if you like), or a list of "
            "`values`, or a list of `categories`, or a number of `bits`, or a `network` table."
        )
    if written.start is not None:
        if isinstance(parameter, Composite):
            written.start = parameter.read(written.start, f"{key}.start")
        elif not is_categorical(parameter):
            written.start = read_number(written.start, f"{key}.start")
        elif not parameter.contains(written.start):
            raise SpecError(f'{key}.start: "{written.start}" is not listed. Use a category.')
    return parameter, msgspec.to_builtins(written)
