"""Earlier results from a CSV or a workbook, as rows for a study."""

import itertools
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from simscout.problem.assessment import combined
from simscout.problem.errors import SpecError, closest
from simscout.problem.problem import Problem
from simscout.problem.study_file import DataFile, naming
from simscout.problem.trial import Result, TrialState, Value
from simscout.problem.units import read_unit, split_header
from simscout.tabular.cells import Cells
from simscout.tabular.column_units import (
    converted,
    metric_column,
    parameter_columns,
    parameter_indices,
)
from simscout.tabular.exports import as_designs, has_runs, joined_runs
from simscout.tabular.missed_runs import worst_runs
from simscout.tabular.sheet import Sheet, fold, read_sheet, without_plain_unit

_NOT_METRICS = {"trial", "state", "feasible", "origin", "worker", "reason", "log"}
_NOT_METRICS |= {"", "run", "id", "index", "no", "no.", "unnamed:_0"}


@dataclass(frozen=True)
class Results:
    rows: list[Result]
    remarks: list[str]
    """What the file lacks, and what was left out."""


def read_results(data: DataFile, problem: Problem) -> Results:
    names = [parameter.name for parameter in problem.parameters]
    remarks: list[str] = []
    with naming(data.file):
        wanted = [*names, *problem.scope.measured, *data.columns.values()]
        sheet = read_sheet(data.file, wanted, data.sheet)
        rows = _read_rows(as_designs(sheet, problem, remarks), data, problem, remarks)
        results = _averaged(rows, problem, remarks)
        if has_runs(sheet):
            runs = _read_rows(joined_runs(sheet, problem, []), data, problem, [])
            if worst := worst_runs(results, runs, problem):
                results = [worst.get(index, result) for index, result in enumerate(results)]
                remarks.append(
                    f"designs that miss a spec in some runs, and got their worst: {len(worst):,}"
                )
        elif problem.replicates > 1 and (worst := worst_runs(results, rows, problem)):
            remarks.append(
                f"points whose mean meets the specs, although their rows do not: {len(worst):,}. "
                "Simulate such a design again before you rely on it"
            )
    return Results(results, [f"{data.file}: {x}." for x in remarks])


def _read_rows(sheet: Sheet, data: DataFile, problem: Problem, remarks: list[str]) -> list[Result]:
    measured = list(problem.scope.measured)
    sheet, units = _renamed(sheet, _annotated(sheet, problem) | data.columns, problem)
    inputs = parameter_indices(sheet, problem)
    used, lacks = _used_columns(sheet, measured, inputs.values())
    remarks += lacks
    texts = {
        x.lower() for p in problem.table["parameters"].values() for x in p.get("categories", ())
    }
    sheet = without_summaries(sheet.padded(), texts, remarks)
    numeric = parameter_columns(inputs, problem)
    numeric |= {index: metric_column(name, problem) for name, index in used.items()}
    for index in numeric.keys() & units.keys():
        numeric[index] = numeric[index]._replace(unit=units[index][1])
    cells = converted(_with_headers(sheet, units), numeric)
    changes = [f'"{sheet.header[i]}" times {10.0**x:g}' for i, x in cells.powers.items()]
    changes += [f'"{cells.sheet.header[i]}" to {unit}' for i, (_, unit) in cells.units.items()]
    if changes:
        remarks.append(f"to match the study's units: {', '.join(changes)}")
    return _rows(cells, problem, inputs, used, remarks)


def _rows(
    cells: Cells, problem: Problem, inputs: dict[str, int], used: dict[str, int], remarks: list[str]
) -> list[Result]:
    points = cells.points(inputs, problem, in_range=False)
    metrics = {
        name: cells.metric(index, may_be_text=_may_be_text(name, problem))
        for name, index in used.items()
    }
    if empty := [name for name, values in metrics.items() if values.count(None) == len(values)]:
        remarks.append(f"no row has a value for {', '.join(empty)}")
    taken = {*inputs.values(), *used.values()}
    metrics |= _other_columns(cells, problem, taken, [*problem.parameter_names, *used], remarks)
    rows: list[Result] = []
    endings = _failure_reasons(cells.sheet, taken)
    for ending, point, *values in zip(endings, points, *metrics.values(), strict=True):
        if ending:
            rows.append((point, ending))
        elif ending is not None and values.count(None) < len(metrics):
            rows.append((point, dict(zip(metrics, values, strict=True))))
    if not rows:
        raise SpecError("no row holds a result. Give each metric a column, and fill it in.")
    if left_out := len(cells.sheet.rows) - len(rows):
        remarks.append(f"rows with no result were left out: {left_out:,}")
    return rows


def _annotated(sheet: Sheet, problem: Problem) -> dict[str, str]:
    """The columns that only their unit keeps from being found, where the study's unit is known."""
    names = [*problem.parameter_names, *problem.scope.measured]
    unfound = [name for name in names if problem.unit_of(name) and not sheet.find(name)]
    return {name: column for name in unfound if (column := sheet.annotated(name))}


