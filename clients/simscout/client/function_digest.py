"""A digest of a Python function, so that a stored study notices when it has become another."""

import dis
import functools
import hashlib
import inspect
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType

_PLAIN = bool, int, float, complex, str, bytes, type(None)


def function_digest(function: object) -> str:
    """It covers the code, its defaults, and the constants and same-module functions that it names.

    Lists, dicts and other objects are left out, since they are often logs or caches.
    """
    return hashlib.sha256(repr(list(_parts(function, set()))).encode()).hexdigest()[:16]


def _parts(value: object, seen: set[int]) -> Iterator[object]:
    if isinstance(value, _PLAIN):
        yield value
    elif isinstance(value, tuple):
        yield [list(_parts(item, seen)) for item in value]
    elif isinstance(value, frozenset):  # the constant of `x in {1, 2}`, whose order varies
        yield sorted(map(repr, value))
    elif isinstance(value, functools.partial):
        yield from _parts((value.func, value.args, tuple(value.keywords.items())), seen)
    elif isinstance(value, CodeType):
        yield [(x.opname, *_parts(x.argval, seen)) for x in dis.get_instructions(value)]
    elif callable(value) and id(value) not in seen:
        seen.add(id(value))
        inner = inspect.unwrap(getattr(value, "__func__", value))
        inner = inner if inspect.isroutine(inner) else type(inner).__call__
        if isinstance(inner, FunctionType):
            defaults = inner.__defaults__, tuple((inner.__kwdefaults__ or {}).items())
            yield from _parts((inner.__code__, defaults, tuple(_named_by(inner))), seen)
        else:
            yield getattr(value, "__qualname__", type(value).__qualname__)


def _named_by(function: FunctionType) -> Iterator[object]:
    """The outer values that it reads and never assigns, as it would a count of its calls."""
    outer = dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            outer[name] = cell.cell_contents
    steps = list(_instructions(function.__code__))
    assigned = {x.argval for x in steps if x.opname in ("STORE_GLOBAL", "STORE_DEREF")}
    read = (x.argval for x in steps if x.opname in ("LOAD_GLOBAL", "LOAD_DEREF"))
    for value in (outer.get(name) for name in dict.fromkeys(read) if name not in assigned):
        if not callable(value) or getattr(value, "__module__", None) == function.__module__:
            yield value


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    for instruction in dis.get_instructions(code):
        yield instruction
        if isinstance(instruction.argval, CodeType):
            yield from _instructions(instruction.argval)
