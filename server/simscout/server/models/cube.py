"""A problem's space as the unit cube, an axis for each scalar, and several for each composite."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from simscout.problem.problem import Problem
from simscout.problem.space.network import Network
from simscout.problem.space.parameters import Composite, Scalar, axes_of, is_categorical
from simscout.problem.space.random_axis import RandomAxis
from simscout.problem.space.relations import Relations
from simscout.problem.space.scalars import Bits
from simscout.problem.trial import Point

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

_Part = tuple[str, tuple[tuple[str, int], ...], float]


@dataclass(frozen=True)
class Cube:
    """A *row* is a position in the cube. Log ranges are logarithmic, and levels are intervals."""

    problem: Problem

    @property
    def axes(self) -> tuple[Scalar, ...]:
        return self.problem.axes

    @property
    def dimension(self) -> int:
        return len(self.axes)

    @cached_property
    def columns(self) -> dict[str, slice]:
        """The axes of each parameter."""
        parameters = self.problem.parameters
        ends = itertools.accumulate((len(axes_of(p)) for p in parameters), initial=0)
        return {
            p.name: slice(*pair)
            for p, pair in zip(parameters, itertools.pairwise(ends), strict=True)
        }

    @cached_property
    def categorical(self) -> Flags:
        """The axes along which order means nothing."""
        return np.array([is_categorical(axis) for axis in self.axes], dtype=bool)

    @cached_property
    def level_widths(self) -> Floats:
        """The mean width of a level along each axis, or 0 if the axis is continuous."""
        return np.array([1 / axis.size if axis.size else 0.0 for axis in self.axes])

    @cached_property
    def is_topology(self) -> Flags:
        """The axes that encode a network's part types and connections, and not its part values."""
        flags = np.zeros(self.dimension, dtype=bool)
        for network in self.problem.networks:
            flags[self.columns[network.name]] = [a.size is not None for a in network.axes]
        return flags

    @cached_property
    def random_axes(self) -> list[RandomAxis]:
        """They come last."""
        return [axis for axis in self.axes if isinstance(axis, RandomAxis)]

    def from_uniform(self, rows: Floats) -> Floats:
        """Rows that are uniform in the cube, with the random inputs moved to their distribution."""
        if not (self.problem.variation and self.random_axes):
            return rows
        from scipy.special import ndtri  # slow to import

        chosen, shares = np.hsplit(rows, [self.dimension - len(self.random_axes)])
        return np.hstack([chosen, self.from_independent(ndtri(shares.clip(1e-15, 1 - 1e-15)))])

    def from_independent(self, points: Floats) -> Floats:
        """The random axes' part of the rows, from independent standard normal numbers."""
        return np.clip(0.5 + self.correlated(points) / (2 * self.random_axes[0].reach), 0, 1)

    def independent(self, rows: Floats) -> Floats:
        """The inverse of `from_independent`."""
        return np.asarray(np.linalg.solve(self._factor, self.random_axes[0].score_at(rows).T).T)

    def correlated(self, points: Floats) -> Floats:
        """The random inputs' scores, from independent standard normal numbers."""
        return points @ self._factor.T if self.problem.variation.correlations else points

    @cached_property
    def _factor(self) -> Floats:
        return np.array(self.problem.variation.correlated(list(np.eye(len(self.random_axes)))))

    def to_point(self, row: Floats) -> Point:
        units = iter(row.tolist())
        point = {
            p.name: p.from_units([next(units) for _ in p.axes])
            if isinstance(p, Composite)
            else p.from_unit(next(units))
            for p in self.problem.parameters
        }
        return self.problem.relations.completed(point)

    def to_row(self, point: Point) -> list[float]:
        point = self.problem.relations.at_rest(point)
        row: list[float] = []
        for parameter in self.problem.parameters:
            if isinstance(parameter, Composite):
                row += parameter.to_units(point[parameter.name])
            else:
                row.append(parameter.to_unit(point[parameter.name]))
        return row

    @cached_property
    def is_selector(self) -> Flags:
        """The axes that decide which parameters are active."""
        return self.axes_of(self.problem.relations.selectors)

    @cached_property
    def resting_row(self) -> Floats:
        """Where each axis is while its parameter is inactive, and mid-range along the others."""
        relations = self.problem.relations
        always_active = replace(self.problem, relations=Relations(middles=relations.middles))
        return np.array(Cube(always_active).to_row(always_active.middle | relations.resting))

    def is_active(self, rows: Floats) -> Flags:
        """For each axis of each row, whether its parameter's `when` holds."""
        if not self.problem.relations.conditions or not len(rows):
            return np.ones(rows.shape, dtype=bool)
        selectors = self._rounded(np.where(self.is_selector, rows, self.resting_row))
        distinct, inverse = np.unique(selectors, axis=0, return_inverse=True)
        inactive = (self.problem.relations.inactive(self.to_point(row)) for row in distinct)
        return np.asarray(~np.array([self.axes_of(names) for names in inactive])[inverse])

    def snap(self, rows: Floats) -> Floats:
        """The rows as they would be simulated: clipped, rounded, and at rest where inactive."""
        if self.problem.relations.conditions:
            rows = np.where(self.is_active(rows), rows, self.resting_row)
        return self._rounded(rows)

    def axes_of(self, names: Iterable[str]) -> Flags:
        flags = np.zeros(self.dimension, dtype=bool)
        for name in self.columns.keys() & names:
            flags[self.columns[name]] = True
        return flags

    def _rounded(self, rows: Floats) -> Floats:
        snapped = np.clip(rows, 0.0, 1.0)
        for parameter, own in zip(self.problem.parameters, self.columns.values(), strict=True):
            if isinstance(parameter, Bits):
                snapped[:, own] = np.where(snapped[:, own] < 0.5, 0.25, 0.75)
            elif isinstance(parameter, Network):
                for units in snapped[:, own]:
                    parts = parameter.normal(parameter.parts_at(units.tolist()))
                    units[:] = parameter.units_of(parts)
            elif parameter.size is None:
                continue
            elif getattr(parameter, "log", False):
                units = snapped[:, own.start].tolist()
                snapped[:, own.start] = [parameter.to_unit(parameter.from_unit(u)) for u in units]
            else:
                cells = np.minimum(np.floor(snapped[:, own] * parameter.size), parameter.size - 1)
                snapped[:, own] = (cells + 0.5) / parameter.size
        return snapped

    def distances(self, rows: Floats, row: Floats) -> Floats:
        """How far each of the snapped `rows` is from `row`: the mean over parameters, 0 to 1.

        Bits count by the fraction that differ, numbers by the fraction of their range, categories
        as 0 or 1, and networks by their matched parts. A parameter that is NaN in either row is
        left out; with none left, it is 1.
        """
        apart = np.empty((len(rows), len(self.columns)))
        for index, parameter in enumerate(self.problem.parameters):
            own = self.columns[parameter.name]
            gaps = np.abs(rows[:, own] - row[own])
            if isinstance(parameter, Network):
                gaps = network_distances(parameter, rows[:, own], row[own])[:, None]
            elif isinstance(parameter, Bits) or is_categorical(parameter):
                gaps = np.sign(gaps)
            elif parameter.size:  # the end levels stand half a cell inside the cube
                first, last = (parameter.to_unit(parameter.from_unit(end)) for end in (0, 1))
                gaps /= last - first or 1
            apart[:, index] = gaps.mean(axis=1)
        counts = (~np.isnan(apart)).sum(axis=1)
        return np.where(counts, np.minimum(np.nansum(apart, axis=1) / counts.clip(1), 1), 1.0)

    @property
    def allows_all(self) -> bool:
        return not self.problem.rules and not self.problem.relations.formulas

    def allows(self, rows: Floats) -> Flags:
        """Which rows meet the requirements on parameters alone."""
        if self.allows_all:
            return np.ones(len(rows), dtype=bool)
        return np.array([self.problem.allows(self.to_point(row)) for row in rows], dtype=bool)

    def features(self, rows: Floats) -> Floats:
        """Snapped rows for a model: ordered axes first, then each category one-hot."""
        snapped = self.snap(rows)
        columns = [snapped[:, ~self.categorical]]
        for axis in np.flatnonzero(self.categorical):
            size = self.axes[axis].size or 1
            levels = (snapped[:, axis] * size).astype(int)
            columns.append((levels[:, None] == np.arange(size)).astype(float))
        return np.hstack(columns)

    @cached_property
    def one_hot(self) -> list[list[int]]:
        """The columns of `features` that belong to each categorical axis."""
        sizes = [p.size or 1 for p in self.axes if is_categorical(p)]
        ends = np.cumsum([self.dimension - len(sizes), *sizes]).tolist()
        return [list(range(first, last)) for first, last in itertools.pairwise(ends)]

    def from_features(self, features: Floats) -> Floats:
        """The row that has these features."""
        row = np.empty(self.dimension)
        row[~self.categorical] = features[: self.dimension - len(self.one_hot)]
        row[self.categorical] = [(features[c].argmax() + 0.5) / len(c) for c in self.one_hot]
        return row


