"""Explains a sampled design through the deterministic equivalent that the search optimises.

Its sensitivities are those of each metric's mean and deviation. A term keeps the bound that the
user wrote inside `probability(...)`, so an easing moves that bound and keeps the yield.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from simscout.problem.explanation import EasedSpec, Explanation, with_bounds
from simscout.problem.goals.expression import Name
from simscout.problem.numbers import parse_number
from simscout.server.methods import explanation
from simscout.server.methods.history import History
from simscout.server.methods.robust.moments import Moments
from simscout.server.methods.robust.search import Search
from simscout.server.models.cube import Floats, Indices
from simscout.server.models.normal_approximation import reliability_indices
from simscout.server.models.run_quantities import RunQuantities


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
    problem, kept = inner.problem, inner.measured[learnt] | inner.failed[learnt]
    values = {x: metrics[x][kept] for x in problem.scope.derived if x in metrics}
    learnt, wanted = learnt[kept], set(map(str.lower, shown))
    corners = {name: "" for name in values if not wanted or name.lower() in wanted}
    for metric, (corner, column) in _columns(history, moments, row).items():
        if not wanted or metric.lower() in wanted:
            for kind, own in ("mean", moments.means), ("std", moments.sds):
                values[f"{kind}({metric})"] = own[learnt, column]
                corners[f"{kind}({metric})"] = corner
    values |= zip(problem.scope.measured, inner.measurements[learnt].T, strict=True)

    terms = [x.text for x in problem.requirements if x not in problem.parameter_requirements]
    specs = dict(zip(terms, filter(None, equivalent.specs), strict=True))
    blocking = [term for term, spec in specs.items() if spec in blocked_by]
    found = explanation.explain(inner, ids, row, learnt, values, corners, blocking, is_feasible)
    # A term holds a model's estimates, so no trial is known to meet it.
    easings = [replace(x, specs=_as_written(x.specs, specs), trial=0) for x in found.easings]
    return Explanation(
        found.trial,
        [replace(x, corner=corners[x.metric]) for x in found.sensitivities if x.metric in corners],
        easings,
        [replace(x, spec=_as_written([x.spec], specs)[0]) for x in found.binding],
    )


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


def _as_written(terms: Sequence[EasedSpec], specs: Mapping[str, str]) -> list[EasedSpec]:
    """A term's bound is an upper one. The user wrote it, or its negative, or both in a window."""
    moves: dict[str, dict[float, tuple[float, float]]] = {}
    for term in terms:
        old, new = (parse_number(x.rpartition(" ")[2] or "0") for x in (term.spec, term.eased))
        own = moves.setdefault(specs[term.spec], {})
        own[old] = max(own.get(old, (-math.inf, 0)), (new, term.share))
    eased = []
    for spec, own in moves.items():
        bounds = {}
        for old, (new, _) in own.items():
            written = {s * old: s * new for s in (1, -1) if with_bounds(spec, {s * old: s * new})}
            bounds |= written if old and written else {math.nan: new}
        share = sum(share for _, share in own.values())
        eased.append(EasedSpec(spec, with_bounds(spec, bounds), share))
    return eased
