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

_SHARE = 0.2
"""The others' calls slow down by about this share of the time that the loop would have had free."""
_BURST_SECONDS = 0.05
"""The work that a user who has been quiet gets at once."""
_MAX_DEBT_SECONDS = 2
"""Or one large import would stop its user's workers for minutes."""
_WORKING_SECONDS, _READING_SECONDS = 30, 1
"""For how long a call makes its user count as present."""
_WORKING_CALLS = "Ask", "Tell", "Heartbeat"
_TRANSPORT_SECONDS = 0.0005
"""About what a call takes to receive, authorise and answer."""


@dataclass
class _Lane:
    """A leaky bucket, kept as the time at which it will be empty."""

    empty_at: float = 0
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    def charge(self, seconds: float) -> None:
        now = time.monotonic()
        self.empty_at = min(max(self.empty_at, now) + seconds / _SHARE, now + _MAX_DEBT_SECONDS)

    async def enter(self) -> None:
        async with self.turn:
            while (delay := self.empty_at - _BURST_SECONDS / _SHARE - time.monotonic()) > 0:
                await asyncio.sleep(delay)
            self.charge(_TRANSPORT_SECONDS)


class Pacer:
    def __init__(self) -> None:
        self._lanes: dict[tuple[str, bool], _Lane] = defaultdict(_Lane)
        self._present_until: dict[str, float] = {}

    def has_company(self, user: str) -> bool:
        now = time.monotonic()
        return any(until > now and other != user for other, until in self._present_until.items())

    async def run(
        self, user: str, rpc: str, call: Callable[[], Coroutine[Any, Any, Result]]
    ) -> Result:
        """Heartbeats have a lane of their own, so that a flood costs its user no lease."""
        now, present = time.monotonic(), self._present_until
        stay = _WORKING_SECONDS if rpc in _WORKING_CALLS else _READING_SECONDS
        present[user] = max(present.get(user, 0), now + stay)
        if not self.has_company(user):
            return await call()
        lane = self._lanes[user, rpc == "Heartbeat"]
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
