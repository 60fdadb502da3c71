"""Parallel coordinates: a line for each trial, through its parameters and metrics."""

from collections.abc import Iterator

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.patheffects import withStroke

from simscout.problem.space import Choice
from simscout.problem.units import show
from simscout.server.report.axes import clipped, scale_of
from simscout.server.report.blocks import Block
from simscout.server.report.palette import FAINT, INK, groups
from simscout.server.report.plot import LETTER, WIDTH, Plot
from simscout.server.report.results import Results, varies

_MOST_PARAMETERS = 20
_MOST_METRICS = 6
_MOST_LEVELS = 10


def parallel(results: Results) -> Iterator[Block]:
    varied = [pair for pair in zip(results.axes, results.positions, strict=True) if varies(pair[1])]
    labels, ticks, columns = [], [], []
    for axis, positions in varied[:_MOST_PARAMETERS]:
        labels.append(axis.label)
        columns.append(axis.scale.shares(positions))
        is_listed = isinstance(axis.parameter, Choice) and axis.parameter.size <= _MOST_LEVELS
        ticks.append([show(x, 3) for x in axis.samples(_MOST_LEVELS)] if is_listed else axis.ends)
    parameters = len(labels)
    logs = [axis.name for axis, _ in varied[:parameters] if axis.scale.log]
    for name, values in results.varying_metrics(_MOST_METRICS).items():
        scale = scale_of(values)
        labels.append(name)
        logs += [name] * scale.log
        columns.append(scale.shares(values))
        ticks.append((show(scale.low, 3), show(scale.high, 3)))
    if len(labels) < 2:
        return

    labels = [clipped(label, 22) for label in labels]
    longest = LETTER * max(map(len, labels))
    is_slanted = longest > (WIDTH - 1.2) / len(labels)
    legend = groups(results, with_failed=True)
    some = f" These are the first {parameters} parameters." * (parameters < len(varied))
    some += f" Logarithmic: {', '.join(logs)}." * bool(logs)
    plot = Plot(
        "parallel",
        "Every parameter and metric, trial by trial",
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
    # The page passes over a missing value, which it knows by lying off the picture.
    plot.mark(panel, results.ids[results.shown].tolist(), np.nan_to_num(lines, nan=9))
    halo = [withStroke(linewidth=2.5, foreground="white")]
    for place, texts in enumerate(ticks):
        for share, text in zip(np.linspace(0, 1, len(texts)), texts, strict=True):
            is_end = share in (0, 1)
            panel.text(
                place,
                share + 0.04 * np.sign(share - 0.5) * is_end,
                clipped(text, 12),
                ha="center",
                va="center",
                size=8 if len(labels) < 18 else 6.5,
                color=FAINT if is_end else INK,
                path_effects=None if is_end else halo,
            )
    panel.vlines(range(len(labels)), 0, 1, color=INK, linewidth=0.7, zorder=2.5)
    panel.axvspan(parameters - 0.5, len(labels), color="#f3f5f8", zorder=0)
    slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if is_slanted else {}
    panel.set_xticks(range(len(labels)), labels, minor=False, **slant)
    edge = 0.025 * len(labels)
    panel.set(xlim=(-edge, len(labels) - 1 + edge), ylim=(-0.08, 1.08), yticks=[], frame_on=False)
    panel.tick_params(length=0, labelcolor=INK)
    panel.grid(False)
    yield plot
