"""Detects a simulator that ignores its samples, and so would give any passing design full yield."""

from collections.abc import Iterable

from simscout.problem.problem import Problem
from simscout.problem.trial import RunKey
from simscout.server.store.records import RunRecord, TrialRecord

_ENOUGH_DESIGNS = 10
"""With different results, as a simulator may give one constant for all designs that do not work."""


class SpreadCheck:
    """It fails at a test, or after enough designs, if no two samples of a trial have differed.

    Flags and counts are often the same in every sample, so they are no evidence.
    """

    def __init__(self, problem: Problem, trusted: int) -> None:
        self._problem, self._trusted = problem, trusted
        self._is_undecided = problem.is_sampled and bool(problem.scope.measured)
        self._first: dict[tuple[int, RunKey], RunRecord] = {}
        self._constant: dict[int, tuple[bool, str]] = {}
        """For each trial whose samples agreed: whether it is a test, and a result."""

    def observe(self, trial: TrialRecord, run: RunRecord) -> None:
        if not self._is_undecided:
            return
        first = self._first.setdefault((trial.id, run.key), run)
        if first.metrics != run.metrics:
            self._is_undecided, self._first, self._constant = False, {}, {}
        elif first is not run and any(isinstance(x, float) and x % 1 for x in run.metrics.values()):
            self._constant.setdefault(trial.id, (bool(trial.repeats), repr(run.metrics)))

    @property
    def fault(self) -> str:
        """It is "" if the user has kept results that showed the same."""
        kept = (number for number in self._constant if number <= self._trusted)
        if not self._constant or not self._is_shown_by(self._constant) or self._is_shown_by(kept):
            return ""
        cause = (
            "the inputs in [variation]. Use them where it reads its parameters"
            if self._problem.variation
            else "the seed. Turn on its random models and seed them with each run's `seed`, or "
            "list its random inputs in [variation]"
        )
        return (
            f"all samples of trial {max(self._constant)} gave exactly the same metrics, so the "
            f"simulator seems to ignore {cause}."
        )

    def _is_shown_by(self, trials: Iterable[int]) -> bool:
        seen = {self._constant[number] for number in trials}
        return len(seen) >= _ENOUGH_DESIGNS or any(is_test for is_test, _ in seen)
