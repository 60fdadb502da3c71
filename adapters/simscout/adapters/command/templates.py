"""Text with fields, `{{name}}` or `{{name:format}}`, and filling in their values.

A format is Python's (`.4f`), Fortran's (`F10.3`), or a width alone.
"""

import re
from collections.abc import Iterable
from contextlib import suppress

from simscout.adapters.inputs import Inputs
from simscout.adapters.simulator import RunFailedError
from simscout.adapters.values import write_value
from simscout.problem.errors import SpecError
from simscout.problem.goals.goals import number
from simscout.problem.numbers import read_float
from simscout.problem.trial import Point, Value

_GAP = r"[^\S\r\n]*"
# Only a name makes a field, so that `{{1, 2}, {3, 4}}` in a program's input stays as it is.
_FIELD = re.compile(rf"\{{\{{{_GAP}([^\W\d]\w*){_GAP}(?::([^{{}}\n]*?){_GAP})?\}}\}}")


def fields(text: str) -> list[str]:
    return list(dict.fromkeys(field[1] for field in _fields(text)))


def strip_field_spaces(text: str) -> str:
    """Remove spaces inside fields, so that splitting a command keeps each field whole."""
    return _FIELD.sub(lambda x: "".join(x[0].split()) if _is_field(x) else x[0], text)


def check_fields(text: str, inputs: Inputs, key: str, subject: str) -> None:
    inputs.refuse_missing(inputs.without_run_seed(fields(text)), key, f"{subject} has the field")
    names = {name.lower() for name in inputs.study_keys()}
    texts = {name.lower() for name, _ in inputs.texts()}
    for field in _FIELD.finditer(text):
        if field[1].lower() in names and not _is_field(field):
            raise SpecError(
                f'{key}: {field[0]}: "{field[2]}" is no format. Write one such as .4f, 12.5e, '
                "F10.3, E12.4, I5, or a width alone."
            )
        if field[1].lower() in texts and field[2] and not takes_text(field[2]):
            raise SpecError(f"{key}: {field[0]}: {field[1]} is text. Give it a format such as A8.")


def check_braces(texts: Iterable[str], inputs: Inputs) -> None:
    """Refuse {x} or ${x} for an input with no field, unless the program reads parameters.json."""
    text = "\n".join(texts)
    filled = {name.lower() for name in fields(text)}
    for name, key in inputs.study_keys().items() if "parameters.json" not in text else ():
        misspelt = re.search(rf"\$?\{{[ \t]*{name}[ \t]*\}}", text, re.IGNORECASE)
        if misspelt and name.lower() not in filled:
            raise SpecError(f"{key}: {misspelt[0]} would not be filled in. Write {{{{{name}}}}}.")


def rounded(texts: Iterable[str], inputs: Point) -> Point:
    """Round each input as its formats do, so that all its fields hold the same number."""
    specs = dict.fromkeys((f[1].lower(), f[2]) for text in texts for f in _fields(text) if f[2])
    used = dict(inputs)
    for name in inputs:
        own = [spec for field, spec in specs if field == name.lower()]
        try:
            for spec in own:
                used[name] = as_written(used[name], spec)
            if any(as_written(used[name], spec) != used[name] for spec in own):
                raise ValueError(f"the formats {' and '.join(own)} round it differently")
        except ValueError as error:
            raise RunFailedError(
                f"{name}: {error}. Widen the field, or narrow the range."
            ) from None
    return used


def largest_integer(texts: Iterable[str], name: str) -> int:
    """The largest of 9, 99 and so on, up to ten digits, that each of the name's fields holds."""
    specs = [f[2] for text in texts for f in _fields(text) if f[2] and f[1].lower() == name]
    for largest in (int("9" * digits) for digits in range(10, 0, -1)):
        with suppress(ValueError):
            if all(as_written(largest, spec) == largest for spec in specs):
                return largest
    return 1


def fill(text: str, inputs: Point) -> str:
    """Fill all fields in one pass, so that a value is never read as a field."""
    folded = {name.lower(): value for name, value in inputs.items()}

    def write(field: re.Match[str]) -> str:
        if not _is_field(field):
            return field[0]
        value = folded[field[1].lower()]
        return write_field(value, field[2]) if field[2] else write_value(value)

    return _FIELD.sub(write, text)


def _fields(text: str) -> Iterable[re.Match[str]]:
    return filter(_is_field, _FIELD.finditer(text))


def _is_field(field: re.Match[str]) -> bool:
    return field[2] is None or is_format(field[2])


_PYTHON = re.compile(r"[<>]?[+ ]?#?0?(\d{0,3})(?:(?:\.\d\d?)?([efgEG])|([ds]))")
_FORTRAN = re.compile(r"(F|E|ES|D)(\d{1,3})\.(\d\d?)|([IA])(\d{1,3})|([1-9]\d{0,2})", re.IGNORECASE)


def is_format(spec: str) -> bool:
    return bool(_PYTHON.fullmatch(spec) or _FORTRAN.fullmatch(spec))


def takes_text(spec: str) -> bool:
    return spec[0] in "Aa" or spec[-1] == "s" or spec.isdecimal()


def write_field(value: Value, spec: str) -> str:
    """Format a value, padded to any width. Raises ValueError if it does not fit."""
    if python := _PYTHON.fullmatch(spec):
        width = int(python[1] or 0)
        shown = str(value) if python[3] == "s" else round(number(value)) if python[3] else value
        text = format(shown, spec)
    else:
        letters, _, digits = spec.upper().partition(".")
        kind = letters.rstrip("0123456789")
        width = int(letters.removeprefix(kind))
        if kind == "A" or isinstance(value, str | tuple):
            text = str(value).ljust(width)
        else:
            text = _write_number(value, kind, width, int(digits or 0)).rjust(width)
    if 0 < width < len(text):
        raise ValueError(f"{text.strip()} does not fit the {width} columns of {spec}")
    return text


def as_written(value: Value, spec: str) -> Value:
    """The value that the program reads from the field, after rounding."""
    text = write_field(value, spec).strip()
    number = None if isinstance(value, str | bool) else read_float(text)
    if number is None or number == value:
        return value
    return int(number) if isinstance(value, int) or text.lstrip("+-").isdecimal() else number


def _write_number(value: float, kind: str, width: int, digits: int) -> str:
    if kind == "I" or (not kind and isinstance(value, int)):
        return str(round(value))
    if kind == "F":
        return _shortened(f"{value:#.{digits}f}", width)
    if kind == "ES":
        return f"{value:#.{digits}E}"
    if kind:  # 0.1234E+04
        mantissa, power = f"{abs(value):.{max(digits - 1, 0)}e}".replace(".", "").split("e")
        exponent = int(power) + bool(value)
        return _shortened(f"{'-' * (value < 0)}0.{mantissa}{kind}{exponent:+03}", width)
    # Always write a decimal point, or Fortran would insert the one that its format implies.
    texts = [f"{value:#.{places}{style}}" for places in range(17) for style in "fE"]
    texts = [_shortened(re.sub(r"E\+?(-?)0*(?=\d)", r"E\1", text), width) for text in texts]
    fitting = [text for text in texts if len(text) <= width and (float(text) or not value)]
    return min(fitting or texts[1:2], key=lambda text: (abs(float(text) - value), len(text)))


def _shortened(text: str, width: int) -> str:
    """Fortran drops a leading 0 when it is short of room."""
    return re.sub(r"^(-?)0\.(?=\d)", r"\1.", text) if len(text) > width else text
