"""Calibration: the measured curves of `[fit.*]`, and what a study has found out from them."""

import bisect
import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from simscout.problem.errors import SpecError, choices
from simscout.problem.limits import MAX_FIT_POINTS
from simscout.problem.numbers import read_float, show
from simscout.problem.tables import Table, check_distinct, check_names, read_number, read_table
from simscout.problem.trial import Numbers

MISFIT = "misfit"
SWEEP, CURVE, TARGET = ".sweep", ".curve", ".target"
"""Endings of the lists that go with a metric: a signal's sweep, and the two sides of a distance."""


class WrittenFit(msgspec.Struct, omit_defaults=True):
    """The keys of a fit that the server sees, with the data file's columns as lists."""

    values: list[Any]
    points: list[Any] = []
    against: str = ""
    sigma: Any = None


@dataclass(frozen=True)
class Fit:
    name: str
    """The simulator's metric, with any corner and bench, as in "hot.current"."""
    corner: str
    values: Numbers
    """One for each row of the data. None is a gap."""
    points: Numbers = ()
    """Each row's place in the sweep, if the data have one."""
    against: str = ""
    sigma: Numbers = ()
    """Each row's standard deviation, if it is given."""

    @property
    def metric(self) -> str:
        """The name within its corner."""
        return self.name.partition(".")[2] if self.corner else self.name

    def sampled(self, curve: Numbers, sweep: Numbers | None) -> Numbers:
        """The simulator's curve with a value for each row, or a ValueError that says why not."""
        if sweep and self.points:
            if len(sweep) != len(curve):
                raise ValueError(f"has {len(curve):,} values, and its sweep {len(sweep):,}")
            if not _same_sweep(sweep, self.points):
                curve = self._interpolated(curve, sweep)
        elif len(curve) != len(self.values):
            way_out = "name the data's column for the sweep with `against`"
            if self.against:
                way_out = f'give the sweep as a second list, called "{self.against}"'
            raise ValueError(
                f"has {len(curve):,} values, and the data {len(self.values):,} rows. Give one for "
                f"each row, or {way_out}"
            )
        for row, (simulated, value) in enumerate(zip(curve, self.values, strict=True)):
            if simulated is None and value is not None:
                place = f"at {show(self.points[row])}" if self.points else f"for row {row + 1}"
                raise ValueError(f"has no finite value {place}")
        return curve

    def _interpolated(self, curve: Numbers, sweep: Numbers) -> Numbers:
        xs, ys = [x for x in sweep if x is not None], list(curve)
        if len(xs) < len(sweep):
            raise ValueError("has a gap in its sweep")
        if xs[0] > xs[-1]:
            xs, ys = xs[::-1], ys[::-1]
        if any(a > b for a, b in itertools.pairwise(xs)):
            raise ValueError(
                "has a sweep that goes back and forth. Simulate the data's own points in their "
                "order, or give each branch a corner or a table"
            )
        low, high = xs[0], xs[-1]

        def at(x: float) -> float | None:
            # Rounding is relative to the end itself, since a sweep may span many decades.
            end = min(max(x, low), high)
            if abs(x - end) > 1e-6 * (abs(end) if x and end else high - low):
                raise ValueError(
                    f"is swept from {show(low)} to {show(high)}, and the data have a row at "
                    f"{show(x)}. Widen the sweep, or remove the row"
                )
            after = min(bisect.bisect_left(xs, x), len(xs) - 1)
            if not after or xs[after] <= x:
                return ys[after]
            first, second = ys[after - 1], ys[after]
            if first is None or second is None:
                return None
            return first + (x - xs[after - 1]) / (xs[after] - xs[after - 1]) * (second - first)

        rows = zip(self.points, self.values, strict=True)
        return tuple([None if x is None or value is None else at(x) for x, value in rows])


def _same_sweep(sweep: Numbers, points: Numbers) -> bool:
    """Then rows pair up in order, so the sweep may turn back, as a hysteresis loop's does."""
    return len(sweep) == len(points) and all(
        b is None or (a is not None and math.isclose(a, b, rel_tol=1e-9, abs_tol=rounding))
        for rounding in [1e-13 * max(map(abs, filter(None, sweep)), default=0)]
        for a, b in zip(sweep, points, strict=True)
    )


