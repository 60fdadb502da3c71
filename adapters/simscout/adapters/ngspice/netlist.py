"""A netlist with its includes."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from simscout.adapters.input_files import InputFiles
from simscout.adapters.ngspice.cards import Card, read_cards
from simscout.adapters.ngspice.obstacles import missing_include, schematic_kind
from simscout.adapters.ngspice.parameters import Parameters
from simscout.adapters.ngspice.start_up import StartUp
from simscout.adapters.user_text import read_text, refuse_lookalikes
from simscout.problem.errors import SpecError, choices

_KEY = "simulator.file"
INCLUDE = re.compile(
    r"""\.(inc\w*|lib\w*)\s+(?:"([^"]+)"|'([^']+)'|(\S+))\s*(\S*)""", re.IGNORECASE
)
_GREEK_MU = re.compile(r"(?<![\w.])[\d.]+\N{GREEK SMALL LETTER MU}")


class Netlist:
    def __init__(self, path: Path, files: InputFiles, text: str | None = None) -> None:
        self.path = path
        self.text = read_text(path, _KEY) if text is None else text
        if editor := schematic_kind(self.text):
            raise SpecError(f"{_KEY}: {path.name} is a drawing. Export its netlist from {editor}.")
        self.start_up = StartUp(path.parent)
        self.cards = self._read_cards(self.text, has_title=True)
        """Those of the file itself."""
        self.includes: dict[Card, str] = {}
        """The file's own cards that include a file near it, and the path as written."""
        self.libraries: list[tuple[Path, Card]] = []
        """The cards that choose a section of a library, less those inside one."""
        self.library_files: set[Path] = set()
        self.targets: dict[tuple[Path, Card], Path] = {}
        """The file that each `.include` or `.lib` leads to."""
        self.misread: set[Path] = set()
        """The includes that ngspice cannot read as they were saved."""
        self._files = files
        self.included_cards: dict[Path, list[Card]] = {}
        self.placed_cards = list(self._expand(path, self.cards, None, []))
        """Every card with its file, and with includes in their place."""
        self.all_cards = [card for _, card in self.placed_cards]
        self.keywords = {card.keyword for card in self.all_cards}
        self.parameters = Parameters(self.placed_cards)
        self.in_other_sections: set[str] = set()
        """The parameters that are defined by a section which a run may be given."""
        self._refuse_signs()

    def add_section(self, card: Card, section: str, key: str) -> None:
        """Put the files of another section of the library on `card` under watch."""
        file = self.targets[self.path, card]
        try:
            cards = list(self._expand(file, self.included_cards[file], section.lower(), []))
        except SpecError as error:
            raise SpecError(key + str(error).removeprefix(_KEY)) from None
        self.in_other_sections |= Parameters(cards).definitions.keys()

    def _read_cards(self, text: str, *, has_title: bool = False) -> list[Card]:
        return read_cards(text, has_title=has_title, for_pspice=self.start_up.is_pspice)

    def _read_include(self, file: Path, by_section: bool) -> list[Card]:
        text = read_text(file, _KEY)
        # The mark spoils the first line, which matters little if it stands outside any section.
        is_marked = re.match("\N{BYTE ORDER MARK}" + r"[ \t]*\." * by_section, text)
        # It takes a file with old Mac line ends for one line, which is often a comment.
        if is_marked or len(re.findall(r"\r[^\r\n]", text)) > text.count("\n"):
            if file in self.library_files:
                raise SpecError(
                    f"{_KEY}: ngspice would misread {file.name}. Save it with no byte-order mark, "
                    "and with Unix or Windows line ends."
                )
            self.misread.add(file)
        return self._read_cards(text.removeprefix("\N{BYTE ORDER MARK}"))

    def _refuse_signs(self) -> None:
        for file, card in self.placed_cards:
            if card.text.isascii() or card.keyword in (".title", "echo", "plot", "gnuplot"):
                continue
            code = re.sub("'[^']*'", "", card.text) if card.in_control else card.text
            refuse_lookalikes(code, file.name, card.first + 1)
            if not card.in_control and (mu := _GREEK_MU.search(card.text)):
                raise SpecError(
                    f"{_KEY}: {file.name}, line {card.first + 1}: ngspice ignores the Greek mu in "
                    f'"{mu[0]}", and would be out by a million. Write u.'
                )

    def _expand(
        self, file: Path, cards: list[Card], section: str | None, chain: list[object]
    ) -> Iterator[tuple[Path, Card]]:
        """The cards of `file`, or of one `.lib` section of it, with includes in their place."""
        if cards and "\0" in cards[0].text:
            raise SpecError(f"{_KEY}: {file.name} is not text. Name a netlist.")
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
                    self.included_cards[target] = self._read_include(target, bool(wanted))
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
        folders = self.path.parent, *self.start_up.source_path, file.parent  # in ngspice's order
        places = [folder / written for folder in folders]
        target = next((place for place in places if place.is_file()), places[-1])
        key = f"{_KEY}: {file.name}, line {card.first + 1}"
        if not target.is_file() and (advice := missing_include(name, self.path.parent)):
            raise SpecError(f'{key}: cannot read "{name}": {advice}')
        self.targets[file, card] = self._files.add(target, key, name)
        if file == self.path and not written.is_absolute() and target == places[0]:
            self.includes[card] = name
        return target
