"""`kind = "ngspice"`."""

import importlib.util
import os
import re
import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path, PurePath

from simscout.adapters.adapter import Adapter, Settings, find_program, read_output_names
from simscout.adapters.input_files import write_source
from simscout.adapters.ngspice.capture import capture, read_captured
from simscout.adapters.ngspice.cards import read_literal
from simscout.adapters.ngspice.inlining import inline
from simscout.adapters.ngspice.knobs import Knobs
from simscout.adapters.ngspice.netlist import Netlist
from simscout.adapters.ngspice.obstacles import foreign_cards, has_analysis, way_out
from simscout.adapters.ngspice.regions import SHOW_REGIONS, take_regions
from simscout.adapters.ngspice.script import instrument, read_script
from simscout.adapters.ngspice.sizing import join, sized_lines
from simscout.adapters.ngspice.subcircuit import find_subcircuits
from simscout.adapters.ngspice.transcript import any_aborted, read_transcript
from simscout.adapters.processes.child import run_program
from simscout.adapters.processes.hosts import Hosts
from simscout.adapters.processes.output import Output
from simscout.adapters.simulator import Measurement, RunFailedError, SimulatorBrokenError
from simscout.adapters.values import is_plain_word
from simscout.adapters.waveforms.declared import Measures
from simscout.problem.bits import Bits
from simscout.problem.errors import SpecError, choices
from simscout.problem.study_file import StudyFile
from simscout.problem.tables import read_table
from simscout.problem.trial import Point, Value

_DECK = "run.cir"
_HOME = "netlist-folder"
"""A link in the run's folder. `.lib` cannot take a path with a space, as the real one may have."""
_DATA_FILE = re.compile(
    r'(?:file\s*=|^(?:pre_)?(?:osdi|codemodel)\s)\s*(?:"([^"]+)"|([^\s)]+))', re.IGNORECASE
)
_ENGINES = ("batch", "pyspice")
_INSTALLING = (
    "Install it (`apt install ngspice`, `brew install ngspice` or `conda install -c conda-forge "
    "ngspice`), or give its path as simulator.program."
)


class _Settings(Settings):
    file: str
    engine: str = "batch"
    program: str = "ngspice"
    parts: dict[str, str] = {}
    regions: bool = False
    elements: dict[str, list[str] | str] = {}


