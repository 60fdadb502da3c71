"""Requirements, objectives and maps: their texts, and the numbers that methods work with."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from simscout.problem.errors import SpecError
from simscout.problem.goals.expression import (
    Call,
    Constant,
    Expression,
    Name,
    Values,
    is_condition,
)
from simscout.problem.goals.operations import MEAN, difference
from simscout.problem.goals.scope import Bound, Scope
from simscout.problem.trial import Value


def violation(margin: Any, scale: Any = 1, maximum: Callable[[Any, int], Any] = max) -> Any:
    """How far a margin is below 0, as a share of `scale`. Arrays need NumPy's `maximum`."""
    return maximum(-margin, 0) / scale


@dataclass(frozen=True)
class Limit:
    """`low <= quantity <= high`: one part of a requirement, in one corner."""

    quantity: Expression
    low: float = -math.inf
    high: float = math.inf
    corner: str = ""
    needs_simulation: bool = True
    is_slack: bool = False
    """The part compares nothing with a constant, so its quantity is the room that it has left."""

    @property
    def scale(self) -> float:
        """What margins are a share of: a window's width, else the bound's size, else 1."""
        if 0 < self.high - self.low < math.inf:
            return self.high - self.low
        return abs(self.low if math.isfinite(self.low) else self.high) or 1.0

    def margin(self, quantity: float) -> float:
        """Negative outside the limit."""
        return min(difference(quantity, self.low), difference(self.high, quantity)) / self.scale

    def violation(self, quantity: float) -> float:
        """How far the quantity is outside the limit, as a share of `scale`; NaN if it is NaN."""
        return float(violation(self.margin(quantity)))


@dataclass(frozen=True, eq=False)
class Requirement:
    text: str
    conditions: Bound
    limits: tuple[Limit, ...]
    rules: tuple[Expression, ...] = ()
    """Its parts on parameters alone, as they apply while their parameters are active."""

    def is_met(self, values: Values) -> bool:
        return all(is_true(condition.evaluate(values)) for condition in self.conditions.values())

    def is_met_in(self, corner: str, values: Values) -> bool:
        return is_true(self.condition_in(corner).evaluate(values))

    def condition_in(self, corner: str) -> Expression:
        return self.conditions[corner if corner in self.conditions else ""]


@dataclass(frozen=True)
class Objective:
    text: str
    sign: int
    """1 to minimise, -1 to maximise."""
    cost: Expression
    """The worst corner's value times `sign`, so that less is always better."""
    needs_simulation: bool


@dataclass(frozen=True)
class Map:
    text: str
    labels: tuple[Expression, ...]
    """One for each corner."""
    threshold: Limit | None
    """Set where the map is one comparison of a quantity with constants."""

    def label(self, values: Values) -> Value | None:
        """The class, or None if it is unknown. Raises SpecError for what cannot be a class."""
        labels = [label.evaluate(values) for label in self.labels]
        if len(labels) > 1:
            if not all(label is None or isinstance(label, bool) for label in labels):
                raise SpecError(
                    f'map: "{self.text}" is not true or false, so its corners cannot be '
                    'combined. Name the corner of each metric, as in "hot.mode".'
                )
            return False if False in labels else None if None in labels else True
        label = labels[0]
        if isinstance(label, tuple):
            raise SpecError(f'map: "{self.text}" is a list. Map a metric that has one value.')
        if not isinstance(label, float):
            return label
        if not label.is_integer() or abs(label) > 2**53:
            raise SpecError(
                f'map: "{self.text}" gave {label:g}, but a class is text, true or false, or a '
                f'whole number. Map a threshold, as in "{self.text} >= {label:.3g}".'
            )
        return int(label)


def number(value: Value | None) -> float:
    """NaN stands for a value that is missing, text or a list."""
    return math.nan if value is None or isinstance(value, str | tuple) else float(value)


def is_true(value: Value | None) -> bool:
    return bool(value) and not isinstance(value, str | tuple)


_ORDERINGS = {"<", "<=", ">", ">="}


def read_requirement(text: str, key: str, scope: Scope) -> Requirement:
    return requirement_of(text, scope.bind(parse_condition(text, key, scope), key), key, scope)


