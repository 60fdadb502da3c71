"""A study's own results that lie outside its ranges. They guide a method, and never count."""

import math

import numpy as np

from simscout.problem.assessment import Assessment
from simscout.problem.goals import number
from simscout.problem.space import Continuous
from simscout.problem.trial import Point
from simscout.server.methods.history import Earlier
from simscout.server.models.cube import Cube

_NAME = "outside the ranges"
_MOST = 5000


class Outside:
    """The newest of them, at their true positions beyond the cube."""

    def __init__(self, cube: Cube) -> None:
        self._cube = cube
        self._rows: dict[int, list[float]] = {}
        self._earlier: tuple[Earlier, ...] | None = ()

    def record(self, trial: int, point: Point, assessment: Assessment) -> None:
        """Keep a result, unless it has no place beyond the cube."""
        problem = self._cube.problem
        ranges = [p for p in problem.parameters if isinstance(p, Continuous)]
        others = (p for p in problem.parameters if not isinstance(p, Continuous))
        if not all(p.contains(point[p.name]) for p in others):
            return
        units = [_unclipped(p, number(point[p.name])) for p in ranges]
        if not all(map(math.isfinite, units)):
            return
        row = self._cube.to_row(point)
        for parameter, unit in zip(ranges, units, strict=True):
            row[self._cube.columns[parameter.name].start] = unit
        row += [number(assessment.values[name]) for name in problem.scope.measured]
        self._rows[trial], self._earlier = row, None
        if len(self._rows) > 2 * _MOST:
            self._rows = dict(sorted(self._rows.items())[-_MOST:])

    def as_earlier(self) -> tuple[Earlier, ...]:
        """One entry, or none if nothing is kept."""
        if self._earlier is None:
            table = np.array([row for _, row in sorted(self._rows.items())[-_MOST:]])
            table.flags.writeable = False
            points, measurements = np.hsplit(table, [self._cube.dimension])
            self._earlier = (Earlier(_NAME, points, measurements, np.zeros(len(table), bool)),)
        return self._earlier


def _unclipped(axis: Continuous, value: float) -> float:
    if not axis.log:
        return (value - axis.low) / (axis.high - axis.low)
    return math.log(value / axis.low) / math.log(axis.high / axis.low) if value > 0 else math.nan
