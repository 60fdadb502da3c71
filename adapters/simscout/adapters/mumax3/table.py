"""mumax3's table.txt."""

import re
from pathlib import Path

from simscout.adapters.final_row import Cell, TableError
from simscout.problem.units import read_float


def read_last_row(path: Path) -> list[Cell]:
    """The last row of numbers. `TablePrint` may put any other line among them."""
    if not path.is_file():
        raise TableError("mumax3 wrote no table. End the script with TableSave().")
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        line = file.readline()
        if not line.startswith("#"):
            raise TableError(f"{path.name} has no header")
        columns = line.strip("# \n").split("\t")
        row: list[float | None] = []
        for line in file:
            cells = line.rstrip().split("\t")
            if len(cells) > 1 and None not in (values := [read_float(cell) for cell in cells]):
                row = values
    if not line.endswith("\n") or 0 < len(row) < len(columns):
        raise TableError(f"{path.name} is cut short: its last row is incomplete")
    if len(row) != len(columns):
        raise TableError(f"{path.name} has no row of {len(columns)} numbers. Add TableSave().")
    return [
        Cell((column, re.sub(r" \(.*\)$", "", column)), value)
        for column, value in zip(columns, row, strict=True)
    ]
