"""A study of 100,000 trials: the cost of one more, a restart, the server's memory, and an import.

python -m benchmarks.service.scale [--store postgresql]
"""

import argparse
import random
import re
import time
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
from simscout.client import connect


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
            for what in "Importing as many, on a fresh server", "Importing them again":
                show(what, timed(study.add_results, rows), server)


if __name__ == "__main__":
    main()
