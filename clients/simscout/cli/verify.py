"""simscout verify"""

import argparse
import json
import math
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from simscout.adapters.dependencies.watch import DependencyWatch
from simscout.adapters.verifier import Verifier
from simscout.cli.shared import options, points, wording, working
from simscout.cli.shared.corner_table import corner_table
from simscout.cli.shared.estimates import estimate_lines, estimates_json
from simscout.cli.shared.summary import specs_json
from simscout.cli.shared.terminal import present, say, say_in_place
from simscout.client import Client, Progress, Study, TrialState, Verification, Verified, connect
from simscout.problem.errors import NotFoundError, SpecError
from simscout.problem.problem_table import read_problem
from simscout.problem.sign_off import sign_off
from simscout.problem.spec_results import (
    SpecResult,
    Status,
    blocking,
    is_unconfirmed,
    spec_results,
    with_status,
)
from simscout.problem.study_file import StudyFile, naming
from simscout.problem.trial import Point
from simscout.problem.wording import NOISE_NOTE, plural, unmet

_KEYS_OF_THE_SEARCH = "budget", "max_runs", "seed", "method"
_NO_DESIGN = "Run the study first, or give a value for every parameter, as in r=4.7k."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="STUDY.toml")
    points.add_arguments(parser)
    parser.add_argument("--name", help="the study's name, in place of the file's")
    parser.add_argument(
        "--samples", type=options.count, metavar="N", help="how many, in a study with statistics"
    )
    working.add_workers(parser)
    parser.add_argument("--keep", action="store_true", help="keep the folder of every run")
    options.add_place(parser)
    options.add_json(parser)
    parser.set_defaults(budget=None, seed=None)


def run(arguments: argparse.Namespace) -> int:
    file = options.study_file(arguments)
    values = points.read_values(file.problem, arguments.values)
    is_whole = len(values) == len(file.problem.parameters)
    store = None if arguments.server else arguments.store
    if store and not is_whole:
        options.existing(store, _NO_DESIGN)
    with (
        working.simulator_of(file) as simulator,
        connect(arguments.server, store=store, patience=math.inf) as client,
    ):
        file = _as_stored(client, file, may_be_new=is_whole)
        study = client.study(file, fingerprint=simulator.fingerprint, defaults=simulator.defaults)
        with naming(file.source):
            watch = DependencyWatch(file, simulator, study, keep_results=False)
        before, like = study.best(), arguments.like or ("" if is_whole else "best")
        verification = _plan(study, values, like, arguments.samples or 0)
        if study.problem.is_sampled:
            say(f"Verifying takes {plural(len(verification.runs), 'run')}; --samples changes that.")
        folder = Path(arguments.runs, f"{wording.file_stem(study.name)}-verify").absolute()
        verifier = Verifier(study.problem, simulator, watch, folder, arguments.keep)
        working.allow_files_for(arguments.workers)
        try:
            for count in verifier.run(verification, arguments.workers):
                if sys.stderr.isatty():
                    say_in_place(f"{study.name}  {count:,}/{len(verification.runs):,} runs")
        finally:
            if sys.stderr.isatty():
                say_in_place("")
        verified, progress = verifier.verified, study.progress()
    assert verified
    was_claimed = bool(before and before.feasible and before.id == verified.design.id)
    with suppress(BrokenPipeError):  # the exit status still has to say how it went
        if arguments.json:
            print(json.dumps(_as_json(progress, verification, verified)))
        else:
            present(*_lines(progress, verification, verified, was_claimed))
    if verifier.folder.exists():
        say(f"The runs' files are in {verifier.folder}")
    return 0 if _has_passed(progress, verified) else 3


def _as_stored(client: Client, file: StudyFile, may_be_new: bool) -> StudyFile:
    """With the stored study's budgets, seed and method, which no verdict depends on."""
    try:
        stored = client.open(file.name).problem.table
    except NotFoundError:
        if may_be_new:
            return file
        raise NotFoundError(f'There is no study "{file.name}". {_NO_DESIGN}') from None
    table = {key: x for key, x in file.problem.table.items() if key not in _KEYS_OF_THE_SEARCH}
    table |= {key: stored[key] for key in _KEYS_OF_THE_SEARCH if key in stored}
    return replace(file, problem=read_problem(table))