@dataclass(frozen=True)
class FitErrors:
    """How well the data determine the best design's parameters."""

    sd: dict[str, float] = field(default_factory=dict)
    """Standard errors, in each parameter's own units, of those that have one."""
    correlation: dict[str, dict[str, float]] = field(default_factory=dict)
    """Between the parameters of `sd`."""
    undetermined: tuple[str, ...] = ()
    """The parameters that the data cannot determine within their ranges."""
    reason: str = ""
    """Why there are no standard errors at all, if there are none."""


def read_fits(
    given: Mapping[str, Any], corners: Collection[str], taken: Collection[str]
) -> tuple[tuple[Fit, ...], Table]:
    """The fits, and their table with each `sigma` spelt out. `taken` are the study's own names."""
    check_distinct(given, "fit")
    spellings = {corner.lower(): corner for corner in corners}
    fits, tables, count = [], {}, 0
    for name, table in given.items():
        key, written = f"fit.{name}", read_table(WrittenFit, table, f"fit.{name}")
        if (count := count + len(written.values)) > MAX_FIT_POINTS:
            raise SpecError(
                f"{key}: the fits have more than {MAX_FIT_POINTS:,} rows in all, which is the "
                "limit. Average neighbouring rows."
            )
        head, dot, metric = name.partition(".")
        corner = spellings.get(head.lower(), "") if dot else ""
        if corners and not corner:
            raise SpecError(
                f"{key}: the study has corners, so say which one these data are for, with "
                f'`corner = "{next(iter(corners))}"`, or give their file a column called "corner" '
                f"or named as the corners' input. {choices(head, corners, 'The corners are')}"
            )
        for part in name.split("."):
            check_names([part], "fit")
        if (metric if corner else name).lower() in map(str.lower, taken):
            raise SpecError(f"{key}: a parameter or a derived metric has this name. Rename one.")
        values = _numbers(written.values, f"{key}.values")
        points = _numbers(written.points, f"{key}.points")
        sigma = _read_sigma(written.sigma, values, f"{key}.sigma")
        for column, own in ("points", points), ("sigma", sigma):
            if own and len(own) != len(values):
                raise SpecError(f"{key}.{column}: give one for each of the {len(values):,} values.")
            if own:  # a row counts only if it is whole
                values = tuple([None if x is None else y for x, y in zip(own, values, strict=True)])
        if values.count(None) == len(values):
            raise SpecError(f"{key}: no row has all its numbers. Check the columns.")
        fits.append(Fit(name, corner, values, points, written.against, sigma))
        spelt = WrittenFit(list(values), list(points), written.against, list(sigma) or None)
        tables[name] = msgspec.to_builtins(spelt)
    return tuple(fits), tables


def misfit_name(taken: Collection[str]) -> str:
    """A parameter or a derived metric that is called `misfit` stays the user's."""
    name, folded = MISFIT, set(map(str.lower, taken))
    while name in folded:
        name = f"fit_{name}"
    return name


def _numbers(given: Sequence[Any], key: str) -> Numbers:
    def read(entry: Any) -> float | None:
        if entry is None or isinstance(entry, float):
            return float(entry) if entry is not None and math.isfinite(entry) else None
        return float(read_number(entry, key))

    return tuple(map(read, given))


def is_share(sigma: object) -> bool:
    return isinstance(sigma, str) and sigma.strip().endswith("%")


def _read_sigma(given: Any, values: Numbers, key: str) -> Numbers:
    if given is None:
        return ()
    if isinstance(given, list | tuple):
        sigma = _numbers(given, key)
    elif is_share(given):
        if not 0 < (share := (read_float(given.strip(" %")) or 0) / 100) < math.inf:
            raise SpecError(f'{key}: "{given}" is no share above 0. Write it like "2%".')
        sigma = tuple([x and share * abs(x) for x in values])
    else:
        sigma = (float(read_number(given, key)),) * len(values)
    for row, (own, value) in enumerate(zip(sigma, values, strict=False), 1):
        if own is not None and own <= 0 and value is not None:
            cause = "a share of 0 is 0" if is_share(given) else f"it is {own:g}"
            raise SpecError(
                f"{key}: it must be above 0, and in row {row} of the data {cause}. Remove the "
                "row, or give sigma as a number or a column."
            )
    return sigma
