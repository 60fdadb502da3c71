"""Text with fields: `{{name}}`, or `{{name:format}}`."""

import re
from collections.abc import Iterable

from simscout.adapters.command.formats import as_written, is_format, takes_text, write_field
from simscout.adapters.inputs import Inputs
from simscout.adapters.simulator import RunFailedError
from simscout.adapters.values import write_value
from simscout.problem.errors import SpecError
from simscout.problem.trial import Point

_GAP = r"[^\S\r\n]*"
# Only a name makes a field, so that `{{1, 2}, {3, 4}}` in a program's input stays as it is.
_FIELD = re.compile(rf"\{{\{{{_GAP}([^\W\d]\w*){_GAP}(?::([^{{}}\n]*?){_GAP})?\}}\}}")


def fields(text: str) -> list[str]:
    return list(dict.fromkeys(field[1] for field in _fields(text)))


def tighten(text: str) -> str:
    """Without spaces inside its fields, so that each stays in one word."""
    return _FIELD.sub(lambda field: "".join(field[0].split()) if _counts(field) else field[0], text)


def check_fields(text: str, inputs: Inputs, key: str, subject: str) -> None:
    inputs.refuse_unsupplied(fields(text), key, f"{subject} has the field")
    names = {name.lower() for name in inputs.study_keys()}
    texts = {name.lower() for name, _ in inputs.texts()}
    for field in _FIELD.finditer(text):
        if field[1].lower() in names and not _counts(field):
            raise SpecError(
                f'{key}: {field[0]}: "{field[2]}" is no format. Write one such as .4f, 12.5e, '
                "F10.3, E12.4, I5, or a width alone."
            )
        if field[1].lower() in texts and field[2] and not takes_text(field[2]):
            raise SpecError(f"{key}: {field[0]}: {field[1]} is text. Give it a format such as A8.")


def check_braces(texts: Iterable[str], inputs: Inputs) -> None:
    """A program may read parameters.json, so only a field that looks misspelt shows a slip."""
    text = "\n".join(texts)
    filled = {name.lower() for name in fields(text)}
    for name, key in inputs.study_keys().items() if "parameters.json" not in text else ():
        slip = re.search(rf"\$?\{{[ \t]*{name}[ \t]*\}}", text, re.IGNORECASE)
        if slip and name.lower() not in filled:
            raise SpecError(f"{key}: {slip[0]} would not be filled in. Write {{{{{name}}}}}.")


def rounded(texts: Iterable[str], inputs: Point) -> Point:
    """The inputs as their formats round them, so that all fields of one hold the same number."""
    forms = dict.fromkeys((f[1].lower(), f[2]) for text in texts for f in _fields(text) if f[2])
    used = dict(inputs)
    for name in inputs:
        own = [form for field, form in forms if field == name.lower()]
        try:
            for form in own:
                used[name] = as_written(used[name], form)
            if any(as_written(used[name], form) != used[name] for form in own):
                raise ValueError(f"the formats {' and '.join(own)} round it differently")
        except ValueError as error:
            raise RunFailedError(
                f"{name}: {error}. Widen the field, or narrow the range."
            ) from None
    return used


def fill(text: str, inputs: Point) -> str:
    """Fill all fields in one pass, so that a value is never read as a field."""
    folded = {name.lower(): value for name, value in inputs.items()}

    def write(field: re.Match[str]) -> str:
        if not _counts(field):
            return field[0]
        value = folded[field[1].lower()]
        return write_field(value, field[2]) if field[2] else write_value(value)

    return _FIELD.sub(write, text)


def _fields(text: str) -> Iterable[re.Match[str]]:
    return filter(_counts, _FIELD.finditer(text))


def _counts(field: re.Match[str]) -> bool:
    return field[2] is None or is_format(field[2])
