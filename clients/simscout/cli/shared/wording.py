"""Studies and designs as text for a terminal."""

import re
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from simscout.problem.costs import cost_table, costs_differ, has_own_run_count, show_cost
from simscout.problem.goals.statistics import Estimate
from simscout.problem.numbers import show
from simscout.problem.parts import parse_parts, write_parts
from simscout.problem.problem import Problem
from simscout.problem.progress import Progress
from simscout.problem.space.parameters import bound_reached
from simscout.problem.spec_results import SpecResult, blocking, is_unconfirmed, spec_results
from simscout.problem.trial import Point, Trial, TrialState, Value
from simscout.problem.wording import (
    exact,
    interval_figures,
    objective_values,
    plural,
    shown_corner,
    spec_figures,
)


def last_lines(log: str) -> str:
    """The end of a simulator's output, to follow a message."""
    lines = [line for line in log.splitlines() if line.strip()]
    return "".join(f"\n    {line}" for line in lines[-20:])


def columns(rows: Iterable[Sequence[str]], indent: str = "  ") -> list[str]:
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [(indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows]


def local_time(moment: float, with_seconds: bool = False) -> str:
    return time.strftime("%Y-%m-%d %H:%M" + ":%S" * with_seconds, time.localtime(moment))


def file_stem(study: str) -> str:
    """A study's name, which is any text, as one harmless part of a path."""
    return re.sub(r"[^\w.-]|^[.-]", "_", study)[:60]


def where_kept(folders: Sequence[Path]) -> list[str]:
    """A line for the best design's folders, whose parents' names start with its trial's id."""
    if len(folders) < 2:
        return [f"The best design's folder is {folder}" for folder in folders]
    parent = folders[0].parent
    pattern = parent.with_name(f"{parent.name.partition('-')[0]}-*")
    return [f"The best design's {len(folders)} folders are {pattern}"]


def standing(progress: Progress) -> str:
    return f"{progress.name} is {progress.state}" + f": {progress.reason}" * bool(progress.reason)


def revision(study: str, changes: Sequence[str]) -> list[str]:
    return [f"Revised {study}:", *(f"  {change}" for change in changes)] if changes else []


def headline(progress: Progress, with_design: bool = True) -> str:
    """The budget spent and the best design so far, in one line."""
    problem, best = progress.problem, progress.best
    parts = [f"{progress.simulations}/{problem.budget}"]
    if has_own_run_count(progress):
        most = problem.table.get("max_runs")
        parts[0] += " trials"
        parts.append(f"{progress.runs}/{most} runs" if most else plural(progress.runs, "run"))
    if costs_differ(problem.plan):
        parts.append(f"cost {show_cost(progress.cost)}")
    parts += ["noisy"] * progress.is_noisy
    for number, what in (
        (progress.counts.get(TrialState.FAILED), "failed"),
        (progress.incomplete, "incomplete"),
        (progress.counts.get(TrialState.LOST), "lost"),
        (progress.fallbacks, "by fallback"),
    ):
        if number:
            parts.append(f"{number} {what}")
    if problem.map:
        parts += [f"{show(label)}: {trials}" for label, trials in progress.classes.items()]
        if "error" in progress.estimates:
            parts.append(f"error about {progress.estimates['error']:.1%}")
    elif problem.only_estimates:
        parts += _first_estimate(progress)
    elif best and problem.has_goal:
        parts.append(_best(problem, best))
        if with_design:
            active = problem.relations.without_inactive(best.parameters)
            parts.append(" ".join(_brief(problem, name, x) for name, x in active.items()))
    return "  ".join(parts)


def spending(progress: Progress) -> str:
    """As in "20 of 40 trials and 214 runs"."""
    problem = progress.problem
    if not has_own_run_count(progress):
        return f"{progress.simulations:,} of {plural(problem.budget, 'simulation')}"
    most = problem.table.get("max_runs")
    runs = f"{progress.runs:,} of {plural(most, 'run')}" if most else plural(progress.runs, "run")
    cost = f", at a cost of {show_cost(progress.cost)}" * costs_differ(problem.plan)
    return f"{progress.simulations:,} of {plural(problem.budget, 'trial')} and {runs}{cost}"


def costs(progress: Progress) -> list[str]:
    rows = cost_table(progress)
    return ["Where the cost went", *columns(rows)] if rows else []


def design(problem: Problem, trial: Trial) -> list[str]:
    """A trial's parameters, objectives and margins."""
    lines = parameters(problem, trial.parameters)
    if problem.objectives:
        lines += ["Objectives", *columns(objective_values(problem, trial))]
    if not problem.only_estimates:  # whose specs say nothing of one trial
        lines += spec_lines(problem, spec_results(problem, trial))
    return lines + [f"Note: {trial.reason}"] * bool(trial.reason)


def parameters(problem: Problem, point: Point) -> list[str]:
    """A line for each parameter, and for each part of a network."""
    bounds, networks = at_bounds(problem, point), {network.name for network in problem.networks}
    rows, inactive = [], problem.relations.inactive(point)
    for name, value in point.items():
        if name in inactive:
            rows.append((name, exact(value), "inactive"))
        elif name not in networks:
            rows.append(
                (name, exact(value), f"at its {bounds[name]} bound" if name in bounds else "")
            )
        else:
            for index, part in enumerate(parse_parts(str(value))):
                text = write_parts([part._replace(value=None)])
                text += "" if part.value is None else f" = {exact(part.value)}"
                rows.append(("" if index else name, text, ""))
    heading = "Random inputs" if problem.only_estimates else "Parameters"
    return [heading, *columns(rows)] * bool(rows)


def at_bounds(problem: Problem, point: Point) -> dict[str, str]:
    active = problem.relations.without_inactive(point)
    sides = {
        p.name: bound_reached(p, point[p.name]) for p in problem.parameters if p.name in active
    }
    return {name: side for name, side in sides.items() if side}


def _brief(problem: Problem, name: str, value: Value) -> str:
    """A rounded value is marked, since typed back in it would be another design."""
    if any(network.name == name for network in problem.networks):
        return f"{name}=({plural(len(parse_parts(str(value))), 'part')})"
    short = show(value, 3)
    return f"{name}{'=' if short == exact(value) else '~'}{short}"


def _first_estimate(progress: Progress) -> list[str]:
    for estimand in progress.problem.estimates:
        corners = progress.statistics.get(estimand.text)
        if corners and isinstance(result := corners[shown_corner(estimand, corners)], Estimate):
            return [f"{estimand.text} = {', '.join(interval_figures(result))}"]
    return []


def spec_lines(problem: Problem, results: list[SpecResult]) -> list[str]:
    return ["Specs", *columns(_spec(problem, x) for x in results)] if results else []


def _best(problem: Problem, best: Trial) -> str:
    if best.feasible:
        figures = [f"{text} = {value}" for text, value in objective_values(problem, best)]
        return f"best #{best.id} {', '.join(figures) or 'feasible'}"
    results = spec_results(problem, best)
    if unmet := blocking(results):
        return f"nearest #{best.id} misses {', '.join(unmet)}"
    if is_unconfirmed(results) or not best.left_out:  # it may lack only samples
        return f"nearest #{best.id} unconfirmed"
    return f"nearest #{best.id} lacks {plural(len(best.left_out) * problem.replicates, 'run')}"


def _spec(problem: Problem, result: SpecResult) -> tuple[str, ...]:
    status = "MISSED" if blocking([result]) else result.status.value
    value, margin, corner = spec_figures(problem, result)
    return status, result.requirement.text, value, margin and f"margin {margin}", corner
