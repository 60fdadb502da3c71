"""Statistics over samples: probabilities, means, deviations, quantiles and Sobol indices.

`Scope` gives each one a flat name, such as "hot.std(offset)". Its estimate is then read like a
metric.
"""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from simscout.problem.errors import SpecError
from simscout.problem.goals.expression import (
    NEEDS_A_CONDITION,
    Call,
    Constant,
    Expression,
    Name,
    Values,
    is_arithmetic,
)
from simscout.problem.goals.goals import limits_of, number
from simscout.problem.goals.operations import PROBABILITY, SOBOL
from simscout.problem.goals.scope import Bound, Scope

Derived = Mapping[str, Expression]
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "and": "or", "or": "and"}
_MAX_IN_ONE_EXPRESSION = 6
_SCAN_STEPS = 8


@dataclass(frozen=True)
class Estimate:
    """A value, and an interval that holds the truth at the stated confidence."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class SobolIndices:
    """Each random input's share of the variance: alone, and with all its interactions."""

    first: dict[str, float]
    total: dict[str, float]


@dataclass(frozen=True)
class Part:
    """`sign * quantity - bound`, for one run."""

    quantity: Expression
    sign: int = 1
    bound: float = 0.0


@dataclass(frozen=True)
class Statistic:
    kind: str
    """The name of its function."""
    argument: Expression
    level: float
    """A quantile's."""
    parts: tuple[Part, ...]
    """Smooth where that can be. Their maximum is the argument. A probability's condition holds
    where that maximum is at most 0 or, if `is_complement`, where it is above 0."""
    is_complement: bool = False
    flags: tuple[str, ...] = ()
    """The names that stand alone in a probability's condition, and so must be true or false."""


@dataclass(frozen=True)
class Estimand:
    """An expression of statistics whose estimate users are shown."""

    text: str
    expressions: Bound
    sign: int = 0
    """1 if the goal wants it small, and -1 if large. The worst corner is then shown first."""

    def is_sobol(self, statistics: Mapping[str, Statistic]) -> bool:
        first = next(iter(self.expressions.values()))
        own = statistics.get(first.name) if isinstance(first, Name) else None
        return own is not None and own.kind == SOBOL


def read_statistic(call: Call, scope: Scope) -> Statistic:
    """`call` is one of `scope.statistics`."""
    kind, (argument, *levels) = call.operation, call.arguments
    level = number(levels[0].evaluate({})) if levels else 0.0
    if kind != PROBABILITY:
        parts = itertools.starmap(Part, split_maximum(argument, 1, scope.derived))
        return Statistic(kind, argument, level, tuple(parts))
    condition = _inlined(argument, scope.derived)
    if is_arithmetic(condition):
        raise SpecError(f"{call.text}: its argument is a number. {NEEDS_A_CONDITION}")
    direct, opposite = (parts_of(x, scope, call.text) for x in (condition, _negated(condition)))
    is_complement = len(opposite) > len(direct)
    chosen = opposite if is_complement else direct
    return Statistic(kind, argument, level, chosen, is_complement, tuple(_flags(condition)))


def _flags(condition: Expression) -> Iterator[str]:
    match condition:
        case Name(name):
            yield name
        case Call("and" | "or" | "not", parts):
            for part in parts:
                yield from _flags(part)


def flag_fault(statistics: Mapping[str, Statistic], metrics: Values) -> str:
    """An error if a run gave a fraction for a flag, since any number but 0 would count as true."""
    for text, flag in ((text, x) for text, own in statistics.items() for x in own.flags):
        for name, value in metrics.items():
            if name.lower() == flag.lower() and isinstance(value, float) and value % 1 > 0:
                return f"{text}: {name} gave {value:g}, and not true or false. {NEEDS_A_CONDITION}"
    return ""


def parts_of(condition: Expression, scope: Scope, key: str) -> tuple[Part, ...]:
    """Parts that are all at most 0 where the condition holds."""
    return tuple(
        Part(quantity, own_sign, bound)
        for limit in limits_of(condition, key)
        for sign, bound in ((1, limit.high), (-1, -limit.low))
        if abs(bound) < float("inf")
        for quantity, own_sign in split_maximum(limit.quantity, sign, scope.derived)
    )


