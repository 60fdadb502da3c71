"""Published test problems. A reliability problem fails where its limit state `g` is below 0.

Those named RP, the four-branch system and the borehole are as the package otbenchmark 0.2.1 states
them. The oscillator is Echard's third AK-MCS example, and the sum of lognormals is Rackwitz's.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import integrate, special, stats


def normal(mean=0.0, sd=1.0):
    return {"normal": {"mean": mean, "sd": sd}}


def lognormal(mean, sd):
    return {"lognormal": {"mean": mean, "sd": sd}}


def uniform(low, high):
    return {"uniform": {"low": low, "high": high}}


def gumbel(mean, sd):
    scale = sd * math.sqrt(6) / math.pi
    return {"gumbel_r": {"loc": mean - np.euler_gamma * scale, "scale": scale}}


def _frozen(entry):
    ((kind, x),) = entry.items()
    if kind == "normal":
        return stats.norm(x["mean"], x["sd"])
    if kind == "uniform":
        return stats.uniform(x["low"], x["high"] - x["low"])
    if kind == "lognormal":
        ratio = 1 + (x["sd"] / x["mean"]) ** 2
        return stats.lognorm(math.sqrt(math.log(ratio)), scale=x["mean"] / math.sqrt(ratio))
    return getattr(stats, kind)(**x)


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    inputs: list[dict]
    """As in a study's [variation]."""
    g: Callable
    """Takes a number or an array for each input."""
    exact: Callable | None = None
    """The truth, where no Monte Carlo is needed."""
    set_aside: bool = False

    @cached_property
    def marginals(self):
        return [_frozen(entry) for entry in self.inputs]

    def values(self, scores):
        """From rows of standard normal scores."""
        tails = special.ndtr(-np.abs(scores))
        columns = zip(self.marginals, scores.T, tails.T, strict=True)
        return np.column_stack([np.where(z < 0, x.ppf(p), x.isf(p)) for x, z, p in columns])

    def truth(self):
        if self.exact:
            return float(self.exact())
        rng, failures, runs = np.random.default_rng(0), 0, 0
        while failures < 80_000:  # a standard error of 0.35% at most
            samples = (x.rvs(1_000_000, random_state=rng) for x in self.marginals)
            failures, runs = failures + int((self.g(*samples) < 0).sum()), runs + 1_000_000
        return failures / runs


def _four_branch(a, b):
    along, across = (a + b) / math.sqrt(2), a - b
    return np.minimum(3 + 0.1 * across**2 - np.abs(along), 7 / math.sqrt(2) - np.abs(across))


def _four_branch_truth():
    inner = integrate.quad(lambda v: stats.norm.pdf(v) * special.ndtr(-3 - 0.2 * v**2), -3.5, 3.5)
    return 2 * special.ndtr(-3.5) + 2 * inner[0]


def _oscillator(mass, first, second, strength, force, duration):
    stiffness = first + second
    swing = 2 * force / stiffness * np.sin(np.sqrt(stiffness / mass) * duration / 2)
    return 3 * strength - np.abs(swing)


def _rp14(strength, diameter, load, span, torque):
    return strength - 32 / (math.pi * diameter**3) * np.hypot(load * span / 4, torque)


def _rp28_truth():
    def failing(z):
        first = 78064 + 11710 * z
        return stats.norm.pdf(z) * special.ndtr(
            np.sign(first) * (146.14 / first - 0.0104) / 0.00156
        )

    return integrate.quad(failing, -10, 6, points=[-78064 / 11710, -5, -1], epsabs=0, limit=200)[0]


def _rp38(a, b, c, d, e, f, h):
    above = d**2 - 4 * e * f * h**2 + d * (f + 4 * e + 2 * f * h)
    return 155_900 - a * b**3 / (2 * c**3) * above / (d * e * (d + f + 2 * f * h))


_RACKWITZ_LIMIT = 50 + 3 * 0.2 * math.sqrt(50)


def _rackwitz_truth():
    """By convolution, on a grid that puts the limit between two of its points."""
    step = _RACKWITZ_LIMIT / 50_000.5
    masses = np.diff(_frozen(lognormal(1, 0.2)).cdf((np.arange(2**17 + 1) - 0.5) * step))
    return np.fft.irfft(np.fft.rfft(masses) ** 50)[50_001:].sum()


