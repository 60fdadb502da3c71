"""A file of waveforms, whichever simulator wrote it."""

import codecs
import itertools
import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from simscout.adapters.final_row import TableError
from simscout.adapters.mumax3 import table as mumax3
from simscout.adapters.oommf import odt
from simscout.adapters.waveforms.plot import Plot, Signal
from simscout.adapters.waveforms.raw_file import read_raw
from simscout.problem.cells import Cells
from simscout.problem.errors import SpecError
from simscout.problem.sheet import Sheet, starts_as_number, without_unit
from simscout.problem.sheets import find_table
from simscout.problem.units import read_float


def read_plots(path: Path, names: Collection[str]) -> list[Plot]:
    """`names` are signals that are wanted, by which a table's header is found."""
    content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    if content.startswith(b"Title:"):
        return read_raw(content)
    if content.startswith(b"# ODT"):
        signals = _signals(*odt.read_table(path))
        # A minimisation has no time.
        first = {"Simulation time": 0, "Iteration": 1}
        signals.sort(key=lambda signal: first.get(signal.names[-1], 2))
        return [Plot(signals)]
    if content.startswith(b"# t (s)\t"):
        return [Plot(_signals(*mumax3.read_table(path)))]
    return read_text_plots(content.decode(errors="replace"), names, path.name)


def read_text_plots(text: str, names: Collection[str], source: str) -> list[Plot]:
    try:
        sheet = read_columns(text, names)
        # Programs print units, warnings and a closing line around their numbers.
        rows = [row for row in sheet.rows if 2 * sum(map(is_number, row[1])) >= len(row[1])]
        cells = Cells(replace(sheet, rows=rows).even(may_be_short=False), typed=False)
        columns = [cells.metric(index, may_be_text=True) for index in range(len(sheet.header))]
    except SpecError as error:
        raise TableError(f"{source}: {str(error).rstrip('.')}") from None
    headers = [(name, without_unit(name)) for name in sheet.header]
    return [Plot(_joined(_signals(headers, zip(*columns, strict=True))))]


def read_columns(text: str, names: Collection[str] = ()) -> Sheet:
    """A table with or without a header."""
    sheet = find_table(text, names)
    if not all(map(is_number, sheet.header)):
        return sheet
    numbers = [f"column {index + 1}" for index in range(len(sheet.header))]
    return Sheet(numbers, [(1, sheet.header), *sheet.rows], sheet.separator)


def is_number(cell: str) -> bool:
    """Whether it starts like one, or is one that is not finite."""
    return starts_as_number(cell) or read_float(cell) is not None


def _signals(names: Sequence[tuple[str, ...]], rows: Iterable[Sequence[object]]) -> list[Signal]:
    columns = list(zip(*rows, strict=True))
    if not columns:
        raise TableError("the table has no rows")
    return [
        Signal(known, [x if isinstance(x, int | float) else math.nan for x in column])
        for known, column in zip(names, columns, strict=True)
    ]


def _joined(signals: list[Signal]) -> list[Signal]:
    """`wrdata` repeats the sweep before each signal, and gives a complex one two columns."""
    sweep, joined = signals[0], signals[:1]
    for names, alike in itertools.groupby(signals[1:], lambda signal: signal.names):
        real, *others = alike
        if names == sweep.names:
            if real.values != sweep.values:
                raise TableError("its signals have different sweeps. Write each to its own file")
        elif len(others) == 1:
            joined.append(Signal(names, list(map(complex, real.values, others[0].values))))
        else:
            joined += [real, *others]
    return joined
