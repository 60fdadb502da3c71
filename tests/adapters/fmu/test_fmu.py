import json
import math
import shutil
import sys
import tomllib
import zipfile

import pytest

from harness.spring_fmu.building import SOURCES, build_spring
from simscout.adapters.fmu.model import Model
from simscout.adapters.simulator import SimulatorBrokenError
from tests.adapters.bench import eventually

FMU = {"kind": "fmu", "file": "spring.fmu"}
FAULTS = {"fault": {"categories": ["none", "crash", "hang", "error", "terminate", "discard"]}}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build_spring(tmp_path_factory.mktemp("fmu") / "spring.fmu")


@pytest.fixture(autouse=True)
def spring(bench, built):
    shutil.copy(built, bench.folder)


@pytest.mark.parametrize("interface", ["co-simulation", "model-exchange"])
def test_final_values_and_measurements_match_the_formulas(bench, interface):
    outputs = {
        "peak": {"measure": "max", "of": "x"},
        "kick": {"measure": "value", "of": "der(body.v)", "at": 0},
        "work": {"measure": "value", "of": "x * force"},
        "rest": "body.v",
    }
    opened = bench.open(
        "K",
        {"parameters": {"mass": {"low": 1, "high": 2}}, "minimize": "abs(der_x)"},
        **FMU,
        interface=interface,
        tolerance=1e-8,
        outputs=outputs,
        variables={"mass": "body.m"},
        constants={"springs": 3, "damping": 8},
    )
    for k, mass in (40, 2), (90, 1):  # the second run is in the same process
        outcome = opened.run_once(K=k, mass=mass)
        end, ratio = 10 / (3 * k), 8 / (2 * math.sqrt(3 * k * mass))
        peak = end * (1 + math.exp(-math.pi * ratio / math.sqrt(1 - ratio**2)))
        wanted = {"x": end, "energy": 5 * end, "peak": peak, "kick": 10 / mass, "work": 10 * end}
        assert outcome.metrics == pytest.approx(wanted | {"rest": 0, "der_x": 0}, 1e-3, 1e-6)
    assert outcome.units == {"x": "m", "energy": "N*m", "peak": "m", "kick": "m/s^2", "rest": "m/s"}


def test_a_fault_costs_one_run_and_leaves_no_process(bench):
    opened = bench.open("", {"parameters": FAULTS}, **FMU, timeout=1.5, interval=0.1)
    reasons = {
        "crash": "spring.fmu was killed (Aborted)",
        "hang": "timed out after 1.5 s",
        "error": "the spring broke",
        "terminate": "stopped at 1 s, before 8 s",
        "discard": "makes no progress at 1 s",
    }
    for fault, reason in reasons.items():
        outcome = opened.run_once(fault=fault)
        assert outcome.ending == "failed" and reason in outcome.reason
    assert eventually(lambda: not bench.processes())
    assert opened.run(fault="none", keep=True, folder=bench.folder / "kept").ending == "measured"
    assert (bench.folder / "kept/run/simscout.log").read_text() == "a spring is made\n"
    assert (bench.folder / "kept/run/result.csv").read_text().startswith("time,")


def describe(bench, *replacements):
    """Give the FMU another description."""
    with zipfile.ZipFile(path := bench.folder / "spring.fmu") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    for old, new in replacements:
        files["modelDescription.xml"] = files["modelDescription.xml"].replace(old, new)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)


def test_a_long_run_keeps_the_fmus_own_step_and_so_its_peak(bench):
    outputs = {"peak": {"measure": "max", "of": "x"}}
    runs = (bench.open("k", **FMU, outputs=outputs, stop_time=x).run_once(k=300) for x in (1, 60))
    short, long = (outcome.metrics["peak"] for outcome in runs)
    assert long == short


def test_the_default_steps_divide_the_time_for_an_fmu_that_cannot_shorten_one(bench):
    describe(bench, (b' stepSize="0.005"', b""), (b'StepSize="true"', b'StepSize="false"'))
    assert bench.open("k", **FMU, stop_time=math.pi).run_once(k=50).ending == "measured"


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (b'start="50"', b'start="5,0"', "spring.fmu is no FMU: could not convert"),
        (b'stepSize="0.005"', b'stepSize="1e-9"', "own step of 1e-09 s makes over 1,000,000"),
    ],
)
def test_a_description_that_cannot_be_followed_is_refused(bench, old, new, complaint):
    describe(bench, (old, new))
    assert complaint in bench.refusal("k", **FMU)


def test_fmi_1_is_refused_since_a_negated_alias_would_have_the_wrong_sign(bench):
    with zipfile.ZipFile(bench.folder / "spring.fmu", "w") as archive:
        archive.writestr(
            "modelDescription.xml",
            """<fmiModelDescription fmiVersion="1.0" modelName="a" modelIdentifier="a" guid="a"
            numberOfContinuousStates="0" numberOfEventIndicators="0"><ModelVariables>
            <ScalarVariable name="i" valueReference="0" alias="negatedAlias"><Real/>
            </ScalarVariable></ModelVariables></fmiModelDescription>""",
        )
    assert "Export it for FMI 2 or 3" in bench.refusal("k", **FMU)


def test_an_fmu_may_be_allowed_to_end_early(bench):
    opened = bench.open("", {"parameters": FAULTS}, **FMU, may_terminate=True, interval=0.5)
    assert opened.run_once(fault="terminate").metrics["time"] == 1


