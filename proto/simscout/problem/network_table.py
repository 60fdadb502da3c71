"""Reading the table of a network parameter."""

import re
from dataclasses import replace
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from simscout.problem.errors import SpecError
from simscout.problem.network import Network, PartType
from simscout.problem.scalars import WrittenNumbers, read_numbers
from simscout.problem.tables import Table, check_distinct, check_names, read_table
from simscout.problem.units import show

_MOST = 64
_PLAIN = re.compile(r"\w{1,100}", re.ASCII)


class _WrittenType(WrittenNumbers, omit_defaults=True, kw_only=True):
    terminals: Annotated[int, Meta(ge=1, le=16)]
    polar: bool | None = None


class _Written(msgspec.Struct):
    nodes: Annotated[int, Meta(ge=2, le=_MOST)]
    max_parts: Annotated[int, Meta(ge=1, le=_MOST)]
    fixed: list[str | int]
    parts: dict[str, Any]
    seeds: list[str] | str = []


def read_network(name: str, table: object, key: str) -> tuple[Network, Table]:
    """The network, and its table with every number and seed design spelt out."""
    written = read_table(_Written, table, key)
    fixed = [str(node) for node in written.fixed]
    check_distinct(fixed, f"{key}.fixed")
    check_names(written.parts, f"{key}.parts")
    for section, names in ("fixed", fixed), ("parts", written.parts):
        if odd := [name for name in names if not _PLAIN.fullmatch(name)]:
            raise SpecError(
                f'{key}.{section}: "{odd[0]}" cannot be a name. Use A to Z, digits and "_".'
            )
    read = {n: _read_type(n, written.parts[n], f"{key}.parts.{n}") for n in sorted(written.parts)}
    types = {type_name: kind for type_name, (kind, _) in read.items()}
    network = Network(name, types, tuple(fixed), written.nodes, written.max_parts)
    _check_possible(network, key)
    texts = [written.seeds] if isinstance(written.seeds, str) else written.seeds
    seeds = [network.read(text, f"{key}.seeds[{index}]") for index, text in enumerate(texts)]
    parts = {type_name: entry for type_name, (_, entry) in read.items()}
    spelt = msgspec.structs.asdict(written) | {"fixed": fixed, "parts": parts, "seeds": seeds}
    return replace(network, seeds=tuple(seeds)), spelt


def _read_type(name: str, table: object, key: str) -> tuple[PartType, Table]:
    written = read_table(_WrittenType, table, key)
    given = set(msgspec.to_builtins(written)) - {"terminals", "polar"}
    listed = read_numbers(name, written, given & {"values"}, key)
    ranged = read_numbers(name, written, given - {"values"}, key)
    if ("values" in given and not listed) or (given - {"values"} and not ranged):
        raise SpecError(
            f"{key}: give a list of `values`, or `low` and `high` (with `step` or `log` if you "
            "like), or both, or neither for a part with no value."
        )
    for value in written.values or ():
        if ranged and not ranged.contains(value):
            raise SpecError(f"{key}.values: {show(value)} is not in the range. Widen the range.")
    if written.polar is not None and written.terminals != 2:
        raise SpecError(f"{key}.polar: only a part with two terminals can turn round. Remove it.")
    values = tuple(written.values or ())
    kind = PartType(name, written.terminals, ranged or listed, values, written.polar)
    return kind, msgspec.to_builtins(written)


def _check_possible(network: Network, key: str) -> None:
    fixed = len(network.fixed)
    if fixed < 2:
        raise SpecError(f'{key}.fixed: name two or more terminals, as in ["in", "out", "0"].')
    if network.node_count < fixed:
        raise SpecError(
            f"{key}.nodes: the {fixed} fixed terminals count as nodes. Raise it to {fixed} or more."
        )
    joined = max((kind.terminals for kind in network.types.values()), default=0) - 1
    if joined < 1:
        raise SpecError(
            f"{key}.parts: no part can connect two nodes. Add one, as in "
            "parts.R = { terminals = 2, values = [600, 1200] }."
        )
    if network.max_parts < (needed := -(-(fixed - 1) // joined)):
        raise SpecError(
            f"{key}.max_parts: it takes {needed} of these parts to connect the {fixed} fixed "
            f"terminals. Raise it from {network.max_parts}, or fix fewer."
        )
