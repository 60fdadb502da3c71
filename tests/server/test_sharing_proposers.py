"""The pool of proposers among several studies, with jobs that only sleep."""

import asyncio
import os
import signal
import sys
import time
from functools import partial

import pytest

from harness.processes import suspend, until
from simscout.server.names import key_for
from simscout.server.scheduling import pool as pooling
from simscout.server.scheduling.pool import Pool
from tests.server.test_proposers import proposers

FOR_EVER = partial(time.sleep, 600)


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(pooling, "_TICK_SECONDS", 0.02)
    monkeypatch.setattr(pooling, "_LONG_SECONDS", 0.3)


def with_pool(size, work):
    async def run():
        pool = Pool(size, timeout=600)
        try:
            return await asyncio.wait_for(work(pool), 60)
        finally:
            await pool.close()

    return asyncio.run(run())


@pytest.mark.parametrize("heavy_studies", [2, 4])
def test_short_proposals_do_not_wait_for_long_ones_which_go_on(heavy_studies):
    async def work(pool):
        heavy = [pool.submit(FOR_EVER, (), number) for number in range(heavy_studies)]
        for _ in range(5):
            await pool.submit(os.getpid, (), "light")
        assert not any(job.done() for job in heavy)
        assert len(proposers()) <= 3

    with_pool(2, work)


def test_a_job_that_gave_way_is_run_again_and_gives_its_result(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")

    async def work(pool):
        first = pool.submit(FOR_EVER, (), "a")
        second = pool.submit(pipe.read_text, ())
        await pool.submit(os.getpid, (), "light")
        assert not second.done()
        first.cancel()
        await asyncio.to_thread(pipe.write_text, "b")
        assert await second == "b"

    with_pool(1, work)


def test_the_study_whose_last_job_was_shorter_goes_first_and_short_jobs_need_no_extra_process(
    monkeypatch,
):
    monkeypatch.setattr(pooling, "_LONG_SECONDS", 60)

    async def work(pool):
        await pool.submit(partial(time.sleep, 1), (), "slow")
        jobs = [pool.submit(time.monotonic, (), name) for name in ("other", "slow", "light")]
        _, slow, light = await asyncio.gather(*jobs)
        assert light < slow
        assert len(proposers()) == 1

    with_pool(1, work)


SUSPENDED = """
import asyncio, functools, subprocess
from simscout.server.scheduling import pool
pool._SUSPENDED_SECONDS = 1

async def main():
    proposers = pool.Pool(1, timeout=600)
    await proposers.submit(int, ())
    proposers._timeout = 3
    script = "touch started; until [ -e go ]; do sleep 0.05; done; sleep 0.5"
    await proposers.submit(functools.partial(subprocess.call, script, shell=True), ())
    await proposers.close()

asyncio.run(main())
"""


def test_time_spent_suspended_does_not_count_towards_a_proposals_timeout(shell):
    server = shell.start("-c", SUSPENDED, program=[sys.executable])
    until((shell.folder / "started").exists)
    suspend(server)
    time.sleep(3.5)
    shell.write("go", "")
    server.send_signal(signal.SIGCONT)
    assert server.wait(60) == 0, server.output()


def test_a_user_with_many_studies_does_not_hold_up_another():
    async def work(pool):
        await pool.submit(os.getpid, (), key_for("heavy", "first"))
        heavy = [pool.submit(time.monotonic, (), key_for("heavy", str(n))) for n in range(10)]
        light = await pool.submit(time.monotonic, (), ("predict", key_for("light", "s")))
        assert light < sorted(await asyncio.gather(*heavy))[1]

    with_pool(1, work)


def test_a_user_past_their_proposer_time_waits_for_it_and_others_do_not(monkeypatch):
    monkeypatch.setattr(pooling, "_RECHECK_SECONDS", 0.02)

    async def work(pool):
        pool.shares.set_limit("heavy", 0.05)
        await pool.submit(partial(time.sleep, 0.2), (), key_for("heavy", "s"))
        held = pool.submit(os.getpid, (), key_for("heavy", "s"))
        for _ in range(3):
            await pool.submit(os.getpid, (), key_for("light", "s"))
        assert not held.done()
        monkeypatch.setattr(pool.shares.in_last_hour, "_time_constant", 0.01)
        await held

    with_pool(1, work)
