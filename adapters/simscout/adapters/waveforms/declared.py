"""Measurements that a study declares, as in `bw = { measure = "bandwidth", of = "v(out)" }`."""

import inspect
import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Literal

import msgspec

from simscout.adapters.bench_tables import BenchStudy, FittedSignal
from simscout.adapters.formats.general import is_number
from simscout.adapters.formats.readers import check_format, read_plots
from simscout.adapters.input_files import InputFiles, check_inside_run, find_output
from simscout.adapters.simulator import Measurement, TableError
from simscout.adapters.values import look_up
from simscout.adapters.waveforms.curve import (
    AC_MEASURES,
    MEASURES,
    TRANSIENT_MEASURES,
    Curve,
    unit_of_measure,
)
from simscout.adapters.waveforms.plot import IN_DB, Plot, Signal, label_plots
from simscout.problem.errors import SpecError, choices
from simscout.problem.fits import CURVE, SWEEP, TARGET
from simscout.problem.goals.goals import number
from simscout.problem.limits import MAX_FIT_POINTS
from simscout.problem.study_file import naming
from simscout.problem.tables import read_number, read_table
from simscout.problem.trial import Numbers, Value
from simscout.problem.units import UnitError, convert, convert_all, is_unit, read_unit, split_header
from simscout.tabular.cells import Cells
from simscout.tabular.sheet import Sheet, fold, read_sheet, without_unit

_Column = (
    Annotated[str, msgspec.Meta(pattern=r"\A[^\x00-\x1f]+\Z")] | Annotated[int, msgspec.Meta(ge=1)]
)
_IN_RADIANS = re.compile(r"^(vp|c?ph|phase)\([^ ]*\)$|\brad", re.IGNORECASE)
_PHASE = re.compile(r"\b(?:vp|ip|ph|phase)\(|^phase(?:[ _]*[(\[]?(?:deg|rad|°)\w*[)\]]?)?$", re.I)
_COUNTER = re.compile(r"(?:mc_?)?(?:index|run|sample|trial|seed|case)", re.IGNORECASE)
_OPTIONS = "at", "level", "edge", "nth", "drop", "within", "target"


class _MeasureTable(msgspec.Struct, rename={"start": "from", "end": "to"}):
    measure: str
    of: _Column
    file: str | None = None
    format: str | None = None
    analysis: str = ""
    step: int | None = None
    against: _Column | None = None
    phase: _Column | None = None
    db: bool | None = None
    start: Any = None
    end: Any = None
    at: Any = None
    level: Any = None
    edge: Literal["rising", "falling", "either"] | None = None
    nth: int | None = None
    drop: Annotated[float, msgspec.Meta(gt=0)] | None = None
    within: Annotated[float, msgspec.Meta(gt=0, lt=1)] | None = None
    target: Any = None