def _plan(study: Study, values: Point, like: str, samples: int) -> Verification:
    if like == "best" and not study.best():
        raise SpecError(f"{study.name} has no measured design. {_NO_DESIGN}")
    with points.without_field("verification.parameters"):
        return study.verify(values, points.like(study, like).id if like else 0, min(samples, 2**31))


def _has_passed(progress: Progress, verified: Verified) -> bool:
    """Samples that fail are part of a statistic, and no fault of their own."""
    return verified.design.feasible and (progress.problem.is_sampled or not verified.faults)


def _is_proved(verified: Verified) -> bool:
    """Whether a sampled design's verifications show its specs with no help from a model."""
    return bool(verified.alone and verified.alone.verdict and all(verified.alone.verdict.met))


def _lines(
    progress: Progress, verification: Verification, verified: Verified, was_claimed: bool
) -> list[str]:
    problem, design, runs = progress.problem, verified.design, verification.runs
    subject = f"trial {design.id}" if design.id != verified.trial else "a new design"
    size = plural(len(runs), "run")
    if problem.is_sampled:
        size = plural(runs[-1].replicate, "fresh sample") + f" ({size})" * problem.plan.has_choice
    lines = [f"Verified {subject} of {progress.name} in {size}, stored as trial {verified.trial}."]
    estimates = estimate_lines(replace(progress, statistics=verified.statistics))
    if (shown := verified.alone or design).state is not TrialState.MEASURED:
        lines += wording.parameters(problem, design.parameters)
    elif problem.is_sampled and design.feasible and not _is_proved(verified):
        lines += wording.parameters(problem, design.parameters) + estimates
    else:
        lines += wording.design(problem, replace(shown, reason=""))
        lines += corner_table(problem, shown, shows_all=True)
        lines += estimates
        lines += [NOISE_NOTE] * progress.is_noisy
    if verified.faults:
        lines.append(f"Faults: {verified.faults}")
        lines.append(
            f"If the simulator was at fault, `simscout withdraw {verified.trial}` sets these runs "
            "aside."
        )
    lines.append(_verdict(progress, verified))
    if was_claimed and not design.feasible:
        lines.append("The study no longer claims it. `simscout run` goes on with the search.")
    elif problem.has_goal and progress.best and not was_claimed and design.id == progress.best.id:
        lines += ["It is now the study's best design."] * design.feasible
    return lines


def _verdict(progress: Progress, verified: Verified) -> str:
    results = spec_results(progress.problem, verified.alone or verified.design)
    if _has_passed(progress, verified):
        if verified.alone and blocking(results):
            return (
                f"PASSED: by these samples alone it {unmet(results)}, but by less than their "
                "error, so the study's claim stands. Verify it again for more samples."
            )
        if verified.alone and not _is_proved(verified):
            return "PASSED: the samples allow the study's claim, but are too few to prove it alone."
        return f"PASSED: {'every spec is met' if results else 'every run was measured'}."
    if is_unconfirmed(results) and (verified.alone or not verified.faults):
        return "UNCONFIRMED: it misses no spec, but the runs are too few. Verify it again."
    if _misses_within_error(progress, verified, results):
        return (
            f"UNCONFIRMED: by these samples it {unmet(results)}, but by less than their error. "
            "Verify it again for more samples."
        )
    return f"FAILED: it {unmet(results) or 'has runs that went wrong'}."


def _misses_within_error(progress: Progress, verified: Verified, results: list[SpecResult]) -> bool:
    """Whether each spec that the samples miss has its bound inside their interval."""
    if not verified.alone or verified.faults or not blocking(results):
        return False
    by_intervals = sign_off(progress.problem, verified.statistics)
    return set(blocking(results)) <= set(with_status(by_intervals, Status.UNCONFIRMED))


def _as_json(progress: Progress, verification: Verification, verified: Verified) -> dict[str, Any]:
    shown = verified.alone or verified.design
    answer = {
        "study": progress.name,
        "passed": _has_passed(progress, verified),
        "trial": shown.id,
        "stored_as": verified.trial,
        "runs": len(verification.runs),
        "faults": verified.faults,
        "parameters": shown.parameters,
        "metrics": shown.metrics,
        "units": progress.units,
        "specs": specs_json(progress.problem, shown, by_corner=True),
    }
    if progress.problem.estimates:
        answer["proved"] = _is_proved(verified)
        answer["estimates"] = estimates_json(replace(progress, statistics=verified.statistics))
    return answer
