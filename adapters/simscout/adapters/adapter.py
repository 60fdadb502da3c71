"""The base class of all kinds of simulator: inputs, input files, fingerprint and design file."""

import hashlib
import importlib.util
import inspect
import json
import os
import re
import shutil
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import msgspec

from simscout.adapters.bench_tables import BenchStudy
from simscout.adapters.input_files import InputFiles, clear_unwritten, mark_unwritten
from simscout.adapters.inputs import SEED, Inputs
from simscout.adapters.processes.child import check_disk_errors, check_disk_space
from simscout.adapters.simulator import Measurement, RunFailedError, SimulatorBrokenError
from simscout.adapters.values import limit_metrics
from simscout.problem.errors import SpecError
from simscout.problem.fits import SWEEP
from simscout.problem.run_files import check_pattern
from simscout.problem.space.parameters import accepts
from simscout.problem.tables import check_distinct, check_names, read_inputs
from simscout.problem.trial import Point, Value


class Settings(msgspec.Struct, kw_only=True):
    """The keys of [simulator] that every kind takes."""

    kind: str
    timeout: Annotated[float, msgspec.Meta(gt=0)] | None = None
    constants: dict[str, Any] = {}
    files: list[str] = []
    keep: list[str] = []
    outputs: dict[str, Any] = {}


class Adapter(ABC):
    """One bench's simulator. Each kind adds `simulate`, and `design` if it has a file to size."""

    design_suffix: str | None = None

    def __init__(self, study: BenchStudy, settings: Settings) -> None:
        self.study = study
        self.timeout = settings.timeout
        constants = read_inputs(settings.constants, "simulator.constants")
        parameters = [*study.problem.parameter_names, *study.problem.relations.vectors]
        varied = {*parameters, *(each.name for each in study.problem.variation.inputs)}
        check_distinct([*sorted(varied), *constants], "simulator.constants")
        self.inputs = Inputs(study, constants)
        self.replaces_seeds = study.problem.varies_seeds and not self.inputs.has_own_seed
        """Whether the run's seed also changes the seeds that the user's file sets."""
        self._takes_seed = SEED in inspect.signature(self.simulate).parameters
        self._used_names = set(map(str.lower, self.metrics_used()))
        self._prefixes = [str(key) for key in study.problem.plan.keys if str(key)]
        check_names(settings.outputs, "simulator.outputs")
        for index, pattern in enumerate(settings.keep):
            check_pattern(pattern, f"simulator.keep[{index}]")
        self.files_to_keep = list(dict.fromkeys(settings.keep))
        self.files = InputFiles(study.folder)
        for index, name in enumerate(settings.files):
            self.files.add_copy(name, f"simulator.files[{index}]")
        self._listed = {self.files.path_in_run(study.folder / name) for name in settings.files}
        self.results: set[str] = set()
        """Glob patterns for the files that metrics are read from. Old copies are deleted."""
        self.decisive: dict[str, Any] = {
            "kind": settings.kind.lower(),
            "constants": constants,
            "outputs": settings.outputs,
            "fit": {name: x.decisive for name, x in study.own_signals.items() if x.decisive},
        }
        """The settings that affect the results, which go into the fingerprint."""
        self.own_values: dict[str, Value | None] = {}
        """Each input's value in the user's file, by lower-case name; None if it is computed."""

    @abstractmethod
    def simulate(
        self, inputs: Point, folder: Path, stop: threading.Event, seed: int
    ) -> Measurement:
        """Run once. `inputs` includes the constants, and the study's `files` are in `folder`.

        A `seed` of 0 leaves the random numbers alone. A kind with none may omit that argument.
        """

    def design(self, inputs: Point, folder: Path) -> str | None:
        """The text of the user's file with these values, to be run from `folder`."""
        return None

    def objection(self, name: str, text: str) -> str | None:
        """Why an input's text is unsafe to pass to the simulator, or None if it is safe."""
        return None

    def statements(self) -> Iterable[tuple[str, str]]:
        """The place and the text of each statement of the user's in which an input can stand."""
        return ()

    @property
    def unchecked_inputs(self) -> Mapping[str, bool]:
        """The inputs that only results can show to be read, and whether the study hands each on."""
        return {}

    def close(self) -> None:  # noqa: B027 (most kinds hold nothing open)
        pass

    @property
    def fingerprint(self) -> Mapping[str, str]:
        settings = {
            key: hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
            for key, value in self.decisive.items()
            if value
        }
        files = self.files.digests.items()
        return settings | {f"./{name}" if name in settings else name: d for name, d in files}

    def take_opened_files(self) -> Sequence[str]:
        return ()

    @property
    def defaults(self) -> Point:
        return {
            parameter.name: value
            for parameter in self.inputs.parameters
            if (value := self.own_values.get(parameter.name.lower())) is not None
            and accepts(parameter, value)
        }

    def run(self, inputs: Point, folder: Path, stop: threading.Event, seed: int) -> Measurement:
        inputs = self.inputs.for_run(inputs)
        for name, value in inputs.items():
            if isinstance(value, str) and (cause := self.objection(name, value)):
                raise RunFailedError(f"{name}: {value!r} {cause}")
        self.files.check_unchanged()
        folder = folder.absolute()
        try:
            self.files.copy_into(folder)
            for place, original in self.files.copies.items():
                mark_unwritten(folder / place, original)
            # A folder in `files` may hold old results, from when the user ran the simulator.
            for path in [path for pattern in self.results for path in folder.glob(pattern)]:
                if path.is_file() and path.relative_to(folder) not in self._listed:
                    path.unlink()
            measured = self.simulate(
                inputs, folder, stop, **{SEED: seed} if self._takes_seed else {}
            )
        except RunFailedError as error:
            _check_disk(folder, error.reason, error.log)
            raise
        finally:
            clear_unwritten(folder)
            self.files.check_unchanged()
        _check_disk(folder, measured.reason, measured.log)
        # An expression may use a constant whose value depends on the bench or the fidelity.
        unreported = self._used_names - set(map(str.lower, measured.metrics))
        given = {name: x for name, x in inputs.items() if name.lower() in unreported}
        metrics = limit_metrics(given | dict(measured.metrics), self.metrics_wanted, self._prefixes)
        # These kinds never change a result's unit, so report it only if [units] declares one.
        unit_may_vary = self.decisive["kind"] not in ("ngspice", "oommf", "mumax3")
        units = {
            name: unit
            for name, unit in measured.units.items()
            if name in metrics and (self.study.problem.unit_of(name) or unit_may_vary)
        }
        return replace(measured, metrics=metrics, units=units)

    def sized(self, parameters: Point, folder: Path) -> str | None:
        """Other inputs keep the file's own values, or take the nominal ones if it has none."""
        plan = self.study.problem.plan
        corner = next(iter(plan.corners.values())) | self.study.problem.variation.nominal()
        needed = {name: x for name, x in corner.items() if name.lower() not in self.own_values}
        inputs = needed | plan.fidelities[plan.last_fidelity].inputs | parameters
        return self.design(self.inputs.for_run(inputs), folder)

    def check_text_inputs(self) -> None:
        for name, text in self.inputs.texts():
            if cause := self.objection(name, text):
                raise SpecError(f"{self.inputs.study_keys()[name]}: {text!r} {cause}")

    def copy_files_named_in(self, code: str, path: Path) -> None:
        """Copy into each run the files beside `path` that `code` or a text input names."""
        patterns = r"[\w./+-]+\.[a-zA-Z]\w*", r'"([^"\n]*)"', r"\{([^{}\n]*)\}"
        names = [name for pattern in patterns for name in re.findall(pattern, code)]
        for name in dict.fromkeys([*names, *(text for _, text in self.inputs.texts())]):
            self.files.add_if_beside(name, path)

    def copy_files_matching(self, patterns: Iterable[str], path: Path) -> None:
        """Give each run the files beside `path` whose names its code may compute.

        Where `files` lists one that fits a pattern, that list is taken to be complete.
        """
        listed = {x for x in self.files.copies if not self._listed.isdisjoint([x, *x.parents])}
        for pattern in dict.fromkeys(re.sub(r"\*+", "*", pattern) for pattern in patterns):
            place = Path(pattern)
            # Skip a pattern such as *.omf, which would also match the user's old output files.
            if place.is_absolute() or not re.search(r"[^\W_]", str(place.with_suffix(""))):
                continue
            found = sorted(x.relative_to(path.parent) for x in path.parent.glob(pattern))
            for name in found if listed.isdisjoint(found) else ():
                self.files.add_if_beside(str(name), path)

    def metrics_used(self) -> set[str]:
        """The metrics that the study uses and this bench may give, by its own names for them."""
        return set(self.study.problem.scope.metrics_of(self.study.bench).values())

    @cached_property
    def metrics_wanted(self) -> set[str]:
        """The metrics that the study uses or declares as outputs, in lower case."""
        names = [*self.metrics_used(), *self.decisive["outputs"]]
        for name, signal in self.study.own_signals.items():
            names += filter(None, [name + SWEEP, signal.against])
        return {name.lower() for name in (*names, *self.study.problem.scope.companions)}

    def output_names(self, outputs: dict[str, Any], example: str) -> dict[str, str]:
        """For a kind with no waveforms: the result behind each of `outputs` and of `[fit.*]`."""
        signals = self.study.own_signals.items()
        fitted = {name: str(x.decisive["of"]) for name, x in signals if "of" in x.decisive}
        return read_output_names(outputs, example) | fitted

    def default_metric_name(self) -> str:
        """The name for an unnamed result: the study's metric if it uses only one, else "value"."""
        used = self.study.problem.scope.metrics_of(self.study.bench)
        names = {own for name, own in used.items() if name != own} or set(used)
        return names.pop() if len(names) == 1 else "value"


