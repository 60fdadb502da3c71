"""A netlist is read as ngspice reads it, so that each input reaches the circuit or is refused."""

import pytest
from pytest import approx

from tests.adapters.ngspice.test_runs import write

SPICE = {"kind": "ngspice", "file": "a.cir"}
SOURCE = "i1 0 a 1\n"
VOLTS = "op\nprint v(a)"


@pytest.mark.parametrize(
    ("name", "cards"),
    [
        ("r", ".param r=2 $was r=3\nr1 a 0 {r}"),
        ("r", ".param r=2//r=3\nr1 a 0 {r}"),
        ("r", ".param r=2\n$.param r=3\nr1 a 0 {r}"),
        ("r", ".param r=2\nr1 a 0 r"),
        ("r", ".param r=2\nb1 a 0 v = 1 * r"),
        ("r1", ".param s=1\n.if (s==1)\nr1 a 0 2\n.else\nr1 a 0 3\n.endif"),
        ("s_r1", ".subckt s a\nr1 a 0 2\n.ends\n.subckt s a\nr1 a 0 3\n.ends\nx1 a s"),
        ("r1", "r1 a poly 2\nv1 poly 0 0"),
        ("e1", "v1 1 0 1\ne1 a 0 vcvs 1 0 2"),
        ("r", ".param r=2mil\nr1 a 0 {r}"),
        ("r1", "r1 a 0 2mil"),
        ("r1", "r1 a 0 2kΩ"),
    ],
)
def test_the_start_is_what_ngspice_reads_and_a_value_reaches_it(bench, name, cards):
    write(bench, SOURCE + cards, VOLTS)
    own = bench.open("i1", **SPICE).run(i1=1).metrics["v(a)"]
    opened = bench.open(name, **SPICE)
    assert opened.simulator.defaults == {name: approx(own)}
    assert opened.run(**{name: 7}).metrics == {"v(a)": approx(7)}


def test_a_value_in_the_style_of_4k7_can_be_set(bench):
    write(bench, SOURCE + "r1 a 0 4k7", VOLTS)
    assert bench.open("r1", **SPICE).run(r1=7).metrics == {"v(a)": approx(7)}


def test_for_pspice_a_dollar_starts_a_node(bench):
    bench.write(".spiceinit", "set ngbehavior=ltpsa\n")
    write(bench, SOURCE + "r1 a $N_1 2\nv1 $N_1 0 0", VOLTS)
    assert bench.open("r1", **SPICE).run(r1=7).metrics == {"v(a)": approx(7)}


def test_an_include_in_the_titles_place_is_read(bench):
    bench.write("r.inc", ".param r=2\nr1 a 0 {r}\n")
    bench.write("a.cir", f".include r.inc\n{SOURCE}.control\n{VOLTS}\n.endc\n")
    assert bench.open("r", **SPICE).run(r=7).metrics == {"v(a)": approx(7)}


def test_a_nested_include_is_looked_for_beside_the_netlist_first(bench):
    bench.write("lib/top.inc", ".include r.inc\n")
    bench.write("lib/r.inc", "r1 a 0 3\n")
    bench.write("r.inc", "r1 a 0 2\n")
    write(bench, SOURCE + ".include lib/top.inc", VOLTS)
    opened = bench.open("i1", **SPICE)
    assert opened.run(i1=1).metrics == {"v(a)": approx(2)}
    assert {"r.inc", "lib/r.inc"} & {*opened.simulator.fingerprint} == {"r.inc"}


def test_a_corners_section_does_not_override_a_parameter(bench):
    bench.write("parts.lib", ".lib tt\n.endl\n.lib ss\n.param r=3\n.endl\n")
    write(bench, SOURCE + ".param r=2\nr1 a 0 {r}\n.lib parts.lib tt", VOLTS)
    opened = bench.open("r", {"corners": {"slow": {"lib": "ss"}}}, **SPICE)
    assert opened.run(r=7).metrics == {"slow.v(a)": approx(7)}


@pytest.mark.parametrize(
    "cards",
    [
        "v1 vdd 0 1.8\n.save v(vdd)\n.ic v(vdd)=1",
        "vdd vdd 0 1.8\nf1 a 0 vdd 2\n.dc vdd 0 1 1\n.global vdd",
        "x1 a b c d vdd amp\nm1 a a vdd vdd p\nb1 a 0 v={v(a, vdd)/2}",
    ],
)
def test_a_node_or_source_named_like_a_parameter_is_no_use_of_it(bench, cards):
    write(bench, ".param vdd=1.8\n" + cards)
    assert 'defines "vdd" but never uses it' in bench.refusal("vdd", **SPICE)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("r", "alterparam r = 5\nreset"),
        ("r2", "alter r2 5"),
        ("r2", "alter @R2[resistance] = 5"),
        ("i1", "alter i1 dc=5"),
        ("r2_m", "alter r2 m = 5"),
        ("r2_m", "alter r2 m 5"),
    ],
)
def test_an_input_that_a_command_replaces_before_any_analysis_is_refused(bench, name, command):
    cards = SOURCE + ".param r=2\nr1 a b {r}\nr2 b 0 2 m=1"
    write(bench, cards, f"{command}\n{VOLTS}")
    assert "would override it" in bench.refusal(name, **SPICE)
    write(bench, cards, f"{VOLTS}\n{command}\nop")
    bench.open(name, **SPICE)


def test_a_command_may_scale_an_input_or_alter_another_value(bench):
    commands = "let twice = 2 * @r1[resistance]\nalter r1 = twice\nalter i1 ac 1\n"
    write(bench, SOURCE + "r1 a 0 2", commands + VOLTS)
    assert bench.open("r1 i1", **SPICE).run(r1=7, i1=2).metrics == {"v(a)": approx(28)}


def test_text_cannot_start_a_comment(bench):
    write(bench, ".param x=1\nx1 a {part} r={x}")
    assert "SPICE code" in bench.refusal(**SPICE, constants={"part": "load//"})


@pytest.mark.parametrize("saved", [{"newline": "\r"}, {"encoding": "utf-8-sig"}])
def test_an_include_is_read_however_it_was_saved(bench, saved):
    (bench.folder / "r.inc").write_text("* load\n.param r=2\nr1 a 0 {r}\n", **saved)
    write(bench, SOURCE + ".include r.inc", VOLTS)
    assert bench.open("r", **SPICE).run(r=7).metrics == {"v(a)": approx(7)}
    (bench.folder / "r.lib").write_text(".lib tt\nr1 a 0 1\n.endl\n", **saved)
    write(bench, SOURCE + ".lib r.lib tt", VOLTS)
    assert "would misread r.lib" in bench.refusal("i1", **SPICE)


@pytest.mark.parametrize("comment", ["\N{BYTE ORDER MARK}* load", "* the\rload"])
def test_a_library_is_not_refused_for_a_mark_in_its_heading(bench, comment):
    (bench.folder / "r.lib").write_bytes(f"{comment}\n.lib tt\nr1 a 0 2\n.endl\n".encode())
    write(bench, SOURCE + ".lib r.lib tt", VOLTS)
    assert bench.open("i1", **SPICE).run(i1=1).metrics == {"v(a)": approx(2)}
