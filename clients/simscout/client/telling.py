"""Telling what became of a study's trials."""

import contextlib
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from simscout.client import outbox
from simscout.client.handle import Handle
from simscout.client.leased import Keeper, LeasedTrial, measured
from simscout.client.link import Link, in_parts
from simscout.problem.errors import SimscoutError
from simscout.problem.progress import Progress
from simscout.problem.trial import Ending, Outcome, Receipt
from simscout.v1 import service_pb2 as api
from simscout.wire.trials import RECEIPTS, put_outcome

logger = logging.getLogger("simscout")

_NOT_STORED = {
    Receipt.CONFLICTING: "Trial %d already has another result, which stays.",
    Receipt.IGNORED: "The result of trial %d was no longer wanted, and is not kept.",
}

Outcomes = Sequence[tuple[LeasedTrial, Outcome]]


class Telling(Handle):
    """The part of `Study` that holds trials until they are told or given back."""

    def __init__(
        self, link: Link, progress: Progress, changes: Sequence[str], lease_seconds: float
    ) -> None:
        super().__init__(link, progress, changes)
        self._keeper = Keeper(link, self.name, lease_seconds)

    def tell_many(self, results: Iterable[tuple[LeasedTrial, Mapping[str, Any]]]) -> list[Receipt]:
        outcomes = [(trial, measured(metrics)) for trial, metrics in results]
        with self._keeping(outcomes):
            return self.report(outcomes)

    def report(self, outcomes: Outcomes) -> list[Receipt]:
        """Tell outcomes of any kind. They are on the server's disk when this returns."""
        receipts = self.deliver(by_id(outcomes))
        self._settle(outcomes, receipts)
        return receipts

    def deliver(self, outcomes: Iterable[tuple[int, str, Outcome]]) -> list[Receipt]:
        """Tell outcomes by trial id and lease, even those of trials that another process held."""
        replies = (self.link.call("Tell", request) for request in self._requests(outcomes))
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

    def _report_one(self, trial: LeasedTrial, outcome: Outcome) -> Receipt:
        with self._keeping([(trial, outcome)]):
            return self.report([(trial, outcome)])[0]

    def _keeping(self, outcomes: Outcomes) -> contextlib.AbstractContextManager[None]:
        """For scripts. The workers that call `report` keep their outcomes beside their runs."""
        return outbox.keeping(self.link, lambda: self._requests(by_id(outcomes)))

    def _requests(self, outcomes: Iterable[tuple[int, str, Outcome]]) -> Iterator[api.TellRequest]:
        return (api.TellRequest(study=self.name, results=p) for p in in_parts(encode(outcomes)))


def by_id(outcomes: Outcomes) -> list[tuple[int, str, Outcome]]:
    return [(trial.id, trial.lease, outcome) for trial, outcome in outcomes]


def encode(outcomes: Iterable[tuple[int, str, Outcome]]) -> list[api.Result]:
    results = []
    for trial, lease, outcome in outcomes:
        results.append(api.Result(trial=trial, request_id=lease))
        put_outcome(results[-1], outcome)
    return results
