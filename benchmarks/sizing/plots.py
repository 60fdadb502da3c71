"""Convergence plots: each method's median score against simulations, a panel for each problem."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from benchmarks.sizing.measures import Comparison, median_score
from benchmarks.sizing.peers import PEERS

_COLUMNS = 4


def draw(method: str, comparisons: Sequence[Comparison], path: Path) -> None:
    colours = {method: "black"} | {name: f"C{index}" for index, name in enumerate(PEERS)}
    rows = math.ceil(len(comparisons) / _COLUMNS)
    figure = Figure(figsize=(3.2 * _COLUMNS, 2.3 * rows + 0.6), layout="constrained")
    for index, comparison in enumerate(comparisons, 1):
        _draw_panel(figure.add_subplot(rows, _COLUMNS, index), method, comparison, colours)
    shown = {method}.union(*(comparison.whole_peers for comparison in comparisons))
    handles = [Line2D([], [], color=c, label=name) for name, c in colours.items() if name in shown]
    figure.legend(handles=handles, loc="outside upper center", ncols=len(handles), frameon=False)
    figure.supxlabel("Simulations. A line begins once most seeds have a feasible design.")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=80)


def _draw_panel(axes: Axes, method: str, comparison: Comparison, colours: dict[str, str]) -> None:
    case = comparison.case
    all_runs = comparison.whole_peers | ({method: comparison.ours} if comparison.ours else {})
    for name, runs in all_runs.items():
        spent = np.arange(1, max(run.budget for run in runs) + 1)
        scores = np.array([case.score_sign * median_score(runs, number) for number in spent])
        axes.step(spent, scores, where="post", color=colours[name])
    low, high = axes.get_ylim()
    if not np.isfinite(axes.dataLim.intervaly).all():
        axes.set_yticks([])
        axes.text(0.5, 0.5, "no median run is feasible", ha="center", transform=axes.transAxes)
    elif not case.reference and axes.dataLim.y0 > 0 and high > 10 * max(low, axes.dataLim.y0):
        axes.set_yscale("log")
    axes.set_xlim(0, max((run.budget for runs in all_runs.values() for run in runs), default=1))
    axes.set_title(case.name + " (set aside)" * case.set_aside, fontsize=10)
    axes.set_ylabel("hypervolume" if case.reference else case.problem.objectives[0].text)
