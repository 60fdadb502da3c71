"""An mx3 script: its statements, putting values into it, and drafting a study from it."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from simscout.adapters.draft import Candidate, Draft, first_reason
from simscout.adapters.input_files import InputFiles, line_end
from simscout.adapters.user_text import read_script
from simscout.problem.numbers import read_float
from simscout.problem.trial import Point, Value

_TOKEN = re.compile(r"\b(for|if|else)\b|([{}])|(?<![\w.])(\w+)[ \t]*(:?=(?!=)[ \t]*|\()")
_SOLVING = {"run", "steps", "runwhile", "relax", "minimize"}

Edit = tuple[tuple[int, int], str]
"""The start and end of a piece of the script, and the text that replaces it."""


@dataclass(frozen=True)
class Statement:
    name: str
    """In lower case, since mumax3 ignores case."""
    operator: str
    """`:=`, `=`, or `(` for a call."""
    start: int
    span: tuple[int, int]
    """The start and end of the assigned expression, or of a call's arguments."""
    enclosing: tuple[tuple[str, int], ...]
    """The keyword and position of each loop or condition around it."""

    @property
    def declares(self) -> bool:
        return self.operator == ":="

    @property
    def is_conditional(self) -> bool:
        return any(keyword != "for" for keyword, _ in self.enclosing)


def read_statements(code: str) -> Iterator[Statement]:
    """`code` has no comments, and nothing between its quotes."""
    blocks: list[tuple[str, int]] = []
    in_header = False
    for token in _TOKEN.finditer(code):
        if token[1] or token[2] == "{":
            if not in_header:
                blocks.append((token[1] or "for", token.start()))  # a bare block always runs
            in_header = bool(token[1])
        elif token[2]:
            del blocks[-1:]
        else:
            operator, start = token[4].strip(), token.end()
            span = start, (_arguments_end if operator == "(" else _expression_end)(code, start)
            yield Statement(token[3].lower(), operator, token.start(), span, tuple(blocks))


def exits_without_save(statements: list[Statement], length: int) -> Iterator[int]:
    """The offset of each `Exit()`, and of the end, if no `TableSave()` follows the last solve."""
    solved: tuple[tuple[str, int], ...] = ()
    is_saved = False
    for call in (statement for statement in statements if statement.operator == "("):
        if call.name in _SOLVING:
            solved, is_saved = call.enclosing, False
        elif call.name == "tablesave":
            is_saved |= call.enclosing == solved[: len(call.enclosing)]
        elif call.name == "exit" and not is_saved:
            yield call.start
    if not is_saved:
        yield length


def _arguments_end(code: str, start: int) -> int:
    depth = 1
    for index in range(start, len(code)):
        depth += (code[index] == "(") - (code[index] == ")")
        if not depth:
            return start + len(code[start:index].rstrip(" \t\r\n,"))
    return len(code)


def _expression_end(code: str, start: int) -> int:
    """As in Go, a line that ends in an operator, or inside brackets, carries on."""
    depth, end = 0, start
    for index in range(start, len(code)):
        character = code[index]
        if character in ";\r\n{}" and not depth and code[end - 1] not in "+-*/,&|":
            break
        depth += (character == "(") - (character == ")")
        if not character.isspace():
            end = index + 1
    return end


_COMMENT_OR_TEXT = re.compile(r'//[^\r\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|`[^`]*`', re.DOTALL)
_FIELD = re.compile(r"\{\{[ \t]*([^\W\d]\w*)[ \t]*\}\}")
_TABLE_VARIABLE = re.compile(r"\btableaddvar\s*\(\s*(\w+)", re.IGNORECASE)
_VECTOR = re.compile(r"vector\s*\(", re.IGNORECASE)
_LOADED = re.compile(r"\b(?:loadfile|imageshape|ext_initgeomfromovf)\s*\((.*)", re.IGNORECASE)
_NOT_UTF8 = re.compile(r"[\udc80-\udcff]+")
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")


