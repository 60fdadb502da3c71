"""How the parts of a network hang together, and edits of that."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from simscout.problem.parts import Part


def reached(parts: Iterable[Part], node: str) -> set[str]:
    """The nodes to which a path of parts leads from `node`."""
    found, left = {node}, list(parts)
    while touching := [part for part in left if not found.isdisjoint(part.nodes)]:
        left = [part for part in left if found.isdisjoint(part.nodes)]
        found.update(*(part.nodes for part in touching))
    return found


def joins(parts: Iterable[Part], fixed: Sequence[str]) -> bool:
    return reached(parts, fixed[0]).issuperset(fixed)


def attached(parts: Sequence[Part], node: str) -> list[Part]:
    """The parts to which a path leads from `node`."""
    found = reached(parts, node)
    return [part for part in parts if part.nodes[0] in found]


def pruned(parts: Sequence[Part], fixed: Collection[str]) -> list[Part]:
    """Without shorted parts, and without those that dangle from a free node of their own."""
    kept = [part for part in parts if len(part.nodes) == 1 or len(set(part.nodes)) > 1]
    while True:
        users = Counter(node for part in kept for node in set(part.nodes))
        lone = {node for node, count in users.items() if count == 1 and node not in fixed}
        if not lone:
            return kept
        kept = [part for part in kept if lone.isdisjoint(part.nodes)]


def rewired(part: Part, terminal: int, node: str) -> Part:
    return part._replace(nodes=(*part.nodes[:terminal], node, *part.nodes[terminal + 1 :]))


def without(parts: Sequence[Part], *indices: int) -> list[Part]:
    return [part for index, part in enumerate(parts) if index not in indices]


def bridged(parts: Sequence[Part], index: int, fixed: Collection[str]) -> list[Part] | None:
    """With a wire in place of one part, from its first terminal to its last.

    None if the wire would join two fixed terminals.
    """
    ends = parts[index].nodes[0], parts[index].nodes[-1]
    gone, kept = sorted(ends, key=lambda node: node in fixed)
    if gone in fixed:
        return None
    return [
        part._replace(nodes=tuple(kept if node == gone else node for node in part.nodes))
        for part in without(parts, index)
    ]


def repaired(parts: Sequence[Part], fixed: Sequence[str], most: int, link: Part) -> list[Part]:
    """At most `most` parts that join all fixed terminals, with few changes and no islands.

    It moves terminals while that helps, and then adds parts like `link`, whose type has the most
    terminals. If there is no room for them, the last parts give way to a chain of them.
    """
    parts = list(parts[:most])
    while not (found := reached(parts, fixed[0])).issuperset(fixed):
        missing = [node for node in fixed if node not in found]
        if moved := _moved_to_join(parts, fixed, found, missing[0]):
            parts = moved
        elif len(parts) < most:
            nodes = [fixed[0], *missing, *[fixed[0]] * len(link.nodes)][: len(link.nodes)]
            parts.append(link._replace(nodes=tuple(nodes)))
        else:
            break
    if not joins(parts, fixed):
        width = len(link.nodes)
        padded = [*fixed, *[fixed[0]] * width]
        firsts = range(0, len(fixed) - 1, width - 1)
        chain = [link._replace(nodes=tuple(padded[first : first + width])) for first in firsts]
        parts = [*chain, *parts][:most]
    return attached(parts, fixed[0])


def _moved_to_join(
    parts: list[Part], fixed: Sequence[str], found: set[str], missing: str
) -> list[Part] | None:
    """With one terminal moved to `missing`, if that joins more fixed terminals than are `found`."""
    wanted = found.intersection(fixed) | {missing}
    for index, part in enumerate(parts):
        for terminal in range(len(part.nodes)) if part.nodes[0] in found else ():
            moved = [*parts[:index], rewired(part, terminal, missing), *parts[index + 1 :]]
            if reached(moved, fixed[0]) >= wanted:
                return moved
    return None
