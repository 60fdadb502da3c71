"""The operating map: regions, boundary, uncertainty and the points simulated."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, to_rgb

from simscout.problem.errors import SimscoutError
from simscout.problem.space import Choice
from simscout.problem.trial import Value
from simscout.problem.units import show
from simscout.problem.wording import plural
from simscout.server.report.axes import Axis, Floats, clipped
from simscout.server.report.blocks import Block
from simscout.server.report.palette import INK, groups
from simscout.server.report.plot import Plot
from simscout.server.report.results import Mask, Results
from simscout.server.report.slices import Forecaster, Slices, choose_slices, scalars_of
from simscout.server.report.views.progress import class_counts

_PIXELS = 120
_PIXELS_IN_A_SLICE = 72


def operating_map(name: str, results: Results, forecast: Forecaster) -> Iterator[Block]:
    if len(results.classes) == 1:
        yield "Only one class has been seen, so no boundary is known."
    if results.classes and scalars_of(results.problem):
        try:
            yield map_plot(name, results, forecast)[0]
        except SimscoutError as error:
            yield f"The map could not be drawn. {error}"


def map_plot(name: str, results: Results, forecast: Forecaster) -> tuple[Plot, float | None]:
    """With the estimated error. A space of bits alone has no plane to draw."""
    problem = results.problem
    slices = choose_slices(problem, [t for t in results.trials if t.label is not None], forecast)
    if slices is None:
        return class_counts(results), forecast([]).error
    pixels = _PIXELS_IN_A_SLICE if slices.cut else _PIXELS
    xs = Axis(slices.across).samples(pixels if slices.up else 600)
    ys: list[Value] = Axis(slices.up).samples(pixels) if slices.up else [0]
    points = [
        plane | {slices.across.name: x} | ({slices.up.name: y} if slices.up else {})
        for plane in slices.planes
        for y in ys
        for x in xs
    ]
    found = forecast(points)
    # A live study may have met another class since its trials were read.
    chances = np.array(
        [[p.probabilities.get(label, 0.0) for label in results.classes] for p in found.predictions]
    )
    chances[[not problem.allows(point) for point in points]] = np.nan
    grids = chances.reshape(len(slices.planes), len(ys), len(xs), -1)

    legend = groups(results, with_failed=True)
    colours = [group.colour for group in legend[: len(results.classes)]]
    error = "" if found.error is None else f", estimated error {found.error:.1%}"
    plot = Plot(
        "map",
        f"{clipped(name, 40)}: {plural(len(results.trials), 'trial')}{error}",
        "Markers are simulations, and regions are predicted."
        + " Each trial is drawn on the slice nearest to it." * bool(slices.planes[0]),
        legend,
        panels=len(slices.planes) * (2 if slices.up else 1),
        columns=2 if slices.up else 1,
        height=3.3 if slices.up else 2.4,
        right=0.85 if slices.up else 0.3,
        above=0.35,
    )
    for index, (plane, grid) in enumerate(zip(slices.planes, grids, strict=True)):
        near = results.shown & _is_nearest(results, slices, index)
        across = Axis(slices.across)
        at_x = results.positions[results.axes.index(across)]
        if slices.up:
            panels, up = plot.panels[2 * index : 2 * index + 2], Axis(slices.up)
            at_y = results.positions[results.axes.index(up)]
            _draw_plane(panels, (across, up), (xs, ys), grid, colours)
            size = 2.5 if near.sum() < 300 else 0.8
            panels[1].plot(at_x[near], at_y[near], ".", color=INK, markersize=size, rasterized=True)
        else:
            panels, at_y = plot.panels, np.full(len(at_x), 0.5)
            shares = np.nan_to_num(grid[0].T)
            panels[0].stackplot(across.positions(xs), shares, colors=colours, alpha=0.3, step="mid")
            panels[0].set(ylim=(0, 1), ylabel="chance of each class")
            across.dress(panels[0], "x")
        plot.dots(panels[0], results, at_x, at_y, near)
        at = ", ".join(f"{key} = {show(x, 3)}" for key, x in plane.items())
        panels[0].set_title(clipped(f"At {at}" if at else problem.table["map"], 62))
    return plot, found.error


def _draw_plane(
    panels: Sequence[Axes],
    axes: tuple[Axis, Axis],
    samples: tuple[list[Value], list[Value]],
    grid: Floats,
    colours: Sequence[str],
) -> None:
    regions, doubt = panels
    xs, ys = (axis.positions(values) for axis, values in zip(axes, samples, strict=True))
    top, count = grid.max(axis=-1), grid.shape[-1]
    pale = ListedColormap([0.7 + 0.3 * np.array(to_rgb(colour)) for colour in colours])
    winners = np.ma.masked_where(np.isnan(top), grid.argmax(axis=-1))
    regions.pcolormesh(xs, ys, winners, cmap=pale, vmin=-0.5, vmax=count - 0.5, rasterized=True)
    shade = doubt.pcolormesh(xs, ys, 1 - top, cmap="Purples", vmin=0, vmax=0.5, rasterized=True)
    doubt.set_title("Uncertainty")
    bar = doubt.inset_axes((1.03, 0, 0.03, 1))
    doubt.figure.colorbar(shade, cax=bar, label="chance that the class is wrong")
    is_smooth = not any(isinstance(axis.parameter, Choice) for axis in axes)
    for index in range(count if count > 1 and is_smooth and min(len(xs), len(ys)) > 1 else 0):
        lead = grid[..., index] - np.delete(grid, index, axis=-1).max(axis=-1)
        if (lead > 0).any() and (lead < 0).any():
            regions.contour(xs, ys, lead, levels=[0], colors=INK, linewidths=1.1)
    for panel in panels:
        panel.grid(False)
        for axis, side in zip(axes, "xy", strict=True):
            axis.dress(panel, side)


def _is_nearest(results: Results, slices: Slices, index: int) -> Mask:
    """Whether each trial lies nearer to this slice than to the others."""
    if slices.cut is None:
        return np.ones(len(results.trials), bool)
    cut = Axis(slices.cut)
    trials = cut.scale.shares(results.positions[results.axes.index(cut)])
    planes = cut.scale.shares(cut.positions([plane[cut.name] for plane in slices.planes]))
    return np.asarray(np.abs(trials[:, None] - planes).argmin(axis=1) == index)
