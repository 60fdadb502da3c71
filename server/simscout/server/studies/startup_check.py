"""Detects from a study's first trials that its simulator does not work."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from simscout.problem.errors import SpecError, closest
from simscout.problem.goals.expression import Values
from simscout.problem.goals.scope import flat_name
from simscout.problem.goals.statistics import flag_fault
from simscout.problem.problem import Problem
from simscout.problem.trial import Metrics, Point, TrialState, kind_of
from simscout.server.store.records import Attempt, RunRecord, trial_of
from simscout.server.studies.designs import Design
from simscout.server.studies.spread_check import SpreadCheck

PATIENCE = 10
"""How many early runs may fail in the same way. It doubles with each resume without changes."""
_PATIENCE_WITH_A_TYPO = 3
_PATIENCE_WITH_A_FAILING_MEASUREMENT = 30
"""Longer, because most designs of a hard problem may have no bandwidth to measure."""
_NETWORK_PATIENCE_FACTOR = 20
"""A good simulator fails on most random structures, and often in the same way."""


def with_log_tail(reason: str, log: str) -> str:
    return reason + "".join(f"\n    {line}" for line in log.splitlines()[-12:])


def setup_of(attempt: Attempt) -> str:
    """Results are judged apart for each bench and fidelity. Whole trials have ""."""
    return f"/{attempt.bench}.{attempt.fidelity}" if isinstance(attempt, RunRecord) else ""


@dataclass
class _Failures:
    """Of one bench and fidelity, for as long as it has measured nothing."""

    subject: str
    is_coarse: bool
    designs: set[int] = field(default_factory=set)
    kinds: set[str] = field(default_factory=set)
    first_error: str = ""


class StartupCheck:
    """Observes results. Those of trials with ids up to `trusted` never count as failures.

    It counts designs and not runs, since one bad design may fail in every corner.
    """

    def __init__(self, problem: Problem, trusted: int, resumes: int) -> None:
        self._problem = problem
        self._trusted = trusted
        self._backoff = 2**resumes
        self._factor = self._backoff * (_NETWORK_PATIENCE_FACTOR if problem.networks else 1)
        self._reported: dict[str, str] = {}
        self._told: set[str] = set()
        self._unreported = {name.lower(): name for name in problem.scope.measured}
        self._without_value = dict(self._unreported)
        self.obtained: set[str] = set()
        """The metrics that the simulator has given a value for."""
        self._first: list[tuple[Point, Metrics]] = []
        self._labelled = 0
        self._working: set[str] = set()
        self._failures: dict[str, _Failures] = {}
        self._measured_whole = 0
        self._measured_by_bench: dict[str, set[int]] = {x: set() for x in problem.plan.benches}
        self._first_error = ""
        self.bad_label = ""
        """Why a value cannot be a map's class, or a probability's flag."""
        self.spread = SpreadCheck(problem, trusted)

    def observe(self, attempt: Attempt, metrics: Metrics) -> None:
        """Observe a run or a whole trial. Its `metrics` have flat names."""
        trial, setup = trial_of(attempt.id), setup_of(attempt)
        is_new, error = trial > self._trusted, ""
        if is_new and attempt.reason and not (self._first_error and setup in self._working):
            error = f"Trial {trial}: {with_log_tail(attempt.reason, attempt.log)}"
            self._first_error = self._first_error or error
        if attempt.state is not TrialState.MEASURED:
            if is_new and setup not in self._working:
                subject = f"run of {name}" if (name := setup.strip("/.")) else "run"
                last = self._problem.plan.last_fidelity
                is_coarse = isinstance(attempt, RunRecord) and attempt.fidelity != last
                failures = self._failures.setdefault(setup, _Failures(subject, is_coarse))
                failures.designs.add(trial)
                failures.kinds.add(kind_of(attempt.reason))
                failures.first_error = failures.first_error or error
            return
        self._working.add(setup)
        if is_new and trial <= self._trusted + PATIENCE:
            self.bad_label = self.bad_label or flag_fault(self._problem.statistics, metrics)
        self._failures.pop(setup, None)
        if not isinstance(attempt, RunRecord):
            self._measured_whole += is_new
        elif is_new and self._without_value:
            self._measured_by_bench[attempt.bench].add(trial)
        obtained = [name for name, value in metrics.items() if value is not None]
        if not (self.obtained.issuperset(obtained) and self._told.issuperset(metrics)):
            self._note_names(metrics, obtained)
            if isinstance(attempt, RunRecord):  # the other corners may never be run
                self._copy_names([attempt.corner], self._problem.corners)

    def observe_design(self, trial: int, design: Design) -> None:
        if len(self._first) < PATIENCE:
            self._first.append((design.parameters, design.metrics))
        if self._problem.map and trial > self._trusted and self._labelled < PATIENCE:
            self._labelled += 1
            self._check_label(design.assessment.values)

    def replayed_for(self, problem: Problem) -> "StartupCheck":
        """The check that the measured trials so far would give under another problem."""
        check = StartupCheck(problem, trusted=0, resumes=0)
        check._working = self._working
        for point, metrics in self._first if problem.map else ():
            check._check_label(problem.scope.values(point, metrics))
        check._note_names(self._reported.values(), self.obtained)
        check._copy_names(
            self._problem.plan.corners, problem.corners.keys() - self._problem.corners
        )
        return check

    @property
    def has_measured(self) -> bool:
        return bool(self._working)

    @property
    def is_passed(self) -> bool:
        """Whether the simulator has given a value for every metric that the study uses."""
        return self.has_measured and not self._without_value and not self.bad_label

    def fault(self, is_over: bool) -> str:
        """Why the check fails, or "". If the study `is_over`, one bad trial may be enough."""
        if not (self._failures or self._without_value):
            return self.bad_label or self.spread.fault
        patience = 1 if is_over and not self.is_passed else PATIENCE * self._factor
        for failures in self._failures.values():
            if failures.is_coarse and (self.has_measured or not is_over):
                continue  # the method drops that fidelity, and the next may work
            if len(failures.designs) >= patience and len(failures.kinds) == 1:
                cause = f"every {failures.subject} so far has failed in the same way."
                return f"{cause} {failures.first_error}".strip()
        faults = (self._metric_fault(*group, patience) for group in self._metric_groups)
        return next(filter(None, faults), self.bad_label or self.spread.fault)

    @cached_property
    def _metric_groups(self) -> list[tuple[list[str], list[str], str]]:
        """Benches, with metrics that one of them must give: all, and those for each `only_if`."""
        plan, scope = self._problem.plan, self._problem.scope
        return [(list(plan.benches), list(scope.measured), "")] + [
            (
                plan.benches_before(name),
                scope.measured_behind(*bench.only_if.conditions.values()),
                f"benches.{name}.only_if",
            )
            for name, bench in plan.benches.items()
            if bench.only_if
        ]

    def _metric_fault(self, benches: list[str], names: list[str], key: str, patience: int) -> str:
        # A bench that has not run, or was skipped, may be the one that gives the missing metric.
        measured = self._measured_whole + min(len(self._measured_by_bench[x]) for x in benches)
        if measured < min(patience, _PATIENCE_WITH_A_TYPO):
            return ""
        if unreported := [name for name in names if name.lower() in self._unreported]:
            unused = self._reported.keys() - {name.lower() for name in self._problem.scope.measured}
            if any(closest(name.lower(), unused) for name in unreported):
                patience = min(patience, _PATIENCE_WITH_A_TYPO * self._backoff)
            if measured >= patience:
                complaint = self._problem.scope.complaint(
                    unreported[0], self._reported.values(), key
                )
                return f"{complaint}\n{self._first_error}".strip()
        if measured < _PATIENCE_WITH_A_FAILING_MEASUREMENT * self._factor:
            return ""
        lacking = ", ".join(name for name in names if name.lower() in self._without_value)
        return (
            lacking
            and f"no run so far has given a value for {lacking}. {self._first_error}".strip()
        )

    def unreported_error(self) -> str:
        """An error message for a metric that the study uses and no trial has reported, or ""."""
        if not self.has_measured:
            return ""
        name = next(iter(self._unreported.values()), "")
        return name and self._problem.scope.complaint(name, self._reported.values())

    def _check_label(self, values: Values) -> None:
        try:
            if self._problem.map:
                self._problem.map.label(values)
        except SpecError as error:
            self.bad_label = self.bad_label or str(error)

    def _copy_names(self, corners: Iterable[str], others: Collection[str]) -> None:
        """Take what these corners reported to hold for the others too."""
        prefixes = tuple(flat_name(corner, "").lower() for corner in corners)

        def copied(names: Iterable[str]) -> list[str]:
            own = (name for name in names if name.lower().startswith(prefixes))
            bare = {name.partition(".")[2] if any(prefixes) else name for name in own}
            return [flat_name(corner, name) for corner in others for name in sorted(bare)]

        self._note_names(copied(self._reported.values()), copied(self.obtained))

    def _note_names(self, reported: Iterable[str], obtained: Iterable[str]) -> None:
        for name in reported:
            self._reported[name.lower()] = name
            self._told.add(name)
            self._unreported.pop(name.lower(), None)
        for name in obtained:
            self.obtained.add(name)
            self._without_value.pop(name.lower(), None)
