"""The reliability benchmark's problems, and how it counts."""

import numpy as np
import pytest

from benchmarks.reliability.cases import CASES, RELIABILITY
from benchmarks.reliability.results import runs_needed, truth_of
from simscout.problem.variation import read_variation

PUBLISHED = {
    "four-branch": 2.223e-3,
    "oscillator": 2.86e-2,
    "rp14": 7.73e-4,
    "rp38": 8.1e-3,
    "rp54": 9.98e-4,
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_truth_is_the_published_one(name):
    assert truth_of(CASES[name]) == pytest.approx(PUBLISHED[name], rel=0.01)


@pytest.mark.parametrize("name", [name for name, case in RELIABILITY.items() if case.exact])
def test_a_stored_truth_is_its_closed_form(name):
    assert truth_of(CASES[name]) == pytest.approx(CASES[name].truth())


@pytest.mark.parametrize("name", CASES)
def test_the_peers_get_the_distributions_that_a_study_gets(name):
    case = CASES[name]
    variation, _ = read_variation({f"x{i}": x for i, x in enumerate(case.inputs)}, {})
    scores = 2 * np.random.default_rng(0).normal(size=(5, len(case.inputs)))
    ours = np.column_stack(list(variation.values(list(scores.T), {}).values()))
    assert ours == pytest.approx(case.values(scores))


def test_runs_count_until_the_estimate_stays_right():
    case, truth = CASES["oscillator"], truth_of(CASES["oscillator"])
    trace = [(10, truth), (11, 1.06 * truth), (12, 0.96 * truth), (13, truth)]
    assert runs_needed(case, trace) == 12
    assert runs_needed(case, trace[:2]) is None
