"""What a simulator's file offers a study: values that could vary, and results to measure."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Candidate:
    name: str
    value: float | None
    """None if the file uses the name without giving it a value."""
    source: str = ""
    """The file or card that defines it, if its name does not show that."""
    why_excluded: str = ""
    """Why a first study should probably leave it fixed, or "" if it is worth varying."""
    is_count: bool = False
    is_minimum_size: bool = False
    """It may be at the process's minimum size, as a channel length often is."""
    has_priority: bool = False
    """It is chosen first when there are too many candidates, as a compensation capacitor is."""
    limits: tuple[float, float] = -math.inf, math.inf
    """What the simulator allows."""


@dataclass(frozen=True)
class Draft:
    candidates: list[Candidate]
    outputs: dict[str, Any] = field(default_factory=dict)
    """Entries for [simulator.outputs]. Those that give a value in a test run are kept."""
    likely_metrics: tuple[str, ...] = ()
    """The most useful of the metrics that this kind of simulator always reports."""
    settings: dict[str, Any] = field(default_factory=dict)
    """Further keys for [simulator]."""


def first_reason(reasons: Mapping[str, object]) -> str:
    return next((reason for reason, applies in reasons.items() if applies), "")
