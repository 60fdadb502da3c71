"""Solve 50 problems that are near to 6-bit parity, each with the cases of those before it.

Usage: python examples/parity/learn.py [PROBLEMS]
"""

import random
import sys
import tempfile
import tomllib
from pathlib import Path

from gates import WORDS, describe, related_problem, simulate

from simscout.client import connect

base = tomllib.loads(Path(__file__).with_name("study.toml").read_text())
problems = int(sys.argv[1]) if len(sys.argv) > 1 else 50
rng = random.Random(1)

with tempfile.TemporaryDirectory() as folder, connect(store=Path(folder, "parity.db")) as client:
    for number in range(1, problems + 1):
        flipped = related_problem(1, 10, rng)
        study = client.study(base | {"name": f"problem {number}", "seed": number})
        while trials := study.ask_many(30):
            study.tell_many((t, simulate(t.parameters["circuit"], flipped)) for t in trials)
        best = study.best()
        print(
            f"{study.name}, {flipped.bit_count()} outputs from parity: "
            f"{best.metrics['right']} of {WORDS} right at trial {best.id}"
        )

print("The circuit found for the last one:", *describe(best.parameters["circuit"]), sep="\n  ")
