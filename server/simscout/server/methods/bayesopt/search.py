"""A proposal from a process for each metric in each corner, and the steps that all share."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator

from simscout.server.methods.bayesopt.acquisition_optimizer import optimize_acquisition
from simscout.server.methods.bayesopt.branches import Branches
from simscout.server.methods.bayesopt.incumbents import (
    Incumbents,
    condition_on_pending,
    find_incumbents,
)
from simscout.server.methods.bayesopt.search_space import SearchSpace
from simscout.server.methods.bayesopt.state import SearchState
from simscout.server.methods.bayesopt.surrogate import (
    Surrogate,
    TrainingData,
    fit_surrogate,
    training_data,
)
from simscout.server.methods.bayesopt.terms import GoalTerms
from simscout.server.methods.bayesopt.warm_start import is_negative_transfer
from simscout.server.methods.history import History
from simscout.server.methods.method import Proposal, no_points, pack
from simscout.server.models.cube import Floats
from simscout.server.models.gp.regression import MetricModel
from simscout.server.models.subsets import local_subset

_MAX_BATCH = 16
_MAX_FANTASIES = 48
_NOISY_SHARE, _MIN_POINTS_FOR_NOISE = 0.03, 12


def propose_designs(
    history: History,
    terms: GoalTerms,
    sources: list[TrainingData],
    state: SearchState,
    count: int,
    rng: Generator,
) -> Proposal:
    inputs = terms.inputs
    # The focus selects the training data and is the model's origin. Boxes centre on `incumbents`.
    region = state.region.restart_if_stalled(history, rng)
    point = region.focus(history, rng)
    focus = sources[0].features[0] if point is None else inputs.features(point[None])[0]

    data = training_data(history, terms, inputs.to_cube(focus))
    surrogate = fit_surrogate(data, sources, terms, focus, *state.last_fit)
    assert isinstance(surrogate.model, MetricModel)
    if sources and is_negative_transfer(surrogate.model, data.features, data.values):
        return Proposal(no_points(history), replace(state, has_negative_transfer=True).stored())
    state = after_fit(replace(state, region=region), history, surrogate.model, data.features, focus)
    state = after_noise_estimate(state, surrogate.model, len(data.values))

    incumbents = find_incumbents(history, region.first_trial, surrogate, data, sources, focus)
    pending = inputs.features(history.points[history.pending])
    tried = np.vstack([data.features, pending])
    pending = pending[local_subset(pending, focus, _MAX_FANTASIES)]
    designs = batch(history, state, surrogate, incumbents, tried, pending, count, rng)
    return Proposal(np.array([inputs.to_cube(design) for design in designs]), state.stored())


def after_fit(
    state: SearchState, history: History, model: MetricModel, tried: Floats, focus: Floats
) -> SearchState:
    """The next fit starts from this one's hyperparameters."""
    state = replace(state, hyperparameters=pack(model.process.hyperparameters))
    # Long infeasibility suggests a thin, oblique feasible region. Add GP inputs along gradients.
    is_long_infeasible = len(tried) >= 10 + 1.5 * len(focus) and not history.feasible.any()
    if is_long_infeasible or state.directions is not None:
        near = tried[local_subset(tried, focus, 20)]
        state = replace(state, directions=pack(model.active_directions(near)))
    return state


def after_noise_estimate(state: SearchState, model: MetricModel, metrics: int) -> SearchState:
    """The model's rows after the first `metrics` are failure indicators, which look noisy."""
    is_noisy = model.noise_shares()[:metrics].max(initial=0) > _NOISY_SHARE
    has_enough = model.process.features.shape[-2] >= _MIN_POINTS_FOR_NOISE
    return replace(state, noisy_fits=state.noisy_fits + 1 if is_noisy and has_enough else 0)


def batch(
    history: History,
    state: SearchState,
    surrogate: Surrogate,
    incumbents: Incumbents,
    tried: Floats,
    pending: Floats,
    count: int,
    rng: Generator,
) -> Iterator[Floats]:
    """The features of new designs, chosen greedily. Each is pending for the next."""
    space = SearchSpace(surrogate.terms.inputs)
    branches = Branches(space, history, state.region.first_trial)
    for scale in state.region.scales(history, min(count, _MAX_BATCH)).tolist():
        surrogate, incumbents = condition_on_pending(surrogate, incumbents, pending, history, rng)
        best = incumbents.features[0]
        for own in branches.in_turn(incumbents, rng):
            best, is_new = optimize_acquisition(
                surrogate, space, branches.is_fixed, own, scale, tried, rng
            )
            if is_new:  # or else the branch may be used up
                break
        pending, tried = best[None], np.vstack([tried, best])
        yield best
