import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simscout.problem.errors import SpecError
from simscout.problem.study_file import read_study
from simscout.wire.specs import decode_spec, encode_spec

FULL = """
budget = 200
seed = 1
require = ["gain_db >= 73", "w1/l1 <= 400"]
minimize = ["area"]

[parameters]
w1 = { low = "1u", high = "200u", log = true }
l1 = { low = 0.2e-6, high = 2e-6, step = 0.2e-6, start = 1e-6 }
fingers = { low = 1, high = 16, step = 1 }
load = { values = [600, "1.2k"] }
flavour = { categories = ["lvt", "hvt"], start = "hvt" }

[corners]
hot = { vdd = 1.62, model = "ss" }
cold = { vdd = "1980m", model = "ff" }

[metrics]
area = "2 * w1 * l1"

[method]
name = "sobol"
points = 64
"""


def read(tmp_path, content):
    path = tmp_path / "amp.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_study(path)


def test_a_problem_crosses_the_wire_unchanged(tmp_path):
    study = read(tmp_path, FULL)
    again = decode_spec(encode_spec(study.problem))
    assert study.name == "amp"
    assert repr(again.parameters) == repr(study.problem.parameters)
    assert again.table == study.problem.table
    assert list(again.corners) == ["hot", "cold"]
    assert type(again.table["method"]["points"]) is int


@pytest.mark.parametrize(
    "variant",
    [
        b"\xef\xbb\xbf" + FULL.replace("\n", "\r\n").encode(),
        FULL.replace("[parameters]", "[Parameters]")
        .replace("low", "Low")
        .replace("sobol", "Sobol"),
        FULL.replace('["area"]', '"area"').replace("200\n", "2e2\n").replace("= 1\n", '= "1"\n'),
    ],
    ids=["saved on Windows", "other letter case", "no list, other numbers"],
)
def test_a_file_as_people_save_it_is_the_same_study(tmp_path, variant):
    assert read(tmp_path, variant).problem.table == read(tmp_path, FULL).problem.table


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("budget", "budgte", 'budgte: unknown key.*Did you mean "budget"'),
        ("minimize", "minimise", 'minimise: unknown key.*Did you mean "minimize"'),
        ("200\n", "0\n", "budget: expected a whole number >= 1"),
        ("200\n", '"many"\n', "budget: expected a whole number, got text"),
        ('high = "200u"', 'hihg = "200u"', 'parameters.w1.hihg: .*Did you mean "high"'),
        ('"200u"', '"200n"', r"parameters.w1: low \(1u\) is above high \(200n\). Swap"),
        ('"1u"', "0", "parameters.w1: log = true needs a positive range.*remove log"),
        ('"200u"', '"200M"', 'parameters.w1.high: .*"200meg"'),
        ('"200u"', "inf", "parameters.w1.high: expected a finite number"),
        ('"200u"', "200u", "it is not valid TOML.*line 8.*need quotes"),
        ("step = 1 ", "step = 0 ", "parameters.fingers.step: .*positive step"),
        ("step = 1 ", "step = 20 ", "parameters.fingers.step: "),
        ('[600, "1.2k"]', "[]", "parameters.load: give `low` and `high`"),
        ('start = "hvt"', 'start = "svt"', "parameters.flavour.start: "),
        ("fingers =", "W1 =", 'parameters: "w1" and "W1" are one name'),
        ("fingers =", '"a b" =', 'parameters: "a b" cannot be a name'),
        ("fingers =", 'maximize = ["x"]\nfingers =', "parameters.maximize: .*Move it above"),
        ("vdd = 1.62", "w1 = 1", "corners.hot: "),
        ("gain_db >= 73", "gain_db", None),
        ("gain_db >= 73", "gain_db + 73", r"require\[0\]: .*is no condition"),
        ("gain_db >= 73", "80 <= gain_db <= 73", r"require\[0\]: no value can meet"),
        ("gain_db >= 73", "gain_db >= '73'", r"require\[0\]: its bound is no number"),
        ("gain_db >= 73", "hott.gain_db >= 73", r'require\[0\]: "hott" is no corner.*"hot"'),
        ("2 * w1 * l1", "2 * area", "metrics.area: it is defined by itself"),
        ("seed = 1", 'map = "mode"', "map: a study either maps or optimises"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_way_out(tmp_path, old, new, message):
    content = FULL.replace(old, new, 1)
    if message is None:
        assert read(tmp_path, content).problem.requirements[0].text == new
    else:
        with pytest.raises(SpecError, match=f"amp.toml: {message}"):
            read(tmp_path, content)


def test_expressions_may_use_the_simulators_constants(tmp_path):
    content = (
        FULL.replace("2 * w1", "Sides * w1") + '[simulator]\nconstants = { sides = "2k", n = 1 }'
    )
    scope = read(tmp_path, content).problem.scope
    assert list(scope.measured) == ["hot.gain_db", "cold.gain_db"]
    assert scope.values({"w1": 2, "l1": 3}, {})["area"] == 12_000


def test_a_file_that_cannot_be_read_says_why(tmp_path):
    with pytest.raises(SpecError, match="Save it as UTF-8"):
        read(tmp_path, FULL.encode("utf-16"))
    with pytest.raises(SpecError, match=r"nowhere\.toml: cannot read it"):
        read_study(tmp_path / "nowhere.toml")


KEYS = st.sampled_from(["low", "high", "step", "log", "values", "categories", "start", "x", "name"])
ANYTHING = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.sampled_from(["1k", "x", "x > 1", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)
SECTIONS = st.sampled_from(["parameters", "corners", "metrics", "method", "require", "map", "seed"])


@given(SECTIONS, ANYTHING)
def test_any_value_under_any_key_is_a_problem_or_a_spec_error(section, value):
    table = {"name": "s", "parameters": {"x": {"low": 0, "high": 1}}}
    for given_value in value, {"x": value}:
        with contextlib.suppress(SpecError):
            problem = read_study(table | {section: given_value}).problem
            assert problem.contains(problem.middle)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("a = 1\na = 2", "stands twice"),
        ("a = \u201cgain\u201d", "straight quotes"),
        ("a\u00a0= 1", "no-break"),
        ("```toml", "code fence"),
        (r'file = "C:\sims\amp.cir"', "single quotes"),
        ("w = { low = 0,5, high = 2 }", "Decimals take a point"),
        ("require = 'gain >= 1,5'\n[parameters]\nx = { bits = 1 }", "Decimals take a point"),
        ("w = { low = .5, high = 2 }", "digit on each side"),
        ("w = { log = True }", "lower case"),
        ("w = { low = 1,\n high = 2 }", "on one line"),
        ("w = { low = 1k, high = 2k }", "need quotes"),
        ("seed = " + "9" * 5000, "not valid TOML"),
    ],
    ids=lambda text: text[:20],
)
def test_a_slip_in_typing_gets_its_own_advice(tmp_path, line, advice):
    with pytest.raises(SpecError, match=advice):
        read(tmp_path, f"{line}\n")
