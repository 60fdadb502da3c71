"""How one design's metrics are distributed: in its random samples, and by a model of them."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from simscout.problem.errors import SimscoutError
from simscout.problem.failures import RunLister
from simscout.problem.goals.expression import Expression, Name, Values
from simscout.problem.goals.goals import number
from simscout.problem.goals.operations import PROBABILITY
from simscout.problem.goals.scope import flat_name
from simscout.problem.problem import Problem
from simscout.problem.sign_off import Statistics, by_flat_name
from simscout.problem.trial import SAMPLE, Point, Run, TrialState, Value
from simscout.server.report.axes import Floats
from simscout.server.report.results import Mask, Results
from simscout.server.report.views.sensitivity import Predictor

ENOUGH_SAMPLES = 200
"""With fewer random samples, a model's distribution is shown beside them."""
_MAX_SPREADS = 12
_DRAWS = 2000
_MAX_LINEAR_ERROR = 0.3
_ROWS_FOR_A_TERM = 10
_SPARE_ROWS = 3


@dataclass(frozen=True)
class Spread:
    """One quantity that a statistic reads, in the corner where it comes nearest to its bounds."""

    name: str
    corner: str
    bounds: list[tuple[int, float]]
    """Each with 1 if values should lie below it, with -1 if above, and with 0 if no side fails
    by itself."""
    samples: Floats
    """The random ones. NaN stands for a run that failed or gave no value."""
    modelled: Floats | None
    shares: Floats | None
    """Each random input's share of the variance."""

    def outside(self, values: Floats) -> Mask:
        is_outside = np.zeros(len(values), dtype=bool)
        for sign, bound in self.bounds:
            is_outside |= sign * (values - bound) > 0
        return is_outside


@dataclass(frozen=True)
class _Specimen:
    inputs: Point
    metrics: Mapping[str, Value]
    runs: set[tuple[str, str]]
    """The corner and bench of each."""
    is_random: bool


def spreads_of(
    results: Results, statistics: Statistics, list_runs: RunLister, predict: Predictor
) -> list[Spread]:
    """Of the best design or, in a study with no parameters, of the only one."""
    problem, best = results.problem, results.best
    if not problem.statistics or not best:
        return []
    point = {} if problem.only_estimates else best.parameters
    if problem.only_estimates:
        runs = {(key.corner, key.bench) for key in problem.plan.keys}
        specimens = [
            _Specimen(x.parameters, x.metrics, runs, x.origin == SAMPLE) for x in results.trials
        ]
    else:
        own = [x.id for x in results.all_trials if best.id in (x.id, x.repeats)]
        specimens = _specimens(run for trial in own for run in list_runs(trial))
    names = [each.name for each in problem.variation.inputs]
    inputs = np.reshape(
        [[x.inputs[n] for n in names] for x in specimens], (len(specimens), len(names))
    )
    scores = np.random.default_rng(0).normal(size=(len(names), _DRAWS))
    drawn = np.reshape(list(problem.variation.values(list(scores), point).values()), scores.shape).T
    is_random = np.array([x.is_random for x in specimens], dtype=bool)
    known = [problem.scope.values(point | x.inputs, x.metrics) for x in specimens]

    predicted: list[dict[str, Value | None]] | None = None
    spreads = []
    for name, corners_of in list(_quantities(problem, statistics).items())[:_MAX_SPREADS]:
        columns = {x: _column(problem, specimens, known, x) for x in corners_of}
        quantity = min(columns, key=lambda x: _room(columns[x][0], corners_of[x][1]))
        (values, is_run), (corner, bounds) = columns[quantity], corners_of[quantity]
        samples, is_known = values[is_run & is_random], np.isfinite(values)
        modelled, population = None, (inputs[is_known & is_random], values[is_known & is_random])
        if len(samples) < ENOUGH_SAMPLES and names:
            if not problem.only_estimates:
                modelled = _linear_draws(inputs[is_known], values[is_known], drawn)
            else:
                predicted = _predicted(problem, predict, drawn) if predicted is None else predicted
                modelled = np.array([number(quantity.evaluate(x)) for x in predicted])
                modelled = modelled if len(modelled) and np.isfinite(modelled).all() else None
        if modelled is not None:
            population = drawn, modelled
        if modelled is not None or np.isfinite(samples).any():
            spreads.append(Spread(name, corner, bounds, samples, modelled, _shares(*population)))
    return spreads


def verified_samples(
    problem: Problem, point: Point, runs: Iterable[Run]
) -> dict[str, tuple[int, int]]:
    """For each probability, by flat name: the samples that met its condition, and all samples."""
    specimens, counts = _specimens(runs), {}
    known = [problem.scope.values(point | x.inputs, x.metrics) for x in specimens]
    for name, statistic in problem.statistics.items():
        if statistic.kind == PROBABILITY:
            values, is_run = _column(problem, specimens, known, statistic.argument)
            counts[name] = int((values[is_run] > 0).sum()), int(is_run.sum())
    return counts


def _column(
    problem: Problem, specimens: Sequence[_Specimen], known: Sequence[Values], quantity: Expression
) -> tuple[Floats, Mask]:
    """The quantity in each specimen, and whether the specimen has the runs behind it."""
    places = (problem.scope.places[name] for name in problem.scope.measured_behind(quantity))
    needed = {
        (corner, bench)
        for corner, metric in places
        for bench in problem.metric_benches.get(metric) or problem.plan.benches
    }
    is_run = np.array([needed <= x.runs for x in specimens], dtype=bool)
    return np.array([number(quantity.evaluate(x)) for x in known]), is_run


