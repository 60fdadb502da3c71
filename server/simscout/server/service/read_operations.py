"""The operations that only read, which any token allows."""

import asyncio
import inspect
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import TypeVar

import msgspec
from google.protobuf.message import Message

from simscout.problem.errors import NotFoundError, RoleError, SpecError
from simscout.problem.roles import Caller, Role, Subject
from simscout.problem.trial import Run, Trial
from simscout.server.case_bases import membership
from simscout.server.methods.registry import METHODS
from simscout.server.names import name_of, owner_of, shown
from simscout.server.scheduling.predictions import explain, fit_surrogate_file, predict
from simscout.server.service import run_files
from simscout.server.service.catalog import Catalog, NoSuchStudyError
from simscout.server.service.metrics import Metrics
from simscout.server.service.worker_operations import MAX_TRIALS
from simscout.server.store import case_bases, events, files, tokens, users
from simscout.server.studies.contenders import contenders
from simscout.v1 import service_pb2 as api
from simscout.v1 import study_pb2
from simscout.wire.explanations import encode_explanation
from simscout.wire.trials import (
    ROLES,
    encode_base,
    encode_forecast,
    encode_kept,
    encode_progress,
    encode_run,
    encode_table,
    encode_trial,
)
from simscout.wire.values import get_known

Entry = TypeVar("Entry", bound=Message)
Named = TypeVar("Named", study_pb2.Study, study_pb2.CaseBase)

_PAGE_BYTES = 2**21


