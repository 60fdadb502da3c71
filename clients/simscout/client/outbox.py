"""Results on this host's disk, until their server has stored them.

A script writes a `.json` file in the user's state folder when its server does not answer, or
refuses its token. The file is a TellRequest, which the clients in other languages write and deliver
too. It needs no lock, because a result that two programs deliver is merely repeated.

A worker writes a `.held` file beside a trial's folder before it starts the simulator. The first
line names the lease, and a second is added for the outcome. The file is locked while the worker
lives, so an unlocked one without an outcome shows that the trial was lost.

A file is deleted only once a store has its result. A store that refuses it may not be the one that
leased the trial, so the file is renamed to say that the user was told, and is offered again later.
"""

import contextlib
import json
import logging
import os
import shutil
import socket
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

import msgspec
from google.protobuf import json_format

from simscout.client.connection import ON_OUTAGE, Connection, batched
from simscout.client.leased import Leased
from simscout.problem.errors import AccessError, NotFoundError, SimscoutError, UnavailableError
from simscout.problem.trial import Ending, Outcome
from simscout.v1 import service_pb2 as api
from simscout.wire.access import state_folder
from simscout.wire.codes import DataLossError
from simscout.wire.trials import RECEIPTS, put_outcome

logger = logging.getLogger("simscout")

LeasedOutcome = tuple[int, str, Outcome]
"""A trial's id, its lease, and what became of it."""

_HELD = ".held"
_REFUSED = ".refused"
_ABANDONED = "ended without a result"
_MIN_SECONDS_TO_SYNC = 1
"""A shorter run is lost only if the power fails, and syncing each would slow the study."""


def tell_requests(study: str, outcomes: Iterable[LeasedOutcome]) -> list[api.TellRequest]:
    """At least one request, and as many as the limit on their size makes necessary."""
    results = []
    for trial, lease, outcome in outcomes:
        results.append(api.Result(trial=trial, request_id=lease))
        put_outcome(results[-1], outcome)
    return [api.TellRequest(study=study, results=part) for part in batched(results)]


class Outbox:
    """One study's undelivered results."""

    def __init__(self, connection: Connection, study: str) -> None:
        self._connection = connection
        self._study = study
        self.refused: set[tuple[int, str]] = set()
        """The id and lease of each trial whose result the server did not take."""

    @contextlib.contextmanager
    def save_on_outage(self, outcomes: Sequence[LeasedOutcome]) -> Iterator[None]:
        """Save the outcomes when a call in the block first fails. They stay if the block raises."""
        paths: list[Path] = []

        def save() -> None:
            ON_OUTAGE.set(None)
            with _warn_if_unwritable():
                for request in tell_requests(self._study, outcomes):
                    draft = self._state_folder() / f"{uuid.uuid4().hex}.part"
                    draft.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    with draft.open("w") as file:
                        _append(file, json_format.MessageToDict(request), sync=True)
                    paths.append(draft.rename(draft.with_suffix(".json")))

        before = ON_OUTAGE.set(save)
        try:
            yield
        except (UnavailableError, DataLossError, AccessError) as error:
            if isinstance(error, AccessError) and ON_OUTAGE.get():  # a token may expire in a run
                save()
            if not paths:
                raise
            raise type(error)(
                f"{error} The result is kept in {paths[0]}, "
                "and is told when the study is next joined at the same address or path."
            ) from None
        finally:
            ON_OUTAGE.reset(before)
        for path in paths:
            _settle(path, [trial for trial, lease, _ in outcomes if (trial, lease) in self.refused])

    @contextlib.contextmanager
    def hold(self, trial: Leased, folder: Path) -> Iterator[Callable[[Outcome], None]]:
        """Record that the trial runs in `folder`, and give the function that saves its outcome.

        The record stays if the block raises, or if the result is refused after an outage.
        """
        path, start = folder.with_name(folder.name + _HELD), time.monotonic()
        file: TextIO | None = None
        outage = threading.Event()

        def save(outcome: Outcome) -> None:
            if file:
                is_long = time.monotonic() - start > _MIN_SECONDS_TO_SYNC
                with _warn_if_unwritable():
                    _append(file, msgspec.to_builtins(outcome), sync=is_long)

        before = ON_OUTAGE.set(outage.set)
        try:
            with _warn_if_unwritable():
                path.parent.mkdir(parents=True, exist_ok=True)
                file = path.open("w")
                _lock(file, wait=True)
                _append(file, [self._study, trial.id, trial.lease, socket.gethostname()])
            yield save
            is_refused = outage.is_set() and (trial.id, trial.lease) in self.refused
            if file and sys.platform == "win32":  # which cannot delete or rename an open file
                with contextlib.suppress(OSError):
                    file.close()
            _settle(path, [trial.id] if is_refused else [])
        finally:
            ON_OUTAGE.reset(before)
            if file:
                with contextlib.suppress(OSError):
                    file.close()

    def deliver(self, runs: Path | None = None) -> None:
        """Tell what ended workers left in `runs`, or else what scripts left for this server."""
        paths = []
        with contextlib.suppress(OSError, SimscoutError):  # a user may have no home folder
            paths = sorted(runs.glob(f"*{_HELD}") if runs else self._state_folder().glob("*.json"))
        for path in paths:
            try:
                request = _read(path)
                if request and request.study == self._study:
                    self._send(request, path)
            except FileNotFoundError:  # its own program has just had it answered
                pass
            except (UnavailableError, DataLossError):
                raise
            except (OSError, ValueError, json_format.ParseError, SimscoutError) as error:
                logger.warning("%s: cannot deliver it: %s Mend it or delete it.", path, error)

    def _send(self, request: api.TellRequest, path: Path) -> None:
        try:
            receipts = self._connection.call("Tell", request).receipts
        except NotFoundError:
            if path.suffix != _HELD:  # a batch may also hold trials that the study does have
                raise
            receipts = [api.RECEIPT_IGNORED]  # the study was made anew
        is_new, refused = not path.stem.endswith(_REFUSED), []
        for result, receipt in zip(request.results, receipts, strict=True):
            if result.ending not in (
                api.ENDING_UNSPECIFIED,
                api.ENDING_MEASURED,
                api.ENDING_FAILED,
            ):
                if result.reason.endswith(_ABANDONED) and path.suffix == _HELD:
                    shutil.rmtree(path.with_suffix(""), ignore_errors=True)
            elif receipt not in (api.RECEIPT_ACCEPTED, api.RECEIPT_REPEATED):
                refused.append(result.trial)
            elif is_new or receipt == api.RECEIPT_ACCEPTED:
                message = "Delivered the result of trial %d, which was kept: %s."
                logger.warning(message, result.trial, RECEIPTS.member[receipt])
        _settle(path, refused)

    def _state_folder(self) -> Path:
        name = self._connection.place
        if sys.platform == "win32":  # where no file name has a colon
            name = name.replace(":", "_")
        return state_folder() / "outbox" / name


