"""The gRPC status code under which each kind of error travels."""

from grpc import StatusCode

from simscout.problem.errors import (
    AccessError,
    ConflictError,
    NotFoundError,
    RoleError,
    SimscoutError,
    SpecError,
    StoreLostError,
    UnavailableError,
)

OURS = ("simscout-error", "1")
"""Trailing metadata that tells the server's own errors from those of the transport."""


class DataLossError(SimscoutError):
    """How a client that named a store sees StoreLostError. It does not try again."""


class TooLargeError(SpecError):
    """A request over HTTP is past the limit. gRPC refuses such a one by itself."""


ERRORS: dict[StatusCode, type[SimscoutError]] = {
    StatusCode.INVALID_ARGUMENT: SpecError,
    StatusCode.FAILED_PRECONDITION: ConflictError,
    StatusCode.NOT_FOUND: NotFoundError,
    StatusCode.UNAVAILABLE: UnavailableError,
    StatusCode.PERMISSION_DENIED: RoleError,
    StatusCode.UNAUTHENTICATED: AccessError,
    StatusCode.DATA_LOSS: DataLossError,
}


def code_of(error: SimscoutError, peer: str) -> StatusCode:
    # Workers at an address can wait for the next server. A client that named the store must end,
    # or it would start a server of its own on an empty file.
    if isinstance(error, StoreLostError) and peer.startswith("unix:"):
        return StatusCode.DATA_LOSS
    if isinstance(error, TooLargeError):
        return StatusCode.RESOURCE_EXHAUSTED
    codes = (code for code, kind in ERRORS.items() if isinstance(error, kind))
    return next(codes, StatusCode.INTERNAL)
