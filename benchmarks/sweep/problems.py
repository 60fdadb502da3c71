"""The study of a heat sink, and earlier results for it."""

import csv
import random

from benchmarks.sweep import models

RANGES = {
    "height": (0.01, 0.06),
    "length": (0.04, 0.2),
    "fin": (5e-4, 3e-3),
    "gap": (1e-3, 8e-3),
    "base": (2e-3, 0.012),
    "speed": (0.5, 6),
}
SINK = {
    "name": "sink",
    "seed": 1,
    "parameters": {name: {"low": low, "high": high} for name, (low, high) in RANGES.items()},
}
SPECS = {"require": ["resistance <= 0.45", "drop <= 30"], "minimize": ["mass"]}
FRONT = {"require": ["drop <= 30"], "minimize": ["mass", "resistance"]}
MAP = {"map": "resistance <= 0.45 and drop <= 30"}


def function(name, **constants):
    """The [simulator] table for a function of models.py."""
    return {"kind": "python", "file": models.__file__, "function": name, "constants": constants}


def results(count):
    """A header, and rows of random designs with their metrics."""
    rng = random.Random(count)
    points = ({name: rng.uniform(*ends) for name, ends in RANGES.items()} for _ in range(count))
    rows = [point | models.heat_sink(**point) for point in points]
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def write_results(folder, count):
    with (folder / "results.csv").open("w", newline="") as file:
        csv.writer(file).writerows(results(count))
    return "results.csv"
