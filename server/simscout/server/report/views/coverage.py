"""Where the study has looked."""

import itertools
from collections.abc import Iterator

import numpy as np
from matplotlib.patches import StepPatch

from simscout.problem.space import Choice, Continuous, Stepped
from simscout.problem.units import show
from simscout.server.report.axes import Axis, Floats, clipped
from simscout.server.report.blocks import Block
from simscout.server.report.palette import AMBER, FAINT, INK, groups
from simscout.server.report.plot import Plot, margin_for
from simscout.server.report.results import Results, varies

_MOST_PARAMETERS = 24
_MOST_BINS = 30
_MOST_LEVELS = 6


def coverage(results: Results) -> Iterator[Block]:
    if not results.trials:
        return
    yield _ranges(results)
    varied = [pair for pair in zip(results.axes, results.positions, strict=True) if varies(pair[1])]
    if len(varied) < 2:
        return
    pairs = list(itertools.combinations(varied[:3], 2))
    plot = Plot(
        "pairs",
        "The points simulated",
        "In the plane of each two of the first three parameters." * (len(varied) > 3),
        groups(results, with_failed=True),
        panels=len(pairs),
        columns=3,
        height=3.6 if len(pairs) == 1 else 2.5,
    )
    for panel, ((across, xs), (up, ys)) in zip(plot.panels, pairs, strict=True):
        plot.dots(panel, results, xs, ys)
        across.dress(panel, "x")
        up.dress(panel, "y")
    yield plot


def _ranges(results: Results) -> Plot:
    axes = results.axes[:_MOST_PARAMETERS]
    legend = groups(results, with_failed=True)
    labels = [clipped(axis.label, 24) for axis in axes]
    columns = 1 if len(axes) < 5 else 2 if len(axes) < 13 else 3
    some = f" These are the first {len(axes)} parameters." * (len(axes) < len(results.axes))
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
            totals = np.bincount(bins, minlength=count).clip(1)
            # Even one trial among thousands must show, or it would pass for a gap.
            each = (0.62 * totals / totals.max()).clip(0.035) / totals
            edges, floor = np.linspace(0, 1, count + 1), np.full(count, -float(row))
            for group in reversed(legend):
                if group.size < 2:
                    top = floor + each * np.bincount(bins[group.rows], minlength=count)
                    # `stairs` would spend longer on finding limits, which are set below.
                    steps = StepPatch(top, edges, baseline=floor, color=group.colour, lw=0)  # type: ignore[arg-type]
                    panel.add_artist(steps)
                    floor = top
                else:
                    place = (bins[group.rows] + 0.5) / count
                    panel.plot(
                        place,
                        0.1 - row,
                        "*",
                        color=AMBER,
                        markersize=12,
                        mec=INK,
                        mew=0.6,
                        zorder=5,
                    )
            for place, text, side in _marks(axes[index]):
                panel.text(place, -row - 0.06, text, ha=side, va="top", size=7.5, color=FAINT)
        panel.hlines([-row for row in range(len(own))], 0, 1, color=FAINT, linewidth=0.6)
        panel.set_yticks([0.2 - row for row in range(len(own))], [labels[index] for index in own])
        panel.set(xlim=(-0.02, 1.02), ylim=(0.7 - depth, 0.7), xticks=[], frame_on=False)
        panel.tick_params(length=0, labelcolor=INK)
        panel.grid(False)
    return plot


def _marks(axis: Axis) -> list[tuple[float, str, str]]:
    """What to write under a range: each text's place, the text, and its alignment."""
    if isinstance(axis.parameter, Choice) and (size := axis.parameter.size) <= _MOST_LEVELS:
        levels = enumerate(axis.parameter.levels)
        return [((i + 0.5) / size, clipped(show(x, 3), 40 // size), "center") for i, x in levels]
    low, high = (clipped(end, 16) for end in axis.ends)
    return [(0, low, "left"), (1, high, "right"), *[(0.5, "log", "center")] * axis.scale.log]


def _bins(axis: Axis, positions: Floats) -> tuple[np.ndarray, int]:
    """Each trial's bin, and their number. Levels get a bin each, so that no gap is an artefact."""
    parameter, scale = axis.parameter, axis.scale
    if isinstance(parameter, Continuous):
        levels = None
    elif isinstance(parameter, Stepped):
        levels, steps = parameter.size, (positions - scale.low) / parameter.step
    else:
        levels, steps = int(scale.high) + 1, positions
    if levels and levels <= 2 * _MOST_BINS:
        return steps.round().astype(int).clip(0, levels - 1), levels
    count = int(np.clip(len(positions) // 3, 10, _MOST_BINS))
    return (scale.shares(positions) * count).astype(int).clip(0, count - 1), count
