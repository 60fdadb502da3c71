"""A design's specs by corner, as a table that fits a terminal however many there are."""

from collections import Counter
from collections.abc import Iterator, Sequence

from simscout.cli.shared.wording import columns
from simscout.problem.problem import Problem
from simscout.problem.spec_results import SpecResult, Status, spec_results
from simscout.problem.trial import Trial
from simscout.problem.wording import corner_figure

_MAX_CORNERS = 12
_WIDTH = 100
_OTHERS = {
    Status.MISSED: "with a miss",
    Status.NO_VALUE: "with no value",
    Status.NOT_RUN: "with runs left out",
    Status.UNCONFIRMED: "unconfirmed",
    Status.MET: "with every spec met",
}


def corner_table(problem: Problem, trial: Trial, shows_all: bool = False) -> list[str]:
    """Every corner if they are few. Otherwise the nominal one, each spec's worst, and misses."""
    results = [result for result in spec_results(problem, trial) if result.corners]
    if all(x.status is Status.NOT_RUN for result in results for x in result.corners.values()):
        return []
    statuses = {
        corner: min((x.corners[corner].status for x in results), key=list(Status).index)
        for corner in problem.corners
    }
    shown = list(statuses) if shows_all else _chosen(results, statuses)
    titles = ["corner", *map(problem.plan.title, shown)]
    specs = [
        [result.requirement.text, *(_cell(problem, result, corner) for corner in shown)]
        for result in results
    ]
    lines = ["Specs by corner (* marks the worst)"]
    for block in _blocks(specs, _WIDTH - max(map(len, titles)) - 2):
        lines += columns(zip(titles, *block, strict=True))
    if others := Counter(statuses[corner] for corner in statuses.keys() - shown):
        counts = [f"{others[x]:,} {text}" for x, text in _OTHERS.items() if others[x]]
        lines.append(f"  Not shown: {', '.join(counts)}. `simscout report` has every corner.")
    return lines


def _chosen(results: Sequence[SpecResult], statuses: dict[str, Status]) -> list[str]:
    if len(statuses) <= _MAX_CORNERS:
        return list(statuses)
    chosen = {next(iter(statuses)), *(result.limit.corner for result in results)}
    faults = Status.MISSED, Status.NO_VALUE
    faulty = [corner for corner in statuses if statuses[corner] in faults and corner not in chosen]
    faulty.sort(key=lambda corner: min(result.corners[corner].margin for result in results))
    chosen.update(faulty[: max(_MAX_CORNERS - len(chosen), 0)])
    return [corner for corner in statuses if corner in chosen]


def _cell(problem: Problem, result: SpecResult, corner: str) -> str:
    own = result.corners[corner]
    is_worst = corner == result.limit.corner and own.quantity is not None
    return corner_figure(problem, own) + "*" * is_worst + " MISSED" * (own.status is Status.MISSED)


def _blocks(specs: Sequence[list[str]], room: int) -> Iterator[list[list[str]]]:
    """As many columns at a time as fit side by side."""
    block: list[list[str]] = []
    for column in specs:
        if block and sum(max(map(len, x)) + 2 for x in (*block, column)) > room:
            yield block
            block = []
        block.append(column)
    yield block
