"""A study's trials as a table: the columns of `simscout export`, and a pandas DataFrame."""

from collections.abc import Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

from simscout.problem.errors import SimscoutError
from simscout.problem.problem import Problem
from simscout.problem.trial import Trial, Value

if TYPE_CHECKING:
    import pandas

DETAILS = "feasible", "label", "origin", "worker", "reason", "log"

Columns = dict[str, list[Value | None]]


def trial_columns(problem: Problem, trials: Sequence[Trial], details: bool = False) -> Columns:
    """`trial`, `state`, the parameters and the metrics. A name that is taken gets its kind."""
    columns: Columns = {
        "trial": [trial.id for trial in trials],
        "state": [trial.state.value for trial in trials],
    }

    def add(name: str, kind: str, values: list[Value | None]) -> None:
        while name in columns:
            name = f"{name} ({kind})"
        columns[name] = values

    for parameter in problem.parameters:
        add(parameter.name, "parameter", [t.parameters.get(parameter.name) for t in trials])
    reported = set().union(*(trial.metrics for trial in trials))
    folded = {name.lower() for name in reported}
    never_obtained = {name for name in problem.scope.measured if name.lower() not in folded}
    for name in sorted(reported | never_obtained | problem.scope.derived.keys()):
        add(name, "metric", [trial.metrics.get(name) for trial in trials])
    for name in DETAILS if details else ():
        add(name, "detail", list(map(attrgetter(name), trials)))
    return columns


def trial_frame(
    problem: Problem, trials: Sequence[Trial], details: bool = False
) -> "pandas.DataFrame":
    """A row for each trial, indexed by its id. What was not obtained is NaN."""
    try:
        import pandas
    except ModuleNotFoundError:
        raise SimscoutError("A DataFrame needs pandas. Install it: pip install pandas") from None
    columns = trial_columns(problem, trials, details)
    # pandas would keep a column of None alone as objects, on which arithmetic fails.
    empty = {name: float for name, values in columns.items() if set(values) == {None}}
    return pandas.DataFrame(columns).astype(empty).set_index("trial")
