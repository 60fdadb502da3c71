"""Gaussian processes of the quantities behind one statistic, over independent normal scores."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator
from scipy.linalg import cholesky
from scipy.spatial.distance import cdist

from simscout.problem.goals.statistics import Statistic
from simscout.server.methods.history import History
from simscout.server.methods.method import State, pack, unpack
from simscout.server.models.cube import Cube, Flags, Floats, Indices
from simscout.server.models.gp.prior import Hyperparameters
from simscout.server.models.gp.regression import PRIOR, MetricModel, unfitted_model
from simscout.server.models.transforms import project

_PRIOR = replace(PRIOR, lengthscale=(0.0, 0.9), se_odds=(1.5, 2), trend=(0.7, 1.7))
"""Inputs vary by far less than a design's ranges, so the response is smoother, and often flat."""
_TABLE = np.linspace(-8, 8, 2049)
_SPAN = 3.0
"""Scores from minus this to this make the unit interval, for which the prior is stated."""
_SKEWED = 1.5
_REFIT_STEPS, _FULL_FIT_STEPS = 4, 25
_FULL_FIT_GROWTH = 1.25
_DIRECTION_WEIGHT = 3.0
"""The response may change this much faster along its steepest direction than along an input."""
_OUTLIER = 2.5
"""The z-score of a leave-one-out error beyond which a run is an outlier."""
SAFETY = 1.5
"""A fitted process is overconfident, as it takes its hyperparameters for known."""


@dataclass(frozen=True)
class Features:
    """A simulator is smooth in its inputs' values, or their logarithms, and not in their scores."""

    cube: Cube
    takes_logs: bool

    def __call__(self, points: Floats) -> Floats:
        """From a table, since SciPy's quantile functions would take longer than the model."""
        scores = self.cube.correlated(points)
        places = (scores.clip(_TABLE[0], _TABLE[-1] - 1e-9) - _TABLE[0]) / (_TABLE[1] - _TABLE[0])
        below, columns = places.astype(np.intp), np.arange(scores.shape[1])
        low, high = self._table[below, columns], self._table[below + 1, columns]
        return np.asarray(low + (places - below) * (high - low))

    @cached_property
    def is_skewed(self) -> Flags:
        """Which inputs are positive, with a long upper tail."""
        least, low, middle, high = self._at(self._values, -8, -_SPAN, 0, _SPAN)
        return np.asarray((least > 0) & (high - middle > _SKEWED * (middle - low)))

    @cached_property
    def _values(self) -> Floats:
        return np.column_stack([x.value(_TABLE) for x in self.cube.problem.variation.inputs])

    @cached_property
    def _table(self) -> Floats:
        values = np.log(
            self._values, out=self._values.copy(), where=self.is_skewed & self.takes_logs
        )
        low, middle, high = self._at(values, -_SPAN, 0, _SPAN)
        return np.asarray(0.5 + (values - middle) / (high - low))

    @staticmethod
    def _at(table: Floats, *scores: float) -> Floats:
        return table[np.searchsorted(_TABLE, scores)]


