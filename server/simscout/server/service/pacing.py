"""Keeps one user's flood of calls from delaying the others'.

While several users are calling, each may keep the event loop busy for a share of the time. Calls
past that wait their turn, in order, and none is refused. A user who is alone is never held back.
Tokens with no user count as one user.
"""

import asyncio
import time
import types
from collections import defaultdict
from collections.abc import Callable, Coroutine, Generator
from dataclasses import dataclass, field
from typing import Any, TypeVar

Result = TypeVar("Result")

_SHARE = 1 / 3
"""With half or more, most of the others' calls would find the loop busy."""
_BURST_SECONDS = 0.1
"""The work that a user who has been quiet gets at once."""
_ACTIVE_SECONDS = 5
_TRANSPORT_SECONDS = 0.0005
"""About what a call takes to receive, authorise and answer."""


@dataclass
class _Lane:
    """A leaky bucket, kept as the time at which it will be empty."""

    empty_at: float = 0
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    def charge(self, seconds: float) -> None:
        self.empty_at = max(self.empty_at, time.monotonic()) + seconds / _SHARE

    async def enter(self) -> None:
        async with self.turn:
            while (delay := self.empty_at - _BURST_SECONDS / _SHARE - time.monotonic()) > 0:
                await asyncio.sleep(delay)
            self.charge(_TRANSPORT_SECONDS)


class Pacer:
    def __init__(self) -> None:
        self._lanes: dict[tuple[str, bool], _Lane] = defaultdict(_Lane)
        self._last_user: str | None = None
        self._last_call = self._others_last_call = -float("inf")

    async def run(
        self, user: str, is_heartbeat: bool, call: Callable[[], Coroutine[Any, Any, Result]]
    ) -> Result:
        """Heartbeats have a lane of their own, so that a flood costs its user no lease."""
        now = time.monotonic()
        if user != self._last_user:
            self._last_user, self._others_last_call = user, self._last_call
        self._last_call = now
        if now - self._others_last_call > _ACTIVE_SECONDS:
            return await call()
        lane = self._lanes[user, is_heartbeat]
        await lane.enter()
        return await _charging(lane, call())


@types.coroutine
def _charging(lane: _Lane, call: Coroutine[Any, Any, Result]) -> Generator[Any, None, Result]:
    """Await the call, and charge the time for which it runs, but not that for which it waits."""
    thrown: BaseException | None = None
    while True:
        start = time.monotonic()
        try:
            awaited = call.throw(thrown) if thrown else call.send(None)
        except StopIteration as end:
            result: Result = end.value
            return result
        finally:
            lane.charge(time.monotonic() - start)
        try:
            thrown = yield awaited
        except BaseException as error:  # such as the call's cancellation
            thrown = error
