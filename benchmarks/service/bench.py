"""What these benchmarks share: a scratch folder, a real server, and a timed loop of trials."""

import contextlib
import os
import tempfile
import time
from pathlib import Path

import psutil

from harness.postgres import Postgres
from harness.processes import Shell

TOKEN = "the-benchmarks-token"
FLOATS = {f"x{n}": {"low": 0, "high": 1} for n in range(8)}
STUDY = {"budget": 10**7, "seed": 1, "parameters": FLOATS, "minimize": "y", "method": "random"}


@contextlib.contextmanager
def scratch():
    """A shell in a folder under $TMPDIR, which should be on a real disk."""
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Shell(Path(folder))) as shell:
        shell.environment["SIMSCOUT_TOKEN"] = TOKEN
        yield shell


@contextlib.contextmanager
def store_of(kind):
    """What to give to --store, and the database server if there is one."""
    if kind == "sqlite":
        yield "runs.db", None
    else:
        with contextlib.closing(Postgres()) as postgres:
            yield postgres.new_store(), postgres


def cpu_seconds(pids):
    """Of those processes and their live descendants."""
    roots = [psutil.Process(pid) for pid in pids]
    family = {*roots, *(child for root in roots for child in root.children(recursive=True))}
    return sum(sum(process.cpu_times()[:2]) for process in family)


def run_trials(study, count, batch):
    for _ in range(count // batch):
        trials = study.ask_many(batch)
        study.tell_many((trial, simulate(trial)) for trial in trials)


def run_chained(study, count):
    """As the workers of `run` and `work` do: each tell asks for the next trial."""
    trial = study.ask()
    for _ in range(count - 1):
        trial = study.tell_and_ask(trial, simulate(trial))
    trial.tell(simulate(trial))


def simulate(trial):
    return {"y": sum(x * x for x in trial.parameters.values())}


def timed(work, *arguments):
    """Seconds of wall time, and of CPU time in this process and all that it has started."""
    cpu, wall = cpu_seconds([os.getpid()]), time.perf_counter()
    work(*arguments)
    return time.perf_counter() - wall, cpu_seconds([os.getpid()]) - cpu
