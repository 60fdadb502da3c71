"""The handlers of StudyService. They convert, call `studies`, and convert back."""

import inspect
from collections.abc import AsyncIterable, Iterable, Iterator, Sized
from typing import TypeVar

import msgspec
from google.protobuf.message import Message

from simscout.problem.errors import SpecError
from simscout.problem.progress import StudyState
from simscout.server.methods.registry import METHODS
from simscout.server.store import case_bases
from simscout.server.store.records import TrialRecord
from simscout.server.studies import amending, revising, sharing
from simscout.server.studies.catalog import Catalog
from simscout.server.studies.leases import Claim
from simscout.server.studies.predicting import predict
from simscout.server.studies.revising import Wanted
from simscout.server.studies.telling import Told, tell
from simscout.v1 import service_pb2 as api
from simscout.v1 import study_pb2
from simscout.wire.cases import encode_base, encode_kept
from simscout.wire.columns import decode_columns
from simscout.wire.specs import decode_spec
from simscout.wire.trials import (
    MAX_REASON,
    RECEIPTS,
    encode_forecast,
    encode_progress,
    encode_trial,
    get_outcome,
)
from simscout.wire.values import get_known, put_values

Entry = TypeVar("Entry", bound=Message)

_PAGE_BYTES = 2**21
_MOST_TRIALS = 1000
_MOST_VALUES = 20_000
_NO_TRIALS = {
    StudyState.ACTIVE: api.ASK_STATUS_WAIT,
    StudyState.PAUSED: api.ASK_STATUS_PAUSED,
    StudyState.FINISHED: api.ASK_STATUS_FINISHED,
}


