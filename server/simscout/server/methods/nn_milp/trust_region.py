"""Where the next point is sought, and what it must meet: the trust region and the targets."""

import math
from dataclasses import dataclass

import msgspec
import numpy as np
from numpy.random import Generator

from simscout.problem.space.parameters import Scalar
from simscout.server.methods.history import History
from simscout.server.methods.method import State, arrivals
from simscout.server.methods.nn_milp.training_data import Outputs
from simscout.server.models.cube import Cube, Floats, Indices

# Radii are fractions of each parameter's range.
_FIRST_RADIUS = 0.3
_MAX_RADIUS = 0.5
_MIN_RADIUS = 0.003
_GROWTH = 1.3
_SHRINKAGE = 0.5
_SHRINKINGS_A_BUDGET = 15
_SHORT_STEP = 0.1
"""A step of less than this fraction of the radius shows that the box is too large."""
_STARTS_COMPARED = 8

_GAPS_COMPARED = 10
_END_GAP = 3.0
"""The gap beyond each end of a Pareto front, as a multiple of the front's mean gap."""


class TrustRegion(msgspec.Struct, frozen=True):
    centre: int | None = None
    """A row of the history. None until a trial after the bookmark is measured."""
    radius: float = _FIRST_RADIUS
    bookmark: State = {}
    has_moved: bool = False
    """Whether its first round is over."""

    def cost_to_meet(self, history: History, tighten: float, target: float | None) -> float:
        """What a feasible trial's first cost must reach to end a round early."""
        if (
            self.centre is None
            or not history.problem.objectives
            or (target is None and not tighten)
        ):
            return -math.inf
        cost = history.costs[self.centre, 0] if history.feasible[self.centre] else math.inf
        return tightened(cost, tighten, target)

    def after_results(
        self, history: History, outputs: Outputs, round_size: int, enough: float
    ) -> "TrustRegion":
        """Once a round's results are in, move to the best of them and resize the box."""
        rows, bookmark = arrivals(history, self.bookmark)
        measured = rows[history.measured[rows]]
        if self.centre is None:
            centre = _best_of(history, outputs, measured) if len(measured) else None
            return TrustRegion(centre, self.radius, bookmark)
        is_met = (history.costs[rows[history.feasible[rows]], :1] <= enough).any()
        if len(rows) < round_size and not is_met:
            return self
        centre = _best_of(history, outputs, np.append(self.centre, measured))
        front = pareto_front(history)
        step = np.abs(history.points[centre] - history.points[self.centre]).max()
        progress = (
            np.isin(measured, front).any() if len(front) else step > _SHORT_STEP * self.radius
        )
        factor = _GROWTH if progress else _SHRINKAGE ** (1 / _patience(history))
        if self.radius * factor < _MIN_RADIUS:
            # The search has converged. Trials that are still running would only lead back to it.
            return TrustRegion(bookmark={"rows": len(history)})
        return TrustRegion(centre, min(self.radius * factor, _MAX_RADIUS), bookmark, has_moved=True)


def _patience(history: History) -> float:
    """The rounds without progress that halve the box.

    Each parameter needs a try, if the budget can afford it. Running trials were chosen before
    the latest results came in, so their misses say less.
    """
    affordable = history.problem.budget / _SHRINKINGS_A_BUDGET
    return max(min(history.cube.dimension, affordable), int(history.pending.sum()), 2)


def restart_point(history: History, outputs: Outputs, rng: Generator) -> Floats:
    """One row far from all trials: sometimes beside the best, and sometimes anywhere."""
    best = history.points[_best_of(history, outputs, np.flatnonzero(history.measured))]
    starts = box_around(history.cube, best, rng.uniform(0, 2), rng).sample(_STARTS_COMPARED, rng)
    distances = [np.linalg.norm(history.points - start, axis=1).min() for start in starts]
    return starts[[int(np.argmax(distances))]]


def _best_of(history: History, outputs: Outputs, rows: Indices) -> int:
    """The first of `rows` with the least violation (eq. 4), and then the least cost."""
    keys = *history.costs[rows].T[::-1], outputs.violation[rows], ~history.feasible[rows]
    return int(rows[np.lexsort(keys)[0]])


@dataclass(frozen=True)
class Box:
    """A part of the cube. Its faces lie on levels, and a category is either fixed or free."""

    cube: Cube
    low: Floats
    high: Floats

    def place(self, shares: Floats) -> Floats:
        """Rows of the unit cube, shrunk into the box so that each level gets an equal share."""
        low, high = self.low - self.cube.level_widths / 2, self.high + self.cube.level_widths / 2
        return np.clip(self.cube.snap(low + shares * (high - low)), self.low, self.high)

    def sample(self, count: int, rng: Generator) -> Floats:
        return self.place(rng.random((count, self.cube.dimension)))


