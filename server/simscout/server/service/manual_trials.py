"""Importing, queueing, withdrawing and retrying trials at a user's request."""

import math
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from simscout.problem.errors import ConflictError, SpecError
from simscout.problem.goals import goals
from simscout.problem.limits import check_metrics
from simscout.problem.lists import with_checked_lists
from simscout.problem.numbers import show
from simscout.problem.problem import Problem
from simscout.problem.progress import Added
from simscout.problem.roles import Caller, Role
from simscout.problem.space.parameters import (
    Composite,
    Parameter,
    is_categorical,
    nearest_to,
    read_value,
)
from simscout.problem.tables import read_number
from simscout.problem.trial import (
    BY_HAND,
    IMPORTED,
    Ending,
    Metrics,
    Outcome,
    Point,
    Trial,
    TrialState,
    Value,
)
from simscout.problem.wording import plural
from simscout.server.methods.repair import Key, key_of
from simscout.server.service.catalog import Catalog
from simscout.server.service.quotas import row_bytes
from simscout.server.store import events
from simscout.server.store.records import TrialRecord
from simscout.server.studies.designs import RESULT_STATES
from simscout.server.studies.study import STOPPED, WITHDRAWN_BY_HAND, Study
from simscout.server.time_slicing import in_batches, in_slices


@dataclass(frozen=True, slots=True)
class Row:
    """A result to import."""

    parameters: Point
    metrics: Point
    failure: str | None


async def queue(
    catalog: Catalog, caller: Caller, name: str, points: Sequence[Point]
) -> list[Trial]:
    """Queue the points and return their trials. A known point returns its existing trial."""
    study = await catalog.study(name)
    problem = study.problem
    catalog.quotas.check_room(name, len(points) * row_bytes(study))

    def add(part: Sequence[Point]) -> list[Trial]:
        last = study.index.last_id
        for point in part:
            if key_of(problem, point) not in study.index.taken:
                study.add(study.draft(point, BY_HAND))
        if count := study.index.last_id - last:
            catalog.quotas.add_results(study, count * row_bytes(study))
            events.add(catalog.store, caller, name, "queued", _trials(last + 1, count))
        study.notify()
        ids = [study.index.taken[key_of(problem, point)] for point in part]
        return list(map(study.stored.to_trial, map(study.stored.trials(ids).__getitem__, ids)))

    read = [read_allowed(problem, x, f"points[{i}]") async for i, x in in_slices(enumerate(points))]
    parts = in_batches(read, study.trials_per_turn)
    return [trial async for part in parts for trial in study.transact(partial(add, part))]


async def withdraw(catalog: Catalog, caller: Caller, name: str, numbers: Collection[int]) -> int:
    """Returns how many trials were newly withdrawn."""

    def withdraw_from(study: Study) -> int:
        trials = [
            x for x in study.stored.trials(numbers).values() if x.state is not TrialState.WITHDRAWN
        ]
        if trials:
            study.withdraw(trials)
            listed = ", ".join(map(str, sorted(trial.id for trial in trials)))
            events.add(
                catalog.store, caller, name, "withdrew", f"{plural(len(trials), 'trial')}: {listed}"
            )
        return len(trials)

    count = await catalog.transact(name, withdraw_from)
    await catalog.find(name)  # reloading refills the study's entries in its case base
    return count


async def retry(catalog: Catalog, caller: Caller, name: str) -> int:
    """Requeue the failed and lost runs that the problem still allows and the budget covers."""
    study = await catalog.study(name)
    if study.goal_is_met:
        return 0
    ended = in_slices(study.stored.own_trials(TrialState.FAILED, TrialState.LOST))
    found = {x.id: x.state async for x in ended if study.problem.admits(x.parameters)}
    async for part in in_batches(sorted(study.stored.trials_with_unmeasured_runs() - found.keys())):
        trials = (
            x for x in study.stored.trials(part).values() if x.state is not TrialState.WITHDRAWN
        )
        found |= {x.id: TrialState.FAILED for x in trials if study.problem.admits(x.parameters)}

    def choose() -> list[int]:
        index = study.index
        failed = [number for number, state in found.items() if state is TrialState.FAILED]
        lost = [number for number in found if number in index.lost]
        return failed + lost[: max(index.budget_left - len(index.queued), 0)]

    if ids := study.transact(choose):
        events.add(catalog.store, caller, name, "retried", plural(len(ids), "trial"))
        await catalog.run_shielded(_requeue(catalog, study, ids))
    return len(ids)


async def _requeue(catalog: Catalog, study: Study, ids: list[int]) -> None:
    """Each batch starts a new epoch, so that servers reload even if a later batch fails."""
    try:
        async for part in in_batches(ids):
            study.transact(partial(study.requeue, part))
            catalog.store.commit()
    finally:
        study.mark_stale()


