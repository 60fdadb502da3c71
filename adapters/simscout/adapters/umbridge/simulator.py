"""`kind = "umbridge"`: a model that maps vectors to vectors, over HTTP."""

import json
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from simscout.adapters.adapter import Adapter, Settings, require_extra
from simscout.adapters.bench_tables import BenchStudy
from simscout.adapters.draft import Candidate, Draft
from simscout.adapters.inputs import SEED
from simscout.adapters.processes.hosts import HostProcessPool
from simscout.adapters.processes.serving import Message
from simscout.adapters.simulator import (
    HostFaultError,
    Measurement,
    RunFailedError,
    SimulatorBrokenError,
)
from simscout.adapters.values import look_up
from simscout.problem.errors import SpecError, choices
from simscout.problem.limits import MAX_PARAMETERS
from simscout.problem.tables import read_table
from simscout.problem.trial import Point, Value
from simscout.problem.wording import plural

_MAX_LISTED = 100
"""Of a longer output vector, only the elements that the study uses are metrics."""


class _Settings(Settings):
    url: str
    model: str
    inputs: list[str] | None = None
    config: dict[str, Any] = {}
    version: str = ""


class Umbridge(Adapter):
    def __init__(self, study: BenchStudy) -> None:
        settings = read_table(_Settings, study.simulator, "simulator")
        super().__init__(study, settings)
        self._model, self._config = settings.model, settings.config
        try:
            json.dumps(settings.config, allow_nan=False)
        except (TypeError, ValueError):
            raise SpecError("simulator.config: JSON has no dates, inf or nan. Use text.") from None
        self._outputs = self.output_names(settings.outputs, "out_1")
        self._config_keys = {key.lower(): key for key in settings.config}
        self._order = self._read_order(settings.inputs)
        self.inputs.refuse_unknown(
            [*self._order, *settings.config], "neither `inputs` nor `config` has", "They have"
        )
        self.inputs.refuse_missing(self._order, "simulator.inputs", "it lists")
        self.check_text_inputs()
        self.own_values = {
            key.lower(): x for key, x in settings.config.items() if isinstance(x, int | float | str)
        }
        # The address is left out, since each worker may have a server of its own.
        self.decisive |= {"inputs": [name.lower() for name in self._order]}
        self.decisive |= {key: getattr(settings, key) for key in ("model", "config", "version")}
        self._server = _Server(settings.url, study.folder)

    def simulate(
        self, inputs: Point, folder: Path, stop: threading.Event, seed: int
    ) -> Measurement:
        keys = self._config_keys
        config = dict(self._config)
        for name, value in inputs.items():
            if key := keys.get(name.lower()):
                config[key] = _boolean(value) if isinstance(config[key], bool) else value
        if seed and self.replaces_seeds and type(own := config.get(keys.get(SEED, ""))) is int:
            config[keys[SEED]] = (own + seed) % 2**31
        values = [_real(look_up(name, inputs)) for name in self._order]
        reply = self._server.ask(self._model, config, values, folder, self.timeout, stop)
        if "output" not in reply:
            needed = plural(sum(reply["input_sizes"]), "value")
            raise SimulatorBrokenError(
                f'simulator.inputs: "{self._model}" takes {needed}, '
                f"and the study gives {len(values)}. List one name for each."
            )
        vectors, sizes = reply["output"], reply["output_sizes"]
        try:
            vectors = [tuple(x if x is None else float(x) for x in vector) for vector in vectors]
        except (TypeError, ValueError):
            vectors = None
        if vectors is None or list(map(len, vectors)) != sizes:
            raise RunFailedError(f"the model gave no vectors of numbers of the sizes {sizes}")
        every: dict[str, Value | None] = {}
        for name, vector in zip(_vector_names(sizes), vectors, strict=True):
            every |= {name: vector} | {f"{name}_{i}": x for i, x in enumerate(vector, 1)}
        listed = self.metrics_wanted | {*_element_names(sizes)}
        metrics = {name: x for name, x in every.items() if name in listed}
        if sizes == [1] and not self._outputs:
            metrics = {name: x for name, x in metrics.items() if name in self.metrics_wanted}
            metrics[self.default_metric_name()] = vectors[0][0]
        elif len(sizes) == 1 and not self._outputs and len(self.study.own_signals) == 1:
            metrics |= dict.fromkeys(self.study.own_signals, vectors[0])
        for metric, name in self._outputs.items():
            if name.lower() not in every:
                known = choices(name, every, "It gives")
                raise SimulatorBrokenError(f'simulator.outputs.{metric}: no "{name}". {known}')
            if name.lower() not in self.metrics_wanted:
                metrics.pop(name.lower(), None)
            metrics[metric] = every[name.lower()]
        return Measurement(metrics)

    def objection(self, name: str, text: str) -> str | None:
        is_in_vector = name.lower() in map(str.lower, self._order)
        return "is no number. Text can only go into `config`." if is_in_vector else None

    def close(self) -> None:
        self._server.close()

    def _read_order(self, listed: list[str] | None) -> list[str]:
        """The inputs that fill the model's vectors. A vector's name stands for its elements."""
        if listed is None:
            names = [
                *(p.name for p in self.inputs.parameters),
                *self.inputs.formulas,
                *self.inputs.random,
            ]
            return [name for name in names if name.lower() not in self._config_keys]
        known, order = list(self.inputs.study_keys()), []
        for name in listed:
            is_scalar = name.lower() in map(str.lower, known)
            elements = [x for x in known if re.fullmatch(rf"(?i){re.escape(name)}_\d+", x)]
            elements.sort(key=lambda element: int(element.rpartition("_")[2]))
            order += elements if elements and not is_scalar else [name]
        return order


