"""The unit in a column's header, as in `bw (MHz)` or `C [pF]`."""

import re
import unicodedata
from typing import NamedTuple

_HEADER = re.compile(r"(.+?)\s*[(\[]([^()\[\]]*)[)\]]", re.DOTALL)
_PREFIXES = dict(
    zip("fpnuμmckKMGT", (-15, -12, -9, -6, -6, -3, -2, 3, 3, 6, 9, 12), strict=True), meg=6, Meg=6
)
_SCALABLE = "V|A|W|Hz|s|S|m|F|H|T|J|K|N|C|Pa|Ω|eV|Oe|Wb|rad|Nm|Ns|Vs|As|Am|Ws|Js|Tm|Ωm|Pas|Wh|Ah|VA"
_TERM = re.compile(
    # A capital M is mega only where milli makes no sense, since SPICE writes MA for milliampere.
    rf"(?!M[VAWSFH]$)({'|'.join(_PREFIXES)})??({_SCALABLE})(?:\^?([23]))?"
    "|dB[cim]?|dBV|deg|°C?|kg|rpm|√Hz|1|-|"
)


class Unit(NamedTuple):
    text: str
    power: int
    """Of ten, by which a value in this unit is multiplied to be in `base`."""
    base: str


def split_header(header: str) -> tuple[str, str]:
    """The name, and what stands in brackets after it."""
    match = _HEADER.fullmatch(header)
    return (match[1], match[2].strip()) if match else (header, "")


def read_unit(text: str) -> Unit | None:
    """None for one that is unknown.

    >>> read_unit("V/us")
    Unit(text='V/us', power=6, base='V/s')
    """
    if text in ("%", "ppm"):
        return Unit(text, -2 if text == "%" else -6, "-")
    if text in ("1", "N/A"):  # as in v(1), which names a node, and a cell with no result
        return None
    # This gives micro, ohm and raised digits one spelling each.
    plain = re.sub("[Oo]hms?", "Ω", unicodedata.normalize("NFKC", text))
    plain = plain.replace("W/mK", "W/m/K")  # a thermal conductivity, with no millikelvin in it
    power, bases = 0, []
    for place, term in enumerate(plain.split("/")):
        if not (match := _TERM.fullmatch(term.strip())):
            return None
        prefix, base, exponent = match.groups()
        power += _PREFIXES.get(prefix, 0) * int(exponent or 1) * (-1 if place else 1)
        bases.append((base or match[0]) + f"^{exponent}" * bool(exponent))
    return Unit(text, power, "/".join(bases))
