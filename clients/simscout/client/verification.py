"""Verifying a design in every corner and bench, outside its study's budgets."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from simscout.client.connection import Connection, batched
from simscout.client.leased import measured
from simscout.problem.goals.statistics import Estimate, SobolIndices
from simscout.problem.problem import Problem
from simscout.problem.trial import Ending, Outcome, Point, RunKey, Trial
from simscout.v1 import service_pb2 as api
from simscout.wire.trials import decode_point, decode_statistics, decode_trial, put_outcome
from simscout.wire.values import get_known


@dataclass(frozen=True, slots=True)
class PlannedRun:
    number: int
    """Its place in the verification, from 1."""
    parameters: Point
    key: RunKey
    replicate: int
    seed: int
    inputs: Point
    """All that the simulator needs: the parameters, its corner, fidelity and sample."""
    sample: Point


@dataclass(frozen=True)
class Verified:
    trial: int
    """The id of the trial that holds the verification's runs."""
    design: Trial
    """The design, judged on these runs together with any that it had before."""
    faults: str = ""
    """Why some of the verification's runs failed or lack metrics."""
    alone: Trial | None = None
    """In a study with statistics: the design, judged by the samples of its verifications alone."""
    statistics: dict[str, dict[str, Estimate | SobolIndices]] = field(default_factory=dict)
    """The estimates from those samples, in the form of `Progress.statistics`."""


class Verification:
    """Simulate its `runs` in any order, and tell their results, at once or as they come."""

    def __init__(
        self, connection: Connection, study: str, problem: Problem, wanted: api.Verification
    ) -> None:
        self._connection = connection
        self._problem = problem
        self._request: dict[str, Any] = {"study": study, "verification": wanted}
        request, pages = api.PlanVerificationRequest(**self._request), []
        for page in connection.pages("PlanVerification", request):
            wanted.id = request.verification.id = page.id
            pages.append(page)
        self.parameters = decode_point(pages[0].parameters, problem)
        relations = problem.relations
        self.runs = [
            PlannedRun(
                run.id,
                self.parameters,
                RunKey(run.bench, run.corner, run.fidelity),
                run.replicate,
                run.seed,
                relations.readable(relations.with_lists(self.parameters | get_known(run.inputs))),
                get_known(run.sample),
            )
            for page in pages
            for run in page.runs
        ]

    def tell(self, results: Iterable[tuple[PlannedRun, Mapping[str, Any] | str]]) -> Verified:
        """Store runs' metrics, or why they failed. Gives the design as it then stands."""
        return self.report(
            (run, Outcome(Ending.FAILED, reason=told) if isinstance(told, str) else measured(told))
            for run, told in results
        )

    def report(self, outcomes: Iterable[tuple[PlannedRun, Outcome]]) -> Verified:
        results = []
        for run, outcome in outcomes:
            results.append(api.Result(trial=run.number))
            put_outcome(results[-1], outcome)
        for part in batched(results):
            request = api.AddVerificationRequest(**self._request, results=part)
            reply = self._connection.call("AddVerification", request)
        return Verified(
            reply.trial,
            decode_trial(reply.design, self._problem),
            reply.faults,
            decode_trial(reply.alone, self._problem) if reply.HasField("alone") else None,
            decode_statistics(reply, self._problem),
        )
