"""The queue of a sampled study, whose designs get samples and whose repeats are tests."""

from collections import defaultdict
from collections.abc import Callable, Collection

from simscout.server.methods.method import Proposal, SampleRequest
from simscout.server.scheduling.queue import Queue
from simscout.server.store.records import TrialRecord
from simscout.server.studies import sampled_runs


class SampledQueue(Queue):
    def add_follow_up(self, is_search_over: bool) -> bool:
        """Queue the next samples of a test, or start that of the most promising design."""
        study, index = self._study, self._index
        if sampled_runs.continue_tests(study, self._unqueued_runs):
            return True
        is_last = is_search_over and not self.has_pending
        if self._pending_repeats or not (is_last or study.problem.ends_when_feasible):
            return False
        untested = sorted(
            (x, n) for n, x in index.open.items() if not sampled_runs.has_test(study, n)
        )
        best = index.best
        if not untested:  # with nothing better to do, a design with thin margins is tested too
            is_hopeful = best and not best.feasible and index.recorder.is_feasible(best.id)
            number = best.id if best and is_hopeful and is_last else 0
            return bool(number) and sampled_runs.start_test(study, number, self._unqueued_runs)
        passed = [index.recorder.costs(n) for n in index.repeats if index.claims.is_feasible(n)]
        unbeaten = (
            number
            for costs, number in untested
            if not any(all(x <= y for x, y in zip(p, costs, strict=True)) for p in passed)
        )
        number = next(unbeaten, 0)
        return bool(number) and sampled_runs.start_test(study, number, self._unqueued_runs)

    def add_requested(self, proposal: Proposal, trial_at: Callable[[int], int | None]) -> bool:
        study, by_row = self._study, defaultdict[int, list[SampleRequest]](list)
        for request in proposal.samples:
            by_row[request.trial].append(request)
        trials = ((trial_at(row), requests) for row, requests in by_row.items())
        added = sum(sampled_runs.add_samples(study, n, requests) for n, requests in trials if n)
        if proposal.test is not None and (number := trial_at(proposal.test)):
            added += sampled_runs.start_test(study, number, self._unqueued_runs)
        return bool(added)

    def _split(self, trial: TrialRecord) -> None:
        sampled_runs.split(self._study, trial)

    @property
    def _pending_repeats(self) -> Collection[int]:
        """A test counts as measured after its first batch, and may get more."""
        return [number for number, active in self._index.active.items() if active.trial.repeats]

    @property
    def _repeat_size(self) -> int:
        """A method that chooses the samples keeps its own reserve."""
        return 0 if self.is_chosen else sampled_runs.test_size(self._study)

    def _reserve(self, keeps_reserve: bool) -> int:
        return self._index.claims.reserve if keeps_reserve or self._index.open else 0
