"""The case-injected GA of Louis, "Genetic Learning for Combinational Logic Design" (2003)."""

import math
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.random import Generator

from simscout.problem.problem import Problem
from simscout.server.methods.arrivals import arrivals
from simscout.server.methods.cigar.breeding import Breeding
from simscout.server.methods.cigar.injection import Cases, Strategy
from simscout.server.methods.history import History
from simscout.server.methods.method import Method, Proposal, State
from simscout.server.methods.nsga2.selection import fittest_first, survivors
from simscout.server.methods.nsga2.structures import is_tried
from simscout.server.methods.optimizing import check_goal
from simscout.server.models.cube import Indices


class Cigar(Method, frozen=True, kw_only=True):
    """A genetic algorithm that learns from the earlier studies in its case base."""

    recalls_only_cases = True

    population: Annotated[int, Meta(ge=2, le=100_000, description="Trials in a generation.")] = 30
    crossover: Annotated[
        float, Meta(ge=0, le=1, description="The chance that a child has two parents.")
    ] = 0.95
    mutation: Annotated[
        Annotated[float, Meta(ge=0, le=1)] | None,
        Meta(description="The chance that a gene mutates; by default one gene a child."),
    ] = None
    injection: Annotated[
        float, Meta(ge=0, le=1, description="The share of the population that cases replace.")
    ] = 0.1
    interval: Annotated[
        Annotated[int, Meta(ge=1)] | None,
        Meta(description="Generations between injections; by default log2 of the population."),
    ] = None
    strategy: Annotated[Strategy, Meta(description="Which cases are injected.")] = (
        "probabilistic-closest"
    )
    warm_start: Annotated[
        bool, Meta(description="Inject the newest studies' best designs into the first generation.")
    ] = True

    def check(self, problem: Problem) -> None:
        check_goal(problem)

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        cases = Cases(history)
        state = state or {
            "generation": 0,
            "members": [],
            "seeded": 0,
            "due": self._cases_per_injection if self.warm_start else 0,
            "injected": [],
            "used": cases.tried(),
        }
        # As in nsga2, selection waits for enough results and not for particular trials.
        children, bookmark = arrivals(history, state.get("bookmark", {}))
        if len(children) >= self.population:
            state = state | self._select(history, state, children) | {"bookmark": bookmark}
        members = np.array(state["members"], dtype=np.intp)

        if due := min(state["due"], count):
            points, used = cases.choose(self.strategy, members, state["used"], due, rng)
            state = state | {
                "due": state["due"] - due,
                "injected": [*state["injected"], *range(len(history), len(history) + len(points))],
                "used": used,
            }
            if len(points):
                return Proposal(points, state, origin="cigar: case")
        breeding = Breeding(history, self.crossover, self.mutation)
        if len(members):
            return Proposal(breeding.children(history.points[members], count, rng), state)
        seeds = breeding.seeds()[state["seeded"] :][:count]
        if len(seeds):
            untried = [not is_tried(history.points, seed) for seed in seeds]
            state = state | {"seeded": state["seeded"] + len(seeds)}
            return Proposal(seeds[untried], state, origin="cigar: seed design")
        return Proposal(breeding.founders(count, rng), state)

    @property
    def _cases_per_injection(self) -> int:
        """At least one, unless injection is off, and never so many that the best member goes."""
        number = max(round(self.injection * self.population), 1) if self.injection else 0
        return min(number, self.population - 1)

    def _select(self, history: History, state: State, children: Indices) -> State:
        """CHC selection: the fittest of parents and children, with cases in place of the worst."""
        rows = np.union1d(np.array(state["members"], dtype=np.intp), children)
        cases = fittest_first(history, np.intersect1d(state["injected"], children).astype(np.intp))
        cases = cases[: self._cases_per_injection]
        others = survivors(history, np.setdiff1d(rows, cases), self.population - len(cases))
        generation = state["generation"] + 1
        interval = self.interval or math.ceil(math.log2(self.population))
        return {
            "generation": generation,
            "members": fittest_first(history, np.union1d(others, cases)).tolist(),
            "due": 0 if generation % interval else self._cases_per_injection,
            "injected": [row for row in state["injected"] if history.pending[row]],
        }
