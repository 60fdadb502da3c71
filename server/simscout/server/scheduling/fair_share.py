"""How much proposer time each user has had lately, which orders their jobs and limits them."""

import math
import time

_HOUR = 3600
_TURN_SECONDS = 30
"""With a longer memory, a newcomer could keep a steady user from all proposers for that long."""


class _DecayingSums:
    """At a steady rate, a user's sum is what was added in one time constant."""

    def __init__(self, time_constant: float) -> None:
        self._time_constant = time_constant
        self._sums: dict[str, tuple[float, float]] = {}

    def __getitem__(self, user: str) -> float:
        total, then = self._sums.get(user, (0, 0))
        return total * math.exp((then - time.monotonic()) / self._time_constant)

    def add(self, user: str, amount: float) -> None:
        self._sums[user] = self[user] + amount, time.monotonic()


class FairShare:
    def __init__(self) -> None:
        self.in_last_hour = _DecayingSums(_HOUR)
        self.just_now = _DecayingSums(_TURN_SECONDS)
        self._limits: dict[str, float] = {}

    def set_limit(self, user: str, seconds_an_hour: float) -> None:
        """0 for none."""
        self._limits[user] = seconds_an_hour

    def charge(self, user: str, seconds: float) -> None:
        self.in_last_hour.add(user, seconds)
        self.just_now.add(user, seconds)

    def is_over_limit(self, user: str) -> bool:
        return 0 < self._limits.get(user, 0) <= self.in_last_hour[user]
