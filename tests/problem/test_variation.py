import numpy as np
import pytest
from scipy import stats

from simscout.problem.errors import SpecError
from simscout.problem.goals.statistics import Estimate, estimate_of
from simscout.problem.problem_table import read_problem
from simscout.wire.specs import decode_spec, encode_spec

NORMAL = {"normal": {"mean": 0, "sd": 1}}


def problem_with(variation=None, **keys):
    table = {
        "parameters": {"r": {"low": 100, "high": 1000}, "kind": {"categories": ["a", "b"]}},
        "require": "probability(y <= 1) >= 0.9",
        "variation": {"a": NORMAL} if variation is None else variation,
    }
    return read_problem(table | keys)


def draws(variation, count=200_000):
    scores = np.random.default_rng(0).normal(size=(len(variation), count))
    return problem_with(variation).variation.values(scores, {"r": 500.0})


@pytest.mark.parametrize(
    ("name", "table", "mean", "sd"),
    [
        ("a", {"normal": {"mean": "0.4", "sd": "20m"}}, 0.4, 0.02),
        ("a", {"Normal": {"MEAN": -50, "sd": "2 %"}}, -50, 1),
        ("a", {"lognormal": {"mean": 5, "sd": 1}}, 5, 1),
        ("a", {"gumbel": {"mean": 1500, "sd": 350}}, 1500, 350),
        ("a", {"uniform": {"low": -2, "high": 4}}, 1, 3**0.5),
        ("a", {"weibull": {"shape": 1, "scale": 3}}, 3, 3),
        ("a", {"gamma": {"a": 4, "scale": 2}}, 8, 4),
        ("a", NORMAL | {"low": 0}, (2 / np.pi) ** 0.5, (1 - 2 / np.pi) ** 0.5),
        (
            "a",
            {"normal": {"mean": 0, "sd": 1, "low": -1, "high": 1}},
            0,
            stats.truncnorm.std(-1, 1),
        ),
        ("R", {"normal": {"sd": "1%"}}, 500, 5),
        ("r", {"lognormal": {"sd": 50}}, 500, 50),
        ("r", {"uniform": {"low": "-3%", "high": 15}}, 500, 75**0.5),
    ],
)
def test_an_input_has_its_mean_and_deviation_also_after_the_wire(name, table, mean, sd):
    (values,) = draws({name: table}).values()
    assert values.mean() == pytest.approx(mean, abs=0.01 * sd)
    assert values.std() == pytest.approx(sd, rel=0.01)
    problem = problem_with({name: table})
    assert decode_spec(encode_spec(problem)).table == problem.table
    (each,), scores = problem.variation.inputs, np.linspace(-5, 5, 11)
    assert each.score(each.value(scores, 500), 500) == pytest.approx(scores, abs=1e-6)


def test_inputs_have_their_correlations():
    variation = {"a": NORMAL | {"correlation": {"C": -0.5}}, "b": NORMAL}
    values = draws(variation | {"c": NORMAL | {"correlation": {"b": 0.7}}})
    expected = np.array([[1, 0, -0.5], [0, 1, 0.7], [-0.5, 0.7, 1]])
    assert np.cov(list(values.values())) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("variation", "message"),
    [
        ({"a": {"normal": {"mean": 0, "sd": -1}}}, r"a\.normal\.sd: it must be above 0, and is -1"),
        ({"a": {"normal": {"mean": 0, "sd": "1%"}}}, "A share of 0 is 0"),
        ({"a": {"normal": {"sd": 1}}}, "missing key `mean`"),
        ({"a": {"normal": {"mean": 0, "sigma": 1}}}, "sigma: unknown key"),
        ({"a": {"gauss": {"mean": 0}}}, "no such distribution"),
        ({"a": {"mean": 0, "sd": 1}}, "give one distribution"),
        ({"a": {"lognormal": {"mean": -1, "sd": 1}}}, "mean must be above 0"),
        ({"a": {"uniform": {"low": 2, "high": 1}}}, "low must be below high"),
        ({"a": {"gamma": {"a": -1}}}, "no such distribution for these values"),
        ({"a": NORMAL | {"low": 20}}, "leave nothing"),
        ({"a": 3}, "expected a table"),
        ({"a": NORMAL | {"correlation": 0.8}}, "correlation: expected a table, as in { vth1"),
        ({"r": NORMAL}, "the mean is the parameter's value"),
        ({"kind": {"normal": {"sd": 1}}}, "only a parameter that is a number"),
        ({"a": NORMAL | {"correlation": {"z": 0.5}}}, "no other random input"),
        ({"a": NORMAL | {"correlation": {"b": 1.5}}, "b": NORMAL}, "between -1 and 1"),
        (
            {"a": NORMAL | {"correlation": {"b": 0.9, "c": 0.9}}, "b": NORMAL, "c": NORMAL},
            "no distribution has these correlations",
        ),
    ],
)
def test_a_distribution_that_cannot_be_is_refused_with_its_cause(variation, message):
    with pytest.raises(SpecError, match=message):
        problem_with(variation)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"require": "probability(y) + probability(y * 2) >= 1"}, "takes a condition"),
        ({"require": "probability(z) >= 0.9", "metrics": {"z": "2 * y"}}, "takes a condition"),
        ({"require": "probability(y > 1) >= 99%"}, "as a fraction: 0.99"),
        ({"require": "yield(y > 1) >= 0.9"}, "Choose from: .* probability, quantile"),
        ({"require": "mean(y > 1) >= 0.5"}, "use probability"),
        ({"require": "quantile(y, 99) <= 1"}, "between 0 and 1"),
        ({"require": "std(y - mean(y)) <= 1"}, "a statistic inside it"),
        ({"minimize": "sobol(y)"}, "sobol stands alone"),
        ({"estimate": "y"}, "is no statistic"),
        ({"estimate": "sobol(y)", "variation": {}}, "needs random inputs"),
        ({"require": [], "estimate": "std(y)"}, "nothing here chooses it"),
        ({"corners": {"hot": {"A": 1}}}, "one name"),
    ],
)
def test_a_misused_statistic_is_refused(keys, message):
    with pytest.raises(SpecError, match=message):
        problem_with(**keys)


@pytest.mark.parametrize(
    ("condition", "count", "is_complement"),
    [
        ("abs(offset) <= 3m and gain >= 60", 3, False),
        ("passes", 3, False),
        ("abs(offset) > 3m or gain < 60", 3, True),
        ("not passes", 3, True),
        ("stress > 300meg", 1, False),
    ],
)
def test_a_condition_is_split_into_smooth_parts(condition, count, is_complement):
    metrics = {"passes": "-3m <= offset <= 3m and gain >= 60"}
    problem = problem_with(estimate=f"Probability( {condition} )", metrics=metrics)
    statistic = problem.statistics[f"Probability( {condition} )"]
    assert (len(statistic.parts), statistic.is_complement) == (count, is_complement)


def test_a_formula_of_statistics_takes_each_at_both_ends_of_its_interval():
    problem = problem_with(estimate="spread", metrics={"spread": "std(y) / mean(y)"})
    estimates = {"std(y)": Estimate(2, 1, 3), "mean(y)": Estimate(5, 4, 10)}
    expression = problem.estimates[0].expressions[""]
    assert estimate_of(expression, problem.scope, {}, estimates) == Estimate(0.4, 0.1, 0.75)


def test_a_metric_may_share_its_name_with_a_statistic():
    problem = problem_with({}, require="std + probability <= quantile")
    assert not problem.is_sampled
    assert set(problem.scope.measured) == {"std", "probability", "quantile"}
