"""python -m benchmarks.calibration {runs,errors,pace} FOLDER

FOLDER holds the .dat files of NIST's Statistical Reference Datasets for nonlinear regression.
`runs` adds what its cache lacks. DFO-LS must be installed for that only if its rows are missing.
"""

import argparse
import pickle
import statistics
import time
from pathlib import Path

import numpy as np

from benchmarks.calibration import own_method, runs
from benchmarks.calibration.cases import HELD_OUT, NAMES, NIST, Case, load
from simscout.server.methods.calibration.errors import fit_errors
from simscout.server.methods.method import Step
from simscout.server.methods.optimizing import best_row

METHODS = {"auto": own_method.auto, "dfo-ls": runs.dfo_ls, "scipy": runs.scipy_least_squares}


def print_runs(cases: list[Case], starts: int) -> None:
    print("| Fit | Parameters | auto | DFO-LS | SciPy | Ratio |\n|---|---|---|---|---|---|")
    ratios, unsolved = {}, dict.fromkeys(METHODS, 0)
    for case in cases:
        means, cells = {}, []
        for method, search in METHODS.items():
            runs.fill_in(method, search, case, starts)
            own = [runs.read_cache(method)[case.name, seed] for seed in range(starts)]
            means[method] = statistics.geometric_mean(count for count, _ in own)
            unsolved[method] += (missed := sum(not is_solved for _, is_solved in own))
            cells.append(f"{means[method]:.1f}" + f" ({missed})" * bool(missed))
        ratios[case.name] = means.pop("auto") / min(means.values())
        name = case.name + ", held out" * (case.name in HELD_OUT)
        print(f"| {name} | {len(case.ranges)} | {' | '.join(cells)} | {ratios[case.name]:.2f} |")
    for title, names in (
        ("Tuning", ratios.keys() - HELD_OUT),
        ("Held out", HELD_OUT),
        ("All", NAMES),
    ):
        if own_ratios := [ratios[name] for name in names if name in ratios]:
            print(f"{title}: {statistics.geometric_mean(own_ratios):.2f}")
    print(f"Unsolved starts: {unsolved}")


def print_errors(cases: list[Case], starts: int) -> None:
    """Studies that spend the whole budget. Those that found the minimum are compared with NIST."""
    for case in (case for case in cases if case.errors is not None):
        worst, lacking = [], 0
        for seed in range(starts):
            start = np.random.default_rng([seed, *case.name.encode()]).random(len(case.ranges))
            driver = own_method.driver_for(case, start, seed, case.budget)
            with np.errstate(all="ignore"):
                history = own_method.run(driver, lambda x, f=case.simulate: f(*x)).history
            best = best_row(history, np.flatnonzero(history.measured))
            if history.costs[best, 0] > 1.01 * runs.least_of(case):
                continue
            sd = fit_errors(history, best).sd
            lacking += len(case.ranges) - len(sd)
            values = np.array([driver.points[best][name] for name in case.ranges])
            # Terms that can swap places, as in a sum of exponentials, are matched by value.
            order = np.abs(np.log(np.abs(values[:, None] / case.truth))).argmin(axis=1)
            is_swapped = sorted(order) == list(range(len(order)))
            certified = dict(
                zip(case.ranges, case.errors[order] if is_swapped else case.errors, strict=True)
            )
            worst.append(max((abs(sd[name] / certified[name] - 1) for name in sd), default=0))
        print(
            f"{case.name}: {len(worst)} of {starts} solved; the worst error is off by "
            f"{max(worst, default=0):.2%}; {lacking} errors were not given"
        )


def print_pace() -> None:
    """Each proposal includes pickling its history, as for a proposer process."""
    truth, seconds = np.array([100, 0.011, 100, 67, 23]), {}
    ranges = {f"b{i}": (x / 1.5, x * 2, False) for i, x in enumerate(truth)}
    for points in 100, 100, 10_000:  # the first loads SciPy
        x = np.linspace(1, 250, points)

        def peak(a: float, k: float, b: float, at: float, width: float, x=x) -> np.ndarray:
            return a * np.exp(-k * x) + b * np.exp(-(((x - at) / width) ** 2))

        data = peak(*truth) + 2.5 * np.random.default_rng(0).normal(size=points)
        case, times = Case("peak", ranges, peak, data, None, truth), []
        for seed in range(3):
            driver = own_method.driver_for(case, np.random.default_rng(seed).random(5), seed, 100)
            while len(driver.points) < 100:
                step = Step(driver.method, driver.history, driver.memory, 1, driver.steps)
                began = time.process_time()
                pickle.loads(pickle.dumps(step))()
                times.append(time.process_time() - began)
                [trial] = driver.ask()
                driver.tell(trial, {"curve": tuple(peak(*driver.points[trial].values()).tolist())})
        seconds[points] = statistics.fmean(times)
    shown = ", ".join(f"{1e3 * x:.1f} ms for {points:,} points" for points, x in seconds.items())
    print(f"{shown}: {seconds[10_000] / seconds[100]:.2f} times")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("what", choices=["runs", "errors", "pace"])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--starts", type=int, default=10)
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES)
    arguments = parser.parse_args()
    if arguments.what == "pace":
        print_pace()
        return
    names = [name for name in arguments.only if name in NIST or arguments.what == "runs"]
    if arguments.folder is None and set(names) & set(NIST):
        parser.error("give the folder of NIST's files")
    cases = [load(name, arguments.folder) for name in names]
    (print_runs if arguments.what == "runs" else print_errors)(cases, arguments.starts)


if __name__ == "__main__":
    main()
