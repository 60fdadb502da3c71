"""The network found, as a wiring diagram: a rail for each node, and a row for each part."""

from collections.abc import Iterator, Sequence

from simscout.problem.network import Network
from simscout.problem.parts import Part, parse_parts
from simscout.problem.units import show
from simscout.problem.wording import plural
from simscout.server.report.axes import clipped
from simscout.server.report.blocks import Block
from simscout.server.report.palette import BLUE, FAINT, GREY, INK
from simscout.server.report.plot import WIDTH, Plot
from simscout.server.report.results import Results

_GROUND = "0"
_PALE = "#e6f1f8"
_WIDEST_GAP = 2.2


def network(results: Results) -> Iterator[Block]:
    if results.best and results.is_best.any():
        for parameter in results.problem.parameters:
            if isinstance(parameter, Network):
                parts = parse_parts(str(results.best.parameters[parameter.name]))
                yield _diagram(parameter, parts, results.best.id)


def _diagram(network: Network, parts: Sequence[Part], trial: int) -> Plot:
    nodes = _in_order(parts, network.fixed)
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
    for place, node in enumerate(nodes):
        colour = INK if node in network.fixed else GREY
        last = max(row for row, part in enumerate(parts) if node in part.nodes)
        panel.plot([place, place], [-0.7, last], color=colour, linewidth=2.2)
        weight = "bold" if node in network.fixed else "normal"
        panel.text(place, -0.85, clipped(node, 14), ha="center", size=10, weight=weight)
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
        text = clipped(part.type, 16) + ("" if part.value is None else f"  {show(part.value)}")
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


def _in_order(parts: Sequence[Part], fixed: Sequence[str]) -> list[str]:
    """Outward from the first fixed terminal. The others come last, and ground last of all."""
    nodes = [next((node for node in fixed if node != _GROUND), _GROUND)]
    for node in nodes:
        near = (other for part in parts if node in part.nodes for other in part.nodes)
        nodes += [other for other in dict.fromkeys(near) if other not in nodes]
    return sorted(nodes, key=lambda node: (node == _GROUND, node in fixed and node != nodes[0]))
