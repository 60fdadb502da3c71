"""A note on disk of each trial that a worker holds, and of its outcome until the server has it.

A note is locked for as long as its worker lives, so the next worker knows which were left behind.
"""

import contextlib
import fcntl
import json
import logging
import os
import shutil
import socket
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TextIO

import msgspec

from simscout.client import LeasedTrial, Receipt, Study
from simscout.problem.errors import NotFoundError, SpecError
from simscout.problem.trial import Ending, Outcome

logger = logging.getLogger("simscout")

_SUFFIX = ".held"
_UNREADABLE = OSError, ValueError, TypeError, msgspec.ValidationError
_WORTH_A_SYNC_SECONDS = 1
"""A shorter run is lost only if the power fails, and syncing each would slow the study."""


@contextlib.contextmanager
def noted(study: Study, trial: LeasedTrial, folder: Path) -> Iterator[Callable[[Outcome], None]]:
    """Gives the function that keeps the outcome. The note stays if the block raises."""
    path, start = folder.with_name(folder.name + _SUFFIX), time.monotonic()
    file: TextIO | None = None

    def keep(outcome: Outcome) -> None:
        with _if_the_disk_allows(path):
            if file:
                print(json.dumps(msgspec.to_builtins(outcome)), file=file, flush=True)
            if file and time.monotonic() - start > _WORTH_A_SYNC_SECONDS:
                os.fsync(file.fileno())

    try:
        with _if_the_disk_allows(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            file = path.open("w")
            fcntl.flock(file, fcntl.LOCK_EX)
            holder = [study.name, trial.id, trial.lease, socket.gethostname()]
            print(json.dumps(holder), file=file, flush=True)
        yield keep
        with contextlib.suppress(OSError):
            path.unlink()
    finally:
        if file:
            with contextlib.suppress(OSError):
                file.close()


def deliver_leftovers(study: Study, folder: Path) -> None:
    """Tell what workers that have ended left in the folder: a result, or else that it is lost."""
    for path in sorted(folder.glob(f"*{_SUFFIX}")):
        # It is locked, gone, another user's, or only just begun.
        with contextlib.suppress(*_UNREADABLE), path.open("r+") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            name, trial, lease, host = json.loads(file.readline())
            outcome = _read_outcome(file.readline())
            # Some cluster file systems show no locks of other hosts, so that worker may live.
            if name == study.name and (outcome or host == socket.gethostname()):
                _deliver(study, trial, lease, outcome)
                if not outcome:
                    shutil.rmtree(path.with_suffix(""), ignore_errors=True)
                path.unlink()


def _read_outcome(line: str) -> Outcome | None:
    return msgspec.convert(json.loads(line), Outcome) if line.endswith("\n") else None


def _deliver(study: Study, trial: int, lease: str, outcome: Outcome | None) -> None:
    lost = Outcome(Ending.LOST, reason=f"a worker on {socket.gethostname()} ended without a result")
    try:
        [receipt] = study.deliver([(trial, lease, outcome or lost)])
    except (NotFoundError, SpecError):  # the study was made anew, or refuses such a result
        receipt = Receipt.IGNORED
    if outcome and outcome.ending in (Ending.MEASURED, Ending.FAILED):
        logger.warning("Delivered the result of trial %d, which was kept: %s.", trial, receipt)


@contextlib.contextmanager
def _if_the_disk_allows(path: Path) -> Iterator[None]:
    """A result that cannot be kept can still be told."""
    try:
        yield
    except OSError as error:
        logger.warning("%s: cannot keep a result here: %s.", path.parent, error.strerror)
