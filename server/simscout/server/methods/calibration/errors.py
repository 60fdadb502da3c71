"""Standard errors and correlations of a fit, from the Jacobian of its residuals at the best design.

The covariance is s² (JᵀJ)⁻¹. Where every fit gives `sigma`, s² is 1. Otherwise it is the misfit
over the number of rows less that of the parameters. Discrete parameters count as known.
"""

import itertools
import math

import numpy as np

from simscout.problem.fits import FitErrors
from simscout.problem.goals.goals import number
from simscout.server.methods.calibration.curves import NEAR
from simscout.server.methods.calibration.local_model import LocalModel, missing_direction
from simscout.server.methods.history import Curves, History
from simscout.server.models.cube import Cube, Flags, Floats, Indices

_STENCIL_STEP = 1e-3
_MAX_AXES = 100
_ROUNDING = 1e-9
_SIGNIFICANT = 4
_NEGLIGIBLE = 1e-3
"""A flat direction that changes the curve this much less than the steepest one is taken as null."""
_ACCURACY = 0.25
"""No standard errors are given if a singular value of the Jacobian is less certain than this."""
_WIDEST = 0.5
"""A parameter is not determined if its standard error is more than this share of its range."""
_ROUGH = (
    "the trials near the best design do not show its slopes clearly. Raise the budget, or have "
    "the simulator give more digits and less noise"
)
_MORE_TRIALS = "too few trials lie near the best design. Raise the budget, and run it again"


def free_axes(history: History, row: int) -> Flags:
    """The ordered axes along which a step from the row changes the design."""
    cube, centre = history.cube, history.points[row]
    moved = centre + np.diag(np.where(centre < 0.5, 0.49, -0.49))
    changes = np.diag(cube.snap(moved)) - cube.snap(centre[None])[0]
    return np.asarray(~cube.categorical & (np.abs(changes) > 1e-9))


def stencil(model: LocalModel, is_central: bool) -> list[Floats]:
    """Short steps along the principal axes of the covariance, as far as the model knows them."""
    continuous = model.history.cube.level_widths[model.axes] == 0
    if not continuous.any():
        return []
    directions = np.eye(len(continuous))[continuous]
    centre = model.centre[model.axes]
    is_inside = (np.minimum(centre, 1 - centre) > _STENCIL_STEP)[continuous]
    if len(model.normals):
        directions = _tangents(model.normals[:, continuous]).T @ directions
        is_inside = np.full(len(directions), is_inside.all())
    elif len(model.neighbours[0]) and is_inside.any():
        jacobian = model.jacobian[:, continuous][:, is_inside]
        directions[is_inside] = np.linalg.eigh(jacobian.T @ jacobian)[1].T @ directions[is_inside]
    inwards = np.where(directions @ (0.5 - centre) < 0, -1, 1)[:, None]
    lengths = np.full(len(directions), _STENCIL_STEP)
    if len(model.neighbours[0]):  # each step must stand out from the simulator's noise
        slopes = np.linalg.norm(model.jacobian @ directions.T, axis=0)
        lengths = (30 * model.surrogate.noise / slopes.clip(1e-300)).clip(_STENCIL_STEP, 0.7 * NEAR)
    steps = lengths[:, None] * directions * inwards
    back = np.where(is_inside[:, None], -steps, 2 * steps)
    return [model.point_at(step) for step in (np.vstack([steps, back]) if is_central else steps)]


def fit_errors(history: History, best: int) -> FitErrors:
    curves = history.curves
    if curves is None or best not in curves.rows:
        return FitErrors(reason="the best design has no misfit")
    if history.cube.dimension > _MAX_AXES:  # the server would stall while it computed them
        return FitErrors(reason=f"there are more than {_MAX_AXES} parameters")
    own = _errors_at(history, curves, best)
    if own.reason not in (_MORE_TRIALS, _ROUGH):
        return own
    # Rounding can move the best design far along a flat valley, away from the measured slopes.
    costs, point = history.costs[curves.rows, 0], history.cube.to_point(history.points[best])
    highest = 1.001 * history.costs[best, 0] + 1e-16 * np.square(curves.data / curves.sigma).sum()
    ties = curves.rows[(costs <= highest) & (curves.rows != best)]
    crowds = [(np.abs(history.points - history.points[x]) <= NEAR).all(axis=1).sum() for x in ties]
    for row in ties[np.argsort(crowds, kind="stable")[::-1][:2]]:
        other, there = _errors_at(history, curves, row), history.cube.to_point(history.points[row])
        is_alike = (
            x == point[name]
            or math.isclose(
                number(x), number(point[name]), rel_tol=1e-6, abs_tol=other.sd.get(name, 0)
            )
            for name, x in there.items()
            if name not in other.undetermined
        )
        if other.undetermined and all(is_alike):
            return other
    return own


