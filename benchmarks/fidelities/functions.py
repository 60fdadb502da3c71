"""Standard multi-fidelity test functions. Each has a fine form and its usual coarse form."""

import math

import numpy as np

from simscout.problem.trial import Metrics, Point


def _currin(x1: float, x2: float) -> float:
    decay = 1 - math.exp(-1 / (2 * x2)) if x2 > 0 else 1.0
    above = 2300 * x1**3 + 1900 * x1**2 + 2092 * x1 + 60
    return decay * above / (100 * x1**3 + 500 * x1**2 + 4 * x1 + 20)


def currin(point: Point, is_fine: bool) -> Metrics:
    """The coarse form is the mean of four neighbouring values."""
    x1, x2 = point.values()
    if is_fine:
        return {"f": _currin(x1, x2)}
    steps = -0.05, 0.05
    return {"f": sum(_currin(x1 + a, max(0, x2 + b)) for a in steps for b in steps) / 4}


def park(point: Point, is_fine: bool) -> Metrics:
    x1, x2, x3, x4 = point.values()
    f = (math.sqrt(x1**2 + (x2 + x3**2) * x4) - x1) / 2
    f += (x1 + 3 * x4) * math.exp(1 + math.sin(x3))
    return {"f": f if is_fine else (1 + math.sin(x1) / 10) * f - 2 * x1 + x2**2 + x3**2 + 0.5}


def borehole(point: Point, is_fine: bool) -> Metrics:
    rw, r, tu, hu, tl, hl, length, kw = point.values()
    factor, offset = (2 * math.pi, 1) if is_fine else (5, 1.5)
    log = math.log(r / rw)
    resistance = log * (offset + 2 * length * tu / (log * rw**2 * kw) + tu / tl)
    return {"flow": factor * tu * (hu - hl) / resistance}


_HARTMANN_WIDTHS = np.array(
    [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
)
_HARTMANN_CENTRES = 1e-4 * np.array(
    [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
)


_HARTMANN3_WIDTHS = np.array([[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]])
_HARTMANN3_CENTRES = 1e-4 * np.array(
    [[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]]
)


def hartmann3(point: Point, is_fine: bool) -> Metrics:
    return _hartmann(point, is_fine, _HARTMANN3_WIDTHS, _HARTMANN3_CENTRES)


def hartmann6(point: Point, is_fine: bool) -> Metrics:
    return _hartmann(point, is_fine, _HARTMANN_WIDTHS, _HARTMANN_CENTRES)


def _hartmann(point: Point, is_fine: bool, widths: np.ndarray, centres: np.ndarray) -> Metrics:
    """The coarse form has other depths: those of the lowest of the usual four fidelities."""
    depths = [1, 1.2, 3, 3.2] if is_fine else [1.03, 1.17, 2.7, 3.5]
    exponents = -(widths * (list(point.values()) - centres) ** 2).sum(axis=1)
    return {"f": -float(np.exp(exponents) @ depths)}
