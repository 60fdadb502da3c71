"""Runs examples/sky130 without the models that a design does not use, which are slow to parse."""

import re
import shutil
import threading
from dataclasses import replace
from functools import cache
from pathlib import Path

from simscout.adapters.registry import open_simulator
from simscout.adapters.simulator import Measurement, Simulator
from simscout.problem.study_file import StudyFile
from simscout.problem.trial import Point

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "sky130"
MODELS = EXAMPLE / "models"

_TRANSISTOR = re.compile(r"^\.subckt +sky130_fd_pr__[np]fet_01v8 .*?^\.ends.*?\n", re.M | re.S)
_CARD_START = re.compile(r"^(?=\.)", re.M)
_BIN_EDGE = re.compile(r"\b([wl]m(?:in|ax)) = (\S+)")
_EDGE_TOLERANCE = 0.01
"""In micrometres. It is wider than ngspice's, so that ngspice still chooses between neighbours."""


def trim_models(folder: Path, design: Point) -> None:
    """Write a library to `folder` that has only the bins of this design's transistors."""
    if not folder.exists():
        folder.mkdir()
        for path in MODELS.iterdir():
            is_device = path.name.startswith("models_") and path.stem != "models_global"
            (folder / path.name).write_bytes(b"" if is_device else path.read_bytes())
    sizes = {
        "n": [(design["w_pair"], design["l_pair"]), (design["xm5_w"], 1), (2, 1)],
        "p": [(design["w_load"], design["l_load"])],
    }
    kept = [
        card
        for kind, card, edges in _cards()
        if not edges or any(_holds(edges, *size) for size in sizes[kind])
    ]
    (folder / "models_fet.spice").write_text("".join(kept))


class TrimmedSimulator:
    """The adapter refuses files that change, so it is opened anew for each design."""

    def __init__(self, study: StudyFile, folder: Path) -> None:
        shutil.copy(EXAMPLE / study.simulator["file"], folder)
        self._study = replace(study, folder=folder)
        self._design: Point = {}
        self._simulator: Simulator | None = None

    def run(self, inputs: Point, folder: Path, stop: threading.Event, *place) -> Measurement:
        design = {p.name: inputs[p.name] for p in self._study.problem.parameters}
        if design != self._design:
            self.close()
            trim_models(self._study.folder / MODELS.name, design)
            self._design, self._simulator = design, open_simulator(self._study)
        return self._simulator.run(inputs, folder, stop, *place)

    def close(self) -> None:
        if self._simulator:
            self._simulator.close()


@cache
def _cards() -> list[tuple[str, str, dict[str, float]]]:
    """The two transistors' cards, each with "n" or "p" and, for a bin, its edges in micrometres."""
    return [
        (
            "n" if "__nfet" in subcircuit.partition("\n")[0] else "p",
            card,
            {name: 1e6 * float(value) for name, value in _BIN_EDGE.findall(card)},
        )
        for subcircuit in _TRANSISTOR.findall((MODELS / "models_fet.spice").read_text())
        for card in _CARD_START.split(subcircuit)
    ]


def _holds(edges: dict[str, float], width: float, length: float) -> bool:
    return all(
        edges[f"{side}min"] - _EDGE_TOLERANCE <= size <= edges[f"{side}max"] + _EDGE_TOLERANCE
        for side, size in (("w", width), ("l", length))
    )
