"""The structure examples and tia2's sizing, through the server and ngspice, with one worker.

    python -m benchmarks.structure STUDY [SEED ...]

A run stops at its goal. The bandwidth studies have none, and spend their budgets.
"""

import argparse
import resource
import statistics
import tempfile
import threading
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psutil

from benchmarks.runs import EXAMPLES
from simscout.adapters.registry import open_simulator
from simscout.adapters.trial_runs import run_trial
from simscout.client import connect
from simscout.problem.assessment import assess
from simscout.problem.problem_table import read_problem
from simscout.problem.study_file import read_study

STUDIES = {
    "lowpass": "lowpass-structure/study.toml",
    "tia2": "tia2/study.toml",
    "tia2-structure": "tia2/structure.toml",
    "tia2-bandwidth": "tia2/bandwidth.toml",
    "tia2-bandwidth-structure": "tia2/bandwidth-structure.toml",
}


def run(name, seed, method):
    """The study's progress at its goal or its end, and the wall and CPU seconds that it took."""
    file = read_study(EXAMPLES / STUDIES[name])
    changes = {"seed": seed} | ({"method": method} if method else {})
    file = replace(file, problem=read_problem(file.problem.table | changes))
    wall, cpu = time.perf_counter(), _cpu_seconds()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(open_simulator(file)) as simulator,
        connect(store=Path(folder, "store.db")) as client,
    ):
        study = client.study(file, defaults=simulator.defaults)
        for trial in study:
            place = Path(folder, "run")
            outcome = run_trial(file.problem, simulator, trial.parameters, place, threading.Event())
            trial.report(trial, outcome)
            result = assess(file.problem, trial.parameters, outcome.metrics)
            if name == "lowpass" and result.feasible and result.values["filter.parts"] == 2:
                break
        return study.progress(), time.perf_counter() - wall, _cpu_seconds() - cpu


def _cpu_seconds():
    """Of this process, the simulations, and the proposers that still live."""
    ended = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    living = [child.cpu_times() for child in psutil.Process().children()]
    return sum(u.ru_utime + u.ru_stime for u in ended) + sum(t.user + t.system for t in living)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("seeds", type=int, nargs="*", default=range(101, 111))
    parser.add_argument("--method", help="in place of the file's")
    arguments = parser.parse_args()
    print("| Seed | Simulations | Specs met | Wall s | CPU s | Found by | Results | Design |")
    print("|---" * 8 + "|")
    counts = []
    for seed in arguments.seeds:
        progress, wall, cpu = run(arguments.study, seed, arguments.method)
        best = progress.best
        results = {name: f"{x:.5g}" for name, x in best.metrics.items() if not isinstance(x, str)}
        counts.append(progress.simulations)
        cells = seed, counts[-1], best.feasible, round(wall), round(cpu), best.origin
        print("|", " | ".join(map(str, [*cells, results, best.parameters])), "|", flush=True)
    print(f"Median simulations: {statistics.median(counts)}")


if __name__ == "__main__":
    main()
