"""A few long-lived processes that fit models, so that the gRPC process never has to.

Each can be killed alone. They are started with exec, since a fork after TensorFlow hangs.

Users and studies share them fairly. The user who has had the least time lately goes first. Of that
user's jobs, the one that is expected to end first starts first, and a job is expected to take as
long as its owner's last. When all running jobs have taken far longer than a waiting one should, it
gets one extra process. If the extra one is in use, that job is killed and queued again.
"""

import asyncio
import math
import os
import pickle
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from simscout.problem.errors import SimscoutError
from simscout.server.names import owner_of
from simscout.server.scheduling.fair_share import FairShare
from simscout.wire.access import TOKEN_VARIABLE

Result = TypeVar("Result")

# One thread each makes results repeatable, and leaves the other cores to simulators.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_TICK_SECONDS = 0.25
_SUSPENDED_SECONDS = 2
"""A longer tick means that the server was suspended."""
_LONG_SECONDS = 2
_LONG_FACTOR = 4
"""A job is long, beside one that waits, past both those seconds and this many times its length."""
_MAX_OWNERS = 10_000
_RECHECK_SECONDS = 1


class JobError(SimscoutError):
    """The job raised, crashed its process, or overran."""


class _Proposer:
    def __init__(self) -> None:
        self.libraries: set[str] = set()
        self.process: subprocess.Popen[bytes] | None = None
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def send(self, libraries: Collection[str], job: bytes) -> asyncio.StreamReader:
        if not (self._streams and self.process and self.process.poll() is None):
            await self.end()
            self._streams = await asyncio.open_connection(sock=self._spawn())
        self.libraries.update(libraries)
        self._streams[1].write(pickle.dumps((list(libraries), job)))
        return self._streams[0]

    def _spawn(self) -> socket.socket:
        """Not by the event loop, whose fork would run gRPC's fork handlers in a serving process."""
        ours, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "simscout.server.scheduling.proposer"],
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                env={k: v for k, v in os.environ.items() if k != TOKEN_VARIABLE} | _ONE_THREAD,
                start_new_session=True,  # Ctrl-C is for the server, which then ends this
            )
        return ours

    async def end(self) -> None:
        process, self.process, self.libraries = self.process, None, set()
        streams, self._streams = self._streams, None
        if streams:
            streams[1].transport.abort()
        if process:
            process.kill()
            while process.poll() is None:
                await asyncio.sleep(0.002)


class _PreemptedError(Exception):
    pass


@dataclass(eq=False)
class _Job:
    pickled: bytes
    libraries: tuple[str, ...]
    expected: float = 0
    arrival: float = field(default_factory=time.monotonic)
    may_start: asyncio.Event = field(default_factory=asyncio.Event)
    loaded_at: float = math.inf
    seconds: float = 0
    """How long it has run since its libraries were loaded."""
    is_preempted: bool = False
    user: str = ""


