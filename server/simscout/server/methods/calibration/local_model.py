"""The residuals and the requirements near one trial, as the trials around it predict them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simscout.problem.goals.goals import Limit, number
from simscout.problem.space.scalars import Continuous, Scalar
from simscout.server.methods.calibration.curves import slope_order
from simscout.server.methods.history import Curves, History
from simscout.server.models.cube import Flags, Floats, Indices
from simscout.server.models.curve_surrogate import CurveSurrogate, fit_curves

_LEAST_GAP = 1e-3
"""A range counts as ending at least this share of itself away from 0, which has no logarithm."""


@dataclass(frozen=True)
class LocalModel:
    history: History
    curves: Curves
    row: int
    """The centre."""
    axes: Flags
    """Those that a step may change. The model sees only the trials of the centre's categories."""
    is_for_slopes: bool = False
    """Whether it learns from the trials that show the slopes best, and not from the nearest."""

    @property
    def centre(self) -> Floats:
        return np.asarray(self.history.points[self.row])

    def steps_to(self, rows: Indices) -> tuple[Indices, Floats]:
        """Those of the rows that lie elsewhere on `axes`, the nearest first, and their steps."""
        steps = self.history.points[rows] - self.centre
        is_alike = np.count_nonzero(steps[:, self.history.cube.categorical], axis=1) == 0
        lengths = np.linalg.norm(steps[:, self.axes], axis=1)
        order = [
            i for i in np.argsort(lengths, kind="stable") if is_alike[i] and lengths[i] > 1e-13
        ]
        return rows[order], steps[order][:, self.axes]

    def point_at(self, step: Floats) -> Floats:
        point = self.centre.copy()
        point[self.axes] += step
        return self.history.cube.snap(point[None])[0]  # type: ignore[no-any-return]

    @cached_property
    def neighbours(self) -> tuple[Indices, Floats]:
        rows, steps = self.steps_to(self.curves.rows)
        if self.is_for_slopes:
            order = slope_order(steps)
            rows, steps = rows[order], steps[order]
        dimension = int(self.axes.sum())
        most = min(12 + 4 * dimension, 60 + 2 * dimension)
        return rows[:most], steps[:most]

    @cached_property
    def weights(self) -> Floats:
        """A residual is the curve's difference from the data, times this."""
        curves, problem = self.curves, self.history.problem
        if problem.fits:
            return 1 / curves.sigma
        # The objective is linearised in the squares of its distances.
        scope, cost = problem.scope, problem.objectives[0].cost
        values = dict(
            zip(scope.measured, self.history.measurements[self.row].tolist(), strict=True)
        )
        squares = np.bincount(curves.groups, np.square(curves.of(self.row) - curves.data))
        now = number(scope.evaluate(cost, values))
        gains = np.array(
            [
                number(scope.evaluate(cost, values | {name: values[name] * 1.001})) - now
                for name in problem.distances
            ]
        )
        if not (gains > 0).any() or not squares.all():
            return np.ones(len(curves.data))
        return np.asarray(np.sqrt(np.nan_to_num(gains).clip(0) / squares)[curves.groups])

    def misfit(self, curve: Floats) -> float:
        return float(np.square((curve - self.curves.data) * self.weights).sum())

    @cached_property
    def surrogate(self) -> CurveSurrogate:
        rows, steps = self.neighbours
        curves = np.array([self.curves.of(row) for row in rows])
        axes = zip(self.history.cube.axes, self.centre, strict=True)
        rates = np.array([_relative_rate(axis, unit) for axis, unit in axes])[self.axes]
        return fit_curves(steps, curves, self.curves.of(self.row), self.weights, rates)

    @cached_property
    def jacobian(self) -> Floats:
        """Of the residuals, at the centre."""
        return self.surrogate.jacobian(np.zeros(self.axes.sum())) * self.weights[:, None]

    @cached_property
    def normals(self) -> Floats:
        """Orthonormal rows, along which the equalities on parameters forbid a step."""
        problem, cube = self.history.problem, self.history.cube
        sides = [limit.quantity for limit in problem.limits if _is_equality(limit)]
        if not sides:
            return np.zeros((0, self.axes.sum()))

        def at(row: Floats) -> Floats:
            values = problem.scope.values(cube.to_point(row), {})
            return np.array([number(side.evaluate(values)) for side in sides])

        lengths = np.maximum(1e-3, cube.level_widths) * np.where(self.centre < 0.5, 1, -1)
        changes = [at(self.centre + step) - at(self.centre) for step in np.diag(lengths)[self.axes]]
        slopes = np.nan_to_num(np.array(changes).T / lengths[self.axes])
        slopes /= np.abs(slopes).max(axis=1, keepdims=True).clip(1e-300)
        _, singular, directions = np.linalg.svd(slopes, full_matrices=False)
        return np.asarray(directions[singular > 1e-6])

    @cached_property
    def margins(self) -> tuple[Floats, Floats]:
        """Each bound's margin at the centre, and its change to each neighbour."""
        history, scope = self.history, self.history.problem.scope
        rows = np.append(self.row, self.neighbours[0])
        columns = []
        for index, limit in enumerate(history.problem.limits):
            # A bound on the misfit asks for nothing but what the search does anyway.
            behind = {*scope.measured_behind(limit.quantity)}
            if behind and behind <= {*scope.curves, *history.problem.distances} and limit.low <= 0:
                continue
            if _is_equality(limit):
                continue
            values = history.quantities[rows, index]
            safety = 0 if history.safety_margins is None else history.safety_margins[index]
            columns += [
                (sign * (values - bound) - safety) / limit.scale
                for sign, bound in ((1, limit.low), (-1, limit.high))
                if np.isfinite(bound) and np.isfinite(values[0])
            ]
        margins = np.array(columns).reshape(-1, len(rows)).T
        return margins[0], np.nan_to_num(margins[1:] - margins[0])


def _relative_rate(axis: Scalar, unit: float) -> float:
    """The range over the value, for a linear range on one side of 0. Otherwise 0."""
    if not isinstance(axis, Continuous) or axis.log or axis.low < 0 < axis.high:
        return 0
    gap = max(min(abs(axis.low), abs(axis.high)) / (axis.high - axis.low), _LEAST_GAP)
    return 1 / (gap + unit) if axis.high > 0 else -1 / (gap + 1 - unit)


def _is_equality(limit: Limit) -> bool:
    return not limit.needs_simulation and limit.low == limit.high


def missing_direction(
    steps: Floats, reach: float, widths: Floats, tolerance: float, normals: Floats
) -> Floats | None:
    """A unit direction that the steps within `reach` leave unexplored, or None if there is none.

    Along a discrete axis, one level is always within reach. The `normals` need no exploring.
    """
    near = steps[(np.abs(steps) <= np.maximum(reach, 1.5 * widths)).all(axis=1)]
    scaled = near / np.maximum(reach, widths)
    directions = scaled / np.linalg.norm(scaled, axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(directions.T @ directions + normals.T @ normals)
    if values[0] >= tolerance**2:
        return None
    # Of several unexplored directions, take the one that is nearest to an axis.
    unexplored = vectors[:, values < tolerance**2]
    projections = unexplored @ unexplored.T
    direction = projections[np.argmax(np.diag(projections).round(6))]
    return np.asarray(direction / np.linalg.norm(direction))
