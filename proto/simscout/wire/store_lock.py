"""One server owns a store, under a lock whose file tells its user's clients how to reach it."""

import fcntl
import os
import socket
import time
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from simscout.problem.errors import SimscoutError
from simscout.problem.stores import Place, is_url

_STARTUP_SECONDS = 60


class Holder(msgspec.Struct, frozen=True):
    host: str
    pid: int
    socket: str
    """A Unix socket in a folder that only the server's user can enter."""
    token: str
    """Good for this one server, while it lives."""
    listen: str = ""

    @property
    def is_here(self) -> bool:
        return self.host == socket.gethostname()

    def __str__(self) -> str:
        listening = f", listening on {self.listen}" if self.listen else ""
        return f"process {self.pid} on {self.host}{listening}"


@dataclass(frozen=True)
class StoreLock:
    store: Path
    path: Path
    descriptor: int
    dead_holder: Holder | None
    """The server that was killed while it held the store, if one was."""

    def announce(self, holder: Holder) -> None:
        os.pwrite(self.descriptor, msgspec.json.encode(holder), 0)

    def release(self) -> None:
        self.path.unlink(missing_ok=True)
        os.close(self.descriptor)


@dataclass(frozen=True)
class SharedStore:
    """A database, which any number of servers may serve at once."""

    store: str = field(repr=False)
    dead_holder = None

    def announce(self, holder: Holder) -> None:
        """Nobody attaches to such a server: a client with the URL starts its own."""

    def release(self) -> None:
        """There is no lock."""


def lock_store(store: Place) -> StoreLock | SharedStore | Holder:
    """Take the store, or say who has it."""
    if is_url(store):
        return SharedStore(str(store))
    resolved = Path(store).expanduser().resolve()
    deadline = time.monotonic() + _STARTUP_SECONDS
    while time.monotonic() < deadline:
        try:
            if found := _try_lock(resolved):
                return found
        except OSError as error:
            raise SimscoutError(
                f"{store}: cannot lock the store, by way of {resolved.name}.lock: "
                f"{error.strerror}. Choose a store in a folder that you can write to."
            ) from None
        time.sleep(0.02)
    raise SimscoutError(f"{store}: another process holds it and does not answer. End that one.")


def _try_lock(store: Path) -> StoreLock | Holder | None:
    """None while the holder is starting or leaving."""
    path = store.with_name(f"{store.name}.lock")
    with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600), "r+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return _read_holder(file.read())
        if not os.fstat(file.fileno()).st_nlink:
            return None
        dead_holder = _read_holder(file.read())
        file.truncate(0)
        return StoreLock(store, path, os.dup(file.fileno()), dead_holder)


def _read_holder(content: bytes) -> Holder | None:
    try:
        return msgspec.json.decode(content, type=Holder)
    except msgspec.DecodeError:
        return None
