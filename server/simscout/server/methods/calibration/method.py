"""Derivative-free nonlinear least squares in a trust region, with restarts.

1. Initial design: the user's design or mid-range, and then a step along each axis.
2. Model (`local_model`): the whole curve around the incumbent, by one Gaussian process that all
   its points share. The same weights predict the requirements.
3. Step (`subproblem`): the least predicted misfit within a box, which grows after a step that
   gains what was predicted, and shrinks after one that does not (Conn, Scheinberg and Vicente,
   2009, chapter 10). A failed run counts as such a step.
4. Geometry: before the box shrinks further, or the search ends, nearby trials must span every
   direction. Otherwise the next trial lies along the one that is missing.
5. Restarts: a search that has converged, or is heading for the best minimum again, gives way to
   one from far off, or from other categories.
6. Standard errors (`errors`): once a minimum has been found twice, or the budget is nearly spent,
   short steps around the best design measure the Jacobian there.

Further workers get points around a pending step, which the next model needs if it succeeds.
"""

from dataclasses import dataclass, field

import msgspec
import numpy as np
from numpy.random import Generator

from simscout.problem.goals.expression import Call, Expression, Name
from simscout.problem.problem import Problem
from simscout.server.methods.calibration.curves import NEAR
from simscout.server.methods.calibration.errors import free_axes, stencil
from simscout.server.methods.calibration.local_model import LocalModel, missing_direction
from simscout.server.methods.history import Curves, History
from simscout.server.methods.method import Method, Proposal, State
from simscout.server.methods.optimizing import best_row
from simscout.server.models.cube import Cube, Floats, reflect

_FIRST_STEP = 0.12
_FIRST_RADIUS = 0.4
_LEAST_RADIUS = 1e-8
_SHRINK, _GROWTH = 0.6, 2
_REACH, _FINAL_REACH = 4, 0.1
"""Trials count as near within that many radii, and at the end within that share of each range."""
_FIRST_POISEDNESS, _POISEDNESS = 0.01, 0.1
"""The least singular value of the unit steps to trials that span every direction."""
_OTHER_GAIN, _BEST_GAIN, _FINAL_GAIN = 1e-2, 1e-3, 1e-7
"""The least share that a step must promise: away from the best design, at it, and at the end."""
_CANDIDATES = 8
_SAME_MINIMUM = 0.02
_PLATEAU = 1e-4
_MAX_COMPARED = 20
_INCREASING = {"+", "*", "/", "**", "sqrt", "hypot", "log", "log10", "ln", "db", "positive"}


class _Step(msgspec.Struct):
    """A proposed step, until its result has been weighed."""

    row: int
    centre: int
    gain: float
    """The predicted fall of the violation if the centre is infeasible, or else of the misfit."""


class _SearchState(msgspec.Struct):
    first: int = 0
    """The row at which the present search began."""
    adopted: int = -1
    """An earlier row from which it goes on, if any."""
    radius: float = _FIRST_RADIUS
    step: _Step | None = None
    failures: int = 0
    """Steps in a row that gained too little."""
    repairs: int = 0
    """Geometry points since the last step."""
    restarts: int = 0
    measured_at: int = -1
    """The row around which the Jacobian was measured."""
    stencil: list[list[float]] = []
    """The points of that measurement that are yet to be handed out."""


class Calibration(Method, frozen=True, kw_only=True):
    """Models the simulated curves near the best design, and takes Gauss-Newton steps."""

    def is_heavy(self, state: State) -> bool:
        return bool(state)

    def libraries(self, problem: Problem) -> tuple[str, ...]:
        return (f"{__package__}.subproblem",)

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        if not state:
            points = np.full((int(not len(history)), history.cube.dimension), 0.5)
            return Proposal(points, msgspec.to_builtins(_SearchState()))
        search = _Search(history, msgspec.convert(state, _SearchState), rng)
        with np.errstate(over="ignore", invalid="ignore"):
            for _ in range(count):
                search.points.append(search.next_point())
        return Proposal(np.array(search.points), msgspec.to_builtins(search.state))


