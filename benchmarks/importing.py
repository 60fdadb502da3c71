"""Time `import` on small and large files: python -m benchmarks.importing

Each command is a fresh process that opens the store itself, as a user's would.
"""

import argparse
import csv
import random
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import openpyxl

from benchmarks.report import SIMSCOUT, STUDY, amplifier, measure
from simscout.client import connect

FILES = "commas.csv", "semicolons.csv", "book.xlsx"


def prepare(folder, count):
    rng = random.Random(1)
    points = [
        {name: 10 ** rng.uniform(-6, -4) for name in STUDY["parameters"]} for _ in range(count)
    ]
    results = [point | amplifier(**point) for point in points]
    rows = [list(results[0]), *(list(result.values()) for result in results)]
    with (folder / FILES[0]).open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    german = str.maketrans(",.", ";,")
    (folder / FILES[1]).write_text((folder / FILES[0]).read_text().translate(german))
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(folder / FILES[2])
    for name in FILES:
        with connect(store=folder / f"{name}.db") as client:
            client.study(STUDY)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    print("| Rows | File | Wall s | CPU s | Peak MB |\n|---|---|---|---|---|")
    for count in parser.parse_args().rows:
        with tempfile.TemporaryDirectory() as scratch:
            # In another process, since a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(prepare, Path(scratch), count).result()
            for name, remark in [*((name, "") for name in FILES), (FILES[0], ", again")]:
                command = [*SIMSCOUT, "import", STUDY["name"], name, "--store", f"{name}.db"]
                wall, cpu, peak = measure(command, scratch)
                print(f"| {count:,} | {name}{remark} | {wall:.1f} | {cpu:.1f} | {peak:.0f} |")


if __name__ == "__main__":
    main()