def _renamed(
    sheet: Sheet, columns: Mapping[str, str], problem: Problem
) -> tuple[Sheet, dict[int, tuple[str, str]]]:
    """Also gives each renamed column's unit and the study's, if the study's is known.

    `export` marks a parameter or metric that is called like one of its own columns.
    """
    header, units = sheet.header.copy(), {}
    marked = filter(None, (re.fullmatch(r"(.+) \((?:parameter|metric)\)", x) for x in header))
    marks = {match[1]: match[0] for match in marked}
    for key, column in (marks | dict(columns)).items():
        name, stated = split_header(key)
        for index in sheet.find(name):
            if header[index] == sheet.header[index]:
                header[index] = ""
        index = sheet.index(column)
        unit = "" if column in marks.values() else split_header(sheet.header[index])[1]
        if wanted := stated or problem.unit_of(name):
            units[index] = unit, wanted
        # Without the study's unit, a column that the user names is taken as written.
        header[index] = f"{name} ({unit})" if unit and read_unit(unit) else name
    return Sheet(header, sheet.rows, sheet.separator), units


def _with_headers(sheet: Sheet, units: Mapping[int, tuple[str, str]]) -> Sheet:
    """With each renamed column's unit in its header."""
    header = sheet.header.copy()
    for index, (unit, _) in units.items():
        if unit:
            header[index] = f"{split_header(header[index])[0]} ({unit})"
    return Sheet(header, sheet.rows, sheet.separator)


def _used_columns(
    sheet: Sheet, measured: list[str], inputs: Collection[int]
) -> tuple[dict[str, int], list[str]]:
    """Old runs may lack a metric, but a column with a similar name is taken for a misspelling."""
    used = {name: sheet.index(name) for name in measured if sheet.find(name)}
    absent = [name for name in measured if name not in used]
    unused = [x for i, x in enumerate(sheet.header) if i not in (*inputs, *used.values())]
    for name in sorted(absent, key=lambda name: not sheet.annotated(name)):
        if not used or sheet.annotated(name) or closest(name, unused):
            sheet.index(name)
    if not absent:
        return used, []
    remark = f"there is no column for {', '.join(absent)}"
    if others := [x for x in unused if fold(x) not in _NOT_METRICS]:
        remark += (
            f". If it is one of {', '.join(others[:10])}, import it again "
            f'with --column "{absent[0]}=HEADER"'
        )
    return used, [remark]


def _other_columns(
    cells: Cells, problem: Problem, taken: Collection[int], known: Iterable[str], remarks: list[str]
) -> dict[str, list[Value | None]]:
    """Columns of numbers that the study does not use. A later spec may."""
    skipped = _NOT_METRICS.union(map(fold, [*known, *problem.scope.derived]))
    names = [
        bare if problem.unit_of(bare := fold(split_header(x)[0])) else without_plain_unit(x)
        for x in cells.sheet.header
    ]
    others = {i: name for i, name in enumerate(names) if i not in taken and name not in skipped}
    metrics = {}
    for index, name in others.items():
        if names.count(name) == 1 and len(name) <= 100:
            with suppress(SpecError):
                column = metric_column(name, problem)
                own = converted(cells.sheet, {index: column}) if column.unit else cells
                metrics[name] = own.metric(index)
    if left_out := [cells.sheet.header[i] for i, name in others.items() if name not in metrics]:
        has_units = any(problem.unit_of(name) for name in others.values() if name not in metrics)
        kind = "numbers" + " in a unit that fits the study's" * has_units
        remarks.append(f"unused columns that are not {kind} were left out: {', '.join(left_out)}")
    return {name: values for name, values in metrics.items() if set(values) != {None}}


def _may_be_text(name: str, problem: Problem) -> bool:
    """Whether it is a map's class, or stands in an expression that has text in it."""
    bare, table = name.rpartition(".")[2].lower(), problem.table
    texts = [*table["require"], *table["minimize"], *table["maximize"], *table["metrics"].values()]
    return (table["map"] or "").strip().lower() in (bare, name.lower()) or any(
        re.search("[\"']", text) and bare in re.findall(r"\w+", text.lower())
        for text in (*texts, table["map"] or "")
    )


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


def _failure_reasons(sheet: Sheet, taken: Collection[int]) -> list[str | None]:
    """By the `state` of an export: "" if measured, why it failed, or None if it has no result."""
    state, reason = (next(iter(set(sheet.find(x)) - {*taken}), None) for x in ("state", "reason"))
    found: list[str | None] = []
    for _, cells in sheet.rows:
        label = "" if state is None else cells[state].lower()
        if label == TrialState.FAILED:
            found.append((reason is not None and cells[reason]) or "failed in an earlier run")
        else:
            found.append(None if label in _STATES and label != TrialState.MEASURED else "")
    return found


def _averaged(rows: list[Result], problem: Problem, remarks: list[str]) -> list[Result]:
    """With replicates, the rows of one point are judged together, as a worker's runs are."""
    runs: dict[tuple[Value, ...], list[Result]] = {}
    for row in rows:
        runs.setdefault(tuple(row[0].values()), []).append(row)
    if not (repeated := sum(len(own) > 1 for own in runs.values())):
        return rows
    if problem.replicates == 1:
        # Equal rows, such as an export's repeat of its best design, are stored once.
        if differing := sum(any(row != own[0] for row in own) for own in runs.values()):
            remarks.append(
                f"points with several rows: {differing:,}. Each row is judged alone. For their "
                "mean, set `replicates` before importing"
            )
        return rows
    remarks.append(f"points whose rows were averaged as replicates: {repeated:,}")
    results: list[Result] = []
    for own in runs.values():
        failures = [outcome for _, outcome in own if isinstance(outcome, str)]
        measured = [outcome for _, outcome in own if not isinstance(outcome, str)]
        results.append((own[0][0], failures[0] if failures else combined(problem, measured)))
    return results
