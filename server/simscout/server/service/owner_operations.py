"""The operations that control a study or a case base, which need the role of a user."""

from collections.abc import Callable
from functools import partial

from simscout.problem.limits import check_count
from simscout.problem.roles import Caller
from simscout.server.service import manual_trials, run_files, verifications
from simscout.server.service.catalog import Catalog
from simscout.server.service.worker_operations import (
    MAX_TRIALS,
    SPLIT_HINT,
    decode_study_request,
    progress_of,
    revise,
)
from simscout.server.store import events
from simscout.server.studies import revisions
from simscout.server.studies.study import PAUSED, STOPPED, Study
from simscout.v1 import service_pb2 as api
from simscout.v1 import study_pb2
from simscout.wire.trials import encode_trial
from simscout.wire.values import get_known


class OwnerOperations:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    async def UpdateStudy(
        self, caller: Caller, request: api.UpdateStudyRequest
    ) -> api.UpdateStudyResponse:
        wanted, catalog = await decode_study_request(caller, request), self._catalog
        if request.create:
            await catalog.create_if_missing(caller, wanted)
        else:
            await catalog.validate(wanted)
        command = partial(revisions.revise, keep_results=request.keep_results)
        changes = await revise(catalog, caller, wanted, command)
        return api.UpdateStudyResponse(
            study=await progress_of(catalog, wanted.name), changes=changes
        )

    async def PauseStudy(
        self, caller: Caller, request: api.PauseStudyRequest
    ) -> api.PauseStudyResponse:
        study = await self._change(
            caller, request.study, "paused", lambda x: x.set_halt(x.halt or PAUSED)
        )
        return api.PauseStudyResponse(study=study)

    async def ResumeStudy(
        self, caller: Caller, request: api.ResumeStudyRequest
    ) -> api.ResumeStudyResponse:
        study = await self._change(caller, request.study, "resumed", revisions.resume)
        return api.ResumeStudyResponse(study=study)

    async def StopStudy(
        self, caller: Caller, request: api.StopStudyRequest
    ) -> api.StopStudyResponse:
        study = await self._change(caller, request.study, "stopped", lambda x: x.set_halt(STOPPED))
        return api.StopStudyResponse(study=study)

    async def CapStudy(self, caller: Caller, request: api.CapStudyRequest) -> api.CapStudyResponse:
        study = await self._change(
            caller, request.study, "capped", lambda x: x.set_cap(request.cap)
        )
        return api.CapStudyResponse(study=study)

    async def DeleteStudy(
        self, caller: Caller, request: api.DeleteStudyRequest
    ) -> api.DeleteStudyResponse:
        is_deleted = self._catalog.delete(caller, request.study)
        await run_files.purge(self._catalog.store)
        return api.DeleteStudyResponse(deleted=is_deleted)

    async def RetryTrials(
        self, caller: Caller, request: api.RetryTrialsRequest
    ) -> api.RetryTrialsResponse:
        return api.RetryTrialsResponse(
            queued=await manual_trials.retry(self._catalog, caller, request.study)
        )

    async def QueueTrials(
        self, caller: Caller, request: api.QueueTrialsRequest
    ) -> api.QueueTrialsResponse:
        check_count("points", request.points, MAX_TRIALS, SPLIT_HINT)
        points = [get_known(point.parameters) for point in request.points]
        trials = await manual_trials.queue(self._catalog, caller, request.study, points)
        return api.QueueTrialsResponse(trials=map(encode_trial, trials))

    async def PlanVerification(
        self, caller: Caller, request: api.PlanVerificationRequest
    ) -> api.PlanVerificationResponse:
        return await verifications.plan(self._catalog, request)

    async def AddVerification(
        self, caller: Caller, request: api.AddVerificationRequest
    ) -> api.AddVerificationResponse:
        return await verifications.add(self._catalog, caller, request)

    async def WithdrawTrials(
        self, caller: Caller, request: api.WithdrawTrialsRequest
    ) -> api.WithdrawTrialsResponse:
        check_count("trials", request.trials, 10_000, SPLIT_HINT)
        count = await manual_trials.withdraw(self._catalog, caller, request.study, request.trials)
        return api.WithdrawTrialsResponse(withdrawn=count)

    async def DeleteCaseBase(
        self, caller: Caller, request: api.DeleteCaseBaseRequest
    ) -> api.DeleteCaseBaseResponse:
        return api.DeleteCaseBaseResponse(studies=self._catalog.delete_base(caller, request.base))

    async def _change(
        self, caller: Caller, name: str, action: str, command: Callable[[Study], None]
    ) -> study_pb2.Study:
        def change(study: Study) -> None:
            halt, cap = study.halt, study.cap
            command(study)
            if (halt, cap) != (study.halt, study.cap) or study.is_stale:  # or a fault was cleared
                detail = f"to {study.cap or 'none'}" if cap != study.cap else ""
                events.add(self._catalog.store, caller, name, action, detail)

        await self._catalog.transact(name, change)
        return await progress_of(self._catalog, name)
