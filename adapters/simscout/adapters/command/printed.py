"""Metrics in a program's output: `name = value` lines and JSON objects."""

import itertools
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from simscout.adapters.command.quantities import Quantity, QuantityReader
from simscout.adapters.processes.output import whole_lines
from simscout.adapters.values import limit_metrics
from simscout.problem.flattening import as_numbers, flatten
from simscout.problem.numbers import read_float
from simscout.problem.trial import Numbers, Value
from simscout.problem.units import is_unit

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_NAME = r"[^\W\d][\w.]*(?:\([\w.,]*\))?"
_LINE = re.compile(rf"^[^\S\n]*{_NAME}[^\S\n]*=(?!=).*", re.MULTILINE)
_ASSIGNMENT = re.compile(rf"(?<![^\s,;])({_NAME})\s*=(?!=)")
_JSON = re.compile(r'^[ \t]*(?=(?:\[[ \t]*)?\{\s*(?:"|\Z))', re.MULTILINE)
_KEY = re.compile(r'([^"\n.]{1,200})"\s*:')
_REST_OF_OBJECT = re.compile(r"[^{}]{0,10000}.{0,10000}")
_QUOTED = re.compile(rf"""\s*({_NAME})\s*=\s*(?:"([^"]*)"|'([^']*)')\s*""")


class _Assigned(str):
    """The unparsed text after `name =`. Only the last one for each name is parsed."""


class _JsonText(str):
    """A string in JSON. A shell script that writes JSON quotes its numbers."""


@dataclass(frozen=True)
class _Array:
    length: int


class _InBrokenJson:
    """Marks a metric whose latest value is in invalid JSON, so that no earlier value is used."""


_Found = dict[str, Value | _Array | _InBrokenJson | None]


def read_printed(text: str) -> dict[str, Value | None]:
    """The metrics in `text`, without units. It is for the adapters that users write."""
    found = read_quantities([re.sub(r"\r\n?", "\n", text)], QuantityReader())
    return {name: quantity.value for name, quantity in found.items()}


def read_quantities(chunks: Iterable[str], reader: QuantityReader) -> dict[str, Quantity]:
    """Where a name comes twice, as in a solver's progress lines, the last value counts.

    Memory holds one block of the text, or one JSON document if that is longer.
    """
    found: _Found = {}
    pending, unfinished = "", 0
    for block in itertools.chain(whole_lines(chunks), [None]):
        pending += _COLOUR.sub("", block or "")
        # Parse unfinished JSON again only when the buffer has doubled, to keep the time linear.
        if block is None or len(pending) >= 2 * unfinished:
            pending = _read_block(pending, found, is_last=block is None)
            unfinished = len(pending)
            found = limit_metrics(found, reader.wanted)
    quantities = {}
    for name, value in found.items():
        if isinstance(value, _Assigned) and (listed := _read_list(value)):
            quantities[name] = Quantity(listed)
        elif isinstance(value, _Assigned | _JsonText):
            has_line = isinstance(value, _Assigned)
            quantities[name] = reader.read(name, str(value), may_have_remark=has_line)
        elif isinstance(value, _InBrokenJson):
            error = f"gives {name} last in JSON that is cut short or not valid, as with nan or .5"
            quantities[name] = Quantity(None, error=error)
        elif not isinstance(value, _Array):
            quantities[name] = Quantity(value)
        elif name.lower() in reader.wanted:
            quantities[name] = Quantity(None, error=array_error(name, value.length))
    # As in {"delay": {"value": 1.2, "unit": "ns"}}.
    for name, quantity in quantities.items():
        if name.rpartition(".")[2] == "value" and not quantity.unit:
            stem = name.removesuffix("value")
            unit = found.get(f"{stem}unit", found.get(f"{stem}units"))
            if isinstance(unit, str) and is_unit(unit):
                quantities[name] = replace(quantity, unit=str(unit))
    return quantities


def _read_list(text: str) -> Numbers | None:
    """From `[1, 2.5, nan]`. Spaces alone may part the numbers, as NumPy and MATLAB print them."""
    if not (text.startswith("[") and text.endswith("]")):
        return None
    inner = text[1:-1].strip()
    words = map(str.strip, inner.split(",")) if "," in inner else inner.split()
    entries = [read_float("nan" if word == "null" else word) for word in words]
    return as_numbers(entries) if len(entries) > 1 and None not in entries else None


def array_error(name: str, length: int) -> str:
    return (
        f"gives {name} as a JSON array of {length} values that are not all numbers. Print each "
        "under a name of its own, or pick one with a pattern in simulator.outputs"
    )


def _read_block(text: str, found: _Found, *, is_last: bool) -> str:
    """Add the block's metrics to `found`, and return any unfinished JSON at its end."""
    position = 0
    for start in _JSON.finditer(text) if "{" in text else ():
        if start.end() >= position:
            _read_assignments(text[position : start.start()], found)
            decoded, length = _decode(text, start.end())
            position = start.end() + length
            if decoded is None and position == len(text) and not is_last:
                return text[start.end() :]
            if decoded is None:
                rest = _REST_OF_OBJECT.match(text, position)
                keys = set(_KEY.findall(text, start.end(), rest.end() if rest else position))
                earlier = [name for name in found if name.rpartition(".")[2] in keys]
                found |= dict.fromkeys(earlier, _InBrokenJson())
            for entry in decoded if isinstance(decoded, list) else [decoded]:
                found |= _json_metrics(entry) if isinstance(entry, dict) else {}
    _read_assignments(text[position:], found)
    return ""


def _decode(text: str, start: int) -> tuple[Any, int]:
    """The JSON document at `start`, or None if it is broken, and how much was read."""
    # JSONDecodeError takes time in proportion to its position, so decode a short slice.
    size = 1000
    while True:
        part = text[start : max(text.find("\n", start + size), 0) or None]
        try:
            return json.JSONDecoder().raw_decode(part)
        except json.JSONDecodeError as error:
            if error.pos < len(part) or start + len(part) == len(text):
                return None, error.pos
        except (ValueError, RecursionError):
            return None, 1
        size *= 8


def _json_metrics(document: Mapping[str, Any]) -> _Found:
    arrays: dict[str, Any] = {}
    try:
        flat = flatten(document, skip_others=True, skipped=arrays)
    except RecursionError:
        return {}
    found: _Found = {name: _Array(len(array)) for name, array in arrays.items()}
    return found | {name: _JsonText(x) if isinstance(x, str) else x for name, x in flat.items()}


def _read_assignments(text: str, found: _Found) -> None:
    for line in _LINE.findall(text.replace("\f", "\n")) if "=" in text else ():
        if quoted := _QUOTED.fullmatch(line):
            found[quoted[1]] = quoted[2] or quoted[3] or ""
            continue
        _, *parts = _ASSIGNMENT.split(line)
        for name, written in zip(parts[::2], parts[1::2], strict=True):
            found[name] = _Assigned(written.strip().rstrip(",;"))