def parse_condition(text: str, key: str, scope: Scope) -> Expression:
    expression = scope.parse(text, key)
    is_choice = isinstance(expression, Call) and expression.operation == "if"
    is_truth = is_condition(expression) or is_choice or isinstance(expression, Name)
    if not is_truth or not expression.names:
        raise SpecError(f'{key}: "{text}" is no condition. Compare a name, as in "gain >= 20".')
    return expression


def requirement_of(
    text: str, bound: Bound, key: str, scope: Scope, rules: tuple[Expression, ...] = ()
) -> Requirement:
    limits: dict[tuple[str, Expression], Limit] = {}
    for corner, condition in bound.items():
        for limit in limits_of(condition, key):
            other = limits.get((corner, limit.quantity), limit)
            limits[corner, limit.quantity] = replace(
                limit,
                low=max(limit.low, other.low),
                high=min(limit.high, other.high),
                corner=corner,
                needs_simulation=scope.needs_simulation(limit.quantity),
            )
    if any(limit.low > limit.high for limit in limits.values()):
        raise SpecError(f'{key}: no value can meet "{text}". Swap its bounds.')
    return Requirement(text, bound, tuple(limits.values()), rules)


def read_objective(text: str, sign: int, key: str, scope: Scope) -> Objective:
    expression = scope.parse(text, key)
    if not expression.names:
        raise SpecError(f'{key}: "{text}" never changes. Name a metric or a parameter.')
    if scope.is_sampled:
        bound = next(iter(scope.bind(expression, key).values()))
        if scope.varies_by_run(bound):
            expression = Call(MEAN, (expression,), f"{MEAN}({text.strip()})")
    costs = tuple(
        value if sign > 0 else Call("negative", (value,))
        for value in scope.bind(expression, key).values()
    )
    cost = costs[0] if len(costs) == 1 else Call("max", costs)
    return Objective(text, sign, cost, scope.needs_simulation(cost))


def read_map(text: str, scope: Scope) -> Map:
    expression = scope.parse(text, "map")
    if not expression.names:
        raise SpecError(f'map: "{text}" never changes. Name a metric.')
    labels = tuple(scope.bind(expression, "map").values())
    threshold = None
    if all(map(_is_ordering, labels)):
        limits = read_requirement(text, "map", scope).limits
        slack = Limit(_slack(Call("and", labels)), low=0.0, is_slack=True)
        threshold = limits[0] if len(limits) == 1 else slack
    return Map(text, labels, threshold)


def _is_ordering(condition: Expression) -> bool:
    if isinstance(condition, Call) and condition.operation == "and":
        return all(map(_is_ordering, condition.arguments))
    return isinstance(condition, Call) and condition.operation in _ORDERINGS


def limits_of(condition: Expression, key: str) -> Iterator[Limit]:
    """The parts of a condition that must all hold."""
    match condition:
        case Call("and", parts):
            for part in parts:
                yield from limits_of(part, key)
            return
        case Call(sign, (left, right)) if sign in _ORDERINGS | {"=="} and (
            bool(left.names) != bool(right.names)
        ):
            quantity, constant = (left, right) if left.names else (right, left)
            bound = constant.evaluate({})
            if isinstance(bound, int | float) and not isinstance(bound, bool):
                is_floor = sign.startswith(">") == (quantity is left)
                low = bound if sign == "==" or is_floor else -math.inf
                high = bound if sign == "==" or not is_floor else math.inf
                yield Limit(quantity, low, high)
                return
            if sign != "==":
                raise SpecError(f"{key}: its bound is no number. Write it without quotes: 45meg.")
    yield Limit(_slack(condition), low=0.0, is_slack=True)


def _slack(condition: Expression) -> Expression:
    """A number that is positive where `condition` holds, and grows with the room to spare."""
    match condition:
        case Call(">" | ">=", sides):
            return Call("relative difference", sides)
        case Call("<" | "<=", sides):
            return Call("relative difference", sides[::-1])
        case Call("and", parts):
            return Call("min", tuple(map(_slack, parts)))
        case Call("or", parts):
            return Call("largest known", tuple(map(_slack, parts)))
        case Call("not", (part,)):
            return Call("negative", (_slack(part),))
    return Call("if", (condition, Constant(1.0), Constant(-1.0)))
