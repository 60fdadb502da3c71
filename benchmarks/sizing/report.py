"""The comparisons as Markdown tables."""

import math
from collections.abc import Iterable, Iterator, Sequence
from statistics import geometric_mean

from benchmarks.sizing.measures import Comparison, Count, Race, median_score
from benchmarks.sizing.runs import BUDGET

_FIRST = "Simulations to the first feasible design"
_TARGET = f"Simulations to the best peer's score at {BUDGET}"


def write(method: str, comparisons: Sequence[Comparison]) -> str:
    sections = []
    for title, set_aside in ("Problems for tuning", False), ("Problems set aside", True):
        if group := [each for each in comparisons if each.case.set_aside == set_aside]:
            sections += [f"## {title}", *_tables(method, group)]
    legend = "A cell is the median, then (seeds that got there/seeds run)."
    versions = sorted({run.versions for each in comparisons for run in each.ours})
    return "\n\n".join([*sections, f"{legend} {method} ran as: {', '.join(versions) or 'none'}."])


def _tables(method: str, group: Sequence[Comparison]) -> Iterator[str]:
    peers = list(dict.fromkeys(name for each in group for name in each.peers))
    measures = {
        _FIRST: {each.case.name: race for each in group if (race := each.to_feasible)},
        _TARGET: {each.case.name: race for each in group if (race := each.to_target)},
    }
    ratios = {
        title: {name: race.ratio for name, race in races.items() if race.ratio}
        for title, races in measures.items()
    }
    yield table(
        [f"{method} over the best peer", "Problems", "Geometric mean", "Worst"],
        (_summary_row(title, values) for title, values in ratios.items() if values),
    )
    for title, races in measures.items():
        rows = (_race_row(name, race, peers) for name, race in races.items())
        yield table([title, method, *peers, "Ratio"], rows)
    yield table(
        [f"Median score at {BUDGET}", method, *peers], (_score_row(each, peers) for each in group)
    )


def _summary_row(title: str, ratios: dict[str, float]) -> list[str]:
    worst = max(ratios, key=ratios.__getitem__)
    mean = geometric_mean(ratios.values())
    return [title, str(len(ratios)), f"{mean:.3g}", f"{ratios[worst]:.3g} ({worst})"]


def _race_row(name: str, race: Race, peers: Sequence[str]) -> list[str]:
    counts = [race.ours, *map(race.peers.get, peers)]
    return [name, *map(_cell, counts), f"{race.ratio:.2f}" if race.ratio else ""]


def _cell(count: Count | None) -> str:
    return f"{count.median:g} ({count.successes}/{count.seeds})" if count else ""


def _score_row(comparison: Comparison, peers: Sequence[str]) -> list[str]:
    row = [comparison.case.name]
    for runs in comparison.ours, *map(comparison.whole_peers.get, peers):
        if not runs:
            row.append("")
        elif math.isinf(score := median_score(runs)):
            row.append("none")
        else:
            row.append(f"{comparison.case.score_sign * score + 0:.5g}")
    return row


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
