"""Exploration with a robust random cut forest: step outward from the edge of what is known.

After "Systematic design space exploration by learning the explored space using Machine
Learning", section IV. Each round ranks the known points by displacement, and draws one new point
in the epsilon-ball of each of the highest.
"""

from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta
from numpy.random import Generator

from simscout.problem.errors import SpecError, choices
from simscout.problem.problem import Problem
from simscout.problem.space.parameters import Scalar, is_categorical, read_value
from simscout.server.methods.history import History
from simscout.server.methods.method import Method, Proposal, State, pack, unpack
from simscout.server.methods.space_filling import first_allowed, uniformly_allowed
from simscout.server.models.cube import Cube, Floats, reflect

_DRAWS_PER_BALL = 32


class Rrcf(Method, frozen=True, kw_only=True):
    """Grows the explored region outward, in steps of at most epsilon from its periphery."""

    epsilon: Annotated[
        float, Meta(gt=0, le=1, description="The balls' radius, as a share of each range.")
    ] = 0.1
    batch: Annotated[int, Meta(ge=1, le=10_000, description="Points in a round.")] = 20
    warm_up: Annotated[
        int, Meta(ge=1, description="Random points before the first round. Earlier trials count.")
    ] = 20
    region: Annotated[
        dict[str, list[Any]],
        Meta(description="Where to warm up, as name = [low, high]; by default everywhere."),
    ] = {}
    score: Annotated[
        Literal["codisp", "disp"], Meta(description="Collusive displacement, or the plain one.")
    ] = "codisp"
    trees: Annotated[int, Meta(ge=1, le=1000, description="Trees in the forest.")] = 8
    memory: Annotated[
        int, Meta(ge=2, description="The most peripheral points that the next forest is grown on.")
    ] = 512

    def check(self, problem: Problem) -> None:
        self._warm_up_box(problem)

    def is_heavy(self, state: State) -> bool:
        return "kept" in state and not state["waiting"]["shape"][0]

    def libraries(self, problem: Problem) -> tuple[str, ...]:
        return ("simscout.server.models.forest",)

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        cube = history.cube
        if not state:
            low, high = self._warm_up_box(history.problem)
            count = max(min(count, self.warm_up - len(history)), 0)
            draw = (
                partial(first_allowed, cube) if self.region else partial(uniformly_allowed, history)
            )
            points = draw(count, lambda n: rng.uniform(low, high, (n, len(low))))
            if len(history) + count >= self.warm_up:
                state = {"kept": [], "seen": 0, "waiting": pack(points[:0])}
            return Proposal(points, state, origin="rrcf warm-up")
        if self.is_heavy(state):
            state = self._next_round(history, state, rng)
        waiting = unpack(state["waiting"])
        return Proposal(waiting[:count], state | {"waiting": pack(waiting[count:])})

    def _next_round(self, history: History, state: State, rng: Generator) -> State:
        from simscout.server.models.forest import displacements

        # A forest on every point would cost more each round, so interior points are dropped.
        rows = np.array([*state["kept"], *range(state["seen"], len(history))])
        most = 2 * self.memory + self.batch
        if len(rows) > most:  # only where the study brings many trials from another method
            rows = rng.choice(rows, most, replace=False)
        features = history.cube.features(history.points[rows])
        scores = displacements(features, self.trees, self.score == "codisp", rng)
        ranked = rows[np.argsort(-scores, kind="stable")]
        # A run that failed is at the edge of what is known too, but no place to step from.
        working = ranked[~history.failed[ranked]]
        centres = history.points[np.resize(working if len(working) else ranked, self.batch)]
        points = np.array([self._in_ball(history.cube, centre, rng) for centre in centres])
        return {
            "kept": ranked[: self.memory].tolist(),
            "seen": len(history),
            "waiting": pack(points),
        }

    def _in_ball(self, cube: Cube, centre: Floats, rng: Generator) -> Floats:
        """A uniform point in the part of the ball that ranges and requirements allow."""
        directions = rng.normal(size=(_DRAWS_PER_BALL, len(centre)))
        lengths = self.epsilon * rng.random((_DRAWS_PER_BALL, 1)) ** (1 / len(centre))
        draws = centre + lengths * directions / np.linalg.norm(directions, axis=1, keepdims=True)
        inside = ((draws >= 0) & (draws <= 1)).all(axis=1)
        # In a corner of many dimensions no draw is inside, so the rest are reflected.
        draws = reflect(draws[np.argsort(~inside, kind="stable")])
        # No small step reaches another category or a far level, so they change by chance.
        for axis, parameter in enumerate(cube.axes):
            if parameter.size and (cube.categorical[axis] or parameter.size * self.epsilon < 1):
                jumps = rng.random(len(draws)) < self.epsilon
                step = 1 if cube.categorical[axis] else 1 / parameter.size
                moved = centre[axis] + step * rng.uniform(-1, 1, len(draws))
                draws[:, axis] = np.where(jumps, reflect(moved), centre[axis])
        point: Floats = next((draw for draw in draws if cube.allows(draw[None])[0]), draws[0])
        return point

    def _warm_up_box(self, problem: Problem) -> tuple[Floats, Floats]:
        columns = Cube(problem).columns
        axes = {p.name.lower(): (columns[p.name], p) for p in problem.parameters}
        box = np.array([[0.0, 1.0]] * len(problem.axes))
        for name, ends in self.region.items():
            key = f"method.region.{name}"
            if name.lower() not in axes:
                names = (parameter.name for parameter in problem.parameters)
                raise SpecError(f"{key}: there is no such parameter. {choices(name, names)}")
            axis, parameter = axes[name.lower()]
            if len(ends) != 2 or not isinstance(parameter, Scalar) or is_categorical(parameter):
                raise SpecError(f"{key}: expected [low, high], for a parameter with an order.")
            box[axis] = sorted(parameter.to_unit(read_value(parameter, end, key)) for end in ends)
        return box[:, 0], box[:, 1]
