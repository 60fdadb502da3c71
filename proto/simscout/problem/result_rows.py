"""Which rows of a table of earlier results count, and which of them are one result."""

import itertools
import re
from collections.abc import Collection
from dataclasses import replace

from simscout.problem.errors import SpecError
from simscout.problem.problem import Problem
from simscout.problem.replicates import combined
from simscout.problem.sheet import Sheet
from simscout.problem.trial import Result, TrialState, Value

_SUMMARY = re.compile(
    r"(?:(?:sub|grand )?totals?|sum|mean|average|avg|median|(?:std|st)\.? ?dev\.?|(std|min|max)):?",
    re.IGNORECASE,
)
_STATES = {state.value for state in TrialState}


def without_summaries(sheet: Sheet, texts: Collection[str], remarks: list[str]) -> Sheet:
    """An average of designs looks like a design. `texts` are the study's categories."""
    labels = {line: cells[0] or next(filter(None, cells)) for line, cells in sheet.rows}
    found = {line: x.lower() not in texts and _SUMMARY.fullmatch(x) for line, x in labels.items()}
    lines: set[int] = set()
    # Min, max and std also name corners and variants, so they count only beside a sure one.
    for _, block in itertools.groupby(found.items(), lambda pair: bool(pair[1])):
        matches = {line: match for line, match in block if match}
        if any(not match[1] for match in matches.values()):
            lines |= matches.keys()
    for line, _ in sheet.rows[-5:]:
        if found[line] and line not in lines and [*labels.values()].count(labels[line]) == 1:
            raise SpecError(
                f'{sheet.place(line)} may be a summary ("{labels[line]}"). Remove or rename it.'
            )
    if not lines:
        return sheet
    remarks.append(f"summaries were left out: {', '.join(map(sheet.place, sorted(lines)[:10]))}")
    return replace(sheet, rows=[row for row in sheet.rows if row[0] not in lines])


def endings(sheet: Sheet, taken: Collection[int]) -> list[str | None]:
    """By the `state` of an export: "" if measured, why it failed, or None if it has no result."""
    state, reason = (next(iter(set(sheet.find(x)) - {*taken}), None) for x in ("state", "reason"))
    found: list[str | None] = []
    for _, cells in sheet.rows:
        said = "" if state is None else cells[state].lower()
        if said == TrialState.FAILED:
            found.append((reason is not None and cells[reason]) or "failed in an earlier run")
        else:
            found.append(None if said in _STATES and said != TrialState.MEASURED else "")
    return found


def by_point(rows: list[Result], problem: Problem, remarks: list[str]) -> list[Result]:
    """With replicates, the rows of one point are judged together, as a worker's runs are."""
    runs: dict[tuple[Value, ...], list[Result]] = {}
    for row in rows:
        runs.setdefault(tuple(row[0].values()), []).append(row)
    if not (repeated := sum(len(own) > 1 for own in runs.values())):
        return rows
    if problem.replicates == 1:
        remarks.append(
            f"points with several rows: {repeated:,}. Each row is judged alone. For their mean, "
            "set `replicates` before importing"
        )
        return rows
    remarks.append(f"points whose rows were averaged as replicates: {repeated:,}")
    results: list[Result] = []
    for own in runs.values():
        failures = [outcome for _, outcome in own if isinstance(outcome, str)]
        measured = [outcome for _, outcome in own if not isinstance(outcome, str)]
        results.append((own[0][0], failures[0] if failures else combined(problem, measured)))
    return results
