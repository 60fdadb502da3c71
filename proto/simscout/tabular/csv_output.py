"""Writing CSV that a spreadsheet opens as data."""

import csv
import json
import re
import sys
from collections.abc import Iterable

from simscout.problem.trial import Value

_FORMULA = re.compile(r'[\s"]*[=+\-@]|\t')
_BREAK = re.compile(r"(?<=[;\n])")
"""Where a spreadsheet that expects semicolons would start another cell."""
_NUMBER = re.compile(r"\s*[+-][\d.,]+([eE][+-]?\d+|[^\W\d]{1,3})?\s*")


def print_rows(rows: Iterable[Iterable[Value | None]]) -> None:
    csv.writer(sys.stdout, lineterminator="\n").writerows(map(_cell, row) for row in rows)


def _cell(value: Value | None) -> Value | None:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return json.dumps(value, separators=(",", ":"))
    if isinstance(value, str):
        value = value.replace("\r", " ")  # csv quotes only the line end that it writes itself
        return "".join(map(_as_text, _BREAK.split(value)))
    return value


def _as_text(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