def _read(path: Path) -> api.TellRequest | None:
    """None for a trial whose worker may still live."""
    if path.suffix != _HELD:
        return json_format.Parse(path.read_bytes(), api.TellRequest())
    try:
        with path.open("r+") as file:
            _lock(file, wait=False)
            study, trial, lease, host = json.loads(file.readline())
            saved = [line for line in file if line.endswith("\n")]
    except (OSError, ValueError, TypeError):  # locked, gone, another user's, or only just begun
        return None
    if saved:  # a later outcome replaces an earlier one
        outcome = msgspec.convert(json.loads(saved[-1]), Outcome)
    elif host == socket.gethostname():
        outcome = Outcome(Ending.LOST, reason=f"a worker on {host} {_ABANDONED}")
    else:  # some cluster file systems show no locks of other hosts
        return None
    return tell_requests(study, [(trial, lease, outcome)])[0]


def _append(file: TextIO, value: object, sync: bool = False) -> None:
    print(json.dumps(value), file=file, flush=True)
    if sync:
        os.fsync(file.fileno())


def _lock(file: TextIO, wait: bool) -> None:
    import filelock  # slow to import, and only workers lock

    if not filelock.lock_descriptor(file.fileno(), blocking=wait):
        raise BlockingIOError


def _settle(path: Path, refused: list[int]) -> None:
    """Delete a file that the server has answered, unless it refused those trials in it."""
    with contextlib.suppress(OSError):  # then it is delivered again, which does no harm
        if not refused:
            path.unlink()
        elif not path.stem.endswith(_REFUSED):
            logger.warning(
                "This store did not take the result of trial %s: it never leased the trial, or no "
                "longer wants it. The result stays in %s, and is delivered if you go on with the "
                "store that leased it. Otherwise, delete that file.",
                ", ".join(map(str, refused)),
                path.rename(path.with_stem(path.stem + _REFUSED)),
            )


@contextlib.contextmanager
def _warn_if_unwritable() -> Iterator[None]:
    """A result that cannot be saved can still be told."""
    try:
        yield
    except (OSError, SimscoutError) as error:
        logger.warning("A result cannot be kept on disk: %s", error)
