"""Having ngspice write the signals that the study measures, from every analysis of the deck."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from simscout.adapters.final_row import TableError
from simscout.adapters.waveforms.plot import Plot
from simscout.adapters.waveforms.raw_file import read_raw

_FILE = "simscout.raw"
_VECTOR = "simscout_signal_"


def capture(signals: Sequence[str]) -> list[str]:
    """Commands for the end of the deck. An analysis need not have every signal."""
    if not signals:
        return []
    # `write` writes nothing if one vector is missing, so each starts as a single number.
    vectors = {f"{_VECTOR}{index}": text for index, text in enumerate(signals)}
    return [
        *("set filetype=binary", "set appendwrite", "foreach simscout_plot $plots"),
        *("strcmp simscout_other $simscout_plot const", "if $simscout_other <> 0"),
        "setplot $simscout_plot",
        *(f"let {vector} = {x}" for vector, text in vectors.items() for x in ("-1e300", text)),
        f"write {_FILE} {' '.join(vectors)}",
        *("end", "end"),
    ]


def read_captured(folder: Path, signals: Sequence[str]) -> list[Plot]:
    if not (folder / _FILE).exists():
        raise TableError("the deck left no analysis. Does it `destroy` its plots?")
    names = {f"{_VECTOR}{index}": text for index, text in enumerate(signals)}
    plots = []
    for plot in read_raw((folder / _FILE).read_bytes()):
        # ngspice writes a voltage called x as v(x).
        named = [
            replace(x, names=(names.get(x.names[0].rstrip(")").rpartition("(")[2], x.names[0]),))
            for x in plot.signals
            if x.values[0] != -1e300
        ]
        plots.append(Plot(named, plot.kind))
    return plots
