"""Units: reading one from a column's header, and converting values to the study's with Pint.

Pint takes half a second to load, so it is loaded only for a unit that needs it.
"""

import math
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, NamedTuple

from simscout.problem.errors import SpecError, closest
from simscout.problem.problem import Problem
from simscout.problem.trial import Metrics, Numbers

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


# Pint evaluates what it parses, so it gets only products and quotients with small powers.
_FACTOR = r"(?:[^\W\d_]|[%°])+(?:\^?-?\d(?:\.5)?)?"
_PRODUCT = rf"{_FACTOR}(?:[*. ]{_FACTOR})*"
_EXPRESSION = re.compile(rf"(?:1|{_PRODUCT})(?:/(?:{_PRODUCT}|\({_PRODUCT}\)))*")
_SPELLINGS = {
    "^-$": "1",
    r"\*\*": "^",
    "[·⋅]": "*",
    "\N{MINUS SIGN}": "-",
    "(?i:ohms?)": "ohm",
    r"\b(?i:meg)(?=ohm|Ω|Hz)": "M",
    r"\b(?:K(?=ohm|Ω|Pa\b|[VAWNJ]\b)|K(?=(?i:hz)))": "k",
    r"\bg(?=hz)": "G",
    r"(?<!m)hz|HZ": "Hz",
    r"(?<=/)([^\W\d]+\^?\d?)-([^\W\d]+)$": r"\1/\2",  # W/m-K
    r"(?<=[^\W\d])-(?=[^\W\d])": "*",  # kN-m
    r"(?<=[VA])(?:dc|DC)\b": "",
    r"√Hz|sqrt\(Hz\)|rtHz": "Hz^0.5",
    "W/mK": "W/m/K",  # a thermal conductivity, with no millikelvin in it
    r"([NVAWJTΩ]|Pa)([ms])\b": r"\1*\2",  # to Pint, Nm is a yarn count
    r"(?<=[^\W\d_])(?=-?\d)": "^",
}
_PER_ITEM = re.compile(r"(.{1,40})/([^\W\d]{2,})")
"""As in ms/step and mV/dec, where what follows the slash need be no unit."""
_PICO_IN_CAPITALS = re.compile(r"\bP[AVWSFH]\b")


class UnitError(SpecError):
    """A value cannot be given in the study's unit."""


@cache
def unit_registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    # These take prefixes, and convert to nothing else, since that depends on the waveform.
    for unit in "Vrms", "Arms", "Vpp", "App", "Vpk", "Apk", "dBc", "dBi", "dBV":
        registry.define(f"{unit} = [{unit}]")
    return registry


def is_unit(text: str) -> bool:
    """Whether the word after a number is its unit, and not a remark.

    A program that prints only capitals writes NS for ns, so that is a unit too, although it
    cannot be converted.
    """
    if (counted := _PER_ITEM.fullmatch(text)) and is_unit(counted[1]):
        return True
    spellings = {text, text.lower(), text[:1].lower() + text[1:]}
    return bool(text) and (
        any(map(read_unit, spellings)) or any(_parse(x) is not None for x in spellings)
    )


def convert(value: float, unit: str, wanted: str) -> float:
    """The value in the wanted unit, or a UnitError.

    >>> convert(1.225, "ns", "ps")
    1225.0
    """
    if unit == wanted:
        return value
    given, other = _PER_ITEM.fullmatch(unit), _PER_ITEM.fullmatch(wanted)
    if given and other and given[2] == other[2] and _parse(given[2]) is None:
        return convert(value, given[1], other[1])
    if not are_compatible(unit, wanted):
        raise UnitError(f"simscout cannot convert {unit} to {wanted}")
    converted = math.nan
    with suppress(ArithmeticError, ValueError, TypeError):
        converted = unit_registry().convert(value, _parse(unit), _parse(wanted))
    if not math.isfinite(converted):
        raise UnitError(f"simscout cannot convert {value:g} {unit} to {wanted}")
    return float(f"{converted:.15g}")  # without the rounding error of the factor


