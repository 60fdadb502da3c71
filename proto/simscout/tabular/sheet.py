"""A table as text, and finding it in a CSV file, a program's output or a workbook."""

import codecs
import csv
import io
import itertools
import re
import sys
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, CellError

from simscout.problem.errors import SpecError, choices
from simscout.problem.limits import MAX_LIST_NUMBERS
from simscout.problem.units import read_unit, split_header

Row = tuple[int, list[str]]
"""A line number and its cells."""

_HEADERS_TRIED = 200
_LONGEST_CELL = 30 * MAX_LIST_NUMBERS

_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d")
_RULE = re.compile(r"[-=+:`]{2,}")


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: list[Row]
    """The rows under the header that are not empty, each as long as it was written."""
    separator: str
    """Empty in a workbook."""

    def place(self, line: int) -> str:
        return f"{'line' if self.separator else 'row'} {line}"

    def find(self, name: str) -> list[int]:
        """The columns of this name, in any case, and with or without a unit such as (Hz)."""
        for spelling in fold, without_plain_unit, without_unit:
            if found := [i for i, known in enumerate(self.header) if spelling(known) == fold(name)]:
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
        if column := self.annotated(name):
            if "\N{REPLACEMENT CHARACTER}" in column:
                raise SpecError(not_utf8(column))
            raise SpecError(
                f'the column "{column}" has a unit that simscout does not know. Put its values '
                f'in the units of the study, and call it "{name}".'
            )
        known = filter(None, self.header)
        raise SpecError(f'there is no column "{name}". {choices(name, known, "It has")}')

    def annotated(self, name: str) -> str | None:
        """A column that has this name, and then anything in brackets."""
        return next((x for x in self.header if fold(split_header(x)[0]) == fold(name)), None)

    def padded(self, may_be_short: bool = True) -> "Sheet":
        """With each row as long as the header, since editors drop empty cells from its end."""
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


def without_unit(header: str) -> str:
    name, unit = split_header(header)
    return fold(name if read_unit(unit) else header)


def without_plain_unit(header: str) -> str:
    """A unit with a prefix stays, since the bare name would be out by a power of ten."""
    name, text = split_header(header)
    return fold(name if (unit := read_unit(text)) and not unit.power else header)


def starts_as_number(cell: str) -> bool:
    return bool(_NUMBER.match(cell))


def common_ending(cells: Iterable[str]) -> str:
    """The letter or percent sign that follows each of a column's numbers, if it is the same."""
    found = (re.fullmatch(r".*[\d.]\s*([^\W\d]|%)", x) for x in cells if starts_as_number(x))
    first = next(found, None)
    return first[1] if first and all(x and x[1] == first[1] for x in found) else ""


def not_utf8(text: str) -> str:
    return f'"{text}" is not in UTF-8. Save the file as "CSV UTF-8".'


def _sheet_of(rows: Iterable[Row], separator: str) -> Sheet:
    """The first row is the header."""
    rows = iter(rows)
    written = next(rows, (0, []))[1]
    return Sheet(names_in(written, separator), _data_rows(rows, written), separator)


def names_in(cells: list[str], separator: str) -> list[str]:
    """The names in a header, which may be written as a comment."""
    names = [cell.lstrip("#").strip() for cell in cells[separator == " " and "#" in cells[:1] :]]
    while names and not names[-1]:
        names.pop()
    return names


def _data_rows(rows: Iterable[Row], header: list[str]) -> list[Row]:
    """Without empty rows, comments, rules and repeats of the header."""
    return [
        (line, cells)
        for line, cells in rows
        if any(cells) and cells != header and not is_comment(cells) and not is_rule(cells)
    ]


def is_comment(cells: list[str]) -> bool:
    return cells[0][:2] in ("#", "# ", "##")


def is_rule(cells: list[str]) -> bool:
    return all(map(_RULE.fullmatch, filter(None, cells)))


def count_named(sheet: Sheet, names: Collection[str]) -> int:
    known = {*map(fold, sheet.header), *map(without_unit, sheet.header)}
    return len(known.intersection(map(fold, names)))


def _with_unit_row(sheet: Sheet) -> Sheet:
    """With a row of units moved into the header, as in `bw (MHz)`."""
    if len(sheet.rows) < 2:
        return sheet
    units = [cell.strip("()[] ") for cell in sheet.rows[0][1]]
    if not _are_units(units, sheet):
        return sheet
    header = [
        name if not name or text in ("", "-", "1", split_header(name)[1]) else f"{name} ({text})"
        for name, text in zip(
            sheet.header, itertools.chain(units, itertools.repeat("")), strict=False
        )
    ]
    return Sheet(header, sheet.rows[1:], sheet.separator)


def _are_units(texts: list[str], sheet: Sheet) -> bool:
    """None is a number, and one that we know as a unit stands above numbers."""
    if sheet.separator == " " and len(texts) != len(sheet.header):
        return False  # an empty cell leaves no trace, so the others cannot be placed
    known = [index for index, text in enumerate(texts) if text and read_unit(text)]
    if any(starts_as_number(text) and not read_unit(text) for text in texts if text != "1"):
        return False
    if all(texts[index] == "-" for index in known) and set(texts) - {"", "-"}:
        return False  # a design whose metric is missing
    return any(
        starts_as_number(row[i]) for _, row in sheet.rows[1:10] for i in known if i < len(row)
    )


