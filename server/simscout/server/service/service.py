"""Authorises each call, and commits its changes before it replies. Every transport goes through it.

Each RPC of service.proto is a method of the same name in one of the classes of operations, and the
class decides which role it needs. The caller needs that role twice: in their token, and on the
study or case base that the request names in `study` or `base`. An operation finds that field
replaced by the store's key, and its `caller` has the role that holds there.
"""

import hmac
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from functools import partial
from typing import Any

from google.protobuf.message import Message
from msgspec.structs import replace

from simscout.problem.errors import AccessError, NotFoundError, RoleError, SimscoutError, choices
from simscout.problem.roles import Caller, Role, Subject, digest_of
from simscout.problem.tables import check_title
from simscout.server.logs import log
from simscout.server.names import name_of, owner_of, shown
from simscout.server.service.catalog import Catalog, NoSuchStudyError
from simscout.server.service.metrics import Metrics
from simscout.server.service.owner_operations import OwnerOperations
from simscout.server.service.pacing import Pacer
from simscout.server.service.read_operations import ReadOperations
from simscout.server.service.user_operations import AdminOperations, UserOperations
from simscout.server.service.worker_operations import WorkerOperations
from simscout.server.store import case_bases, tokens, users
from simscout.server.store.records import TokenRecord
from simscout.v1 import study_pb2
from simscout.wire.access import TOKEN_VARIABLE

Operation = Callable[[Caller, Any], Awaitable[Any]]

_OWN_TOKEN = "(the server's own)"
_NEVER_SHARED = "DeleteStudy", "DeleteCaseBase", "Share", "ListShares"
_CHANGING_TOKENS = "CreateToken", "RevokeToken"
_RECHECK_SECONDS = 0.01
"""A call that has waited this long for its user's turn has its token checked again."""
_ROLE_HINTS = {"UpdateStudy": "Use `simscout work` in place of `run`, or such a token."}


