"""OOMMF's data tables."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from simscout.adapters.final_row import Cell, TableError
from simscout.problem.units import read_float

_WORD = re.compile(r'\{([^{}]*)\}|"([^"]*)"|((?:\\.|\S)+)')
_HEADING = re.compile(r"#\s*(table\s*start|table\s*end|columns\s*:)(.*)", re.IGNORECASE)


def read_last_row(path: Path) -> list[Cell]:
    names, [row] = read_table(path, keep=1)
    return list(map(Cell, names, row))


def read_table(
    path: Path, keep: int | None = None
) -> tuple[list[tuple[str, ...]], list[list[float | None]]]:
    """The names and the last `keep` rows of the file's last table, which must be complete."""
    columns: list[str] = []
    lines = deque[str](maxlen=keep)
    ended = False
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for line in _joined(file):
            if heading := _HEADING.match(line):
                ended = heading[1].lower().endswith("end")
                if not ended:
                    columns = _words(heading[2])
                    lines.clear()
            elif line and not line.startswith("#"):
                lines.append(line)
                ended = False
    if not columns or not lines:
        raise TableError(f"{path.name} has no {'rows' if columns else 'column names'}")
    if not ended:
        raise TableError(f'{path.name} is cut short: its last row has no "Table End" after it')
    rows = []
    for cells in map(_words, lines):
        if len(cells) != len(columns):
            lack = f"{len(cells)} of {len(columns)} values"
            raise TableError(f"{path.name} is cut short: a row has {lack}")
        rows.append([_number(cell, path) for cell in cells])
    return list(map(_names, columns)), rows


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