def _errors_at(history: History, curves: Curves, row: int) -> FitErrors:
    cube = history.cube
    model = LocalModel(history, curves, row, axes := free_axes(history, row), is_for_slopes=True)
    continuous = cube.level_widths[axes] == 0
    tangents = _tangents(model.normals[:, continuous])
    if not (count := tangents.shape[1]):
        return FitErrors(reason="no parameter can vary continuously")
    steps, none = model.neighbours[1], np.zeros(count)
    steps = steps[~steps[:, ~continuous].any(axis=1)][:, continuous] @ tangents
    if missing_direction(steps[steps.any(axis=1)], NEAR, none, 0.01, none[None]) is not None:
        return FitErrors(reason=_MORE_TRIALS)
    has_sigma, spare = all(fit.sigma for fit in history.problem.fits), len(curves.data) - count
    scatter = 1.0 if has_sigma else np.sqrt(model.misfit(curves.of(row)) / max(spare, 1))
    with np.errstate(all="ignore"):
        jacobian = model.jacobian[:, continuous] @ tangents
        doubt = model.surrogate.slope_covariance[np.ix_(continuous, continuous)]
    if not np.isfinite(jacobian).all() or not np.isfinite(doubt).all():
        return FitErrors(reason=_MORE_TRIALS)

    padded = np.vstack([jacobian, np.zeros((max(-spare, 0), count))])
    _, singular, directions = np.linalg.svd(padded, full_matrices=False)
    directions = tangents @ directions.T
    errors = np.sqrt(np.abs((directions * (doubt @ directions)).sum(axis=0)))
    errors = np.maximum(errors, _ROUNDING * singular[0])
    # Along a flat direction, the curve changes by no more than the Jacobian's own error.
    is_flat = singular <= _SIGNIFICANT * errors
    most = singular + _SIGNIFICANT * errors
    is_open = (most * _WIDEST <= scatter) | (is_flat & (most <= _NEGLIGIBLE * singular[0]))
    if (~is_open & (errors > _ACCURACY * singular)).any():
        return FitErrors(reason=_ROUGH)
    factors = directions[:, ~is_flat] / singular[~is_flat]
    is_free = np.linalg.norm(directions[:, is_flat], axis=1) > 0.01
    is_free |= scatter * np.linalg.norm(factors, axis=1) > _WIDEST

    names, slopes = _slopes(cube, model.centre, np.flatnonzero(axes)[continuous])
    is_known = np.count_nonzero(slopes[:, is_free], axis=1) == 0
    undetermined = tuple(itertools.compress(names, ~is_known))
    if spare <= 0 and not has_sigma:
        reason = "the data have no more rows than there are parameters. Give sigma"
        return FitErrors(undetermined=undetermined, reason=reason)
    is_known &= (slopes @ factors).any(axis=1)
    known, factors = list(itertools.compress(names, is_known)), slopes[is_known] @ factors
    sizes = np.linalg.norm(factors, axis=1)
    correlation = (factors @ factors.T / np.outer(sizes, sizes)).clip(-1, 1)
    np.fill_diagonal(correlation, 1)
    rows = (dict(zip(known, own, strict=True)) for own in correlation.tolist())
    return FitErrors(
        dict(zip(known, (scatter * sizes).tolist(), strict=True)),
        dict(zip(known, rows, strict=True)),
        undetermined,
    )


def _tangents(normals: Floats) -> Floats:
    """Orthonormal columns that span the steps which the equalities on parameters allow."""
    if not len(normals):
        return np.eye(normals.shape[1])
    values, vectors = np.linalg.eigh(normals.T @ normals)
    return np.asarray(vectors[:, values < 1e-9])


def _slopes(cube: Cube, centre: Floats, axes: Indices) -> tuple[list[str], Floats]:
    """The parameters that these axes move, and their derivatives along each (columns)."""
    point, columns = cube.to_point(centre), []
    for axis in axes:
        moved = centre.copy()
        moved[axis] += (step := 1e-7 if centre[axis] < 0.5 else -1e-7)
        other = cube.to_point(moved)
        columns.append([(number(other[name]) - number(x)) / step for name, x in point.items()])
    slopes = np.nan_to_num(np.array(columns).T)
    is_moved = slopes.any(axis=1)
    return [name for name, flag in zip(point, is_moved, strict=True) if flag], slopes[is_moved]
