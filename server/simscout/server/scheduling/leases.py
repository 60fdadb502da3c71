"""Which worker holds which run or whole trial, and until when.

A trial's deadline is kept only in memory, so it needs no clock shared between servers. A server
starts a full lease period when it loads a running trial, or sees that another server has written
it. A probe's deadline is stored as a wall-clock time: see `OutageMonitor`.
"""

import contextlib
import math
import socket
import time
from collections.abc import Mapping
from functools import cache

import msgspec
import psutil

from simscout.problem.trial import TrialState
from simscout.server.store.records import Attempt, Probe, TrialRecord
from simscout.server.studies.results import lease_hash
from simscout.server.studies.study import StaleStudyError, Study

_HOLDERS_LENGTH = 9 * 50
"""`Attempt.holders` keeps the hashes of the last 50 leases."""


class LeaseRequest(msgspec.Struct, frozen=True):
    """Who asks for trials, and on what terms."""

    lease: str
    seconds: float
    worker: str = ""
    host: str = ""
    pid: int = 0
    fingerprint: Mapping[str, str] = {}
    is_for_runs: bool = False


class Leases:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._deadlines: dict[int, float] = {}
        self._by_lease: dict[str, set[int]] = {}
        self._written_at: dict[int, float] = {}
        self._host = socket.gethostname()
        self._pid_exists = cache(psutil.pid_exists)  # cleared by has_expired
        study.on_remote_lease = self._adopt
        for trial in study.index.leased.values():
            self._adopt(trial)
        self.expire()

    def held(self, lease: str) -> list[Attempt]:
        running = self._study.index.leased
        trials = (running.get(trial) for trial in sorted(self._by_lease.get(lease, ())))
        return [trial for trial in trials if trial and trial.lease == lease]

    def local_process(self, request: LeaseRequest) -> tuple[str, int]:
        """The worker's host and pid if this server can watch that process, or else ("", 0)."""
        # A container may share our host name but not our pids, so check that the pid exists.
        is_local = request.host == self._host and self._pid_exists(request.pid)
        return (self._host, request.pid) if is_local else ("", 0)

    def grant(self, trials: list[Attempt], request: LeaseRequest) -> None:
        digest, process = lease_hash(request.lease), self.local_process(request)
        for trial in trials:
            if isinstance(trial, TrialRecord) and trial.is_split:
                self._study.join_runs(trial)
            trial.lease, trial.lease_seconds = request.lease, request.seconds
            trial.worker, (trial.host, trial.pid) = request.worker, process
            trial.leased_at = time.time()
            trial.holders = (trial.holders + digest)[-_HOLDERS_LENGTH:]
            self._study.move(trial, TrialState.RUNNING)
            self._start_lease(trial)

    def extend(self, leases: Mapping[int, str]) -> list[int]:
        """Renew the leases that are still valid, and return the ids of the trials to stop."""
        study, stop = self._study, []
        for number, lease in leases.items():
            trial = study.index.queued_attempt(number)
            if trial and lease and trial.lease == lease and study.index.has_budget_for(trial):
                # The lease expired, but no other worker has taken the trial, so restore it.
                trial.losses -= 1
                study.move(trial, TrialState.RUNNING)
                self._start_lease(trial)
            trial = study.index.leased.get(number)
            if trial and trial.lease == lease and study.wants_results:
                self._renew(trial)
            else:
                stop.append(number)
        return stop

    def extend_deadlines(self, seconds: float) -> None:
        self._deadlines = {number: at + seconds for number, at in self._deadlines.items()}

    def has_expired(self) -> bool:
        """Forget finished trials, and return whether `expire` has work. It takes no row lock."""
        running = self._study.index.leased
        self._pid_exists.cache_clear()
        self._deadlines = {number: self._deadlines[number] for number in running}
        self._written_at = {number: self._written_at[number] for number in running}
        self._by_lease = {trial.lease: self._by_lease[trial.lease] for trial in running.values()}
        return bool(self._expired() or self._abandoned_probe())

    def expire(self) -> None:
        def release_expired() -> None:
            for trial, cause in self._expired():
                self._study.release(trial, f"the worker {trial.worker} {cause}")
            if probe := self._abandoned_probe():
                self._study.outages.end_lease(probe)
                self._study.notify()

        with contextlib.suppress(StaleStudyError):
            self._study.transact(release_expired)

    def _abandoned_probe(self) -> Probe | None:
        probe = self._study.outages.running_probe
        host, pid = probe.process if probe else ("", 0)
        return probe if host == self._host and pid and not _is_alive(pid) else None

    def _expired(self) -> list[tuple[Attempt, str]]:
        running = self._study.index.leased.values()
        local = {trial.id: trial.pid for trial in running if trial.host in ("", self._host)}
        ended = {pid for pid in set(local.values()) if pid and not _is_alive(pid)}
        now, losses = time.monotonic(), []
        for trial in running:
            if local.get(trial.id) in ended:
                losses.append((trial, "ended without a result"))
            elif self._deadlines[trial.id] < now:
                losses.append((trial, "stopped sending heartbeats"))
        return losses

    def _renew(self, trial: Attempt) -> None:
        now = time.monotonic()
        self._deadlines[trial.id] = now + trial.lease_seconds
        # Heartbeats come at least every third of a lease, so no other server's deadline passes.
        if self._study.is_shared and now - self._written_at[trial.id] > trial.lease_seconds / 5:
            self._written_at[trial.id] = now
            self._study.touch(trial)

    def _adopt(self, trial: Attempt, is_renewed: bool = True) -> None:
        if not is_renewed and trial.id in self._by_lease.get(trial.lease, ()):
            return
        self._start_lease(trial)
        self._written_at[trial.id] = -math.inf  # the last write may be old: write at next heartbeat

    def _start_lease(self, trial: Attempt) -> None:
        now = time.monotonic()
        self._deadlines[trial.id], self._written_at[trial.id] = now + trial.lease_seconds, now
        self._by_lease.setdefault(trial.lease, set()).add(trial.id)


def _is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
