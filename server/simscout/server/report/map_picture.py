"""The picture that a run of a map leaves."""

from collections.abc import Sequence
from pathlib import Path

from simscout.problem.problem import Problem
from simscout.problem.trial import Trial
from simscout.server.report.plot import styled
from simscout.server.report.results import Results
from simscout.server.report.slices import Forecaster
from simscout.server.report.views.operating_map import map_plot


def draw_map(
    name: str, problem: Problem, trials: Sequence[Trial], forecast: Forecaster, path: Path
) -> float | None:
    """Write the report's map as a PNG file, and give its estimated error."""
    with styled():
        plot, error = map_plot(name, Results(problem, trials), forecast)
        path.write_bytes(plot.save("png"))
    return error