class Pool:
    def __init__(self, size: int, timeout: float) -> None:
        self.size = size
        self.shares = FairShare()
        self._timeout = timeout
        self._recheck: asyncio.TimerHandle | None = None
        self._proposers = [_Proposer() for _ in range(size + 1)]
        self._idle = list(self._proposers)
        self._waiting: list[_Job] = []
        self._running: list[_Job] = []
        self._last_seconds: dict[Hashable, float] = {}
        self._imports: dict[tuple[str, ...], asyncio.Task[None] | None] = {(): None}
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def jobs(self) -> int:
        """How many are running or waiting."""
        return len(self._tasks)

    def warm(self, libraries: tuple[str, ...]) -> None:
        """Have an idle proposer import these while the first simulations run."""
        if libraries not in self._imports and len(self._tasks) < self.size:
            self._imports[libraries] = self._start(_Job(b"", libraries), None)

    def submit(
        self, job: Callable[[], Result], libraries: tuple[str, ...], owner: Hashable = None
    ) -> "asyncio.Future[Result]":
        """Run `job`, as it is at this moment, in a proposer. The future may raise JobError.

        `owner` is a study's key, or a tuple that ends in one. That study's user is charged.
        """
        self._imports.setdefault(libraries, None)  # the job imports them itself
        expected = self._last_seconds.get(owner, 0)
        user = owner_of(str(owner[-1] if isinstance(owner, tuple) else owner))
        return self._start(_Job(pickle.dumps(job), libraries, expected, user=user), owner)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await asyncio.gather(*(proposer.end() for proposer in self._proposers))

    def _start(self, job: _Job, owner: Hashable) -> asyncio.Task[Any]:
        task = asyncio.create_task(self._see_through(job, owner))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _see_through(self, job: _Job, owner: Hashable) -> Any:
        # A proposer is not idle while it is spawned, and a second would import it all again.
        if job.pickled and (warming := [t for t in self._imports.values() if t and not t.done()]):
            await asyncio.wait(warming)
        while True:
            self._waiting.append(job)
            try:
                self._schedule()
                await job.may_start.wait()
                return await self._run(job)
            except _PreemptedError:
                pass
            finally:
                (self._running if job.may_start.is_set() else self._waiting).remove(job)
                self._last_seconds[owner] = job.seconds
                if len(self._last_seconds) > _MAX_OWNERS:
                    self._last_seconds.clear()
                self._schedule()
            expected = max(job.expected, job.seconds)
            job = _Job(job.pickled, job.libraries, expected, job.arrival, user=job.user)

    def _schedule(self) -> None:
        users = {job.user for job in self._waiting}
        used = {x: self.shares.just_now[x] for x in users if not self.shares.is_over_limit(x)}
        if self._recheck:
            self._recheck.cancel()
        if len(used) < len(users):  # no event tells when their usage has decayed
            self._recheck = asyncio.get_running_loop().call_later(_RECHECK_SECONDS, self._schedule)
        allowed = (job for job in self._waiting if job.user in used)
        for job in sorted(allowed, key=lambda job: (used[job.user], job.arrival + job.expected)):
            if len(self._running) >= self.size:
                long = max(_LONG_SECONDS, _LONG_FACTOR * job.expected)
                if any(running.seconds < long for running in self._running):
                    continue
                if len(self._running) > self.size:
                    self._running[-1].is_preempted = True
                    return
            self._waiting.remove(job)
            self._running.append(job)
            job.may_start.set()

    async def _run(self, job: _Job) -> Any:
        proposer = max(
            self._idle, key=lambda p: (p.libraries.issuperset(job.libraries), bool(p.process))
        )
        self._idle.remove(proposer)
        try:
            replies = await proposer.send(job.libraries, job.pickled)
            if not job.pickled:
                return None
            result, error = await self._watch(job, asyncio.create_task(_reply(job, replies)))
        except BaseException as failure:
            await proposer.end()
            if isinstance(failure, OSError | EOFError):
                raise JobError("its process died") from None
            raise
        finally:
            self._idle.append(proposer)
        if error:
            raise JobError(error)
        return result

    async def _watch(self, job: _Job, reply: asyncio.Task[Any]) -> Any:
        """Count the job's time in ticks, so that time spent suspended can be left out."""
        awake = 0.0
        try:
            while True:
                start = time.monotonic()
                await asyncio.wait([reply], timeout=_TICK_SECONDS)
                if (tick := time.monotonic() - start) > _SUSPENDED_SECONDS:
                    tick = _TICK_SECONDS
                awake += tick
                worked = min(tick, max(time.monotonic() - job.loaded_at, 0))
                job.seconds += worked
                self.shares.charge(job.user, worked)
                if reply.done():
                    return reply.result()
                if awake > self._timeout:
                    raise JobError(f"it took more than {self._timeout:g} s")
                self._schedule()
                if job.is_preempted:
                    raise _PreemptedError
        finally:
            if reply.cancel():
                await asyncio.wait([reply])


async def _reply(job: _Job, replies: asyncio.StreamReader) -> Any:
    await replies.readexactly(1)
    job.loaded_at = time.monotonic()
    size = int.from_bytes(await replies.readexactly(8))
    return pickle.loads(await replies.readexactly(size))
