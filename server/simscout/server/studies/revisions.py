"""Creating, joining, revising and resuming a study, without mixing or losing results.

All checks come first, and produce a `RevisionPlan` that the study then applies.
"""

import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from simscout.problem.errors import NEW_NAME, ConflictError, SpecError
from simscout.problem.limits import check_count
from simscout.problem.problem import Problem, differences
from simscout.problem.roles import Caller, Role
from simscout.problem.tables import Table
from simscout.problem.trial import MAX_DEPENDENCIES, Point
from simscout.problem.units import are_compatible
from simscout.server.case_bases import membership
from simscout.server.store.records import RevisionRecord, StudyRecord
from simscout.server.store.store import Store
from simscout.server.studies.study import STOPPED, RevisionPlan, Study

_KEYS_OF_SHAPE = "parameters.", "corners.", "corner_axes", "benches", "fidelities", "variation"


@dataclass(frozen=True)
class StudyRequest:
    """A study as a caller describes it."""

    name: str
    problem: Problem
    fingerprint: dict[str, str] = field(default_factory=dict)
    defaults: Point = field(default_factory=dict)
    caller: Caller | None = None

    def spec(self, seed: int) -> Table:
        table = self.problem.table
        return table | {"seed": seed} if table["seed"] is None else table


def create(store: Store, wanted: StudyRequest) -> None:
    record = StudyRecord(name=wanted.name, epoch=secrets.randbits(62))
    view = membership.read_view(store, record, wanted.problem)
    store.create(record)
    membership.save_view(store, record, view)
    membership.reset_source(store, record, wanted.problem)
    spec, now = wanted.spec(secrets.randbits(31)), time.time()
    store.save(RevisionRecord(wanted.name, 1, spec, wanted.fingerprint, wanted.defaults, now))


def join(study: Study, wanted: StudyRequest) -> list[str]:
    """Join a study as a worker, which may change the spec only after a failed startup check.

    An outdated file must not revert a revision, and another user's study of the same name must not
    replace this one.
    """
    spec = wanted.spec(study.problem.table["seed"])
    changes = differences(study.problem.table, spec)
    edited = _edited_parts(study.revision.fingerprint, wanted.fingerprint)
    caller = wanted.caller
    is_non_member = (
        caller is not None
        and not caller.role.covers(Role.USER)
        and caller.name not in (study.members or [caller.name])
    )
    if changes:
        is_another_study = is_non_member or edited or wanted.problem.shape != study.problem.shape
        may_revise = study.failed_startup_check and not study.halt and not is_another_study
        if not may_revise or spec in study.earlier_specs():
            raise ConflictError(_conflict_message(study, "spec (stored -> yours)", changes))
    elif edited and (is_non_member or study.halt):
        raise ConflictError(_conflict_message(study, "simulator", edited))
    # Joining a halted study changes nothing, except to set a paused one's first fingerprint.
    if study.halt and (study.halt == STOPPED or study.revision.fingerprint or study.fault):
        return []
    return revise(study, wanted, keep_results=False)


def _conflict_message(study: Study, what: str, changes: list[str]) -> str:
    return (
        f'the study "{study.name}" is stored with another {what}:\n  '
        + "\n  ".join(changes)
        + f"\nUse the same files, or {NEW_NAME}. If the study is yours, revise it with "
        "`simscout run`, which on a shared server needs its owner's token."
    )


def resume(study: Study) -> None:
    """Clear a user's pause or stop, and any pause that the study made itself."""
    study.set_halt("")
    revise(study, StudyRequest(study.name, study.problem), keep_results=False)


def revise(study: Study, wanted: StudyRequest, keep_results: bool) -> list[str]:
    """Store any differences as a new revision, end an automatic pause, and list the changes."""
    plan, changes = _plan(study, wanted, keep_results)
    has_resumed = study.outages.resume(distrust_known_good=keep_results)
    if wanted.caller:
        study.add_member(wanted.caller.name)
    if plan:
        study.apply(plan)
    elif has_resumed:
        study.force_reload()
    return changes


def reads_case_base(old: Problem, new: Problem) -> bool:
    """Whether that revision takes a new view of a case base, or drops its view."""
    return new.cases != old.cases or bool(new.cases and not new.extends(old))


def check_simulator(study: Study, fingerprint: Mapping[str, str]) -> None:
    if edited := _edited_parts(study.revision.fingerprint, fingerprint):
        raise ConflictError(
            f'simulator: it is not the one that gave the results of "{study.name}": '
            f"{', '.join(edited)}.\nUndo the edit, or {NEW_NAME}. If the edit cannot change "
            "a result, say so with `simscout run --keep-results`."
        )


def merge_dependencies(
    study: Study, added: Mapping[str, str], replaced: Mapping[str, str]
) -> dict[str, str]:
    merged = {**added, **study.dependencies, **replaced}
    if merged != study.dependencies:
        check_count("dependencies", merged, MAX_DEPENDENCIES, "Name fewer files.")
        if any(len(path) + len(digest) > 600 for path, digest in merged.items()):
            raise SpecError("dependencies: a path and its digest may have 600 characters.")
        study.set_dependencies(merged)
    return merged


