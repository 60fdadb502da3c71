"""Explains a design by the models behind `predict`: its sensitivities, and the price of each spec.

A sensitivity is the derivative of the posterior mean, and its interval is the posterior's, widened.

The least easing is the solution of an elastic program. With e the excess of a quantity over its
bound, as a share of the bound, and the model's mean m and deviation d of e in each corner:

    minimise Σ wᵢ sᵢ over the design x and the slacks s ≥ 0, such that mᵢ(x) + κ dᵢ(x) ≤ sᵢ

The sum eases few specs, as any L1 norm does. Large weights w hold specs as they are. The term κ d
keeps the search from the model's own errors. SLSQP solves it near each of the nearest misses.

From a feasible design, the same program minimises the objective. The gain from easing a spec is its
Lagrange multiplier there, which non-negative least squares finds from the model's gradients.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize, nnls

from simscout.problem.explanation import (
    BindingSpec,
    Bound,
    EasedSpec,
    Easing,
    Explanation,
    Sensitivity,
    Slope,
    moved_bound,
    with_bounds,
)
from simscout.problem.goals.expression import Expression, Name
from simscout.problem.goals.goals import Limit
from simscout.problem.goals.scope import flat_name
from simscout.problem.goals.statistics import split_maximum
from simscout.server.methods.bayesopt.prediction import fit_predictor
from simscout.server.methods.history import History
from simscout.server.models.cube import Flags, Floats, Indices
from simscout.server.models.formula import compute, inputs_of
from simscout.server.models.predictor import DRAWS, MetricPredictor
from simscout.server.models.transforms import InputTransform

_CAUTION = 0.6
"""κ over the root of the dimension. In more directions, a search finds larger errors."""
_RADIUS = 0.15
"""How far the search goes from a trial along each feature."""
_STARTS = 3
_DRAWS = 16
_HELD_WEIGHT = 100.0
_TOLERANCE = 1e-4
_CORNERS_KEPT = 6
"""Of each bound, the search follows only the corners that are worst at its start."""
_MAX_ALTERNATIVES = 6
_MAX_FREE = 60
"""With more parameters, the search moves only the most influential ones."""
_STEP, _DIFFERENCE = 0.01, 1e-4
_SLOPE_INFLATION = 2.5
"""Metrics are less smooth than the kernel. With this, 95% of the intervals hold the finite
difference on the tuning circuits of benchmarks/explain.py."""
_TRIED_SHARE = 0.02
_TIGHT = 0.003
_LEAST_MULTIPLIER = 0.005


@dataclass(frozen=True)
class _Side:
    """One bound of one comparison in a requirement. It has a limit for each corner."""

    requirement: int
    sign: int
    """1 for an upper bound."""
    limits: list[int]


@dataclass(frozen=True)
class _Part:
    """An excess of `(sign * quantity - bound) / scale`. A side's is the largest of its parts'."""

    side: int
    quantity: Expression
    sign: int
    bound: float
    scale: float
    corner: str


def explain(
    history: History,
    ids: Sequence[int],
    row: int,
    learnt: Indices,
    metrics: Mapping[str, Floats],
    shown: Collection[str],
    blocked_by: Collection[str],
    is_feasible: bool,
) -> Explanation:
    """For the history's `row`. `metrics` holds each metric's values in the rows `learnt`.

    `is_feasible` says whether the study has a feasible design.
    """
    program = _Program(history, learnt, metrics, row if is_feasible else None)
    features = program.inputs.features(history.points[[row]])[0]
    sensitivities = list(_sensitivities(program, row, features, shown or metrics))
    if not is_feasible and program.sides:
        return Explanation(ids[row], sensitivities, program.easings(ids, blocked_by))
    return Explanation(ids[row], sensitivities, [], program.binding(row) if program.costs else [])


class _Program:
    def __init__(
        self, history: History, learnt: Indices, metrics: Mapping[str, Floats], optimum: int | None
    ) -> None:
        self.history, self.problem = history, history.problem
        self.inputs = InputTransform(history.cube)
        self._readable = {*self.inputs.names, *metrics, *self.problem.scope.measured}
        self._readable -= self.problem.scope.derived.keys()
        self._wholes: dict[str, Floats] = {}
        self._scales = _scales(history)
        self.sides = list(self._sides())
        self.parts = [part for n, x in enumerate(self.sides) for part in self._parts(n, x)]
        self.costs = [] if optimum is None else list(self._costs(optimum))
        self._is_easable = np.array([self._limit(x).needs_simulation for x in self.sides], bool)
        wholes = {name: values[learnt] for name, values in self._wholes.items()}
        self.predictor: MetricPredictor = fit_predictor(history, learnt, {**metrics, **wholes})
        self.places = {
            name: (quantity, corner)
            for quantity in self.predictor.quantities
            for corner, name in enumerate(quantity.names)
            if not math.isnan(quantity.inflation)
        }
        """For each metric that has a model."""
        half = np.random.default_rng(0).normal(size=(len(self.places), _DRAWS // 2))
        half /= np.sqrt(np.mean(half**2, axis=1, keepdims=True))
        self._z_scores = dict(zip(self.places, np.hstack([half, -half]), strict=True))

    def easings(self, ids: Sequence[int], blocked_by: Collection[str]) -> list[Easing]:
        """The least of all, and then the least of only the blocking specs, and of single ones."""
        requirements, owners = self.problem.requirements, [x.requirement for x in self.sides]
        observed = np.where(self._is_easable, self._observed_excess().clip(0), 0)
        is_complete = ~np.isnan(observed).any(axis=1) & self.history.measured
        is_complete &= ~np.isnan(self.history.quantities).any(axis=1)
        # A run that was left out may have failed, so such designs come after the complete ones.
        order = np.lexsort([np.nansum(observed, axis=1), ~is_complete, ~self.history.measured])
        missed = np.flatnonzero(np.nansum(observed[order[: 10 * _STARTS]], axis=0))
        blocking = {n for n, spec in enumerate(requirements) if spec.text in blocked_by}
        singles = [{n} for n in dict.fromkeys([*sorted(blocking), *(owners[n] for n in missed)])]
        choices = [set(owners), *[blocking] * (len(blocking) > 1), *singles[:_MAX_ALTERNATIVES]]

        found: dict[frozenset[str], Easing] = {}
        for choice in choices:
            is_eased = np.isin(owners, list(choice)) & self._is_easable
            weights = np.where(is_eased, 1, _HELD_WEIGHT)
            rows = np.lexsort([np.nan_to_num(observed) @ weights, ~is_complete])
            rows = rows[self.history.measured[rows]][: 1 if found else _STARTS]
            candidates = [
                (observed[x], self.history.points[x], ids[x]) for x in rows if is_complete[x]
            ]
            for row in rows:
                point = self._search(row, weights, np.zeros(len(weights)))
                if self.history.cube.allows(point[None])[0]:
                    excess = self._excess_of_sides(self.inputs.features(point[None]))
                    candidates.append((np.where(excess <= _TOLERANCE, 0, excess), point, 0))
            allowed = [
                x for x in candidates if not x[0][~is_eased].any() and np.isfinite(x[0]).all()
            ]
            if allowed:
                excess, point, trial = min(allowed, key=lambda candidate: candidate[0].sum())
                easing = Easing(self._eased(excess), self.history.cube.to_point(point), trial)
                key = frozenset(spec.spec for spec in easing.specs)
                found[key] = min(found.get(key, easing), easing, key=lambda x: x.total)
        least = sorted(found.values(), key=lambda easing: easing.total)
        return least if least and least[0].specs else least[:1]

    def binding(self, row: int) -> list[BindingSpec]:
        # The design itself is feasible, whatever the model doubts.
        given = np.nan_to_num(self._excess_of_sides(self._features(row))).clip(0)
        point = self._search(row, np.full(len(given), _HELD_WEIGHT), given, self.costs)
        features = self.inputs.features(point[None])
        excess = self._excess(features, self.parts)[:, 0]
        tight = [
            x for x, own in zip(self.parts, excess, strict=True) if own > given[x.side] - _TIGHT
        ]
        free = np.flatnonzero(self.free(row) & (self.inputs.level_gaps == 0))
        cost = self._worst(features[0], self.costs)[:1]
        if not (tight and cost and len(free)):
            return []
        steps = _DIFFERENCE * np.eye(features.shape[1])[free]
        values = self._excess(np.vstack([features, features + steps]), [*cost, *tight], caution=0)
        gradients = np.nan_to_num(values[:, 1:] - values[:, :1]) / _DIFFERENCE
        at_ends = np.diag(1.0 * (features[0, free] > 1 - _TIGHT) - (features[0, free] < _TIGHT))
        multipliers = nnls(np.vstack([gradients[1:], at_ends]).T, -gradients[0])[0]
        by_side = np.bincount([x.side for x in tight], multipliers[: len(tight)], len(self.sides))
        owners, found = np.array([side.requirement for side in self.sides]), []
        for requirement in np.unique(owners):
            is_eased = (owners == requirement) & self._is_easable & (by_side > _LEAST_MULTIPLIER)
            if is_eased.any():
                gain = _TRIED_SHARE * by_side[is_eased].sum() * cost[0].scale
                found.append(BindingSpec(self._eased(_TRIED_SHARE * is_eased)[0], float(gain)))
        return sorted(found, key=lambda spec: -spec.gain)

    def worst_corners(self, features: Floats) -> dict[str, str]:
        """For each metric of the goal, the corner in which it is nearest to a bound, or worst."""
        corners: dict[str, str] = {}
        for parts in self.parts, self.costs:
            excess = np.nan_to_num(self._excess(features[None], parts, 0)[:, 0], nan=-np.inf)
            for index in np.argsort(-excess, kind="stable"):
                for name in self.problem.scope.names_behind([parts[index].quantity]):
                    corner, bare = self.problem.place_of(name)
                    corners.setdefault(bare, corner)
        return corners

    def evaluate(self, quantity: Expression, values: dict[str, Floats]) -> Floats:
        """NaN if a metric behind it has no model."""
        with np.errstate(all="ignore"):
            try:
                return compute(quantity, values, self.problem.scope.derived)
            except KeyError:
                return np.array(math.nan)

    def modelled_behind(self, quantities: Sequence[Expression]) -> list[str]:
        derived = self.problem.scope.derived
        behind = {x for quantity in quantities for x in inputs_of(quantity, derived) or ()}
        names = {name for quantity in quantities for name in quantity.names}
        return [name for name in self.places if name in behind or name in names]

    def _search(
        self, row: int, weights: Floats, allowed: Floats, costs: Sequence[_Part] = ()
    ) -> Floats:
        """A point of the cube near the row. Discrete parameters are rounded, and then fixed."""
        start = self._features(row)[0]
        is_free = self.free(row)
        features = self._solve(start, is_free, weights, allowed, costs)
        if (is_discrete := is_free & (self.inputs.level_gaps > 0)).any():
            features = self.inputs.snap(features[None])[0]
            features = self._solve(features, is_free & ~is_discrete, weights, allowed, costs)
        return np.asarray(self.history.cube.snap(self.inputs.to_cube(features)[None])[0])

    def free(self, row: int) -> Flags:
        """The features of the numeric parameters that are active there."""
        cube, names = self.history.cube, self.inputs.names
        is_active = cube.is_active(self.history.points[[row]])[0][~cube.categorical]
        is_free = np.zeros(self.inputs.width, dtype=bool)
        is_free[: len(names)] = is_active & ~cube.is_selector[~cube.categorical]
        is_free[: len(names)] &= np.isin(names, list(cube.columns))
        return is_free

    def _solve(
        self,
        start: Floats,
        is_free: Flags,
        weights: Floats,
        allowed: Floats,
        costs: Sequence[_Part],
    ) -> Floats:
        """The variables are the steps in units of `_RADIUS`, the slacks, and the cost."""
        parts = self._worst(start, [*self.parts, *costs])
        free = np.flatnonzero(is_free)
        if not parts or not len(free):
            return start
        if len(free) > _MAX_FREE:
            moved = self._excess(start + _DIFFERENCE * np.eye(len(start))[free], parts)
            effects = np.abs(moved - self._excess(start[None], parts)).sum(axis=0)
            free = free[np.argsort(-effects)[:_MAX_FREE]]
        steps, sides = np.eye(len(start))[free], np.array([part.side for part in parts])
        picks = np.eye(len(weights) + 1)[sides]  # a cost's side is -1
        offsets = np.append(allowed, 0)[sides]
        linear = np.concatenate([np.zeros(len(free)), weights, [1]])

        def room(variables: Floats) -> Floats:
            features = start + _RADIUS * variables[: len(free)] @ steps
            excess = np.nan_to_num(self._excess(features[None], parts)[:, 0], nan=1e3)
            return np.asarray(picks @ variables[len(free) :] + offsets - excess)

        def gradients(variables: Floats) -> Floats:
            features = start + _RADIUS * variables[: len(free)] @ steps
            excess = self._excess(np.vstack([features, features + _DIFFERENCE * steps]), parts)
            slopes = np.nan_to_num(excess[:, 1:] - excess[:, :1]) * _RADIUS / _DIFFERENCE
            return np.hstack([-slopes, picks])

        def with_least_slacks(variables: Floats) -> Floats:
            variables = np.append(variables[: len(free)], np.zeros(len(weights) + 1))
            needed = np.append(np.zeros(len(weights)), -np.inf if costs else 0)
            np.maximum.at(needed, sides, -room(variables))
            return np.append(variables[: len(free)], needed)

        first = with_least_slacks(np.zeros(len(free)))
        ranges = [
            (max(-x / _RADIUS, -1), min((1 - x) / _RADIUS, 1)) for x in start[free].clip(0, 1)
        ]
        result = minimize(
            lambda variables: linear @ variables,
            first,
            jac=lambda _: linear,
            method="SLSQP",
            bounds=[*ranges, *[(0, None)] * len(weights), (None, None) if costs else (0, 0)],
            constraints={"type": "ineq", "fun": room, "jac": gradients},
            options={"maxiter": 60, "ftol": 1e-6},
        )
        last = with_least_slacks(result.x) if np.isfinite(result.x).all() else first
        best = min(first, last, key=lambda variables: float(linear @ variables))
        return np.asarray(start + _RADIUS * best[: len(free)] @ steps)

    def _worst(self, features: Floats, parts: Sequence[_Part]) -> list[_Part]:
        excess, kept = self._excess(features[None], parts)[:, 0], defaultdict(list)
        for index in np.argsort(-excess):
            if np.isfinite(excess[index]):
                kept[parts[index].side].append(parts[index])
        return [part for own in kept.values() for part in own[:_CORNERS_KEPT]]

    def _excess(
        self, features: Floats, parts: Sequence[_Part], caution: float | None = None
    ) -> Floats:
        """A row for each part, and a column for each point."""
        if caution is None:
            caution = _CAUTION * math.sqrt(min(len(self.inputs.names), _MAX_FREE))
        values = dict(
            zip(self.inputs.names, self.inputs.values(features).T[..., None], strict=True)
        )
        for name in self.modelled_behind([part.quantity for part in parts]):
            quantity, corner = self.places[name]
            conditions = np.tile(quantity.conditions[corner], (len(features), 1))
            means, variances = quantity.model.posterior(np.hstack([features, conditions]))
            offsets = (
                quantity.inflation * np.sqrt(variances.clip(0))[:, None] * self._z_scores[name]
            )
            values[name] = quantity.model.transform.inverse(means[:, None] + offsets)
        excess = np.empty((len(parts), len(features)))
        for row, part in zip(excess, parts, strict=True):
            draws = np.broadcast_to(self.evaluate(part.quantity, values), (len(features), _DRAWS))
            with np.errstate(all="ignore"):
                cautious = part.sign * draws.mean(axis=1) + caution * draws.std(axis=1)
            row[:] = (cautious - part.bound) / part.scale
        return excess

    def _excess_of_sides(self, features: Floats) -> Floats:
        """For one point. NaN where a metric has no model."""
        excess = np.full(len(self.sides), -np.inf)
        with np.errstate(invalid="ignore"):
            sides = np.array([x.side for x in self.parts], dtype=int)
            np.maximum.at(excess, sides, self._excess(features, self.parts)[:, 0])
        return excess

    def _observed_excess(self) -> Floats:
        """A row for each trial and a column for each side, over the corners that were run."""
        columns = []
        for side in self.sides:
            bounds, scales = np.array([self._bound(side, index) for index in side.limits]).T
            excess = (side.sign * self.history.quantities[:, side.limits] - bounds) / scales
            columns.append(np.fmax.reduce(excess, axis=1))
        return np.column_stack(columns)

    def _eased(self, excess: Floats) -> list[EasedSpec]:
        shares: dict[int, float] = defaultdict(float)
        bounds: dict[int, dict[Bound, float]] = defaultdict(dict)
        for side, share in zip(self.sides, excess.tolist(), strict=True):
            if share > 0:
                limit, scale = self._limit(side), self._scales[side.limits[0]]
                olds = {_end(self.problem.limits[index], side.sign) for index in side.limits}
                old = olds.pop() if len(olds) == 1 and not limit.is_slack else math.nan
                new = moved_bound(_end(limit, side.sign), side.sign * share * scale)
                bounds[side.requirement][side.sign, old] = new
                shares[side.requirement] += abs(new - _end(limit, side.sign)) / scale
        texts = {number: self.problem.requirements[number].text for number in shares}
        return [EasedSpec(x, with_bounds(x, bounds[n]), shares[n]) for n, x in texts.items()]

    def _features(self, row: int) -> Floats:
        return self.inputs.features(self.history.points[[row]])

    def _limit(self, side: _Side) -> Limit:
        return self.problem.limits[side.limits[0]]

    def _bound(self, side: _Side, index: int) -> tuple[float, float]:
        """With its scale. On a noisy simulator it is as tight as a confirmation needs."""
        limit, margins = self.problem.limits[index], self.history.safety_margins
        margin = 0 if margins is None else margins[index]
        if not limit.needs_simulation:  # or the solver's own tolerance would break it
            margin = _TOLERANCE / 10 * self._scales[index]
        return side.sign * _end(limit, side.sign) - margin, self._scales[index]

    def _sides(self) -> Iterator[_Side]:
        groups = defaultdict(list)
        for index, (limit, group) in enumerate(
            zip(self.problem.limits, self.problem.limit_groups, strict=True)
        ):
            is_known = limit.needs_simulation or self._is_arithmetic(limit.quantity)
            for sign in -1, 1:
                if is_known and math.isfinite(_end(limit, sign)):
                    groups[group, sign].append(index)
        return (_Side(group[0], sign, limits) for (group, sign), limits in groups.items())

    def _parts(self, number: int, side: _Side) -> Iterator[_Part]:
        for index in side.limits:
            limit = self.problem.limits[index]
            name = flat_name(limit.corner, f"limit {self.problem.limit_groups[index]}")
            for part in self._split(
                limit.quantity, side.sign, name, self.history.quantities[:, index]
            ):
                yield _Part(number, *part, *self._bound(side, index), limit.corner)

    def _costs(self, row: int) -> Iterator[_Part]:
        """The first objective's, as a share of its value in that row."""
        if self.problem.objectives:
            costs = self.history.costs[:, 0]
            scale = np.nan_to_num(abs(costs[row])) or 1.0
            for part in self._split(self.problem.objectives[0].cost, 1, "objective 0", costs):
                yield _Part(-1, *part, 0, float(scale), "")

    def _split(
        self, quantity: Expression, sign: int, name: str, values: Floats
    ) -> list[tuple[Expression, int]]:
        """A formula with steps, logic or text is modelled as a whole, under that name."""
        if self._is_arithmetic(quantity):
            return list(split_maximum(quantity, sign, self.problem.scope.derived))
        self._wholes[name] = values
        return [(Name(name), sign)]

    def _is_arithmetic(self, quantity: Expression) -> bool:
        inputs = inputs_of(quantity, self.problem.scope.derived)
        return inputs is not None and inputs <= self._readable


