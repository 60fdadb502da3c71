"""What an input can set in a netlist that has no `.param` for it: a value on a card."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from simscout.adapters.ngspice.cards import Card, read_literal, split_lines, without_comment
from simscout.adapters.ngspice.netlist import Netlist
from simscout.problem.trial import Value

_WORD = re.compile(r"""(?:([\w.]+)\s*=\s*)?(\{[^{}]*\}|'[^']*'|"[^"]*"|[^\s=(),]+)""")
_VALUE_WORD = {"r": 3, "c": 3, "l": 3, "k": 3, "v": 3, "i": 3, "f": 4, "h": 4, "e": 5, "g": 5}
_VALUE_KEYS = {"r": "r resistance", "c": "c cap", "l": "l inductance", "v": "dc", "i": "dc"}


@dataclass(frozen=True)
class Site:
    file: Path
    card: Card
    word: int
    """Its place among the card's words."""
    written: str
    key: str
    """What stands before its `=`; empty for the element's own value."""
    scope: str = ""
    """Its subcircuit."""

    @property
    def value(self) -> Value | None:
        return self.written if self.card.keyword == ".lib" else read_literal(self.written)


def find_sites(netlist: Netlist) -> dict[str, Site]:
    """`r1` is R1's value and `m1_w` is M1's width. In the subcircuit `amp`, it is `amp_m1_w`."""
    sites: dict[str, Site] = {}
    for scope, file, card in _cards_in_use(netlist):
        for name, site in _sites_of(file, card):
            sites[re.sub(r"\W", "_", f"{scope}_{name}" if scope else name)] = replace(
                site, scope=scope
            )
    libraries = [
        Site(file, card, 2, words[2][2].strip("\"'").lower(), "")
        for file, card in netlist.libraries
        if len(words := list(_WORD.finditer(card.text))) > 2
    ]
    sections = Counter(site.written for site in libraries)
    sites |= {f"lib_{site.written}": site for site in libraries if sections[site.written] == 1}
    return sites | ({"lib": libraries[0]} if libraries else {})


def rewrite(text: str, values: Iterable[tuple[Site, str]]) -> dict[int, str]:
    """New text, by index, for the lines that hold these sites."""
    lines = split_lines(text)
    changed = {}
    for site, spelt in sorted(values, key=lambda pair: -pair[0].word):
        span = range(site.card.first, site.card.last + 1)
        # The card as it is laid out, with blanks for its comments and continuation marks.
        code = "".join(
            re.sub(
                r"^(\s*)\+|\\\\(?=\s*$)", lambda mark: " " * len(mark[0]), without_comment(line)
            ).ljust(len(line))
            for line in (lines[index] for index in span)
        )
        start, end = list(_WORD.finditer(code))[site.word].span(2)
        for index in span:
            line = lines[index]
            if start < len(line) and end > 0:
                body = line.rstrip("\r\n")
                # An expression may run over several lines.
                head = body[:start] + spelt if start >= 0 else "+ "
                changed[index] = lines[index] = head + body[end:] + line[len(body) :]
            start, end = start - len(line), end - len(line)
    return changed


def _cards_in_use(netlist: Netlist) -> Iterator[tuple[str, Path, Card]]:
    """Elements with their subcircuit, less those of a library and of unused subcircuits."""
    scopes, cards = [""], []
    for file, card in netlist.placed_cards:
        if card.in_control or file in netlist.library_files:
            continue
        if card.keyword == ".subckt":
            scopes.append("".join(card.rest.lower().split()[:1]))
        elif card.keyword == ".ends" and len(scopes) > 1:
            scopes.pop()
        elif card.keyword[0].isalpha():
            cards.append((scopes[-1], file, card))
    calls: dict[str, set[str]] = {}
    for scope, _, card in cards:
        if card.keyword[0] == "x":
            calls.setdefault(scope, set()).add(subcircuit_of(card))
    used = [""]
    for scope in used:
        used += calls.get(scope, set()).difference(used)
    return (entry for entry in cards if entry[0] in used)


def subcircuit_of(card: Card) -> str:
    """What an `x` card calls."""
    words = [word for key, word in _WORD.findall(card.text.lower()) if not key]
    return str(next(word for word in reversed(words) if word != "params:"))


def _sites_of(file: Path, card: Card) -> Iterator[tuple[str, Site]]:
    words = _WORD.findall(card.text.lower())
    letter = card.keyword[0]
    own = [i for i, (key, _) in enumerate(words) if key in _VALUE_KEYS.get(letter, "").split()]
    if letter in "vi":
        own += [i + 1 for i, word in enumerate(words[:-1]) if i > 2 and word == ("", "dc")]
    # In `e1 a b poly(2) ...` and its like, the word in the gain's place is no gain.
    if letter in _VALUE_WORD and (
        letter in "vi" or not re.search(r"poly|table", card.rest.lower())
    ):
        own += [i for i in [_VALUE_WORD[letter]] if i < len(words) and not words[i][0]]
    for index, (key, written) in enumerate(words):
        if read_literal(written) is None and written[0] not in "{'":
            continue
        if index in own[:1]:
            yield card.keyword, Site(file, card, index, written, "")
        elif key and letter != "b":
            yield f"{card.keyword}_{key}", Site(file, card, index, written, key)