@dataclass(frozen=True)
class Measure:
    written: _MeasureTable
    options: dict[str, Any]

    @property
    def columns(self) -> list[str | int]:
        named = self.written.of, self.written.against, self.written.phase
        return [name for name in named if name is not None]

    def evaluate(
        self, plots: Sequence[Plot], sides: dict[str, Numbers] | None = None
    ) -> tuple[float, str]:
        """The value, and its unit if that is known. A distance puts what it compared in `sides`."""
        written, name = self.written, self.written.measure
        plot = self._choose(plots).step(written.step)
        signal = plot.signal(written.of)
        sweep = self._sweep(plot, signal)
        in_db = signal.is_decibels if written.db is None else written.db
        curve = Curve.of(sweep.values, signal.values, in_db, signal.is_complex)
        if len(curve.xs) < 2 and name != "value":
            raise TableError("it has one sample. Have the simulator save a row at each step")
        if written.phase is not None:
            curve = replace(curve, phases=_degrees(plot.signal(written.phase)))
        units = plot.unit_of(signal), plot.unit_of(sweep)
        if name in ("mean", "rms") and (sweep.is_counter or _COUNTER.fullmatch(sweep.names[0])):
            return _average(curve, written), units[0]
        if period := _phase_period(signal, curve):
            curve = curve.with_phase_wraps(period)
        options = self.options
        if target := options.get("target"):
            # SPICE's signals are in SI units, and so are a Touchstone file's by name.
            in_si = plot.kind not in ("", "run") and not sweep.names[0].startswith("column ")
            axes = replace(sweep, unit=units[1]), replace(signal, unit=units[0])
            options = options | {"target": target.points(*axes, in_si)}
        curve = curve.between(written.start, written.end)
        value = MEASURES[name](curve, **options)
        if target and sides is not None:
            xs, wanted = zip(*options["target"], strict=True)
            sides |= {CURVE: tuple(map(curve.at, xs)), TARGET: wanted}
        return value, unit_of_measure(name, *units)

    def whole(self, plots: Sequence[Plot], fitted: FittedSignal) -> tuple[Numbers, Numbers, str]:
        """The signal, its sweep in the unit of the data, and its own unit."""
        written = self.written
        plot = self._choose(plots).step(written.step)
        signal = plot.signal(written.of)
        sweep = self._sweep(plot, signal)
        if written.against is None and fitted.against and plot.length is not None:
            with suppress(TableError):  # a table may have a column named as the data's sweep
                sweep = plot.signal(fitted.against)
        curve = Curve.of(sweep.values, signal.values, False, signal.is_complex)
        xs: Numbers = tuple(curve.xs)
        if fitted.sweep_unit and (unit := plot.unit_of(sweep)):
            xs = convert_all(xs, unit, fitted.sweep_unit)
        return tuple(curve.ys), xs, plot.derived_unit(written.of)

    def _sweep(self, plot: Plot, signal: Signal) -> Signal:
        against = self.written.against
        return plot.signals[signal.sweep] if against is None else plot.signal(against)

    def _choose(self, plots: Sequence[Plot]) -> Plot:
        written, name = self.written, self.written.measure
        fitting = label_plots(plots, written.of, written.analysis)
        if len(fitting) > 1 and plots[0].kind == "run":
            fitting = self._runs_in_window(fitting) or fitting
        is_response = name in AC_MEASURES or IN_DB.search(str(written.of))
        hint = "ac" if is_response else "tran" if name in TRANSIENT_MEASURES else ""
        swept = [
            label
            for label, plot in fitting.items()
            if (plot.length or len(plot.signal(written.of).values)) > 1
        ] or list(fitting)
        likely = [label for label in swept if fitting[label].kind == hint] or swept
        if len(likely) > 1:
            listed = ", ".join(likely if len(likely) < 9 else [*likely[:3], "...", likely[-1]])
            raise TableError(f"it is in several analyses. Set `analysis` to one of {listed}")
        return fitting[likely[0]]

    def _runs_in_window(self, runs: dict[str, Plot]) -> dict[str, Plot]:
        """Of a LAMMPS log's consecutive runs, those that cover the measurement's whole window."""
        written, labels = self.written, list(runs)
        ends = written.start, written.end
        if written.measure == "value":
            ends = (written.end if written.at is None else written.at,) * 2
            if ends[0] is None:
                return {labels[-1]: runs[labels[-1]]}

        def holds(label: str) -> bool:
            xs = self._sweep(runs[label], runs[label].signal(written.of)).values
            return all(
                label == outermost if x is None else xs[0].real <= x <= xs[-1].real
                for x, outermost in zip(ends, (labels[0], labels[-1]), strict=True)
            )

        return {label: runs[label] for label in filter(holds, labels)}


