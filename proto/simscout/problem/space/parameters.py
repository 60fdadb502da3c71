"""Every kind of parameter: reading one, and reading and judging its values.

A scalar takes one axis of the unit cube in which methods work, and a composite takes several.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

import msgspec

from simscout.problem.errors import SpecError, choices
from simscout.problem.goals.operations import difference
from simscout.problem.limits import MAX_PARAMETERS, MAX_TIED, check_count
from simscout.problem.numbers import show
from simscout.problem.space.network import Network, read_network
from simscout.problem.space.scalars import MAX_BITS, Bits, WrittenNumbers, read_numbers
from simscout.problem.space.scalars import Choice as Choice
from simscout.problem.space.scalars import Continuous as Continuous
from simscout.problem.space.scalars import Scalar as Scalar
from simscout.problem.space.scalars import Stepped as Stepped
from simscout.problem.tables import Table, check_names, read_number, read_table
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
    return [float(x) for end in (0, 1) if isinstance(x := parameter.from_unit(end), int | float)]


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
            "Check the value and its unit."
        )
    return number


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
    size: Annotated[int, msgspec.Meta(ge=1, le=MAX_PARAMETERS)] | None = None
    increasing: bool = False
    sum: Any = None
    when: Annotated[str, msgspec.Meta(min_length=1)] | None = None
    formula: str | None = None


@dataclass(frozen=True)
class Declaration:
    """An entry of [parameters]: one parameter, a vector's elements, or none for a formula."""

    table: Table
    """With every number spelt out."""
    parameters: tuple[Parameter, ...] = ()
    starts: Point = field(default_factory=dict)
    middles: Point = field(default_factory=dict)


def read_parameters(tables: Mapping[str, object]) -> dict[str, Declaration]:
    declared, count = {}, 0
    for name, table in tables.items():
        declared[name] = _read_declaration(name, table, f"parameters.{name}")
        count += len(declared[name].parameters)
        check_count("parameters", range(count), MAX_PARAMETERS, "Each element of a vector is one.")
    vectors = (own for own in declared.values() if "size" in own.table)
    check_names([*declared, *(p.name for own in vectors for p in own.parameters)], "parameters")
    if declared and not count:
        raise SpecError("parameters: all are formulas, so nothing may vary. Give one a range.")
    return declared


def _read_declaration(name: str, table: object, key: str) -> Declaration:
    written = read_table(_Written, table, key)
    given = set(msgspec.to_builtins(written))
    if written.formula is not None:
        if others := sorted(given - {"formula"}):
            raise SpecError(
                f"{key}: a formula takes no `{others[0]}`. To limit its value, use `require`."
            )
        return Declaration({"formula": written.formula})
    parameter = _read_kind(name, written, given - {"start", "when", "size", "increasing", "sum"})
    elements: tuple[Parameter, ...] = (parameter,)
    if written.size:
        if isinstance(parameter, Composite):
            raise SpecError(f"{key}.size: bits and networks make no vector. Remove it.")
        elements = tuple(replace(parameter, name=f"{name}_{i + 1}") for i in range(written.size))
    if written.increasing or written.sum is not None:
        middles = _check_vector(parameter, written, key)
    elif isinstance(parameter, Composite) and written.when is None:
        # Finding its middle builds every axis, which is slow for a study that is yet to be
        # refused as too large. `Problem` finds the middle when it is needed.
        middles = []
    else:
        middles = [middle_of(parameter)] * len(elements)
    if written.size and isinstance(written.start, list):
        if len(written.start) != written.size:
            raise SpecError(f"{key}.start: give one value for all, or a list of {written.size}.")
        starts = written.start = [_read_start(parameter, x, key) for x in written.start]
    elif written.start is not None:
        written.start = _read_start(parameter, written.start, key)
        starts = [written.start] * len(elements)
    else:
        starts = []
    names = [element.name for element in elements]
    named = (dict(zip(names, values, strict=False)) for values in (starts, middles))
    return Declaration(msgspec.to_builtins(written), elements, *named)


def _read_kind(name: str, written: _Written, given: set[str]) -> Parameter:
    key = f"parameters.{name}"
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
            f"{key}: give `low` and `high` (with `step`, `log` or `series` if you like), or a list "
            "of `values`, or a list of `categories`, or a number of `bits`, or a `network` table, "
            "or a `formula`."
        )
    return parameter


def _read_start(parameter: Parameter, start: Any, key: str) -> Value:
    if isinstance(parameter, Composite):
        return parameter.read(start, f"{key}.start")
    if not is_categorical(parameter):
        return read_number(start, f"{key}.start")
    if not parameter.contains(start):
        raise SpecError(f'{key}.start: "{start}" is not listed. Use a category.')
    return str(start)


def _check_vector(element: Parameter, written: _Written, key: str) -> list[Value]:
    """Refuse an order or a sum that is plainly out of reach. Returns a vector in mid-range."""
    if not (size := written.size) or isinstance(element, Composite) or is_categorical(element):
        raise SpecError(
            f"{key}: `increasing` and `sum` need numbers, and a `size` that counts them."
        )
    check_count(f"{key}.size", range(size), MAX_TIED, "Use fewer, or no `increasing` or `sum`.")
    if written.increasing and size > (element.size or size):
        raise SpecError(f"{key}: {size} values cannot increase over {element.size}. Lower `size`.")
    units = [(i + 0.5) / size if written.increasing else 0.5 for i in range(size)]
    values: list[Any] = [element.from_unit(unit) for unit in units]
    if written.sum is not None:
        total = written.sum = read_number(written.sum, f"{key}.sum")
        low, high = ends_of(element)
        if difference(total, size * low) < 0 or difference(total, size * high) > 0:
            raise SpecError(
                f"{key}.sum: {size} such values add up to between {show(size * low)} and "
                f"{show(size * high)}, and never to {show(total)}. Change it, or the range."
            )
        end = low if total < sum(values) else high
        share = (total - sum(values)) / ((size * end - sum(values)) or 1)
        values = [value + share * (end - value) for value in values]
    return [nearest_to(element, value) for value in values]