class Service:
    def __init__(self, catalog: Catalog, own_tokens: Collection[str]) -> None:
        self.metrics = Metrics(catalog)
        self._catalog = catalog
        self._store = catalog.store
        self._pacer = Pacer()
        self._tokens: dict[str, TokenRecord] = {}
        self._own = [Caller(_OWN_TOKEN, Role.ADMIN, digest_of(x)) for x in own_tokens if x]
        groups = (
            (Role.READ_ONLY, ReadOperations(catalog, self.metrics)),
            (Role.WORKER, WorkerOperations(catalog, self._check_still_working)),
            (Role.USER, OwnerOperations(catalog)),
            (Role.USER, UserOperations(catalog)),
            (Role.ADMIN, AdminOperations(catalog)),
        )
        self._operations: dict[str, tuple[Role, Operation]] = {
            name: (role, getattr(group, name))
            for role, group in groups
            for name in dir(group)
            if name[0].isupper()
        }

    def authorize(self, operation: str, authorization: str) -> Caller:
        """The caller named by an `authorization` header. Raises unless its role allows the call.

        Methods outside the service, such as reflection, accept any valid token.
        """
        caller = self._caller(_digest_in(authorization))
        needed, _ = self._operations.get(operation, (Role.READ_ONLY, None))
        if not caller.role.covers(needed):
            raise RoleError(
                f'The token "{name_of(caller.name)}" has the role {caller.role}, and {operation} '
                f"needs {needed if caller.user or needed is not Role.USER else Role.ADMIN}. "
                + _ROLE_HINTS.get(operation, f"Set {TOKEN_VARIABLE} to such a token.")
            )
        return caller

    async def call(self, operation: str, caller: Caller, request: Any, peer: str) -> Any:
        """Run an RPC for an authorised caller. Any failure is raised as a SimscoutError."""
        perform = partial(self._perform, operation, caller, request, time.monotonic())
        try:
            reply = await self._pacer.run(caller.user, operation, perform)
        except SimscoutError as error:
            error.args = (shown(str(error), caller.user),)
            raise
        except Exception as error:
            logging.getLogger(__name__).exception("%s failed", operation)
            raise SimscoutError(f"The server failed: {error!r}") from None
        finally:
            if operation in _CHANGING_TOKENS:
                self._tokens.clear()
        changes = "; ".join(getattr(reply, "changes", ()))[:1000]
        if changes or self._operations[operation][0].covers(Role.USER):
            named = "study", "base", "name", "user"
            fields = {key: x for key in named if (x := getattr(request, key, ""))}
            fields |= {"changes": changes} if changes else {}
            log("call", rpc=operation, by=caller.name, peer=peer, **fields)
        return reply

    async def _perform(self, operation: str, caller: Caller, request: Any, received: float) -> Any:
        if time.monotonic() - received > _RECHECK_SECONDS:
            self._caller(caller.digest)
        first = request
        if not isinstance(request, Message):
            rest = aiter(request)
            first = await anext(rest, None)
            request = _chained(first, rest)
        return await self._catalog.durably(self._operate(operation, caller, first, request))

    async def _operate(self, operation: str, caller: Caller, first: Any, request: Any) -> Any:
        """`first` is the request itself, or the first message of a stream."""
        name = getattr(first, "study", "")
        try:
            admitted = self._admit(operation, caller, first)
            reply = await self._operations[operation][1](admitted, request)
        except NoSuchStudyError:
            keys = users.visible(self._store, caller, Subject.STUDY, self._store.study_names())
            heading = "You can reach" if caller.user else "The store has"
            others = choices(name, (shown(key, caller.user) for key in keys), heading)
            raise NotFoundError(f'There is no study "{name[:200]}". {others}') from None
        # A shared store would commit in a callback, for whose time no user is charged.
        if self._store.is_shared and self._pacer.has_company(caller.user):
            self._store.commit()
        if isinstance(study := getattr(reply, "study", None), study_pb2.Study):
            study.name = name  # clients go on with the name that the reply has
        return reply

    def _admit(self, operation: str, caller: Caller, request: Any) -> Caller:
        """Put keys in place of the request's names, and give the caller's role on those."""
        admitted = caller
        for field, subject in ("study", Subject.STUDY), ("base", Subject.BASE):
            if not (name := getattr(request, field, "")):
                continue
            if not name.isprintable():  # it could pass for a key
                check_title(name, "name" if field == "study" else field, f"the {subject}")
            exists = self._catalog.exists if subject is Subject.STUDY else self._base_exists
            key, role = users.resolve(self._store, caller, subject, name, exists)
            if not caller.acts_for(owner_of(key)):
                self._check_shared(operation, f'The {subject} "{name}"', role)
                admitted = replace(caller, role=role)
            if key != name:
                setattr(request, field, key)
                self._catalog.quotas.refresh(owner_of(key))  # the proposers' limit, too
        return admitted

    def _check_shared(self, operation: str, subject: str, role: Role) -> None:
        if operation in _NEVER_SHARED:
            raise RoleError(f"{subject} is not yours, and only its owner may delete or share it.")
        if not role.covers(needed := self._operations[operation][0]):
            raise RoleError(
                f"{subject} is shared with you in the role {role}, and {operation} needs "
                f"{needed}. Ask its owner to run `simscout share` with `--role {needed}`."
            )

    def _check_still_working(self, caller: Caller, key: str) -> None:
        role = users.role_on(self._store, self._caller(caller.digest), Subject.STUDY, key)
        if role is None:
            raise NoSuchStudyError
        self._check_shared("Ask", f'The study "{key}"', role)

    def _base_exists(self, key: str) -> bool:
        return case_bases.exists(self._store, key)

    def _stored_token(self, digest: str) -> TokenRecord | None:
        """Not cached where another server could revoke it, so that this takes effect at once."""
        token = self._tokens.get(digest) or tokens.find(self._store, digest)
        if token and not self._store.is_shared:
            self._tokens[digest] = token
        return token

    def _caller(self, digest: str) -> Caller:
        for own in self._own:
            if hmac.compare_digest(digest, own.digest):
                return own
        if not digest or not (stored := self._stored_token(digest)):
            raise AccessError(
                f"The token is missing or wrong, or was revoked. Set {TOKEN_VARIABLE} to the "
                "server's token, or to one from `simscout token create`."
            )
        if stored.has_expired:
            when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(stored.expires_at))
            raise AccessError(
                f'The token "{name_of(stored.name)}" expired at {when}. Set {TOKEN_VARIABLE} to a '
                "new one from `simscout token create`."
            )
        return Caller(stored.name, Role(stored.role), digest, owner_of(stored.name))


def _digest_in(authorization: str) -> str:
    scheme, _, token = authorization.partition(" ")
    return digest_of(token) if scheme.lower() == "bearer" and token else ""


async def _chained(first: Any, rest: AsyncIterator[Any]) -> AsyncIterator[Any]:
    if first is not None:
        yield first
        async for request in rest:
            yield request
