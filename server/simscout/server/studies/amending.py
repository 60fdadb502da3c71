"""What users do to a study's trials by hand: import results, queue points, withdraw trials."""

import math
import time
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from simscout.problem.errors import SpecError, UnavailableError
from simscout.problem.limits import check_metrics
from simscout.problem.problem import Problem
from simscout.problem.progress import Added
from simscout.problem.space import Composite, Parameter, is_categorical, nearest_to, read_value
from simscout.problem.tables import read_number
from simscout.problem.trial import BY_HAND, IMPORTED, Point, TrialState, Value
from simscout.problem.units import show
from simscout.server.methods.gate import key_of
from simscout.server.methods.step import Memory
from simscout.server.store.records import TrialRecord
from simscout.server.studies import sharing
from simscout.server.studies.ledger import SPENDING
from simscout.server.studies.study import Study
from simscout.server.studies.turns import in_slices

_WITHDRAWN = "withdrawn by hand"


@dataclass(frozen=True, slots=True)
class Row:
    """An earlier result."""

    parameters: Point
    metrics: Point
    failure: str | None


async def add_results(hold: Callable[[], Awaitable[Study]], rows: Iterable[Row]) -> Added:
    """Every row is checked before any is stored. Other calls wait only for the storing."""
    study = await hold()
    problem, last, now = study.problem, study.ledger.last_id, time.time()
    computed = {name.lower() for name in (*problem.table["parameters"], *problem.scope.derived)}
    seen = {
        _signature(problem, trial)
        async for trial in in_slices(study.store.trials(study.name))
        if _is_a_result(trial)
    }
    new: dict[int, TrialRecord] = {}
    count = 0
    async for row in in_slices(rows):
        key, count = f"rows[{count}]", count + 1
        trial = study.draft(_read(problem, row.parameters, key), IMPORTED)
        trial.state, trial.reason, trial.finished_at = TrialState.FAILED, row.failure or "", now
        if row.failure is None:
            check_metrics(row.metrics, key)
            trial.state = TrialState.MEASURED
            trial.metrics = {n: x for n, x in row.metrics.items() if n.lower() not in computed}
        if (signature := _signature(problem, trial)) not in seen:
            new.setdefault(signature, trial)
    if await hold() is not study:
        raise UnavailableError(f'The study "{study.name}" changed during the import. Try again.')
    for trial in filter(_is_a_result, study.store.trials(study.name, after=last)):
        new.pop(_signature(problem, trial), None)  # as from the same import, begun twice
    outside = len(study.ledger.outside)
    for trial in new.values():
        study.add(trial, fits=False)
    study.notify()
    return Added(len(new), count - len(new), len(study.ledger.outside) - outside)


def queue(study: Study, points: Sequence[Point]) -> list[int]:
    """The trial of each point. A point that the study has already keeps its trial."""
    problem = study.problem
    read = [_read_allowed(problem, point, f"points[{i}]") for i, point in enumerate(points)]
    for point in read:
        if key_of(problem, point) not in study.ledger.taken:
            study.add(study.draft(point, BY_HAND))
    study.notify()
    return [study.ledger.taken[key_of(problem, point)] for point in read]


def withdraw(study: Study, numbers: Collection[int]) -> int:
    """Say how many were not withdrawn before."""
    trials = [study.trial(number) for number in sorted(set(numbers))]
    trials = [trial for trial in trials if trial.state is not TrialState.WITHDRAWN]
    if not trials:
        return 0
    had_results = any(trial.state in SPENDING for trial in trials)
    for trial in trials:
        trial.state, trial.reason = TrialState.WITHDRAWN, _WITHDRAWN
        study.store.save(trial)
    if had_results:  # the method's state and the study's cases may rest on them
        sharing.enrol(study.store, study.record, study.problem, study.store.trials(study.name))
        study.remember(Memory())
    study.renew()
    return len(trials)


def _is_a_result(trial: TrialRecord) -> bool:
    """One that the user withdrew counts, or the next import would bring it back."""
    return trial.state in SPENDING or trial.reason == _WITHDRAWN


def _signature(problem: Problem, trial: TrialRecord) -> int:
    """A hash of text, since a number's own is no good here: -1 and -2 share theirs."""
    known = sorted((name.lower(), x) for name, x in trial.metrics.items() if x is not None)
    values = *key_of(problem, trial.simulated), *(part for pair in known for part in pair)
    return hash(tuple([x if isinstance(x, str) else (x + 0.0).hex() for x in values]))


def _read(problem: Problem, given: Mapping[str, Value], key: str) -> Point:
    """A point with names in any case, which may lie outside the ranges."""
    point = {}
    for parameter in problem.parameters:
        name = parameter.name
        value = given.get(name)
        if value is None:
            value = next((x for n, x in given.items() if n.lower() == name.lower()), None)
        if value is None:
            raise SpecError(f'{key}: it has no value for "{name}". Give every parameter.')
        is_plain = parameter.size is None and type(value) is float and parameter.contains(value)
        point[name] = value if is_plain else _read_value(parameter, value, f"{key}.{name}")
    return point


def _read_value(parameter: Parameter, value: Value, key: str) -> Value:
    if isinstance(parameter, Composite) or is_categorical(parameter):
        return read_value(parameter, value, key)
    number = read_number(value, key)
    if parameter.size is None and parameter.contains(number):
        return float(number)
    # A level, or a range's end, that was printed with fewer digits.
    nearest = nearest_to(parameter, number)
    return nearest if math.isclose(float(nearest), number, rel_tol=1e-6) else number


def _read_allowed(problem: Problem, given: Point, key: str) -> Point:
    point = _read(problem, given, key)
    for parameter in problem.parameters:
        value, place = point[parameter.name], f"{key}.{parameter.name}"
        read_value(parameter, value, place)
        if not parameter.contains(value):
            raise SpecError(
                f"{place}: {show(float(value), 7)} is none of its values. "
                f"The nearest is {show(float(nearest_to(parameter, value)), 7)}."
            )
    if not problem.allows(point):
        values = problem.scope.values(point, {})
        broken = [r.text for r in problem.parameter_requirements if not r.is_met(values)]
        raise SpecError(
            f"{key}: it breaks {'; '.join(broken) or 'a requirement on parameters'}. "
            "Choose another point, or change the study's `require`."
        )
    return point
