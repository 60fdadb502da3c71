"""Netlists with no `.param`: values by name, temperature, and sections of a library."""

import re
import subprocess

import pytest
from pytest import approx

from tests.adapters.ngspice.test_runs import write

SPICE = {"kind": "ngspice", "file": "a.cir"}
DIVIDER = "v1 in 0 dc 2\nr1 in out 1k\nr2 out 0 1k tc1=0.01\n"
OUT = "op\nprint v(out)"


@pytest.mark.parametrize(
    ("card", "name", "own", "sized"),
    [
        ("R1 a 0 4.7k ; 4.7k", "r1", 4700, "R1 a 0 5 ; 4.7k"),
        ("C1 1 2 1nF ic=1", "C1", 1e-9, "C1 1 2 5 ic=1"),
        ("r1 a 0 r = 2", "r1", 2, "r1 a 0 r = 5"),
        ("V1 1 0 AC 1 DC 3", "v1", 3, "V1 1 0 AC 1 DC 5"),
        ("i1 1 0 2m sin(0 1 1k)", "i1", 2e-3, "i1 1 0 5 sin(0 1 1k)"),
        ("e1 1 0 2 3 10", "e1", 10, "e1 1 0 2 3 5"),
        ("M1 d g 0 0 n L=1u\n* W=9\n+ W=2u", "m1_w", 2e-6, "M1 d g 0 0 n L=1u\n* W=9\n+ W=5"),
        ("x1 d g fet w={2 *\n+ 3} l=1", "x1_w", None, "x1 d g fet w=5\n+  l=1"),
        ("R$1 a 0 1", "r_1", 1, "R$1 a 0 5"),
    ],
)
def test_a_value_is_set_by_name_and_no_other_byte_changes(bench, card, name, own, sized):
    bench.write("a.cir", f"title\n{card}\n.end\n")
    simulator = bench.open(name, **SPICE).simulator
    assert simulator.defaults.get(name) == own
    design = simulator.write_design({name: 5}, bench.folder / "best")
    assert design.read_text() == f"title\n{sized}\n.end\n"


def test_one_parameter_sets_several_values_even_on_one_card(bench):
    bench.write("a.cir", "title\nm1 d g 0 0 n w=1u l=1u\nm2 d g 0 0 n w=1u\n")
    simulator = bench.open("x", **SPICE, elements={"x": ["m1.w", "m1_l", "M2_W"]}).simulator
    design = simulator.write_design({"x": 0.125}, bench.folder / "best")
    assert design.read_text() == "title\nm1 d g 0 0 n w=0.125 l=0.125\nm2 d g 0 0 n w=0.125\n"


def test_an_element_in_a_subcircuit_of_a_nested_include_is_reached(bench, tmp_path):
    bench.write("parts/top.inc", ".include cell.inc\n.include load.inc\n.end\n")
    bench.write("parts/cell.inc", ".subckt cell a b\nr1 a b 1k\n.ends")
    bench.write("parts/load.inc", "r2 out 0 1k\n")
    write(bench, "v1 in 0 2\nx1 in out cell\n.include parts/top.inc", OUT)
    for name in "cell_r1", "r1":
        opened = bench.open(name, **SPICE)
        assert opened.run(**{name: 3e3}).metrics == {"v(out)": approx(0.5)}
    assert "parts/cell.inc" in opened.simulator.fingerprint
    path = opened.simulator.write_design({"r1": 3e3}, tmp_path / "best")
    printed = subprocess.run(["ngspice", "-b", path.name], cwd=tmp_path, capture_output=True)
    assert float(re.search(rb"v\(out\) = (\S+)", printed.stdout)[1]) == approx(0.5)


def library(bench):
    bench.write("slow.inc", "r3 out 0 2k\n")
    bench.write("parts.lib", ".lib tt\n.endl\n.lib ss\n.include slow.inc\n.endl\n")
    write(bench, DIVIDER + ".lib parts.lib tt\n.temp 50", OUT)


def test_corners_set_the_temperature_and_the_librarys_section(bench):
    library(bench)
    corners = {"own": {}, "hot": {"temp": 127}, "slow": {"lib": "ss", "temp": 127, "v1": 4}}
    opened = bench.open("r1", {"corners": corners}, **SPICE)
    assert opened.run(r1=2e3).metrics == {
        "own.v(out)": approx(2 * 1230 / 3230),
        "hot.v(out)": approx(1),
        "slow.v(out)": approx(4 / 3),
    }
    assert "slow.inc" in opened.simulator.fingerprint
    design = opened.simulator.write_design({"r1": 1000}, bench.folder / "best").read_text()
    assert design == (bench.folder / "a.cir").read_text().replace("out 1k", "out 1000")


@pytest.mark.parametrize(
    ("vary", "corner", "more", "message"),
    [
        ("r1", {"lib": "sf"}, "", 'corners.c.lib: parts.lib has no section "sf". It has: ss, tt'),
        ("r1", {"temp": "hot"}, "", "degrees Celsius"),
        ("r1", {"temp": 0}, ".control\noption temp=9\n.endc", "would override it"),
        ("r7", {}, "", 'never uses "r7". What can vary is: lib, lib_tt, r1, r2, v1'),
        ("r9", {}, ".subckt spare a\nr9 a 0 1\n.ends", 'never uses "r9"'),
    ],
)
def test_an_input_that_would_set_nothing_is_refused(bench, vary, corner, more, message):
    library(bench)
    deck = bench.folder / "a.cir"
    deck.write_text(deck.read_text().replace(".temp 50", more))
    assert message in bench.refusal(vary, {"corners": {"c": corner}}, **SPICE)