class ReadOperations:
    def __init__(self, catalog: Catalog, metrics: Metrics) -> None:
        self._catalog = catalog
        self._metrics = metrics
        # A user's predictions leave one proposer free for proposals, unless there is only one.
        self._predicting: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(max(catalog.pool.size - 1, 1))
        )

    async def GetStudy(self, caller: Caller, request: api.GetStudyRequest) -> api.GetStudyResponse:
        study = await self._catalog.study(request.study)
        if study.problem.only_estimates:
            await (await self._catalog.dispatcher(request.study)).close_estimates()
            study = await self._catalog.study(request.study)
        return api.GetStudyResponse(study=encode_progress(study.progress()))

    async def ListStudies(
        self, caller: Caller, request: api.ListStudiesRequest
    ) -> api.ListStudiesResponse:
        size = min(request.page_size or 100, 100)
        studies = await self._catalog.list_progress(caller, request.page_token, size + 1)
        page, has_more = _page(map(encode_progress, studies), size)
        token = page[-1].name if has_more else ""
        return api.ListStudiesResponse(studies=_renamed(page, caller), next_page_token=token)

    async def ListTrials(
        self, caller: Caller, request: api.ListTrialsRequest
    ) -> api.ListTrialsResponse:
        study = await self._catalog.study(request.study)
        after = token_number(request.page_token or "0")
        size = min(request.page_size or MAX_TRIALS, MAX_TRIALS, study.trials_per_turn)
        if request.front:
            front = study.index.front()
            ids = [number for number in front if number > after][:size]
            trials: Iterable[Trial] = map(
                study.stored.to_trial, map(study.stored.trials(ids).__getitem__, ids)
            )
            last = max(front, default=0)
        else:
            records = itertools.islice(study.stored.trials_with_runs(after), size)
            trials, last = itertools.starmap(study.index.to_trial, records), study.index.last_id
        if request.as_table:
            response = api.ListTrialsResponse(table=_table(list(trials)))
            listed = response.table.ids[:]
        else:
            response = api.ListTrialsResponse(trials=_page(map(encode_trial, trials), size)[0])
            listed = [trial.id for trial in response.trials]
        if listed and listed[-1] < last:
            response.next_page_token = str(listed[-1])
        return response

    async def ListRuns(self, caller: Caller, request: api.ListRunsRequest) -> api.ListRunsResponse:
        study = await self._catalog.study(request.study)
        if request.trial:
            study.stored.check_trial(request.trial)
        # The token is the trial to go on with, and how many of its runs were listed.
        first, _, listed = (request.page_token or f"{request.trial or 1}:0").partition(":")
        trial, skipped = token_number(first), token_number(listed)
        runs: Iterator[Run] = itertools.islice(
            study.stored.all_runs(after=trial - 1), skipped, None
        )
        if request.trial:
            runs = itertools.takewhile(lambda run: run.trial == request.trial, runs)
        size = min(request.page_size or MAX_TRIALS, MAX_TRIALS)
        page, has_more = _page(map(encode_run, runs), size)
        response = api.ListRunsResponse(runs=page)
        if has_more:
            last = page[-1].trial
            count = sum(run.trial == last for run in page) + skipped * (last == trial)
            response.next_page_token = f"{last}:{count}"
        return response

    async def ListFiles(
        self, caller: Caller, request: api.ListFilesRequest
    ) -> api.ListFilesResponse:
        study = await self._catalog.study(request.study)
        if request.trial:
            study.stored.check_trial(request.trial)
        trial, _, rest = (request.page_token or "0:0:0").partition(":")
        run, _, file = rest.partition(":")
        size = min(request.page_size or MAX_TRIALS, MAX_TRIALS)
        after = token_number(trial), token_number(run), token_number(file)
        found = files.listed(self._catalog.store, study.name, request.trial, after, size + 1)
        page, has_more = _page((study_pb2.RunFile(**asdict(x)) for _, x in found), size)
        token = ":".join(map(str, found[len(page) - 1][0])) if has_more else ""
        return api.ListFilesResponse(files=page, next_page_token=token)

    async def FetchFile(
        self, caller: Caller, request: api.FetchFileRequest
    ) -> api.FetchFileResponse:
        study, store = await self._catalog.study(request.study), self._catalog.store
        run_files.check_file(request.name, request.sha256)
        study.stored.check_attempt(request.run)
        file = files.find(store, study.name, request.run, request.name, request.sha256)
        if file and request.chunk >= file.chunks:
            raise SpecError(f"chunk: the file has {file.chunks}. Count them from 0.")
        if not file or (data := files.chunk(store, file, request.chunk)) is None:
            raise NotFoundError(
                f'The run {request.run} has no file "{request.name}" with that content. It may '
                "have been replaced, so list the files again."
            )
        return api.FetchFileResponse(data=data)

    async def ListContenders(
        self, caller: Caller, request: api.ListContendersRequest
    ) -> api.ListContendersResponse:
        found = contenders(await self._catalog.study(request.study), request.trials)
        return api.ListContendersResponse(
            best=sorted(found.best),
            undecided=sorted(found.undecided),
            study_created_at=found.study_created_at,
        )

    async def Predict(self, caller: Caller, request: api.PredictRequest) -> api.PredictResponse:
        points = [get_known(point.parameters) for point in request.points]
        async with self._predicting[owner_of(request.study)]:
            study, pool = await self._catalog.study(request.study), self._catalog.pool
            if request.surrogate:
                content = await fit_surrogate_file(study, pool, list(request.metrics))
                return api.PredictResponse(surrogate=content)
            forecast = await predict(
                study,
                pool,
                points,
                request.classifier,
                request.novelty,
                list(request.metrics),
                list(request.without),
                request.skip_feasibility,
            )
        return encode_forecast(forecast)

    async def Explain(self, caller: Caller, request: api.ExplainRequest) -> api.ExplainResponse:
        async with self._predicting[owner_of(request.study)]:
            study, pool = await self._catalog.study(request.study), self._catalog.pool
            explanation = await explain(study, pool, request.trial, list(request.metrics))
        return encode_explanation(explanation)

    async def ListMethods(
        self, caller: Caller, request: api.ListMethodsRequest
    ) -> api.ListMethodsResponse:
        response = api.ListMethodsResponse()
        for name, method in METHODS.items():
            response.methods.add(
                name=name,
                summary=" ".join((inspect.getdoc(method) or "").partition("\n\n")[0].split()),
                options_schema_json=msgspec.json.encode(msgspec.json.schema(method)).decode(),
            )
        return response

    async def ListCaseBases(
        self, caller: Caller, request: api.ListCaseBasesRequest
    ) -> api.ListCaseBasesResponse:
        store = self._catalog.store
        keys = users.visible(store, caller, Subject.BASE, case_bases.names(store))
        names = (name for name in keys if name > request.page_token)
        bases = (encode_base(case_bases.describe(store, name)) for name in names)
        page, has_more = _page(bases, min(request.page_size or 100, 100))
        token = page[-1].name if has_more else ""
        return api.ListCaseBasesResponse(bases=_renamed(page, caller), next_page_token=token)

    async def ListCases(
        self, caller: Caller, request: api.ListCasesRequest
    ) -> api.ListCasesResponse:
        store, page_tokens = self._catalog.store, []
        membership.check_base(store, caller, request.base)
        found = membership.trials_in(
            store, request.base, request.page_token, not request.all_trials
        )

        def trials() -> Iterator[study_pb2.KeptTrial]:
            for page_token, trial in found:
                page_tokens.append(page_token)
                yield encode_kept(trial)

        page, has_more = _page(trials(), min(request.page_size or MAX_TRIALS, MAX_TRIALS))
        return api.ListCasesResponse(
            trials=page, next_page_token=page_tokens[len(page) - 1] if has_more else ""
        )

    async def ListLog(self, caller: Caller, request: api.ListLogRequest) -> api.ListLogResponse:
        store, after = self._catalog.store, token_number(request.page_token or "0")
        subject, key = (
            (Subject.STUDY, request.study) if request.study else (Subject.BASE, request.base)
        )
        if key:
            which = {"subject": str(subject), "name": key}
            if not caller.acts_for(owner_of(key)):  # an earlier one of this name was not shared
                after = max(after, events.last_deletion(store, subject, key))
        elif caller.role.covers(Role.USER):
            which = {"owner": caller.user} if caller.user else {}
        else:
            raise RoleError("The whole log needs a user's or an admin's token. Name a study.")
        size = min(request.page_size or MAX_TRIALS, MAX_TRIALS)
        found = events.listed(store, after, size + 1, **which)
        if request.study and not found and not self._catalog.exists(key):
            raise NoSuchStudyError
        if request.base and not found:
            membership.check_base(store, caller, request.base)
        entries = (
            study_pb2.LogEntry(
                user=owner_of(event.token),
                token=name_of(event.token),
                name=shown(event.name, caller.user),
                **{name: getattr(event, name) for name in ("time", "action", "subject", "detail")},
            )
            for event in found
        )
        page, has_more = _page(entries, size)
        token = str(found[len(page) - 1].id) if has_more else ""
        return api.ListLogResponse(entries=page, next_page_token=token)

    async def CheckToken(
        self, caller: Caller, request: api.CheckTokenRequest
    ) -> api.CheckTokenResponse:
        token = request.digest.isalnum() and tokens.find(self._catalog.store, request.digest)
        # A dashboard of 0.1.0 would show all of its own studies to any token that has a role.
        if not token or token.has_expired or (owner_of(token.name) and not request.of_users):
            return api.CheckTokenResponse()
        return api.CheckTokenResponse(role=ROLES.number[Role(token.role)])

    async def GetMetrics(
        self, caller: Caller, request: api.GetMetricsRequest
    ) -> api.GetMetricsResponse:
        return api.GetMetricsResponse(text=self._metrics.text(caller))


def _renamed(page: list[Named], caller: Caller) -> list[Named]:
    for entry in page:
        entry.name = shown(entry.name, caller.user)
    return page


def token_number(text: str) -> int:
    if not text.isdecimal() or len(text) > 18:
        raise SpecError("page_token: it is not one of ours. Pass on next_page_token as it is.")
    return int(text)


def _table(trials: Sequence[Trial]) -> study_pb2.TrialTable:
    """The first trials that fit in a reply."""
    table = encode_table(trials)
    fitting = len(trials) * _PAGE_BYTES // (table.ByteSize() or 1)
    return table if fitting >= len(trials) or len(trials) == 1 else _table(trials[: fitting or 1])


def _page(entries: Iterable[Entry], size: int) -> tuple[list[Entry], bool]:
    """The first entries that fit in a reply, and whether any were left over."""
    page: list[Entry] = []
    bytes_left = _PAGE_BYTES
    for entry in entries:
        bytes_left -= entry.ByteSize()
        if len(page) == size or (page and bytes_left < 0):
            return page, True
        page.append(entry)
    return page, False
