"""Times GPSampler on each history that benchmarks.sizing.pace writes to it, a line each."""

import json
import sys
import time
from statistics import mean

from benchmarks.sizing.cases import CASES
from benchmarks.sizing.peers import optuna_samplers
from benchmarks.sizing.peers.task import Task
from benchmarks.sizing.runs import Referee


def seconds_for(name: str, sizes: list[int], trials: list) -> float:
    case, results = CASES[name], (metrics for _, metrics in trials)
    task = Task(Referee(case, lambda point: next(results), len(trials)))
    study, space = optuna_samplers.open_study(task, optuna_samplers.new_gp_sampler(1))
    seconds = []
    for count, (point, _) in enumerate(trials):
        if count in sizes or count + 1 in sizes:
            began = time.process_time()
            study.tell(study.ask(space), state=optuna_samplers.optuna.trial.TrialState.FAIL)
            seconds += [time.process_time() - began] * (count in sizes)
        row = [p.to_unit(point[p.name]) for p in case.problem.parameters]
        study.enqueue_trial(task.to_native(row))
        optuna_samplers.run_trial(task, study, space)
    return mean(seconds)


if __name__ == "__main__":
    for line in sys.stdin:
        print(seconds_for(*json.loads(line)), flush=True)
