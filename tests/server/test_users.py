"""Users on one server. test_access.py tries every call as every kind of caller."""

import asyncio
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.http_calls import HttpCaller
from harness.processes import until
from simscout.client import connect, detached
from simscout.problem.errors import (
    AccessError,
    ConflictError,
    NotFoundError,
    RoleError,
    SpecError,
)
from simscout.problem.roles import digest_of
from simscout.problem.trial import Ending, Outcome
from simscout.server import names
from simscout.server.scheduling.proposals import ProposalScheduler
from simscout.server.service.pacing import Pacer
from simscout.server.store import records
from simscout.server.store.copying import copy
from simscout.v1 import service_pb2 as api
from tests.server.test_access import fetch

STUDY = {"name": "s", "budget": 50, "seed": 1, "parameters": {"x": {"low": 0, "high": 1}}}
STUDY |= {"minimize": "y", "method": "random"}


def client_for(client, name, role="user", **options):
    return client.with_token(client.create_token(name, role, **options))


@pytest.fixture
def alice(remote):
    return client_for(remote, "alice")


@pytest.fixture
def bob(remote):
    return client_for(remote, "bob")


def run(study, count):
    for _ in range(count):
        trial = study.ask()
        trial.tell({"y": trial.parameters["x"]})
    return study


def listed(client):
    return {study.name: study.simulations for study in client.studies()}


def test_each_user_has_names_of_their_own_and_an_admin_sees_all(remote, alice, bob):
    for count, client in enumerate([remote, alice, bob, client_for(remote, "Alice")], 1):
        run(client.study(STUDY | {"cases": "amps"}), count)
    assert listed(alice) == {"s": 2} and listed(bob) == {"s": 3}
    assert listed(remote) == {"s": 1, "alice/s": 2, "bob/s": 3, "Alice/s": 4}
    assert [(base.name, base.trials) for base in alice.case_bases()] == [("amps", 2)]
    assert alice.open("alice/s").progress().simulations == 2
    assert [user.studies for user in remote.users()] == [1, 1, 1]
    assert listed(client_for(remote, "released", "worker")) == {"s": 1}
    remote.study(STUDY | {"name": "alice/made for her"})
    alice.study(STUDY | {"name": "project/a"})
    assert listed(alice).keys() == {"s", "made for her", "project/a"}
    with pytest.raises(SpecError, match="printable"):
        bob.open(names.key_for("alice", "s"))
    with pytest.raises(NotFoundError, match='"s" has no trial 9'):
        alice.open("s").withdraw([9])
    with pytest.raises(NotFoundError, match='"alice/s" has no trial 9'):
        remote.open("alice/s").withdraw([9])


def test_a_released_name_with_a_slash_is_matched_before_a_users(remote):
    worker = client_for(remote, "cluster", "worker")
    run(worker.study(STUDY | {"name": "alice/s"}), 1)
    alice = client_for(remote, "alice")
    run(alice.study(STUDY), 2)
    for client, count in (remote, 1), (worker, 1), (alice, 2):
        assert client.open("alice/s").progress().simulations == count
    run(worker.study(STUDY | {"name": "alice/s"}), 1)
    with pytest.raises(NotFoundError):  # it would hide hers from the admin
        worker.study(STUDY | {"name": "alice/new"})


def test_a_result_needs_its_lease_or_the_owners_say(remote, alice, tmp_path):
    study, result = alice.study(STUDY), Outcome(Ending.MEASURED, {"y": 1.0})
    worker = client_for(alice, "cluster", "worker")
    first, second = detached.ask(study, detached.Terms(2, 600, 0, {}), 60)
    with pytest.raises(RoleError, match="needs its lease"):
        worker.open("s").deliver([(first.id, "", result)])
    assert worker.open("s").deliver([(first.id, "a guess", result)]) == ["ignored"]
    assert worker.open("s").deliver([(first.id, first.lease, result)]) == ["accepted"]
    assert study.deliver([(second.id, "", result)]) == ["accepted"]
    (tmp_path / "old.csv").write_text("x,y\n0.5,-1\n")
    with_data = STUDY | {"data": str(tmp_path / "old.csv")}
    assert worker.study(with_data).progress().imported == 0
    assert alice.study(with_data).progress().imported == 1
    released = client_for(remote, "released", "worker").study(with_data)
    assert released.deliver([(released.ask().id, "", result)]) == ["accepted"]
    assert released.progress().imported == 1


