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
    surrogate_indices,
)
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
from simscout.server.models.sobol_indices import index_error

_LEAST_OF_A_PROBABILITY, _LEAST_OF_A_SPREAD = 0.02, 0.01
"""As no model is exact, an interval's least half-width is this share of either."""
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
            indices = surrogate_indices(surrogate, is_precise, self.rng)
            loose = index_error(indices, analysis.estimate.value) / INDEX_TOLERANCE
            return Finding(analysis.estimate, loose, self.results, tuple(indices.ravel().tolist()))
        estimate = analysis.estimate
        if statistic.kind in ("mean", "std") and analysis.failing > _FAILING_SHARE:
            estimate = Estimate(math.nan, -math.inf, math.inf)
        loose = looseness(statistic, estimate, analysis.spread, is_sampled=False)
        if not is_precise and 1 < loose < 4 and analysis.sampling_error > reach(estimate) / 2:
            return self.estimate(name, is_precise=True)
        value, low, high = estimate.value, estimate.low, estimate.high
        if statistic.kind == "probability":
            least = _LEAST_OF_A_PROBABILITY * min(value, 1 - value)
        else:  # not a share of the value, which may be thousands of deviations from 0
            least = _LEAST_OF_A_SPREAD * analysis.spread
        estimate = Estimate(value, min(low, value - least), max(high, value + least))
        return Finding(estimate, loose, self.results)

    def is_unsuited(self, name: str, samples_left: int) -> bool:
        """Whether plain samples should take over, because the model's assumptions do not hold."""
        if name not in self._fitted:
            return True
        surrogate, analysis = self._fitted[name]
        process, kind = surrogate.model.process, surrogate.statistic.kind
        if kind == "sobol" or not samples_left:  # nothing else can give a value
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

    def has_sudden_failure(self, name: str) -> bool:
        """Whether a run has crossed the boundary or the quantile, and the model cannot say why."""
        surrogate, analysis = self._fitted[name]
        if (kind := surrogate.statistic.kind) not in ("probability", "quantile"):
            return False
        means = surrogate.means(self.rng.normal(size=(256, surrogate.dimension)))
        threshold = analysis.estimate.value if kind == "quantile" else 0
        return surrogate.has_outlier_across(threshold, means.std(axis=1, keepdims=True))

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
