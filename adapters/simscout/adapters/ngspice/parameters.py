"""Which `.param`s a netlist defines, and which of them have an effect."""

import itertools
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from simscout.adapters.ngspice.cards import WORD, Card, assignments, names_in, read_literal
from simscout.problem.trial import Value

_EXPRESSION = re.compile(r"\{[^{}]*\}|'[^']*'")
_SIGNAL = re.compile(r"(?<![\w.])(?:v(?:db|[mpri])?|i)\([^(){}]*\)", re.IGNORECASE)
# How many of a card's first words name a node, a source or a model. Other elements have two.
_NAMING = {
    **dict.fromkeys(["f", "h", "j", "q", "w", "z"], 3),
    **dict.fromkeys(["e", "g", "m", "o", "s", "t"], 4),
    **dict.fromkeys(["a", "n", "x", ".global", ".save", ".print", ".plot", ".probe"], None),
    **dict.fromkeys([".dc", ".model"], 1),
    **dict.fromkeys([".noise", ".tf"], 2),
}


@dataclass(frozen=True)
class Definition:
    expression: str
    file: Path
    card: Card

    @property
    def value(self) -> Value | None:
        return read_literal(self.expression, is_param=True)


@dataclass
class _Scope:
    """The top level, or a subcircuit."""

    own: set[str] = field(default_factory=set)
    bare: set[str] = field(default_factory=set)
    """Words that would be read as a parameter if there were one of that name."""
    read: set[str] = field(default_factory=set)


class Parameters:
    def __init__(self, cards: Iterable[tuple[Path, Card]]) -> None:
        self.definitions: dict[str, Definition] = {}
        """The last top-level `.param` of each name, which counts even in a false `.if`."""
        self._top = _Scope()
        scopes = [self._top]
        for file, card in cards:
            if card.in_control or card.keyword == ".title":
                continue
            if card.keyword == ".subckt":
                scopes.append(_Scope())
            if card.keyword in (".param", ".subckt"):
                for name, expression in assignments(card.rest):
                    if len(scopes) == 1:
                        self.definitions[name] = Definition(expression, file, card)
                    else:
                        scopes[-1].own.add(name)
                        names = names_in(expression)
                        scopes[-2 if names == {name} else -1].read |= names
            elif card.keyword == ".ends" and len(scopes) > 1:
                inner = scopes.pop()
                scopes[-1].bare |= inner.bare - inner.own
                scopes[-1].read |= inner.read - inner.own
            elif card.keyword.startswith((".if", ".elseif")):
                scopes[-1].read |= names_in(card.text)
            else:
                scopes[-1].bare |= _bare_names(card)
                scopes[-1].read |= _names_in_expressions(card.text)

    def with_effect(self, overridden: Collection[str] = (), cards: str = "") -> set[str]:
        """Those that the circuit or further `cards` read, directly or through others that are not
        `overridden`."""
        used = self._top.read | _names_in_expressions(cards)
        used |= self._top.bare & self.definitions.keys()
        waiting = list(used)
        for name in waiting:
            if name in self.definitions and name not in overridden:
                waiting += (further := names_in(self.definitions[name].expression) - used)
                used |= further
        return used


def _names_in_expressions(text: str) -> set[str]:
    return names_in(_SIGNAL.sub(" ", " ".join(_EXPRESSION.findall(text))))


def _bare_names(card: Card) -> set[str]:
    """The node `vdd` is no use of `.param vdd`."""
    words = WORD.findall(card.rest if card.keyword == ".model" else _SIGNAL.sub("_", card.rest))
    kind = card.keyword if card.keyword[0] == "." else card.keyword[0]
    leading = list(itertools.takewhile(lambda word: not word[0], words))
    naming = leading[: _NAMING.get(kind, 0 if kind[0] == "." else 2)]
    return names_in(" ".join(value for _, value in words[len(naming) :]))
