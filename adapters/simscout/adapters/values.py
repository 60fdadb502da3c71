"""Values as text: written for a simulator, and read from what it prints."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import TypeVar

from simscout.problem.limits import MAX_METRIC_TEXT, MAX_METRICS
from simscout.problem.numbers import SCALE_OR_UNIT, parse_number, read_float
from simscout.problem.trial import Value

# Text such as "1,5" or "1 234" is neither a label nor clearly one number.
_AMBIGUOUS_NUMBER = re.compile(r"[+-]?\d[\d.,'\s+-]*(e[+-]?\d+)?", re.IGNORECASE)
_MISSING_VALUES = {"", "none", "null", "n/a", "na", "#n/a"}
_PLAIN_WORD = re.compile(r"[\w./+-]+", re.ASCII)
_MAX_UNUSED_KEPT = 100
_MAX_UNUSED_NUMBERS = 10_000
"""In a run's lists that the study does not use. A whole waveform would bloat the store."""

_Entry = TypeVar("_Entry")


def write_value(value: Value) -> str:
    """The shortest text that reads back as exactly `value`."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def is_plain_word(text: str) -> bool:
    """Whether `text` has no character that is special to a shell or to SPICE."""
    return bool(_PLAIN_WORD.fullmatch(text))


def read_value(text: str) -> Value | None:
    """Parse a printed number, boolean or label. Integers stay `int`, as they may label classes."""
    text = text.strip()
    if re.fullmatch(r"[+-]?[0-9]{1,18}", text):
        return int(text)
    if (number := read_float(text)) is not None:
        return number
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if text[-1:] in SCALE_OR_UNIT and read_float(text[:-1].rstrip()) is not None:
        return None
    with suppress(ValueError):
        return parse_number(text)
    return None if text.lower() in _MISSING_VALUES or _AMBIGUOUS_NUMBER.fullmatch(text) else text


def limit_metrics(
    metrics: Mapping[str, _Entry], wanted: Collection[str], runs: Collection[str] = ()
) -> dict[str, _Entry]:
    """All of a run's metrics if a trial can hold them, or else those `wanted` and a few others.

    `wanted` is in lower case. Each of `runs` has its share, and puts its name before a metric's.
    """
    shares, prefix = len(runs) or 1, max(map(len, runs), default=-1) + 1
    metrics = _without_long_lists(metrics, wanted, _MAX_UNUSED_NUMBERS // shares)
    sizes = {n: prefix + len(n) + (len(x) if isinstance(x, str) else 0) for n, x in metrics.items()}
    most, room = MAX_METRICS // shares, MAX_METRIC_TEXT // shares
    if len(sizes) <= most and sum(sizes.values()) <= room:
        return dict(metrics)
    kept = {name for name in metrics if name.lower() in wanted}
    most, room = min(most, len(kept) + _MAX_UNUSED_KEPT), room - sum(sizes[x] for x in kept)
    for name, size in sizes.items():
        if len(kept) < most and name not in kept and size <= room:
            kept.add(name)
            room -= size
    return {name: value for name, value in metrics.items() if name in kept}


def _without_long_lists(
    metrics: Mapping[str, _Entry], wanted: Collection[str], room: int
) -> dict[str, _Entry]:
    kept = dict(metrics)
    for name, value in metrics.items():
        if isinstance(value, tuple) and name.lower() not in wanted:
            if len(value) > room:
                del kept[name]
            else:
                room -= len(value)
    return kept


def look_up(name: str, metrics: Mapping[str, Value | None]) -> Value | None:
    """The metric of this name, whatever its case."""
    if name in metrics:
        return metrics[name]
    return next((x for known, x in metrics.items() if known.lower() == name.lower()), None)
