"""Measure the runs that an estimate needs, against AK-MCS, FORM, subset sampling and SALib."""

import argparse
import math
import time
from pathlib import Path
from statistics import median

from benchmarks.reliability.cases import CASES, RELIABILITY, SENSITIVITY
from benchmarks.reliability.results import (
    CACHE,
    Result,
    error_of,
    median_needed,
    read_results,
    runs_needed,
    save,
    truth_of,
)

PEERS = {"ak-mcs": RELIABILITY, "ak-mcs-linear": RELIABILITY, "form": RELIABILITY}
PEERS |= {"subset": RELIABILITY, "salib": SENSITIVITY}
METHODS = {"auto": CASES} | PEERS


def measure(method, case, seed, path):
    """Run and save this study, unless the file has it from these versions."""
    if method == "auto":  # the peers' environment lacks the server's libraries, and the reverse
        from benchmarks.reliability.own_method import VERSIONS, auto
    else:
        from benchmarks.reliability import peers

        VERSIONS = peers.VERSIONS
    if any(
        (x.problem, x.seed, x.versions) == (case.name, seed, VERSIONS) for x in read_results(path)
    ):
        return
    began = time.process_time()
    trace, covered = auto(case, seed) if method == "auto" else (peers.PEERS[method](case, seed), [])
    (runs, last), cpu = trace[-1], round(time.process_time() - began, 1)
    needed, error = runs_needed(case, trace), round(error_of(case, last), 4)
    save(path, result := Result(case.name, seed, VERSIONS, needed, runs, error, covered, cpu))
    print(method, result, flush=True)


def report(cases, results):
    """Medians over the seeds, and in brackets how many seeds ended within the tolerance."""
    from benchmarks.sizing.report import table

    peers = [peer for peer, own in PEERS.items() if cases[0].name in own]
    rows = []
    for case in cases:
        ours, *others = (
            [x for x in results[m] if x.problem == case.name] for m in ["auto", *peers]
        )
        best = min((median_needed(own) for own in others if own), default=math.nan)
        truth = f"{truth_of(case):.2e}" if case.name in RELIABILITY else ""
        rows.append([case.name, str(len(case.inputs)), truth, *map(_cell, [ours, *others])])
        if ours:
            held = [flag for each in ours for flag in each.covered]
            stop = f"{median(each.runs for each in ours):g}"
            rows[-1] += f"{median_needed(ours) / best:.2f}", stop, f"{sum(held)}/{len(held)}"
    header = ["Problem", "Inputs", "Truth", "auto", *peers]
    return table([*header, "auto / best", "auto stops at", "Intervals that hold"], rows)


def _cell(results):
    if not results:
        return ""
    needed = median_needed(results)
    count = f"({sum(each.needed is not None for each in results)})"
    return f"{needed:,g} {count}" if math.isfinite(needed) else f"never {count}"


def main(words=None):
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reliability", description=__doc__)
    add = parser.add_argument
    add("--methods", nargs="*", choices=METHODS, default=["auto"], help="none: only report")
    add("--seeds", type=int, default=10, help="use seeds 1 to this")
    add("--out", type=Path, default=CACHE, help="for the results")
    add("--problems", nargs="+", choices=CASES, default=list(CASES), metavar="NAME")
    arguments = parser.parse_args(words)
    seeds, cases = range(1, arguments.seeds + 1), [CASES[name] for name in arguments.problems]
    paths = {method: arguments.out / f"{method}.jsonl" for method in METHODS}
    for seed in seeds:
        for method in arguments.methods:
            for case in cases:
                if case.name in METHODS[method]:
                    measure(method, case, seed, paths[method])
    if set(arguments.methods) & set(PEERS):
        return
    results = {m: [r for r in read_results(path) if r.seed in seeds] for m, path in paths.items()}
    groups = {
        "Problems for tuning": [c for c in cases if c.name in RELIABILITY and not c.set_aside],
        "Problems set aside": [c for c in cases if c.set_aside],
        "Sobol indices": [c for c in cases if c.name in SENSITIVITY],
    }
    for title, group in groups.items():
        if group:
            print(f"\n## {title}\n\n{report(group, results)}")


if __name__ == "__main__":
    main()
