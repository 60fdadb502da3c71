"""`kind = "python"`: a function in a file, called in a child process that can be killed."""

import ast
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from simscout.adapters.adapter import Adapter, Settings
from simscout.adapters.bench_tables import BenchStudy
from simscout.adapters.processes.hosts import HostProcessPool
from simscout.adapters.python.imports import local_imports
from simscout.adapters.simulator import Measurement, RunFailedError
from simscout.adapters.values import look_up
from simscout.problem.errors import SpecError, choices
from simscout.problem.flattening import flatten
from simscout.problem.tables import read_table
from simscout.problem.trial import Point


class _Settings(Settings):
    file: str
    function: str


class Function(Adapter):
    def __init__(self, study: BenchStudy) -> None:
        settings = read_table(_Settings, study.simulator, "simulator")
        super().__init__(study, settings)
        self._outputs = self.output_names(settings.outputs, "gain")
        self._name = self.decisive["function"] = settings.function
        path = self.files.add(settings.file, "simulator.file")
        self._relations = study.problem.relations
        if definition := _find_definition(path, settings.function):
            self._check_arguments(definition.args)
        for module in local_imports(path):
            self.files.add(module, "simulator.file")
        self._opened: deque[str] = deque(maxlen=100_000)
        self._hosts = HostProcessPool(
            path.name, "simscout.adapters.python.host", [str(path), self._name], study.folder
        )

    def simulate(
        self, inputs: Point, folder: Path, stop: threading.Event, seed: int
    ) -> Measurement:
        offer = {} if self.inputs.has_own_seed else {"seed": seed, "replace": self.replaces_seeds}
        request = {"inputs": self._relations.with_lists(inputs), **offer}
        reply, output = self._hosts.call(request, folder, self.timeout, stop)
        if "failed" in reply:
            raise RunFailedError(reply["failed"], output.log)
        self._opened.extend(reply["opened"])
        result = reply["result"]
        named = result if isinstance(result, dict) else {self.default_metric_name(): result}
        metrics = flatten(named, skip_others=True)
        # Only a fit can use a list with no name. Otherwise it is a slip, as `return gain, power`.
        is_unused_list = isinstance(result, list) and len(result) > 1 and not self.study.own_signals
        if result is None or not metrics or is_unused_list:
            raise RunFailedError(
                f"{self._name}() returned {str(result)[:60]}. Return a number, or a dict of "
                'metrics such as {"gain": 12.5}.',
                output.log,
            )
        unknown = [name for name in self._outputs.values() if look_up(name, metrics) is None]
        reason = "; ".join(f'{self._name}() returned no "{name}"' for name in unknown)
        metrics |= {metric: look_up(name, metrics) for metric, name in self._outputs.items()}
        return Measurement(metrics, reason, output.log)

    def take_opened_files(self) -> Sequence[str]:
        return [self._opened.popleft() for _ in range(len(self._opened))]

    def close(self) -> None:
        self._hosts.close()

    def _check_arguments(self, arguments: ast.arguments) -> None:
        positional = [argument.arg for argument in (*arguments.posonlyargs, *arguments.args)]
        unset: list[ast.expr | None] = [None] * (len(positional) - len(arguments.defaults))
        defaults = dict(zip(positional, unset + arguments.defaults, strict=True))
        defaults |= zip((a.arg for a in arguments.kwonlyargs), arguments.kw_defaults, strict=True)
        # A vector is one argument, a list, unless the function names its elements.
        folded = {name.lower(): name for name in defaults}
        vectors = self._relations.vectors.items()
        lists = {
            name: own for name, own in vectors if folded.keys().isdisjoint(map(str.lower, own))
        }
        self._relations = replace(self._relations, vectors=lists)
        for name, elements in lists.items():
            if name.lower() in folded:
                default = defaults.pop(folded[name.lower()])
                listed = default.elts if isinstance(default, ast.List | ast.Tuple) else []
                defaults |= dict.fromkeys(elements, default) | dict(
                    zip(elements, listed, strict=False)
                )
        if not arguments.kwarg:
            cause = f"{self._name}() has no argument"
            self.inputs.refuse_unknown(defaults, cause, "It takes")
        required = [name for name, default in defaults.items() if default is None]
        required = self.inputs.without_run_seed(required)
        self.inputs.refuse_missing(required, "simulator.function", f"{self._name}() needs")
        for name, default in defaults.items():
            with suppress(ValueError, TypeError):
                if default and isinstance(value := ast.literal_eval(default), int | float | str):
                    self.own_values[name.lower()] = value


def _find_definition(path: Path, name: str) -> ast.FunctionDef | None:
    """The function's `def`, or None if it is decorated, imported, assigned or defined twice."""
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError) as error:
        raise SpecError(
            f"simulator.file: {path.name} is not valid Python: {error}. Mend it."
        ) from None
    definitions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    named = [node for node in definitions if node.name == name]
    bound = {
        node.id if isinstance(node, ast.Name) else node.asname or node.name
        for node in ast.walk(tree)
        if isinstance(node, ast.alias)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    }
    if bound & {name, "*"}:
        return None
    if not named:
        known = [node.name for node in definitions if node in tree.body]
        raise SpecError(
            f'simulator.function: {path.name} defines no "{name}". '
            f"{choices(name, known, 'Its functions are')}"
        )
    return named[0] if len(named) == 1 and not named[0].decorator_list else None
