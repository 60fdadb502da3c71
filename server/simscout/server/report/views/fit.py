"""The best design's curves over the measured data, their residuals, and the standard errors."""

from collections.abc import Iterator

import numpy as np

from simscout.problem.fit_wording import error_table, fit_remarks
from simscout.problem.fits import CURVE, TARGET, Fit
from simscout.problem.progress import Progress
from simscout.problem.trial import Numbers
from simscout.server.report.axes import Floats, format_axis, scale_of, shortened
from simscout.server.report.blocks import Block, Plot, Table, only_first
from simscout.server.report.palette import BLUE, GREY, TEXT, Group

_MAX_CURVES = 12
_MAX_CORRELATED = 20
_LEGEND = Group("measured", BLUE), Group("simulated", TEXT, "")


def fit(progress: Progress) -> Iterator[Block]:
    if not (curves := list(_curves(progress))):
        return
    yield from fit_remarks(progress)
    if rows := error_table(progress):
        yield Table("Fitted parameters", [name.capitalize() for name in rows[0]], rows[1:])
    yield _plot(progress, curves)
    correlation = progress.fit_errors.correlation if progress.fit_errors else {}
    if 1 < len(correlation) <= _MAX_CORRELATED:
        rows = [[name, *(f"{x:+.3f}" for x in own.values())] for name, own in correlation.items()]
        yield Table("Correlations", ["", *correlation], rows)


def _curves(progress: Progress) -> Iterator[tuple[Fit, Numbers]]:
    """Each fit with the best design's curve. A distance's target stands in for a fit."""
    metrics = {n.lower(): x for n, x in progress.best.metrics.items()} if progress.best else {}
    pairs = [(each, metrics.get(each.name.lower())) for each in progress.problem.fits]
    for name in progress.problem.distances:
        if isinstance(target := metrics.get(name.lower() + TARGET), tuple):
            pairs.append((Fit(name, "", target), metrics.get(name.lower() + CURVE)))
    for each, curve in pairs:
        if isinstance(curve, tuple) and len(curve) == len(each.values):
            yield each, curve


def _plot(progress: Progress, curves: list[tuple[Fit, Numbers]]) -> Plot:
    shown, problem = curves[:_MAX_CURVES], progress.problem
    caption = "A residual is the simulated value less the measured one, over sigma if that is "
    caption += "given. A pattern in the residuals means that the model misses something."
    caption += only_first(len(shown), len(curves), "curves")
    title = "The fit over the data, and its residuals"
    plot = Plot("fit", title, caption, _LEGEND, panels=2 * len(shown), columns=2)
    labels = shortened([each.name for each, _ in shown], 30)
    for index, ((each, curve), label) in enumerate(zip(shown, labels, strict=True)):
        measured, simulated = np.array(each.values, float), np.array(curve, float)
        xs = np.array(each.points or range(1, len(curve) + 1), float)
        known = np.isfinite(measured)
        residuals = ((simulated - measured) / np.array(each.sigma or 1, float))[known]
        xs, measured, simulated = xs[known], measured[known], simulated[known]
        left, right = plot.panels[2 * index : 2 * index + 2]
        for panel, ys in (left, measured), (right, residuals):
            size = 3.5 if len(xs) < 300 else 1.2
            panel.plot(xs, ys, "o", color=BLUE, markersize=size, rasterized=len(xs) > 300)
            format_axis(panel, "x", each.against or "row", scale_of(xs))
        left.plot(*_line(xs, simulated), color=TEXT, linewidth=1)
        right.axhline(0, color=GREY, linewidth=0.8)
        unit = f" ({unit})" if (unit := problem.unit_of(each.name)) else ""
        format_axis(left, "y", label + unit, scale_of(np.r_[measured, simulated]))
        name = "residual / sigma" if each.sigma else f"residual{unit}"
        format_axis(right, "y", name, scale_of(np.r_[residuals, -residuals]))
    return plot


def _line(xs: Floats, ys: Floats) -> tuple[Floats, Floats]:
    """Rows in no order are sorted. A sweep that starts again, as in a family, breaks the line."""
    steps = np.diff(xs)
    if (steps[1:] * steps[:-1] < 0).sum() > len(xs) / 3:
        return np.sort(xs), ys[np.argsort(xs)]
    is_jump = (np.abs(steps) >= 0.9 * np.ptp(xs)) & (steps * np.sign(steps).sum() < 0)
    jumps = np.flatnonzero(is_jump) + 1
    return np.insert(xs, jumps, np.nan), np.insert(ys, jumps, np.nan)
