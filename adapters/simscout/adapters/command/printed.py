"""Metrics in a program's output: `name = value` lines and JSON objects."""

import json
import re

from simscout.adapters.values import read_value
from simscout.problem.flattening import flatten
from simscout.problem.trial import Value
from simscout.problem.units import read_float

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_NAME = r"[^\W\d][\w.]*(?:\([\w.,]*\))?"
_START = re.compile(rf"\s*{_NAME}\s*=(?!=)")
_ASSIGNMENT = re.compile(rf"(?<![^\s,;])({_NAME})\s*=(?!=)")
_OBJECT = re.compile(r'^[ \t]*(?=\{\s*")', re.MULTILINE)
_QUOTED = re.compile(rf"""\s*({_NAME})\s*=\s*(?:"([^"]*)"|'([^']*)')\s*""")
# A unit or a remark may follow a number. More digits may not: "1 234" and "1 2 3" are no scalars.
_REMARK = re.compile(r"[^\d\s,.+*/×x-]|x\w|/[^\W\d]|\+/?-|1/[^\W\d]")


def read_printed(text: str) -> dict[str, Value | None]:
    """Where a name comes twice, as in a solver's progress lines, the last value counts."""
    text = _COLOUR.sub("", text)
    metrics: dict[str, Value | None] = {}
    position = 0
    for start in _OBJECT.finditer(text):
        if start.end() >= position:
            found, length = _read_object(text, start.end())
            metrics |= _assignments(text[position : start.start()]) | found
            position = start.end() + length
    return metrics | _assignments(text[position:])


def _read_object(text: str, start: int) -> tuple[dict[str, Value | None], int]:
    """The metrics of the JSON object at `start`, or none if it is broken, and its length."""
    # A decoding error counts all the lines before it, so give the decoder little at first.
    size = 1000
    while True:
        part = text[start : max(text.find("\n", start + size), 0) or None]
        try:
            decoded, length = json.JSONDecoder().raw_decode(part)
            # A shell script that writes JSON quotes its numbers.
            found = flatten(decoded, skip_others=True).items()
            return {n: read_value(x) if isinstance(x, str) else x for n, x in found}, length
        except json.JSONDecodeError as error:
            if error.pos < len(part) or start + len(part) == len(text):
                return {}, error.pos
        except (ValueError, RecursionError):
            return {}, len(part)
        size *= 8


def _assignments(text: str) -> dict[str, Value | None]:
    metrics: dict[str, Value | None] = {}
    for line in text.splitlines():
        if not _START.match(line):
            continue
        if quoted := _QUOTED.fullmatch(line):
            metrics[quoted[1]] = quoted[2] or quoted[3] or ""
            continue
        _, *parts = _ASSIGNMENT.split(line)
        for name, written in zip(parts[::2], parts[1::2], strict=True):
            metrics[name] = _value(written.strip().rstrip(",;"))
    return metrics


def _value(written: str) -> Value | None:
    first, *rest = written.split(maxsplit=1) or [""]
    if rest and read_float(first) is not None and _REMARK.match(rest[0]):
        return read_value(first)
    return read_value(written)
