"""Predictions of each metric with a 95% interval, and the probability of feasibility.

A metric has one process for all its corners. They are drawn together, so that a design which passes
in one corner is likely to pass in those like it.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc, t

from simscout.problem.goals.expression import Expression, Name
from simscout.problem.goals.scope import flat_name
from simscout.problem.goals.statistics import Derived
from simscout.problem.progress import Estimate, Prediction
from simscout.server.methods.bayesopt.conditions import ConditionFeatures
from simscout.server.methods.bayesopt.joint_surrogate import stack
from simscout.server.methods.bayesopt.observations import NOT_ASKED, Observations, Series
from simscout.server.methods.bayesopt.terms import CONSTRAINT, GoalTerms
from simscout.server.methods.history import History, Status
from simscout.server.models.cube import Floats, Indices
from simscout.server.models.formula import compute, inputs_of
from simscout.server.models.gp.regression import MetricModel, unfitted_model
from simscout.server.models.subsets import ranks_within

_QUANTILES = np.array([0.5, 0.025, 0.975])
_DRAWS = 256
_METRICS_AT_ONCE = 16
_POINTS_AT_ONCE = 200
_MAX_VALUES, _MANY_OUTPUTS = 400, 100
"""A process learns from so many values. With more outputs than that, it takes fewer."""

_Key = Expression | int
"""An output, or the number of a corner for the indicator that its runs gave all that is needed."""


@dataclass
class _Quantity:
    """A metric, an opaque formula or that indicator, in each of its corners."""

    keys: list[_Key] = field(default_factory=list)
    corners: list[int] = field(default_factory=list)
    values: list[Floats] = field(default_factory=list)

    def series(self, size: int) -> Series:
        """If there are too many values, each trial gives a few, in ever different corners."""
        values = np.array(self.values)
        rows, trials = np.nonzero(~np.isnan(values))
        turns = ranks_within(trials, np.random.default_rng(0).random(len(rows)))
        kept = np.sort(np.lexsort((np.random.default_rng(1).random(len(rows)), turns))[:size])
        rows, trials, last = rows[kept], trials[kept], np.full(len(kept), -1)
        return Series(trials, np.array(self.corners)[rows], last, values[rows, trials], last)


@dataclass(frozen=True)
class _Fitted:
    """The posterior of one quantity, which is normal after its transform."""

    model: MetricModel
    metric: int
    conditions: Floats
    inflation: float

    def sample(self, features: Floats, z_scores: Floats) -> tuple[Floats, Floats]:
        """For each corner and point, `_QUANTILES` and then a draw for each column of `z_scores`."""
        pairs = np.repeat(features[:, None], len(self.conditions), axis=1)
        pairs = np.dstack([pairs, np.tile(self.conditions, (len(features), 1, 1))])
        means, covariances = self.model.joint_posterior(self.metric, pairs)
        # Alike corners make the covariance singular, so that it may have no Cholesky factor.
        variances, axes = np.linalg.eigh(np.nan_to_num(covariances))
        roots = (axes * np.sqrt(variances.clip(0))[:, None]) @ axes.mT
        std = np.linalg.norm(roots, axis=2, keepdims=True)
        transform = self.model.transform[[self.metric]]
        quantiles, draws = (
            transform.inverse(means[..., None] + self.inflation * offsets).swapaxes(0, 1)
            for offsets in (std * ndtri(_QUANTILES), roots @ z_scores)
        )
        return quantiles, draws


def predict_metrics(
    history: History, trials: Indices, metrics: Mapping[str, Floats], points: Floats
) -> list[Prediction]:
    """Predict at `points`. `metrics` holds each metric's values in the history's `trials`."""
    scope, terms = history.problem.scope, GoalTerms(history)
    inputs, seen = terms.inputs, Observations(history, terms)
    features = inputs.features(points)
    metrics = _with_corners_left_out(seen, trials, metrics)
    readable = {*inputs.names, *metrics}
    arguments = {name: inputs_of(Name(name), scope.derived) for name in scope.derived}
    formulas = {name for name, used in arguments.items() if used is not None and used <= readable}
    names = dict.fromkeys([*metrics, *(name for name in arguments if name in formulas)])
    modelled = {name: values for name, values in metrics.items() if name not in formulas}
    quantities = _quantities(seen, trials, modelled)
    keys = [key for quantity in quantities for key in quantity.keys]
    fitted = list(_fit(seen, trials, quantities))
    # Common random numbers give neighbouring points similar answers.
    z_scores = ndtri(qmc.LatinHypercube(len(keys), scramble=False, rng=0).random(_DRAWS)).T
    z_parts = np.split(z_scores, np.cumsum([len(quantity.keys) for quantity in quantities]))

    predictions = []
    at_once = max(_POINTS_AT_ONCE * _MANY_OUTPUTS // max(len(keys), _MANY_OUTPUTS), 1)
    for first in range(0, len(points), at_once):
        part = slice(first, first + at_once)
        quantiles: dict[_Key, Floats] = {}
        draws: dict[_Key, Floats] = {}
        for quantity, each, z in zip(quantities, fitted, z_parts, strict=False):
            for found, rows in zip((quantiles, draws), each.sample(features[part], z), strict=True):
                found.update(zip(quantity.keys, rows, strict=True))
        values = {key.name: draw for key, draw in draws.items() if isinstance(key, Name)}
        values.update(zip(inputs.names, inputs.values(features[part]).T[..., None], strict=True))
        probabilities = _feasibility(terms, features[part], draws) * history.cube.allows(
            points[part]
        )
        bounds = {
            name: _quantiles(name, values, scope.derived, len(probabilities))
            if name in formulas
            else quantiles[Name(name)]
            for name in names
        }
        for index, probability in enumerate(probabilities.tolist()):
            estimates = {
                name: Estimate(*own[index].tolist())
                for name, own in bounds.items()
                if np.isfinite(own[index]).all()
            }
            feasibility = probability if history.problem.requirements else None
            predictions.append(Prediction(metrics=estimates, feasibility=feasibility))
    return predictions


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


def _fit(seen: Observations, trials: Indices, quantities: list[_Quantity]) -> Iterator[_Fitted]:
    """Each std is inflated to Student's t at least, and to cover 95% of cross-validated errors."""
    conditions = ConditionFeatures(seen.history.problem.plan, has_cornerless_runs=False)
    designs, padding = seen.features[trials], conditions.width
    origin = np.append(designs.mean(axis=0), np.zeros(padding))
    decades = np.append(seen.terms.inputs.relative_decades, np.ones(padding))
    outputs = max(sum(len(quantity.keys) for quantity in quantities), _MANY_OUTPUTS)
    size = int(_MAX_VALUES * (_MANY_OUTPUTS / outputs) ** (1 / 3))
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
            yield _Fitted(model, metric, conditions(np.array(quantity.corners)), inflation)


def _quantiles(name: str, values: dict[str, Floats], derived: Derived, count: int) -> Floats:
    """The quantiles of a derived metric, over the draws in which it has a value."""
    with np.errstate(all="ignore"):
        draws = np.sort(np.broadcast_to(compute(Name(name), values, derived), (count, _DRAWS)))
    ranks = (~np.isnan(draws)).sum(axis=1, keepdims=True) * _QUANTILES
    return np.take_along_axis(draws, ranks.astype(np.intp), axis=1)


def _feasibility(terms: GoalTerms, features: Floats, draws: Mapping[_Key, Floats]) -> Floats:
    """The fraction of the draws in which the runs give all that is needed, and meet every bound."""
    shape = len(terms.black_box), len(features) * _DRAWS
    black_box = np.reshape([draws[key] for key in terms.black_box], shape)
    values = terms.evaluate(np.repeat(features, _DRAWS, axis=0), black_box)
    is_met = (values <= terms.bounds)[terms.objective_indices == CONSTRAINT].all(axis=0)
    is_met = is_met.reshape(-1, _DRAWS)
    for key, draw in draws.items():
        if isinstance(key, int):
            is_met &= draw > 0
    return np.asarray(is_met.mean(axis=1))
