"""The methods by name."""

from simscout.problem.errors import SpecError, choices
from simscout.problem.problem import Problem
from simscout.problem.tables import read_table
from simscout.server.methods.auto import Auto
from simscout.server.methods.cigar import Cigar
from simscout.server.methods.dispatch import Dispatch
from simscout.server.methods.exploration import Rrcf
from simscout.server.methods.mapping.paper_samplers import (
    Edsd,
    Entropy,
    NeighborhoodVoronoi,
    ProbabilityOfFeasibility,
)
from simscout.server.methods.method import Method
from simscout.server.methods.nn_milp.method import NnMilp
from simscout.server.methods.nsga2.method import Nsga2
from simscout.server.methods.space_filling import LatinHypercube, Random, Sobol

METHODS: dict[str, type[Method]] = {
    "auto": Auto,
    "random": Random,
    "sobol": Sobol,
    "lhs": LatinHypercube,
    "rrcf": Rrcf,
    "nsga2": Nsga2,
    "nn-milp": NnMilp,
    "dispatch": Dispatch,
    "cigar": Cigar,
    "pof": ProbabilityOfFeasibility,
    "entropy": Entropy,
    "edsd": Edsd,
    "nv": NeighborhoodVoronoi,
}


def read_method(problem: Problem) -> Method:
    """The problem's method with its options, once it has agreed to the problem."""
    options = dict(problem.table["method"])
    name = options.pop("name")
    if name not in METHODS:
        raise SpecError(f'method.name: there is no method "{name}". {choices(name, METHODS)}')
    method = read_table(METHODS[name], options, "method")
    if problem.only_estimates:
        method = _estimation(method, name)
    method.check(problem)
    return method


def _estimation(method: Method, name: str) -> Method:
    from simscout.server.methods.estimation.method import Estimation  # it loads SciPy

    if isinstance(method, Random | Sobol | LatinHypercube):
        return Estimation(design=method)
    if method != Auto():
        raise SpecError(
            f"method: as given, {name} does not estimate. With no [parameters], use auto, random, "
            "sobol or lhs."
        )
    return Estimation()
