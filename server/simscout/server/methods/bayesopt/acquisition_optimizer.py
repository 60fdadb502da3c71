"""Maximising the acquisition function in the trust region, by multi-start Gauss-Newton ascent.

Near a constrained optimum the posterior is so sharp that the acquisition is a narrow ridge, on
which first-order methods stall. So each ascent starts on a smoothed acquisition, and reduces the
smoothing at each step. Ordered levels are relaxed and then rounded; categories are only sampled.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from simscout.server.methods.bayesopt import trust_region
from simscout.server.methods.bayesopt.acquisition import LogConstrainedEI, build_acquisition
from simscout.server.methods.bayesopt.incumbents import Incumbents, local_upper_bounds
from simscout.server.methods.bayesopt.search_space import SearchSpace
from simscout.server.methods.bayesopt.surrogate import Surrogate
from simscout.server.models.cube import Flags, Floats, Indices
from simscout.server.models.gp.regression import Posterior
from simscout.server.models.subsets import local_subset
from simscout.server.models.transforms import InputTransform

_RAW_SAMPLES = 200
_SAMPLES_AT_EXTREMES = 80
"""Raw samples kept for the best point in each objective, however large the Pareto front grows."""
_MAX_CENTRES = 80
_ROUNDINGS, _NEIGHBOURS = 12, 4
_WALK_ROUNDS, _WALKERS = 3, 120
_WIDE_SMOOTHING, _NARROW_SMOOTHING = 0.02, 0.002
"""Distances in the features. A term's gradient norm turns one into a standard deviation."""
_TIGHT_SPREAD = 0.002
_RELAXATION_DISTANCE = 0.22
"""Until a design is feasible, bounds farther off than this are moved closer. Otherwise only high
variance could make them probable, and the search would go wherever that is greatest."""
_DUPLICATE_DISTANCE = 1e-7

_MAX_STEPS = 18
_FIRST_DAMPING = 16.0
_LARGE_GAIN = 3.0
"""While a step predicts this gain, the smoothing falls slowly."""
_TOLERANCE = 0.05


def optimize_acquisition(
    surrogate: Surrogate,
    space: SearchSpace,
    is_fixed: Flags,
    incumbents: Incumbents,
    scale: float,
    tried: Floats,
    rng: Generator,
) -> tuple[Floats, bool]:
    """The features of the best local optimum that is allowed and not `tried`, or else the best.

    Also says whether any was untried. Features that are fixed keep an incumbent's values.
    """
    inputs = surrogate.terms.inputs
    if incumbents.costs is None:
        phase = trust_region.FEASIBILITY
    elif incumbents.cost_scales is None:
        phase = trust_region.SINGLE_OBJECTIVE
    else:
        phase = trust_region.MULTI_OBJECTIVE
    optima = _MultiStart(
        inputs, space, is_fixed, surrogate, incumbents, phase, scale, rng
    ).local_optima()
    distances = np.abs(optima[:, None] - tried).max(axis=2).min(axis=1, initial=1)
    untried = optima[distances > _DUPLICATE_DISTANCE]
    allowed = (each for each in untried if inputs.cube.allows(inputs.to_cube(each)[None])[0])
    # An ascent ends only close to the equalities, and repair takes the last step.
    best = next(iter(untried) if space.has_equalities else allowed, optima[0])
    return np.asarray(best), bool(len(untried))


