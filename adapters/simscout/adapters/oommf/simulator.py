"""`kind = "oommf"`: running a MIF with no display, and saying why OOMMF could not."""

import re
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec

from simscout.adapters.adapter import Adapter, Settings, find_program, read_output_names
from simscout.adapters.bench_tables import BenchStudy
from simscout.adapters.formats.micromagnetics import last_odt_row, read_metrics
from simscout.adapters.formats.readers import read_plots
from simscout.adapters.input_files import write_source
from simscout.adapters.inputs import refusal
from simscout.adapters.oommf import mif
from simscout.adapters.oommf.seeds import seeding_commands
from simscout.adapters.processes.child import run_program
from simscout.adapters.simulator import Measurement, RunFailedError, TableError
from simscout.adapters.user_text import find_lookalike, read_script
from simscout.adapters.waveforms.declared import Measures
from simscout.problem.errors import SpecError
from simscout.problem.tables import read_table
from simscout.problem.trial import Point

_RESULTS = "output"
_INSTALL_ADVICE = (
    "Install it (`conda install -c conda-forge oommf`), or give the path of oommf.tcl as "
    "simulator.program."
)


class _Settings(Settings):
    file: str
    program: str = "oommf"
    threads: Annotated[int, msgspec.Meta(ge=1)] = 1


class Oommf(Adapter):
    def __init__(self, study: BenchStudy) -> None:
        settings = read_table(_Settings, study.simulator, "simulator")
        super().__init__(study, settings)
        self._path = self.files.add(settings.file, "simulator.file")
        self.design_suffix = self._path.suffix
        self._text = read_script(self._path, "simulator.file")
        self._measures = Measures(settings.outputs, self.files, study)
        self.results = {f"{_RESULTS}/{file}" for file in ("**/*.odt", *self._measures.files)}
        self._outputs = read_output_names(self._measures.others, "Oxs_TimeDriver::my")
        code = mif.without_comments(self._text)
        # A lookalike may be in a harmless Tcl string, so it is reported only if OOMMF fails.
        self._lookalike = find_lookalike(code, self._path.name)
        if not re.match(r"#\s*MIF\s*2\.", self._text):
            raise SpecError(
                f'simulator.file: {self._path.name} does not start with "# MIF 2.1" or '
                '"# MIF 2.2". Add that line, or convert an older file with `oommf mifconvert`.'
            )
        self._declared = self._match_parameters(code)
        self.check_text_inputs()
        self.copy_files_named_in(code, self._path)
        texts = self.inputs.texts()
        varied = {x: [text for name, text in texts if name.lower() == x] for x in self._declared}
        self.copy_files_matching(mif.computed_files(code, varied), self._path)
        if settings.program.endswith(".tcl"):
            launcher = study.folder / Path(settings.program).expanduser()
            if not launcher.is_file():
                raise SpecError(f"simulator.program: there is no {launcher}. Check the path.")
            self._argv = [find_program("tclsh", study.folder, "Install Tcl."), str(launcher)]
        else:
            self._argv = [find_program(settings.program, study.folder, _INSTALL_ADVICE)]
        self._argv += ["boxsi", "-threads", str(settings.threads), "-kill", "all"]

    def simulate(
        self, inputs: Point, folder: Path, stop: threading.Event, seed: int
    ) -> Measurement:
        given = self._as_declared(inputs)
        edited = {name: given.pop(name) for name in self._edited_in_file & given.keys()}
        text = mif.with_defaults(self._text, edited)
        seeding = seeding_commands(text, seed, self.replaces_seeds) if seed else ""
        write_source(folder / self._path.name, _for_batch(text, seeding))
        (folder / _RESULTS).mkdir(exist_ok=True)
        values = " ".join(f"{name} {mif.tcl_word(x)}" for name, x in given.items())
        argv = [*self._argv, "-outdir", str(folder / _RESULTS), "-restartfiledir", str(folder)]
        argv += [*(["-parameters", values] if values else []), "--", f"./{self._path.name}"]
        with _private_port() as port:
            variables = {"OOMMF_HOSTPORT": str(port), "OOMMF_OXSLOGDIR": str(folder)}
            output = run_program(argv, folder, self.timeout, stop, variables)
        if output.status:
            causes = filter(None, [_error_message(output.log), self._lookalike])
            raise output.failure("OOMMF", "; ".join(causes))
        tables = list((folder / _RESULTS).rglob("*.odt"))
        try:
            if len(tables) != 1:
                raise TableError(
                    f"OOMMF wrote {len(tables) or 'no'} tables, where one is needed. Check that "
                    "the MIF sets one `basename`, with no folder in it."
                )
            measured = read_metrics(
                last_odt_row(tables[0]),
                self._outputs,
                self.metrics_used(),
                self.study.shared_outputs,
            )
        except TableError as error:
            raise RunFailedError(str(error), output.log) from None
        measured = replace(measured, log=output.log)
        return self._measures.add_to(measured, folder / _RESULTS, partial(read_plots, tables[0]))

    def design(self, inputs: Point, folder: Path) -> str:
        return mif.with_defaults(self._text, self._as_declared(inputs))

    def objection(self, name: str, text: str) -> str | None:
        return None if mif.is_literal(text) else 'could be read as Tcl. Leave out [ ] { } $ \\ " ;'

    def _as_declared(self, inputs: Point) -> Point:
        pairs = ((self._declared[name.lower()], x) for name, x in inputs.items())
        return {found.name: found.typed(x) for found, x in pairs}

    def _match_parameters(self, code: str) -> dict[str, mif.Declaration]:
        """The MIF's declaration of each input, by lower-case name. Tcl is case-sensitive."""
        file = self._path.name
        declared = {found.name: found for found in mif.read_declarations(code)}
        self._edited_in_file = {x.name for x in declared.values() if x.kind != "Parameter"}
        self.inputs.refuse_unknown(declared, f"{file} has no value called", "It has")
        matched = {}
        for name, key in self.inputs.study_keys().items():
            alike = [other for other in declared if other.lower() == name.lower()]
            if name not in alike and len(alike) > 1:
                raise SpecError(f"{key}: {file} has both {' and '.join(alike)}. Spell it as one.")
            found = declared[name if name in alike else alike[0]]
            if cause := found.why_unused(code):
                message = (
                    f"{key}: {file} {cause}, so it would have no effect. Write ${found.name} "
                    "where the value belongs, or remove it here."
                )
                raise refusal(name, message, is_replaced=cause.startswith("replaces"))
            matched[name.lower()] = found
            if found.default:
                self.own_values[name.lower()] = found.value
        required = [x.name for x in declared.values() if x.kind == "Parameter" and not x.default]
        self.inputs.refuse_missing(required, "simulator.file", f"{file} has no default for")
        return matched


