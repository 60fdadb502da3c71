"""Files that are stored with runs, through raw calls and the Python client, on both stores."""

import hashlib
import random
import tracemalloc

import pytest

from simscout.client import SimscoutError, connect
from simscout.problem.run_files import CHUNK_BYTES
from simscout.server.service import run_files
from simscout.server.store import files
from simscout.server.store.copying import copy
from simscout.server.studies.contenders import MAX_RUNNERS_UP
from simscout.v1 import service_pb2 as api
from tests.server.stores import sql

LONG = random.Random(1).randbytes(2 * CHUNK_BYTES + 5)
X = {"x": {"low": 0, "high": 1}}


def table(**keys):
    plain = {"name": "s", "seed": 1, "budget": 4, "method": "random", "parameters": X}
    return plain | {"minimize": "y"} | keys


def chunk(content=b"abc", number=0, **fields):
    data = content[number * CHUNK_BYTES : (number + 1) * CHUNK_BYTES]
    file = {"name": "f", "size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
    return (
        {"study": "s", "run": 1, "request_id": "a", "chunk": number, "data": data} | file | fields
    )


def send(server, *arguments, **fields):
    return server.call("StoreFile", **chunk(*arguments, **fields)).stored_chunks


def listed(server):
    return sorted((file.name, file.size) for file in server.call("ListFiles", study="s").files)


def counts(place):
    return [sql(place, f"SELECT count(*) FROM {name}")[0][0] for name in ("files", "file_chunks")]


def keep(run, folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return run.keep(contents, folder=folder)


def fetched(study, folder, **options):
    paths = study.fetch_files(folder, **options)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture
def leased(server):
    """The server, with trial 1 leased under "a"."""
    server.create(method="random")
    assert server.ask("a", wait_seconds=60).trials
    return server


def test_files_come_back_as_they_were_kept_in_a_folder_for_each_run(client, tmp_path):
    study = client.study(table(corners={"cold": {"t": 0}, "hot": {"t": 1}}, replicates=2, budget=2))
    wanted = {}
    for run in study.runs():
        run.tell({"y": 1})
        contents = {"out/µ [1].bin": LONG + str(run.id).encode(), "empty": b""}
        assert keep(run, tmp_path / "run", contents).stored == list(contents)
        place = f"{run.trial}/{run.corner}-{run.replicate}"
        wanted |= {f"{place}/{name}": content for name, content in contents.items()}
    assert fetched(study, tmp_path / "all") == wanted
    assert fetched(study, tmp_path / "one", trial=2) == {
        path[2:]: content for path, content in wanted.items() if path.startswith("2/")
    }
    pages = client.open("s").connection.pages(
        "ListFiles", api.ListFilesRequest(study="s", page_size=3)
    )
    assert len({(x.run, x.name) for page in pages for x in page.files}) == len(wanted)


def test_an_upload_is_hidden_until_whole_and_resumes_after_repeats_and_a_restart(
    leased, remote, tmp_path
):
    assert [send(leased, LONG, n) for n in (1, 0, 0, 2, 1)] == [0, 1, 1, 1, 2]
    assert listed(leased) == []
    file = {key: chunk(LONG)[key] for key in ("study", "run", "name", "sha256")}
    assert leased.refusal("FetchFile", **file).startswith("NOT_FOUND")
    leased.restart(address=leased.address)
    assert [send(leased, LONG, n) for n in (0, 2, 2)] == [2, 3, 3]
    assert fetched(remote.open("s"), tmp_path / "out", trial=1) == {"f": LONG}
    assert leased.refusal("FetchFile", **file, chunk=3).startswith("INVALID_ARGUMENT chunk")


@pytest.mark.parametrize(
    ("fields", "start"),
    [
        *(({"name": name}, "name") for name in ("", "../f", "/f", "a//f", "a/./f", "a\\f", "C:f")),
        *(({"name": name}, "name") for name in ("a\0", "a\n", "f" * 256, "a/" * 500 + "f")),
        ({"sha256": "abc"}, "sha256"),
        ({"size": 4}, "data"),
        ({"size": -1}, "chunk"),
        ({"chunk": 1}, "chunk"),
        ({"request_id": ""}, "request_id"),
        ({"size": 2**30 + 1, "data": bytes(CHUNK_BYTES)}, "size"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_wrong_chunk_is_refused_with_its_key(leased, fields, start):
    assert leased.refusal("StoreFile", **chunk(**fields)).startswith(f"INVALID_ARGUMENT {start}: ")
    assert listed(leased) == []


def test_the_files_of_the_lease_that_gave_the_result_are_the_runs(leased):
    assert leased.refusal("StoreFile", **chunk(request_id="b")).startswith("FAILED_PRECONDITION")
    assert leased.refusal("StoreFile", **chunk(run=99)).startswith("NOT_FOUND")
    send(leased, b"first")
    leased.tell(1, request_id="a", ending=api.ENDING_LOST)
    assert leased.ask("b").trials[0].id == 1
    send(leased, b"second", request_id="b")
    assert listed(leased) == [("f", 6)]
    assert leased.tell(1, 0.5, request_id="a") == "ACCEPTED"
    assert listed(leased) == [("f", 5)]
    assert leased.refusal("StoreFile", **chunk(request_id="b")).startswith("FAILED_PRECONDITION")


@pytest.mark.parametrize("keys", [{}, {"corners": {"hot": {"t": 1}}}])
def test_a_retried_run_replaces_its_files(place, tmp_path, keys):
    with connect(store=place) as client:
        study = client.study(table(budget=1, **keys))
        keep(run := study.ask_run(), tmp_path, {"old": LONG, "log": b"diverged"})
        run.fail("diverged")
        assert study.retry() == 1 and study.files() == []
        keep(run := study.ask_run(), tmp_path, {"log": b"begun"})
        keep(run, tmp_path, {"log": b"converged"})
        run.tell({"y": 1})
        assert list(fetched(study, tmp_path / "out").values()) == [b"converged"]
    assert counts(place) == [1, 1]
    assert sql(place, "SELECT file_bytes FROM studies") == [(9,)]


def test_past_a_limit_the_user_is_told_and_the_result_and_other_files_are_stored(
    remote, tmp_path, monkeypatch, caplog
):
    limits = {"FILE_BYTES": 10, "RUN_BYTES": 15, "STUDY_BYTES": 20, "FILES_OF_A_RUN": 3}
    for name, most in limits.items():
        monkeypatch.setattr(run_files, f"MAX_{name}", most)
    study = remote.study(table())
    first, second = study.ask_runs(2)
    sizes = {"a": 11, "b": 10, "c": 6, "d": 5, "e": 0, "f": 0}
    upload = keep(first, tmp_path, {name: bytes(size) for name, size in sizes.items()})
    assert upload.stored == ["b", "d", "e"]
    assert upload.refused["a"].startswith("it has 11 bytes, and the limit is 10 B.")
    assert "its run's files" in upload.refused["c"] and "3 files" in upload.refused["f"]
    assert f"{tmp_path / 'a'} was not stored, and stays there" in caplog.text
    assert "the study's files" in keep(second, tmp_path, {"g": bytes(6)}).refused["g"]
    assert first.tell({"y": 1}) == "accepted"


def test_files_are_copied_with_their_study_and_deleted_with_it(place, tmp_path, postgres):
    targets = tmp_path / "copy.db", postgres.new_store()
    with connect(store=place) as client:
        for name in "s", "other":
            keep(client.study(table(name=name)).ask(), tmp_path, {"f": LONG * 5, "g": b""})
            client.open(name).ask().tell({"y": 1})
            keep(run := client.open(name).ask(), tmp_path, {"f": LONG})
            run.tell({"y": 1})
    for target in targets:
        copy(place, target, ["s"])
        with connect(store=target) as client:
            assert fetched(client.open("s"), tmp_path / "out", overwrite=True) == {"3/f": LONG}
    with connect(store=place) as client:
        client.delete_study("s")
        assert client.study(table()).files() == []
        assert len(client.open("other").files()) == 1
    assert counts(place) == [3, 15]


def test_a_large_file_passes_in_bounded_memory_and_is_deleted_in_parts(
    remote, tmp_path, monkeypatch
):
    with (tmp_path / "big").open("wb") as big:
        big.truncate(64 * CHUNK_BYTES)
    study, purges, purge = remote.study(table()), [], files.purge
    run = study.ask()
    tracemalloc.start()  # the server is in this process too
    try:
        run.keep(tmp_path / "big")
        [path] = study.fetch_files(tmp_path / "out", trial=1)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert path.stat().st_size == 64 * CHUNK_BYTES and peak < 32 * CHUNK_BYTES
    monkeypatch.setattr(files, "purge", lambda store: purges.append(1) or purge(store))
    remote.delete_study("s")
    assert len(purges) >= 8


def test_a_stored_file_that_is_damaged_is_not_written(leased, remote, tmp_path):
    send(leased, data=b"abd")
    with pytest.raises(SimscoutError, match="does not match its SHA-256"):
        remote.open("s").fetch_files(tmp_path / "out", trial=1)
    assert list((tmp_path / "out").iterdir()) == []


def test_contenders_are_the_best_with_its_repeat_and_until_the_end_the_runners_up(client):
    study = client.study(table(budget=50, require="y >= 0"))
    held, values = study.ask_run(), {}
    for _ in range(25):
        run = study.ask_run()
        values[run.trial] = run.inputs["x"]
        run.tell({"y": run.inputs["x"]})
    first, *rest = sorted(values, key=values.get)
    found = study.contenders(range(1, 27))
    assert (found.best, found.undecided) == ({first}, {held.trial, *rest[:MAX_RUNNERS_UP]})
    held.tell({"y": 1})
    for run in study.runs():
        run.tell({"y": values[first] if run.inputs["x"] == values[first] else 1})
    found, best = study.contenders(range(1, 99)), study.best().id
    [repeat] = (trial.id for trial in study.trials() if trial.repeats == best)
    assert (found.best, found.undecided) == ({best, repeat}, set())
