"""What ties parameters together: vectors, `when`, `formula`, and requirements on parameters alone.

A point is always flat and whole. A vector `t` is the parameters t_1 to t_n, an inactive parameter
has its resting value, and each formula has its result.
"""

import graphlib
import itertools
import random
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from simscout.problem.errors import SpecError, choices
from simscout.problem.goals.expression import Call, Constant, Expression, Name, is_condition
from simscout.problem.goals.goals import Requirement, is_true, number, requirement_of
from simscout.problem.goals.operations import SNAPPED, SUM
from simscout.problem.goals.scope import Scope
from simscout.problem.space.parameters import (
    Choice,
    Composite,
    Continuous,
    Declaration,
    Parameter,
    Stepped,
    is_categorical,
    nearest_to,
)
from simscout.problem.trial import Point, Value

_MAX_CONDITION_SIZE = 10_000
_TOLERANCE = 1e-10
"""Of the usual distance between an equality's sides. Values are rounded to 1e-12 of their range."""
_KEEP_WHOLE = {"+", "-", "*", "//", "%", "**", "negative", "positive", "abs", "min", "max", SUM}


@dataclass(frozen=True)
class Relations:
    vectors: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The names of each one's elements."""
    starts: Point = field(default_factory=dict)
    """The `start` values, as they were written."""
    middles: Point = field(default_factory=dict)
    conditions: dict[str, Expression] = field(default_factory=dict)
    """For each parameter with a `when`, whether it is active. No inactive value affects that."""
    resting: Point = field(default_factory=dict)
    """What each of those is while it is inactive."""
    formulas: dict[str, bool] = field(default_factory=dict)
    """Whether each one is a whole number."""
    steps: dict[str, Expression] = field(default_factory=dict)
    """The formulas, and the derived metrics that they and the conditions read, in order of need."""
    selectors: tuple[str, ...] = ()
    """The parameters that the conditions read."""

    def inactive(self, point: Mapping[str, Value | None]) -> list[str]:
        if not self.conditions:
            return []
        values = self._values(point)
        return [name for name, x in self.conditions.items() if not is_true(x.evaluate(values))]

    def at_rest(self, point: Point) -> Point:
        """With the resting value for each inactive parameter."""
        inactive = self.inactive(point)
        return point | {name: self.resting[name] for name in inactive} if inactive else point

    def completed(self, point: Point) -> Point:
        """At rest, and with each formula that has a result."""
        if not self.conditions and not self.formulas:
            return point
        point = self.at_rest({name: x for name, x in point.items() if name not in self.formulas})
        return point | self.computed(point)

    def computed(self, point: Point) -> Point:
        """The result of each formula that has one."""
        values, results = self._values(point) if self.formulas else {}, {}
        for name, is_whole in self.formulas.items():
            value = values[name]
            if is_whole and isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
                value = int(value)
            if value is not None:
                results[name] = value
        return results

    def without_inactive(self, point: Point) -> Point:
        inactive = set(self.inactive(point)) if self.conditions else ()
        return {name: x for name, x in point.items() if name not in inactive} if inactive else point

    def with_elements(self, given: Mapping[str, Any], key: str = "parameters") -> dict[str, Any]:
        """With t_1 to t_n in place of a vector's list."""
        if not hasattr(given, "items"):
            raise SpecError(
                f'{key}: expected values by name, as in {{"r": 4700}}, got {given!r:.100}. Where '
                'several points are wanted, give a list of those, or frame.to_dict("records").'
            )
        flat: dict[str, Any] = {}
        for name, value in given.items():
            if not (elements := self._folded_vectors.get(str(name).lower())):
                flat[name] = value
                continue
            values = value.tolist() if hasattr(value, "tolist") else value
            if not isinstance(values, list | tuple) or len(values) != len(elements):
                raise SpecError(
                    f"{key}.{name}: expected a list of {len(elements)} values, got {value!r:.100}."
                )
            flat.update(zip(elements, values, strict=True))
        return flat

    def with_lists(self, point: Point) -> dict[str, Any]:
        """With a list in place of each vector's elements."""
        if not self.vectors:
            return dict(point)
        grouped: dict[str, Any] = {}
        for name, value in point.items():
            vector = self.vector_of.get(name)
            if vector and vector not in grouped:
                grouped[vector] = [point.get(element) for element in self.vectors[vector]]
            elif not vector:
                grouped[name] = value
        return grouped

    def readable(self, values: dict[str, Any]) -> dict[str, Any]:
        """The same entries, in which both `t` and `t_1` can be looked up."""
        return _Parameters(values, self) if self.vectors else values

    @cached_property
    def vector_of(self) -> dict[str, str]:
        return {element: name for name, elements in self.vectors.items() for element in elements}

    @cached_property
    def feeding(self) -> frozenset[str]:
        """In lower case, the names that formulas read. The simulator need not take those."""
        needed = set(self.formulas)
        read: set[str] = set()
        for name, step in reversed(self.steps.items()):
            if name in needed or name in read:
                read.update(step.names)
        return frozenset(map(str.lower, read))

    @cached_property
    def _folded_vectors(self) -> dict[str, tuple[str, ...]]:
        return {name.lower(): elements for name, elements in self.vectors.items()}

    def _values(self, point: Mapping[str, Value | None]) -> dict[str, Value | None]:
        values = dict(point)
        for name, step in self.steps.items():
            values[name] = step.evaluate(values)
        return values


