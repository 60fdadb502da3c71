"""A connection to one server."""

import os
import secrets
import threading
from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any, Self, TypeVar
from weakref import WeakSet

import msgspec

from simscout.client import locate
from simscout.client.connection import Connection
from simscout.client.data_files import import_data
from simscout.client.outbox import Outbox
from simscout.client.study import Study
from simscout.problem.progress import CaseBase, KeptTrial, Progress
from simscout.problem.roles import LogEntry, Role, Token, User, digest_of
from simscout.problem.stores import is_url
from simscout.problem.study_file import StudyFile, StudySource, naming, read_study
from simscout.problem.trial import Point
from simscout.v1 import service_pb2 as api
from simscout.v1 import spec_pb2
from simscout.wire.access import DEFAULT_PORT, Authority
from simscout.wire.specs import encode_spec
from simscout.wire.trials import ROLES, decode_base, decode_kept, decode_progress
from simscout.wire.values import put_values

if TYPE_CHECKING:
    from simscout.server.models.surrogate_file import Surrogate

Plain = TypeVar("Plain", LogEntry, User)


def connect(
    address: str | None = None,
    *,
    store: str | os.PathLike[str] | None = None,
    token: str | None = None,
    ca: Authority | None = None,
    wait: float = 10,
    patience: float = 600,
) -> "Client":
    """Reach the server at `address`, or the one that holds `store`, embedding one if none does.

    Calls keep trying for `wait` seconds until the server first answers, and for `patience`
    seconds whenever it is away after that. `token` defaults to SIMSCOUT_TOKEN, or for a server on
    this machine to the one that it stored. An address `https://HOST:PORT` uses TLS, and trusts
    `ca` (PEM, or its path), or else the file in SIMSCOUT_CA_FILE, or else the system's roots.
    """
    if store is None:
        where = address or f"127.0.0.1:{DEFAULT_PORT}"
        return Client(Connection(lambda: locate.at_address(where, token, ca), wait, patience))
    if address is not None:
        raise ValueError("Give an address or a store, not both.")
    path = store if is_url(store) else os.path.abspath(os.path.expanduser(store))  # noqa: PTH100, PTH111
    return Client(Connection(locate.store_locator(path), wait, patience))


def load_surrogate(path: str | os.PathLike[str]) -> "Surrogate":
    """Read what `study.surrogate().save(path)` wrote. It needs no server, and no TensorFlow."""
    from simscout.server.models.surrogate_file import Surrogate

    with naming(os.fspath(path)):
        return Surrogate.read(path)