@pytest.mark.parametrize(("replicates", "seeds"), [(1, [7, 7]), (2, [8, 9])])
def test_its_seed_varies_only_for_replicates(bench, replicates, seeds):
    opened = bench.open("k", {"replicates": replicates}, **FMU, outputs={"s": "noise.fixedSeed"})
    assert [metrics["s"] for metrics in opened.with_seeds(1, 2, k=50)] == seeds


@pytest.mark.parametrize(
    ("vary", "keys", "complaint"),
    [
        ("dampng", {}, 'Did you mean "damping"?'),
        ("energy", {}, "computes or fixes energy"),
        ("body_m", {}, "allows body.m only 0.8 to"),
        ("k", {"constants": {"springs": 1.5}}, "springs is a whole number"),
        ("k", {"constants": {"springs": 2**32}}, "allows springs only"),
        ("k", {"constants": {"fault": "crush"}}, 'Did you mean "crash"?'),
        ("k c", {"variables": {"c": "k"}}, "another input sets k too"),
        ("k", {"outputs": {"y": "xx"}}, 'outputs.y: spring.fmu has no number "xx"'),
        ("k", {"outputs": {"y": {"measure": "max", "of": "xx"}}}, 'y: spring.fmu has no "xx"'),
        ("k", {"stop_time": 0}, "later than the start"),
        ("k", {"interval": "1n"}, "1,000,000 times"),
        ("k", {"interval": 0}, "1,000,000 times"),
    ],
)
def test_a_study_that_does_not_fit_the_fmu_is_refused(bench, vary, keys, complaint):
    assert complaint in bench.refusal(vary, **FMU, **keys)


def test_a_continuous_range_is_refused_for_an_integer(bench):
    study = {"parameters": {"springs": {"low": 1, "high": 5}}}
    assert "parameters.springs: springs is a whole number" in bench.refusal("", study, **FMU)


def test_a_file_that_cannot_run_here_says_why(bench, monkeypatch):
    path = bench.write("spring.fmu", "text")
    assert "it is no ZIP archive" in bench.refusal("k", **FMU)
    with zipfile.ZipFile(path, "w") as archive:
        archive.write(SOURCES / "modelDescription.xml", "modelDescription.xml")
    with pytest.raises(SimulatorBrokenError, match="has no binary for"):
        bench.open("k", **FMU)
    with zipfile.ZipFile(path, "a") as archive:
        for name in "linux64/spring.so", "darwin64/spring.dylib":
            archive.writestr(f"binaries/{name}", "text")
    assert bench.open("k", **FMU).run_once(k=1).ending == "broken"
    monkeypatch.setitem(sys.modules, "fmpy", None)
    with pytest.raises(SimulatorBrokenError, match=r"the extra \[fmu\]"):
        bench.open("k", **FMU)


def test_the_fingerprint_covers_the_experiment_and_not_the_timeout(bench):
    def fingerprint(**keys):
        return bench.open("k", **FMU, **keys).simulator.fingerprint

    assert "spring.fmu" in fingerprint() and fingerprint() == fingerprint(timeout=5, stop_time=8)
    assert fingerprint() != fingerprint(stop_time=9) != fingerprint(interface="model-exchange")


def test_an_array_of_fmi_3_has_a_variable_for_each_element(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.fmu", "w") as archive:
        archive.writestr(
            "modelDescription.xml",
            """<fmiModelDescription fmiVersion="3.0" modelName="a" instantiationToken="a">
            <CoSimulation modelIdentifier="a"/><ModelVariables>
            <Float64 name="A" valueReference="1" causality="parameter" start="1 2 3 4">
            <Dimension start="2"/><Dimension start="2"/></Float64>
            </ModelVariables><ModelStructure/></fmiModelDescription>""",
        )
    [element] = Model(tmp_path / "a.fmu").named("a_2_1")
    assert (element.name, element.index, element.start) == ("A[2,1]", 2, 3)


def test_init_drafts_a_study_that_checks_and_runs(shell, built):
    shutil.copy(built, shell.folder)
    shell.run("init", "spring.fmu")
    text = (shell.folder / "spring.toml").read_text()
    parameters = tomllib.loads(text)["parameters"]
    assert list(parameters) == ["body_m", "k", "damping", "springs"]
    assert parameters["body_m"]["low"] == 0.8 and parameters["springs"]["step"] == 1
    assert "x_max" in shell.run("check", "spring.toml").stdout
    goal = (
        'budget = 6\nmethod = "sobol"\nminimize = "x_max"\nunits = { x_max = "mm", energy = "J" }'
    )
    shell.write("spring.toml", text.replace("budget = 50", goal))
    best = json.loads(shell.run("run", "spring.toml", "--json", "--workers", "2").stdout)["best"]
    assert 1000 * best["metrics"]["x"] <= best["metrics"]["x_max"] < 200


def test_a_fit_gets_a_whole_variable_against_time(bench):
    bench.write("data.csv", "t,position\n0,0\n4,0.1\n8,0.1\n")
    study = {"fit": {"position": {"data": "data.csv", "against": "t", "of": "x"}}}
    curve = bench.open("k", study, **FMU).run_once(k=50).metrics["position"]
    assert len(curve) > 1 and curve[-1] == pytest.approx(0.1)