class _Parameters(dict[str, Any]):
    def __init__(self, values: dict[str, Any], relations: Relations) -> None:
        super().__init__(values)
        self._relations = relations

    def __missing__(self, name: str) -> Any:
        relations = self._relations
        if (vector := relations.vector_of.get(name)) and vector in self:
            return self[vector][relations.vectors[vector].index(name)]
        return [self[element] for element in relations.vectors[name]]


def elements_in_expressions(
    declared: Mapping[str, Declaration],
) -> dict[str, Callable[[], list[Expression]]]:
    """What `sum(name)` and its like run over, by the name in lower case.

    They are made when they are needed, as a study may declare millions of bits.
    """
    return {
        name.lower(): partial(_elements, name, own)
        for name, own in declared.items()
        if "size" in own.table or "bits" in own.table
    }


def _elements(name: str, own: Declaration) -> list[Expression]:
    if "size" in own.table:
        return [Name(parameter.name) for parameter in own.parameters]
    return [Call("bit", (Name(name), Constant(i))) for i in range(own.table["bits"])]


def read_relations(declared: Mapping[str, Declaration], scope: Scope) -> Relations:
    parameters = {p.name: p for own in declared.values() for p in own.parameters}
    starts = {name: x for own in declared.values() for name, x in own.starts.items()}
    middles = {name: x for own in declared.values() for name, x in own.middles.items()}
    formulas = [name for name, own in declared.items() if "formula" in own.table]
    for name in formulas:
        _bind(Name(name), f"parameters.{name}.formula", scope)
    conditions = _read_conditions(declared, parameters, scope)
    behind = scope.names_behind([*map(Name, formulas), *conditions.values()])
    steps = {name: scope.derived[name] for name in behind if name in scope.derived}
    whole = {name for name, parameter in parameters.items() if _has_whole_values(parameter)}
    whole |= {name for name, (_, figure, _) in scope.figures.items() if figure != "total"}
    for name, step in steps.items():
        if _is_whole(step, whole):
            whole.add(name)
    resting = middles | {n: nearest_to(parameters[n], starts[n]) for n in conditions if n in starts}
    return Relations(
        {n: tuple(p.name for p in x.parameters) for n, x in declared.items() if "size" in x.table},
        starts,
        middles,
        conditions,
        {name: resting[name] for name in conditions},
        {name: name in whole for name in formulas},
        steps,
        tuple(name for name in scope.names_behind(conditions.values()) if name in parameters),
    )


