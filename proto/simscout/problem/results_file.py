"""Earlier results from a CSV or a workbook, as rows for a study."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from simscout.problem.cells import Cells
from simscout.problem.errors import SpecError, closest
from simscout.problem.problem import Problem
from simscout.problem.progress import Added
from simscout.problem.sheet import Sheet, fold, without_unit
from simscout.problem.sheets import read_sheet
from simscout.problem.study_file import DataFile, StudyFile, naming
from simscout.problem.trial import Metrics, Point, TrialState, Value
from simscout.problem.wording import plural

Result = tuple[Point, Metrics | str]
"""Parameters, with their metrics or with the reason why the run failed."""
Add = Callable[[Iterable[Result]], Added]

_BOOKKEEPING = {"trial", "state", "feasible", "origin", "worker", "reason", "log"}
_BOOKKEEPING |= {"", "run", "id", "index", "no", "no.", "unnamed:_0"}
_SUMMARY = re.compile(r"(?:(?:sub|grand )?totals?|sum|mean|average|avg|median|min|max):?", re.I)
_STATES = {state.value for state in TrialState}


@dataclass(frozen=True)
class Results:
    rows: list[Result]
    remarks: list[str]
    """What the file lacks, and what was left out."""


def import_data(file: StudyFile, add: Add) -> list[str]:
    """Give `add` the results that the study file names as `data`. Returns lines for the user."""
    with naming(f"{file.source}: data"):
        read = [read_results(data, file.problem) for data in file.data]
        rows = [row for results in read for row in results.rows]
        if not rows or not (added := add(rows)).added:
            return []
    return [describe(added), *(remark for results in read for remark in results.remarks)]


def describe(added: Added) -> str:
    return (
        f"Imported {plural(added.added, 'result')}."
        + f" The study had {added.repeated:,} already." * bool(added.repeated)
        + f" Outside its ranges or steps, and so never the best: {added.outside:,}."
        * bool(added.outside)
    )


def read_results(data: DataFile, problem: Problem) -> Results:
    names = [parameter.name for parameter in problem.parameters]
    measured = list(problem.scope.measured)
    with naming(data.file):
        wanted = [*names, *measured, *data.columns.values()]
        sheet = _renamed(read_sheet(data.file, wanted, data.sheet), data.columns)
        inputs = [sheet.index(name) for name in names]
        used, remarks = _used_columns(sheet, measured, inputs)
        sheet = sheet.even()
        _refuse_summaries(sheet, [*inputs, *used.values()])
        cells = Cells(sheet)
        columns = [
            cells.parameter(index, parameter, in_range=False)
            for index, parameter in zip(inputs, problem.parameters, strict=True)
        ]
        metrics = {
            name: cells.metric(index, may_be_text=_may_be_text(name, problem))
            for name, index in used.items()
        }
        taken = {*inputs, *used.values()}
        metrics |= _other_columns(cells, taken, [*names, *used, *problem.scope.derived], remarks)
        rows: list[Result] = []
        count = len(names)
        for ending, *values in zip(
            _endings(sheet, taken), *columns, *metrics.values(), strict=True
        ):
            point = dict(zip(names, values, strict=False))
            if ending:
                rows.append((point, ending))
            elif ending is not None and values[count:].count(None) < len(metrics):
                rows.append((point, dict(zip(metrics, values[count:], strict=True))))
        if not rows:
            raise SpecError("no row holds a result. Give each metric a column, and fill it in.")
    remarks += [f"rows with no result were left out: {len(sheet.rows) - len(rows):,}"] * (
        len(rows) < len(sheet.rows)
    )
    return Results(rows, [f"{data.file}: {remark}." for remark in remarks])


def _renamed(sheet: Sheet, columns: Mapping[str, str]) -> Sheet:
    """`export` marks a parameter or metric that is called like one of its own columns."""
    header = sheet.header.copy()
    marked = filter(None, (re.fullmatch(r"(.+) \((?:parameter|metric)\)", x) for x in header))
    for name, column in ({match[1]: match[0] for match in marked} | dict(columns)).items():
        for index in sheet.find(name):
            if header[index] == sheet.header[index]:
                header[index] = ""
        header[sheet.index(column)] = name
    return Sheet(header, sheet.rows, sheet.separator)


def _used_columns(
    sheet: Sheet, measured: list[str], inputs: Collection[int]
) -> tuple[dict[str, int], list[str]]:
    """Old runs may lack a metric, but a column that only looks like it is a slip."""
    used = {name: sheet.index(name) for name in measured if sheet.find(name)}
    lacking = [name for name in measured if name not in used]
    spare = [x for i, x in enumerate(sheet.header) if i not in (*inputs, *used.values())]
    for name in lacking:
        if not used or sheet.scaled(name) or closest(name, spare):
            sheet.index(name)
    return used, [f"there is no column for {', '.join(lacking)}"] * bool(lacking)


def _other_columns(
    cells: Cells, taken: Collection[int], known: Iterable[str], remarks: list[str]
) -> dict[str, list[Value | None]]:
    """Columns of numbers that the study does not use. A later spec may."""
    skipped = _BOOKKEEPING.union(map(fold, known))
    names = list(map(without_unit, cells.sheet.header))
    others = {i: name for i, name in enumerate(names) if i not in taken and name not in skipped}
    metrics = {}
    for index, name in others.items():
        if names.count(name) == 1 and len(name) <= 100:
            with suppress(SpecError):
                metrics[name] = cells.metric(index)
    if left_out := [cells.sheet.header[i] for i, name in others.items() if name not in metrics]:
        remarks.append(f"unused columns that are not numbers were left out: {', '.join(left_out)}")
    return {name: values for name, values in metrics.items() if set(values) != {None}}


def _endings(sheet: Sheet, taken: Collection[int]) -> list[str | None]:
    """By the `state` of an export: "" if measured, why it failed, or None if it has no result."""
    state, reason = (next(iter(set(sheet.find(x)) - {*taken}), None) for x in ("state", "reason"))
    endings: list[str | None] = []
    for _, cells in sheet.rows:
        said = "" if state is None else cells[state].lower()
        if said == TrialState.FAILED:
            endings.append((reason is not None and cells[reason]) or "failed in an earlier run")
        else:
            endings.append(None if said in _STATES and said != TrialState.MEASURED else "")
    return endings


def _refuse_summaries(sheet: Sheet, taken: Collection[int]) -> None:
    """An average of designs looks like a design, if its label has a column to itself."""
    for line, cells in sheet.rows[-5:] if 0 not in taken else ():
        if _SUMMARY.fullmatch(cells[0]):
            raise SpecError(f'{sheet.place(line)} is a summary ("{cells[0]}"). Remove that row.')


def _may_be_text(name: str, problem: Problem) -> bool:
    """Whether it is a map's class, or stands in an expression that has text in it."""
    bare, table = name.rpartition(".")[2].lower(), problem.table
    texts = [*table["require"], *table["minimize"], *table["maximize"], *table["metrics"].values()]
    return (table["map"] or "").strip().lower() in (bare, name.lower()) or any(
        re.search("[\"']", text) and bare in re.findall(r"\w+", text.lower())
        for text in (*texts, table["map"] or "")
    )