class Client:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._studies: WeakSet[Study] = WeakSet()  # one that holds trials is kept by its heartbeats
        self._lock = threading.Lock()

    def study(
        self,
        source: StudySource | StudyFile,
        *,
        revise: bool = False,
        keep_results: bool = False,
        fingerprint: Mapping[str, str] | None = None,
        defaults: Point | None = None,
        lease_seconds: float = 30,
    ) -> Study:
        """Create or join the study in a file, or in a dict of the same shape.

        A stored study with another spec is refused, unless `revise` makes this its new revision.
        `fingerprint` names the simulator, as in {"solver": "v2.1"}, so that results of different
        ones never mix; `keep_results` declares, in a revision, that the old results still hold.
        """
        file = source if isinstance(source, StudyFile) else read_study(source)
        simulator = spec_pb2.Simulator(fingerprint=fingerprint)
        put_values(simulator.defaults, defaults or {})
        shared: dict[str, Any] = {
            "study": file.name,
            "spec": encode_spec(file.problem),
            "simulator": simulator,
        }
        with naming(file.source):
            if revise:
                request = api.UpdateStudyRequest(**shared, create=True, keep_results=keep_results)
                reply = self._connection.call("UpdateStudy", request)
            else:
                reply = self._connection.call("CreateStudy", api.CreateStudyRequest(**shared))
        Outbox(self._connection, file.name).deliver()
        progress = decode_progress(reply.study)
        study = self._track(
            Study(self._connection, progress, reply.changes, fingerprint, lease_seconds)
        )
        if not isinstance(source, StudyFile):  # a caller that read the file imports its data itself
            import_data(file, study)
        return study

    def open(self, name: str) -> Study:
        """The stored study of that name."""
        reply = self._connection.call("GetStudy", api.GetStudyRequest(study=name))
        return self._track(Study(self._connection, decode_progress(reply.study)))

    def studies(self) -> list[Progress]:
        pages = self._connection.pages("ListStudies", api.ListStudiesRequest())
        return [decode_progress(study) for page in pages for study in page.studies]

    def delete_study(self, name: str) -> bool:
        """Say whether there was such a study. What it has added to a case base stays there."""
        request = api.DeleteStudyRequest(study=name)
        return bool(self._connection.call("DeleteStudy", request).deleted)

    def create_token(
        self, name: str, role: Role | str, user: str = "", expires_at: float | None = None
    ) -> str:
        """A new token. The server gets only its digest, so it can never be shown again.

        It acts for `user`: by default the caller's, or with the role "user" one called `name`.
        `expires_at` is in seconds since 1970.
        """
        token = secrets.token_hex(32)
        request = api.CreateTokenRequest(
            name=name,
            role=ROLES.number[Role(role)],
            digest=digest_of(token),
            user=user,
            expires_at=expires_at or 0,
        )
        self._connection.call("CreateToken", request)
        return token

    def tokens(self) -> list[Token]:
        return [
            Token(x.name, ROLES.member[x.role], x.created_at, x.user, x.expires_at or None)
            for x in self._connection.call("ListTokens", api.ListTokensRequest()).tokens
        ]

    def revoke_token(self, name: str, user: str = "") -> bool:
        """Say whether there was such a token. An admin names the `user` of a user's token."""
        request = api.RevokeTokenRequest(name=name, user=user)
        return bool(self._connection.call("RevokeToken", request).revoked)

    def role_of(self, token: str) -> Role | None:
        """None unless the token is a stored one that has not expired."""
        request = api.CheckTokenRequest(digest=digest_of(token), of_users=True)
        return ROLES.member.get(self._connection.call("CheckToken", request).role)

    def with_token(self, token: str) -> "Client":
        """A client that calls with another token, for as long as this one is open."""
        return Client(self._connection.with_token(token))

    def share(
        self, name: str, user: str, role: Role | str | None = Role.READ_ONLY, is_base: bool = False
    ) -> bool:
        """Give a user a role on a study or a case base, or with None take it away.

        Says whether that changed anything.
        """
        change = {"role": ROLES.number[Role(role)]} if role else {"remove": True}
        request = api.ShareRequest(user=user, **_subject(name, is_base), **change)
        return bool(self._connection.call("Share", request).changed)

    def shares(self, name: str, is_base: bool = False) -> dict[str, Role]:
        """The role of each user with whom it is shared."""
        reply = self._connection.call(
            "ListShares", api.ListSharesRequest(**_subject(name, is_base))
        )
        return {user: ROLES.member[role] for user, role in sorted(reply.roles.items())}

    def log(self, name: str = "", is_base: bool = False) -> list[LogEntry]:
        """Who changed that study or case base, oldest first; with no name, all of the caller's."""
        pages = self._connection.pages("ListLog", api.ListLogRequest(**_subject(name, is_base)))
        return [_decode(LogEntry, entry) for page in pages for entry in page.entries]

    def users(self) -> list[User]:
        """The caller's usage and limits, or for an admin every user's."""
        reply = self._connection.call("ListUsers", api.ListUsersRequest())
        return [_decode(User, user) for user in reply.users]

    def limit_user(
        self,
        user: str,
        max_studies: int | None = None,
        max_bytes: int | None = None,
        max_proposer_seconds: float | None = None,
    ) -> User:
        """None leaves a limit as it is, and 0 lifts it."""
        request = api.LimitUserRequest(
            user=user,
            max_studies=max_studies,
            max_bytes=max_bytes,
            max_proposer_seconds=max_proposer_seconds,
        )
        return _decode(User, self._connection.call("LimitUser", request).user)

    def metrics(self) -> str:
        """The server's metrics, in Prometheus's text format."""
        return str(self._connection.call("GetMetrics", api.GetMetricsRequest()).text)

    def methods(self) -> dict[str, Any]:
        """The JSON Schema of each method's options."""
        methods = self._connection.call("ListMethods", api.ListMethodsRequest()).methods
        return {method.name: msgspec.json.decode(method.options_schema_json) for method in methods}

    def case_bases(self) -> list[CaseBase]:
        pages = self._connection.pages("ListCaseBases", api.ListCaseBasesRequest())
        return [decode_base(base) for page in pages for base in page.bases]

    def cases(self, base: str, all_trials: bool = False) -> list[KeptTrial]:
        """A case base's cases, oldest first; with `all_trials`, its other measured trials too."""
        request = api.ListCasesRequest(base=base, all_trials=all_trials)
        pages = self._connection.pages("ListCases", request)
        return [decode_kept(trial) for page in pages for trial in page.trials]

    def delete_case_base(self, base: str) -> int:
        """Say how many studies it held. They keep their trials, and what they saw of the base."""
        request = api.DeleteCaseBaseRequest(base=base)
        return int(self._connection.call("DeleteCaseBase", request).studies)

    def give_up(self) -> None:
        """Stop waiting for a server that is away, in all threads."""
        self._connection.give_up()

    def close(self) -> None:
        self.give_up()
        with self._lock:
            studies = list(self._studies)
        try:
            for study in studies:
                study.close()
        finally:
            self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _track(self, study: Study) -> Study:
        with self._lock:
            self._studies.add(study)
        return study


def _subject(name: str, is_base: bool) -> dict[str, Any]:
    return {"base" if is_base else "study": name}


def _decode(kind: type[Plain], message: Any) -> Plain:
    return kind(*(getattr(message, field.name) for field in fields(kind)))