def suits(problem: Problem) -> bool:
    """Whether the only objective grows with sums of squares, and an axis has an order."""
    if len(problem.objectives) != 1 or problem.networks or problem.scope.is_sampled:
        return False
    scope = problem.scope
    sums = {scope.misfit} if problem.fits else {*problem.distances}

    def grows(expression: Expression) -> bool:
        if isinstance(expression, Name):
            name = expression.name
            return name in sums or (name in scope.derived and grows(scope.derived[name]))
        if isinstance(expression, Call):
            is_divided = expression.operation == "/" and bool(expression.arguments[1].names)
            is_known = expression.operation in _INCREASING and not is_divided
            return is_known and all(map(grows, expression.arguments))
        return isinstance(expression.value, int | float) and expression.value >= 0

    return grows(problem.objectives[0].cost) and not Cube(problem).categorical.all()


@dataclass
class _Search:
    history: History
    state: _SearchState
    rng: Generator
    points: list[Floats] = field(default_factory=list)
    """Those of this proposal so far."""
    models: dict[int, LocalModel] = field(default_factory=dict)

    def next_point(self) -> Floats:
        history, state, curves = self.history, self.state, self.history.curves
        if curves is None:
            return self._before_any_curve()
        best = best_row(history, curves.rows)
        self._weigh_step(curves)
        if self._is_last_chance(curves, best):
            self._measure_jacobian(curves, best, is_central=False)
        if state.stencil:
            return np.array(state.stencil.pop(0))
        own = curves.rows[(curves.rows >= state.first) | (curves.rows == state.adopted)]
        if not len(own):
            return self._restart_point(best)
        model = self._model(curves, best_row(history, own))
        if state.step:
            return self._beside_step(model, state.step)
        if len(own) == 1 and state.adopted < 0 and self._is_on_plateau(model):
            self._restart()
            return self._restart_point(best)
        is_back = state.restarts and self._is_near(model.row, best) and state.adopted < 0
        is_back = is_back and self._was_known(curves, best)
        if not is_back and (point := self._local_point(model, model.row == best)) is not None:
            return point
        if is_back and self._lacks_jacobian(best):
            self._measure_jacobian(curves, best, is_central=True)
            return self.next_point()
        self._restart()
        return self._restart_point(best)

    # The local search

    def _model(self, curves: Curves, row: int) -> LocalModel:
        if row not in self.models:
            self.models[row] = LocalModel(self.history, curves, row, free_axes(self.history, row))
        return self.models[row]

    def _weigh_step(self, curves: Curves) -> None:
        history, state, step = self.history, self.state, self.state.step
        if not step or step.row >= len(history) or history.pending[step.row]:
            return
        state.step, ratio = None, -1.0
        length = float(np.abs(history.points[step.row] - history.points[step.centre]).max())
        if step.row in curves.rows and step.centre in curves.rows:
            before, after = history.violation[[step.centre, step.row]]
            if not before:
                misfit = self._model(curves, step.centre).misfit
                is_outside = after > 0
                before, after = misfit(curves.of(step.centre)), misfit(curves.of(step.row))
                after = max(after, before) if is_outside else after
            ratio = (before - after) / step.gain
        state.failures = 0 if ratio >= 0.1 else state.failures + 1
        if ratio < 0.1:
            state.radius = _SHRINK * min(length, state.radius)
        elif ratio < 0.7:
            state.radius = max(0.5 * state.radius, length)
        else:
            state.radius = min(max(state.radius, _GROWTH * length), 1)

    def _local_point(self, model: LocalModel, is_best: bool) -> Floats | None:
        """None once the search has converged."""
        from simscout.server.methods.calibration.subproblem import best_step, predicted

        state, dimension = self.state, int(model.axes.sum())
        if state.radius < _LEAST_RADIUS or not dimension:
            return None
        if (point := self._geometry_point(model, 1, _FIRST_STEP, _FIRST_POISEDNESS)) is not None:
            return point
        if (
            missing_direction(model.neighbours[1], 1, np.zeros(dimension), 1e-6, model.normals)
            is not None
        ):
            if self._pending().size:  # the trials that the model needs are still running
                return reflect(model.centre + _FIRST_RADIUS * self.rng.normal(size=len(model.axes)))
            if not len(model.neighbours[0]):
                return None
        reach = _REACH * state.radius
        if (
            state.failures >= 2
            and state.repairs < 1
            and (point := self._geometry_point(model, reach, 0.5 * state.radius, _POISEDNESS))
            is not None
        ):
            return point
        step = best_step(model, state.radius)
        violation, misfit = predicted(model, step)
        now = predicted(model, 0 * step)
        is_feasible = self.history.feasible[model.row] or not now[0]
        before, after = (now[1], misfit) if is_feasible else (now[0], violation)
        tolerance = 1e-7 if state.adopted >= 0 else _BEST_GAIN if is_best else _OTHER_GAIN
        point = model.point_at(step)
        is_clear = np.linalg.norm(model.jacobian @ step) > model.surrogate.noise or not is_feasible
        if before - after > tolerance * before and is_clear and self._is_new(point):
            row = len(self.history) + len(self.points)
            state.step, state.repairs = _Step(row, model.row, before - after), 0
            return point
        # The model sees nothing more to gain, which counts only if it has looked every way.
        reach = min(reach, _FINAL_REACH)
        return self._geometry_point(model, reach, reach / 4, _POISEDNESS)

    def _geometry_point(
        self, model: LocalModel, reach: float, length: float, tolerance: float
    ) -> Floats | None:
        """A step of that length along a direction in which no trial lies within `reach`."""
        history, axes = self.history, model.axes
        widths = history.cube.level_widths[axes]
        steps = np.vstack([model.neighbours[1], (self._pending() - model.centre)[:, axes]])
        direction = missing_direction(
            steps[steps.any(axis=1)], reach, widths, tolerance, model.normals
        )
        if direction is None or self.state.repairs >= 3 * len(widths) + self._pending().shape[0]:
            return None
        self.state.repairs += 1
        step = direction / np.abs(direction).max() * np.maximum(length, widths)
        lost = history.points[
            ~history.pending & ~np.isin(np.arange(len(history)), model.curves.rows)
        ]
        # Go towards the middle, unless that leaves the cube or a run there gave no curve.
        sign = 1 if step @ (0.5 - model.centre[axes]) >= 0 else -1
        tries = [model.point_at(factor * step) for factor in sign * np.array([1, -1, 0.2, -0.2])]

        def merit(point: Floats) -> tuple[bool, bool, bool]:
            moved = (point - model.centre)[axes]
            is_lost = (np.abs(lost - point).max(axis=1) < 0.5 * np.abs(moved).max()).any()
            is_along = abs(moved @ step) > 0.7 * np.linalg.norm(moved) * np.linalg.norm(step)
            is_allowed = history.cube.allows(point[None])[0]
            return self._is_new(point) and not is_lost, bool(is_along), bool(is_allowed)

        point = max(tries, key=merit)
        return point if self._is_new(point) else None

    def _beside_step(self, model: LocalModel, step: _Step) -> Floats:
        history, rng = self.history, self.rng
        every = np.vstack([history.points, *self.points])
        target, dimension = every[min(step.row, len(every) - 1)], int(model.axes.sum())
        length = np.abs(target - model.centre).max()
        others = len(every) - step.row - 1
        offset = np.zeros(len(target))
        if others == 0:  # in case the step is too long
            offset = (model.centre - target) / 2
        elif others <= dimension:
            axis = np.flatnonzero(model.axes)[(step.row + others) % dimension]
            offset[axis] = max(0.1 * length, history.cube.level_widths[axis]) * rng.choice([-1, 1])
        elif others <= 3 * dimension:
            offset[model.axes] = 0.3 * length * rng.normal(size=dimension)
        else:
            return self._far_point()
        return reflect(target + offset)

    # Standard errors

    def _lacks_jacobian(self, best: int) -> bool:
        row = self.state.measured_at
        return row < 0 or not self._is_near(row, best, NEAR / 2)

    def _is_last_chance(self, curves: Curves, best: int) -> bool:
        dimension, history = self.history.cube.dimension, self.history
        left = history.remaining - len(self.points)
        if "max_runs" in history.problem.table:
            left = min(
                left, int(history.problem.max_runs // history.problem.plan.size) - len(history)
            )
        is_worth_it = history.problem.fits and len(history) > 3 * dimension
        return bool(is_worth_it and dimension <= left <= dimension + 3) and self._lacks_jacobian(
            best
        )

    def _measure_jacobian(self, curves: Curves, best: int, is_central: bool) -> None:
        """The search then goes on from the best design, with the better model."""
        self._restart()
        state = self.state
        state.adopted = state.measured_at = best
        state.radius = _SAME_MINIMUM
        if self.history.problem.fits:
            points = stencil(self._model(curves, best), is_central)
            state.stencil = [point.tolist() for point in points if self._is_new(point)]

    # Restarts

    def _restart(self) -> None:
        old, first = self.state, len(self.history) + len(self.points)
        old.first, old.adopted, old.restarts = first, -1, old.restarts + 1
        old.radius, old.step, old.failures, old.repairs = _FIRST_RADIUS, None, 0, 0

    def _restart_point(self, best: int) -> Floats:
        """Other categories are tried first from the best design's numbers."""
        history, point = self.history, self._far_point()
        categorical = history.cube.categorical
        seen = np.vstack([history.points, *self.points])[:, categorical]
        if not (seen == point[categorical]).all(axis=1).any():
            return np.where(categorical, point, history.points[best])
        return point

    def _far_point(self) -> Floats:
        """Of some random points, the farthest from all trials. The corners would always win."""
        cube = self.history.cube
        candidates = cube.snap(self.rng.random((_CANDIDATES, cube.dimension)))
        known = np.vstack([self.history.points[-1000:], *self.points])
        gaps = np.abs(candidates[:, None] - known)
        distances = np.linalg.norm(np.where(cube.categorical, gaps > 0, gaps), axis=2).min(axis=1)
        return np.asarray(candidates[np.argmax(distances + 10 * cube.allows(candidates))])

    def _before_any_curve(self) -> Floats:
        """Steps along the axes from a start that is still running, or else points far off."""
        history, pending = self.history, self._pending()
        axis = len(pending) - 1
        if len(pending) < len(history) + len(self.points) or axis >= history.cube.dimension:
            return self._far_point()
        if axis < 0:
            return np.full(history.cube.dimension, 0.5)
        point = pending[0].copy()
        point[axis] += np.copysign(
            max(_FIRST_STEP, history.cube.level_widths[axis]), 0.5 - point[axis]
        )
        return np.asarray(point)

    def _is_on_plateau(self, model: LocalModel) -> bool:
        """Whether a trial far off gave all but the same curve, as when a peak is out of sight."""
        curve = model.curves.of(model.row)
        rows, steps = model.steps_to(model.curves.rows)
        far = rows[np.abs(steps).max(axis=1, initial=0) > 2 * _FIRST_STEP][:_MAX_COMPARED]
        gaps = (np.square((model.curves.of(row) - curve) * model.weights).sum() for row in far)
        return bool(min(gaps, default=np.inf) < _PLATEAU * model.misfit(curve))

    def _was_known(self, curves: Curves, best: int) -> bool:
        """Whether an earlier search ended at the best design, or all but."""
        earlier = curves.rows[curves.rows < self.state.first]
        if not len(earlier):
            return False
        known = best_row(self.history, earlier)
        now, then = self.history.costs[[best, known], 0]
        return self._is_near(known, best) and now >= then - 0.005 * abs(then)

    def _is_near(self, first: int, second: int, distance: float = _SAME_MINIMUM) -> bool:
        points = self.history.points
        return bool(np.abs(points[first] - points[second]).max() <= distance)

    def _is_new(self, point: Floats) -> bool:
        known = np.vstack([self.history.points, *self.points])
        return bool(np.abs(known - point).max(axis=1).min() > 1e-12)

    def _pending(self) -> Floats:
        return np.vstack([self.history.points[self.history.pending], *self.points])
