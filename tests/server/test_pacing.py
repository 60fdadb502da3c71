import asyncio
import time

import pytest

from simscout.server.service.pacing import Pacer

CALLS, SECONDS = 60, 0.005


def flood(pacer, done):
    async def work():
        time.sleep(SECONDS)
        done.append(None)

    return asyncio.gather(*(pacer.run("heavy", "Ask", work) for _ in range(CALLS)))


async def nothing():
    pass


@pytest.mark.parametrize("user", ["light", "heavy"])
def test_a_flood_holds_up_neither_another_user_nor_its_own_heartbeats(user):
    async def main():
        pacer, done = Pacer(), []
        await pacer.run("light", "Ask", nothing)
        start, calls = time.monotonic(), flood(pacer, done)
        await asyncio.sleep(0)
        await pacer.run(user, "Heartbeat" if user == "heavy" else "Ask", nothing)
        assert len(done) < CALLS
        await calls
        assert len(done) == CALLS and time.monotonic() - start > 1.5 * CALLS * SECONDS

    asyncio.run(main())


def test_a_user_who_is_alone_is_never_held_back():
    async def main():
        calls = flood(Pacer(), done := [])
        await asyncio.sleep(0)
        assert len(done) == CALLS
        await calls

    asyncio.run(main())


def test_a_call_that_waits_holds_up_no_other_and_can_be_cancelled():
    async def main():
        pacer, ended = Pacer(), []

        async def wait():
            try:
                await asyncio.Event().wait()
            finally:
                ended.append(None)

        await pacer.run("other", "Ask", nothing)
        waiting = asyncio.create_task(pacer.run("user", "Ask", wait))
        await asyncio.sleep(0)
        await pacer.run("user", "Ask", nothing)
        waiting.cancel()
        await asyncio.wait([waiting])
        assert waiting.cancelled() and ended

    asyncio.run(main())
