import json
import pickle
import subprocess
import sys
import zlib

import msgspec
import numpy as np
import pytest

from simscout.client import SimscoutError, connect, load_surrogate, minimize

PARAMETERS = {
    "w": {"low": 1, "high": 100, "log": True},
    "n": {"low": 1, "high": 5, "step": 1},
    "kind": {"categories": ["a", "b"]},
}
POINTS = [{"w": w, "n": 1 + i % 5, "kind": "ab"[i % 2]} for i, w in enumerate(range(2, 100, 7))]


def simulate(w, n, kind, vdd=1.0):
    return {"gain": vdd * w**0.5 * n * (2 if kind == "b" else 1), "power": vdd**2 * w}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("store") / "runs.db"


@pytest.fixture(scope="module")
def client(store):
    with connect(store=store) as client:
        yield client


def finished(client, name, **keys):
    table = {"name": name, "budget": 30, "seed": 1, "method": "sobol", "parameters": PARAMETERS}
    study = client.study(table | keys)
    for run in study.runs():
        run.fail("diverged") if run.inputs["w"] > 80 else run.tell(simulate(**run.inputs))
    return study


@pytest.fixture(scope="module")
def saved(client, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "plain.surrogate"
    finished(client, "plain", maximize="gain").surrogate().save(path)
    return path


def test_it_agrees_with_predict_over_corners_formulas_logic_and_failures(client):
    study = finished(
        client,
        "full",
        minimize="power",
        require=["gain / power >= 1", "gain > 10 or n == 1"],
        metrics={"merit": "db(gain) - w / 50"},
        corner_axes={"vdd": [1.0, 1.2]},
    )
    surrogate = study.surrogate()
    pairs = list(zip(study.predict(POINTS), surrogate.predict(POINTS), strict=True))
    assert len({served.feasibility for served, _ in pairs}) > 2
    for point, (served, own) in zip(POINTS, pairs, strict=True):
        assert own.feasibility == served.feasibility and "vdd2.merit" in own.metrics
        for name, estimate in served.metrics.items():
            assert vars(own.metrics[name]) == pytest.approx(vars(estimate), rel=1e-6)
        medians = {name: estimate.value for name, estimate in served.metrics.items()}
        assert surrogate(**point) == pytest.approx(medians, rel=1e-4)


def test_a_map_gives_the_classes_of_predict_and_the_metrics_asked_for(client):
    study = finished(client, "map", map="gain > 15")
    surrogate = study.surrogate(["power"])
    for point, served, own in zip(
        POINTS, study.predict(POINTS), surrogate.predict(POINTS), strict=True
    ):
        assert own.probabilities == pytest.approx(served.probabilities, abs=1e-5)
        power = pytest.approx(point["w"], rel=0.05)
        assert surrogate(**point) == {"power": power, "class": served.label}
    assert list(study.surrogate()(**POINTS[0])) == ["class"]


def test_another_program_calls_it_with_no_server_and_no_tensorflow(client, saved):
    script = """
import json, sys
sys.modules["tensorflow"] = sys.modules["simscout.server.transports"] = None
from simscout.client import load_surrogate
print(json.dumps(load_surrogate(sys.argv[1])(w=20, n=3, kind="b")))
"""
    result = subprocess.run([sys.executable, "-c", script, saved], capture_output=True, check=True)
    [served] = client.open("plain").predict([{"w": 20, "n": 3, "kind": "b"}])
    values = json.loads(result.stdout)
    assert values == pytest.approx({name: x.value for name, x in served.metrics.items()})
    assert values == pytest.approx(simulate(20, 3, "b"), rel=0.05)


def test_it_takes_numpys_numbers_travels_to_other_processes_and_never_extrapolates(saved):
    surrogate = load_surrogate(saved)
    copy = pickle.loads(pickle.dumps(surrogate))
    assert copy(w=np.float32(2), n=np.int64(1), kind="a") == surrogate(**POINTS[0])
    assert surrogate.predict([]) == []
    with pytest.raises(SimscoutError, match="outside the study's range"):
        surrogate(w=1000, n=1, kind="a")


@pytest.mark.parametrize("points", [POINTS[0], [[2, 1, "a"]]])
def test_points_in_another_form_are_refused_with_the_right_one(client, saved, points):
    study = client.open("plain")
    for call in load_surrogate(saved).predict, study.predict, study.queue:
        with pytest.raises(SimscoutError, match=r"points\[0\]: expected values by name"):
            call(points)


def test_a_value_between_steps_counts_as_the_nearest(saved):
    surrogate = load_surrogate(saved)
    for given, step in (2.4, 2), (2.6, 3):
        assert surrogate(w=9, n=given, kind="a") == surrogate(w=9, n=step, kind="a")


def edited(content, **fields):
    title, rest = content.split(b"\n", 1)
    packed = msgspec.msgpack.encode(msgspec.msgpack.decode(zlib.decompress(rest)) | fields)
    return title + b"\n" + zlib.compress(packed)


def test_a_file_that_unpacks_past_the_limit_is_refused(saved, tmp_path, monkeypatch):
    monkeypatch.setattr("simscout.server.models.surrogate_file._MAX_BYTES", 1 << 20)
    (tmp_path / "large").write_bytes(edited(saved.read_bytes(), names=["y" * (2 << 20)]))
    with pytest.raises(SimscoutError, match="unpacks to over 1 MiB"):
        load_surrogate(tmp_path / "large")


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda content: pickle.dumps({}), "no saved surrogate"),
        (lambda content: content[:-9], "cut short"),
        (lambda content: content[:500] + b"?" + content[501:], "damaged"),
        (lambda content: edited(content, problem={}), "damaged"),
        (lambda content: edited(content, quantities=[]), "damaged"),
        (lambda content: edited(content, bounds=[[[], 1, 1]]), "damaged"),
        (lambda content: edited(content, classes=["a"], class_outcomes=[5000]), "damaged"),
        (lambda content: content.replace(b"surrogate 1", b"surrogate 2"), "Upgrade"),
    ],
)
def test_a_bad_file_is_refused(saved, tmp_path, change, complaint):
    (tmp_path / "bad").write_bytes(change(saved.read_bytes()))
    with pytest.raises(SimscoutError, match=f"bad: .*{complaint}"):
        load_surrogate(tmp_path / "bad")


