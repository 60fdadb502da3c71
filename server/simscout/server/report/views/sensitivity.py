"""Which parameters drive which metric, and how well the server's model predicts.

The model is the one behind `simscout predict`: a Gaussian process for each metric, and a map's
classifier. It is judged by k-fold cross-validation. A parameter's share is its total-effect Sobol
index on that model, divided by the sum of all. The indices are Jansen's (1999) estimates: the mean
square of the change in a prediction when one parameter of a trial is taken from another trial.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import numpy as np

from simscout.problem.errors import SimscoutError
from simscout.problem.numbers import show
from simscout.problem.progress import Forecast, Prediction
from simscout.problem.space.parameters import Composite, is_categorical
from simscout.problem.trial import Point, Value
from simscout.server.report.axes import Floats, format_axis, scale_of, shortened
from simscout.server.report.blocks import WIDTH, Block, Plot, heatmap
from simscout.server.report.palette import FAINT, groups
from simscout.server.report.results import Results, Rows, sample, varies

_FOLDS = 4
_MIN_TRIALS = 12
_MAX_TRIALS = 400
_MAX_METRICS = 8
_MAX_CLASSES = 10
_PROBES = 4000
"""The points at which the model is asked, for all the Sobol indices together."""
_MAX_PARAMETERS = 120
"""With more, too few of those points would fall to each."""
_MAX_COLUMNS = 20
_MIN_R2 = 0.3
_MIN_SHARE = 0.02


class Predictor(Protocol):
    def __call__(
        self,
        points: Sequence[Point],
        *,
        metrics: Sequence[str] = (),
        without: Sequence[int] = (),
        skip_feasibility: bool = False,
    ) -> Forecast: ...


@dataclass(frozen=True)
class Response:
    """A metric, with one column; or a map's class, with a column for the chance of each."""

    name: str | None
    """None for the class."""
    simulated: Floats
    """A row for each row of the results, and NaN where there is no value."""
    predicted: Floats
    """The same, by a fit that had not seen the trial; NaN for one that was not held out."""
    r2: float
    shares: Floats
    """For each parameter."""
    trends: Floats
    """For each parameter: 1 if the first column only rises with it, and -1 if it only falls."""


def analyse(results: Results, predict: Predictor) -> list[Response] | str:
    """The responses, or why there are none. It draws nothing, so any thread may call it."""
    predict = partial(predict, skip_feasibility=True)
    metrics = _numeric_metrics(results)[:_MAX_METRICS]
    simulated: dict[str | None, Floats] = {name: results.metric(name)[:, None] for name in metrics}
    if 1 < len(results.classes) <= _MAX_CLASSES:
        members = np.array(list(results.classes.values()), float).T
        members[members.sum(axis=1) == 0] = np.nan
        simulated = {None: members, **simulated}
    folds = _folds(results)
    held_out = [row for rows, _ in folds for row in rows]
    simulated = {name: x for name, x in simulated.items() if _has_enough_data(x[held_out])}
    if not simulated:
        return f"This needs {_MIN_TRIALS} measured trials that have a metric, and differ in it."
    metrics = [name for name in simulated if name is not None]
    try:
        predictions = []
        for rows, ids in folds:
            points = [results.trials[row].parameters for row in rows]
            predictions += predict(points, metrics=metrics, without=ids).predictions
        # This fit comes last, since the server keeps a map's last one for its picture.
        points, directions = _probes(results)
        probed = _predict_each_once(predict, points, metrics) if points else []
    except SimscoutError as error:
        return f"The model could not be fitted. {error}"

    responses = []
    for name, values in simulated.items():
        predicted = np.full_like(values, np.nan)
        predicted[held_out] = _columns(results, name, predictions)
        if not _has_enough_data(np.where(np.isnan(predicted), np.nan, values)):
            continue
        truth, estimate, probes = values, predicted, _columns(results, name, probed)
        if (scale := scale_of(values)).log:
            truth, estimate, probes = (
                np.log(x.clip(scale.low / 100)) for x in (truth, estimate, probes)
            )
        indices = _total_effects(probes, directions)
        responses.append(Response(name, values, predicted, _r2(truth, estimate), *indices))
    return responses or "The model gave no predictions for these metrics."


def _predict_each_once(
    predict: Predictor, points: list[Point], metrics: list[str]
) -> list[Prediction]:
    """Probes repeat where trials share values, as with steps, categories or a converged search."""
    keys = [tuple(point.values()) for point in points]
    distinct = dict(zip(keys, points, strict=True))
    predictions = predict(list(distinct.values()), metrics=metrics).predictions
    return list(map(dict(zip(distinct, predictions, strict=True)).__getitem__, keys))


