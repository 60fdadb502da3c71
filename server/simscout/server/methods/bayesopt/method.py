"""Constrained Bayesian optimisation in a trust region, for one objective, several, or none.

1. Initial design: the user's design or mid-range, then random steps until 2 or 3 runs gave values.
2. Surrogate (`surrogate`): an independent Gaussian process for each metric, fitted near the
   incumbent. Formulas of metrics and parameters are propagated through the posterior and not
   modelled (`terms`), as for composite functions (Astudillo and Frazier, 2019).
3. Acquisition (`acquisition`): the logarithm (Ament et al., 2023) of expected improvement times
   the probability of feasibility (Gardner et al., 2014). Until a design is feasible it is that
   probability alone, with distant bounds relaxed. With several objectives, the improvement is the
   hypervolume gained in one box of the non-dominated region (`incumbents`).
4. Trust region (`trust_region`): a box around the incumbent with a proximal penalty. Unlike in
   TuRBO (Eriksson et al., 2019), it never shrinks. After a short stall, and always on a Pareto
   front, every other box spans the space. A long stall restarts the search, except on a front.
5. Batches (`incumbents`): points are chosen one by one, each after conditioning on fantasies at
   the pending ones, by the kriging believer rule (Ginsbourger, Le Riche and Carraro, 2010). Until a
   design is feasible, an infeasible posterior sample replaces a feasible mean.
6. Warm start (`warm_start`): trials of earlier studies (the sources) join the training data with
   a task feature, and are dropped on negative transfer.

`search` joins these steps. With corners or benches to choose among, `joint_search` does, and adds:

7. A joint model (`joint_surrogate`): one process for each metric over the design and the corner's
   inputs, as for environmental variables (El Amri et al., 2021, arXiv:2103.05706). The acquisition
   sees each spec in the three corners where it is likeliest to be worst.
8. Runs (`run_selection`): a design gets first the run that is likeliest to rule it out, per unit of
   cost, and none once it is out (`standings`).
9. Verification (`run_allocation`): a design that is likely to pass its other runs serves as the
   incumbent. The best is verified from time to time, and at the end.

Two steps serve spaces with rules on parameters, or with `when`:

10. The search keeps to equalities and leaves inactive parameters alone (`search_space`).
11. Each branch of such a space has a trust region, and they share the trials (`branches`).

The *goal* is all objectives and constraints. A *cost* is an objective, signed to be minimised. A
*spec* is a constraint, and its *margin* is its slack, negative if violated. A *corner* is one of
several conditions under which each design is simulated. A *map* is a study of class boundaries.
*Points* lie in the unit cube, and *features* are points after the input transform.
docs/methods/auto.md gives the measured reason for each choice.
"""

from dataclasses import replace

import msgspec
import numpy as np
from numpy.random import Generator

from simscout.problem.problem import Problem
from simscout.server.methods.bayesopt.state import SearchState
from simscout.server.methods.bayesopt.trust_region import TrustRegion
from simscout.server.methods.first_runs import affordable_designs, first_runs
from simscout.server.methods.history import History
from simscout.server.methods.method import BACKEND, Method, Proposal, State, no_points
from simscout.server.models.cube import Floats, Indices, reflect
from simscout.server.models.region.region import region_of

_MAX_SEPARATE_CORNERS = 4
"""Up to so many, whole trials get a process for each metric in each corner."""
_MAX_AXES_FOR_TWO_TRIALS = 8
_NOISY_FITS = 8
"""A rough metric looks noisy in some fits, and a noisy one in this many in a row."""
_INITIAL_DESIGN_STEP = 0.06
_UNIFORM_STEP = 0.5
"""From a step of this size on, the initial design is uniform."""


