"""The colour and marker of each kind of trial, the same in every plot."""

import colorsys
from dataclasses import dataclass, field

import numpy as np
from matplotlib.colors import to_hex

from simscout.problem.numbers import show
from simscout.problem.trial import SAMPLE
from simscout.server.report.results import Mask, Results

TEXT, FAINT, GRID, GREY = "#1c2530", "#5d6b7a", "#dde3ea", "#a9b4c0"
# The Okabe-Ito palette, which colour-blind readers can tell apart.
BLUE, AMBER, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY = "#56B4E9"
COLOURS = BLUE, AMBER, GREEN, "#CC79A7", SKY, "#332288", "#F0E442", "#882255"
"""For classes. Red means a failure and black no class, so two of Paul Tol's replace them."""
_MARKERS = "os^Dv<>"


@dataclass(frozen=True)
class Group:
    label: str
    colour: str
    marker: str = "o"
    """With "", a line."""
    size: float = 1
    rows: Mask = field(default_factory=lambda: np.zeros(0, bool))


def groups(results: Results, with_failed: bool = False) -> list[Group]:
    """The kinds of trial that the study has, those to draw on top last."""
    problem, measured, feasible = results.problem, results.measured, results.feasible
    if problem.map:
        found = [
            Group(show(label), _class_colour(index), _MARKERS[index % 7], 1.1, rows)
            for index, (label, rows) in enumerate(results.classes.items())
        ]
        unlabelled = np.array([trial.label is None for trial in results.trials], bool)
        found.append(Group("no class", TEXT, "P", 1.3, measured & unlabelled))
    elif problem.only_estimates:
        is_random = np.array([trial.origin == SAMPLE for trial in results.trials], bool)
        found = [
            Group("chosen", SKY, "v", rows=measured & ~is_random),
            Group("random sample", BLUE, rows=measured & is_random),
        ]
    else:
        complete = measured & ~results.incomplete
        good = "meets every spec" if problem.requirements else "measured"
        undecided = complete & results.undecided
        found = [
            Group("misses a spec", GREY, rows=complete & ~feasible & ~undecided),
            Group("no miss, runs left out", SKY, "v", rows=undecided & results.partial),
            Group("unconfirmed", GREEN, "s", rows=undecided & ~results.partial),
            Group(good, BLUE, rows=complete & feasible & ~results.on_front),
            Group("incomplete", "#882255", "P", 1.1, results.incomplete & ~results.on_front),
            Group("on the front", AMBER, "D", 1.1, results.on_front),
        ]
    if with_failed:
        found.append(Group("failed", RED, "X", 1.2, ~measured))
    if results.best and not results.on_front.any():
        label = f"{results.best_title.removesuffix(' design').lower()}: trial {results.best.id}"
        found.append(Group(label, AMBER, "*", 3, results.is_best))
    return [group for group in found if group.rows.any()]


def _class_colour(index: int) -> str:
    """Beyond the palette, hues from green to purple, spaced by the golden ratio."""
    if index < len(COLOURS):
        return COLOURS[index]
    return to_hex(colorsys.hsv_to_rgb(0.2 + 0.65 * (index * 0.618 % 1), 0.7, 0.5 + index % 3 / 6))