def _numeric_metrics(results: Results) -> list[str]:
    """The server does not model a metric that is true or false."""
    trials = results.trials
    return [
        name
        for name in results.varying_metrics
        if not isinstance(next(t.metrics[name] for t in trials if name in t.metrics), bool)
    ]


def _has_enough_data(values: Floats) -> bool:
    known = values[~np.isnan(values).any(axis=1)]
    return len(known) >= _MIN_TRIALS and any(map(varies, known.T))


def _folds(results: Results) -> list[tuple[Rows, list[int]]]:
    """For each fold, the rows to predict and the trials that the fit must not see.

    A point that was simulated twice is held out whole. The first trial of each class never is,
    so that every fit knows every class. A large study needs fewer folds to fill the sample.
    """
    repeats: dict[tuple[Value, ...], list[int]] = defaultdict(list)
    for row in np.flatnonzero(results.measured).tolist():
        point = results.trials[row].parameters
        repeats[tuple(point[axis.name] for axis in results.axes)].append(row)
    kept = {int(rows.argmax()) for rows in results.classes.values()}
    by_first = {rows[0]: rows for rows in repeats.values() if kept.isdisjoint(rows)}
    chosen = sample(np.isin(np.arange(len(results.trials)), list(by_first)), _MAX_TRIALS)
    count = math.ceil(_FOLDS * len(chosen) / max(len(by_first), 1))
    shuffled = np.random.default_rng(0).permutation(chosen)
    return [
        (rows, [results.trials[row].id for first in rows.tolist() for row in by_first[first]])
        for rows in (shuffled[fold::count] for fold in range(count))
    ]


