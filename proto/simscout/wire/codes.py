"""The gRPC status code under which each kind of error travels."""

from grpc import StatusCode

from simscout.problem.errors import (
    AccessError,
    ConflictError,
    NotFoundError,
    SimscoutError,
    SpecError,
    UnavailableError,
)

OURS = ("simscout-error", "1")
"""Trailing metadata that tells the server's own errors from those of the transport."""


class RoleError(AccessError):
    """The token is good, but its role may not make this call."""


ERRORS: dict[StatusCode, type[SimscoutError]] = {
    StatusCode.INVALID_ARGUMENT: SpecError,
    StatusCode.FAILED_PRECONDITION: ConflictError,
    StatusCode.NOT_FOUND: NotFoundError,
    StatusCode.UNAVAILABLE: UnavailableError,
    StatusCode.PERMISSION_DENIED: RoleError,
    StatusCode.UNAUTHENTICATED: AccessError,
}


def code_of(error: SimscoutError) -> StatusCode:
    codes = (code for code, kind in ERRORS.items() if isinstance(error, kind))
    return next(codes, StatusCode.INTERNAL)
