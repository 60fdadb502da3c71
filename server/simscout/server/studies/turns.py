"""Long work on the event loop, cut into slices between which other calls are served."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from typing import TypeVar

Entry = TypeVar("Entry")

PART = 2000
_SLICE_SECONDS = 0.01
_TURNS = 12
"""A call takes several turns of the loop, from its arrival to its reply."""


async def in_slices(entries: Iterable[Entry]) -> AsyncIterator[Entry]:
    """Whatever was read or locked before may have changed or been let go between two entries."""
    clock = asyncio.get_running_loop().time
    end = clock() + _SLICE_SECONDS
    for entry in entries:
        yield entry
        if clock() > end:
            await _give_way()
            end = clock() + _SLICE_SECONDS


async def in_parts(entries: Sequence[Entry]) -> AsyncIterator[Sequence[Entry]]:
    """As many at a time as one commit can take without being felt."""
    for start in range(0, len(entries), PART):
        if start:
            await _give_way()
        yield entries[start : start + PART]


async def _give_way() -> None:
    for _ in range(_TURNS):
        await asyncio.sleep(0)
