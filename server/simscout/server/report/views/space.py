"""Where the trials lie in the space: histograms, pair plots and parallel coordinates."""

import itertools
from collections.abc import Iterator

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.patches import StepPatch

from simscout.problem.numbers import show
from simscout.problem.space.parameters import Choice, Continuous, Stepped
from simscout.server.report.axes import (
    CHARACTER_WIDTH,
    SLANTED,
    Axis,
    Floats,
    Scale,
    scale_of,
    shortened,
)
from simscout.server.report.blocks import WIDTH, Block, Plot, margin_for, only_first
from simscout.server.report.palette import AMBER, FAINT, TEXT, groups
from simscout.server.report.results import Results

_MAX_PARAMETERS = 24
_MAX_BINS = 30
_MAX_PARALLEL_PARAMETERS = 20
_MAX_METRICS = 6


def coverage(results: Results) -> Iterator[Block]:
    if not results.trials or not results.axes:
        return
    yield _ranges(results)
    varied = results.varying_axes
    if len(varied) < 2:
        return
    pairs = list(itertools.combinations(varied[:3], 2))
    plot = Plot(
        "pairs",
        "The points simulated",
        only_first(3, len(varied), "parameters that vary"),
        groups(results, with_failed=True),
        panels=len(pairs),
        columns=3,
        height=3.6 if len(pairs) == 1 else 2.5,
        left=0.85 + max(up.margin("y") for _, (up, _) in pairs),
        below=0.55 + max(across.margin("x") for (across, _), _ in pairs),
    )
    for panel, ((across, xs), (up, ys)) in zip(plot.panels, pairs, strict=True):
        plot.dots(panel, results, xs, ys)
        across.format_axis(panel, "x")
        up.format_axis(panel, "y")
    yield plot


