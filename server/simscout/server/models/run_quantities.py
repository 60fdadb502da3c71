"""What a sampled study needs to know of each sample: the quantities behind its statistics."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simscout.problem.goals.expression import Expression
from simscout.problem.goals.statistics import Statistic
from simscout.problem.problem import Problem
from simscout.server.models.cube import Flags, Floats, Indices


@dataclass(frozen=True)
class Samples:
    """A row for each sample of one design, and a column for each of `RunQuantities.columns`."""

    draws: Indices
    """A random sample's number, which is the same for all designs. It is 0 for a chosen one."""
    scores: Floats
    """Independent standard normal coordinates of the random inputs."""
    is_fresh: Flags
    """Whether it is of the design's test, and so had no part in choosing the design."""
    is_run: Flags
    values: Floats
    """NaN if it is not run, or missing."""

    def __len__(self) -> int:
        return len(self.draws)

    def __getitem__(self, rows: Flags) -> "Samples":
        parts = self.draws, self.scores, self.is_fresh, self.is_run, self.values
        return Samples(*(part[rows] for part in parts))  # type: ignore[arg-type]

    @property
    def is_random(self) -> Flags:
        return self.draws > 0

    @property
    def is_nominal(self) -> Flags:
        return np.asarray(~self.is_random & ~self.scores.any(axis=1))


class RunQuantities:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.bare = problem.bare_conditions
        every = [*problem.statistics.values(), *self.bare.values()]
        quantities = [x for own in every for x in (own.argument, *(p.quantity for p in own.parts))]
        quantities += [x.quantity for spec, _ in self.bare for x in spec.limits]
        self.columns = {quantity: n for n, quantity in enumerate(dict.fromkeys(quantities))}

    def columns_of(self, statistic: Statistic) -> list[int]:
        """Those of its parts."""
        return [self.columns[part.quantity] for part in statistic.parts]

    def parts(self, statistic: Statistic, values: Floats) -> Floats:
        """The values of its parts, along the last axis."""
        signs, bounds = np.transpose([(part.sign, part.bound) for part in statistic.parts])
        return np.asarray(signs * values[..., self.columns_of(statistic)] - bounds)

    def with_runs_for(self, statistic: Statistic, samples: Samples) -> Samples:
        return samples[samples.is_run[:, self.columns[statistic.argument]]]

    @cached_property
    def series(self) -> Indices:
        """For each column, the first that is the same quantity in another corner."""
        series, scope = np.arange(len(self.columns)), self.problem.scope
        groups = [(scope.statistics[name].text, x) for name, x in self.problem.statistics.items()]
        groups += [(spec.text, x) for (spec, _), x in self.bare.items()]
        first: dict[tuple[str, int], int] = {}
        for text, statistic in groups:
            for place, column in enumerate(self.columns_of(statistic)):
                series[column] = min(series[column], first.setdefault((text, place), column))
        return series

    @cached_property
    def corners(self) -> list[frozenset[int]]:
        """For each column, the places of the corners whose runs it reads."""
        return [self.corners_behind([quantity]) for quantity in self.columns]

    def corners_behind(self, expressions: Iterable[Expression]) -> frozenset[int]:
        scope, places = self.problem.scope, self._corner_places
        return frozenset(places[scope.places[x][0]] for x in scope.measured_behind(*expressions))

    @cached_property
    def _corner_places(self) -> dict[str, int]:
        return {name: n for n, name in enumerate(self.problem.plan.corners)}
