"""Which planes through a space of many parameters show the most of its map."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from simscout.problem.problem import Problem
from simscout.problem.progress import Forecast
from simscout.problem.space import Composite, Scalar
from simscout.problem.trial import Point, Trial

Forecaster = Callable[[Sequence[Point]], Forecast]

_PROBES = 200
_CUTS = 0.15, 0.5, 0.85


@dataclass(frozen=True)
class Slices:
    across: Scalar
    up: Scalar | None
    cut: Scalar | None
    """The parameter that differs from slice to slice."""
    planes: list[Point]
    """For each slice, the values of all that is not on its axes."""


def scalars_of(problem: Problem) -> list[Scalar]:
    return [p for p in problem.parameters if not isinstance(p, Composite)]


def choose_slices(
    problem: Problem, labelled: Sequence[Trial], forecast: Forecaster
) -> Slices | None:
    """The two scalars that change the class most are the axes, and the third is cut."""
    scalars = scalars_of(problem)
    if not scalars:
        return None
    anchor = _heart_of_the_rarest_class(scalars, labelled)
    order = list(range(len(scalars)))
    if len(scalars) > 2:
        order = np.argsort(-_influence(scalars, anchor, forecast), kind="stable").tolist()
    across, up, *_ = [scalars[axis] for axis in sorted(order[:2])] + [None]
    assert across
    taken = {scalars[axis].name for axis in order[:3]}
    fixed = {p.name: anchor[p.name] for p in problem.parameters if p.name not in taken}
    if len(scalars) <= 2:
        return Slices(across, up, None, [fixed])
    cut = scalars[order[2]]
    levels = dict.fromkeys(map(cut.from_unit, _CUTS))
    return Slices(across, up, cut, [{cut.name: level} | fixed for level in levels])


def _influence(parameters: Sequence[Scalar], anchor: Point, forecast: Forecaster) -> np.ndarray:
    """How much the probabilities move when one parameter alone is drawn anew."""
    rng = np.random.default_rng(0)
    size = len(parameters)
    rows = np.repeat(rng.random((1, _PROBES, size)), size + 1, axis=0)
    for axis in range(size):
        rows[axis + 1, :, axis] = rng.random(_PROBES)
    points = [
        anchor | {p.name: p.from_unit(unit) for p, unit in zip(parameters, row, strict=True)}
        for row in rows.reshape(-1, size).tolist()
    ]
    chances = np.array([list(p.probabilities.values()) for p in forecast(points).predictions])
    chances = chances.reshape(size + 1, -1)
    return np.asarray(np.abs(chances[1:] - chances[0]).sum(axis=1))


def _heart_of_the_rarest_class(parameters: Sequence[Scalar], labelled: Sequence[Trial]) -> Point:
    """Slices through the middle of the ranges could miss a small island altogether."""
    rarest, _ = Counter(trial.label for trial in labelled).most_common()[-1]
    points = [trial.parameters for trial in labelled if trial.label == rarest][:1000]
    rows = np.array([[p.to_unit(point[p.name]) for p in parameters] for point in points])
    return points[int(np.abs(rows - np.median(rows, axis=0)).sum(axis=1).argmin())]