class _Queue:
    """This process's calls to one server, which does not tell when it starts on a call.

    A server that takes calls in order has at most one of each other thread ahead of a new one.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._passed: dict[threading.Event, set[int]] = {}
        """For each open call, the threads that have ended one since it began."""

    @contextmanager
    def entered(self) -> Iterator[threading.Event]:
        """Its event is set whenever a call ends that may have been ahead of this one."""
        own, thread = threading.Event(), threading.get_ident()
        with self._lock:
            self._passed[own] = set()
        try:
            yield own
        finally:
            with self._lock:
                del self._passed[own]
                for has_moved, threads in self._passed.items():
                    if thread not in threads:
                        threads.add(thread)
                        has_moved.set()


_queues: dict[str, _Queue] = {}
"""By address, since benches and fidelities share a server."""


class _Server:
    def __init__(self, url: str, folder: Path) -> None:
        if not re.fullmatch(r"(?i)https?://[^\s/?#]+[^\s?#]*", url):
            raise SpecError('simulator.url: expected an address such as "http://localhost:4242".')
        require_extra("umbridge", "umbridge")
        self._url = url.rstrip("/")
        # Messages are stored with the trials, so they must not hold a password.
        self._name = "the server at " + re.sub(r"//.*@", "//", self._url)
        self._hosts = HostProcessPool(self._name, "simscout.adapters.umbridge.host", [], folder)

    def ask(
        self,
        model: str,
        config: dict[str, Any],
        values: list[float] | None,
        folder: Path,
        timeout: float | None,
        stop: threading.Event,
    ) -> Message:
        """The model's name and sizes, and its output if `values` fill its inputs."""
        request = {"url": self._url, "model": model, "config": config, "values": values}
        with _queues.setdefault(self._url, _Queue()).entered() as has_moved:
            reply, _ = self._hosts.call(request, folder, timeout, stop, restart=has_moved)
        if "models" in reply:
            cause = f'has no model "{model}"' if model else "has several models. Give --model"
            known = choices(model, reply["models"], "It has")
            raise SimulatorBrokenError(f"{self._name} {cause}. {known}")
        errors = {"broken": SimulatorBrokenError, "lost": HostFaultError, "failed": RunFailedError}
        for key in errors.keys() & reply.keys():
            raise errors[key](f"{self._name} {reply[key]}.")
        return reply

    def close(self) -> None:
        self._hosts.close()


def _real(value: Value | None) -> float:
    assert isinstance(value, int | float)
    return float(value)


def _boolean(value: Value) -> Value:
    """Categories are text, and a model in Python would take "false" for true."""
    words = {"false": False, "0": False, "0.0": False, "true": True, "1": True, "1.0": True}
    return words.get(str(value).lower(), value)


def _vector_names(sizes: list[int], stem: str = "out") -> list[str]:
    return [stem + str(number) * (len(sizes) > 1) for number in range(1, len(sizes) + 1)]


def _element_names(sizes: list[int], stem: str = "out", most: int = _MAX_LISTED) -> list[str]:
    pairs = zip(_vector_names(sizes, stem), sizes, strict=True)
    return [f"{name}_{i + 1}" for name, size in pairs if size <= most for i in range(size)]


def draft_server(url: str, model: str, timeout: float) -> Draft:
    """The protocol tells only how many inputs and outputs there are."""
    with closing(_Server(url, Path.cwd())) as server, tempfile.TemporaryDirectory() as folder:
        try:
            reply = server.ask(model, {}, None, Path(folder), timeout, threading.Event())
        except RunFailedError as error:
            raise SimulatorBrokenError(f"the server {error.reason}.") from None
    if not 0 < (count := sum(reply["input_sizes"])) <= MAX_PARAMETERS:
        raise SpecError(f"the model takes {count:,} values, and a study 1 to {MAX_PARAMETERS:,}.")
    names, sizes = _element_names(reply["input_sizes"], "x", count), reply["output_sizes"]
    metrics = (
        ["value"] if sizes == [1] else _element_names(sizes) or [f"{_vector_names(sizes)[0]}_1"]
    )
    settings = {"kind": "umbridge", "url": url, "model": reply["model"], "inputs": names}
    return Draft([Candidate(name, None) for name in names], {}, tuple(metrics), settings)
