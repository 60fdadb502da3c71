"""The covariance of a Gaussian process, from GPflow's kernels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from simscout.server.models.backend import gpflow, tf
from simscout.server.models.prior import Prior

Tensor = Any

JITTER = 1e-10
_ROUGH = gpflow.kernels.Matern52()
_SMOOTH = gpflow.kernels.SquaredExponential()
_OFFSET_VARIANCE = 0.3


@dataclass(frozen=True)
class Kernel:
    prior: Prior
    """It says which parts there are."""
    logarithms: Tensor
    """The amplitude, and then as in `Prior.moments`. A matrix holds a kernel in each row."""

    def __call__(self, left: Tensor, right: Tensor) -> Tensor:
        left, right = self._scale(left), self._scale(right)
        products = tf.matmul(left, right, transpose_b=True)
        distances = _squares(left) + tf.linalg.matrix_transpose(_squares(right)) - 2 * products
        correlation = _ROUGH.K_r2(distances)
        if self.prior.smooth_share:
            share = tf.sigmoid(self._parts[3])
            correlation += share * (_SMOOTH.K_r2(2 * distances) - correlation)
        return tf.exp(2 * self._parts[0]) * (correlation + self._linear(products))

    def with_noise(self, features: Tensor) -> Tensor:
        return tf.linalg.set_diag(self(features, features), self.variance(features))

    def variance(self, features: Tensor) -> Tensor:
        signal = 1 + self._linear(_squares(self._scale(features)))
        # Rounding errors grow with the trend, so a share of it joins the noise.
        noise = tf.exp(2 * self._parts[1]) + JITTER + 1e-13 * signal
        return tf.squeeze(tf.exp(2 * self._parts[0]) * (signal + noise), -1)

    def _linear(self, products: Tensor) -> Tensor:
        if self.prior.trend:
            return _OFFSET_VARIANCE + tf.exp(2 * self._parts[5]) * products
        return _OFFSET_VARIANCE + tf.zeros_like(products[..., :1])

    def _scale(self, features: Tensor) -> Tensor:
        stretches, warps = tf.split(self._parts[4], 2, axis=-1)
        if self.prior.warp:  # this keeps 0 and 1 in place, and straightens a reciprocal law
            features = features / (features + tf.exp(warps) * (1 - features))
        typical = tf.reduce_mean(stretches, axis=-1, keepdims=True)
        return (features - 0.5) * tf.exp(typical - stretches - self._parts[2])

    @cached_property
    def _parts(self) -> Tensor:
        sizes = [1, 1, 1, 1, -1, int(self.prior.trend is not None)]
        return tf.split(tf.expand_dims(self.logarithms, -2), sizes, axis=-1)


def _squares(rows: Tensor) -> Tensor:
    return tf.reduce_sum(tf.square(rows), axis=-1, keepdims=True)