def _find_in_workbook(content: bytes, names: Collection[str], wanted: str | None) -> Sheet:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = [title for title in book.sheet_names if fold(wanted or title) == fold(title)]
        found = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
        grids = {
            title: sheet.to_python(skip_empty_area=False, preserve_errors=True)
            for title, sheet in found.items()
        }
    except CalamineError as error:
        raise SpecError(f"it is no workbook ({error}). Save it again as xlsx or CSV.") from None
    if not grids:
        raise SpecError(f'it has no sheet "{wanted}". {choices(wanted or "", book.sheet_names)}')
    headers = {}
    for title, grid in grids.items():
        tops = [Sheet(list(map(_text, row)), [], "") for row in grid[:_HEADERS_TRIED]]
        scores = [(count_named(top, names), sum(map(bool, top.header))) for top in tops] or [(0, 0)]
        best = max(scores, key=lambda score: (score[0], score[1] > 1))
        headers[title] = best[0], scores.index(best)
    most = max(named for named, _ in headers.values())
    title, *others = (title for title, (named, _) in headers.items() if named == most)
    if most and others:
        raise SpecError(
            f"these sheets all have the columns: {', '.join([title, *others])}. Choose one "
            "with `sheet` in a study file or --sheet in an import, or save it as a file of its own."
        )
    start = headers[title][1]
    rows = enumerate((list(map(_text, row)) for row in grids[title][start:]), start + 1)
    return _sheet_of(rows, "")


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return cell.value if isinstance(cell, CellError) else str(cell).strip()
    text = repr(cell).removesuffix(".0")
    # So that the number 1.234 cannot be taken for typed text, where it may mean 1234.
    return f"{text}0" if text[-4:-3] == "." else text


_WORKBOOKS = ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"
_SEPARATORS = ",;\t| "
_JSON_START = re.compile(r'[\s\[]*\{\s*"[^"]*"\s*:')
_ONLY_NUMBERS = re.compile(r"\s*-?\d[-+.,;|\deE\s]*")


def read_sheet(source: str | Path, names: Collection[str], sheet: str | None = None) -> Sheet:
    """The table that has `names` in a file, or for "-" on standard input."""
    try:
        content = sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()
    except OSError as error:
        raise SpecError(f"cannot read it: {error.strerror}. Check the path.") from None
    if Path(source).suffix.lower() in _WORKBOOKS:
        return _with_unit_row(_find_in_workbook(content, names, sheet))
    if sheet is not None:
        raise SpecError("it is no workbook, and has no sheets. Leave the sheet's name out.")
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    if "\0" in text[:1000]:
        raise SpecError('it is not a CSV in UTF-8. Save it as "CSV UTF-8", or name it .xlsx.')
    if _JSON_START.match(text):
        raise SpecError("it is JSON. Give a CSV or a workbook, as `export` without --json writes.")
    return _with_unit_row(_find_table(text, names))


def _find_table(text: str, names: Collection[str]) -> Sheet:
    lines = io.StringIO(text, newline=None).readlines()
    start, separator = find_header(lines, names)
    return _sheet_of(split_lines(lines[start:], separator, start, strict=True), separator)


def find_header(lines: Iterable[str], names: Collection[str]) -> tuple[int, str]:
    """The index of the line that has the most of `names`, and the separator under which it does.

    Only the likely headers, the lines just under them and the last lines are held in memory.
    """
    words = "|".join(re.escape(re.split(r"[\s_]", name.strip("_ "))[0]) for name in names)
    mentions = re.compile(rf"(?<![^\W_])(?:{words})(?![^\W_])", re.IGNORECASE).search
    starts: list[int] = []
    kept: dict[int, str] = {}
    ending = deque[str](maxlen=20)
    for index, line in enumerate(lines):
        ending.append(line)
        if len(starts) < 10 + _HEADERS_TRIED and not line.isspace():
            # Most lines are rows of numbers.
            is_row = line[0].isdigit() or _ONLY_NUMBERS.fullmatch(line)
            if len(starts) < 10 or (not is_row and mentions(line)):
                starts.append(index)
        if starts and index < starts[-1] + 10:
            kept[index] = line
    if not starts:
        raise SpecError("it is empty. Give a header with the names of the columns, then rows.")
    last_rows = {x: _data_rows(split_lines(ending, x, 0), [])[-1:] for x in _SEPARATORS}

    def score(choice: tuple[int, str]) -> tuple[int, ...]:
        """A title may hold the names too, but only a header is as wide as the rows."""
        start, separator = choice
        top = [kept[index] for index in range(start, start + 10) if index in kept]
        sheet = _sheet_of(split_lines(top, separator, start), separator)
        width = len(sheet.header)
        fitting = [len(row) >= width and not any(row[width:]) for _, row in sheet.rows]
        ends = any(len(row) >= width and not any(row[width:]) for _, row in last_rows[separator])
        named = count_named(sheet, names)
        fits = 2 * sum(fitting) > len(fitting)
        return named, bool(named) or width > 1, ends, fits, separator != " ", width

    return max(itertools.product(starts, _SEPARATORS), key=score)


def split_lines(
    lines: Iterable[str], separator: str, start: int, strict: bool = False
) -> Iterator[Row]:
    """`start` lines came before these."""
    # Programs that align their columns put spaces between a closing quote and the separator.
    padded = re.compile(rf'("(?:[^"]|"")*+")(?: +(?={re.escape(separator)}|$))?')
    if separator != " ":
        lines = (padded.sub(r"\1", line) if '" ' in line else line for line in lines)
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    reader = csv.reader(
        (line.expandtabs(1).strip() for line in lines) if separator == " " else lines,
        delimiter=separator,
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
