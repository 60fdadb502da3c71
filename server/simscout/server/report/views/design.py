"""The result: the best design with its margins, its network, and the Pareto front."""

import itertools
import math
from collections.abc import Iterator, Sequence

from simscout.problem.numbers import show
from simscout.problem.parts import Part, parse_parts
from simscout.problem.problem import Problem
from simscout.problem.space.network import Network
from simscout.problem.space.parameters import Composite, bound_reached, is_categorical
from simscout.problem.spec_results import SpecResult, Status, spec_results
from simscout.problem.trial import Value
from simscout.problem.wording import (
    NOISE_NOTE,
    confirmation,
    exact,
    objective_values,
    plural,
    runs_left_out,
    spec_figures,
    with_unit,
)
from simscout.server.report.axes import Axis, clipped, format_axis, scale_of, shortened
from simscout.server.report.blocks import WIDTH, Block, Cell, Plot, Table, in_columns, only_first
from simscout.server.report.palette import AMBER, BLUE, FAINT, GREY, TEXT, groups
from simscout.server.report.results import Results

_MAX_METRICS = 48
_ROWS_IN_A_COLUMN = 7
_MAX_OBJECTIVES = 4
_MAX_FRONT_PARAMETERS = 30
_GROUND = "0"
_PALE = "#e6f1f8"
_WIDEST_GAP = 2.2
STATUS_CELLS = {
    Status.MISSED: Cell("missed", "bad"),
    Status.NO_VALUE: Cell("unknown", "bad"),
    Status.NOT_RUN: Cell("not run", "pill"),
    Status.UNCONFIRMED: Cell("unconfirmed", "pill"),
    Status.MET: Cell("met", "good"),
}


def design(results: Results, is_noisy: bool) -> Iterator[Block]:
    problem, best = results.problem, results.best
    if not (best and results.is_best.any()):
        return
    if best.feasible and len(problem.objectives) > 1:
        first = problem.objectives[0].text
        yield f"Trial {best.id} is the end of the front that is best in {first}."
    if best.reason:
        yield f"Trial {best.id}: {best.reason}"
    notes = [confirmation(problem, best)] * best.feasible + [NOISE_NOTE] * is_noisy
    if left_out := runs_left_out(problem, best):
        notes.insert(0, f"For trial {best.id}, {left_out}.")
    if notes:
        yield " ".join(notes)
    goals = [_spec(problem, result) for result in spec_results(problem, best)]
    values = objective_values(problem, best)
    for objective, (text, value) in zip(problem.objectives, values, strict=True):
        aim = Cell("minimise" if objective.sign > 0 else "maximise", "faint")
        goals.append([aim, text, value, ""])
    yield Table("Goal", ["", "", "Value", "Margin"], goals)
    names = [name for name in results.metric_names if name in best.metrics]
    if metrics := [
        [name, with_unit(best.metrics[name], problem.unit_of(name), 5)]
        for name in names[:_MAX_METRICS]
    ]:
        is_whole = len(metrics) == len(names)
        title = "Metrics" if is_whole else f"Metrics: the first {len(metrics)} of {len(names):,}"
        yield in_columns(
            title, ["", "Value"], metrics, min(math.ceil(len(metrics) / _ROWS_IN_A_COLUMN), 3)
        )
    active = problem.relations.without_inactive(best.parameters)
    rows = [_parameter(axis, active.get(axis.name)) for axis in results.axes]
    for name in filter(active.__contains__, problem.relations.formulas):
        rows.append([name, exact(active[name]), "", "", "", Cell("computed", "faint")])
    header = ["", "Value", "", "Range", "", ""]
    yield in_columns("Parameters", header, rows, 1 if len(rows) <= _ROWS_IN_A_COLUMN else 2)


def _spec(problem: Problem, result: SpecResult) -> list[str | Cell]:
    value, margin, corner = spec_figures(problem, result)
    status = STATUS_CELLS[result.status]
    return [status, result.requirement.text, f"{value} {corner}".strip(), margin]


def _parameter(axis: Axis, value: Value | None) -> list[str | Cell]:
    parameter = axis.parameter
    if value is None:
        return [axis.name, "", "", "", "", Cell("inactive", "faint")]
    if isinstance(parameter, Composite) or is_categorical(parameter):
        return [axis.name, axis.text(value), "", "", "", ""]
    low, high = Cell(axis.ends[0], "low"), Cell(axis.ends[1], "faint")
    gauge = Cell("", "gauge", float(axis.scale.shares(axis.positions([value]))[0]))
    side = bound_reached(parameter, value)
    note = Cell(f"at its {side} bound", "faint") if side else ""
    return [axis.name, axis.text(value), low, gauge, high, note]


