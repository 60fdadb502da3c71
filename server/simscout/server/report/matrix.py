"""A table of shaded cells, as a plot."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from simscout.server.report.axes import Floats, clipped
from simscout.server.report.palette import BLUE, INK, RED
from simscout.server.report.plot import LETTER, WIDTH, Plot, margin_for

_SHADES = LinearSegmentedColormap.from_list("", [RED, "#f3f5f8", BLUE])
_WIDEST_CELL = 2.0


def matrix(
    name: str,
    title: str,
    caption: str,
    labels: tuple[Sequence[str], Sequence[str]],
    shades: Floats,
    texts: Sequence[Sequence[str]],
) -> Plot:
    """`labels` are the rows' and the columns'. Shades run from -1 to 1, and NaN is blank."""
    rows, columns = ([clipped(label, 32) for label in side] for side in labels)
    left = margin_for(rows)
    cell = min((WIDTH - left - 0.3) / len(columns), _WIDEST_CELL)
    longest = LETTER * max(map(len, columns))
    is_slanted = longest > cell
    plot = Plot(
        name,
        title,
        caption,
        height=0.36 * len(rows),
        left=left,
        right=WIDTH - left - cell * len(columns),
        above=0.05,
        below=0.35 + 0.6 * longest * is_slanted,
    )
    [panel] = plot.panels
    panel.grid(False)
    edges = [np.arange(len(side) + 1) - 0.5 for side in (columns, rows)]
    panel.pcolormesh(
        *edges, shades, cmap=_SHADES, vmin=-1, vmax=1, edgecolors="white", linewidth=1.5
    )
    for (row, column), shade in np.ndenumerate(shades):
        if text := texts[row][column]:
            colour = "white" if abs(shade) > 0.65 else INK
            size = 9 if cell > 0.55 else 7.5
            panel.text(column, row, text, ha="center", va="center", color=colour, size=size)
    slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if is_slanted else {}
    panel.set_xticks(range(len(columns)), columns, minor=False, **slant)
    panel.set_yticks(range(len(rows)), rows)
    panel.invert_yaxis()
    panel.tick_params(length=0, labelcolor=INK)
    panel.spines[:].set_visible(False)
    return plot
