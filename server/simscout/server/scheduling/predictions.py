"""What a study's trials imply about other points. The models are fitted in a proposer."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from simscout.problem.errors import (
    ConflictError,
    SimscoutError,
    SpecError,
    UnavailableError,
    choices,
)
from simscout.problem.explanation import Explanation
from simscout.problem.problem import Problem
from simscout.problem.progress import MAX_POINTS, Forecast, Prediction
from simscout.problem.trial import Point
from simscout.server.methods.history import History, Status
from simscout.server.methods.method import BACKEND
from simscout.server.methods.optimizing import best_row
from simscout.server.models.classifiers import CLASSIFIERS
from simscout.server.models.cube import Floats, Indices
from simscout.server.models.subsets import even_subset, local_subset
from simscout.server.scheduling.pool import JobError, Pool
from simscout.server.studies.study import Study
from simscout.server.time_slicing import in_slices

_MAX_LEARNT = 400
_MAX_METRICS = 2000
"""Without their corners."""
_MAX_EXPLAINED = 40
_MAX_ESTIMATES = 2_000_000
_MAX_SURROGATE_BYTES = 60 << 20
"""Clients take replies of up to 64 MiB."""

_Answer = TypeVar("_Answer")


async def predict(
    study: Study,
    pool: Pool,
    points: Sequence[Point],
    classifier: str,
    novelty: bool,
    metrics: Sequence[str],
    without: Sequence[int],
    skips_feasibility: bool,
) -> Forecast:
    """Any `metrics` replace the default ones. The trials `without` are hidden from the model."""
    job = await _prepare(study, points, classifier, novelty, metrics, without)
    job = replace(job, skips_feasibility=skips_feasibility)
    return await _submit(study, pool, job, job.libraries)


async def fit_surrogate_file(study: Study, pool: Pool, metrics: Sequence[str]) -> bytes:
    """The models that `predict` would use, as the content of a file."""
    job = await _prepare(study, [], "", False, metrics, [])
    found = set(map(str.lower, [*job.metrics, *study.problem.scope.derived]))
    for name in metrics:
        if name.lower() not in found:
            raise SpecError(f'metrics: no trial has a number for "{name}". Check its name.')
    if not (job.metrics or study.problem.map):
        raise ConflictError(f'The study "{study.name}" has no number to learn from. Run it first.')
    advice = "Name the metrics that you want, as in study.surrogate(metrics=[...])."
    if (count := len(set(map(study.problem.unit_key, job.metrics)))) > _MAX_METRICS:
        raise SpecError(f"metrics: there are {count:,}, and at most {_MAX_METRICS:,} fit. {advice}")
    content = await _submit(study, pool, job.surrogate_file, (BACKEND,))
    if len(content) > _MAX_SURROGATE_BYTES:
        raise SpecError(
            f"metrics: the surrogate is over {_MAX_SURROGATE_BYTES >> 20} MiB. {advice}"
        )
    return content


async def explain(study: Study, pool: Pool, trial: int, metrics: Sequence[str]) -> Explanation:
    """For that trial, or with 0 for the best. Any `metrics` replace the default ones."""
    problem, ids = study.problem, list(study.index.recorder.ids)
    if not problem.table["parameters"]:
        raise SpecError(
            f'"{study.name}" has no parameters. For what drives a metric\'s spread, add '
            'estimate = ["sobol(METRIC)"], or see `simscout report`.'
        )
    if not (best := study.index.best):
        raise ConflictError(f'The study "{study.name}" has no result to learn from. Run it first.')
    if not trial and not problem.has_goal:
        raise SpecError(f'trial: "{study.name}" has no goal, and so no best design. Name a trial.')
    trial = study.stored.trials([trial])[trial].repeats or trial if trial else best.id
    history = _without(study, ())
    if trial not in ids or not history.measured[row := ids.index(trial)]:
        raise SpecError(f"trial: {trial} is no measured design within the ranges. Name another.")
    learnt = _rows_to_learn_from(history, row)
    values = _explained(problem, await _metrics(study, learnt, ()), metrics)
    if problem.is_sampled:
        history = study.index.with_choices(history, 0, 0)
    asked = history, ids, row, learnt, values, metrics, study.blocked_by(), best.feasible
    explanation = await _submit(study, pool, partial(_explain, *asked), (BACKEND,))
    return explanation if trial == best.id else replace(explanation, binding=[])


def _explained(
    problem: Problem, values: dict[str, Floats], wanted: Sequence[str]
) -> dict[str, Floats]:
    """The metrics that the goal and formulas read, with those `wanted` or else some others."""
    key, names = problem.unit_key, dict.fromkeys(map(problem.unit_key, values))
    for name in wanted:
        if name.lower() not in names:
            raise SpecError(f'metrics: no trial has a number for "{name}". {choices(name, names)}')
    kept = {*map(key, [*problem.scope.measured, *problem.scope.derived, *wanted])}
    others = [] if wanted else [name for name in names if name not in kept]
    kept.update(others[: max(_MAX_EXPLAINED - len(kept), 0)])
    return {name: own for name, own in values.items() if key(name) in kept}


def _explain(history: History, *arguments: Any) -> Explanation:
    from simscout.server.methods import explanation
    from simscout.server.methods.robust import explanation as of_samples

    method = of_samples.explain if history.problem.is_sampled else explanation.explain
    return method(history, *arguments)


async def _submit(
    study: Study, pool: Pool, job: Callable[[], _Answer], libraries: tuple[str, ...]
) -> _Answer:
    try:
        return await pool.submit(job, libraries, ("predict", study.name))
    except JobError as error:
        raise SimscoutError(f"The prediction failed: {error}") from None


async def _prepare(
    study: Study,
    points: Sequence[Point],
    classifier: str,
    novelty: bool,
    metrics: Sequence[str],
    without: Sequence[int],
) -> "_Job":
    history = study.history()
    problem = history.problem
    if not problem.parameters:
        raise SpecError(f'The study "{study.name}" has no inputs to predict from: only seeds vary.')
    if len(points) > MAX_POINTS:
        raise SpecError(f"points: at most {MAX_POINTS} fit in a call. Send them in parts.")
    if classifier and classifier not in CLASSIFIERS:
        raise SpecError(
            f'classifier: "{classifier}" is unknown. {choices(classifier, CLASSIFIERS)}'
        )
    if not (history.classes if problem.map else len(history)):
        raise ConflictError(f'The study "{study.name}" has no result to learn from. Run it first.')
    rows = [
        history.cube.to_row(problem.read_point(point, f"points[{index}]"))
        async for index, point in in_slices(enumerate(points))
    ]
    wants_metrics = bool(metrics) or not problem.map
    learnt = (
        _rows_to_learn_from(_without(study, without))
        if wants_metrics
        else np.empty(0, dtype=np.intp)
    )
    values = await _metrics(study, learnt, metrics)
    _check_size(problem, metrics or values, len(points))
    return _Job(
        _without(study, without),  # anew, since results may have come meanwhile
        learnt,
        values,
        tuple(metrics),
        np.array(rows).reshape(len(rows), history.cube.dimension),
        classifier,
        novelty or not (problem.map or metrics),
        problem.table["seed"],
    )


def _without(study: Study, trials: Sequence[int]) -> History:
    """The history, had these trials been withdrawn."""
    history = study.history()
    if study.problem.plan.has_choice:  # the runs tell what was left out from what is missing
        history = replace(history, runs=study.index.runs())
    if not trials:
        return history
    is_hidden = np.isin(study.index.recorder.ids, trials)
    labels = np.where(is_hidden, np.nan, history.labels)
    if len(np.unique(labels[~np.isnan(labels)])) < len(history.classes):
        raise SpecError("without: it hides every trial of a class. Leave one of each.")
    return replace(
        history,
        status=np.where(is_hidden, Status.VOID, history.status),
        labels=labels,
        thresholded=np.where(is_hidden, np.nan, history.thresholded),
    )


def _rows_to_learn_from(history: History, focus: int | None = None) -> Indices:
    """All finished trials or, of too many, those around the best and an even share of the rest."""
    rows = np.flatnonzero(history.measured | history.failed)
    if len(rows) <= _MAX_LEARNT:
        return rows
    focus = best_row(history, rows) if focus is None else focus
    near = local_subset(history.points[rows], history.points[focus], _MAX_LEARNT // 4)
    return rows[np.union1d(near, even_subset(len(rows), _MAX_LEARNT - len(near)))]


async def _metrics(study: Study, rows: Indices, wanted: Sequence[str]) -> dict[str, Floats]:
    """Each metric that is a number in these trials, with NaN where one lacks it.

    If some are `wanted`, only those and the ones that the goal and derived metrics need.
    """
    ids = study.index.recorder.ids
    metrics: dict[str, Floats] = defaultdict(lambda: np.full(len(rows), np.nan))
    spellings = {name.lower(): name for name in study.problem.scope.measured}
    kept = {*spellings, *map(str.lower, wanted)}
    async for index, row in in_slices(enumerate(rows.tolist())):
        if study.is_stale:
            raise UnavailableError(f'The study "{study.name}" changed meanwhile. Try again.')
        trial = study.stored.to_trial(study.stored.trials([ids[row]])[ids[row]])
        for name, value in trial.metrics.items():
            if not isinstance(value, bool | str | tuple) and (not wanted or name.lower() in kept):
                metrics[spellings.get(name.lower(), name)][index] = value
    return dict(metrics)


def _check_size(problem: Problem, names: Collection[str], points: int) -> None:
    advice = "name the ones that you want, as in study.forecast(points, metrics=[...])."
    if points and (count := len(set(map(problem.unit_key, names)))) > _MAX_METRICS:
        raise SpecError(
            f"metrics: there are {count:,}, and a prediction has at most {_MAX_METRICS:,}. "
            f"In Python, {advice}"
        )
    if points * len(names) > _MAX_ESTIMATES:
        raise SpecError(
            f"points: with {len(names):,} metrics, at most {_MAX_ESTIMATES // len(names):,} fit "
            f"in a call. Send them in parts, or {advice}"
        )


@dataclass(frozen=True)
class _Job:
    history: History
    learnt: Indices
    metrics: dict[str, Floats]
    wanted: tuple[str, ...]
    rows: Floats
    classifier: str
    novelty: bool
    seed: int
    skips_feasibility: bool = False

    @property
    def libraries(self) -> tuple[str, ...]:
        """The slow module that it needs, which also picks a proposer that has loaded it."""
        return (BACKEND,) if self.history.has_boundary or self._fits_metrics else ()

    @property
    def _fits_metrics(self) -> bool:
        return bool(len(self.rows) and len(self.learnt))

    def __call__(self) -> Forecast:
        predictions = self._metrics()
        forecast = self._map(predictions) if self.history.problem.map else Forecast(predictions)
        if not self.novelty:
            return forecast
        from simscout.server.models.forest import novelty

        features = self.history.cube.features
        tried = self.history.points[self.history.measured | self.history.failed]
        scores = novelty(features(tried), features(self.rows), np.random.default_rng(self.seed))
        pairs = zip(forecast.predictions, scores.tolist(), strict=True)
        return replace(forecast, predictions=[replace(p, novelty=score) for p, score in pairs])

    def surrogate_file(self) -> bytes:
        from simscout.server.methods.bayesopt.prediction import fit_predictor
        from simscout.server.methods.mapping.prediction import solved_map
        from simscout.server.models.surrogate_file import encode_surrogate

        history, predictor = self.history, None
        if len(self.learnt):
            predictor = fit_predictor(history, self.learnt, self.metrics)
            if wanted := set(map(str.lower, self.wanted)):
                names = [name for name in predictor.names if name.lower() in wanted]
                predictor = replace(predictor, names=names)
        classes = history.classes if history.problem.map else ()
        return encode_surrogate(history.problem, predictor, classes, solved_map(history, self.seed))

    def _metrics(self) -> list[Prediction]:
        if not self._fits_metrics:
            return [Prediction()] * len(self.rows)
        from simscout.server.methods.bayesopt.prediction import fit_predictor

        only = self.wanted if self.skips_feasibility else ()
        predictor = fit_predictor(self.history, self.learnt, self.metrics, only)
        predictions = predictor.predict(self.rows)
        if not self.wanted:
            return predictions
        names = {name.lower(): name for name in self.wanted}
        return [
            replace(
                p,
                metrics={names[n.lower()]: x for n, x in p.metrics.items() if n.lower() in names},
                feasibility=None if only else p.feasibility,
            )
            for p in predictions
        ]

    def _map(self, estimates: list[Prediction]) -> Forecast:
        from simscout.server.methods.mapping.prediction import predict_map
        from simscout.server.models.surrogate_file import with_classes

        classes = self.history.classes
        found = predict_map(self.history, self.rows, self.classifier, self.seed)
        predictions = with_classes(estimates, classes, found.probabilities)
        return Forecast(predictions, classes, found.error)
