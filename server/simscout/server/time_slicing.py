"""Long work on the event loop, cut into slices between which other calls are served."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from typing import TypeVar

from simscout.problem.limits import space_size
from simscout.problem.problem import Problem

Entry = TypeVar("Entry")

BATCH_SIZE = 2000
_MAX_WORK_PER_TURN = 100_000
"""About 0.1 s of work, where handling one scalar parameter of one trial counts as 1."""
_RANDOM_INPUT_WORK = 20  # SciPy's quantile functions are slow
_SLICE_SECONDS = 0.01
_TURNS_PER_CALL = 12
"""Enough turns for a waiting call to get from its arrival to its reply."""


def trials_per_turn(problem: Problem) -> int:
    """How many trials may be made, checked or read in one turn (iteration) of the event loop."""
    table = problem.table
    dimensions, levels, _ = space_size(table["parameters"])
    texts = *table["require"], *table["minimize"], *table["maximize"], *table["metrics"].values()
    texts += tuple(table.get("estimate", ()))
    dimensions += _RANDOM_INPUT_WORK * len(problem.variation)
    work = dimensions + levels // 100 + sum(map(len, texts)) * (len(problem.corners) or 1) // 2
    return _MAX_WORK_PER_TURN // work or 1


async def in_slices(entries: Iterable[Entry]) -> AsyncIterator[Entry]:
    """Other calls may run between entries, so state may change and row locks may be released."""
    clock = time.monotonic  # the loop's own clock stands still within a turn
    end = clock() + _SLICE_SECONDS
    for entry in entries:
        yield entry
        if clock() > end:
            await yield_to_loop()
            end = clock() + _SLICE_SECONDS


async def in_batches(
    entries: Sequence[Entry], size: int = BATCH_SIZE
) -> AsyncIterator[Sequence[Entry]]:
    """Batches small enough to commit without delaying other calls, which run in between."""
    size = min(size, BATCH_SIZE)
    for start in range(0, len(entries), size):
        if start:
            await yield_to_loop()
        yield entries[start : start + size]


async def yield_to_loop() -> None:
    for _ in range(_TURNS_PER_CALL):
        await asyncio.sleep(0)