class Measures:
    def __init__(
        self, outputs: Mapping[str, Any], files: InputFiles, study: BenchStudy | None = None
    ) -> None:
        self._wanted = study.own_signals if study else {}
        self._distances = {x.lower(): x for x in study.problem.distances} if study else {}
        entries = {metric.lower(): entry for metric, entry in outputs.items()}
        self.fitted = {
            metric: measure
            for metric, signal in self._wanted.items()
            if (measure := _read_signal(metric, signal, entries.get(metric.lower()), files))
        }
        """The signals of `[fit.*]`. An entry of `outputs` with that name says where one is."""
        outputs = {n: x for n, x in outputs.items() if n.lower() not in map(str.lower, self.fitted)}
        self.declared = {
            metric: _read_measure(entry, f"simulator.outputs.{metric}", files)
            for metric, entry in outputs.items()
            if isinstance(entry, Mapping) and {"measure", "of"} & {*map(str.lower, entry)}
        }
        self.others = {metric: x for metric, x in outputs.items() if metric not in self.declared}
        self.files = {file for x in self._all if (file := x.written.file)}

    @property
    def _all(self) -> list[Measure]:
        return [*self.declared.values(), *self.fitted.values()]

    def signals(self, file: str | None) -> list[str]:
        """The names wanted from `file`, or with None from the simulator's own results."""
        return [name for name in self._columns(file) if isinstance(name, str)]

    def _columns(self, file: str | None) -> list[str | int]:
        """The columns wanted from `file`: first those given by name, then by number."""
        measures = [measure for measure in self._all if measure.written.file == file]
        named = dict.fromkeys(name for measure in measures for name in measure.columns)
        return sorted(named, key=lambda name: isinstance(name, int))

    def add_to(
        self, measured: Measurement, folder: Path, read_default: Callable[[list[Any]], list[Plot]]
    ) -> Measurement:
        """Add each measurement. `read_default` gives the plots for those that name no file."""
        sweeps = [signal.against for signal in self._wanted.values() if signal.against]

        @cache
        def plots_in(file: str | None, format: str | None) -> list[Plot]:
            if file is None:
                return read_default([*self._columns(None), *sweeps])
            try:
                path = find_output(folder, file)
            except LookupError as error:
                raise TableError(f"{file} {error}") from None
            return read_plots(path, [*self._columns(file), *sweeps], format)

        overridden = set(map(str.lower, self.declared))
        metrics: dict[str, Value | None] = {
            name: x for name, x in measured.metrics.items() if name.lower() not in overridden
        }
        units = {name: unit for name, unit in measured.units.items() if name in metrics}
        reasons = []
        for metric, measure in self.declared.items():
            sides: dict[str, Numbers] = {}
            try:
                metrics[metric], units[metric] = measure.evaluate(
                    plots_in(measure.written.file, measure.written.format),
                    sides if metric.lower() in self._distances else None,
                )
                if len(sides.get(CURVE, ())) * len(self._distances) <= MAX_FIT_POINTS // 2:
                    metrics |= {self._distances[metric.lower()] + n: x for n, x in sides.items()}
            except (TableError, OverflowError) as error:
                metrics[metric] = None
                reasons.append(f"{metric}, of {measure.written.of}: {str(error).rstrip('.')}")
        for metric, measure in self.fitted.items():
            written = measure.written
            if written.file is None and isinstance(x := look_up(str(written.of), metrics), tuple):
                metrics = _without(metric, metrics) | {metric: x}  # the simulator printed a list
                continue
            metrics = _without(metric, metrics)
            try:
                metrics[metric], metrics[metric + SWEEP], units[metric] = measure.whole(
                    plots_in(written.file, written.format), self._wanted[metric]
                )
            except (TableError, UnitError) as error:
                metrics[metric] = None
                reasons.append(f"{metric}, of {written.of}: {str(error).rstrip('.')}")
        reason = "; ".join(filter(None, [*reasons, measured.reason]))
        units = {name: unit for name, unit in units.items() if unit}
        return replace(measured, metrics=metrics, reason=reason, units=units)


def _without(metric: str, metrics: Mapping[str, Value | None]) -> dict[str, Value | None]:
    return {name: value for name, value in metrics.items() if name.lower() != metric.lower()}


