"""Fits the models behind predictions: a process for each metric, over all its corners."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc, t

from simscout.problem.goals.expression import Expression, Name
from simscout.problem.goals.scope import flat_name
from simscout.server.methods.bayesopt.conditions import ConditionFeatures
from simscout.server.methods.bayesopt.joint_surrogate import stack
from simscout.server.methods.bayesopt.observations import NOT_ASKED, Observations, Series
from simscout.server.methods.bayesopt.terms import CONSTRAINT, GoalTerms, is_conditional
from simscout.server.methods.history import History, Status
from simscout.server.models.cube import Floats, Indices
from simscout.server.models.formula import inputs_of
from simscout.server.models.gp.regression import unfitted_model
from simscout.server.models.predictor import (
    DRAWS,
    MANY_OUTPUTS,
    Bound,
    FittedQuantity,
    MetricPredictor,
    ScaledProcess,
)
from simscout.server.models.subsets import ranks_within

_METRICS_AT_ONCE = 16
_MAX_VALUES = 400
"""A process learns from so many values. With more than `MANY_OUTPUTS`, it takes fewer."""

_Key = Expression | int
"""An output, or the number of a corner for the indicator that its runs gave all that is needed."""


@dataclass
class _Quantity:
    """A metric, an opaque formula or that indicator, in each of its corners."""

    keys: list[_Key] = field(default_factory=list)
    corners: list[int] = field(default_factory=list)
    values: list[Floats] = field(default_factory=list)
    given_corners: list[int] | None = None
    """Those of the `keys`, if they are only some of the `corners` that it learns from."""

    def giving(self, names: Collection[str]) -> "_Quantity":
        pairs = zip(self.keys, self.corners, strict=True)
        kept = {key: corner for key, corner in pairs if isinstance(key, Name) and key.name in names}
        return replace(self, keys=list(kept), given_corners=list(kept.values()))

    def series(self, size: int) -> Series:
        """If there are too many values, each trial gives a few, in ever different corners."""
        values = np.array(self.values)
        rows, trials = np.nonzero(~np.isnan(values))
        turns = ranks_within(trials, np.random.default_rng(0).random(len(rows)))
        kept = np.sort(np.lexsort((np.random.default_rng(1).random(len(rows)), turns))[:size])
        rows, trials, last = rows[kept], trials[kept], np.full(len(kept), -1)
        return Series(trials, np.array(self.corners)[rows], last, values[rows, trials], last)


def fit_predictor(
    history: History, trials: Indices, metrics: Mapping[str, Floats], only: Collection[str] = ()
) -> MetricPredictor:
    """`metrics` holds each metric's values in the history's `trials`.

    With `only`, it gives those metrics alone, and knows nothing of feasibility.
    """
    scope, terms = history.problem.scope, GoalTerms(history)
    inputs, seen = terms.inputs, Observations(history, terms)
    metrics = _with_corners_left_out(seen, trials, metrics)
    readable = {*inputs.names, *metrics}
    arguments = {name: inputs_of(Name(name), scope.derived) for name in scope.derived}
    formulas = {name for name, used in arguments.items() if used is not None and used <= readable}
    names = dict.fromkeys([*metrics, *(name for name in arguments if name in formulas)])
    modelled = {name: values for name, values in metrics.items() if name not in formulas}
    quantities = _quantities(seen, trials, modelled)
    if wanted := set(map(str.lower, only)):
        names = dict.fromkeys(name for name in names if name.lower() in wanted)
        read = {x for name in names for x in (name in formulas and arguments[name]) or [name]}
        quantities = [x.giving(read) for x in quantities if x.giving(read).keys]
    keys = [key for quantity in quantities for key in quantity.keys]
    if not keys and wanted:
        return MetricPredictor(inputs, list(names), [], [])
    z_scores = ndtri(qmc.LatinHypercube(len(keys), scramble=False, rng=0).random(DRAWS)).T
    z_parts = np.split(z_scores, np.cumsum([len(quantity.keys) for quantity in quantities]))
    labels = {key: key.name if isinstance(key, Name) else f"#{i}" for i, key in enumerate(keys)}
    fitted = [
        FittedQuantity([labels[key] for key in quantity.keys], conditions, z, model, inflation)
        for quantity, z, (conditions, model, inflation) in zip(
            quantities, z_parts, _fit(seen, trials, quantities), strict=False
        )
    ]
    if wanted:
        return MetricPredictor(inputs, list(names), fitted, [])
    outputs = [*(Name(labels[key]) for key in terms.black_box), *terms.composite]
    bounds = [
        Bound(outputs[terms.output_indices[i]], terms.signs[i].item(), terms.bounds[i].item())
        for i in np.flatnonzero(terms.objective_indices == CONSTRAINT)
        if not is_conditional(outputs[terms.output_indices[i]])  # `Problem.allows` judges those
    ]
    bounds += [Bound(Name(labels[key]), -1, 0) for key in keys if isinstance(key, int)]
    return MetricPredictor(inputs, list(names), fitted, bounds)


def _with_corners_left_out(
    seen: Observations, trials: Indices, metrics: Mapping[str, Floats]
) -> dict[str, Floats]:
    """A metric is predicted in a corner too where one of the benches has never been run."""
    corners = list(seen.history.problem.corners)
    is_unrun = np.isin(seen.status[:, trials], (NOT_ASKED, Status.PENDING, Status.VOID)).all(axis=1)
    unrun = {int(slot) % seen.corner_count for slot in np.flatnonzero(is_unrun)}
    places = [_place(name, corners) for name in metrics]
    bare_names = dict.fromkeys(bare for corner, bare in places if corner is not None)
    added = (flat_name(corners[corner], bare) for bare in bare_names for corner in sorted(unrun))
    return dict(metrics) | {x: np.full(len(trials), np.nan) for x in added if x not in metrics}


def _place(name: str, corners: list[str]) -> tuple[int | None, str]:
    """A flat name's corner, if it has one, and the name without it."""
    prefix, dot, bare = name.partition(".")
    return (corners.index(prefix), bare) if dot and prefix in corners else (None, name)


