"""What `run` and `work` share: workers on a study, under a live progress line."""

import argparse
import importlib.util
import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from simscout.adapters.benches import Benches
from simscout.adapters.dependencies.watch import DependencyWatch
from simscout.adapters.ignored_inputs import CornerCheck
from simscout.adapters.registry import open_simulator
from simscout.adapters.run_folders import RunFolders
from simscout.adapters.simulator import Simulator
from simscout.adapters.worker import WorkerPool
from simscout.cli.shared import options
from simscout.cli.shared.open_files import allow_open_files
from simscout.cli.shared.terminal import say, say_in_place
from simscout.cli.shared.wording import file_stem, headline, revision
from simscout.client import Client, Progress, Study, StudyState
from simscout.client.data_files import import_data
from simscout.problem.assessment import assess_trial
from simscout.problem.sample_sizes import runs_needed
from simscout.problem.study_file import StudyFile, naming

HAS_SERVER = importlib.util.find_spec("simscout.server") is not None
"""False in the simscout-worker distribution."""

StartWorkers = Callable[
    [Study, Simulator, int, Path, DependencyWatch], AbstractContextManager[WorkerPool]
]

_REFRESH_SECONDS = 0.25
_FILES_PER_WORKER = 12
"""Its note, and its simulator's pipes at the moment when that starts."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_study_file(parser)
    add_workers(parser)
    parser.add_argument(
        "--lease",
        type=options.seconds,
        default=30,
        metavar="SECONDS",
        help="how long the server waits for a silent worker (%(default)s)",
    )


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workers", type=options.count, default=1, metavar="N", help="simulations at once (1)"
    )
    parser.add_argument(
        "--runs",
        type=Path,
        default=Path("simscout-runs"),
        metavar="FOLDER",
        help="where runs take place, and the best, long and failed ones stay (%(default)s)",
    )


def allow_files_for(workers: int) -> None:
    allow_open_files(256 + _FILES_PER_WORKER * workers)


@contextmanager
def simulator_of(file: StudyFile) -> Iterator[Benches]:
    with naming(file.source):
        simulator = open_simulator(file)
    with closing(simulator):
        yield simulator


def work_on(
    client: Client,
    file: StudyFile,
    simulator: Benches,
    arguments: argparse.Namespace,
    revise: bool = False,
    start_workers: StartWorkers = WorkerPool,
) -> Study:
    """Work until the study is finished or paused."""
    keep_results = revise and arguments.keep_results
    study = client.study(
        file,
        revise=revise,
        keep_results=keep_results,
        fingerprint=simulator.fingerprint,
        defaults=simulator.defaults,
        lease_seconds=arguments.lease,
    )
    say(*revision(study.name, study.changes))
    with naming(file.source):
        watch = DependencyWatch(file, simulator, study, keep_results)
    say(*import_data(file, study), *unused_lines(simulator))
    if base := study.problem.cases:  # a misspelt name makes a new base, and this shows it
        say(f'Earlier studies in the case base "{base}": {study.progress().earlier_studies}')
    if study.problem.is_sampled and not study.progress().runs:
        say(runs_needed(study.problem))
    allow_files_for(arguments.workers)
    folder = _runs_folder(arguments, study).absolute()
    corners = CornerCheck(study.problem, {} if keep_results else simulator.unchecked_inputs)

    def check_corners() -> None:
        if corners.is_undecided:
            with naming(file.source):
                corners.observe(study.best(), study.trials)

    with (
        closing(ProgressLine(study)) as line,
        start_workers(study, simulator, arguments.workers, folder, watch) as pool,
    ):
        try:
            while not pool.is_over(_REFRESH_SECONDS):
                line.update()
                check_corners()
        except BaseException:
            client.give_up()
            raise
    check_corners()
    return study


def unused_lines(simulator: Benches) -> list[str]:
    unused = simulator.unused_inputs.items()
    return [f"The bench {bench} does not use {', '.join(x)}." for bench, x in unused if x]


def best_folders(arguments: argparse.Namespace, study: Study, progress: Progress) -> list[Path]:
    """Those of the best design's runs that are on this host."""
    if not (progress.best and progress.problem.has_goal):
        return []
    return RunFolders(study, _runs_folder(arguments, study)).of_trial(progress.best.id)


def _runs_folder(arguments: argparse.Namespace, study: Study) -> Path:
    return Path(arguments.runs, file_stem(study.name))


def exit_status(file: StudyFile, progress: Progress) -> int:
    """Also says why, if the study is paused."""
    if progress.state is StudyState.PAUSED:
        say(f"{file.source}: {progress.reason}")
        say("The study is paused, and those runs spent no budget. Mend it and run this again.")
        say("If nothing is wrong, `simscout run --keep-results` carries on.")
        return 1
    problem = progress.problem
    if problem.requirements and not problem.map and not progress.feasible:
        return 3
    if problem.only_estimates and len(progress.statistics) < len(problem.estimates):
        say(f"{file.source}: an estimate has no value. `simscout status` shows any failed runs.")
        return 1
    best = progress.best
    costs = assess_trial(progress.problem, best).costs if best else [math.nan]
    if any(map(math.isnan, costs)):
        say(f"{file.source}: no run gave a usable result. `simscout status` shows why.")
        return 1
    return 0


_LOG_SECONDS = 10


class ProgressLine:
    """Rewritten in place on a terminal. In a log, a new line now and then."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._is_live = sys.stderr.isatty()
        self._shown = ""
        self._due = 0.0

    def update(self) -> None:
        if time.monotonic() < self._due:
            return
        progress = self._study.progress()
        line = f"{progress.name}  {headline(progress)}"
        if line == self._shown or not (self._is_live or progress.simulations):
            return
        self._shown = line
        if self._is_live:
            say_in_place(line)
        else:
            say(line)
            self._due = time.monotonic() + _LOG_SECONDS

    def close(self) -> None:
        if self._is_live:
            say_in_place("")
