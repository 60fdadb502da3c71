"""Arithmetic expressions, evaluated over whole arrays so that a posterior can be propagated."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from simscout.problem.goals.expression import Call, Constant, Expression, Name
from simscout.problem.goals.statistics import Derived
from simscout.server.models.cube import Floats


def _variadic(ufunc: np.ufunc) -> Callable[..., Any]:
    return lambda first, *rest: functools.reduce(ufunc, rest, first)


def _erf(x: Floats) -> Any:
    from scipy.special import erf  # the server's own process checks rules, and starts without SciPy

    return erf(x)


_AS_IN_NUMPY = (
    "abs acos asin atan atan2 cos cosh degrees exp log10 log2 negative positive pow radians sin "
    "sinh sqrt tan tanh"
)
ARITHMETIC: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in _AS_IN_NUMPY.split()},
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
    "db": lambda ratio: 20 * np.log10(np.abs(ratio)),
    "erf": _erf,
    "hypot": lambda *sides: functools.reduce(np.hypot, sides, 0.0),
    "ln": np.log,
    "log": lambda x, base=np.e: np.log(x) / np.log(base),
    "max": _variadic(np.maximum),
    "mean": np.asarray,  # models predict means
    "min": _variadic(np.minimum),
    "sum": _variadic(np.add),
    # `goals.operations` divides by max(|a|, |b|). The hypotenuse gives the same sign, smoothly.
    "relative difference": lambda a, b: (a - b) / np.maximum(np.hypot(a, b), 1e-300),
}


def compute(
    expression: Expression,
    values: dict[str, Floats],
    derived: Derived,
    operations: Mapping[str, Callable[..., Any]] = ARITHMETIC,
) -> Floats:
    """NaN stands for a missing value. `values` gains the derived metrics that were needed."""
    match expression:
        case Name(name):
            if name not in values:
                values[name] = compute(derived[name], values, derived, operations)
            return values[name]
        case Call(operation, arguments):
            parts = [compute(argument, values, derived, operations) for argument in arguments]
            return np.asarray(operations[operation](*parts))
        case Constant(value):
            return np.asarray(value, dtype=float)


def inputs_of(expression: Expression, derived: Derived) -> set[str] | None:
    """The parameters and measured metrics behind it, or None if it has steps, logic or text."""
    inputs, seen, waiting = set(), set(), [expression]
    while waiting:
        match waiting.pop():
            case Name(name) if name not in derived:
                inputs.add(name)
            case Name(name) if name not in seen:
                seen.add(name)
                waiting.append(derived[name])
            case Call(operation, arguments) if operation in ARITHMETIC:
                waiting += arguments
            case Call() | Constant(str()):
                return None
    return inputs
