"""A study's estimates of statistics, for people and as JSON."""

import math
from dataclasses import asdict
from typing import Any

from simscout.cli.shared.wording import columns
from simscout.problem.goals.statistics import Estimate, SobolIndices
from simscout.problem.progress import Progress
from simscout.problem.wording import interval_figures, shown_corner

_MAX_INPUTS_SHOWN = 12


def estimates_json(progress: Progress) -> dict[str, Any]:
    """An end that is unbounded is null, and so is an estimate that has no value yet."""
    answer: dict[str, Any] = {}
    for estimand in progress.problem.estimates:
        if not (corners := progress.statistics.get(estimand.text)):
            answer[estimand.text] = None
        elif corner := shown_corner(estimand, corners):
            each = {name: _plain(result) for name, result in corners.items()}
            answer[estimand.text] = each[corner] | {"corner": corner, "corners": each}
        else:
            answer[estimand.text] = _plain(corners[""])
    return answer


def estimate_lines(progress: Progress) -> list[str]:
    problem, rows, tables = progress.problem, [], []
    for estimand in problem.estimates:
        if not (corners := progress.statistics.get(estimand.text)):
            continue
        corner = shown_corner(estimand, corners)
        where = f"in {problem.plan.title(corner)}" * bool(corner)
        if isinstance(result := corners[corner], Estimate):
            rows.append((estimand.text, *interval_figures(result), where))
        else:
            tables += [f"{estimand.text} {where}".strip(), *_index_lines(result)]
    heading = f"Estimates, at {100 * (1 - problem.risk):g}% confidence"
    return [heading, *columns(rows)] * bool(rows) + tables


def _index_lines(indices: SobolIndices) -> list[str]:
    names = sorted(indices.total, key=lambda name: -indices.total[name])
    rows = [(x, f"{indices.first[x]:.3f}", f"{indices.total[x]:.3f}") for x in names]
    lines = columns([("input", "first order", "total"), *rows[:_MAX_INPUTS_SHOWN]])
    return lines + ["  --json has the others."] * (len(rows) > _MAX_INPUTS_SHOWN)


def _plain(result: Estimate | SobolIndices) -> dict[str, Any]:
    if isinstance(result, SobolIndices):
        return asdict(result)
    return {key: x if math.isfinite(x) else None for key, x in asdict(result).items()}
