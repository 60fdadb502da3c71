"""`kind = "mumax3"`."""

import re
import shutil
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec

from simscout.adapters.adapter import Adapter, Settings, find_program, read_output_names
from simscout.adapters.bench_tables import BenchStudy
from simscout.adapters.formats.micromagnetics import last_mumax3_row, read_metrics
from simscout.adapters.formats.readers import read_plots
from simscout.adapters.input_files import write_source
from simscout.adapters.inputs import refusal
from simscout.adapters.mumax3.resources import GpuQueue, drop_old_kernels, kernel_folder
from simscout.adapters.mumax3.script import Script, read_mx3
from simscout.adapters.mumax3.seeds import seed_edits
from simscout.adapters.processes.child import run_program
from simscout.adapters.processes.output import Output
from simscout.adapters.simulator import (
    HostFaultError,
    Measurement,
    RunFailedError,
    SimulatorBrokenError,
    TableError,
)
from simscout.adapters.user_text import refuse_lookalikes
from simscout.adapters.waveforms.declared import Measures
from simscout.problem.tables import read_table
from simscout.problem.trial import Point

_INSTALL_ADVICE = (
    "Download it from mumax.github.io (it needs an NVIDIA GPU), or give its path as "
    "simulator.program."
)
_NO_GPU = re.compile(
    r"CUDA_ERROR_(NO_DEVICE|INVALID_DEVICE|NO_BINARY_FOR_GPU)|cuda/init\.go:\d+ ?CUDA"
    r"|No binary for GPU|insufficient compute capability|error while loading shared libraries"
)
# Not CUDA_ERROR_INVALID_VALUE or CUFFT_INVALID_SIZE, for example, which a design's mesh causes.
_GPU_FAULT = re.compile(
    r"CUDA_ERROR_(UNKNOWN|NOT_INITIALIZED|DEINITIALIZED|ECC_UNCORRECTABLE|OPERATING_SYSTEM"
    r"|LAUNCH_TIMEOUT|LAUNCH_FAILED|CONTEXT_\w+|HARDWARE_STACK_ERROR)|Unknown CUresult"
    r"|CUFFT_(INTERNAL_ERROR|EXEC_FAILED|SETUP_FAILED)|CURAND_STATUS_(INITIALIZATION|LAUNCH)_FAIL"
)
_NO_GPU_MEMORY = "CUDA_ERROR_OUT_OF_MEMORY|CUFFT_ALLOC_FAILED|CURAND_STATUS_ALLOCATION_FAILED"
_NO_MEMORY = re.compile(
    f"{_NO_GPU_MEMORY}|^(fatal error|runtime): .*(out of|cannot allocate) memory"
)
_NOT_AN_ERROR = re.compile(r"$|//|Note:|Warning|WARNING|DEBUG:|skipping convolution|Try running:")
_SOURCE_LINE = re.compile(r"^\S+\.go:\d+ ?")
_SYNTAX_ERROR = re.compile(r"script line (\d+):\d+: (.*):")
_UNMET_EXPECTATION = re.compile(r"^//(.* have: .* want: .*)", re.MULTILINE)
_PANIC_ADVICE = {
    "NaN": "The magnetisation or a column of the table is not a number, so the solver diverged "
    "or an input was out of range",
    "CURAND_STATUS_LENGTH_NOT_MULTIPLE": "A mesh with a temperature needs an even number of cells",
}


class _Settings(Settings):
    file: str
    program: str = "mumax3"
    gpu: Annotated[int, msgspec.Meta(ge=0)] | None = None


