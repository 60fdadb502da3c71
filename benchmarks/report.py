"""Time `export` and `report` on a small and a large study: python -m benchmarks.report

Each command is a fresh process that opens the store itself, as a user's would.
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from simscout.client import connect

STUDY = {
    "name": "amplifier",
    "seed": 1,
    "require": ["gain >= 30", "bw >= 20meg", "power <= 2m"],
    "minimize": ["area"],
    "parameters": {f"w{i}": {"low": "1u", "high": "100u", "log": True} for i in range(8)},
    "method": "sobol",
}
SIMSCOUT = [sys.executable, "-m", "simscout.cli"]
READ = "from simscout.client import connect\nwith connect(store='simscout.db') as client:\n"
COMMANDS = {
    "open the store": [*SIMSCOUT, "list"],
    "open, and study.trials()": [sys.executable, "-c", READ + " client.open('amplifier').trials()"],
    "export": [*SIMSCOUT, "export"],
    "export --json": [*SIMSCOUT, "export", "--json"],
    "report": [*SIMSCOUT, "report"],
}


def amplifier(w0, w1, w2, w3, w4, w5, w6, w7):
    return {
        "gain": 25 + 5 * math.log10(w0 * w1 / w2 / w3),
        "bw": 1e7 * math.sqrt(w4 / w0),
        "power": 30 * (w4 + w5),
        "area": 1e-6 * (w0 + w1 + w2 + w3 + w4 + w5 + w6 + w7),
    }


def fill(folder, trials):
    with connect(store=folder / "simscout.db") as client:
        study = client.study(STUDY | {"budget": trials})
        while batch := study.ask_many(1000):
            study.tell_many((trial, amplifier(**trial.parameters)) for trial in batch)


def measure(command, folder):
    start = time.monotonic()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse the stores")
    arguments = parser.parse_args()
    print("| Trials | Command | Wall, s | CPU, s | Memory, MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for trials in arguments.trials:
            folder = (arguments.keep or Path(scratch)) / str(trials)
            folder.mkdir(parents=True, exist_ok=True)
            fill(folder, trials)
            for name, command in COMMANDS.items():
                wall, cpu, memory = measure(command, folder)
                print(
                    f"| {trials:,} | {name} | {wall:.1f} | {cpu:.1f} | {memory:.0f} |", flush=True
                )
            size = (folder / "amplifier-report.html").stat().st_size
            print(f"The page of {trials:,} trials takes {size / 1e6:.1f} MB.", file=sys.stderr)


if __name__ == "__main__":
    main()
