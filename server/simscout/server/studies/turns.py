"""Long work on the event loop, cut into slices between which other calls are served."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from typing import TypeVar

Entry = TypeVar("Entry")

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
            for _ in range(_TURNS):
                await asyncio.sleep(0)
            end = clock() + _SLICE_SECONDS
