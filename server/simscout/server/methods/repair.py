"""Repair and deduplication, between a method's proposals and new trials.

A point is rounded to its steps. If it is taken, or breaks a requirement on parameters, it moves
to a nearby point that is free and allowed. Where few points are allowed, solvers find that one.
"""

import heapq
import itertools
import math
from collections.abc import Callable, Collection, Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from simscout.problem.errors import SpecError
from simscout.problem.goals.goals import number
from simscout.problem.problem import Problem
from simscout.problem.space.parameters import Composite, Continuous
from simscout.problem.trial import Point, Value
from simscout.server.models.cube import Cube, Floats, reflect
from simscout.server.models.region.region import Region, region_of

Key = tuple[Value, ...]
Seed = list[int] | NDArray[np.uint32]

_RADII = np.geomspace(1e-3, 1, 13)
_TRIES_PER_RADIUS = 16
_STEPS_PER_RADIUS = 4
_TRIES_ANYWHERE = 1000
_DESCENT_STEPS = 4000
_MAX_ENUMERATED = 1_000_000


class LongSearchError(Exception):
    """A repair would take more tries than it was given, or a solver."""


def key_of(problem: Problem, point: Point) -> Key:
    """The same for designs that differ only in inactive parameters."""
    point = problem.relations.without_inactive(point)
    return tuple(map(point.get, problem.chosen_names, itertools.repeat("")))


def repair_and_deduplicate(
    problem: Problem,
    rows: Floats,
    taken: Collection[Key],
    rng: Generator | Seed,
    tries: float = math.inf,
) -> list[Point]:
    """A new, allowed point for each row. Fewer come back only when the space has no more."""
    cube = Cube(problem)
    if problem.only_estimates:  # each sample has its own seed, and moving one would bias them
        return list(map(cube.to_point, rows))
    repaired: dict[Key, Point] = {}

    def generator() -> Generator:  # most points need none
        nonlocal rng
        return (rng := np.random.default_rng(rng))

    for row in rows:
        for point in _candidates(cube, row, taken, generator, may_solve=math.isinf(tries)):
            if (tries := tries - 1) < 0:
                raise LongSearchError
            key = key_of(problem, point)
            if key not in taken and key not in repaired and problem.allows(point):
                repaired[key] = point
                break
        else:
            break
    return list(repaired.values())


def allowed_near(problem: Problem, point: Point) -> Point:
    """An allowed point near `point`, which is the same in every call."""
    rows = np.array([Cube(problem).to_row(point)])
    if not (repaired := repair_and_deduplicate(problem, rows, (), [0])):
        raise SpecError(f"{why_none_is_left(problem)}. Ease these rules, or widen the ranges.")
    return repaired[0]


def why_none_is_left(problem: Problem) -> str:
    """What to tell the user when `repair_and_deduplicate` comes back short."""
    texts = [
        requirement.text
        for requirement in problem.requirements
        if not all(limit.needs_simulation for limit in requirement.limits)
    ]
    texts += [
        f"the formula of {name}"
        for name in problem.relations.formulas
        if not texts and _is_endless(problem)
    ]
    if not texts and problem.networks:
        return "no network was found that has not been tried"
    if not texts:
        return "every point of the space has been tried"
    return f"no new point was found that meets {'; '.join(texts)}"


def _is_endless(problem: Problem) -> bool:
    return any(isinstance(parameter, Continuous) for parameter in problem.parameters)


def _candidates(
    cube: Cube,
    row: Floats,
    taken: Collection[Key],
    generator: Callable[[], Generator],
    may_solve: bool,
) -> Iterator[Point]:
    """The row itself, then points ever farther from it, then all that a discrete space has."""
    yield cube.to_point(row)
    row, rng = np.clip(row, 0, 1), generator()
    if (region := region_of(cube.problem)).is_thin:
        if not may_solve:
            raise LongSearchError
        yield from map(cube.to_point, _near_in(region, row, rng))
        if (every := region.every_row(_MAX_ENUMERATED, rng)) is not None:
            yield from map(cube.to_point, every)
            return
        yield from map(cube.to_point, _near_taken(cube, region, row, taken, rng))
    if any(isinstance(parameter, Composite) for parameter in cube.problem.parameters):
        yield from _redraw(cube, row, rng)
    for radius in _RADII:
        for moved in row + radius * rng.normal(size=(_TRIES_PER_RADIUS, len(row))):
            yield cube.to_point(reflect(moved))
    discrete = [axis for axis in cube.axes if not isinstance(axis, Continuous)]
    size = math.prod(p.size for p in discrete) if len(discrete) == len(row) else math.inf
    if size > 2 * _DESCENT_STEPS:
        yield from _descend(cube, row, rng)
        yield from _descend(cube, rng.random(len(row)), rng)
    if size <= _MAX_ENUMERATED:
        levels = [
            [p.to_unit(p.level(index)) for index in rng.permutation(p.size).tolist()]
            for p in discrete
        ]
        for units in itertools.product(*levels):
            yield cube.to_point(np.array(units))


def _near_in(region: Region, row: Floats, rng: Generator) -> Iterator[Floats]:
    """The nearest allowed row, then walks from it, then rows from all over the region."""
    yield (nearest := region.nearest(row, rng))
    starts = rows = np.tile(nearest, (_TRIES_PER_RADIUS, 1))
    for radius in _RADII:
        rows = region.neighbours(rows, _STEPS_PER_RADIUS, rng)
        others = reflect(starts + radius * rng.normal(size=starts.shape))
        yield from np.where(region.is_tied, rows, others)
    rows = region.typical(rng.random((_TRIES_ANYWHERE, len(row))), rng)
    for _ in range(4):
        yield from (rows := region.neighbours(rows, _STEPS_PER_RADIUS, rng))


def _near_taken(
    cube: Cube, region: Region, row: Floats, taken: Collection[Key], rng: Generator
) -> Iterator[Floats]:
    """An earlier trial, such as the user's own design, may meet rules that no solver can."""
    names, middle = [parameter.name for parameter in cube.problem.parameters], cube.problem.middle
    for key in heapq.nsmallest(_TRIES_ANYWHERE, taken, key=repr):
        point = middle | {name: x for name, x in zip(names, key, strict=True) if x != ""}
        if cube.problem.admits(point):
            others = np.vstack([row, rng.random((_TRIES_PER_RADIUS, len(row)))])
            yield from np.where(region.is_tied, cube.to_row(point), others)


def _redraw(cube: Cube, row: Floats, rng: Generator) -> Iterator[Point]:
    """Draw a few axes afresh, since a small step along all of them changes no bit and no node."""
    for axes in (1, 2, 4, 8):
        for _ in range(_TRIES_PER_RADIUS):
            moved = row.copy()
            moved[rng.integers(len(row), size=axes)] = rng.random(axes)
            yield cube.to_point(moved)


def _descend(cube: Cube, row: Floats, rng: Generator) -> Iterator[Point]:
    """Walk down the violation of the limits on parameters, to find even a tiny allowed region."""
    problem = cube.problem
    limits = [limit for limit in problem.limits if not limit.needs_simulation]
    least = math.inf
    for _ in range(_DESCENT_STEPS):
        moved = np.clip(row + 10 ** rng.uniform(-6, 0) * rng.normal(size=len(row)), 0, 1)
        point = cube.to_point(moved)
        yield point
        values = problem.scope.values(point, {})
        violation = sum(each.violation(number(each.quantity.evaluate(values))) for each in limits)
        if violation <= least:
            row, least = moved, violation
