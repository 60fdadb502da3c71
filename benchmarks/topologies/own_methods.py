"""simscout's two ways: one study with `when`, and a study for each topology."""

import itertools
import random

from benchmarks.topologies.cases import TOPOLOGIES, Referee
from harness.driver import Driver


def with_when(referee: Referee, seed: int) -> None:
    Driver(referee.case.table() | {"seed": seed}).run(lambda **point: referee.simulate(point)[0])


def separately(referee: Referee, seed: int) -> None:
    """The studies take turns, and all stop when one succeeds: nobody knows which one will."""
    order = random.Random(seed).sample(TOPOLOGIES, len(TOPOLOGIES))
    drivers = {name: Driver(referee.case.table(name) | {"seed": seed}) for name in order}
    for topology, driver in itertools.cycle(drivers.items()):
        (trial,) = driver.ask()
        driver.tell(trial, referee.simulate(driver.points[trial] | {"topology": topology})[0])