def _ranges(results: Results) -> Plot:
    axes = results.axes[:_MAX_PARAMETERS]
    legend = groups(results, with_failed=True)
    labels = shortened([axis.label for axis in axes], 24)
    columns = 1 if len(axes) < 5 else 2 if len(axes) < 13 else 3
    some = only_first(len(axes), len(results.axes), "parameters")
    depth = -(-len(axes) // columns)
    plot = Plot(
        "coverage",
        "Trials along each parameter's range",
        f"A gap is a part of the range where nothing was simulated.{some}",
        legend,
        panels=-(-len(axes) // depth),
        columns=columns,
        height=0.72 * depth,
        left=margin_for(labels) + 0.1,
        below=0.1,
    )
    for number, panel in enumerate(plot.panels):
        own = range(number * depth, min((number + 1) * depth, len(axes)))
        for row, index in enumerate(own):
            bins, count = _bins(axes[index], results.positions[index])
            is_active = results.is_active[index]
            totals = np.bincount(bins[is_active], minlength=count).clip(1)
            # Even one trial among thousands must show, or it would pass for a gap.
            each = (0.62 * totals / totals.max()).clip(0.035) / totals
            edges, floor = np.linspace(0, 1, count + 1), np.full(count, -float(row))
            for group in reversed(legend):
                shown = bins[group.rows & is_active]
                if group.size < 2:
                    top = floor + each * np.bincount(shown, minlength=count)
                    # `stairs` would spend longer on finding limits, which are set below.
                    steps = StepPatch(top, edges, baseline=floor, color=group.colour, lw=0)  # type: ignore[arg-type]
                    panel.add_artist(steps)
                    floor = top
                else:
                    place = (shown + 0.5) / count
                    panel.plot(
                        place,
                        0 * place + 0.1 - row,
                        "*",
                        c=AMBER,
                        ms=12,
                        mec=TEXT,
                        mew=0.6,
                        zorder=5,
                    )
            for place, text, side in _range_labels(axes[index], 130 // columns - 12):
                panel.text(place, -row - 0.06, text, ha=side, va="top", size=7.5, color=FAINT)
        panel.hlines([-row for row in range(len(own))], 0, 1, color=FAINT, linewidth=0.6)
        panel.set_yticks([0.2 - row for row in range(len(own))], [labels[index] for index in own])
        panel.set(xlim=(-0.02, 1.02), ylim=(0.7 - depth, 0.7), xticks=[], frame_on=False)
        panel.tick_params(length=0, labelcolor=TEXT)
        panel.grid(False)
    return plot


def _range_labels(axis: Axis, room: int) -> list[tuple[float, str, str]]:
    """What to write under a range, in `room` characters: each place, text and alignment."""
    middle = "log" * axis.scale.log
    if isinstance(axis.parameter, Choice):
        labels, size = axis.level_ticks.values(), axis.parameter.size
        if len(labels) == size and size * (max(map(len, labels)) + 1) <= room:
            return [((i + 0.5) / size, label, "center") for i, label in enumerate(labels)]
        middle = f"{size} levels"
    low, high = shortened(axis.ends, room // 3)
    return [(0, low, "left"), (1, high, "right"), (0.5, middle, "center")]


def _bins(axis: Axis, positions: Floats) -> tuple[np.ndarray, int]:
    """Each trial's bin, and their number. Levels get a bin each, so that no gap is an artefact."""
    parameter, scale = axis.parameter, axis.scale
    if isinstance(parameter, Continuous):
        levels = None
    elif isinstance(parameter, Stepped):
        levels, steps = parameter.size, (positions - scale.low) / parameter.step
    else:
        levels, steps = int(scale.high) + 1, positions
    if levels and levels <= 2 * _MAX_BINS:
        return steps.round().astype(int).clip(0, levels - 1), levels
    count = int(np.clip(len(positions) // 3, 10, _MAX_BINS))
    return (scale.shares(positions) * count).astype(int).clip(0, count - 1), count


def parallel(results: Results) -> Iterator[Block]:
    varied = results.varying_axes
    labels, ticks, columns = [], [], []
    for axis, positions in varied[:_MAX_PARALLEL_PARAMETERS]:
        labels.append(axis.label)
        columns.append(axis.scale.shares(positions))
        is_named = len(axis.level_ticks) == getattr(axis.parameter, "size", None)
        ticks.append(list(axis.level_ticks.values()) if is_named else shortened(axis.ends, 24))
    parameters = len(labels)
    logs = [axis.name for axis, _ in varied[:parameters] if axis.scale.log]
    for name in results.varying_metrics[:_MAX_METRICS]:
        scale = scale_of(values := results.metric(name))
        labels.append(results.label(name))
        logs += [name] * scale.log
        columns.append(scale.shares(values))
        ticks.append(_distinct_ends(scale))
    if len(labels) < 2:
        return

    labels = shortened(labels, 22)
    longest = CHARACTER_WIDTH * max(map(len, labels))
    is_slanted = longest > (WIDTH - 1.2) / len(labels)
    legend = groups(results, with_failed=True)
    some = " Those that never varied, and metrics that are text, are left out." * (
        len(varied) + len(results.varying_metrics) < len(results.axes) + len(results.metric_names)
    )
    some += only_first(parameters, len(varied), "parameters")
    some += only_first(_MAX_METRICS, len(results.varying_metrics), "metrics")
    some += f" Logarithmic: {', '.join(logs)}." * bool(logs)
    plot = Plot(
        "parallel",
        "Parameters and metrics, trial by trial",
        f"A line for each trial: parameters on the left, metrics in the shaded part.{some}",
        legend,
        height=3.3,
        left=0.5,
        right=0.4,
        above=0.2,
        below=0.4 + 0.6 * longest * is_slanted,
    )
    [panel] = plot.panels
    lines = np.stack(
        np.broadcast_arrays(np.arange(len(labels)), np.array(columns).T[results.shown]), -1
    )
    for group in legend:
        own = lines[group.rows[results.shown]]
        panel.add_collection(
            LineCollection(
                list(own),
                color=group.colour,
                linewidth=2.4 if group.size > 2 else 0.8,
                alpha=float(np.clip(6 / np.sqrt(len(own) + 1), 0.15, 1)),
                clip_on=False,
            )
        )
    # A missing value is placed outside the picture, where the page's script ignores it.
    plot.mark(panel, results.ids[results.shown].tolist(), np.nan_to_num(lines, nan=9))
    backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1}
    for place, texts in enumerate(ticks):
        for share, text in zip(np.linspace(0, 1, len(texts)), texts, strict=True):
            is_end = share in (0, 1)
            panel.text(
                place,
                share + 0.04 * np.sign(share - 0.5) * is_end,
                text,
                ha="center",
                va="center",
                size=8 if len(labels) < 18 else 6.5,
                color=FAINT if is_end else TEXT,
                bbox=None if is_end else backing,
            )
    panel.vlines(range(len(labels)), 0, 1, color=TEXT, linewidth=0.7, zorder=2.5)
    panel.axvspan(parameters - 0.5, len(labels), color="#f3f5f8", zorder=0)
    slant = SLANTED if is_slanted else {}
    panel.set_xticks(range(len(labels)), labels, minor=False, **slant)
    edge = 0.025 * len(labels)
    panel.set(xlim=(-edge, len(labels) - 1 + edge), ylim=(-0.08, 1.08), yticks=[], frame_on=False)
    panel.tick_params(length=0, labelcolor=TEXT)
    panel.grid(False)
    yield plot


def _distinct_ends(scale: Scale) -> list[str]:
    """With as many digits as it takes to tell them apart."""
    digits = next((n for n in range(3, 17) if show(scale.low, n) != show(scale.high, n)), 17)
    return [show(scale.low, digits), show(scale.high, digits)]
