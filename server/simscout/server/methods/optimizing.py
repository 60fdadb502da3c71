"""What the optimising methods share: the best trial, and checks of goal, target and seeds."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simscout.problem.errors import SpecError, choices
from simscout.problem.problem import Problem
from simscout.problem.tables import read_number
from simscout.problem.trial import Point
from simscout.server.methods.history import History
from simscout.server.models.cube import Indices


def best_row(history: History, rows: Indices) -> int:
    """The first of `rows` by violation, and then by each objective in turn."""
    return int(rows[np.lexsort(history.ranks(rows).T[::-1])[0]])


def check_goal(problem: Problem) -> None:
    if not problem.has_goal:
        raise SpecError(
            f"method: {problem.table['method']['name']} optimises, so it needs `require` on a "
            "metric, "
            '`minimize` or `maximize`, and no `map`. Change the goal, or use "auto".'
        )


def read_target(problem: Problem, target: float | str | None) -> float | None:
    """A value of the first objective, as a cost."""
    if target is None:
        return None
    if not problem.objectives:
        raise SpecError("method.target: there is no objective. Add one, or remove the target.")
    return problem.objectives[0].sign * read_number(target, "method.target")


def read_seeds(problem: Problem, seeds: Sequence[dict[str, Any]]) -> list[Point]:
    return [_read_seed(problem, seed, f"method.seeds[{index}]") for index, seed in enumerate(seeds)]


def _read_seed(problem: Problem, seed: dict[str, Any], key: str) -> Point:
    names = [name.lower() for name in (*problem.parameter_names, *problem.relations.vectors)]
    for name in seed:
        if name.lower() not in names:
            raise SpecError(f'{key}: "{name}" is no parameter. {choices(name, names)}')
    return problem.read_point(seed, key)
