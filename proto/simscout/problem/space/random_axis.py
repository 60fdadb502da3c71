"""A random input as an axis of the space, in a study whose trials are samples."""

from functools import cached_property
from typing import Any

from simscout.problem.space.scalars import Continuous
from simscout.problem.variation import RandomInput

ESTIMATE_REACH, MAP_REACH = 8.0, 4.0
"""In scores. A map's models and pictures do better without the far tails, which hold 6e-5."""


class RandomAxis(Continuous):
    """The unit interval is linear in the input's normal score, from `-reach` to `reach`."""

    input: RandomInput
    reach: float

    def __init__(self, each: RandomInput, reach: float) -> None:
        vars(self).update(name=each.name, input=each, reach=reach, log=each.kind == "lognormal")

    # The ends are found only when needed, since that may load SciPy.
    @cached_property
    def low(self) -> float:
        return self.from_unit(0)

    @cached_property
    def high(self) -> float:
        return self.from_unit(1)

    def from_unit(self, unit: float) -> float:
        return float(self.input.value(self.score_at(min(max(unit, 0), 1))))

    def to_unit(self, value: Any) -> float:
        if not self.low < value < self.high:
            return float(value >= self.high)
        score = float(self.input.score(value))
        if score != score:  # within rounding of an end
            return float(value > self.from_unit(0.5))
        return min(max(0.5 + score / (2 * self.reach), 0), 1)

    def score_at(self, units: Any) -> Any:
        """For a number or an array."""
        return (2 * units - 1) * self.reach
