"""What a method knows: the problem and its trials, as arrays with a row for each trial."""

import math
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from simscout.problem.assessment import Assessment
from simscout.problem.goals import number
from simscout.problem.problem import Problem
from simscout.problem.space import Composite, Continuous, Parameter
from simscout.problem.trial import Point, TrialState, Value
from simscout.server.models.cube import Cube, Flags, Floats, Indices

OUTSIDE = "outside the ranges"
"""The name of the entry of `History.earlier` that holds such trials of the study itself."""
_MOST_OUTSIDE = 5000
_FEW, _PLACED_TOGETHER = 16, 500


class Status(IntEnum):
    PENDING = 0
    MEASURED = 1
    FAILED = 2
    VOID = 3
    """Lost or withdrawn: it will never tell anything."""


_STATUS = {
    TrialState.QUEUED: Status.PENDING,
    TrialState.RUNNING: Status.PENDING,
    TrialState.MEASURED: Status.MEASURED,
    TrialState.FAILED: Status.FAILED,
    TrialState.LOST: Status.VOID,
    TrialState.WITHDRAWN: Status.VOID,
}


@dataclass(frozen=True)
class Earlier:
    """What a case base holds of one earlier study, in the terms of the present problem.

    Its results came from another problem, so they guide a method and never count.
    """

    study: str
    points: Floats
    """In the order of their results. NaN along the axes of a parameter that it did not have."""
    measurements: Floats
    """As in History; NaN for a metric that it did not obtain, and for a case that was clipped."""
    is_case: Flags
    """Which rows were a new best when they came in. The last of them is the study's best."""


@dataclass(frozen=True)
class History:
    """Rows keep their order and new ones come last, so a method's state may hold row numbers.

    Rows may come from other methods. A row that is not measured has NaN for every result, and
    a failed or lost row can become pending again.
    """

    problem: Problem
    points: Floats
    """Positions in the unit cube."""
    status: Floats
    measurements: Floats
    """A column for each of `problem.scope.measured`; NaN if missing or text."""
    quantities: Floats
    """A column for each of `problem.limits`; NaN if missing."""
    costs: Floats
    """A column for each of `problem.objectives`; less is better; NaN if missing."""
    shortfall: Floats
    """0 if feasible, the summed share by which limits are missed if not, inf if not measured."""
    labels: Floats
    """For a map, the index into `classes`; NaN if unknown."""
    thresholded: Floats
    """For a map with a threshold, the quantity that it compares; NaN if missing."""
    classes: tuple[Value, ...]
    """In the order of the rows in which they first stand."""
    remaining: int
    """How many more points the budget allows."""
    start: Floats | None
    """The user's own design, if there is one."""
    earlier: tuple[Earlier, ...] = ()
    """The study's case base as it was when the study started, oldest first.

    Last come the study's own results that lie outside its ranges, if it has any, with their true
    positions beyond 0 and 1. None of those is a case.
    """

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def cube(self) -> Cube:
        return Cube(self.problem)

    @property
    def pending(self) -> Flags:
        return np.equal(self.status, Status.PENDING)

    @property
    def measured(self) -> Flags:
        return np.equal(self.status, Status.MEASURED)

    @property
    def failed(self) -> Flags:
        return np.equal(self.status, Status.FAILED)

    @property
    def feasible(self) -> Flags:
        return np.equal(self.shortfall, 0)

    def front(self, keep_ties: bool) -> Indices:
        """The feasible rows that no other beats in every objective."""
        import moocore

        rows = np.flatnonzero(self.feasible & ~np.isnan(self.costs).any(axis=1))
        if len(rows) and self.problem.objectives:
            rows = rows[moocore.is_nondominated(self.costs[rows], keep_weakly=keep_ties)]
        return rows


