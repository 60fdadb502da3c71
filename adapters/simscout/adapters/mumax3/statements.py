"""An mx3 script's assignments and calls, each with the blocks that it stands in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_TOKEN = re.compile(r"\b(for|if|else)\b|([{}])|(?<![\w.])(\w+)[ \t]*(:?=(?!=)[ \t]*|\()")
_SOLVING = {"run", "steps", "runwhile", "relax", "minimize"}


@dataclass(frozen=True)
class Statement:
    name: str
    """In lower case, since mumax3 ignores case."""
    sign: str
    """`:=`, `=`, or `(` for a call."""
    start: int
    span: tuple[int, int]
    """Of the value that is assigned."""
    within: tuple[tuple[str, int], ...]
    """The keyword and position of each loop or condition around it."""

    @property
    def declares(self) -> bool:
        return self.sign == ":="

    @property
    def is_conditional(self) -> bool:
        return any(keyword != "for" for keyword, _ in self.within)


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
            sign, start = token[4].strip(), token.end()
            span = start, start if sign == "(" else _expression_end(code, start)
            yield Statement(token[3].lower(), sign, token.start(), span, tuple(blocks))


def unsaved_ends(statements: list[Statement], length: int) -> Iterator[int]:
    """Where the script may end with its state in no row of the table: at `Exit()`, or `length`."""
    solved: tuple[tuple[str, int], ...] = ()
    is_saved = False
    for call in (statement for statement in statements if statement.sign == "("):
        if call.name in _SOLVING:
            solved, is_saved = call.within, False
        elif call.name == "tablesave":
            is_saved |= call.within == solved[: len(call.within)]
        elif call.name == "exit" and not is_saved:
            yield call.start
    if not is_saved:
        yield length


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
