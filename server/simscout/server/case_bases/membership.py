"""What a study writes to its case base, and which of the base's results it may read.

A source is the append-only copy of one study's results in a base. A view fixes how much of each
source a study reads. A case is a trial that was its study's best when it was stored.
"""

import secrets
import time
from collections.abc import Iterable, Iterator
from functools import partial

from simscout.problem.errors import NotFoundError, SpecError, choices
from simscout.problem.problem import Problem
from simscout.problem.progress import KeptTrial
from simscout.problem.roles import Caller, Role, Subject
from simscout.problem.trial import Metrics, Point
from simscout.server.case_bases.earlier_results import MAX_STUDIES, is_related
from simscout.server.names import owner_of, shown
from simscout.server.store import case_bases, users
from simscout.server.store.records import (
    KeptRecord,
    SourceRecord,
    StudyRecord,
    ViewRecord,
)
from simscout.server.store.store import Store

_THINNING_START = 500
"""Past this many results, a study adds half as many each time that their number doubles."""


def read_view(store: Store, study: StudyRecord, problem: Problem) -> list[ViewRecord]:
    """A view of the case base as it is now. It writes nothing, so an error needs no rollback."""
    if problem.cases is None:
        return []
    base, role = _base_of(store, study, problem.cases)
    if role is None:
        raise SpecError(
            f'cases: no case base "{problem.cases}" is shared with this study\'s owner. Ask for it '
            "to be shared, or name another."
        )
    members, lengths = case_bases.members(store, base), case_bases.lengths(store, base)
    others = [source for source in members if source.id in lengths and source.id != study.source]
    names = {parameter.name.lower() for parameter in problem.parameters}
    view = [
        ViewRecord(study=study.name, source=source.id, last=lengths[source.id])
        for source in others
        if not names.isdisjoint(map(str.lower, source.parameters))
    ][-MAX_STUDIES:]
    if others and not any(is_related(store, problem, record) for record in reversed(view)):
        raise SpecError(_nothing_in_common(problem, others))
    return view


def save_view(store: Store, study: StudyRecord, view: list[ViewRecord]) -> None:
    case_bases.remove_view(store, study.name)
    for record in view:
        store.save(record)


def reset_source(store: Store, study: StudyRecord, problem: Problem) -> None:
    """Replace the study's source by an empty one, which `Study.load` then fills."""
    base, role = _base_of(store, study, problem.cases) if problem.cases else ("", None)
    if role and not case_bases.exists(store, base):  # one that its last study left kept its shares
        users.unshare(store, Subject.BASE, base)
    if study.source:
        case_bases.remove_source(store, study.source)
    study.source = 0
    store.save(study)  # again, since those reads have written it as it was
    if role is None or not role.covers(Role.WORKER):
        return
    study.source = secrets.randbits(62) + 1  # servers that share a store need no common counter
    store.save(
        SourceRecord(
            id=study.source,
            base=base,
            study=shown(study.name, owner_of(base)),
            parameters=[parameter.name for parameter in problem.parameters],
            created_at=time.time(),
        )
    )


def entry_for(
    source: int, trial: int, result: tuple[Point, Metrics], number: int, is_best: bool
) -> KeptRecord | None:
    """The entry for a study's `number`th measured trial, or None if it is thinned out."""
    is_case = number == 1 or is_best
    stride = 1 << ((number - 1) // _THINNING_START).bit_length()
    if not is_case and number % stride:
        return None
    return KeptRecord(
        source=source,
        number=number,
        trial=trial,
        is_case=is_case,
        parameters=result[0],
        metrics={name: x for name, x in result[1].items() if not isinstance(x, tuple | None)},
    )


def check_base(store: Store, caller: Caller, base: str) -> None:
    if not case_bases.exists(store, base):
        keys = users.visible(store, caller, Subject.BASE, case_bases.names(store))
        name, names = shown(base, caller.user), (shown(key, caller.user) for key in keys)
        others = choices(name, names, "You can reach" if caller.user else "The store has")
        raise NotFoundError(f'There is no case base "{name}". {others}')


def trials_in(
    store: Store, base: str, token: str, only_cases: bool
) -> Iterator[tuple[str, KeptTrial]]:
    """The base's trials after the page token, each with the token that resumes after it."""
    members = case_bases.members(store, base)
    if not members:  # another server has just deleted it
        return
    ids = [str(source.id) for source in members]
    first, _, after = (token or f"{ids[0]}:0").partition(":")
    if first not in ids or not after.isdecimal() or len(after) > 18:
        raise SpecError(
            "page_token: it is not one of ours, or its study has since been revised. "
            "List again from the start."
        )
    for source in members[ids.index(first) :]:
        for kept in case_bases.kept(store, source.id, int(after), only_cases):
            trial = KeptTrial(source.study, kept.trial, kept.is_case, kept.parameters, kept.metrics)
            yield f"{source.id}:{kept.number}", trial
        after = "0"


def _base_of(store: Store, study: StudyRecord, name: str) -> tuple[str, Role | None]:
    """The key of the base that the study's owner means by that name, and their role on it."""
    owner, exists = (
        Caller("", Role.USER, "", owner_of(study.name)),
        partial(case_bases.exists, store),
    )
    base, role = users.resolve(store, owner, Subject.BASE, name, exists)
    return base, None if users.names_another_user(store, base) and not exists(base) else role


def _nothing_in_common(problem: Problem, others: list[SourceRecord]) -> str:
    theirs = {name.lower(): name for source in others for name in source.parameters}
    ours = [parameter.name for parameter in problem.parameters]
    shared_names = [name for name in ours if name.lower() in theirs]
    cause = (
        f"Its values of {_name_list(shared_names)} are of another kind, length or category."
        if shared_names
        else f"Its studies vary {_name_list(theirs.values())}; this one varies {_name_list(ours)}."
    )
    return (
        f'cases: the case base "{problem.cases}" has nothing in common with this study. {cause}\n'
        "Give the parameters the names and kinds that they have there, or name another case base."
    )


def _name_list(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(names[:20]) + ", ..." * (len(names) > 20)
