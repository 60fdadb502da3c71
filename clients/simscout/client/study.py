"""A study as a Python program uses it: asking, telling, controlling and reading."""

import contextlib
import itertools
import logging
import math
import os
import secrets
import socket
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from simscout.client import downloads
from simscout.client.connection import REQUEST_BYTES, Connection, batched
from simscout.client.frame import run_frame, trial_frame
from simscout.client.leased import Heartbeats, Leased, LeasedRun, LeasedTrial, measured, name_of
from simscout.client.outbox import LeasedOutcome, Outbox, tell_requests
from simscout.client.uploads import AnyPath, Uploader
from simscout.client.verification import Verification
from simscout.problem.errors import ConflictError, SimscoutError, SpecError
from simscout.problem.explanation import Explanation
from simscout.problem.flattening import flatten
from simscout.problem.problem import Problem
from simscout.problem.progress import Added, Forecast, Prediction, Progress
from simscout.problem.run_files import Contenders, RunFile
from simscout.problem.trial import Ending, Outcome, Point, Receipt, Run, Trial
from simscout.v1 import service_pb2 as api
from simscout.v1 import study_pb2
from simscout.wire.explanations import decode_explanation
from simscout.wire.trials import (
    MAX_REASON,
    RECEIPTS,
    decode_forecast,
    decode_point,
    decode_progress,
    decode_run,
    decode_table,
    decode_trial,
)
from simscout.wire.values import encode_columns, get_known, put_values

if TYPE_CHECKING:
    import pandas

    from simscout.client.optimizing import Result
    from simscout.server.models.surrogate_file import Surrogate
    from simscout.server.report.notebook import Picture

logger = logging.getLogger("simscout")

LONG_POLL_SECONDS = 10
_NOT_STORED = {
    Receipt.CONFLICTING: "{Name} already has another result, which stays.",
    Receipt.IGNORED: "The result of {name} was no longer wanted, and is not kept.",
}

Outcomes = Sequence[tuple[Leased, Outcome]]
Kind = TypeVar("Kind", LeasedTrial, LeasedRun)
Row = tuple[Mapping[str, Any], Mapping[str, Any] | str]
"""Parameters, with their metrics or with the reason why the run failed."""
_ROWS_IN_A_REQUEST = 1000
_RUN_FIELDS = "trial", "bench", "corner", "fidelity", "replicate"


class StudyPausedError(SimscoutError):
    """The simulator does not work. Fix it and join the study again."""

    result: "Result | None" = None
    """From `minimize`, what the study had found by then."""


