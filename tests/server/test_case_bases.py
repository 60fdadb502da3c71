import sqlite3
from contextlib import closing

import pytest

from simscout.client import CaseBase, KeptTrial, StudyPausedError, connect
from simscout.problem.errors import NotFoundError, SpecError, UnavailableError
from simscout.server.methods.space_filling import Random
from tests.server.test_store import sql

STUDY = {
    "budget": 6,
    "seed": 1,
    "cases": "base",
    "parameters": {"x": {"low": 0, "high": 1}},
    "minimize": "y",
    "method": "random",
}


def solve(client, name, results, **keys):
    """Make or revise the study, and tell these values of y. None fails a trial."""
    study = client.study(STUDY | {"name": name} | keys, revise=True)
    for y in results:
        trial = study.ask()
        trial.fail("diverged") if y is None else trial.tell({"y": y, "z": -y})
    return study


def held(client, all_trials=False, base="base"):
    return [(kept.study, kept.trial) for kept in client.cases(base, all_trials)]


def count(place, table):
    return sql(place, f"SELECT count(*) FROM {table}")[0][0]


@pytest.fixture
def seen(monkeypatch):
    """What the method is given of its case base when a study is next asked."""
    histories, propose = [], Random.propose
    monkeypatch.setattr(
        Random, "propose", lambda self, h, *rest: histories.append(h) or propose(self, h, *rest)
    )

    def look(study):
        histories.clear()
        study.ask()
        return {e.study: e.measurements[:, 0].tolist() for e in histories[-1].earlier}

    return look


def test_each_new_best_is_a_case_and_other_results_are_held_too(client):
    study = solve(client, "a", [5, 7, None, 3, 3])
    assert held(client) == [("a", 1), ("a", 4)]
    assert held(client, True) == [("a", 1), ("a", 2), ("a", 4), ("a", 5)]
    point = study.best().parameters
    assert client.cases("base")[-1] == KeptTrial("a", 4, True, point, {"y": 3, "z": -3})
    solve(client, "b", [9], parameters={"X": {"values": [1]}, "w": {"bits": 3}})
    solve(client, "c", [1], cases="other")
    solve(client, "d", [1], cases=None)
    assert client.case_bases() == [
        CaseBase("base", studies=2, cases=3, trials=5, parameters=("X", "w")),
        CaseBase("other", studies=1, cases=1, trials=1, parameters=("x",)),
    ]


def test_the_last_case_is_the_best_in_whatever_order_results_come(client):
    study = solve(client, "a", [])
    first, second, third = study.ask_many(3)
    study.tell_many([(third, {"y": 2}), (first, {"y": 1}), (first, {"y": 1})])
    second.tell({"y": 3}, used={"x": 0.5})
    assert held(client) == [("a", 3), ("a", 1)]
    assert client.cases("base", all_trials=True)[-1].parameters == {"x": 0.5}


def test_a_long_study_adds_every_case_and_ever_fewer_other_trials(client):
    study = solve(client, "a", [], budget=2000)
    study.tell_many((t, {"y": -1 if t.id == 1999 else 0}) for t in study.ask_many(2000))
    numbers = [trial for _, trial in held(client, True)]
    assert numbers == [*range(1, 501), *range(502, 1001, 2), *range(1004, 1997, 4), 1999, 2000]


def test_earlier_results_never_count_as_the_new_studys(client, seen):
    solve(client, "a", [2, 1])
    study = solve(client, "b", [], require="y <= 5", minimize=[])
    assert seen(study) == {"a": [2, 1]}
    progress = study.progress()
    assert (progress.earlier_studies, progress.simulations, progress.best) == (1, 0, None)


def test_a_study_sees_its_base_as_it_was_whatever_happens_later(tmp_path, seen):
    with connect(store=tmp_path / "runs.db") as client:
        solve(client, "a", [2, 1])
        solve(client, "b", [8])
        assert seen(client.open("b")) == {"a": [2, 1]}
        solve(client, "a", [0])
        solve(client, "a", [], minimize="z")
        assert seen(solve(client, "c", [])) == {"b": [8], "a": [2, 1, 0]}
        solve(client, "b", [], budget=9, require="y >= 0")
        assert client.delete_case_base("base") == 3
    with closing(sqlite3.connect(tmp_path / "runs.db")) as connection, connection:
        for table, key in ("trials", "study"), ("revisions", "study"), ("studies", "name"):
            connection.execute(f"DELETE FROM {table} WHERE {key} = 'a'")
    with connect(store=tmp_path / "runs.db") as client:
        study = client.open("b")
        study.ask()  # the one that was given back
        assert seen(study) == {"a": [2, 1]}
        assert seen(solve(client, "d", [])) == {}


