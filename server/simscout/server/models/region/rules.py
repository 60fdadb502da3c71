"""Requirements on parameters that share axes, evaluated over many rows of units at once.

A *unit* is a place along an axis, from 0 to 1. A *position* is the same along a continuous axis,
and the level's index along a discrete one. `Problem.allows` has the last word on any point.
"""

import functools
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from simscout.problem.goals.expression import Call, Constant, Expression, Name
from simscout.problem.goals.operations import SNAPPED, agree
from simscout.problem.space.parameters import Choice, Continuous, Scalar, Stepped, is_categorical
from simscout.server.models.cube import Flags, Floats, Indices
from simscout.server.models.formula import ARITHMETIC, compute

MAX_TABULATED = 1024
"""The most levels of an axis that are listed one by one."""
_STEP = 1e-7
_MAX_KEPT_CASES = 32
_UNDEFINED = 1e6
"""The violation where a side has no value."""
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


def _difference(a: Floats, b: Floats) -> Floats:
    """As `operations.difference`."""
    return np.where(np.abs(a - b) <= 4e-15 * np.abs(a), 0.0, a - b)


def _comparison(test: np.ufunc) -> Callable[..., Floats]:
    return lambda a, b: test(_difference(a, b), 0).astype(float)


_TESTS = np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **ARITHMETIC,
    **dict(zip(_OPPOSITES, map(_comparison, _TESTS), strict=True)),
    "and": lambda *parts: functools.reduce(np.logical_and, parts, np.True_).astype(float),
    "or": lambda *parts: functools.reduce(np.logical_or, parts, np.False_).astype(float),
    "not": lambda part: np.logical_not(part).astype(float),
    "if": np.where,
    "//": np.floor_divide,
    "%": np.mod,
    "floor": np.floor,
    "ceil": np.ceil,
    "sign": np.sign,
    "round": lambda x, places=0: np.round(x * 10.0**places) / 10.0**places,
}


@dataclass(frozen=True, eq=False)
class Comparison:
    """`left` is below, at most, or equal to `right`."""

    left: Expression
    sign: str
    right: Expression
    axes: Indices
    tolerance: float = 0.0
    scale: float = 1.0
    """How much the difference of the sides varies over the cube."""
    is_ratio: bool = False
    """Its gap is that of the sides' logarithms, which is closer to linear along log axes."""

    @property
    def is_order(self) -> bool:
        """Whether it compares the positions of two alike axes."""
        return isinstance(self.left, Name) and self.left.name.startswith("#")


@dataclass(frozen=True, eq=False)
class Logic:
    needs_all: bool
    parts: tuple["Logic | Comparison", ...]


@dataclass(frozen=True)
class Separation:
    """The gaps that are sums of a term for each axis: `offsets + slopes @ positions + tables`."""

    comparisons: list[Comparison]
    offsets: Floats
    slopes: Floats
    tables: dict[int, Floats]
    """For an axis along which some gap is not linear, each gap's term at each level."""


def numeric(expression: Expression) -> Expression:
    """With a number for each text, and the name of its axis for each bit."""
    match expression:
        case Constant(str(text)):
            return Constant(_code(text))
        case Call("bit", (Name(name), Constant(index))):
            return Name(f"{name}[{index}]")
        case Call(operation, arguments):
            return Call(operation, tuple(map(numeric, arguments)))
    return expression


def names_behind(expression: Expression, derived: Mapping[str, Expression]) -> set[str]:
    parts = _parts_behind([expression], derived)
    return {part.name for part in parts if isinstance(part, Name)} - derived.keys()