def test_a_share_ends_at_once_and_with_its_study(remote, alice, bob):
    study = alice.study(STUDY)
    assert alice.share("s", "bob", "worker") and not alice.share("s", "bob", "worker")
    theirs = run(client_for(bob, "farm", "worker").study(STUDY | {"name": "alice/s"}), 1)
    with pytest.raises(RoleError):
        client_for(bob, "board", "read-only").open("alice/s").ask()
    study.pause()
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(theirs.ask)
        until(lambda: 'simscout_trials_wanted{study="s"} 1' in alice.metrics())
        alice.share("s", "bob", None)
        study.resume()
        with pytest.raises(NotFoundError, match='no study "alice/s"'):
            waiting.result()
    assert len(study.trials()) == 1
    alice.share("s", "bob")
    alice.delete_study("s")
    alice.study(STUDY)
    assert alice.shares("s") == {} == listed(bob)
    with pytest.raises(NotFoundError, match='no user "carol"'):
        alice.share("s", "carol")
    remote.study(STUDY | {"name": "common"})
    remote.share("common", "bob")
    assert bob.open("common").name == "common" and listed(alice).keys() == {"s"}


def test_a_shared_case_base_is_read_or_added_to_by_role(alice, bob):
    def start(name):
        return run(bob.study(STUDY | {"name": name, "cases": "alice/amps"}), 1)

    run(alice.study(STUDY | {"cases": "amps"}), 2)
    with pytest.raises(SpecError, match='no case base "alice/amps" is shared'):
        start("too early")
    alice.share("amps", "bob", is_base=True)
    assert start("reads").progress().earlier_studies == 1
    alice.share("amps", "bob", "worker", is_base=True)
    adding = start("adds")
    alice.share("amps", "bob", None, is_base=True)
    run(adding, 2)
    assert [x.study for x in alice.cases("amps", all_trials=True)] == ["s", "s", "bob/adds"]
    assert bob.case_bases() == []


def test_a_new_case_base_has_no_share_of_an_earlier_one_of_its_name(alice, bob):
    run(alice.study(STUDY | {"cases": "amps"}), 1)
    alice.share("amps", "bob", is_base=True)
    alice.study(STUDY | {"cases": "amps", "method": "lhs"}, revise=True)
    assert [base.name for base in bob.case_bases()] == ["alice/amps"]
    alice.study(STUDY | {"cases": "filters"}, revise=True)
    assert [base.name for base in alice.case_bases()] == ["filters"]
    run(alice.study(STUDY | {"name": "confidential", "cases": "amps"}), 1)
    assert bob.case_bases() == []


def test_a_call_that_waits_its_turn_is_refused_once_its_token_is_revoked(
    remote, alice, monkeypatch
):
    async def hold_back(pacer, user, rpc, call):
        if user:
            is_waiting.set()
            await asyncio.to_thread(is_revoked.wait, 60)
            await asyncio.sleep(0.02)
        return await call()

    alice.study(STUDY)
    is_waiting, is_revoked = threading.Event(), threading.Event()
    monkeypatch.setattr(Pacer, "run", hold_back)
    with ThreadPoolExecutor(1) as pool:
        deletion = pool.submit(alice.delete_study, "s")
        is_waiting.wait(60)
        remote.revoke_token("alice", "alice")
        is_revoked.set()
        with pytest.raises(AccessError, match="revoked"):
            deletion.result()
    assert listed(remote) == {"alice/s": 0}


def test_a_share_of_a_study_opens_no_other_case_base_of_its_owner(alice, bob):
    run(alice.study(STUDY | {"name": "other", "cases": "private"}), 1)
    alice.study(STUDY)
    alice.share("s", "bob", "user")
    shared = STUDY | {"name": "alice/s"}
    assert bob.study(shared | {"budget": 9}, revise=True).changes
    with pytest.raises(RoleError, match="only the owner"):
        bob.study(shared | {"cases": "private"}, revise=True)


def test_a_share_of_a_study_does_not_show_the_rest_of_its_case_base(alice, bob):
    two = {"parameters": STUDY["parameters"] | {"secret": {"low": 0, "high": 1}}}
    run(alice.study(STUDY | two | {"name": "other", "cases": "private"}), 1)
    alice.study(STUDY | {"cases": "private"})
    alice.share("s", "bob", "user")
    shared = STUDY | {"name": "alice/s", "cases": "private"}
    assert bob.study(shared | {"budget": 9}, revise=True).changes
    with pytest.raises(RoleError, match="only the owner"):  # and not "its studies vary x, secret"
        bob.study(shared | {"parameters": {"z": {"low": 0, "high": 1}}}, revise=True)