class StudyService:
    """A method for each RPC, under the RPC's name."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    async def CreateStudy(self, request: api.CreateStudyRequest) -> api.CreateStudyResponse:
        wanted = _wanted(request)
        study = self._catalog.ensure(wanted)
        changes = revising.join(study, wanted)
        return api.CreateStudyResponse(study=encode_progress(study.progress()), changes=changes)

    async def UpdateStudy(self, request: api.UpdateStudyRequest) -> api.UpdateStudyResponse:
        wanted = _wanted(request)
        if not request.create:
            self._catalog.desk(wanted.name)
        study = self._catalog.ensure(wanted)
        changes = revising.revise(study, wanted, request.keep_results)
        return api.UpdateStudyResponse(study=encode_progress(study.progress()), changes=changes)

    async def GetStudy(self, request: api.GetStudyRequest) -> api.GetStudyResponse:
        return api.GetStudyResponse(study=self._progress(request.study))

    async def ListStudies(self, request: api.ListStudiesRequest) -> api.ListStudiesResponse:
        names = (name for name in self._catalog.store.study_names() if name > request.page_token)
        page, is_full = _page(map(self._progress, names), min(request.page_size or 100, 100))
        return api.ListStudiesResponse(
            studies=page, next_page_token=page[-1].name if is_full else ""
        )

    async def Ask(self, request: api.AskRequest) -> api.AskResponse:
        desk = self._catalog.desk(request.study)
        wait = request.wait_seconds if request.HasField("wait_seconds") else 10
        if not wait >= 0:
            raise SpecError("wait_seconds: it cannot be negative. Use 0 not to wait.")
        most = min(_MOST_TRIALS, _MOST_VALUES // len(desk.study.problem.parameters) or 1)
        answer = await desk.ask(_claim(request), min(request.count or 1, most), min(wait, 60))
        status = api.ASK_STATUS_LEASED if answer.trials else _NO_TRIALS[answer.state]
        response = api.AskResponse(
            status=status, reason=answer.reason, revision=desk.study.record.revision
        )
        for trial in answer.trials:
            message = response.trials.add(id=trial.id, state=study_pb2.TRIAL_STATE_RUNNING)
            put_values(message.parameters, trial.parameters)
        return response

    async def Heartbeat(self, request: api.HeartbeatRequest) -> api.HeartbeatResponse:
        leases = self._catalog.desk(request.study).leases
        return api.HeartbeatResponse(stop=leases.extend(request.leases))

    async def Tell(self, request: api.TellRequest) -> api.TellResponse:
        desk = self._catalog.desk(request.study)
        batch = [Told(r.trial, r.request_id, get_outcome(r)) for r in request.results]
        receipts = tell(desk.study, desk.leases, batch)
        return api.TellResponse(receipts=[RECEIPTS.number[receipt] for receipt in receipts])

    async def ListTrials(self, request: api.ListTrialsRequest) -> api.ListTrialsResponse:
        study = self._catalog.desk(request.study).study
        token = request.page_token or "0"
        if not token.isdecimal() or len(token) > 18:
            raise SpecError("page_token: it is not one of ours. Pass on next_page_token as it is.")
        if request.front:
            ids = (number for number in study.ledger.front() if number > int(token))
            records: Iterable[TrialRecord] = (
                study.store.trial(study.name, number) for number in ids
            )
        else:
            records = study.store.trials(study.name, after=int(token))
        trials = (encode_trial(study.ledger.view(record)) for record in records)
        page, is_full = _page(trials, min(request.page_size or _MOST_TRIALS, _MOST_TRIALS))
        return api.ListTrialsResponse(
            trials=page, next_page_token=str(page[-1].id) if is_full else ""
        )

    async def RetryTrials(self, request: api.RetryTrialsRequest) -> api.RetryTrialsResponse:
        study = self._catalog.desk(request.study).study
        return api.RetryTrialsResponse(queued=revising.retry(study))

    async def AddResults(
        self, stream: AsyncIterable[api.AddResultsRequest]
    ) -> api.AddResultsResponse:
        requests, rows, size = [], 0, 0
        async for request in stream:
            requests.append(request)
            rows, size = rows + request.count, size + request.ByteSize()
            if request.count > 10_000 or rows > 10**6 or size > 2**28:
                raise SpecError(
                    "rows: an import may hold 1,000,000 rows and 256 MiB, 10,000 rows to a "
                    "request. Import them in parts."
                )
        if not requests or not requests[-1].last:
            raise SpecError("last: the stream ended early. Set `last` in its last request.")
        study = self._catalog.desk(requests[0].study).study
        added = amending.add_results(study, (row for part in requests for row in _rows(part)))
        return api.AddResultsResponse(**vars(added))

    async def QueueTrials(self, request: api.QueueTrialsRequest) -> api.QueueTrialsResponse:
        _check_count("points", request.points, _MOST_TRIALS)
        study = self._catalog.desk(request.study).study
        ids = amending.queue(study, [get_known(point.parameters) for point in request.points])
        trials = (study.ledger.view(study.trial(number)) for number in ids)
        return api.QueueTrialsResponse(trials=map(encode_trial, trials))

    async def WithdrawTrials(
        self, request: api.WithdrawTrialsRequest
    ) -> api.WithdrawTrialsResponse:
        _check_count("trials", request.trials, 10_000)
        study = self._catalog.desk(request.study).study
        return api.WithdrawTrialsResponse(withdrawn=amending.withdraw(study, request.trials))

    async def Predict(self, request: api.PredictRequest) -> api.PredictResponse:
        study = self._catalog.desk(request.study).study
        points = [get_known(point.parameters) for point in request.points]
        pool = self._catalog.pool
        return encode_forecast(
            await predict(study, pool, points, request.classifier, request.novelty)
        )

    async def ListMethods(self, request: api.ListMethodsRequest) -> api.ListMethodsResponse:
        response = api.ListMethodsResponse()
        for name, method in METHODS.items():
            response.methods.add(
                name=name,
                summary=" ".join((inspect.getdoc(method) or "").partition("\n\n")[0].split()),
                options_schema_json=msgspec.json.encode(msgspec.json.schema(method)).decode(),
            )
        return response

    async def ListCaseBases(self, request: api.ListCaseBasesRequest) -> api.ListCaseBasesResponse:
        store = self._catalog.store
        names = (name for name in case_bases.names(store) if name > request.page_token)
        bases = (encode_base(case_bases.describe(store, name)) for name in names)
        page, is_full = _page(bases, min(request.page_size or 100, 100))
        return api.ListCaseBasesResponse(
            bases=page, next_page_token=page[-1].name if is_full else ""
        )

    async def ListCases(self, request: api.ListCasesRequest) -> api.ListCasesResponse:
        store, tokens = self._catalog.store, []
        found = sharing.browse(store, request.base, request.page_token, not request.all_trials)

        def trials() -> Iterator[study_pb2.KeptTrial]:
            for token, trial in found:
                tokens.append(token)
                yield encode_kept(trial)

        page, is_full = _page(trials(), min(request.page_size or _MOST_TRIALS, _MOST_TRIALS))
        return api.ListCasesResponse(
            trials=page, next_page_token=tokens[len(page) - 1] if is_full else ""
        )

    async def DeleteCaseBase(
        self, request: api.DeleteCaseBaseRequest
    ) -> api.DeleteCaseBaseResponse:
        return api.DeleteCaseBaseResponse(studies=self._catalog.delete_base(request.base))

    def _progress(self, name: str) -> study_pb2.Study:
        return encode_progress(self._catalog.desk(name).study.progress())


def _wanted(request: api.CreateStudyRequest | api.UpdateStudyRequest) -> Wanted:
    fingerprint = dict(sorted(request.simulator.fingerprint.items()))
    defaults = get_known(request.simulator.defaults)
    return Wanted(request.study, decode_spec(request.spec), fingerprint, defaults)


def _rows(request: api.AddResultsRequest) -> Iterator[amending.Row]:
    parameters = decode_columns(request.parameters, request.count)
    metrics = decode_columns(sorted(request.metrics, key=lambda c: c.name), request.count)
    failures = {index: reason[:MAX_REASON] for index, reason in request.failures.items()}
    return map(amending.Row, parameters, metrics, map(failures.get, range(request.count)))


def _check_count(key: str, entries: Sized, most: int) -> None:
    if len(entries) > most:
        raise SpecError(f"{key}: at most {most:,} fit in a call. Send them in parts.")


def _claim(request: api.AskRequest) -> Claim:
    if not 0 < len(request.request_id) <= 200:
        raise SpecError("request_id: give each ask a unique text of 1 to 200 characters.")
    seconds = request.lease_seconds if request.HasField("lease_seconds") else 30.0
    if not 0 < seconds <= 1e8:
        raise SpecError("lease_seconds: it must be above 0 and at most 1e8. The default is 30.")
    return Claim(
        request.request_id,
        seconds,
        request.worker[:200],
        request.process.host,
        request.process.pid,
        dict(request.fingerprint),
    )


def _page(entries: Iterable[Entry], size: int) -> tuple[list[Entry], bool]:
    """The first entries that fit in a reply, and whether any were left over."""
    page: list[Entry] = []
    room = _PAGE_BYTES
    for entry in entries:
        room -= entry.ByteSize()
        if len(page) == size or (page and room < 0):
            return page, True
        page.append(entry)
    return page, False
