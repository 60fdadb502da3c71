"""`kind = "command"`: any program, run without a shell."""

import json
import os
import re
import sys
import threading
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from simscout.adapters.adapter import Adapter, Settings
from simscout.adapters.bench_tables import BenchStudy
from simscout.adapters.command.outputs import Printed, file_chunks, measure, read_declared
from simscout.adapters.command.quantities import QuantityReader
from simscout.adapters.command.stale_results import StaleResults, stale_advice
from simscout.adapters.command.steps import (
    SCRIPTS,
    FileResolver,
    Step,
    StepTable,
    program_name,
    read_step,
)
from simscout.adapters.command.templates import (
    check_braces,
    check_fields,
    fields,
    fill,
    largest_integer,
    rounded,
)
from simscout.adapters.command.validity import InvalidMonitor, read_checks
from simscout.adapters.formats.readers import read_plots
from simscout.adapters.input_files import mark_unwritten, write_source
from simscout.adapters.inputs import SEED
from simscout.adapters.processes.child import run_program
from simscout.adapters.processes.output import Output, log_of
from simscout.adapters.simulator import Measurement, RunFailedError
from simscout.adapters.user_text import read_text
from simscout.adapters.values import is_plain_word
from simscout.adapters.waveforms.declared import Measures
from simscout.adapters.waveforms.plot import Plot
from simscout.problem.errors import SpecError
from simscout.problem.tables import read_table
from simscout.problem.trial import Point

_QUOTED = re.compile(r""""(?:\\.|[^"\\\n])*"|'[^'\n]*'""")
_LABEL = re.compile(r"[\w ./+,:=-]*")
"""Text that needs no escaping inside a quoted string, in any common language."""


class _Settings(Settings):
    command: Any = None
    stdin: Any = None
    stdout: Any = None
    exit_codes: Any = None
    steps: list[Any] = []
    templates: list[str] = []
    valid: Any = []
    invalid: Any = []


