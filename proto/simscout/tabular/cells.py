"""A table's cells as values: decimal commas, thousands marks, suffixes, and missing values."""

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeVar

from simscout.problem.errors import SpecError
from simscout.problem.flattening import as_numbers
from simscout.problem.numbers import parse_number, read_float
from simscout.problem.problem import Problem
from simscout.problem.space.parameters import (
    Choice,
    Composite,
    Parameter,
    is_categorical,
    read_value,
)
from simscout.problem.trial import Point, Value
from simscout.problem.units import convert, convert_all
from simscout.tabular.sheet import Sheet, not_utf8

_Read = TypeVar("_Read")

_PLAIN = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]*(?:[eE][+-]?[0-9]{1,2})?)?")
_MARKED = re.compile(r"([+-]?[\d.,]*\d)((?:[eEdD][+-]?\d+)?\s*[^\W\d]*)")
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:([.,])\d{3})(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_SPACED = re.compile(r"[+-]?\d{1,3}(?:[\s'\N{RIGHT SINGLE QUOTATION MARK}]\d{3})+(?:[.,]\d+)?")
_MISSING = re.compile(r"|[-–—?]+|null|n/?a|<na>|n\.a\.|#[¡¿]?[\w/]+[!?]?", re.IGNORECASE)
_LIST = re.compile(r"\[[-+.\deE\snul]+,[-+.,\deE\snul]+\]")
"""A metric that is a list, as an export writes it."""
_UNSET = re.compile(f"{_MISSING.pattern}|nan|none", re.IGNORECASE)
_MISSING_WORD = re.compile("none|missing|failed", re.IGNORECASE)
"""Where text is allowed, these may be classes."""


class Cells:
    """Reads the columns of a sheet whose rows are padded to the header's width."""

    def __init__(
        self,
        sheet: Sheet,
        *,
        is_hand_typed: bool = True,
        powers: Mapping[int, int] | None = None,
        units: Mapping[int, tuple[str, str]] | None = None,
    ) -> None:
        """`is_hand_typed` is false for a program's output, where a point always marks decimals."""
        self.sheet = sheet
        self.powers = powers or {}
        """The power of ten by which a column is multiplied, by the column's index."""
        self.units = units or {}
        """The unit that some columns are in, and the one that they are converted to."""
        self._is_hand_typed = is_hand_typed

    def points(
        self, indices: Mapping[str, int], problem: Problem, *, in_range: bool
    ) -> list[Point]:
        """From a column for each parameter. A cell may be empty where its parameter is inactive."""
        relations, parameters = problem.relations, problem.parameters
        columns = [
            self._parameter(indices[p.name], p, in_range, p.name in relations.conditions)
            if p.name in indices
            else [None] * len(self.sheet.rows)
            for p in parameters
        ]
        names = [parameter.name for parameter in parameters]
        rows: list[Any] = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
        for (line, _), row in zip(
            self.sheet.rows, rows if relations.conditions else (), strict=False
        ):
            row |= {name: relations.resting[name] for name in relations.inactive(row)}
            if None in row.values():
                name = names[list(row.values()).index(None)]
                header = self.sheet.header[self.sheet.index(name)]  # it says if there is none
                raise SpecError(
                    f"{self.sheet.place(line)}, {header}: the cell is empty, although its `when` "
                    "holds in this row. Fill it in, or remove the row."
                )
        return rows

    def _parameter(
        self, index: int, parameter: Parameter, in_range: bool, may_be_empty: bool
    ) -> list[Value | None]:
        def fits(number: str) -> bool:
            try:
                read_value(parameter, number, "")
            except SpecError:
                return False
            return True

        def read(cell: str) -> Value | None:
            if may_be_empty and _UNSET.fullmatch(cell) and not parameter.contains(cell):
                return None
            if not cell:
                raise ValueError("the cell is empty. Fill it in, or remove the row.")
            if isinstance(parameter, Choice) and is_categorical(parameter):
                alike = [level for level in parameter.levels if level.lower() == cell.lower()]
                cell = alike[0] if len(alike) == 1 else cell
            elif not isinstance(parameter, Composite):
                number = self._scaled(self._number(cell, index, fits), cell, index)
                if not math.isfinite(number):
                    raise ValueError(f'"{cell}" is no finite number. Mend it, or remove the row.')
                return read_value(parameter, float(number), "") if in_range else float(number)
            return read_value(parameter, cell, "")

        return self._each(index, read)

    def metric(self, index: int, *, may_be_text: bool = False) -> list[Value | None]:
        def read(cell: str) -> Value | None:
            if _LIST.fullmatch(cell) and (listed := as_numbers(json.loads(cell))):
                factor = 10.0 ** self.powers.get(index, 0)
                listed = tuple([x and x * factor for x in listed])
                return convert_all(listed, *self.units[index]) if index in self.units else listed
            try:
                number = self._number(cell, index)
            except ValueError:
                if cell.lower() in ("true", "false"):
                    return cell.lower() == "true"
                if _MISSING.fullmatch(cell) or (not may_be_text and _MISSING_WORD.fullmatch(cell)):
                    return None
                if may_be_text and not re.fullmatch(r"[\d\s.,+-]+", cell):
                    return cell
                raise
            return self._scaled(number, cell, index) if math.isfinite(number) else None

        return self._each(index, read)

    def _each(self, index: int, read: Callable[[str], _Read]) -> list[_Read]:
        values = []
        for line, cells in self.sheet.rows:
            try:
                # An apostrophe is how a spreadsheet, and our own export, mark text.
                values.append(read(cells[index].removeprefix("'")))
            except (ValueError, SpecError) as error:
                cause = str(error).removeprefix(": ")
                if "\N{REPLACEMENT CHARACTER}" in cells[index]:
                    cause = not_utf8(cells[index])
                place = f"{self.sheet.place(line)}, {self.sheet.header[index]}"
                raise SpecError(f"{place}: {cause}") from None
        return values

    def _scaled(self, number: float, cell: str, index: int) -> float:
        if not (self.powers.get(index) or index in self.units) or not math.isfinite(number):
            return number
        if cell[-1].isalpha():
            raise ValueError(f'"{cell}" has a suffix, and its column a unit. Use one of them.')
        if index in self.units:
            return convert(number, *self.units[index])
        return float(Decimal(repr(number)).scaleb(self.powers[index]))

    def _number(
        self, cell: str, index: int, fits: Callable[[str], bool] = lambda _: True
    ) -> int | float:
        if cell[-4:-3] not in (".", ",") and _PLAIN.fullmatch(text := cell.replace(",", ".")):
            return float(text) if "." in text else int(text)
        text = cell.replace("\N{MINUS SIGN}", "-")
        if _SPACED.fullmatch(text):
            text = re.sub(r"[^\d.,+-]", "", text)
        if match := _MARKED.fullmatch(text):
            digits, ending = match.groups()
            if (ambiguous := _AMBIGUOUS.fullmatch(digits)) and not ending:
                digits = self._disambiguate(digits, ambiguous[1], index, fits)
            elif not ambiguous and (grouped := _GROUPED.fullmatch(digits)):
                digits = digits.replace(grouped[1], "")
            if digits.count(",") + digits.count(".") <= 1:
                text = digits.replace(",", ".") + ending
        number = read_float(text)
        return parse_number(text) if number is None else number

    def _disambiguate(self, digits: str, mark: str, index: int, fits: Callable[[str], bool]) -> str:
        """In 1,234 the mark may set off decimals or thousands. The other cells may tell which."""
        as_decimal, as_whole = digits.replace(mark, "."), digits.replace(mark, "")
        between_semicolons = self.sheet.separator == ";"
        if not self._is_hand_typed and (mark == "." or between_semicolons):
            return as_decimal
        own, everywhere = self._marks[index], self._all_marks
        if mark == "." and not between_semicolons and "," not in everywhere:
            return as_decimal
        if {mark} in (own, everywhere):
            return as_decimal
        if own == everywhere == {".,".replace(mark, "")}:
            return as_whole
        if len(fitting := list(filter(fits, (as_decimal, as_whole)))) == 1:
            return fitting[0]
        raise ValueError(
            f'"{digits}" may mean {as_decimal} or {as_whole}, since its mark may set off decimals '
            f'or thousands. Write "{as_decimal}0" or "{as_whole}".'
        )

    @cached_property
    def _marks(self) -> list[set[str]]:
        """For each column, the marks that can only be decimal."""
        columns = zip(*(cells for _, cells in self.sheet.rows), strict=True)
        return list(map(_decimal_marks, columns))

    @cached_property
    def _all_marks(self) -> set[str]:
        return set().union(*self._marks)


def _decimal_marks(column: Sequence[str]) -> set[str]:
    text = "\n".join(column).replace("\N{MINUS SIGN}", "-")
    return {
        mark
        for mark, other in (".,", ",.")
        if mark in text
        and re.search(
            rf"^(?!{_AMBIGUOUS.pattern}$)"
            rf"[+-]?\d*(?:[{other} ]\d{{3}})*[{mark}]\d+(?:[eE][+-]?\d+)?$",
            text,
            re.MULTILINE,
        )
    }
