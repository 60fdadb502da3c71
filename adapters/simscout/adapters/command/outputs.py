"""Declared outputs of a program: another name, a pattern, or a column, in any of its files."""

import collections
import json
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from simscout.adapters.command.printed import array_error, read_quantities
from simscout.adapters.command.quantities import Quantity, QuantityReader
from simscout.adapters.formats.readers import (
    check_finished,
    check_format,
    detect_format,
    read_last_value,
)
from simscout.adapters.formats.table import Source
from simscout.adapters.input_files import check_inside_run, find_output, original_if_appended
from simscout.adapters.processes.output import find_matches, read_chunks
from simscout.adapters.simulator import Measurement, TableError
from simscout.adapters.user_text import as_text
from simscout.problem.errors import SpecError, choices
from simscout.problem.flattening import as_numbers
from simscout.problem.tables import read_table

Text = Callable[[], Iterator[str]]
"""Returns a new iterator over the chunks of a text."""

_LONGEST_BARE_OUTPUT = 1 << 20
_SOURCE = "the source"
_PATTERN_PART = r"(?:\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|"
_GROUP = re.compile(
    rf"({_PATTERN_PART}\(\?(?!P<)|[^(\\\[])*+)(\((?:\?P<\w+>)?)({_PATTERN_PART}[^)\\\[])*+)"
)
"""Splits a regex into the part before its group, the opening bracket, and the group's start."""
_OTHER_NUMBERS = (
    r"(?<![\w.*-])(?:[+-]?(?i:nan|inf|infinity)\b|\*{3,}|-\.?\d[\d.]*(?:[eEdD][+-]?\d+)?)"
)
_NOT_WITHIN_A_NUMBER = r"(?<![\d.])(?<!\W-)(?<![\d.][eEdD])(?<![\d.][eEdD][+-])"


@dataclass(frozen=True)
class Printed:
    """What each of a run's steps printed."""

    stdout: Sequence[Text]
    stderr: Sequence[Text] = ()

    def standard_output(self) -> Iterator[str]:
        return _joined(self.stdout)

    @contextmanager
    def as_file(self, folder: Path) -> Iterator[Path]:
        """Standard output as a temporary file, since the table readers make several passes."""
        with tempfile.TemporaryDirectory(dir=folder if folder.is_dir() else None) as scratch:
            path = Path(scratch, "the output")
            with path.open("w", encoding="utf-8", errors="replace") as file:
                file.writelines(self.standard_output())
            yield path

    def combined(self) -> Iterator[str]:
        """Standard error and then standard output, so that a value in standard output wins."""
        return _joined([*self.stderr, *self.stdout])


def file_chunks(path: Path) -> Iterator[str]:
    """The text of a file. If the run appended to a copied file, only the appended part."""
    old = 0
    if original := original_if_appended(path):
        with as_text(original.open("rb")) as file:
            old = sum(map(len, read_chunks(file)))
    with as_text(path.open("rb")) as file:
        for chunk in read_chunks(file):
            yield chunk[max(old, 0) :]
            old -= len(chunk)


class _OutputTable(msgspec.Struct):
    file: str | None = None
    name: str | None = None
    pattern: str | None = None
    column: str | None = None
    format: str | None = None


@dataclass(frozen=True)
class DeclaredOutput:
    file: str | None
    """None for what the program prints."""
    name: str | None
    pattern: re.Pattern[str] | None
    column: str | None
    file_format: str | None = None

    def read(self, metric: str, run: "_Sources") -> Quantity:
        """Raises a LookupError whose text completes a sentence that starts with the file's name."""
        path = None if self.file is None else find_output(run.folder, self.file)
        try:
            if self.pattern is None and (path or self.column or self.file_format):
                with nullcontext(path) if path else run.printed.as_file(run.folder) as source:
                    if quantity := self._read_formatted(metric, source, run.reader):
                        return quantity
            if path:
                check_finished(Source(_SOURCE, path), self.file_format)
        except TableError as error:
            raise LookupError(_without_source(str(error))) from None
        if self.name:
            reported = run.reported(path)
            same_name = [name for name in reported if name.lower() == self.name.lower()]
            if same_name:
                return reported[self.name if self.name in same_name else same_name[0]]
            if self.pattern is None:
                raise LookupError(f'has no "{self.name}". {choices(self.name, reported, "It has")}')
        assert self.pattern
        last = collections.deque(find_matches(_widened(self.pattern), run.chunks(path)), maxlen=1)
        if not last:
            raise LookupError(f"has nothing that matches '{self.pattern.pattern}'")
        quantity = run.reader.read_match(metric, last[0])
        if quantity.value is None and not quantity.error:
            raise LookupError(f'has "{(last[0][1] or "")[:40]}", which is not a plain number')
        return quantity

    def _read_formatted(self, metric: str, path: Path, reader: QuantityReader) -> Quantity | None:
        """None if the file is of no special format, and is to be read as printed text."""
        wanted, file = self.column or self.name or "", Source(_SOURCE, path)
        found = (self.file_format or detect_format(file)).lower()
        is_guess = not (self.column or self.file_format)
        if is_guess and found == "table":
            return None
        try:
            is_single = not self.column and found != "table"
            value, unit = read_last_value(file, wanted, found, is_single=is_single)
        except TableError:
            # A log of any format may also have lines such as `name = 1.5`.
            assignment = re.compile(rf"(?i)(?<![^\s,;]){re.escape(wanted)}\s*=\s*[-+.\d]")
            if is_guess and any(map(assignment.search, file.lines())):
                return None
            raise
        if not isinstance(value, str):
            return Quantity(value, unit)
        quantity = reader.read(metric, value, may_have_remark=False)
        if quantity.value is None and not quantity.error:
            raise LookupError(f'ends with "{value}" in "{wanted}"')
        return replace(quantity, unit=quantity.unit or unit)


