"""An allowed row near a given one. Every solver stops on a count of its work, so seeds repeat.

SciPy's SLSQP moves the continuous axes. Where that is not enough, OR-Tools' SCIP chooses the levels
for the rules that are sums of a term for each axis, or shows that nothing meets them. Simulated
annealing is left with the rest.
"""

import warnings
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from simscout.server.models.cube import Floats
from simscout.server.models.region.moves import Dependents, moved
from simscout.server.models.region.rules import Rules

_MARGINS = {"<": 1e-6, "<=": 1e-9, "==": 0.0}
"""Distances in the cube. Rounding a value must not take it across a bound."""
_MAX_ITERATIONS = 30
_MAX_NODES = 2000
_CHAINS, _ANNEALING_STEPS = 96, 400


def project(rules: Rules, row: Floats, rng: Generator) -> Floats | None:
    """None if no allowed row was found."""
    if not rules.is_conjunction and (found := project(rules.in_case_of(row), row, rng)) is not None:
        return found
    found = _with_continuous_moved(rules, rules.snap(row))
    if not rules.holds(found[None])[0]:
        if (levels := _with_levels_chosen(rules, row)) is None:
            return None
        if not rules.is_continuous.all():
            found = _with_continuous_moved(rules, np.where(rules.is_continuous, row, levels))
    return found if rules.holds(found[None])[0] else _annealed(rules, found, rng)


def _with_continuous_moved(rules: Rules, row: Floats) -> Floats:
    from scipy.optimize import minimize

    columns = rules.continuous
    case = [x for x in rules.nearest_case(row) if rules.is_continuous[x.axes].any()]
    if not case or rules.holds(row[None])[0]:
        return row

    def placed(x: Floats) -> Floats:
        new = row.copy()
        new[columns] = x
        return new

    @lru_cache(maxsize=1)
    def linearized(x: bytes) -> list[Floats]:
        parts = rules.linearized(case, placed(np.frombuffer(x)), columns)
        return [np.nan_to_num(part, nan=1e3, posinf=1e3, neginf=-1e3) for part in parts]

    start = row[columns]
    jacobian = linearized(start.tobytes())[1]
    norms = np.linalg.norm(jacobian, axis=1)
    norms[norms < 1e-6] = 1
    margins = np.array([_MARGINS[x.sign] for x in case])
    is_equality = margins == 0
    # SLSQP stops at an equality that follows from the others.
    independent: list[int] = []
    for index in np.flatnonzero(is_equality).tolist():
        rows = [*independent, index]
        if np.linalg.matrix_rank(jacobian[rows] / norms[rows, None], 1e-5) == len(rows):
            independent = rows
    constraints = [
        {
            "type": kind,
            "fun": lambda x, own=own: (-linearized(x.tobytes())[0] / norms - margins)[own],
            "jac": lambda x, own=own: (-linearized(x.tobytes())[1] / norms[:, None])[own],
        }
        for kind, own in (("eq", independent), ("ineq", np.flatnonzero(~is_equality).tolist()))
        if own
    ]
    with warnings.catch_warnings(action="ignore"):  # of steps that rounding takes past a bound
        result = minimize(
            lambda x: (np.square(x - start).sum() / 2, x - start),
            start,
            jac=True,
            method="SLSQP",
            bounds=[(0, 1)] * len(columns),
            constraints=constraints,
            options={"maxiter": _MAX_ITERATIONS, "ftol": 1e-13},
        )
    return placed(np.nan_to_num(result.x, nan=0.5).clip(0, 1))


def _with_levels_chosen(rules: Rules, row: Floats) -> Floats | None:
    """The least sum of distances that meets the separable rules. None if nothing can meet them."""
    from ortools.linear_solver import pywraplp

    solver, separation = pywraplp.Solver.CreateSolver("SCIP"), rules.separation
    solver.SetSolverSpecificParametersAsString(
        f"limits/totalnodes = {_MAX_NODES}\nlimits/stallnodes = 50\nmisc/catchctrlc = FALSE\n"
        "separating/maxroundsroot = 3"
    )
    ends = np.where(rules.is_continuous, 1, rules.sizes - 1)
    # A place within a level's cell tells which neighbour is the nearer.
    targets = rules.positions(row) + ((row - rules.snap(row)) * rules.sizes).clip(-0.5, 0.5)
    positions, objective = [], solver.Objective()
    for end, target, is_continuous in zip(ends, targets, rules.is_continuous, strict=True):
        positions.append(position := solver.Var(0, end, not is_continuous, ""))
        distance = solver.NumVar(0, solver.infinity(), "")
        target = float(np.clip(target, 0, end))
        solver.Add(distance >= position - target)
        solver.Add(distance >= target - position)
        objective.SetCoefficient(distance, float(np.clip(ends.max() / (end or 1), 1, 1e6)))
    picks = {place: [solver.BoolVar("") for _ in x.T] for place, x in separation.tables.items()}
    for place, own in picks.items():
        solver.Add(solver.Sum(own) == 1)
        solver.Add(solver.Sum([index * x for index, x in enumerate(own)]) == positions[place])
    variables = [*positions, *(x for own in picks.values() for x in own)]
    matrix = np.hstack([separation.slopes, *separation.tables.values()])
    for each, factors, offset in zip(
        separation.comparisons, matrix, separation.offsets, strict=True
    ):
        if len(used := np.flatnonzero(np.abs(factors) > 1e-9 * np.abs(factors).max())):
            unit = np.median(np.abs(factors[used]))
            high = -offset / unit - (1e-5 * max(1, abs(offset / unit)) if each.sign == "<" else 0)
            constraint = solver.Constraint(high if each.sign == "==" else -solver.infinity(), high)
            for index in used:
                constraint.SetCoefficient(variables[index], factors[index] / unit)
    status = solver.Solve()
    if status not in (solver.OPTIMAL, solver.FEASIBLE):
        return None if status == solver.INFEASIBLE else rules.snap(row)
    found = np.array([position.solution_value() for position in positions])
    return rules.units(np.where(rules.is_continuous, found.clip(0, 1), found.round()))


def _annealed(rules: Rules, start: Floats, rng: Generator) -> Floats | None:
    """Half of the chains begin at random, and each has its own temperature."""
    units = np.vstack([np.tile(start, (_CHAINS // 2, 1)), rng.random((_CHAINS // 2, len(start)))])
    violations = rules.violations(units)
    temperatures = 10 ** rng.uniform(-2, 0.3, _CHAINS)
    for step in range(1, _ANNEALING_STEPS + 1):
        dependents = Dependents(rules, rng)
        new = dependents.solved(moved(rules, units, dependents.free, units, rng).clip(0, 1))
        reached = rules.violations(new)
        if len(found := new[reached == 0]):
            return np.asarray(found[np.square(found - start).sum(axis=1).argmin()])
        is_accepted = reached <= violations * np.exp(temperatures * rng.exponential(size=_CHAINS))
        units[is_accepted], violations[is_accepted] = new[is_accepted], reached[is_accepted]
        if step % 50 == 0:  # the worse half starts again from the better, and SLSQP has a try
            better, worse = np.split(np.argsort(violations, kind="stable"), 2)
            units[worse], violations[worse] = units[better], violations[better]
            if rules.holds((best := _with_continuous_moved(rules, units[better[0]]))[None])[0]:
                return best
    return None
