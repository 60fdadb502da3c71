"""Finding the table in a CSV, a program's output or a workbook: its header, and rows of text."""

import csv
import io
import itertools
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from simscout.problem.errors import SpecError, choices

Row = tuple[int, list[str]]
"""A line number and its cells."""

_WORKBOOKS = ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"
_SEPARATORS = ",;\t| "
_UNIT = re.compile(r"(.+?)\s*[(\[]([^()\[\]]*)[)\]]")
# A unit with a prefix is not here, since its column would be out by a power of ten.
_PLAIN_UNIT = re.compile(r"(?:(?:V|A|W|Hz|s|m|F|H|T|J|K|N|Pa|[Oo]hms?|Ω|dB|deg|°C?|-)/?)*")
_RULE = re.compile(r"[-=+:]{2,}")
_HEADERS_TRIED = 200


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: list[Row]
    """Those under the header that hold something, each as long as it was written."""
    separator: str
    """Empty in a workbook."""

    def place(self, line: int) -> str:
        return f"{'line' if self.separator else 'row'} {line}"

    def find(self, name: str) -> list[int]:
        """The columns of this name, in any case, and with or without a unit such as (Hz)."""
        for names in map(fold, self.header), map(without_unit, self.header):
            if found := [index for index, known in enumerate(names) if known == fold(name)]:
                return found
        return []

    def index(self, name: str) -> int:
        found = self.find(name)
        if len(found) > 1:
            raise SpecError(
                f'there are {len(found)} columns "{name}". Remove or rename all but one.'
            )
        if found:
            return found[0]
        if column := self.scaled(name):
            raise SpecError(
                f'the column "{column}" has a unit that simscout does not convert. Put its values '
                f'in the units of the study, and call it "{name}".'
            )
        known = filter(None, self.header)
        raise SpecError(f'there is no column "{name}". {choices(name, known, "It has")}')

    def scaled(self, name: str) -> str | None:
        """A column that has this name, and then a unit such as (mW)."""
        matches = filter(None, map(_UNIT.fullmatch, self.header))
        return next((match[0] for match in matches if fold(match[1]) == fold(name)), None)

    def even(self, may_be_short: bool = True) -> "Sheet":
        """With each row as long as the header. Editors drop empty cells from the end of a row."""
        width, rows = len(self.header), self.rows.copy()
        for index, (line, cells) in enumerate(rows):
            if len(cells) == width:
                continue
            is_long = any(cells[width:])
            if is_long or (len(cells) < width and (self.separator == " " or not may_be_short)):
                advice = f'Quote cells that hold a "{self.separator}".'
                raise SpecError(
                    f"{self.place(line)} has {len(cells)} cells under a header of {width}. "
                    + (advice if is_long and self.separator else "Give each column one cell.")
                )
            rows[index] = line, (cells + [""] * width)[:width]
        return Sheet(self.header, rows, self.separator)


def fold(name: str) -> str:
    return "_".join(name.lower().split())


def without_unit(name: str) -> str:
    match = _UNIT.fullmatch(name)
    return fold(match[1] if match and _PLAIN_UNIT.fullmatch(match[2]) else name)


def read_sheet(source: str | Path, names: Collection[str], sheet: str | None = None) -> Sheet:
    """The table that has `names` in a file, or for "-" on standard input."""
    try:
        content = sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()
    except OSError as error:
        raise SpecError(f"cannot read it: {error.strerror}. Check the path.") from None
    if Path(source).suffix.lower() in _WORKBOOKS:
        return _find_in_workbook(content, names, sheet)
    if sheet is not None:
        raise SpecError("it is no workbook, and has no sheets. Leave the sheet's name out.")
    if b"\0" in content[:1000]:
        raise SpecError('it is not a CSV in UTF-8. Save it as "CSV UTF-8", or name it .xlsx.')
    return find_table(content.decode("utf-8-sig", errors="replace"), names)


