"""`kind = "ngspice"`."""

import importlib.util
import os
import re
import threading
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path, PurePath

from simscout.adapters.adapter import Adapter, Settings, read_output_names
from simscout.adapters.bench_tables import BenchStudy
from simscout.adapters.input_files import write_source
from simscout.adapters.ngspice.control import capture_commands, instrument, read_control
from simscout.adapters.ngspice.deck import Deck
from simscout.adapters.ngspice.diagnostics import diagnose, mixed_measurements
from simscout.adapters.ngspice.installation import (
    DECK,
    NETLIST_FOLDER,
    PROBE_SECONDS,
    Installation,
    find_ngspice,
    run_batch,
)
from simscout.adapters.ngspice.regions import SHOW_REGIONS, read_regions
from simscout.adapters.ngspice.results import (
    any_aborted,
    lines_of,
    read_captured,
    read_transcript,
)
from simscout.adapters.ngspice.seeds import Seeding
from simscout.adapters.processes.hosts import HostProcessPool
from simscout.adapters.processes.output import Output
from simscout.adapters.simulator import Measurement, RunFailedError, SimulatorBrokenError
from simscout.adapters.waveforms.declared import Measures
from simscout.problem.errors import SpecError, choices
from simscout.problem.tables import read_table
from simscout.problem.trial import Point

_ENGINES = ("batch", "pyspice")


class _Settings(Settings):
    file: str
    engine: str = "batch"
    program: str = "ngspice"
    parts: dict[str, str] = {}
    regions: bool = False
    elements: dict[str, list[str] | str] = {}


class Ngspice(Adapter):
    def __init__(self, study: BenchStudy) -> None:
        settings = read_table(_Settings, study.simulator, "simulator")
        super().__init__(study, settings)
        if settings.engine.lower() not in _ENGINES:
            raise SpecError(
                f'simulator.engine: "{settings.engine}" is unknown. '
                f"{choices(settings.engine, _ENGINES)}"
            )
        path = self._path = self.files.add(settings.file, "simulator.file")
        self.design_suffix = path.suffix
        self.decisive |= {key: getattr(settings, key) for key in ("parts", "regions", "elements")}
        self._measures = Measures(settings.outputs, self.files, study)
        self.results |= self._measures.files
        self._hosts = None
        if settings.engine.lower() == "pyspice":
            module = "simscout.adapters.ngspice.pyspice_host"
            self._hosts = HostProcessPool("ngspice", module, [NETLIST_FOLDER], path.parent)
        self._find_program = cache(partial(find_ngspice, settings.program, study.folder))
        self._ngspice = Installation(path.parent, self._run_probe)
        self._deck = Deck(
            path,
            self.files,
            self._ngspice,
            self.inputs,
            settings.parts,
            settings.elements,
            edits_commands=bool(
                settings.outputs or study.own_signals
            ),  # they are read just before a `quit`
            edits_seeds=self.replaces_seeds,
        )
        self.check_text_inputs()
        self._deck.bindings.add_library_sections()
        self.own_values = self._deck.own_values
        self._outputs = read_output_names(self._measures.others, "v(out)")
        signals = self._measures.signals(None)
        self._script = read_control(self._deck.netlist, list(self._outputs.values()), signals)
        self._meas_hint = mixed_measurements(self._deck.netlist.all_cards)
        self._seeding = Seeding(self._deck.netlist, self.replaces_seeds)
        self._wants_regions = settings.regions
        self._changes, self._ending = instrument(
            self._deck.netlist,
            self._script,
            SHOW_REGIONS if settings.regions else [],
            capture_commands(signals),
            wrdata_header=bool(self._measures.files),
        )
        if signals:  # the deck's own `.save` may leave them out
            self._ending.insert(0, ".save all")
        self._check_engine()

    def simulate(
        self, inputs: Point, folder: Path, stop: threading.Event, seed: int
    ) -> Measurement:
        changes, ending = self._seeding.edits(seed)
        changes, ending = changes | self._changes, ending + self._ending
        deck = self._deck.text(inputs, PurePath(NETLIST_FOLDER), changes, ending)
        write_source(folder / DECK, re.sub(r"\r\n?", "\n", deck))
        if self._deck.netlist.targets:
            self._ngspice.prepare_run(folder)
        output = self._run_deck(folder, self.timeout, stop)
        self._deck.bindings.refuse_unrecognized(output)
        try:
            return self._measure(output, folder)
        except RunFailedError as error:
            cards = self._deck.as_written.flattened_cards
            reason = diagnose(error.reason, self._path, cards, self._ngspice.is_pspice)
            raise RunFailedError(reason, error.log) from None

    def design(self, inputs: Point, folder: Path) -> str:
        source_dir = os.path.relpath(self._path.parent.resolve(), folder.resolve())
        return self._deck.text(inputs, PurePath(source_dir), {}, [])

    def objection(self, name: str, text: str) -> str | None:
        return self._deck.objection(name, text)

    def statements(self) -> Iterator[tuple[str, str]]:
        netlist = self._deck.as_written
        for file, card in netlist.flattened_cards:
            if file not in netlist.library_files:
                yield f"{file.name}, line {card.first + 1}", card.text

    def close(self) -> None:
        if self._hosts:
            self._hosts.close()

    def _run_deck(self, folder: Path, timeout: float | None, stop: threading.Event) -> Output:
        if self._hosts:
            reply, output = self._hosts.call(DECK, folder, timeout, stop)
            return Output(output.streams, reply["status"], output.seconds)
        return run_batch(self._find_program(), folder, timeout, stop)

    def _run_probe(self, folder: Path) -> Output:
        """Run the version probe. Close any host process, since the study may still be refused."""
        self._check_engine()
        try:
            return self._run_deck(folder, PROBE_SECONDS, threading.Event())
        finally:
            self.close()

    def _check_engine(self) -> None:
        if not self._hosts:
            self._find_program()
        elif not importlib.util.find_spec("PySpice"):
            raise SimulatorBrokenError(
                "PySpice is not installed. Run `pip install pyspice`, or remove simulator.engine."
            )

    def _measure(self, output: Output, folder: Path) -> Measurement:
        regions = read_regions(lines_of(output.streams[0])) if self._wants_regions else {}
        measured = read_transcript(output, self._script, self._outputs)
        reason = measured.reason or (self._meas_hint if None in measured.metrics.values() else "")
        measured = replace(measured, metrics=regions | dict(measured.metrics), reason=reason)
        if any_aborted(output):  # half a waveform looks like a whole one
            unknown = dict.fromkeys([*self._measures.declared, *self._measures.fitted])
            return replace(measured, metrics={**measured.metrics, **unknown})
        measured = self._measures.add_to(measured, folder, partial(read_captured, folder))
        if not measured.metrics:
            cause = f"{measured.reason}; " if measured.reason else ""
            raise RunFailedError(
                f"{cause}the netlist reports no single number. Add a `meas` or a `print` to it, or "
                'measure a waveform in simulator.outputs: top = { measure = "max", of = "v(out)" }',
                output.log,
            )
        return measured
