"""Design for yield, by Bayesian optimisation on statistical corners.

1. References (`moments`): the first design that works, and from time to time the best, get enough
   samples to show how each quantity depends on the random inputs.
2. Statistical corners: any other design is run only at the nominal point and at the most probable
   failure points of the latest reference, in the corners that were worst. This decouples
   reliability from optimisation, as in sequential optimisation and reliability assessment. Over
   seeds, or where the dependence is far from linear, a few common random samples serve instead.
3. Search (`equivalent`): the means and deviations that follow make a deterministic problem, for
   `BayesianOptimization`.
4. Tests (`search`): while the budgets still allow a second attempt, the server tests the best
   design on fresh samples. One that fails becomes a reference, and the search aims further inside.
"""

from numpy.random import Generator

from simscout.problem.problem import Problem
from simscout.server.methods.history import History
from simscout.server.methods.method import BACKEND, Method, Proposal, State


class RobustOptimization(Method, frozen=True, kw_only=True):
    """Searches for the best design whose statistics meet their bounds."""

    def chooses_runs(self, problem: Problem) -> bool:
        return True

    def is_heavy(self, state: State) -> bool:
        return True

    def libraries(self, problem: Problem) -> tuple[str, ...]:
        return BACKEND, f"{__package__}.search"

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        from simscout.server.methods.robust.search import Search  # it loads SciPy

        return Search(history, state).propose(count, rng)