def _probes(results: Results) -> tuple[list[Point], Floats]:
    """Random trials, and then the same again for each parameter, with that one from other trials.

    The array says whether each such parameter went up or down.
    """
    axes = results.axes
    count = min(_PROBES // (len(axes) + 1), 1000) * (len(axes) <= _MAX_PARAMETERS)
    rows, others = np.random.default_rng(0).choice(np.flatnonzero(results.measured), (2, count))
    bases, donors = ([results.trials[row].parameters for row in some] for some in (rows, others))
    changed = [
        base | {axis.name: donor[axis.name]}
        for axis in axes
        for base, donor in zip(bases, donors, strict=True)
    ]
    return bases + changed, np.sign(results.positions[:, others] - results.positions[:, rows])


def _columns(results: Results, name: str | None, predictions: Sequence[Prediction]) -> Floats:
    if name is None:
        chances = [[p.probabilities.get(x, 0.0) for x in results.classes] for p in predictions]
        return np.reshape(chances, (-1, len(results.classes)))
    values = [p.metrics[name].value if name in p.metrics else np.nan for p in predictions]
    return np.reshape(values, (-1, 1)).clip(-1e100, 1e100)


def _r2(truth: Floats, estimate: Floats) -> float:
    known = ~np.isnan(truth + estimate).any(axis=1)
    truth, estimate = truth[known], estimate[known]
    variation = np.square(truth - truth.mean(axis=0)).sum()
    return float(1 - np.square(estimate - truth).sum() / variation) if variation else 0.0


def _total_effects(probes: Floats, directions: Floats) -> tuple[Floats, Floats]:
    """Each parameter's share and trend, from the predictions at `_probes`."""
    probes = probes.reshape(len(directions) + 1, directions.shape[1], probes.shape[1])
    changes = np.nan_to_num(probes[1:] - probes[0])
    effects, rises = np.square(changes).sum(axis=(1, 2)), changes[..., 0] * directions
    trends = rises.sum(axis=1) / np.abs(rises).sum(axis=1).clip(1e-300)
    return effects / (effects.sum() or 1), trends


def sensitivity(results: Results, responses: list[Response] | str) -> Iterator[Block]:
    if not results.measured.any():
        return
    if isinstance(responses, str):
        yield responses
        return
    metrics = [response for response in responses if response.name is not None]
    tested = [int((~np.isnan(x.simulated + x.predicted)[:, 0]).sum()) for x in responses]
    count = f"{max(tested):,} trials"
    if min(tested) < max(tested):
        count = f"the {min(tested):,} to {count} that have a metric"
    omitted = len(_numeric_metrics(results)) - len(metrics)
    yield (
        f"These come from the model behind simscout predict. To test it, {count} were "
        "each predicted by a fit that had not seen them. It speaks for where the study has looked."
        + f" Numeric metrics that are left out: {omitted:,}." * bool(omitted)
        + f" The class is left out, having over {_MAX_CLASSES} values."
        * (len(results.classes) > _MAX_CLASSES)
    )
    if len(results.axes) <= _MAX_PARAMETERS:
        yield _drivers(results, responses)
    else:
        yield f"Shares are not estimated for more than {_MAX_PARAMETERS} parameters."
    if metrics:
        yield _predictions(results, metrics)
    if responses[0].name is None:
        yield _confusion(results, responses[0])


def _drivers(results: Results, responses: list[Response]) -> Plot:
    is_trusted = np.array([response.r2 >= _MIN_R2 for response in responses])
    shares = np.array([response.shares for response in responses]) * is_trusted[:, None]
    chosen = np.sort(np.argsort(-shares.max(axis=0), kind="stable")[:_MAX_COLUMNS])
    texts: list[list[str]] = []
    for response, row in zip(responses, shares, strict=True):
        texts.append([])
        for index in chosen:
            parameter, trend = results.axes[index].parameter, response.trends[index]
            has_order = not (isinstance(parameter, Composite) or is_categorical(parameter))
            is_monotonic = has_order and response.name is not None and abs(trend) > 0.8
            arrow = "" if not is_monotonic else "↑" if trend > 0 else "↓"
            texts[-1].append(f"{row[index]:.0%}{arrow}" * bool(row[index] >= _MIN_SHARE))
    shares[~is_trusted] = np.nan
    names = shortened([response.name or "the class" for response in responses], 20)
    total = len(results.axes)
    some = f" These are the {len(chosen)} strongest of {total} parameters." * (len(chosen) < total)
    return heatmap(
        "drivers",
        "Which parameters drive which metric",
        f"Each parameter's share of the total-effect Sobol indices, from {_MIN_SHARE:.0%} up. ↑ "
        f"and ↓ mark a metric that steadily rises or falls with it. Below R² {_MIN_R2}, the "
        "model knows too little to say, and the row is blank." + some,
        (
            [f"{name}  (R² {x.r2:z.2f})" for name, x in zip(names, responses, strict=True)],
            [results.axes[index].name for index in chosen],
        ),
        np.sqrt(shares[:, chosen]),
        texts,
    )


def _predictions(results: Results, responses: list[Response]) -> Plot:
    plot = Plot(
        "predicted",
        "Predicted against simulated",
        "On the diagonal, the prediction was right. R² is 1 for a perfect model and 0 for one that "
        "knows only the mean. On logarithmic axes, R² and the shares are those of the logarithms.",
        groups(results),
        panels=len(responses),
        columns=3 if len(responses) in (5, 6) else 4,
        height=2.1 if len(responses) > 2 else 2.8,
        right=max(WIDTH - 4 * len(responses), 0.3),
        above=0.3,
    )
    names = shortened([results.label(response.name or "") for response in responses], 18)
    for panel, name, response in zip(plot.panels, names, responses, strict=True):
        simulated, predicted = response.simulated[:, 0], response.predicted[:, 0]
        is_drawn = ~np.isnan(simulated + predicted)
        plot.dots(panel, results, simulated, predicted, is_drawn)
        scale = scale_of(simulated[is_drawn])
        panel.plot(*[[scale.low, scale.high]] * 2, color=FAINT, linewidth=0.8)
        panel.set_title(f"{name}: R² {response.r2:z.2f}")
        log = scale_of(simulated).log and bool((predicted[is_drawn] > 0).all())
        format_axis(panel, "x", "simulated", replace(scale, log=log))
        format_axis(panel, "y", "predicted" * (panel is plot.panels[0]), replace(scale, log=log))
    return plot


def _confusion(results: Results, response: Response) -> Plot:
    known = ~np.isnan(response.simulated + response.predicted).any(axis=1)
    counts = np.zeros((len(results.classes),) * 2)
    pairs = response.simulated[known].argmax(axis=1), response.predicted[known].argmax(axis=1)
    np.add.at(counts, pairs, 1)
    names = list(map(show, results.classes))
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    return heatmap(
        "predicted-class",
        f"Predicted against simulated class: {counts.trace():.0f} of {counts.sum():.0f} right",
        "By the map's own classifier. This is the share of the trials, and not of the space: it is "
        "lower if the method chose points near the boundary.",
        ([f"simulated {name}" for name in names], [f"predicted {name}" for name in names]),
        shares * (2 * np.eye(len(counts)) - 1),
        [[f"{count:.0f}" for count in row] for row in counts],
    )
