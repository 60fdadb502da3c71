"""The child process that imports the user's file and calls their function."""

import inspect
import math
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, source_from_cache, spec_from_loader
from pathlib import Path
from typing import Any

from simscout.adapters.processes.serving import CannotLoadError, Message, serve
from simscout.problem.flattening import as_numbers, by_field
from simscout.problem.seed_argument import seed_keyword

_LONGEST_LIST = 2_000_000


class _OpenedFiles:
    """Notes the files that this process reads and never writes, outside the runs' folders."""

    def __init__(self) -> None:
        self._read: set[str] = set()
        self._written: set[str] = set()
        sys.addaudithook(self._note)

    def take(self) -> list[str]:
        """The files read since the last call, outside the working directory. A .pyc maps to .py."""
        read, self._read = set(map(_source_of, self._read)), set()
        here = f"{Path.cwd()}{os.sep}"
        self._written = {path for path in self._written if not path.startswith(here)}
        return sorted(path for path in read - self._written if not path.startswith(here))

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | bytes | os.PathLike):
            with suppress(OSError):
                path = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100
                is_written = arguments[2] & (os.O_WRONLY | os.O_RDWR)
                (self._written if is_written else self._read).add(path)


def _source_of(path: str) -> str:
    with suppress(ValueError):
        return source_from_cache(path)
    return path


def load(file: str, name: str) -> Callable[[Any], Message]:
    path = Path(file)
    sys.path.insert(0, str(path.parent))
    opened = _OpenedFiles()
    try:
        function = getattr(_import(path), name)
    except (Exception, SystemExit) as error:
        raise CannotLoadError(
            f"{path.name} cannot be imported: {_describe(error, path)}. Mend it, and keep code "
            'that should not run on import under `if __name__ == "__main__":`.'
        ) from None
    arguments: Mapping[str, inspect.Parameter] = {}
    with suppress(ValueError, TypeError):
        arguments = inspect.signature(function).parameters
    spellings = {argument.lower(): argument for argument in arguments}
    seed_argument = arguments.get(spellings.get("seed", ""))

    def call(request: Mapping[str, Any]) -> Message:
        inputs = request["inputs"]
        spelt = {n if n in arguments else spellings.get(n.lower(), n): x for n, x in inputs.items()}
        if seed_argument and "seed" in request:
            spelt |= seed_keyword(seed_argument, request["seed"], request["replace"])
        os.environ["PWD"] = str(Path.cwd())
        try:
            return {"result": _to_json(function(**spelt)), "opened": opened.take()}
        except (Exception, SystemExit) as error:
            users_frames = error.__traceback__ and error.__traceback__.tb_next
            traceback.print_exception(error.with_traceback(users_frames))
            return {"failed": _describe(error, path)}

    return call


def _import(path: Path) -> object:
    loader = SourceFileLoader(path.stem, str(path))
    spec = spec_from_loader(path.stem, loader)
    if spec is None:
        raise ImportError(path)
    module = module_from_spec(spec)
    # Dataclasses and pickle look a module up by its name.
    sys.modules.setdefault(path.stem, module)
    loader.exec_module(module)
    return module


def _to_json(value: Any) -> Any:
    """`value` in JSON's types. Whatever is no metric, such as a matrix, becomes an empty list."""
    value = by_field(value)
    if hasattr(value, "items"):
        return {str(name): _to_json(inner) for name, inner in value.items()}
    if hasattr(value, "item") and getattr(value, "size", 1) == 1:
        with suppress(ValueError, RuntimeError):
            value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if math.prod(getattr(value, "shape", ())) <= _LONGEST_LIST and (listed := as_numbers(value)):
        return listed
    if not isinstance(value, complex):
        with suppress(TypeError, ValueError, RuntimeError):
            return float(value)
    return []


def _describe(error: BaseException, path: Path) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    text = " ".join(str(error).split())[:300]
    said = f"{type(error).__name__}: {text}" if text else type(error).__name__
    return f"{said} ({path.name}, line {lines[-1]})" if lines else said


if __name__ == "__main__":
    serve(load)
