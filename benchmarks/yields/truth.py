"""A design's true yield, by plain Monte Carlo in ngspice and with no code of simscout's."""

import re
import subprocess
import tempfile
import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(__file__).parent / "circuits"
CIRCUITS = ("ota", "mirror", "miller")
HELD_OUT = ("miller",)

Values = Mapping[str, float]

# ngspice slows down with each `reset`, so a process makes only so many runs.
_RUNS_PER_PROCESS = 250
_RESULT = re.compile(r"^(\w+) *= *([-+]?\d[\d.]*(?:e[-+]?\d+)?)(?:\s|$)", re.MULTILINE)
_EXPONENTS = {"f": -15, "p": -12, "n": -9, "u": -6, "m": -3, "k": 3, "meg": 6}


def true_yield(circuit: str, parameters: Values, samples: int = 5000, seed: int = 0) -> float:
    """The share of random dies on which the design meets all of the study file's specs."""
    names = list(study_file(circuit)["variation"])
    draws = np.random.default_rng(seed).standard_normal((samples, len(names))).tolist()
    runs = simulate(
        circuit, [{**parameters, **dict(zip(names, row, strict=True))} for row in draws]
    )
    condition = compile(as_python(specs(circuit)), circuit, "eval")
    # A measurement that failed is NaN, which meets no spec.
    passed = [eval(condition, {}, defaultdict(lambda: np.nan, run, abs=abs)) for run in runs]
    return float(np.mean(passed))


def study_file(circuit: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{circuit}.toml").read_text())


def specs(circuit: str) -> str:
    """What stands inside the study file's `probability(...)`."""
    requirement: str = study_file(circuit)["require"][0]
    return requirement[requirement.index("(") + 1 : requirement.rindex(")")]


def as_python(expression: str) -> str:
    return re.sub(r"(?<=\d)(meg|[fpnumk])\b", lambda match: f"e{_EXPONENTS[match[1]]}", expression)


def simulate(circuit: str, inputs: Sequence[Values]) -> list[dict[str, float]]:
    """The metrics for each set of values of the netlist's `.param`s."""
    runs = []
    for first in range(0, len(inputs), _RUNS_PER_PROCESS):
        runs += _simulate_in_one_process(circuit, inputs[first : first + _RUNS_PER_PROCESS])
    return runs


def _simulate_in_one_process(circuit: str, inputs: Sequence[Values]) -> list[dict[str, float]]:
    cards, control = (FOLDER / f"{circuit}.cir").read_text().split(".control\n")
    commands = []
    for values in inputs:
        commands += [f"alterparam {name}={float(value)!r}" for name, value in values.items()]
        commands += ["reset", control.split("quit\n")[0], "destroy all", "echo END OF RUN"]
    cards = cards.replace(".include devices.inc", (FOLDER / "devices.inc").read_text())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "circuit.cir").write_text(f"{cards}.end\n")
        # Its threads spin while they wait for each other, which is very slow on busy cores.
        Path(folder, ".spiceinit").write_text("set num_threads=1\n")
        # Commands inside the netlist would be parsed again by each `reset`.
        done = subprocess.run(
            ["ngspice", "-p", "circuit.cir"],
            input="\n".join([*commands, "quit\n"]),
            cwd=folder,
            capture_output=True,
            text=True,
            timeout=600,
        )
    outputs = re.split(r"^END OF RUN$", done.stdout, flags=re.MULTILINE)[:-1]
    if len(outputs) != len(inputs) or "not found" in done.stderr:
        raise RuntimeError(f"ngspice made {len(outputs)} of {len(inputs)} runs:\n{done.stderr}")
    return [{name: float(value) for name, value in _RESULT.findall(text)} for text in outputs]