def split_maximum(
    expression: Expression, sign: int, derived: Derived
) -> Iterator[tuple[Expression, int]]:
    """Signed parts whose maximum is `sign * expression`, so an upper bound on it is one on each."""
    match expression:
        case Name(name) if name in derived:
            yield from split_maximum(derived[name], sign, derived)
        case Call("mean", (part,)):
            yield from split_maximum(part, sign, derived)
        case Call("negative", (part,)):
            yield from split_maximum(part, -sign, derived)
        case Call("abs", (part,)) if sign > 0:
            yield from split_maximum(part, 1, derived)
            yield from split_maximum(part, -1, derived)
        case Call("max" | "min" as operation, parts) if (operation == "max") == (sign > 0):
            for part in parts:
                yield from split_maximum(part, sign, derived)
        case _:
            yield expression, sign


def read_estimand(text: str, key: str, scope: Scope) -> Estimand:
    expression = scope.parse(text, key, may_be_sobol=True)
    bound = scope.bind(expression, key)
    first = next(iter(bound.values()))
    if not scope.statistics_behind(first) or scope.varies_by_run(first):
        raise SpecError(
            f'{key}: "{text}" is no statistic. Put it inside probability, mean, std, quantile or '
            'sobol, as in "std(offset)".'
        )
    return Estimand(text, bound)


def check_statistics(expression: Expression, key: str, scope: Scope) -> None:
    """The cost of an interval doubles with each statistic."""
    if len(scope.statistics_behind(expression)) > _MAX_IN_ONE_EXPRESSION:
        raise SpecError(f"{key}: it combines over {_MAX_IN_ONE_EXPRESSION} statistics. Split it.")


def estimate_of(
    expression: Expression, scope: Scope, values: Values, estimates: Mapping[str, Estimate]
) -> Estimate:
    """Its range while each statistic stays in its interval. NaN is a value that is missing.

    A formula such as abs(mean(x)) has an extreme between the ends, so each interval is scanned too.
    `values` are those of the parameters, and of any metrics that stand outside a statistic.
    """
    own = {name: estimates[name] for name in scope.statistics_behind(expression)}

    def at(*numbers: float) -> float:
        chosen = {name: x if x == x else None for name, x in zip(own, numbers, strict=True)}
        return number(scope.evaluate(expression, {**values, **chosen}))

    value = at(*(x.value for x in own.values()))
    ends = [at(*each) for each in itertools.product(*((x.low, x.high) for x in own.values()))]
    if not (isinstance(expression, Name) and expression.name in own):
        for name, scanned in own.items():
            inner = _between(scanned.low, scanned.high)
            ends += (at(*(y if n == name else x.value for n, x in own.items())) for y in inner)
    if any(x != x for x in ends):
        return Estimate(value, -float("inf"), float("inf"))
    return Estimate(value, min(value, *ends), max(value, *ends))


def _between(low: float, high: float) -> list[float]:
    if not 0 < (width := high - low) < float("inf"):
        return []
    return [low + width * n / _SCAN_STEPS for n in range(1, _SCAN_STEPS)] + [0.0] * (low < 0 < high)


def _inlined(condition: Expression, derived: Derived) -> Expression:
    """With the conditions that [metrics] names written out."""
    match condition:
        case Name(name) if name in derived:
            return _inlined(derived[name], derived)
        case Call("and" | "or" as operation, parts):
            return Call(operation, tuple(_inlined(part, derived) for part in parts))
        case Call("not", (part,)):
            return _negated(_inlined(part, derived))
    return condition


def _negated(condition: Expression) -> Expression:
    match condition:
        case Call("and" | "or" as operation, parts):
            return Call(_OPPOSITES[operation], tuple(map(_negated, parts)))
        case Call(operation, sides) if operation in _OPPOSITES:
            return Call(_OPPOSITES[operation], sides)
        case Call("not", (part,)):
            return part
        case Constant(value):
            return Constant(not value)
    return Call("not", (condition,))