def read_mx3(path: Path) -> str:
    """The script as mumax3 can read it, which is only in UTF-8 and with a line feed on each line.

    Other bytes, which it refuses even in a comment, are taken for Windows-1252.
    """
    text = re.sub(r"\r(?!\n)", "\n", read_script(path, "simulator.file"))
    return _NOT_UTF8.sub(
        lambda run: run[0].encode(errors="surrogateescape").decode("cp1252", "replace"), text
    )


class Script:
    def __init__(self, text: str) -> None:
        self.text = text
        self.uncommented = _COMMENT_OR_TEXT.sub(_blank_comment, text)
        self._masked = _COMMENT_OR_TEXT.sub(_mask_string, self.uncommented)
        code = _FIELD.sub(lambda field: "0" * len(field[0]), self._masked)
        self.fields = {field[1].lower() for field in _FIELD.finditer(self.uncommented)}
        self.mentions: dict[str, list[int]] = defaultdict(list)
        """The offsets at which each name occurs, by lower-case name."""
        for name in _NAME.finditer(code):
            self.mentions[name[0].lower()].append(name.start())
        self._table_variables = {name.start(1) for name in _TABLE_VARIABLE.finditer(code)}
        statements = list(read_statements(code))
        self.calls = [statement for statement in statements if statement.operator == "("]
        self._exits_without_save = list(exits_without_save(statements, len(text)))
        self._all_assignments: dict[str, list[Statement]] = defaultdict(list)
        self.assignments: dict[str, Statement] = {}
        """Each name's first assignment outside any loop or condition."""
        for statement in (found for found in statements if found.operator != "("):
            self._all_assignments[statement.name].append(statement)
            if not statement.enclosing:
                self.assignments.setdefault(statement.name, statement)
        for assigned in list(self._all_assignments):
            self._add_components(assigned, code)

    def written(self, name: str) -> str:
        return self.text[slice(*self.assignments[name].span)]

    def value(self, name: str) -> Value | None:
        """What the script assigns, unless that is computed."""
        quoted = re.fullmatch(r'"([^"]*)"', self.written(name))
        return quoted[1] if quoted else read_float(self.written(name))

    def why_unused(self, name: str) -> str:
        """Why an input that has no field would not take effect, or "" if it would."""
        first, every = self.assignments.get(name), self._all_assignments.get(name, [])
        if name == "t":
            return 'cannot take it, since "T" is the time in mumax3, in either case'
        if not first and any(other.declares for other in every):
            return f'declares "{name}" only inside a loop or condition'
        if first and not first.declares:
            return f'sets "{name}" {len(every)} times' * (len(every) > 1)
        start = first.start if first else -1  # it is then declared at the start
        later = [place for place in self.mentions[name] if place > start]
        if not later:
            return f'declares "{name}" but never uses it'
        # TableAddVar reads its variable when a row is saved, so the call itself is not a read.
        reads = {*later} - self._table_variables - {other.start for other in every}
        replacing = (x for x in every if x.start > start and x.operator == "=")
        ends = [other.span[1] for other in replacing if not other.is_conditional]
        is_replaced = bool(ends) and all(place >= ends[0] for place in reads)
        return f'replaces "{name}" before it uses it' * is_replaced

    def computed_files(self) -> list[str]:
        """Patterns for the files that the script loads by a name that it puts together."""
        patterns = []
        for call in _LOADED.findall(self.uncommented):
            parts = re.findall(r'"([^"]*)"', call.partition(";")[0])
            is_whole = re.match(r'\s*(?:sprintf\s*\(\s*)?"', call, re.IGNORECASE)
            name = "*".join(parts[:1] if is_whole else parts)
            patterns.append(re.sub(r"%[\d.+-]*[a-zA-Z]|\{\{.*?\}\}", "*", name))
        return [pattern for pattern in patterns if "*" in pattern]

    def filled(self, inputs: Point, *, is_run: bool = False, seeding: Sequence[Edit] = ()) -> str:
        """The script with each input in its {{fields}}, else its assignment, else at the start.

        That of a run saves its final state, and its lines keep their numbers for error messages.
        """
        values = {name.lower(): value for name, value in inputs.items()}
        edits = [
            ((end, end), "\nTableSave()\n" if end == len(self.text) else "TableSave(); ")
            for end in self._exits_without_save * is_run
        ]
        edits += seeding
        for field in _FIELD.finditer(self.uncommented):
            value = values[field[1].lower()]
            is_quoted = self._masked[field.start()] != "{"
            edits.append((field.span(), str(value) if is_quoted else _literal(value)))
        declarations = []
        for name, value in inputs.items():
            if name.lower() in self.fields:
                continue
            if assignment := self.assignments.get(name.lower()):
                # A variable takes the type of its first value, and a later 0.5 must still fit.
                if type(value) is int and not self.written(name.lower()).isdigit():
                    value = float(value)
                edits.append((assignment.span, _literal(value).strip("()")))
            else:
                declarations.append(f"{name} := {_literal(value)}")
        text, done = "", 0
        for (start, end), written in sorted(edits):
            if start >= done:
                text, done = text + self.text[done:start] + written, end
        separator = "; " if is_run else line_end(self.text)
        return "; ".join(declarations) + separator * bool(declarations) + text + self.text[done:]

    def _add_components(self, name: str, code: str) -> None:
        """The numbers in `B_ext = Vector(0, 1, 0)` are `b_ext_x` to `b_ext_z`.

        Those of a name that is set several times are `b_ext_1_x`, `b_ext_2_x` and so on.
        """
        every = self._all_assignments[name]
        for count, statement in enumerate(every, 1):
            opening = _VECTOR.match(code, *statement.span)
            if not opening or statement.enclosing or (statement.declares and self.why_unused(name)):
                continue
            commas, depth = [opening.end() - 1], 1
            for index in range(opening.end(), statement.span[1]):
                depth += (code[index] == "(") - (code[index] == ")")
                commas += [index] * (depth == 0 or (depth == 1 and code[index] == ","))
            for axis, (start, end) in zip("xyz", itertools.pairwise(commas), strict=False):
                written = self.uncommented[start + 1 : end]
                own = f"{name}_{count}_{axis}" if len(every) > 1 else f"{name}_{axis}"
                if read_float(written.strip()) is not None and own not in self.mentions:
                    span = end - len(written.lstrip()), start + 1 + len(written.rstrip())
                    self.assignments[own] = Statement(own, "=", span[0], span, ())


