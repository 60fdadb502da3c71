"""The fits: NIST's nonlinear regression sets, and three simulators with synthetic data."""

import os
import re
import socket
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy import exp
from numpy.typing import NDArray

Floats = NDArray[np.float64]
HERE = Path(__file__).parent

NIST: dict[str, Callable[..., Floats]] = {
    "Bennett5": lambda x, a, b, c: a * (b + x) ** (-1 / c),
    "BoxBOD": lambda x, a, b: a * (1 - exp(-b * x)),
    "Chwirut2": lambda x, a, b, c: exp(-a * x) / (b + c * x),
    "DanWood": lambda x, a, b: a * x**b,
    "Eckerle4": lambda x, a, b, c: a / b * exp(-0.5 * ((x - c) / b) ** 2),
    "Kirby2": lambda x, a, b, c, d, e: (a + b * x + c * x**2) / (1 + d * x + e * x**2),
    "Lanczos3": lambda x, a, b, c, d, e, f: a * exp(-b * x) + c * exp(-d * x) + e * exp(-f * x),
    "MGH09": lambda x, a, b, c, d: a * (x**2 + x * b) / (x**2 + x * c + d),
    "MGH10": lambda x, a, b, c: a * exp(b / (x + c)),
    "MGH17": lambda x, a, b, c, d, e: a + b * exp(-x * d) + c * exp(-x * e),
    "Misra1a": lambda x, a, b: a * (1 - exp(-b * x)),
    "Rat42": lambda x, a, b, c: a / (1 + exp(b - c * x)),
    "Rat43": lambda x, a, b, c, d: a / (1 + exp(b - c * x)) ** (1 / d),
    "Roszman1": lambda x, a, b, c, d: a - b * x - np.arctan(c / (x - d)) / np.pi,
    "Thurber": lambda x, *b: np.polyval(b[3::-1], x) / np.polyval([*b[:3:-1], 1], x),
}
NAMES = [*NIST, "diode", "transistor", "ringdown"]
HELD_OUT = NAMES[2::3]
"""Every third was set aside before the method was tuned."""


@dataclass(frozen=True)
class Case:
    name: str
    ranges: dict[str, tuple[float, float, bool]]
    """Each parameter's low and high end, and whether it is logarithmic."""
    simulate: Callable[..., Floats]
    """The curve, from the parameters in order."""
    data: Floats
    sigma: Floats | None
    truth: Floats
    """NIST's certified values, or those that made the data."""
    least: float | None = None
    """NIST's certified sum of squares."""
    errors: Floats | None = None
    """NIST's certified standard errors."""

    @property
    def budget(self) -> int:
        return 30 * (len(self.ranges) + 1)

    def values(self, units: Floats) -> list[float]:
        """The parameters at a point of the unit cube, in which every method works."""
        return [
            float(low * (high / low) ** unit if log else low + unit * (high - low))
            for unit, (low, high, log) in zip(units, self.ranges.values(), strict=True)
        ]

    def units(self, values: Floats) -> Floats:
        return np.array(
            [
                np.log(x / low) / np.log(high / low) if log else (x - low) / (high - low)
                for x, (low, high, log) in zip(values, self.ranges.values(), strict=True)
            ]
        )

    def residuals(self, curve: Floats) -> Floats:
        return (curve - self.data) / (1 if self.sigma is None else self.sigma)


def load(name: str, nist: Path) -> Case:
    return _nist_case(name, nist) if name in NIST else _synthetic_case(name)


def _nist_case(name: str, folder: Path) -> Case:
    """A range reaches a factor of 2 beyond NIST's second start and its certified value."""
    text = (folder / f"{name}.dat").read_text()
    table = np.array([row.split() for row in re.findall(r"^ +b\d+ = (.*)", text, re.M)], float)
    y, x = np.loadtxt(text.rpartition("Data:")[2].splitlines()[1:]).T
    least = float(text.partition("Residual Sum of Squares:")[2].split()[0])
    ends = np.hstack([table[:, 1:3] / 2, table[:, 1:3] * 2])
    ranges = {f"b{i}": (float(e.min()), float(e.max()), False) for i, e in enumerate(ends, 1)}
    return Case(name, ranges, partial(NIST[name], x), y, None, table[:, 2], least, table[:, 3])


_SYNTHETIC = {
    # Each parameter's true value, low, high and whether it is logarithmic.
    "diode": {
        "isat": (2.5e-12, 1e-15, 1e-9, True),
        "n": (1.35, 1, 2, False),
        "rs": (0.8, 0.05, 10, True),
        "ikf": (0.04, 1e-3, 1, True),
    },
    "transistor": {
        "vto": (0.62, 0.3, 0.95, False),
        "kp": (1.1e-4, 2e-5, 4e-4, True),
        "theta": (0.12, 0, 0.5, False),
        "vmax": (1.4e5, 4e4, 5e5, True),
        "kappa": (0.3, 0.02, 2, True),
        "eta": (0.04, 0, 0.2, False),
    },
    "ringdown": {
        "Ms": (8.3e5, 5e5, 1.2e6, False),
        "alpha": (0.03, 0.005, 0.1, True),
        "tilt": (0.22, 0.05, 0.5, False),
    },
}


def _synthetic_case(name: str) -> Case:
    """The data are the true curve with normal noise: 2% of each current, or 0.003 of `my`."""
    parameters = _SYNTHETIC[name]
    simulate = partial(_oommf if name == "ringdown" else _ngspice, name)
    truth = np.array([own[0] for own in parameters.values()])
    curve = simulate(*truth)
    noise = np.random.default_rng(0).normal(size=len(curve))
    data = curve + noise * (0.003 if name == "ringdown" else 0.02 * curve)
    sigma = None if name == "ringdown" else 0.02 * np.abs(data)
    return Case(name, {n: own[1:] for n, own in parameters.items()}, simulate, data, sigma, truth)


def _ngspice(name: str, *values: float) -> Floats:
    given = {key: repr(float(x)) for key, x in zip(_SYNTHETIC[name], values, strict=True)}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "deck.cir").write_text((HERE / f"{name}.cir").read_text().format(**given))
        subprocess.run(["ngspice", "-b", "deck.cir"], cwd=folder, capture_output=True, timeout=600)
        return np.loadtxt(Path(folder, "curve.txt"))[:, 1]


def _oommf(name: str, *values: float) -> Floats:
    given = " ".join(f"{key} {float(x)!r}" for key, x in zip(_SYNTHETIC[name], values, strict=True))
    with tempfile.TemporaryDirectory() as folder, socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        private = {"OOMMF_HOSTPORT": str(holder.getsockname()[1]), "OOMMF_OXSLOGDIR": folder}
        command = ["oommf", "boxsi", "-threads", "1", "-kill", "all", "-outdir", folder]
        command += ["-parameters", given, "--", str(HERE / f"{name}.mif")]
        subprocess.run(command, env=os.environ | private, capture_output=True, check=True)
        return np.loadtxt(Path(folder, f"{name}.odt"))[:, -3]
