"""A large problem is refused, or else it leaves the event loop to other studies."""

import asyncio
import gc
import threading
import time

import pytest

from simscout.client import StudyPausedError, connect
from simscout.problem import limits
from simscout.problem.errors import SpecError
from simscout.problem.problem_table import read_problem
from simscout.server.scheduling.pool import JobError, Pool
from simscout.server.transports import hosting

STORES = ["sqlite"]

PARTS = {"R": {"terminals": 2, "values": [1, 2]}, "Q": {"terminals": 16}}
NETWORK = {"nodes": 64, "max_parts": 64, "fixed": ["a", "b"], "parts": PARTS}
FLOAT = {"low": 0, "high": 1}


def study_of(count, parameter, **keys):
    parameters = {f"x{number}": parameter for number in range(count)}
    return {"name": "s", "parameters": parameters, "minimize": "y", "budget": 1000} | keys


@pytest.fixture
def turns():
    """The CPU seconds for which the server's loop kept a timer waiting, each time."""
    seconds, is_over = [], threading.Event()

    async def tick():
        while not is_over.is_set():
            start = time.thread_time()
            await asyncio.sleep(0.002)
            seconds.append(time.thread_time() - start)

    asyncio.run_coroutine_threadsafe(tick(), hosting._loop())
    gc.disable()  # a full collection would walk all that earlier tests have imported
    yield seconds
    is_over.set()
    gc.enable()


@pytest.mark.parametrize(
    ("count", "parameter", "message"),
    [
        (100, {"bits": 4096}, "409,600 dimensions.* the limit is 20,000"),
        (20, {"network": NETWORK}, "24,320 dimensions"),
        (11, {"categories": list(map(str, range(10_000)))}, "110,000 listed values"),
        (2, {"network": NETWORK | {"seeds": ["R(a b)=1"] * 501}}, "1,002 seed designs"),
    ],
)
def test_a_space_past_a_limit_is_refused_at_once(client, turns, count, parameter, message):
    with pytest.raises(SpecError, match=message):
        client.study(study_of(count, parameter))
    assert client.studies() == []
    client.study(study_of(1, FLOAT))
    with pytest.raises(SpecError, match=message):
        client.study(study_of(count, parameter), revise=True)
    assert max(turns) < 0.5


def test_dimensions_are_counted_as_the_cube_has_them():
    parameters = {"n": {"network": NETWORK}, "b": {"bits": 7}, "x": FLOAT}
    problem = read_problem({"parameters": parameters})
    assert limits.space_size(problem.table["parameters"]) == (len(problem.axes), 2, 0)


def test_a_stored_study_past_the_limit_carries_on(place, monkeypatch):
    spec = study_of(2, {"bits": 16}, method="random")
    with connect(store=place) as client:
        client.study(spec).ask().tell({"y": 1})
    monkeypatch.setattr(limits, "MAX_DIMENSIONS", 20)
    with connect(store=place) as client:
        study = client.study(spec | {"budget": 2000}, revise=True)
        study.ask().tell({"y": 2})
        assert study.progress().simulations == 2
        with pytest.raises(SpecError, match="32 dimensions"):
            client.study(spec | {"name": "new"})


@pytest.mark.parametrize(
    ("spec", "count"),
    [
        (study_of(5, {"bits": 4000}), 1),
        (study_of(5, {"bits": 4000}, method="sobol"), 120),
        (study_of(2, FLOAT, method="random", require=[f"x0 < {n + 2}" for n in range(500)]), 1000),
        (study_of(1000, FLOAT, method="random", require=["x1 + x2 + x3 < 0.15"]), 1),
    ],
    ids=["auto on many bits", "sobol on many bits", "many requirements", "a small allowed region"],
)
def test_the_proposals_of_a_large_problem_hold_the_loop_only_briefly(client, turns, spec, count):
    assert len(client.study(spec | {"seed": 1}).ask_many(count)) == count
    assert max(turns) < 0.6


def test_a_search_for_a_free_point_that_keeps_failing_pauses_the_study(client, monkeypatch):
    async def overrun():
        raise JobError("it took more than 300 s")

    monkeypatch.setattr(Pool, "submit", lambda *_: asyncio.ensure_future(overrun()))
    study = client.study(study_of(1, FLOAT, method="random", require=["x0 < -1"]))
    with pytest.raises(StudyPausedError, match="search for an untried point failed: it took more"):
        study.ask(60)
    assert study.progress().state == "paused"
