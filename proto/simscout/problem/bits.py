"""A parameter whose value is a string of 0 and 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from simscout.problem.errors import SpecError
from simscout.problem.scalars import Choice
from simscout.problem.trial import Value

MOST_BITS = 4096

_UNITS = {"0": 0.25, "1": 0.75}


@dataclass(frozen=True)
class Bits:
    name: str
    length: int

    @property
    def size(self) -> int:
        return 1 << self.length

    @cached_property
    def axes(self) -> tuple[Choice, ...]:
        return tuple(Choice(f"{self.name}[{i}]", (0, 1), ordered=True) for i in range(self.length))

    def from_units(self, units: Sequence[float]) -> str:
        return "".join(["0" if unit < 0.5 else "1" for unit in units])

    def to_units(self, value: Any) -> list[float]:
        return [_UNITS[bit] for bit in value]

    def contains(self, value: Value) -> bool:
        return isinstance(value, str) and len(value) == self.length and not value.strip("01")

    def read(self, value: object, key: str) -> str:
        if not isinstance(value, str) or not self.contains(value):
            raise SpecError(
                f"{key}: expected text of {self.length} characters, each 0 or 1, got {value!r}. "
                "Write it in quotes, with its leading zeros."
            )
        return value
