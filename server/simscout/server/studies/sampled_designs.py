"""A design in a study with statistics: the table of its samples, and which of them decide."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simscout.problem.assessment import combined
from simscout.problem.goals.expression import Expression
from simscout.problem.goals.goals import number
from simscout.problem.problem import Problem
from simscout.problem.sample_sizes import LEAST_SAMPLES
from simscout.problem.trial import VERIFIED, Metrics, Point, RunKey, TrialState, Value
from simscout.server.methods.history import SampledTrial, Testing
from simscout.server.models.response_surface import ResponseSurface
from simscout.server.models.run_quantities import RunQuantities, Samples
from simscout.server.store.records import RunRecord, Sample, TrialRecord
from simscout.server.studies.designs import PENDING_STATES, Design, Designs, TrialRuns
from simscout.server.studies.noise import Evidence
from simscout.server.studies.sampled_verdicts import LEAST_FOR_MOMENTS, Judgement, VerifiedJudgement


@dataclass(frozen=True, slots=True)
class SampledDesign(Design):
    wanted: frozenset[RunKey] = frozenset()
    """The runs of each further sample that its test needs."""
    surfaces: tuple[ResponseSurface, ...] = ()
    """Of the statistics that are undecided, while a surface may yet decide them."""
    planned: int = 0
    """How many random samples its test takes, if no surface decides it."""


class SampledDesigns(Designs):
    @cached_property
    def quantities(self) -> RunQuantities:
        return RunQuantities(self.problem)

    @cached_property
    def needed(self) -> set[RunKey]:
        return self.keys_of_expressions(self.quantities.columns) or set(self.problem.plan.keys)

    def keys_of_expressions(self, expressions: Iterable[Expression]) -> set[RunKey]:
        return self.keys_behind(self.problem.scope.measured_behind(*expressions))

    def design(self, own: TrialRuns, repeats: Sequence[TrialRuns] = ()) -> SampledDesign:
        """Kept while its runs stay the same, as the surfaces of many corners take a second."""
        if not repeats:
            return self._judged(own, repeats)
        every = (x for trial, runs in (own, *repeats) for x in (trial, *runs))
        state = hash(tuple((x.id, x.state, x.finished_at) for x in every))
        if (kept := self._tested.get(own[0].id)) is None or kept[0] != state:
            kept = self._tested[own[0].id] = state, self._judged(own, repeats)
        return kept[1]

    @cached_property
    def _tested(self) -> dict[int, tuple[int, SampledDesign]]:
        return {}

    def _judged(self, own: TrialRuns, repeats: Sequence[TrialRuns]) -> SampledDesign:
        """A verification decides if it proves or contradicts the requirements, or if it is all.

        Otherwise it ends no claim, since its plain samples may say less than a surface does,
        unless they show that surface to be wrong.
        """
        trial, point = own[0], self.simulated(*own)
        others = [x for x in repeats if x[0].origin != VERIFIED]
        verified, every = self._verification(own, repeats), (own, *repeats)
        if verified and (verified[0].is_decisive or (trial.origin == VERIFIED and not others)):
            return self._design(point, *verified, every)
        searched = trial, [run for run in own[1] if not trial.is_verified_by(run)]
        samples, metrics = self._table(point, searched, others)
        if trial.repeats:  # a test's statistics are shown as those of its design
            samples = samples[np.zeros(len(samples), dtype=bool)]
        tests = [x for x, _ in others if x.planned_samples]
        judgement = Judgement(self.quantities, point, metrics or trial.metrics, samples, tests)
        if verified and verified[0].refutes(judgement):
            return self._design(point, *verified, every)
        design = self._design(point, judgement, tests, every)
        is_claimed = design.assessment.feasible and tests and not design.evidence.undecided
        if verified and not is_claimed and not verified[0].assessment()[0].feasible:
            return self._design(point, *verified, every)
        return design

    def verified(self, own: TrialRuns, repeats: Sequence[TrialRuns]) -> Design | None:
        if not (verified := self._verification(own, repeats)):
            return None
        return self._design(self.simulated(*own), *verified, (own, *repeats))

    def _verification(
        self, own: TrialRuns, repeats: Sequence[TrialRuns]
    ) -> tuple[VerifiedJudgement, list[TrialRecord]] | None:
        """All the design's verifications as one test."""
        every = [(x, [run for run in runs if x.is_verified_by(run)]) for x, runs in (own, *repeats)]
        if not (tests := [x for x, runs in every if runs]):
            return None
        point = self.simulated(*own)
        samples, metrics = self._table(point, (own[0], ()), every)
        samples = replace(samples, is_fresh=np.ones(len(samples), dtype=bool))
        last = {run.replicate for trial, runs in every if trial is tests[-1] for run in runs}
        earlier = int(samples.is_run[: len(samples) - len(last)].all(axis=1).sum())
        return VerifiedJudgement(self.quantities, point, metrics, samples, tests, earlier), tests

    def _design(
        self,
        point: Point,
        judgement: Judgement,
        tests: Sequence[TrialRecord],
        every: Sequence[TrialRuns],
    ) -> SampledDesign:
        problem, samples = self.problem, judgement.samples
        assessment, undecided = judgement.assessment()
        wanted = self.keys_of_expressions(judgement.open_quantities)
        testing = Testing.OPEN if tests else Testing.NONE
        if tests and not (assessment.feasible and judgement.open_quantities):
            testing = Testing.PASSED if assessment.feasible else Testing.FAILED
        if isinstance(judgement, VerifiedJudgement):  # the study adds no samples to it
            testing = Testing.PASSED if assessment.feasible and not undecided else Testing.FAILED
            is_tested = any(x.planned_samples and x.origin != VERIFIED for x, _ in every[1:])
            if testing is Testing.FAILED and not (judgement.is_decisive or is_tested):
                testing = Testing.UNDECIDED
            # The search takes the design's moments from these, so they must not pass for a test's.
            samples = samples[np.arange(len(samples)) < LEAST_SAMPLES]
            samples = replace(samples, is_fresh=np.zeros(len(samples), dtype=bool))
        is_open = testing is Testing.OPEN or (not tests and judgement.is_promising)
        has_run = {run.key for _, runs in every for run in runs if run.finished_at}
        return SampledDesign(
            point,
            judgement.metrics,
            assessment,
            [key for key in problem.plan.keys if key not in has_run],
            Evidence(is_tested=bool(tests), undecided=undecided, repeats=len(tests)),
            assessment.rank[1:] if is_open else None,
            SampledTrial(samples, testing, judgement.has_surfaces),
            judgement.shown(),
            frozenset(wanted or self.needed),
            judgement.open_surfaces,
            judgement.planned,
        )

    @cached_property
    def _column_keys(self) -> list[set[RunKey]]:
        return [self.keys_of_expressions([quantity]) for quantity in self.quantities.columns]

    def _table(
        self, point: Point, own: TrialRuns, repeats: Sequence[TrialRuns]
    ) -> tuple[Samples, Metrics]:
        """With each metric's mean over the random samples, or else its nominal value."""
        groups: dict[tuple[int, int], tuple[Sample, list[RunRecord]]] = {}
        for trial, runs in own, *repeats:
            for run in runs:
                has_ended = run.state not in (*PENDING_STATES, TrialState.WITHDRAWN)
                if run.sample and (has_ended or run.is_skipped):
                    groups.setdefault((trial.id, run.replicate), (run.sample, []))[1].append(run)
        columns, rows, is_run = self.quantities.columns, [], []
        told: dict[bool, dict[RunKey, list[Metrics]]] = defaultdict(lambda: defaultdict(list))
        for sample, runs in groups.values():
            keys = {run.key for run in runs}
            metrics: dict[str, Value | None] = {}
            for run in (x for x in runs if x.state is TrialState.MEASURED):
                metrics |= (flat := self.flat_metrics(run))
                if sample["draw"] or not any(sample["scores"]):
                    told[bool(sample["draw"])][run.key].append(flat)
            values = self.problem.scope.values(point | sample["inputs"], metrics)
            rows.append([number(quantity.evaluate(values)) for quantity in columns])
            is_run.append([needed <= keys for needed in self._column_keys])
        first, shape = [sample for sample, _ in groups.values()], (len(rows), len(columns))
        flags = np.array(is_run, dtype=bool).reshape(shape)
        samples = Samples(
            np.array([sample["draw"] for sample in first], dtype=np.intp),
            np.reshape([x["scores"] for x in first], (len(rows), len(self.problem.variation))),
            np.array([trial != own[0].id for trial, _ in groups], dtype=bool),
            flags,
            np.where(flags, np.reshape(rows, shape), np.nan),
        )
        means: dict[str, Value | None] = {}
        for key in {**told[False], **told[True]}:
            each = told[True][key]
            each = each if len(each) >= LEAST_FOR_MOMENTS else told[False][key] or each
            means |= _means(self.problem, each)
        return samples, means


def _means(problem: Problem, runs: Sequence[Metrics]) -> Metrics:
    """Over the runs that have each metric. They are shown, and decide nothing."""
    complete = max(sum(x is not None for x in run.values()) for run in runs)
    return combined(
        problem, [x for x in runs if sum(y is not None for y in x.values()) == complete]
    )
