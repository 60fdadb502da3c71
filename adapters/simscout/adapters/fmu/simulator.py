"""`kind = "fmu"`: FMI 2 or 3, for co-simulation or model exchange."""

import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from simscout.adapters.adapter import Adapter, Settings, read_output_names
from simscout.adapters.bench_tables import BenchStudy
from simscout.adapters.fmu.model import Model, Variable, signal_of
from simscout.adapters.inputs import UnusedInputError
from simscout.adapters.processes.hosts import HostProcessPool
from simscout.adapters.simulator import (
    Measurement,
    RunFailedError,
    SimulatorBrokenError,
    TableError,
)
from simscout.adapters.waveforms.declared import Measures
from simscout.adapters.waveforms.plot import Plot, Signal
from simscout.problem.errors import SpecError, choices
from simscout.problem.space.parameters import Choice, Continuous, Stepped
from simscout.problem.tables import read_number, read_table
from simscout.problem.trial import Point, Value

_MAX_STEPS, _DEFAULT_STEPS = 1_000_000, 1000
_TIME = Signal(("time",), unit="s")


class _Settings(Settings):
    file: str
    start_time: Any = None
    stop_time: Any = None
    interval: Any = None
    tolerance: Annotated[float, msgspec.Meta(gt=0, lt=1)] | None = None
    interface: Literal["co-simulation", "model-exchange"] | None = None
    may_terminate: bool = False
    variables: dict[str, str] = {}


class Fmu(Adapter):
    def __init__(self, study: BenchStudy) -> None:
        settings = read_table(_Settings, study.simulator, "simulator")
        super().__init__(study, settings)
        path = self.files.add(settings.file, "simulator.file")
        self._name, self._model = path.name, Model(path)
        self._experiment = self.decisive["experiment"] = _read_experiment(settings, self._model)
        self.decisive["variables"] = settings.variables
        self._inputs = self._bind_inputs({n.lower(): x for n, x in settings.variables.items()})
        self._check_ranges()
        self.check_text_inputs()
        self._measures = Measures(settings.outputs, self.files, study)
        self.results = self._measures.files
        self._finals = self._final_values(read_output_names(self._measures.others, "body.v"))
        self._waveforms = self._measured_variables()
        if (platform := self._model.platform) not in self._model.platforms:
            advice = f"Export it for {platform}"
            advice += f", or run `fmpy compile {path.name}`" * ("c-code" in self._model.platforms)
            raise SimulatorBrokenError(f"{path.name} has no binary for {platform}. {advice}.")
        self._hosts = HostProcessPool(
            path.name, "simscout.adapters.fmu.host", [str(path)], study.folder
        )

    def simulate(
        self, inputs: Point, folder: Path, stop: threading.Event, seed: int
    ) -> Measurement:
        recorded = [*self._finals.values(), *self._waveforms]
        request = self._experiment | {
            "start_values": self._start_values(inputs, seed),
            "recorded": list({x.name: (x.name, x.array, x.index) for x in recorded}.values()),
            "waveforms": [x.name for x in self._waveforms],
        }
        reply, output = self._hosts.call(request, folder, self.timeout, stop)
        if "broken" in reply:
            raise SimulatorBrokenError(f"{self._name} cannot be loaded: {reply['broken']}")
        if "failed" in reply:
            errors = [x for x in output.log.splitlines() if x.startswith(("[ERROR", "[FATAL"))]
            raise RunFailedError(" ".join([reply["failed"], *errors[:1]])[:500], output.log)
        finals = reply["finals"]
        metrics = {metric: finals[x.name] for metric, x in self._finals.items()}
        if self._experiment["may_terminate"] and "time" not in self._inputs:
            metrics.setdefault("time", finals["time"])
        units = {metric: x.unit for metric, x in self._finals.items() if x.unit}
        signals = [_TIME, *map(signal_of, self._waveforms)]
        signals = [replace(x, values=reply["waveforms"][x.names[0]]) for x in signals]
        plot = Plot(signals, length=len(signals[0].values))
        measured = Measurement(metrics, log=output.log, units=units)
        return self._measures.add_to(measured, folder, lambda _: [plot])

    def objection(self, name: str, text: str) -> str | None:
        try:
            self._inputs[name.lower()].accept(text)
        except ValueError as error:
            return f"does not fit: {error}"
        return None

    def close(self) -> None:
        self._hosts.close()

    def _start_values(self, inputs: Point, seed: int) -> dict[str, Any]:
        values: list[tuple[Variable, Value]] = []
        for x in self._model.variables if seed and self.replaces_seeds else ():
            if x.is_seed and isinstance(x.start, int):
                low = int(max(x.low, 0))
                values.append((x, low + (x.start + seed) % (int(min(x.high, 2**31 - 1)) - low + 1)))
        for name, value in inputs.items():
            variable = self._inputs[name.lower()]
            try:
                values.append((variable, variable.accept(value)))
            except ValueError as error:
                raise RunFailedError(f"{name}: {error}") from None
        starts: dict[str, Any] = {}
        for x, value in values:
            if x.index is None:
                starts[x.name] = value
                continue
            if x.array not in starts:
                starts[x.array] = [y.start for y in self._model.variables if y.array == x.array]
            starts[x.array][x.index] = value
        return starts

    def _find(self, name: str, key: str) -> Variable | None:
        found = self._model.named(name)
        if len(found) > 1:
            raise SpecError(
                f'{key}: "{name}" fits {" and ".join(x.name for x in found)} in {self._name}. '
                "Spell one exactly, here or in simulator.variables."
            )
        return next(iter(found), None)

    def _bind_inputs(self, renamed: dict[str, str]) -> dict[str, Variable]:
        """The variable of each input, by its name in lower case."""
        bound: dict[str, Variable] = {}
        refusals = {}
        for name, key in self.inputs.study_keys().items():
            own = renamed.get(name.lower(), name)
            if not (variable := self._find(own, key)):
                known = [x.alias for x in self._model.variables if x.is_settable]
                refusals[name] = (
                    f'{key}: {self._name} has no "{own}". {choices(own, known, "It has")}'
                )
            elif not variable.is_settable:
                raise SpecError(
                    f"{key}: {self._name} computes or fixes {variable.name}, so it cannot be set. "
                    "Vary what it comes from, or export it as a parameter."
                )
            elif bound.get(name.lower()) != variable and variable in bound.values():
                raise SpecError(f"{key}: another input sets {variable.name} too. Remove one.")
            else:
                bound[name.lower()] = variable
                self.own_values[name.lower()] = variable.start
        if refusals:
            raise UnusedInputError(refusals)
        return bound

    def _check_ranges(self) -> None:
        for name, value in self._sample_values():
            try:
                self._inputs[name.lower()].accept(value)
            except ValueError as error:
                raise SpecError(f"{self.inputs.study_keys()[name]}: {error} Change it.") from None

    def _sample_values(self) -> Iterator[tuple[str, Value]]:
        """Values that show whether all of a parameter's fit its variable, and the constants."""
        yield from self.inputs.constants.items()
        for p in self.inputs.parameters:
            if isinstance(p, Choice):
                yield from ((p.name, level) for level in p.levels)
            elif isinstance(p, Continuous | Stepped):
                inner = (
                    min(p.low + p.step, p.high) if isinstance(p, Stepped) else p.from_unit(0.371)
                )
                yield from ((p.name, x) for x in (p.low, inner, p.from_unit(1)))

    def _final_values(self, outputs: dict[str, str]) -> dict[str, Variable]:
        """The variable of each metric: the FMU's outputs, and any other that the study names."""
        model, readable = self._model, {x.name for x in self._model.readable}
        finals = {
            x.alias.lower(): (x.alias, x) for x in model.outputs if model.named(x.alias) == [x]
        }
        for name in self.metrics_used() - {*self._measures.declared, *outputs}:
            if (variable := self._find(name, "simulator.outputs")) and variable.name in readable:
                finals[name.lower()] = name, variable
        finals = {name: pair for name, pair in finals.items() if name not in self._inputs}
        for metric, name in outputs.items():
            key = f"simulator.outputs.{metric}"
            if not (variable := self._find(name, key)) or variable.name not in readable:
                known = choices(name, readable, "It has")
                raise SpecError(f'{key}: {self._name} has no number "{name}". {known}')
            finals[metric.lower()] = metric, variable
        return dict(finals.values())

    def _measured_variables(self) -> list[Variable]:
        """Those that the measurements name, alone or in an expression."""
        readable = self._model.readable
        every = Plot([_TIME, *map(signal_of, readable)], length=0)
        for metric, measure in (self._measures.declared | self._measures.fitted).items():
            for name in measure.columns if measure.written.file is None else ():
                try:
                    if isinstance(name, int):
                        raise TableError("an FMU's variables have no order. Give a name")
                    every.signal(name)
                except TableError as error:
                    cause = str(error).replace("the table has no column", f"{self._name} has no")
                    table = "fit" if metric in self._measures.fitted else "simulator.outputs"
                    raise SpecError(f"{table}.{metric}: {cause}") from None
        return [
            readable[i - 1] for i in sorted(every.columns_for(self._measures.signals(None))) if i
        ]


