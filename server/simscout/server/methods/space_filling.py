"""Designs that need no results: random points, and Sobol points and Latin hypercubes from SciPy."""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from numpy.random import Generator

from simscout.problem.errors import SpecError
from simscout.problem.problem import Problem
from simscout.server.methods.first_runs import first_runs
from simscout.server.methods.history import History, Status
from simscout.server.methods.method import Method, Proposal, State, no_points
from simscout.server.models.cube import Cube, Floats
from simscout.server.models.region.region import is_thin, region_of

QMC = ("scipy.stats.qmc",)
"""It takes about 0.6 s to import, so only the functions that need it import it."""

_MAX_SKIPPED = 2000
_SOBOL_DIMENSIONS = 21201
_SOBOL_LOCK = threading.Lock()
_MAX_OPTIMIZED_AXES = 1000
"""Beyond these the discrepancy would overflow."""
_MAX_COMPARED = 256
_MAX_WORK = 1_000_000
"""Pairs of points, times axes, times designs compared."""


class Random(Method, frozen=True, kw_only=True):
    """Independent uniform points."""

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        width = history.cube.dimension
        return Proposal(uniformly_allowed(history, count, lambda n: rng.random((n, width))), {})


class Sobol(Method, frozen=True, kw_only=True):
    """A scrambled Sobol sequence, which fills the space evenly wherever it is cut off."""

    points: Annotated[int, Meta(ge=1, description="Stop after this many points.")] | None = None

    def check(self, problem: Problem) -> None:
        if len(problem.axes) > _SOBOL_DIMENSIONS:
            raise SpecError(f"method: sobol ends at {_SOBOL_DIMENSIONS} parameters. Use random.")

    def server_libraries(self, problem: Problem) -> tuple[str, ...]:
        return QMC

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        state = dict(state) or {"scramble": int(rng.integers(2**63)), "next": 0, "given": 0}

        def draw(size: int) -> Floats:
            state["next"] += size
            first = state["next"] - size
            return sobol_points(history.cube.dimension, state["scramble"], first, size)

        if self.points:
            count = min(count, self.points - state["given"])
        points = uniformly_allowed(history, count, draw)
        state["given"] += len(points)
        done = self.points and state["given"] >= self.points
        return Proposal(points, state, done="the design is complete" if done else "")


class LatinHypercube(Method, frozen=True, kw_only=True):
    """A Latin hypercube: each parameter's range is cut into as many slices as there are points."""

    points: (
        Annotated[int, Meta(ge=1, description="The design's size; by default the budget.")] | None
    ) = None
    optimize: Annotated[bool, Meta(description="Arrange the points for a low discrepancy.")] = True

    def server_libraries(self, problem: Problem) -> tuple[str, ...]:
        return QMC

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        if not state or state["next"] == state["size"]:  # a raised budget gets a further design
            size = min(self.points or history.remaining, 1_000_000 // history.cube.dimension + 1)
            state = {"seed": int(rng.integers(2**63)), "size": size, "next": 0}
        design = latin_hypercube(
            history.cube.dimension, state["size"], state["seed"], self.optimize
        )
        points = design[state["next"] : state["next"] + count]
        points = region_of(history.problem).uniform(points, state["seed"], state["next"])
        state = state | {"next": state["next"] + len(points)}
        done = self.points and state["next"] == state["size"]
        points = history.cube.from_uniform(points)
        return Proposal(points, state, done="the design is complete" if done else "")


class Start(Method, frozen=True, kw_only=True):
    """The user's own design, as the first trial of an empty study."""

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        if history.start is None or (history.status != Status.VOID).any():
            return Proposal(no_points(history), {}, done="there is no start to try")
        if not history.remaining:
            return Proposal(no_points(history), {})
        runs = first_runs(history, 1)
        return Proposal(history.start[None], {}, done="the start is handed out", runs=runs)


def uniformly_allowed(history: History, count: int, draw: Callable[[int], Floats]) -> Floats:
    """`draw` covers the whole cube. Its points are rejected, or mapped if most would be."""
    problem = history.problem
    if not count or not is_thin(problem):
        return first_allowed(history.cube, count, draw)
    return region_of(problem).uniform(draw(count), problem.table["seed"], len(history))


def first_allowed(cube: Cube, count: int, draw: Callable[[int], Floats]) -> Floats:
    """Draw until `count` points meet the requirements on parameters, which keeps them uniform."""
    if count > 0 and cube.allows_all:
        return cube.from_uniform(draw(count))
    points = np.empty((0, cube.dimension))
    skipped = 0
    while len(points) < count:
        drawn = cube.from_uniform(draw(count - len(points)))
        is_allowed = cube.allows(drawn)
        if cube.problem.relations.conditions:
            is_allowed &= region_of(cube.problem).holds(drawn)
        # Where the allowed region is tiny, the search in `repair` takes over.
        kept = drawn[is_allowed] if skipped < _MAX_SKIPPED else drawn
        skipped += len(drawn) - len(kept)
        points = np.vstack([points, kept])
    return points


def sobol_points(dimension: int, scramble: int, first: int, count: int) -> Floats:
    """`count` points of one scrambled Sobol sequence, from its point number `first` on."""
    with _SOBOL_LOCK:
        engine = _sobol_engine(dimension, scramble)
        if engine.num_generated > first:
            engine.reset()
        if first > engine.num_generated:
            engine.fast_forward(first - engine.num_generated)
        # SciPy warns if a sequence's first draw is not a power of 2 in size.
        sizes = (1, count - 1) if count > 1 and not first else (count,)
        return np.vstack([engine.random(size) for size in sizes])


@lru_cache(maxsize=64)
def _sobol_engine(dimension: int, scramble: int) -> Any:
    """A cached Sobol engine. A new one would have to skip all the points that a study has used."""
    from scipy.stats import qmc

    return qmc.Sobol(dimension, rng=scramble)


@lru_cache(maxsize=16)
def latin_hypercube(dimension: int, size: int, seed: int, optimize: bool) -> Floats:
    """An optimised one has the ranks of Sobol points, and the least discrepancy of many such.

    SciPy's own `random-cd` takes seconds from 1,000 points on, and is then less even.
    """
    from scipy.stats import qmc

    if not optimize or dimension > _MAX_OPTIMIZED_AXES:
        return np.asarray(qmc.LatinHypercube(dimension, rng=seed).random(size))
    count = int(np.clip(_MAX_WORK // (size**2 * dimension), 1, _MAX_COMPARED))
    run = 1 << (size - 1).bit_length()  # Sobol points are balanced in runs of a power of 2
    points = sobol_points(dimension, seed, 0, count * run).reshape(count, run, dimension)
    ranks = points[:, :size].argsort(axis=1).argsort(axis=1)
    designs = (ranks + np.random.default_rng(seed).random(ranks.shape)) / size
    return np.array(min(designs, key=qmc.discrepancy) if count > 1 else designs[0])
