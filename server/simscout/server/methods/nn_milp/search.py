"""Where the search stands: its centre and the size of its box, and where it starts again."""

import math

import msgspec
import numpy as np
from numpy.random import Generator

from simscout.server.methods.arrivals import arrivals
from simscout.server.methods.history import History
from simscout.server.methods.method import State
from simscout.server.methods.nn_milp.aim import pareto_front, tightened
from simscout.server.methods.nn_milp.box import box_around
from simscout.server.methods.nn_milp.outputs import Outputs
from simscout.server.models.cube import Floats, Indices

# Radii are shares of each parameter's range.
_FIRST_RADIUS = 0.3
_MOST_RADIUS = 0.5
_LEAST_RADIUS = 0.003
_GROWTH = 1.3
_SHRINKAGE = 0.5
_SHRINKINGS_A_BUDGET = 15
_SHORT_STEP = 0.1
"""A step of less than this share of the radius shows that the box is too large."""
_STARTS_COMPARED = 8


class Search(msgspec.Struct, frozen=True):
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
    ) -> "Search":
        """Once a round's results are in, move to the best of them and resize the box."""
        rows, bookmark = arrivals(history, self.bookmark)
        measured = rows[history.measured[rows]]
        if self.centre is None:
            centre = _best_of(history, outputs, measured) if len(measured) else None
            return Search(centre, self.radius, bookmark)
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
        if self.radius * factor < _LEAST_RADIUS:
            # This optimum is used up. Trials that are still running would only lead back to it.
            return Search(bookmark={"rows": len(history)})
        return Search(centre, min(self.radius * factor, _MOST_RADIUS), bookmark, has_moved=True)


def _patience(history: History) -> float:
    """The rounds without progress that halve the box.

    Each parameter needs a try, if the budget can afford it. Running trials were chosen before
    the latest results came in, so their misses say less.
    """
    affordable = history.problem.budget / _SHRINKINGS_A_BUDGET
    return max(min(history.cube.dimension, affordable), int(history.pending.sum()), 2)


def new_start(history: History, outputs: Outputs, rng: Generator) -> Floats:
    """One row far from all trials: at times beside the best, at times anywhere."""
    best = history.points[_best_of(history, outputs, np.flatnonzero(history.measured))]
    starts = box_around(history.cube, best, rng.uniform(0, 2), rng).sample(_STARTS_COMPARED, rng)
    room = [np.linalg.norm(history.points - start, axis=1).min() for start in starts]
    return starts[[int(np.argmax(room))]]


def _best_of(history: History, outputs: Outputs, rows: Indices) -> int:
    """The first of `rows` with the least deviation (eq. 4), and then the least cost."""
    keys = *history.costs[rows].T[::-1], outputs.deviation[rows], ~history.feasible[rows]
    return int(rows[np.lexsort(keys)[0]])
