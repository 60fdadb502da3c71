"""What `run` and `work` share: workers on a study, under a live progress line."""

import argparse
import importlib.util
import math
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from simscout.adapters.registry import open_simulator
from simscout.adapters.simulator import Simulator
from simscout.adapters.worker import Crew
from simscout.cli.shared import options
from simscout.cli.shared.wording import headline, printable
from simscout.client import Client, Progress, Study, StudyState
from simscout.problem.assessment import assess
from simscout.problem.results_file import import_data
from simscout.problem.study_file import StudyFile, naming

HAS_SERVER = importlib.util.find_spec("simscout.server") is not None
"""False in the simscout-worker distribution."""

Hire = Callable[[Study, Simulator, int, Path], AbstractContextManager[Crew]]

_REFRESH_SECONDS = 0.25
_LOG_SECONDS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_study_file(parser)
    parser.add_argument(
        "--workers", type=options.count, default=1, metavar="N", help="simulations at once (1)"
    )
    parser.add_argument(
        "--runs",
        type=Path,
        default=Path("simscout-runs"),
        metavar="FOLDER",
        help="where runs take place, and failed ones stay (%(default)s)",
    )
    parser.add_argument(
        "--lease",
        type=options.seconds,
        default=30,
        metavar="SECONDS",
        help="how long the server waits for a silent worker (%(default)s)",
    )


@contextmanager
def simulator_of(file: StudyFile) -> Iterator[Simulator]:
    with naming(file.source):
        simulator = open_simulator(file)
    with closing(simulator):
        yield simulator


def file_stem(study: str) -> str:
    """A study's name, which is any text, as one harmless part of a path."""
    return re.sub(r"[^\w.-]|^[.-]", "_", study)[:60]


def work_on(
    client: Client,
    file: StudyFile,
    simulator: Simulator,
    arguments: argparse.Namespace,
    revise: bool = False,
    hire: Hire = Crew,
) -> Study:
    """Work until the study is finished or paused."""
    study = client.study(
        file,
        revise=revise,
        keep_results=revise and arguments.keep_results,
        fingerprint=simulator.fingerprint,
        defaults=simulator.defaults,
        lease_seconds=arguments.lease,
    )
    if study.changes:
        _say("\n  ".join([f"Revised {study.name}:", *study.changes]))
    for remark in import_data(file, study.add_results):
        _say(remark)
    if base := study.problem.cases:  # a misspelt name makes a new base, and this shows it
        _say(f'Earlier studies in the case base "{base}": {study.progress().earlier_studies}')
    folder = arguments.runs.absolute() / file_stem(study.name)
    with (
        closing(_ProgressLine()) as line,
        hire(study, simulator, arguments.workers, folder) as crew,
    ):
        try:
            while not crew.is_over(_REFRESH_SECONDS):
                line.update(study.progress())
        except BaseException:
            client.give_up()
            raise
    return study


def exit_status(file: StudyFile, progress: Progress) -> int:
    """Also says why, if the study is paused."""
    if progress.state is StudyState.PAUSED:
        _say(f"{file.source}: {progress.reason}")
        _say("The study is paused, and those runs spent no budget. Mend it and run this again.")
        _say("If nothing is wrong, `simscout run --keep-results` carries on.")
        return 1
    if progress.problem.has_goal and progress.problem.requirements and not progress.feasible:
        return 3
    best = progress.best
    costs = assess(progress.problem, best.parameters, best.metrics).costs if best else [math.nan]
    if any(map(math.isnan, costs)):
        _say(f"{file.source}: no run gave a usable result. `simscout status` shows why.")
        return 1
    return 0


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)


class _ProgressLine:
    """Rewritten in place on a terminal. In a log, a new line now and then."""

    def __init__(self) -> None:
        self._is_live = sys.stderr.isatty()
        self._shown = ""
        self._due = 0.0

    def update(self, progress: Progress) -> None:
        line = printable(f"{progress.name}  {headline(progress)}")
        if line == self._shown:
            return
        if self._is_live:
            width = shutil.get_terminal_size().columns - 1
            print(
                f"\r\x1b[K{' '.join(line.splitlines())[:width]}",
                end="",
                file=sys.stderr,
                flush=True,
            )
        elif time.monotonic() >= self._due and progress.simulations:
            self._due = time.monotonic() + _LOG_SECONDS
            _say(line)
        else:
            return
        self._shown = line

    def close(self) -> None:
        if self._is_live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
