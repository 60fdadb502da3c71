"""One study of one method on one problem, its cache, and how its runs are counted."""

import json
import math
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.reliability.cases import SENSITIVITY

CACHE = Path(__file__).parent / "cache"


class Result(msgspec.Struct, frozen=True):
    problem: str
    seed: int
    versions: str
    needed: int | None
    """The runs from which on every estimate was within the tolerance, if the last was."""
    runs: int
    """All that it made."""
    error: float
    """Of its last estimate: relative for a probability, and the largest for Sobol indices."""
    covered: list[bool] = []
    """Whether each of its intervals held the truth."""
    cpu: float = 0


@cache
def truth_of(case):
    path = CACHE / "truths.json"
    truths = json.loads(path.read_text()) if path.exists() else {}
    if case.name not in truths:
        truths[case.name] = case.truth()
        path.write_text(json.dumps(truths, indent=1) + "\n")
    return truths[case.name]


def tolerance(case):
    return 0.02 if case.name in SENSITIVITY else 0.1 if truth_of(case) < 1e-5 else 0.05


def error_of(case, estimate):
    truth = truth_of(case)
    if case.name in SENSITIVITY:
        return float(np.abs(np.subtract(estimate, truth)).max())
    return estimate / truth - 1


def runs_needed(case, trace):
    """`trace` has the runs so far and the estimate, at each step."""
    needed = None
    for runs, estimate in reversed(trace):
        if not abs(error_of(case, estimate)) <= tolerance(case):
            break
        needed = runs
    return needed


def median_needed(results):
    return float(np.median([each.needed or math.inf for each in results]))


def read_results(path):
    return msgspec.json.Decoder(Result).decode_lines(path.read_bytes()) if path.exists() else []


def save(path, result):
    saved = {(each.problem, each.seed): each for each in [*read_results(path), result]}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(msgspec.json.Encoder().encode_lines([saved[key] for key in sorted(saved)]))