def test_there_is_none_without_results_or_of_an_unknown_metric(client, saved):
    with pytest.raises(SimscoutError, match="Run it first"):
        client.study({"name": "new", "parameters": PARAMETERS}).surrogate()
    with pytest.raises(SimscoutError, match='"gian"'):
        client.open("plain").surrogate(["gian"])


def test_it_takes_vectors_and_leaves_out_inactive_parameters(client):
    parameters = {
        "t": {"size": 2, "low": 1, "high": 2},
        "kind": {"categories": ["a", "b"]},
        "r": {"low": 1, "high": 2, "when": "kind == 'b'"},
        "area": {"formula": "t_1 * t_2"},
    }
    table = {"name": "vectors", "budget": 20, "method": "sobol", "parameters": parameters}
    study = client.study(table | {"require": "y + area < 7", "minimize": "y", "seed": 1})
    for run in study.runs():
        run.tell({"y": sum(run.inputs["t"]) + run.inputs["r"]})
    point, surrogate = {"t": [1.2, 1.7], "kind": "a"}, study.surrogate()
    [served], [own] = study.predict([point]), surrogate.predict([point])
    assert (own.metrics, own.feasibility) == (served.metrics, served.feasibility)
    assert surrogate(**point)["y"] == pytest.approx(2.9 + 2**0.5, rel=0.05)


def test_it_takes_the_objects_that_minimize_passed(client):
    parameters = {"x": (0.0, 1.0), "flag": [True, False], "act": [np.sin, np.exp]}
    options = {"client": client, "method": "sobol", "seed": 1}
    result = minimize(lambda x, flag, act: act(x) + flag, parameters, 12, **options)
    assert result.surrogate()(**result.parameters) == pytest.approx(result.metrics, abs=0.02)


def test_the_command_saves_one_and_overwrites_no_other_file(store, saved, shell):
    place = "--store", store
    shell.write("notes.txt", "mine")
    assert "exists" in shell.run("predict", "plain", "--save", "notes.txt", *place, status=2).stderr
    shell.run("predict", "plain", "--save", "a.surrogate", *place)
    assert (shell.folder / "a.surrogate").read_bytes() == saved.read_bytes()
