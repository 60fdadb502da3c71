"""Checks `explain` on circuits whose specs were tightened beyond reach: docs/sign-off.md.

Its sensitivities are compared with central differences in ngspice, also at the optimum of the
usual specs. Its eased specs go into a second study, which starts from the first one's results.
Studies stay in `--store`, and are not run again.
"""

import argparse
import hashlib
import math
import statistics

import numpy as np

from benchmarks.sizing.cases import CASES, Case, Simulate
from benchmarks.sizing.report import table
from simscout.client import Client, Study, connect
from simscout.problem.assessment import assess_trial

BUDGET, FURTHER = 80, 40
TIGHTENED = {
    "miller": {"ugf >= 70meg": "ugf >= 200meg", "noise <= 10n": "noise <= 5n"},
    "regulator": {"psrr >= 40": "psrr >= 65", "quiescent <= 40u": "quiescent <= 5u"},
    "tia2": {"bw >= 6G": "bw >= 12G"},
    "bandpass": {"below <= -26": "below <= -36", "noise <= 500n": "noise <= 150n"},
    "comparator": {"delay <= 370p": "delay <= 200p", "offset <= 3.2m": "offset <= 1.5m"},
    "folded-cascode": {"ugf >= 90meg": "ugf >= 250meg", "noise <= 9n": "noise <= 5n"},
    "bandgap": {"noise <= 300n": "noise <= 100n", "current <= 25u": "current <= 10u"},
    "ladder": {"near_stop <= -52": "near_stop <= -75"},
    "nested-miller": {"ugf >= 5meg": "ugf >= 25meg", "power <= 0.4m": "power <= 0.15m"},
    "tia3": {"bw >= 90meg": "bw >= 400meg"},
}
HELD_OUT = "bandgap", "ladder", "nested-miller", "tia3"
_STEP = 0.01


def finished(client: Client, case: Case, simulate: Simulate, earlier=(), **keys) -> Study:
    study = client.study(case.problem.table | keys | {"deterministic": True}, defaults=case.start)
    study.add_results(earlier)
    for trial in study:
        metrics = simulate(trial.parameters)
        trial.fail("it failed") if metrics is None else trial.tell(metrics)
    return study


def compare_slopes(case: Case, simulate: Simulate, study: Study, explanation) -> list[list[float]]:
    """For each metric of the specs: the gradient's relative error, and the intervals' coverage.

    A gradient has the metric's change for each parameter's `step`.
    """
    point, ends = study.best().parameters, {}
    for parameter in case.problem.parameters:
        if parameter.size is None:
            name = parameter.name
            moved = [point | {name: point[name] * (1 + side * _STEP)} for side in (-1, 1)]
            ends[name] = [case.problem.scope.values(x, simulate(x) or {}) for x in moved]
    rows, used = [], {name for limit in case.problem.limits for name in limit.quantity.names}
    for metric in (x for x in explanation.sensitivities if x.metric in used):
        true, found, covered = [], [], []
        for slope in (x for x in metric.slopes if x.parameter in ends):
            low, high = (values[metric.metric] for values in ends[slope.parameter])
            if low is not None and high is not None:
                difference = (high - low) / (2 * _STEP * point[slope.parameter])
                true.append(difference * slope.step)
                found.append(slope.value * slope.step)
                covered.append(slope.low <= difference <= slope.high)
        if size := np.linalg.norm(true):
            rows.append([np.linalg.norm(np.subtract(found, true)) / size, np.mean(covered)])
    return rows


def slopes_at_optimum(client: Client, name: str) -> list[list[float]]:
    case = CASES[name]
    with case.simulator() as simulate:
        study = finished(client, case, simulate, name=f"{name}-opt", seed=1, budget=100)
        return compare_slopes(case, simulate, study, study.explain())


def measure(client: Client, name: str, seed: int) -> dict | None:
    case, changes = CASES[name], TIGHTENED[name]
    specs = [changes.get(spec.text, spec.text) for spec in case.problem.requirements]
    with case.simulator() as simulate:
        keys = {"seed": seed, "name": f"{name}-{seed}", "minimize": [], "maximize": []}
        study = finished(client, case, simulate, require=specs, budget=BUDGET, **keys)
        progress = study.progress()
        if progress.feasible:
            return None
        explanation = study.explain()
        slopes = compare_slopes(case, simulate, study, explanation)
        easing = explanation.easings[0]
        eased = {spec.spec: spec.eased for spec in easing.specs}
        specs = [eased.get(spec, spec) for spec in specs]
        keys["name"] += "-" + hashlib.sha256(repr(specs).encode()).hexdigest()[:8]
        earlier = [(x.parameters, x.metrics or x.reason) for x in study.trials()]
        second = finished(client, case, simulate, earlier, require=specs, budget=FURTHER, **keys)
    return {
        "met": second.progress().feasible,
        "trials": second.progress().simulations,
        "ratio": easing.total / assess_trial(progress.problem, progress.best).violation,
        "blame": np.mean([x in changes.values() for x in progress.blocked_by]),
        "is_new": not easing.trial,
        "slopes": slopes,
    }


def accuracy(slopes: list[list[float]]) -> str:
    """The median error, the 90th percentile, and the share of intervals that hold the truth."""
    errors, coverage = np.transpose(slopes)
    return f"{np.median(errors):.0%}, {np.quantile(errors, 0.9):.0%} ({coverage.mean():.0%})"


def summary(name: str, records: list[dict], at_optimum: list[list[float]]) -> list[str]:
    met = [record["trials"] for record in records if record["met"]]
    new = [record for record in records if record["is_new"]]
    return [
        name,
        accuracy(at_optimum),
        accuracy([row for record in records for row in record["slopes"]]),
        f"{len(met)} of {len(records)}",
        f"{sum(x['met'] for x in new)} of {len(new)}",
        f"{statistics.median(met or [math.nan]):g}",
        f"{statistics.median(record['ratio'] for record in records):.2f}",
        f"{np.mean([record['blame'] for record in records]):.0%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="in place of the tuning circuits")
    parser.add_argument("--studies", type=int, default=10, help="in all; circuits take turns")
    parser.add_argument("--store", default="explain.db")
    arguments = parser.parse_args()
    names = [name for name in TIGHTENED if (name in HELD_OUT) == arguments.held_out]
    records: dict[str, list[dict]] = {}
    with connect(store=arguments.store) as client:
        for number in range(arguments.studies):
            seed, name = 1 + number // len(names), names[number % len(names)]
            if record := measure(client, name, seed):
                records.setdefault(name, []).append(record)
        optima = {name: slopes_at_optimum(client, name) for name in records}
    if records:
        optima["All"] = [row for own in optima.values() for row in own]
        records["All"] = [record for own in records.values() for record in own]
        header = ["Circuit", "Error at an optimum", "At the nearest miss", "Eased specs met"]
        header += ["Of those beyond every trial", "Further trials", "Easing / nearest miss's"]
        header += ["Blame right"]
        print(table(header, [summary(name, own, optima[name]) for name, own in records.items()]))


if __name__ == "__main__":
    main()