def _ishigami(a, b, c):
    return np.sin(a) * (1 + 0.1 * c**4) + 7 * np.sin(b) ** 2


def _ishigami_truth():
    alone, second = (1 + 0.1 * math.pi**4 / 5) ** 2 / 2, 49 / 8
    jointly = 0.01 * math.pi**8 * 8 / 225
    shares = np.array([alone, second, 0, alone + jointly, second, jointly])
    return shares / (alone + second + jointly)


def _borehole(radius, reach, upper, upper_head, lower, lower_head, length, conductivity):
    log_ratio = np.log(reach / radius)
    resistance = 1 + 2 * length * upper / (log_ratio * radius**2 * conductivity) + upper / lower
    return 2 * math.pi * upper * (upper_head - lower_head) / (log_ratio * resistance)


class SensitivityCase(Case):
    def truth(self):
        """The first-order indices, and then the total ones, by Jansen's formulas."""
        if self.exact:
            return self.exact().tolist()
        rng = np.random.default_rng(0)
        a, b = ([x.rvs(2_000_000, random_state=rng) for x in self.marginals] for _ in "ab")
        at_a, at_b = self.g(*a), self.g(*b)
        mixed = [self.g(*a[:i], b[i], *a[i + 1 :]) for i in range(len(a))]
        first = [np.mean((at_b - at_b.mean()) * (x - at_a)) / at_a.var() for x in mixed]
        return [*first, *(np.mean((x - at_a) ** 2) / 2 / at_a.var() for x in mixed)]


def _by_name(*cases):
    return {case.name: case for case in cases}


RELIABILITY = _by_name(
    Case("four-branch", [normal()] * 2, _four_branch, _four_branch_truth),
    Case(
        "oscillator",
        [normal(*x) for x in [(1, 0.05), (1, 0.1), (0.1, 0.01), (0.5, 0.05), (1, 0.2), (1, 0.2)]],
        _oscillator,
    ),
    Case(
        "rp14",
        [uniform(70, 80), normal(39, 0.1), gumbel(1500, 350), normal(400, 0.1), normal(25e4, 35e3)],
        _rp14,
    ),
    Case(
        "rp28",
        [normal(78064, 11710), normal(0.0104, 0.00156)],
        lambda a, b: a * b - 146.14,
        _rp28_truth,
    ),
    Case("rp107", [normal()] * 10, lambda *x: 5 * math.sqrt(10) - sum(x), lambda: special.ndtr(-5)),
    Case(
        "rackwitz", [lognormal(1, 0.2)] * 50, lambda *x: _RACKWITZ_LIMIT - sum(x), _rackwitz_truth
    ),
    Case(
        "rp38",
        [normal(mean, mean / 10) for mean in (350, 50.8, 3.81, 173, 9.38, 33.1, 0.036)],
        _rp38,
        set_aside=True,
    ),
    Case(
        "rp54",
        [{"expon": {"scale": 1}}] * 20,
        lambda *x: sum(x) - 8.951,
        lambda: stats.gamma(20).cdf(8.951),
        set_aside=True,
    ),
    Case(
        "rp111",
        [normal()] * 2,
        lambda a, b: 12.5 - np.abs(a * b),
        lambda: 2 / math.pi * integrate.quad(special.k0, 12.5, 60, epsabs=0)[0],
    ),
)

_REACH = math.exp(7.71 + 1.0056**2 / 2)
SENSITIVITY = _by_name(
    SensitivityCase("ishigami", [uniform(-math.pi, math.pi)] * 3, _ishigami, _ishigami_truth),
    SensitivityCase(
        "borehole",
        [
            normal(0.1, 0.0161812),
            lognormal(_REACH, _REACH * math.sqrt(math.expm1(1.0056**2))),
            *(uniform(*x) for x in [(63070, 115600), (990, 1110), (63.1, 116), (700, 820)]),
            *(uniform(*x) for x in [(1120, 1680), (9855, 12045)]),
        ],
        _borehole,
    ),
)
CASES = RELIABILITY | SENSITIVITY