def test_a_result_whose_token_has_lapsed_is_told_with_the_next_token(alice):
    alice.study(STUDY)
    trial = client_for(alice, "old", "worker").study(STUDY).ask()
    alice.revoke_token("old")
    with pytest.raises(AccessError, match=r"revoked.* The result is kept in"):
        trial.tell({"y": 0.25})
    assert client_for(alice, "new", "worker").study(STUDY).best().metrics == {"y": 0.25}


def test_a_user_makes_only_weaker_tokens_of_their_own_that_expire_with_theirs(
    remote, bob, monkeypatch
):
    end = time.time() + 1000
    alice = client_for(remote, "alice", expires_at=end)
    worker = client_for(alice, "cluster", "worker", expires_at=end + 1)
    bob.create_token("cluster", "worker")
    for role, user in ("admin", ""), ("user", ""), ("worker", "bob"):
        with pytest.raises(RoleError):
            alice.create_token("more", role, user)
    assert [(x.name, x.expires_at) for x in alice.tokens()] == [("alice", end), ("cluster", end)]
    assert not alice.revoke_token("cluster", "bob") and not alice.revoke_token("bob")
    assert worker.studies() == []
    monkeypatch.setattr(records, "time", type("Clock", (), {"time": lambda: end}))
    for client in alice, worker:
        with pytest.raises(AccessError, match="expired"):
            client.studies()
    assert bob.revoke_token("cluster")
    with pytest.raises(SpecError, match="has passed"):
        remote.create_token("late", "worker", expires_at=end - 1)


def test_a_released_dashboard_is_told_of_no_users_token(server, remote):
    token = remote.create_token("alice", "user")
    assert remote.role_of(token) == "user"
    assert not server.call("CheckToken", digest=digest_of(token)).role


def test_limits_stop_new_work_of_that_user_alone_and_lose_no_result(remote, alice, bob, tmp_path):
    remote.limit_user("alice", max_studies=2, max_bytes=3000)
    study, spare = alice.study(STUDY), alice.study(STUDY | {"name": "spare"})
    with pytest.raises(ConflictError, match="has 2 studies"):
        alice.study(STUDY | {"name": "third"})
    for name in "ab":
        (tmp_path / name).write_bytes(bytes(2000))
    upload = spare.ask().keep("a", "b", folder=tmp_path)
    assert upload.stored == ["a"] and "limit" in upload.refused["b"]
    with pytest.raises(ConflictError, match="would pass the limit"):
        study.add_results([({"x": n / 10}, {"y": n}) for n in range(10)])
    for trial in study.ask_many(6):
        assert trial.tell({"y": 1}) == "accepted"
    with pytest.raises(ConflictError, match="have reached the limit"):
        study.ask()
    assert not alice.study(STUDY).changes
    run(bob.study(STUDY), 20)
    alice.delete_study("spare")
    [before] = alice.users()
    assert before.studies == 1 and 1000 < before.stored_bytes < 2000
    run(study, 1)
    assert remote.limit_user("alice", max_bytes=0).max_studies == 2
    run(study, 20)


def test_a_user_past_their_proposer_time_waits_until_it_is_raised(remote, alice, monkeypatch):
    monkeypatch.setattr(ProposalScheduler, "_is_long", lambda *_: True)
    study = run(alice.study(STUDY), 1)
    assert remote.limit_user("alice", max_proposer_seconds=1e-9).proposer_seconds > 0
    request = api.AskRequest(study="s", request_id="a", wait_seconds=0)
    assert "used up" in study.connection.call("Ask", request).reason
    remote.limit_user("alice", max_proposer_seconds=0)
    assert run(study, 1).progress().fallbacks == 0


