"""Every release must open, whole, the stores that earlier ones wrote."""

import json
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from simscout.client import TrialState, connect
from simscout.problem.trial import Ending, Outcome
from simscout.server.store.copying import copy
from simscout.server.store.store import open_database
from simscout.server.store.tables import FORMAT_VERSION, formats, metadata
from simscout.server.transports.hosting import Host, Settings
from simscout.wire.store_lock import lock_store
from tests.server.formats.making import EVERY_KIND, FOLDER, METHODS, run, seen, seen_of_runs
from tests.server.stores import sql

RICH = sorted(path.stem for path in FOLDER.glob("*.json"))


def write_format(path, number):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((FOLDER / f"{number}.sql").read_text())
    return path


def known(number):
    return json.loads((FOLDER / f"{number}.json").read_text())


def test_todays_format_has_a_fixture_of_todays_tables(tmp_path):
    assert FORMAT_VERSION in RICH, "run python -m tests.server.formats.making"
    path = write_format(tmp_path / "runs.db", FORMAT_VERSION)
    with open_database(path).connection as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "simscout_format"})
        assert compare_metadata(context, metadata) == [], "raise FORMAT_VERSION, and migrate"
    assert all(sql(path, f"SELECT * FROM {table}") for table in metadata.tables)
    assert {state for (state,) in sql(path, "SELECT state FROM trials")} == set(TrialState)


@pytest.mark.parametrize("number", RICH)
def test_a_fixture_opens_whole(tmp_path, place, number):
    path = write_format(tmp_path / "runs.db", number)
    if place != path:
        copy(path, place, [])
    with connect(store=place) as client:
        assert seen(client) == known(number)["seen"]
        if "runs" in known(number):
            assert seen_of_runs(client, tmp_path / "fetched") == known(number)["runs"]
            assert [study.name for study in client.with_token("of-bob").studies()] == ["alice/own"]
            assert [entry.action for entry in client.log("alice/own")] == ["created", "shared"]
            assert client.users()[0].max_studies == 5
            assert any(repeats for repeats, _ in known(number)["runs"]["claims"])
        assert client.role_of(known(number)["token"]) == "worker"
        study = client.study(EVERY_KIND | {"require": ["gain >= 1.5"]})
        [running] = (trial.id for trial in study.trials() if trial.state == "running")
        result = running, known(number)["lease"], Outcome(Ending.FAILED)
        assert study.deliver([result]) == ["accepted"]
        study.resume()
        assert [study.trials()[t.id - 1].origin for t in study.ask_many(2)] == ["by hand", "sobol"]


@pytest.mark.parametrize("number", RICH)
def test_each_method_of_a_fixture_carries_on_past_its_first_stage(tmp_path, number):
    path = write_format(tmp_path / "runs.db", number)
    states = dict(sql(path, "SELECT name, json_extract(memory, '$.state') FROM studies"))
    assert all(json.loads(states[name]) for name in METHODS)
    with closing(Host(lock_store(path), Settings(proposers=1))), connect(store=path) as client:
        origins = {}
        for name, (_, count) in METHODS.items():
            run(study := client.open(name), 4)
            origins[name] = {trial.origin.partition(":")[0] for trial in study.trials()[count:]}
    stages = {"auto": "optimizer", "dispatch": "nn-milp", "map": "refinement"}
    assert origins == {name: {stages.get(name, name)} for name in METHODS}


def test_released_results_keep_their_verdicts_and_need_no_repeat(tmp_path):
    with connect(store=write_format(tmp_path / "runs.db", 3)) as client:
        study = client.study(EVERY_KIND | {"require": ["gain >= 1.5"]})
        released = known(3)["seen"]["studies"][study.name]
        # A point that a user has queued would still run after the goal is met.
        assert study.withdraw(x.id for x in study.trials() if x.origin == "by hand") == 1
        table = {key: x for key, x in EVERY_KIND.items() if key != "minimize"}
        study = client.study(table | {"require": ["gain >= 1.5"]}, revise=True)
        progress = study.progress()
        assert progress.best.feasible and not progress.best.confirmed
        assert not any(trial.repeats for trial in study.trials())
        assert (progress.reason, progress.simulations) == (
            "every requirement is met",
            released["simulations"],
        )


def test_the_released_format_migrates_to_todays_tables_with_its_rows_unchanged(tmp_path):
    path = write_format(tmp_path / "runs.db", 3)
    tables = [table for table in metadata.tables if table != formats.name]
    columns = {t: ", ".join(row[1] for row in sql(path, f"PRAGMA table_info({t})")) for t in tables}
    queries = [f"SELECT {columns[table]} FROM {table}" for table in tables if columns[table]]
    before = [sql(path, query) for query in queries]
    with open_database(path).connection as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "simscout_format"})
        assert compare_metadata(context, metadata) == []
    assert [sql(path, query) for query in queries] == before


@pytest.mark.parametrize("is_new", [True, False])
def test_a_migration_that_is_cut_short_leaves_nothing_behind(tmp_path, monkeypatch, is_new):
    def interrupt(*_):
        raise KeyboardInterrupt

    if not is_new:
        write_format(tmp_path / "runs.db", 3)
    before = sql(tmp_path / "runs.db", "SELECT sql FROM sqlite_master")
    monkeypatch.setattr("alembic.runtime.migration.HeadMaintainer.update_to_step", interrupt)
    monkeypatch.setattr(formats, "insert", interrupt)
    with pytest.raises(KeyboardInterrupt):
        open_database(tmp_path / "runs.db")
    assert sql(tmp_path / "runs.db", "SELECT sql FROM sqlite_master") == before
