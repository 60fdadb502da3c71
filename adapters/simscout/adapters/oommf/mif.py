"""The `Parameter` and `Schedule` lines of a MIF file."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from simscout.adapters.values import is_plain_word
from simscout.problem.trial import Value
from simscout.problem.units import read_float

_COMMENT = re.compile(r"(?:^|(?<=[;\r]))[ \t]*#[^\r\n]*", re.MULTILINE)
_PARAMETER = re.compile(
    r'(?:^|[;{\r])[ \t]*Parameter[ \t]+["{]?(\w+)(?:(?<!\s)["}](?=[ \t]))?', re.M
)
_SET = re.compile(
    r"(?:^|[;{\[\r])[ \t]*(?:set|incr|append|lappend|foreach)[ \t]+(\w+)(?=[ \t])", re.M
)
_NUMBER_IN_EXPR = re.compile(r"\[expr\s*\{?\s*([\d.eE+-]+)\s*\}?\s*\]")
_DESTINATION = re.compile(r"\bDestination[ \t]+(\w+)[ \t]+(mm[A-Za-z]+)")
_SENDING = re.compile(
    r"""\b(?:Destination[ \t]+(\w+)|Schedule[ \t]+(?:"[^"]*"|\{[^}]*\}|\S+)[ \t]+(\w+))"""
    r"(?:\$\{\w+\}|\[[^\]]*\]|[^;}\r\n])*"
)
_GAP = re.compile(r"(?:[ \t]|\\\r?\n)*")
# A MIF passes values through `subst` and `expr`, so quoting them once would not be enough.
_TCL_SYNTAX = re.compile(r'[\[\]{}$\\";]')


@dataclass(frozen=True)
class Declaration:
    name: str
    default: str
    """As written, or "" if there is none."""
    span: tuple[int, int]
    """From the end of the name to the end of the default."""
    is_parameter: bool
    """False for a `set`, which only a change of the text can override."""

    @property
    def value(self) -> Value | None:
        """The default, unless it is computed."""
        text = self.default[1:-1] if self.default[:1] in ('"', "{") else self.default
        if number_alone := _NUMBER_IN_EXPR.fullmatch(text):
            return read_float(number_alone[1])
        if not self.default or not is_data(text):
            return None
        number = read_float(text)
        return text if number is None else number


def without_comments(text: str) -> str:
    """The same length, so that positions carry over."""
    return _COMMENT.sub(lambda comment: " " * len(comment[0]), text)


def read_declarations(code: str) -> list[Declaration]:
    """Each `Parameter`, and each variable that is `set` once, outside any block."""
    parameters, settings = list(_PARAMETER.finditer(code)), list(_SET.finditer(code))
    counts = Counter(match[1] for match in (*parameters, *settings))
    lone = [
        match
        for match in settings
        if counts[match[1]] == 1
        and match[0].lstrip("; \t\r").startswith("set")
        and code.count("{", 0, match.end()) == code.count("}", 0, match.end())
    ]
    declarations = []
    for match in sorted([*parameters, *lone], key=re.Match.start):
        gap = _GAP.match(code, match.end())
        start = gap.end() if gap else match.end()
        end = _word_end(code, start)
        span = match.end(), end if end > start else match.end()
        declarations.append(Declaration(match[1], code[start:end], span, match.re is _PARAMETER))
    return declarations


def with_defaults(text: str, values: Mapping[str, Value]) -> str:
    for declaration in reversed(read_declarations(without_comments(text))):
        if declaration.name in values:
            start, end = declaration.span
            gap = text[start : end - len(declaration.default)] or " "
            text = text[:start] + gap + tcl_word(values[declaration.name]) + text[end:]
    return text


def for_batch(text: str) -> str:
    """The MIF without windows, and with its final state as the last row of a table.

    With no display, OOMMF waits for ever for a window. And after `Schedule ... Step 100`, the
    last row may be 99 steps old.
    """
    code = without_comments(text)
    programs = {tag: program.lower() for tag, program in _DESTINATION.findall(code)}
    for match in reversed(list(_SENDING.finditer(code))):
        if programs.get(match[1] or match[2], "mmarchive") != "mmarchive":
            text = text[: match.start()] + text[match.end() :]
    archive = next((tag for tag, program in programs.items() if program == "mmarchive"), "none")
    # The file's own archive, unless an `if` left it out: two would write over each other.
    return (
        f"{text}\nif {{[catch {{Schedule DataTable {archive} Done}} simscout_error]"
        " && [string match {Unknown Destination*} $simscout_error]} "
        "{Destination simscout mmArchive; Schedule DataTable simscout Done}\n"
    )


def is_used(name: str, code: str) -> bool:
    return bool(re.search(rf"\$\{{?(?:::)?{name}\b|\[set {name}\]", code))


def is_data(text: str) -> bool:
    return text.isprintable() and not _TCL_SYNTAX.search(text)


def tcl_word(value: Value) -> str:
    if isinstance(value, str):
        return value if is_plain_word(value) else f"{{{value}}}"
    return str(int(value) if isinstance(value, bool) else value)


def _word_end(code: str, start: int) -> int:
    depth, quoted, escaped = 0, False, False
    for index in range(start, len(code)):
        character = code[index]
        if escaped or character == "\\":
            escaped = not escaped
        elif character == '"' and not depth:
            quoted = not quoted
        elif character in "[{":
            depth += 1
        elif character in "]}" and depth:
            depth -= 1
        elif character in " \t\r\n;}" and not depth and not quoted:
            return index
    return len(code)
