"""Count the runs to a design that meets the specs, when one of three topologies must be chosen."""

import argparse
import itertools
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean, median

import msgspec

from benchmarks.sizing.report import table
from benchmarks.topologies.cases import BUDGET, CASES, Case, Referee, StudyEndedError, amplifier

METHODS = "when", "separate", "tpe", "gp-sampler", "smac"


class Result(msgspec.Struct, frozen=True):
    problem: str
    seed: int
    versions: str
    runs: int
    winner: str
    """The topology that met the specs. If none did, `runs` is the budget, and a lower bound."""
    cpu: float
    """Seconds in all, without the simulator's."""


def load(method: str) -> tuple[Callable[[Referee, int], None], str]:
    """The search and its versions. The peers' environment lacks the server's libraries."""
    if method in METHODS[2:]:
        from benchmarks.topologies import peers

        library = "smac" if method == "smac" else "optuna"
        return getattr(peers, method.replace("-", "_")), f"{library} {version(library)}"
    from benchmarks.sizing import own_methods as sizing
    from benchmarks.topologies.own_methods import separately, with_when

    return with_when if method == "when" else separately, sizing.version({"name": "auto"})


def read_results(path: Path) -> dict[tuple[str, int], Result]:
    lines = path.read_bytes() if path.exists() else b""
    return {(x.problem, x.seed): x for x in msgspec.json.Decoder(Result).decode_lines(lines)}


def fill_in(path: Path, method: str, cases: list[Case], seed: int, budget: int) -> None:
    """Run and save the studies that the file does not have from these versions."""
    (search, versions), saved = load(method), read_results(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with amplifier() as simulate:
        for case in cases:
            old = saved.get((case.name, seed))
            if old and old.versions == versions and (old.winner or old.runs >= budget):
                continue
            referee, began = Referee(case, simulate, budget), time.process_time()
            with suppress(StudyEndedError):
                search(referee, seed)
            cpu = round(time.process_time() - began, 1)
            new = Result(case.name, seed, versions, referee.runs, referee.winner, cpu)
            saved[case.name, seed] = new
            path.write_bytes(msgspec.json.Encoder().encode_lines(map(saved.get, sorted(saved))))
            print(method, new, flush=True)


def report(cases: list[Case], results: dict[str, list[Result]]) -> str:
    """A median is a lower bound, marked >, unless most seeds met the specs."""
    rows, ratios = [], {method: [] for method in METHODS}
    for case in cases:
        cells, medians = [], {}
        for method in METHODS:
            if not (own := [each for each in results[method] if each.problem == case.name]):
                cells.append("")
                continue
            medians[method], met = median(x.runs for x in own), sum(bool(x.winner) for x in own)
            mark = "" if 2 * met > len(own) else "> "
            cells.append(f"{mark}{medians[method]:g} ({met}/{len(own)})")
            if "when" in medians:
                ratios[method].append(medians["when"] / medians[method])
        rows.append([case.name, *cells])
    means = [f"**{geometric_mean(x):.2f}**" if x else "" for x in ratios.values()]
    return table(["Specs", *METHODS], [*rows, ["`when` over each, geometric mean", "", *means[1:]]])


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.topologies", description=__doc__)
    add = parser.add_argument
    add("--methods", nargs="*", choices=METHODS, default=METHODS[:2], help="none: only report")
    add("--seeds", type=int, default=10, help="use seeds 1 to this")
    add("--budget", type=int, default=BUDGET, help="stop a study after this many runs")
    add("--out", type=Path, default=Path(__file__).parent / "cache", help="for the results")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--problems", nargs="+", choices=CASES, metavar="NAME")
    which.add_argument("--all", action="store_true", help="include the specs set aside")
    arguments = parser.parse_args(words)
    cases = [case for case in CASES.values() if arguments.all or not case.set_aside]
    cases = [CASES[name] for name in arguments.problems] if arguments.problems else cases
    paths = {method: arguments.out / f"{method}.jsonl" for method in METHODS}
    seeds = range(1, arguments.seeds + 1)
    for seed, method in itertools.product(seeds, arguments.methods):
        fill_in(paths[method], method, cases, seed, arguments.budget)
    results = {
        method: [each for each in read_results(path).values() if each.seed in seeds]
        for method, path in paths.items()
    }
    for set_aside, title in enumerate(["Specs for tuning", "Specs set aside"]):
        if group := [case for case in cases if case.set_aside == set_aside]:
            print(f"\n## {title}\n\n{report(group, results)}")


if __name__ == "__main__":
    main()
