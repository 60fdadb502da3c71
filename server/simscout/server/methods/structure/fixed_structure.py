"""One structure held fixed: an ordinary problem, whose parameters are the values of its parts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from simscout.problem.goals.expression import Call, Constant, Expression, Name
from simscout.problem.parts import Part, figure_of, write_parts
from simscout.problem.problem import Problem
from simscout.problem.space.network import Network
from simscout.problem.space.parameters import Continuous, Parameter, Scalar
from simscout.problem.trial import Point
from simscout.server.methods.history import History
from simscout.server.models.cube import Cube, Floats, Indices

_RADIUS = 0.2
"""How far a value may move from the centre's, as a fraction of its type's range."""


@dataclass(frozen=True)
class FixedStructure:
    """The structure of one trial, the centre. Parameters that are no networks stay as they are."""

    whole: History
    centre: int

    @cached_property
    def problem(self) -> Problem:
        """The problem in the part values. Its limits and objectives match the whole problem's."""
        whole = self.whole.problem
        parameters = tuple(parameter for parameter, _, _ in self._free)
        figures = {name: self._figure(*what) for name, what in whole.scope.figures.items()}
        steps = {name: figures.get(name, step) for name, step in whole.relations.steps.items()}
        tables = {p.name: whole.table["parameters"].get(p.name, {}) for p in parameters}
        return replace(
            whole,
            table=whole.table | {"parameters": tables},
            parameters=parameters,
            relations=replace(whole.relations, steps=steps),
            scope=whole.scope.redefined(figures),
        )

    @cached_property
    def rows(self) -> Indices:
        """The trials that have this structure and are within the radius, in their order."""
        points, is_topology = self.whole.points, self.whole.cube.is_topology
        rows = np.flatnonzero(
            (points[:, is_topology] == points[self.centre, is_topology]).all(axis=1)
        )
        columns, low, high = self._box
        inside = np.abs(points[np.ix_(rows, columns)] - (low + high) / 2) <= (high - low) / 2 + 1e-9
        return rows[inside.all(axis=1)]

    def history(self, remaining: int) -> History:
        """What a tuner sees: a study of its own, with `remaining` trials to go."""
        whole, rows = self.whole, self.rows
        columns, low, high = self._box
        points = np.clip((whole.points[np.ix_(rows, columns)] - low) / (high - low), 0, 1)
        budget = {"budget": len(rows) + remaining}
        return History(
            problem=replace(self.problem, table=self.problem.table | budget),
            points=points,
            status=whole.status[rows],
            measurements=whole.measurements[rows],
            quantities=whole.quantities[rows],
            costs=whole.costs[rows],
            violation=whole.violation[rows],
            labels=whole.labels[rows],
            thresholded=whole.thresholded[rows],
            classes=(),
            remaining=remaining,
            start=points[np.searchsorted(rows, self.centre)],
            safety_margins=whole.safety_margins,
        )

    def is_at_the_edge(self, row: int) -> bool:
        """Whether a trial's value is held back by the radius, and not by its type's range."""
        columns, low, high = self._box
        units, near = self.whole.points[row, columns], (high - low) / 100
        return bool(
            (((units < low + near) & (low > 0)) | ((units > high - near) & (high < 1))).any()
        )

    def to_whole_rows(self, points: Sequence[Point]) -> Floats:
        """Points of the fixed problem, as rows of the whole."""
        columns, low, high = self._box
        rows = np.tile(self.whole.points[self.centre], (len(points), 1))
        own = np.array([Cube(self.problem).to_row(point) for point in points])
        rows[:, columns] = low + own.reshape(len(points), len(columns)) * (high - low)
        return rows

    @cached_property
    def _parts(self) -> dict[str, list[Part]]:
        cube, row = self.whole.cube, self.whole.points[self.centre]
        networks = cube.problem.networks
        return {net.name: net.parts_at(row[cube.columns[net.name]].tolist()) for net in networks}

    @cached_property
    def _free(self) -> list[tuple[Parameter, range, tuple[float, float]]]:
        """Each parameter, its columns in the whole cube, and the interval that it covers."""
        free: list[tuple[Parameter, range, tuple[float, float]]] = []
        for parameter in self.whole.problem.parameters:
            own = self.whole.cube.columns[parameter.name]
            if not isinstance(parameter, Network):
                free.append((parameter, range(own.start, own.stop), (0, 1)))
                continue
            for index, part in enumerate(self._parts[parameter.name]):
                if (scale := parameter.types[part.type].scale) and scale.size != 1:
                    end = own.start + (index + 1) * len(parameter.slot)
                    scale = replace(scale, name=_value_name(parameter.name, index))
                    near, interval = _around(scale, part.value)
                    free.append((near, range(end - 1, end), interval))
        return free

    @cached_property
    def _box(self) -> tuple[Indices, Floats, Floats]:
        columns = [column for _, own, _ in self._free for column in own]
        intervals = np.array(
            [interval for _, own, interval in self._free for _ in own], dtype=float
        )
        low, high = intervals.reshape(-1, 2).T
        return np.array(columns, dtype=np.intp), low, high

    def _figure(self, network: str, figure: str, part_type: str) -> Expression:
        """A network's figure in the fixed problem: a count is a constant, and a total a sum."""
        parts = self._parts[network]
        if figure != "total":
            return Constant(figure_of(write_parts(parts), figure, part_type))
        tuned = {parameter.name for parameter, _, _ in self._free}
        terms: list[Expression] = [
            Name(name) if (name := _value_name(network, i)) in tuned else Constant(part.value or 0)
            for i, part in enumerate(parts)
            if part.type == part_type
        ]
        return reduce(lambda a, b: Call("+", (a, b)), terms) if terms else Constant(0)


def _value_name(network: str, index: int) -> str:
    return f"{network}[{index}]"


def _around(scale: Scalar, value: float | None) -> tuple[Scalar, tuple[float, float]]:
    """A range cut down to the value's surroundings. Levels are all kept."""
    if not isinstance(scale, Continuous):
        return scale, (0, 1)
    unit = scale.to_unit(value)
    low, high = max(unit - _RADIUS, 0), min(unit + _RADIUS, 1)
    return replace(scale, low=scale.from_unit(low), high=scale.from_unit(high)), (low, high)
