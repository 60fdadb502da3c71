import pytest

from simscout.client import connect
from simscout.problem.errors import ConflictError, NotFoundError
from simscout.server.store.copying import copy

X = {"x": {"low": 0, "high": 1}}
STUDY = {"budget": 12, "seed": 1, "parameters": X, "minimize": "y", "cases": "base"}
STUDY["method"] = {"name": "cigar", "population": 4}


def work(client, name, trials):
    study = client.study(STUDY | {"name": name})
    for _ in range(trials):
        trial = study.ask()
        trial.tell({"y": trial.parameters["x"]})
    return study.trials()


def test_a_backup_of_a_served_store_restores_into_either_kind_and_carries_on(
    client, place, shell, postgres
):
    work(client, "a", 12)
    work(client, "b", 5)
    token = client.create_token("ann", "worker")
    assert "b: 5 trials" in shell.run("copy", place, "backup.db").stdout
    restored = postgres.new_store()
    assert copy(shell.folder / "backup.db", restored, []) == {"a": 12, "b": 5}
    with connect(store=restored) as other:
        assert work(other, "b", 7) == work(client, "b", 7)
        assert other.cases("base", all_trials=True) == client.cases("base", all_trials=True)
        assert other.role_of(token) == "worker"


def test_one_study_takes_its_view_along_but_no_other_study_or_token(client, place, tmp_path):
    work(client, "a", 12)
    work(client, "b", 0)
    client.create_token("ann", "worker")
    target = tmp_path / "other.db"
    with pytest.raises(NotFoundError, match='no study "c"'):
        copy(place, target, ["c"])
    copy(place, target, ["b"])
    with pytest.raises(ConflictError, match="has b already"):
        copy(place, target, [])
    with connect(store=target) as other:
        assert [study.name for study in other.studies()] == ["b"]
        assert work(other, "b", 4) == work(client, "b", 4)
        assert {case.study for case in other.cases("base")} == {"b"}
        assert other.tokens() == []
    copy(place, target, ["a"])
    with connect(store=target) as other:
        assert other.cases("base") == client.cases("base")


def test_a_copy_is_of_one_moment_while_results_come_in(client, place, tmp_path, monkeypatch):
    from simscout.server.store import copying

    def copy_sources(*arguments, original=copying._copy_sources):
        work(client, "a", 3)
        original(*arguments)

    work(client, "a", 2)
    monkeypatch.setattr(copying, "_copy_sources", copy_sources)
    assert copy(place, tmp_path / "other.db", []) == {"a": 2}
