"""Reading simscout's own exports, so that each design is one result again."""

from collections import defaultdict

from simscout.problem.errors import SpecError
from simscout.problem.metric_names import MetricNames
from simscout.problem.problem import Problem
from simscout.problem.trial import EARLY_REPEAT, REJECTED, REPEAT, RunKey, TrialState
from simscout.tabular.sheet import Row, Sheet

_RUN_KEY = "run.bench", "run.corner", "run.fidelity", "run.replicate"
_NOT_OF_A_RUN = {"trial", "state", "worker", "reason", "log"}
_CONFIRMING = "confirmed", "repeats", "left_out"


def as_designs(sheet: Sheet, problem: Problem, remarks: list[str]) -> Sheet:
    """With a row for each trial and replicate, and none for a repeat. Other tables stay as is."""
    if not {"trial", "state"} <= set(sheet.header):
        return sheet
    sheet = joined_runs(sheet, problem, remarks) if has_runs(sheet) else sheet.padded()
    count = len(sheet.rows)
    sheet = _without_repeats(sheet, problem)
    if len(sheet.rows) < count:
        remarks.append(f"rows that repeat a trial were left out: {count - len(sheet.rows):,}")
    return _without_rejected(sheet, problem, remarks) if REJECTED in sheet.header else sheet


def _without_rejected(sheet: Sheet, problem: Problem, remarks: list[str]) -> Sheet:
    """An imported row is one observation, so these would pass."""
    column, has_specs = (
        sheet.header.index(REJECTED),
        any(x.needs_simulation for x in problem.limits),
    )
    rows = [row for row in sheet.rows if not (has_specs and row[1][column])]
    if count := len(sheet.rows) - len(rows):
        if not rows:
            raise SpecError(f"every row is marked in {REJECTED}. Import an `export --runs`.")
        remarks.append(
            "noisy designs that pass on average, but missed a spec or had too few runs to confirm, "
            f"were left out: {count:,}. To keep one, empty its cell in {REJECTED}"
        )
    return Sheet([name * (name != REJECTED) for name in sheet.header], rows, sheet.separator)


def has_runs(sheet: Sheet) -> bool:
    """Whether `export --runs` wrote it."""
    return {"trial", "state", *_RUN_KEY} <= set(sheet.header)


def _column(sheet: Sheet, name: str, kind: str) -> int | None:
    """An export adds the kind to a name that is taken."""
    names = [x for x in (f"{name} ({kind})", name) if x in sheet.header]
    return sheet.header.index(names[0]) if names else None


def _parameter_columns(sheet: Sheet, problem: Problem) -> list[int]:
    found = (_column(sheet, parameter.name, "parameter") for parameter in problem.parameters)
    return [index for index in found if index is not None]


def _without_repeats(sheet: Sheet, problem: Problem) -> Sheet:
    """Without --details, a repeat is known only if it has fewer metrics than its trial."""
    origin = _column(sheet, "origin", "detail")
    details = {_column(sheet, name, "detail") for name in _CONFIRMING}
    if origin is not None and None not in details:
        header = ["" if index in details else name for index, name in enumerate(sheet.header)]
        designs = [x for x in sheet.rows if x[1][origin] not in (REPEAT, EARLY_REPEAT)]
        return Sheet(header, designs, sheet.separator)
    inputs = _parameter_columns(sheet, problem)
    if not problem.plan.has_choice or len(inputs) < len(problem.parameters):
        return sheet
    trial, state = sheet.header.index("trial"), sheet.header.index("state")
    first: dict[tuple[str, ...], tuple[str, set[int]]] = {}
    rows = []
    for line, cells in sheet.rows:
        if cells[state] == TrialState.MEASURED:
            filled = {index for index, cell in enumerate(cells) if cell}
            point = tuple(cells[index] for index in inputs)
            original, known = first.setdefault(point, (cells[trial], filled))
            if original != cells[trial] and filled < known:
                continue
        rows.append((line, cells))
    return Sheet(sheet.header, rows, sheet.separator)


def joined_runs(sheet: Sheet, problem: Problem, remarks: list[str]) -> Sheet:
    """Each metric takes the name that it has in a trial, as in "hot.gain" or "hot.ac.gain"."""
    sheet = sheet.padded()
    header, inputs = sheet.header, _parameter_columns(sheet, problem)
    trial, state, bench, corner, fidelity, replicate = map(
        header.index, ("trial", "state", *_RUN_KEY)
    )
    ended = [x for x in sheet.rows if x[1][state] in (TrialState.MEASURED, TrialState.FAILED)]
    final = [x for x in ended if x[1][fidelity] == problem.plan.last_fidelity]
    if coarse := len(ended) - len(final):
        remarks.append(f"runs that are not at the last fidelity were left out: {coarse:,}")
    metrics = {
        index: name.removesuffix(" (metric)")
        for index, name in enumerate(header)
        if index not in inputs and name not in _NOT_OF_A_RUN and name not in problem.scope.formulas
        if not name.startswith("run.") and not name.endswith(" (detail)")
    }
    filled = {
        line: {name: cells[index] for index, name in metrics.items() if cells[index]}
        for line, cells in final
    }
    naming = MetricNames(problem, ((cells[bench], filled[line]) for line, cells in final))
    groups: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for line, cells in final:
        groups[cells[trial], cells[replicate]].append((line, cells))
    joined = []
    for runs in groups.values():
        told: dict[str, str] = {}
        for line, cells in runs:
            told |= naming.flat(RunKey(cells[bench], cells[corner]), filled[line])
        joined.append(
            (next((x for x in runs if x[1][state] == TrialState.MEASURED), runs[0]), told)
        )
    names = list(dict.fromkeys(name for _, told in joined for name in told))
    reason = _column(sheet, "reason", "detail")
    kept = [trial, state, *inputs, *([] if reason is None else [reason])]
    own = [header[index] for index in kept]
    return Sheet(
        own + [f"{name} (metric)" if name in own else name for name in names],
        [
            (line, [cells[index] for index in kept] + [told.get(name, "") for name in names])
            for (line, cells), told in joined
        ],
        sheet.separator,
    )
