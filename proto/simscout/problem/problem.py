"""A study's problem: what may vary and what is wanted. The simulator is no part of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import msgspec

from simscout.problem.errors import SpecError
from simscout.problem.goals import (
    Limit,
    Map,
    Objective,
    Requirement,
    read_map,
    read_objective,
    read_requirement,
)
from simscout.problem.limits import MOST_METRICS, check_count, check_size
from simscout.problem.network import Network
from simscout.problem.scope import Scope
from simscout.problem.space import (
    Parameter,
    Scalar,
    accepts,
    axes_of,
    middle_of,
    nearest_to,
    read_parameter,
)
from simscout.problem.tables import (
    Table,
    check_distinct,
    check_names,
    check_title,
    read_inputs,
    read_table,
)
from simscout.problem.trial import Point


class Written(msgspec.Struct, kw_only=True):
    """The keys of a study file that the server sees."""

    budget: Annotated[int, msgspec.Meta(ge=1, le=10**9)] = 100
    seed: Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)] | None = None
    replicates: Annotated[int, msgspec.Meta(ge=1, le=10_000)] = 1
    cases: str | None = None
    require: list[str] | str = []
    minimize: list[str] | str = []
    maximize: list[str] | str = []
    map: str | None = None
    parameters: dict[str, Any] = {}
    corners: dict[str, Any] = {}
    metrics: dict[str, Any] = {}
    method: dict[str, Any] | str = {}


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

    @property
    def budget(self) -> int:
        return int(self.table["budget"])

    @property
    def replicates(self) -> int:
        return int(self.table["replicates"])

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
        return set(self.table["parameters"]), self.corners

    @cached_property
    def limits(self) -> tuple[Limit, ...]:
        return tuple(limit for requirement in self.requirements for limit in requirement.limits)

    @cached_property
    def ends_when_feasible(self) -> bool:
        return bool(self.requirements) and not self.objectives and self.map is None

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

    def contains(self, point: Point) -> bool:
        """False for a trial that a revision of the ranges has left outside."""
        return all(p.name in point and p.contains(point[p.name]) for p in self.parameters)

    @cached_property
    def _parameter_limits(self) -> tuple[Limit, ...]:
        return tuple(limit for limit in self.limits if not limit.needs_simulation)


def read_problem(table: Mapping[str, Any]) -> Problem:
    """Check a table in the shape of a study file, without `name` and `simulator`."""
    written = read_table(Written, table, "")
    _check_sections(written)
    written.require, written.minimize, written.maximize = (
        [texts] if isinstance(texts, str) else texts
        for texts in (written.require, written.minimize, written.maximize)
    )
    goal = [*written.require, *written.minimize, *written.maximize, written.map or ""]
    check_size(written.parameters, written.corners, [*goal, *written.metrics.values()])
    read = {name: read_parameter(name, given) for name, given in written.parameters.items()}
    written.parameters = {name: entry for name, (_, entry) in read.items()}
    written.corners = {
        name: read_inputs(inputs, f"corners.{name}") for name, inputs in written.corners.items()
    }
    for name, inputs in written.corners.items():
        check_distinct([*written.parameters, *written.metrics, *inputs], f"corners.{name}")
    method = {"name": written.method} if isinstance(written.method, str) else written.method
    written.method = {"name": "auto"} | {key.lower(): value for key, value in method.items()}
    written.method["name"] = str(written.method["name"]).lower()
    if written.map is not None and (written.minimize or written.maximize):
        raise SpecError("map: a study either maps or optimises. Remove `map` or the objectives.")

    spelt = msgspec.structs.asdict(written)
    if written.cases is None:
        del spelt["cases"]
    else:
        check_title(written.cases, "cases", "the case base")

    networks = [parameter for parameter, _ in read.values() if isinstance(parameter, Network)]
    if networks and written.map is not None:
        raise SpecError(
            f"map: the network {networks[0].name} has no axes to draw a map over. Put one "
            "structure in the simulator's file, and map its values."
        )
    check_distinct([*written.corners, *(network.name for network in networks)], "corners")
    scope = Scope(written.parameters, written.corners, written.metrics, networks)
    goals = (("minimize", 1, written.minimize), ("maximize", -1, written.maximize))
    problem = Problem(
        table=spelt,
        parameters=tuple(parameter for parameter, _ in read.values()),
        corners=written.corners,
        scope=scope,
        requirements=tuple(
            read_requirement(text, f"require[{index}]", scope)
            for index, text in enumerate(written.require)
        ),
        objectives=tuple(
            read_objective(text, sign, f"{key}[{index}]", scope)
            for key, sign, texts in goals
            for index, text in enumerate(texts)
        ),
        map=None if written.map is None else read_map(written.map, scope),
    )
    check_count("metrics in use", scope.measured, MOST_METRICS, "Combine some in the simulator.")
    return problem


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


def _check_sections(written: Written) -> None:
    sections = {
        "parameters": (written.parameters, dict),
        "corners": (written.corners, dict),
        "metrics": (written.metrics, str),
    }
    for section, (entries, kind) in sections.items():
        check_names(entries, section)
        for name, entry in entries.items():
            if name.lower() in Written.__struct_fields__ and not isinstance(entry, kind):
                raise SpecError(
                    f"{section}.{name}: TOML reads this line as part of [{section}]. "
                    "Move it above the first [table]."
                )
            if kind is str and not isinstance(entry, str):
                raise SpecError(f'{section}.{name}: expected an expression in quotes: "2 * w".')
    if not written.parameters:
        raise SpecError(
            "parameters: nothing may vary. Add a [parameters] table, with lines such as "
            'r = { low = "1k", high = "10k" }.'
        )
    check_distinct([*written.parameters, *written.metrics], "metrics")
