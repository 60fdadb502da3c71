"""Time `export` and `report` on a small and a large study: python -m benchmarks.report

Each command is a fresh process that opens the store itself, as a user's would.
"""

import argparse
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from playwright.sync_api import sync_playwright

from simscout.client import connect

STUDY = {
    "name": "amplifier",
    "seed": 1,
    "require": ["gain >= 30", "bw >= 20meg", "power <= 2m"],
    "minimize": ["area"],
    "parameters": {f"w{i}": {"low": "1u", "high": "100u", "log": True} for i in range(8)},
    "method": "sobol",
}
MAP = {
    "name": "modes",
    "seed": 1,
    "map": "mode",
    "parameters": {name: {"low": -1, "high": 1} for name in "xyz"},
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
    "report of a map": [*SIMSCOUT, "report", "--store", "map.db"],
}


def amplifier(w0, w1, w2, w3, w4, w5, w6, w7):
    return {
        "gain": 25 + 5 * math.log10(w0 * w1 / w2 / w3),
        "bw": 1e7 * math.sqrt(w4 / w0),
        "power": 30 * (w4 + w5),
        "area": 1e-6 * (w0 + w1 + w2 + w3 + w4 + w5 + w6 + w7),
    }


def modes(x, y, z):
    radius = math.hypot(x, y, z / 2)
    return {"mode": "core" if radius < 0.5 else "ring" if radius < 0.9 else "off"}


def fill(folder, trials):
    for store, table, simulate in ("simscout.db", STUDY, amplifier), ("map.db", MAP, modes):
        with connect(store=folder / store) as client:
            study = client.study(table | {"budget": trials})
            while batch := study.ask_many(1000):
                study.tell_many((trial, simulate(**trial.parameters)) for trial in batch)


def measure(command, folder):
    """Wall seconds, CPU seconds and peak megabytes."""
    start = time.monotonic()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, command
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def try_page(path):
    """Wall seconds until it is painted, and until a drag over half a plot is."""
    painted = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.monotonic()
        tab.goto(path.resolve().as_uri())
        tab.evaluate(painted)
        opening = time.monotonic() - start
        plot = tab.locator("#plot-progress svg")
        plot.hover(position={"x": 5, "y": 5})
        tab.mouse.down()
        plot.hover(position={"x": 400, "y": 300})
        start = time.monotonic()
        tab.mouse.up()
        tab.evaluate(painted)
        assert tab.locator("#selection").is_visible()
        return opening, time.monotonic() - start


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
            # A child's peak memory starts at its parent's, so this process must stay small.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(fill, folder, trials).result()
            for name, command in COMMANDS.items():
                wall, cpu, memory = measure(command, folder)
                print(
                    f"| {trials:,} | {name} | {wall:.1f} | {cpu:.1f} | {memory:.0f} |", flush=True
                )
            page = folder / "amplifier-report.html"
            opening, dragging = try_page(page)
            size = page.stat().st_size / 1e6
            print(f"| {trials:,} | open the page, {size:.1f} MB | {opening:.1f} | | |")
            print(f"| {trials:,} | select by dragging | {dragging:.1f} | | |")


if __name__ == "__main__":
    main()
