"""The worker's side of a study: asking for trials, and telling what became of them."""

import contextlib
import logging
import math
import os
import socket
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from simscout.client.handle import Handle
from simscout.client.leased import Keeper, LeasedTrial, measured
from simscout.client.link import Link, in_parts
from simscout.problem.errors import ConflictError, SimscoutError
from simscout.problem.progress import Progress
from simscout.problem.trial import Ending, Outcome, Receipt
from simscout.v1 import service_pb2 as api
from simscout.wire.trials import RECEIPTS, decode_point, put_outcome

logger = logging.getLogger("simscout")

LONG_POLL_SECONDS = 10
_NOT_STORED = {
    Receipt.CONFLICTING: "Trial %d already has another result, which stays.",
    Receipt.IGNORED: "The result of trial %d was no longer wanted, and is not kept.",
}

Outcomes = Sequence[tuple[LeasedTrial, Outcome]]


class StudyPausedError(SimscoutError):
    """The simulator plainly does not work. Mend it and join the study again."""


class Asking(Handle):
    """The part of `Study` that holds leases."""

    def __init__(
        self,
        link: Link,
        progress: Progress,
        changes: Sequence[str] = (),
        fingerprint: Mapping[str, str] | None = None,
        lease_seconds: float = 30,
    ) -> None:
        super().__init__(link, progress, changes)
        self._revision = progress.revision
        self._shape = progress.problem.shape
        self._is_unchecked = bool(progress.fingerprint) and not fingerprint
        self._warnings: set[str] = set()
        self._keeper = Keeper(link, self.name, lease_seconds)
        self._ask = api.AskRequest(
            study=self.name,
            lease_seconds=lease_seconds,
            worker=f"{socket.gethostname()}:{os.getpid()}",
            process=api.Process(host=socket.gethostname(), pid=os.getpid()),
            fingerprint=fingerprint,
        )

    def __iter__(self) -> Iterator[LeasedTrial]:
        for trial in iter(self.ask, None):
            try:
                yield trial
            except GeneratorExit:  # the loop was left by an error or a break
                self._release([trial] if trial in self._keeper.held() else [])
                raise

    def ask(self, timeout: float = math.inf) -> LeasedTrial | None:
        """The next trial, or None once the study is finished.

        It waits while the rest of the budget is out with workers, this one included, and raises
        TimeoutError after `timeout` seconds.
        """
        return next(iter(self.ask_many(1, timeout)), None)

    def ask_many(self, count: int, timeout: float = math.inf) -> list[LeasedTrial]:
        """`count` trials, or as many as the budget allows; none once the study is finished."""
        if count < 1:
            raise ValueError(f"Ask for at least one trial, not {count}.")
        deadline = time.monotonic() + timeout
        trials: list[LeasedTrial] = []
        while len(trials) < count:
            wait = 0 if trials else min(max(deadline - time.monotonic(), 0), LONG_POLL_SECONDS)
            reply, leased = self._lease(count - len(trials), wait)
            if trials and not leased:
                break
            trials += leased
            if reply.status == api.ASK_STATUS_FINISHED:
                break
            if reply.status == api.ASK_STATUS_PAUSED:
                raise StudyPausedError(f'The study "{self.name}" is paused: {reply.reason}')
            if reply.reason:
                self._warn_once(f"waiting, because {reply.reason}.")
            if not trials and time.monotonic() >= deadline:
                raise TimeoutError(f'"{self.name}" had no trial to give within {timeout:g} s.')
            if not trials and (own := self._keeper.held_by_this_thread()):
                ids = ", ".join(str(trial.id) for trial in own[:10])
                self._warn_once(f"waiting, perhaps for trials that were never told: {ids}.")
        return trials

    def tell_many(self, results: Iterable[tuple[LeasedTrial, Mapping[str, Any]]]) -> list[Receipt]:
        return self.report([(trial, measured(metrics)) for trial, metrics in results])

    def report(self, outcomes: Outcomes) -> list[Receipt]:
        """Tell outcomes of any kind. They are on the server's disk when this returns."""
        receipts = self.deliver([(trial.id, trial.lease, outcome) for trial, outcome in outcomes])
        self._settle(outcomes, receipts)
        return receipts

    def tell_and_ask(self, trial: LeasedTrial, metrics: Mapping[str, Any]) -> LeasedTrial | None:
        """As `trial.tell(metrics)` and then `ask()`, with one call and one sync for both."""
        ready = self.report_and_ask([(trial, measured(metrics))])
        return ready[0] if ready else self.ask()

    def report_and_ask(self, outcomes: Outcomes) -> list[LeasedTrial]:
        """As `report`, and gives the next trial if one is ready. If not, use `ask`."""
        results = _encode((trial.id, trial.lease, outcome) for trial, outcome in outcomes)
        if len(list(in_parts(results))) == 1:
            with contextlib.suppress(ConflictError):  # it concerns the ask alone
                reply, trials = self._lease(1, 0, results)
                self._settle(outcomes, [RECEIPTS.member[receipt] for receipt in reply.receipts])
                return trials
        self.report(outcomes)
        return []

    def deliver(self, outcomes: Iterable[tuple[int, str, Outcome]]) -> list[Receipt]:
        """Tell outcomes by trial id and lease, even those of trials that another process held."""
        parts = in_parts(_encode(outcomes))
        replies = (
            self.link.call("Tell", api.TellRequest(study=self.name, results=p)) for p in parts
        )
        return [RECEIPTS.member[receipt] for reply in replies for receipt in reply.receipts]

    def stop_trials(self) -> None:
        """Set the `stop` event of every trial that this object holds."""
        for trial in self._keeper.held():
            trial.stop.set()

    def close(self) -> None:
        """Give back the trials that were never told. The client does this when it closes."""
        self._keeper.close()
        self._release(self._keeper.held())

    def _settle(self, outcomes: Outcomes, receipts: list[Receipt]) -> None:
        self._keeper.drop(trial for trial, _ in outcomes)
        for (trial, outcome), receipt in zip(outcomes, receipts, strict=True):
            if receipt in _NOT_STORED and outcome.ending in (Ending.MEASURED, Ending.FAILED):
                logger.warning(_NOT_STORED[receipt], trial.id)

    def _release(self, trials: list[LeasedTrial]) -> None:
        self._keeper.drop(trials)
        if trials:
            with contextlib.suppress(SimscoutError):  # then their leases expire
                self.report([(trial, Outcome(Ending.RELEASED)) for trial in trials])

    def _warn_once(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.add(message)
            logger.warning("%s: %s", self.name, message)

    def _check_shape(self, trials: list[LeasedTrial]) -> None:
        """Under another shape, this worker would simulate the wrong thing."""
        if self.problem.shape != self._shape:
            self._release(trials)
            raise ConflictError(
                f'The study "{self.name}" now has other parameters or corners. '
                "Start this worker again with the new study file."
            )

    def _lease(
        self, count: int, wait: float, results: Sequence[api.Result] = ()
    ) -> tuple[api.AskResponse, list[LeasedTrial]]:
        request = api.AskRequest(
            request_id=uuid.uuid4().hex, count=min(count, 2**31), wait_seconds=wait, results=results
        )
        request.MergeFrom(self._ask)
        reply = self.link.call("Ask", request, timeout=wait + 60)
        is_revised = reply.revision != self._revision
        problem = self.progress().problem if is_revised else self.problem
        terms = problem.corners, problem.replicates, request.request_id, self._report_one
        trials = [
            LeasedTrial(trial.id, decode_point(trial.parameters, problem), *terms)
            for trial in reply.trials
        ]
        self._keeper.hold(trials)
        if is_revised:
            self._check_shape(trials)
            self._revision = reply.revision
        if trials and self._is_unchecked:
            self._warn_once(
                "its results come from a simulator that this client cannot be checked against. "
                "If yours is another one, give the study another name."
            )
        return reply, trials

    def _report_one(self, trial: LeasedTrial, outcome: Outcome) -> Receipt:
        return self.report([(trial, outcome)])[0]


def _encode(outcomes: Iterable[tuple[int, str, Outcome]]) -> list[api.Result]:
    results = []
    for trial, lease, outcome in outcomes:
        results.append(api.Result(trial=trial, request_id=lease))
        put_outcome(results[-1], outcome)
    return results
