"""`kind = "mumax3"`."""

import re
import threading
from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec
import platformdirs

from simscout.adapters.adapter import Adapter, Settings, find_program, read_output_names
from simscout.adapters.final_row import TableError, read_metrics
from simscout.adapters.input_files import read_source, write_source
from simscout.adapters.mumax3.script import Script
from simscout.adapters.mumax3.table import read_last_row
from simscout.adapters.processes.child import run_program
from simscout.adapters.simulator import Measurement, RunFailedError, SimulatorBrokenError
from simscout.adapters.waveforms.declared import Measures
from simscout.adapters.waveforms.tables import read_plots
from simscout.problem.errors import SpecError
from simscout.problem.study_file import StudyFile
from simscout.problem.tables import read_table
from simscout.problem.trial import Point

_SCRIPT = "run.mx3"
_RESULTS = "run.out"
_INSTALLING = (
    "Download it from mumax.github.io (it needs an NVIDIA GPU), or give its path as "
    "simulator.program."
)
_NO_GPU = re.compile(
    r"CUDA_ERROR_(NO_DEVICE|INVALID_DEVICE|NO_BINARY_FOR_GPU)|cuda/init\.go:\d+ ?CUDA"
    r"|error while loading shared libraries"
)


class _Settings(Settings):
    file: str
    program: str = "mumax3"
    gpu: Annotated[int, msgspec.Meta(ge=0)] = 0


class Mumax3(Adapter):
    def __init__(self, study: StudyFile) -> None:
        settings = read_table(_Settings, study.simulator, "simulator")
        super().__init__(study, settings)
        path = self.files.add(settings.file, "simulator.file")
        self.design_suffix = path.suffix
        self._script = Script(read_source(path).removeprefix("\N{BYTE ORDER MARK}"))
        self._measures = Measures(settings.outputs, self.files)
        self._outputs = read_output_names(self._measures.others, "m.region1y")
        self._check_inputs(path.name)
        self.check_text_inputs()
        self.supply_files_named_in(self._script.uncommented, path)
        program = find_program(settings.program, study.folder, _INSTALLING)
        # Without -http=, mumax3 serves a page with a command box on every network interface.
        self._words = [program, "-http=", "-gpu", str(settings.gpu), "-o", _RESULTS]

    def simulate(self, inputs: Point, folder: Path, stop: threading.Event) -> Measurement:
        write_source(folder / _SCRIPT, self._script.filled(inputs))
        kernels = platformdirs.user_cache_path("simscout") / "mumax3"
        kernels.mkdir(parents=True, exist_ok=True)
        words = [*self._words, "-cache", str(kernels), _SCRIPT]
        output = run_program(words, folder, self.timeout, stop)
        if output.status:
            said = [
                line.strip() for line in output.stderr.splitlines() if line[:2] not in ("", "//")
            ]
            if fault := next(filter(_NO_GPU.search, said), None):
                raise SimulatorBrokenError(
                    f"mumax3 cannot use a GPU: {fault}. Check NVIDIA's driver, and simulator.gpu."
                )
            raise output.failure("mumax3", said[0][:300] if said else "")
        table = folder / _RESULTS / "table.txt"
        try:
            metrics = read_metrics(read_last_row(table), self._outputs, self.metrics_used())
        except TableError as error:
            raise RunFailedError(str(error), output.log) from None
        measured = Measurement(metrics, log=output.log)
        return self._measures.add_to(measured, table.parent, partial(read_plots, table))

    def design(self, inputs: Point, folder: Path) -> str:
        return self._script.filled(inputs)

    def objection(self, name: str, text: str) -> str | None:
        # mumax3 has no escapes, so a quote in the text would end it.
        if text.isprintable() and not re.search(r'["`\\]', text):
            return None
        return 'could be read as mx3 code. Leave out " ` \\ and line breaks'

    def _check_inputs(self, file: str) -> None:
        script = self._script
        self.inputs.refuse_unsupplied(script.fields, "simulator.file", f"{file} has the field")
        keys = self.inputs.study_keys()
        known = script.fields | script.assignments.keys()
        known |= {name.lower() for name in keys}.intersection(script.names)
        self.inputs.refuse_unknown(known, f"{file} never uses", "It sets")
        for name, key in keys.items():
            if name.lower() in script.fields:
                continue
            assignments = script.assignments.get(name.lower(), [])
            way_out = f"Write {{{{{name}}}}} where the value belongs."
            if name.lower() == "t":
                raise SpecError(f'{key}: "{name}" is the time in mumax3, in either case. {way_out}')
            if not assignments:
                self.inputs.refuse_unsupplied([name], key, f"{file} uses")
            elif len(assignments) > 1 and not assignments[0].declares:
                raise SpecError(f'{key}: {file} sets "{name}" {len(assignments)} times. {way_out}')
            elif assignments[0].declares and script.names.count(name.lower()) == 1:
                raise SpecError(f'{key}: {file} declares "{name}" but never uses it. Remove it.')
            else:
                self.own_values[name.lower()] = assignments[0].value