class RuleReader:
    """Reads requirements, and gives the parts that are on parameters alone their full meaning."""

    def __init__(self, parameters: Sequence[Parameter], relations: Relations, scope: Scope) -> None:
        self._parameters = {parameter.name: parameter for parameter in parameters}
        self._relations, self._scope = relations, scope

    def requirement(self, text: str, expression: Expression, key: str) -> Requirement:
        rules: dict[Expression, None] = {}

        def rewrite(condition: Expression) -> Expression:
            if isinstance(condition, Call) and condition.operation == "and":
                return Call("and", tuple(map(rewrite, condition.arguments)))
            if self._scope.needs_simulation(condition):
                return condition
            rules[rule := self._with_tolerance(condition)] = None
            return self._unless_inactive(rule)

        bound = {corner: rewrite(x) for corner, x in self._scope.bind(expression, key).items()}
        return requirement_of(text, bound, key, self._scope, tuple(rules))

    def of_vectors(self, declared: Mapping[str, Declaration]) -> Iterator[Requirement]:
        """What `increasing` and `sum` ask for."""
        for name, own in declared.items():
            elements, key = tuple(Name(p.name) for p in own.parameters), f"parameters.{name}"
            if own.table.get("increasing") and len(elements) > 1:
                pairs = itertools.pairwise(elements)
                ordered = Call("and", tuple(Call("<", pair) for pair in pairs))
                yield self.requirement(f"{name} is increasing", ordered, key)
            if (total := own.table.get("sum")) is not None:
                summed = Call("==", (Call(SUM, elements), Constant(total)))
                yield self.requirement(f"sum({name}) == {total}", summed, key)

    def _with_tolerance(self, condition: Expression) -> Expression:
        """Floating-point numbers can seldom make the sides of an equality the very same."""
        match condition:
            case Call("and" | "or" as operation, parts):
                return Call(operation, tuple(map(self._with_tolerance, parts)))
            case Call("if", (test, *parts)):
                return Call("if", (test, *map(self._with_tolerance, parts)))
            case Call("==", sides) if gaps := self._gaps(*sides):
                left, right = sides if sides[0].names else sides[::-1]
                tolerance = Constant(_TOLERANCE * statistics.median(gaps))
                return Call("==", (Call(SNAPPED, (left, right, tolerance)), right))
        return condition

    def _gaps(self, left: Expression, right: Expression) -> list[float]:
        """How far apart the sides are at a few fixed points. Text gives none."""
        gap, rng = Call("abs", (Call("-", (left, right)),)), random.Random(0)
        own = [self._parameters[name] for name in self._parameters_behind(gap)]
        points = ({p.name: _draw(p, rng) for p in own} for _ in range(9))
        return [x for point in points if (x := number(self._scope.evaluate(gap, point))) >= 0]

    def _unless_inactive(self, rule: Expression) -> Expression:
        """A rule does not apply where all of its parameters are inactive."""
        conditions, names = self._relations.conditions, self._parameters_behind(rule)
        if not names or not all(name in conditions for name in names):
            return rule
        applies = Call("or", tuple(dict.fromkeys(conditions[name] for name in names)))
        return Call("or", (rule, Call("if", (applies, Constant(False), Constant(True)))))

    def _parameters_behind(self, expression: Expression) -> list[str]:
        return [name for name in self._scope.names_behind([expression]) if name in self._parameters]


def _draw(parameter: Parameter, rng: random.Random) -> Value:
    if isinstance(parameter, Composite):
        return parameter.from_units([rng.random() for _ in parameter.axes])
    return parameter.from_unit(rng.random())


def _bind(expression: Expression, key: str, scope: Scope) -> Expression:
    """An expression that must be known before a run, and be the same in all corners."""
    corner, bound = next(iter(scope.bind(expression, key).items()))
    if scope.needs_simulation(bound):
        unknown = next(x for x in scope.names_behind([bound]) if scope.needs_simulation(Name(x)))
        name = scope.places.get(unknown, ("", unknown))[1]
        raise SpecError(
            f'{key}: "{name}" is no parameter, and this must be known before a run. '
            f"{choices(name, scope.parameter_names)} A constant can be named in [metrics]."
            + f" If it is a category, write '{name}' in quotes."
            * key.endswith(".when")
        )
    if corner:
        raise SpecError(f"{key}: it reads a corner's input, but a design is the same in all.")
    return bound


