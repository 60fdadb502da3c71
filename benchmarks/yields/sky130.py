"""Runs examples/sky130/mismatch.toml, whose randomness is inside the foundry's models.

    python -m benchmarks.yields.sky130 [--seeds 1] [--samples 2000]

Each claimed design is then simulated on further seeds.
"""

import argparse
import tempfile
import threading
from contextlib import closing
from pathlib import Path

from benchmarks.corners.sky130 import EXAMPLE, TrimmedSimulator
from simscout.adapters.single_run import RunSpec, simulate_run
from simscout.client import connect
from simscout.problem.study_file import read_study, read_toml
from simscout.problem.trial import RunKey


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--samples", type=int, default=2000)
    arguments = parser.parse_args()
    file = read_study(EXAMPLE / "mismatch.toml")
    problem, (condition,) = file.problem, (x.argument for x in file.problem.statistics.values())
    with (
        tempfile.TemporaryDirectory() as scratch,
        connect(store=Path(scratch, "s.db")) as client,
        closing(TrimmedSimulator(file, Path(scratch))) as simulator,
    ):

        def simulate(parameters, seed):
            run = RunSpec(parameters, RunKey(), seed)
            return simulate_run(problem, simulator, run, Path(scratch, "runs"), threading.Event())

        for seed in range(1, arguments.seeds + 1):
            table = read_toml(EXAMPLE / "mismatch.toml") | {"name": f"seed {seed}", "seed": seed}
            study = client.study(table)
            for run in study.runs():
                study.report([(run, simulate(run.parameters, run.seed))])
            progress, tests = study.progress(), {x.id for x in study.trials() if x.repeats}
            in_tests = sum(run.trial in tests for run in study.list_runs())
            best = progress.best
            line = f"seed {seed}: {progress.runs} runs, {in_tests} of them in {len(tests)} tests"
            if progress.feasible:
                outcomes = (simulate(best.parameters, n + 1) for n in range(arguments.samples))
                passed = sum(bool(condition.evaluate(x.metrics)) for x in outcomes)
                line += f"; area {best.metrics['area']:.1f}; {passed} of {arguments.samples} pass"
            print(line, progress.statistics, flush=True)


if __name__ == "__main__":
    main()
