"""The values of a MIF, for a first study file."""

import re
from pathlib import Path

from simscout.adapters.draft import Candidate, Draft
from simscout.adapters.input_files import InputFiles
from simscout.adapters.oommf import mif
from simscout.adapters.user_text import read_script

_MESH = re.compile(r"\b(?:cellsize|[xyz]range)\s*(\{.*\}|\S+)")
_CONTROL = re.compile(
    r"\b(?:if|elseif|for|switch|RandomSeed|stopping_\w+|\w+_(?:count|limit))\s(.*)"
)
_ASSIGNMENT = re.compile(r"\b(?:set|Parameter)[ \t]+(\w+)(.*)")
_SETTING = re.compile(r"stopping_\w+|\w+_(?:count|limit|precess|timestep|dm|error)|multiplier")
_DIRECTION = re.compile(r"axis\d?|m0|vector|norm|mp")
_CONSTANT = re.compile(r"pi|mu_?0|gamma\w*|gyro\w*|hbar|k_?b", re.IGNORECASE)


def draft_mif(path: Path, files: InputFiles) -> Draft:
    code = mif.without_comments(read_script(path, "simulator.file"))
    mesh, control = (_feeding(pattern.findall(code), code) for pattern in (_MESH, _CONTROL))
    declared = {found.name: found for found in mif.read_declarations(code)}
    folded = [name.lower() for name in declared]
    candidates = []
    for name, found in declared.items():
        value = found.value
        doubts = {
            "the mesh must still fit": name in mesh or found.kind == "cellsize",
            "it steers the run": name in control or _SETTING.fullmatch(found.kind),
            "a constant of nature": _CONSTANT.fullmatch(name),
            "a direction": _DIRECTION.fullmatch(found.kind),
            "another name differs only in case": folded.count(name.lower()) > 1,
        }
        doubt = next((cause for cause, holds in doubts.items() if holds), "")
        if not found.default:
            candidates.append(Candidate(name, None))
        elif isinstance(value, float) and not found.obstacle(code):
            is_count = doubt.startswith(("the mesh", "it steers")) and found.default.isdecimal()
            candidates.append(Candidate(name, value, doubt=doubt, is_count=is_count))
    return Draft(candidates, likely_metrics=("mx", "my", "mz", "total_energy"))


def _feeding(texts: list[str], code: str) -> set[str]:
    """The variables that `texts` read, and those from which these are computed."""
    sources: dict[str, str] = {}
    for name, text in _ASSIGNMENT.findall(code):
        sources[name] = f"{sources.get(name, '')} {text}"
    names = _variables(" ".join(texts))
    for name in names:
        names += set(_variables(sources.get(name, ""))).difference(names)
    return set(names)


def _variables(text: str) -> list[str]:
    return re.findall(r"\$\{?(?:::)?(\w+)", text)
