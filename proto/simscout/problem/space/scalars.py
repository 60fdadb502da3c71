"""The kinds of parameter that are numbers, categories or bits, and their unit intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

import msgspec

from simscout.problem.errors import SpecError, choices
from simscout.problem.numbers import show
from simscout.problem.space.series import MAX_DECADES, SERIES, preferred_values
from simscout.problem.tables import read_number
from simscout.problem.trial import Value


def _places(size: float) -> int:
    """Thirteen digits undo the noise of a round trip to the cube, so a start of 1k stays 1k."""
    return 12 - math.floor(math.log10(size))


@dataclass(frozen=True)
class Continuous:
    name: str
    low: float
    high: float
    log: bool = False
    size = None

    def from_unit(self, unit: float) -> float:
        if not 0 < unit < 1:
            return self.low if unit <= 0 else self.high
        if self.log:
            value = self.low * math.exp(unit * math.log(self.high / self.low))
        else:
            value = self.low + unit * (self.high - self.low)
        places = _places(min(value, self.high - self.low)) if self.log else self._linear_places
        value = round(value, places)
        return self.low if value < self.low else self.high if value > self.high else value

    @cached_property
    def _linear_places(self) -> int:
        return _places(self.high - self.low)

    def to_unit(self, value: Any) -> float:
        """The position of `value`, clipped to the range."""
        number: float = min(max(value, self.low), self.high)
        if self.log:
            return math.log(number / self.low) / math.log(self.high / self.low)
        return (number - self.low) / (self.high - self.low)

    def contains(self, value: Value) -> bool:
        return not isinstance(value, str | tuple) and self.low <= value <= self.high


@dataclass(frozen=True)
class Stepped:
    """`low`, `low + step` and so on, up to `high`. All integers in, integers out."""

    name: str
    low: float
    high: float
    step: float
    log: bool = False

    @cached_property
    def size(self) -> int:
        steps = (Decimal(str(self.high)) - Decimal(str(self.low))) / Decimal(str(self.step))
        return int(steps + Decimal("1e-9")) + 1

    def level(self, index: int) -> float:
        if all(isinstance(x, int) for x in (self.low, self.high, self.step)):
            return self.low + index * self.step
        # In decimal, three steps of 0.2 are 0.6 and not 0.6000000000000001.
        return min(float(Decimal(str(self.low)) + index * Decimal(str(self.step))), self.high)

    def from_unit(self, unit: float) -> float:
        return self._nearest(self.span.from_unit(unit))

    def to_unit(self, value: Any) -> float:
        return self.span.to_unit(self._nearest(value))

    def contains(self, value: Value) -> bool:
        return not isinstance(value, str | tuple) and self._nearest(value) == value

    def _nearest(self, value: float) -> float:
        return self.level(min(max(round((value - self.low) / self.step), 0), self.size - 1))

    @cached_property
    def span(self) -> Continuous:
        """The range widened by half a step, so that the end levels get their fair share."""
        low = self.low - self.step / 2
        high = self.level(self.size - 1) + self.step / 2
        return Continuous(self.name, max(low, self.low / 2) if self.log else low, high, self.log)


@dataclass(frozen=True)
class Choice:
    """Listed numbers in ascending order, or unordered categories."""

    name: str
    levels: tuple[Any, ...]
    ordered: bool

    @property
    def size(self) -> int:
        return len(self.levels)

    def level(self, index: int) -> Value:
        value: Value = self.levels[index]
        return value

    def from_unit(self, unit: float) -> Value:
        return self.level(min(max(int(unit * self.size), 0), self.size - 1))

    def to_unit(self, value: Any) -> float:
        if self.ordered and value not in self.levels:
            value = min(self.levels, key=lambda level: abs(level - value))
        return (self.levels.index(value) + 0.5) / self.size

    def contains(self, value: Value) -> bool:
        return value in self.levels


Scalar = Continuous | Stepped | Choice


class WrittenNumbers(msgspec.Struct, omit_defaults=True):
    """The keys that give a range, or a list of numbers."""

    low: Any = None
    high: Any = None
    step: Any = None
    log: bool = False
    series: str | None = None
    values: list[Any] | None = None


def read_numbers(name: str, written: WrittenNumbers, given: set[str], key: str) -> Scalar | None:
    """None unless the `given` keys make a range or a list. `written` gets its numbers spelt out."""
    if given == {"values"} and written.values:
        written.values = sorted({read_number(x, f"{key}.values") for x in written.values})
        return Choice(name, tuple(written.values), ordered=True)
    if {"low", "high"} <= given <= {"low", "high", "step", "log"}:
        return _read_range(name, written, key)
    if {"low", "high", "series"} == given - {"log"}:
        return _read_series(name, written, key)
    return None


def _read_series(name: str, written: WrittenNumbers, key: str) -> Choice:
    series = written.series = str(written.series).upper()
    if series not in SERIES:
        raise SpecError(f'{key}.series: there is no series "{series}". {choices(series, SERIES)}')
    written.log = False  # it is implied
    _read_range(name, written, key)
    low, high = written.low, written.high
    if not 0 < high * 10.0**-MAX_DECADES <= low:
        raise SpecError(
            f"{key}: a series needs a positive range of at most {MAX_DECADES} decades. Raise low."
        )
    if not (levels := preferred_values(series, low, high)):
        raise SpecError(
            f"{key}: {series} has no value from {show(low)} to {show(high)}. Widen the range, or "
            "take a finer series."
        )
    return Choice(name, levels, ordered=True)


def _read_range(name: str, written: WrittenNumbers, key: str) -> Scalar:
    low = written.low = read_number(written.low, f"{key}.low")
    high = written.high = read_number(written.high, f"{key}.high")
    if low > high:
        raise SpecError(f"{key}: low ({show(low)}) is above high ({show(high)}). Swap them.")
    if written.log and low <= 0:
        raise SpecError(
            f"{key}: log = true needs a positive range, and low is {show(low)}. "
            "Raise low above 0, or remove log."
        )
    if not math.isfinite(high / low if written.log else high - low):
        raise SpecError(f"{key}: the range is too wide to compute with. Narrow it.")
    if written.step is not None:
        step = written.step = read_number(written.step, f"{key}.step")
        if step <= 0 or low < high < low + step * (1 - 1e-9) or (high - low) / step > 1e15:
            raise SpecError(
                f"{key}.step: {show(step)} does not divide the range. Use a positive step that "
                f"fits between 1 and 1e15 times into {show(high - low)}."
            )
        return Stepped(name, low, high, step, written.log)
    if low == high:
        return Choice(name, (float(low),), ordered=True)
    return Continuous(name, float(low), float(high), written.log)


MAX_BITS = 4096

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
