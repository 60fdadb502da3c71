"""The optimiser as a method. docs/methods/auto.md describes it."""

from numpy.random import Generator

from simscout.problem.problem import Problem
from simscout.server.methods.history import History
from simscout.server.methods.method import BACKEND, Method, Proposal, State, no_points
from simscout.server.methods.optimizer.opening import needs_opening, opening


class Optimizer(Method, frozen=True, kw_only=True):
    """Models each metric with a Gaussian process, and searches near the best design."""

    def is_heavy(self, state: State) -> bool:
        return bool(state)

    def libraries(self, problem: Problem) -> tuple[str, ...]:
        return BACKEND, "simscout.server.methods.optimizer.proposing"

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        if state:
            from simscout.server.methods.optimizer.proposing import propose

            return propose(history, state, count, rng)
        if needs_opening(history) and not history.earlier:
            return Proposal(opening(history, count, rng), state)
        return Proposal(no_points(history), {"course": {}})
