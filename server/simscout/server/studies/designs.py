"""A design's state, metrics and verdict, derived from its trial, its runs and its repeats.

A trial that a worker took whole, or that was imported, holds its own result, which counts as one
sample of each run that it covers. Any other trial has a record for each run.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from simscout.problem.assessment import Assessment, assess, combined, total_violation
from simscout.problem.goals.goals import number
from simscout.problem.goals.scope import flat_name
from simscout.problem.goals.statistics import Estimate, SobolIndices
from simscout.problem.metric_names import MetricNames
from simscout.problem.problem import Problem
from simscout.problem.trial import IMPORTED, Metrics, Point, RunKey, TrialState, Value
from simscout.server.methods.history import NO_CORNER, SampledTrial
from simscout.server.methods.recorder import STATUS
from simscout.server.models.cube import Floats
from simscout.server.store.records import RunRecord, TrialRecord
from simscout.server.studies.noise import Evidence, NoiseTest, Observation

RESULT_STATES = TrialState.MEASURED, TrialState.FAILED
UNMEASURED_STATES = TrialState.FAILED, TrialState.LOST
PENDING_STATES = TrialState.QUEUED, TrialState.RUNNING
_NO_EVIDENCE = Evidence()

TrialRuns = tuple[TrialRecord, Sequence[RunRecord]]


@dataclass(frozen=True, slots=True)
class _Sample:
    metrics: Metrics | None
    """By flat name; None if the run failed."""
    is_repeat: bool
    is_whole: bool = False
    """Whether it is from a trial's own result, which stands for all replicates."""


@dataclass(frozen=True, slots=True)
class Design:
    """What is known of a measured trial."""

    parameters: Point
    metrics: Metrics
    """By flat name, at the last fidelity: the mean of each run's samples."""
    assessment: Assessment
    left_out: Sequence[RunKey] = ()
    evidence: Evidence = _NO_EVIDENCE
    promise: tuple[float, ...] | None = None
    """Set if runs that the goal needs can yet be made, and the design would be feasible should
    they be like its other corners. These are the costs that it would then have."""
    sampled: SampledTrial | None = None
    statistics: dict[str, dict[str, Estimate | SobolIndices]] = field(default_factory=dict)
    """As `Progress.statistics`."""


def state_of(runs: Iterable[RunRecord]) -> TrialState:
    """Of a trial that has no result of its own. A run that fails makes its replicates fail."""
    keys: dict[TrialState, set[object]] = defaultdict(set)
    for run in runs:
        keys[run.state].add(run.id if run.sample else run.key)
    keys[TrialState.MEASURED] -= keys[TrialState.FAILED]
    order = TrialState.RUNNING, TrialState.QUEUED, *RESULT_STATES, TrialState.LOST
    return next((state for state in order if keys[state]), TrialState.QUEUED)


