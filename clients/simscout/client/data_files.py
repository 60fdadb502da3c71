"""Importing earlier results from users' files into a study."""

import logging
from collections.abc import Iterable

from simscout.client.study import Study
from simscout.problem.errors import AccessError, RoleError
from simscout.problem.problem import Problem
from simscout.problem.progress import Added
from simscout.problem.study_file import StudyFile, naming
from simscout.problem.trial import IMPORTED, Trial, TrialState, Value
from simscout.problem.wording import plural

logger = logging.getLogger("simscout")


def import_data(file: StudyFile, study: Study) -> list[str]:
    """Add the results that the study file names as `data`. Returns lines for the user."""
    if not file.data:
        return []
    from simscout.tabular.results_file import read_results  # few commands need the readers

    with naming(f"{file.source}: data"):
        read = [read_results(data, study.problem) for data in file.data]
        try:
            added = study.add_results([row for results in read for row in results.rows])
        except (
            RoleError
        ) as error:  # a worker may use the owner's file, whose data the owner imports
            if not study.progress().imported:
                logger.warning("%s: data: it was not imported. %s", file.source, error)
            return []
    if not added.added:
        return []
    remarks = [remark for results in read for remark in results.remarks]
    return [describe(added), *remarks, *withdraw_completed(study, added)]


def withdraw_completed(study: Study, added: Added) -> list[str]:
    """A file that is imported again with a further column would otherwise count twice."""
    if not 0 < added.added < study.progress().imported:
        return []
    if not (numbers := _completed(study.problem, study.trials())):
        return []
    duplicates = (
        f"{plural(len(numbers), 'earlier result')} that these rows repeat with more metrics"
    )
    try:
        study.withdraw(numbers)
    except AccessError:
        return [f"Your token may not withdraw the {duplicates}: {' '.join(map(str, numbers))}"]
    return [f"Withdrew {duplicates}."]


def _completed(problem: Problem, trials: Iterable[Trial]) -> list[int]:
    """The imported trials that a later one repeats, with more of the study's metrics."""
    used = {name.lower() for name in problem.scope.measured}
    partial: dict[frozenset[tuple[str, Value]], list[tuple[int, set[tuple[str, Value]]]]] = {}
    found = set()
    for trial in trials:
        if trial.origin == IMPORTED and trial.state is TrialState.MEASURED:
            point = frozenset(trial.parameters.items())
            known = {(name.lower(), x) for name, x in trial.metrics.items() if name.lower() in used}
            found |= {number for number, fewer in partial.get(point, ()) if fewer < known}
            if len(known) < len(used):
                partial.setdefault(point, []).append((trial.id, known))
    return sorted(found)


def describe(added: Added) -> str:
    text = f"Imported {plural(added.added, 'result')}."
    if added.repeated:
        text += f" Skipped {plural(added.repeated, 'duplicate')}."
    if added.outside:
        text += f" Outside its ranges or steps, and so never the best: {added.outside:,}."
    return text
