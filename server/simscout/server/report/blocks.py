"""What a view is made of: paragraphs, tables, listings and plots.

All text is plain, and the page escapes it. One plot serves the page, the PNG file and the SVG file.
"""

import contextlib
import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from simscout.problem.wording import plural
from simscout.server.report.axes import CHARACTER_WIDTH, SLANTED, Floats, clipped, shortened
from simscout.server.report.palette import BLUE, FAINT, GREY, GRID, RED, TEXT, Group
from simscout.server.report.results import Mask, Results

WIDTH = 11.0
"""In inches, as are all margins. They are fixed, since a layout engine draws everything twice."""

_MAX_IN_LEGEND = 40
_MARK_RESOLUTION = 4000
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # users' names are text, even with dollar signs in them
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.color": TEXT,
    "axes.labelcolor": TEXT,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": GRID,
    "grid.linewidth": 0.5,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": FAINT,
    "ytick.labelcolor": FAINT,
    "svg.fonttype": "none",
    "svg.hashsalt": "simscout",
}
_SHADES = LinearSegmentedColormap.from_list("", [RED, "#f3f5f8", BLUE])
_WIDEST_CELL = 2.0


@contextlib.contextmanager
def styled() -> Iterator[None]:
    """Make and save plots inside this, in one thread at a time: the settings are global."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a browser has other fonts
        yield


class Plot:
    def __init__(
        self,
        name: str,
        title: str,
        caption: str,
        legend: Sequence[Group] = (),
        *,
        note: str = "",
        panels: int = 1,
        columns: int = 1,
        height: float = 2.4,
        left: float = 0.85,
        right: float = 0.3,
        above: float = 0.15,
        below: float = 0.55,
    ) -> None:
        """`name` is its file's stem. `height`, `above` and `below` hold for each row of panels.

        The caption stands on the page, and the `note` in the picture itself.
        """
        self.name, self.title, self._caption = name, title, caption
        self._undrawn: set[int] = set()
        self._legend = legend
        self._marks: list[tuple[Axes, list[int], Floats]] = []
        if len(legend) > _MAX_IN_LEGEND:  # failures come last, and keep their entry
            rest = Group(f"and {len(legend) - _MAX_IN_LEGEND + 1:,} more classes", "none")
            legend = [*legend[: _MAX_IN_LEGEND - 3], rest, *legend[-2:]]
        labels = shortened([group.label for group in legend], 30)
        across = int(WIDTH / (0.6 + CHARACTER_WIDTH * max(map(len, labels), default=0)))
        head = 0.42 + 0.24 * -(-len(labels) // across)
        note_top, lines = head, textwrap.wrap(note, 150)
        head += 0.17 * len(lines)
        columns = min(columns, panels)
        pitch = above + height + below
        tall = head + pitch * -(-panels // columns)
        self.figure = Figure(figsize=(WIDTH, tall))
        self.figure.text(0.01, 1 - 0.26 / tall, clipped(title, 115), size=10.5, weight="bold")
        if lines:
            self.figure.text(0.01, 1 - note_top / tall, "\n".join(lines), va="top", color=FAINT)
        if labels:
            self.figure.legend(
                [
                    Line2D([], [], **_marker_style(group, 4.1 if group.size > 2 else 5.5))
                    for group in legend
                ],
                labels,
                loc="upper left",
                bbox_to_anchor=(0.01, 1 - 0.38 / tall),
                ncols=across,
                frameon=False,
                borderpad=0,
                borderaxespad=0,
                handletextpad=0.4,
            )
        stride = (WIDTH - right) / columns
        self.panels = [
            self.figure.add_axes(
                (
                    (index % columns * stride + left) / WIDTH,
                    1 - (head + index // columns * pitch + above + height) / tall,
                    (stride - left) / WIDTH,
                    height / tall,
                )
            )
            for index in range(panels)
        ]

    @property
    def caption(self) -> str:
        count = plural(len(self._undrawn), "measured trial")
        missing = f" Where a value is missing there is no dot, which affects {count}."
        return (self._caption + missing * bool(self._undrawn)).strip()

    def dots(
        self, panel: Axes, results: Results, xs: Floats, ys: Floats, rows: Mask | None = None
    ) -> None:
        """A dot for each shown trial, or each of `rows`, as the legend has it."""
        is_known = np.isfinite(xs) & np.isfinite(ys)
        wanted = results.measured if rows is None else results.measured & rows
        self._undrawn.update(results.ids[wanted & ~is_known].tolist())
        rows = (results.shown if rows is None else rows) & is_known
        count = int(rows.sum())
        for group in self._legend:
            if group.marker and (own := rows & group.rows).any():
                panel.plot(
                    xs[own],
                    ys[own],
                    **_marker_style(group, 5.5 if count < 300 or group.size > 2 else 3.8),
                    clip_on=False,
                    zorder=5 if group.size > 2 else 3,
                    rasterized=bool(own.sum() > 300),
                )
        self.mark(panel, results.ids[rows].tolist(), np.c_[xs[rows], ys[rows]][:, None])

    def mark(self, panel: Axes, trials: list[int], places: Floats) -> None:
        """Note where trials stand, for the page to point at. Each has one or more (x, y)."""
        if trials:
            self._marks.append((panel, trials, places))

    def save(self, kind: str) -> bytes:
        """As "png" or "svg"."""
        file = io.BytesIO()
        undated = {"Date": None} if kind == "svg" else None
        self.figure.savefig(file, format=kind, dpi=150, metadata=undated)
        return file.getvalue()

    def marks(self) -> dict[str, Any]:
        """Once saved: the picture's size on a fine grid, and `[trial, x, y, ...]` for each mark."""
        width, height = self.figure.bbox.size
        marks = []
        for panel, trials, places in self._marks:
            pixels = panel.transData.transform(places.reshape(-1, 2)) * (1, -1) + (0, height)
            grid = np.rint(pixels * _MARK_RESOLUTION / width).astype(int).reshape(len(trials), -1)
            marks += np.c_[trials, grid].tolist()
        return {
            "width": _MARK_RESOLUTION,
            "height": round(_MARK_RESOLUTION * height / width),
            "marks": marks,
        }