class Designs:
    """Derives designs for one problem, given which bench reports which metric."""

    def __init__(
        self,
        problem: Problem,
        reporters: Mapping[str, Collection[str]] | None = None,
        added_corners: Mapping[str, int] | None = None,
    ) -> None:
        """See `StudyRecord` for the last two arguments."""
        self.problem = problem
        self._plan = problem.plan
        self._added_corners = added_corners or {}
        self._reporters = {bench: set(names) for bench, names in (reporters or {}).items()}
        self._names = MetricNames(problem, self._reporters.items())
        self.shared = {name for name, benches in self._names.reporters.items() if len(benches) > 1}
        """The metrics that several benches report, in lower case."""
        self.sources = {name: self._benches_behind(name) for name in problem.scope.run_metrics}
        """The benches that report each metric in use, or that may, as they have not yet run."""
        self._corners = {name.lower(): name for name in problem.corners}
        self._noise_test = NoiseTest(problem)
        self._prerequisites: dict[RunKey, list[RunKey]] = {}

    def design(self, own: TrialRuns, repeats: Sequence[TrialRuns] = ()) -> Design:
        (trial, runs), problem = own, self.problem
        if not runs and not repeats and self._is_complete(trial):
            point = trial.simulated
            return Design(point, trial.metrics, assess(problem, point, trial.metrics))
        point = self.simulated(trial, runs)
        samples = self._samples(own, repeats)
        final = {key: x for key, x in samples.items() if key.fidelity == self._plan.last_fidelity}
        unfinished = {run.key for run in runs if run.state in (*PENDING_STATES, TrialState.LOST)}
        left_out = [k for k in self._plan.keys if k in unfinished or self._lacks(final.get(k, ()))]
        metrics = self._means(final, with_repeats=False)
        assessment, evidence = assess(problem, point, metrics), Evidence()
        if any(len(each) > 1 for each in final.values()):
            observations = self._observations(final)
            if self._noise_test.differ(observations):
                metrics = self._means(final, with_repeats=True)
            later = self._observations({k: [x for x in s if x.is_repeat] for k, s in final.items()})
            assessment, evidence = self._noise_test.judge(point, metrics, observations, later)
        failed = tuple(x.id for x, _ in repeats if x.state is not TrialState.MEASURED)
        evidence = replace(evidence, repeats=len(repeats), failed_repeats=failed)
        if not (lacking := self.needed.intersection(left_out)):
            return Design(point, metrics, assessment, left_out, evidence)
        unknown = {i for i, keys in enumerate(self.limit_keys) if not keys.isdisjoint(lacking)}
        share = len(lacking) / len(self.needed)
        violation = total_violation(problem, assessment.quantities, unknown, share)
        given_up = unfinished | {run.key for run in runs if run.is_skipped}
        pairs = zip(problem.limits, assessment.quantities, strict=True)
        is_out = failed or any(limit.margin(quantity) < 0 for limit, quantity in pairs)
        is_open = problem.has_goal and not is_out and lacking.isdisjoint(given_up)
        promise = self._promise(point, metrics, lacking) if is_open else None
        assessment = replace(assessment, violation=violation)
        return Design(point, metrics, assessment, left_out, evidence, promise)

    def verified(self, own: TrialRuns, repeats: Sequence[TrialRuns]) -> Design | None:
        """The design by its verifications alone, if those are judged apart from other runs."""
        return None

    def simulated(self, trial: TrialRecord, runs: Sequence[RunRecord]) -> Point:
        """The parameters, as the first run at the last fidelity really used them.

        What it used of a parameter that varies is its sample's value, and not the design's.
        """
        for run in runs:
            if run.used and run.fidelity == self._plan.last_fidelity:
                varied = run.sample["inputs"] if run.sample else ()
                return trial.parameters | {n: x for n, x in run.used.items() if n not in varied}
        return trial.simulated

    def prerequisites(self, key: RunKey) -> list[RunKey]:
        """The runs of earlier benches that the key's `only_if` reads."""
        if not (only_if := self._plan.benches[key.bench].only_if):
            return []
        if key not in self._prerequisites:
            names = self.problem.scope.measured_behind(only_if.condition_in(key.corner))
            read = (x._replace(fidelity=key.fidelity) for x in self.keys_behind(names))
            earlier = self._plan.benches_before(key.bench)
            self._prerequisites[key] = sorted(x for x in read if x.bench in earlier)
        return self._prerequisites[key]

    def with_prerequisites(self, keys: Iterable[RunKey]) -> list[RunKey]:
        """The keys, each after the runs that its `only_if` reads."""
        ordered: dict[RunKey, None] = {}

        def add(key: RunKey) -> None:
            if key not in ordered:
                for other in self.prerequisites(key):
                    add(other)
                ordered[key] = None

        for key in keys:
            add(key)
        return list(ordered)

    def passes_only_if(self, own: TrialRuns, key: RunKey) -> bool:
        """By the trial's results at the key's fidelity."""
        if not (only_if := self._plan.benches[key.bench].only_if):
            return True
        samples = {k: x for k, x in self._samples(own, ()).items() if k.fidelity == key.fidelity}
        metrics, condition = (
            self._means(samples, with_repeats=False),
            only_if.condition_in(key.corner),
        )
        values = self.problem.scope.values(self.simulated(*own), metrics, only_for=condition)
        return only_if.is_met_in(key.corner, values)

    def run_table(self, own: TrialRuns, repeats: Sequence[TrialRuns] = ()) -> Floats:
        """A row of `History.runs` for each bench, corner and fidelity, without the trial."""
        samples = self._samples(own, repeats)
        states = dict.fromkeys(samples, TrialState.MEASURED)
        for key, each in samples.items():
            if any(sample.metrics is None and not sample.is_repeat for sample in each):
                states[key] = TrialState.FAILED
        for run in own[1]:
            is_void = run.key not in states and (run.is_skipped or run.state is TrialState.LOST)
            if run.state in PENDING_STATES or is_void:
                states[run.key] = run.state
        table = np.full((len(states), 4 + len(self.sources)), np.nan)
        benches, corners, fidelities = self._positions
        for row, (key, state) in zip(table, states.items(), strict=True):
            corner = corners.get(key.corner, NO_CORNER)
            row[:4] = benches[key.bench], corner, fidelities[key.fidelity], STATUS[state]
            if state is TrialState.MEASURED:
                means = self._means({key: samples[key]}, with_repeats=True)
                folded = {name.lower(): value for name, value in means.items()}
                names = (flat_name(key.corner, name).lower() for name in self.sources)
                row[4:] = [number(folded.get(name)) for name in names]
        return table

    def parts_of(self, trial: TrialRecord) -> dict[RunKey, dict[str, Value | None]]:
        """A trial's own result, split among the runs that it covers. Names stay flat."""
        by_corner: dict[str, dict[str, Value | None]] = defaultdict(dict)
        for name, value in trial.metrics.items():
            prefix, dot, _ = name.lower().partition(".")
            by_corner[self._corners.get(prefix, "") if dot else ""][name] = value
        for corner in self._plan.corners:
            if self._covers(trial, corner):
                by_corner.setdefault(corner, {})
        parts: dict[RunKey, dict[str, Value | None]] = {}
        for corner, metrics in by_corner.items():
            keys = [RunKey(bench, corner, self._plan.last_fidelity) for bench in self._plan.benches]
            parts |= {key: {} for key in keys}
            for name, value in metrics.items():
                local = name.partition(".")[2] if corner else name
                bench = next(iter(self._benches_behind(local)), keys[0].bench)
                parts[keys[0]._replace(bench=bench)][name] = value
        return parts

    def keys_of(self, trial: TrialRecord) -> list[RunKey]:
        """The runs that a worker made, or is making, for a trial that it took whole."""
        if not self._added_corners:
            return self._plan.keys
        parts = self.parts_of(trial)
        keys = [key for key in self._plan.keys if key in parts]
        return keys or [RunKey(bench, "", self._plan.last_fidelity) for bench in self._plan.benches]

    def flat_metrics(self, run: RunRecord) -> Metrics:
        return self._names.flat(run.key, run.metrics)

    def keys_behind(self, names: Iterable[str]) -> set[RunKey]:
        """The runs at the last fidelity that give these measured metrics."""
        places = map(self.problem.scope.places.__getitem__, names)
        return {
            RunKey(bench, corner, self._plan.last_fidelity)
            for corner, name in places
            for bench in self.sources[name] or self._plan.benches
        }

    @cached_property
    def needed(self) -> set[RunKey]:
        """The runs that the goal depends on."""
        return self.keys_behind(self._noise_test.goal_metrics)

    @cached_property
    def needed_benches(self) -> set[str]:
        return {key.bench for key in self.needed}

    @cached_property
    def limit_keys(self) -> list[set[RunKey]]:
        behind = self.problem.scope.measured_behind
        return [self.keys_behind(behind(limit.quantity)) for limit in self.problem.limits]

    @cached_property
    def _positions(self) -> list[dict[str, int]]:
        lists = self._plan.benches, self._plan.corners, self._plan.fidelities
        return [{name: index for index, name in enumerate(names)} for names in lists]

    @cached_property
    def _names_by_key(self) -> dict[RunKey, list[str]]:
        names = defaultdict(list)
        for name in self._noise_test.goal_metrics:
            for key in self.keys_behind([name]):
                names[key].append(name)
        return names

    def _promise(
        self, point: Point, metrics: Metrics, lacking: Collection[RunKey]
    ) -> tuple[float, ...] | None:
        places, elsewhere = self.problem.scope.places, {}
        for name, value in metrics.items():
            prefix, dot, rest = name.lower().partition(".")
            elsewhere[rest if dot and prefix in self._corners else name.lower()] = value
        names = (name for key in lacking for name in self._names_by_key[key])
        guesses = {name: elsewhere.get(places[name][1].lower()) for name in names}
        assessment = assess(self.problem, point, {**guesses, **metrics})
        return assessment.rank[1:] if assessment.feasible else None

    def _benches_behind(self, name: str) -> list[str]:
        benches, (prefix, dot, _) = self._plan.benches, name.lower().partition(".")
        if len(benches) == 1:
            return list(benches)
        return (
            [bench for bench in benches if dot and bench.lower() == prefix]
            or [bench for bench in benches if name.lower() in self._reporters.get(bench, ())]
            or [bench for bench in benches if bench not in self._reporters]
        )

    def _covers(self, trial: TrialRecord, corner: str) -> bool:
        """Whether a trial's own result stands for the corner, even if it has no metric there."""
        is_owed = trial.origin != IMPORTED and trial.id > self._added_corners.get(corner, 0)
        return is_owed or not corner

    def _is_complete(self, trial: TrialRecord) -> bool:
        return all(self._covers(trial, corner) for corner in self._plan.corners)

    def _lacks(self, samples: Sequence[_Sample]) -> bool:
        """Whether a run, or some of its replicates, is yet to be made."""
        is_final = any(sample.is_whole or sample.metrics is None for sample in samples)
        return not is_final and len(samples) < self._plan.replicates

    def _samples(self, own: TrialRuns, repeats: Sequence[TrialRuns]) -> dict[RunKey, list[_Sample]]:
        samples = defaultdict(list)
        for trial, runs in own, *repeats:
            for key, sample in self._samples_of(trial, runs, is_repeat=trial is not own[0]):
                samples[key].append(sample)
        return samples

    def _samples_of(
        self, trial: TrialRecord, runs: Sequence[RunRecord], is_repeat: bool
    ) -> Iterator[tuple[RunKey, _Sample]]:
        if not trial.is_split and trial.state in RESULT_STATES:
            for key, metrics in self.parts_of(trial).items():
                told = metrics if trial.state is TrialState.MEASURED else None
                yield key, _Sample(told, is_repeat, is_whole=True)
        for run in runs:
            if run.state in RESULT_STATES:
                flat = self.flat_metrics(run) if run.state is TrialState.MEASURED else None
                yield run.key, _Sample(flat, is_repeat)

    def _means(self, samples: Mapping[RunKey, list[_Sample]], with_repeats: bool) -> Metrics:
        """A failed replicate leaves its run without metrics, as a mean of the others is biased."""
        means: dict[str, Value | None] = {}
        for each in samples.values():
            first = [sample.metrics for sample in each if not sample.is_repeat]
            later = [x.metrics for x in each if x.is_repeat and x.metrics is not None]
            told = [x for x in first if x is not None]
            if len(told) < len(first):
                continue
            if told and with_repeats:  # a repeat that lacks a value does not take the others away
                names = [name for name, value in told[0].items() if value is not None]
                told += [x for x in later if all(x.get(name) is not None for name in names)]
            told = told or later
            means |= told[0] if len(told) == 1 else combined(self.problem, told)
        return means

    def _observations(self, samples: Mapping[RunKey, list[_Sample]]) -> list[Observation]:
        """The nth holds the goal's metrics from the nth sample of each run that has so many."""
        observations: list[Observation] = [{} for _ in range(max(map(len, samples.values())))]
        for key, each in samples.items():
            for observation, sample in zip(observations, each, strict=False):
                folded = {name.lower(): x for name, x in (sample.metrics or {}).items()}
                for name in self._names_by_key.get(key, ()):
                    if observation.get(name) is None:
                        observation[name] = folded.get(name.lower())
        return observations
