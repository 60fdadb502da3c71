"""A few long-lived processes that fit models, so that the gRPC process never has to.

Each can be killed alone. They are started with exec, since a fork after TensorFlow hangs.
"""

import asyncio
import contextlib
import os
import pickle
import sys
from collections.abc import Callable, Collection
from typing import Any, TypeVar

from simscout.problem.errors import SimscoutError
from simscout.wire.access import TOKEN_VARIABLE

Result = TypeVar("Result")

# One thread each makes results repeatable, and leaves the other cores to simulators.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class JobError(SimscoutError):
    """The job raised, crashed its process, or overran."""


class _Proposer:
    def __init__(self) -> None:
        self.libraries: set[str] = set()
        self.process: asyncio.subprocess.Process | None = None

    async def send(self, libraries: Collection[str], job: bytes) -> asyncio.StreamReader:
        if self.process is None or self.process.returncode is not None:
            environment = {k: v for k, v in os.environ.items() if k != TOKEN_VARIABLE}
            self.process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "simscout.server.studies.proposer"),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                env=environment | _ONE_THREAD,
                start_new_session=True,  # Ctrl-C is for the server, which then ends this
            )
        assert self.process.stdin and self.process.stdout
        self.libraries.update(libraries)
        self.process.stdin.write(pickle.dumps((list(libraries), job)))
        return self.process.stdout

    async def end(self) -> None:
        process, self.process, self.libraries = self.process, None, set()
        if process:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.communicate()


class Pool:
    def __init__(self, size: int, timeout: float) -> None:
        self.size = size
        self._timeout = timeout
        self._proposers = [_Proposer() for _ in range(size)]
        self._idle = list(self._proposers)
        self._slots = asyncio.Semaphore(size)
        self._warmed: set[tuple[str, ...]] = {()}
        self._warming: list[asyncio.Task[None]] = []
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def jobs(self) -> int:
        """How many are running or waiting."""
        return len(self._tasks)

    def warm(self, libraries: tuple[str, ...]) -> None:
        """Have a proposer import these while the first simulations run."""
        if libraries not in self._warmed:
            self._warmed.add(libraries)
            self._warming.append(self._start(b"", libraries))

    def submit(
        self, job: Callable[[], Result], libraries: tuple[str, ...]
    ) -> "asyncio.Future[Result]":
        """Run `job`, as it is at this moment, in a proposer. The future may raise JobError."""
        self._warmed.add(libraries)
        return self._start(pickle.dumps(job), libraries)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await asyncio.gather(*(proposer.end() for proposer in self._proposers))

    def _start(self, job: bytes, libraries: tuple[str, ...]) -> asyncio.Task[Any]:
        task = asyncio.create_task(self._run(job, libraries))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _run(self, job: bytes, libraries: tuple[str, ...]) -> Any:
        # A proposer is not idle while it is spawned, and a second would import it all again.
        if job and (warming := [task for task in self._warming if not task.done()]):
            await asyncio.wait(warming)
        async with self._slots:
            proposer = max(
                self._idle, key=lambda p: (p.libraries.issuperset(libraries), bool(p.process))
            )
            self._idle.remove(proposer)
            try:
                async with asyncio.timeout(self._timeout):
                    replies = await proposer.send(libraries, job)
                    if not job:
                        return None
                    size = int.from_bytes(await replies.readexactly(8))
                    result, error = pickle.loads(await replies.readexactly(size))
            except BaseException as failure:
                await proposer.end()
                if isinstance(failure, TimeoutError):
                    raise JobError(f"it took more than {self._timeout:g} s") from None
                if isinstance(failure, OSError | EOFError):
                    raise JobError("its process died") from None
                raise
            finally:
                self._idle.append(proposer)
        if error:
            raise JobError(error)
        return result
