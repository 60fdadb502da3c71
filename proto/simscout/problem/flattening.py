"""Named values as programs give them, nested or in NumPy's types, made flat and plain."""

import dataclasses
import math
import numbers
from collections.abc import Mapping
from typing import Any

from simscout.problem.trial import Numbers, Value


def flatten(
    values: Mapping[str, Any],
    prefix: str = "",
    *,
    skip_others: bool = False,
    skipped: dict[str, Any] | None = None,
) -> dict[str, Value | None]:
    """Those of an inner table are named `outer.inner`, and an array of one value is that value.

    A longer list or array of real numbers becomes a tuple.
    Anything else is a TypeError, unless `skip_others`: a simulator may print more than metrics.
    What is skipped is added to `skipped`.
    """
    if not isinstance(values, Mapping):
        raise TypeError(f'Tell metrics by name, as in {{"gain": 20.1}}, not {values!r}.')
    found: dict[str, Value | None] = {}
    for own, given in values.items():
        name, value = f"{prefix}{own}", given if type(given) is float else _unwrapped(given)
        if value is None or type(value) in (float, bool):
            found[name] = value
        elif isinstance(value, str):
            found[name] = str(value)
        elif isinstance(value, numbers.Real):
            found[name] = _number(value)
        elif listed := as_numbers(value):
            found[name] = listed
        elif isinstance(inner := by_field(value), Mapping):
            found |= flatten(inner, f"{name}.", skip_others=skip_others, skipped=skipped)
        elif not skip_others:
            raise TypeError(
                f'The metric "{name}" is of type {type(value).__name__}. '
                "Tell a real number, a flat list of them, text, a boolean or None."
            )
        elif skipped is not None:
            skipped[name] = given
    return found


def by_field(value: Any) -> Any:
    """A dataclass or a named tuple as a dict, and anything else as it is."""
    if isinstance(value, type):
        return value
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value._asdict() if hasattr(value, "_asdict") else value


def category_name(choice: object) -> str:
    """The category that stands for an object, as "sin" for `math.sin` and "True" for `True`."""
    return str(getattr(choice, "__name__", choice))


def as_numbers(given: Any) -> Numbers | None:
    """None unless it is a flat list or array of real numbers. What is not finite becomes a gap."""
    entries = given.tolist() if hasattr(given, "tolist") else given
    if not isinstance(entries, list | tuple):
        return None
    kinds = set(map(type, entries)) - {type(None)}
    if bool in kinds or not all(issubclass(kind, numbers.Real) for kind in kinds):
        return None
    try:
        return tuple([float(x) if x is not None and math.isfinite(x) else None for x in entries])
    except OverflowError:
        return None


def _unwrapped(value: Any) -> Any:
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    return value.item() if hasattr(value, "item") and math.prod(value.shape) == 1 else value


def _number(value: Any) -> int | float | None:
    """A whole number travels in 64 bits, and what no float can hold counts as infinite."""
    try:
        return int(value) if isinstance(value, int) and abs(value) < 2**63 else float(value)
    except OverflowError:
        return None


def with_elements(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """With t_1 to t_n in place of the list that Python programs get for a vector."""
    flat: dict[str, Any] = {}
    for name, value in parameters.items():
        if isinstance(value, list):
            flat |= {f"{name}_{place}": x for place, x in enumerate(value, 1)}
        else:
            flat[name] = value
    return flat