def _read_signal(
    metric: str, signal: FittedSignal, output: object, files: InputFiles
) -> Measure | None:
    """None if its entry of `outputs` reads a list in another way, as by a name in a file."""
    entry: dict[str, Any] = {"of": metric}
    if isinstance(output, Mapping):
        own = {"of" if key.lower() == "column" else key.lower(): x for key, x in output.items()}
        if "of" not in own or "measure" in own:
            return None
        entry |= own
    elif output is not None:
        entry["of"] = output
    entry |= {"against" if key == "sweep" else key: x for key, x in signal.decisive.items()}
    return _read_measure(entry | {"measure": "value"}, f"fit.{metric}", files)


def _phase_period(signal: Signal, curve: Curve) -> float:
    """360 or 2 pi if the signal is a phase that may wrap, and otherwise 0."""
    name, size = signal.names[0], max(map(abs, curve.ys))
    if curve.phases or size > 360 or not _PHASE.search(name):
        return 0
    is_scaled = re.search(r"deg|°|180|360|57\.|^phase$", name, re.IGNORECASE)
    return 360 if is_scaled or size > 2.001 * math.pi else 2 * math.pi


def _average(curve: Curve, written: _MeasureTable) -> float:
    """The mean or RMS of separate runs, as in a Monte Carlo analysis, which all count alike."""
    start = -math.inf if written.start is None else written.start
    end = math.inf if written.end is None else written.end
    if not (ys := [y for x, y in zip(curve.xs, curve.ys, strict=True) if start <= x <= end]):
        raise TableError("it has no row between `from` and `to`")
    return fmean(ys) if written.measure == "mean" else math.sqrt(fmean(y * y for y in ys))


def _degrees(phase: Signal) -> Sequence[float]:
    """A phase in degrees. ngspice's vp() is in radians, unless the deck sets `units=degrees`."""
    curve = Curve.of([], phase.values, in_db=False)
    # A loop's phase in degrees always exceeds 4 pi somewhere, so a smaller one is in radians.
    if curve.phases or max(map(abs, curve.ys)) > 4 * math.pi:
        return curve.phases or curve.ys
    if not any(map(_IN_RADIANS.search, phase.names)):
        raise TableError("its phase seems to be in radians. Give a column in degrees")
    return list(map(math.degrees, curve.ys))


def _read_measure(entry: Mapping[str, Any], key: str, files: InputFiles) -> Measure:
    written = read_table(_MeasureTable, entry, key)
    name = written.measure = re.sub(r"[ -]", "_", written.measure.lower())
    if name not in MEASURES:
        raise SpecError(f'{key}.measure: "{name}" is unknown. {choices(name, MEASURES)}')
    for field, key_name in ("start", "from"), ("end", "to"), ("at", "at"), ("level", "level"):
        if (given := getattr(written, field)) is not None:
            setattr(written, field, float(read_number(given, f"{key}.{key_name}")))
    if None not in (written.start, written.end) and written.start >= written.end:
        raise SpecError(f"{key}: `from` is not below `to`. Swap them.")
    for field in "nth", "step":
        if getattr(written, field) == 0:
            raise SpecError(f"{key}.{field}: count from 1, or back from -1 for the last.")
    if written.file is not None:
        check_inside_run(written.file, f"{key}.file")
    elif written.format is not None:
        raise SpecError(f"{key}.format: it is the format of a file. Name that in `file`.")
    check_format(written.format, f"{key}.format")
    options = {option: x for option in _OPTIONS if (x := getattr(written, option)) is not None}
    _, *taken = inspect.signature(MEASURES[name]).parameters
    for option in options.keys() - taken:
        raise SpecError(f"{key}.{option}: {name} takes no such key. Remove it.")
    if "target" in taken:
        names = [name for name in (written.of, written.against) if isinstance(name, str)]
        options["target"] = read_target(written.target, names, f"{key}.target", files)
    return Measure(written, options)


