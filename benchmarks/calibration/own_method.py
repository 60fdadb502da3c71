"""`auto` on a fit, by the server's own steps."""

from collections.abc import Callable

from benchmarks.calibration.cases import Case, Floats
from benchmarks.calibration.runs import Referee
from harness.driver import Driver
from simscout.problem.flattening import flatten


def driver_for(case: Case, start: Floats, seed: int, budget: int) -> Driver:
    parameters = {
        name: {"low": float(low), "high": float(high), "log": log}
        for name, (low, high, log) in case.ranges.items()
    }
    fit = {"values": case.data.tolist()}
    fit |= {} if case.sigma is None else {"sigma": case.sigma.tolist()}
    table = {"parameters": parameters, "fit": {"curve": fit}, "seed": seed, "budget": budget}
    return Driver(table, start=dict(zip(parameters, case.values(start), strict=True)))


def run(driver: Driver, simulate: Callable[[list[float]], Floats], workers: int = 1) -> Driver:
    return driver.run(lambda **point: flatten({"curve": simulate([*point.values()])}), workers)


def auto(referee: Referee, start: Floats, seed: int) -> None:
    run(driver_for(referee.case, start, seed, referee.case.budget), referee.simulate)
