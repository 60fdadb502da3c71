"""Optuna and SMAC, each with its own way to state conditional parameters.

Each gets the unit interval or the index of a level, the middle of the ranges in every topology as
its first trials, and violations on the near-logarithmic scale of the sizing benchmark.
"""

import math
import tempfile
import warnings
from pathlib import Path

import numpy as np

from benchmarks.sizing.peers.task import violation
from benchmarks.topologies.cases import BUDGET, OWNERS, TOPOLOGIES, Referee, is_active

_MIN_MISS_IF_MISSING = 0.5


class _Task:
    def __init__(self, referee: Referee) -> None:
        self._referee, problem = referee, referee.case.problem
        self.parameters = {p.name: p for p in problem.parameters if p.name != "topology"}
        self._limits = problem.limits
        self._worst = np.full(len(self._limits), _MIN_MISS_IF_MISSING)
        self._known: dict[tuple, np.ndarray] = {}

    def middles(self) -> list[dict]:
        middle = {name: p.size // 2 if p.size else 0.5 for name, p in self.parameters.items()}
        return [
            {"topology": topology} | {n: x for n, x in middle.items() if is_active(n, topology)}
            for topology in TOPOLOGIES
        ]

    def violations(self, values: dict) -> np.ndarray:
        """Each is at most 0 where its spec is met. A point that was simulated before is free."""
        point = {"topology": str(values["topology"])}
        for name, p in self.parameters.items():
            if name in values and is_active(name, point["topology"]):
                point[name] = p.level(int(values[name])) if p.size else p.from_unit(values[name])
        if (key := tuple(point.values())) not in self._known:
            quantities = self._referee.simulate(point)[1].quantities
            found = [
                violation(x, limit.high, limit)
                if math.isfinite(limit.high)
                else -violation(x, limit.low, limit)
                for x, limit in zip(quantities, self._limits, strict=True)
            ]
            self._worst = np.fmax(self._worst, found)
            self._known[key] = np.where(np.isnan(found), self._worst, found)
        return self._known[key]

    def total(self, values: dict) -> float:
        return float(self.violations(values).clip(0).sum())


def tpe(referee: Referee, seed: int) -> None:
    """`group` gives each topology's own parameters a joint density."""
    optuna = _optuna()
    sampler = optuna.samplers.TPESampler(seed=seed, multivariate=True, group=True)
    _search(_Task(referee), sampler, is_conditional=True)


def gp_sampler(referee: Referee, seed: int) -> None:
    """It would draw conditional parameters at random, so every trial has all of them."""
    sampler = _optuna().samplers.GPSampler(seed=seed, deterministic_objective=True)
    _search(_Task(referee), sampler, is_conditional=False)


def smac(referee: Referee, seed: int) -> None:
    """Its random forest, which is the model that it offers for conditional spaces."""
    import ConfigSpace
    from smac import HyperparameterOptimizationFacade as Facade
    from smac import Scenario
    from smac.runhistory import TrialValue

    task, space = _Task(referee), ConfigSpace.ConfigurationSpace(seed=seed)
    space.add(ConfigSpace.Categorical("topology", TOPOLOGIES))
    for name, p in task.parameters.items():
        own = ConfigSpace.Integer(name, (0, p.size - 1)) if p.size else None
        space.add(own or ConfigSpace.Float(name, (0, 1)))
        if name in OWNERS:
            space.add(ConfigSpace.EqualsCondition(space[name], space["topology"], OWNERS[name]))
    with tempfile.TemporaryDirectory() as folder:
        scenario = Scenario(
            space, deterministic=True, n_trials=BUDGET, seed=seed, output_directory=Path(folder)
        )
        firsts = [ConfigSpace.Configuration(space, values) for values in task.middles()]
        design = Facade.get_initial_design(scenario, n_configs=10, additional_configs=firsts)
        search = Facade(scenario, lambda config, seed: 0, initial_design=design, logging_level=50)
        while True:
            trial = search.ask()
            search.tell(trial, TrialValue(task.total(dict(trial.config))), save=False)


def _optuna():
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)
    return optuna


def _search(task: _Task, sampler, is_conditional: bool) -> None:
    study = _optuna().create_study(sampler=sampler)
    for values in task.middles():
        study.enqueue_trial(values)
    while True:
        trial = study.ask()
        topology = trial.suggest_categorical("topology", TOPOLOGIES)
        for name, p in task.parameters.items():
            if not is_conditional or is_active(name, topology):
                suggest = trial.suggest_int if p.size else trial.suggest_float
                suggest(name, 0, p.size - 1 if p.size else 1)
        study.tell(trial, task.total(trial.params))
