"""Measurements of what real ngspice computes, on both engines."""

import math
import shutil
from functools import partial

import pytest
from pytest import approx

from tests.adapters.ngspice.test_runs import AWKWARD, FILTER, UNSTABLE, write

STEP = FILTER.replace("ac 1", "ac 1 pulse(0 1 0 1p 1p 1 2)")
AC = "ac dec 50 1k 100meg\n"


@pytest.fixture(params=["batch", "pyspice"])
def spice(request, bench):
    return partial(bench.open, vary="r", kind="ngspice", file="a.cir", engine=request.param)


def test_a_deck_with_only_waveforms_gives_its_bandwidth(bench, spice):
    shutil.copy(AWKWARD / "waveform-only.cir", bench.folder / "a.cir")
    outputs = {
        "direct": {"measure": "bandwidth", "of": "v(out)"},
        "in_db": {"measure": "bandwidth", "of": "vdb(out)"},
        "written": {"measure": "bandwidth", "of": "vdb(out)", "file": "response.txt"},
    }
    opened = spice(outputs=outputs)
    for r in 1e3, 2e3:
        assert opened.run(r=r).metrics == dict.fromkeys(outputs, approx(159.155e6 / r, rel=2e-4))


@pytest.mark.parametrize(
    "commands",
    [
        "write out v(out)",
        "set filetype=ascii\nwrite out",
        "wrdata out frequency vdb(in) v(out)",
        "set wr_singlescale\nwrdata out v(in) v(out)",
    ],
)
def test_a_complex_signal_is_read_from_the_decks_own_file(bench, spice, commands):
    write(bench, FILTER, AC + commands)
    outputs = {
        "bw": {"measure": "bandwidth", "of": "v(out)", "file": "out"},
        "lag": {"measure": "value", "of": "vp(out)", "file": "out", "at": 159155},
    }
    assert spice(outputs=outputs).run(r=1e3).metrics == {
        "bw": approx(159155, rel=1e-3),
        "lag": approx(-math.pi / 4, rel=1e-3),
    }


def test_each_measurement_finds_its_analysis_or_asks_for_it(bench, spice):
    write(bench, STEP, f"op\n{AC}let g=db(v(out))\ntran 10n 20u\nalter c1 2n\ntran 10n 30u")
    outputs = {
        "bw": {"measure": "bandwidth", "of": "g"},
        "bias": {"measure": "value", "of": "v(in) + v(out)", "analysis": "op"},
        "first": {"measure": "settling", "of": "v(out)", "analysis": "tran"},
        "second": {"measure": "rise_time", "of": "v(out)", "analysis": "tran2"},
        "vague": {"measure": "max", "of": "v(out)"},
        "typo": {"measure": "max", "of": "v(uot)"},
    }
    outcome = spice(outputs=outputs, study={"maximize": "vague"}).run(r=1e3)
    assert outcome.metrics == {
        "bw": approx(159155, rel=1e-3),
        "bias": approx(2),
        "first": approx(1e-6 * math.log(100), rel=1e-3),
        "second": approx(2e-6 * math.log(9), rel=1e-3),
        "vague": None,
        "typo": None,
    }
    assert "Set `analysis` to one of ac1, tran1, tran2" in outcome.reason
    assert "typo, of v(uot): no analysis has it" in outcome.reason


def test_a_deck_of_dot_cards_keeps_the_signals_that_it_does_not_print(bench, spice):
    write(bench, FILTER + f".{AC}.print ac vdb(in)\n.save v(in)")
    outputs = {"bw": {"measure": "bandwidth", "of": "v(out)"}}
    assert spice(outputs=outputs).run(r=1e3).metrics == {"bw": approx(159155, rel=1e-3)}


def test_half_a_waveform_is_not_measured(bench, spice):
    write(bench, UNSTABLE, "op\nprint v(a)\ntran 10u 1m")
    outputs = {"top": {"measure": "max", "of": "v(a)"}}
    outcome = spice(outputs=outputs, study={"maximize": "top"}).run(r=1)
    assert outcome.metrics == {"v(a)": 0, "top": None}
    assert "Timestep too small" in outcome.reason


def test_commands_in_an_include_may_quit(bench, spice):
    bench.write("commands", f".control\n{AC}quit\n.endc\n")
    write(bench, FILTER + ".include commands")
    outputs = {"bw": {"measure": "bandwidth", "of": "v(out)"}}
    assert spice(outputs=outputs).run(r=1e3).metrics == {"bw": approx(159155, rel=1e-3)}


@pytest.mark.parametrize("units", ["", "set units=degrees\n"])
def test_a_phase_margin_is_the_same_however_gain_and_phase_are_named(bench, spice, units):
    write(bench, FILTER + "e1 loop 0 out 0 2", units + AC)
    ways = [("v(loop)", "v(loop)"), ("vdb(loop)", "vp(loop)"), ("20*log10(vm(loop))", "cph(loop)")]
    outputs = {
        f"pm{index}": {"measure": "phase_margin", "of": gain, "phase": phase}
        for index, (gain, phase) in enumerate(ways)
    }
    assert spice(outputs=outputs).run(r=1e3).metrics == dict.fromkeys(outputs, approx(120, abs=0.1))


def test_a_signal_that_one_analysis_lacks_spoils_none_of_the_decks_vectors(bench, spice):
    commands = "let g = db(v(out))\nmeas ac top max g\nset k=3\nlet three = $k\nprint three\n"
    write(bench, FILTER, "noise v(out) v1 dec 1 1 10\n" + AC + commands)
    outputs = {"peak": {"measure": "max", "of": "db(v(out))", "analysis": "ac"}, "no": "v(typo)"}
    level = approx(0, abs=0.01)
    metrics = spice(outputs=outputs).run(r=1e3).metrics
    assert metrics == {"top": level, "three": 3, "peak": level, "no": None}
