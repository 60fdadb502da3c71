"""Optuna's GPSampler and TPE, with its own constraints and integers."""

import warnings

import optuna

from benchmarks.sizing.peers.task import Task

optuna.logging.set_verbosity(optuna.logging.ERROR)
warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)


def gp_sampler(task: Task, seed: int) -> None:
    _search(task, new_gp_sampler(seed))


def tpe(task: Task, seed: int) -> None:
    _search(task, optuna.samplers.TPESampler(seed=seed, multivariate=True))


def new_gp_sampler(seed: int) -> optuna.samplers.GPSampler:
    return optuna.samplers.GPSampler(seed=seed, deterministic_objective=True)


def open_study(task: Task, sampler: optuna.samplers.BaseSampler) -> tuple[optuna.Study, dict]:
    space = {
        f"x{i}": optuna.distributions.IntDistribution(0, levels - 1)
        if levels
        else optuna.distributions.FloatDistribution(0, 1)
        for i, levels in enumerate(task.levels)
    }
    directions = ["minimize"] * task.objective_count
    return optuna.create_study(sampler=sampler, directions=directions), space


def run_trial(task: Task, study: optuna.Study, space: dict) -> None:
    trial = study.ask(space)
    costs, violations = task.evaluate(task.from_native(trial.params))
    for index, violation in enumerate(violations):
        trial.set_constraint(f"g{index}", violation)
    study.tell(trial, costs.tolist())


def _search(task: Task, sampler: optuna.samplers.BaseSampler) -> None:
    study, space = open_study(task, sampler)
    study.enqueue_trial(task.to_native(task.start))
    while True:
        run_trial(task, study, space)
