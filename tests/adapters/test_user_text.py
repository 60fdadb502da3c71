import pytest

FILES = {
    "ngspice": ("a.cir", "title\n.param x=1\nr1 a 0{sign}2 ; 5{sign}ohms\nr2 a 0 {{x}}\n"),
    "oommf": ("a.mif", "# MIF 2.2\nParameter x 1\nset y [expr $x{sign}2] ;# 5{sign}nm\n"),
    "mumax3": ("a.mx3", "// 5{sign}nm\nx := 1\nRun(x{sign}2)\n"),
}


@pytest.mark.parametrize("kind", ["ngspice", "mumax3"])
@pytest.mark.parametrize(
    ("sign", "encoding", "message"),
    [
        ("\N{NO-BREAK SPACE}", "utf-8", "line 3: the simulator cannot read the no-break space"),
        ("\N{NO-BREAK SPACE}", "latin-1", "line 3: the simulator cannot read the no-break space"),
        (" \N{MINUS SIGN}", "utf-8", "line 3: the simulator cannot read the minus sign"),
        (" ", "utf-16", "is UTF-16"),
        (" ", "utf-16-le", "is UTF-16"),
    ],
)
def test_text_that_the_simulator_would_misread_is_refused(bench, kind, sign, encoding, message):
    name, text = FILES[kind]
    (bench.folder / name).write_text(text.format(sign=sign), encoding)
    assert message in bench.refusal(kind=kind, file=name)


def test_a_mif_that_fails_is_told_of_its_lookalike(bench):
    name, text = FILES["oommf"]
    bench.write(name, text.format(sign=" \N{MINUS SIGN}"))
    outcome = bench.open(kind="oommf", file=name).run(x=1)
    assert "line 3: the simulator cannot read the minus sign" in outcome.reason


@pytest.mark.parametrize(
    ("kind", "prose"),
    [
        ("ngspice", ".control\nplot v(a) title 'AC{sign}gain'\nset name = 'a{sign}b'\n.endc\n"),
        ("oommf", "Specify Oxs_Demag {{\n comment {{thin{sign}film}}\n}}\n"),
        ("oommf", "Ignore {{\n a {{b}}\n thin{sign}film\n}}\nReport {{a{sign}b}}\n"),
    ],
)
def test_prose_may_have_any_sign(bench, kind, prose):
    name, text = FILES[kind]
    bench.write(name, text.format(sign="-") + prose.format(sign=" \N{EN DASH}\N{NO-BREAK SPACE}"))
    assert bench.open(kind=kind, file=name).simulator.defaults == {"x": 1}