def _read_conditions(
    declared: Mapping[str, Declaration], parameters: Mapping[str, Parameter], scope: Scope
) -> dict[str, Expression]:
    """A comparison that reads an inactive parameter is false, so conditions nest."""
    written: dict[str, Expression] = {}
    owners: dict[str, str] = {}
    for name, own in declared.items():
        if text := own.table.get("when"):
            key = f"parameters.{name}.when"
            condition = written[name] = _bind(scope.parse(text, key), key, scope)
            if not condition.names or not (is_condition(condition) or isinstance(condition, Name)):
                raise SpecError(f'{key}: "{text}" is no condition. Write one, as in "stages > 1".')
            _check_texts(condition, parameters, key)
            owners |= {parameter.name: name for parameter in own.parameters}

    def above(condition: Expression) -> list[str]:
        return list(dict.fromkeys(filter(None, map(owners.get, scope.names_behind([condition])))))

    def guarded(condition: Expression) -> Expression:
        if isinstance(condition, Call) and condition.operation in ("and", "or"):
            return Call(condition.operation, tuple(map(guarded, condition.arguments)))
        guards = [conditions[name] for name in above(condition)]
        return Call("and", (condition, *guards)) if guards else condition

    conditions: dict[str, Expression] = {}
    graph = {name: above(condition) for name, condition in written.items()}
    try:
        for name in graphlib.TopologicalSorter(graph).static_order():
            conditions[name] = guarded(written[name])
            if _is_too_large(conditions[name]):
                raise SpecError(f"parameters.{name}.when: it rests on too many other conditions.")
    except graphlib.CycleError as error:
        cycle = error.args[1]
        raise SpecError(
            f"parameters.{cycle[0]}.when: it depends on itself ({' -> '.join(cycle)}). Let it "
            "read only other parameters."
        ) from None
    return {name: conditions[owner] for name, owner in owners.items()}


def _is_too_large(expression: Expression) -> bool:
    waiting, size = [(expression, 0)], 0
    while waiting and size <= _MAX_CONDITION_SIZE:
        (part, depth), size = waiting.pop(), size + 1
        if isinstance(part, Call):
            waiting += [(inner, depth + 1) for inner in part.arguments]
            size += _MAX_CONDITION_SIZE * (depth > 250)  # evaluating it would overflow the stack
    return size > _MAX_CONDITION_SIZE


def _check_texts(condition: Expression, parameters: Mapping[str, Parameter], key: str) -> None:
    """A misspelt category would leave the parameter inactive for ever."""
    match condition:
        case Call("==" | "!=", (Name(name), Constant(x)) | (Constant(x), Name(name))):
            own = parameters.get(name)
            if isinstance(own, Choice) and not own.contains(x):
                levels = [str(level) for level in own.levels]
                raise SpecError(f"{key}: {x!r} is no value of {name}. {choices(str(x), levels)}")
            if isinstance(own, Continuous | Stepped) and isinstance(x, str):
                raise SpecError(f"{key}: {name} is a number. Write {x} without quotes.")
        case Name(name) if name in parameters and is_categorical(parameters[name]):
            raise SpecError(f"{key}: {name} is text. Compare it with == or !=.")
        case Call("==" | "!=", _):
            pass
        case Call(_, parts):
            for part in parts:
                _check_texts(part, parameters, key)


def _has_whole_values(parameter: Parameter) -> bool:
    if isinstance(parameter, Choice):
        return all(isinstance(level, int) for level in parameter.levels)
    return isinstance(parameter, Stepped) and isinstance(parameter.level(0), int)


def _is_whole(expression: Expression, whole: set[str]) -> bool:
    match expression:
        case Name(name):
            return name in whole
        case Constant(value):
            return number(value).is_integer()
        case Call("if", (_, *parts)):
            return all(_is_whole(part, whole) for part in parts)
        case Call(operation, parts) if operation in _KEEP_WHOLE:
            return all(_is_whole(part, whole) for part in parts)
        case Call("floor" | "ceil" | "round" | "sign", (_,)) | Call("bit", _):
            return True
    return is_condition(expression)
