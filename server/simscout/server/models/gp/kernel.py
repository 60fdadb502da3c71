"""The kernel and the predictive equations, written once for TensorFlow and for NumPy.

Fits need TensorFlow's gradients. A fitted process predicts with NumPy alone, so that a saved one
loads quickly. Equation numbers are those of Rasmussen and Williams.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np

from simscout.server.models.cube import Floats
from simscout.server.models.gp.prior import Hyperparameters, Prior

Tensor = Any

JITTER = 1e-10
_CONSTANT_VARIANCE = 0.3


@dataclass(frozen=True)
class Backend:
    arrays: Any
    """TensorFlow, or a namespace with those of its functions that this module uses."""
    matern: Callable[[Tensor], Tensor]
    """The Matérn 5/2 correlation, from squared distances."""
    squared_exponential: Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Kernel:
    """k(x, x') = amplitude² ((1 - s) Matérn(r) + s SE(√2 r) + 0.3 + trend² z·z').

    z is x after warping, centred and divided by the length scales, r = |z - z'|, and s is the
    logistic function of the log of `se_odds`. `log_parameters` is the log amplitude and then the
    logarithms of the `Hyperparameters`, or a matrix with one kernel in each row.
    """

    prior: Prior
    log_parameters: Tensor
    backend: Backend

    def __call__(self, left: Tensor, right: Tensor) -> Tensor:
        xp = self.backend.arrays
        left, right = self._scale(left), self._scale(right)
        products = xp.matmul(left, right, transpose_b=True)
        r2 = (
            self._squared_norms(left)
            + xp.linalg.matrix_transpose(self._squared_norms(right))
            - 2 * products
        )
        correlation = self.backend.matern(r2)
        if self.prior.se_odds:
            se_weight = xp.sigmoid(self._log.se_odds)
            correlation += se_weight * (self.backend.squared_exponential(2 * r2) - correlation)
        return xp.exp(2 * self._log_amplitude) * (correlation + self._linear(products))

    def with_noise(self, features: Tensor) -> Tensor:
        xp = self.backend.arrays
        return xp.linalg.set_diag(self(features, features), self.noisy_diagonal(features))

    def noisy_diagonal(self, features: Tensor) -> Tensor:
        xp = self.backend.arrays
        signal = 1 + self._linear(self._squared_norms(self._scale(features)))
        # Rounding errors grow with the trend, so the jitter does too.
        noise = xp.exp(2 * self._log.noise) + JITTER + 1e-13 * signal
        return xp.squeeze(xp.exp(2 * self._log_amplitude) * (signal + noise), -1)

    def _linear(self, products: Tensor) -> Tensor:
        xp = self.backend.arrays
        if self.prior.trend:
            return _CONSTANT_VARIANCE + xp.exp(2 * self._log.trend) * products
        return _CONSTANT_VARIANCE + xp.zeros_like(products[..., :1])

    def _scale(self, features: Tensor) -> Tensor:
        xp = self.backend.arrays
        log = self._log
        if self.prior.warp:  # a monotone Möbius map of [0, 1], which can make 1 / (x + c) linear
            features = features / (features + xp.exp(log.warp) * (1 - features))
        mean_ard = xp.reduce_mean(log.ard, axis=-1, keepdims=True)
        return (features - 0.5) * xp.exp(mean_ard - log.ard - log.lengthscale)

    def _squared_norms(self, rows: Tensor) -> Tensor:
        xp = self.backend.arrays
        return xp.reduce_sum(xp.square(rows), axis=-1, keepdims=True)

    @property
    def _log(self) -> Hyperparameters:
        xp = self.backend.arrays
        _, noise, lengthscale, se_odds, per_feature, trend = self._parts
        ard, warp = xp.split(per_feature, 2, axis=-1)
        return Hyperparameters(noise, lengthscale, se_odds, ard, warp, trend)

    @property
    def _log_amplitude(self) -> Tensor:
        return self._parts[0]

    @cached_property
    def _parts(self) -> Tensor:
        xp = self.backend.arrays
        sizes = [1, 1, 1, 1, -1, int(self.prior.trend is not None)]
        return xp.split(xp.expand_dims(self.log_parameters, -2), sizes, axis=-1)


def marginals(
    kernel: Kernel, features: Tensor, inverse_factor: Tensor, alpha: Tensor, queries: Tensor
) -> Tensor:
    """The predictive mean and variance at each query (eqs. 2.25, 2.26), plus the shared noise."""
    xp = kernel.backend.arrays
    cross_covariance = kernel(queries, features)
    whitened = xp.matmul(cross_covariance, inverse_factor, transpose_b=True)
    variances = kernel.noisy_diagonal(queries) - xp.reduce_sum(xp.square(whitened), axis=-1)
    return xp.linalg.matvec(cross_covariance, alpha), xp.maximum(variances, JITTER)


def joint(
    kernel: Kernel, features: Tensor, inverse_factor: Tensor, alpha: Tensor, queries: Tensor
) -> Tensor:
    """The predictive mean and covariance (eqs. 2.23, 2.24), plus the shared noise."""
    xp = kernel.backend.arrays
    cross_covariance = kernel(features, queries)
    whitened = inverse_factor @ cross_covariance
    mean = xp.linalg.matvec(cross_covariance, alpha, transpose_a=True)
    return mean, kernel.with_noise(queries) - xp.matmul(whitened, whitened, transpose_a=True)


@dataclass(frozen=True)
class SolvedProcess:
    """One fitted process, which predicts as the `GaussianProcess` that it came from."""

    prior: Prior
    log_parameters: Floats
    features: Floats
    inverse_factor: Floats
    alpha: Floats

    def mean(self, features: Floats) -> Floats:
        return np.asarray(self._kernel(features, self.features) @ self.alpha)

    def predict(self, features: Floats) -> tuple[Floats, Floats]:
        return self._query(marginals, features)

    def predict_jointly(self, features: Floats) -> tuple[Floats, Floats]:
        return self._query(joint, features)

    def _query(
        self, function: Callable[..., tuple[Floats, Floats]], features: Floats
    ) -> tuple[Floats, Floats]:
        return function(self._kernel, self.features, self.inverse_factor, self.alpha, features)

    @cached_property
    def _kernel(self) -> Kernel:
        return Kernel(self.prior, self.log_parameters, _NUMPY)


def _matern(r2: Floats) -> Floats:
    """Eq. 4.17."""
    r = np.sqrt(5 * np.maximum(r2, 0))
    return np.asarray((1 + r + r * r / 3) * np.exp(-r))


def _matmul(a: Floats, b: Floats, transpose_a: bool = False, transpose_b: bool = False) -> Floats:
    return (a.mT if transpose_a else a) @ (b.mT if transpose_b else b)


def _set_diag(matrices: Floats, diagonals: Floats) -> Floats:
    np.einsum("...ii->...i", matrices)[:] = diagonals
    return matrices


def _split(array: Floats, sizes: int | Sequence[int], axis: int) -> list[Floats]:
    """Into so many equal parts, or parts of these sizes, where -1 takes the rest."""
    assert axis == -1
    if isinstance(sizes, int):
        sizes = [array.shape[-1] // sizes] * sizes
    parts, start = [], 0
    for size in sizes:
        end = start + (array.shape[-1] - sum(sizes) - 1 if size < 0 else size)
        parts.append(array[..., start:end])
        start = end
    return parts


_NUMPY = Backend(
    SimpleNamespace(
        **{
            x: getattr(np, x)
            for x in ["exp", "expand_dims", "maximum", "square", "squeeze", "zeros_like"]
        },
        matmul=_matmul,
        reduce_mean=lambda x, axis, keepdims: x.sum(axis, keepdims=keepdims) / x.shape[axis],
        reduce_sum=np.add.reduce,
        sigmoid=lambda x: 1 / (1 + np.exp(-x)),
        split=_split,
        linalg=SimpleNamespace(
            matrix_transpose=lambda x: x.mT,
            matvec=lambda a, x, transpose_a=False: _matmul(a, x, transpose_a),
            set_diag=_set_diag,
        ),
    ),
    _matern,
    lambda r2: np.exp(-r2 / 2),
)