def box_around(cube: Cube, centre: Floats, radius: float, rng: Generator) -> Box:
    """A box whose every face is at a random distance from `centre`, of at most `radius`.

    A MILP's solution tends to lie on faces, so random ones give distinct points for parallel
    asks, and data that vary in all directions.
    """
    half_width = radius * rng.random((2, cube.dimension))
    # Rounding at random gives even a small box an occasional step to the next level.
    cells = np.where(cube.level_widths > 0, cube.level_widths, 1)
    levels = np.floor(half_width / cells + rng.random(half_width.shape))
    below, above = np.where(cube.level_widths > 0, levels * cells, half_width)
    free = cube.categorical & (rng.random(cube.dimension) < 2 * radius)
    below, above = (np.where(cube.categorical, free, side) for side in (below, above))
    return Box(cube, *cube.snap(np.array([centre - below, centre + above])))


def box_by_value(cube: Cube, centre: Floats, share: float) -> Box:
    """The paper's box: each parameter within `share` of its own value at `centre`."""
    faces = np.array([np.zeros(cube.dimension), np.ones(cube.dimension)])
    values = cube.to_point(centre)
    for parameter in cube.problem.parameters:
        value, axis = values[parameter.name], cube.columns[parameter.name].start
        # A relative range around 0 would be empty.
        if isinstance(parameter, Scalar) and not isinstance(value, str | tuple) and value:
            half_width = share * abs(value)
            faces[:, axis] = (
                parameter.to_unit(value - half_width),
                parameter.to_unit(value + half_width),
            )
    return Box(cube, *cube.snap(faces))


@dataclass(frozen=True)
class Targets:
    """The specs for the next point, on the scales of `Outputs`."""

    centre: int
    low: Floats
    high: Floats
    goal: int | None = None
    """The cost that should fall as far below its target as it can."""


def next_targets(
    history: History,
    outputs: Outputs,
    centre: int,
    tighten: float,
    target: float | None,
    rng: Generator,
) -> Targets:
    """First the requirements alone. Once they are met, also a cost below the centre's."""
    front = pareto_front(history)
    if len(front):
        centre, chosen, costs_to_beat = _gap_in(history, front, rng)
    else:
        chosen, costs_to_beat = 0, history.costs[centre].copy()
    if not len(costs_to_beat) or not history.feasible[centre] or np.isnan(costs_to_beat).any():
        return Targets(centre, outputs.low, outputs.high)
    costs_to_beat[chosen] = tightened(costs_to_beat[chosen], tighten, None)
    costs_to_beat[0] = tightened(costs_to_beat[0], 0, target)
    first = len(history.problem.limits)
    high = outputs.high.copy()
    for index in np.flatnonzero(np.isfinite(costs_to_beat)):
        high[first + index] = outputs.scales[first + index](costs_to_beat[index])
    return Targets(centre, outputs.low, high, goal=first + chosen)


def tightened(cost: float, share: float, target: float | None) -> float:
    """A cost that is less by `share` of its size, and at most the target."""
    cost *= 1 - math.copysign(share, cost)
    return cost if target is None else min(cost, target)


def pareto_front(history: History) -> Indices:
    """The non-dominated feasible trials. Empty unless there are several objectives."""
    if history.costs.shape[1] < 2:
        return np.empty(0, dtype=np.intp)
    return history.front(keep_ties=False)


def _gap_in(history: History, front: Indices, rng: Generator) -> tuple[int, int, Floats]:
    """A member of the front beside a wide gap, the objective to tighten there, and all targets.

    The other objectives may worsen part of the way to the next member, so that a point which
    meets its targets fills the gap or extends an end.
    """
    costs = history.costs[front]
    members = rng.integers(len(front), size=_GAPS_COMPARED)
    chosen = rng.integers(costs.shape[1], size=_GAPS_COMPARED)
    worse = costs - costs[members, None]
    gaps = np.where(worse > 0, worse, np.inf).min(axis=1)
    gaps[np.arange(_GAPS_COMPARED), chosen] = 0
    shares = gaps / np.where(np.ptp(costs, axis=0) > 0, np.ptp(costs, axis=0), 1)
    widest = np.where(np.isinf(shares), _END_GAP / len(front), shares).sum(axis=1).argmax()
    costs_to_beat = costs[members[widest]] + rng.uniform(0.4, 0.6) * gaps[widest]
    return int(front[members[widest]]), int(chosen[widest]), costs_to_beat
