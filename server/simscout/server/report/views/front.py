"""The Pareto front."""

import itertools
from collections.abc import Iterator

import numpy as np

from simscout.problem.units import show
from simscout.server.report.axes import clipped, dress, scale_of
from simscout.server.report.blocks import Block, Cell, Table
from simscout.server.report.palette import AMBER, groups
from simscout.server.report.plot import Plot
from simscout.server.report.results import Results

_MOST_OBJECTIVES = 4
_MOST_ROWS = 12
_MOST_PARAMETERS = 8


def front(results: Results) -> Iterator[Block]:
    objectives = results.problem.objectives
    if len(objectives) < 2 or not results.measured.any():
        return
    values = [goal.sign * costs for goal, costs in zip(objectives, results.costs, strict=True)]
    rows = np.flatnonzero(results.on_front)
    rows = rows[np.argsort(values[0][rows], kind="stable")]
    pairs = list(itertools.combinations(range(min(len(objectives), _MOST_OBJECTIVES)), 2))
    plot = Plot(
        "front",
        "The objectives against each other",
        "No design that meets every spec beats one on the front in all objectives."
        if len(rows)
        else "There is no front yet: no design meets every spec and has every objective.",
        groups(results),
        panels=len(pairs),
        columns=3,
        height=4 if len(pairs) == 1 else 2.7,
    )
    for panel, pair in zip(plot.panels, pairs, strict=True):
        plot.dots(panel, results, values[pair[0]], values[pair[1]])
        for side, index in zip("xy", pair, strict=True):
            aim = "minimise" if objectives[index].sign > 0 else "maximise"
            label = f"{clipped(objectives[index].text, 24)} ({aim})"
            dress(panel, side, label, scale_of(values[index]))
        if len(objectives) == 2:
            where = "post" if objectives[0].sign > 0 else "pre"
            panel.plot(
                values[0][rows],
                values[1][rows],
                drawstyle=f"steps-{where}",
                color=AMBER,
                linewidth=1,
            )
    yield plot

    rows = rows[results.shown[rows]]
    if len(rows):
        some = rows[np.unique(np.linspace(0, len(rows) - 1, _MOST_ROWS).round().astype(int))]
        total = results.on_front.sum()
        texts = [objective.text for objective in objectives]
        axes = [axis for axis in results.axes if axis.name not in texts][:_MOST_PARAMETERS]
        yield Table(
            "The front" if len(some) == total else f"{len(some)} of the front's {total:,} designs",
            ["Trial", *texts, *(axis.name for axis in axes)],
            [
                [
                    Cell(str(results.ids[row]), "trial"),
                    *(show(float(column[row])) for column in values),
                    *(axis.text(results.trials[row].parameters[axis.name]) for axis in axes),
                ]
                for row in some
            ],
        )