class Program(Adapter):
    def __init__(self, study: BenchStudy) -> None:
        settings = read_table(_Settings, study.simulator, "simulator")
        super().__init__(study, settings)
        self._measures = Measures(settings.outputs, self.files, study)
        self._declared = {name: read_declared(name, x) for name, x in self._measures.others.items()}
        self._checks = read_checks(settings.invalid, "simulator.invalid", must_match=False)
        self._checks += read_checks(settings.valid, "simulator.valid", must_match=True)
        steps = _read_steps(settings)
        files = [x.file for x in self._declared.values()] + [x.file for x in self._checks]
        self.results = {*self._measures.files, *filter(None, files)}
        self._written = self.results | {step.stdout for step in steps}
        self._templates: dict[Path, str] = {}
        for index, name in enumerate(settings.templates):
            self._add_template(name, f"simulator.templates[{index}]")
        steps = [replace(step, stdin=self._resolve_stdin(step, step is steps[0])) for step in steps]
        for step in steps:
            check_fields(" ".join(step.argv), self.inputs, f"{step.key}.command", "it")
        resolver = FileResolver(self.files, self._templates, self._written)
        self._steps = [resolver.locate(step) for step in steps]
        self._texts = [*self._templates.values(), *(x for step in steps for x in step.argv)]
        check_braces(self._texts, self.inputs)
        self._most_seed = largest_integer(self._texts, SEED)
        scripts = [
            x for at, x in self._templates.items() if at.suffix.lower() in SCRIPTS or x[:2] == "#!"
        ]
        # The located steps, since on Windows "solve" may turn out to be solve.bat.
        code = "\n".join([*scripts, *(word for step in self._steps for word in step.code)])
        self._in_code = {name.lower() for name in fields(code)}
        # cmd.exe knows no single quotes, and gets its double ones with a backslash.
        unquoted = code if sys.platform == "win32" else _QUOTED.sub("", code)
        self._unquoted = {name.lower() for name in fields(unquoted)}
        self.check_text_inputs()
        commands = [
            [program_name(word) if Path(word).anchor else word for word in step.argv]
            for step in self._steps
        ]
        self.decisive["command"] = commands[0] if len(commands) == 1 else commands
        self.decisive |= {
            "stdin": [step.stdin for step in steps if step.stdin],
            "valid": settings.valid,
            "invalid": settings.invalid,
        }
        wanted = {name: name for name in self.metrics_wanted}
        wanted |= {x.name.lower(): metric.lower() for metric, x in self._declared.items() if x.name}
        self._reader = QuantityReader(study.problem, wanted)
        self._stale = StaleResults(self._steps, self.files, self._templates, self._measure_file)

    def simulate(
        self, inputs: Point, folder: Path, stop: threading.Event, seed: int
    ) -> Measurement:
        used = rounded(self._texts, inputs)
        write_source(
            folder / "parameters.json",
            json.dumps(used | self.study.problem.relations.with_lists(used)),
        )
        values = self._seed_field(seed) | used
        for place, text in self._templates.items():
            write_source(folder / place, fill(text, values))
            if os.access(self.study.folder / place, os.X_OK):
                (folder / place).chmod(0o755)
            mark_unwritten(folder / place)
        before = self._stale.stamps()
        outputs, stale = self._run_steps(values, folder, stop)
        self._stale.mark_copied_results(self.results, folder, before)
        log = log_of(outputs)
        everything = _printed(outputs)
        fresh = _printed([x for index, x in enumerate(outputs) if index not in stale])
        remarks = [f"{self._steps[i].name} read {stale_advice(at)}" for i, at in stale.items()]
        for check in self._checks:
            if fault := check.fault(fresh if check.must_match else everything, folder):
                raise RunFailedError("; ".join([fault, *remarks * check.must_match]), log)
        measured = self._measure(fresh, folder)
        measured = self._stale.without_stale_metrics(measured, self.metrics_wanted, folder, before)
        old = self._stale.stale_result(inputs, measured.metrics, folder, before)
        if old and old not in stale.values() and set(measured.metrics.values()) - {None}:
            raise RunFailedError(f"the run reports from {stale_advice(old)}", log)
        reason = "; ".join(filter(None, [*remarks, measured.reason]))
        if not measured.metrics:
            raise RunFailedError(
                reason
                or f"{self._steps[-1].name} printed no metrics. Print lines such as `gain = 12.5`, "
                'or a JSON object such as {"gain": 12.5}, or say where they are in '
                "simulator.outputs.",
                log,
            )
        changed = {name: x for name, x in used.items() if x != inputs[name]}
        return replace(measured, reason=reason, log=log, used=changed)

    def design(self, inputs: Point, folder: Path) -> str | None:
        texts = list(self._templates.values())
        values = self._seed_field(0) | rounded(self._texts, inputs)
        return fill(texts[0], values) if len(texts) == 1 else None

    def objection(self, name: str, text: str) -> str | None:
        if not text.isprintable():
            return "has a line break or a control character. Use printable text."
        is_safe = is_plain_word if name.lower() in self._unquoted else _LABEL.fullmatch
        if name.lower() in self._in_code and not is_safe(text):
            return (
                "could be read as script or shell code. Pass it as an argument instead: "
                f"""sh -c './solver "$1"' sh {{{{{name}}}}}"""
            )
        return None

    def statements(self) -> Iterator[tuple[str, str]]:
        for place, text in self._templates.items():
            for number, line in enumerate(text.splitlines(), 1):
                yield f"{place}, line {number}", line

    @property
    def unchecked_inputs(self) -> Mapping[str, bool]:
        """One that stands in no field reaches the program only in parameters.json."""
        used = {name.lower() for text in self._texts for name in fields(text)}
        return {name.lower(): name.lower() in used for name in self.inputs.study_keys()}

    def _seed_field(self, seed: int) -> Point:
        """The value of {{seed}}, with no more digits than its narrowest field holds."""
        return (
            {}
            if self.inputs.has_own_seed
            else {SEED: (seed - 1) % self._most_seed + 1 if seed else 1}
        )

    def _run_steps(
        self, inputs: Point, folder: Path, stop: threading.Event
    ) -> tuple[list[Output], dict[int, Path]]:
        """Run the steps under one timeout. Return their outputs, and stale inputs by step index."""
        outputs: list[Output] = []
        stale = {}
        with InvalidMonitor(self._checks, folder) as monitor:
            for index, step in enumerate(self._steps):
                stdin = None if step.stdin is None else folder / step.stdin
                if stdin and not stdin.is_file():
                    raise RunFailedError(
                        f"no step wrote {step.stdin}, which {step.name} is to read"
                    )
                file = None if step.stdout is None else folder / step.stdout
                if old := self._stale.stale_input(step, folder):
                    stale[index] = old
                output = run_program(
                    [fill(word, inputs) for word in step.argv],
                    folder,
                    self.timeout,
                    stop,
                    stdin=stdin,
                    stdout=file,
                    elapsed=sum(earlier.seconds for earlier in outputs),
                    monitor=monitor,
                    exit_codes=step.exit_codes,
                )
                if output.status not in step.exit_codes:
                    raise output.failure(step.name)
                if old and file and file.is_file():
                    mark_unwritten(file)
                outputs.append(output)
        return outputs, stale

    def _measure(self, printed: Printed, folder: Path) -> Measurement:
        def printed_plots(names: Collection[str | int]) -> list[Plot]:
            with printed.as_file(folder) as path:
                return read_plots(path, names)

        lone = "" if self._measures.declared else self.default_metric_name()
        measured = measure(self._declared, printed, folder, self._reader, lone)
        return self._measures.add_to(measured, folder, printed_plots)

    def _measure_file(self, path: Path, folder: Path) -> Measurement:
        """The metrics of a run in `folder` whose standard output is the file's content."""
        return self._measure(Printed([partial(file_chunks, path)]), folder)

    def _add_template(self, name: str, key: str) -> Path:
        path = self.files.add(name, key)
        text = self._templates[self.files.path_in_run(path)] = read_text(path, key)
        check_fields(text, self.inputs, key, name)
        self.design_suffix = path.suffix
        return self.files.path_in_run(path)

    def _resolve_stdin(self, step: Step, is_first: bool) -> str | None:
        """The step's stdin file. It is a template unless an earlier step is to write it."""
        if step.stdin is None or step.stdin in self._written:
            return step.stdin
        if is_first or (self.study.folder / step.stdin).is_file():
            return str(self._add_template(step.stdin, f"{step.key}.stdin"))
        return step.stdin


def _printed(outputs: list[Output]) -> Printed:
    streams = [output.streams for output in outputs]
    return Printed([out.chunks for out, _ in streams], [err.chunks for _, err in streams])


def _read_steps(settings: _Settings) -> list[Step]:
    keys = StepTable.__struct_fields__
    single = {key: value for key in keys if (value := getattr(settings, key)) is not None}
    if not settings.steps:
        return [read_step(single, "simulator")]
    for key in single:
        raise SpecError(f"simulator.{key}: with `steps`, this belongs in one of them. Move it.")
    return [read_step(entry, f"simulator.steps[{i}]") for i, entry in enumerate(settings.steps)]
