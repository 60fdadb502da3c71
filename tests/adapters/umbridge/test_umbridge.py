import json
import socket
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.umbridge_server import served
from simscout.adapters.umbridge import host
from tests.adapters.bench import eventually

POINT = {"w": 0.1 + 0.2, "h": 2.0, "load": 4.0}
LOADED = {"inputs": ["w", "h", "load"], "constants": {"load": 4}}
FAULTS = {"parameters": {"fault": {"categories": ["", "raise", "hang", "nan", "exit"]}}}


@pytest.fixture(scope="module")
def beam():
    with served(6) as url:
        yield {"kind": "umbridge", "url": url, "model": "beam"}


@pytest.fixture
def closed_url():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def test_inputs_fill_the_vectors_and_the_config_exactly(bench, beam, closed_url, monkeypatch):
    monkeypatch.setenv("http_proxy", closed_url)
    study = {"fidelities": {"fine": {"cost": 1, "inputs": {"mesh": 80}}}, "replicates": 2}
    opened = bench.open(
        "h w",
        study,
        **beam,
        inputs=["w", "h", "load"],
        constants={"load": 4},
        config={"mesh": 20, "seed": 100},
        outputs={"stress": "out1_2", "all": "out2"},
    )
    assert opened.run_once(fidelity="fine", seed=5, w=0.1 + 0.2, h=2).metrics == {
        "out1_1": 2 * (0.1 + 0.2),
        "stress": 24 / (4 * (0.1 + 0.2)),
        "out2_1": 80,
        "out2_2": 105,
        "out2_3": 0.1 + 0.2,
        "all": (80, 105, 0.1 + 0.2),
    }


def test_a_boolean_option_gets_a_boolean(bench, beam):
    study = {"parameters": {"mesh": {"categories": ["true", "false"]}}}
    opened = bench.open("w h load", study, **beam, config={"mesh": True})
    assert [opened.run_once(**POINT, mesh=x).metrics["out2_1"] for x in ("true", "false")] == [1, 0]


@pytest.mark.parametrize(
    ("keys", "used"), [({"outputs": {"area": "out1_1"}}, "out1_1"), ({"model": "sum"}, "out_1")]
)
def test_an_element_that_the_study_uses_is_kept_beside_its_other_name(bench, beam, keys, used):
    opened = bench.open("w h", {"minimize": f"{used} / load"}, **beam | keys | LOADED)
    assert opened.run_once(w=1, h=2).metrics[used] in (2, 42)


def test_a_fault_costs_one_run_and_leaves_no_process(bench, beam):
    keys = {"config": {"fault": ""}, "timeout": 2}
    opened = bench.open("w h load", FAULTS | {"minimize": "out1_2"}, **beam, **keys)
    raised, no_value, hung = (opened.run_once(**POINT, fault=x) for x in ("raise", "nan", "hang"))
    assert raised.ending == "failed" and "500 Internal Server Error" in raised.reason
    assert no_value.metrics["out1_2"] is None and no_value.metrics["out1_1"] > 0
    assert (hung.ending, hung.reason) == ("failed", "timed out after 2 s")
    assert eventually(lambda: not bench.processes())


def test_waiting_behind_other_workers_calls_is_no_timeout(bench, beam):
    with served(6) as url, ThreadPoolExecutor(4) as pool:
        keys = {"url": url, "config": {"fault": "queue"}, "timeout": 2.5}
        opened = bench.open("w h load", **beam | keys)
        outcomes = list(pool.map(lambda _: opened.run_once(**POINT), range(4)))
    assert [outcome.ending for outcome in outcomes] == ["measured"] * 4


def test_a_server_that_dies_spends_no_budget_and_its_password_is_not_shown(bench, beam):
    with served(6) as url:
        keys = {"url": url.replace("//", "//me:secret@"), "config": {"fault": ""}}
        opened = bench.open("w h load", FAULTS, **beam | keys)
        lost = opened.run_once(**POINT, fault="exit")
    broken = opened.run_once(**POINT, fault="")
    assert (lost.ending, broken.ending) == ("lost", "broken")
    assert f"{url} does not answer" in broken.reason and "secret" not in lost.reason


