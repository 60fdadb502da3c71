"""A study of 100,000 trials: the cost of one more, a restart, the server's memory, and long work.

python -m benchmarks.service.scale [--store postgresql]
"""

import argparse
import contextlib
import random
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.service.bench import (
    FLOATS,
    STUDY,
    TOKEN,
    cpu_seconds,
    run_trials,
    scratch,
    store_of,
    timed,
)
from simscout.client import connect, detached
from simscout.problem.trial import Ending, Outcome


def peak(server):
    status = Path(f"/proc/{server.pid}/status").read_text()
    kibibytes = int(re.search(r"VmHWM:\s*(\d+)", status)[1])
    return f"the server's peak so far: {kibibytes * 1024 / 1e6:.0f} MB"


def show(what, seconds, server):
    print(f"{what}: {seconds[0]:.2f} s, {seconds[1]:.2f} s of CPU; {peak(server)}", flush=True)


def restart(shell, server, store):
    server.kill()
    server.wait()
    start = time.perf_counter()
    server = shell.serve("--store", store, address=server.address)
    with connect(server.address, token=TOKEN) as client:
        client.open("full").ask().tell({"y": 9})
    seconds = time.perf_counter() - start, cpu_seconds([server.pid])
    show("From starting after kill -9 to a trial asked and told", seconds, server)
    return server


def changes(client, study, rows):
    """Long work on a study of these rows."""
    sharing = STUDY | {"name": study.name, "cases": "base"}
    failing = client.study(STUDY | {"name": "failing"})
    yield "Importing as many, on a fresh server", lambda: study.add_results(rows)
    yield "Importing them again", lambda: study.add_results(rows)
    yield "Joining a case base", lambda: client.study(sharing, revise=True)
    yield "Withdrawing 10,000", lambda: study.withdraw(range(1, min(len(rows), 10_000) + 1))
    yield "Deleting", lambda: client.delete_study(study.name)
    run_trials(failing, 1, 1)
    for _ in range(len(rows) // 1000):
        failing.report([(trial, Outcome(Ending.FAILED)) for trial in failing.ask_many(1000)])
    yield "Retrying as many failed trials", lambda: (failing.retry(), failing.progress())


@contextlib.contextmanager
def bystander(study):
    """How long each of another study's heartbeats takes meanwhile."""
    trial, waits, halt = study.ask(), [], threading.Event()

    def beat():
        while not waits or not halt.wait(0.02):
            start = time.perf_counter()
            detached.extend(study, {trial.id: trial.lease})
            waits.append(time.perf_counter() - start)

    with ThreadPoolExecutor(1) as pool:
        beating = pool.submit(beat)
        try:
            yield waits
        finally:
            halt.set()
        beating.result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", choices=["sqlite", "postgresql"], default="sqlite")
    parser.add_argument("--trials", type=int, default=100_000)
    arguments = parser.parse_args()
    with store_of(arguments.store) as (store, _), scratch() as shell:
        server = shell.serve("--store", store)
        with connect(server.address, token=TOKEN) as client:
            full, empty = (client.study(STUDY | {"name": name}) for name in ("full", "empty"))
            show("Filling", timed(run_trials, full, arguments.trials, 1000), server)
            rounds = [[timed(run_trials, s, 100, 1) for s in (full, empty)] for _ in range(15)]
            wall, cpu = np.divide(*np.sum(rounds, axis=0))
            print(f"A trial costs {wall:.2f} times that of a new study; {cpu:.2f} times by CPU")
            show("Listing", timed(full.trials), server)
        for _ in range(3):
            server = restart(shell, server, store)
        with connect(server.address, token=TOKEN) as client:
            larger = STUDY | {"name": "full", "budget": 10**8}
            show("Raising the budget", timed(lambda: client.study(larger, revise=True)), server)
        server.kill()
        server.wait()
        server = shell.serve("--store", store)
        with connect(server.address, token=TOKEN) as client:
            rng, study = random.Random(1), client.study(STUDY | {"name": "imported"})
            points = ({name: rng.random() for name in FLOATS} for _ in range(arguments.trials))
            rows = [(point, {"y": rng.random()}) for point in points]
            other = client.study(STUDY | {"name": "other"})
            for what, work in changes(client, study, rows):
                with bystander(other) as waits:
                    seconds = timed(work)
                show(f"{what}, which held a heartbeat {max(waits):.2f} s", seconds, server)


if __name__ == "__main__":
    main()
