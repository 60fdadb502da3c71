"""A script's results on this host's disk, for as long as their server is away.

A file is a TellRequest as JSON, as in the other languages' clients. None is locked, since a result
that two programs deliver is merely repeated.
"""

import contextlib
import logging
import os
import uuid
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from google.protobuf import json_format

from simscout.client.link import ON_OUTAGE, Link
from simscout.problem.errors import SimscoutError, UnavailableError
from simscout.v1 import service_pb2 as api
from simscout.wire.access import state_folder

logger = logging.getLogger("simscout")


@contextlib.contextmanager
def keeping(link: Link, requests: Callable[[], Iterable[api.TellRequest]]) -> Iterator[None]:
    """Write the requests down when a call in the block first fails. They stay if it raises."""
    paths: list[Path] = []

    def keep() -> None:
        ON_OUTAGE.set(None)
        try:
            paths.extend(_write(_folder(link), request) for request in requests())
        except (OSError, SimscoutError) as error:
            logger.warning("A result cannot be kept on disk: %s", error)

    before = ON_OUTAGE.set(keep)
    try:
        yield
    except UnavailableError as error:
        if not paths:
            raise
        raise UnavailableError(
            f"{error} The result is kept in {paths[0]}, and is told when the study is next joined."
        ) from None
    finally:
        ON_OUTAGE.reset(before)
    for path in paths:
        path.unlink(missing_ok=True)


def deliver_leftovers(link: Link, study: str) -> None:
    paths = []
    with contextlib.suppress(OSError, SimscoutError):  # this user has no home to look in
        paths = sorted(_folder(link).glob("*.json"))
    for path in paths:
        try:
            request = json_format.Parse(path.read_bytes(), api.TellRequest())
            if request.study == study:
                receipts = link.call("Tell", request).receipts
                path.unlink()
                stored = sum(receipt == api.RECEIPT_ACCEPTED for receipt in receipts)
                logger.warning("%s: %d of %d kept results were new.", study, stored, len(receipts))
        except FileNotFoundError:  # its own program has just had it answered
            pass
        except UnavailableError:
            raise
        except (OSError, ValueError, json_format.ParseError, SimscoutError) as error:
            logger.warning("%s: cannot deliver it: %s Mend it or delete it.", path, error)


def _folder(link: Link) -> Path:
    return state_folder() / "outbox" / link.place


def _write(folder: Path, request: api.TellRequest) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = folder / f"{uuid.uuid4().hex}.part"
    with draft.open("w") as file:
        print(json_format.MessageToJson(request, indent=None), file=file, flush=True)
        os.fsync(file.fileno())
    return draft.rename(draft.with_suffix(".json"))