_SYNONYMS = {"t", "time", "simulation_time"}, {"f", "freq", "frequency"}


@dataclass(frozen=True)
class Target:
    header: list[str]
    columns: list[list[float | None]]

    def points(self, sweep: Signal, signal: Signal, in_si: bool) -> list[tuple[float, float]]:
        """The target's (x, y) points, in the units of the simulator's `sweep` and `signal`."""
        x, y = self._find(sweep.names, _SYNONYMS), self._find(signal.names)
        rest = [index for index in range(len(self.header)) if index not in (x, y)]
        if len(rest) > (x, y).count(None) and None in (x, y):
            lacking = (sweep if x is None else signal).names[-1]
            raise TableError(
                f'the target has the columns {", ".join(self.header)}, and none is "{lacking}". '
                "Rename one, or keep only two"
            )
        x = rest.pop(0) if x is None else x
        y = rest.pop(0) if y is None else y
        pairs = zip(self._scaled(x, sweep, in_si), self._scaled(y, signal, in_si), strict=True)
        if not (points := [(a, b) for a, b in pairs if a is not None and b is not None]):
            raise TableError("the target has no row with both numbers")
        return points

    def _find(self, names: Sequence[str], synonyms: Collection[set[str]] = ()) -> int | None:
        wanted = {*map(fold, names), *map(without_unit, names)}
        for spellings in wanted, wanted.union(*(group for group in synonyms if group & wanted)):
            found = [
                index
                for index, name in enumerate(self.header)
                if {fold(name), without_unit(name)} & spellings
            ]
            if len(found) > 1:
                raise TableError(f'the target has {len(found)} columns "{names[-1]}". Keep one')
            if found:
                return found[0]
        return None

    def _scaled(self, index: int, signal: Signal, in_si: bool) -> list[float | None]:
        """A column in the unit of the simulator's signal."""
        header, values = self.header[index], self.columns[index]
        written = split_header(header)[1]
        if written in ("", signal.unit) or re.fullmatch(r"[vViI]\w{0,2}\([^()]*\)", header):
            return values
        if signal.unit and is_unit(written):
            try:
                return [x if x is None else convert(x, written, signal.unit) for x in values]
            except UnitError as error:
                raise TableError(f'the target\'s column "{header}": {error}') from None
        if not (unit := read_unit(written)) or not unit.power:
            return values
        if not in_si:
            raise TableError(
                f'the target\'s column "{header}" is in {written}, and "{signal.names[0]}" has no '
                "unit. Write the target in the simulator's unit, with none in its header"
            )
        return [x and x * 10.0**unit.power for x in values]


def read_target(given: object, names: Collection[str], key: str, files: InputFiles) -> Target:
    """Read a target curve from a list of pairs, or from a file whose header has `names`."""
    if isinstance(given, str):
        path = files.add(given, key)
        with naming(f"{key}: {given}"):
            target = _from_sheet(read_sheet(path, names))
        if len(target.columns) > 1:
            return target
    pairs = given if isinstance(given, list) else []
    if not pairs or not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise SpecError(
            f'{key}: give a CSV with two columns of numbers, or pairs: [["1k", 0], ["10k", -20]].'
        )
    columns = zip(*pairs, strict=True)
    return Target(["", ""], [[float(read_number(x, key)) for x in column] for column in columns])


def _from_sheet(sheet: Sheet) -> Target:
    if all(map(is_number, filter(None, sheet.header))):
        header = [name and f"column {index + 1}" for index, name in enumerate(sheet.header)]
        sheet = Sheet(header, [(1, sheet.header), *sheet.rows], sheet.separator)
    cells = Cells(sheet.padded())
    kept = [
        index
        for index, name in enumerate(sheet.header)
        if name and any(is_number(row[index]) for _, row in cells.sheet.rows)
    ]
    columns = [[x if x is None else number(x) for x in cells.metric(index)] for index in kept]
    return Target([sheet.header[index] for index in kept], columns)
