"""Measure a method of simscout's against its peers, or fill the cache of the peers' runs."""

import argparse
import tomllib
from functools import partial
from pathlib import Path

from benchmarks.sizing.cases import CASES, FOLDER, Case
from benchmarks.sizing.measures import compare
from benchmarks.sizing.peers import CACHE, ONE_OBJECTIVE_ONLY, PEERS, load_peer
from benchmarks.sizing.runs import BUDGET, fill_in, read_runs


def fill_cache(arguments: argparse.Namespace, cases: list[Case]) -> None:
    peers = {name: load_peer(name) for name in arguments.peers}
    for seed in range(1, arguments.seeds + 1):
        for name, (search, versions) in peers.items():
            for case in cases:
                if not (case.reference and name in ONE_OBJECTIVE_ONLY):
                    path = CACHE / f"{name}.jsonl"
                    fill_in(path, search, case, seed, BUDGET, versions, arguments.until_feasible)


def measure(arguments: argparse.Namespace, cases: list[Case]) -> None:
    # The peers' environment has neither the server's libraries nor a need for them.
    from benchmarks.sizing import own_methods, plots, report

    method = {"name": arguments.method} | tomllib.loads("\n".join(arguments.option))
    path = arguments.out / f"{arguments.method}.jsonl"
    seeds = range(1, arguments.seeds + 1)
    if not arguments.report_only:
        search, version = partial(own_methods.search, method), own_methods.version(method)
        for seed in seeds:
            for case in cases:
                fill_in(path, search, case, seed, arguments.budget, version)
    ours = [run for run in read_runs(path) if run.seed in seeds]
    peers = {name: read_runs(CACHE / f"{name}.jsonl") for name in PEERS}
    for name, runs in ({arguments.method: ours} | peers).items():
        if stale := sorted({run.problem for run in runs if run.is_stale}):
            print(
                f"Left out: {name}'s runs of {', '.join(stale)}. Remake them: the problem changed."
            )
    comparisons = [compare(case, ours, peers) for case in cases]
    print(report.write(arguments.method, comparisons))
    plots.draw(arguments.method, comparisons, path.with_suffix(".png"))


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sizing", description=__doc__)
    add = parser.add_argument
    add("--method", default="auto")
    add("--option", action="append", default=[], metavar="KEY=VALUE", help="as in [method]")
    add("--seeds", type=int, default=10, help="use seeds 1 to this")
    add("--budget", type=int, default=BUDGET, help="the method's cap; the peers' does not change")
    add("--out", type=Path, default=FOLDER / "results", help="for the method's runs and plots")
    add("--report-only", action="store_true", help="report the saved runs and make no more")
    add("--peers", nargs="+", choices=PEERS, help="fill these peers' cache instead of measuring")
    add("--until-feasible", action="store_true", help="stop a peer's run at its first design")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--problems", nargs="+", choices=CASES, metavar="NAME")
    which.add_argument("--all", action="store_true", help="include the problems set aside")
    arguments = parser.parse_args(words)
    if arguments.problems:
        cases = [CASES[name] for name in arguments.problems]
    else:
        cases = [case for case in CASES.values() if arguments.all or not case.set_aside]
    (fill_cache if arguments.peers else measure)(arguments, cases)


if __name__ == "__main__":
    main()
