"""Finding the settings of a batch of Gaussian processes in a few steps."""

from dataclasses import replace

import numpy as np

from simscout.server.models.gp import GaussianProcess


def tuned(process: GaussianProcess, count: int) -> GaussianProcess:
    """Resilient propagation: a setting's step grows for as long as its slope keeps its sign."""
    steps, before = np.full_like(process.settings, 0.3), np.zeros_like(process.settings)
    for _ in range(count):
        slope = process.slope
        steps *= np.select([slope * before > 0, slope * before < 0], [1.5, 0.4], 1)
        settings = process.improved_settings(np.minimum(steps, 1))
        process, before = sound(replace(process, settings=settings)), slope
    return process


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
