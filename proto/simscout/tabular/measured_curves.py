"""The `[fit.*]` tables of a study file, with their data files read as imports are."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from simscout.problem.errors import SpecError, choices
from simscout.problem.fits import is_share
from simscout.problem.goals.scope import flat_name
from simscout.problem.numbers import parse_number, read_float
from simscout.problem.tables import Table, is_name, read_table
from simscout.problem.trial import Numbers, Point
from simscout.problem.units import Unit, read_unit, split_header
from simscout.tabular.cells import Cells
from simscout.tabular.column_units import Column, converted
from simscout.tabular.results_file import without_summaries
from simscout.tabular.sheet import Sheet, fold, not_utf8, read_sheet

_SIGNAL_KEYS = "of", "sweep", "analysis", "step", "file", "format"
_NO_READING = 9.9e37, 9.91e37
"""What an instrument writes for an overload and for a missing value, by the SCPI standard."""
_VOLTS_OR_AMPERES = {"v": "V", "i": "A"}
_SPICE_SIGNAL = r"[vi](?:db|[mpri])?\([^()]*\)"


class _FitTable(msgspec.Struct):
    data: Any = None
    column: str | None = None
    against: str = ""
    sigma: Any = None
    sheet: str | None = None
    corner: str = ""
    bench: str = ""
    of: str | int | None = None
    sweep: str | int | None = None
    analysis: str | None = None
    step: int | None = None
    file: str | None = None
    format: str | None = None
    values: list[Any] | None = None
    points: list[Any] = []


@dataclass
class MeasuredCurves:
    """Reads the tables of one study."""

    folder: Path
    corners: Mapping[str, Point]
    benches: Collection[str]
    units: dict[str, str]
    """Those of `[units]`. A fitted metric that has none gains that of its data."""
    is_in_si: bool
    """Whether the simulator is known to give volts, and never millivolts."""
    fits: Table = field(default_factory=dict)
    """As the server takes them."""
    signals: dict[str, Table] = field(default_factory=dict)
    """Where a worker finds each fitted metric, by its name within a corner."""

    def read(self, tables: Mapping[str, Any]) -> None:
        for name, table in _flattened(tables):
            self._read(name, read_table(_FitTable, table, f"fit.{name}"))

    def _read(self, written: str, table: _FitTable) -> None:
        key = f"fit.{written}"
        corner, rest = _take_prefix(written, table.corner, self.corners, f"{key}.corner")
        bench, own = _take_prefix(rest, table.bench, self.benches, f"{key}.bench")
        signal = {name: x for name in _SIGNAL_KEYS if (x := getattr(table, name)) is not None}
        metric = own
        if not all(map(is_name, own.split("."))):  # as in [fit."v(out)"]
            metric, signal = re.sub(r"\W+", "_", own).strip("_"), {"of": own} | signal
        if (table.data is None) == (table.values is None):
            raise SpecError(f'{key}: give either `data = "measured.csv"` or a list of `values`.')
        corner = corner or (next(iter(self.corners)) if len(self.corners) == 1 else "")
        against, unit = self._bare(table.against), ""
        if table.data is None:
            by_corner = {corner: {key: getattr(table, key) for key in ("values", "points")}}
        else:
            try:
                by_corner, unit = self._read_file(table, table.column or own, metric, corner)
            except SpecError as error:
                raise SpecError(f"{key}: {table.data}: {error}") from None
        signal |= {"against": against, "sweep_unit": unit}
        if self.signals.setdefault(flat_name(bench, metric), signal) != signal:
            raise SpecError(f'{key}: another table reads "{metric}" in another way. Rename one.')
        for each, columns in by_corner.items():
            if (name := flat_name(each, flat_name(bench, metric))) in self.fits:
                raise SpecError(f'{key}: another table fits "{name}". Rename one, and give `of`.')
            self.fits[name] = {"against": against, "sigma": table.sigma} | columns

    def _read_file(
        self, table: _FitTable, column: str, metric: str, corner: str
    ) -> tuple[dict[str, Table], str]:
        """Each corner's columns, and the unit of the sweep."""
        names = {"values": column} | ({"points": table.against} if table.against else {})
        if isinstance(table.sigma, str) and not _is_quantity(table.sigma):
            names["sigma"] = table.sigma
        path = self.folder / Path(str(table.data)).expanduser()
        sheet = without_summaries(read_sheet(path, names.values(), table.sheet).padded(), (), [])
        indices = {key: _index(sheet, name) for key, name in names.items()}
        header = sheet.header.copy()
        for key, index in indices.items():
            bare, text = split_header(header[index])
            is_named_in_full = fold(names[key]) == fold(header[index])
            if text and is_named_in_full and not self._unit_in(header[index]):
                header[index] = f"{bare}_{text}"  # as v(a) is, it is taken as written
        sheet = Sheet(header, sheet.rows, sheet.separator)
        units = {"values": self._unit_for(metric, sheet.header[indices["values"]])}
        if units["values"] and metric.lower() not in map(str.lower, self.units):
            self.units[metric] = units["values"]
        if "points" in indices:
            sweep = self._bare(table.against)
            units["points"] = self._unit_for(sweep, sheet.header[indices["points"]])
        is_relative = "sigma" in indices and _is_in_percent(sheet, indices["sigma"])
        if "sigma" in indices:
            if not is_relative and not split_header(header[indices["sigma"]])[1]:
                sheet = _with_unit_of(sheet, indices["sigma"], indices["values"])
            own = sheet.header[indices["sigma"]]
            units["sigma"] = "%" if is_relative else self._unit_for(metric, own)
        cells = converted(sheet, {indices[key]: Column((), unit) for key, unit in units.items()})
        columns = {key: _numbers(cells, index) for key, index in indices.items()}
        if is_relative:
            pairs = zip(columns["sigma"], columns["values"], strict=True)
            columns["sigma"] = tuple([s and y and s * abs(y) / 100 for s, y in pairs])
        rows = self._rows_by_corner(sheet, corner, set(indices.values()))
        return {
            each: {key: [values[row] for row in own] for key, values in columns.items()}
            for each, own in rows.items()
        }, units.get("points", "")

    def _unit_for(self, name: str, header: str) -> str:
        """The unit in which the simulator's values and the column are compared."""
        declared = {known.lower(): unit for known, unit in self.units.items()}.get(name.lower())
        if declared or not split_header(header)[1]:
            return declared or ""
        if not (unit := self._unit_in(header)):
            raise SpecError(
                f'the column "{header}" has a unit that simscout does not know. Declare the '
                f'simulator\'s under [units], or take it as written by its full name: "{header}".'
            )
        if unit.power and not self.is_in_si:
            raise SpecError(
                f'the column "{header}" is in {unit.text}, and the study does not say which unit '
                f'the simulator has for it. Declare that under [units]: {name} = "{unit.base}".'
            )
        return unit.base

    def _unit_in(self, header: str) -> Unit | None:
        """The brackets of SPICE's v(a) and V(s) hold a node, and those of v(mV) a unit."""
        name, text = split_header(header)
        unit = read_unit(text) if text else None
        case = re.IGNORECASE if self.is_in_si else re.NOFLAG
        if unit and re.fullmatch(_SPICE_SIGNAL, header, case):
            return unit if unit.base == _VOLTS_OR_AMPERES[name[0].lower()] else None
        return unit

    def _bare(self, header: str) -> str:
        return split_header(header)[0] if self._unit_in(header) else header

    def _rows_by_corner(self, sheet: Sheet, corner: str, taken: set[int]) -> dict[str, list[int]]:
        """A column called `corner`, or columns for the corners' inputs, may place each row."""
        inputs = dict.fromkeys(name for own in self.corners.values() for name in own)
        found = {x: _index(sheet, x) for x in ["corner", *inputs] if _has_column(sheet, x, taken)}
        if not self.corners or not found:
            return {corner: list(range(len(sheet.rows)))}
        if "corner" in found:
            found = {"corner": found["corner"]}
        typical = {
            index: [x for own in self.corners.values() if isinstance(x := own.get(n), int | float)]
            for n, index in found.items()
        }
        cells = converted(sheet, {index: Column(x) for index, x in typical.items() if x})
        columns = [cells.metric(index, may_be_text=True) for index in found.values()]
        rows: dict[tuple[Any, ...], list[int]] = defaultdict(list)
        for row, place in enumerate(zip(*columns, strict=True)):
            rows[place].append(row)
        by_corner: dict[str, list[int]] = defaultdict(list)
        for place, own_rows in rows.items():
            line = sheet.place(sheet.rows[own_rows[0]][0])
            if None in place:  # as below a merged cell
                name = [*found][place.index(None)]
                raise SpecError(f"{line} has no {name}, so it is for no corner. Fill in each row.")
            fitting = [
                name
                for name, own in self.corners.items()
                if corner in ("", name)
                and all(map(_is_equal, place, map(({"corner": name} | own).get, found)))
            ]
            if len(fitting) == 1:
                by_corner[fitting[0]] += own_rows
            elif not corner:
                values = ", ".join(f"{n} = {x}" for n, x in zip(found, place, strict=True))
                raise SpecError(
                    f"{line} has {values}, which fits {len(fitting) or 'none'} of the corners. "
                    "Give each row exactly one, or set `corner`."
                )
        if not by_corner:
            raise SpecError(f"no row is for the corner {corner}. Check {', '.join(found)}.")
        return {name: sorted(own) for name, own in by_corner.items()}


