"""The least area at a stated yield, on circuits with mismatch, checked by plain Monte Carlo.

    python -m benchmarks.yields [--circuits ota mirror miller] [--seeds 10] [--max-runs 300]
                                [--yield 0.99] [--over-seeds]

`auto` works through a real server and the ngspice adapter. With --over-seeds the same random
inputs are hidden from it, and follow from each run's seed.
"""

import argparse
import statistics
import tempfile
import threading
import tomllib
from pathlib import Path

import numpy as np

from benchmarks.yields.truth import CIRCUITS, FOLDER, study_file, true_yield
from simscout.adapters.registry import open_simulator
from simscout.adapters.single_run import RunSpec, simulate_run
from simscout.client import connect
from simscout.problem.study_file import read_study


def run_study(client, circuit, seed, arguments, folder):
    table = study_file(circuit) | {"name": "yield", "seed": seed, "max_runs": arguments.max_runs}
    table["require"] = [table["require"][0].replace(">= 0.99", f">= {arguments.wanted}")]
    table["simulator"]["file"] = str(FOLDER / table["simulator"]["file"])
    file, names = read_study(table), list(table["variation"])
    simulator = open_simulator(file)
    study = client.study(table | {"variation": {}} if arguments.over_seeds else table)
    runs = 0
    for run in study.runs():
        runs += 1
        draws = np.random.default_rng(run.seed).normal(size=len(names)).tolist()
        sample = run.sample or dict(zip(names, draws, strict=True))
        spec = RunSpec(run.parameters, run.key, run.seed, sample=sample)
        outcome = simulate_run(file.problem, simulator, spec, folder, threading.Event())
        study.report([(run, outcome)])
    progress, tests = study.progress(), sum(bool(x.repeats) for x in study.trials())
    assert not progress.fallbacks
    client.delete_study("yield")
    simulator.close()
    return progress, runs, tests


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--circuits", nargs="+", default=CIRCUITS)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--max-runs", type=int, default=300)
    parser.add_argument("--yield", dest="wanted", type=float, default=0.99)
    parser.add_argument("--samples", type=int, default=5000, help="of the plain Monte Carlo")
    parser.add_argument("--over-seeds", action="store_true")
    arguments = parser.parse_args()
    known = tomllib.loads((FOLDER / "known.toml").read_text())
    with tempfile.TemporaryDirectory() as folder, connect(store=Path(folder, "s.db")) as client:
        for circuit in arguments.circuits:
            claims, spent = [], []
            for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds):
                progress, runs, tests = run_study(client, circuit, seed, arguments, Path(folder))
                spent.append(runs)
                line = f"{circuit} seed {seed}: {runs} runs, {tests} tests"
                if progress.feasible:
                    best = progress.best
                    least = progress.problem.scope.values(known[circuit], {})["area"]
                    (estimate,) = next(iter(progress.statistics.values())).values()
                    truth = true_yield(circuit, best.parameters, arguments.samples, seed)
                    claims.append((best.metrics["area"] / least, truth))
                    line += f", area {claims[-1][0]:.3f} of the best known, yield {truth:.4f}"
                    line += f", estimated {estimate.value:.4f} (at least {estimate.low:.4f})"
                print(line, flush=True)
            areas, yields = zip(*claims, strict=True) if claims else ([np.nan], [np.nan])
            print(
                f"| {circuit} | {statistics.median(spent):g} | {len(claims)} of {len(spent)} | "
                f"{sum(x >= arguments.wanted for x in yields)} | {min(yields):.2%} to "
                f"{max(yields):.2%} | {statistics.median(areas):.2f} | {max(areas):.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