def test_the_log_says_who_changed_what_once_and_outlives_the_study(server, remote, alice, bob):
    study = run(alice.study(STUDY), 2)
    for _ in range(2):
        alice.study(STUDY | {"budget": 9}, revise=True)
        alice.share("s", "bob", "user")
        bob.open("alice/s").add_results([({"x": 0.5}, {"y": 1}), ({"x": 0.6}, {"y": 2})])
        remote.open("alice/s").withdraw([1, 3])
        study.queue([{"x": 0.25}])
        study.pause()
    alice.delete_study("s")
    assert [(x.user or x.token, x.action, x.detail) for x in alice.log("s")] == [
        ("alice", "created", ""),
        ("alice", "revised", "budget: 50 -> 9"),
        ("alice", "shared", "with bob, role user"),
        ("bob", "imported", "trials 3 to 4"),
        ("(the server's own)", "withdrew", "2 trials: 1, 3"),
        ("alice", "queued", "trial 5"),
        ("alice", "paused", ""),
        ("alice", "deleted", ""),
    ]
    assert len(remote.log("alice/s")) == 8
    assert [(x.subject, x.name) for x in bob.log()] == [("token", "bob")]
    alice.study(STUDY)
    alice.share("s", "bob")
    assert [x.action for x in bob.log("alice/s")] == ["created", "shared"]
    first = server.call("ListLog", page_size=3)
    rest = server.call("ListLog", page_token=first.next_page_token)
    assert [x.time for x in (*first.entries, *rest.entries)] == [x.time for x in remote.log()]


def test_a_copy_of_one_study_keeps_its_owner_and_log_and_no_access(tmp_path):
    with connect(store=tmp_path / "a.db") as client:
        client.create_token("bob", "user")
        alice = client_for(client, "alice")
        run(alice.study(STUDY), 2)
        alice.share("s", "bob")
    assert copy(tmp_path / "a.db", tmp_path / "b.db", ["alice/s"]) == {"alice/s": 2}
    with connect(store=tmp_path / "b.db") as client:
        assert len(client.log("alice/s")) == 2 and client.shares("alice/s") == {}
        assert listed(client_for(client, "alice")) == {"s": 2}


@given(
    st.from_regex(r"[ab][ab.]?", fullmatch=True),
    st.sampled_from(["a", "ba", "b.a"]),
    st.text("a/ "),
)
def test_only_its_owner_reads_a_key_without_the_prefix(user, owner, name):
    key = names.key_for(owner, name)
    assert (names.owner_of(key), names.name_of(key)) == (owner, name)
    assert names.shown(f'"{key}"', user) == f'"{name if user == owner else f"{owner}/{name}"}"'


def test_two_people_share_a_server_by_its_commands_and_its_dashboard(shell):
    server = shell.serve("--http", "127.0.0.1:0", SIMSCOUT_TOKEN="own")
    place = "--server", server.address

    def command(token, line, status=0):
        done = shell.run(*line.split(), *place, status=status, SIMSCOUT_TOKEN=token)
        return (done.stderr if status else done.stdout).strip()

    alice = command("own", "token create alice --role user --expires 90d")
    with connect(server.address, token="own") as admin:
        bob = admin.create_token("bob", "user")
        for token, count in (alice, 3), (bob, 1):
            run(admin.with_token(token).study(STUDY), count)
        admin.with_token(alice).study(STUDY | {"name": "confidential"})
    worker = command("own", "token create cluster --role worker --user alice")
    assert re.search("bob +worker", command(alice, "share s --role worker bob"))
    assert re.search("alice +created\n.*alice +shared +with bob", command(bob, "log alice/s"))
    assert "1 of 5  " in command("own", "user limit bob --studies 5 --storage 2GiB")
    assert re.search("alice +user .* expires", command(alice, "token list"))

    board = shell.start("dashboard", "--listen", "127.0.0.1:0", *place, SIMSCOUT_TOKEN="own")
    until(lambda: "token is in" in board.output())
    view = re.search(r"http://\S+", board.output())[0] + "view"
    assert "confidential" in fetch(view, alice) and "alice/confidential" in fetch(view, "own")
    assert "alice/s" in fetch(view, bob) and "confidential" not in fetch(view, bob)
    assert "Nothing is measured" in fetch(f"{view}?study=confidential", alice)
    for name in "confidential", "alice/confidential":
        assert fetch(f"{view}?study={name}", bob) == 404

    command("own", "token revoke cluster")
    assert "revoked" in command(worker, "list", status=1)
    command("own", "token revoke --user alice")
    with closing(HttpCaller(server.url, alice)) as caller:
        assert caller.send("POST", "/simscout.v1.StudyService/ListStudies").status == 401
    assert "\x1f" not in server.output() and "u001f" not in server.output()
