"""The interface of a method, and one call of it from stored state to stored state."""

import base64
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, NamedTuple

import msgspec
import numpy as np
from numpy.random import Generator

from simscout.problem.goals.statistics import Estimate, SobolIndices
from simscout.problem.problem import Problem
from simscout.problem.trial import FALLBACK, Point
from simscout.server.methods.history import History
from simscout.server.methods.repair import Key, Seed, repair_and_deduplicate, why_none_is_left
from simscout.server.models.cube import Floats, Indices

BACKEND = "simscout.server.models.gp.backend"
"""Of all `libraries` the slowest: TensorFlow and GPflow."""

State = dict[str, Any]
"""Small, plain JSON. It is empty at first, and again after the problem is revised."""


@dataclass(frozen=True)
class Proposal:
    points: Floats
    """Rows of the unit cube, at most as many as were asked for. With no rows, an unchanged state
    means "wait for results" and a changed one "call again"."""
    state: State
    origin: str = ""
    """Shown on the trials, if it says more than the method's name: a stage, or a fallback."""
    done: str = ""
    """Why the method has nothing more to propose, if it has not."""
    estimates: dict[str, float] = field(default_factory=dict)
    """Running figures to show with the study, such as a map's error."""
    suspects_noise: bool = False
    """Asks for a repeat now, while there is budget left to confirm a design despite noise."""
    runs: Sequence["RunRequest"] = ()
    """Only if `History.runs` is set. A new point that has none here gets all its runs."""
    samples: Sequence["SampleRequest"] = ()
    """In place of `runs`, in a sampled study."""
    test: int | None = None
    """In a sampled study, the row of a design to test on fresh samples."""


class RunRequest(NamedTuple):
    """A run, with all its replicates. The server adds any that its bench's `only_if` reads."""

    trial: int
    """A row of the History. The rows after the last stand for the proposal's points."""
    bench: int
    corner: int
    fidelity: int


class SampleRequest(NamedTuple):
    """A sample, in each bench that the goal needs."""

    trial: int
    """As in `RunRequest`."""
    corners: Sequence[int]
    draw: int
    """The number of a random sample, or 0 for the one at `scores`."""
    scores: Sequence[float] = ()


class Method(msgspec.Struct, frozen=True, kw_only=True):
    """A subclass's fields are its options in the study file's [method] table."""

    state_version: ClassVar[int] = 1
    """Raise it when the state's form changes. Stored state of another version starts afresh."""
    recalls_only_cases: ClassVar[bool] = False
    """Whether `History.earlier` may leave out the trials that are no cases, which loads faster."""

    def check(self, problem: Problem) -> None:
        """Raise SpecError, when the study is created, for what this method cannot do."""

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        """Choose up to `count` points, using no randomness but `rng` and no memory but `state`."""
        raise NotImplementedError

    def chooses_runs(self, problem: Problem) -> bool:
        """Whether it can leave out runs. If the workers lease runs, it then gets `History.runs`.

        `count` is then how many runs are wanted. It is called even once `History.remaining` is 0,
        to finish the designs that it has, until it is done or proposes nothing.
        """
        return False

    def is_heavy(self, state: State) -> bool:
        """Whether the next proposal fits a model, and so belongs in a proposer process."""
        return False

    def libraries(self, problem: Problem) -> tuple[str, ...]:
        """Slow modules that heavy proposals import. A proposer loads them ahead of time."""
        return ()

    def server_libraries(self, problem: Problem) -> tuple[str, ...]:
        """Slow modules that light proposals import, for the server to load off its event loop."""
        return ()

    def statistics(
        self, problem: Problem, state: State
    ) -> dict[str, dict[str, Estimate | SobolIndices]]:
        """As `Progress.statistics`, for a method that keeps them in its state."""
        return {}

    def lags(self, state: State, results: int) -> bool:
        """Whether `statistics` have yet to take in all the measured and failed trials.

        Before such a study ends, the method is called with a `count` of 0 until they have.
        """
        return False


def no_points(history: History) -> Floats:
    return np.empty((0, history.cube.dimension))


def pack(array: Floats) -> dict[str, Any]:
    """An array in a form that state can hold, bit for bit."""
    data = base64.b64encode(array.astype("<f8").tobytes()).decode()
    return {"shape": list(array.shape), "data": data}


def unpack(packed: dict[str, Any]) -> Floats:
    data = np.frombuffer(base64.b64decode(packed["data"]), dtype="<f8")
    return data.reshape(packed["shape"]).astype(np.float64)


