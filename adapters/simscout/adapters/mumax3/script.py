"""Putting values into an mx3 script, which has no parameters of its own."""

import re
from dataclasses import dataclass

from simscout.adapters.input_files import line_end
from simscout.problem.trial import Point, Value
from simscout.problem.units import read_float

_COMMENT_OR_TEXT = re.compile(r'//[^\r\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|`[^`]*`', re.DOTALL)
_ASSIGNMENT = re.compile(r"(?:^|(?<=[;\r]))[ \t]*(\w+)[ \t]*(:?=)(?!=)[ \t]*", re.MULTILINE)
_FIELD = re.compile(r"\{\{[ \t]*([^\W\d]\w*)[ \t]*\}\}")
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")


@dataclass(frozen=True)
class Assignment:
    """A statement outside any loop or condition: `name := value` or `name = value`."""

    declares: bool
    written: str
    span: tuple[int, int]

    @property
    def value(self) -> Value | None:
        quoted = re.fullmatch(r'"([^"]*)"', self.written)
        return quoted[1] if quoted else read_float(self.written)


class Script:
    def __init__(self, text: str) -> None:
        self.text = text
        self.uncommented = _COMMENT_OR_TEXT.sub(_blank_comment, text)
        self._in_text = _COMMENT_OR_TEXT.sub(_blank_text, self.uncommented)
        code = _FIELD.sub(lambda field: "0" * len(field[0]), self._in_text)
        self.names = [name.lower() for name in _NAME.findall(code)]
        """Each use of a name. mumax3 ignores their case."""
        self.fields = {field[1].lower() for field in _FIELD.finditer(self.uncommented)}
        self.assignments: dict[str, list[Assignment]] = {}
        for match in _ASSIGNMENT.finditer(code):
            before = code[code.rfind("\n", 0, match.start()) + 1 : match.start()]
            is_nested = code.count("{", 0, match.start()) > code.count("}", 0, match.start())
            if not is_nested and not re.match(r"\s*(for|if)\b", before):
                span = match.end(), _expression_end(code, match.end())
                assignment = Assignment(match[2] == ":=", text[slice(*span)], span)
                self.assignments.setdefault(match[1].lower(), []).append(assignment)

    def filled(self, inputs: Point) -> str:
        """Each input goes into its fields, or else its assignment, or else a new first line."""
        values = {name.lower(): value for name, value in inputs.items()}
        edits = []
        for field in _FIELD.finditer(self.uncommented):
            value = values[field[1].lower()]
            is_quoted = self._in_text[field.start()] != "{"
            edits.append((field.span(), str(value) if is_quoted else _literal(value)))
        declarations = []
        for name, value in inputs.items():
            if name.lower() in self.fields:
                continue
            if assignment := next(iter(self.assignments.get(name.lower(), ())), None):
                # A variable takes the type of its first value, and a later 0.5 must still fit.
                if type(value) is int and not assignment.written.isdigit():
                    value = float(value)
                edits.append((assignment.span, _literal(value).strip("()")))
            else:
                declarations.append(f"{name} := {_literal(value)}")
        text, done = "", 0
        for (start, end), written in sorted(edits):
            if start >= done:
                text, done = text + self.text[done:start] + written, end
        first_line = "; ".join(declarations) + line_end(self.text) if declarations else ""
        return first_line + text + self.text[done:]


def _literal(value: Value) -> str:
    if isinstance(value, str):
        return f'"{value}"'
    written = str(value).lower()
    return f"({written})" if written.startswith("-") else written


def _blank_comment(match: re.Match[str]) -> str:
    return re.sub(r"[^\r\n]", " ", match[0]) if match[0].startswith("/") else match[0]


def _blank_text(match: re.Match[str]) -> str:
    return '"' * len(match[0])


def _expression_end(code: str, start: int) -> int:
    """As in Go, a line that ends in an operator, or inside brackets, carries on."""
    depth, end = 0, start
    for index in range(start, len(code)):
        character = code[index]
        if character in ";\r\n" and not depth and code[end - 1] not in "+-*/,&|":
            break
        depth += (character == "(") - (character == ")")
        if not character.isspace():
            end = index + 1
    return end