def find_table(text: str, names: Collection[str]) -> Sheet:
    """The header is the line, under whichever separator, that has the most of `names`."""
    lines = io.StringIO(text, newline=None).readlines()
    filled = [index for index, line in enumerate(lines) if not line.isspace()]
    if not filled:
        raise SpecError("it is empty. Give a header with the names of the columns, then rows.")
    words = "|".join(re.escape(re.split(r"[\s_]", name.strip("_ "))[0]) for name in names)
    mentions = re.compile(rf"(?<![^\W_])(?:{words})(?![^\W_])", re.IGNORECASE).search
    # A line that starts with a digit is data, and most lines are.
    likely = (index for index in filled if not lines[index][0].isdigit() and mentions(lines[index]))
    starts = sorted({*filled[:10], *itertools.islice(likely, _HEADERS_TRIED)})
    last_rows = {mark: _data(_split(lines[-20:], mark, 0), [])[-1:] for mark in _SEPARATORS}

    def merit(choice: tuple[int, str]) -> tuple[int, ...]:
        """A title may hold the names too, but only a header is as wide as the rows."""
        start, mark = choice
        sheet = _sheet(_split(lines[start : start + 10], mark, start), mark)
        width = len(sheet.header)
        fitting = [len(row) >= width and not any(row[width:]) for _, row in sheet.rows]
        ends = any(len(row) >= width and not any(row[width:]) for _, row in last_rows[mark])
        named = _named(sheet, names)
        fits = 2 * sum(fitting) > len(fitting)
        return named, bool(named) or width > 1, ends, fits, mark != " ", width

    start, mark = max(itertools.product(starts, _SEPARATORS), key=merit)
    return _sheet(_split(lines[start:], mark, start, strict=True), mark)


def _split(lines: list[str], mark: str, start: int, strict: bool = False) -> Iterator[Row]:
    reader = csv.reader(
        (line.expandtabs(1).strip() for line in lines) if mark == " " else lines,
        delimiter=mark,
        skipinitialspace=True,
        strict=strict,
    )
    line = start + 1
    try:
        for cells in reader:
            yield line, list(map(str.strip, cells))
            line = start + reader.line_num + 1
    except csv.Error:
        if strict:
            raise SpecError(
                f'line {line} has a quote that does not enclose a whole cell. Write "" for a '
                "quote inside a quoted cell."
            ) from None


def _sheet(rows: Iterable[Row], separator: str) -> Sheet:
    """The first row is the header."""
    rows = iter(rows)
    written = next(rows, (0, []))[1]
    header = [
        cell.lstrip("#").strip() for cell in written[separator == " " and "#" in written[:1] :]
    ]
    while header and not header[-1]:
        header.pop()
    return Sheet(header, _data(rows, written), separator)


def _data(rows: Iterable[Row], header: list[str]) -> list[Row]:
    """Less empty rows, comments, rules and repeats of the header."""
    return [
        (line, cells)
        for line, cells in rows
        if any(cells)
        and cells != header
        and cells[0][:2] not in ("#", "# ", "##")
        and not all(map(_RULE.fullmatch, filter(None, cells)))
    ]


def _named(sheet: Sheet, names: Collection[str]) -> int:
    known = {*map(fold, sheet.header), *map(without_unit, sheet.header)}
    return len(known.intersection(map(fold, names)))


def _find_in_workbook(content: bytes, names: Collection[str], wanted: str | None) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = [title for title in book.sheet_names if fold(wanted or title) == fold(title)]
        found = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
        grids = {title: sheet.to_python(skip_empty_area=False) for title, sheet in found.items()}
    except CalamineError as error:
        raise SpecError(f"it is no workbook ({error}). Save it again as xlsx or CSV.") from None
    if not grids:
        raise SpecError(f'it has no sheet "{wanted}". {choices(wanted or "", book.sheet_names)}')
    headers = {}
    for title, grid in grids.items():
        tops = [Sheet(list(map(_text, row)), [], "") for row in grid[:_HEADERS_TRIED]]
        merits = [(_named(top, names), sum(map(bool, top.header))) for top in tops] or [(0, 0)]
        best = max(merits, key=lambda merit: (merit[0], merit[1] > 1))
        headers[title] = best[0], merits.index(best)
    most = max(named for named, _ in headers.values())
    title, *others = (title for title, (named, _) in headers.items() if named == most)
    if most and others:
        raise SpecError(
            f"these sheets all have the columns: {', '.join([title, *others])}. Choose one "
            "(--sheet), or save it as a file of its own."
        )
    start = headers[title][1]
    rows = enumerate((list(map(_text, row)) for row in grids[title][start:]), start + 1)
    return _sheet(rows, "")


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell).strip()
    text = repr(cell).removesuffix(".0")
    # So that the number 1.234 cannot be taken for typed text, where it may mean 1234.
    return f"{text}0" if text[-4:-3] == "." else text