class Staged(Method, frozen=True, kw_only=True):
    """Methods run one after another. Each runs until it is done, and the last ends the study."""

    def stages(self, problem: Problem) -> dict[str, Method]:
        """The stages in order, under the names that their trials show."""
        raise NotImplementedError

    def check(self, problem: Problem) -> None:
        for stage in self.stages(problem).values():
            stage.check(problem)

    def libraries(self, problem: Problem) -> tuple[str, ...]:
        stages = self.stages(problem).values()
        return tuple(library for stage in stages for library in stage.libraries(problem))

    def server_libraries(self, problem: Problem) -> tuple[str, ...]:
        stages = self.stages(problem).values()
        return tuple(library for stage in stages for library in stage.server_libraries(problem))

    def is_heavy(self, state: State) -> bool:
        return bool(state.get("heavy"))

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        stages = list(self.stages(history.problem).items())

        def at(index: int, inner: State) -> State:
            return {"stage": index, "inner": inner, "heavy": stages[index][1].is_heavy(inner)}

        if not state:
            return Proposal(no_points(history), at(0, {}))
        index = state["stage"]
        name, stage = stages[index]
        proposal = stage.propose(history, state["inner"], count, rng)
        proposal = replace(proposal, origin=proposal.origin or name)
        if proposal.done and index + 1 < len(stages):
            return replace(proposal, state=at(index + 1, {}), done="")
        return replace(proposal, state=at(index, proposal.state))


def arrivals(history: History, bookmark: State) -> tuple[Indices, State]:
    """The rows that have finished since `bookmark`, and the bookmark that follows them.

    An empty bookmark stands before the first row.
    """
    unseen = np.arange(bookmark.get("rows", 0), len(history))
    rows = np.concatenate([np.array(bookmark.get("pending", []), dtype=np.intp), unseen])
    pending = history.pending[rows]
    return rows[~pending], {"rows": len(history), "pending": rows[pending].tolist()}


class Memory(msgspec.Struct, frozen=True):
    """All that a study keeps of its method between proposals."""

    version: int = 0
    state: State = {}
    done: str = ""
    estimates: dict[str, float] = {}
    suspects_noise: bool = False
    ended: str = ""
    """Why nothing more could run when the study had spent `ended_at`."""
    ended_at: list[int] = []
    has_ended_for_runs: bool = False
    """False if a worker of whole trials found that. One that leases runs may find more to do."""


class Step(msgspec.Struct, frozen=True):
    """One turn of the proposal loop. Its call and its repair can be sent to a proposer process."""

    method: Method
    history: History
    memory: Memory
    count: int
    number: int

    @property
    def state(self) -> State:
        return self.memory.state if self.memory.version == self.method.state_version else {}

    def __call__(self) -> Proposal:
        proposal = self.method.propose(self.history, self.state, self.count, self._rng("method"))
        count, dimension = proposal.points.shape
        if count > self.count or dimension != self.history.cube.dimension:
            raise ValueError(f"it proposed {count} points of {dimension} values")
        if not np.isfinite(proposal.points).all():
            raise ValueError("it proposed a point that is not finite")
        plan, rows = self.history.problem.plan, len(self.history) + count
        sizes = rows, len(plan.benches), len(plan.corners), len(plan.fidelities)
        if not all(0 <= i < n for run in proposal.runs for i, n in zip(run, sizes, strict=True)):
            raise ValueError("it proposed a run that the study does not have")
        return proposal

    def fallback(self, cause: str) -> Proposal:
        """A random point stands in, so a proposal that fails costs one proposal."""
        cube = self.history.cube
        point = cube.from_uniform(self._rng("fallback").random((1, cube.dimension)))
        origin = f"{FALLBACK} random, because the method failed: {cause[:300]}"
        return Proposal(point, self.state, origin)

    def waits(self, proposal: Proposal) -> bool:
        """Whether the method wants results first. Such a step is not counted."""
        asks_for_runs = proposal.runs or proposal.samples or proposal.test is not None
        is_empty = not len(proposal.points) and not asks_for_runs and not proposal.done
        return is_empty and self.memory_after(proposal, []).state == self.state

    def repair_job(self, proposal: Proposal, taken: Collection[Key]) -> partial[list[Point]]:
        problem = self.history.problem
        return partial(repair_and_deduplicate, problem, proposal.points, taken, self._seed("gate"))

    def memory_after(self, proposal: Proposal, repaired: list[Point]) -> Memory:
        """Through JSON and back, so that every call is as if the server had restarted."""
        is_short = len(repaired) < len(proposal.points)
        done = why_none_is_left(self.history.problem) if is_short else proposal.done
        done = done or self.memory.done
        estimates = proposal.estimates or self.memory.estimates
        memory = Memory(
            self.method.state_version, proposal.state, done, estimates, proposal.suspects_noise
        )
        return msgspec.json.decode(msgspec.json.encode(memory), type=Memory)

    def _rng(self, purpose: str) -> Generator:
        return np.random.default_rng(self._seed(purpose))

    def _seed(self, purpose: str) -> Seed:
        words = [self.history.problem.table["seed"], self.number, *purpose.encode()]
        # NumPy reads both alike, but converts a list one number at a time.
        return np.array(words, dtype=np.uint32) if max(words) < 2**32 else words