def _flattened(tables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads [fit.hot.current] as one table inside another."""
    for name, table in tables.items():
        if not isinstance(table, Mapping):
            raise SpecError(f"fit.{name}: give each curve a table of its own, as in [fit.current].")
        if table and all(isinstance(inner, Mapping) for inner in table.values()):
            yield from _flattened(table, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", table


def _take_prefix(name: str, given: str, known: Collection[str], key: str) -> tuple[str, str]:
    spellings = {each.lower(): each for each in known}
    head, dot, rest = name.partition(".")
    if dot and head.lower() in spellings and given.lower() in ("", head.lower()):
        return spellings[head.lower()], rest
    if given and given.lower() not in spellings:
        raise SpecError(f'{key}: the study has no "{given}". {choices(given, known, "It has")}')
    return spellings.get(given.lower(), ""), name


def _index(sheet: Sheet, name: str) -> int:
    """A column may have a unit that only Pint knows."""
    index = sheet.index(name if sheet.find(name) else sheet.annotated(name) or name)
    if "\N{REPLACEMENT CHARACTER}" in sheet.header[index]:
        raise SpecError(not_utf8(sheet.header[index]))
    return index


def _has_column(sheet: Sheet, name: str, taken: set[int]) -> bool:
    """With any unit, since to overlook `Temp (degC)` would give a corner the rows of all."""
    header = sheet.annotated(name)
    is_annotated = header and not re.fullmatch(_SPICE_SIGNAL, header, re.IGNORECASE)
    found = sheet.find(name) or (sheet.find(header) if header and is_annotated else [])
    return bool(set(found) - taken)


def _with_unit_of(sheet: Sheet, index: int, other: int) -> Sheet:
    """A column of deviations that names no unit is in that of its values."""
    header = sheet.header.copy()
    if unit := split_header(header[other])[1]:
        header[index] += f" ({unit})"
    return Sheet(header, sheet.rows, sheet.separator)


def _is_in_percent(sheet: Sheet, index: int) -> bool:
    in_cells = any(cells[index].endswith("%") for _, cells in sheet.rows)
    return in_cells or split_header(sheet.header[index])[1] == "%"


def _is_quantity(text: str) -> bool:
    try:
        return is_share(text) or math.isfinite(parse_number(text))
    except ValueError:
        return False


def _numbers(cells: Cells, index: int) -> Numbers:
    numbers = []
    for (line, row), value in zip(cells.sheet.rows, cells.metric(index), strict=True):
        if isinstance(value, bool | tuple):
            raise SpecError(f'{cells.sheet.place(line)}: "{row[index][:40]}" is not one number.')
        is_read = abs(read_float(row[index].replace(",", ".")) or 0) not in _NO_READING
        numbers.append(float(value) if is_read and isinstance(value, int | float) else None)
    return tuple(numbers)


def _is_equal(cell: object, value: object) -> bool:
    if isinstance(cell, int | float) and isinstance(value, int | float):
        return math.isclose(cell, value, rel_tol=1e-6)
    return str(cell).lower() == str(value).lower()
