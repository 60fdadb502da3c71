"""The goal as terms: one-sided bounds on the surrogate's black-box and composite outputs."""

import copy
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simscout.problem.goals.expression import Call, Constant, Expression, Name
from simscout.problem.goals.goals import Limit, Requirement, limits_of
from simscout.problem.goals.statistics import split_maximum
from simscout.server.methods.bayesopt.search_space import SearchSpace
from simscout.server.methods.history import History
from simscout.server.models.cube import Flags, Floats, Indices
from simscout.server.models.formula import compute, inputs_of
from simscout.server.models.transforms import InputTransform

CONSTRAINT = -1
"""In `GoalTerms.objective_indices`, a term that belongs to a constraint and to no objective."""
_MAX_TIGHTENING = 0.45
"""Of a window's width, the most that a safety margin takes at each end."""
_PROBES = 16

Origin = tuple[int, int]
"""A requirement's number and a limit's place in it, or -1 and an objective's number."""


@dataclass(frozen=True)
class Opaque:
    """A formula that is modelled as a whole."""

    values: Floats
    """For each trial."""
    origin: Origin
    """The formula has the same one in each corner."""
    corner: str


@dataclass(frozen=True)
class _Term:
    """`sign * quantity <= bound`. An objective's bound is the cost to beat, and so not fixed."""

    quantity: Expression
    sign: int
    bound: float
    objective: int
    origin: Origin


