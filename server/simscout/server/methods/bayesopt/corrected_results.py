"""The results of all fidelities as predictions of the last, and as a study with one fidelity."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from simscout.problem.goals.expression import Expression
from simscout.problem.goals.goals import number
from simscout.problem.goals.statistics import split_maximum
from simscout.problem.problem import Problem
from simscout.server.methods.history import NO_CORNER, History, Runs, Status
from simscout.server.models.cokriging import CoarseRuns, Pairs
from simscout.server.models.cube import Flags, Floats, Indices
from simscout.server.models.formula import compute, inputs_of
from simscout.server.models.transforms import InputTransform

NOT_ASKED = -1
RESULTS = Status.MEASURED, Status.FAILED
_MAX_PAIRS = 120
_MISSING_VIOLATION = 1e9


class CorrectedResults:
    """Each run at its highest fidelity, corrected by co-kriging unless that is the last.

    Fidelities below `lowest` and the trials `ignored` are left out. Arrays of runs have the axes
    trial, bench and corner, and arrays of values the axes trial, corner and metric. `status` and
    `observed` have the fidelity before those. The *terms* are the limits, and then each objective
    in each corner.
    """

    def __init__(
        self, history: History, runs: Runs, lowest: int, ignored: Sequence[int] = ()
    ) -> None:
        problem, plan = history.problem, history.problem.plan
        self.history, self.lowest, self.last = history, lowest, len(plan.fidelities) - 1
        self._runs, self._inputs = runs, InputTransform(history.cube)
        self._sources = runs.sources | ~runs.sources.any(axis=0)
        self.features = self._inputs.features(history.points)
        self._terms = [(limit.quantity, 1) for limit in problem.limits]
        self.objective_terms = []
        for objective in problem.objectives:
            parts = list(split_maximum(objective.cost, 1, problem.scope.derived))
            self.objective_terms.append(len(self._terms) + np.arange(len(parts)))
            self._terms += parts

        shape = len(plan.fidelities), len(history)
        self.status = np.full((*shape, len(plan.benches), len(plan.corners)), NOT_ASKED)
        self.observed = np.full((*shape, len(plan.corners), runs.measurements.shape[1]), np.nan)
        used = (runs.fidelities >= lowest) & (runs.corners != NO_CORNER)
        used &= ~np.isin(runs.trials, ignored)
        places = runs.fidelities[used], runs.trials[used], runs.corners[used]
        self.status[*places[:2], runs.benches[used], places[2]] = runs.status[used]
        np.fmax.at(self.observed, places, runs.measurements[used])

        self.values = self.observed[lowest].copy()
        self.std = np.zeros_like(self.values)
        for fidelity in range(lowest + 1, self.last + 1):
            self._correct(fidelity)

    @cached_property
    def reached(self) -> Indices:
        """Each trial's highest fidelity at which a run was asked for, or `NOT_ASKED`."""
        has_runs = (self.status != NOT_ASKED).any(axis=(2, 3))
        return np.asarray(np.where(has_runs.T, range(self.last + 1), NOT_ASKED).max(axis=1))

    @cached_property
    def run_status(self) -> Indices:
        """Each run's status at its highest fidelity that has a result, or else that was asked."""
        status = self.status[self.lowest]
        for higher in self.status[self.lowest + 1 :]:
            status = np.where(np.isin(higher, RESULTS) | (status == NOT_ASKED), higher, status)
        return np.asarray(status)

    @cached_property
    def reads(self) -> Flags:
        """For each term, the benches and corners that it depends on."""
        scope = self.history.problem.scope
        places = dict(zip(scope.measured, np.transpose(self._columns).tolist(), strict=True))
        reads = np.zeros((len(self._terms), *self.status.shape[2:]), dtype=bool)
        for flags, (expression, _) in zip(reads, self._terms, strict=True):
            for corner, metric in map(places.__getitem__, scope.measured_behind(expression)):
                flags[:, corner] |= self._sources[:, metric]
        return reads

    @cached_property
    def is_needed(self) -> Flags:
        """For each bench and corner."""
        return np.asarray(self.reads.any(axis=0))

    @cached_property
    def is_unknown(self) -> Flags:
        """Whether each trial (row) is yet to finish a run that each term (column) depends on."""
        is_lacking = np.isin(self.run_status, (NOT_ASKED, Status.PENDING))
        size = self.is_needed.size
        return np.asarray(is_lacking.reshape(-1, size) @ self.reads.reshape(-1, size).T)

    @cached_property
    def medians(self) -> Floats:
        """Each trial's (row) value of each term (column)."""
        trials, deviates = np.arange(len(self.history)), np.zeros((1, self.values.shape[2]))
        return np.asarray(self.samples(trials, deviates)[0])

    def samples(self, trials: Indices, deviates: Floats) -> Floats:
        """The terms' values, with the axes sample, trial and term; NaN if there is none.

        `deviates` has a row for each sample: by how many standard deviations each metric moves.
        """
        scope = self.history.problem.scope
        values = self.values[trials] + deviates[:, None, None] * self.std[trials]
        measured = values[:, :, *self._columns]
        parameters = self._inputs.values(self.features[trials]).T
        named = dict(zip(self._inputs.names, parameters, strict=True))
        named.update(zip(scope.measured, np.moveaxis(measured, -1, 0), strict=True))
        results, known = np.empty((*values.shape[:2], len(self._terms))), set(named)
        opaque = {}
        with np.errstate(all="ignore"):
            for index, (expression, _) in enumerate(self._terms):
                inputs = inputs_of(expression, scope.derived)
                if inputs is None or not inputs <= known:
                    opaque[index] = expression
                else:
                    results[..., index] = compute(expression, named, scope.derived)
        if opaque:
            results[..., list(opaque)] = self._evaluate(list(opaque.values()), trials, measured)
        return np.where(np.isfinite(results), results, np.nan) * [sign for _, sign in self._terms]

    def margins(self, terms: Floats, back_offs: Floats | float = 0.0) -> Floats:
        """`Limit.margin` for each limit, along the last axis, less the safety margins."""
        limits, safety = self.history.problem.limits, self.history.safety_margins
        lows, highs, scales = np.reshape([(x.low, x.high, x.scale) for x in limits], (-1, 3)).T
        quantities = terms[..., : len(limits)]
        room = np.minimum(quantities - lows, highs - quantities) - back_offs
        return np.asarray((room - (0 if safety is None else safety)) / scales)

    def costs(self, terms: Floats) -> Floats:
        """Each objective's cost, along the last axis, in the worst corner that has been run."""
        costs = [np.fmax.reduce(terms[..., own], axis=-1) for own in self.objective_terms]
        return np.stack(costs, axis=-1) if costs else terms[..., :0]

    def violations(self, back_offs: Floats | float = 0.0) -> Floats:
        """Each trial's, in the runs that it has had. A term without a value outweighs all else."""
        misses = np.nansum((-self.margins(self.medians, back_offs)).clip(0, 1e6), axis=1)
        missing = (np.isnan(self.medians) & ~self.is_unknown).sum(axis=1)
        # The server's verdict also knows of strict inequalities and of each replicate.
        is_refused = self._is_final & ~self.history.feasible
        misses = np.where(is_refused, np.maximum(misses, np.finfo(float).tiny), misses)
        return np.asarray(misses + _MISSING_VIOLATION * missing)

    def pairs(self, fidelity: int) -> list[Pairs]:
        """Of the metrics that have any, between this fidelity and the next."""
        metrics = np.moveaxis(self.observed[fidelity : fidelity + 2], -1, 0)
        return [pairs for coarse, fine in metrics if (pairs := self._pairs(coarse, fine))]

    def as_history(self, back_offs: Floats | float = 0.0) -> History:
        """Of a study with one fidelity, whose limits are tightened by `back_offs`."""
        history, status = self.history, self.run_status
        problem = _with_one_fidelity(history.problem, back_offs)
        states = Status.PENDING, Status.MEASURED, Status.FAILED
        trial_status = np.select(
            [(status == x).any(axis=(1, 2)) for x in states], states, Status.VOID
        )
        is_cornerless = (self._runs.corners == NO_CORNER) & (self._runs.fidelities == self.last)
        older = np.setdiff1d(self._runs.trials[is_cornerless], np.flatnonzero(self.reached >= 0))
        trial_status[older] = history.status[older]
        runs = self._corrected_runs(is_cornerless) if problem.plan.has_choice else None
        view = replace(history, problem=problem, status=trial_status.astype(float), runs=runs)
        measurements, quantities = history.measurements, history.quantities
        costs, violation = history.costs, history.violation
        if self.lowest < self.last:
            share_lacking = self.is_unknown.mean(axis=1)
            measurements = self.values[:, *self._columns]
            # The server's quantities are those of the worst replicate.
            medians = self.medians[:, : len(problem.limits)]
            quantities = np.where(np.isnan(quantities), medians, quantities)
            costs = np.where(share_lacking[:, None], np.nan, self.costs(self.medians))
            violation = self.violations(back_offs) + share_lacking
        is_measured = view.measured[:, None]
        return replace(
            view,
            measurements=np.where(is_measured, measurements, np.nan),
            quantities=np.where(is_measured, quantities, np.nan),
            costs=np.where(is_measured, costs, np.nan),
            violation=np.where(view.measured, violation, np.inf),
        )

    def _corrected_runs(self, is_cornerless: Flags) -> Runs:
        trials, benches, corners = places = np.nonzero(self.run_status != NOT_ASKED)
        status, old = self.run_status[places], self._runs
        is_reported = self._sources[benches] & (status == Status.MEASURED)[:, None]
        values = np.where(is_reported, self.values[trials, corners], np.nan)
        trials = np.append(old.trials[is_cornerless], trials)
        order = np.argsort(trials, kind="stable")
        return Runs(
            trials[order],
            np.append(old.benches[is_cornerless], benches)[order],
            np.append(old.corners[is_cornerless], corners)[order],
            np.zeros_like(trials),
            np.append(old.status[is_cornerless], status)[order].astype(float),
            np.vstack([old.measurements[is_cornerless], values])[order],
            old.sources,
        )

    @cached_property
    def _is_final(self) -> Flags:
        is_finished = np.isin(self.status[-1][:, self.is_needed], RESULTS).all(axis=1)
        return np.asarray(is_finished & self.history.measured)

    @cached_property
    def _columns(self) -> tuple[Indices, Indices]:
        """The corner and the metric of each of `problem.scope.measured`."""
        scope, corners = self.history.problem.scope, self.history.problem.plan.corners
        corner_at = {name: index for index, name in enumerate(corners)}
        metric_at = {name: index for index, name in enumerate(scope.run_metrics)}
        places = [scope.places[name] for name in scope.measured]
        return (
            np.array([corner_at[corner] for corner, _ in places], dtype=np.intp),
            np.array([metric_at[metric] for _, metric in places], dtype=np.intp),
        )

    def _correct(self, fidelity: int) -> None:
        """Turn `values` from predictions of the fidelity below into predictions of this one."""
        for metric in range(self.values.shape[2]):
            values, std = self.values[..., metric], self.std[..., metric]
            if pairs := self._pairs(values, self.observed[fidelity, ..., metric]):
                cells = ~np.isnan(values)
                values[cells], added = pairs.predict()
                std[cells] = np.hypot(std[cells], added)
        is_known = np.isin(self.status[fidelity], RESULTS).transpose(0, 2, 1) @ self._sources
        self.values[is_known], self.std[is_known] = self.observed[fidelity][is_known], 0

    def _pairs(self, coarse: Floats, fine: Floats) -> Pairs | None:
        """From one metric's values, with the axes trial and corner."""
        trials, corners = cells = np.nonzero(~np.isnan(coarse))
        paired = np.flatnonzero(~np.isnan(fine[cells]))[-_MAX_PAIRS:]
        features = self.features[trials] * self._inputs.relative_decades
        runs = CoarseRuns(features, corners, coarse[cells])
        return Pairs(runs, paired, fine[cells][paired]) if len(paired) else None

    def _evaluate(self, expressions: list[Expression], trials: Indices, measured: Floats) -> Floats:
        """One design at a time, for formulas with steps, logic or categories."""
        scope = self.history.problem.scope
        results = np.empty((*measured.shape[:2], len(expressions)))
        for column, trial in enumerate(trials):
            point = self.history.cube.to_point(self.history.points[trial])
            for sample, row in enumerate(measured[:, column].tolist()):
                metrics = {n: x for n, x in zip(scope.measured, row, strict=True) if np.isfinite(x)}
                named = scope.values(point, metrics)
                results[sample, column] = [number(each.evaluate(named)) for each in expressions]
        return results


def _with_one_fidelity(problem: Problem, back_offs: Floats | float) -> Problem:
    amounts = iter(np.broadcast_to(back_offs, len(problem.limits)).tolist())
    requirements = []
    for requirement in problem.requirements:
        pairs = zip(requirement.limits, amounts, strict=False)
        limits = (replace(x, low=x.low + amount, high=x.high - amount) for x, amount in pairs)
        requirements.append(replace(requirement, limits=tuple(limits)))
    plan = problem.plan
    plan = replace(plan, fidelities={plan.last_fidelity: plan.fidelities[plan.last_fidelity]})
    return replace(problem, requirements=tuple(requirements), plan=plan)
