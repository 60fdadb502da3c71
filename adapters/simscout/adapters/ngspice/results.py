"""A run's results: metrics from what ngspice printed, and waveforms from its raw file.

ngspice carries on after an aborted analysis or a failed `meas` or `let`, and then prints stale
values. The markers that control.py adds show which values those are.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from simscout.adapters.formats.spice_raw import read_raw
from simscout.adapters.ngspice.control import (
    ASSIGNED,
    ENDED,
    MEASURED,
    PLOT_START,
    RAW_FILE,
    RIGHT_ANGLE,
    STARTED,
    WINDOW,
    WINDOW_KINDS,
    ControlScript,
    captured_vectors,
    vectors_in,
)
from simscout.adapters.ngspice.parameters import reachable
from simscout.adapters.ngspice.regions import REGIONS_END, REGIONS_START
from simscout.adapters.processes.output import Output, Stream, whole_lines
from simscout.adapters.simulator import Measurement, RunFailedError, TableError
from simscout.adapters.values import read_value
from simscout.adapters.waveforms.plot import Plot, spice_unit
from simscout.problem.numbers import read_float
from simscout.problem.trial import Value

_RESULT = re.compile(r"\s*([^\s=]+)\s*=(\s*)(\S+)(.*)")
_FAILED_MEASURE = re.compile(r"\s*\.?meas\w*\s+\w+\s+(\S+).*failed!", re.IGNORECASE)
_NO_VECTOR = re.compile(r"no such vector as (?:\w+\()?([\w.]+)")
_FAILED_LET = re.compile(r'Error: (?:RHS|Can.t evaluate) "(.*)"')
_HARMLESS = re.compile(
    r"note:|warning[:,]|trying gmin|supplies reduced|reference value|netlist line|comments and"
    r"|simulation interrupted|cannot compute|error: fatal error in|error: ngspice\.dll"
    r"|error: measure +simscout_window|\.?meas.*failed!"
    r"|can't open viewport|.*display type printeronly",
    re.IGNORECASE,
)


def read_transcript(
    output: Output, script: ControlScript, outputs: Mapping[str, str]
) -> Measurement:
    stdout, stderr = output.streams
    errors = _Errors(stderr)
    reason = "; ".join(errors.first_messages).replace(":;", ":")[:500]
    if output.status:
        raise output.failure("ngspice", reason)
    reader = _TranscriptReader(script, errors)
    for line in lines_of(stdout):
        reader.read(line)
    metrics = {name: x for name, x in reader.metrics.items() if not name.startswith(WINDOW)}
    probed = {text: metrics.pop(vector, None) for text, vector in script.probes.items()}
    metrics |= {
        metric.lower(): metrics.get(text.lower(), probed.get(text))
        for metric, text in outputs.items()
    }
    # An abort in an analysis without markers, as in an included file, may affect any metric.
    is_empty = all(value is None for value in metrics.values())
    if errors.aborts > reader.aborts or (reader.aborts and is_empty):
        raise RunFailedError(reason or "the analysis was aborted", output.log)
    reason = "; ".join(filter(None, [reason, *reader.remarks]))
    texts = {name: name for name in metrics} | {x.lower(): y.lower() for x, y in outputs.items()}
    units = {name: script.units.get(text) or spice_unit(text) for name, text in texts.items()}
    return Measurement(metrics, reason, output.log, units={x: u for x, u in units.items() if u})


def any_aborted(output: Output) -> bool:
    blocks = whole_lines(output.streams[0].chunks())
    return any(re.search(rf"^{ENDED} (?!0\s*$)", block, re.MULTILINE) for block in blocks)


def read_captured(folder: Path, signals: Sequence[str]) -> list[Plot]:
    if not (folder / RAW_FILE).exists():
        raise TableError(
            "the deck left no analysis. If it ends in `destroy all`, remove that, or give the "
            "file that it writes as `file`"
        )
    texts, plots = captured_vectors(signals), list[Plot]()
    for part in read_raw(folder / RAW_FILE):
        # ngspice writes a voltage called x as v(x).
        named = {x.names[0].rstrip(")").rpartition("(")[2]: x for x in part.signals}
        if PLOT_START in named or not plots:
            plots.append(Plot(part.signals[:1], part.kind))
        if angle := named.get(RIGHT_ANGLE):
            plots[-1] = replace(plots[-1], phase_unit="deg" if abs(angle.values[0]) > 2 else "rad")
        plots[-1].signals.extend(
            replace(signal, names=(texts[name],))
            for name, signal in named.items()
            if name in texts and not signal.is_zero_padded
        )
    return plots


def lines_of(stream: Stream) -> Iterator[str]:
    for block in whole_lines(stream.chunks()):
        yield from block.splitlines()


class _Errors:
    """What ngspice wrote to its standard error."""

    def __init__(self, stderr: Stream) -> None:
        self.first_messages: list[str] = []
        self.aborts = 0
        self.unknown_vectors: set[str] = set()
        self.failed_expressions: set[str] = set()
        self.failed_measurements: set[tuple[str, bool]] = set()
        """Each measurement that failed at some time, and whether it is a dot card."""
        for line in lines_of(stderr):
            self.aborts += "simulation(s) aborted" in line
            for name in _NO_VECTOR.findall(line):
                self.unknown_vectors |= vectors_in(name)
            self.failed_expressions.update(map(_without_spaces, _FAILED_LET.findall(line)))
            if failed := _FAILED_MEASURE.match(line):
                self.failed_measurements.add((failed[1].lower(), line.lstrip()[0] == "."))
            if len(self.first_messages) < 4 and (message := " ".join(line.split())):
                is_new = message not in self.first_messages and not _HARMLESS.match(message)
                self.first_messages += [message] if is_new else []


class _TranscriptReader:
    def __init__(self, script: ControlScript, errors: _Errors) -> None:
        self.metrics: dict[str, Value | None] = dict.fromkeys(script.reported)
        self.aborts = 0
        self.remarks: dict[str, None] = {}
        self._sources = script.sources
        self._unknown, self._failed = errors.unknown_vectors, errors.failed_measurements
        self._invalid = _failed_lets(script, errors) | {name for name, _ in self._failed}
        """Vectors computed from an aborted analysis, or left stale by a command that failed."""
        self._aborted = False
        self._in_analysis: set[str] = set()
        self._in_regions = False
        self._last_measured = ""

    def read(self, line: str) -> None:
        if self._in_regions or line == REGIONS_START:
            self._in_regions = not line.startswith(REGIONS_END)
        elif line.startswith(STARTED):
            self._aborted, self._in_analysis = False, set()
        elif line.startswith(ENDED):
            self._aborted = line.split()[1:] != ["0"]
            self.aborts += self._aborted
            for name in self._in_analysis if self._aborted else ():
                self._invalidate(name)
            for name, is_dot_card in self._failed:
                if is_dot_card and name not in self._in_analysis:
                    self._invalidate(name)
        elif line.startswith(MEASURED):
            name = line.split()[-1].lower()
            if name != self._last_measured and (name, False) in self._failed:
                self._invalidate(name)
            self._last_measured = ""
        elif line.startswith(ASSIGNED):
            if self._aborted:  # it may be printed after a later, good analysis
                self._invalid.add(line.split()[-1])
        elif failed := _FAILED_MEASURE.match(line):
            self._invalidate(failed[1].lower())
        elif line.startswith("Index "):
            self.remarks["a waveform was printed, and a metric must be one number"] = None
        elif (result := _RESULT.match(line)) and not result[4].startswith(" bytes"):
            name, padding, written = result[1].lower(), result[2], result[3]
            self._in_analysis.add(name)
            # A measurement pads its value, and `print` does not.
            if len(padding) > 1:
                self._invalid.discard(name)
                self._last_measured = name
            is_spurious_zero = read_float(written) == 0 and self._is_spurious_zero(name)
            if self._aborted or written == "failed" or is_spurious_zero:
                self._invalidate(name)
            else:
                self.metrics[name] = None if self._is_stale(name) else self._value(name, written)

    def _is_spurious_zero(self, name: str) -> bool:
        """Whether a 0 from `meas` is due to an empty window, or a `when` on a missing vector."""
        is_empty = all(self.metrics.get(f"{WINDOW}{kind}_{name}") == 0 for kind in WINDOW_KINDS)
        return is_empty or not self._unknown.isdisjoint(self._sources.get(name, ()))

    def _invalidate(self, name: str) -> None:
        self._invalid.add(name)
        self.metrics[name] = None

    def _is_stale(self, name: str) -> bool:
        sources = reachable(vectors_in(name), lambda vector: self._sources.get(vector, ()))
        return not self._invalid.isdisjoint(sources)

    def _value(self, name: str, written: str) -> Value | None:
        real, comma, imaginary = written.partition(",")
        if not comma or not imaginary or read_float(real) is None:
            return read_value(written.rstrip(","))
        if read_float(imaginary) == 0:
            return read_float(real)
        self.remarks[f"{name} is complex, so take its mag(), db() or ph()"] = None
        return None


def _failed_lets(script: ControlScript, errors: _Errors) -> set[str]:
    """The vectors whose `let` failed, matched by the expression that ngspice's error quotes."""
    failed = errors.failed_expressions - {*map(_without_spaces, script.added_lets)}
    names = set()
    for text in failed:
        fitting = []
        for name, expression in script.lets:
            parts = re.split(r"\$&?\{?[\w.]+\}?", _without_spaces(expression))
            if re.fullmatch(".*".join(map(re.escape, parts)), text):
                fitting.append((sum(map(len, parts)), name))
        # `let x = $y` fits any text, so only those that fit most of it count.
        names |= {name for length, name in fitting if length == max(fitting)[0]}
    return names


def _without_spaces(expression: str) -> str:
    return "".join(expression.lower().split())
