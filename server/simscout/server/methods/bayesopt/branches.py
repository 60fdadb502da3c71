"""Sharing trials among the branches of a space with `when`, such as a circuit's topologies.

A *branch* is a combination of the parameters with few values that conditions read. One model
serves all branches, so each gains from what the others showed of the parameters that they share.
But a trust region around the best design would never tune a branch that starts badly. So each
branch has its own, and the next trial goes to the one with the least

    log(distance from the goal) + _STALL_WEIGHT log(1 + trials since its last progress).

Every branch is tried once first. With too many branches, the acquisition alone changes them.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from simscout.server.methods.bayesopt.incumbents import Incumbents
from simscout.server.methods.bayesopt.search_space import SearchSpace
from simscout.server.methods.history import History
from simscout.server.methods.optimizing import best_row
from simscout.server.models.cube import Flags, Floats, Indices
from simscout.server.models.region.region import region_of

_MAX_LEVELS, _MAX_COMBINATIONS, _MAX_BRANCHES = 8, 4096, 12
_PROBES = 64
"""Random designs among which a branch's first is sought, if the solvers leave the branch."""
_STALL_WEIGHT = 1.5
_PROGRESS = 0.1
"""The share of its distance from the goal that a branch must gain."""
_LEADER_PROGRESS = 0.01
"""For the branch with the best feasible design, a share of the size of its cost."""
_RANK_FACTOR = 2.0
"""Once a design is feasible, each place behind the leader multiplies the distance by this."""


class Branches:
    def __init__(self, space: SearchSpace, history: History, first_trial: int) -> None:
        """Only the trials from `first_trial` on can be incumbents."""
        self._space, self._history, self._first = space, history, first_trial
        cube = space.cube
        has_few = [axis.size is not None and axis.size <= _MAX_LEVELS for axis in cube.axes]
        self._axes = cube.is_selector & (cube.categorical | has_few)
        self._rows = self._list_branches()
        if len(self._rows) < 2:
            self._axes[:] = False
        self.is_fixed: Flags = self._axes[space.axes]
        """The features that a search within a branch must leave alone."""
        self._planned = np.zeros(len(self._rows))

    def in_turn(self, leaders: Incumbents, rng: Generator) -> Iterator[Incumbents]:
        """The incumbents of each branch, from the one whose turn it is. `leaders` are the best."""
        if not self.is_fixed.any():
            yield leaders
            return
        history, inputs = self._history, self._space.inputs
        recent = np.arange(self._first, len(history))
        branches = self._branch_of(history.points[recent])
        is_finished = (history.measured | history.failed)[recent]
        trials = [recent[is_finished & (branches == x)] for x in range(len(self._rows))]
        pending = np.bincount(branches[history.pending[recent]], minlength=len(trials))
        centres = np.array([inputs.to_cube(features) for features in leaders.features])
        leading = self._branch_of(centres)
        for branch in np.argsort(self._priorities(trials, pending + self._planned), kind="stable"):
            self._planned[branch] += 1
            if branch in leading and (leaders.costs is not None or not len(trials[branch])):
                yield leaders
            elif len(trials[branch]):
                best = best_row(history, trials[branch])
                # Costs are the branch's own, unless a front shows where any gain would be.
                costs = history.costs[[best]] if history.feasible[best] else None
                if costs is not None and (costs.shape[1] != 1 or np.isnan(costs).any()):
                    costs = None
                yield Incumbents(inputs.features(history.points[[best]]), costs)
            elif (row := self._first_design(centres[0], branch, rng)) is not None:
                yield Incumbents(inputs.features(row))

    def _priorities(self, trials: list[Indices], pending: Floats) -> Floats:
        history = self._history
        costs = np.where(history.feasible[:, None], history.costs[:, :1], np.nan)
        costs = np.nan_to_num(costs, nan=np.inf).min(axis=1, initial=np.inf)
        least = costs[self._first :].min(initial=np.inf)
        bests, stalls = np.full((len(trials), 2), np.inf), pending.astype(float)
        for branch, own in enumerate(trials):
            violation, cost = bests[branch] = [
                x[own].min(initial=np.inf) for x in (history.violation, costs)
            ]
            if math.isfinite(cost):
                gain = _PROGRESS * (cost - least) + _LEADER_PROGRESS * abs(cost)
                is_as_good = costs[own] <= cost + gain
            else:
                is_as_good = history.violation[own] * (1 - _PROGRESS) <= violation
            stalls[branch] += max(np.maximum.accumulate(is_as_good).sum() - 1, 0)
        if math.isfinite(least):
            distances = _RANK_FACTOR ** np.lexsort(bests.T[::-1]).argsort()
        else:  # a failed run or a missing value counts as a wide miss, and not as hopeless
            distances = bests[:, 0].clip(1e-3, 10)
        counts = np.array(list(map(len, trials)))
        priorities = np.log(distances) + _STALL_WEIGHT * np.log1p(stalls)
        return np.where(counts + pending, priorities, -np.inf)

    def _first_design(self, centre: Floats, branch: int, rng: Generator) -> Floats | None:
        """The best design, moved to the branch. None if the rules keep designs out of it."""
        space, cube = self._space, self._space.cube
        rows = cube.snap(np.where(self._axes, self._rows[branch], centre)[None])
        if cube.allows(rows)[0]:
            return rows
        nearest = space.nearest_allowed(space.inputs.features(rows), rng)
        others = np.where(self._axes, self._rows[branch], rng.random((_PROBES, cube.dimension)))
        rows = cube.snap(np.vstack([nearest, region_of(cube.problem).typical(others, rng)]))
        rows = rows[(self._branch_of(rows) == branch) & cube.allows(rows)]
        return rows[:1] if len(rows) else None

    def _branch_of(self, rows: Floats) -> Indices:
        distances = np.abs(rows[:, None, self._axes] - self._rows[:, self._axes]).sum(axis=2)
        return np.asarray(distances.argmin(axis=1))

    def _list_branches(self) -> Floats:
        cube = self._space.cube
        axes = [axis for axis, is_own in zip(cube.axes, self._axes, strict=True) if is_own]
        if not axes or math.prod(axis.size or 1 for axis in axes) > _MAX_COMBINATIONS:
            return np.empty((0, cube.dimension))
        units = [[x.to_unit(x.level(i)) for i in range(x.size)] for x in axes if x.size is not None]
        combinations = list(itertools.product(*units))
        rows = np.tile(cube.resting_row, (len(combinations), 1))
        rows[:, self._axes] = combinations
        rows = np.unique(cube.snap(rows), axis=0)
        return rows[: len(rows) * (len(rows) <= _MAX_BRANCHES)]