def _without_source(message: str) -> str:
    """A reader's message, reworded to follow the name of the file."""
    if (cause := message.removeprefix(_SOURCE)) == message:
        return f"gives no value: {cause}"
    return cause[1:] if cause[0] == " " else f"cannot be read: {cause.lstrip(':, ')}"


class _Sources:
    """The sources of one run's metrics. Each is searched for names only once."""

    def __init__(self, printed: Printed, folder: Path, reader: QuantityReader) -> None:
        self.printed, self.folder, self.reader = printed, folder, reader
        self._reported: dict[Path | None, dict[str, Quantity]] = {}

    def chunks(self, path: Path | None) -> Iterator[str]:
        return file_chunks(path) if path else self.printed.combined()

    def reported(self, path: Path | None) -> dict[str, Quantity]:
        if path not in self._reported:
            self._reported[path] = read_quantities(self.chunks(path), self.reader)
        return self._reported[path]


def read_declared(metric: str, written: object) -> DeclaredOutput:
    key = f"simulator.outputs.{metric}"
    if isinstance(written, str):
        # "v(out)" may be a name or a pattern, so it is tried as a name first.
        is_pattern = not re.fullmatch(r"[\w. ]+", written)
        return DeclaredOutput(None, written, _compile(written, key) if is_pattern else None, None)
    table = read_table(_OutputTable, written, key)
    given = [way for way in (table.name, table.pattern, table.column) if way is not None]
    if len(given) > 1:
        raise SpecError(f"{key}: give only one of `name`, `pattern` and `column`.")
    if table.file is not None:
        check_inside_run(table.file, f"{key}.file")
    pattern = None if table.pattern is None else _compile(table.pattern, f"{key}.pattern")
    if table.format is not None:
        check_format(table.format, f"{key}.format")
    name = table.name if given else metric
    return DeclaredOutput(table.file, name, pattern, table.column, table.format)


def measure(
    declared: Mapping[str, DeclaredOutput],
    printed: Printed,
    folder: Path,
    reader: QuantityReader,
    default_metric_name: str,
) -> Measurement:
    """The metrics that were printed by name or are `declared`, or else a number printed alone."""
    found = read_quantities(printed.standard_output(), reader)
    if not found and default_metric_name and not declared:
        found = _read_bare_number(printed, reader, default_metric_name)
    overridden = set(map(str.lower, declared))
    found = {name: x for name, x in found.items() if name.lower() not in overridden}
    missing = [name for name, quantity in found.items() if quantity.value is None]
    missing.sort(key=lambda name: name.lower() not in reader.wanted)
    reasons = [
        f"the output {found[name].error or f'gives {name} as no plain number, such as 1234.5'}"
        for name in missing[:3]
    ]
    run = _Sources(printed, folder, reader)
    for metric, source in declared.items():
        try:
            found[metric] = source.read(metric, run)
        except LookupError as error:
            found[metric] = Quantity(None, error=str(error))
        if found[metric].error:
            reasons.append(f"{source.file or 'the output'} {found[metric].error}")
    return Measurement(
        {name: quantity.value for name, quantity in found.items()},
        "; ".join(dict.fromkeys(reasons)).replace(".;", ";"),
        units={name: quantity.unit for name, quantity in found.items() if quantity.unit},
    )


def _read_bare_number(printed: Printed, reader: QuantityReader, name: str) -> dict[str, Quantity]:
    text = ""
    for chunk in printed.standard_output():
        text = (text + chunk).lstrip()
        if len(text) > _LONGEST_BARE_OUTPUT:
            return {}
    with suppress(ValueError, RecursionError):
        if isinstance(array := json.loads(text), list):
            if len(array) > 1 and (listed := as_numbers(array)):
                return {name: Quantity(listed)}
            if len(array) != 1:
                return {name: Quantity(None, error=array_error(name, len(array)))}
            text = str(array[0])
    quantity = reader.read(name, text, may_have_remark=False)
    is_number = type(quantity.value) in (int, float) and "\n" not in text.strip()
    return {name: quantity} if is_number or quantity.error else {}


def _joined(texts: Sequence[Text]) -> Iterator[str]:
    for index, text in enumerate(texts):
        yield "\n" * bool(index)
        yield from text()


def _widened(pattern: re.Pattern[str]) -> re.Pattern[str]:
    r"""Widen a group of digits after a label to take whatever number the program prints there.

    As written, `drag: ([\d.]+)` would pass over a final NaN or -0.5 and give an earlier
    iteration's value, and `drag.*(\d+)` would give only the last digit.
    """
    if not (parts := _GROUP.match(pattern.pattern)) or not re.search(r"\\d|0-9", parts[3]):
        return pattern
    before, opening, rest = parts[1], parts[2], pattern.pattern[parts.start(3) :]
    has_label = re.search(r"(?<!\\)[^\W\d]", before)
    before += _NOT_WITHIN_A_NUMBER * before.endswith((".*", ".+"))
    try:
        return re.compile(
            before + opening + f"{_OTHER_NUMBERS}|" * bool(has_label) + rest, pattern.flags
        )
    except re.error:  # the group is inside a lookbehind
        return pattern


def _compile(pattern: str, key: str) -> re.Pattern[str]:
    advice = r"Put one pair of brackets around the value, as in 'drag: (\S+)'."
    try:
        compiled = re.compile(pattern, re.MULTILINE)
    except re.error as error:
        raise SpecError(f"{key}: not a regular expression: {error}. {advice}") from None
    if compiled.groups != 1:
        raise SpecError(f"{key}: the pattern has {compiled.groups} groups. {advice}")
    return compiled
