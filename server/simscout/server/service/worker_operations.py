"""The operations that a worker's token allows."""

import asyncio
from collections.abc import AsyncIterable, Callable, Iterator, Sequence
from functools import partial

from simscout.problem.errors import RoleError, SpecError
from simscout.problem.limits import check_count
from simscout.problem.progress import MAX_POINTS, StudyState
from simscout.problem.roles import Caller, Role
from simscout.problem.trial import PROBE, Receipt, is_probe
from simscout.problem.units import unit_registry
from simscout.server.names import owner_of
from simscout.server.scheduling.dispatcher import Task
from simscout.server.scheduling.leases import LeaseRequest
from simscout.server.service import manual_trials, run_files
from simscout.server.service.catalog import Catalog
from simscout.server.service.quotas import row_bytes
from simscout.server.store import events
from simscout.server.studies import results, revisions
from simscout.server.studies.revisions import StudyRequest
from simscout.server.studies.study import Study
from simscout.server.time_slicing import yield_to_loop
from simscout.v1 import service_pb2 as api
from simscout.v1 import study_pb2
from simscout.wire.specs import decode_spec
from simscout.wire.trials import MAX_REASON, RECEIPTS, encode_progress, get_outcome
from simscout.wire.values import decode_columns, get_known, put_values

SPLIT_HINT = "Send them in parts."
MAX_TRIALS = 1000
_MAX_VALUES = 20_000
_MAX_INLINE_SPEC_BYTES = 20_000
_STATUS_WITHOUT_TRIALS = {
    StudyState.ACTIVE: api.ASK_STATUS_WAIT,
    StudyState.PAUSED: api.ASK_STATUS_PAUSED,
    StudyState.FINISHED: api.ASK_STATUS_FINISHED,
}