@pytest.mark.parametrize("address", ["me:secret@127.0.0.1:port", "me:sec/ret@127.0.0.1"])
def test_a_malformed_address_does_not_show_its_password(bench, beam, address):
    outcome = bench.open("w h load", **beam | {"url": f"http://{address}"}).run_once(**POINT)
    assert "no valid address" in outcome.reason and "sec" not in outcome.reason


def test_a_user_who_wants_no_proxy_for_any_host_gets_none(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    host.load()
    assert urllib.request.proxy_bypass_environment("model.example")


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"model": "bean"}, 'Did you mean "beam"?'),
        ({"inputs": ["w", "h", "load", "w"]}, "takes 3 values, and the study gives 4"),
        ({"outputs": {"y": "out1_3"}}, 'outputs.y: no "out1_3"'),
    ],
)
def test_a_study_that_does_not_fit_the_model_is_paused(bench, beam, keys, complaint):
    outcome = bench.open("w h load", **beam | keys).run_once(**POINT)
    assert outcome.ending == "broken" and complaint in outcome.reason


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"url": "localhost:4242"}, "simulator.url: expected an address"),
        ({"inputs": ["w"]}, 'parameters.h: neither `inputs` nor `config` has "h"'),
        ({"inputs": ["w", "h", "load"]}, 'it lists "load"'),
        ({"inputs": ["w", "h", "c"], "constants": {"c": "oak"}}, "is no number"),
    ],
)
def test_a_wrong_table_is_refused(bench, beam, keys, complaint):
    assert complaint in bench.refusal("w h", **beam | keys)


def test_the_fingerprint_covers_the_order_of_inputs_and_not_the_address(bench, beam, closed_url):
    def fingerprint(vary="w h", **keys):
        return bench.open(vary, **beam | keys).simulator.fingerprint

    assert fingerprint() == fingerprint(url=closed_url) == fingerprint("h w", inputs=["w", "h"])
    others = fingerprint("h w"), fingerprint(version="2"), fingerprint(config={"mesh": 1})
    assert fingerprint() not in others


def test_init_drafts_a_study_whose_results_never_mix_with_another_models(shell, beam):
    assert "--model" in shell.run("init", beam["url"], status=1).stderr
    shell.run("init", beam["url"], "--model", "sum")
    text = (shell.folder / "sum.toml").read_text()
    text = text.replace("budget = 50", 'budget = 4\nmethod = "sobol"\nminimize = "value"')
    shell.write("sum.toml", text)
    best = json.loads(shell.run("run", "sum.toml", "--json").stdout)["best"]
    assert best["metrics"]["value"] == pytest.approx(6 * sum(best["parameters"].values()))
    with served(7) as url:
        shell.write("sum.toml", text.replace(beam["url"], url).replace("= 4", "= 6"))
        assert 'the model "sum" changed' in shell.run("run", "sum.toml", status=1).stderr
    assert len(shell.export()) <= 5


def test_vectors_random_inputs_and_fits_reach_the_model(bench, beam):
    bench.write("data.csv", "y\n1\n2\n")
    study = {
        "parameters": {"size": {"size": 2, "low": 1, "high": 5}},
        "fit": {"y": {"data": "data.csv", "of": "out1"}},
    }
    opened = bench.open("load", study, **beam, inputs=["size", "load"])
    assert opened.run_once(size_1=3, size_2=2, load=4).metrics["y"] == (6, 2)
    study = {"variation": {"load": {"uniform": {"low": 1, "high": 5}}}, "minimize": "mean(out1_2)"}
    assert bench.open("w h", study, **beam).run_once(w=3, h=2, load=4).metrics["out1_2"] == 2
