"""The trials that a proposal learns from, and the outlook that they give."""

from dataclasses import dataclass

import numpy as np

from simscout.server.methods.history import History
from simscout.server.methods.optimizer.outlook import Outlook
from simscout.server.methods.optimizer.targets import Targets
from simscout.server.models.coordinates import Coordinates
from simscout.server.models.cube import Floats, Indices
from simscout.server.models.metric_model import fit_metrics
from simscout.server.models.neighbourhood import around
from simscout.server.models.scales import Scales, candidate_scales

_LEAST_ROWS = 110
_ROWS_FOR_AN_AXIS = 2.5
_MOST_ROWS = 300
_APART = 0.1
"""How far an earlier study is first taken to stand from this one, as a share of a range."""


@dataclass(frozen=True)
class Evidence:
    """Some finished trials of one study."""

    rows: Indices
    features: Floats
    values: Floats
    """A row for each modelled quantity."""
    lacks: Indices
    """How many terms each trial lacks. One that failed lacks more than all."""


def gather(history: History, coordinates: Coordinates, targets: Targets, focus: Floats) -> Evidence:
    """All finished trials or, since a fit's cost is cubic, those that bear most on the focus."""
    rows = np.flatnonzero(history.measured | history.failed)
    most = int(np.clip(_ROWS_FOR_AN_AXIS * coordinates.width, _LEAST_ROWS, _MOST_ROWS))
    rows = rows[around(history.points[rows], focus, most)]
    values = targets.observed(history.measurements[rows], rows)
    features = coordinates.features(history.points[rows])
    lacks = np.isnan(targets.terms(features, values)).sum(axis=0) + history.failed[rows]
    return Evidence(rows, features, values, lacks)


def learn(
    own: Evidence,
    lessons: list[Evidence],
    targets: Targets,
    coordinates: Coordinates,
    origin: Floats,
    settings: Floats | None,
    directions: Floats | None,
) -> Outlook:
    """Each earlier study gets a feature of its own, whose length scale says how alike it is."""
    studies = [own, *lessons]
    marks = np.repeat(np.eye(len(studies))[:, 1:], [len(each.rows) for each in studies], axis=0)
    features = np.hstack([np.vstack([each.features for each in studies]), _APART * marks])
    values = np.hstack([each.values for each in studies])
    count = len(values)
    computed = targets.compute(features, values)
    is_known = np.count_nonzero(~np.isnan(values), axis=1) > 1
    is_known = np.append(is_known, ~(targets.uses @ ~is_known[: targets.uses.shape[1]]))

    windows, computed_windows = np.split(targets.windows, [count])
    lacks = np.concatenate([each.lacks for each in studies])
    if lacks.any() or not count:
        values = np.vstack([values, np.where(lacks, 1.0, -1.0)])
        windows = np.vstack([windows, [np.nan, 0]])
    origin = np.append(origin, np.zeros(len(lessons)))
    ranges = np.append(coordinates.ranges, np.ones(len(lessons)))
    model = fit_metrics(features, values, windows, origin, ranges, settings, directions)
    # Doubt attracts the search. Where runs give no value, no run could ever dispel it.
    model = model.resigned(len(own.rows))

    scales = Scales(candidate_scales(computed, computed_windows).knees[0])
    scaled = scales(np.hstack([computed, computed_windows]))
    spans = np.fmax(np.fmax.reduce(scaled, axis=1) - np.fmin.reduce(scaled, axis=1), 1e-6)
    return Outlook(targets, model, scales, spans[:, None], is_known)
