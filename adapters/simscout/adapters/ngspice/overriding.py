"""Commands that would put a value of their own in place of an input's."""

import itertools
import re
from collections.abc import Iterator, Sequence

from simscout.adapters.ngspice.cards import Card, names_in
from simscout.adapters.ngspice.obstacles import ANALYSES
from simscout.adapters.ngspice.sites import Site

_SETS_TEMPERATURE = re.compile(r"(?:options?|set)\s(?:.*\s)?temp\s*=", re.IGNORECASE)
# `alter r1 5`, `alter m1 w = 2u`, `alter m1 w 2u` and `alter @m1[w] = 2u`
_ALTER = re.compile(r"@?([^\s=\[]+)\s*(?:\[(\w+)\]|(\w+)(?=\s*=|\s+\S))?")
_OWN_VALUE = {None, "dc", "r", "resistance", "c", "cap", "capacitance", "inductance", "gain"}


class Overrides:
    """What follows the first analysis is the deck's own experiment, and is left to it."""

    def __init__(self, cards: Sequence[Card]) -> None:
        self._commands = [card for card in cards if card.in_control]
        analyses = ANALYSES | {"run"}
        self._early = list(itertools.takewhile(lambda c: c.keyword not in analyses, self._commands))
        self._shared = names_in(" ".join(c.rest for c in cards if c.keyword == ".csparam"))

    def of_temperature(self) -> Iterator[Card]:
        return (card for card in self._commands if _SETS_TEMPERATURE.match(card.text))

    def of_param(self, name: str) -> Iterator[Card]:
        for card in self._early if name not in self._shared else ():
            if card.keyword == "alterparam" and card.rest.lower().split("=")[0].split() == [name]:
                yield card

    def of_site(self, site: Site) -> Iterator[Card]:
        """None once the commands have read the element, since they may be scaling its value."""
        element, keys = site.card.keyword, {site.key} if site.key else _OWN_VALUE
        for card in self._early if not site.scope else ():
            rest = card.rest.lower()
            if f"@{element}[" in rest.partition("=")[2]:
                return
            altered = _ALTER.match(rest) if card.keyword == "alter" else None
            if altered and altered[1] == element and (altered[2] or altered[3]) in keys:
                yield card