def _scales(history: History) -> list[float]:
    """Each limit's. A bound of 0 has no size, so its quantity's deviation stands in."""
    problem, columns = history.problem, defaultdict(list)
    for index, limit in enumerate(problem.limits):
        if not limit.is_slack and {abs(limit.low), abs(limit.high)} <= {0, math.inf}:
            columns[problem.limit_groups[index]].append(index)
    scales = [limit.scale for limit in problem.limits]
    for own in columns.values():
        values = history.quantities[:, own]
        if len(values := values[np.isfinite(values)]):
            for index in own:
                scales[index] = float(values.std() or abs(values[0]) or 1)
    return scales


def _end(limit: Limit, sign: int) -> float:
    return limit.high if sign > 0 else limit.low


def _sensitivities(
    program: _Program, row: int, features: Floats, shown: Collection[str]
) -> Iterator[Sensitivity]:
    """The goal's metrics come first."""
    inputs, free = program.inputs, np.flatnonzero(program.free(row))
    steps = _STEP * np.eye(len(features))[free]
    ends = np.stack([features - steps, features + steps])
    parameters = inputs.values(ends)
    widths = (parameters[1] - parameters[0])[np.arange(len(free)), free]
    sizes = _STEP * inputs.typical_sizes(features)[free]

    worst, names = program.worst_corners(features), {}
    nominal = next(iter(program.problem.corners), "")
    wanted = {program.problem.place_of(name)[1].lower() for name in shown}
    for name in program.predictor.names:
        corner, bare = program.problem.place_of(name)
        if corner in ("", worst.get(bare, nominal)) and bare.lower() in wanted:
            names[bare] = name
    for bare in sorted(names, key=lambda bare: bare not in worst):
        values = dict(zip(inputs.names, np.moveaxis(parameters, -1, 0)[..., None], strict=True))
        centre = dict(zip(inputs.names, inputs.values(features), strict=True))
        quantity = Name(names[bare])
        for name in program.modelled_behind([quantity]):
            values[name], centre[name] = _draws_at_ends(program, name, ends, features)
        shape = 2, len(free), DRAWS
        low, high = np.broadcast_to(program.evaluate(quantity, values), shape)
        quantiles = np.quantile((high - low) / widths[:, None], [0.5, 0.025, 0.975], axis=1).T
        slopes = [
            Slope(inputs.names[axis], float(size), *own.tolist())
            for axis, size, own in zip(free, sizes, quantiles, strict=True)
            if np.isfinite(own).all()
        ]
        if math.isfinite(value := program.evaluate(quantity, centre).item()):
            slopes.sort(key=lambda slope: -abs(slope.value * slope.step))
            yield Sensitivity(bare, program.problem.place_of(quantity.name)[0], value, slopes)


def _draws_at_ends(
    program: _Program, name: str, ends: Floats, features: Floats
) -> tuple[Floats, Floats]:
    """Draws whose difference between the ends is the posterior's, and the design's median."""
    quantity, corner = program.places[name]
    model, conditions = quantity.model, quantity.conditions[corner]
    # A point's variance includes the noise, and its covariance with a copy of itself does not.
    points = np.stack([ends[0], ends[1], ends[0], ends[1]], axis=1)
    points = np.dstack([points, np.broadcast_to(conditions, (*points.shape[:2], len(conditions)))])
    means, covariances = model.joint_posterior(points)
    variances = covariances[:, 0, 2] + covariances[:, 1, 3] - 2 * covariances[:, 0, 1]
    deviations = _SLOPE_INFLATION * quantity.inflation * np.sqrt(variances.clip(0))
    halves = deviations[:, None] * quantity.z_scores[corner] / 2
    draws = np.stack([means[:, :1] - halves, means[:, 1:2] + halves])
    median = model.mean(np.append(features, conditions)[None])
    return model.transform.inverse(draws), model.transform.inverse(median)
