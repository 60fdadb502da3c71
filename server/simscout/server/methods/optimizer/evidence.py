"""The trials that a proposal learns from, and the outlook that they give."""

from dataclasses import dataclass

import numpy as np

from simscout.server.methods.history import History
from simscout.server.methods.optimizer.outlook import Outlook
from simscout.server.methods.optimizer.targets import Targets
from simscout.server.models.coordinates import Coordinates
from simscout.server.models.cube import Flags, Floats, Indices
from simscout.server.models.metric_fitting import Draft, draft_metrics
from simscout.server.models.neighbourhood import around
from simscout.server.models.outliers import penalties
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
    origin = np.append(origin, np.zeros(len(lessons)))
    ranges = np.append(coordinates.ranges, np.ones(len(lessons)))

    def without(is_wild: Flags) -> Draft:
        """A wild value counts as missing, so the search keeps away from where there are many."""
        rows, bounds = np.where(is_wild, np.nan, values), windows
        if (is_troubled := (lacks > 0) | is_wild.any(axis=0)).any() or not count:
            rows = np.vstack([rows, np.where(is_troubled, 1.0, -1.0)])
            bounds = np.vstack([bounds, [np.nan, 0]])
        earlier = None if settings is None else settings[: len(rows)]
        return draft_metrics(features, rows, bounds, origin, ranges, earlier, directions)

    is_wild = _harmful(penalties(values, windows), targets, features, values)
    draft = without(is_wild)
    if (strays := _harmful(draft.strays()[:count], targets, features, values)).any():
        draft = without(is_wild | strays)
    # Doubt attracts the search. Where runs give no value, no run could ever dispel it.
    model = draft.fit().resigned(len(own.rows))

    scales = Scales(candidate_scales(computed, computed_windows).knees[0])
    scaled = scales(np.hstack([computed, computed_windows]))
    spans = np.fmax(np.fmax.reduce(scaled, axis=1) - np.fmin.reduce(scaled, axis=1), 1e-6)
    return Outlook(targets, model, scales, spans[:, None], is_known)


def _harmful(is_wild: Flags, targets: Targets, features: Floats, values: Floats) -> Flags:
    """Those that make their trial worse. A wild success may be just what is sought."""
    if not is_wild.any():
        return is_wild
    tamed = values.copy()
    for row in np.flatnonzero(is_wild.any(axis=1)):
        tamed[row, is_wild[row]] = np.nanmedian(values[row, ~is_wild[row]])
    is_worse = targets.terms(features, values) > targets.terms(features, tamed)
    return np.asarray(is_wild & is_worse.any(axis=0))