def convert_all(values: Numbers, unit: str, wanted: str) -> Numbers:
    """Pint is slow for each value, so it is asked only for the factor, if there is one."""
    if unit == wanted:
        return values
    factor = convert(1, unit, wanted)
    if math.isclose(convert(2, unit, wanted), 2 * factor):
        return tuple([x and x * factor for x in values])
    return tuple([x if x is None else convert(x, unit, wanted) for x in values])


def _convert_metric(value: float | Numbers, unit: str, wanted: str) -> float | Numbers:
    if isinstance(value, tuple):
        return convert_all(value, unit, wanted)
    return convert(value, unit, wanted)


def in_study_units(
    problem: Problem, known: Mapping[str, str], metrics: Metrics, units: Mapping[str, str]
) -> tuple[Metrics, dict[str, str]]:
    """The metrics in the `known` units, and those units with any that are seen here first.

    A metric that cannot be converted is missing, or a UnitError if the study uses it.
    """
    converted, known = dict(metrics), dict(known)
    used = {problem.unit_key(name) for name in problem.scope.measured}
    for name, unit in sorted(units.items()):
        value, key = metrics.get(name), problem.unit_key(name)
        if not unit or not isinstance(value, int | float | tuple) or isinstance(value, bool):
            continue
        if key in used and key not in known:
            _check_declared_names(problem, key, metrics)
        try:
            converted[name] = _convert_metric(value, unit, known.setdefault(key, unit))
        except UnitError as error:
            converted[name] = None
            if key in used:
                shown = "a list in" if isinstance(value, tuple) else f"{value:g}"
                raise UnitError(
                    f"{name} came as {shown} {unit}, and the study has it in {known[key]}: "
                    f"{error}. Have the simulator give one kind of unit, or correct [units]."
                ) from None
    return converted, known


def converted_metrics(
    problem: Problem, metrics: Metrics, changes: Mapping[str, tuple[str, str]]
) -> Metrics:
    """From one unit to another, by `unit_key`. Units of different kinds only change their label."""
    converted = dict(metrics)
    for name, value in metrics.items():
        units = changes.get(problem.unit_key(name))
        if isinstance(value, str | bool | None):
            continue
        if units and are_compatible(*units):
            converted[name] = None  # as for 0 W in dBm
            with suppress(UnitError):
                converted[name] = _convert_metric(
                    value if isinstance(value, tuple) else float(value), *units
                )
    return converted


def _check_declared_names(problem: Problem, key: str, metrics: Metrics) -> None:
    """A misspelt name in [units] would leave its metric in whatever unit came first."""
    names = [
        *problem.table["parameters"],
        *problem.parameter_names,
        *problem.scope.derived,
        *metrics,
    ]
    declared = set(map(problem.unit_key, problem.table.get("units", ())))
    if typo := closest(key, declared.difference(map(problem.unit_key, names))):
        raise UnitError(f'units.{typo}: the simulator reported no "{typo}". Did you mean "{key}"?')


@lru_cache(maxsize=1024)
def _parse(text: str) -> Any:
    """Pint's unit, or None."""
    text = unicodedata.normalize("NFKC", text)  # one spelling each for micro, ohm and powers
    for pattern, spelling in _SPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    if len(text) > 60 or not _EXPRESSION.fullmatch(text) or _PICO_IN_CAPITALS.search(text):
        return None
    try:
        unit = unit_registry().parse_units(re.sub(r"(?<!\^0)\.", "*", text))
        unit_registry().get_root_units(unit, check_nonmult=False)  # dB/Hz parses, and has none
    except (AttributeError, ValueError, TypeError):  # Pint's errors derive from these
        return None
    return unit


@lru_cache(maxsize=1024)
def are_compatible(first: str, second: str) -> bool:
    """Stricter than Pint, to which 1 rad/s is 1 Hz, and any ratio in dB is one of powers."""
    units = [_parse(first), _parse(second)]
    if any(unit is None for unit in units):
        return False
    roots = [unit_registry().get_root_units(unit, check_nonmult=False)[1] for unit in units]
    is_ratio_in_db = "decibel" in map(str, units)
    return bool(roots[0] == roots[1]) and not is_ratio_in_db