def front(results: Results) -> Iterator[Block]:
    objectives = results.problem.objectives
    if len(objectives) < 2 or not results.measured.any():
        return
    values = [goal.sign * costs for goal, costs in zip(objectives, results.costs, strict=True)]
    rows = results.front_rows[:: objectives[0].sign]
    pairs = list(itertools.combinations(range(min(len(objectives), _MAX_OBJECTIVES)), 2))
    names = shortened([results.label(objective.text) for objective in objectives], 25)
    caption = (
        "No design that meets every spec beats one on the front in all objectives."
        if len(rows)
        else "There is no front yet: no design meets every spec and has every objective."
    )
    plot = Plot(
        "front",
        "The objectives against each other",
        caption + only_first(_MAX_OBJECTIVES, len(objectives), "objectives"),
        groups(results),
        panels=len(pairs),
        columns=3,
        height=4 if len(pairs) == 1 else 2.7,
    )
    for panel, pair in zip(plot.panels, pairs, strict=True):
        plot.dots(panel, results, values[pair[0]], values[pair[1]])
        for side, index in zip("xy", pair, strict=True):
            aim = "minimise" if objectives[index].sign > 0 else "maximise"
            label = f"{names[index]} ({aim})"
            format_axis(panel, side, label, scale_of(values[index]))
        if len(objectives) == 2:
            steps = "steps-post" if objectives[0].sign > 0 else "steps-pre"
            panel.plot(values[0][rows], values[1][rows], drawstyle=steps, color=AMBER, linewidth=1)
    yield plot

    if len(some := results.listed_front_rows):
        texts = [objective.text for objective in objectives]
        axes = results.axes[:_MAX_FRONT_PARAMETERS]
        yield Table(
            "The front"
            if len(some) == len(rows)
            else f"{len(some)} of the front's {len(rows):,} designs",
            ["Trial", *map(results.label, texts), *(axis.name for axis in axes)],
            [
                [
                    Cell(str(results.ids[row]), "trial"),
                    *(show(float(column[row]), 5) for column in values),
                    *(axis.text(results.trials[row].parameters[axis.name]) for axis in axes),
                ]
                for row in some
            ],
        )
        if omitted := only_first(len(axes), len(results.axes), "parameters"):
            yield f"{omitted.strip()} Click a trial to select it in the table of trials."


def network(results: Results) -> Iterator[Block]:
    if results.best and results.is_best.any():
        for parameter in results.problem.parameters:
            if isinstance(parameter, Network):
                parts = parse_parts(str(results.best.parameters[parameter.name]))
                yield _diagram(parameter, parts, results.best.id)


def _diagram(network: Network, parts: Sequence[Part], trial: int) -> Plot:
    nodes = _ordered_nodes(parts, network.fixed)
    parts = sorted(parts, key=lambda part: sorted(map(nodes.index, part.nodes)))
    spare = max(WIDTH - _WIDEST_GAP * len(nodes), 0.4) / 2
    plot = Plot(
        f"network-{network.name}",
        f"{network.name} in trial {trial}: {plural(len(parts), 'part')} on {len(nodes)} nodes",
        "Each upright line is a node, and the fixed ones are dark. A part joins it only at a dot. "
        "Where a part's terminals differ, they are numbered.",
        height=0.55 * len(parts) + 0.45,
        left=spare,
        right=spare,
        below=0.15,
    )
    [panel] = plot.panels
    for place, (node, label) in enumerate(zip(nodes, shortened(nodes, 14), strict=True)):
        colour = TEXT if node in network.fixed else GREY
        last = max(row for row, part in enumerate(parts) if node in part.nodes)
        panel.plot([place, place], [-0.7, last], color=colour, linewidth=2.2)
        weight = "bold" if node in network.fixed else "normal"
        panel.text(place, -0.85, label, ha="center", size=10, weight=weight)
    for row, part in enumerate(parts):
        places = list(map(nodes.index, part.nodes))
        body = min(places) + 0.5
        span = [min(places), max(*places, body)], [row, row]
        panel.plot(
            *span, color=BLUE, linewidth=1.4 if len(places) < 3 else 19, solid_capstyle="round"
        )
        if len(places) >= 3:  # a wire would seem to short its terminals, so the body spans them
            panel.plot(*span, color=_PALE, linewidth=17, solid_capstyle="round")
        panel.plot(places, [row] * len(places), "o", color=BLUE, markersize=7)
        text = clipped(part.type, 32) + ("" if part.value is None else f"  {exact(part.value)}")
        box = {"boxstyle": "round,pad=0.4", "facecolor": _PALE, "edgecolor": BLUE}
        panel.text(body, row, text, ha="center", va="center", bbox=box if len(places) < 3 else None)
        for place in set(places) if part.type not in network.unordered else ():
            numbers = ",".join(str(n) for n, own in enumerate(places, 1) if own == place)
            panel.annotate(
                numbers,
                (place, row),
                (5, 11 if len(places) > 2 else 5),
                textcoords="offset points",
                color=FAINT,
            )
    panel.set(xlim=(-0.5, len(nodes) - 0.2), ylim=(len(parts) - 0.5, -1.3))
    panel.set_axis_off()
    return plot


def _ordered_nodes(parts: Sequence[Part], fixed: Sequence[str]) -> list[str]:
    """Outward from the first fixed terminal. The others come last, and ground last of all."""
    nodes = [next((node for node in fixed if node != _GROUND), _GROUND)]
    for node in nodes:
        near = (other for part in parts if node in part.nodes for other in part.nodes)
        nodes += [other for other in dict.fromkeys(near) if other not in nodes]
    return sorted(nodes, key=lambda node: (node == _GROUND, node in fixed and node != nodes[0]))
