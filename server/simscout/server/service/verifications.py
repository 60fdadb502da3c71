"""The calls that verify a design."""

import asyncio

from simscout.problem.errors import SpecError
from simscout.problem.limits import check_count
from simscout.problem.progress import MAX_POINTS
from simscout.problem.roles import Caller
from simscout.problem.units import unit_registry
from simscout.server.service.catalog import Catalog
from simscout.server.service.manual_trials import read_allowed
from simscout.server.service.quotas import row_bytes
from simscout.server.service.read_operations import token_number
from simscout.server.service.worker_operations import SPLIT_HINT
from simscout.server.store import events
from simscout.server.studies import results, user_view, verification
from simscout.server.studies.study import Study
from simscout.v1 import service_pb2 as api
from simscout.wire.trials import encode_trial, get_outcome, put_statistics
from simscout.wire.values import get_known, put_values

_VALUES_IN_A_PAGE = 20_000


async def plan(
    catalog: Catalog, request: api.PlanVerificationRequest
) -> api.PlanVerificationResponse:
    message = request.verification

    def begin(study: Study) -> str:
        return verification.begin(study, _decode(study, message))

    is_new = not (message.id or request.page_token)
    own_id = await catalog.transact(request.study, begin) if is_new else message.id
    study = await catalog.study(request.study)
    wanted = verification.identified(study, _decode(study, message), own_id)
    response = api.PlanVerificationResponse(id=own_id)
    put_values(response.parameters, wanted.point)
    listed, values = token_number(request.page_token or "0"), 0
    for number in range(listed + 1, verification.size_of(study, wanted) + 1):
        if values >= _VALUES_IN_A_PAGE:
            response.next_page_token = str(number - 1)
            break
        run = verification.planned_run(study, wanted, number)
        fields = run.key._asdict()
        added = response.runs.add(id=number, replicate=run.replicate, seed=run.seed, **fields)
        sample = run.sample["inputs"] if run.sample else {}
        put_values(added.inputs, run.inputs | sample)
        put_values(added.sample, sample)
        values += 10 + len(run.inputs) + 2 * len(sample)
    return response


async def add(
    catalog: Catalog, caller: Caller, request: api.AddVerificationRequest
) -> api.AddVerificationResponse:
    if not request.results:
        raise SpecError("results: there are none. Give those of at least one run.")
    check_count("results", request.results, MAX_POINTS, SPLIT_HINT)
    told = [results.ToldResult(x.trial, "", get_outcome(x)) for x in request.results]
    study = await catalog.study(name := request.study)
    size = len(told) * row_bytes(study) + request.ByteSize()
    catalog.quotas.check_room(name, size)
    if results.needs_conversion(study, told):
        await asyncio.to_thread(unit_registry)

    def store(study: Study) -> int:
        message = request.verification
        wanted = verification.identified(study, _decode(study, message), message.id)
        is_new = wanted.name not in study.index.verifications
        trial = verification.store(study, wanted, {x.trial: x.outcome for x in told})
        catalog.quotas.add_results(study, size)
        if is_new:
            detail = f"trial {trial.repeats or trial.id}"
            events.add(catalog.store, caller, name, "verified", detail)
        return trial.id

    number = await catalog.transact(name, store)
    index = (await catalog.study(name)).index
    stored = original = index.with_runs(number)
    if repeated := stored[0].repeats:
        original = index.with_runs(repeated)
    response = api.AddVerificationResponse(
        trial=number,
        design=encode_trial(index.to_trial(*original)),
        faults=user_view.summary_of(*stored).reason,
    )
    if alone := index.verified(original):
        trial = user_view.to_trial(index.problem, index.claims, *original, alone)
        response.alone.CopyFrom(encode_trial(trial))
        put_statistics(response, alone.statistics)
    return response


def _decode(study: Study, message: api.Verification) -> verification.Verification:
    """It has no number yet."""
    point, given = {}, get_known(message.parameters)
    if message.like:
        point = study.stored.trials([message.like])[message.like].parameters
    if given or not point:
        spellings = {name.lower(): name for name in point}
        point = point | {spellings.get(name.lower(), name): x for name, x in given.items()}
        point = read_allowed(study.problem, point, "verification.parameters")
    return verification.Verification(
        0, point, message.samples, message.worker[:200], dict(message.fingerprint)
    )
