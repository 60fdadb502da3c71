"""The designs that a search sets out from, and the costs that it must beat."""

from dataclasses import dataclass

import moocore
import numpy as np

from simscout.server.methods.optimizer.acquisition import acquire
from simscout.server.methods.optimizer.front import extent
from simscout.server.methods.optimizer.outlook import Outlook
from simscout.server.models.cube import Floats, Indices

_EARLY_TRIALS = 30
_MISSING = 3.0
"""A quantity that is missing counts as ten times the usual distance from its bound."""
_BLUR = 0.02


@dataclass(frozen=True)
class Lead:
    features: Floats
    costs: Floats | None = None
    """For each design; None while none meets the specs."""
    extent: Floats | None = None
    """For a front, its size in each objective."""

    @classmethod
    def of(cls, features: Floats, costs: Floats, seen: Floats) -> "Lead":
        """Of feasible designs, none of which beats another. `seen` holds all trials' costs."""
        return cls(features, costs, extent(costs, seen) if costs.shape[1] > 1 else None)

    def joined(self, features: Floats, costs: Floats, seen: Floats) -> "Lead":
        """With more feasible designs, of which the best stay."""
        if self.costs is not None:
            features, costs = np.vstack([self.features, features]), np.vstack([self.costs, costs])
        kept = moocore.is_nondominated(costs)
        return Lead.of(features[kept], costs[kept], seen)


def nearest_miss(outlook: Outlook, features: Floats, lacks: Indices) -> Lead:
    """The design that misses least, with each bound's miss as a share of its usual distance.

    The shortfall would not do: a narrow window outweighs all else in it, and a dB figure nothing.
    """
    margins = acquire(outlook, features).margins(features).means
    margins = np.ma.masked_invalid(margins).filled(-1e100)
    usual = np.quantile(np.abs(margins[:, :_EARLY_TRIALS]), 0.6, axis=1, keepdims=True)
    misses = np.arcsinh(np.maximum(-margins, 0) / (usual + 1e-12)).sum(axis=0)
    return Lead(features[[(misses + _MISSING * lacks).argmin()]])


def with_hint(lead: Lead, outlook: Outlook, hints: Floats) -> Lead:
    """Also set out from the earlier design that seems likeliest to beat the lead."""
    if lead.costs is None or lead.extent is not None or not len(hints):
        return lead
    acquisition = acquire(outlook, hints, np.repeat(lead.costs, len(hints), axis=0))
    margins = acquisition.margins(hints, with_slopes=True)
    best = acquisition.worth(hints, margins, _BLUR * margins.steepness).values.argmax()
    return Lead(np.vstack([lead.features, hints[best]]), np.repeat(lead.costs, 2, axis=0))
