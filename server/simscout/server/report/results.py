"""A study's finished trials as columns, which is how every view reads them."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simscout.problem.goals.expression import Call, Expression, Name
from simscout.problem.goals.goals import Limit, number
from simscout.problem.problem import Problem
from simscout.problem.spec_results import SpecResult, Status, spec_results
from simscout.problem.trial import Trial, TrialState, Value
from simscout.server.report.axes import Axis, Floats

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]

MAX_SHOWN = 1200
_MAX_OF_A_KIND = 200
_MAX_LISTED = 12
_LARGEST = 1e100  # beyond it, squares and axis limits overflow


class Results:
    """A row for each measured or failed trial that lies within the present ranges.

    A repeat has none, since its runs are part of the result of the trial that it repeats.
    """

    def __init__(
        self,
        problem: Problem,
        trials: Sequence[Trial],
        best: Trial | None = None,
        front: Sequence[Trial] = (),
    ) -> None:
        self.problem = problem
        self.all_trials = trials
        self.best = best
        self.axes = [Axis(parameter) for parameter in problem.parameters]
        done = [t for t in trials if t.state in (TrialState.MEASURED, TrialState.FAILED)]
        self.repeats = sum(bool(trial.repeats) for trial in trials)
        done = [trial for trial in done if not trial.repeats]
        points = [problem.relations.at_rest(trial.parameters) for trial in done]
        positions = np.array([x.positions([p.get(x.name) for p in points]) for x in self.axes])
        inside = ~np.isnan(positions).any(axis=0)
        self.outside = int((~inside).sum())
        self.positions: Floats = positions[:, inside]
        """A row for each axis."""
        self.trials = [done[row] for row in np.flatnonzero(inside).tolist()]
        inactive = [set(problem.relations.inactive(trial.parameters)) for trial in self.trials]
        self.is_active: Mask = np.ones(self.positions.shape, bool)
        """For each axis, the trials in which its `when` holds."""
        for row, axis in zip(self.is_active, self.axes, strict=True):
            if axis.name in problem.relations.conditions:
                row[:] = [axis.name not in names for names in inactive]
        self.ids = np.array([trial.id for trial in self.trials], int)
        self.measured: Mask = np.array([t.state is TrialState.MEASURED for t in self.trials], bool)
        self.incomplete: Mask = self.measured & np.array(
            [bool(t.reason) for t in self.trials], bool
        )
        """Measured, but a corner failed or a metric is missing."""
        self.partial: Mask = np.array([bool(trial.left_out) for trial in self.trials], bool)
        """Measured, but some of its runs were left out."""
        self.feasible: Mask = np.array([trial.feasible for trial in self.trials], bool)
        self.is_best: Mask = self.ids == (best.id if best and problem.has_goal else 0)
        self.on_front: Mask = np.isin(self.ids, [trial.id for trial in front])
        self._numbers: dict[Expression, Floats] = {}
        self._verdicts = {row: t.verdict for row, t in enumerate(self.trials) if t.verdict}
        self._spec_results: dict[int, list[SpecResult]] = {}

    @cached_property
    def metric_names(self) -> list[str]:
        """Those that the goal uses come first."""
        problem = self.problem
        used = [objective.cost for objective in problem.objectives]
        used += [limit.quantity for limit in problem.limits]
        used += problem.map.labels if problem.map else ()
        order = list(dict.fromkeys(name.lower() for part in used for name in part.names))
        places = {name: place for place, name in enumerate(order)}
        names: set[str] = set().union(*(trial.metrics for trial in self.trials))
        return sorted(names, key=lambda name: (places.get(name.lower(), len(order)), name))

    @cached_property
    def varying_metrics(self) -> list[str]:
        """The numeric metrics that take more than one value.

        Each metric's corner with the most values comes before any metric's second.
        """
        first: dict[str, Value] = {}
        varying = set()
        for trial in self.trials:
            for name, value in trial.metrics.items():
                if not isinstance(value, str | tuple) and first.setdefault(name, value) != value:
                    varying.add(name)
        names = [name for name in self.metric_names if name in varying]
        if len(self.problem.corners) < 2 and not self.partial.any():
            return names
        counts = Counter(name for trial in self.trials for name in trial.metrics)
        ranks: dict[str, Iterator[int]] = defaultdict(itertools.count)
        by_count = sorted(names, key=lambda name: -counts[name])
        rank = {name: next(ranks[self.problem.unit_key(name)]) for name in by_count}
        return sorted(names, key=rank.__getitem__)

    @cached_property
    def varying_axes(self) -> list[tuple[Axis, Floats]]:
        """The parameters that take more than one value, each with the trials' positions."""
        return [pair for pair in zip(self.axes, self.positions, strict=True) if varies(pair[1])]

    def label(self, name: str) -> str:
        """A metric's or an objective's name, with its unit."""
        unit = self.problem.unit_of(name.strip())
        return f"{name} ({unit})" if unit else name

    def metric(self, name: str) -> Floats:
        return self.numbers(Name(name))

    @cached_property
    def costs(self) -> list[Floats]:
        found = [self.numbers(objective.cost).copy() for objective in self.problem.objectives]
        for row, verdict in self._verdicts.items():
            for costs, cost in zip(found, verdict.costs, strict=True):
                costs[row] = np.clip(cost, -_LARGEST, _LARGEST)
        return found

    @cached_property
    def costs_so_far(self) -> list[Floats]:
        """As `costs`, but where runs were left out it is the worst of the corners that were run."""
        found = []
        for objective, costs in zip(self.problem.objectives, self.costs, strict=True):
            cost = objective.cost
            if self.partial.any() and isinstance(cost, Call) and cost.operation == "max":
                worst = np.fmax.reduce(list(map(self.numbers, cost.arguments)))
                found.append(np.where(self.partial & np.isnan(costs), worst, costs))
            else:
                found.append(costs)
        return found

    @cached_property
    def margins(self) -> list[Floats]:
        """For each requirement, in its tightest corner that was run, as a share of its bound.

        That is the figure of `spec_figures`. NaN is not measured.
        """
        found = []
        for margins, shares in self._limit_margins:
            tightest = np.where(self.partial & np.isnan(margins), np.inf, margins).argmin(axis=0)
            found.append(np.take_along_axis(shares, tightest[None], axis=0)[0])
        return found

    @cached_property
    def has_all_margins(self) -> Mask:
        """Where every requirement has a value in every corner."""
        lacks = [np.isnan(margins).any(axis=0) for margins, _ in self._limit_margins]
        return np.asarray(self.measured & ~np.any(lacks, axis=0))

    def spec_results(self, row: int) -> list[SpecResult]:
        if row not in self._spec_results:  # without their corners, which would fill the memory
            found = spec_results(self.problem, self.trials[row])
            self._spec_results[row] = [replace(result, corners={}) for result in found]
        return self._spec_results[row]

    @cached_property
    def undecided(self) -> Mask:
        """Where only more runs could tell whether the design is feasible."""
        has_verdict = np.isin(np.arange(len(self.trials)), list(self._verdicts))
        is_open = ~self.feasible & ~np.any(self.missed, axis=0)
        return np.asarray(is_open & (self.partial | has_verdict))

    @property
    def best_title(self) -> str:
        if self.best and self.best.feasible:
            return "Best design"
        return "Nearest design" if (self.is_best & self.undecided).any() else "Nearest miss"

    @cached_property
    def met(self) -> list[Mask]:
        """Where each requirement is met."""
        return [met for met, _ in self._met_and_missed]

    @cached_property
    def missed(self) -> list[Mask]:
        """Where a measured value breaks each requirement. A missing value breaks none."""
        return [missed for _, missed in self._met_and_missed]

    @cached_property
    def _met_and_missed(self) -> list[tuple[Mask, Mask]]:
        return list(map(self._check, range(len(self.margins))))

    @cached_property
    def _limit_margins(self) -> list[Floats]:
        """For each requirement, `_margins` with a row for each of its limits."""
        indices = itertools.count()
        return [
            np.array([self._margins(limit, next(indices)) for limit in spec.limits]).swapaxes(0, 1)
            for spec in self.problem.requirements
        ]

    @cached_property
    def classes(self) -> dict[Value, Mask]:
        labels = [trial.label for trial in self.trials]
        seen = sorted({x for x in labels if x is not None}, key=lambda x: (isinstance(x, str), x))
        codes = {label: code for code, label in enumerate(seen)}
        column = np.array([-1 if label is None else codes[label] for label in labels])
        return {label: column == code for label, code in codes.items()}

    @cached_property
    def front_rows(self) -> Rows:
        """In the order of the first objective."""
        rows = np.flatnonzero(self.on_front)
        return rows[np.argsort(self.costs[0][rows], kind="stable")] if len(rows) else rows

    @cached_property
    def listed_front_rows(self) -> Rows:
        """A few designs spread along the front, with both its ends."""
        rows = self.front_rows
        places = np.linspace(0, len(rows) - 1, min(len(rows), _MAX_LISTED))
        return np.take(rows, places.round().astype(np.intp))

    @cached_property
    def shown(self) -> Mask:
        """The rows to draw: all, or those that matter most and a random sample of the rest."""
        shown = self.is_best.copy()
        shown[self.listed_front_rows] = True
        kinds = [self.on_front, self.feasible, ~self.measured | self.incomplete]
        for kind in kinds + sorted(self.classes.values(), key=np.count_nonzero)[:3]:
            shown[sample(kind, _MAX_OF_A_KIND)] = True
        shown[sample(~shown, max(MAX_SHOWN - int(shown.sum()), 0))] = True
        return shown

    def numbers(self, expression: Expression) -> Floats:
        """Its value in each row. NaN stands for a failed trial, a missing value or text."""
        if expression not in self._numbers:
            if isinstance(expression, Name):
                values = self._column(expression.name)
            else:
                names = expression.names
                columns = {name: self._column(name) for name in names}
                values = [
                    expression.evaluate({name: columns[name][row] for name in names})
                    for row in range(len(self.trials))
                ]
            column = np.array(list(map(number, values)), float).clip(-_LARGEST, _LARGEST)
            self._numbers[expression] = np.where(self.measured, column, np.nan)
        return self._numbers[expression]

    def _column(self, name: str) -> list[Value | None]:
        if name in self.problem.parameter_names:
            return [trial.parameters.get(name) for trial in self.trials]
        values = [trial.metrics.get(name) for trial in self.trials]
        for other in self.metric_names:
            if other != name and other.lower() == name.lower():
                pairs = zip(values, self.trials, strict=True)
                values = [trial.metrics.get(other) if x is None else x for x, trial in pairs]
        return values

    def _margins(self, limit: Limit, index: int) -> tuple[Floats, Floats]:
        """`Limit.margin`, and the same room as a share of the nearer bound."""
        values = self.numbers(limit.quantity).copy()
        bounded = [verdict.quantities[index] for verdict in self._verdicts.values()]
        values[list(self._verdicts)] = np.clip(bounded, -_LARGEST, _LARGEST)
        above, below = values - limit.low, limit.high - values
        bounds = np.abs(np.where(above < below, limit.low, limit.high))
        room = np.minimum(above, below)
        return room / limit.scale, room / np.where(bounds > 0, bounds, limit.scale)

    def _check(self, index: int) -> tuple[Mask, Mask]:
        """Where a requirement is met, and where missed. In doubt, its expression decides."""
        margins, limits = self.margins[index], self.problem.requirements[index].limits
        lacks = np.isnan(self._limit_margins[index][0]).any(axis=0)
        met, missed = (margins > 0) & ~lacks, margins < 0
        is_clear = np.abs(margins) > 1e-9
        if any(limit.is_slack for limit in limits):
            is_clear &= ~lacks
        else:
            is_clear |= self.partial & np.isnan(margins)
        is_clear[list(self._verdicts)] = False
        for row in np.flatnonzero(self.measured & ~is_clear).tolist():
            status = self.spec_results(row)[index].status
            met[row], missed[row] = status is Status.MET, status is Status.MISSED
        return met, missed


def sample(mask: Mask, most: int) -> Rows:
    """Some of the rows, in order. They stay much the same as trials are added."""
    rows = np.flatnonzero(mask)
    # Every n-th row of a Sobol sequence would lie in one slab of the space.
    keys = np.random.default_rng(0).random(len(mask))[rows]
    return np.sort(rows[np.argsort(keys)[:most]])


def varies(values: NDArray[Any]) -> bool:
    known = values[~np.isnan(values)]
    return bool(len(known) and known.min() < known.max())
