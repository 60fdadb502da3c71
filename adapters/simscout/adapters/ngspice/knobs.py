"""Which card or `.param` each input of a study sets, and the inputs that would set nothing."""

import re
from collections.abc import Collection, Mapping
from functools import cached_property

from simscout.adapters.inputs import Inputs
from simscout.adapters.ngspice.cards import read_literal
from simscout.adapters.ngspice.netlist import Netlist
from simscout.adapters.ngspice.overriding import Overrides
from simscout.adapters.ngspice.sites import Site, find_sites, rewrite
from simscout.adapters.ngspice.sizing import spell
from simscout.problem.errors import SpecError, choices
from simscout.problem.trial import Point, Value

_TEMPERATURE = {"temp", "temperature"}


class Knobs:
    def __init__(
        self,
        netlist: Netlist,
        inputs: Inputs,
        params: Collection[str],
        elements: Mapping[str, list[str] | str],
    ) -> None:
        """`params` are the names that have an effect as they are."""
        self._netlist, self._inputs = netlist, inputs
        keys = {name.lower(): key for name, key in inputs.study_keys().items()}
        self.sites: dict[str, list[Site]] = {}
        for name, listed in elements.items():
            key = f"simulator.elements.{name}"
            if name.lower() not in keys or not listed:
                raise SpecError(
                    f'{key}: list the values that a parameter sets, as in ["m1_w", "m2_w"]. '
                    + choices(name, inputs.study_keys(), "The inputs are")
                )
            names = [listed] if isinstance(listed, str) else listed
            self.sites[name.lower()] = [site for other in names for site in self._find(other, key)]
        defined = netlist.parameters.definitions.keys()
        others = [name for name in keys if name not in params and name not in self.sites]
        for name in (name for name in others if name not in _TEMPERATURE):
            if name in defined:
                raise SpecError(
                    f'{keys[name]}: {netlist.path.name} defines "{name}" but never uses it, so it '
                    f"would have no effect. Write {{{name}}} where the value belongs, or remove it "
                    "here."
                )
            self.sites[name] = self._find(name, keys[name], defined & params)
        self._temperature = _TEMPERATURE.intersection(others)
        self._no_params = (self._temperature | self.sites.keys()) - {*params, *defined}
        self._check(keys)

    @property
    def own_values(self) -> dict[str, Value | None]:
        cards = [card for card in self._netlist.all_cards if card.keyword == ".temp"]
        temperature = read_literal(cards[-1].rest) if cards else None
        return dict.fromkeys(self._temperature, temperature) | {
            name: sites[0].value for name, sites in self.sites.items()
        }

    def watch_sections(self) -> None:
        """Check each `.lib` section that a run may be given, and put its files under watch."""
        for name, text in self._inputs.texts():
            for site in self.sites.get(name.lower(), ()):
                if site.card.keyword == ".lib":
                    self._netlist.add_section(site.card, text, self._inputs.study_keys()[name])

    def place(self, inputs: Point) -> tuple[Point, dict[int, str], list[str]]:
        """The inputs that are left for `.param`, new text for some lines, and cards to add."""
        values = [
            (site, value if isinstance(value, str) else spell(value))
            for name, value in inputs.items()
            for site in self.sites.get(name.lower(), ())
        ]
        added = [f".temp {x}" for name, x in inputs.items() if name.lower() in self._temperature]
        left = {name: x for name, x in inputs.items() if name.lower() not in self._no_params}
        return left, rewrite(self._netlist.text, values), added

    @cached_property
    def _all_sites(self) -> dict[str, list[Site]]:
        return find_sites(self._netlist)

    def _find(self, name: str, key: str, params: Collection[str] = ()) -> list[Site]:
        sites, folded = self._all_sites, re.sub(r"\W", "_", name.lower())
        if folded in sites:
            return sites[folded]
        fitting = [known for known in sites if known.endswith(f"_{folded}")]
        if len(fitting) == 1 and folded.startswith(sites[fitting[0]][0].card.keyword):
            return sites[fitting[0]]
        own = fitting or [n for n, alike in sites.items() if alike[0].key in ("", "w", "l")]
        raise SpecError(
            f'{key}: {self._netlist.path.name} never uses "{name}". '
            + choices(name, {*params, *own}, "What can vary is")
        )

    def _check(self, keys: Mapping[str, str]) -> None:
        file, taken = self._netlist.path.name, dict[Site, str]()
        for name, sites in self.sites.items():
            for site in sites:
                if taken.setdefault(site, name) != name:
                    raise SpecError(f'{keys[name]}: "{taken[site]}" sets the same value. Keep one.')
        overrides = Overrides(self._netlist.all_cards)
        for name, key in keys.items():
            for card in (
                *(overrides.of_temperature() if name in self._temperature else ()),
                *(card for site in self.sites.get(name, ()) for card in overrides.of_site(site)),
                *overrides.of_param(name),
            ):
                raise SpecError(
                    f"{key}: `{card.text}` in {file} would override it. Remove that command."
                )
        texts = {name.lower() for name, _ in self._inputs.texts()}
        for name in self._temperature & texts:
            raise SpecError(f"{keys[name]}: give the temperature as a number of degrees Celsius.")
