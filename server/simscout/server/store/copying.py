"""Copying studies from one store into another, all or none."""

import contextlib
from collections.abc import Collection, Iterable
from pathlib import Path

import msgspec
import sqlalchemy as sa

from simscout.problem.errors import ConflictError, NotFoundError, choices
from simscout.problem.roles import Subject
from simscout.server.names import owner_of, shown
from simscout.server.store import case_bases, events, files, tokens, users
from simscout.server.store.records import (
    Record,
    RevisionRecord,
    RunRecord,
    ShareRecord,
    SourceRecord,
    TrialRecord,
    ViewRecord,
)
from simscout.server.store.store import PAGE, Query, Store
from simscout.server.store.tables import revisions, shares, sources, studies, views


def copy(origin: Path | str, target: Path | str, names: Collection[str]) -> dict[str, int]:
    """Copy the named studies, or else all that the store has, and count each one's trials."""
    with contextlib.closing(Store(origin, writes=False)) as old:
        old.begin_snapshot()
        keys = old.study_names()
        known = {shown(key): key for key in sorted(keys, key=lambda key: not owner_of(key))}
        for name in set(names) - set(known):
            raise NotFoundError(f'There is no study "{name}" to copy. {choices(name, known)}')
        chosen = sorted({known[name] for name in names}) or keys
        with contextlib.closing(Store(target)) as new:
            if taken := sorted(map(shown, set(chosen) & set(new.study_names()))):
                raise ConflictError(
                    f"{new.name}: it has {', '.join(taken[:20])} already, and nothing was copied. "
                    "Delete them there, choose others with --study, or copy to a new store."
                )
            _copy_sources(old, new, chosen if names else None)
            counts = {shown(name): _copy_study(old, new, name) for name in chosen}
            if not names and not tokens.listed(new) and not set(new.study_names()) - set(chosen):
                _copy_access(old, new)  # a backup; a store in use keeps its own
            else:
                for name in chosen:
                    events.copy(old, new, subject=str(Subject.STUDY), name=name)
            new.maintain()
    return counts


def _copy_access(old: Store, new: Store) -> None:
    shared = old.read(ShareRecord, shares.select())
    for record in list[Record]([*tokens.listed(old), *users.listed(old), *shared]):
        new.save(record)
    events.copy(old, new)


def _copy_study(old: Store, new: Store, name: str) -> int:
    record = old.study(name)
    assert record
    record.version = record.claimed_until = 0
    new.create(record)
    for revision in old.read(RevisionRecord, revisions.select().filter_by(study=name)):
        new.save(revision)
    for seen in old.read(ViewRecord, views.select().filter_by(study=name)):
        new.save(seen)
    files.copy(old, new, name)
    _copy_attempts(old.runs(name), new)
    return _copy_attempts(old.trials(name), new)


def _copy_attempts(attempts: Iterable[TrialRecord | RunRecord], new: Store) -> int:
    count = 0
    for count, attempt in enumerate(attempts, 1):
        attempt.version = 0
        new.save(attempt)
        if count % PAGE == 0:
            new.flush()
    return count


def _copy_sources(old: Store, new: Store, names: list[str] | None) -> None:
    """Copy those studies' own sources, and, outside any base, the sources in their views."""
    own = {
        source
        for (source,) in old.rows(_select_for_studies(studies.c.source, studies.c.name, names))
    }
    seen = {
        source for (source,) in old.rows(_select_for_studies(views.c.source, views.c.study, names))
    }
    present = {source.id for source in new.read(SourceRecord, sources.select())}
    for source in old.read(SourceRecord, sources.select()):
        if names is None or source.id in own:
            new.save(source)
        elif source.id not in seen:
            continue
        elif source.id not in present:
            new.save(msgspec.structs.replace(source, base=None))
        for kept in case_bases.kept(old, source.id, 0, only_cases=False):
            new.save(kept)
        new.flush()


def _select_for_studies(
    column: sa.Column[int], name: sa.Column[str], names: list[str] | None
) -> Query:
    return sa.select(column).where(name.in_(names or []))
