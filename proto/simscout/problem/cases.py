"""What a case base holds, as its users see it."""

from dataclasses import dataclass

from simscout.problem.trial import Point


@dataclass(frozen=True)
class CaseBase:
    name: str
    studies: int
    """How many studies add to it."""
    cases: int
    trials: int
    """The measured trials that it holds, its cases included."""
    parameters: tuple[str, ...]
    """The names that any of its studies has."""


@dataclass(frozen=True, slots=True)
class KeptTrial:
    """A measured trial, as a case base holds it."""

    study: str
    trial: int
    is_case: bool
    """Whether it was its study's new best when it came in."""
    parameters: Point
    metrics: Point
    """Those that the simulator obtained."""
