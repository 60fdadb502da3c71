"""The preferred values of resistors, capacitors and inductors (IEC 60063)."""

import math

# These are customary, and several differ from the rounded powers of ten.
_E24 = (
    100, 110, 120, 130, 150, 160, 180, 200, 220, 240, 270, 300,
    330, 360, 390, 430, 470, 510, 560, 620, 680, 750, 820, 910,
)  # fmt: skip
# The standard has 920 where rounding gives 919.
_E192 = tuple(round(100 * 10 ** (i / 192)) + (i == 185) for i in range(192))

SERIES = {
    "E6": _E24[::4],
    "E12": _E24[::2],
    "E24": _E24,
    "E48": _E192[::4],
    "E96": _E192[::2],
    "E192": _E192,
}
"""Each one's values from 100 up to 1,000."""
MAX_DECADES = 30


def preferred_values(series: str, low: float, high: float) -> tuple[float, ...]:
    """Those from `low` to `high`, each the very number that its digits spell.

    >>> preferred_values("E6", 3e-9, 1e-8)
    (3.3e-09, 4.7e-09, 6.8e-09, 1e-08)
    """
    powers = range(math.floor(math.log10(low)) - 2, math.ceil(math.log10(high)) - 1)
    values = (float(f"{digits}e{power}") for power in powers for digits in SERIES[series])
    return tuple(x for x in values if low * (1 - 1e-12) <= x <= high * (1 + 1e-12))
