"""Predictions of each metric with a 95% interval, and the probability of feasibility.

The models are fitted already, so this needs only NumPy. It serves `predict` and saved surrogates.
A metric has one process for all its corners. They are drawn together, so that a design which passes
in one corner is likely to pass in those like it.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from simscout.problem.goals.expression import Expression, Name
from simscout.problem.goals.statistics import Derived
from simscout.problem.progress import Estimate, Prediction
from simscout.server.models.cube import Floats
from simscout.server.models.formula import compute
from simscout.server.models.gp.kernel import SolvedProcess
from simscout.server.models.transforms import InputTransform, OutputTransform, project

DRAWS = 256
MANY_OUTPUTS = 100
_QUANTILES = np.array([0.5, 0.025, 0.975])
_Z_OF_QUANTILES = ndtri(_QUANTILES)
_POINTS_AT_ONCE = 200


@dataclass(frozen=True)
class ScaledProcess:
    """One metric of a `MetricModel`, whose fields these are."""

    process: SolvedProcess
    transform: OutputTransform
    origin: Floats
    basis: Floats
    offset: float
    y_scale: float
    amplitude: float

    def mean(self, features: Floats) -> Floats:
        inputs = project(features, self.origin, self.basis)
        return self.offset + self.y_scale * self.process.mean(inputs)

    def posterior(self, features: Floats) -> tuple[Floats, Floats]:
        """The means and the variances."""
        means, variances = self.process.predict(project(features, self.origin, self.basis))
        return self.offset + self.y_scale * means, self.amplitude**2 * variances

    def joint_posterior(self, features: Floats) -> tuple[Floats, Floats]:
        """The means and the covariance matrix, for each set of points along the first axis."""
        means, covariances = self.process.predict_jointly(
            project(features, self.origin, self.basis)
        )
        return self.offset + self.y_scale * means, self.amplitude**2 * covariances


@dataclass(frozen=True)
class FittedQuantity:
    """A quantity that is normal after its transform. Each corner has a name and a row of arrays."""

    names: list[str]
    conditions: Floats
    z_scores: Floats
    """Common random numbers, which give neighbouring points similar answers."""
    model: ScaledProcess
    inflation: float
    """NaN if there are too few values to say anything."""

    def medians(self, features: Floats) -> Floats:
        """For one point, in each corner."""
        means = self.model.mean(self._pairs(features[None])[0])
        return np.ravel(self.model.transform.inverse(means + 0 * self.inflation))

    def sample(self, features: Floats) -> tuple[Floats, Floats]:
        """For each corner and point, `_QUANTILES` and then a draw for each column of `z_scores`."""
        means, covariances = self.model.joint_posterior(self._pairs(features))
        if len(self.names) == 1:
            std = roots = np.sqrt(np.fmax(covariances, 0))
        else:
            # Alike corners make the covariance singular, so that it may have no Cholesky factor.
            variances, axes = np.linalg.eigh(np.nan_to_num(covariances))
            roots = (axes * np.sqrt(variances.clip(0))[:, None]) @ axes.mT
            std = np.linalg.norm(roots, axis=2, keepdims=True)
        offsets = np.concatenate([std * _Z_OF_QUANTILES, roots @ self.z_scores], axis=-1)
        values = self.model.transform.inverse(means[..., None] + self.inflation * offsets)
        values = values.swapaxes(0, 1)
        return values[..., : len(_QUANTILES)], values[..., len(_QUANTILES) :]

    def _pairs(self, features: Floats) -> Floats:
        width = features.shape[1]
        pairs = np.empty((len(features), len(self.names), width + self.conditions.shape[1]))
        pairs[..., :width], pairs[..., width:] = features[:, None], self.conditions
        return pairs


@dataclass(frozen=True)
class Bound:
    """`sign * quantity <= bound`."""

    quantity: Expression
    sign: float
    bound: float


@dataclass(frozen=True)
class MetricPredictor:
    inputs: InputTransform
    names: list[str]
    """The metrics to give. Those that no quantity has are computed from the others' draws."""
    quantities: list[FittedQuantity]
    bounds: list[Bound]
    """All hold in a feasible design."""

    def predict(self, rows: Floats) -> list[Prediction]:
        outputs = max(sum(len(quantity.names) for quantity in self.quantities), MANY_OUTPUTS)
        size = max(_POINTS_AT_ONCE * MANY_OUTPUTS // outputs, 1)
        parts = (rows[first : first + size] for first in range(0, len(rows), size))
        return [prediction for part in parts for prediction in self._predict(part)]

    def medians(self, row: Floats) -> dict[str, float]:
        """The values of `predict`, for one row. Without formulas they need no variances."""
        if self._has_formulas:
            return {name: x.value for name, x in self._predict(row[None])[0].metrics.items()}
        features, found = self.inputs.features(row[None])[0], dict[str, float]()
        for quantity in self.quantities:
            found.update(zip(quantity.names, quantity.medians(features).tolist(), strict=True))
        return {name: found[name] for name in self.names if math.isfinite(found[name])}

    @cached_property
    def _has_formulas(self) -> bool:
        return not {name for x in self.quantities for name in x.names}.issuperset(self.names)

    def _predict(self, rows: Floats) -> list[Prediction]:
        inputs, problem = self.inputs, self.inputs.cube.problem
        features, derived = inputs.features(rows), problem.scope.derived
        quantiles: dict[str, Floats] = {}
        draws: dict[str, Floats] = {}
        for quantity in self.quantities:
            for found, values in zip((quantiles, draws), quantity.sample(features), strict=True):
                found.update(zip(quantity.names, values, strict=True))
        draws.update(zip(inputs.names, inputs.values(features).T[..., None], strict=True))
        is_met = np.ones((len(rows), DRAWS), dtype=bool)
        with np.errstate(all="ignore"):
            for name in self.names:
                if name not in quantiles:
                    quantiles[name] = _quantiles(name, draws, derived, len(rows))
            for bound in self.bounds:
                values = compute(bound.quantity, draws, derived)
                is_met &= np.isfinite(values) & (bound.sign * values <= bound.bound)
        probabilities = (is_met.mean(axis=1) * inputs.cube.allows(rows)).tolist()
        columns = {name: quantiles[name].tolist() for name in self.names}
        return [
            Prediction(
                metrics={
                    name: Estimate(*own[index])
                    for name, own in columns.items()
                    if all(map(math.isfinite, own[index]))
                },
                feasibility=probability if problem.requirements else None,
            )
            for index, probability in enumerate(probabilities)
        ]


def _quantiles(name: str, values: dict[str, Floats], derived: Derived, count: int) -> Floats:
    """The quantiles of a derived metric, over the draws in which it has a value."""
    draws = np.sort(np.broadcast_to(compute(Name(name), values, derived), (count, DRAWS)))
    ranks = (~np.isnan(draws)).sum(axis=1, keepdims=True) * _QUANTILES
    return np.take_along_axis(draws, ranks.astype(np.intp), axis=1)
