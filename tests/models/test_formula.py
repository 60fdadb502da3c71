import numpy as np
import pytest

from simscout.problem.goals.expression import Call, Constant, parse_expression
from simscout.problem.goals.operations import FUNCTIONS, apply
from simscout.problem.goals.statistics import split_maximum
from simscout.server.models.formula import ARITHMETIC, compute, inputs_of

STEPPED = {"floor", "ceil", "round", "sign"}


def parsed(text):
    return parse_expression(text, "test")


def test_every_function_without_steps_is_smooth():
    assert set(FUNCTIONS) - set(ARITHMETIC) == STEPPED


@pytest.mark.parametrize("operation", ARITHMETIC)
def test_arrays_get_what_single_trials_get(operation):
    counts = FUNCTIONS.get(operation, (None, 2, 2))[1:]
    counts = (1, 1) if operation in ("negative", "positive") else counts
    for count in {counts[0], min(counts[1], 3)}:
        for values in np.random.default_rng(0).uniform(-2, 3, (30, count)).tolist():
            with np.errstate(all="ignore"):
                ours = compute(Call(operation, tuple(map(Constant, values))), {}, {})
            theirs = apply(operation, values)
            if operation == "relative difference":
                assert np.sign(ours) == np.sign(theirs)
            else:
                assert np.isnan(ours) if theirs is None else ours == pytest.approx(theirs)


def test_inputs_are_found_through_derived_metrics_unless_there_is_a_step():
    derived = {"area": parsed("w * l"), "rough": parsed("round(w)")}
    assert inputs_of(parsed("gain / area"), derived) == {"gain", "w", "l"}
    assert inputs_of(parsed("gain / rough"), derived) is None
    assert inputs_of(parsed("gain if on else 0"), derived) is None


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("text", ["max(a, abs(b), -c)", "-min(a, -max(b, c))", "min(a, b) + c"])
def test_the_greatest_branch_is_the_whole(text, sign):
    values = dict(zip("abc", np.random.default_rng(0).normal(size=(3, 50)), strict=True))
    parts = [s * compute(part, values, {}) for part, s in split_maximum(parsed(text), sign, {})]
    assert np.max(parts, axis=0) == pytest.approx(sign * compute(parsed(text), values, {}))
