import pytest

from simscout.adapters.waveforms.plot import Plot, Signal

UNITS = {
    "-i(vd)": "A",
    "abs(i(vd))": "A",
    "v(a) - v(b)": "V",
    "vm(a,b)": "V",
    "ph(v(a)) - vp(b)": "rad",
    "57.3 * ph(v(a))": "",
    "1000 * i(vd)": "",
    "v(a) / v(b)": "",
    "v(a) + i(vd)": "",
    "db(v(a))": "",
}


def plot_of(*names, **fields):
    return Plot([Signal((name,), [1, 2]) for name in ("frequency", *names)], "ac", **fields)


@pytest.mark.parametrize(("text", "unit"), UNITS.items())
def test_an_expression_has_a_unit_only_if_it_shows_one(text, unit):
    assert plot_of("v(a)", "v(b)", "i(vd)").derived_unit(text) == unit
    assert plot_of(text, phase_unit="rad").derived_unit(text) == unit


def test_a_phase_that_a_file_holds_may_be_in_either_unit():
    assert plot_of("vp(a)").derived_unit("vp(a)") == ""


def test_a_column_keeps_its_unit_under_a_sign_and_not_in_a_difference_of_temperatures():
    plot = Plot([Signal((name,), [1, 2], unit="°C") for name in ("inner", "outer")], length=2)
    assert [plot.derived_unit(x) for x in (2, "abs(inner)", "inner - outer")] == ["°C", "°C", ""]
