"""A row of units under a table's header."""

import itertools

from simscout.problem.header_units import read_unit, split_header
from simscout.problem.sheet import Sheet, starts_as_number


def with_units(sheet: Sheet) -> Sheet:
    """With such a row moved into the header, as in `bw (MHz)`."""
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