class GoalTerms:
    """Outputs are numbered: first the `black_box` ones, which get a GP, then the `composite` ones.

    A measured metric is one black box, however many terms use it. An arithmetic formula (abs, max
    and min included) is a composite of parameters and metrics. One with steps, logic or text is
    opaque, and a black box itself. A maximum, such as the worst corner, gives a term per argument.
    The `only_if` of a bench that the goal needs is a further constraint. So is an inequality on
    parameters that applies only in some designs, as under `when`. See `is_conditional`.
    """

    def __init__(self, history: History) -> None:
        self.inputs = InputTransform(history.cube)
        self._space = SearchSpace(self.inputs)
        self._scope = scope = history.problem.scope
        self._input_names = {*scope.measured, *self.inputs.names}
        self.opaque: dict[Expression, Opaque] = {}
        self.opaque_gates: set[int] = set()
        """The benches whose `only_if` has steps, logic or text, and so gives no term."""
        terms = [*self._split_goal(history), *self._split_conditional_rules(history)]
        self._number_outputs(terms + list(self._split_gates(history, terms)))

    def subset(self, indices: Indices) -> "GoalTerms":
        """Some of the terms, with only the outputs that they need."""
        subset = copy.copy(self)
        vars(subset).pop("perturbation_groups", None)
        subset._number_outputs([self._terms[index] for index in indices])
        return subset

    def _number_outputs(self, terms: list[_Term]) -> None:
        self._terms = terms
        outputs = dict.fromkeys(term.quantity for term in terms)
        self.opaque = {quantity: x for quantity, x in self.opaque.items() if quantity in outputs}
        arguments = {q: self._inputs_of(q) or set() for q in outputs if q not in self.opaque}
        used = set().union(*arguments.values())
        self._metrics = [name for name in self._scope.measured if name in used]
        self.black_box: list[Expression] = [*map(Name, self._metrics), *self.opaque]
        modelled = set(self.black_box)
        self.composite = [quantity for quantity in outputs if quantity not in modelled]
        numbers = {output: index for index, output in enumerate(self.black_box + self.composite)}
        self.output_indices = np.array([numbers[term.quantity] for term in terms], dtype=np.intp)
        self.signs = np.array([term.sign for term in terms], dtype=float).reshape(-1, 1)
        self.bounds = np.array([term.bound for term in terms]).reshape(-1, 1)
        self.objective_indices = np.array([term.objective for term in terms], dtype=np.intp)
        self.origins = [term.origin for term in terms]
        reads = [[name in arguments[q] for name in self._metrics] for q in self.composite]
        self.dependencies = np.array(reads, dtype=bool).reshape(len(reads), len(self._metrics))
        """Whether each composite (row) reads each metric (column, in the order of `black_box`)."""

    @property
    def output_bounds(self) -> Floats:
        """Each output's lower and upper bound; NaN where it has none."""
        bounds = np.full((len(self.black_box) + len(self.composite), 2), np.nan)
        sides = (self.signs[:, 0] > 0).astype(int)
        np.fmin.at(bounds, (self.output_indices, sides), self.bounds[:, 0])
        return np.asarray(bounds * [-1, 1])

    @cached_property
    def perturbation_groups(self) -> Floats:
        """A row for each metric, with a 1 in its group's column.

        Metrics that share no formula are perturbed together. This is a greedy graph colouring.
        """
        reads = self.dependencies.astype(np.float32)  # a product of flags is far slower
        share_a_formula = reads.T @ reads > 0
        groups = np.full(len(share_a_formula), -1)
        for metric in np.flatnonzero(share_a_formula.diagonal()):
            taken = set(groups[share_a_formula[metric]].tolist())
            groups[metric] = min(set(range(len(groups))) - taken)
        return np.asarray(groups[:, None] == np.arange(groups.max(initial=-1) + 1), dtype=float)

    def observed(self, measurements: Floats, trials: Indices | None) -> Floats:
        """The black-box outputs, a column for each trial. With no `trials`, opaque ones are NaN."""
        positions = {name: column for column, name in enumerate(self._scope.measured)}
        columns = [positions[name] for name in self._metrics]
        opaque_values = [
            np.full(len(measurements), np.nan) if trials is None else opaque.values[trials]
            for opaque in self.opaque.values()
        ]
        return np.vstack([measurements[:, columns].T, *opaque_values])

    def compute(self, features: Floats, black_box: Floats) -> Floats:
        """The composite outputs, each in the shape of one black-box output."""
        parameters = np.moveaxis(self.inputs.values(features), -1, 0)
        values = dict(zip(self.inputs.names, parameters, strict=True))
        values.update(zip(self._metrics, black_box, strict=False))
        exempt: dict[Expression, Flags] = {}
        results = np.empty((len(self.composite), *black_box.shape[1:]))
        with np.errstate(all="ignore"):
            for index, quantity in enumerate(self.composite):
                if isinstance(quantity, Call) and is_conditional(quantity):
                    exemption, *sides = quantity.arguments
                    if exemption not in exempt:
                        exempt[exemption] = self._space.holds(exemption, features)
                    both = (compute(side, values, self._scope.derived) for side in sides)
                    results[index] = np.where(exempt[exemption], *both)
                else:
                    results[index] = compute(quantity, values, self._scope.derived)
        return np.where(np.isfinite(results), results, np.nan)

    def evaluate(self, features: Floats, black_box: Floats) -> Floats:
        """The value of each term: its signed output, which should stay below its bound."""
        outputs = np.vstack([black_box, self.compute(features, black_box)])
        return np.asarray(self.signs * outputs[self.output_indices])

    def costs(self, values: Floats) -> Floats:
        """A row for each objective, from the terms' values."""
        objectives = range(self.objective_indices.max(initial=CONSTRAINT) + 1)
        costs = [values[self.objective_indices == index].max(axis=0) for index in objectives]
        return np.reshape(costs, (len(objectives), values.shape[1]))

    def _split_goal(self, history: History) -> Iterator[_Term]:
        problem, margins = history.problem, history.safety_margins
        limits = (x for pair in enumerate(problem.requirements) for x in _with_origins(*pair))
        for index, (limit, origin) in enumerate(limits):
            # An opaque constraint on parameters alone is left to `methods.repair`.
            if limit.needs_simulation or self._inputs_of(limit.quantity) is not None:
                whole = Opaque(history.quantities[:, index], origin, limit.corner)
                yield from self._split_limit(limit, whole, 0 if margins is None else margins[index])
        for index, objective in enumerate(problem.objectives):
            whole = Opaque(history.costs[:, index], (-1, index), "")
            for part in self._split(objective.cost, 1, whole):
                yield _Term(*part, math.nan, index, whole.origin)

    def _split_conditional_rules(self, history: History) -> Iterator[_Term]:
        """Of each `or` on parameters, the arithmetic part that reads most. The others exempt."""
        for number, requirement in enumerate(history.problem.requirements):
            rules = (x for each in requirement.conditions.values() for x in _parts(each, "and"))
            for place, rule in enumerate(dict.fromkeys(rules)):
                if len(parts := _parts(rule, "or")) < 2 or self._scope.needs_simulation(rule):
                    continue
                part = max(parts, key=lambda x: len(self._arithmetic_inputs(x)))
                exemption = Call("or", tuple(x for x in parts if x is not part))
                whole = Opaque(np.empty(0), (number, -1 - place), "")
                for limit in limits_of(part, "require") if self._arithmetic_inputs(part) else ():
                    for term in self._split_limit(limit, whole, 0):
                        yield self._unless(exemption, term)

    def _unless(self, exemption: Expression, term: _Term) -> _Term:
        """Where the exemption holds, the quantity is a constant well within the bound."""
        probes = np.random.default_rng(0).random((_PROBES, self.inputs.width))
        values = dict(zip(self.inputs.names, self.inputs.values(probes).T, strict=True))
        with np.errstate(all="ignore"):
            sizes = np.abs(compute(term.quantity, values, self._scope.derived))
        room = abs(term.bound) / 2 or np.max(sizes, where=np.isfinite(sizes), initial=0) or 1
        within = Constant(float(term.sign * (term.bound - room)))
        return replace(term, quantity=Call("if", (exemption, within, term.quantity)))

    def _arithmetic_inputs(self, condition: Expression) -> set[str]:
        """Empty unless all that the condition compares is arithmetic."""
        each = [self._inputs_of(limit.quantity) for limit in limits_of(condition, "require")]
        return set() if None in each else set().union(*filter(None, each))

    def _split_gates(self, history: History, goal: list[_Term]) -> Iterator[_Term]:
        """Each arithmetic `only_if`, in the corners where the goal needs its bench."""
        problem, scope = history.problem, self._scope
        for bench, only_if in enumerate(each.only_if for each in problem.plan.benches.values()):
            if not only_if:
                continue
            reported = _reported_by(history, bench)
            read = (name for term in goal for name in scope.measured_behind(term.quantity))
            corners = {scope.places[x][0] for x in read if scope.places[x][1] in reported}
            for limit, origin in _with_origins(len(problem.requirements) + bench, only_if):
                is_needed = limit.corner in corners or (corners and not limit.corner)
                if self._inputs_of(limit.quantity) is None:
                    self.opaque_gates.add(bench)
                elif is_needed:
                    yield from self._split_limit(limit, Opaque(np.empty(0), origin, ""), 0)

    def _split_limit(self, limit: Limit, whole: Opaque, safety_margin: float) -> Iterator[_Term]:
        tightening = min(safety_margin, _MAX_TIGHTENING * (limit.high - limit.low))
        for sign, bound in (1, limit.high), (-1, -limit.low):
            if math.isfinite(bound):
                for part in self._split(limit.quantity, sign, whole):
                    yield _Term(*part, bound - tightening, CONSTRAINT, whole.origin)

    def _split(self, output: Expression, sign: int, whole: Opaque) -> list[tuple[Expression, int]]:
        if self._inputs_of(output) is not None:
            return list(split_maximum(output, sign, self._scope.derived))
        self.opaque[output] = whole
        return [(output, sign)]

    def _inputs_of(self, quantity: Expression) -> set[str] | None:
        inputs = inputs_of(quantity, self._scope.derived)
        return inputs if inputs is not None and inputs <= self._input_names else None


def is_conditional(composite: Expression) -> bool:
    """Whether it is a rule's quantity, with a constant in its place where the rule is exempt."""
    return isinstance(composite, Call) and composite.operation == "if"


def _parts(condition: Expression, operation: str) -> list[Expression]:
    if isinstance(condition, Call) and condition.operation == operation:
        return [x for part in condition.arguments for x in _parts(part, operation)]
    return [condition]


def _with_origins(number: int, requirement: Requirement) -> Iterator[tuple[Limit, Origin]]:
    counts: Counter[str] = Counter()
    for limit in requirement.limits:
        yield limit, (number, counts[limit.corner])
        counts[limit.corner] += 1


def _reported_by(history: History, bench: int) -> set[str]:
    """The metrics that a bench reports or may. Whole trials do not show it."""
    if history.runs is None:
        return set()
    pairs = zip(history.problem.scope.run_metrics, history.runs.sources[bench], strict=True)
    return {name for name, is_reported in pairs if is_reported}
