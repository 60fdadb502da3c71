"""A design's statistics with their intervals, its histograms, and what drives its spread."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes

from simscout.problem.goals.statistics import Estimate
from simscout.problem.numbers import show
from simscout.problem.problem import Problem
from simscout.problem.progress import Progress
from simscout.problem.wording import interval_figures, shown_corner
from simscout.server.report.axes import Scale, clipped, format_axis, shortened
from simscout.server.report.blocks import WIDTH, Block, Cell, Plot, Table, heatmap, only_first
from simscout.server.report.palette import BLUE, RED, TEXT, Group
from simscout.server.report.population import ENOUGH_SAMPLES, Spread

_MAX_INPUTS = 16
_MIN_SHARE = 0.02
_FAR = 4.0
"""In widths of the distribution. A bound beyond that would squeeze it to a line."""


def variation(progress: Progress, spreads: Sequence[Spread]) -> Iterator[Block]:
    yield from _estimates(progress)
    if spreads:
        yield _histograms(progress.problem, spreads)
    if explained := [spread for spread in spreads if spread.shares is not None]:
        yield _drivers(progress.problem, explained)


def _estimates(progress: Progress) -> Iterator[Table]:
    problem, rows, indices = progress.problem, [], []
    for estimand in problem.estimates:
        if not (corners := progress.statistics.get(estimand.text)):
            continue
        corner = shown_corner(estimand, corners)
        where = problem.plan.title(corner)
        if isinstance(result := corners[corner], Estimate):
            rows.append(
                [estimand.text, *interval_figures(result), *[where] * bool(problem.corners)]
            )
            continue
        names = sorted(result.total, key=result.total.__getitem__, reverse=True)[:_MAX_INPUTS]
        first, total = result.first, result.total
        indices.append(
            Table(
                estimand.text + f" in {where}" * bool(where),
                ["Input", "First order", "Total", ""],
                [
                    [x, f"{first[x]:.3f}", f"{total[x]:.3f}", Cell("", "bar", total[x])]
                    for x in names
                ],
            )
        )
    if rows:
        title = f"Estimates, at {100 * (1 - problem.risk):g}% confidence"
        yield Table(title, ["", "Value", "Interval", *["Corner"] * bool(problem.corners)], rows)
    yield from indices


def _histograms(problem: Problem, spreads: Sequence[Spread]) -> Plot:
    has_model = any(spread.modelled is not None for spread in spreads)
    model = (
        "a Gaussian process of the runs" if problem.only_estimates else "a linear fit to its runs"
    )
    legend = [Group("random samples", BLUE, "s")] * any(len(x.samples) for x in spreads)
    legend += [Group("by the model", TEXT, "")] * has_model
    legend += [Group("bound", RED, "")] * any(spread.bounds for spread in spreads)
    plot = Plot(
        "histograms",
        "The spread of each metric against its bounds",
        "Runs that were placed on purpose are left out, as they would distort the picture."
        + f" With under {ENOUGH_SAMPLES} random samples, a line shows {model}." * has_model
        + " Each metric is shown in the corner where it comes nearest to a bound."
        * bool(problem.corners),
        legend,
        panels=len(spreads),
        columns=2 if len(spreads) == 4 else 3,
        height=1.9,
        left=0.45,
        right=WIDTH / 3 if len(spreads) == 1 else 0.3,
        above=0.45,
    )
    for panel, spread in zip(plot.panels, spreads, strict=True):
        _histogram(problem, panel, spread)
    return plot


def _histogram(problem: Problem, panel: Axes, spread: Spread) -> None:
    samples = spread.samples[np.isfinite(spread.samples)]
    every = samples if spread.modelled is None else np.append(samples, spread.modelled)
    low, high = every.min(), every.max()
    width = high - low or abs(high) * 1e-3 or 1.0
    edges = low - 0.01 * width, low + 1.01 * width
    if len(samples):
        bins = int(np.clip(1.5 * len(samples) ** 0.5, 10, 50))
        panel.hist(
            samples, bins, range=edges, density=True, color=BLUE, edgecolor="white", linewidth=0.4
        )
    if spread.modelled is not None:
        densities, sides = np.histogram(spread.modelled, 24, edges, density=True)
        panel.plot((sides[1:] + sides[:-1]) / 2, densities, color=TEXT, linewidth=1.4)
    near = [x for _, x in spread.bounds if low - _FAR * width <= x <= high + _FAR * width]
    low, high = min([edges[0], *near]), max([edges[1], *near])
    low, high = low - 0.05 * (high - low), high + 0.05 * (high - low)
    notes = []
    for sign, bound in spread.bounds:
        if sign:
            failing = sorted([np.clip(bound, low, high), high if sign > 0 else low])
            panel.axvspan(*failing, color=RED, alpha=0.08, lw=0)
        if bound in near:
            panel.axvline(bound, color=RED, linewidth=1.2)
        else:
            notes.append(f"the bound {show(bound)} is far off")
    basis = samples if spread.modelled is None else spread.modelled
    sd = float((basis - basis[0]).std())  # exactly 0 for a constant
    figures = f"mean {show(float(basis.mean()), 3)}, sd {show(sd, 2)}"
    if any(sign for sign, _ in spread.bounds) and len(spread.samples):
        notes.insert(0, f"{spread.outside(samples).sum():,} of {len(spread.samples):,} beyond")
    if lacking := len(spread.samples) - len(samples):
        notes.append(f"{lacking:,} with no value")
    where = f" in {problem.plan.title(spread.corner)}" * bool(spread.corner)
    panel.set_title(f"{clipped(figures + where, 50)}\n{clipped('; '.join(notes), 50)}", color=TEXT)
    panel.set(xlim=(low, high), ylim=(0, None), yticks=[])
    panel.spines["left"].set_visible(False)
    unit = problem.unit_of(spread.name)
    format_axis(panel, "x", spread.name + f" ({unit})" * bool(unit), Scale(low, high))


def _drivers(problem: Problem, spreads: Sequence[Spread]) -> Plot:
    names = [each.name for each in problem.variation.inputs]
    shares = np.array([spread.shares for spread in spreads])
    chosen = np.sort(np.argsort(-shares.max(axis=0), kind="stable")[:_MAX_INPUTS])
    shown = np.c_[shares[:, chosen], (1 - shares[:, chosen].sum(axis=1)).clip(0)]
    return heatmap(
        "spread-drivers",
        "What drives the spread",
        f"Each random input's own share of the metric's variance, from {_MIN_SHARE:.0%} up. The "
        "rest is due to interactions, the seed, and any inputs that are not shown."
        + only_first(len(chosen), len(names), "inputs, by their largest share,"),
        (shortened([x.name for x in spreads], 30), [*(names[n] for n in chosen), "the rest"]),
        np.sqrt(shown),
        [[f"{share:.0%}" * bool(share >= _MIN_SHARE) for share in row] for row in shown],
    )
