"""The store's case bases.

A source is an append-only copy of one study's results, and a base is the sources with its name.
A view records how many of a source's trials a study sees. A source is deleted only when it is in
no base and no view.
"""

from collections.abc import Iterator

import sqlalchemy as sa

from simscout.problem.progress import CaseBase
from simscout.server.store import users
from simscout.server.store.records import KeptRecord, SourceRecord, ViewRecord
from simscout.server.store.store import Store
from simscout.server.store.tables import kept_trials, sources, studies, views

_OLDEST_FIRST = sources.c.created_at, sources.c.id
_OF_SOURCE = kept_trials.c.source == sources.c.id
_LATEST = (
    kept_trials.select()
    .filter_by(source=sa.bindparam("source"), is_case=sa.bindparam("is_case"))
    .where(kept_trials.c.number <= sa.bindparam("last"))
    .order_by(kept_trials.c.number.desc())
    .limit(sa.bindparam("most"))
)


def names(store: Store) -> list[str]:
    query = sa.select(sources.c.base).where(sources.c.base.is_not(None)).distinct()
    return sorted(name for (name,) in store.rows(query))


def exists(store: Store, base: str) -> bool:
    return bool(store.rows(sa.select(sources.c.id).filter_by(base=base).limit(1)))


def members(store: Store, base: str) -> list[SourceRecord]:
    """Oldest first."""
    return store.read(SourceRecord, sources.select().filter_by(base=base).order_by(*_OLDEST_FIRST))


def lengths(store: Store, base: str) -> dict[int, int]:
    """The number of the last trial in each of the base's sources that has any."""
    last = sa.select(sa.func.max(kept_trials.c.number)).where(_OF_SOURCE).scalar_subquery()
    rows = store.rows(sa.select(sources.c.id, last).where(sources.c.base == base))
    return {source: number for source, number in rows if number}


def is_empty(store: Store, source: int) -> bool:
    return not store.rows(sa.select(kept_trials.c.number).filter_by(source=source).limit(1))


def describe(store: Store, base: str) -> CaseBase:
    found = members(store, base)
    query = sa.select(kept_trials.c.is_case, sa.func.count()).group_by(kept_trials.c.is_case)
    rows = store.rows(query.where(_OF_SOURCE, sources.c.base == base))
    counts = {bool(is_case): count for is_case, count in rows}
    spellings = {name.lower(): name for source in found for name in source.parameters}
    cases, trials = counts.get(True, 0), sum(counts.values())
    return CaseBase(base, len(found), cases, trials, tuple(spellings.values()))


def view(store: Store, study: str) -> list[tuple[str, ViewRecord]]:
    """What a study sees of each earlier one, under that one's name, oldest first."""
    query = sa.select(sources.c.study, views.c.source, views.c.last).join_from(views, sources)
    rows = store.rows(query.where(views.c.study == study).order_by(*_OLDEST_FIRST))
    return [
        (name, ViewRecord(study=study, source=source, last=last)) for name, source, last in rows
    ]


def latest(store: Store, seen: ViewRecord, is_case: bool, most: int) -> list[KeptRecord]:
    """The newest of the cases in view, or of the other trials."""
    values = {"source": seen.source, "last": seen.last, "is_case": is_case, "most": most}
    return store.read(KeptRecord, _LATEST, values)


def kept(store: Store, source: int, after: int, only_cases: bool) -> Iterator[KeptRecord]:
    """In the order in which they came in."""
    query = kept_trials.select().filter_by(source=source, **{"is_case": True} if only_cases else {})
    return store.pages(KeptRecord, query, kept_trials.c.number, after)


def remove_base(store: Store, base: str) -> None:
    _remove(store, sources.c.base == base)


def stop_adding(store: Store, base: str, user: str) -> set[int]:
    """Part the user's studies from their sources in the base, which stay. Gives those sources."""
    in_base = studies.c.source.in_(sa.select(sources.c.id).filter_by(base=base))
    which = in_base & users.owns(user, studies.c.name)
    parted = {source for (source,) in store.rows(sa.select(studies.c.source).where(which))}
    store.change(studies.update().where(which).values(source=0, version=studies.c.version + 1))
    return parted


def remove_source(store: Store, source: int) -> None:
    _remove(store, sources.c.id == source)


def remove_view(store: Store, study: str) -> None:
    store.change(views.delete().filter_by(study=study))
    _delete_unreferenced_sources(store)


def _remove(store: Store, which: sa.ColumnElement[bool]) -> None:
    is_member = studies.c.source.in_(sa.select(sources.c.id).where(which))
    store.change(studies.update().where(is_member).values(source=0, version=studies.c.version + 1))
    store.change(sources.update().where(which).values(base=None))
    _delete_unreferenced_sources(store)


def _delete_unreferenced_sources(store: Store) -> None:
    is_seen = sa.exists().where(views.c.source == sources.c.id)
    store.change(sources.delete().where(sources.c.base.is_(None), ~is_seen))


def number_of(store: Store, source: int, trial: int) -> int:
    """The number of a trial's entry, or 0 if it has none."""
    query = sa.select(kept_trials.c.number).filter_by(source=source, trial=trial)
    return next((number for (number,) in store.rows(query)), 0)
