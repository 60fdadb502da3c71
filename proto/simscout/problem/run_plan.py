"""The runs that a design can have: one for each bench, corner, fidelity and replicate."""

import hashlib
import itertools
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

import msgspec

from simscout.problem.errors import SpecError
from simscout.problem.goals.goals import Requirement, read_requirement
from simscout.problem.goals.scope import Scope
from simscout.problem.limits import MAX_BENCHES, MAX_CORNERS, MAX_FIDELITIES, check_count
from simscout.problem.numbers import show
from simscout.problem.tables import (
    Table,
    check_distinct,
    check_names,
    is_name,
    read_inputs,
    read_table,
)
from simscout.problem.trial import Point, RunKey, Value

_USUAL_SAMPLES = 20
Cost = Annotated[float, msgspec.Meta(gt=0, le=1e12)]


class WrittenBench(msgspec.Struct, omit_defaults=True):
    """The keys of a bench that the server sees. The others belong to its simulator."""

    cost: Cost = 1.0
    only_if: str | None = None


class WrittenFidelity(msgspec.Struct, omit_defaults=True):
    cost: Cost = 1.0
    inputs: dict[str, Any] = {}


@dataclass(frozen=True)
class Bench:
    cost: float = 1.0
    only_if: Requirement | None = None


@dataclass(frozen=True)
class Fidelity:
    cost: float = 1.0
    inputs: Point = field(default_factory=dict)


@dataclass(frozen=True)
class RunPlan:
    """A study with no benches, no corners or no fidelities has one of them, named ""."""

    benches: dict[str, Bench]
    """In the order in which they run: those with no `only_if` first."""
    corners: dict[str, Point]
    """The first is the nominal one."""
    fidelities: dict[str, Fidelity]
    replicates: int
    titles: dict[str, str]
    """For a corner of the axes, its labels with the values written out."""

    @cached_property
    def last_fidelity(self) -> str:
        return list(self.fidelities)[-1]

    @cached_property
    def size(self) -> int:
        """How many runs a design has at one fidelity."""
        return len(self.benches) * len(self.corners) * self.replicates

    @cached_property
    def has_choice(self) -> bool:
        """Whether there is more than one bench, corner or fidelity."""
        return len(self.benches) * len(self.corners) * len(self.fidelities) > 1

    @cached_property
    def is_single(self) -> bool:
        """Whether a trial is one run, whose metrics keep their own names."""
        return self.keys == [RunKey()] and self.replicates == 1

    @cached_property
    def keys(self) -> list[RunKey]:
        """Every bench in every corner, at the last fidelity."""
        pairs = itertools.product(self.benches, self.corners)
        return [RunKey(bench, corner, self.last_fidelity) for bench, corner in pairs]

    def cost(self, key: RunKey) -> float:
        return self.benches[key.bench].cost * self.fidelities[key.fidelity].cost

    def inputs(self, key: RunKey) -> Point:
        """What the simulator gets beside the parameters."""
        return self.corners.get(key.corner, {}) | self.fidelities[key.fidelity].inputs

    def benches_before(self, bench: str) -> list[str]:
        """Those whose metrics its `only_if` may read."""
        return list(itertools.takewhile(bench.__ne__, self.benches))

    def title(self, corner: str) -> str:
        return self.titles.get(corner, corner)

    def extends(self, old: "RunPlan") -> bool:
        """Whether the runs of the old plan mean the same in this one, which may add corners."""
        has_corners = all(self.corners.get(n) == x for n, x in old.corners.items() if n)
        inputs = [[(n, x.inputs) for n, x in plan.fidelities.items()] for plan in (self, old)]
        return has_corners and self.benches.keys() == old.benches.keys() and inputs[0] == inputs[1]


def run_seed(study_seed: int, trial: int | str, key: RunKey, replicate: int) -> int:
    """From 1 to 2³¹ - 1, which every simulator accepts. A verification's `trial` is its name."""
    digest = hashlib.blake2b(repr((study_seed, trial, *key, replicate)).encode(), digest_size=8)
    return int.from_bytes(digest.digest()) % (2**31 - 1) + 1


