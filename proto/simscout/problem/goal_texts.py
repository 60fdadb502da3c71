"""Reading the texts of requirements, objectives and maps."""

import math
from collections.abc import Iterator
from dataclasses import replace

from simscout.problem.errors import SpecError
from simscout.problem.expression import Call, Constant, Expression, Name, parse_expression
from simscout.problem.goals import Limit, Map, Objective, Requirement
from simscout.problem.scope import Scope

_ORDERINGS = {"<", "<=", ">", ">="}
_CONDITIONS = _ORDERINGS | {"==", "!=", "and", "or", "not", "if"}


def read_requirement(text: str, key: str, scope: Scope) -> Requirement:
    expression = parse_expression(text, key)
    is_condition = isinstance(expression, Call) and expression.operation in _CONDITIONS
    if not (is_condition or isinstance(expression, Name)) or not expression.names:
        raise SpecError(f'{key}: "{text}" is no condition. Compare a name, as in "gain >= 20".')
    bound = scope.bind(expression, key)
    limits: dict[tuple[str, Expression], Limit] = {}
    for corner, condition in bound.items():
        for limit in _limits(condition, key):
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
    return Requirement(text, tuple(bound.values()), tuple(limits.values()))


def read_objective(text: str, sign: int, key: str, scope: Scope) -> Objective:
    expression = parse_expression(text, key)
    if not expression.names:
        raise SpecError(f'{key}: "{text}" never changes. Name a metric or a parameter.')
    costs = tuple(
        value if sign > 0 else Call("negative", (value,))
        for value in scope.bind(expression, key).values()
    )
    cost = costs[0] if len(costs) == 1 else Call("max", costs)
    return Objective(text, sign, cost, scope.needs_simulation(cost))


def read_map(text: str, scope: Scope) -> Map:
    expression = parse_expression(text, "map")
    if not expression.names:
        raise SpecError(f'map: "{text}" never changes. Name a metric.')
    labels = tuple(scope.bind(expression, "map").values())
    threshold = None
    if all(map(_is_ordering, labels)):
        limits = read_requirement(text, "map", scope).limits
        if len(limits) == 1:
            threshold = limits[0]
        else:
            slack = _slack(Call("and", labels) if len(labels) > 1 else labels[0])
            threshold = Limit(slack, low=0.0, is_slack=True)
    return Map(text, labels, threshold)


def _is_ordering(condition: Expression) -> bool:
    if isinstance(condition, Call) and condition.operation == "and":
        return all(map(_is_ordering, condition.arguments))
    return isinstance(condition, Call) and condition.operation in _ORDERINGS


def _limits(condition: Expression, key: str) -> Iterator[Limit]:
    match condition:
        case Call("and", parts):
            for part in parts:
                yield from _limits(part, key)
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