def _quantities(
    seen: Observations, trials: Indices, metrics: Mapping[str, Floats]
) -> list[_Quantity]:
    history, terms, corners = seen.history, seen.terms, list(seen.history.problem.corners)
    columns: dict[Expression, Floats] = {Name(name): values for name, values in metrics.items()}
    columns.update(zip(terms.black_box, seen.outputs[:, trials], strict=True))
    found: dict[Hashable, _Quantity] = defaultdict(_Quantity)

    def add(group: Hashable, key: _Key, corner: int, values: Floats) -> None:
        found[group].keys.append(key)
        found[group].corners.append(corner)
        found[group].values.append(values)

    for key, values in columns.items():
        if isinstance(key, Name):
            corner, bare = _place(key.name, corners)
            add((corner is None, bare.lower()), key, corner or 0, values)
        else:
            opaque = terms.opaque[key]
            add(opaque.origin, key, corners.index(opaque.corner) if opaque.corner else 0, values)

    # A run that was left out is unknown, and no failure.
    runs, successes = seen.runs, np.full((seen.corner_count, len(history)), np.nan)
    rows = np.intersect1d(seen.final_runs, np.flatnonzero(seen.is_finished))
    np.fmin.at(successes, (runs.corners[rows], runs.trials[rows]), 1.0 - 2 * seen.has_failed[rows])
    if (successes[:, trials] < 0).any():
        for corner in np.unique(seen.reads.indices % seen.corner_count).tolist() or [0]:
            add(None, corner, corner, successes[corner, trials])
    return list(found.values())


def _fit(
    seen: Observations, trials: Indices, quantities: list[_Quantity]
) -> Iterator[tuple[Floats, ScaledProcess, float]]:
    """Each quantity's conditions and model, and the inflation of its std.

    That reaches Student's t at least, and covers 95% of the cross-validated errors.
    """
    conditions = ConditionFeatures(seen.history.problem.plan, has_cornerless_runs=False)
    designs, padding = seen.features[trials], conditions.width
    origin = np.append(designs.mean(axis=0), np.zeros(padding))
    decades = np.append(seen.terms.inputs.relative_decades, np.ones(padding))
    outputs = max(sum(len(quantity.keys) for quantity in quantities), MANY_OUTPUTS)
    size = int(_MAX_VALUES * (MANY_OUTPUTS / outputs) ** (1 / 3))
    for first in range(0, len(quantities), _METRICS_AT_ONCE):
        part = quantities[first : first + _METRICS_AT_ONCE]
        series = [quantity.series(size) for quantity in part]
        features, values, _ = stack(series, len(series), designs, conditions)
        bounds = np.full((len(part), 1), np.nan)
        model = unfitted_model(features, values, bounds, origin, decades).fit()
        for metric, (quantity, own) in enumerate(zip(part, series, strict=True)):
            inflation = np.nan
            if (count := len(np.unique(own.trials))) > 1:
                errors = np.abs(model.loo_residuals(metric, own.trials))
                z_95 = max(np.quantile(errors, 0.95), t.ppf(0.975, count - 1))
                # Leaving out a trial is optimistic where many hyperparameters were fitted to few.
                inflation = z_95 / ndtri(0.975) * (1 + designs.shape[1] / count)
            corners = np.array(quantity.given_corners or quantity.corners)
            yield conditions(corners), model.scaled_process(metric), inflation
