import numpy as np

from simscout.server.report.held_out import cross_validate

RNG = np.random.default_rng(0)
INPUTS = RNG.random((8, 150, 1))


def test_it_finds_the_parameters_that_matter_and_their_direction():
    verdict = cross_validate(list(INPUTS), 2 * INPUTS[1] - INPUTS[4] + 4 * (INPUTS[6] - 0.5) ** 2)
    assert verdict.score > 0.98
    assert np.argsort(-verdict.influence)[0] == 1
    assert verdict.influence[[1, 4, 6]].sum() > 0.99
    assert verdict.trend[[1, 4, 6]].round().tolist() == [1, -1, 0]


def test_noise_is_not_explained():
    assert cross_validate(list(INPUTS), np.random.default_rng(1).normal(size=(150, 1))).score < 0.05


def test_a_trials_own_result_never_reaches_its_prediction():
    targets = INPUTS[0] + INPUTS[1]
    changed = targets.copy()
    changed[17] += 100
    before, after = (cross_validate(list(INPUTS), x).predicted for x in (targets, changed))
    assert before[17] == after[17]
    assert (before != after).any()
