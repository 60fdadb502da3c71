"""What a problem's rules allow, as independent groups of axes."""

import itertools
import math
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator

from simscout.problem.goals.expression import Call, Constant, Expression, Name, substitute
from simscout.problem.limits import MAX_TIED
from simscout.problem.problem import Problem
from simscout.problem.space.parameters import Continuous, Scalar
from simscout.problem.space.scalars import Bits
from simscout.server.models.cube import Flags, Floats, Indices
from simscout.server.models.region.moves import Dependents, walk
from simscout.server.models.region.projection import project
from simscout.server.models.region.rules import Rules, names_behind, numeric
from simscout.server.models.region.sampling import every_allowed, from_list, uniform_sample

_PROBES, _LEAST_SHARE = 1024, 0.02
_MAX_PROBED_AXES = 50
_MAX_PROJECTED_AXES = 120
"""The cost of SLSQP grows with the cube of the axes."""
_SAMPLE_SIZE, _MAX_SAMPLE_VALUES = 4096, 1_000_000
TRIALS_PER_SAMPLE = 256


class _Group:
    def __init__(self, rules: Rules, columns: Indices) -> None:
        self.rules, self.columns = rules, columns
        self._sample: tuple[tuple[int, ...], Floats] | None = None

    @cached_property
    def listed(self) -> Floats | None:
        return every_allowed(self.rules)

    @cached_property
    def typical(self) -> Floats:
        """A uniform sample that is the same in every study."""
        return self._draw(np.random.default_rng(0), _SAMPLE_SIZE // 4)

    def sample(self, seed: tuple[int, ...]) -> Floats:
        """A uniform sample in the order of a k-d tree, which halves it along each axis in turn."""
        if not (cached := self._sample) or cached[0] != seed:
            rng = np.random.default_rng([*seed, self.columns[0]])
            rows = self._draw(rng, min(_SAMPLE_SIZE, _MAX_SAMPLE_VALUES // len(self.columns)))
            depth = len(rows).bit_length() - 1
            rows = rng.permutation(rows)[: 2**depth if len(rows) else 0]
            for level in range(depth):
                nodes = rows.reshape(2**level, -1, len(self.columns))
                order = np.argsort(nodes[..., level % self._freedom], axis=1, kind="stable")
                rows = np.take_along_axis(nodes, order[..., None], axis=1).reshape(rows.shape)
            cached = self._sample = seed, rows
        return cached[1]

    def uniform(self, units: Floats, seed: tuple[int, ...]) -> Floats:
        """The units' binary digits pick the halves, so even units give even rows."""
        if not len(rows := self.sample(seed)):
            return units
        leaves = np.zeros(len(units), dtype=np.intp)
        for level in range(len(rows).bit_length() - 1):
            digit, axis = divmod(level, self._freedom)
            leaves = 2 * leaves + (units[:, axis] * 2 ** (digit + 1)).astype(np.intp) % 2
        return np.asarray(rows[leaves])

    def nearest(self, row: Floats, rng: Generator) -> Floats | None:
        if self.rules.holds(row[None])[0]:
            return row
        is_small = self.listed is None and len(self.rules.continuous) <= _MAX_PROJECTED_AXES
        if is_small and (found := project(self.rules, row, rng)) is not None:
            return found
        known = self.typical if self.listed is None else self.listed
        if not len(known):
            return None
        anchor = known[np.square(known - row).sum(axis=1).argmin()]
        return np.asarray(anchor) if self.listed is not None else self._towards(anchor, row)

    def _towards(self, anchor: Floats, row: Floats) -> Floats:
        """The farthest allowed point on a line from `anchor` that keeps any linear equalities."""
        rules, direction = self.rules, row - anchor
        if rules.equalities:
            slopes = rules.equality_slopes
            direction[rules.continuous] -= (
                np.linalg.pinv(slopes) @ slopes @ direction[rules.continuous]
            )
        line = anchor + np.r_[np.geomspace(1, 1e-4, 60), 0][:, None] * direction
        line = Dependents(rules, np.random.default_rng(0)).solved(line)
        is_allowed = rules.holds(line)
        return np.asarray(line[is_allowed.argmax()] if is_allowed.any() else anchor)

    def _draw(self, rng: Generator, size: int) -> Floats:
        if self.listed is None:
            return uniform_sample(self.rules, size, rng)
        return from_list(self.rules, self.listed, size, rng) if len(self.listed) else self.listed

    @cached_property
    def _freedom(self) -> int:
        return max(len(self.columns) - sum(x.sign == "==" for x in self.rules.comparisons), 1)


class Region:
    """Rows are those of the whole cube. Only `is_thin` and, if not, `uniform` need no solver."""

    def __init__(self, axes: tuple[Scalar, ...], groups: list[_Group]) -> None:
        self._axes, self._groups = axes, groups
        self.is_tied = np.zeros(len(axes), dtype=bool)
        """The axes that a rule reads."""
        for group in groups:
            self.is_tied[group.columns] = True

    @cached_property
    def is_thin(self) -> bool:
        """Whether random points are too seldom allowed to rely on them, or too slow to check."""
        if self.is_tied.sum() > _MAX_PROBED_AXES:
            return True
        rng, share = np.random.default_rng(0), 1.0
        for group in self._groups:
            share *= group.rules.holds(rng.random((_PROBES, len(group.columns)))).mean()
            if group.rules.has_optional_equality:
                return True
        return bool(share < _LEAST_SHARE)

    def holds(self, rows: Floats) -> Flags:
        """Inactive values must meet the rules on them too, so those cost a branch no share."""
        each = [group.rules.holds(rows[:, group.columns]) for group in self._groups]
        return np.asarray(np.all([np.ones(len(rows), dtype=bool), *each], axis=0))

    def uniform(self, rows: Floats, seed: int, trials: int) -> Floats:
        """Rows that are uniform in the cube, made uniform over the region.

        They come from a large sample, which is drawn anew as the count of `trials` grows.
        """
        rows = rows.copy()
        for first in range(0, len(rows), TRIALS_PER_SAMPLE):
            part, number = rows[first : first + TRIALS_PER_SAMPLE], trials + first
            for group in self._groups:
                own = part[:, group.columns]
                part[:, group.columns] = group.uniform(own, (seed, number // TRIALS_PER_SAMPLE))
        return rows

    def typical(self, rows: Floats, rng: Generator) -> Floats:
        """The rows, with the tied axes from a small sample that never changes."""
        rows = rows.copy()
        for group in (each for each in self._groups if len(each.typical)):
            rows[:, group.columns] = rng.choice(group.typical, len(rows))
        return rows

    def centre(self, row: Floats, rng: Generator) -> Floats:
        """The row, with the tied axes at the allowed point that is nearest to their mean."""
        mean = self.typical(np.tile(row, (256, 1)), rng).mean(axis=0)
        return self.nearest(np.where(self.is_tied, mean, row), rng)

    def nearest(self, row: Floats, rng: Generator) -> Floats:
        """A group whose rules cannot be met stays as it is, for its parameters may be inactive."""
        row = row.clip(0, 1)
        for group in self._groups:
            if (found := group.nearest(row[group.columns], rng)) is not None:
                row[group.columns] = found
        return row

    def neighbours(self, rows: Floats, steps: int, rng: Generator) -> Floats:
        """Allowed rows, each moved by a short random walk along the tied axes."""
        rows = rows.copy()
        for group in (each for each in self._groups if len(each.typical)):
            own = rows[:, group.columns]
            rows[:, group.columns] = walk(group.rules, own, steps, rng, group.typical)
        return rows

    def every_row(self, most: int, rng: Generator) -> Iterator[Floats] | None:
        """In a random order. None unless the region is a list of at most so many."""
        parts = []
        for group in self._groups:
            if group.listed is None:
                return None
            parts.append((group.columns, group.listed))
        free = [(place, self._axes[place]) for place in np.flatnonzero(~self.is_tied)]
        sizes = [*(len(rows) for _, rows in parts), *(axis.size or math.inf for _, axis in free)]
        if math.prod(sizes) > most:
            return None
        for place, axis in free:
            assert not isinstance(axis, Continuous)
            units = [[axis.to_unit(axis.level(index))] for index in range(axis.size)]
            parts.append((np.array([place]), np.array(units)))
        order = np.argsort(np.concatenate([columns for columns, _ in parts]))
        combinations = itertools.product(*(rng.permutation(rows) for _, rows in parts))
        return (np.concatenate(each)[order] for each in combinations)


def is_thin(problem: Problem) -> bool:
    """As `Region.is_thin`, at no cost where there are no rules."""
    return bool(problem.rules) and region_of(problem).is_thin


def region_of(problem: Problem) -> Region:
    """A process keeps those of the last few problems, since samples are slow to make."""
    scope = problem.scope
    if not problem.rules:
        return Region(problem.axes, [])
    behind = scope.names_behind(problem.rules)
    conditions = {x: when for x in behind if (when := problem.relations.conditions.get(x))}
    behind = scope.names_behind([*problem.rules, *conditions.values()])
    derived = {name: scope.derived[name] for name in behind if name in scope.derived}
    rules = problem.rules
    if conditions:
        rules, derived = _with_resting_values(problem, conditions, derived)
    return _region(problem.axes, rules, tuple(derived.items()))


def _with_resting_values(
    problem: Problem, conditions: dict[str, Expression], derived: dict[str, Expression]
) -> tuple[tuple[Expression, ...], dict[str, Expression]]:
    """The rules and derived values, where `x'` is what the simulator gets for `x`.

    A rule whose parameters are all active together stays as it is, which is easier to solve.
    """
    parameters = {p.name: p for p in problem.parameters}
    simulated: dict[str, Expression] = {}
    for name, condition in conditions.items():
        parameter, resting = parameters[name], problem.relations.resting[name]
        values: dict[str, Any] = {name: resting}
        if isinstance(parameter, Bits):
            values = {x.name: int(bit) for x, bit in zip(parameter.axes, str(resting), strict=True)}
        simulated |= {x: Call("if", (condition, Name(x), Constant(v))) for x, v in values.items()}

    def primed(name: str) -> Name:
        return Name(f"{name}'" if name in simulated or name in derived else name)

    primes = simulated | {name: substitute(numeric(x), primed) for name, x in derived.items()}
    rules = []
    for rule in problem.rules:
        names = (name for name in problem.scope.names_behind([rule]) if name in parameters)
        own = dict.fromkeys(map(conditions.get, names))
        if len(own) > 1:
            rule = substitute(numeric(rule), primed)
            if None not in own:
                rule = Call("or", (rule, Call("not", (Call("or", tuple(filter(None, own))),))))
        rules.append(rule)
    return tuple(rules), derived | {primed(name).name: x for name, x in primes.items()}


@lru_cache(maxsize=16)
def _region(
    axes: tuple[Scalar, ...],
    rules: tuple[Expression, ...],
    derived_pairs: tuple[tuple[str, Expression], ...],
) -> Region:
    """A rule on a network, or on the text of bits, is left to `methods.repair`."""
    derived = {name: numeric(expression) for name, expression in derived_pairs}
    places = {axis.name: place for place, axis in enumerate(axes)}
    groups: dict[int, tuple[set[int], list[Expression]]] = {}
    for rule in map(numeric, rules):
        if not (names := names_behind(rule, derived)) or not names <= places.keys():
            continue
        own = {places[name] for name in names}
        joined = {id(groups[x]): groups[x] for x in sorted(own) if x in groups}.values()
        columns, conditions = largest = max(joined, key=lambda x: len(x[0]), default=(set(), []))
        for other in (x for x in joined if x is not largest):
            own |= other[0]
            conditions += other[1]
        columns |= own
        conditions.append(rule)
        groups |= dict.fromkeys(own, largest)
    distinct = {id(group): group for _, group in sorted(groups.items())}.values()
    return Region(
        axes,
        [
            _Group(
                Rules([axes[x] for x in sorted(own)], conditions, derived), np.array(sorted(own))
            )
            for own, conditions in distinct
            if len(own) <= MAX_TIED
        ],
    )