def _specimens(runs: Iterable[Run]) -> list[_Specimen]:
    """All runs of one sample stand for one specimen."""
    groups: dict[tuple[int, int], list[Run]] = defaultdict(list)
    for run in runs:
        if run.state in (TrialState.MEASURED, TrialState.FAILED):
            groups[run.trial, run.replicate].append(run)
    return [
        _Specimen(
            own[0].sample,
            {
                flat_name(run.corner, flat_name(bench, name)): value
                for run in own
                for name, value in run.metrics.items()
                for bench in ("", run.bench)
            },
            {(run.corner, run.bench) for run in own},
            own[0].is_random,
        )
        for own in groups.values()
    ]


def _quantities(
    problem: Problem, statistics: Statistics
) -> dict[str, dict[Expression, tuple[str, list[tuple[int, float]]]]]:
    """By name and then for each corner, the quantities with their corner and their bounds."""
    found: dict[str, dict[Expression, tuple[str, list[tuple[int, float]]]]] = defaultdict(dict)
    failures = _of_failures(problem, statistics)
    every = [
        (x, problem.scope.statistics[n].text, n in failures) for n, x in problem.statistics.items()
    ]
    every += [(x, spec.text, False) for (spec, _), x in problem.bare_conditions.items()]
    for statistic, text, is_failure in every:
        side = 1
        if is_failure != statistic.is_complement:  # a sample fails if it is within all the parts
            side = -1 if len(statistic.parts) == 1 else 0
        for part in statistic.parts:
            behind = problem.scope.measured_behind(part.quantity)
            corner = problem.scope.places[behind[0]][0] if behind else ""
            name = _name_of(problem, part.quantity, text, [x.quantity for x in statistic.parts])
            bounds = found[name].setdefault(part.quantity, (corner, []))[1]
            bound = side * part.sign, part.sign * part.bound
            if statistic.kind == PROBABILITY and bound not in bounds:
                bounds.append(bound)
    return found


def _of_failures(problem: Problem, statistics: Statistics) -> set[str]:
    """The statistics that the goal wants small. With no such goal, those under a half are taken."""
    estimates, found = by_flat_name(problem, statistics), set()
    for estimand in problem.estimates:
        names = {x.name for x in estimand.expressions.values() if isinstance(x, Name)}
        values = [estimates[name].value for name in names & estimates.keys()]
        if estimand.sign > 0 or (not estimand.sign and values and np.mean(values) < 0.5):
            found |= names
    return found


def _name_of(
    problem: Problem, quantity: Expression, text: str, others: Sequence[Expression]
) -> str:
    """A formula has no text of its own, so it goes by its derived metric or by its statistic."""
    if isinstance(quantity, Name):
        return problem.place_of(quantity.name)[1]
    for name, formula in problem.scope.derived.items():
        if formula == quantity:
            return problem.place_of(name)[1]
    distinct = list(dict.fromkeys(others))
    return f"part {distinct.index(quantity) + 1} of " * (len(distinct) > 1) + text


def _room(values: Floats, bounds: Sequence[tuple[int, float]]) -> float:
    """The distance of the mean from the nearest bound, in deviations."""
    if len(values := values[np.isfinite(values)]) < 2:
        return np.inf
    gaps = [sign * (x - values.mean()) if sign else abs(x - values.mean()) for sign, x in bounds]
    return float(min(gaps, default=0) / (values.std() or 1e-300))


def _linear_draws(inputs: Floats, values: Floats, drawn: Floats) -> Floats | None:
    """A linear fit to random and chosen samples alike, with its error as noise, if it is good."""
    centre, scale = drawn.mean(axis=0), drawn.std(axis=0) + 1e-300
    terms, at = (np.c_[np.ones(len(x)), (x - centre) / scale] for x in (inputs, drawn))
    if (spare := len(values) - terms.shape[1]) < _SPARE_ROWS:
        return None
    coefficients, _, rank, _ = np.linalg.lstsq(terms, values)
    error = np.linalg.norm(values - terms @ coefficients) / np.sqrt(spare)
    if rank < terms.shape[1] or error > _MAX_LINEAR_ERROR * (at @ coefficients).std():
        return None
    return np.asarray(at @ coefficients + error * np.random.default_rng(1).normal(size=len(at)))


def _predicted(
    problem: Problem, predict: Predictor, drawn: Floats
) -> list[dict[str, Value | None]]:
    names = [each.name for each in problem.variation.inputs]
    points: list[Point] = [dict(zip(names, row, strict=True)) for row in drawn.tolist()]
    with contextlib.suppress(SimscoutError):  # too few results for a model
        pairs = zip(
            points, predict(points, metrics=list(problem.scope.measured)).predictions, strict=True
        )
        return [
            problem.scope.values(x, {n: e.value for n, e in y.metrics.items()}) for x, y in pairs
        ]
    return []


def _shares(inputs: Floats, values: Floats) -> Floats | None:
    """Of an additive polynomial fit: each input's covariance with the values, over their variance.

    For independent inputs these estimate the first-order Sobol indices.
    """
    count, width = inputs.shape
    degree = min(count // max(_ROWS_FOR_A_TERM * width, 1), 5)
    if not width or not degree or not np.ptp(values):
        return None
    standard = (inputs - inputs.mean(axis=0)) / (inputs.std(axis=0) + 1e-300)
    terms = standard[:, :, None] ** np.arange(1, degree + 1)
    terms, centred = terms - terms.mean(axis=0), values - values.mean()
    coefficients = np.linalg.lstsq(terms.reshape(count, -1), centred)[0].reshape(width, degree)
    effects = (terms * coefficients).sum(axis=2)
    # Each term also fits one degree of freedom of whatever no input explains.
    noise = np.sum((centred - effects.sum(axis=1)) ** 2) / (count - 1 - width * degree)
    return np.asarray((centred @ effects - degree * noise) / (centred @ centred)).clip(0, 1)