class WorkerOperations:
    def __init__(self, catalog: Catalog, check_caller: Callable[[Caller, str], object]) -> None:
        """`check_caller` raises if the caller may no longer work on that study."""
        self._catalog = catalog
        self._check_caller = check_caller

    async def CreateStudy(
        self, caller: Caller, request: api.CreateStudyRequest
    ) -> api.CreateStudyResponse:
        wanted, catalog = await decode_study_request(caller, request), self._catalog
        await catalog.create_if_missing(caller, wanted)
        changes = await revise(catalog, caller, wanted, revisions.join)
        return api.CreateStudyResponse(
            study=await progress_of(catalog, wanted.name), changes=changes
        )

    async def Ask(self, caller: Caller, request: api.AskRequest) -> api.AskResponse:
        study = await self._catalog.study(request.study)
        wait = request.wait_seconds if request.HasField("wait_seconds") else 10
        if not wait >= 0:
            raise SpecError("wait_seconds: it cannot be negative. Use 0 not to wait.")
        max_count = min(MAX_TRIALS, _MAX_VALUES // (len(study.problem.parameters) or 1) or 1)
        lease, count = _lease_request(request), min(request.count or 1, max_count)
        receipts = await self._tell(caller, request) if request.results else ()
        self._catalog.quotas.check_room(study.name)
        check_caller = partial(self._check_caller, caller, study.name)
        answer = await self._catalog.ask(study.name, lease, count, min(wait, 60), check_caller)
        status = api.ASK_STATUS_LEASED if answer.tasks else _STATUS_WITHOUT_TRIALS[answer.state]
        response = api.AskResponse(
            status=status, reason=answer.reason, revision=answer.revision, receipts=receipts
        )
        if status == api.ASK_STATUS_WAIT and not answer.reason:
            owner = owner_of(study.name)
            if self._catalog.pool.shares.is_over_limit(owner):
                response.reason = f"{owner} has used up an hour's proposer time"
        for task in answer.tasks:
            (_add_run if request.runs else _add_trial)(response, task)
        return response

    async def Heartbeat(
        self, caller: Caller, request: api.HeartbeatRequest
    ) -> api.HeartbeatResponse:
        dispatcher = await self._catalog.dispatcher(request.study)
        return api.HeartbeatResponse(stop=dispatcher.extend(request.leases))

    async def Tell(self, caller: Caller, request: api.TellRequest) -> api.TellResponse:
        return api.TellResponse(receipts=await self._tell(caller, request))

    async def StoreFile(
        self, caller: Caller, request: api.StoreFileRequest
    ) -> api.StoreFileResponse:
        file = request.run, request.request_id, request.name, request.size, request.sha256
        chunk = run_files.Chunk(*file, request.chunk, request.data)
        count = await run_files.store_chunk(self._catalog, request.study, chunk)
        return api.StoreFileResponse(stored_chunks=count)

    async def MergeDependencies(
        self, caller: Caller, request: api.MergeDependenciesRequest
    ) -> api.MergeDependenciesResponse:
        digests = await self._catalog.transact(
            request.study,
            lambda study: revisions.merge_dependencies(study, request.added, request.replaced),
        )
        return api.MergeDependenciesResponse(digests=digests)

    async def AddResults(
        self, caller: Caller, stream: AsyncIterable[api.AddResultsRequest]
    ) -> api.AddResultsResponse:
        requests: list[api.AddResultsRequest] = []
        rows = size = 0
        async for request in stream:
            if not requests and not _may_vouch(caller, request.study):
                raise RoleError(
                    f'Imported results have no lease, so "{request.study}" takes them only from '
                    "its owner. Import them with a user's token."
                )
            requests.append(request)
            rows, size = rows + request.count, size + request.ByteSize()
            if request.count > 10_000 or rows > 10**6 or size > 2**28:
                raise SpecError(
                    "rows: an import may hold 1,000,000 rows and 256 MiB, 10,000 rows to a "
                    "request. Import them in parts."
                )
        if not requests or not requests[-1].last:
            raise SpecError("last: the stream ended early. Set `last` in its last request.")
        every_row = (row for part in requests for row in _rows(part))
        name = requests[0].study
        self._check_caller(caller, name)  # a stream may stay open for any time
        added = await manual_trials.add_results(
            self._catalog, caller, name, every_row, size / (rows or 1)
        )
        return api.AddResultsResponse(**vars(added))

    async def _tell(
        self, caller: Caller, request: api.TellRequest | api.AskRequest
    ) -> list[api.Receipt.ValueType]:
        check_count("results", request.results, MAX_POINTS, SPLIT_HINT)
        catalog, name = self._catalog, request.study
        if not _may_vouch(caller, name) and not all(x.request_id for x in request.results):
            raise RoleError(
                f'request_id: a result needs its lease, since only the owner of "{name}" may tell '
                "one without. Give that of the ask; to `simscout tell`, give the JSON that `ask` "
                "printed."
            )
        batch = [results.ToldResult(x.trial, x.request_id, get_outcome(x)) for x in request.results]
        study = await catalog.study(name)
        results.check_results(study, batch)
        if results.needs_conversion(study, batch):
            await asyncio.to_thread(unit_registry)
        size, receipts = study.trials_per_turn, []
        for start in range(0, len(batch), size):
            if start:
                await yield_to_loop()
            part = slice(start, start + size)
            store = partial(self._store_results, batch[part], request.results[part])
            receipts += await catalog.transact(name, store)
        return [RECEIPTS.number[receipt] for receipt in receipts]

    def _store_results(
        self, batch: Sequence[results.ToldResult], messages: Sequence[api.Result], study: Study
    ) -> list[Receipt]:
        receipts = results.tell(study, batch)
        if owner_of(study.name):
            stored = (x for x, y in zip(messages, receipts, strict=True) if y is Receipt.ACCEPTED)
            size = sum(row_bytes(study) + result.ByteSize() for result in stored)
            self._catalog.quotas.add_results(study, size)
        return receipts


def _may_vouch(caller: Caller, study: str) -> bool:
    """Whether the caller may give results that it has no lease for."""
    is_released_reach = not caller.user and not owner_of(study)
    return is_released_reach or caller.role.covers(Role.USER)


def _add_trial(response: api.AskResponse, task: Task) -> None:
    message = response.trials.add(id=task.id, state=study_pb2.TRIAL_STATE_RUNNING, seed=task.seed)
    put_values(message.parameters, task.parameters)
    if is_probe(task.id):
        message.origin = PROBE


def _add_run(response: api.AskResponse, task: Task) -> None:
    message = response.runs.add(
        id=task.id,
        trial=task.trial,
        state=study_pb2.TRIAL_STATE_RUNNING,
        replicate=task.replicate,
        seed=task.seed,
        bench=task.key.bench,
        corner=task.key.corner,
        fidelity=task.key.fidelity,
    )
    put_values(message.parameters, task.parameters)
    put_values(message.inputs, task.inputs | task.sample)
    put_values(message.sample, task.sample)


async def revise(
    catalog: Catalog,
    caller: Caller,
    wanted: StudyRequest,
    command: Callable[[Study, StudyRequest], list[str]],
) -> list[str]:
    """Run a command that may revise the study, and log the changes that it returns."""

    def change(study: Study) -> list[str]:
        # A study reads a base with its owner's rights, which a share of the study does not give.
        is_guest = not caller.acts_for(owner_of(study.name))
        if is_guest and revisions.reads_case_base(study.problem, wanted.problem):
            raise RoleError(
                f'cases: only the owner of "{study.name}" may change its case base, or its '
                "parameters while it has one. Use the same study file."
            )
        spec = wanted.spec(study.problem.table["seed"])
        if size := len(str(spec)) if spec != study.problem.table else 0:
            catalog.quotas.check_room(study.name, size)
        if changes := command(study, wanted):
            catalog.quotas.add_results(study, size)
            events.add(catalog.store, caller, study.name, "revised", "; ".join(changes))
        return changes

    return await catalog.transact(wanted.name, change)


async def progress_of(catalog: Catalog, name: str) -> study_pb2.Study:
    return encode_progress((await catalog.study(name)).progress())


async def decode_study_request(
    caller: Caller, request: api.CreateStudyRequest | api.UpdateStudyRequest
) -> StudyRequest:
    if request.ByteSize() > _MAX_INLINE_SPEC_BYTES:
        await asyncio.to_thread(decode_spec, request.spec)  # fills its cache off the event loop
    fingerprint = dict(sorted(request.simulator.fingerprint.items()))
    defaults = get_known(request.simulator.defaults)
    return StudyRequest(request.study, decode_spec(request.spec), fingerprint, defaults, caller)


def _rows(request: api.AddResultsRequest) -> Iterator[manual_trials.Row]:
    parameters = decode_columns(request.parameters, request.count)
    metrics = decode_columns(sorted(request.metrics, key=lambda c: c.name), request.count)
    failures = {index: reason[:MAX_REASON] for index, reason in request.failures.items()}
    return map(manual_trials.Row, parameters, metrics, map(failures.get, range(request.count)))


def _lease_request(request: api.AskRequest) -> LeaseRequest:
    if not 0 < len(request.request_id) <= 200 or "\0" in request.request_id:
        raise SpecError("request_id: give each ask a unique text of 1 to 200 characters.")
    seconds = request.lease_seconds if request.HasField("lease_seconds") else 30.0
    if not 0 < seconds <= 1e8:
        raise SpecError("lease_seconds: it must be above 0 and at most 1e8. The default is 30.")
    return LeaseRequest(
        request.request_id,
        seconds,
        request.worker[:200],
        request.process.host,
        request.process.pid,
        dict(request.fingerprint),
        request.runs,
    )