class Mumax3(Adapter):
    def __init__(self, study: BenchStudy) -> None:
        settings = read_table(_Settings, study.simulator, "simulator")
        super().__init__(study, settings)
        path = self.files.add(settings.file, "simulator.file")
        self.design_suffix = path.suffix
        self._script = Script(read_mx3(path))
        refuse_lookalikes(self._script.uncommented, path.name)
        # Keep the script's name and output folder, since it may load files that it has saved.
        self._name, self._results = f"./{path.stem}.mx3", f"{path.stem}.out"
        self._measures = Measures(settings.outputs, self.files, study)
        self.results = {f"{self._results}/{file}" for file in ("table.txt", *self._measures.files)}
        self._outputs = read_output_names(self._measures.others, "m.region1y")
        self._check_inputs(path.name)
        self.check_text_inputs()
        self.copy_files_named_in(self._script.uncommented, path)
        loaded = self._script.computed_files()
        self.copy_files_matching([x for x in loaded if not Path(x).match("*.out/*")], path)
        program = find_program(settings.program, study.folder, _INSTALL_ADVICE)
        # Without -http=, mumax3 serves a page with a command box on every network interface.
        self._argv = [program, "-http="]
        self._gpus = GpuQueue(settings.gpu)

    def simulate(
        self, inputs: Point, folder: Path, stop: threading.Event, seed: int
    ) -> Measurement:
        seeding = seed_edits(self._script, seed, self.replaces_seeds) if seed else []
        write_source(folder / self._name, self._script.filled(inputs, is_run=True, seeding=seeding))
        kernels = kernel_folder()
        options = ["-cache", str(kernels), "-o", self._results, self._name]
        with self._gpus.take(stop) as gpu:
            argv = [*self._argv, "-gpu", str(gpu), *options]
            output = run_program(argv, folder, self.timeout, stop)
            if _lacked_gpu_memory(output) and self._gpus.is_idle(gpu):
                # Another program may have held the memory until a moment ago.
                shutil.rmtree(folder / self._results, ignore_errors=True)
                self.files.copy_into(folder)
                output = run_program(argv, folder, self.timeout, stop)
                if _lacked_gpu_memory(output) and self._gpus.is_idle(gpu):
                    raise output.failure("mumax3", "the mesh does not fit in an idle GPU's memory")
        drop_old_kernels(kernels)
        if output.status:
            raise _failure(output, gpu)
        table = folder / self._results / "table.txt"
        try:
            measured = read_metrics(
                last_mumax3_row(table),
                self._outputs,
                self.metrics_used(),
                self.study.shared_outputs,
            )
        except TableError as error:
            raise RunFailedError(str(error), output.log) from None
        measured = replace(measured, log=output.log)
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
        self.inputs.refuse_missing(script.fields, "simulator.file", f"{file} has the field")
        keys = self.inputs.study_keys()
        known = script.fields | script.assignments.keys()
        known |= {name.lower() for name in keys}.intersection(script.mentions)
        self.inputs.refuse_unknown(known, f"{file} never uses", "It sets")
        for name, key in keys.items():
            if name.lower() in script.fields:
                continue
            if cause := script.why_unused(name.lower()):
                advice = f"Write {{{{{name}}}}} where the value belongs, or remove it here."
                message = f"{key}: {file} {cause}. {advice}"
                raise refusal(name, message, is_replaced=not cause.endswith("never uses it"))
            if name.lower() in script.assignments:
                self.own_values[name.lower()] = script.value(name.lower())
            else:
                self.inputs.refuse_missing([name], key, f"{file} uses")


def _lacked_gpu_memory(output: Output) -> bool:
    return bool(output.status and re.search(_NO_GPU_MEMORY, output.streams[1].excerpt()))


def _failure(output: Output, gpu: int) -> Exception:
    """Classify a failed run as a fault of the host, of the installation or of the design."""
    lines = map(str.strip, output.streams[1].excerpt().splitlines())
    messages = [line for line in lines if not _NOT_AN_ERROR.match(line)]
    if fault := next(filter(_NO_MEMORY.search, messages), None):
        return HostFaultError(
            f"mumax3 ran out of memory on GPU {gpu}: {_SOURCE_LINE.sub('', fault)}. End other "
            "programs that use it, or make the mesh coarser."
        )
    if fault := next(filter(_NO_GPU.search, messages), None):
        return SimulatorBrokenError(
            f"mumax3 cannot use a GPU: {fault}. Check NVIDIA's driver, and simulator.gpu."
        )
    if fault := next(filter(_GPU_FAULT.search, messages), None):
        return HostFaultError(f"GPU {gpu} or its driver failed in mumax3: {fault}")
    return output.failure("mumax3", _cause(messages, output.streams[0].excerpt())[:300])


def _cause(messages: list[str], stdout: str) -> str:
    """What went wrong with the design, from the lines of standard error that are not notes."""
    if panic := next((x for x in messages if x.startswith("panic: ")), None):
        panic = panic.partition(" [recovered")[0]
        advice = _PANIC_ADVICE.get(panic.removeprefix("panic: "))
        return f"{panic}. {advice}" if advice else panic
    if messages:
        message = _SOURCE_LINE.sub("", messages[0])
        # Unlike its other errors, these count a line that mumax3 itself puts before the script.
        syntax = _SYNTAX_ERROR.fullmatch(message)
        return f"script line {int(syntax[1]) - 1}: {syntax[2]}" if syntax else message
    if unmet := _UNMET_EXPECTATION.findall(stdout):
        return f"Expect failed for {' '.join(unmet[-1].split())}"
    return "it printed no error"
