"""What the expression language's operators and functions compute.

None is a missing value. It spreads through arithmetic and comparisons, and logic treats it as
unknown: `true or missing` is true, and `not missing` is missing. Text where a number or a truth
value belongs is missing too, so that `converged = no` never passes for true.
"""

import functools
import itertools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from simscout.problem.parts import figure_of
from simscout.problem.trial import Value

MEAN, PROBABILITY, QUANTILE, SOBOL = "mean", "probability", "quantile", "sobol"
STATISTICS = {MEAN: 1, PROBABILITY: 1, QUANTILE: 2, SOBOL: 1, "std": 1}
"""Functions of all samples of a design, each with its number of arguments."""
SUM = "sum"
SNAPPED = "snapped"
"""Of the sides of an equality and a tolerance: the right side if they agree, else the left."""
SUM_OF_SQUARES = "sum of squares"
"""It takes three lists for each curve: the simulated values, the measured ones, and any sigmas."""
_OF_ONE_NUMBER = (
    "sqrt exp log10 log2 sin cos tan asin acos atan sinh cosh tanh floor ceil degrees radians erf"
)
FUNCTIONS: dict[str, tuple[Callable[..., Any], int, int]] = {
    # name: (function, fewest arguments, most arguments)
    **{name: (getattr(math, name), 1, 1) for name in _OF_ONE_NUMBER.split()},
    "abs": (abs, 1, 1),
    "atan2": (math.atan2, 2, 2),
    "db": (lambda ratio: 20 * math.log10(abs(ratio)), 1, 1),
    "hypot": (math.hypot, 1, 1000),
    "ln": (math.log, 1, 1),
    "log": (math.log, 1, 2),
    "max": (max, 2, 1000),
    MEAN: (float, 1, 1),  # of one run; the server takes it over a design's replicates
    "min": (lambda *numbers: min(numbers), 2, 1000),
    "pow": (math.pow, 2, 2),
    "round": (lambda x, places=0: round(x, int(places)), 1, 2),
    "sign": (lambda x: (x > 0) - (x < 0), 1, 1),
    # From left to right, as a chain of + is. Python's own sum depends on its version.
    SUM: (lambda *terms: functools.reduce(operator.add, terms), 2, 1000),
}

_ON_NUMBERS: dict[str, Callable[..., Any]] = {
    **{name: function for name, (function, _, _) in FUNCTIONS.items()},
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": math.pow,
    "negative": operator.neg,
    "positive": operator.pos,
    "not": operator.not_,
    "<": lambda a, b: difference(a, b) < 0,
    "<=": lambda a, b: difference(a, b) <= 0,
    ">": lambda a, b: difference(a, b) > 0,
    ">=": lambda a, b: difference(a, b) >= 0,
    "==": lambda a, b: difference(a, b) == 0,
    "!=": lambda a, b: difference(a, b) != 0,
    "relative difference": lambda a, b: difference(a, b) / (max(abs(a), abs(b)) or 1),
    SNAPPED: lambda a, b, tolerance: b if agree(a, b, tolerance) else a,
}


def agree(a: Any, b: Any, tolerance: Any) -> Any:
    """Whether the sides of an equality on parameters count as equal. They may be arrays."""
    are_whole = (a % 1 == 0) & (b % 1 == 0)
    return abs(a - b) <= (tolerance + 1e-11 * abs(b)) * (1 - are_whole)


def difference(a: float, b: float) -> float:
    """`a - b`, or 0 if only rounding parts them: 80u / 0.2u is 400.00000000000006."""
    return 0.0 if math.isclose(a, b, rel_tol=4e-15) else a - b


def _sum_of_squares(arguments: Sequence[Any]) -> float | None:
    total = 0.0
    for curve, values, sigma in zip(*(arguments[start::3] for start in range(3)), strict=True):
        if not isinstance(curve, tuple) or len(curve) != len(values):
            return None
        rows = zip(curve, values, sigma or itertools.repeat(1), strict=False)
        try:
            total += (
                math.hypot(*[(y - value) / s for y, value, s in rows if value is not None]) ** 2
            )
        except (TypeError, OverflowError):  # as for a gap in the curve
            return None
    return total if math.isfinite(total) else None


def apply(operation: str, arguments: Sequence[Value | None]) -> Value | None:
    """The result, or None if it is unknown or not a finite number."""
    if operation in ("==", "!=") and all(isinstance(x, str) for x in arguments):
        return (arguments[0] == arguments[1]) == (operation == "==")
    if operation == SUM_OF_SQUARES:
        return _sum_of_squares(arguments)
    if operation == "network figure":
        try:
            return figure_of(*map(str, arguments))
        except ValueError:  # the trial is from before the parameter was a network
            return None
    if operation == "bit":
        bits, place = arguments
        bit = bits[place : place + 1] if isinstance(bits, str) and isinstance(place, int) else ""
        return {"0": 0, "1": 1}.get(bit)
    if operation == "if":
        condition, then, otherwise = arguments
        return (then if condition else otherwise) if isinstance(condition, int | float) else None
    known = [float(x) for x in arguments if isinstance(x, int | float)]
    complete = len(known) == len(arguments)
    match operation:
        case "and":
            return all(known) and (complete or None)
        case "or":
            return any(known) or (False if complete else None)
        case "largest known":
            return max(known, default=None)
    try:
        result: float = _ON_NUMBERS[operation](*known) if complete else math.nan
    except (ArithmeticError, ValueError):
        return None
    return result if math.isfinite(result) else None
