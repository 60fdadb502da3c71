"""Signals that share a sweep: one analysis of a raw file, or one table."""

import cmath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from simscout.adapters.final_row import TableError, find_column
from simscout.adapters.waveforms.curve import decibels

_CALL = re.compile(r"(\w+)\((.+)\)")
_PARTS: dict[str, Callable[[complex], float]] = {
    **dict.fromkeys(["db", "vdb"], decibels),
    **dict.fromkeys(["mag", "abs", "vm"], abs),
    **dict.fromkeys(["ph", "phase", "vp"], cmath.phase),
    **dict.fromkeys(["real", "vr"], attrgetter("real")),
    **dict.fromkeys(["imag", "vi"], attrgetter("imag")),
}


@dataclass(frozen=True)
class Signal:
    names: tuple[str, ...]
    """What it may be called, from the full name to the shortest."""
    values: Sequence[complex]
    in_db: bool = False
    is_padded: bool = False
    """It is not as long as the sweep, so that ngspice filled it up with zeros."""


@dataclass(frozen=True)
class Plot:
    signals: list[Signal]
    """The sweep comes first."""
    kind: str = ""
    """Its analysis, as in "ac"."""

    def signal(self, name: str | int) -> Signal:
        """By its name, by its column from 1, or as a part of another: db(v(out)), vdb(out)."""
        if isinstance(name, int):
            if name > len(self.signals):
                raise TableError(f"the table has only {len(self.signals)} columns")
            return self.signals[name - 1]
        call = _CALL.fullmatch(name)
        is_known = any(name.lower() in map(str.lower, signal.names) for signal in self.signals)
        if is_known or not call or not (part := _PARTS.get(call[1].lower())):
            return find_column([x for x in self.signals if not x.is_padded], name)
        whole = self.signal(f"v({call[2]})" if call[1][0] in "vV" else call[2])
        return Signal((name,), list(map(part, whole.values)))


def choose_plot(plots: Sequence[Plot], name: str | int, analysis: str, hint: str) -> Plot:
    """The sweep that has the signal. "ac2" is the second AC analysis, and "ac" the first."""
    kinds = [plot.kind for plot in plots]
    labels = [f"{kind}{kinds[: i + 1].count(kind)}" for i, kind in enumerate(kinds)]
    wanted = analysis.lower() + "1" * analysis.isalpha()
    if analysis and wanted not in labels:
        raise TableError(f'there is no analysis "{analysis}", only {", ".join(labels)}')
    fitting, complaint = {}, None
    for label, plot in zip(labels, plots, strict=True):
        try:
            if wanted in ("", label):
                fitting[label] = plot, len(plot.signal(name).values)
        except TableError as error:
            complaint = complaint or error
    if complaint and not fitting:
        where = f"{analysis} lacks" if analysis else "no analysis has"
        raise TableError(f"{where} it. Check its name") if plots[0].kind else complaint
    swept = [label for label, (_, length) in fitting.items() if length > 1] or list(fitting)
    likely = [label for label in swept if fitting[label][0].kind == hint] or swept
    if len(likely) > 1:
        raise TableError(f"it is in several analyses. Set `analysis` to one of {', '.join(likely)}")
    return fitting[likely[0]][0]
