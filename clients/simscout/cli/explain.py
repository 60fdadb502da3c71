"""simscout explain"""

import argparse
import json
import shlex
from dataclasses import asdict

from simscout.cli.shared import options
from simscout.cli.shared.terminal import present
from simscout.cli.shared.wording import columns
from simscout.client import Progress
from simscout.problem.explanation import EasedSpec, Easing, Explanation, Sensitivity
from simscout.problem.numbers import show
from simscout.problem.problem import Problem
from simscout.problem.trial import Point
from simscout.problem.wording import exact, with_unit

_PARAMETERS_SHOWN = 4
_LONG_SPEC = 40
_LEAST_SHARE = 0.05
"""Of a metric's largest change. Smaller ones are left to --json."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_study(parser)
    parser.add_argument(
        "--trial", type=options.count, metavar="N", help="this design, in place of the best"
    )
    parser.add_argument(
        "--metric", action="append", default=[], metavar="NAME", help="only these sensitivities"
    )
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    with options.named_study(arguments) as study:
        explanation = study.explain(arguments.trial or 0, arguments.metric)
        progress = study.progress()
    if arguments.json:
        answer = {"study": progress.name, "blocked_by": progress.blocked_by}
        print(json.dumps(answer | asdict(explanation)))
    else:
        present(*_sensitivities(progress.problem, explanation), *_advice(progress, explanation))
    return 0


def _sensitivities(problem: Problem, explanation: Explanation) -> list[str]:
    rows = [row for metric in explanation.sensitivities for row in _rows(problem, metric)]
    if not rows:
        return ["No metric has enough values for a model, or no parameter is a number."]
    return [
        f"Sensitivities at trial {explanation.trial}, by the model, with 95% intervals",
        *columns([("metric", "value", "for a step of", "it changes by", "", ""), *rows]),
        "  A step is 1% of a parameter's value or range. `?` marks a change of unsure sign.",
    ]


def _rows(problem: Problem, metric: Sensitivity) -> list[tuple[str, ...]]:
    unit, rows = problem.unit_of(metric.metric), []
    largest = max((abs(slope.value * slope.step) for slope in metric.slopes), default=0)
    for slope in metric.slopes[:_PARAMETERS_SHOWN]:
        change, error = slope.value * slope.step, (slope.high - slope.low) * slope.step / 2
        if change and abs(change) >= _LEAST_SHARE * largest:
            figure = "+" * (change > 0) + with_unit(change, unit, 3)
            figure += f" ± {with_unit(error, unit, 2)}" * bool(error)
            share = f"{change / abs(metric.value):+.2%}" if metric.value else ""
            doubt = "?" * (slope.low < 0 < slope.high)
            rows.append((f"{slope.parameter} +{show(slope.step, 3)}", figure, share, doubt))
    where = f" in {problem.plan.title(metric.corner)}" * bool(metric.corner)
    first = metric.metric + where, with_unit(metric.value, unit, 4)
    rows = rows or [("any", "0", "", "")] * bool(metric.slopes)
    return [(*(("", "") if number else first), *row) for number, row in enumerate(rows)]


def _advice(progress: Progress, explanation: Explanation) -> list[str]:
    problem, best = progress.problem, progress.best
    if not problem.has_goal or not problem.requirements:
        return []
    if not progress.feasible:
        blocked = [f"Blocked by: {'; '.join(progress.blocked_by)}"] * bool(progress.blocked_by)
        return blocked + _easings(problem, explanation.easings)
    if not problem.objectives or not best or best.id != explanation.trial:
        return []
    objective = problem.objectives[0]
    if all(parameter.size for parameter in problem.parameters):
        return ["The gain from easing a spec is a derivative, and no parameter is continuous."]
    if not explanation.binding:
        return [f"Near this design, the model finds no spec that holds {objective.text} back."]
    unit = problem.unit_of(objective.text.strip())
    rows = [(f"gains {with_unit(x.gain, unit, 3)}", *_change(x.spec)) for x in explanation.binding]
    return [f"Specs that bind, and what easing each would gain in {objective.text}", *columns(rows)]


def _easings(problem: Problem, easings: list[Easing]) -> list[str]:
    if not easings:
        return ["No easing can be given, as a spec has no value so far, or waits only for runs."]
    least, *others = easings
    values = _as_arguments(problem, least.parameters)
    design = f"Trial {least.trial} meets them." if least.trial else f"Its design is {values}"
    if not least.specs:
        return [f"The model expects that the specs can be met as they are. {design}"]
    lines = ["The least easing that the model expects to be enough"]
    lines += [*columns(map(_change, least.specs)), f"  {design}"]
    for easing in others:
        lines += ["Or else", *columns(map(_change, easing.specs))]
    return lines


def _as_arguments(problem: Problem, point: Point) -> str:
    """As `verify` takes them. Rounded values could break a requirement on parameters."""
    return shlex.join(f"{x.name}={exact(point[x.name])}" for x in problem.parameters)


def _change(spec: EasedSpec) -> tuple[str, ...]:
    """A long spec is shown only as it would become."""
    share = f"by {spec.share:.1%}"
    if not spec.eased:
        return share, spec.spec, "has no plain bound to move: rewrite it or drop it"
    new = f"to {spec.eased}"
    return (share, new, "") if len(spec.spec) > _LONG_SPEC else (share, spec.spec, new)