def test_cigar_gives_the_same_trials_across_restarts_and_a_deletion(tmp_path):
    table = STUDY | {"parameters": {"b": {"bits": 20}}, "budget": 60}
    table |= {"method": {"name": "cigar", "population": 6, "interval": 1}}

    def work(client, name, seed, trials):
        study = client.study(table | {"name": name, "seed": seed})
        for _ in range(trials // 6):
            study.tell_many((t, {"y": t.parameters["b"].count("1")}) for t in study.ask_many(6))
        return [(trial.parameters, trial.origin) for trial in study.trials()]

    with connect(store=tmp_path / "steady.db") as client:
        work(client, "a", 1, 60)
        steady = work(client, "b", 2, 60)
    with connect(store=tmp_path / "shaken.db") as client:
        work(client, "a", 1, 60)
        work(client, "b", 2, 12)
        work(client, "c", 3, 30)
        client.delete_case_base("base")
    with connect(store=tmp_path / "shaken.db") as client:
        assert work(client, "b", 2, 48) == steady
    assert sum(origin == "cigar: case" for _, origin in steady) > 3


def test_a_deleted_base_takes_no_more_results_and_frees_what_no_study_sees(client, place):
    solve(client, "a", [2, 1])
    running = solve(client, "b", [5, 4, 3])
    assert [client.delete_case_base("base") for _ in range(2)] == [2, 0]
    running.ask().tell({"y": 0})
    assert client.case_bases() == []
    assert count(place, "kept_trials") == 2
    solve(client, "b", [], cases=None)
    assert count(place, "kept_trials") == count(place, "sources") == 0
    assert [len(client.open(name).trials()) for name in "ab"] == [2, 4]
    with pytest.raises(NotFoundError, match='no case base "base"'):
        client.cases("base")


def test_a_revision_moves_a_study_between_bases_and_ranks_its_trials_anew(client, seen):
    solve(client, "other", [7], cases="new")
    solve(client, "a", [2, 1, 3], cases=None)
    solve(client, "a", [])
    assert held(client) == [("a", 1), ("a", 2)]
    solve(client, "a", [], minimize="z")
    assert held(client) == [("a", 1), ("a", 3)]
    study = solve(client, "a", [4], minimize="z", cases="new")
    assert [base.name for base in client.case_bases()] == ["new"]
    assert held(client, base="new") == [("other", 1), ("a", 1), ("a", 3), ("a", 4)]
    assert seen(study) == {"other": [-7]}


def test_results_of_a_simulator_that_was_mended_leave_the_base(client):
    table = STUDY | {"name": "a"}
    study = client.study(table, fingerprint={"file": "1"})
    with pytest.raises(StudyPausedError):
        for trial in study:
            trial.tell({"yy": 1})
    assert held(client, True)
    client.study(table, fingerprint={"file": "2"}).ask().tell({"y": 1})
    assert [kept.metrics for kept in client.cases("base", True)] == [{"y": 1}]


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"w": {"low": 0, "high": 1}}, "Its studies vary x; this one varies w."),
        ({"X": {"bits": 4}}, "Its values of X are of another kind"),
    ],
)
def test_a_base_with_nothing_in_common_is_refused_and_nothing_changes(client, parameters, cause):
    solve(client, "a", [1])
    with pytest.raises(SpecError, match=f'cases: .* "base" has nothing in common .* {cause}'):
        solve(client, "b", [], parameters=parameters)
    study = solve(client, "c", [1], parameters=parameters, cases="own")
    with pytest.raises(SpecError, match="nothing in common"):
        solve(client, "c", [], parameters=parameters)
    assert study.progress().revision == 1
    assert [progress.name for progress in client.studies()] == ["a", "c"]
    assert [(base.name, base.studies) for base in client.case_bases()] == [("base", 1), ("own", 1)]


def test_only_related_studies_are_seen_and_a_base_with_no_results_suits_any(client, seen):
    unrelated = solve(client, "a", [], parameters={"w": {"low": 0, "high": 1}})
    solve(client, "b", [1])
    unrelated.ask().tell({"y": 2})
    study = solve(client, "c", [])
    assert (seen(study), study.progress().earlier_studies) == ({"b": [1]}, 1)


def test_a_result_and_its_case_are_stored_together_or_not_at_all(tmp_path):
    with connect(store=tmp_path / "runs.db", patience=0) as client:
        study = solve(client, "a", [])
        trial = study.ask()
        refuse = "BEFORE INSERT ON kept_trials BEGIN SELECT RAISE(ABORT, 'disk is full'); END"
        with closing(sqlite3.connect(tmp_path / "runs.db", isolation_level=None)) as connection:
            connection.execute(f"CREATE TRIGGER refuse {refuse}")
            with pytest.raises(UnavailableError):
                trial.tell({"y": 1})
            assert study.progress().simulations == 0
            connection.execute("DROP TRIGGER refuse")
        trial.tell({"y": 1})
        assert held(client) == [("a", 1)]


def test_bases_and_cases_come_in_pages(server):
    with connect(server.address, token="secret") as client:
        for name, base in "ab", "ba", "cb":
            solve(client, name, [3, 2, 4], cases=base)
    first = server.call("ListCaseBases", page_size=1)
    last = server.call("ListCaseBases", page_size=1, page_token=first.next_page_token)
    assert [base.name for base in [*first.bases, *last.bases]] == ["a", "b"]
    assert not last.next_page_token
    trials, token = [], ""
    for _ in range(3):
        page = server.call("ListCases", base="b", page_size=2, page_token=token, all_trials=True)
        trials, token = trials + [f"{t.study}{t.trial}" for t in page.trials], page.next_page_token
    assert (trials, token) == (["a1", "a2", "a3", "c1", "c2", "c3"], "")
    assert "INVALID_ARGUMENT page_token" in server.refusal("ListCases", base="b", page_token="1:x")
