from pathlib import Path

import pytest

SPICE = {"kind": "ngspice", "file": "a.cir"}


def test_sizing_changes_the_value_and_no_other_byte(bench):
    original = (Path(__file__).with_name("awkward") / "windows.cir").read_bytes()
    (bench.folder / "a.cir").write_bytes(original)
    simulator = bench.open("r cap", **SPICE).simulator
    assert simulator.defaults == {"r": 1000, "cap": 1e-9}
    design = simulator.write_design({"r": 1 / 3}, bench.folder / "a")
    assert design.read_bytes() == original.replace(b"R = 1k", b"R = 0.3333333333333333")
    assert (bench.folder / "a.cir").read_bytes() == original


def test_the_last_top_level_definition_is_the_one_that_counts(bench):
    cards = """
        .param r=9 is the title
        .param r=1 ; r=2
        .param rr=3, R=4 $ r=5
        * .param r=6
        .param c={rr*2} vdd=1.8
        .subckt load a r=7
        r1 a 0 {r}
        .ends
        r1 a 0 {r*c*vdd}
        .end
    """
    text = bench.write("a.cir", cards).read_text()
    simulator = bench.open("R c", {"corners": {"hot": {"vdd": 1.6}}}, **SPICE).simulator
    assert simulator.defaults == {"R": 4}
    design = simulator.write_design({"R": 8, "c": 0.5}, bench.folder / "best")
    expected = text.replace("R=4", "R=8").replace(".end\n", ".param c=0.5\n.end\n")
    assert design.read_text() == expected


@pytest.mark.parametrize(
    ("written", "value"),
    [("1M", 1e-3), ("1MEG", 1e6), ("1F", 1e-15), ("4.7kOhm", 4700), ("{2µ}", 2e-6), ("-.5", -0.5)],
)
def test_defaults_are_read_as_spice_reads_them(bench, written, value):
    bench.write("a.cir", f"title\n.param x={written}\nr1 a 0 {{x}}\n")
    assert bench.open(**SPICE).simulator.defaults == {"x": value}


@pytest.mark.parametrize(
    ("vary", "cards", "message"),
    [
        ("widht", ".param width=1\nr1 a 0 {width}", 'Did you mean "width"?'),
        ("r", ".param r=1 q=1\nr1 a 0 {q} ; {r}", 'parameters.r: a.cir defines "r" but never uses'),
        ("r", ".param r=1 q={r} p=1\nr1 a 0 {p}", 'defines "r" but never uses'),
        ("r q", ".param r=1 q={r}\nr1 a 0 {q}", 'defines "r" but never uses'),
        ("w", ".param w=1\n.subckt s a w=2\nr1 a 0 {w}\n.ends\nx1 a s", '"w" but never uses'),
        ("out", ".param r=1\nr1 out 0 {r}", 'never uses "out"'),
        ("r", "r1 a 0 1k", 'What can vary is: r1. Did you mean "r1"?'),
        ("r", "", "has no cards"),
        ("r", ".param r=1μ\nr1 a 0 {r}", "line 2: ngspice ignores the Greek mu"),
        ("r", ".include /no/pdk.lib", 'a.cir, line 2: cannot read "/no/pdk.lib"'),
        ("r", ".include a.cir", "includes itself"),
        ("r", ".lib models.lib t", 'models.lib has no section "t". It has: tt.'),
    ],
)
def test_a_netlist_that_would_mislead_is_refused(bench, vary, cards, message):
    bench.write("models.lib", ".lib tt\n.endl\n")
    bench.write("a.cir", f"title\n{cards}\n")
    assert message in bench.refusal(vary, **SPICE)


def test_constants_and_corners_are_checked_too(bench):
    bench.write("a.cir", "title\n.param x=1 vdd=1\nv1 a 0 {x*vdd}\n")
    assert bench.refusal(**SPICE, constants={"vd": 1}).startswith("simulator.constants.vd:")
    study = {"corners": {"hot": {"vcc": 1}}}
    assert bench.refusal(study=study, **SPICE).startswith("corners.hot.vcc:")
    text = {"vdd": "1\n.control"}
    assert "could be read as SPICE code" in bench.refusal(**SPICE, constants=text)


def test_a_utf16_netlist_is_told_to_be_saved_again(bench):
    (bench.folder / "a.cir").write_text("title\n.param x=1\nr1 a 0 {x}\n", "utf-16")
    assert "UTF-16" in bench.refusal(**SPICE)
