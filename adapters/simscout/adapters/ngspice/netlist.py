"""A netlist with its includes: which parameters it defines, and which of them have an effect."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from simscout.adapters.input_files import InputFiles, read_source
from simscout.adapters.ngspice.cards import (
    Card,
    assignments,
    names_in,
    names_read,
    read_cards,
)
from simscout.adapters.ngspice.obstacles import missing_include, schematic_kind
from simscout.problem.errors import SpecError, choices

_KEY = "simulator.file"
INCLUDE = re.compile(
    r"""\.(inc\w*|lib\w*)\s+(?:"([^"]+)"|'([^']+)'|(\S+))\s*(\S*)""", re.IGNORECASE
)
_EXPRESSION = re.compile(r"\{[^{}]*\}|'[^']*'")
_GREEK_MU = re.compile(r"(?<![\w.])[\d.]+\N{GREEK SMALL LETTER MU}")


@dataclass(frozen=True)
class Definition:
    expression: str
    file: Path
    card: Card | None
    """None if it stands in an included file."""


class Netlist:
    def __init__(self, path: Path, files: InputFiles, text: str | None = None) -> None:
        self.path = path
        self.text = read_source(path) if text is None else text
        if editor := schematic_kind(self.text):
            raise SpecError(f"{_KEY}: {path.name} is a drawing. Export its netlist from {editor}.")
        self.cards = read_cards(self.text, has_title=True)
        """Those of the file itself."""
        self.includes: dict[Card, str] = {}
        """The file's own cards that include a file near it, and the path as written."""
        self.definitions: dict[str, Definition] = {}
        """The last top-level `.param` of each name, which is the one that counts."""
        self.libraries: list[tuple[Path, Card]] = []
        """The cards that choose a section of a library, less those inside one."""
        self.library_files: set[Path] = set()
        self.targets: dict[tuple[Path, Card], Path] = {}
        """The file that each `.include` or `.lib` leads to."""
        self._files = files
        self.included_cards: dict[Path, list[Card]] = {}
        self._search = list(_source_path(path.parent))
        self._read: set[str] = set()
        self._in_expressions: set[str] = set()
        self.placed_cards = list(self._expand(path, self.cards, None, []))
        """Every card with its file, and with includes in their place."""
        self.all_cards = [card for _, card in self.placed_cards]
        self._scan(self.placed_cards)

    def add_section(self, card: Card, section: str, key: str) -> None:
        """Put the files of another section of the library on `card` under watch."""
        file = self.targets[self.path, card]
        try:
            list(self._expand(file, self.included_cards[file], section.lower(), []))
        except SpecError as error:
            raise SpecError(key + str(error).removeprefix(_KEY)) from None

    def parameters_with_effect(self, overridden: Collection[str], cards: str = "") -> set[str]:
        """Those that the circuit or further `cards` read, directly or through others that are not
        `overridden`."""
        further = names_in(" ".join(_EXPRESSION.findall(cards)))
        used = list(self._in_expressions | further | (self._read & self.definitions.keys()))
        for name in used:
            if name in self.definitions and name not in overridden:
                used += names_in(self.definitions[name].expression).difference(used)
        return set(used)

    def _scan(self, cards: list[tuple[Path, Card]]) -> None:
        # For each open subcircuit: its own names, and what its cards read.
        scopes: list[tuple[set[str], set[str], set[str]]] = []
        scopes.append((set(), self._read, self._in_expressions))
        for file, card in cards:
            if card.in_control or card.keyword == ".title":
                continue
            if mu := _GREEK_MU.search(card.text):
                raise SpecError(
                    f"{_KEY}: {file.name}, line {card.first + 1}: ngspice ignores the Greek mu in "
                    f'"{mu[0]}", and would be out by a million. Write u.'
                )
            if card.keyword == ".subckt":
                scopes.append((set(), set(), set()))
            if card.keyword in (".param", ".subckt"):
                for name, expression in assignments(card.rest):
                    if len(scopes) == 1:
                        place = card if file == self.path else None
                        self.definitions[name] = Definition(expression, file, place)
                    else:
                        scopes[-1][0].add(name)
                        scopes[-2 if names_in(expression) == {name} else -1][2].update(
                            names_in(expression)
                        )
            elif card.keyword == ".ends" and len(scopes) > 1:
                own, read, in_expressions = scopes.pop()
                scopes[-1][1].update(read - own)
                scopes[-1][2].update(in_expressions - own)
            else:
                is_condition = card.keyword.startswith((".if", ".elseif"))
                expressions = [card.text] if is_condition else _EXPRESSION.findall(card.text)
                scopes[-1][1].update(names_read(card.rest))
                scopes[-1][2].update(names_in(" ".join(expressions)))

    def _expand(
        self, file: Path, cards: list[Card], section: str | None, chain: list[object]
    ) -> Iterator[tuple[Path, Card]]:
        """The cards of `file`, or of one `.lib` section of it, with includes in their place."""
        if cards and "\0" in cards[0].text:
            raise SpecError(f"{_KEY}: {file.name} is binary or UTF-16. Save it as UTF-8 text.")
        inside = None
        sections = []
        for card in cards:
            match = INCLUDE.match(card.text)
            name = match and (match[2] or match[3] or match[4])
            is_library = card.keyword.startswith(".lib")
            if name and is_library and section and len(card.text.split()) == 2:
                sections.append(inside := name.lower())
            elif card.keyword == ".endl":
                inside = None
            elif inside != section:
                continue
            elif match and name:
                target = self._find(name, file, card)
                wanted = match[5].strip("\"'").lower() if is_library else ""
                step = target.resolve(), wanted or None
                if wanted and file not in self.library_files:
                    self.libraries.append((file, card))
                if wanted or file in self.library_files:
                    self.library_files |= {target} - {self.path}
                if step in chain:
                    raise SpecError(f"{_KEY}: {name} includes itself. Remove that line.")
                if target not in self.included_cards:
                    self.included_cards[target] = read_cards(read_source(target), has_title=False)
                yield from self._expand(
                    target, self.included_cards[target], step[1], [*chain, step]
                )
            else:
                yield file, card
        if section and section not in sections:
            raise SpecError(
                f'{_KEY}: {file.name} has no section "{section}". '
                f"{choices(section, sections, 'It has')}"
            )

    def _find(self, name: str, file: Path, card: Card) -> Path:
        written = Path(os.path.expandvars(name)).expanduser()
        places = [folder / written for folder in (file.parent, self.path.parent, *self._search)]
        target = next((place for place in places if place.is_file()), places[0])
        key = f"{_KEY}: {file.name}, line {card.first + 1}"
        if not target.is_file() and (advice := missing_include(name, self.path.parent)):
            raise SpecError(f'{key}: cannot read "{name}": {advice}')
        self.targets[file, card] = self._files.add(target, key, name)
        if file == self.path and not written.is_absolute() and target == places[0]:
            self.includes[card] = name
        return target


def _source_path(folder: Path) -> Iterator[Path]:
    """The folders that a .spiceinit tells ngspice to search for includes."""
    for place in (folder, Path.home()):
        if (file := place / ".spiceinit").is_file():
            text = os.path.expandvars(read_source(file))
            for listed in re.findall(r"^\s*set\s+sourcepath\s*=\s*\((.*)\)", text, re.MULTILINE):
                yield from (folder / Path(name.strip('"')).expanduser() for name in listed.split())
            return
