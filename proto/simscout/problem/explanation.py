"""What a study's model says of one design: its sensitivities, and what easing specs would do."""

import math
import re
from dataclasses import dataclass, field

from simscout.problem.numbers import NUMBER, parse_number
from simscout.problem.trial import Point
from simscout.problem.wording import exact

_OPERAND = rf"-?\s*{NUMBER}[a-zA-Zµμ]*"
_BOUND = re.compile(
    rf"(?:^|(?<=[<>(])|(?<=[<>]=)|(?<=\band )|(?<=\bor ))\s*(?P<number>{_OPERAND})\s*"
    r"(?=$|[<>)]|(?:and|or)\b)"
)

Bound = tuple[int, float]
"""With 1 if it is written as an upper one, and with -1 as a lower one."""


@dataclass(frozen=True)
class Slope:
    """A metric's derivative with respect to one parameter, and its 95% interval."""

    parameter: str
    step: float
    """1% of the parameter's value, or of its range if that is wide on a linear scale."""
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Sensitivity:
    metric: str
    corner: str
    """The worst for the goal, or else the nominal one; "" if the metric is the same in all."""
    value: float
    slopes: list[Slope] = field(default_factory=list)
    """The largest change for a step comes first."""


@dataclass(frozen=True)
class EasedSpec:
    spec: str
    eased: str
    """The spec with its new bounds; "" if they are no plain numbers in it."""
    share: float
    """How far its bounds move, as a share of the bound's size or of a window's width. For a bound
    of 0 it is a share of the quantity's standard deviation over the trials."""


@dataclass(frozen=True)
class Easing:
    """Eased specs, and a design that the model expects to meet them and all the others."""

    specs: list[EasedSpec] = field(default_factory=list)
    parameters: Point = field(default_factory=dict)
    trial: int = 0
    """Not 0 if the design is that trial's, and so is known to meet them."""

    @property
    def total(self) -> float:
        return sum(spec.share for spec in self.specs)


@dataclass(frozen=True)
class BindingSpec:
    spec: EasedSpec
    gain: float
    """By how much the first objective would improve, in its own units."""


@dataclass(frozen=True)
class Explanation:
    trial: int
    sensitivities: list[Sensitivity] = field(default_factory=list)
    easings: list[Easing] = field(default_factory=list)
    """If no design is feasible: the least in total, and then those that ease other specs."""
    binding: list[BindingSpec] = field(default_factory=list)
    """If the design is feasible and there is an objective; the largest gain comes first."""


def moved_bound(bound: float, by: float) -> float:
    """At least so far, and rounded to the fewest digits that go at most a tenth further."""
    unit = 10.0 ** math.floor(math.log10(abs(by) / 10))
    steps = (bound + by) / unit
    return float(f"{unit * (math.ceil if by > 0 else math.floor)(round(steps, 6)):.15g}")


def with_bounds(spec: str, bounds: dict[Bound, float]) -> str:
    """The spec with new bounds for old ones, or "" unless each stands once beside a comparison.

    A moved bound includes its end, since a design may lie right on it.

    >>> with_bounds("-50u < offset < 50u", {(1, 50e-6): 62e-6})
    '-50u < offset <= 62u'
    """
    spans = {}
    for old, new in bounds.items():
        if len(found := spans_of(spec, old)) != 1:
            return ""
        spans[found[0]] = new
    for (start, end), new in sorted(spans.items(), reverse=True):
        before = re.sub(r"([<>])(\s*)$", r"\1=\2", spec[:start])
        spec = before + exact(new) + re.sub(r"^(\s*[<>])(?!=)", r"\1=", spec[end:])
    return spec


def spans_of(spec: str, bound: Bound) -> list[tuple[int, int]]:
    """Where the spec has that bound as a plain number."""
    return [x.span("number") for x in _BOUND.finditer(spec) if (_side(x), _number(x)) == bound]


def _side(match: re.Match[str]) -> int:
    before, after = match.string[: match.start()].removesuffix("="), match.string[match.end() :]
    is_upper = before.endswith("<") or after.startswith(">")
    return is_upper - (before.endswith(">") or after.startswith("<"))


def _number(match: re.Match[str]) -> float:
    try:
        return parse_number("".join(match["number"].split()))
    except ValueError:
        return math.nan
