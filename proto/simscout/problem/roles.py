"""Users and tokens, what they may do, and the log of what they did."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum

import msgspec


class Role(StrEnum):
    """Each may do all that those before it may."""

    READ_ONLY = "read-only"
    WORKER = "worker"
    USER = "user"
    ADMIN = "admin"

    def covers(self, needed: "Role") -> bool:
        return _ORDER.index(self) >= _ORDER.index(needed)


_ORDER = list(Role)


class Subject(StrEnum):
    """What can be owned, or written about in the log."""

    STUDY = "study"
    BASE = "case base"
    TOKEN = "token"
    USER = "user"


@dataclass(frozen=True)
class Token:
    """What is known of a stored token. The token itself is not."""

    name: str
    role: Role
    created_at: float
    user: str = ""
    expires_at: float | None = None


@dataclass(frozen=True)
class User:
    """What a user has, and the most that they may have. A limit of 0 is none."""

    name: str
    studies: int
    max_studies: int
    stored_bytes: int
    max_bytes: int
    proposer_seconds: float
    """In about the last hour, on the server that answered."""
    max_proposer_seconds: float


@dataclass(frozen=True)
class LogEntry:
    time: float
    user: str
    """Empty if the token belongs to no user."""
    token: str
    action: str
    subject: str
    name: str
    detail: str


def digest_of(token: str) -> str:
    """A token is 256 random bits, so a fast hash with no salt keeps it safe."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Caller(msgspec.Struct, frozen=True):
    """Whoever has shown a valid token."""

    name: str
    role: Role
    digest: str
    user: str = ""
    """Empty for a token of no user, which reaches the studies that have no owner."""

    def acts_for(self, owner: str) -> bool:
        return self.user == owner or self.role is Role.ADMIN
