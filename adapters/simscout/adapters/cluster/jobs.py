"""Dask workers as batch jobs, through dask-jobqueue."""

import logging
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import dask
from dask_jobqueue import JobQueueCluster, lsf, pbs, sge, slurm
from distributed import SchedulerPlugin, Status

from simscout.adapters.cluster import node
from simscout.adapters.values import is_plain_word
from simscout.problem.errors import SimscoutError, SpecError

logger = logging.getLogger("simscout")

QUEUES = {"slurm": slurm.SLURMJob, "pbs": pbs.PBSJob, "sge": sge.SGEJob, "lsf": lsf.LSFJob}
PRIVATE_HTTP = "127.0.0.1:0"
"""Every Dask process serves HTTP, by default to the whole network."""


class _Doorbell(SchedulerPlugin):  # type: ignore[misc]
    has_rung = False

    def add_worker(self, scheduler: object, worker: str) -> None:
        self.has_rung = True


class Jobs:
    """A scheduler in this process. Closing it cancels the jobs, queued or running."""

    def __init__(self, queue: str, options: Mapping[str, Any], workers: int, folder: Path) -> None:
        kind = QUEUES[queue]
        if not shutil.which(kind.submit_command):
            raise SimscoutError(
                f"--cluster {queue}: there is no {kind.submit_command} on the PATH. "
                "Run this on a host that can submit jobs."
            )
        self._queue = queue
        self._refusals: list[str] = []
        self._has_submitted = False
        self._doorbell = _Doorbell()
        settings = _settings(queue, options, folder)
        self._logs = settings["log_directory"]
        self._count = -(-workers // settings["cores"])
        # Dask never hears of a job that ends before it connects, so each leaves word in a file.
        logs = Path(self._logs).absolute()
        logs.mkdir(parents=True, exist_ok=True)
        self._mailbox = tempfile.TemporaryDirectory(dir=logs, ignore_cleanup_errors=True)
        last_word = f"touch {shlex.quote(self._mailbox.name)}/ended 2>/dev/null"
        settings["job_script_prologue"].insert(0, f"trap {shlex.quote(last_word)} EXIT")
        # The user's own wall time, or else the queue's. dask-jobqueue's is half an hour.
        key = f"jobqueue.{queue}.walltime"
        dask.config.set({key: dask.config.get(key, None, config=dask.config.collect())})
        # The scheduler faces the network and runs what it is sent, so both ends prove who they are.
        self.cluster = JobQueueCluster(job_cls=self._reporting(kind), security=True, **settings)
        self.cluster.scheduler.add_plugin(self._doorbell, name="doorbell")

    def close(self) -> None:
        with self._mailbox:
            self.cluster.close()

    def tend(self, room: int) -> None:
        """Keep the number of jobs up. A job's trouble is an error if nothing can run meanwhile."""
        if not self._doorbell.has_rung and Path(self._mailbox.name, "ended").exists():
            raise SimscoutError(
                f"--cluster {self._queue}: a job ended before it reached this host, at "
                f"{self.cluster.scheduler_address}. Its log in {self._logs} says why. If nodes "
                "cannot reach that address, name their network: --cluster-option interface=NAME."
            )
        while self._refusals:
            refusal = f"--cluster {self._queue}: a job was refused: {self._refusals.pop()}"
            if not room:
                raise SimscoutError(f"{refusal}\nSet what it needs with --cluster-option.")
            logger.warning("%s", refusal)
        self.cluster.scale(jobs=self._count)
        if not self._has_submitted:
            self._has_submitted = True
            logger.warning("Jobs for %s: %d, with logs in %s", self._queue, self._count, self._logs)

    def _reporting(self, kind: Any) -> Any:
        """dask-jobqueue submits in the background, where an error would reach nobody."""
        refusals = self._refusals

        class Job(kind):  # type: ignore[misc]
            async def start(self) -> None:
                try:
                    await super().start()
                except (RuntimeError, OSError, ValueError) as error:
                    refusals.append(str(error).rpartition("stderr:")[2].strip() or str(error))
                    self.status = Status.running  # or Dask fails an assertion

            async def close(self) -> None:
                await super().close()
                self.status = Status.closed

        return Job


def _settings(queue: str, options: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    def chosen(name: str, default: Any) -> Any:
        return options.get(name) or dask.config.get(f"jobqueue.{queue}.{name}", None) or default

    def lines(name: str) -> list[str]:
        given = chosen(name, [])
        return [given] if isinstance(given, str) else list(given)

    # dask-jobqueue quotes nothing in a job's script, so paths are relative to this folder.
    logs = str(chosen("log_directory", os.path.relpath(folder.with_name(f"{folder.name}-jobs"))))
    if not is_plain_word(logs):
        raise SpecError(
            f'--cluster {queue}: a job cannot write its log to "{logs}". '
            "Give --cluster-option log_directory=FOLDER, with no spaces or signs in it."
        )
    cores = chosen("cores", 1)
    if not isinstance(cores, int) or cores < 1:
        raise SpecError(f"--cluster-option cores: give a whole number from 1 up, not {cores!r}.")
    return {
        "nanny": False,
        "silence_logs": logging.CRITICAL,
        **options,
        "cores": cores,
        "processes": 1,
        "memory": chosen("memory", f"{2 * cores}GiB"),
        "job_name": options.get("job_name", "simscout"),
        "python": chosen("python", shlex.quote(sys.executable)),
        "log_directory": logs,
        "shared_temp_directory": chosen("shared_temp_directory", "."),
        "job_extra_directives": lines("job_extra_directives"),
        "job_script_prologue": [
            *lines("job_script_prologue"),
            f"cd {shlex.quote(str(Path.cwd()))}",
        ],
        "worker_extra_args": [
            *("--preload", node.__name__, "--no-dashboard", "--dashboard-address", PRIVATE_HTTP),
            *lines("worker_extra_args"),
        ],
        "scheduler_options": {"dashboard": False, "dashboard_address": PRIVATE_HTTP}
        | chosen("scheduler_options", {}),
    }
