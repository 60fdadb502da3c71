"""Designs that need no results: random points, Sobol points and Latin hypercubes."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.random import Generator

from simscout.problem.errors import SpecError
from simscout.problem.problem import Problem
from simscout.server.methods.history import History, Status
from simscout.server.methods.hypercube import latin_hypercube
from simscout.server.methods.method import Method, Proposal, State, no_points
from simscout.server.methods.sobol import sobol_points
from simscout.server.models.cube import Cube, Floats

_MOST_SKIPPED = 2000
_SOBOL_DIMENSIONS = 21201


class Random(Method, frozen=True, kw_only=True):
    """Independent uniform points."""

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        cube = history.cube
        return Proposal(first_allowed(cube, count, lambda n: rng.random((n, cube.dimension))), {})


class Sobol(Method, frozen=True, kw_only=True):
    """A scrambled Sobol sequence, which fills the space evenly wherever it is cut off."""

    points: Annotated[int, Meta(ge=1, description="Stop after this many points.")] | None = None

    def check(self, problem: Problem) -> None:
        if len(problem.axes) > _SOBOL_DIMENSIONS:
            raise SpecError(f"method: sobol ends at {_SOBOL_DIMENSIONS} parameters. Use random.")

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        state = dict(state) or {"scramble": int(rng.integers(2**63)), "next": 0, "given": 0}

        def draw(size: int) -> Floats:
            state["next"] += size
            first = state["next"] - size
            return sobol_points(history.cube.dimension, state["scramble"], first, size)

        if self.points:
            count = min(count, self.points - state["given"])
        points = first_allowed(history.cube, count, draw)
        state["given"] += len(points)
        done = self.points and state["given"] >= self.points
        return Proposal(points, state, done="the design is complete" if done else "")


class LatinHypercube(Method, frozen=True, kw_only=True):
    """A Latin hypercube: each parameter's range is cut into as many slices as there are points."""

    points: (
        Annotated[int, Meta(ge=1, description="The design's size; by default the budget.")] | None
    ) = None
    optimize: Annotated[bool, Meta(description="Arrange the points for a low discrepancy.")] = True

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        if not state or state["next"] == state["size"]:  # a raised budget gets a further design
            size = min(self.points or history.remaining, 1_000_000 // history.cube.dimension + 1)
            state = {"seed": int(rng.integers(2**63)), "size": size, "next": 0}
        design = latin_hypercube(
            history.cube.dimension, state["size"], state["seed"], self.optimize
        )
        points = design[state["next"] : state["next"] + count]
        state = state | {"next": state["next"] + len(points)}
        done = self.points and state["next"] == state["size"]
        return Proposal(points, state, done="the design is complete" if done else "")


class Start(Method, frozen=True, kw_only=True):
    """The user's own design, as the first trial of an empty study."""

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        if history.start is None or (history.status != Status.VOID).any():
            return Proposal(no_points(history), {}, done="there is no start to try")
        return Proposal(history.start[None], {}, done="the start is handed out")


def first_allowed(cube: Cube, count: int, draw: Callable[[int], Floats]) -> Floats:
    """Draw until `count` points meet the requirements on parameters, which keeps them uniform."""
    points = np.empty((0, cube.dimension))
    skipped = 0
    while len(points) < count:
        drawn = draw(count - len(points))
        # Where the allowed region is tiny, the gate's search takes over.
        kept = drawn[cube.allows(drawn)] if skipped < _MOST_SKIPPED else drawn
        skipped += len(drawn) - len(kept)
        points = np.vstack([points, kept])
    return points
