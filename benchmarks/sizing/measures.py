"""How a method's runs on one problem compare with the peers'."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import median, median_high

from benchmarks.sizing.cases import Case
from benchmarks.sizing.runs import BUDGET, Run

TOLERANCE = 1e-3
"""A score this near the target has reached it. Nobody spends simulations on a fourth digit."""


@dataclass(frozen=True)
class Count:
    """The median of the simulations that runs needed, where one that failed counts as its cap."""

    median: float
    successes: int
    seeds: int


def count(runs: Sequence[Run], score: float) -> Count:
    needed = [run.simulations_to(score) for run in runs]
    capped = [number or run.budget for number, run in zip(needed, runs, strict=True)]
    return Count(median(capped), len(runs) - needed.count(None), len(runs))


def median_score(runs: Iterable[Run], simulations: int = BUDGET) -> float:
    """A score that more than half of the runs have. Infinity if half or more have no design."""
    return median_high(run.score_at(simulations) for run in runs)


@dataclass(frozen=True)
class Race:
    """Simulations to one goal."""

    ours: Count | None
    peers: dict[str, Count]

    @property
    def best_peer(self) -> str:
        return min(self.peers, key=lambda name: self.peers[name].median)

    @property
    def ratio(self) -> float | None:
        return self.ours.median / self.peers[self.best_peer].median if self.ours else None


@dataclass(frozen=True)
class Comparison:
    case: Case
    ours: list[Run]
    peers: dict[str, list[Run]]

    @property
    def whole_peers(self) -> dict[str, list[Run]]:
        """Each peer's seeds before the first that was cut. Later ones are whole by failing."""
        kept = {
            n: list(takewhile(lambda run: not run.is_cut, runs)) for n, runs in self.peers.items()
        }
        return {name: runs for name, runs in kept.items() if runs}

    @property
    def target(self) -> float:
        """The best peer's median score at the end of its budget."""
        return min(map(median_score, self.whole_peers.values()), default=math.inf)

    @property
    def to_feasible(self) -> Race | None:
        """None where the start is feasible, so that every method needs one simulation."""
        counts = [run.simulations_to(math.inf) for runs in self.peers.values() for run in runs]
        return None if set(counts) <= {1} else self._race(math.inf, self.peers)

    @property
    def to_target(self) -> Race | None:
        """None where no peer's median run has a feasible design."""
        if math.isinf(self.target):
            return None
        return self._race(self.target + TOLERANCE * abs(self.target), self.whole_peers)

    def _race(self, score: float, runs_of: dict[str, list[Run]]) -> Race:
        peers = {name: count(runs, score) for name, runs in runs_of.items()}
        return Race(count(self.ours, score) if self.ours else None, peers)


def compare(case: Case, ours: Iterable[Run], peers: Mapping[str, Iterable[Run]]) -> Comparison:
    """Of all these runs, only those of this problem as it now stands count."""

    def current(runs: Iterable[Run]) -> list[Run]:
        return [run for run in runs if run.problem == case.name and not run.is_stale]

    present = {name: kept for name, runs in peers.items() if (kept := current(runs))}
    return Comparison(case, current(ours), present)
