"""A study's problem: what may vary and what is wanted. The simulator is no part of it."""

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import msgspec

from simscout.problem.errors import SpecError
from simscout.problem.fits import Fit
from simscout.problem.goals.expression import Expression
from simscout.problem.goals.goals import (
    Limit,
    Map,
    Objective,
    Requirement,
)
from simscout.problem.goals.operations import PROBABILITY
from simscout.problem.goals.scope import Scope
from simscout.problem.goals.statistics import Estimand, Statistic, parts_of, read_statistic
from simscout.problem.run_plan import RunPlan
from simscout.problem.space.network import Network
from simscout.problem.space.parameters import (
    Parameter,
    Scalar,
    accepts,
    axes_of,
    middle_of,
    nearest_to,
    read_value,
)
from simscout.problem.space.random_axis import RandomAxis
from simscout.problem.space.relations import Relations
from simscout.problem.tables import (
    Table,
)
from simscout.problem.trial import Numbers, Point, Value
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
    relations: Relations = field(default_factory=Relations)
    variation: Variation = field(default_factory=Variation)
    estimates: tuple[Estimand, ...] = ()
    """Those of `estimate`, and then the statistics that the goal names."""

    fits: tuple[Fit, ...] = ()

    @cached_property
    def budget(self) -> int:
        return int(self.table["budget"])

    @property
    def replicates(self) -> int:
        return int(self.table["replicates"])

    @cached_property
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

    @cached_property
    def bare_conditions(self) -> dict[tuple[Requirement, str], Statistic]:
        """The requirements that must hold in every sample, in each corner."""
        return {
            (spec, corner): Statistic(PROBABILITY, x, 0, parts_of(x, self.scope, spec.text))
            for spec in self.requirements
            for corner, x in spec.conditions.items()
            if self.scope.varies_by_run(x)
        }

    @property
    def is_sampled(self) -> bool:
        """Whether each design is simulated at many samples of the random inputs and the seed."""
        return self.scope.is_sampled and bool(self.table["parameters"]) and self.map is None

    @property
    def only_estimates(self) -> bool:
        """Whether it has one fixed design. Its `parameters` are then the random inputs."""
        return not self.table["parameters"] and self.map is None

    @cached_property
    def part_quantities(self) -> list[Expression]:
        """The distinct quantities of all the statistics' parts."""
        return list(dict.fromkeys(p.quantity for x in self.statistics.values() for p in x.parts))

    @property
    def risk(self) -> float:
        """The chance that a requirement on a statistic is wrongly called met."""
        return 1 - float(self.table.get("confidence", 0.95))

    @property
    def cases(self) -> str | None:
        """The case base that the study learns from and adds to."""
        return self.table.get("cases")

    @cached_property
    def parameter_names(self) -> dict[str, None]:
        """The keys of a point, in the study file's order: elements and formulas too."""
        vectors = self.relations.vectors
        chosen = (x for name in self.table["parameters"] for x in vectors.get(name, [name]))
        random = (p.name for p in self.parameters if isinstance(p, RandomAxis))
        return dict.fromkeys([*chosen, *random])

    @cached_property
    def chosen_names(self) -> tuple[str, ...]:
        """Those of `parameters`, and so of no formula."""
        return tuple(parameter.name for parameter in self.parameters)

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
        formulas = self.relations.steps if self.relations.formulas else {}
        varied = set(self.parameter_names), formulas, self.variation, self.is_sampled
        return varied, self.corners, set(self.plan.benches), inputs

    @property
    def sweeps(self) -> dict[str, tuple[int, Numbers]]:
        """Where each fitted curve is sampled. Results hold only for the same rows."""
        return {fit.name.lower(): (len(fit.values), fit.points) for fit in self.fits}

    @cached_property
    def distances(self) -> list[str]:
        """The metrics of the only objective, if it may be a sum of distances between curves."""
        is_one_curve = not self.corners and len(self.plan.fidelities) == 1
        if len(self.objectives) != 1 or self.fits or self.scope.is_sampled or not is_one_curve:
            return []
        return self.scope.measured_behind(self.objectives[0].cost)

    def extends(self, old: "Problem") -> bool:
        """Whether the old problem's results hold in this one: its shape, or more corners."""
        if self.sweeps != old.sweeps:
            return False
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
        return self.has_goal and not self.objectives

    @property
    def has_goal(self) -> bool:
        """Whether one design can be better than another."""
        is_free = self.map is None and not self.only_estimates
        return is_free and bool(self.objectives or self.has_specs)

    @cached_property
    def has_specs(self) -> bool:
        """Whether a requirement needs the simulator. The others only limit the space."""
        return len(self.parameter_requirements) < len(self.requirements)

    @cached_property
    def rules(self) -> tuple[Expression, ...]:
        """The parts of requirements that are on parameters alone."""
        return tuple(
            dict.fromkeys(x for requirement in self.requirements for x in requirement.rules)
        )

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
        return self.relations.completed(self._middles)

    def unit_of(self, name: str) -> str:
        """The unit of a metric or a parameter, or "" if it has none."""
        of_vector = self.units.get(self.relations.vector_of.get(name, "").lower(), "")
        return self.units.get(self.unit_key(name), of_vector)

    def place_of(self, name: str) -> tuple[str, str]:
        """A flat name's corner, or "", and the name without it."""
        prefix, dot, bare = name.partition(".")
        return (prefix, bare) if dot and prefix in self.corners else ("", name)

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
            value = self.relations.starts.get(name, defaults.get(name))
            if accepts(parameter, value) and not isinstance(parameter, RandomAxis):
                given[name] = nearest_to(parameter, value)
        return self.relations.completed(self._middles | given) if given else None

    def read_point(
        self,
        given: Mapping[str, Any],
        key: str,
        read: Callable[[Parameter, Any, str], Value] = read_value,
    ) -> Point:
        """A point that a user gave, with names in any case. Inactive parameters need no value."""
        relations, point = self.relations, {}
        values = {name.lower(): x for name, x in relations.with_elements(given, key).items()}
        for p in self.parameters:
            if (value := values.get(p.name.lower())) is not None:
                point[p.name] = read(p, value, f"{key}.{p.name}")
        if len(point) < len(self.parameters):
            known = {*point, *relations.inactive(self._middles | point)}
            if missing := next((p.name for p in self.parameters if p.name not in known), None):
                raise SpecError(f'{key}: it has no value for "{missing}". Give every parameter.')
            point = self._middles | point
        return relations.completed(point)

    def allows(self, point: Point) -> bool:
        """Whether `point` passes all that can be judged without a simulation."""
        if not self.rules and not self.relations.formulas:
            return True
        values = self.scope.values(point, {})
        if any(values[name] is None for name in self.relations.formulas):
            return False
        for limit in self._parameter_limits:
            quantity = limit.quantity.evaluate(values)
            if not isinstance(quantity, int | float) or limit.margin(quantity) < 0:
                return False
        return all(requirement.is_met(values) for requirement in self.parameter_requirements)

    def broken_rules(self, point: Point) -> str:
        """In words, why `point` is not allowed."""
        values = self.scope.values(point, {})
        broken = [r.text for r in self.parameter_requirements if not r.is_met(values)]
        broken += [f"the formula of {x}" for x in self.relations.formulas if values[x] is None]
        return "; ".join(broken) or "a requirement on parameters"

    def admits(self, point: Point) -> bool:
        """Whether a trial at `point` may be handed out."""
        return self.contains(point) and self.allows(point)

    def contains(self, point: Point) -> bool:
        """False for a trial that a revision of the ranges has left outside."""
        point = self.relations.at_rest(point)
        return all(p.name in point and p.contains(point[p.name]) for p in self.parameters)

    @cached_property
    def _middles(self) -> Point:
        known = self.relations.middles
        return {p.name: known[p.name] if p.name in known else middle_of(p) for p in self.parameters}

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
        elif before != after and f"{prefix}{key}.".startswith("fit."):  # its lists are long
            lines.append(f"{prefix}{key}: changed")
        elif before != after:
            was, now = (
                "unset" if x is None else msgspec.json.encode(x).decode() for x in (before, after)
            )
            lines.append(f"{prefix}{key}: {was} -> {now}")
    return lines
