"""A design's runs one after another with no server, as `check` and the benchmarks make them."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from simscout.adapters.simulator import Simulator
from simscout.adapters.single_run import RunSpec, simulate_run
from simscout.problem.metric_names import MetricNames
from simscout.problem.problem import Problem
from simscout.problem.run_plan import run_seed
from simscout.problem.trial import Ending, Outcome, Point, RunKey, Value

Outcomes = Mapping[RunKey, Outcome]
_RESULTS = Ending.MEASURED, Ending.FAILED


def run_trial(
    problem: Problem,
    simulator: Simulator,
    parameters: Point,
    folder: Path,
    stop: threading.Event,
    keep: bool = False,
) -> Outcome:
    """Each bench once in each corner, at the last fidelity."""
    keys = problem.plan.keys
    return joined(problem, run_each(problem, simulator, parameters, keys, folder, stop, keep))


def run_each(
    problem: Problem,
    simulator: Simulator,
    parameters: Point,
    keys: Iterable[RunKey],
    folder: Path,
    stop: threading.Event,
    keep: bool = False,
    reasons: dict[str, str] | None = None,
) -> Outcomes:
    """With the seeds of a study's first trial. A run that gives no result is the last."""
    outcomes = {}
    for key in keys:
        run = RunSpec(parameters, key, run_seed(problem.table["seed"] or 0, 1, key, 1))
        outcomes[key] = simulate_run(problem, simulator, run, folder, stop, keep, reasons)
        if outcomes[key].ending not in _RESULTS:
            break
    return outcomes


def names_in(problem: Problem, outcomes: Outcomes) -> MetricNames:
    reports = (
        (key.bench, [name for name, value in outcome.metrics.items() if value is not None])
        for key, outcome in outcomes.items()
    )
    return MetricNames(problem, reports)


def joined(problem: Problem, outcomes: Outcomes) -> Outcome:
    """One outcome for runs at one fidelity, with the metrics under their flat names."""
    for outcome in outcomes.values():
        if outcome.ending not in _RESULTS:
            return outcome
    places: dict[str, list[str]] = defaultdict(list)
    for key, outcome in outcomes.items():
        places[outcome.reason] += [str(key)] * any(key)
    reason = "; ".join(f"{', '.join(at)}: {x}" if at else x for x, at in places.items() if x)
    log = next((outcome.log for outcome in outcomes.values() if outcome.reason), "")
    measured = {key: x for key, x in outcomes.items() if x.ending is Ending.MEASURED}
    if not measured:
        return Outcome(Ending.FAILED, reason=reason, log=log)
    metrics: dict[str, Value | None] = {}
    units: dict[str, str] = {}
    names = names_in(problem, measured)
    for key, outcome in measured.items():
        metrics |= names.flat(key, outcome.metrics)
        known = {name: x for name, x in outcome.units.items() if name in outcome.metrics}
        units |= {name: x for name, x in names.flat(key, known).items() if name in metrics}
    return Outcome(Ending.MEASURED, metrics, reason, log, next(iter(measured.values())).used, units)
