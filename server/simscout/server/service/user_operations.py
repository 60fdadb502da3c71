"""The operations on tokens, shares and users."""

import math
import re
import time

import msgspec

from simscout.problem.errors import ConflictError, NotFoundError, RoleError, SpecError
from simscout.problem.limits import check_count
from simscout.problem.roles import Caller, Role, Subject
from simscout.problem.tables import check_title
from simscout.server.case_bases import membership
from simscout.server.names import check_user_name, key_for, name_of, owner_of
from simscout.server.service.catalog import Catalog, NoSuchStudyError
from simscout.server.store import events, tokens, users
from simscout.server.store.records import ShareRecord, TokenRecord, UserRecord
from simscout.server.store.store import Store
from simscout.v1 import service_pb2 as api
from simscout.v1 import study_pb2
from simscout.wire.trials import ROLES

_MAX_TOKENS = 10_000
_MAX_TOKENS_OF_A_USER = 100
_LATEST_EXPIRY = 1e10
_LIMITS = "max_studies", "max_bytes", "max_proposer_seconds"


class UserOperations:
    """A user's token allows these for that user, and an admin's for all."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._store = catalog.store

    async def CreateToken(
        self, caller: Caller, request: api.CreateTokenRequest
    ) -> api.CreateTokenResponse:
        store, new = self._store, self._read_token(caller, request)
        stored, user = tokens.listed(store), owner_of(new.name)
        for token in stored:
            if (token.name, token.role, token.digest) == (new.name, new.role, new.digest):
                return api.CreateTokenResponse()
            if token.name == new.name:
                raise ConflictError(
                    f'There is a token "{token.name}" already. Revoke it, or choose another name.'
                )
            if token.digest == new.digest:
                raise ConflictError("digest: that token is stored already. Make a new one.")
        check_count("tokens", [*stored, new], _MAX_TOKENS, "Revoke some.")
        if caller.user:
            own = [token for token in stored if owner_of(token.name) == user]
            check_count("tokens", [*own, new], _MAX_TOKENS_OF_A_USER, "Revoke some.")
        if new.has_expired:
            raise SpecError("expires_at: it has passed. Give a time to come, or 0 for never.")
        if user and new.role != Role.USER:
            _existing_user(store, user)
        elif user and not users.find(store, user):
            store.save(UserRecord(user, created_at=new.created_at))
        tokens.add(store, new)
        events.add(store, caller, new.name, "created", f"role {new.role}", Subject.TOKEN)
        return api.CreateTokenResponse()

    async def ListTokens(
        self, caller: Caller, request: api.ListTokensRequest
    ) -> api.ListTokensResponse:
        response = api.ListTokensResponse()
        for token in self._tokens_of(caller):
            response.tokens.add(
                name=name_of(token.name),
                user=owner_of(token.name),
                role=ROLES.number[Role(token.role)],
                created_at=token.created_at,
                expires_at=token.expires_at,
            )
        return response

    async def RevokeToken(
        self, caller: Caller, request: api.RevokeTokenRequest
    ) -> api.RevokeTokenResponse:
        key = key_for(request.user or caller.user, request.name)
        if is_stored := key in {token.name for token in self._tokens_of(caller)}:
            tokens.remove(self._store, key)
            events.add(self._store, caller, key, "revoked", subject=Subject.TOKEN)
        return api.RevokeTokenResponse(revoked=is_stored)

    async def Share(self, caller: Caller, request: api.ShareRequest) -> api.ShareResponse:
        store, (subject, key) = self._store, self._subject_of(caller, request)
        role = ROLES.member.get(request.role)
        if bool(role) == request.remove or role is Role.ADMIN:
            raise SpecError("role: choose read-only, worker or user, or else set `remove`.")
        grantee = _existing_user(store, request.user).name
        if grantee == owner_of(key):
            raise SpecError(f"user: {grantee} owns it. Name another user.")
        before = {share.grantee: share.role for share in users.shares_of(store, subject, key)}
        if before.get(grantee) == role:
            return api.ShareResponse()
        if subject is Subject.BASE and not (role and role.covers(Role.WORKER)):
            self._catalog.leave_base(key, grantee)
        if role:
            store.save(ShareRecord(str(subject), key, grantee, str(role)))
            events.add(store, caller, key, "shared", f"with {grantee}, role {role}", subject)
        else:
            users.unshare(store, subject, key, grantee)
            events.add(store, caller, key, "unshared", f"from {grantee}", subject)
        return api.ShareResponse(changed=True)

    async def ListShares(
        self, caller: Caller, request: api.ListSharesRequest
    ) -> api.ListSharesResponse:
        shares = users.shares_of(self._store, *self._subject_of(caller, request))
        return api.ListSharesResponse(roles={x.grantee: ROLES.number[Role(x.role)] for x in shares})

    async def ListUsers(
        self, caller: Caller, request: api.ListUsersRequest
    ) -> api.ListUsersResponse:
        found = (user for user in users.listed(self._store) if caller.acts_for(user.name))
        return api.ListUsersResponse(users=[_describe(self._catalog, user) for user in found])

    def _tokens_of(self, caller: Caller) -> list[TokenRecord]:
        return [x for x in tokens.listed(self._store) if caller.acts_for(owner_of(x.name))]

    def _read_token(self, caller: Caller, request: api.CreateTokenRequest) -> TokenRecord:
        name, role = check_title(request.name, "name", "the token"), ROLES.member.get(request.role)
        if role is None:
            raise SpecError(f"role: choose one of {', '.join(Role)}.")
        if not re.fullmatch("[0-9a-f]{64}", request.digest):
            raise SpecError("digest: give the token's SHA-256, as 64 lower-case hex digits.")
        if not 0 <= (expires_at := request.expires_at) < _LATEST_EXPIRY:
            raise SpecError("expires_at: give seconds since 1970, or 0 for never.")
        user = request.user or caller.user or (name if role is Role.USER else "")
        if caller.user:
            # Or else they could outlast the expiry or the revocation of their own token.
            if user != caller.user or role.covers(Role.USER):
                raise RoleError(
                    "A user makes only worker and read-only tokens of their own. Ask an admin."
                )
            if (own := tokens.find(self._store, caller.digest)) and own.expires_at:
                expires_at = min(expires_at or math.inf, own.expires_at)
        elif user and role is Role.ADMIN:
            raise SpecError("user: an admin's token reaches all users. Leave it out.")
        elif user:
            check_user_name(user, "user" if request.user else "name")
        return TokenRecord(key_for(user, name), str(role), request.digest, time.time(), expires_at)

    def _subject_of(
        self, caller: Caller, request: api.ShareRequest | api.ListSharesRequest
    ) -> tuple[Subject, str]:
        if bool(request.study) == bool(request.base):
            raise SpecError("study, base: name either a study or a case base.")
        if request.base:
            membership.check_base(self._store, caller, request.base)
            return Subject.BASE, request.base
        if not self._store.study(request.study):
            raise NoSuchStudyError
        return Subject.STUDY, request.study


class AdminOperations:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    async def LimitUser(
        self, caller: Caller, request: api.LimitUserRequest
    ) -> api.LimitUserResponse:
        store = self._catalog.store
        user = _existing_user(store, request.user)
        changes = {}
        for name in (field.name for field, _ in request.ListFields() if field.name in _LIMITS):
            if not 0 <= (limit := getattr(request, name)) < math.inf:
                raise SpecError(f"{name}: give a positive number, or 0 for no limit.")
            if limit != getattr(user, name):
                changes[name] = limit
        if changes:
            store.save(user := msgspec.structs.replace(user, **changes))
            detail = ", ".join(f"{name} {limit or 'none'}" for name, limit in changes.items())
            events.add(store, caller, user.name, "limited", detail, Subject.USER)
        return api.LimitUserResponse(user=_describe(self._catalog, user))


def _existing_user(store: Store, name: str) -> UserRecord:
    if user := users.find(store, check_user_name(name, "user")):
        return user
    raise NotFoundError(
        f'There is no user "{name}". An admin adds one with `simscout token create {name} '
        "--role user`."
    )


def _describe(catalog: Catalog, user: UserRecord) -> study_pb2.User:
    account = catalog.quotas.refresh(user.name, max_age=0)
    return study_pb2.User(
        name=user.name,
        studies=account.studies,
        stored_bytes=account.stored_bytes,
        proposer_seconds=catalog.pool.shares.in_last_hour[user.name],
        **{name: getattr(user, name) for name in _LIMITS},
    )