class Study:
    """Iterate over it to get trials until it is finished. Threads may share it."""

    def __init__(
        self,
        connection: Connection,
        progress: Progress,
        changes: Sequence[str] = (),
        fingerprint: Mapping[str, str] | None = None,
        lease_seconds: float = 30,
    ) -> None:
        self.name = progress.name
        self.problem = progress.problem
        """As it was when this client joined, or last read the study's progress."""
        self.changes = list(changes)
        """What joining or revising changed, a line each."""
        self.connection = connection
        self.outbox = Outbox(connection, self.name)
        self.uploader = Uploader(connection, self.name)
        self._heartbeats = Heartbeats(connection, self.name, lease_seconds)
        self._revision = progress.revision
        self._shape = progress.problem.shape
        self._is_unchecked = bool(progress.fingerprint) and not fingerprint
        self._warnings: set[str] = set()
        self._has_asked = False
        self._interrupted_asks: list[api.AskRequest] = []
        self._ask = api.AskRequest(
            study=self.name,
            lease_seconds=lease_seconds,
            worker=f"{socket.gethostname()}:{os.getpid()}",
            process=api.Process(host=socket.gethostname(), pid=os.getpid()),
            fingerprint=fingerprint,
        )

    def __iter__(self) -> Iterator[LeasedTrial]:
        return self._each(self.ask)

    def runs(self) -> Iterator[LeasedRun]:
        """Single runs, until the study is finished. The method can then leave runs out."""
        return self._each(self.ask_run)

    def ask(self, timeout: float = math.inf) -> LeasedTrial | None:
        """The next trial, or None once the study is finished.

        It waits while the rest of the budget is out with workers, this one included, and raises
        TimeoutError after `timeout` seconds.
        """
        return next(iter(self.ask_many(1, timeout)), None)

    def ask_many(self, count: int, timeout: float = math.inf) -> list[LeasedTrial]:
        """`count` trials, or as many as the budget allows; none once the study is finished."""
        return self._ask_for(LeasedTrial, count, timeout)

    def ask_run(self, timeout: float = math.inf) -> LeasedRun | None:
        """As `ask`, for one run."""
        return next(iter(self.ask_runs(1, timeout)), None)

    def ask_runs(self, count: int, timeout: float = math.inf) -> list[LeasedRun]:
        """As `ask_many`, for runs."""
        return self._ask_for(LeasedRun, count, timeout)

    def tell_and_ask(self, trial: Kind, metrics: Mapping[str, Any]) -> Kind | None:
        """As `tell` and then `ask` or `ask_run`, with one call and one sync for both."""
        outcome = measured(metrics)
        with self.outbox.save_on_outage(_with_leases([(trial, outcome)])):
            ready = self.report_and_ask(trial, outcome)
        return ready or next(iter(self._ask_for(type(trial), 1, math.inf)), None)

    def report_and_ask(self, leased: Kind, outcome: Outcome) -> Kind | None:
        """As `report`, and gives the next trial or run if one is ready. If not, ask for it."""
        outcomes = [(leased, outcome)]
        [request] = tell_requests(self.name, _with_leases(outcomes))
        with contextlib.suppress(ConflictError):  # it concerns the ask alone
            reply, ready = self._lease(type(leased), 1, 0, request.results)
            self._finish(outcomes, [RECEIPTS.member[receipt] for receipt in reply.receipts])
            return next(iter(ready), None)
        self.report(outcomes)
        return None

    def tell_many(self, results: Iterable[tuple[Leased, Mapping[str, Any]]]) -> list[Receipt]:
        return self._report_or_save([(trial, measured(metrics)) for trial, metrics in results])

    def report(self, outcomes: Outcomes) -> list[Receipt]:
        """Tell outcomes of any kind. They are on the server's disk when this returns."""
        receipts = self.deliver(_with_leases(outcomes))
        self._finish(outcomes, receipts)
        return receipts

    def deliver(self, outcomes: Iterable[LeasedOutcome]) -> list[Receipt]:
        """Tell outcomes by trial id and lease, even those of trials that another process held."""
        replies = (
            self.connection.call("Tell", request) for request in tell_requests(self.name, outcomes)
        )
        return [RECEIPTS.member[receipt] for reply in replies for receipt in reply.receipts]

    def decode_leases(self, reply: api.AskResponse, lease: str, problem: Problem) -> list[Any]:
        """The trials or runs in an ask's reply. This starts no heartbeats for them."""

        def shared(message: study_pb2.Trial | study_pb2.Run, inputs: Point) -> dict[str, Any]:
            point, relations = decode_point(message.parameters, problem), problem.relations
            return {
                "id": message.id,
                "parameters": relations.readable(relations.with_lists(point)),
                "inputs": relations.readable(relations.with_lists(point | inputs)),
                "seed": message.seed,
                "lease": lease,
                "report": self._report_one,
                "uploader": self.uploader,
            }

        plan = problem.plan
        trials = [
            LeasedTrial(
                **shared(trial, plan.fidelities[plan.last_fidelity].inputs),
                fidelity=plan.last_fidelity,
                corners=problem.corners,
                benches=list(problem.table.get("benches", ())),
                replicates=problem.replicates,
            )
            for trial in reply.trials
        ]
        return trials or [
            LeasedRun(
                **shared(run, get_known(run.inputs)),
                **{name: getattr(run, name) for name in _RUN_FIELDS},
                sample=get_known(run.sample),
            )
            for run in reply.runs
        ]

    def stop_trials(self) -> None:
        """Set the `stop` event of every trial that this object holds."""
        for trial in self._heartbeats.held():
            trial.stop.set()

    def close(self) -> None:
        """Give back the trials that were never told. The client does this when it closes."""
        self._heartbeats.close()
        while self._interrupted_asks:  # the server may have answered, and repeats that answer
            request = self._interrupted_asks.pop()
            request.wait_seconds = 0
            with contextlib.suppress(SimscoutError):  # then its leases expire
                reply = self.connection.call("Ask", request, timeout=5)
                self._release(self.decode_leases(reply, request.request_id, self.problem))
        self._release(self._heartbeats.held())

    def progress(self) -> Progress:
        return self._call_for_progress("GetStudy")

    def pause(self) -> Progress:
        """Have the workers wait, once they have told the trials that they hold."""
        return self._call_for_progress("PauseStudy")

    def resume(self) -> Progress:
        """Let a paused or stopped study carry on."""
        return self._call_for_progress("ResumeStudy")

    def stop(self) -> Progress:
        """End the study now, and its running trials too."""
        return self._call_for_progress("StopStudy")

    def cap(self, most: int | None) -> Progress:
        """Let at most this many trials run at once, or with None any number."""
        if most is not None and not 1 <= most < 2**32:
            raise ValueError(f"A cap is a number of trials from 1 up, or None; not {most}.")
        return self._call_for_progress("CapStudy", cap=most)

    def merge_dependencies(
        self, added: Mapping[str, str], replaced: Mapping[str, str]
    ) -> dict[str, str]:
        """Record digests of the simulator's files, and return all that the study has."""
        request = api.MergeDependenciesRequest(study=self.name, added=added, replaced=replaced)
        return dict(self.connection.call("MergeDependencies", request).digests)

    def best(self) -> Trial | None:
        """The best feasible trial, or else the nearest miss; None while nothing is measured."""
        return self.progress().best

    def trials(self) -> list[Trial]:
        return self._list(front=False)

    def list_runs(self, trial: int = 0) -> list[Run]:
        """The study's runs, or those of one trial."""
        pages = self.connection.pages("ListRuns", api.ListRunsRequest(study=self.name, trial=trial))
        return [decode_run(run, self.problem) for page in pages for run in page.runs]

    def files(self, trial: int = 0) -> list[RunFile]:
        """The files that are stored with the study's runs, or with those of one trial."""
        return downloads.list_files(self.connection, self.name, trial)

    def fetch_files(self, folder: AnyPath, trial: int = 0, overwrite: bool = False) -> list[Path]:
        """Write `files(trial)` under `folder`, in the layout of `downloads.places`.

        If a different file is in the way, nothing is written, unless you ask to `overwrite` it.
        """
        places = downloads.places(self.problem, self.files(trial), by_trial=not trial)
        return downloads.fetch(self.connection, self.name, places, Path(folder), overwrite)

    def contenders(self, trials: Collection[int]) -> Contenders:
        """Which of these trials are, or may yet become, the best."""
        request = api.ListContendersRequest(study=self.name, trials=trials)
        reply = self.connection.call("ListContenders", request)
        return Contenders(frozenset(reply.best), frozenset(reply.undecided), reply.study_created_at)

    def frame(self, details: bool = False, runs: bool = False) -> "pandas.DataFrame":
        """The trials, or the runs, as `simscout export` lists them, indexed by trial.

        It needs pandas.
        """
        if runs:
            return run_frame(self.problem, self.list_runs(), details)
        return trial_frame(self.problem, self.trials(), details)

    def front(self) -> list[Trial]:
        """The Pareto front: the feasible trials that no other dominates."""
        return self._list(front=True)

    def retry(self) -> int:
        """Queue the failed and lost runs again, and say how many trials they belong to."""
        request = api.RetryTrialsRequest(study=self.name)
        return int(self.connection.call("RetryTrials", request).queued)

    def add_results(self, rows: Iterable[Row]) -> Added:
        """Import earlier results: `(parameters, metrics)`, or `(parameters, reason)`.

        They spend no budget, and a row that the study has already is passed over. If one is
        wrong, none is stored.
        """
        if self.problem.relations.vectors:
            with_elements = self.problem.relations.with_elements
            rows = [(with_elements(point, f"rows[{i}]"), x) for i, (point, x) in enumerate(rows)]
        reply = self.connection.call("AddResults", requests_for(self.name, rows), timeout=900)
        return Added(reply.added, reply.repeated, reply.outside)

    def queue(self, points: Iterable[Mapping[str, Any]]) -> list[Trial]:
        """Have these points simulated. One that the study has already keeps its trial."""
        request = api.QueueTrialsRequest(study=self.name)
        for index, point in enumerate(points):
            put_values(request.points.add().parameters, self._flat(point, index))
        trials = self.connection.call("QueueTrials", request).trials
        return [decode_trial(trial, self.problem) for trial in trials]

    def _flat(self, point: Mapping[str, Any], index: int) -> dict[str, Any]:
        return flatten(self.problem.relations.with_elements(point, f"points[{index}]"))

    def verify(
        self, parameters: Mapping[str, Any] | None = None, like: int = 0, samples: int = 0
    ) -> Verification:
        """The runs that verify a design in every corner and bench, outside the budgets.

        Values that `parameters` lacks are those of the trial `like`, or else of the best. A study
        with statistics draws `samples` fresh ones.
        """
        given = flatten(self.problem.relations.with_elements(parameters or {}, "parameters"))
        if not like and len(given) < len(self.problem.parameters) and (best := self.best()):
            like = best.id
        wanted = api.Verification(
            like=like,
            samples=samples,
            fingerprint=self._ask.fingerprint,
            worker=self._ask.worker,
        )
        put_values(wanted.parameters, given)
        return Verification(self.connection, self.name, self.problem, wanted)

    def explain(self, trial: int = 0, metrics: Sequence[str] = ()) -> Explanation:
        """The sensitivities at the best design, or that trial's, and what easing specs would do."""
        request = api.ExplainRequest(study=self.name, trial=trial, metrics=metrics)
        reply = self.connection.call("Explain", request, timeout=900)
        return decode_explanation(reply, self.problem)

    def withdraw(self, trials: Iterable[int]) -> int:
        """Withdraw the trials of these ids, and say how many were not withdrawn already."""
        request = api.WithdrawTrialsRequest(study=self.name, trials=trials)
        return int(self.connection.call("WithdrawTrials", request).withdrawn)

    def predict(
        self, points: Iterable[Mapping[str, Any]], classifier: str = "", novelty: bool = False
    ) -> list[Prediction]:
        """For a map, each point's class and probabilities; otherwise its metrics and novelty."""
        return self.forecast(points, classifier, novelty).predictions

    def forecast(
        self,
        points: Iterable[Mapping[str, Any]] = (),
        classifier: str = "",
        novelty: bool = False,
        *,
        metrics: Sequence[str] = (),
        without: Sequence[int] = (),
        skip_feasibility: bool = False,
    ) -> Forecast:
        """The predictions, with a map's classes and its estimated error.

        `metrics` asks for only those, of a map too. `without` hides trials from the model, by id.
        With `metrics`, `skip_feasibility` saves modelling all else that the specs read.
        """
        messages = []
        for index, point in enumerate(points):
            messages.append(api.Point())
            values = self.problem.read_point(self._flat(point, index), f"points[{index}]")
            put_values(messages[-1].parameters, values)
        predictions = []
        for part in batched(messages):
            request = api.PredictRequest(
                study=self.name,
                points=part,
                classifier=classifier,
                novelty=novelty,
                metrics=metrics,
                without=without,
                skip_feasibility=skip_feasibility,
            )
            forecast = decode_forecast(self.connection.call("Predict", request, timeout=900))
            predictions += forecast.predictions
        return Forecast(predictions, forecast.classes, forecast.error)

    def surrogate(self, metrics: Sequence[str] = ()) -> "Surrogate":
        """The model behind `predict` as it is now, to save or to call with no server.

        `metrics` asks for only those, of a map too.
        """
        from simscout.server.models.surrogate_file import Surrogate

        request = api.PredictRequest(study=self.name, metrics=metrics, surrogate=True)
        if not (content := self.connection.call("Predict", request, timeout=900).surrogate):
            raise SimscoutError("The server is too old to give a surrogate. Upgrade it.")
        return Surrogate(content)

    def plot(self, name: str = "progress") -> "Picture":
        """One plot of the report, which a notebook displays."""
        from simscout.server.report.notebook import picture

        return picture(self, name)

    def _repr_html_(self) -> str | None:
        try:
            from simscout.server.report.notebook import summary

            return summary(self)
        except (ModuleNotFoundError, SimscoutError):  # simscout-worker, or a closed client
            return None

    def _list(self, front: bool) -> list[Trial]:
        request = api.ListTrialsRequest(study=self.name, front=front, as_table=True)
        pages = self.connection.pages("ListTrials", request)
        return [trial for page in pages for trial in decode_table(page.table, self.problem)]

    def _call_for_progress(self, rpc: str, **fields: Any) -> Progress:
        request = getattr(api, f"{rpc}Request")(study=self.name, **fields)
        progress = decode_progress(self.connection.call(rpc, request).study)
        self.problem = progress.problem
        return progress

    def _warn_once(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.add(message)
            logger.warning("%s: %s", self.name, message)

    def _check_shape(self, trials: Sequence[Leased]) -> None:
        """With other parameters or corners, this worker would simulate the wrong thing."""
        if self.problem.shape != self._shape:
            self._release(trials)
            raise ConflictError(
                f'The study "{self.name}" now has other parameters or corners. '
                "Start this worker again with the new study file."
            )

    def _each(self, ask: Callable[[], Kind | None]) -> Iterator[Kind]:
        while leased := ask():
            try:
                yield leased
            except GeneratorExit:  # the loop was left by an error or a break
                self._release([leased] if leased in self._heartbeats.held() else [])
                raise

    def _ask_for(self, kind: type[Kind], count: int, timeout: float) -> list[Kind]:
        noun = "run" if kind is LeasedRun else "trial"
        if count < 1:
            raise ValueError(f"Ask for at least one {noun}, not {count}.")
        if not self._has_asked:  # `Client.open` delivers nothing, since readers use it too
            self.outbox.deliver()
            self._has_asked = True
        deadline = time.monotonic() + timeout
        trials: list[Kind] = []
        while len(trials) < count:
            wait = 0 if trials else min(max(deadline - time.monotonic(), 0), LONG_POLL_SECONDS)
            reply, leased = self._lease(kind, count - len(trials), wait)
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
                raise TimeoutError(f'"{self.name}" had no {noun} to give within {timeout:g} s.')
            if not trials and (own := self._heartbeats.held_by_this_thread()):
                ids = ", ".join(str(trial.id) for trial in own[:10])
                self._warn_once(f"waiting, perhaps for {noun}s that were never told: {ids}.")
        return trials

    def _lease(
        self, kind: type[Kind], count: int, wait: float, results: Sequence[api.Result] = ()
    ) -> tuple[api.AskResponse, list[Kind]]:
        request = api.AskRequest(
            request_id=secrets.token_hex(16),
            count=min(count, 2**31),
            wait_seconds=wait,
            results=results,
            runs=kind is LeasedRun,
        )
        request.MergeFrom(self._ask)
        try:
            reply = self.connection.call("Ask", request, timeout=wait + 60)
        except KeyboardInterrupt:
            self._interrupted_asks.append(request)
            raise
        is_revised = reply.revision != self._revision
        problem = self.progress().problem if is_revised else self.problem
        trials: list[Kind] = self.decode_leases(reply, request.request_id, problem)
        self._heartbeats.hold(trials)
        if is_revised:
            self._check_shape(trials)
            self._revision = reply.revision
        if trials and self._is_unchecked:
            self._warn_once(
                "its results come from a simulator that this client cannot be checked against. "
                "If yours is another one, give the study another name."
            )
        return reply, trials

    def _finish(self, outcomes: Outcomes, receipts: list[Receipt]) -> None:
        self._heartbeats.drop(trial for trial, _ in outcomes)
        for (trial, outcome), receipt in zip(outcomes, receipts, strict=True):
            if receipt in _NOT_STORED and outcome.ending in (Ending.MEASURED, Ending.FAILED):
                name = name_of(trial.id)
                logger.warning(_NOT_STORED[receipt].format(name=name, Name=name.capitalize()))
                self.outbox.refused.add((trial.id, trial.lease))

    def _release(self, trials: Sequence[Leased]) -> None:
        self._heartbeats.drop(trials)
        if trials:
            with contextlib.suppress(SimscoutError):  # then their leases expire
                self.report([(trial, Outcome(Ending.RELEASED)) for trial in trials])

    def _report_one(self, trial: Leased, outcome: Outcome) -> Receipt:
        return self._report_or_save([(trial, outcome)])[0]

    def _report_or_save(self, outcomes: Outcomes) -> list[Receipt]:
        with self.outbox.save_on_outage(_with_leases(outcomes)):
            return self.report(outcomes)


def _with_leases(outcomes: Outcomes) -> list[LeasedOutcome]:
    return [(trial.id, trial.lease, outcome) for trial, outcome in outcomes]


def requests_for(study: str, rows: Iterable[Row]) -> list[api.AddResultsRequest]:
    requests = [api.AddResultsRequest(study=study)]
    remaining = iter(rows)
    while part := list(itertools.islice(remaining, _ROWS_IN_A_REQUEST)):
        requests += _import_requests(part)
    requests[-1].last = True
    return requests


def _import_requests(rows: list[Row]) -> Iterator[api.AddResultsRequest]:
    request = api.AddResultsRequest(
        count=len(rows),
        parameters=encode_columns([flatten(parameters) for parameters, _ in rows]),
        metrics=encode_columns([{} if isinstance(x, str) else flatten(x) for _, x in rows]),
        failures={i: x[:MAX_REASON] for i, (_, x) in enumerate(rows) if isinstance(x, str)},
    )
    if request.ByteSize() <= REQUEST_BYTES:
        yield request
    elif len(rows) == 1:
        raise SpecError("rows: one of them holds more than 2 MiB. Leave out its long texts.")
    else:
        yield from _import_requests(rows[: len(rows) // 2])
        yield from _import_requests(rows[len(rows) // 2 :])
