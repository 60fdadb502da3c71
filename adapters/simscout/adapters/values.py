"""Values as text: written for a simulator, and read from what it prints."""

import re
from collections.abc import Mapping
from contextlib import suppress

from simscout.problem.trial import Value
from simscout.problem.units import parse_number, read_float

# "1,5" and "1 234" are no labels, and could each be more than one number.
_GARBLED = re.compile(r"[+-]?\d[\d.,'\s+-]*(e[+-]?\d+)?", re.IGNORECASE)
_NOTHING = {"", "none", "null", "n/a", "na", "#n/a"}
_PLAIN_WORD = re.compile(r"[\w./+-]+", re.ASCII)


def write_value(value: Value) -> str:
    """The shortest text that reads back as exactly `value`."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def is_plain_word(text: str) -> bool:
    """Whether `text` means nothing but itself to a shell or to SPICE."""
    return bool(_PLAIN_WORD.fullmatch(text))


def read_value(text: str) -> Value | None:
    """A printed number, boolean or label. Whole numbers stay whole, so they can be classes."""
    text = text.strip()
    if re.fullmatch(r"[+-]?[0-9]{1,18}", text):
        return int(text)
    if (number := read_float(text)) is not None:
        return number
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    with suppress(ValueError):
        return parse_number(text)
    return None if text.lower() in _NOTHING or _GARBLED.fullmatch(text) else text


def look_up(name: str, metrics: Mapping[str, Value | None]) -> Value | None:
    """The metric of this name, whatever its case."""
    if name in metrics:
        return metrics[name]
    return next((x for known, x in metrics.items() if known.lower() == name.lower()), None)