def _check_disk(folder: Path, *texts: str) -> None:
    check_disk_space(folder, always_write=True)
    check_disk_errors(texts)


def read_output_names(outputs: dict[str, Any], example: str) -> dict[str, str]:
    """Check that each entry of `outputs` is the name of one of the simulator's own results."""
    for metric, name in outputs.items():
        if not isinstance(name, str) or not name.strip() or not name.isprintable():
            raise SpecError(f'simulator.outputs.{metric}: expected a name such as "{example}".')
    return outputs


def require_extra(module: str, extra: str) -> None:
    if not importlib.util.find_spec(module):
        raise SimulatorBrokenError(
            f'kind = "{extra}" needs the package {module}. Install simscout with the extra '
            f"[{extra}], or run: pip install {module}"
        )


def has_folder(name: str) -> bool:
    return "/" in name or os.sep in name


def find_program(name: str, folder: Path, installing: str) -> str:
    """The full path of a program that is on PATH, or at a path relative to `folder`."""
    is_path = has_folder(name)
    found = shutil.which(str(folder / Path(name).expanduser()) if is_path else name)
    if not found and is_path and sys.platform == "win32":  # where "./solver" means solver.exe
        path = folder / Path(name).expanduser()
        found = shutil.which(path.name, path=path.parent)
        found = found if found and Path(found).parent == path.parent else None
    if not found:
        where = "is no program that can be run" if is_path else "is not on PATH"
        raise SimulatorBrokenError(f'"{name}" {where}. {installing}')
    return str(Path(found).absolute())