@dataclass(frozen=True)
class _MultiStart:
    inputs: InputTransform
    space: SearchSpace
    is_fixed: Flags
    surrogate: Surrogate
    incumbents: Incumbents
    phase: trust_region.PhaseSettings
    scale: float  # multiplies the size of the trust region
    rng: Generator

    def local_optima(self) -> Floats:
        """The features of some local optima, best first, with discrete parameters rounded."""
        acquisition, samples = self._raw_samples()
        first = acquisition[np.zeros(1, dtype=np.intp)]
        at_centre = first.margins(first.centres, with_gradients=True)
        if self.phase is trust_region.FEASIBILITY:
            acquisition = acquisition.relaxed(self.scale * _RELAXATION_DISTANCE, at_centre)
        smoothing = _NARROW_SMOOTHING * at_centre.gradient_norms
        values = acquisition.evaluate(samples, acquisition.margins(samples), smoothing).values
        chosen = self._choose_starts(acquisition, values)
        acquisition, starts = acquisition[chosen], samples[chosen]
        # A third of the searches start beside their centres, half of those with wide smoothing.
        centre_starts = len(starts) // 3
        starts[:centre_starts] = self._jittered(acquisition.centres[:centre_starts])
        smoothing = np.full(len(starts), _NARROW_SMOOTHING)
        smoothing[:centre_starts:2] = _WIDE_SMOOTHING
        optima, values = self._ascend(acquisition, starts, self.inputs.is_ordered, smoothing)
        if self.space.ties_levels:
            optima, values = self._round_within_rules(acquisition, optima, values)
        elif len(self._discrete):
            optima, values = self._round(acquisition, optima, values)
        return self.space.at_rest(optima)[np.argsort(-values, kind="stable")]

    def _raw_samples(self) -> tuple[LogConstrainedEI, Floats]:
        """Gaussian steps, up to the radius, from incumbents or from between a front's members."""
        incumbents, rng, inputs = self.incumbents, self.rng, self.inputs
        origin = self.surrogate.model.origin[: inputs.width]
        members = rng.choice(local_subset(incumbents.features, origin, _MAX_CENTRES), _RAW_SAMPLES)
        centres = sample_means = incumbents.features[members]
        front, cost_scales = incumbents.costs, incumbents.cost_scales
        costs = None if front is None else front[members]
        spreads = 10 ** rng.uniform(-2, 0, (_RAW_SAMPLES, 1))
        if front is not None and cost_scales is not None:
            extremes = members[front[members].argmin(axis=0)]
            # Each extreme comes twice in a row: once for a tight spread, and once for a random one.
            members[:_SAMPLES_AT_EXTREMES] = np.resize(extremes.repeat(2), _SAMPLES_AT_EXTREMES)
            costs, members, adjacent = local_upper_bounds(front, cost_scales, members, rng)
            centres = incumbents.features[members]
            fractions = rng.uniform(0, 0.6, (_RAW_SAMPLES, 1)) * inputs.is_ordered
            sample_means = centres + fractions * (incumbents.features[adjacent] - centres)
            spreads[::2] = _TIGHT_SPREAD
        moves = spreads * self._radii * rng.normal(size=sample_means.shape) * inputs.is_ordered
        samples = np.clip(sample_means + moves, *self._box(centres))
        categories = inputs.cube.one_hot
        for columns in categories:
            changed = np.flatnonzero(rng.random(_RAW_SAMPLES) < 1 / (1 + len(categories)))
            picks = rng.integers(len(columns), size=len(changed))
            samples[changed[:, None], columns] = np.eye(len(columns))[picks]
        if self.space.has_conditions:
            samples = self.space.at_rest(np.where(self.is_fixed, centres, samples))
        samples = self.space.retract(samples, *self._bounds(centres, samples, inputs.is_ordered))[0]
        weights = 1 / np.maximum(self.scale * self.phase.proximal_length, inputs.level_gaps) ** 2
        ucb_beta = self.phase.ucb_beta
        return build_acquisition(self.surrogate, centres, costs, ucb_beta, weights), samples

    def _choose_starts(self, acquisition: LogConstrainedEI, values: Floats) -> Indices:
        """Half are random. Half are the best samples, those with distinct cost bounds first."""
        count = self.phase.starts
        order = np.argsort(-values, kind="stable")
        distinct = np.unique(acquisition.bounds[:, order], axis=1, return_index=True)[1]
        order = np.append(order[np.sort(distinct)], np.delete(order, distinct))
        return np.append(self.rng.integers(len(order), size=count // 2), order[: count // 2])

    def _round(
        self, acquisition: LogConstrainedEI, optima: Floats, values: Floats
    ) -> tuple[Floats, Floats]:
        """Round the best optima at random, and optimise the continuous parameters again."""
        rng, discrete = self.rng, self._discrete
        ranks = np.minimum(rng.geometric(0.5, _ROUNDINGS + _NEIGHBOURS), len(optima)) - 1
        ranks[0] = 0
        chosen = np.argsort(-values, kind="stable")[ranks]
        acquisition, starts = acquisition[chosen], optima[chosen]
        sizes = np.sqrt(np.linspace(0, 1, _ROUNDINGS)) * min(0.8, 0.35 + 1 / len(discrete))
        shifts = np.append(sizes, np.zeros(_NEIGHBOURS))[:, None]
        shifts = shifts * rng.uniform(-1, 1, starts.shape)
        # Rounding can spoil every optimum, so the centre's levels and their neighbours compete too.
        starts[_ROUNDINGS:] = self._jittered(acquisition.centres[_ROUNDINGS:])
        for count, shift in enumerate(shifts[_ROUNDINGS:]):
            moved = rng.permutation(discrete)[: (count + 1) // 2]
            shift[moved] = rng.choice([-1, 1], len(moved))
        return self._ascend_between_levels(
            acquisition, self.inputs.snap(starts, shifts * ~self.is_fixed)
        )

    def _round_within_rules(
        self, acquisition: LogConstrainedEI, optima: Floats, values: Floats
    ) -> tuple[Floats, Floats]:
        """Search the allowed neighbours of the best optima and of their centres, best first."""
        inputs, space, rng = self.inputs, self.space, self.rng
        owners = np.argsort(-values, kind="stable")[[0, 0, 1]]
        rows = space.nearest_allowed(
            np.vstack([acquisition.centres[owners[0]], optima[owners[1:]]]), rng
        )
        for _ in range(_WALK_ROUNDS):
            parents = np.arange(_WALKERS) % min(len(rows), 3)
            rows = np.vstack([space.cube.snap(rows), space.neighbours(rows[parents], rng)])
            owners, features = np.append(owners, owners[parents]), inputs.features(rows)
            own = acquisition[owners]
            margins = own.margins(features, with_gradients=True)
            scores = own.evaluate(
                features, margins, _NARROW_SMOOTHING * margins.gradient_norms
            ).values
            scores[(np.abs(features - own.centres)[:, self.is_fixed] > 1e-9).any(axis=1)] = -np.inf
            order = np.argsort(-scores, kind="stable")[: max(np.isfinite(scores).sum(), 1)]
            distinct = np.unique(
                features[order][:, inputs.level_gaps > 0], axis=0, return_index=True
            )
            kept = order[np.sort(distinct[1])[: _ROUNDINGS + _NEIGHBOURS]]
            rows, owners = rows[kept], owners[kept]
        return self._ascend_between_levels(
            acquisition[owners], self._jittered(inputs.features(rows))
        )

    def _ascend_between_levels(
        self, acquisition: LogConstrainedEI, starts: Floats
    ) -> tuple[Floats, Floats]:
        is_free = self.inputs.level_gaps == 0
        return self._ascend(acquisition, starts, is_free, np.full(len(starts), _NARROW_SMOOTHING))

    def _ascend(
        self, acquisition: LogConstrainedEI, starts: Floats, is_free: Flags, smoothing: Floats
    ) -> tuple[Floats, Floats]:
        starts = self.space.at_rest(starts)
        lows, highs = self._bounds(acquisition.centres, starts, is_free)
        starts = np.clip(starts, lows, highs)
        return _gauss_newton(acquisition, self.space, starts, lows, highs, smoothing)

    def _bounds(self, centres: Floats, starts: Floats, is_free: Flags) -> tuple[Floats, Floats]:
        """The trust region, closed to a point along the features that may not move."""
        is_free = is_free & ~self.is_fixed & self.space.is_active(starts)
        lows, highs = (np.where(is_free, side, starts) for side in self._box(centres))
        return lows, highs

    def _jittered(self, centres: Floats) -> Floats:
        """At a training point the standard deviation has a cusp, and no gradient to follow."""
        moves = 1e-3 * self.rng.normal(size=centres.shape)
        return np.where(self.inputs.level_gaps == 0, centres + moves, centres)

    def _box(self, centres: Floats) -> tuple[Floats, Floats]:
        """The lower and upper bounds of the trust region around each centre."""
        return np.clip(centres - self._radii, 0, 1), np.clip(centres + self._radii, 0, 1)

    @cached_property
    def _radii(self) -> Floats:
        return np.maximum(self.scale * self.phase.radius, self.inputs.level_gaps)

    @cached_property
    def _discrete(self) -> Indices:
        """The ordered features that have levels."""
        return np.flatnonzero(self.inputs.is_ordered & (self.inputs.level_gaps > 0))


def _gauss_newton(
    acquisition: LogConstrainedEI,
    space: SearchSpace,
    points: Floats,
    lows: Floats,
    highs: Floats,
    smoothing: Floats,
) -> tuple[Floats, Floats]:
    """Ascend from all points at once, with Levenberg-Marquardt damping. Gives the values too."""
    points, penalties = space.retract(points, lows, highs)
    margins = acquisition.margins(points, with_gradients=True)
    smoothing = smoothing * margins.gradient_norms
    damping = np.full(len(points), _FIRST_DAMPING)
    for step in range(_MAX_STEPS):
        here = acquisition.evaluate(points, margins, smoothing)
        gradients, hessians = here.derivatives()
        stiffened = hessians + space.stiffness(points, lows < highs)
        moves = _bounded_step(gradients, stiffened, damping, lows - points, highs - points)
        predicted_gains = np.abs(np.vecdot(moves, gradients - _matvec(hessians, moves) / 2))
        is_sharp = not (smoothing > 0.3 * margins.std).any()
        optimistic_best = (here.values + 5 * predicted_gains).max()
        if step > 2 and is_sharp and optimistic_best < here.values.max() + _TOLERANCE:
            break
        moved, new_penalties = space.retract(points + moves, lows, highs)
        new_margins = acquisition.margins(moved, with_gradients=True)
        values = acquisition.evaluate(moved, new_margins, smoothing).values
        is_accepted = values - new_penalties > here.values - penalties
        points = np.where(is_accepted[:, None], moved, points)
        penalties = np.where(is_accepted, new_penalties, penalties)
        margins = Posterior(
            *(
                np.where(is_accepted if new.ndim == 2 else is_accepted[:, None], new, old)
                for new, old in zip(new_margins.parts, margins.parts, strict=True)
            )
        )
        lowered = np.where(values > here.values + predicted_gains / 2, damping / 4, damping)
        raised = np.maximum(3 * damping, predicted_gains / (2 * (moves**2).sum(axis=1) + 1e-30))
        damping = np.where(is_accepted, lowered, raised)
        smoothing = smoothing * np.where(predicted_gains < _LARGE_GAIN, 0.2, 0.6)
    return points, acquisition.evaluate(points, margins).values - penalties


def _bounded_step(
    gradients: Floats, hessians: Floats, damping: Floats, lows: Floats, highs: Floats
) -> Floats:
    """Solve (H + λI) d = g for `least` <= d <= `most`, by two passes of an active-set method."""
    identity = np.eye(gradients.shape[1])
    diagonal = damping + 1e-13 * np.trace(hessians, axis1=1, axis2=2)
    hessians = hessians + diagonal[:, None, None] * identity
    is_active = np.where(gradients > 0, highs <= 0, lows >= 0)
    moves = np.zeros_like(gradients)
    for _ in range(2):
        fixed = moves * is_active
        system = np.where(is_active[:, :, None] | is_active[:, None, :], identity, hessians)
        right_side = np.where(is_active, fixed, gradients - _matvec(hessians, fixed))
        unclipped = np.linalg.solve(system, right_side[..., None])[..., 0]
        moves = np.clip(unclipped, lows, highs)
        if np.array_equal(moves, unclipped):
            break
        is_active |= moves != unclipped
    return moves


def _matvec(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.vecdot(matrices, vectors[:, None]))
