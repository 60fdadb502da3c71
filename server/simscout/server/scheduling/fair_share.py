"""How much proposer time each user has had lately, which orders their jobs and limits them."""

import math
import time

_HOUR = 3600


class FairShare:
    """Usage decays with a time constant of an hour, so a steady rate reads as seconds an hour."""

    def __init__(self) -> None:
        self._used: dict[str, tuple[float, float]] = {}
        self._limits: dict[str, float] = {}

    def set_limit(self, user: str, seconds_an_hour: float) -> None:
        """0 for none."""
        self._limits[user] = seconds_an_hour

    def used(self, user: str) -> float:
        seconds, then = self._used.get(user, (0, 0))
        return seconds * math.exp((then - time.monotonic()) / _HOUR)

    def charge(self, user: str, seconds: float) -> None:
        self._used[user] = self.used(user) + seconds, time.monotonic()

    def is_over_limit(self, user: str) -> bool:
        return 0 < self._limits.get(user, 0) <= self.used(user)
