"""Draws docs/map.png: examples/magnet-modes through the server, with the fine grid for OOMMF."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.maps.problems import CASES
from benchmarks.runs import EXAMPLES
from simscout.client import connect
from simscout.problem.study_file import read_study
from simscout.server.models.cube import Cube
from simscout.server.report.map_picture import draw_map

_OUTPUTS = (-1, 1), (1, 1), (-1, -1)
"""For each class, the signs of R2 from the two start states."""


def main() -> None:
    file = read_study(EXAMPLES / "magnet-modes/study.toml")
    with tempfile.TemporaryDirectory() as folder, connect(store=Path(folder, "s.db")) as client:
        study = client.study(file)
        for trial in study:
            field, duration = Cube(file.problem).to_row(trial.parameters)
            [label] = CASES[file.name].simulate(np.array([[1 - field, duration]]))
            trial.tell(dict(zip(("differs.r2", "equals.r2"), _OUTPUTS[int(label)], strict=True)))
        path = EXAMPLES.parent / "docs/map.png"
        draw_map(study.name, file.problem, study.trials(), study.forecast, path)


if __name__ == "__main__":
    main()
