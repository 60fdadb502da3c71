"""A study's problem: what may vary and what is wanted. The simulator is no part of it."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import msgspec

from simscout.problem.goals.goals import (
    Limit,
    Map,
    Objective,
    Requirement,
)
from simscout.problem.goals.scope import Scope
from simscout.problem.goals.statistics import Estimand, Statistic, read_statistic
from simscout.problem.run_plan import RunPlan
from simscout.problem.space.network import Network
from simscout.problem.space.parameters import (
    Parameter,
    Scalar,
    accepts,
    axes_of,
    middle_of,
    nearest_to,
)
from simscout.problem.tables import (
    Table,
)
from simscout.problem.trial import Point
from simscout.problem.variation import Variation


@dataclass(frozen=True, eq=False)
class Problem:
    table: Table
    """The problem in the shape of a study file, with defaults filled in and numbers spelt out."""
    parameters: tuple[Parameter, ...]
    corners: dict[str, Point]
    scope: Scope
    requirements: tuple[Requirement, ...]
    objectives: tuple[Objective, ...]
    map: Map | None
    plan: RunPlan
    units: dict[str, str] = field(default_factory=dict)
    """By `unit_key`: those declared and, in a study's progress, those that were seen first."""
    metric_benches: dict[str, list[str]] = field(default_factory=dict)
    """In the progress of a study with several benches: those that may report each metric in use."""
    variation: Variation = field(default_factory=Variation)
    estimates: tuple[Estimand, ...] = ()
    """Those of `estimate`, and then the statistics that the goal names."""

    @property
    def budget(self) -> int:
        return int(self.table["budget"])

    @property
    def replicates(self) -> int:
        return int(self.table["replicates"])

    @property
    def max_runs(self) -> float:
        return float(self.table.get("max_runs", math.inf))

    @property
    def varies_seeds(self) -> bool:
        """Whether each run's seed replaces one that the user's file sets."""
        return self.replicates > 1 or self.scope.takes_means or self.scope.is_sampled

    @cached_property
    def statistics(self) -> dict[str, Statistic]:
        """By flat name."""
        return {name: read_statistic(x, self.scope) for name, x in self.scope.statistics.items()}

    @property
    def is_sampled(self) -> bool:
        """Whether each design is simulated at many samples of the random inputs and the seed."""
        return self.scope.is_sampled and bool(self.table["parameters"]) and self.map is None

    @property
    def risk(self) -> float:
        """The chance that a requirement on a statistic is wrongly called met."""
        return 1 - float(self.table.get("confidence", 0.95))

    @property
    def cases(self) -> str | None:
        """The case base that the study learns from and adds to."""
        return self.table.get("cases")

    @cached_property
    def axes(self) -> tuple[Scalar, ...]:
        """A scalar for each axis of the unit cube. A composite parameter has several."""
        return tuple(axis for parameter in self.parameters for axis in axes_of(parameter))

    @cached_property
    def networks(self) -> tuple[Network, ...]:
        return tuple(p for p in self.parameters if isinstance(p, Network))

    @property
    def shape(self) -> tuple[object, ...]:
        """The inputs of a run. A result means something else in a problem of another shape."""
        inputs = [(name, fidelity.inputs) for name, fidelity in self.plan.fidelities.items()]
        varied = set(self.table["parameters"]), self.variation, self.is_sampled
        return varied, self.corners, set(self.plan.benches), inputs

    def extends(self, old: "Problem") -> bool:
        """Whether the old problem's results hold in this one: its shape, or more corners."""
        return self.shape[0] == old.shape[0] and self.plan.extends(old.plan)

    @cached_property
    def limits(self) -> tuple[Limit, ...]:
        return tuple(limit for requirement in self.requirements for limit in requirement.limits)

    @cached_property
    def limit_groups(self) -> list[tuple[int, int]]:
        """For each limit, a key that it shares with the same limit in the other corners."""
        return [
            (index, position)
            for index, requirement in enumerate(self.requirements)
            for _, limits in itertools.groupby(requirement.limits, lambda limit: limit.corner)
            for position, _ in enumerate(limits)
        ]

    @cached_property
    def ends_when_feasible(self) -> bool:
        return bool(self.requirements) and not self.objectives and self.map is None

    @property
    def has_goal(self) -> bool:
        """Whether one design can be better than another."""
        return self.map is None and bool(self.requirements or self.objectives)

    @cached_property
    def parameter_requirements(self) -> tuple[Requirement, ...]:
        """Those that can be judged without a simulation."""
        return tuple(
            requirement
            for requirement in self.requirements
            if not any(limit.needs_simulation for limit in requirement.limits)
        )

    @property
    def middle(self) -> Point:
        return {parameter.name: middle_of(parameter) for parameter in self.parameters}

    def unit_of(self, name: str) -> str:
        """The unit of a metric or a parameter, or "" if it has none."""
        return self.units.get(self.unit_key(name), "")

    def unit_key(self, name: str) -> str:
        """A metric has one unit in all corners and benches, whatever the case of its name."""
        name = name.lower()
        for prefixes in self._prefixes:
            prefix, dot, rest = name.partition(".")
            name = rest if dot and prefix in prefixes else name
        return name

    def start(self, defaults: Point) -> Point | None:
        """The user's own design: `start` values, else `defaults`, a seed or the range's middle."""
        given: Point = {
            network.name: network.seeds[0] for network in self.networks if network.seeds
        }
        for parameter in self.parameters:
            name = parameter.name
            value = self.table["parameters"][name].get("start", defaults.get(name))
            if accepts(parameter, value):
                given[name] = nearest_to(parameter, value)
        return self.middle | given if given else None

    def allows(self, point: Point) -> bool:
        """Whether `point` passes all that can be judged without a simulation."""
        if not self._parameter_limits:
            return True
        values = self.scope.values(point, {})
        for limit in self._parameter_limits:
            quantity = limit.quantity.evaluate(values)
            if not isinstance(quantity, int | float) or limit.margin(quantity) < 0:
                return False
        return all(requirement.is_met(values) for requirement in self.parameter_requirements)

    def admits(self, point: Point) -> bool:
        """Whether a trial at `point` may be handed out."""
        return self.contains(point) and self.allows(point)

    def contains(self, point: Point) -> bool:
        """False for a trial that a revision of the ranges has left outside."""
        return all(p.name in point and p.contains(point[p.name]) for p in self.parameters)

    @cached_property
    def _prefixes(self) -> list[set[str]]:
        return [set(map(str.lower, names)) for names in (self.corners, self.plan.benches)]

    @cached_property
    def _parameter_limits(self) -> tuple[Limit, ...]:
        return tuple(limit for limit in self.limits if not limit.needs_simulation)


def differences(old: Mapping[str, Any], new: Mapping[str, Any], prefix: str = "") -> list[str]:
    """What changed between two problems' tables, a line for each key."""
    lines = []
    for key in {**old, **new}:
        before, after = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            lines += differences(before, after, f"{prefix}{key}.")
        elif before != after:
            was, now = (
                "unset" if x is None else msgspec.json.encode(x).decode() for x in (before, after)
            )
            lines.append(f"{prefix}{key}: {was} -> {now}")
    return lines
