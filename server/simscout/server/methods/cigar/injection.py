"""Which cases to inject. Similar solutions are taken to come from similar problems."""

from functools import cached_property
from typing import Literal

import numpy as np
from numpy.random import Generator

from simscout.server.methods.history import History
from simscout.server.models.cube import Flags, Floats, Indices

Strategy = Literal["closest", "farthest", "probabilistic-closest", "probabilistic-farthest"]


class Cases:
    """The cases of all earlier studies, numbered in one sequence, oldest first."""

    def __init__(self, history: History) -> None:
        self._history = history

    def tried(self) -> list[int]:
        """Those that the study has simulated already."""
        points = {point.tobytes() for point in self._history.points}
        return [number for number, case in enumerate(self._points) if case.tobytes() in points]

    def choose(
        self, strategy: Strategy, members: Indices, used: list[int], count: int, rng: Generator
    ) -> tuple[Floats, list[int]]:
        """Up to `count` distinct cases that are not `used`, and those used after that.

        `members` is the population, fittest first. A case takes what it lacks from the fittest.
        """
        history, cases = self._history, self._points
        if len(members):
            best, worst = history.points[members[[0, -1]]]
            order = self._by_distance(strategy, best, worst, rng)
        else:
            best, order = rng.random(history.cube.dimension), self._final_bests()
        is_free = np.ones(len(cases), dtype=bool)
        is_free[used] = False
        chosen: list[int] = []
        for number in order.tolist():
            if is_free[number] and len(chosen) < count:
                chosen.append(number)
                # Many studies may have saved the same design, and one simulation of it will do.
                is_free &= ~self._twins(number)
        points = np.where(np.isnan(cases[chosen]), best, cases[chosen])
        return points, np.flatnonzero(~is_free).tolist()

    def _by_distance(
        self, strategy: Strategy, best: Floats, worst: Floats, rng: Generator
    ) -> Indices:
        cube = self._history.cube
        if strategy.endswith("closest"):
            merit = 1 - cube.distances(self._points, best)
        else:
            merit = cube.distances(self._points, worst)
        if strategy.startswith("probabilistic"):
            # A race of exponential clocks draws without replacement, in proportion to merit.
            merit = merit / rng.exponential(size=len(merit))
        return np.argsort(-merit, kind="stable")

    def _final_bests(self) -> Indices:
        """Newest first. They stand in until the population has a best and a worst to go by."""
        counts = [count for earlier in self._history.earlier if (count := earlier.is_case.sum())]
        return np.cumsum(counts, dtype=np.intp)[::-1] - 1

    def _twins(self, number: int) -> Flags:
        cases = self._points
        is_same = (cases == cases[number]) | (np.isnan(cases) & np.isnan(cases[number]))
        return np.asarray(is_same.all(axis=1))

    @cached_property
    def _points(self) -> Floats:
        history = self._history
        cases = [earlier.points[earlier.is_case] for earlier in history.earlier]
        return np.vstack([np.empty((0, history.cube.dimension)), *cases])
