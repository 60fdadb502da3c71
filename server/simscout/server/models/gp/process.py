"""Exact Gaussian process inference, which regression and classification both build on.

GPflow's kernels run inside a few stateless graphs with dynamic shapes. One trace then serves
every study and size, where a new GPflow model would take seconds for each proposal.
Equation numbers are those of Rasmussen and Williams, Gaussian Processes for Machine Learning.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from simscout.server.models.cube import Floats
from simscout.server.models.gp.backend import gpflow, tf
from simscout.server.models.gp.kernel import (
    JITTER,
    Backend,
    Kernel,
    SolvedProcess,
    Tensor,
    joint,
    marginals,
)
from simscout.server.models.gp.prior import Hyperparameters, Prior

_TENSORFLOW = Backend(tf, gpflow.kernels.Matern52().K_r2, gpflow.kernels.SquaredExponential().K_r2)
_BATCH = 512


@dataclass(frozen=True)
class GaussianProcess:
    """One process, or a batch if `hyperparameters`, `targets` and `variances` are matrices."""

    prior: Prior
    hyperparameters: Floats
    """A vector of `Hyperparameters`. Each is standardised: its logarithm's z-score in the prior."""
    features: Floats
    """Shared by a batch, or with a first axis for its processes. The same holds for queries."""
    targets: Floats
    variances: Floats
    """Each target's own noise variance, which adds to the noise that all share."""
    amplitude: float = 1.0

    def __getitem__(self, index: int) -> "GaussianProcess":
        """One process of a batch."""
        features = self.features[index] if self.features.ndim == 3 else self.features
        parts = self.hyperparameters[index], features, self.targets[index], self.variances[index]
        return GaussianProcess(self.prior, *parts, self.amplitude)

    def predict(self, features: Floats) -> tuple[Floats, Floats]:
        """The predictive mean and variance at each row (eqs. 2.25, 2.26), plus the shared noise."""
        batches = np.split(features, range(_BATCH, features.shape[-2], _BATCH), axis=-2)
        means, variances = np.concatenate([self._query(marginals, b) for b in batches], axis=-1)
        return means, variances

    def predict_with_gradients(self, features: Floats) -> list[Floats]:
        """The mean and the variance, and then the gradient of each in the features."""
        return self._query(_marginals_with_gradients, features)

    def predict_jointly(self, features: Floats) -> tuple[Floats, Floats]:
        """The predictive mean and covariance (eqs. 2.23 and 2.24), plus the shared noise.

        One process takes several sets of points, along a further first axis.
        """
        mean, covariance = self._query(joint, features)
        return mean, covariance

    def solved(self) -> SolvedProcess:
        """What its predictions need, as NumPy arrays."""
        solution = self._solution.inverse_factor.numpy(), self._solution.alpha.numpy()
        return SolvedProcess(self.prior, self._log_parameters, self.features, *solution)

    def loo_predict(self) -> tuple[Floats, Floats]:
        """The leave-one-out mean and variance at each training point (eq. 5.12)."""
        alpha, precisions = self._solution.alpha.numpy(), self._solution.precisions.numpy()
        variances = np.maximum(1 / precisions - self.variances, JITTER)
        return self.targets - alpha / precisions, variances

    @property
    def precision(self) -> Floats:
        """K⁻¹, the inverse of the targets' covariance."""
        inverse_factor = self._solution.inverse_factor.numpy()
        return np.asarray(inverse_factor.mT @ inverse_factor)

    def quadratic_form(self, targets: Floats) -> Floats:
        """yᵀK⁻¹y, the squared Mahalanobis length of any targets y."""
        whitened = self._solution.inverse_factor.numpy() @ targets[..., None]
        return np.asarray(np.square(whitened).sum(axis=(-2, -1)))

    @property
    def log_posterior(self) -> float:
        """The log marginal likelihood (eq. 2.30) plus the log prior, up to a constant."""
        quadratic = self.quadratic_form(self.targets) + self.hyperparameters @ self.hyperparameters
        return float(np.log(np.diag(self._solution.inverse_factor.numpy())).sum() - quadratic / 2)

    @property
    def profile_log_posteriors(self) -> Floats:
        """`log_posterior` for each process of a batch, at its most likely amplitude."""
        diagonal = np.diagonal(self._solution.inverse_factor.numpy(), axis1=-2, axis2=-1)
        counts = (self.variances == 0).sum(axis=-1)
        quadratic = counts * np.log(self.quadratic_form(self.targets) + JITTER)
        quadratic += np.square(self.hyperparameters).sum(axis=-1)
        return np.asarray(np.log(diagonal).sum(axis=-1) - quadratic / 2)

    @cached_property
    def gradient(self) -> Floats:
        """The gradient of that profile log posterior in `hyperparameters`."""
        _, stds = self._moments
        return np.asarray(self._solution.gradient.numpy()[..., 1:] * stds - self.hyperparameters)

    def ascent_step(self, step: Floats | float) -> Floats:
        """The hyperparameters after one step of gradient ascent, of at most `step` each."""
        return np.asarray(self.hyperparameters + step * self.gradient / np.hypot(1, self.gradient))

    @property
    def noise_variance(self) -> float:
        log_amplitude, log_parameters = np.split(self._log_parameters, [1])
        log_noise = log_amplitude + Hyperparameters.from_vector(log_parameters).noise
        return float(np.exp(2 * log_noise.item()))

    @property
    def best_amplitude(self) -> float:
        """The maximum likelihood amplitude, for targets that have no variances of their own."""
        mean_square = self.quadratic_form(self.targets) / len(self.targets)
        return self.amplitude * float(np.sqrt(mean_square + JITTER))

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        return self.prior.moments(self.features.shape[-1])

    @cached_property
    def _log_parameters(self) -> Floats:
        means, stds = self._moments
        return np.insert(means + stds * self.hyperparameters, 0, np.log(self.amplitude), axis=-1)

    @cached_property
    def _inputs(self) -> list[Tensor]:
        return [tf.constant(array) for array in (self._log_parameters, self.features)]

    @cached_property
    def _solution(self) -> "_Solution":
        return _Solution(*self._run(_solve, tf.constant(self.targets), tf.constant(self.variances)))

    def _query(self, function: Callable[..., Tensor], features: Floats) -> list[Floats]:
        inputs = self._solution.inverse_factor, self._solution.alpha, tf.constant(features)
        return [result.numpy() for result in self._run(function, *inputs)]

    def _run(self, function: Callable[..., Tensor], *tensors: Tensor) -> Any:
        inputs = *self._inputs, *tensors
        return _traced(function, self.prior, tuple(x.ndim for x in inputs))(*inputs)