def read_axes(given: Mapping[str, Any]) -> Table:
    """Each axis as a list of values, or as a table of labels with their inputs."""
    check_names(given, "corner_axes")
    axes: Table = {}
    for name, levels in given.items():
        key = f"corner_axes.{name}"
        if not levels or not isinstance(levels, Mapping | list | tuple):
            raise SpecError(
                f"{key}: expected a list such as [1.8, 1.62], or a table of labels such as "
                '{ tt = { lib = "tt" }, ss = { lib = "ss" } }.'
            )
        if isinstance(levels, Mapping):
            check_names(levels, key)
            axes[name] = {
                label: read_inputs(x if isinstance(x, Mapping) else {name: x}, f"{key}.{label}")
                for label, x in levels.items()
            }
            continue
        axes[name] = [read_inputs({name: value}, "corner_axes")[name] for value in levels]
        if len(set(axes[name])) < len(levels):
            raise SpecError(f"{key}: a value stands twice. Remove one.")
    if (count := math.prod(map(len, axes.values()))) > MAX_CORNERS:
        raise SpecError(
            f"corner_axes: they make {count:,} corners, and the limit is {MAX_CORNERS:,}. "
            "Use fewer values, or list the worst combinations in [corners]."
        )
    return axes


def corners_of(axes: Table) -> tuple[dict[str, Point], dict[str, str]]:
    """The inputs and the title of each combination of the axes."""
    levels = [_levels(name, given) for name, given in axes.items()]
    own_inputs = ({n.lower() for _, _, inputs in axis for n in inputs} for axis in levels)
    check_distinct([name for names in own_inputs for name in sorted(names)], "corner_axes")
    names, corners, titles = [], {}, {}
    for combination in itertools.product(*levels) if axes else ():
        labels, shown, inputs = zip(*combination, strict=True)
        names.append("_".join(labels))
        corners[names[-1]] = {name: x for own in inputs for name, x in own.items()}
        titles[names[-1]] = " ".join(shown)
    check_names(names, "corner_axes")
    return corners, titles


def _levels(axis: str, given: dict[str, Point] | list[Value]) -> list[tuple[str, str, Point]]:
    if isinstance(given, dict):
        return [(label, label, inputs) for label, inputs in given.items()]
    return [
        (value, value, {axis: value})
        if isinstance(value, str) and is_name(value)
        else (f"{axis}{position}", f"{axis}={_plain(value)}", {axis: value})
        for position, value in enumerate(given, 1)
    ]


def _plain(value: Value) -> str:
    """0.9 is clearer than 900m."""
    is_plain = isinstance(value, float) and re.fullmatch(r"-?\d{1,3}(\.\d{1,3})?", f"{value:g}")
    return f"{value:g}" if is_plain else show(value)


def read_benches(given: Mapping[str, Any]) -> Table:
    check_names(given, "benches")
    check_count("benches", given, MAX_BENCHES, "Join some.")
    benches = {name: read_table(WrittenBench, x, f"benches.{name}") for name, x in given.items()}
    if benches and all(bench.only_if for bench in benches.values()):
        raise SpecError("benches: each has an only_if, so none can run first. Remove one.")
    return dict(msgspec.to_builtins(benches))


def read_fidelities(given: Mapping[str, Any]) -> Table:
    check_names(given, "fidelities")
    check_count("fidelities", given, MAX_FIDELITIES, "Keep those that differ most in cost.")
    read = {name: read_table(WrittenFidelity, x, f"fidelities.{name}") for name, x in given.items()}
    for name, fidelity in read.items():
        fidelity.inputs = read_inputs(fidelity.inputs, f"fidelities.{name}.inputs")
    for (first, cheap), (second, dear) in itertools.pairwise(read.items()):
        if cheap.cost >= dear.cost:
            raise SpecError(
                f"fidelities.{second}.cost: {dear.cost:g} is not above the {cheap.cost:g} of "
                f"{first}. Give each its cost, and list the cheapest first: the last is the truth."
            )
    return dict(msgspec.to_builtins(read))


def build_plan(
    table: Table, corners: dict[str, Point], titles: dict[str, str], scope: Scope
) -> RunPlan:
    """A sampled design has `replicates` samples, unless its method chooses them."""
    replicates = table["replicates"]
    if scope.is_sampled and table["parameters"] and table["map"] is None and replicates == 1:
        replicates = _USUAL_SAMPLES
    benches: dict[str, Bench] = {}
    for name, bench in sorted(table.get("benches", {}).items(), key=lambda x: "only_if" in x[1]):
        text, key = bench.get("only_if"), f"benches.{name}.only_if"
        only_if = None if text is None else read_requirement(text, key, scope)
        for read in scope.measured_behind(*only_if.conditions.values()) if only_if else ():
            prefix = scope.places[read][1].rpartition(".")[0].lower()
            if prefix in {x.lower() for x in table["benches"].keys() - benches.keys()}:
                raise SpecError(f"{key}: {prefix} has not run by then. Read an earlier bench.")
        benches[name] = Bench(bench.get("cost", 1.0), only_if)
    fidelities = {name: Fidelity(**x) for name, x in table.get("fidelities", {}).items()}
    return RunPlan(
        benches or {"": Bench()},
        corners or {"": {}},
        fidelities or {"": Fidelity()},
        replicates,
        titles,
    )
