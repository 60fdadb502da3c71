"""The trust-region subproblem: the step to the least predicted misfit that meets the specs."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import least_squares, minimize

from simscout.server.methods.calibration.local_model import LocalModel
from simscout.server.models.cube import Flags, Floats
from simscout.server.models.curve_surrogate import CurveSurrogate

_MAX_POINTS = 512
"""A longer curve is solved for on a sample of its points, and then refined on all."""
_MAX_EVALUATIONS = 300
"""Enough to follow a narrow, curved valley of the model to the edge of the box."""
_PENALTY = 30
_MAX_NEIGHBOURS = 8


def best_step(model: LocalModel, radius: float) -> Floats:
    """Discrete axes are relaxed and rounded, and the others are then solved for again."""
    widths = model.history.cube.level_widths[model.axes]
    centre, reach = model.centre[model.axes], np.maximum(radius, 1.01 * widths)
    box = np.maximum(-centre, -reach), np.minimum(1 - centre, reach)
    is_continuous = widths == 0
    step = _solve(model, np.zeros(len(centre)), np.ones(len(centre), dtype=bool), box)
    if is_continuous.all():
        return step

    def rounded(step: Floats) -> Floats:
        return model.point_at(step)[model.axes] - centre

    # The rounded step, the centre's own levels, and the other level of each doubtful axis.
    errors = (step - rounded(step)) / np.where(is_continuous, np.inf, widths)
    starts = [rounded(step), step * is_continuous]
    for axis in np.argsort(-np.abs(errors))[: min(_MAX_NEIGHBOURS, (~is_continuous).sum())]:
        starts.append(starts[0].copy())
        starts[-1][axis] += np.sign(errors[axis]) * widths[axis]
    steps = [rounded(start) for start in starts]
    if is_continuous.any():
        steps = [_solve(model, start, is_continuous, box) for start in steps]
    return min(steps, key=lambda step: predicted(model, step))


def predicted(model: LocalModel, step: Floats) -> tuple[float, float]:
    """The violation and the misfit."""
    margins, changes = model.margins
    violation = np.maximum(-margins - model.surrogate.weights(step)[0] @ changes, 0).sum()
    return float(violation), model.misfit(model.surrogate.curve(step))


def _solve(model: LocalModel, start: Floats, free: Flags, box: tuple[Floats, Floats]) -> Floats:
    data, bounds = model.curves.data, (box[0][free], box[1][free])
    weights = model.weights / (np.sqrt(model.misfit(model.surrogate.centre)) or 1)
    margins, changes = model.margins
    # Aim inside each bound by more than the model is likely to be off.
    margins = margins - 1e-9 - 1e-3 * np.abs(changes[: len(start)]).min(axis=0, initial=1)

    normals = _PENALTY**3 * model.normals
    has_specs = len(margins) or len(normals)

    def whole(moved: Floats) -> Floats:
        step = start.copy()
        step[free] = moved
        return step

    def room(moved: Floats) -> Floats:
        return np.asarray(margins + model.surrogate.weights(whole(moved))[0] @ changes)

    def room_jacobian(moved: Floats) -> Floats:
        return np.asarray(changes.T @ model.surrogate.weights(whole(moved))[1][:, free])

    def problem(surrogate: CurveSurrogate, points: slice) -> list[Callable[[Floats], Floats]]:
        own = weights[points] * np.sqrt(points.step)

        def residuals(moved: Floats) -> Floats:
            misses: Floats = (surrogate.curve(whole(moved)) - data[points]) * own
            if not has_specs:
                return misses
            return np.hstack([misses, _PENALTY * room(moved).clip(max=0), normals @ whole(moved)])

        def jacobian(moved: Floats) -> Floats:
            slopes: Floats = surrogate.jacobian(whole(moved))[:, free] * own[:, None]
            if not has_specs:
                return slopes
            return np.vstack(
                [
                    slopes,
                    _PENALTY * room_jacobian(moved) * (room(moved) < 0)[:, None],
                    normals[:, free],
                ]
            )

        return [residuals, jacobian]

    moved = np.clip(start[free], *bounds)
    stride = -(-len(data) // _MAX_POINTS)
    for points, most in [(slice(None, None, stride), _MAX_EVALUATIONS)] + [
        (slice(None, None, 1), 3)
    ] * (stride > 1):
        surrogate = model.surrogate.at_points(points) if points.step > 1 else model.surrogate
        residuals, jacobian = problem(surrogate, points)
        # SciPy's first trust region is as large as its start, so that must not be near 0.
        found = least_squares(
            lambda x, f=residuals: f(x - 1),
            moved + 1,
            lambda x, f=jacobian: f(x - 1),
            (bounds[0] + 1, bounds[1] + 1),
            ftol=1e-7,
            xtol=1e-12,
            gtol=1e-12,
            max_nfev=most,
        )
        moved = found.x - 1
    if (room(moved) < 0).any():  # a penalty stops just outside a bound
        count = len(data)
        found = minimize(
            lambda x: np.square(residuals(x)[:count]).sum(),
            moved,
            jac=lambda x: 2 * residuals(x)[:count] @ jacobian(x)[:count],
            method="SLSQP",
            bounds=np.column_stack(bounds),
            constraints=[{"type": "ineq", "fun": room, "jac": room_jacobian}]
            + [{"type": "eq", "fun": lambda x: model.normals @ whole(x)}] * bool(len(normals)),
            options={"maxiter": 40, "ftol": 1e-10},
        )
        moved = found.x if room(found.x).min() > room(moved).min() else moved
    # The solver stays strictly inside its box, and a parameter at its bound should be on it.
    for bound in bounds:
        moved = np.where(np.abs(moved - bound) < 1e-9, bound, moved)
    return whole(moved)