class _Solution(NamedTuple):
    inverse_factor: Tensor  # L⁻¹, where L is the Cholesky factor of K
    alpha: Tensor  # K⁻¹y
    precisions: Tensor  # the diagonal of K⁻¹
    gradient: Tensor
    """The gradient in `log_parameters` of the log marginal likelihood, at the best amplitude."""


def _solve(kernel: Kernel, features: Tensor, targets: Tensor, variances: Tensor) -> Tensor:
    """The fields of a `_Solution`."""
    with tf.GradientTape() as tape:
        tape.watch(kernel.log_parameters)
        covariance = kernel.with_noise(features)
    factor = tf.linalg.cholesky(covariance + tf.linalg.diag(variances))
    inverse_factor = tf.linalg.triangular_solve(factor, tf.linalg.diag(tf.ones_like(targets)))
    inverse = tf.matmul(inverse_factor, inverse_factor, transpose_a=True)
    whitened = tf.linalg.matvec(inverse_factor, targets)
    alpha = tf.linalg.matvec(inverse_factor, whitened, transpose_a=True)
    # Eq. 5.9, with ααᵀ divided by the most likely squared amplitude. A free amplitude would be
    # strongly correlated with the length scale, which slows gradient ascent.
    outer = alpha[..., :, None] * alpha[..., None, :]
    effective_count = tf.reduce_sum(1 - variances * tf.linalg.diag_part(inverse), -1)
    quadratic = tf.reduce_sum(alpha * (targets - variances * alpha), -1)
    d_covariance = ((effective_count / (quadratic + JITTER))[..., None, None] * outer - inverse) / 2
    gradient = tape.gradient(covariance, kernel.log_parameters, d_covariance)
    return inverse_factor, alpha, tf.linalg.diag_part(inverse), gradient


def _marginals_with_gradients(
    kernel: Kernel, features: Tensor, inverse_factor: Tensor, alpha: Tensor, queries: Tensor
) -> Tensor:
    # Each process gets its own copy of the queries, or their gradients would be summed.
    copies = queries + tf.zeros_like(alpha[..., :1, None])
    moments = marginals(kernel, features, inverse_factor, alpha, copies)
    return *moments, *(tf.gradients(moment, copies)[0] for moment in moments)


@cache
def _traced(function: Callable[..., Tensor], prior: Prior, ranks: tuple[int, ...]) -> Tensor:
    # A `tf.function` checks its arguments at each call, which adds 5% to a proposal of `auto`.
    return tf.compat.v1.wrap_function(
        lambda log_parameters, *arrays: function(
            Kernel(prior, log_parameters, _TENSORFLOW), *arrays
        ),
        [tf.TensorSpec([None] * rank, tf.float64) for rank in ranks],
    )