@dataclass(frozen=True)
class Surrogate:
    """It predicts in each output's transformed scale, with a row for each output."""

    statistic: Statistic
    part_outputs: list[int]
    """The output of each of the statistic's parts."""
    model: MetricModel
    features: Features
    warm_start: State
    measured: Floats
    """The points that gave the statistic's argument a value."""
    failed: Floats
    pending: Floats

    @property
    def dimension(self) -> int:
        return int(self.measured.shape[1])

    @cached_property
    def noise(self) -> Floats:
        """The deviation between runs with the same inputs."""
        variances = [[self.model.process[i].noise_variance] for i in range(len(self.model.offsets))]
        return np.asarray(self.model.amplitudes * np.sqrt(variances))

    @cached_property
    def inflation(self) -> Floats:
        """The factor on the model's deviations. It grows if the latest runs were surprises."""
        _, z_scores = self._loo_errors
        latest = z_scores[:, -max(z_scores.shape[1] // 3, 4) :]
        return np.asarray(SAFETY * np.sqrt(np.square(latest).mean(axis=1, keepdims=True)).clip(1))

    def has_outlier_across(self, threshold: float, spreads: Floats) -> bool:
        """Whether the other runs put some run's argument far on the wrong side of the threshold.

        `spreads` are the outputs' deviations. The model takes such a run for noise or for a narrow
        peak, but it may be the only sign of a wide region.
        """
        model, (errors, z_scores) = self.model, self._loo_errors
        outputs = model.offsets + model.y_scales * model.process.targets
        seen, expected = (self.arguments(x) > threshold for x in (outputs, outputs - errors))
        is_far = (np.abs(z_scores) > _OUTLIER) & (np.abs(errors) > spreads)
        return bool((is_far & (seen != expected)).any())

    @cached_property
    def _loo_errors(self) -> tuple[Floats, Floats]:
        """At each run when it is left out, and their z-scores."""
        process = self.model.process
        means, variances = process.loo_predict()
        errors = self.model.y_scales * (process.targets - means) * (process.variances == 0)
        return errors, errors / (self.model.amplitudes * np.sqrt(variances))

    def means(self, points: Floats) -> Floats:
        return self.model.posterior(self.features(points)).means

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The means, and the deviations of the model's error."""
        posterior = self.model.posterior(self.features(points))
        variances = np.maximum(posterior.std**2 - self.noise**2, 1e-6 * posterior.std**2)
        return posterior.means, self.inflation * np.sqrt(variances)

    def covariances(self, points: Floats) -> Floats:
        """Of the model's error, for each output."""
        model = self.model
        _, noisy = model.process.predict_jointly(
            project(self.features(points), model.origin, model.basis)
        )
        latent = np.square(model.amplitudes)[..., None] * noisy
        latent -= np.square(self.noise)[..., None] * np.eye(len(points))
        return np.asarray(np.square(self.inflation)[..., None] * latent)

    def draw_errors(self, covariances: Floats, count: int, rng: Generator) -> Floats:
        """Joint draws, along a new first axis. They are Student's, as the amplitude is fitted."""
        errors = np.array([_root(x) @ rng.normal(size=(len(x), count)) for x in covariances])
        return np.asarray(errors.transpose(2, 0, 1) * self.draw_scales(count, rng))

    def draw_scales(self, count: int, rng: Generator) -> Floats:
        """Factors by which the amplitudes, or the noise, may have been misjudged."""
        degrees = max((len(self.measured) - self.dimension - 1) / 2, 1)
        return np.sqrt(degrees / rng.chisquare(degrees, (count, len(self.noise), 1)))

    def arguments(self, outputs: Floats) -> Floats:
        """The statistic's argument. The outputs may have further first axes."""
        values, parts = self.model.transform.inverse(outputs), self.statistic.parts
        pairs = zip(parts, self.part_outputs, strict=True)
        return np.asarray(np.max([x.sign * values[..., i, :] - x.bound for x, i in pairs], axis=0))

    def box(self, threshold: float) -> tuple[Floats, Floats]:
        """The lows and highs of the outputs between which no part is above the threshold."""
        ends = np.full((2, len(self.noise), 1), np.inf)
        for part, output in zip(self.statistic.parts, self.part_outputs, strict=True):
            side = int(part.sign > 0)
            ends[side, output] = np.minimum(ends[side, output], part.bound + threshold)
        return self.model.transform(-ends[0]), self.model.transform(ends[1])

    def failure_chances(self, points: Floats) -> Floats:
        """That a run gives no value, from how near the failed runs and the measured ones are."""
        if not len(self.failed):
            return np.zeros(len(points))
        bad, good = (cdist(points, x).min(axis=1) ** 8 for x in (self.failed, self.measured))
        return np.asarray(good / (good + bad + 1e-300))


def fit_surrogate(history: History, name: str, rows: Indices, warm: State) -> Surrogate | None:
    """From these finished rows. None if too few have a value, or if those values tell nothing."""
    problem, cube, draws = history.problem, history.cube, history.draws
    assert draws
    statistic = problem.statistics[name]
    quantities = list(dict.fromkeys(part.quantity for part in statistic.parts))
    values = draws.quantities[rows][:, list(map(problem.part_quantities.index, quantities))].T
    is_known = ~np.isnan(draws.arguments[rows, list(problem.statistics).index(name)])
    if is_known.sum() < 3 or (~np.isnan(values)).sum(axis=1).min() < 3:
        return None
    part_outputs = [quantities.index(part.quantity) for part in statistic.parts]
    bounds = np.full((len(quantities), len(part_outputs)), np.nan)
    if statistic.kind == "probability":
        bounds[part_outputs, range(len(part_outputs))] = [x.sign * x.bound for x in statistic.parts]
    points = cube.independent(history.points)
    measured, failed = points[rows[is_known]], points[rows[~is_known]]
    fit = _best_fit(cube, measured, values[:, is_known], bounds, warm)
    pending = points[history.pending]
    return Surrogate(statistic, part_outputs, *fit, measured, failed, pending)


def _best_fit(
    cube: Cube, points: Floats, values: Floats, bounds: Floats, warm: State
) -> tuple[MetricModel, Features, State]:
    """A few steps from the last fit. As the runs grow, other forms of the model compete with it."""
    count, width = points.shape
    fits: list[tuple[float, MetricModel, Features]] = []

    def fit(
        features: Features, start: Floats | None, directions: Floats | None, steps: int
    ) -> None:
        space = np.full(width, 0.5), np.ones(width)
        unfitted = unfitted_model(features(points), values, bounds, *space, start, directions)
        process = replace(unfitted.process, prior=_PRIOR)
        model = replace(unfitted, process=process, steps=steps).fit()
        # In the values' own units, so that output transforms compare. A direction was fitted to
        # the same runs, and pays for its freedom.
        jacobians = np.log(model.transform.derivatives(values) / model.y_scales)
        evidence = model.process.profile_log_posteriors.sum() + np.nansum(jacobians)
        fits.append((evidence - width * (len(model.basis) - width), model, features))

    def best() -> tuple[MetricModel, Features]:
        return max(fits, key=lambda each: each[0])[1:]

    def steepest() -> Floats:
        model, features = best()
        return _DIRECTION_WEIGHT * model.active_directions(features(points))

    full_at = warm.get("at", 0)
    if warm:
        directions = unpack(warm["directions"]) if warm["directions"] else None
        fit(Features(cube, warm["logs"]), unpack(warm["fit"]), directions, _REFIT_STEPS)
    if count >= _FULL_FIT_GROWTH * full_at:
        full_at, plain = count, Features(cube, takes_logs=False)
        for features in [plain, Features(cube, takes_logs=True)][: 1 + plain.is_skewed.any()]:
            fit(features, None, None, _FULL_FIT_STEPS)
        if count >= width + 6:  # noise on a plane, which steps from the prior's centre never reach
            zeros = Hyperparameters.from_vector(np.tile(PRIOR.initial(width), (len(values), 1)))
            noisy = replace(zeros, noise=zeros.noise + 2.3, trend=zeros.trend + 1)
            fit(best()[1], noisy.vector, None, _FULL_FIT_STEPS)
        if width > 1 and count >= 2 * width + 5:
            for _ in range(2):
                fit(best()[1], None, steepest(), _FULL_FIT_STEPS)
    model, features = best()
    warm = {"fit": pack(model.process.hyperparameters), "logs": features.takes_logs, "at": full_at}
    return model, features, warm | {"directions": len(model.basis) > width and pack(steepest())}


def _root(covariance: Floats) -> Floats:
    """Rounding can leave a posterior's covariance a little short of positive definite."""
    try:
        jitter = 1e-4 * np.abs(covariance.diagonal()).mean()
        return np.asarray(cholesky(covariance + jitter * np.eye(len(covariance)), lower=True))
    except np.linalg.LinAlgError:
        variances, axes = np.linalg.eigh(covariance)
        return np.asarray(axes * np.sqrt(np.abs(variances)))
