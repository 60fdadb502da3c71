"""One round of work on the surrogates: fit, estimate, judge them, and choose further runs.

This loads TensorFlow, so import it lazily.
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from simscout.problem.goals.statistics import Estimate
from simscout.server.methods.estimation.active_learning import (
    Analysis,
    analyse,
    choose_gaps,
    choose_runs,
)
from simscout.server.methods.estimation.sobol_indices import index_error, sobol_indices
from simscout.server.methods.estimation.stopping import (
    INDEX_TOLERANCE,
    Finding,
    looseness,
    reach,
    risk_of,
)
from simscout.server.methods.estimation.surrogate import Surrogate, fit_surrogate
from simscout.server.methods.history import History
from simscout.server.methods.method import State
from simscout.server.models.cube import Floats, Indices

_LEAST_LOOSENESS, _LEAST_LOOSENESS_OF_A_SHARE = 0.1, 0.4
"""No interval is narrower than this share of the tolerance, as no model is quite exact."""
_TIED_SHARE = 0.25
_NOISY_SHARE = 0.15
_FAILING_SHARE = 1e-3
"""Where runs may fail this often, a mean or a deviation cannot be had from the others."""
_FEWEST_EVENTS = 3
"""Plain samples say something of a probability once they can be expected to hold so many."""
_EXPLORED_DIMENSIONS = 4
_EXPLORING_EVERY = 4


@dataclass
class Learning:
    history: History
    rows: Indices
    """The finished rows to learn from."""
    results: int
    warm: State
    """By statistic. It is updated."""
    rng: Generator
    _fitted: dict[str, tuple[Surrogate, Analysis]] = field(default_factory=dict)

    def estimate(self, name: str, is_precise: bool) -> Finding | None:
        """None if the results allow no surrogate."""
        problem = self.history.problem
        if name in self._fitted:
            surrogate = self._fitted[name][0]
        elif fitted := fit_surrogate(self.history, name, self.rows, self.warm.get(name, {})):
            surrogate, self.warm[name] = fitted, fitted.warm_start
        else:
            return None
        statistic = surrogate.statistic
        analysis = analyse(surrogate, risk_of(problem, name) / 2, is_precise, self.rng)
        self._fitted[name] = surrogate, analysis
        if statistic.kind == "sobol":
            indices = sobol_indices(surrogate, is_precise, self.rng)
            loose = index_error(indices, analysis.estimate.value) / INDEX_TOLERANCE
            return Finding(analysis.estimate, loose, self.results, tuple(indices.ravel().tolist()))
        estimate = analysis.estimate
        if statistic.kind in ("mean", "std") and analysis.failing > _FAILING_SHARE:
            estimate = Estimate(math.nan, -math.inf, math.inf)
        loose = looseness(statistic, estimate, analysis.spread, is_sampled=False)
        if not is_precise and 1 < loose < 4 and analysis.sampling_error > reach(estimate) / 2:
            return self.estimate(name, is_precise=True)
        is_share = statistic.kind == "probability"
        if 0 < loose < math.inf:
            floor = _LEAST_LOOSENESS_OF_A_SHARE if is_share else _LEAST_LOOSENESS
            value, least = estimate.value, reach(estimate) * floor / loose
            low, high = min(estimate.low, value - least), max(estimate.high, value + least)
            estimate = Estimate(value, *((max(low, 0), min(high, 1)) if is_share else (low, high)))
        return Finding(estimate, loose, self.results)

    def is_unsuited(self, name: str, samples_left: int) -> bool:
        """Whether plain samples should take over, because the model's assumptions do not hold."""
        if name not in self._fitted:
            return True
        surrogate, analysis = self._fitted[name]
        process, kind = surrogate.model.process, surrogate.statistic.kind
        if kind == "sobol":  # nothing else can give these
            return False
        for targets, variances in zip(process.targets, process.variances, strict=True):
            values = targets[variances == 0]
            if len(values) - len(np.unique(values)) > max(_TIED_SHARE * len(values), 1):
                return True  # a flag, a count or a clipped value
        if len(self.rows) < 2 * surrogate.dimension + 20:
            return False
        if kind in ("mean", "std") and analysis.failing > _FAILING_SHARE:
            return True
        is_noisy = surrogate.model.noise_shares().max() > _NOISY_SHARE
        fails = analysis.failing > analysis.rarity / 10
        events = samples_left * max(analysis.rarity, analysis.failing / 2)
        return bool(is_noisy or fails) and events >= _FEWEST_EVENTS

    def runs(self, name: str, count: int, are_checks: bool) -> Floats:
        """Independent normal scores."""
        surrogate, analysis = self._fitted[name]
        has_tail = surrogate.statistic.kind in ("probability", "quantile")
        turns = len(self.history) + np.arange(count)
        if are_checks:  # plain samples also show whether runs fail, or are noisy, where most lie
            gaps = int(np.count_nonzero(turns % 3)) * has_tail
            runs = self.rng.normal(size=(count - gaps, surrogate.dimension))
        else:  # in few dimensions the gaps are few enough to be searched all along
            explores = has_tail and surrogate.dimension <= _EXPLORED_DIMENSIONS
            gaps = int(np.count_nonzero(turns % _EXPLORING_EVERY == 0)) * explores
            runs = choose_runs(surrogate, analysis, count - gaps)
        surrogate = replace(surrogate, pending=np.vstack([surrogate.pending, runs]))
        return np.vstack([runs, choose_gaps(surrogate, analysis.rarity, gaps, self.rng)])
