"""A study's summary and single plots, in the forms that Jupyter displays."""

import os
from pathlib import Path

from simscout.problem.errors import SpecError, choices
from simscout.server.report.blocks import Plot, styled
from simscout.server.report.page import summary_fragment
from simscout.server.report.report import Source, make_report


class Picture:
    """One plot of the report. `figure` is its Matplotlib figure."""

    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        self.figure, self.caption = plot.figure, plot.caption

    def save(self, path: str | os.PathLike[str]) -> None:
        """In the format that the name's ending gives, such as .png, .svg or .pdf."""
        Path(path).write_bytes(self._drawn(Path(path).suffix[1:].lower() or "png"))

    def __repr__(self) -> str:
        return f"<Picture: {self._plot.title}>"

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self._drawn("png"), {"width": round(90 * self.figure.get_figwidth())}

    def _drawn(self, kind: str) -> bytes:
        with styled():
            return self._plot.save(kind)


def picture(study: Source, name: str) -> Picture:
    with styled():
        plots = {plot.name: plot for plot in make_report(study, until_plot=name).plots}
    if not plots:
        raise SpecError("plot: the study has nothing to draw yet. Run it first.")
    if name not in plots:
        raise SpecError(f'plot: this study has no "{name}". {choices(name, plots, "It has")}')
    return Picture(plots[name])


def summary(study: Source) -> str:
    with styled():
        return summary_fragment(make_report(study, until_plot="progress"))
