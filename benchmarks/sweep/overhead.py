"""What `simscout run` adds to a simulator of 50 ms, and what a second worker gains."""

from dataclasses import dataclass
from functools import partial

from benchmarks.sweep import adapters
from benchmarks.sweep.measuring import Cost, timed

TRIALS = 200
_SECONDS = 0.05


@dataclass(frozen=True)
class Overhead:
    name: str
    one: Cost
    two: Cost | None

    @property
    def added(self):
        return self.one.own / self.one.simulator

    @property
    def gain(self):
        return self.two and self.one.wall / self.two.wall


def _ngspice(folder):
    """With as many sections as take this machine 50 ms."""
    sections = 300
    for _ in range(4):
        loop = adapters.ngspice(folder, sections)[1]
        sections = max(round(sections * _SECONDS * 5 / timed(folder, *loop(5)).wall), 6)
    return adapters.ngspice(folder, sections)


KINDS = {
    "python": (partial(adapters.python, metrics=4, pause=_SECONDS), ["random", "lhs", "nsga2"]),
    "command": (partial(adapters.command, metrics=6, pause=_SECONDS), []),
    "ngspice": (_ngspice, []),
}
"""Each runs `sobol` with one worker and with two, and these methods with one."""


def measure(kind, folder, trials):
    prepare, others = KINDS[kind]
    simulator, loop = prepare(folder)
    alone = timed(folder, *loop(trials)).wall

    def study(method, workers):
        for store in folder.glob("simscout.db*"):  # making the store is part of starting
            store.unlink()
        cost = adapters.in_study(folder, simulator, trials, method, workers)
        cost.simulator = alone / workers
        return cost

    yield Overhead(f"{kind}, sobol", study("sobol", 1), study("sobol", 2))
    for method in others:
        yield Overhead(f"{kind}, {method}", study(method, 1), None)
