import math
import shutil

import pytest

from harness.processes import ROOT

TIMES = [0.05 + 0.3 * i for i in range(10)]
RANGES = (
    "budget = 22\nseed = 1\n[parameters]\na = { low = 1, high = 4 }\nk = { low = 0.2, high = 3 }\n"
)
MODEL = """
import math

def f(a, k, gain=1):
    t = [i / 100 for i in range(301)]
    return {"t": t, "y": [gain * a * math.exp(-k * x) for x in t]}
"""
PYTHON = '[simulator]\nkind = "python"\nfile = "model.py"\nfunction = "f"\n'
TABLE = r"""BEGIN {
    print "n t y"
    for (i = 0; i <= 300; i++) printf "%d %g %.15g\n", i, i / 100, a * exp(-k * i / 100)
}"""
AWK = '[simulator]\nkind = "command"\ncommand = "awk -v a={{a}} -v k={{k}} -f table.awk"\n'


def rows(gain=1, start=""):
    return "".join(f"{start}{t:.2f},{gain * 2 * math.exp(-1.3 * t)}\n" for t in TIMES)


@pytest.fixture
def decay(shell):
    shell.write("model.py", MODEL)
    shell.write("table.awk", TABLE)
    shell.write("data.csv", "t,y\n" + rows())
    return shell


def values(answer):
    return answer["best"]["parameters"]


def test_the_diode_example_gives_the_values_that_made_its_data(shell):
    shutil.copytree(ROOT / "examples/diode", shell.folder, dirs_exist_ok=True)
    assert "It fits current to 25 measured points." in shell.run("check", "study.toml").stdout
    fit = shell.json("run", "study.toml")["fit"]
    for name, truth in {"isat": 4e-9, "n": 1.7, "rs": 1.2}.items():
        assert abs(fit["parameters"][name]["value"] - truth) < 2 * fit["parameters"][name]["sd"]
        assert fit["parameters"][name]["sd"] < 0.04 * truth
    assert fit["correlation"]["isat"]["n"] == pytest.approx(0.983, abs=0.002)
    shell.run("report", "diode")
    assert "The fit over the data" in (shell.folder / "diode-report.html").read_text()


def test_new_values_judge_old_curves_again_and_new_rows_are_refused(decay):
    decay.write("s.toml", RANGES + '[fit.y]\ndata = "data.csv"\nagainst = "t"\n' + PYTHON)
    assert values(decay.json("run", "s.toml")) == pytest.approx({"a": 2, "k": 1.3}, rel=1e-4)
    decay.write("data.csv", "t,y\n" + rows(1.5))
    decay.edit("s.toml", "budget = 22", "budget = 34")
    assert values(decay.json("run", "s.toml")) == pytest.approx({"a": 3, "k": 1.3}, rel=1e-4)
    decay.edit("data.csv", "0.35,", "0.36,")
    assert "stored for other rows of data" in decay.run("run", "s.toml", status=1).stderr


def test_corners_are_fitted_together_by_several_workers(decay):
    decay.write("data.csv", "gain,t,y\n" + rows(1, "1,") + rows(3, "3,"))
    fit = '[corner_axes]\ngain = [1, 3]\n[fit.y]\ndata = "data.csv"\nagainst = "t"\n'
    decay.write("s.toml", RANGES + fit + PYTHON)
    answer = decay.json("run", "s.toml", "--workers", 3)
    assert values(answer) == pytest.approx({"a": 2, "k": 1.3}, rel=1e-3)
    assert answer["fit"]["points"] == 20


def test_benches_of_two_kinds_are_fitted_together(decay):
    benches = PYTHON.replace("simulator", "benches.one") + AWK.replace("simulator", "benches.two")
    fits = "".join(f'[fit.{x}.y]\ndata = "data.csv"\nagainst = "t"\n' for x in ("one", "two"))
    decay.write("s.toml", RANGES + fits + benches)
    assert values(decay.json("run", "s.toml")) == pytest.approx({"a": 2, "k": 1.3}, rel=1e-4)


