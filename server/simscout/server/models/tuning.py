"""Finding the settings of a batch of Gaussian processes in a few steps."""

from dataclasses import replace

import numpy as np

from simscout.server.models.gp import GaussianProcess

_NOISY = 1.2
"""Like all settings, in deviations of the prior."""
_DOUBT = 3.0
"""The log odds against noise, since most simulators have none."""


def tuned(process: GaussianProcess, count: int) -> GaussianProcess:
    """Resilient propagation: a setting's step grows for as long as its slope keeps its sign."""
    steps, before = np.full_like(process.settings, 0.3), np.zeros_like(process.settings)
    for _ in range(count):
        slope = process.slope
        steps *= np.select([slope * before > 0, slope * before < 0], [1.5, 0.4], 1)
        settings = process.improved_settings(np.minimum(steps, 1))
        process, before = sound(replace(process, settings=settings)), slope
    return process


def reconsidered(process: GaussianProcess) -> GaussianProcess:
    """With noise in place of short length scales, or the reverse, wherever that is likelier.

    Both explain the same wiggles, and no step leads from one to the other. How much of each is
    tried changes with every new point.
    """
    settings, degree = process.settings.copy(), len(process.features) % 3
    is_noisy = settings[:, 0] > _NOISY
    length, smoothness = process.settings[:, 1:3].T
    settings[:, 0] = np.where(is_noisy, _NOISY / 2, 1.4 + 0.3 * degree)
    settings[:, 1] = np.where(is_noisy, length - 1 - degree, np.maximum(length, 0))
    settings[:, 2] = np.maximum(smoothness, 0)
    gains = replace(process, settings=settings).log_posteriors - process.log_posteriors
    is_likelier = gains > np.where(is_noisy, 0, _DOUBT)
    if not is_likelier.any():
        return process
    return replace(process, settings=np.where(is_likelier[:, None], settings, process.settings))


def sound(process: GaussianProcess) -> GaussianProcess:
    """With more noise for each process whose covariance rounding has left without a factor."""
    for _ in range(5):
        is_broken = ~np.isfinite(process.slope).all(axis=1)
        if not is_broken.any():
            return process
        settings = process.settings.copy()
        settings[is_broken, 0] = np.maximum(settings[is_broken, 0], -1) + 0.7
        process = replace(process, settings=settings)
    raise FloatingPointError("the model could not be fitted")