# One line of Tcl, so that OOMMF's errors give the user's own line numbers.
_WITHOUT_WINDOWS = (
    "set simscout_windows {}; set simscout_table {}; "
    "rename Destination simscout_destination; rename Schedule simscout_schedule; "
    "proc Destination {tag program args} {"
    "if {![regexp -nocase {^mm(?!archive)} $program]} {"
    "simscout_destination $tag $program {*}$args} else {lappend ::simscout_windows $tag}}; "
    "proc Schedule {output tag args} {"
    "if {$tag in $::simscout_windows} return; simscout_schedule $output $tag {*}$args; "
    "if {[string equal -nocase $output DataTable]} {set ::simscout_table $tag}}; "
)
# Send the final row to the mmArchive that has the table, since two would overwrite each other.
_FINAL_ROW = (
    "if {$simscout_table eq {}} {Destination [set simscout_table simscout] mmArchive}; "
    "catch {Schedule DataTable $simscout_table Done}"
)
_ERROR = re.compile(r"^(?:\*\*\* |ERROR:? )(.*?)(?=^ See log|^\[\d|^ +in file:|\Z)", re.M | re.S)
_THROWN = re.compile(r'Error thrown from inside "\w+" ---|--- ERROR$')
_ADVICE_FOR_ERROR = {
    r"Error reading input file (\S+)": (
        "the MIF needs the file {}, which is missing or unreadable. Put it beside the MIF"
    ),
    r"Unrecognized Specify Block: (\w+)": (
        "this OOMMF has no class {}. Check its spelling, or name an OOMMF that was built with that "
        "extension in simulator.program"
    ),
    r"wrong # args: should be \"(?:\w+CreateExtObject|Specify)": (
        "a Specify command lacks its block. Each needs a name, then braces, starting on one line"
    ),
}


def _for_batch(text: str, first_commands: str) -> str:
    """The MIF without windows, and with its final state as the last row of a table.

    With no display, OOMMF waits for ever for a window. And after `Schedule ... Step 100`, the
    last row may be 99 steps old.
    """
    text = re.sub(r"\r\n?|\n|$", lambda _: f"\n{_WITHOUT_WINDOWS}{first_commands}", text, count=1)
    return f"{text}\n\n{_FINAL_ROW}\n"


def _error_message(log: str) -> str:
    """The error in OOMMF's log. Shortening keeps its end, where OOMMF puts the root cause."""
    if not (match := _ERROR.search(log)):
        return ""
    message = " ".join(_THROWN.sub("", match[1]).split())
    for pattern, advice in _ADVICE_FOR_ERROR.items():
        if found := re.search(pattern, message):
            return advice.format(*found.groups())
    return message if len(message) <= 500 else f"{message[:150]} ... {message[-345:]}"


@contextmanager
def _private_port() -> Iterator[int]:
    """A port for this run's daemons. Runs that share one kill each other's output."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        port = holder.getsockname()[1]
        # Linux lets OOMMF listen on a port that is held like this, and offers it to no one else.
        if sys.platform != "linux":
            holder.close()
        yield port
