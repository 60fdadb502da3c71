"""The candidate points of one proposal, and ways to choose a spread-out batch among them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from simscout.server.methods.history import History, Status
from simscout.server.methods.space_filling import sobol_points
from simscout.server.models.cube import Cube, Flags, Floats, Indices
from simscout.server.models.region.region import region_of

_FEWEST_ALLOWED = 128
_BALLS = 256
_FACE = 0.01
"""The fraction of each range that is clipped to its end, so that the cube's faces are sampled."""


@dataclass(frozen=True)
class Candidates:
    """A fresh sample of the space, to choose from and to integrate over, beside the trials."""

    history: History
    trials: Floats
    """The features of every row of the history."""
    rows: Floats
    """Sobol points where a simulation is allowed, and likely to give a label. Along a random input
    they follow its distribution, so a share of them is a share of probability."""
    features: Floats
    """The features of `rows`."""

    @cached_property
    def labelled(self) -> Indices:
        return np.flatnonzero(~np.isnan(self.history.labels))

    @cached_property
    def labels(self) -> Indices:
        return self.history.labels[self.labelled].astype(np.intp)

    @property
    def training_data(self) -> tuple[Floats, Indices]:
        """The features and the labels of the trials that have a label."""
        return self.trials[self.labelled], self.labels

    @cached_property
    def gaps(self) -> Floats:
        """The distance from each candidate to the nearest trial. It is 0 where one is taken."""
        return nearest(self.features, self.trials)[0]

    @cached_property
    def unseen(self) -> float:
        """How large a region could lie between the labels unnoticed, as a share of the sample.

        It is the mean volume of the empty ball around a point, which is 1 / (n + 1) for n random
        trials. No model enters it, since none expects a region of which it has seen no sign.
        """
        centres = self.features[:_BALLS]
        radii = nearest(centres, self.trials[self.labelled])[0]
        others = (distances(centres, self.features) < radii[:, None]).sum(axis=1) - (radii > 0)
        return float(others.mean() / max(len(self.features) - 1, 1))


def draw_candidates(history: History, size: int, rng: Generator) -> Candidates:
    """`size` is a power of 2."""
    rows = _allowed_sample(history, size, rng)
    trials, features = history.cube.features(history.points), history.cube.features(rows)
    kept = is_likely_labelled(history, trials, features)
    return Candidates(history, trials, rows[kept], features[kept])


def distances(features: Floats, others: Floats) -> Floats:
    from scipy.spatial.distance import cdist  # slow to import

    return np.asarray(cdist(features, others))


def nearest(features: Floats, others: Floats) -> tuple[Floats, Indices]:
    """The distance from each row to the nearest of `others`, and that one's index."""
    from scipy.spatial import KDTree

    gaps, indices = KDTree(others).query(features)
    return gaps, indices


def _allowed_sample(history: History, size: int, rng: Generator) -> Floats:
    cube = history.cube
    rows = sobol_points(cube.dimension, int(rng.integers(2**63)), 0, size)
    chosen = cube.dimension - len(cube.random_axes)
    rows[:, :chosen] = rows[:, :chosen] * (1 + 2 * _FACE) - _FACE
    rows = cube.from_uniform(rows)
    if (region := region_of(history.problem)).is_thin:
        rows = region.neighbours(region.typical(rows, rng), 4, rng)
    rows = _allowed(cube, rows)
    if len(rows) < _FEWEST_ALLOWED and len(history):
        # The allowed region is tiny, but the trials are in it.
        centres = history.points[rng.integers(len(history), size=size)]
        steps = 10 ** rng.uniform(-4, -0.5, (size, 1)) * rng.normal(size=centres.shape)
        rows = np.vstack([rows, _allowed(cube, centres + steps), history.points[:1]])
    return np.asarray(rows)


def _allowed(cube: Cube, rows: Floats) -> Floats:
    snapped = cube.snap(rows)
    return np.asarray(snapped[cube.allows(snapped)])


def is_likely_labelled(history: History, trials: Floats, features: Floats) -> Flags:
    """False where the nearest trial gave no label. No trial would lower the variance there."""
    labelled = ~np.isnan(history.labels)
    unlabelled = ~labelled & np.isin(history.status, [Status.MEASURED, Status.FAILED])
    if unlabelled.any() and labelled.any():
        kept = nearest(features, trials[labelled])[0] <= nearest(features, trials[unlabelled])[0]
        if kept.any():
            return kept
    return np.ones(len(features), dtype=bool)


def farthest_points(
    features: Floats, others: Floats, count: int, score: Callable[[Floats], Floats] = np.asarray
) -> list[int]:
    """Greedy maximin: each row in turn has the best-scoring distance to all points before it."""
    gaps = nearest(features, others)[0] if len(others) else np.ones(len(features))
    chosen: list[int] = []
    while len(chosen) < count and gaps.any():
        chosen.append(int(score(gaps).argmax()))
        gaps = np.minimum(gaps, distances(features, features[chosen[-1:]])[:, 0])
    return chosen


def fill_gaps(
    candidates: Candidates, count: int, taken: Floats, weights: Floats | float = 1.0
) -> Floats:
    """The centres of the largest gaps between the trials and the rows in `taken`.

    Gaps count for less at the cube's faces, where half of what a trial could show is outside.
    """
    cube = candidates.history.cube
    ranges = candidates.rows[:, cube.level_widths == 0]
    to_face = np.minimum(ranges, 1 - ranges).min(axis=1, initial=np.inf)

    def score(gaps: Floats) -> Floats:
        return np.asarray(weights * np.minimum(gaps, 2 * to_face + gaps / 2))

    others = np.vstack([candidates.trials, cube.features(taken)])
    return candidates.rows[farthest_points(candidates.features, others, count, score)]


def top_with_local_penalization(candidates: Candidates, scores: Floats, count: int) -> Floats:
    """The candidates with the highest scores, which are lowered near pending and chosen points."""
    features = candidates.features
    radius = len(candidates.trials) ** (
        -1 / candidates.history.cube.dimension
    )  # the trials' spacing

    def penalty(others: Floats) -> Floats:
        return np.asarray(-np.expm1(-((nearest(features, others)[0] / radius) ** 2)))

    scores = np.maximum(scores, 1e-12) * (candidates.gaps > 0)
    if candidates.history.pending.any():
        scores *= penalty(candidates.trials[candidates.history.pending])
    chosen: list[int] = []
    while len(chosen) < count and scores.any():
        chosen.append(int(scores.argmax()))
        scores *= penalty(features[chosen[-1:]])
    return candidates.rows[chosen]
