"""What all mapping methods share (the paper's figure 2): an initial design, then fit and choose."""

from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

import numpy as np
from msgspec import Meta
from numpy.random import Generator

from simscout.problem.errors import SpecError
from simscout.problem.problem import Problem
from simscout.server.methods.history import History
from simscout.server.methods.mapping.candidates import (
    Candidates,
    draw_candidates,
    fill_gaps,
    nearest,
)
from simscout.server.methods.method import (
    BACKEND,
    Method,
    Proposal,
    Staged,
    State,
    no_points,
    pack,
    unpack,
)
from simscout.server.methods.space_filling import QMC, LatinHypercube
from simscout.server.models.classifiers import ClassifierKind
from simscout.server.models.cube import Floats
from simscout.server.models.gp.prior import Prior

if TYPE_CHECKING:
    from simscout.server.methods.mapping.fitting import FittedMap

Design = Literal["lhs", "cvt"]
ClassifierName = Annotated[ClassifierKind, Meta(description="The classifier that draws the map.")]
DesignName = Annotated[
    Design, Meta(description="The first design: a Latin hypercube, or centroidal Voronoi.")
]
StopError = Annotated[
    float, Meta(gt=0, lt=1, description="End a map once its estimated error is this share or less.")
]

_CANDIDATES = 2048
_LARGEST_BATCH = 32
_CONFIRMATIONS = 5
"""The estimate must stay low while this many more labels come in."""

_SAMPLES_PER_CELL = 100
_MAX_SAMPLES = 20_000
_LLOYD_STEPS = 20


class Sampler(Staged, frozen=True, kw_only=True):
    """A subclass gives the acquisition rule, in `choose`."""

    classifier: ClassifierName = "gp"
    design: DesignName = "lhs"
    initial: (
        Annotated[int, Meta(ge=1, le=10_000, description="The first design's size.")] | None
    ) = None
    stop_error: StopError | None = None

    label_prior: ClassVar[Prior] = Prior()
    value_prior: ClassVar[Prior | None] = None
    """If given, a threshold may be mapped by regression on its value."""

    def choose(self, fitted: "FittedMap", count: int, rng: Generator) -> Floats:
        """Up to `count` rows of the unit cube. The largest gaps make up for any fewer."""
        raise NotImplementedError

    def fit(self, candidates: Candidates, warm: dict[str, Floats]) -> "FittedMap | None":
        from simscout.server.methods.mapping.fitting import fit_map  # it imports TensorFlow

        return fit_map(candidates, self.classifier, self.label_prior, self.value_prior, warm)

    def initial_size(self, problem: Problem) -> int:
        """A fifth of the budget, as in the paper's second case, within limits."""
        return max(5, min(problem.budget // 5, 10 * len(problem.axes)))

    def check(self, problem: Problem) -> None:
        if problem.map is None:
            raise SpecError(
                f"method: {problem.table['method']['name']} learns a map, and the study has none. "
                'Add one, as in map = "gain >= 20", or use "auto".'
            )

    def stages(self, problem: Problem) -> dict[str, Method]:
        first = InitialDesign(design=self.design, points=self.initial or self.initial_size(problem))
        return {"first design": first, "refinement": _Refinement(sampler=self)}


class _Refinement(Method, frozen=True, kw_only=True):
    sampler: Sampler

    def is_heavy(self, state: State) -> bool:
        return True

    def libraries(self, problem: Problem) -> tuple[str, ...]:
        return BACKEND, *QMC, "simscout.server.methods.mapping.fitting"

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        candidates = draw_candidates(history, _CANDIDATES, rng)
        # Classes are numbered by row, so a late result can renumber them.
        classes = [str(name) for name in history.classes]
        warm = state["warm"] if state.get("classes") == classes else {}
        fitted = self.sampler.fit(candidates, {name: unpack(warm[name]) for name in warm})
        warm = {name: pack(array) for name, array in fitted.gp.fit_state.items()} if fitted else {}
        new_state: State = {"classes": classes, "warm": warm}
        estimates = {}
        if fitted and history.has_boundary:
            estimates = {"error": fitted.error, "boundary_error": fitted.boundary_error}
            if self.sampler.stop_error and fitted.error <= self.sampler.stop_error:
                new_state["low_since"] = state.get("low_since", len(candidates.labelled))
                if len(candidates.labelled) >= new_state["low_since"] + _CONFIRMATIONS:
                    done = f"the map's estimated error is down to {fitted.error:.2%}"
                    return Proposal(no_points(history), new_state, done=done, estimates=estimates)

        count = min(count, _LARGEST_BATCH)
        points = no_points(history)
        origin = "" if history.has_boundary else "looking for a second class"
        may_stop = estimates and self.sampler.stop_error
        if fitted and may_stop and candidates.unseen > fitted.boundary_error:
            origin = "looking for unseen regions"  # refining alone would never reach the stop
        elif fitted:
            points = self.sampler.choose(fitted, count, rng)
        if len(points) < count:
            points = np.vstack([points, fill_gaps(candidates, count - len(points), points)])
        if not len(points):  # every candidate is taken, so repair finds what is left
            points = rng.random((count, history.cube.dimension))
        return Proposal(points, new_state, origin, estimates=estimates)


class InitialDesign(Method, frozen=True, kw_only=True):
    """Fills the study up to `points` trials, so earlier results shorten or replace it."""

    design: Design
    points: int

    def server_libraries(self, problem: Problem) -> tuple[str, ...]:
        return QMC if self.design == "lhs" else ("scipy.spatial",)

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        size = state.get("size", min(self.points - len(history), history.remaining))
        if size <= 0:
            return Proposal(no_points(history), {}, done="there are enough trials")
        if self.design == "lhs":
            return LatinHypercube(points=size).propose(history, state, count, rng)
        state = state or {"seed": int(rng.integers(2**63)), "size": size, "next": 0}
        design = centroidal_voronoi(history.cube.dimension, size, state["seed"])
        points = design[state["next"] : state["next"] + count]
        state = state | {"next": state["next"] + len(points)}
        points = history.cube.from_uniform(points)
        return Proposal(points, state, done="the design is complete" * (state["next"] == size))


@lru_cache(maxsize=16)
def centroidal_voronoi(dimension: int, size: int, seed: int) -> Floats:
    """Points that are the centroids of their own Voronoi cells, by Lloyd's iteration."""
    count = max(min(_SAMPLES_PER_CELL * size, _MAX_SAMPLES), size)
    sample = np.random.default_rng(seed).random((count, dimension))
    points = sample[:size]
    for _ in range(_LLOYD_STEPS):
        cells = nearest(sample, points)[1]
        sums = points.copy()  # each point counts in its own cell, so that none is empty
        np.add.at(sums, cells, sample)
        points = sums / (1 + np.bincount(cells, minlength=size))[:, None]
    return points