def _literal(value: Value) -> str:
    if isinstance(value, str):
        return f'"{value}"'
    written = str(value).lower()
    return f"({written})" if written.startswith("-") else written


def _blank_comment(match: re.Match[str]) -> str:
    return re.sub(r"[^\r\n]", " ", match[0]) if match[0].startswith("/") else match[0]


def _mask_string(match: re.Match[str]) -> str:
    return '"' * len(match[0])


_MESH = re.compile(r"\bset(?:gridsize|cellsize|mesh|pbc)\s*\((.*)")
_CONTROL_FLOW = re.compile(r"\b(?:for\b|if\b|\w*auto(?:save|snapshot)\b)([^{\n]*)|(\w*seed\w*)")
_DIRECTION = re.compile(r"(anis(u|c[12])|fixedlayer)(_\d+)?_[xyz]")
_SOLVER = re.compile(r"m(?:ax|in)dt|maxerr|fixdt|edgesmooth|minimizer\w+|relaxtorquethreshold")


def draft_script(path: Path, files: InputFiles) -> Draft:
    script = Script(read_mx3(path))
    code = script.uncommented.lower()
    mesh = re.findall(r"\w+", " ".join(_MESH.findall(code)))
    control_flow = re.findall(r"\w+", " ".join(map("".join, _CONTROL_FLOW.findall(code))))
    candidates = [Candidate(name, None) for name in sorted(script.fields)]
    for name, first in script.assignments.items():
        value = script.value(name)
        if isinstance(value, float) and name not in script.fields and not script.why_unused(name):
            exclusions = {
                "the mesh": name in mesh,
                "the solver's": _SOLVER.fullmatch(name),
                "a direction": _DIRECTION.fullmatch(name),
                "it steers the run": name in control_flow,
            }
            why_excluded = first_reason(exclusions)
            is_count = first.declares and script.written(name).isdecimal()
            candidates.append(Candidate(name, value, why_excluded=why_excluded, is_count=is_count))
    return Draft(candidates, likely_metrics=("mx", "my", "mz"))