class Rules:
    def __init__(
        self,
        axes: Sequence[Scalar],
        conditions: Sequence[Expression],
        derived: Mapping[str, Expression],
    ) -> None:
        """The expressions are `numeric`."""
        self.axes, self._derived = axes, derived
        self._places = {axis.name: place for place, axis in enumerate(axes)}
        self.sizes = np.array([axis.size or 0 for axis in axes], dtype=float)
        self.is_continuous: Flags = self.sizes == 0
        self._levels = {
            place: np.array([_code(x) if isinstance(x, str) else x for x in axis.levels], float)
            for place, axis in enumerate(axes)
            if isinstance(axis, Choice)
        }
        self._cases: dict[tuple[Comparison, ...], Rules] = {}
        self._probes = np.random.default_rng(0).random((32, len(axes)))
        self._probed = self._values(self._probes)
        self.condition = Logic(True, tuple(self._read(x, True) for x in conditions))
        sides = [side for x in _all(self.condition) for side in (x.left, x.right)]
        self._tests = {
            test: (self._read(test, True), self._read(test, False))
            for part in _parts_behind(sides, derived)
            if isinstance(part, Call) and part.operation == "if"
            for test in part.arguments[:1]
        }
        """For each `if` that chooses between numbers, what makes its test true, and false."""
        self.comparisons = list(_required(self.condition))
        """Those that must hold whatever the others do."""
        self.equalities = [x for x in self.comparisons if self._is_continuous_equality(x)]

    @property
    def is_conjunction(self) -> bool:
        return not self._tests and len(list(_all(self.condition))) == len(self.comparisons)

    @property
    def has_optional_equality(self) -> bool:
        """Whether an equality of continuous parameters stands in an `or` or an `if`."""
        return sum(map(self._is_continuous_equality, _all(self.condition))) > len(self.equalities)

    @property
    def has_varying_equality(self) -> bool:
        """Whether an `if` may change which continuous parameters an equality ties."""
        return bool(self._tests and self.equalities)

    def holds(self, units: Floats) -> Flags:
        is_inside = ((units >= 0) & (units <= 1)).all(axis=-1)
        return np.asarray(is_inside & (self.violations(units) == 0))

    def violations(self, units: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self._violation(self.condition, self._values(units)) + np.zeros(len(units))

    def gaps(self, comparisons: Sequence[Comparison], units: Floats) -> Floats:
        """Left minus right, in a last axis for the comparisons."""
        gaps = np.empty((*units.shape[:-1], len(comparisons)))
        with np.errstate(all="ignore"):
            values = self._values(units)
            for index, each in enumerate(comparisons):
                left, right = self._sides(each, values)
                gaps[..., index] = (
                    np.log(left / right) if each.is_ratio else (left - right) / each.scale
                )
        return gaps

    def linearized(
        self, comparisons: Sequence[Comparison], units: Floats, columns: Indices
    ) -> tuple[Floats, Floats]:
        """The gaps, and their Jacobian along some continuous axes."""
        steps = np.zeros((len(columns) + 1, len(self.axes)))
        steps[np.arange(len(columns)) + 1, columns] = _STEP
        gaps = self.gaps(comparisons, units[..., None, :] + steps)
        with np.errstate(all="ignore"):
            return gaps[..., 0, :], (gaps[..., 1:, :] - gaps[..., :1, :]).swapaxes(-1, -2) / _STEP

    def nearest_case(self, row: Floats) -> list[Comparison]:
        """Comparisons that together suffice.

        Of each `or` they have the part that is nearest to holding, and they keep each `if` as it
        is at the row.
        """

        def chosen(node: Logic | Comparison) -> Iterator[Comparison]:
            if isinstance(node, Comparison):
                yield node
            elif node.needs_all:
                for part in node.parts:
                    yield from chosen(part)
            else:
                yield from chosen(
                    min(node.parts, key=lambda x: self._violation(x, values, _UNDEFINED / 10)[0])
                )

        with np.errstate(all="ignore"):
            values = self._values(row[None])
            kept = (self._tests[test][not x] for test, x in self._outcomes(values).items())
            return list(chosen(Logic(True, (self.condition, *kept))))

    def in_case_of(self, row: Floats) -> "Rules":
        """The nearest case as rules of its own, which are a conjunction."""
        if (case := tuple(self.nearest_case(row))) not in self._cases:
            if len(self._cases) == _MAX_KEPT_CASES:
                self._cases.clear()
            with np.errstate(all="ignore"):
                outcomes = self._outcomes(self._values(row[None]))
            derived = {name: _decided(x, outcomes) for name, x in self._derived.items()}
            parts = [_decided(self._expression(each), outcomes) for each in case]
            self._cases[case] = Rules(self.axes, parts, derived)
        return self._cases[case]

    @cached_property
    def on_levels(self) -> tuple[Indices, "Rules"] | None:
        """The comparisons that read only discrete axes, as rules on just those axes."""
        own = [x for x in self.comparisons if len(x.axes) and not self.is_continuous[x.axes].any()]
        if not own:
            return None
        columns = np.unique(np.concatenate([each.axes for each in own]))
        axes = [self.axes[place] for place in columns]
        return columns, Rules(axes, list(map(self._expression, own)), self._derived)

    def positions(self, units: Floats) -> Floats:
        cells = np.clip(np.floor(units * self.sizes), 0, self.sizes - 1)
        positions = np.where(self.is_continuous, units, cells)
        for place, axis in self._log_stepped:
            low, high = axis.span.low, axis.span.high
            steps = (low * (high / low) ** units[..., place].clip(0, 1) - axis.low) / axis.step
            positions[..., place] = np.round(steps).clip(0, axis.size - 1)
        return positions

    def units(self, positions: Floats) -> Floats:
        """Along an axis of log steps, a position plus a half gives the end of its level's share."""
        units = np.where(self.is_continuous, positions, (positions + 0.5) / self.sizes.clip(1))
        for place, axis in self._log_stepped:
            low, high = axis.span.low, axis.span.high
            values = np.maximum(axis.low + axis.step * positions[..., place], low)
            units[..., place] = np.log(values / low) / np.log(high / low)
        return units

    def snap(self, units: Floats) -> Floats:
        return self.units(self.positions(units))

    @cached_property
    def separation(self) -> Separation:
        """Found by moving each axis alone, and checked at random points."""
        base, count = self.positions(self._probes[0]), len(self.comparisons)
        at_base = self.gaps(self.comparisons, self.units(base))
        slopes, tables = np.zeros((count, len(self.axes))), {}
        grids = [_grid(size) for size in self.sizes]
        moved = np.tile(base, (sum(map(len, grids)), 1))
        ends = np.cumsum(list(map(len, grids)))
        for place, grid in enumerate(grids):
            moved[ends[place] - len(grid) : ends[place], place] = grid
        changes = np.nan_to_num(self.gaps(self.comparisons, self.units(moved)) - at_base, nan=1e9)
        offsets = at_base.copy()
        for place, (grid, own) in enumerate(zip(grids, np.split(changes, ends[:-1]), strict=True)):
            slope = (own[-1] - own[0]) / (grid[-1] or 1)
            is_linear = np.isclose(own, own[0] + grid[:, None] * slope, atol=1e-10, rtol=0).all(0)
            slopes[:, place] = slope * is_linear
            offsets += own[0] * is_linear
            if not is_linear.all() and len(grid) == self.sizes[place]:
                tables[place] = (own * ~is_linear).T
        positions = self.positions(self._probes)
        predicted = offsets + positions @ slopes.T
        predicted += sum(x[:, positions[:, place].astype(int)].T for place, x in tables.items())
        kept = np.isclose(predicted, self.gaps(self.comparisons, self._probes), atol=1e-8, rtol=0)
        rows = np.flatnonzero(kept.all(axis=0))
        tables = {place: table[rows] for place, table in tables.items() if table[rows].any()}
        return Separation([self.comparisons[x] for x in rows], offsets[rows], slopes[rows], tables)

    @cached_property
    def orderings(self) -> list[list[int]]:
        """Chains of alike axes that must increase, without ties or along continuous axes."""
        after: dict[int, int] = {}
        for each in self.comparisons:
            if not each.is_order:
                continue
            low, high = (int(side.names[0][1:]) for side in (each.left, each.right))
            has_no_ties = each.sign == "<" or (each.sign == "<=" and self.is_continuous[low])
            if has_no_ties and low not in after and high not in after.values():
                after[low] = high
        chains = [[first] for first in sorted(after.keys() - after.values())]
        for chain in chains:
            while chain[-1] in after:
                chain.append(after[chain[-1]])
        return chains

    @cached_property
    def equality_slopes(self) -> Floats:
        """The Jacobian of `equalities` along the continuous axes, where it has fewest zeros."""
        probes, columns = self._probes[: 1 if len(self.axes) > 100 else 8], self.continuous
        slopes = np.nan_to_num(
            self.linearized(self.equalities, probes, columns)[1], posinf=0, neginf=0
        )
        return np.asarray(slopes[np.count_nonzero(slopes, axis=(1, 2)).argmax()])

    @cached_property
    def continuous(self) -> Indices:
        return np.flatnonzero(self.is_continuous)

    @cached_property
    def _log_stepped(self) -> list[tuple[int, Stepped]]:
        return [(i, x) for i, x in enumerate(self.axes) if isinstance(x, Stepped) and x.log]

    def _is_continuous_equality(self, comparison: Comparison) -> bool:
        return comparison.sign == "==" and bool(self.is_continuous[comparison.axes].any())

    def _values(self, units: Floats) -> dict[str, Floats]:
        """Each parameter's value under its name, and its position under "#" and its place."""
        values = {}
        positions = np.ascontiguousarray(np.moveaxis(self.positions(units), -1, 0))
        for place, (axis, position) in enumerate(zip(self.axes, positions, strict=True)):
            values[f"#{place}"] = position
            if isinstance(axis, Choice):
                values[axis.name] = self._levels[place][position.astype(np.intp)]
            elif isinstance(axis, Stepped):
                values[axis.name] = axis.low + axis.step * position
            elif axis.log:
                values[axis.name] = axis.low * (axis.high / axis.low) ** position
            else:
                values[axis.name] = axis.low + (axis.high - axis.low) * position
        return values

    def _expression(self, comparison: Comparison) -> Expression:
        left, right = comparison.left, comparison.right
        if comparison.is_order:
            left, right = (Name(self.axes[int(x.names[0][1:])].name) for x in (left, right))
        if comparison.tolerance:
            left = Call(SNAPPED, (left, right, Constant(comparison.tolerance)))
        return Call(comparison.sign, (left, right))

    def _outcomes(self, values: dict[str, Floats]) -> dict[Expression, bool]:
        """Whether each test holds at the one row of `values`."""
        return {x: not self._violation(holds, values)[0] for x, (holds, _) in self._tests.items()}

    def _sides(self, comparison: Comparison, values: dict[str, Floats]) -> tuple[Floats, Floats]:
        left = compute(comparison.left, values, self._derived, _OPERATIONS)
        return left, compute(comparison.right, values, self._derived, _OPERATIONS)

    def _violation(
        self, node: Logic | Comparison, values: dict[str, Floats], penalty_if_discrete: float = 0
    ) -> Floats:
        if isinstance(node, Logic):
            parts = (self._violation(part, values, penalty_if_discrete) for part in node.parts)
            return functools.reduce(np.add if node.needs_all else np.minimum, parts)
        left, right = self._sides(node, values)
        gap = _difference(left, right)
        if node.sign == "==":
            is_met = (gap == 0) | agree(left, right, node.tolerance)
        else:
            is_met = gap < 0 if node.sign == "<" else gap <= 0
        size = np.fmin(np.abs(gap) / node.scale + 1e-9, _UNDEFINED)
        if penalty_if_discrete and not self.is_continuous[node.axes].any():
            size = size + penalty_if_discrete
        return np.atleast_1d(np.where(is_met, 0.0, size))

    def _read(self, condition: Expression, wanted: bool) -> Logic | Comparison:
        """What makes the condition true, or false, with no `not`."""
        match condition:
            case Name(name) if name in self._derived:
                return self._read(self._derived[name], wanted)
            case Call("not", (part,)):
                return self._read(part, not wanted)
            case Call("and" | "or" as operation, parts):
                return Logic(
                    (operation == "and") == wanted, tuple(self._read(x, wanted) for x in parts)
                )
            case Call("if", (test, *branches)):
                cases = zip((True, False), branches, strict=True)
                both = ((self._read(test, x), self._read(branch, wanted)) for x, branch in cases)
                return Logic(False, tuple(Logic(True, parts) for parts in both))
            case Call(sign, (left, right)) if sign in _OPPOSITES:
                return self._compare(left, sign if wanted else _OPPOSITES[sign], right)
        return self._compare(condition, "!=" if wanted else "==", Constant(0))

    def _compare(self, left: Expression, sign: str, right: Expression) -> Logic | Comparison:
        tolerance = 0.0
        if isinstance(left, Call) and left.operation == SNAPPED:
            left, _, constant = left.arguments
            tolerance = float(compute(constant, {}, {}))
        if sign == "!=":
            return Logic(False, (self._compare(left, "<", right), self._compare(right, "<", left)))
        if sign.startswith(">"):
            return self._compare(right, sign.replace(">", "<"), left)
        names = names_behind(Call("-", (left, right)), self._derived)
        places = np.array(sorted(self._places[name] for name in names), dtype=np.intp)
        own = [self.axes[place] for place in places]
        is_plain = all(isinstance(x, Name) and x.name in self._places for x in (left, right))
        if is_plain and len({replace(x, name="") for x in own}) == 1 and not is_categorical(own[0]):
            # Positions have the values' order, and are linear for a series or a log range too.
            left, right = (Name(f"#{self._places[side.names[0]]}") for side in (left, right))
            own, tolerance = [], 1e-12 * bool(tolerance)
        comparison = Comparison(left, sign, right, places, tolerance)
        with np.errstate(all="ignore"):
            sides = self._sides(comparison, self._probed)
            gaps = np.atleast_1d(sides[0] - sides[1])
            changes = np.abs(np.diff(gaps))
        changes = changes[(changes > 0) & np.isfinite(changes)]
        is_log = any(isinstance(axis, Continuous) and axis.log for axis in own)
        is_ratio = is_log and all((side > 0).all() for side in sides)
        return replace(
            comparison, scale=np.median(changes) if len(changes) else 1, is_ratio=is_ratio
        )


def _parts_behind(
    expressions: Sequence[Expression], derived: Mapping[str, Expression]
) -> Iterator[Expression]:
    """Every part of the expressions, and of the derived values that they read."""
    seen, waiting = set(), list(expressions)
    while waiting:
        yield (part := waiting.pop())
        if isinstance(part, Call):
            waiting += part.arguments
        elif isinstance(part, Name) and part.name in derived and part.name not in seen:
            seen.add(part.name)
            waiting.append(derived[part.name])


def _decided(expression: Expression, outcomes: Mapping[Expression, bool]) -> Expression:
    """With the chosen side in place of each `if` whose outcome is known."""
    match expression:
        case Call("if", (test, *sides)) if test in outcomes:
            return _decided(sides[not outcomes[test]], outcomes)
        case Call(operation, arguments):
            return Call(operation, tuple(_decided(x, outcomes) for x in arguments))
    return expression


def _code(text: str) -> float:
    return float(2**40 + zlib.crc32(text.encode()))


def _grid(size: float) -> Floats:
    if 0 < size <= MAX_TABULATED:
        return np.arange(size)
    return np.round(np.linspace(0, size - 1, 5)) if size else np.linspace(0, 1, 5)


def _required(node: Logic | Comparison) -> Iterator[Comparison]:
    if isinstance(node, Comparison):
        yield node
    elif node.needs_all:
        for part in node.parts:
            yield from _required(part)


def _all(node: Logic | Comparison) -> Iterator[Comparison]:
    if isinstance(node, Comparison):
        yield node
    else:
        for part in node.parts:
            yield from _all(part)
