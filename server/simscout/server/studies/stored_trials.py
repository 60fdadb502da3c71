"""Reading a study's trials and runs: pending ones from its index, and the rest from the store."""

import itertools
from collections.abc import Collection, Iterator

from simscout.problem.errors import NotFoundError
from simscout.problem.trial import Run, Trial, TrialState
from simscout.server.store import trial_sets
from simscout.server.store.records import RunRecord, TrialRecord, run_id, trial_of
from simscout.server.store.store import Store
from simscout.server.studies import user_view
from simscout.server.studies.designs import UNMEASURED_STATES, TrialRuns
from simscout.server.studies.trial_index import TrialIndex


def read_trial(store: Store, study: str, number: int) -> TrialRuns:
    trial = store.trial(study, number)
    return trial, store.runs_of(trial)


class StoredTrials:
    def __init__(self, store: Store, name: str, index: TrialIndex) -> None:
        self._store = store
        self._name = name
        self._index = index

    def check_trial(self, number: int) -> None:
        last = self._index.last_id
        if not 1 <= number <= last:
            raise NotFoundError(
                f'The study "{self._name}" has no trial {number}. It has {last} so far.'
            )

    def check_attempt(self, number: int) -> None:
        trial = trial_of(number)
        self.check_trial(trial)
        if number != trial and not 0 < number - run_id(trial, 0) <= self._index.run_count(trial):
            raise NotFoundError(f'The study "{self._name}" has no run {number}.')

    def trials(self, numbers: Collection[int]) -> dict[int, TrialRecord]:
        index, found = self._index, {}
        for number in numbers:
            self.check_trial(number)
            if pending := index.running.get(number) or index.queued.get(number):
                found[number] = pending
            elif active := index.active.get(number):
                found[number] = active.trial
        ended = trial_sets.numbered(self._store, self._name, list(set(numbers) - found.keys()))
        return found | {trial.id: trial for trial in ended}

    def all_trials(self, after: int = 0) -> Iterator[TrialRecord]:
        return self._store.trials(self._name, after)

    def to_trial(self, trial: TrialRecord) -> Trial:
        return self._index.to_trial(trial, self._store.runs_of(trial))

    def trials_with_runs(self, after: int = 0) -> Iterator[TrialRuns]:
        stored = itertools.groupby(self._store.runs(self._name, after), lambda x: trial_of(x.id))
        number, runs = 0, iter(list[RunRecord]())
        for trial in self.all_trials(after):
            while trial.run_count and number < trial.id:
                number, runs = next(stored, (trial.id, runs))
            yield trial, list(runs)[: trial.run_count] if number == trial.id else ()

    def all_runs(self, after: int = 0) -> Iterator[Run]:
        """Those of the trials after that id."""
        for trial, runs in self.trials_with_runs(after):
            yield from user_view.runs_of(self._index.designs, trial, runs)

    def own_trials(self, *states: TrialState, after: int = 0) -> Iterator[TrialRecord]:
        """Those in any of the states that were not imported."""
        return trial_sets.own(self._store, self._name, *states, after=after)

    def trials_with_unmeasured_runs(self) -> set[int]:
        return trial_sets.with_runs_in(self._store, self._name, *UNMEASURED_STATES)
