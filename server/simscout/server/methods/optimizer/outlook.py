"""What is expected of each quantity at any point: modelled, or carried through its formula."""

from dataclasses import dataclass, replace

import numpy as np

from simscout.server.methods.optimizer.targets import Targets
from simscout.server.models.cube import Flags, Floats
from simscout.server.models.metric_model import Beliefs, MetricModel
from simscout.server.models.scales import Scales

_NUDGE = 1e-6
_EXACT = 1e-6
"""The deviation of an exact formula, as a share of its range, so that its bound has a slope."""


@dataclass(frozen=True)
class Outlook:
    """Rows are the quantities of `targets`, and then the trouble: positive where runs fail."""

    targets: Targets
    model: MetricModel
    """Of the modelled quantities and the trouble."""
    computed_scales: Scales
    computed_ranges: Floats
    """A column: how far each computed quantity varies on its scale."""
    is_known: Flags
    """Whether there is enough of each quantity to model it."""

    @property
    def scales(self) -> Scales:
        return Scales(self._in_order(self.model.scales.knees, self.computed_scales.knees))

    def beliefs(self, features: Floats, with_slopes: bool = False) -> Beliefs:
        modelled = self.model.beliefs(features, with_slopes)
        if not self.targets.computed:
            return modelled
        computed = self._carry(features, modelled)
        return Beliefs(*map(self._in_order, modelled.parts, computed.parts))

    def told(self, features: Floats, scaled: Floats) -> "Outlook":
        return replace(self, model=self.model.told(features, scaled))

    def _in_order(self, modelled: Floats, computed: Floats) -> Floats:
        count = len(self.targets.modelled)
        return np.concatenate([modelled[:count], computed, modelled[count:]])

    def _carry(self, features: Floats, modelled: Beliefs) -> Beliefs:
        """Moments from each metric's mean give or take a deviation, and slopes by differences."""
        width = modelled.mean_slopes.shape[-1]
        nudges = _NUDGE * np.eye(width + 1, features.shape[1], -1)
        used = np.flatnonzero(self.targets.uses.any(axis=0))
        steps = nudges[:, :width].T
        means = modelled.means[used, :, None] + modelled.mean_slopes[used] @ steps
        deviations = modelled.deviations[used, :, None] + modelled.deviation_slopes[used] @ steps
        turns = self.targets.shifts[used]
        shifts = np.hstack([np.zeros((len(used), 1)), turns, -turns])
        scaled = means[:, None] + shifts[..., None, None] * deviations[:, None]
        inputs = np.zeros((self.targets.uses.shape[1], *scaled.shape[1:]))
        inputs[used] = Scales(self.model.scales.knees[used, :, None, None]).inverse(scaled)
        results = self.targets.compute(features[:, None] + nudges, inputs)
        results = Scales(self.computed_scales.knees[..., None, None])(results)
        ups, downs = np.split(results[:, 1:] - results[:, :1], 2, axis=1)
        means = results[:, 0] + (ups + downs).sum(axis=1) / 2
        variances = ((ups - downs) ** 2 / 4 + (ups + downs) ** 2 / 2).sum(axis=1)
        deviations = np.sqrt(variances + (_EXACT * self.computed_ranges[..., None]) ** 2)
        slopes = [(each[..., 1:] - each[..., :1]) / _NUDGE for each in (means, deviations)]
        return Beliefs(means[..., 0], deviations[..., 0], *slopes)
