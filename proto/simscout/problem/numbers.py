"""Numbers as engineers write them: `4.7k`, `45meg`, `0.2u`."""

import math
import re
from decimal import Decimal, DecimalException

NUMBER = r"(?:[0-9]+(?:_[0-9]+)*\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"

_SUFFIXES = {
    -15: "f",
    -12: "p",
    -9: "n",
    -6: "u",
    -3: "m",
    0: "",
    3: "k",
    6: "meg",
    9: "G",
    12: "T",
}
_POWERS = {suffix.lower(): power for power, suffix in _SUFFIXES.items()} | {"µ": -6, "μ": -6}
_WRITTEN = re.compile(rf"\s*([+-]?{NUMBER})\s*(\w*)\s*")
# Fortran writes 1.0D+03, and drops the letter from 1.0E-100.
_PRINTED = re.compile(
    r"([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:[ed]([+-]?\d+))?|([+-]?\d*\.\d+)([+-]\d{3})",
    re.IGNORECASE | re.ASCII,
)
_NOT_FINITE = re.compile(r"[+-]?(nan(\(\w*\))?|inf(inity)?|1\.#\w+)|\*+", re.IGNORECASE)
SCALE_OR_UNIT = {
    "K": ("kilo", "kelvin"),
    "T": ("tera", "tesla"),
    "F": ("femto", "farad"),
    "N": ("nano", "newton"),
    "g": ("giga", "gram"),
    "t": ("tera", "tonne"),
    "M": ("mega, milli", "molar"),
}
"""Letters that could as well be either, right after a number."""


def parse_number(text: str) -> float:
    """The float nearest to `text`, or a ValueError that says how to write it.

    >>> parse_number("4.7k")
    4700.0
    """
    match = _WRITTEN.fullmatch(text)
    if not match:
        raise ValueError(f'"{text}" is not a number. Write it like 4700, 4.7e3 or 4.7k.')
    digits, suffix = match.groups()
    if suffix.startswith("M") and suffix.lower() != "meg":
        raise ValueError(
            f'"{text}" is ambiguous, because M is milli in SPICE and mega in SI. '
            f'Write "{digits}meg" or "{digits}m".'
        )
    if suffix.lower() not in _POWERS:
        raise ValueError(
            f'"{text}" has the unknown suffix "{suffix}". '
            "Use f, p, n, u, m, k, meg, G or T, and leave the unit out."
        )
    try:
        value = float(Decimal(digits).scaleb(_POWERS[suffix.lower()]))
    except DecimalException:
        value = math.inf
    if not math.isfinite(value):
        raise ValueError(f'"{text}" is too large. Numbers end near 1e308.')
    return value


def read_float(text: str) -> float | None:
    """The number that a program printed, NaN if it printed a non-number, or else None."""
    text = text.replace("\N{MINUS SIGN}", "-")
    if match := _PRINTED.fullmatch(text):
        return float(f"{match[1] or match[3]}e{match[2] or match[4] or 0}")
    return math.nan if _NOT_FINITE.fullmatch(text) else None


def show(value: object, digits: int = 4) -> str:
    """A value for people to read, in a form that a study file accepts.

    >>> show(159154.9)
    '159.2k'
    """
    if value is None:
        return "missing"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        shown = [show(x, digits) for x in value[:3]]
        return f"[{', '.join(shown)}{f', ... ({len(value):,} values)' * (len(value) > 3)}]"
    if not isinstance(value, float):
        return str(value)
    rounded = Decimal(f"{value:.{digits}g}")
    power = rounded.adjusted() // 3 * 3
    if not value or not math.isfinite(value) or 0.1 <= abs(rounded) < 1 or power not in _SUFFIXES:
        return f"{value:.{digits}g}"
    return f"{rounded.scaleb(-power).normalize():f}{_SUFFIXES[power]}"