def margin_for(labels: Sequence[str]) -> float:
    return 0.3 + CHARACTER_WIDTH * max(map(len, labels))


def _marker_style(group: Group, size: float) -> dict[str, Any]:
    return {
        "color": group.colour,
        "linestyle": "" if group.marker else "-",
        "marker": group.marker,
        "markersize": size * group.size,
        "markeredgecolor": TEXT if group.size > 2 else "white",
        "markeredgewidth": 0.6 if size > 4 else 0.25,
    }


def heatmap(
    name: str,
    title: str,
    caption: str,
    labels: tuple[Sequence[str], Sequence[str]],
    shades: Floats,
    texts: Sequence[Sequence[str]],
) -> Plot:
    """`labels` are the rows' and the columns'. Shades run from -1 to 1, and NaN is blank."""
    rows, columns = (shortened(side, 36) for side in labels)
    left = margin_for(rows)
    cell = min((WIDTH - left - 0.3) / len(columns), _WIDEST_CELL)
    longest = CHARACTER_WIDTH * max(map(len, columns))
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
            colour = "white" if abs(shade) > 0.65 else TEXT
            size = 9 if cell > 0.55 else 7.5
            panel.text(column, row, text, ha="center", va="center", color=colour, size=size)
    slant = SLANTED if is_slanted else {}
    panel.set_xticks(range(len(columns)), columns, minor=False, **slant)
    panel.set_yticks(range(len(rows)), rows)
    panel.invert_yaxis()
    panel.tick_params(length=0, labelcolor=TEXT)
    panel.spines[:].set_visible(False)
    return plot


@dataclass(frozen=True)
class Cell:
    text: str
    kind: Literal[
        "good", "bad", "pill", "worst", "miss", "faint", "low", "trial", "gauge", "bar", "gap"
    ]
    share: float = 0
    """Where a gauge's mark stands or a bar ends, from 0 to 1."""


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    scrolls: bool = False
    """Whether it may be so long that it gets a scroll bar of its own."""
    is_wide: bool = False
    """Whether it takes the page's whole width."""


@dataclass(frozen=True)
class Listing:
    """Fixed-width text that folds away under its title."""

    title: str
    text: str
    badge: str = ""
    is_open: bool = False


Block = str | Table | Listing | Plot


def in_columns(
    title: str, header: list[str], rows: Sequence[Sequence[str | Cell]], columns: int
) -> Table:
    """A long table, set in several columns."""
    depth = math.ceil(len(rows) / columns)
    gap = Cell("", "gap")
    lines = [[cell for row in rows[top::depth] for cell in (gap, *row)][1:] for top in range(depth)]
    return Table(title, (["", *header] * columns)[1:], lines)


def percent(part: float, whole: float) -> str:
    """It reads 0% or 100% only if that is exact."""
    if part in (0, whole):
        return "100%" if part else "0%"
    return "<1%" if part < whole / 100 else ">99%" if part > whole * 0.99 else f"{part / whole:.0%}"


def only_first(shown: int, total: int, nouns: str) -> str:
    """A sentence to follow another, if something is left out."""
    return f" Only the first {shown:,} of {total:,} {nouns} are shown." * (shown < total)
