"""The default method, which picks by the study's goal."""

from dataclasses import replace
from typing import ClassVar

from numpy.random import Generator

from simscout.problem.errors import SpecError
from simscout.problem.problem import Problem
from simscout.problem.space.scalars import Bits
from simscout.server.methods.bayesopt.fidelity import MultiFidelity
from simscout.server.methods.bayesopt.method import BayesianOptimization
from simscout.server.methods.calibration.method import Calibration, suits
from simscout.server.methods.history import History
from simscout.server.methods.mapping.look_ahead import LookAhead
from simscout.server.methods.mapping.sampler import StopError
from simscout.server.methods.method import Method, Proposal, Staged, State, no_points
from simscout.server.methods.nsga2.method import Nsga2
from simscout.server.methods.robust.method import RobustOptimization
from simscout.server.methods.space_filling import Sobol, Start
from simscout.server.methods.structure.method import StructureSearch

_MAX_BITS = 200
"""The cost of Bayesian optimisation grows with the cube of its axes."""


class Auto(Staged, frozen=True, kw_only=True):
    """The user's own design first, then the method that suits the goal."""

    stop_error: StopError | None = None
    state_version: ClassVar[int] = 2

    def check(self, problem: Problem) -> None:
        if self.stop_error and not problem.map:
            raise SpecError("method.stop_error: only a map has an error. Add `map`, or remove it.")
        super().check(problem)

    def chooses_runs(self, problem: Problem) -> bool:
        return any(stage.chooses_runs(problem) for stage in self.stages(problem).values())

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        problem = history.problem
        if history.curves is None or problem.fits or not suits(problem):
            return super().propose(history, state, count, rng)
        # Only a result shows that the objective is a distance between curves.
        if history.runs is not None:  # the count is then of runs, and each design gets all
            size = problem.plan.size
            count = int(min(-(-count // size), history.remaining, history.runs_left / size))
        if not count:
            return Proposal(no_points(history), state)
        proposal = Calibration().propose(history, state.get("calibration", {}), count, rng)
        state = state | {"stage": 1, "inner": {}, "heavy": True, "calibration": proposal.state}
        return replace(proposal, state=state, origin="calibration")

    def stages(self, problem: Problem) -> dict[str, Method]:
        if problem.map:
            return {"start": Start(), **LookAhead(stop_error=self.stop_error).stages(problem)}
        if problem.is_sampled:
            return {"optimizer": RobustOptimization()}
        if problem.fits and suits(problem):
            return {"start": Start(), "calibration": Calibration()}
        is_searched = problem.objectives or any(limit.needs_simulation for limit in problem.limits)
        if is_searched and problem.networks:
            return {
                "structure": StructureSearch(tuner=BayesianOptimization(), tuner_name="optimizer")
            }
        bits = sum(len(p.axes) for p in problem.parameters if isinstance(p, Bits))
        if is_searched and bits > _MAX_BITS:
            return {"start": Start(), "nsga2": Nsga2()}
        if is_searched and len(problem.plan.fidelities) > 1:
            return {"start": Start(), "optimizer": MultiFidelity(optimizer=BayesianOptimization())}
        if is_searched:
            return {"start": Start(), "optimizer": BayesianOptimization()}
        return {"start": Start(), "sobol": Sobol()}
