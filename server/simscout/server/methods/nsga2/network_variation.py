"""Crossover and mutation of networks. They work on the graph, as a slot's place means nothing."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from simscout.problem.network import Network, PartType
from simscout.problem.parts import Part
from simscout.problem.wiring import bridged, pruned, rewired, without

_STEPS = 0.01, 0.03, 0.1, 0.3
"""Typical changes of a value, as shares of its range."""


@dataclass(frozen=True)
class Breeder:
    network: Network
    rng: random.Random
    levels: Sequence[float] = ()
    """If any, the only places in a range from which values are drawn."""

    def random_network(self) -> list[Part]:
        network = self.network
        count = self.rng.randint(1, network.max_parts)
        nodes = network.fixed + network.free[: self.rng.randint(0, count // 2)]
        return [self._new_part(self.rng.choices(nodes, k=len(nodes))) for _ in range(count)]

    def crossed(self, mother: Sequence[Part], father: Sequence[Part]) -> list[Part]:
        """Parts that both have take either's value. At times, one node gets the father's parts."""
        his = {part[:2]: part for part in father}
        child = [his.get(part[:2], part) if self.rng.random() < 0.5 else part for part in mother]
        if self.rng.random() < 0.3:
            node = self.rng.choice(self._nodes(father))
            child = [part for part in father if node in part.nodes] + [
                part for part in child if node not in part.nodes
            ]
        return child[: self.network.max_parts]

    def mutated(self, parts: Sequence[Part]) -> list[Part]:
        """After one change to a random part, or beside it."""
        parts, rng = list(parts), self.rng
        if not parts:
            return self.random_network()
        index = rng.randrange(len(parts))
        part, kind = parts[index], self.network.types[parts[index].type]
        terminal, nodes = rng.randrange(len(part.nodes)), self._nodes(parts)
        unused = [node for node in self.network.free if node not in nodes]
        has_room = len(parts) < self.network.max_parts
        weights = {
            "value": 6 * bool(kind.scale),
            "type": 1,
            "move": 2,
            "remove": 1.5,
            "bridge": 1.5,
            "add": 1.5 * has_room,
            "insert": 1.5 * bool(has_room and unused),
        }
        match rng.choices(list(weights), list(weights.values()))[0]:
            case "value":
                parts[index] = part._replace(value=self._value_near(kind, part.value))
            case "type":
                parts[index] = self._new_part([*rng.sample(part.nodes, len(part.nodes)), *nodes])
            case "move":
                parts[index] = rewired(part, terminal, rng.choice(nodes))
            case "remove":
                return without(parts, index)
            case "bridge":
                return bridged(parts, index, self.network.fixed) or without(parts, index)
            case "add":
                parts.append(self._new_part(rng.sample(nodes, len(nodes))))
            case "insert":  # in series with the terminal
                parts[index] = rewired(part, terminal, unused[0])
                ends = [part.nodes[terminal], unused[0]]
                parts.append(self._new_part([*ends, *rng.sample(nodes, len(nodes))], shuffle=True))
        return parts

    def finished(self, parts: Sequence[Part]) -> list[Part]:
        """Without the parts that would only waste a simulation, repaired, and in normal form."""
        kept = pruned(parts, self.network.fixed)
        self.rng.shuffle(kept)  # or repair would always move the same terminal
        repaired = self.network.normal(kept)
        # Repair may itself leave a part dangling.
        kept = pruned(repaired, self.network.fixed)
        return repaired if len(kept) == len(repaired) else self.network.normal(kept)

    def _nodes(self, parts: Sequence[Part]) -> list[str]:
        return list(dict.fromkeys([*self.network.fixed, *(n for p in parts for n in p.nodes)]))

    def _new_part(self, nodes: Sequence[str], shuffle: bool = False) -> Part:
        """Of a random type and value, on the first of `nodes`."""
        kind = self.rng.choice(list(self.network.types.values()))
        ends = [nodes[terminal % len(nodes)] for terminal in range(kind.terminals)]
        if shuffle:
            self.rng.shuffle(ends)
        return Part(kind.name, tuple(ends), self._any_value(kind))

    def _any_value(self, kind: PartType) -> float | None:
        if kind.listed:
            return self.rng.choice(kind.listed)
        return kind.value_at(self.rng.choice(self.levels) if self.levels else self.rng.random())

    def _value_near(self, kind: PartType, value: float | None) -> float | None:
        if kind.listed or self.levels:
            return self._any_value(kind)
        cell = 1 / kind.scale.size if kind.scale and kind.scale.size else 0
        step = max(abs(self.rng.gauss(0, self.rng.choice(_STEPS))), cell)
        return kind.value_at(kind.unit_of(value) + self.rng.choice([-step, step]))