async def add_results(
    catalog: Catalog, caller: Caller, name: str, rows: Iterable[Row], mean_bytes: float
) -> Added:
    """Every row is checked before any is stored. `mean_bytes` is a row's size in the request."""
    study = await catalog.study(name)
    problem, last, now = study.problem, study.index.last_id, time.time()
    computed = {name.lower() for name in (*problem.parameter_names, *problem.scope.derived)}
    seen = {
        _result_hash(problem, trial)
        async for trial in in_slices(study.stored.all_trials())
        if _is_a_result(trial)
    }
    new: dict[int, TrialRecord] = {}
    count = 0
    async for row in in_slices(rows):
        key, count = f"rows[{count}]", count + 1
        trial = study.draft(problem.read_point(row.parameters, key, _read_value), IMPORTED)
        trial.state, trial.reason, trial.finished_at = TrialState.FAILED, row.failure or "", now
        if row.failure is None:
            check_metrics(row.metrics, key)
            trial.state = TrialState.MEASURED
            told = with_checked_lists(problem, Outcome(Ending.MEASURED, row.metrics))
            trial.reason = told.reason
            trial.metrics = {n: x for n, x in told.metrics.items() if n.lower() not in computed}
        if (digest := _result_hash(problem, trial)) not in seen:
            new.setdefault(digest, trial)
    if new and study.index.spent:
        await _remove_own_results(study, new)
    if new and study.halt == STOPPED and not caller.role.covers(Role.USER):
        raise ConflictError(f'The study "{name}" was stopped. Ask an admin to resume it first.')
    size = row_bytes(study) + round(mean_bytes)
    if new:
        catalog.quotas.check_room(name, len(new) * size)
    outside = len(study.index.out_of_range)
    added = await catalog.run_shielded(_store_imported(catalog, caller, study, new, last, size))
    return Added(added, count - added, len(study.index.out_of_range) - outside)


async def _remove_own_results(study: Study, new: dict[int, TrialRecord]) -> None:
    """Remove the rows that hold only values which the study has simulated at their point.

    Its export joins and averages runs, so such a row need not equal any record. As a trial of its
    own it would count twice, and be judged without the noise that its design has shown.
    """
    problem, designs = study.problem, study.index.designs
    rows: dict[Key, list[int]] = defaultdict(list)
    async for digest, row in in_slices(new.items()):
        rows[key_of(problem, row.simulated)].append(digest)
    known: dict[Key, set[tuple[str, Value]]] = defaultdict(set)
    async for trial, runs in in_slices(study.stored.trials_with_runs()):
        is_own = trial.origin != IMPORTED and _is_a_result(trial)
        if is_own and (key := key_of(problem, designs.simulated(trial, runs))) in rows:
            final = (run for run in runs if run.fidelity == problem.plan.last_fidelity)
            means = designs.design((trial, runs)).metrics, study.index.to_trial(trial, runs).metrics
            known[key].update(*map(_values, (*means, *map(designs.flat_metrics, final))))
    async for key, values in in_slices(known.items()):
        for digest in rows[key]:
            if (own := _values(new[digest].metrics)) and own <= values:
                del new[digest]


def _values(metrics: Metrics) -> set[tuple[str, Value]]:
    return {(name.lower(), x) for name, x in metrics.items() if x is not None}


async def _store_imported(
    catalog: Catalog,
    caller: Caller,
    study: Study,
    new: dict[int, TrialRecord],
    last: int,
    size: int,
) -> int:
    """Add and count the trials, skipping duplicates of results stored after trial `last`."""

    def add(part: Sequence[int]) -> int:
        for trial in filter(_is_a_result, study.stored.all_trials(after=last)):
            new.pop(_result_hash(study.problem, trial), None)  # e.g. a concurrent import
        trials = [new.pop(digest) for digest in part if digest in new]
        for trial in trials:
            study.add(trial, is_in_range=False)
        if trials:
            catalog.quotas.add_results(study, len(trials) * size)
            detail = _trials(trials[0].id, len(trials))
            events.add(catalog.store, caller, study.name, "imported", detail)
        return len(trials)

    added = 0
    async for part in in_batches(list(new), study.trials_per_turn):
        added += study.transact(partial(add, part))
        last = study.index.last_id
        catalog.store.commit()
        study.notify()
    return added


def _trials(first: int, count: int) -> str:
    return f"trials {first} to {first + count - 1}" if count > 1 else f"trial {first}"


def _is_a_result(trial: TrialRecord) -> bool:
    """A result withdrawn by hand counts too, or the next import would add it again."""
    return trial.state in RESULT_STATES or trial.reason == WITHDRAWN_BY_HAND


def _result_hash(problem: Problem, trial: TrialRecord) -> int:
    """Identifies duplicates. Numbers are hashed as text, because hash(-1) == hash(-2)."""
    known = sorted((name.lower(), x) for name, x in trial.metrics.items() if x is not None)
    values = *key_of(problem, trial.simulated), *(part for pair in known for part in pair)
    return hash(tuple([str(x) if isinstance(x, str | tuple) else (x + 0.0).hex() for x in values]))


def read_allowed(problem: Problem, given: Point, key: str) -> Point:
    point = problem.read_point(given, key, _read_value)
    for parameter in problem.parameters:
        value, place = point[parameter.name], f"{key}.{parameter.name}"
        read_value(parameter, value, place)
        if not parameter.contains(value):
            raise SpecError(
                f"{place}: {show(goals.number(value), 7)} is none of its values. "
                f"The nearest is {show(goals.number(nearest_to(parameter, value)), 7)}."
            )
    if not problem.allows(point):
        raise SpecError(
            f"{key}: it breaks {problem.broken_rules(point)}. "
            "Choose another point, or change that rule in the study."
        )
    return point


def _read_value(parameter: Parameter, value: Value, key: str) -> Value:
    """It may lie outside the range."""
    if parameter.size is None and type(value) is float and parameter.contains(value):
        return value
    if isinstance(parameter, Composite) or is_categorical(parameter):
        return read_value(parameter, value, key)
    number = read_number(value, key)
    if parameter.size is None and parameter.contains(number):
        return float(number)
    # Snap to a level or a bound that was printed with fewer digits.
    nearest = nearest_to(parameter, number)
    return nearest if math.isclose(goals.number(nearest), number, rel_tol=1e-6) else number
