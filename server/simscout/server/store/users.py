"""The store's users, what they have shared, and what a name means to a caller."""

from collections.abc import Callable, Iterable

import sqlalchemy as sa

from simscout.problem.roles import Caller, Role, Subject
from simscout.server.names import key_for, name_of, owner_of
from simscout.server.store.records import ShareRecord, UserRecord
from simscout.server.store.store import Store
from simscout.server.store.tables import shares, studies, users

_USER = users.select().filter_by(name=sa.bindparam("name"))
_SHARED_ROLE = sa.select(shares.c.role).filter_by(
    **{name: sa.bindparam(name) for name in ("subject", "name", "grantee")}
)


def listed(store: Store) -> list[UserRecord]:
    return sorted(store.read(UserRecord, users.select()), key=lambda user: user.name)


def find(store: Store, name: str) -> UserRecord | None:
    return next(iter(store.read(UserRecord, _USER, {"name": name})), None)


def owns(user: str, key: sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
    """Not by LIKE, which ignores case in SQLite, nor by a range, which depends on the collation."""
    prefix = key_for(user, "")
    return sa.func.substr(key, 1, len(prefix)) == prefix


def usage(store: Store, user: str) -> tuple[int, int]:
    """How many studies the user has, and the bytes of their results and files."""
    size = sa.func.sum(studies.c.file_bytes + studies.c.result_bytes)
    [(count, total)] = store.rows(
        sa.select(sa.func.count(), size).where(owns(user, studies.c.name))
    )
    return count, int(total or 0)


def shares_of(store: Store, subject: Subject, key: str) -> list[ShareRecord]:
    found = store.read(ShareRecord, shares.select().filter_by(subject=str(subject), name=key))
    return sorted(found, key=lambda share: share.grantee)


def unshare(store: Store, subject: Subject, key: str, grantee: str = "") -> None:
    """With no grantee, from all."""
    which = {"subject": str(subject), "name": key} | ({"grantee": grantee} if grantee else {})
    store.change(shares.delete().filter_by(**which))


def role_on(store: Store, caller: Caller, subject: Subject, key: str) -> Role | None:
    """None if the caller may not even know whether it exists."""
    if caller.acts_for(owner_of(key)):
        return caller.role
    values = {"subject": str(subject), "name": key, "grantee": caller.user}
    for (shared,) in store.rows(_SHARED_ROLE, values) if caller.user else ():
        return Role(shared) if caller.role.covers(Role(shared)) else caller.role
    return None


def visible(store: Store, caller: Caller, subject: Subject, keys: Iterable[str]) -> list[str]:
    query = sa.select(shares.c.name).filter_by(subject=str(subject), grantee=caller.user)
    shared = {key for (key,) in store.rows(query)} if caller.user else ()
    return [key for key in keys if caller.acts_for(owner_of(key)) or key in shared]


def resolve(
    store: Store, caller: Caller, subject: Subject, name: str, exists: Callable[[str], bool]
) -> tuple[str, Role]:
    """The key that a name stands for, and the caller's role on it.

    It is the first that the caller can see of: their own, one with no owner, and OWNER/NAME.
    Otherwise it is the key that the caller would create, so that what they cannot see behaves
    exactly like what does not exist.
    """
    own = key_for(caller.user, name)
    owner, slash, rest = name.partition("/")
    if not (slash or caller.user):
        return own, caller.role
    prefixed = key_for(owner, rest) if owner and slash else own
    for key in dict.fromkeys([own, name, prefixed]):
        if (role := role_on(store, caller, subject, key)) and exists(key):
            return key, role
    if prefixed != own and caller.acts_for(owner) and find(store, owner):
        return prefixed, caller.role
    return own, caller.role


def names_another_user(store: Store, key: str) -> bool:
    """Whether a new study or base was meant as another user's USER/NAME, and so is a mistake."""
    user, slash, _ = name_of(key).partition("/")
    return bool(slash and find(store, user))