class Ngspice(Adapter):
    def __init__(self, study: StudyFile) -> None:
        settings = read_table(_Settings, study.simulator, "simulator")
        super().__init__(study, settings)
        if settings.engine.lower() not in _ENGINES:
            raise SpecError(
                f'simulator.engine: "{settings.engine}" is unknown. '
                f"{choices(settings.engine, _ENGINES)}"
            )
        path = self.files.add(settings.file, "simulator.file")
        self.design_suffix = path.suffix
        self._netlist = Netlist(path, self.files)
        if not self._netlist.cards:
            raise SpecError(f"simulator.file: {path.name} has no cards. Name a netlist.")
        self.decisive |= {"parts": settings.parts, "regions": settings.regions}
        self.decisive["elements"] = settings.elements
        self._foreign = list(foreign_cards(self._netlist.placed_cards))
        self._measures = Measures(settings.outputs, self.files)
        self._knobs = self._read_knobs(settings)
        edited = {site.file for sites in self._knobs.sites.values() for site in sites}
        if settings.outputs:  # they are read just before a `quit`
            edited |= {file for file, card in self._netlist.placed_cards if card.in_control}
        if edited - {path}:
            self._netlist = Netlist(path, self.files, inline(self._netlist, edited))
            self._knobs = self._read_knobs(settings)
        self._subcircuits = find_subcircuits(study.problem.networks, self._netlist, settings.parts)
        self.check_text_inputs()
        self._knobs.watch_sections()
        self.own_values = {
            name: read_literal(definition.expression)
            for name, definition in self._netlist.definitions.items()
        } | {name.lower(): place.own_design() for name, place in self._subcircuits.items()}
        self.own_values |= self._knobs.own_values
        self._outputs = read_output_names(self._measures.others, "v(out)")
        self._script = read_script(self._netlist, list(self._outputs.values()))
        self._wants_regions = settings.regions
        at_op = SHOW_REGIONS if settings.regions else []
        self._changes, self._ending = instrument(
            self._netlist,
            self._script,
            at_op,
            capture(self._measures.signals(None)),
            names_columns=bool(self._measures.files),
        )
        if self._measures.signals(None):  # the deck's own `.save` may leave them out
            self._ending.insert(0, ".save all")
        if (start_up := path.with_name(".spiceinit")).is_file():
            self.files.add_copy(start_up, "simulator.file", Path(start_up.name))
        for card in self._netlist.cards:
            for quoted, bare in _DATA_FILE.findall(card.text):
                self.files.add_if_beside(quoted or bare, path)
        self._hosts = None
        if settings.engine.lower() == "batch":
            self._program = find_program(settings.program, study.folder, _INSTALLING)
        elif importlib.util.find_spec("PySpice"):
            module = "simscout.adapters.ngspice.pyspice_host"
            self._hosts = Hosts("ngspice", module, [_HOME], path.parent)
        else:
            raise SimulatorBrokenError(
                "PySpice is not installed. Run `pip install pyspice`, or remove simulator.engine."
            )

    def simulate(self, inputs: Point, folder: Path, stop: threading.Event) -> Measurement:
        lines, added = self._lines(inputs, PurePath(_HOME), self._changes)
        deck = join(self._netlist, lines, [*added, *self._ending])
        write_source(folder / _DECK, re.sub(r"\r\n?", "\n", deck))
        if self._netlist.includes:
            (folder / _HOME).symlink_to(self._netlist.path.parent)
        if self._hosts:
            reply, output = self._hosts.ask(_DECK, folder, self.timeout, stop)
            output = replace(output, status=reply["status"])
        else:
            words = [self._program, "-b", _DECK]
            output = run_program(words, folder, self.timeout, stop, {"NGSPICE_INPUT_DIR": _HOME})
        try:
            return self._measure(output, folder)
        except RunFailedError as error:
            raise RunFailedError(self._explain(error.reason), error.log) from None

    def design(self, inputs: Point, folder: Path) -> str:
        home = os.path.relpath(self._netlist.path.parent.resolve(), folder.resolve())
        return join(self._netlist, *self._lines(inputs, PurePath(home), {}))

    def objection(self, name: str, text: str) -> str | None:
        if place := self._subcircuits.get(name):
            return None if place.network.contains(text) else "is no network of these parts."
        advice = "could be read as SPICE code. Use only letters, digits and _ . / + -"
        return None if is_plain_word(text) else advice

    def close(self) -> None:
        if self._hosts:
            self._hosts.close()

    def _lines(
        self, inputs: Point, home: PurePath, changes: Mapping[int, str]
    ) -> tuple[list[str], list[str]]:
        """The netlist's lines with these inputs, and the cards to add at its end."""
        inputs, placed_values, cards = self._knobs.place(inputs)
        changes = {**changes, **placed_values}
        for name, subcircuit in self._subcircuits.items():
            placed = subcircuit.place(str(inputs.pop(name)))
            inputs |= placed.inputs
            changes |= placed.changes
            cards += placed.added
        for name, bits in self._bits.items():
            inputs |= dict(zip(bits, map(int, str(inputs[name])), strict=True))
        lines, added = sized_lines(self._netlist, inputs, home, changes)
        return lines, [*added, *cards]

    @cached_property
    def _bits(self) -> dict[str, list[str]]:
        """For each string of bits, the `.param` of each bit from the left."""
        return {
            parameter.name: [f"{parameter.name.lower()}_{i}" for i in range(parameter.length)]
            for parameter in self.study.problem.parameters
            if isinstance(parameter, Bits)
        }

    def _read_knobs(self, settings: _Settings) -> Knobs:
        names = {name.lower() for name in self.inputs.study_keys()}
        part_cards = " ".join(settings.parts.values()).replace("{value}", "")
        params = self._netlist.parameters_with_effect(names, part_cards)
        params |= {network.name.lower() for network in self.study.problem.networks}
        params |= {name.lower() for name, bits in self._bits.items() if params & {*bits}}
        return Knobs(self._netlist, self.inputs, params, settings.elements)

    def _measure(self, output: Output, folder: Path) -> Measurement:
        stdout, regions = output.stdout, dict[str, Value | None]()
        if self._wants_regions:
            stdout, regions = take_regions(stdout)
        measured = read_transcript(replace(output, stdout=stdout), self._script, self._outputs)
        measured = replace(measured, metrics=regions | dict(measured.metrics))
        if any_aborted(output):  # half a waveform looks like a whole one
            unknown = dict.fromkeys(self._measures.declared)
            return replace(measured, metrics={**measured.metrics, **unknown})
        measured = self._measures.add_to(measured, folder, partial(read_captured, folder))
        if not measured.metrics:
            raise RunFailedError(
                f"{measured.reason}; "
                * bool(measured.reason)
                + "the netlist reports no single number. Add a `meas` or a `print` to it, or "
                'measure a waveform in simulator.outputs: top = { measure = "max", of = "v(out)" }',
                output.log,
            )
        return measured

    def _explain(self, complaint: str) -> str:
        """Put first what is known to stop ngspice, whose own words seldom name the cause."""
        if not has_analysis(self._netlist.all_cards):
            return (
                f"{self._netlist.path.name} has no analysis. Add a line such as `.op` or `.tran`, "
                "or name the test bench that includes this file."
            )
        if self._foreign and "exited" in complaint:
            return "; ".join([*self._foreign[:5], complaint])
        return "; ".join(filter(None, [complaint, way_out(complaint)]))