class BayesianOptimization(Method, frozen=True, kw_only=True):
    """Models each metric with a Gaussian process, and searches near the best design."""

    def chooses_runs(self, problem: Problem) -> bool:
        return True

    def is_heavy(self, state: State) -> bool:
        return bool(state)

    def libraries(self, problem: Problem) -> tuple[str, ...]:
        return BACKEND, f"{__package__}.joint_search"

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        if state:
            return _propose_from_surrogate(history, state, count, rng)
        if _needs_initial_design(history) and not history.earlier:
            return _initial_proposal(history, state, count, rng)
        return Proposal(no_points(history), SearchState(TrustRegion()).stored())


def _propose_from_surrogate(history: History, state: State, count: int, rng: Generator) -> Proposal:
    # These load TensorFlow and SciPy, which only a proposer process should do.
    from simscout.server.methods.bayesopt.joint_search import propose_jointly
    from simscout.server.methods.bayesopt.search import propose_designs
    from simscout.server.methods.bayesopt.terms import GoalTerms
    from simscout.server.methods.bayesopt.warm_start import source_data

    terms, search = GoalTerms(history), msgspec.convert(state, SearchState)
    sources = [] if search.has_negative_transfer else source_data(history, terms)
    if _needs_initial_design(history) and not sources:
        return _initial_proposal(history, state, count, rng)
    is_joint = history.runs is not None or len(history.problem.corners) > _MAX_SEPARATE_CORNERS
    propose = propose_jointly if is_joint else propose_designs
    proposal = propose(history, terms, sources, search, count, rng)
    return replace(proposal, suspects_noise=search.noisy_fits >= _NOISY_FITS)


def _initial_proposal(history: History, state: State, count: int, rng: Generator) -> Proposal:
    if not (count := affordable_designs(history, min(count, history.remaining))):
        return Proposal(no_points(history), state)
    return Proposal(_initial_design(history, count, rng), state, runs=first_runs(history, count))


def _needs_initial_design(history: History) -> bool:
    """Whether too few trials have given any value that a constraint or an objective needs."""
    trials = 2 if history.cube.dimension <= _MAX_AXES_FOR_TWO_TRIALS else 3
    if history.runs is not None and not history.remaining:
        trials = 1  # what is left is to verify the designs that there are
    return bool(np.count_nonzero(_value_counts(history)) < trials)


def _initial_design(history: History, count: int, rng: Generator) -> Floats:
    """Random steps from the trial with most values, or the start. They grow while none has any."""
    cube, counts = history.cube, _value_counts(history)
    if counts.any():
        centre, valueless = history.points[counts.argmax()], 0
    else:
        centre = np.full(cube.dimension, 0.5) if history.start is None else history.start
        if history.start is None and (region := region_of(history.problem)).is_thin:
            centre = region.centre(centre, rng)
        valueless = int(np.count_nonzero(history.measured | history.failed))
    step = min(_INITIAL_DESIGN_STEP * (1 + valueless + len(history) / 100), _UNIFORM_STEP)
    shape = count, cube.dimension
    moves = step * rng.choice([-1, 1], shape) * rng.uniform(0.7, 1.3, shape)
    # A short step would round back to the same category or coarse level, so half are drawn anew.
    is_uniform = (cube.categorical | (cube.level_widths > 2 * step)) & (rng.random(shape) < 0.5)
    is_uniform |= step == _UNIFORM_STEP
    points = np.where(is_uniform, rng.random(shape), reflect(centre + moves))
    if not len(history):
        points[0] = centre
    return points


def _value_counts(history: History) -> Indices:
    """Each trial's count of finite metrics and simulated goal values; 0 or 1 if none is needed."""
    problem = history.problem
    is_simulated = [limit.needs_simulation for limit in problem.limits]
    is_simulated += [objective.needs_simulation for objective in problem.objectives]
    if not any(is_simulated):
        return history.measured.astype(np.intp)
    goals = np.hstack([history.quantities, history.costs])[:, is_simulated]
    counts = np.isfinite(np.hstack([history.measurements, goals])).sum(axis=1)
    if runs := history.runs:
        np.add.at(counts, runs.trials, np.isfinite(runs.measurements).sum(axis=1))
    return np.asarray(counts)
