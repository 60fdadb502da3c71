"""Pending trials get imagined results, so that each of many workers tries something else."""

import numpy as np
from numpy.random import Generator

from simscout.server.methods.optimizer.lead import Lead
from simscout.server.methods.optimizer.outlook import Outlook
from simscout.server.methods.optimizer.targets import LIMIT
from simscout.server.models.cube import Floats

_DRAWS = 32


def imagine(
    outlook: Outlook, lead: Lead, pending: Floats, seen: Floats, rng: Generator
) -> tuple[Outlook, Lead]:
    """Go on as if the results that the model expects had come in.

    Until a design meets the specs, another trial is only of use should these miss. So where the
    expected result would meet them, a random one that does not is taken, if there is one.
    """
    targets = outlook.targets
    for features in pending[:, None]:
        beliefs = outlook.model.beliefs(features)
        noise = rng.normal(size=(len(beliefs.means), _DRAWS))
        noise[:, 0] = 0
        draws = beliefs.means + beliefs.deviations * noise
        values = outlook.model.scales.inverse(draws)[: len(targets.modelled)]
        terms = targets.terms(np.repeat(features, _DRAWS, axis=0), values)
        costs = targets.costs(terms).T
        is_met = (terms <= targets.bounds)[targets.objectives == LIMIT].all(axis=0)
        is_met &= ~np.isnan(costs).any(axis=1) & outlook.is_known.all()
        draw = int(is_met.argmin()) if lead.costs is None else 0
        outlook = outlook.told(features, draws[:, [draw]])
        if is_met[draw] and costs.size:
            lead = lead.joined(features, costs[[draw]], seen)
    return outlook, lead
