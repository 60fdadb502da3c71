"""Trials or runs as a table: the columns of `simscout export`, and a pandas DataFrame."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from simscout.problem.assessment import assess, assess_trial
from simscout.problem.costs import cost_of
from simscout.problem.errors import SimscoutError
from simscout.problem.problem import Problem
from simscout.problem.trial import REJECTED, Point, Run, Trial, Value

if TYPE_CHECKING:
    import pandas

RUN_DETAILS = "worker", "reason", "log"
DETAILS = "feasible", "label", "origin", *RUN_DETAILS, "confirmed", "repeats", "left_out"
_RUN_FIELDS = "id", "corner", "bench", "fidelity", "replicate", "seed"

Columns = dict[str, list[Value | None]]


def trial_columns(problem: Problem, trials: Sequence[Trial], details: bool = False) -> Columns:
    """`trial`, `state`, the parameters and the metrics. A name that is taken gets its kind."""
    columns: Columns = {
        "trial": [trial.id for trial in trials],
        "state": [trial.state.value for trial in trials],
    }
    reported = set().union(*(trial.metrics for trial in trials))
    folded = {name.lower() for name in reported}
    never_obtained = {name for name in problem.scope.measured if name.lower() not in folded}
    _add_values(
        columns, problem, trials, reported | never_obtained | {*problem.scope.derived_metrics}
    )
    if any(rejected := _rejections(problem, trials)):
        columns[REJECTED] = rejected
    for name in DETAILS if details else ():
        cells = (detail(trial, name) for trial in trials)
        _add(
            columns,
            name,
            "detail",
            [" ".join(map(str, x)) if isinstance(x, tuple) else x for x in cells],
        )
    return columns


def run_columns(problem: Problem, runs: Sequence[Run], details: bool = False) -> Columns:
    """`trial`, `state`, what sets a run apart as `run.NAME`, the parameters and its metrics."""
    columns: Columns = {
        "trial": [run.trial for run in runs],
        "state": [run.state.value for run in runs],
    }
    fields = [run_fields(problem, run) for run in runs]
    for name in (*_RUN_FIELDS, "cost"):
        columns[f"run.{name}"] = [own[name] for own in fields]
    inputs = [run_inputs(problem, run) for run in runs]
    for name in dict.fromkeys(name for own in inputs for name in own):
        _add(columns, f"run.{name}", "input", [own.get(name) for own in inputs])
    _add_values(columns, problem, runs, set().union(*(run.metrics for run in runs)))
    for name in RUN_DETAILS if details else ():
        _add(columns, name, "detail", [getattr(run, name) for run in runs])
    return columns


def detail(row: Trial | Run, name: str) -> Value | tuple[str, ...] | None:
    value: Value | tuple[str, ...] | None = getattr(row, name)
    return (value or None) if name == "repeats" else value


def run_fields(problem: Problem, run: Run) -> dict[str, Value | None]:
    """What a study does not have, or a run's seed that is not known, is None."""
    fields = {name: getattr(run, name) or None for name in _RUN_FIELDS}
    return fields | {"cost": cost_of(problem.plan, run)}


def run_inputs(problem: Problem, run: Run) -> Point:
    """Those of its sample, and of its corner and fidelity unless a revision has removed them."""
    is_known = run.fidelity in problem.plan.fidelities
    return (problem.plan.inputs(run.key) if is_known else {}) | run.sample


def trial_frame(
    problem: Problem, trials: Sequence[Trial], details: bool = False
) -> "pandas.DataFrame":
    """A row for each trial, indexed by its id. What was not obtained is NaN."""
    return _frame(trial_columns(problem, trials, details))


def run_frame(problem: Problem, runs: Sequence[Run], details: bool = False) -> "pandas.DataFrame":
    """A row for each run, indexed by its trial's id."""
    return _frame(run_columns(problem, runs, details))


def _rejections(problem: Problem, trials: Sequence[Trial]) -> list[Value | None]:
    """For each trial whose design fails only by its noise, the specs that it does not meet."""
    unmet = {}
    for trial in trials:
        is_doubted = trial.verdict and not trial.feasible
        if is_doubted and assess(problem, trial.parameters, trial.metrics).feasible:
            pairs = zip(problem.requirements, assess_trial(problem, trial).met, strict=True)
            unmet[trial.id] = "; ".join(spec.text for spec, is_met in pairs if not is_met) or "all"
    # A repeat that passed would stand for its design, even if that design's means miss.
    noisy = {x.id: "its design is not feasible" for x in trials if x.verdict and not x.feasible}
    return [unmet.get(trial.id) or noisy.get(trial.repeats) for trial in trials]


def _add(columns: Columns, name: str, kind: str, values: list[Value | None]) -> None:
    while name in columns:
        name = f"{name} ({kind})"
    columns[name] = values


def _add_values(
    columns: Columns, problem: Problem, rows: Sequence[Trial | Run], metrics: Iterable[str]
) -> None:
    points = [problem.relations.without_inactive(row.parameters) for row in rows]
    for name in problem.parameter_names:
        _add(columns, name, "parameter", [point.get(name) for point in points])
    for name in sorted(metrics):
        _add(columns, name, "metric", [row.metrics.get(name) for row in rows])


def _frame(columns: Columns) -> "pandas.DataFrame":
    try:
        import pandas
    except ModuleNotFoundError:
        raise SimscoutError("A DataFrame needs pandas. Install it: pip install pandas") from None
    # pandas would keep a column of None alone as objects, on which arithmetic fails.
    empty = {name: float for name, values in columns.items() if set(values) == {None}}
    return pandas.DataFrame(columns).astype(empty).set_index("trial")
