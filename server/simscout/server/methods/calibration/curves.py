"""Keeps the curves of a study's best and latest trials, which are all that a local model needs."""

from typing import Any

import numpy as np

from simscout.problem.assessment import Assessment
from simscout.problem.fits import CURVE, TARGET
from simscout.problem.problem import Problem
from simscout.problem.trial import Point
from simscout.server.methods.history import Curves
from simscout.server.models.cube import Cube, Floats, Indices

NEAR = 0.02
"""Slopes are measured by the trials within this share of each range."""
_CROWDED = 3e-4
_MAX_NUMBERS = 20_000_000


def slope_order(steps: Floats) -> Indices:
    """The steps that show slopes best come first.

    Searches that return to a minimum leave a crowd of trials on it, along its flat directions only.
    """
    lengths = np.linalg.norm(steps, axis=1)
    return np.argsort(lengths + NEAR * (lengths < _CROWDED), kind="stable")


class CurveRecorder:
    """It keeps the best and the latest curves, and those that show the slopes at the best."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._names = problem.scope.curves or [name + CURVE for name in problem.distances]
        self._kept: dict[int, tuple[tuple[float, ...], Floats, list[float]]] = {}
        """Each row's rank, curve and place in the cube."""
        self._cube = Cube(problem)
        self._targets: list[Any] = [fit.values for fit in problem.fits]
        self._curves: Curves | None = None
        self._columns: tuple[Floats, ...] = ()

    def record(self, row: int, point: Point, assessment: Assessment | None) -> None:
        if self._kept.pop(row, None):
            self._curves = None
        if not (assessment and self._names and self._names[0] in assessment.values):
            return
        lists = [assessment.values.get(name) for name in self._names]
        targets = self._targets or [
            assessment.values.get(name + TARGET) for name in self._problem.distances
        ]
        if np.isnan(assessment.costs[0]) or not all(
            isinstance(own, tuple) and isinstance(target, tuple) and len(own) == len(target)
            for own, target in zip(lists, targets, strict=True)
        ):
            return
        if not self._columns:
            self._targets, self._columns = targets, self._read_columns(targets)
        curve = np.concatenate([np.array(own, float) for own in lists])
        if np.isfinite(curve := curve[np.isfinite(self._columns[0])]).all():
            self._kept[row], self._curves = (assessment.rank, curve, self._cube.to_row(point)), None
            self._forget(len(curve))

    def curves(self) -> Curves | None:
        """The same object until a curve changes."""
        if self._curves is None and self._kept:
            rows, has_data = sorted(self._kept), np.isfinite(self._columns[0])
            data, sigma, groups = (column[has_data] for column in self._columns)
            simulated = tuple(self._kept[row][1] for row in rows)
            self._curves = Curves(np.array(rows), simulated, data, sigma, groups.astype(np.intp))
        return self._curves

    def _read_columns(self, targets: list[Any]) -> tuple[Floats, ...]:
        sigmas = [fit.sigma for fit in self._problem.fits] or [()] * len(targets)
        pairs = list(zip(targets, sigmas, strict=True))
        return (
            np.concatenate([np.array(target, float) for target in targets]),
            np.concatenate([np.array(sigma or [1] * len(x), float) for x, sigma in pairs]),
            np.repeat(np.arange(len(targets), dtype=float), list(map(len, targets))),
        )

    def _forget(self, length: int) -> None:
        dimension = len(self._problem.axes)
        most = max(min(30 + 4 * dimension, _MAX_NUMBERS // (3 * length)), dimension + 2)
        if len(self._kept) > most:
            rows = sorted(self._kept)
            by_rank = sorted(rows, key=lambda row: self._kept[row][0])
            steps = np.array([self._kept[row][2] for row in rows]) - self._kept[by_rank[0]][2]
            by_slope = [rows[index] for index in slope_order(steps)]
            wanted = {*rows[-most:], *by_rank[:most], *by_slope[:most]}
            self._kept = {row: self._kept[row] for row in rows if row in wanted}