def reflect(rows: Floats) -> Floats:
    """The rows folded back into the cube at its faces, where clipping would pile them up."""
    return np.asarray(1 - np.abs(1 - np.abs(rows) % 2))


def network_distances(network: Network, rows: Floats, row: Floats) -> Floats:
    """The mean cost, from 0 to 1, of the best matching of each row's parts to those of `row`.

    An unmatched part costs 1, and a pair the mean of the fraction of terminals that differ and the
    distance of its values. Internal nodes have arbitrary names, so they are compared by degree.
    """
    from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

    distances = np.full(len(rows), np.nan)
    if np.isnan(row).any():
        return distances
    ours = _comparable_parts(network, row)
    for index in np.flatnonzero(~np.isnan(rows).any(axis=1)):
        theirs = _comparable_parts(network, rows[index])
        costs = np.array([[_matching_cost(network, a, b) for b in theirs] for a in ours], ndmin=2)
        matched = costs[linear_sum_assignment(costs)]
        distances[index] = 1 - (1 - matched).sum() / max(len(ours), len(theirs), 1)
    return distances


def _comparable_parts(network: Network, units: Floats) -> list[_Part]:
    parts = network.parts_at(units.tolist())
    ends = [node for part in parts for node in part.nodes]
    node_keys = {n: (n, 0) if n in network.fixed else ("", ends.count(n)) for n in ends}
    return [
        (p.type, tuple(node_keys[node] for node in p.nodes), network.types[p.type].unit_of(p.value))
        for p in parts
    ]


def _matching_cost(network: Network, first: _Part, second: _Part) -> float:
    (kind, ends, value), (other_kind, other_ends, other_value) = first, second
    if kind != other_kind:
        return 1
    ways = [other_ends, other_ends[::-1]] if kind in network.unordered else [other_ends]
    moved = min(sum(a != b for a, b in zip(ends, way, strict=True)) for way in ways)
    return (moved / len(ends) + abs(value - other_value)) / 2
