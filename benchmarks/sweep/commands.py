"""Each command, as a fresh process that opens the store itself."""

import shutil
import tempfile
from contextlib import closing
from functools import cache, partial
from http.client import HTTPConnection
from pathlib import Path

import openpyxl
from playwright.sync_api import sync_playwright

from benchmarks.sweep import adapters, models
from benchmarks.sweep.measuring import TOKEN, Case, measured, serving, timed, write_study
from benchmarks.sweep.problems import MAP, SINK, SPECS, function, results, write_results
from harness.processes import SIMSCOUT
from simscout.adapters.registry import open_simulator
from simscout.client import connect
from simscout.problem.study_file import read_study

USUAL = 1000
READ_ONLY = [
    "list",
    "status",
    "best",
    "export",
    "export --json",
    "cases",
    "cases export sinks --all-trials",
    "token list",
    "user list",
    "share sink",
    "log sink",
]
"""Those that answer from the store alone. `report` draws, and `predict` fits a model."""
_OTHERS = [
    "run study.toml",
    "verify study.toml",
    "explain",
    "ask sink --count 10",
    "queue --like 2 speed=1",
    "withdraw 2",
    "retry",
    "pause",
    "resume",
    "stop",
    "cap 4",
    "token create a --role worker",
    "copy simscout.db copy.db",
    "delete sink --yes",
    "report",
]
_CORNERS = 50
_ON_RUNS = ["status", "export --runs", "files sink --trial 1 -o fetched", "report"]
_PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
_STUDY = SINK | {"method": "random", "simulator": function("heat_sink")}


def with_trials(folder, trials, is_map=False):
    """Put a study there with budget for ten more, one of them queued. One in 100 has failed."""
    shutil.copytree(_filled(trials, is_map).name, folder, dirs_exist_ok=True)


@cache
def _filled(trials, is_map):
    kept = tempfile.TemporaryDirectory()
    table = _STUDY | (MAP if is_map else SPECS | {"cases": "sinks"}) | {"budget": trials + 10}
    file = read_study(write_study(Path(kept.name), table))
    with (
        closing(open_simulator(file)) as model,
        connect(store=f"{kept.name}/simscout.db") as client,
    ):
        study = client.study(file, fingerprint=model.fingerprint)
        asked = study.ask_many(trials)
        for trial in asked[99::100]:
            trial.fail("diverged")  # first, or the next ask would get a probe
        study.tell_many((t, models.heat_sink(**t.parameters)) for t in asked if t.id % 100)
        study.ask().release()
    return kept


def _on_study(line, folder, trials, is_map=False):
    with_trials(folder, trials, is_map)
    return timed(folder, SIMSCOUT, *line.split())


@cache
def _filled_with_runs(runs):
    """A study with 50 corners, each of whose runs for one design has stored a file."""
    kept = tempfile.TemporaryDirectory()
    table = (
        SINK | SPECS | {"method": "random", "budget": -(-runs // _CORNERS), "deterministic": True}
    )
    field = Path(kept.name, "field.txt")
    field.write_text("0.0\n" * 25 * runs)
    with connect(store=f"{kept.name}/simscout.db") as client:
        study = client.study(table | {"corner_axes": {"k": list(range(_CORNERS))}})
        while asked := study.ask_runs(1000):
            study.tell_many((run, models.heat_sink(**run.parameters)) for run in asked)
            for run in asked[:_CORNERS] if asked[0].trial == 1 else ():
                run.keep([field])
    return kept


def _on_runs(line, folder, runs):
    shutil.copytree(_filled_with_runs(runs).name, folder, dirs_exist_ok=True)
    return timed(folder, SIMSCOUT, *line.split())


def _tell(folder, trials):
    return _on_study(f"tell sink {trials + 1} resistance=1 mass=1 drop=1", folder, trials)


def _predict(folder, size):
    return _on_study(f"predict sink {write_results(folder, size)}", folder, size)


def _import(name, folder, rows):
    write_study(folder, SINK | SPECS)
    if name != write_results(folder, rows):
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in results(rows):
            sheet.append(row)
        book.save(folder / name)
    return timed(folder, SIMSCOUT, "import", "study.toml", name)


def _on_netlist(line, folder, sections):
    simulator, _ = adapters.ngspice(folder, sections)
    write_study(folder, {"parameters": {"p0": {"low": 1, "high": 2}}, "simulator": simulator})
    return timed(folder, SIMSCOUT, *line.split())


def _open_report(folder, trials):
    _on_study("report", folder, trials)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        with measured() as cost:
            tab.goto((folder / "sink-report.html").as_uri())
            tab.evaluate(_PAINTED)
    return cost


def _serve(folder, trials):
    with_trials(folder, trials)
    with measured() as cost, serving(folder, "serve") as at, connect(at, token=TOKEN) as client:
        client.open("sink")
    return cost


def _dashboard(folder, trials):
    with_trials(folder, trials)
    with measured() as cost, serving(folder, "dashboard") as at, closing(HTTPConnection(at)) as to:
        to.request("GET", "/view?study=sink", headers={"Authorization": f"Bearer {TOKEN}"})
        if b"<svg" not in to.getresponse().read():
            raise RuntimeError("the dashboard showed no plot")
    return cost


CASES = [
    *(Case(line, "trials", USUAL, partial(_on_study, line)) for line in READ_ONLY + _OTHERS),
    *(Case(f"{line}, with corners", "runs", USUAL, partial(_on_runs, line)) for line in _ON_RUNS),
    Case("tell", "trials", USUAL, _tell),
    Case("report, of a map", "trials", USUAL, partial(_on_study, "report", is_map=True)),
    Case("report, opened in Chromium", "trials", USUAL, _open_report),
    Case("predict", "trials and points", USUAL, _predict),
    Case("dashboard, to its first view", "trials", USUAL, _dashboard),
    Case("serve, to its first answer", "trials", USUAL, _serve),
    Case("import results.csv", "rows", USUAL, partial(_import, "results.csv")),
    Case("import results.xlsx", "rows", USUAL, partial(_import, "results.xlsx")),
    Case("init line.cir", "RC sections", 100, partial(_on_netlist, "init line.cir")),
    Case("check study.toml", "RC sections", 100, partial(_on_netlist, "check study.toml")),
]
