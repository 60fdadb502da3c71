"""The answer: the best design, with its margins."""

from collections.abc import Iterator, Sequence

from simscout.problem.assessment import Assessment, assess
from simscout.problem.goals import Requirement
from simscout.problem.space import Composite, bound_reached, is_categorical
from simscout.problem.trial import Value
from simscout.problem.units import show
from simscout.problem.wording import objective_values, spec_figures
from simscout.server.report.axes import Axis
from simscout.server.report.blocks import Block, Cell, Table
from simscout.server.report.results import Results

_MOST_METRICS = 48
_SHORT = 7


def design(results: Results) -> Iterator[Block]:
    problem, best = results.problem, results.best
    if not (best and results.is_best.any()):
        return
    if best.feasible and len(problem.objectives) > 1:
        first = problem.objectives[0].text
        yield f"Trial {best.id} is the end of the front that is best in {first}."
    if best.reason:
        yield f"Trial {best.id}: {best.reason}"
    assessment = assess(problem, best.parameters, best.metrics)
    goals = [_spec(requirement, assessment) for requirement in problem.requirements]
    values = objective_values(problem, assessment)
    for objective, (text, value) in zip(problem.objectives, values, strict=True):
        aim = Cell("minimise" if objective.sign > 0 else "maximise", "faint")
        goals.append([aim, text, value, ""])
    yield Table("Goal", ["", "", "Value", "Margin"], goals)
    names = [name for name in results.metric_names if name in best.metrics]
    if metrics := [[name, show(best.metrics[name], 5)] for name in names[:_MOST_METRICS]]:
        title = "Metrics" if len(names) == len(metrics) else "The first metrics"
        yield _folded(title, ["", "Value"], metrics, min(-(-len(metrics) // _SHORT), 3))
    rows = [_parameter(axis, best.parameters[axis.name]) for axis in results.axes]
    header = ["", "Value", "", "Range", "", ""]
    yield _folded("Parameters", header, rows, 1 if len(rows) <= _SHORT else 2)


def _folded(
    title: str, header: list[str], rows: Sequence[Sequence[str | Cell]], folds: int
) -> Table:
    """A long table, set in several columns."""
    depth = -(-len(rows) // folds)
    gap = Cell("", "gap")
    lines = [[cell for row in rows[top::depth] for cell in (gap, *row)][1:] for top in range(depth)]
    return Table(title, (["", *header] * folds)[1:], lines)


def _spec(requirement: Requirement, assessment: Assessment) -> list[str | Cell]:
    is_met = requirement.is_met(assessment.values)
    verdict = Cell("met", "good") if is_met else Cell("missed", "bad")
    value, margin, corner = spec_figures(requirement, assessment)
    return [verdict, requirement.text, f"{value} {corner}".strip(), margin]


def _parameter(axis: Axis, value: Value) -> list[str | Cell]:
    parameter = axis.parameter
    if isinstance(parameter, Composite) or is_categorical(parameter):
        return [axis.name, axis.text(value, 6), "", "", "", ""]
    low, high = Cell(axis.ends[0], "low"), Cell(axis.ends[1], "faint")
    gauge = Cell("", "gauge", float(axis.scale.shares(axis.positions([value]))[0]))
    side = bound_reached(parameter, value)
    note = Cell(f"at its {side} bound", "faint") if side else ""
    return [axis.name, show(value, 6), low, gauge, high, note]
