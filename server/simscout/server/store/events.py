"""The log of who changed what. Entries are only ever added, and outlive what they are about."""

import time

import sqlalchemy as sa

from simscout.problem.roles import Caller, Subject
from simscout.server.names import owner_of
from simscout.server.store.records import EventRecord
from simscout.server.store.store import Store
from simscout.server.store.tables import events

DELETED = "deleted"
_MAX_DETAIL = 1000


def add(
    store: Store,
    caller: Caller,
    key: str,
    action: str,
    detail: str = "",
    subject: Subject = Subject.STUDY,
) -> None:
    """Call it beside the change, so that both go into one commit."""
    store.change(
        events.insert().values(
            time=time.time(),
            token=caller.name,
            owner=key if subject is Subject.USER else owner_of(key),
            subject=str(subject),
            name=key,
            action=action,
            detail=detail[:_MAX_DETAIL].replace("\0", "\ufffd"),
        )
    )


def listed(store: Store, after: int, limit: int, **which: str) -> list[EventRecord]:
    """Oldest first. `which` gives the values of some columns."""
    query = events.select().filter_by(**which).where(events.c.id > after)
    return store.read(EventRecord, query.order_by(events.c.id).limit(limit))


def last_deletion(store: Store, subject: Subject, key: str) -> int:
    """The id of the entry that ended an earlier one of that name, or 0."""
    query = sa.select(sa.func.max(events.c.id))
    [(number,)] = store.rows(query.filter_by(subject=str(subject), name=key, action=DELETED))
    return int(number or 0)


def copy(old: Store, new: Store, **which: str) -> None:
    """The copies get new ids, after those that the target has."""
    for event in old.pages(EventRecord, events.select().filter_by(**which), events.c.id, 0):
        values = {name: getattr(event, name) for name in event.__struct_fields__ if name != "id"}
        new.change(events.insert().values(values))