class Recorder:
    """Keeps a study's History current, at a constant cost for each change."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._cube = Cube(problem)
        results = problem.scope.measured, problem.limits, problem.objectives
        self._edges = np.cumsum([4, self._cube.dimension, *map(len, results)]).tolist()
        self._table = np.empty((64, self._edges[-1]))
        self._rows: dict[int, int] = {}
        self._pending: dict[int, Point] = {}
        """Points whose place in the cube is in the table already, and need not be found again."""
        self._unplaced: dict[int, Point] = {}
        """Rows whose place is yet to be found, which is quicker for many at once."""
        self._classes: dict[Value, int] = {}
        self._outside: dict[int, list[float]] = {}
        self._beyond: tuple[Earlier, ...] | None = ()
        self.ids: list[int] = []
        """The trial in each row."""

    def record(
        self, trial: int, state: TrialState, point: Point, assessment: Assessment | None
    ) -> None:
        """Add a trial or replace its row. Only a measured trial has an assessment."""
        row = self._rows.setdefault(trial, len(self.ids))
        if row == len(self.ids):
            self.ids.append(trial)
            if row == len(self._table):
                self._table = np.concatenate([self._table, np.empty_like(self._table)])
        entry, (first, second, *_) = self._table[row], self._edges
        if self._pending.pop(trial, None) is not point:
            self._unplaced[row] = point
            if len(self._unplaced) == _PLACED_TOGETHER:
                self._place()
        if assessment is None:
            entry[:first] = _STATUS[state], math.inf, math.nan, math.nan
            entry[second:] = math.nan
            if _STATUS[state] is Status.PENDING:
                self._pending[trial] = point
            return
        label = thresholded = math.nan
        if assessment.label is not None:
            label = self._classes.setdefault(assessment.label, len(self._classes))
        if self._problem.map and (threshold := self._problem.map.threshold):
            thresholded = number(threshold.quantity.evaluate(assessment.values))
        measurements = (number(assessment.values[name]) for name in self._problem.scope.measured)
        results = *measurements, *assessment.quantities, *assessment.costs
        entry[:first] = Status.MEASURED, assessment.shortfall, label, thresholded
        entry[second:] = results

    def is_feasible(self, trial: int) -> bool:
        return trial in self._rows and bool(self._table[self._rows[trial], 1] == 0)

    def record_outside(self, trial: int, point: Point, assessment: Assessment) -> None:
        """Keep a result that lies outside the ranges, unless it has no place beyond the cube."""
        parameters = self._problem.parameters
        ranges = [p for p in parameters if isinstance(p, Continuous)]
        if not all(p.contains(point[p.name]) for p in parameters if not isinstance(p, Continuous)):
            return
        units = [_unclipped(p, number(point[p.name])) for p in ranges]
        if not all(map(math.isfinite, units)):
            return
        row = self._cube.to_row(point)
        for parameter, unit in zip(ranges, units, strict=True):
            row[self._cube.columns[parameter.name].start] = unit
        row += [number(assessment.values[name]) for name in self._problem.scope.measured]
        self._outside[trial], self._beyond = row, None
        if len(self._outside) > 2 * _MOST_OUTSIDE:
            self._outside = dict(sorted(self._outside.items())[-_MOST_OUTSIDE:])

    def history(
        self, remaining: int, start: Point | None = None, earlier: tuple[Earlier, ...] = ()
    ) -> History:
        """A view of the table, which later changes may show through."""
        self._place()
        table = self._table[: len(self.ids)]
        table.flags.writeable = False
        first, second, third, fourth, _ = self._edges
        labels, classes = self._in_row_order(table[:, 2])
        return History(
            problem=self._problem,
            points=table[:, first:second],
            status=table[:, 0],
            measurements=table[:, second:third],
            quantities=table[:, third:fourth],
            costs=table[:, fourth:],
            shortfall=table[:, 1],
            labels=labels,
            thresholded=table[:, 3],
            classes=classes,
            remaining=remaining,
            start=None if start is None else np.array(self._cube.to_row(start)),
            earlier=earlier,
        )

    def results_outside(self) -> tuple[Earlier, ...]:
        """The last entry of `History.earlier`, if there is to be one."""
        if self._beyond is None:
            table = np.array([row for _, row in sorted(self._outside.items())[-_MOST_OUTSIDE:]])
            table.flags.writeable = False
            points, measurements = np.hsplit(table, [self._cube.dimension])
            self._beyond = (Earlier(OUTSIDE, points, measurements, np.zeros(len(table), bool)),)
        return self._beyond

    def _place(self) -> None:
        rows, points = list(self._unplaced), list(self._unplaced.values())
        first, second, *_ = self._edges
        self._unplaced = {}
        if len(rows) < _FEW:
            for row, point in zip(rows, points, strict=True):
                self._table[row, first:second] = self._cube.to_row(point)
            return
        for parameter in self._problem.parameters:
            own, values = self._cube.columns[parameter.name], [p[parameter.name] for p in points]
            self._table[rows, first + own.start : first + own.stop] = _units(parameter, values)

    def _in_row_order(self, labels: Floats) -> tuple[Floats, tuple[Value, ...]]:
        """Number the classes by row, not by arrival, so that a restart gives the same numbers."""
        if not self._classes:
            return labels, ()
        known = ~np.isnan(labels)
        codes, firsts, inverse = np.unique(labels[known], return_index=True, return_inverse=True)
        order = np.argsort(firsts)
        renumbered = labels.copy()
        renumbered[known] = np.argsort(order)[inverse]
        names = list(self._classes)
        return renumbered, tuple(names[int(code)] for code in codes[order])


def _units(parameter: Parameter, values: list[Any]) -> Floats:
    """A row for each value, with the very bits of `Cube.to_row`; NumPy's logarithm may differ."""
    if isinstance(parameter, Composite):
        return np.array([parameter.to_units(value) for value in values])
    if isinstance(parameter, Continuous) and not parameter.log:
        low, high = parameter.low, parameter.high
        return np.asarray(
            (np.clip(np.array(values, float)[:, None], low, high) - low) / (high - low)
        )
    return np.array([parameter.to_unit(value) for value in values])[:, None]


def _unclipped(axis: Continuous, value: float) -> float:
    if not axis.log:
        return (value - axis.low) / (axis.high - axis.low)
    return math.log(value / axis.low) / math.log(axis.high / axis.low) if value > 0 else math.nan
