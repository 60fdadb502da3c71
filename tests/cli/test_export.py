"""Exports of studies with runs, and importing them again."""

import pytest

from simscout.client import Added, connect
from simscout.client.frame import run_columns, trial_columns
from simscout.problem.study_file import DataFile
from simscout.tabular.csv_output import print_rows
from simscout.tabular.results_file import read_results
from tests.report.studies import BENCHES, run_by_run, study


def simulate(run):
    x, vdd = run.inputs["x"], run.inputs["vdd"]
    if run.trial == 3:
        raise RuntimeError("=diverged")
    if run.bench == "ac":
        return {"gain": 54 + 10 * x + vdd, "power": x * vdd}
    return {"slew": x + vdd, "power": 2 * x}


TABLE, _ = study(
    {"x": {"low": 0, "high": 1}},
    simulate,
    9,
    require=["gain >= 60", "slew >= 1"],
    minimize="ac.power",
    corner_axes={"vdd": [3, 1]},
    benches=BENCHES,
    fidelities={"coarse": {}, "fine": {"cost": 2, "inputs": {"mesh": 80}}},
)


def test_csv_json_and_the_frame_hold_the_same_runs(shell):
    with connect(store=shell.folder / "simscout.db") as client:
        opened = run_by_run(client, "s", TABLE, simulate)
        runs, progress, frame = opened.list_runs(), opened.progress(), opened.frame(True, runs=True)
    rows, entries = shell.export("--runs", "--details"), shell.json("export", "--runs")["runs"]
    own = ["id", "corner", "bench", "fidelity", "replicate", "seed", "cost", "vdd", "mesh"]
    assert list(rows[0]) == ["trial", *frame.columns]
    assert list(frame.columns)[:11] == ["state", *(f"run.{name}" for name in own), "x"]
    for run, row, entry in zip(runs, rows, entries, strict=True):
        assert (row["run.corner"], int(row["run.seed"])) == (run.corner, run.seed)
        assert (entry["id"], entry["trial"], entry["metrics"]) == (run.id, run.trial, run.metrics)
        assert entry["inputs"] == {"vdd": int(row["run.vdd"]), "mesh": 80}
    assert frame["run.cost"].sum() == sum(entry["cost"] for entry in entries) == progress.cost
    assert {row["reason"] for row in rows if row["state"] == "failed"} == {"'=diverged"}

    *designs, repeat = shell.export("--details")
    assert int(repeat["repeats"]) == progress.best.id
    assert [row["trial"] for row in designs if row["confirmed"] == "true"] == [repeat["repeats"]]
    assert "vdd1.tran vdd2.tran" in {row["left_out"] for row in designs}


@pytest.mark.parametrize("replicates", [1, 2])
@pytest.mark.parametrize("details", [False, True])
@pytest.mark.parametrize("runs", [False, True])
def test_an_export_imports_as_the_same_designs(client, tmp_path, capsys, runs, details, replicates):
    table = TABLE | {"replicates": replicates}
    first, second = imported_runs(client, tmp_path, capsys, table, simulate, runs, details)

    def results(trials):
        return [(x.state, x.parameters, x.metrics, x.feasible) for x in trials if not x.repeats]

    assert first.trials()[-1].repeats
    assert results(second.trials()) == results(first.trials())


@pytest.mark.parametrize("replicates", [1, 2])
@pytest.mark.parametrize("runs", [False, True])
@pytest.mark.parametrize("noise", [0, 1e-3])
def test_a_study_knows_its_own_export(client, tmp_path, capsys, runs, replicates, noise):
    def noisy(run):
        return {name: x + noise * run.seed / 2**31 for name, x in simulate(run).items()}

    table = TABLE | {"replicates": replicates}
    first, _ = imported_runs(client, tmp_path, capsys, table, noisy, runs)
    rows = read_results(DataFile(str(tmp_path / "export.csv")), first.problem).rows
    assert first.add_results(rows) == Added(0, len(rows), 0)
    point, metrics = rows[0]
    assert first.add_results([(point, metrics | {"vdd1.gain": 1.5})]) == Added(1, 0, 0)


def test_its_own_export_does_not_confirm_a_noisy_design(client, tmp_path, capsys):
    table = NOISY | {"require": "gain >= 60", "corner_axes": {"vdd": [1, 2]}}
    first, _ = imported_runs(client, tmp_path, capsys, table, lambda run: {"gain": 60 + run.trial})
    first.add_results(read_results(DataFile(str(tmp_path / "export.csv")), first.problem).rows)
    assert first.progress().is_noisy and not first.progress().feasible


