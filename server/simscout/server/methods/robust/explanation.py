"""Explains a sampled design through the deterministic equivalent that the search optimises.

Its sensitivities are those of each metric's mean and deviation. A term keeps the bound that the
user wrote inside `probability(...)`, so an easing moves that bound and keeps the yield.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from simscout.problem.explanation import Bound, EasedSpec, Explanation, spans_of, with_bounds
from simscout.problem.goals.expression import Name
from simscout.problem.numbers import parse_number
from simscout.problem.problem import Problem
from simscout.problem.problem_table import read_problem
from simscout.server.methods import explanation
from simscout.server.methods.history import History, Status
from simscout.server.methods.robust.equivalent import Equivalent
from simscout.server.methods.robust.moments import Moments
from simscout.server.methods.robust.search import Search
from simscout.server.models.cube import Flags, Floats, Indices
from simscout.server.models.normal_approximation import reliability_indices
from simscout.server.models.run_quantities import RunQuantities

_LEAST_GAP = 0.04
"""In the unit cube."""


def explain(
    history: History,
    ids: Sequence[int],
    row: int,
    learnt: Indices,
    metrics: Mapping[str, Floats],
    shown: Collection[str],
    blocked_by: Collection[str],
    is_feasible: bool,
) -> Explanation:
    """As `methods.explanation.explain`."""
    equivalent, inner, moments = Search(history, {}).equivalent()
    if not moments.references:
        return Explanation(ids[row])
    inner, specs = _with_bounds_joined(equivalent, inner)
    problem, kept = inner.problem, _spread_out(inner, learnt, row)
    values = {x: metrics[x][kept] for x in problem.scope.derived if x in metrics}
    learnt, wanted = learnt[kept], set(map(str.lower, shown))
    corners = {name: "" for name in values if not wanted or name.lower() in wanted}
    for metric, (corner, column) in _columns(history, moments, row).items():
        if not wanted or metric.lower() in wanted:
            for kind, own in ("mean", moments.means), ("std", moments.sds):
                values[f"{kind}({metric})"] = own[learnt, column]
                corners[f"{kind}({metric})"] = corner
    values |= zip(problem.scope.measured, inner.measurements[learnt].T, strict=True)

    blocking = [term for term, spec in specs.items() if spec in blocked_by]
    found = explanation.explain(inner, ids, row, learnt, values, corners, blocking, is_feasible)
    as_written = partial(_as_written, history.problem, specs)
    # A term holds a model's estimates, so no trial is known to meet it.
    easings = [replace(x, specs=as_written(x.specs), trial=0) for x in found.easings]
    return Explanation(
        found.trial,
        [replace(x, corner=corners[x.metric]) for x in found.sensitivities if x.metric in corners],
        easings,
        [replace(x, spec=as_written([x.spec])[0]) for x in found.binding],
    )


def _spread_out(inner: History, learnt: Indices, row: int) -> Flags:
    """Moments are off by a percent or so, which between close designs would pass for a slope."""
    points, is_kept = inner.points[learnt], np.zeros(len(learnt), dtype=bool)
    for place in np.argsort(np.linalg.norm(points - inner.points[row], axis=1), kind="stable"):
        gaps = np.linalg.norm(points[is_kept] - points[place], axis=1)
        is_kept[place] = inner.status[learnt[place]] != Status.VOID and (gaps >= _LEAST_GAP).all()
    return is_kept


def _with_bounds_joined(equivalent: Equivalent, inner: History) -> tuple[History, dict[str, str]]:
    """One requirement for the terms that share a bound, as in `abs`, and the spec behind each."""
    old = inner.problem
    joined: dict[tuple[str, float], list[str]] = defaultdict(list)
    terms = [spec.limits[0] for spec in old.requirements if spec not in old.parameter_requirements]
    for term, spec in zip(terms, filter(None, equivalent.specs), strict=True):
        joined[spec, term.high] += term.quantity.names
    specs = {f"max({', '.join(2 * x)}) <= {bound!r}": spec for (spec, bound), x in joined.items()}
    kept = [spec.text for spec in old.parameter_requirements]
    problem = read_problem(old.table | {"require": [*kept, *specs]})
    columns = dict(zip(old.scope.measured, inner.measurements.T, strict=True))
    of_parameters = inner.quantities[:, : len(old.limits) - len(terms)]
    worst = [np.max([columns[name] for name in names], axis=0) for names in joined.values()]
    measurements = np.transpose([columns[name] for name in problem.scope.measured])
    quantities = np.column_stack([of_parameters, *worst])
    return replace(inner, problem=problem, measurements=measurements, quantities=quantities), specs


def _columns(history: History, moments: Moments, row: int) -> dict[str, tuple[str, int]]:
    """For each metric that a statistic reads, its corner and column: those nearest to failing."""
    problem, quantities = history.problem, RunQuantities(history.problem)
    indices = np.full(len(quantities.columns), np.inf)
    for statistic in *problem.statistics.values(), *quantities.bare.values():
        if statistic.kind == "probability":
            columns = quantities.columns_of(statistic)
            parts = quantities.parts(statistic, moments.means[row])
            np.fmin.at(indices, columns, reliability_indices(parts, moments.sds[row, columns]))
    found: dict[str, tuple[str, int]] = {}
    for quantity, column in sorted(quantities.columns.items(), key=lambda x: indices[x[1]]):
        if isinstance(quantity, Name) and problem.scope.varies_by_run(quantity):
            corner, metric = problem.place_of(quantity.name)
            found.setdefault(metric, (corner, column))
    return found


def _as_written(
    problem: Problem, specs: Mapping[str, str], terms: Sequence[EasedSpec]
) -> list[EasedSpec]:
    """A term's bound is an upper one. The user wrote it, or its negative as a lower one, or both.

    In the condition of a failure, upper and lower change places.
    """
    bounds: dict[str, dict[Bound, float]] = defaultdict(dict)
    shares: dict[str, float] = defaultdict(float)
    for term in terms:
        old, new = (parse_number(x.rpartition(" ")[2] or "0") for x in (term.spec, term.eased))
        spec = specs[term.spec]
        limits = next(x.limits for x in problem.requirements if x.text == spec)
        names = problem.scope.statistics_behind(*(limit.quantity for limit in limits))
        side = -1 if any(problem.statistics[name].is_complement for name in names) else 1
        written = {(side * sign, sign * old): sign * new for sign in (1, -1)}
        written = {bound: x for bound, x in written.items() if spans_of(spec, bound)}
        bounds[spec] |= written or {(1, math.nan): new}
        shares[spec] += term.share
    return [EasedSpec(spec, with_bounds(spec, bounds[spec]), x) for spec, x in shares.items()]
