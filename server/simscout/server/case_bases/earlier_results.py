"""Loads the earlier studies in a study's view of its case base, mapped onto its problem."""

import math
from collections import defaultdict

import numpy as np

from simscout.problem.goals.goals import number
from simscout.problem.problem import Problem
from simscout.problem.space.parameters import (
    Choice,
    Composite,
    Scalar,
    accepts,
    axes_of,
    is_categorical,
)
from simscout.problem.trial import Metrics, Point
from simscout.server.methods.history import Earlier
from simscout.server.store import case_bases
from simscout.server.store.records import KeptRecord, ViewRecord
from simscout.server.store.store import Store

# These limit how long loading blocks the event loop, and the size of a proposer's job.
# The limits on rows and values apply to cases and to other trials separately.
MAX_STUDIES = 1000
_CASES_PER_STUDY = 100
_OTHERS_PER_STUDY = 1000
_MAX_ROWS = 5000
_MAX_VALUES = 750_000
_LEVEL_TOLERANCE = 0.05


def load_earlier(
    store: Store, problem: Problem, view: list[tuple[str, ViewRecord]], only_cases: bool
) -> tuple[Earlier, ...]:
    """Every study's latest cases, and the other trials of the newest studies."""
    rows = min(_MAX_ROWS, _MAX_VALUES // (len(problem.axes) + len(problem.scope.measured)) or 1)
    view = view[-rows:]
    rows_left = 0 if only_cases else rows
    earlier = []
    for name, source_view in reversed(view):
        kept = case_bases.latest(store, source_view, True, min(_CASES_PER_STUDY, rows // len(view)))
        if rows_left:
            others = case_bases.latest(store, source_view, False, min(_OTHERS_PER_STUDY, rows_left))
            kept += others
            rows_left -= len(others)
        if study := translate(problem, name, sorted(kept, key=lambda record: record.number)):
            earlier.append(study)
    return tuple(reversed(earlier))


def is_related(store: Store, problem: Problem, source_view: ViewRecord) -> bool:
    """Whether a case in the view has a value for any parameter of the problem."""
    cases = case_bases.latest(store, source_view, True, _CASES_PER_STUDY)
    return bool(_shared_parameters(problem, cases))


def translate(problem: Problem, study: str, kept: list[KeptRecord]) -> Earlier | None:
    """Out-of-range cases are clipped to the ranges. Other out-of-range trials are dropped."""
    shared = _shared_parameters(problem, kept)
    points, measurements, is_case = [], [], []
    known = {name.lower() for name in set().union(*(record.metrics for record in kept))}
    for record in kept if shared else ():
        point, is_inside = _unit_row(problem, shared, record.parameters)
        if is_inside or record.is_case:
            points.append(point)
            # A clipped point was never simulated, so it has no metrics.
            measurements.append(_metric_row(problem, record.metrics if is_inside else {}, known))
            is_case.append(record.is_case)
    if not points:
        return None
    arrays = np.array(points), np.array(measurements), np.array(is_case)
    for array in arrays:
        array.flags.writeable = False
    return Earlier(study, *arrays)


def _shared_parameters(problem: Problem, kept: list[KeptRecord]) -> dict[str, str]:
    """The earlier study's spelling of each parameter that it shares, by name and kind."""
    spellings = {name.lower(): name for record in kept[:1] for name in record.parameters}
    return {
        parameter.name: theirs
        for parameter in problem.parameters
        if (theirs := spellings.get(parameter.name.lower()))
        and any(accepts(parameter, record.parameters.get(theirs)) for record in kept)
    }


def _unit_row(problem: Problem, shared: dict[str, str], given: Point) -> tuple[list[float], bool]:
    row: list[float] = []
    is_inside = True
    point = {name: given[theirs] for name, theirs in shared.items() if theirs in given}
    if all(name in point for name in problem.relations.selectors):
        point = problem.relations.at_rest(point)  # the earlier study may have rested them elsewhere
    for parameter in problem.parameters:
        value = point.get(parameter.name)
        if value is None or not accepts(parameter, value):
            row += [math.nan] * len(axes_of(parameter))
            is_inside &= parameter.name not in shared
        elif isinstance(parameter, Composite):
            row += parameter.to_units(value)
        else:
            row.append(parameter.to_unit(value))
            is_inside &= is_categorical(parameter) or _is_near_a_level(parameter, number(value))
    return row, is_inside


def _is_near_a_level(parameter: Scalar, value: float) -> bool:
    """Whether `value` is in range, and close enough to a level to count as that level."""
    if isinstance(parameter, Choice):
        low, high = parameter.levels[0], parameter.levels[-1]
    else:
        low, high = parameter.low, parameter.high
    distance = abs(value - number(parameter.from_unit(parameter.to_unit(value))))
    tolerance = _LEVEL_TOLERANCE * min(high - low, abs(value) or math.inf)
    return bool(low <= value <= high and distance <= tolerance)


def _metric_row(problem: Problem, metrics: Metrics, known: set[str]) -> list[float]:
    """A new corner gets the earlier study's cornerless value, or its mean over corners.

    `known` holds all that the study reported. A trial that lacks one of those had it left out.
    """
    by_name = {name.lower(): number(value) for name, value in metrics.items()}
    names = [name.lower() for name in problem.scope.measured]
    means: dict[str, float] = {}
    if not by_name.keys() >= set(names):
        in_corners = defaultdict(list)
        for name, value in by_name.items():
            in_corners[name.partition(".")[2]].append(value)
        means = {name: sum(each) / len(each) for name, each in in_corners.items()}

    def stand_in(name: str) -> float:
        bare = name.partition(".")[2] if problem.corners else name
        is_left_out = bool(problem.corners) and name in known
        return by_name.get(bare, math.nan if is_left_out else means.get(bare, math.nan))

    return [by_name[name] if name in by_name else stand_in(name) for name in names]