def _plan(
    study: Study, wanted: StudyRequest, keep_results: bool
) -> tuple[RevisionPlan | None, list[str]]:
    old, index, problem = study.revision, study.index, wanted.problem
    spec = wanted.spec(old.spec["seed"])
    changes = differences(old.spec, spec)
    fingerprint = wanted.fingerprint or old.fingerprint
    edited = _edited_parts(old.fingerprint, fingerprint)
    is_new = bool(changes) or fingerprint != old.fingerprint
    confirms_units = keep_results and "" in study.stored_units.values()
    if not (is_new or study.failed_startup_check or confirms_units):
        return None, []

    # Results are trusted once the startup check has passed, or with --keep-results.
    passed_startup = index.startup.is_passed and not study.failed_startup_check
    trusted = index.last_id if passed_startup or keep_results else index.trusted
    if trusted:
        _check_comparable(study, wanted, keep_results)
    check = index.startup.replayed_for(problem)
    error = check.bad_label or ("" if keep_results else check.unreported_error())
    if passed_startup and error:
        raise SpecError(error)

    # The trials that caused a pause are kept if they pass the startup check under the new spec.
    is_fixed_by_spec = bool(changes) and check.is_passed
    reruns_untrusted = bool(edited) or (study.failed_startup_check and not is_fixed_by_spec)
    is_reshaped = not problem.extends(study.problem)
    keeps_results = bool(trusted) or not (reruns_untrusted or is_reshaped)
    defaults = wanted.defaults if wanted.fingerprint or wanted.defaults else old.defaults
    revision = RevisionRecord(study.name, old.number + 1, spec, fingerprint, defaults, time.time())
    units, conversions = _revised_units(study, problem, keep_results) if keeps_results else ({}, {})
    plan = RevisionPlan(
        problem=problem,
        revision=revision if is_new else None,
        trusted=trusted,
        units=units,
        conversions=conversions,
        view=study.case_base_view(problem) if reads_case_base(study.problem, problem) else None,
        reruns_untrusted=reruns_untrusted,
        keeps_results=keeps_results,
        restarts_method=not all(change.startswith(("budget:", "max_runs:")) for change in changes),
    )
    if is_reshaped and (imported := index.imported):
        changes.append(f"imported results: all {imported} are set aside, until imported again")
    if fingerprint and not old.fingerprint and index.spent:
        edited = ["named now; the earlier results came from a worker that named none"]
    return plan, changes + [f"simulator: {part}" for part in edited]


def _check_comparable(study: Study, wanted: StudyRequest, keep_results: bool) -> None:
    """Refuse a revision under which the trusted results would mean something else."""
    old, new = study.problem, wanted.problem
    if moved := [x for x in old.sweeps | new.sweeps if old.sweeps.get(x) != new.sweeps.get(x)]:
        raise ConflictError(
            f'fit.{moved[0]}: the curves of "{study.name}" are stored for other rows of data. '
            f"Only the measured values and sigma may change.\nUndo that, or {NEW_NAME}."
        )
    if new.is_sampled != old.is_sampled:
        had, wants = ("has", "takes none") if old.is_sampled else ("has no", "needs them")
        raise ConflictError(
            f'the study "{study.name}" {had} random samples of its designs, and the new spec '
            f"{wants}.\nUndo that, or {NEW_NAME}."
        )
    if not new.extends(old):
        changes = differences(old.table, new.table)
        raise ConflictError(
            f'the study "{study.name}" has results for other parameters or corners:\n  '
            + "\n  ".join(c for c in changes if c.startswith(_KEYS_OF_SHAPE))
            + f"\nUndo that, or {NEW_NAME}. Corners can be added, at the end of an axis."
        )
    if keep_results:
        return
    check_simulator(study, wanted.fingerprint)
    if new.replicates > old.replicates:
        raise ConflictError(
            f'replicates: the results of "{study.name}" are means of fewer runs, so a lucky one '
            f"would stay the best ({old.replicates} -> {new.replicates}).\nUndo that, or "
            f"{NEW_NAME}. To keep them all the same, use `simscout run --keep-results`."
        )


def _revised_units(
    study: Study, problem: Problem, keep_results: bool
) -> tuple[dict[str, str], dict[str, tuple[str, str]]]:
    """The stored units under the new problem, and the conversions that stored results need."""
    stored, conversions = study.stored_units, {}
    units = {name: unit for name, unit in stored.items() if unit}
    has_values = set(map(problem.unit_key, study.index.startup.obtained))
    parameters = set(map(str.lower, [*problem.parameter_names, *problem.relations.vectors]))
    if study.index.imported:  # imported values keep a unit that is no longer declared
        for name in study.problem.units.keys() - problem.units.keys() - parameters - has_values:
            units[name] = study.problem.units[name]
    for name in problem.units.keys() - parameters:
        was, unit = stored.get(name, study.problem.units.get(name)), problem.units[name]
        is_unitless = name in has_values and name not in units
        if was and was != unit:
            if not is_unitless and are_compatible(was, unit):
                conversions[name] = was, unit
            elif not keep_results:
                obstacle = f"which cannot be converted to {unit}"
                if is_unitless:
                    obstacle = f"and the simulator gives plain numbers, which would pass for {unit}"
                raise ConflictError(
                    f"units.{name}: the stored results are in {was}, {obstacle}.\nUndo that, or "
                    f"{NEW_NAME}. If they really are in {unit}, say so with "
                    "`simscout run --keep-results`."
                )
        if name in units:
            units[name] = unit
        elif is_unitless and not was and not keep_results:
            units[name] = ""
    return units, conversions


def _edited_parts(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    if not old or not new:
        return []
    return [
        f"{part} {'is new' if part not in old else 'is gone' if part not in new else 'changed'}"
        for part in sorted({*old, *new})
        if old.get(part) != new.get(part)
    ]
