"""OOMMF's data tables."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from simscout.adapters.final_row import Cell, TableError
from simscout.problem.units import read_float

_WORD = re.compile(r'\{([^{}]*)\}|"([^"]*)"|((?:\\.|\S)+)')
_HEADING = re.compile(r"#\s*(table\s*start|table\s*end|columns\s*:)(.*)", re.IGNORECASE)


def read_last_row(path: Path) -> list[Cell]:
    """The last row of the file's last table, which must be complete."""
    columns: list[str] = []
    row = ""
    ended = False
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for line in _joined(file):
            if heading := _HEADING.match(line):
                ended = heading[1].lower().endswith("end")
                if not ended:
                    columns, row = _words(heading[2]), ""
            elif line and not line.startswith("#"):
                row, ended = line, False
    if not columns or not row:
        raise TableError(f"{path.name} has no {'rows' if columns else 'column names'}")
    cells = _words(row)
    if not ended or len(cells) != len(columns):
        lack = f"{len(cells)} of {len(columns)} values" if ended else 'no "Table End" after it'
        raise TableError(f"{path.name} is cut short: its last row has {lack}")
    return [
        Cell(_names(column), _number(cell, path))
        for column, cell in zip(columns, cells, strict=True)
    ]


def _joined(lines: Iterable[str]) -> Iterator[str]:
    """Lines, where a backslash at the end of one continues it."""
    start = ""
    for line in map(str.strip, lines):
        if start:
            line = f"{start} {line.removeprefix('#')}"
        start = line[:-1] if line.endswith("\\") else ""
        if not start:
            yield line


def _words(text: str) -> list[str]:
    return [
        braced or quoted or re.sub(r"\\(.)", r"\1", bare)
        for braced, quoted, bare in _WORD.findall(text)
    ]


def _names(column: str) -> tuple[str, ...]:
    """ "Oxs_Demag:far:Energy" also goes by "Demag:far:Energy", "far:Energy" and "Energy"."""
    parts = column.split(":", 2)
    endings = (":".join(parts[start:]) for start in range(1, len(parts)) if parts[start])
    return (column, column.removeprefix("Oxs_"), *endings)


def _number(cell: str, path: Path) -> float | None:
    value = read_float(cell)
    if cell and value is None:
        raise TableError(f'{path.name} has "{cell[:40]}" where a number should be')
    return value
