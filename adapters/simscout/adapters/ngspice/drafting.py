"""The values and waveforms of a netlist, for a first study file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from simscout.adapters.draft import Candidate, Draft
from simscout.adapters.input_files import InputFiles
from simscout.adapters.ngspice.cards import names_in
from simscout.adapters.ngspice.netlist import Netlist
from simscout.adapters.ngspice.obstacles import ANALYSES
from simscout.adapters.ngspice.script import read_script
from simscout.adapters.ngspice.sites import find_sites

_CONDITION = re.compile(r"v(dd|ss|cc|ee|cm)\w?$|supply|^temp|_switch$|^pi$")
_COUNTS = "m", "nf", "mult", "ng"
_ALTERED = re.compile(r"(?:alter\s+@?|\.?dc\s+)(\w+)", re.IGNORECASE)
_SHOWN = {"plot", "wrdata", "write", "hardcopy", "gnuplot", "print", ".plot", ".print", ".save"}
_VOLTAGE = re.compile(r"\bv(?:db|m|p|r|i)?\(([^()\s]+)\)")
_CURRENT = re.compile(r"\bi\((v\w*)\)|\b(v\w*)#branch")
_GROUND = {"0", "gnd"}
_MOST_SIGNALS = 3


def draft_netlist(path: Path, files: InputFiles) -> Draft:
    netlist = Netlist(path, files)
    params = list(_params(netlist))
    has_params = any(not candidate.doubt for candidate in params)
    return Draft([*params, *_elements(netlist, has_params)], _outputs(netlist))


def _params(netlist: Netlist) -> Iterator[Candidate]:
    with_effect = netlist.parameters.with_effect()
    models = {file for file, card in netlist.placed_cards if card.keyword == ".model"}
    foreign = (netlist.library_files | models) - {netlist.path}
    own = [card for file, card in netlist.placed_cards if file not in foreign]
    circuit = " ".join(
        card.text.lower()
        for card in own
        if not card.in_control and card.keyword[1:] not in (*ANALYSES, "meas", "measure", "temp")
    )
    mentions = Counter(re.findall(r"\w+", circuit))
    keys_of = defaultdict(set)
    for key, name in re.findall(r"\b(\w+)\s*=\s*[{']?\s*(\w+)", circuit):
        keys_of[name].add(key)
    for name, definition in netlist.parameters.definitions.items():
        value = definition.value
        if name not in with_effect or definition.file in foreign or not isinstance(value, float):
            continue
        keys = keys_of[name]
        doubt = "a test condition" if _CONDITION.search(name) or mentions[name] < 2 else ""
        source = "" if definition.file == netlist.path else f"in {definition.file.name}"
        is_count = bool(keys) and keys <= {*_COUNTS} and value.is_integer()
        yield Candidate(name, value, source, doubt, is_count, "l" in keys)


def _elements(netlist: Netlist, has_params: bool) -> Iterator[Candidate]:
    altered = {
        match[1].lower() for card in netlist.all_cards if (match := _ALTERED.match(card.text))
    }
    taken = netlist.parameters.definitions.keys() | netlist.parameters.with_effect()
    for name, (site, *_) in find_sites(netlist).items():
        value, letter = site.value, site.card.keyword[0]
        if not isinstance(value, float) or name in taken or site.key not in ("", "w", "l"):
            continue
        doubts = {
            "the deck sweeps or alters it": site.card.keyword in altered,
            "a source": letter in "vi",
            "a coupling": letter == "k",
            "a length": site.key == "l",
            "in an included subcircuit": site.file != netlist.path and not site.key and site.scope,
            "an element": has_params,
        }
        doubt = next((cause for cause, holds in doubts.items() if holds), "")
        yield Candidate(
            name, value, " ".join(site.card.text.split()), doubt, False, site.key == "l"
        )


def _outputs(netlist: Netlist) -> dict[str, Any]:
    """Names for what the deck prints, and measurements if it has none of its own."""
    reported = read_script(netlist, []).reported
    outputs: dict[str, Any] = {_plain(text): text for text in reported if not text.isidentifier()}
    if netlist.keywords & {"meas", ".meas", ".measure"}:
        return outputs
    analyses = {card.keyword[not card.in_control :] for card in netlist.all_cards} & ANALYSES
    for signal in _signals(netlist)[:_MOST_SIGNALS]:
        name = _plain(signal)
        entries = {
            "op": {"op": {"measure": "value"}},
            "tran": {word: {"measure": word} for word in ("max", "min", "mean")},
            "dc": {f"dc_{word}": {"measure": word} for word in ("max", "min")},
            "ac": {
                "peak_db": {"measure": "max", "of": f"db({signal})"},
                "passband": {"measure": "passband"},
                "bw": {"measure": "bandwidth"},
            },
        }
        for analysis in sorted(analyses & entries.keys()):
            for ending, entry in entries[analysis].items():
                place = {"of": entry.get("of", signal), "analysis": analysis}
                outputs[f"{name}_{ending}"] = entry | place
    return outputs | ({"noise": "onoise_total"} if "noise" in analyses else {})


def _signals(netlist: Netlist) -> list[str]:
    """What the deck shows, or else its nodes: the outputs, if the names tell which they are."""
    nodes, driven = _nodes(netlist)
    lets = (card.rest.lower() for card in netlist.all_cards if card.keyword == "let")
    vectors = {text.partition("=")[0].strip() for text in lets}
    shown = []
    for text in (card.rest.lower() for card in netlist.all_cards if card.keyword in _SHOWN):
        named = [*_VOLTAGE.findall(text), *(word for word in text.split() if word in nodes)]
        shown += [f"v({node})" for node in named if node not in driven]
        shown += [f"i({called or branch})" for called, branch in _CURRENT.findall(text)]
        shown += sorted(names_in(text) & vectors)
    signals = list(dict.fromkeys(shown or (f"v({x})" for x in nodes if x not in driven)))
    return [signal for signal in signals if "out" in signal] or signals


def _nodes(netlist: Netlist) -> tuple[list[str], set[str]]:
    """Those outside subcircuits, and those that a source holds against ground."""
    nodes, driven, depth = [], set(_GROUND), 0
    for card in netlist.all_cards:
        depth += (card.keyword == ".subckt") - (card.keyword == ".ends")
        if not depth and not card.in_control and card.keyword[0] in "rclmqjdxvebg":
            words = [word for word in card.rest.lower().split() if "=" not in word]
            nodes += words[:-1] if card.keyword[0] == "x" else words[:2]
            if card.keyword[0] == "v" and _GROUND.intersection(words[:2]):
                driven.update(words[:2])
    return nodes, driven


def _plain(text: str) -> str:
    return re.sub(r"\W+", "_", text).strip("_")