def _read_experiment(settings: _Settings, model: Model) -> dict[str, Any]:
    start, stop, interval = (
        None
        if (given := getattr(settings, key)) is None
        else read_number(given, f"simulator.{key}")
        for key in ("start_time", "stop_time", "interval")
    )
    start = model.start_time if start is None else start
    if (stop := model.stop_time if stop is None else stop) is None:
        raise SpecError("simulator.stop_time: the FMU names none. Say when to stop, in seconds.")
    if stop <= start:
        raise SpecError(f"simulator.stop_time: it must be later than the start, {start:g} s.")
    if interval is None:
        # A step longer than the FMU's own could miss its peaks, and some FMUs integrate by it.
        interval = (stop - start) / _DEFAULT_STEPS
        if model.step and 0 < model.step <= stop - start:
            interval = model.step
        if stop - start > _MAX_STEPS * interval:
            raise SpecError(
                f"simulator.interval: the FMU's own step of {interval:g} s makes over "
                f"{_MAX_STEPS:,} steps. Give a longer one that still shows its peaks, or an "
                "earlier stop_time."
            )
    elif stop - start > _MAX_STEPS * interval or interval > stop - start:
        raise SpecError(
            f"simulator.interval: it must fit from 1 to {_MAX_STEPS:,} times into the "
            f"{stop - start:g} s that are simulated. Change it."
        )
    interface = settings.interface or model.interfaces[0]
    if interface not in model.interfaces:
        raise SpecError(f"simulator.interface: the FMU offers only {model.interfaces[0]}. Use it.")
    return {
        "start_time": float(start),
        "stop_time": float(stop),
        "interval": float(interval),
        "tolerance": settings.tolerance,
        "interface": interface,
        "may_terminate": settings.may_terminate,
    }
