"""SPICE's raw files, binary or ASCII, with any number of plots."""

import re
from array import array
from collections.abc import Sequence

from simscout.adapters.final_row import TableError
from simscout.adapters.waveforms.plot import Plot, Signal

_HEADER = re.compile(
    rb"\s*Title:.*?^Plotname:([^\n]*)\nFlags:([^\n]*).*?^No\. Points: *(\d+).*?^Variables:(.*?)"
    rb"^(Binary|Values):\r?\n",
    re.DOTALL | re.MULTILINE,
)
_KINDS = {"transient": "tran", "operating": "op", "integrated": "total", "distortion": "disto"}


def read_raw(content: bytes) -> list[Plot]:
    plots, position = [], 0
    while header := _HEADER.match(content, position):
        title, flags, count, listed, form = (x.decode(errors="replace") for x in header.groups())
        variables = [line.split("\t")[2:] for line in listed.strip("\r\n").splitlines()]
        is_complex = "complex" in flags
        size = int(count) * len(variables) * (1 + is_complex)
        if form == "Binary":
            position = header.end() + 8 * size
            numbers = array(
                "d", content[header.end() : position] if position <= len(content) else b""
            )
        else:
            position = end if (end := content.find(b"Title:", header.end())) > 0 else len(content)
            numbers = _ascii(content[header.end() : position], len(variables) * (1 + is_complex))
        if len(numbers) != size or not size:
            raise TableError("the raw file is cut short")
        values: Sequence[complex] = numbers
        if is_complex:
            values = list(map(complex, numbers[::2], numbers[1::2]))
        if not all(len(words) > 1 for words in variables):
            raise TableError("the raw file is not in ngspice's format")
        signals = [
            Signal((name,), values[index :: len(variables)], "decibel" in about, "dims=" in about)
            for index, (name, about, *_) in enumerate(variables)
        ]
        kind = "".join(title.lower().split()[:1])
        plots.append(Plot(signals, _KINDS.get(kind, kind)))
    if not plots or content[position:].strip():
        raise TableError("the raw file is cut short, or is not in ngspice's format")
    return plots


def _ascii(text: bytes, width: int) -> "array[float]":
    """Each point starts with its index."""
    words = text.replace(b",", b" ").split()
    del words[:: width + 1]
    try:
        return array("d", map(float, words if text.endswith(b"\n") else []))
    except ValueError:
        raise TableError("the raw file has text among its numbers") from None
