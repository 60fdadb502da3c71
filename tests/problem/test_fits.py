import numpy as np
import pytest

from simscout.problem.assessment import assess
from simscout.problem.errors import SpecError
from simscout.problem.lists import with_checked_lists
from simscout.problem.study_file import read_study
from simscout.problem.trial import Ending, Outcome
from simscout.wire.specs import decode_spec, encode_spec

STUDY = {"name": "fit", "parameters": {"x": {"low": 0, "high": 1}}}
CORNERS = {"corners": {"cold": {"temp": -40}, "hot": {"temp": 125}}}


@pytest.fixture
def read(tmp_path):
    def read(text, fit=(), name="y", **table):
        (tmp_path / "data.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        fit = {name: {"data": str(tmp_path / "data.csv")} | dict(fit)}
        return read_study(STUDY | {"fit": fit} | table).problem

    return read


def told(problem, **metrics):
    outcome = with_checked_lists(problem, Outcome(Ending.MEASURED, metrics))
    return assess(problem, {"x": 0.5}, outcome.metrics).values["misfit"], outcome.reason


@pytest.mark.parametrize(
    ("sigma", "misfit"), [(None, 5), (0.5, 20), ("500m", 20), ("50%", 2), ("s", 101), ("p", 200)]
)
def test_sigma_is_a_number_a_share_or_a_column_and_gaps_are_left_out(read, sigma, misfit):
    problem = read("y,s,p\n2,0.1,5%\n,1,5%\n4,2,5%\n", {"sigma": sigma})
    assert told(problem, y=(3.0, None, 6.0)) == (pytest.approx(misfit), "")


@pytest.mark.parametrize("seed", range(5))
def test_a_curve_is_interpolated_at_rows_in_any_order(read, seed):
    rng = np.random.default_rng(seed)
    rows, sweep = rng.random((9, 2)), np.r_[0, np.sort(rng.random(20)), 1]
    curve, way = rng.random(len(sweep)), rng.choice([-1, 1])
    problem = read("t,y\n" + "".join(f"{t},{y}\n" for t, y in rows), {"against": "t"})
    misfit, _ = told(problem, y=tuple(curve[::way]), t=tuple(sweep[::way]))
    assert misfit == pytest.approx(
        np.square(np.interp(rows[:, 0], sweep, curve) - rows[:, 1]).sum()
    )


@pytest.mark.parametrize(
    ("metrics", "cause"),
    [
        ({"y": (1.0, 2.0)}, "has 2 values, and the data 3 rows"),
        ({"y": (1.0, None, 2.0)}, "no finite value at 2"),
        ({"y": (1.0, 2.0), "t": (1.0, 2.5)}, "the data have a row at 3"),
        ({"y": (1.0, 2.0, 3.0), "t": (1.0, 4.0, 2.0)}, "back and forth"),
        ({"y": "diverged"}, "no list of numbers"),
    ],
)
def test_a_curve_that_does_not_cover_the_data_has_no_misfit(read, metrics, cause):
    misfit, reason = told(read("t,y\n1,1\n2,2\n3,3\n", {"against": "t"}), **metrics)
    assert misfit is None
    assert cause in reason


def test_a_sweep_over_many_decades_must_reach_the_first_row(read):
    problem = read("f,y\n10,1\n1e9,2\n", {"against": "f"})
    assert told(problem, y=(1.0, 2.0, 3.0), f=(10.000001, 1e5, 0.9999999e9)) == (1, "")
    assert "a row at 10." in told(problem, y=(1.0, 2.0, 3.0), f=(100.0, 1e5, 1e9))[1]


def test_a_row_at_0_takes_a_transients_first_step(read):
    problem = read("t,y\n0,1\n1,2\n", {"against": "t"})
    assert told(problem, y=(1.0, 2.0, 3.0), t=(1e-9, 0.5, 1.0)) == (1, "")


def test_an_instruments_overload_is_a_gap(read):
    problem = read("y (mA)\n1\n+9.91000E+37\n-9.9e37\n", simulator={"kind": "ngspice"})
    assert problem.fits[0].values == (1e-3, None, None)


@pytest.mark.parametrize(
    ("header", "name", "value"),
    [("i(mA)", "i", 2e-3), ("V(mV)", "v", 2e-3), ("V(s)", "V(s)", 2), ("V(cm)", "v(cm)", 2)],
)
def test_brackets_hold_a_node_unless_they_hold_volts_or_amperes(read, header, name, value):
    problem = read(f"t,{header}\n1,2\n", name=name, simulator={"kind": "ngspice"})
    assert problem.fits[0].values == (value,)


def test_a_list_past_the_limit_is_missing_and_the_fit_stays(read):
    misfit, reason = told(read("y\n1\n2\n"), y=(1.0, 3.0), field=(0.0,) * 200_000)
    assert (misfit, reason) == (1, "field takes the lists past their 200,000 numbers")


def test_a_loop_is_compared_row_by_row_at_the_datas_own_points(read):
    problem = read("t,y\n0,0\n1,5\n0,2\n", {"against": "t"})
    assert told(problem, y=(0.0, 5.0, 3.0), t=(0.0, 1.0, 0.0)) == (1, "")


@pytest.mark.parametrize(
    "text", ["temp,y\n125,1\n-40,2\n125,3\n", "corner,y\nhot,1\nCold,2\nhot,3"]
)
def test_a_column_places_each_row_in_its_corner(read, text):
    problem = read(text, **CORNERS)
    assert {fit.name: fit.values for fit in problem.fits} == {"hot.y": (1, 3), "cold.y": (2,)}
    assert told(problem, **{"hot.y": (2.0, 3.0), "cold.y": 4.0}) == (5, "")
    assert decode_spec(encode_spec(problem)).table == problem.table
    assert [fit.values for fit in read(text, name="hot.y", **CORNERS).fits] == [(1, 3)]


def test_units_are_those_of_the_simulator(read):
    text, keys = "t (ms),y (mA),s\n1,2,0.5\n2,3,0.5\n", {"against": "t", "sigma": "s"}
    problem = read(text, keys, simulator={"kind": "ngspice"})
    [fit] = problem.fits
    assert (fit.points, fit.values, fit.sigma) == ((1e-3, 2e-3), (2e-3, 3e-3), (5e-4, 5e-4))
    assert problem.unit_of("y") == "A"
    assert read(text, keys, units={"y": "uA", "t": "ms"}).fits[0].values == (2000, 3000)
    assert read("y,s (uA)\n1,5\n", {"sigma": "s"}, simulator={"kind": "ngspice"}).fits[0].sigma == (
        5e-6,
    )
    with pytest.raises(SpecError, match=r'under \[units\]: y = "A"'):
        read(text, keys, simulator={"kind": "python"})


def test_a_signals_own_name_serves_as_the_tables(read):
    problem = read("time,v(a)\n1,2\n2,3\n", {"against": "time"}, name="v(a)", units={"v_a": "V"})
    assert [(fit.name, fit.values) for fit in problem.fits] == [("v_a", (2, 3))]


@pytest.mark.parametrize("header", ["Temp (°C)", "Temp (degC)", "temp [deg C]", "temp(Celsius)"])
def test_a_corner_gets_only_its_own_rows_however_the_unit_is_spelt(read, header):
    text = f"{header},y\n-40,1\n125,2\n125,3\n"
    assert [fit.values for fit in read(text, **CORNERS).fits] == [(1,), (2, 3)]
    assert [fit.values for fit in read(text, {"corner": "hot"}, **CORNERS).fits] == [(2, 3)]


def test_a_voltage_is_not_taken_for_a_corners_input(read):
    corners = {"low": {"v": 1}, "high": {"v": 2}}
    [fit] = read("v(out),y\n1,5\n2,6\n", {"corner": "high"}, corners=corners).fits
    assert fit.values == (5, 6)


def test_a_finer_curve_without_a_sweep_asks_for_against(read):
    assert "for the sweep with `against`" in told(read("y\n1\n2\n"), y=(1.0, 2.0, 3.0))[1]


def test_a_name_of_the_users_stays_theirs(read):
    problem = read("y\n1\n2\n", metrics={"misfit": "2 * x"})
    values = assess(problem, {"x": 0.5}, {"y": (1.0, 5.0)}).values
    assert (values["misfit"], values[problem.objectives[0].text]) == (1, 9)


@pytest.mark.parametrize(
    ("text", "fit", "table", "message"),
    [
        ("a,b\n1,2\n", {}, {}, 'fit.y: .*data.csv: there is no column "y"'),
        ("t,Y (MA)\n1,1\n2,2\n", {}, {}, "a unit that simscout does not know"),
        ("y\n1\nabc\n", {}, {}, "line 3, y"),
        ("y\n1\n0\n", {"sigma": "2%"}, {}, "in row 2 of the data a share of 0 is 0"),
        ("y\n1\n2\n", {"sigma": -1}, {}, "must be above 0"),
        ("y,t\n,1\n", {}, {}, "no row has all its numbers"),
        ("y\n1\n2\n", {}, CORNERS, 'say which one.* a column called "corner"'),
        ("t,y (µA)\n1,2\n".encode("cp1252"), {}, {}, "not in UTF-8"),
        ("temp (°C),y\n125,2\n".encode("cp1252"), {"corner": "hot"}, CORNERS, "not in UTF-8"),
        ("y\n1\n2\n", {"corner": "hto"}, CORNERS, 'Did you mean "hot"'),
        ("temp,y\n27,1\n", {}, CORNERS, "line 2 has temp = 27"),
        ("temp,y\n125,1\n,2\n", {"corner": "hot"}, CORNERS, "line 3 has no temp"),
        ("y\n1\n2\n", {}, {"require": "y > 1"}, "uses it as one number"),
        ("y\n1\n2\n", {"colum": "y"}, {}, 'Did you mean "column"'),
    ],
)
def test_bad_data_are_refused_with_their_place(read, text, fit, table, message):
    with pytest.raises(SpecError, match=message):
        read(text, fit, **table)
