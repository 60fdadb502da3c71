"""Keeps a study's History current as its trials change."""

import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from simscout.problem.assessment import Assessment
from simscout.problem.goals.goals import number
from simscout.problem.problem import Problem
from simscout.problem.space.parameters import Composite, Continuous, Parameter
from simscout.problem.space.random_axis import RandomAxis
from simscout.problem.trial import SAMPLE, Point, TrialState, Value
from simscout.server.methods.calibration.curves import CurveRecorder
from simscout.server.methods.history import Draws, Earlier, History, Runs, SampledTrial, Status
from simscout.server.models.cube import Cube, Floats

_FEW, _PLACED_TOGETHER = 16, 500
STATUS = {
    TrialState.QUEUED: Status.PENDING,
    TrialState.RUNNING: Status.PENDING,
    TrialState.MEASURED: Status.MEASURED,
    TrialState.FAILED: Status.FAILED,
    TrialState.LOST: Status.VOID,
    TrialState.WITHDRAWN: Status.VOID,
}

_NAME = "outside the ranges"
_MOST = 5000


class Recorder:
    """Each change has a constant cost."""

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
        self._outside = Outside(self._cube)
        self._curves = CurveRecorder(problem)
        self._runs: dict[int, Floats] = {}
        self.samples: dict[int, SampledTrial] = {}
        """By row."""
        self._draws = DrawTable(problem) if problem.only_estimates else None
        self.ids: list[int] = []
        """The trial in each row."""

    def record(
        self,
        trial: int,
        state: TrialState,
        point: Point,
        assessment: Assessment | None,
        origin: str = "",
    ) -> None:
        """Add a trial or replace its row. Only a measured trial has an assessment."""
        row = self._rows.setdefault(trial, len(self.ids))
        if row == len(self.ids):
            self.ids.append(trial)
            if row == len(self._table):
                self._table = np.concatenate([self._table, np.empty_like(self._table)])
        self._curves.record(row, point, assessment)
        if self._draws:
            is_drawn = origin == SAMPLE and state is not TrialState.WITHDRAWN
            self._draws.record(row, is_drawn, assessment)
        entry, (first, second, *_) = self._table[row], self._edges
        if self._pending.pop(trial, None) is not point:
            self._unplaced[row] = self._problem.relations.at_rest(point)
            if len(self._unplaced) == _PLACED_TOGETHER:
                self._place()
        if assessment is None:
            entry[:first] = STATUS[state], math.inf, math.nan, math.nan
            entry[second:] = math.nan
            if STATUS[state] is Status.PENDING:
                self._pending[trial] = point
            return
        label = thresholded = math.nan
        if assessment.label is not None:
            label = self._classes.setdefault(assessment.label, len(self._classes))
        if self._problem.map and (threshold := self._problem.map.threshold):
            thresholded = number(threshold.quantity.evaluate(assessment.values))
        measurements = (number(assessment.values[name]) for name in self._problem.scope.measured)
        results = *measurements, *assessment.quantities, *assessment.costs
        entry[:first] = Status.MEASURED, assessment.violation, label, thresholded
        entry[second:] = results

    def record_runs(self, trial: int, table: Floats) -> None:
        """Replace the runs of a recorded trial, by a table from `Designs.run_table`."""
        self._runs[self._rows[trial]] = table

    def record_samples(self, trial: int, sampled: SampledTrial) -> None:
        self.samples[self._rows[trial]] = sampled

    def runs(self, sources: Mapping[str, Collection[str]]) -> Runs:
        """`sources` gives the benches of each metric."""
        rows = sorted(self._runs)
        tables = [self._runs[row] for row in rows]
        table = np.vstack([np.empty((0, 4 + len(sources))), *tables])
        trials = np.repeat(np.array(rows, dtype=np.intp), list(map(len, tables)))
        benches, corners, fidelities = table[:, :3].T.astype(np.intp)
        reports = [[b in own for own in sources.values()] for b in self._problem.plan.benches]
        flags = np.array(reports, dtype=bool)
        return Runs(trials, benches, corners, fidelities, table[:, 3], table[:, 4:], flags)

    @property
    def results(self) -> int:
        """How many rows are measured or failed."""
        return int(np.isin(self._table[: len(self.ids), 0], [Status.MEASURED, Status.FAILED]).sum())

    def quantities(self, trial: int) -> list[float]:
        return list(self._table[self._rows[trial], self._edges[2] : self._edges[3]])

    def costs(self, trial: int) -> list[float]:
        return list(self._table[self._rows[trial], self._edges[3] :])

    def is_feasible(self, trial: int) -> bool:
        return trial in self._rows and bool(self._table[self._rows[trial], 1] == 0)

    def record_outside(self, trial: int, point: Point, assessment: Assessment) -> None:
        self._outside.record(trial, point, assessment)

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
            violation=table[:, 1],
            labels=labels,
            thresholded=table[:, 3],
            classes=classes,
            remaining=remaining,
            start=None if start is None else np.array(self._cube.to_row(start)),
            earlier=earlier,
            curves=self._curves.curves(),
            draws=self._draws.view(len(table)) if self._draws else None,
        )

    def results_outside(self) -> tuple[Earlier, ...]:
        """The last entry of `History.earlier`, if there is to be one."""
        return self._outside.as_earlier()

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
    if isinstance(parameter, RandomAxis):  # SciPy takes as long for one value as for a thousand
        numbers = np.array(values, float)[:, None]
        units = np.clip(0.5 + parameter.input.score(numbers) / (2 * parameter.reach), 0, 1)
        is_end = (numbers <= parameter.low) | (numbers >= parameter.high) | np.isnan(units)
        return np.asarray(np.where(is_end, numbers > parameter.from_unit(0.5), units))
    if isinstance(parameter, Continuous) and not parameter.log:
        low, high = parameter.low, parameter.high
        return np.asarray(
            (np.clip(np.array(values, float)[:, None], low, high) - low) / (high - low)
        )
    return np.array([parameter.to_unit(value) for value in values])[:, None]


class DrawTable:
    """Keeps `History.draws`."""

    def __init__(self, problem: Problem) -> None:
        self._statistics = list(problem.statistics.values())
        self._quantities = problem.part_quantities
        self._table = np.empty((64, 1 + len(self._statistics) + len(self._quantities)))

    def record(self, row: int, is_drawn: bool, assessment: Assessment | None) -> None:
        if row == len(self._table):
            self._table = np.concatenate([self._table, np.empty_like(self._table)])
        self._table[row, 0], self._table[row, 1:] = is_drawn, math.nan
        if assessment:
            expressions = *(x.argument for x in self._statistics), *self._quantities
            self._table[row, 1:] = [number(x.evaluate(assessment.values)) for x in expressions]

    def view(self, count: int) -> Draws:
        is_drawn, *values = np.hsplit(self._table[:count], [1, 1 + len(self._statistics)])
        return Draws(is_drawn[:, 0] == 1, *values)


class Outside:
    """A study's newest results outside its ranges. They guide a method, and never count."""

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