def test_a_curve_comes_from_the_one_bench_that_has_it(decay):
    other = '[benches.other]\nkind = "command"\ncommand = "echo z = {{a}}"\n'
    fit = '[fit.y]\ndata = "data.csv"\nagainst = "t"\n'
    decay.write(
        "s.toml",
        'require = "z <= 1.9"\n' + RANGES + fit + other + AWK.replace("simulator", "benches.two"),
    )
    answer = decay.json("run", "s.toml")
    assert (answer["incomplete"], values(answer)["a"]) == (0, pytest.approx(1.9, rel=1e-3))


@pytest.mark.parametrize("has_benches", [False, True])
def test_a_distance_is_minimised_by_its_curve(decay, has_benches):
    outputs = '[simulator.outputs.off]\nmeasure = "distance"\nof = "y"\nagainst = "t"\n'
    outputs += 'target = "data.csv"\n'
    text = 'minimize = "off"\n' + RANGES + AWK + outputs
    if has_benches:
        text = 'require = "z > 1"\n' + text.replace("simulator", "benches.two")
        text += '[benches.other]\nkind = "command"\ncommand = "echo z = {{a}}"\n'
    decay.write("s.toml", text)
    assert values(decay.json("run", "s.toml")) == pytest.approx({"a": 2, "k": 1.3}, rel=1e-4)
    assert "calibration" in {row["origin"] for row in decay.export("s", "--details")}


def test_a_script_tells_a_curve_with_its_own_sweep(decay):
    decay.write("data.csv", "t,y\n1,1\n2,2\n")
    decay.write("s.toml", RANGES + '[fit.y]\ndata = "data.csv"\nagainst = "t"\n')
    decay.run("ask", "s.toml")
    decay.run("tell", "s", 1, "y=[0, 8]", "t=[0, 4]")
    [row] = decay.export("s")
    assert (row["y"], float(row["misfit"])) == ("[2.0,4.0]", pytest.approx(5))


@pytest.mark.parametrize("setting", ["", "set units=degrees"])
def test_an_expression_of_signals_is_converted_to_the_unit_of_its_data(shell, setting):
    circuit = "rc\n.param r=1k\nv1 a 0 ac 1\nr1 a b {r}\nc1 b 0 1u\n"
    shell.write("rc.cir", f"{circuit}.control\n{setting}\nac lin 3 1k 3k\n.endc\n.end\n")
    shell.write("data.csv", "f (kHz),phase (deg),i (mA)\n1,-80,1\n2,-85,1\n")
    text = '[parameters]\nr = { low = 100, high = "2k" }\n[units]\ni = "mA"\n'
    for name, signal in ("phase", "vp(b)"), ("i", "-i(v1)"):
        text += f'[fit.{name}]\ndata = "data.csv"\nagainst = "f"\nof = "{signal}"\n'
    shell.write("s.toml", text + '[simulator]\nkind = "ngspice"\nfile = "rc.cir"\n')
    shown = shell.run("check", "s.toml").stdout
    assert f"[{-math.degrees(math.atan(2 * math.pi)):.4f}" in shown
    assert f"[{1 / math.hypot(1, 1 / (2 * math.pi)):.5f}" in shown


def test_a_sigma_far_above_the_scatter_is_pointed_out(decay):
    decay.write(
        "s.toml", RANGES + '[fit.y]\ndata = "data.csv"\nagainst = "t"\nsigma = 20\n' + PYTHON
    )
    fit = decay.json("run", "s.toml")["fit"]
    assert fit["undetermined"] == ["a", "k"]
    assert "If sigma is too large" in fit["remarks"][-1]


def test_a_ring_down_is_read_from_oommf(shell):
    shutil.copy(ROOT / "tests/adapters/oommf/spin.mif", shell.folder)
    shell.edit("spin.mif", "Stage 1", "Step 1")
    points = "".join(f"{t},{math.sin(2.211e5 * 1e4 * t * 1e-12)}\n" for t in (20, 50, 90))
    shell.write("data.csv", "t (ps),my\n" + points)
    shell.write(
        "s.toml",
        '[parameters]\nH = { low = 5e3, high = 2e4 }\n[fit.my]\ndata = "data.csv"\nagainst = "t"\n'
        '[simulator]\nkind = "oommf"\nfile = "spin.mif"\n',
    )
    shown = shell.run("check", "s.toml").stdout
    assert "[44.19" in shown
    assert "It fits my to 3 measured points." in shown