def imported_runs(client, tmp_path, capsys, table, simulate, runs=True, details=False):
    """A study, and another that has only its export."""
    first = run_by_run(client, "first", table, simulate)
    if runs:
        columns = run_columns(first.problem, first.list_runs(), details)
    else:
        columns = trial_columns(first.problem, first.trials(), details)
    print_rows([list(columns), *zip(*columns.values(), strict=True)])
    (tmp_path / "export.csv").write_text(capsys.readouterr().out)
    second = client.study({"name": "second"} | table)
    second.add_results(read_results(DataFile(str(tmp_path / "export.csv")), second.problem).rows)
    return first, second


NOISY = {"parameters": {"x": {"low": 0, "high": 1}}, "method": "lhs", "budget": 2}


@pytest.mark.parametrize(
    ("spec", "is_met"),
    [
        ("abs(offset) <= 3", False),
        ("mean(abs(offset)) <= 3", False),
        ("mean(offset) <= 3 and offset >= -3", False),
        ("mean(offset) <= 3", True),
        ("average <= 3", True),
    ],
)
def test_imported_replicates_keep_their_verdict(client, tmp_path, capsys, spec, is_met):
    table = NOISY | {"require": spec, "replicates": 20, "metrics": {"average": "mean(offset)"}}
    studies = imported_runs(
        client, tmp_path, capsys, table, lambda run: {"offset": 4 * (-1) ** run.replicate}
    )
    assert [each.progress().feasible for each in studies] == [is_met, is_met]


@pytest.mark.parametrize("corners", [{}, {"corner_axes": {"vdd": [1, 2]}}])
def test_a_design_whose_repeat_missed_is_not_imported_as_met(client, tmp_path, capsys, corners):
    table = NOISY | {"require": "gain >= 60"} | corners
    first, second = imported_runs(
        client, tmp_path, capsys, table, lambda run: {"gain": 65 if run.trial == 1 else 59}
    )
    assert first.trials()[1].repeats == 1
    assert not first.progress().feasible
    assert not second.progress().feasible


@pytest.mark.parametrize("details", [False, True])
@pytest.mark.parametrize("told", [[50, 65, 59, 61], [50, 61, 52, 61], [50, 65, 59, 70]])
def test_a_noisy_design_is_not_imported_as_met_by_its_means(
    client, tmp_path, capsys, told, details
):
    table = NOISY | {"require": "gain >= 60", "budget": 4}
    first, second = imported_runs(
        client, tmp_path, capsys, table, lambda run: {"gain": told[run.trial - 1]}, False, details
    )
    assert first.progress().is_noisy and not first.progress().feasible
    assert second.trials()[0].metrics == {"gain": 50} and not second.progress().feasible


def test_an_early_repeat_is_not_imported_as_a_design(client, tmp_path, capsys):
    table = NOISY | {"require": "gain >= 0", "minimize": "gain", "budget": 12}
    first, second = imported_runs(
        client, tmp_path, capsys, table, lambda run: {"gain": run.inputs["x"]}, False, True
    )
    assert "repeat, to test for noise" in {trial.origin for trial in first.trials()}
    assert [set(trial.metrics) for trial in second.trials()] == [{"gain"}] * 11


def test_another_tables_rows_are_averaged_with_a_remark_if_that_hides_a_miss(client, tmp_path):
    problem = client.study({"name": "s", "require": "gain >= 60", "replicates": 2} | NOISY).problem
    (tmp_path / "old.csv").write_text("x,gain\n0.5,59\n0.5,63\n")
    results = read_results(DataFile(str(tmp_path / "old.csv")), problem)
    assert results.rows == [({"x": 0.5}, {"gain": 61})]
    assert "although their rows do not: 1" in results.remarks[-1]


def test_a_run_from_before_the_corners_keeps_its_fidelitys_inputs(client):
    table = NOISY | {"fidelities": TABLE["fidelities"]}
    run_by_run(client, "s", table, lambda run: {"gain": 1})
    revised = client.study({"name": "s", "corner_axes": {"vdd": [1, 2]}} | table, revise=True)
    assert run_columns(revised.problem, revised.list_runs())["run.mesh"][0] == 80


def test_a_list_survives_the_store_an_export_and_an_import(shell):
    shell.write("model.py", "def f(x):\n    return {'y': x, 'wave': [x, float('nan'), 1e-300]}\n")
    shell.write(
        "wave.toml",
        'budget = 2\n[parameters]\nx = { values = [1.5, 2.5] }\n[simulator]\nkind = "python"\n'
        'file = "model.py"\nfunction = "f"\n',
    )
    shell.run("run", "wave.toml")
    exported = shell.run("export", "wave").stdout
    assert '"[1.5,null,1e-300]"' in exported
    shell.write("old.csv", exported)
    shell.write("copy.toml", (shell.folder / "wave.toml").read_text())
    shell.run("import", "copy.toml", "old.csv")
    assert shell.run("export", "copy").stdout == exported
