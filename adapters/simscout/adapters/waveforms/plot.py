"""Signals that share a sweep, as in one analysis or one table, and expressions of them."""

import cmath
import itertools
import math
import operator
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from simscout.adapters.simulator import TableError
from simscout.adapters.waveforms.curve import decibels
from simscout.problem.errors import SpecError, choices
from simscout.problem.goals import operations
from simscout.problem.goals.expression import Call, Constant, Expression, Name, parse_expression

IN_DB = re.compile(r"^\s*v?db\(|^\s*[12]0\s*\*\s*log10\(|[_ (\[]db[)\]]?$|^db$", re.IGNORECASE)

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "db": decibels,
    **dict.fromkeys(["mag", "abs"], abs),
    **dict.fromkeys(["ph", "phase"], cmath.phase),
    **dict.fromkeys(["real", "re"], operator.attrgetter("real")),
    **dict.fromkeys(["imag", "im"], operator.attrgetter("imag")),
    "conj": operator.methodcaller("conjugate"),
}
_ON_COMPLEX: dict[str, Callable[..., Any]] = _FUNCTIONS | {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "negative": operator.neg,
}
_KEEPING_UNIT = {"negative", "positive", "mag", "abs", "real", "re", "imag", "im", "conj"}
_SPICE_PARTS = {"": "", "db": "db", "m": "mag", "p": "ph", "r": "real", "i": "imag"}
_SPICE_CALL = r"(?P<quantity>v)(?P<part>db|[mpri]|)\((?P<nodes>[^()]+)\)|i\([^()]+\)"
_SPICE_UNITS = {"time": "s", "freq": "Hz", "frequency": "Hz", "v()": "V", "i()": "A"}
_OPERATOR = re.compile(r"[-+*/<>]")


@dataclass(frozen=True)
class Signal:
    names: tuple[str, ...]
    """What it may be called, from the full name to the shortest."""
    values: Sequence[complex] = ()
    in_db: bool = False
    is_zero_padded: bool = False
    """It is not as long as the sweep, so that ngspice filled it up with zeros."""
    is_complex: bool = False
    """Even where its imaginary part is 0. ngspice writes real signals as complex ones too."""
    sweep: int = 0
    """The index of the signal that it is swept against."""
    unit: str = ""
    is_counter: bool = False
    """It numbers separate runs, so interpolating between its values has no meaning."""

    @property
    def is_decibels(self) -> bool:
        return self.in_db or any(map(IN_DB.search, self.names))


@dataclass(frozen=True)
class Plot:
    signals: list[Signal]
    kind: str = ""
    """Its analysis, as in "ac"."""
    length: int | None = None
    """How many rows its table has, if it was read from one."""
    starts: Sequence[int] = ()
    """In a stepped simulation, the row at which each step starts."""
    phase_unit: str = ""
    """That of the phases that the simulator computed, if it is known."""

    def signal(self, name: str | int) -> Signal:
        """By its name, by its column from 1, or as an expression of others: db(v(out) / v(in))."""
        expression = self._expression(name)
        if isinstance(expression, Name):
            return self.signals[int(expression.name)]
        used = [self.signals[int(index)] for index in expression.names]
        values = list(self._evaluate(expression, len(used[0].values)))
        is_complex = any(x.is_complex for x in used) and any(type(x) is complex for x in values)
        in_db = self._is_in_db(expression)
        return Signal((str(name),), values, in_db, is_complex=is_complex, sweep=used[0].sweep)

    def unit_of(self, signal: Signal) -> str:
        """From the file, or else from its SPICE name."""
        return signal.unit or self._spice_unit(signal.names[0])

    def derived_unit(self, name: str | int) -> str:
        """That of a signal, or of an expression that shows it, such as -i(vd) or vp(out)."""
        bound, phase_unit, whole = self._expression(name), "rad", self.signals
        if isinstance(bound, Name):  # the simulator may have evaluated an expression of that name
            if (unit := self.unit_of(self.signals[int(bound.name)])) or isinstance(name, int):
                return unit
            phase_unit, whole = self.phase_unit, []

        def unit_in(expression: Expression) -> str:
            match expression:
                case Name(own) | Constant(str(own)):
                    with suppress(TableError):
                        return self.unit_of(self.signals[int(self._find(own).name)])
                    return self._spice_unit(own)
                case Call("ph" | "phase" | "cph"):
                    return phase_unit
                case Call(operation, (argument,)) if operation in _KEEPING_UNIT:
                    return unit_in(argument)
                case Call("+" | "-", arguments):  # a difference of °C or of dBm has another unit
                    first, *others = set(map(unit_in, arguments))
                    return first if not others and first in ("V", "A", phase_unit) else ""
            return ""

        with suppress(SpecError):
            return unit_in(parse_expression(_quoted(str(name), whole), "", {*_FUNCTIONS, "cph"}))
        return ""

    def _spice_unit(self, name: str) -> str:
        return spice_unit(name) if self.kind in ("op", "dc", "ac", "tran", "noise") else ""

    def columns_for(self, names: Collection[str | int]) -> set[int]:
        """The indexes of the columns that `names` need. Unknown names are skipped."""
        used: set[int] = set()
        for name in names:
            with suppress(TableError):
                used.update(map(int, self._expression(name).names))
        return used | {self.signals[index].sweep for index in used}

    def step(self, number: int | None) -> "Plot":
        """One step of a stepped simulation, counted from 1, or back from -1."""
        count = max(len(self.starts), 1)
        if number is None and count > 1:
            raise TableError(f"the simulation has {count} steps. Choose one with `step`")
        if number and abs(number) > count:
            raise TableError(f"there is no step {number}, only {count}")
        if not number or count == 1:
            return self
        start, end = list(itertools.pairwise([*self.starts, None]))[number - (number > 0)]
        return Plot([replace(x, values=x.values[start:end]) for x in self.signals], self.kind)

    def _expression(self, name: str | int) -> Expression:
        """Parse `name` into an expression whose variables are the indexes of signals."""
        if isinstance(name, int):
            if name > len(self.signals):
                raise TableError(f"the table has only {len(self.signals)} columns")
            return Name(str(name - 1))
        is_known = any(name.lower() in map(str.lower, signal.names) for signal in self.signals)
        if is_known or not re.search(r'[-+*/<>("]', name):
            return self._find(name)
        try:
            return self._parse(name)
        except TableError as error:
            # "total-energy" may be a spelling of "Total energy", but "a/b" is never "a-b".
            with suppress(TableError):
                found = self._find(name)
                if not _OPERATOR.search(self.signals[int(found.name)].names[0]):
                    return found
            raise error

    def _find(self, name: str) -> Name:
        found = find_column([x for x in self.signals if not x.is_zero_padded], name)
        return Name(str(next(i for i, x in enumerate(self.signals) if x is found)))

    def _parse(self, text: str) -> Expression:
        try:
            expression = self._bind(parse_expression(_quoted(text, self.signals), "", _FUNCTIONS))
        except SpecError as error:
            cause = str(error).rpartition('". ')[2].partition(" A metric with")[0]
            columns = ", ".join(x.names[-1] for x in self.signals[:40])
            raise TableError(
                f'"{text}" is no column, and no expression of columns. {cause} It has: {columns}'
            ) from None
        if not expression.names:
            raise TableError(f'"{text}" names no column')
        return expression

    def _bind(self, expression: Expression) -> Expression:
        match expression:
            case Name(name) | Constant(str(name)):
                return self._find(name)
            case Call(operation, arguments):
                return Call(operation, tuple(map(self._bind, arguments)))
        return expression

    def _evaluate(self, expression: Expression, length: int) -> Iterable[Any]:
        if isinstance(expression, Constant):
            return itertools.repeat(expression.value, length)
        if isinstance(expression, Name):
            return self.signals[int(expression.name)].values
        parts = [self._evaluate(part, length) for part in expression.arguments]
        return (_apply(expression.operation, row) for row in zip(*parts, strict=True))

    def _is_in_db(self, expression: Expression) -> bool:
        match expression:
            case Name(index):
                return self.signals[int(index)].is_decibels
            case Call("+" | "-" | "negative", arguments):
                return any(map(self._is_in_db, arguments))
        return isinstance(expression, Call) and expression.operation == "db"


def _quoted(text: str, signals: Iterable[Signal]) -> str:
    """Names such as v(out) and rms[Rho] are quoted, so that the parser takes them whole."""
    known = {
        name.lower()
        for signal in signals
        for name in signal.names
        if name.lower() in text.lower()
        and re.match(r"[^\W\d].*\W|[{@]", name)
        and not _OPERATOR.search(re.sub(r"[(\[{].*[)\]}]", "", name))
    }
    listed = "".join(f"{re.escape(name)}|" for name in sorted(known, key=len, reverse=True))

    def quote(match: re.Match[str]) -> str:
        if match["quantity"]:
            nodes = [f'"v({node.strip()})"' for node in match["nodes"].split(",")]
            return f"{_SPICE_PARTS[match['part'].lower()]}({' - '.join(nodes)})"
        return match[0] if match[0][0] in "\"'" else f'"{match[0]}"'

    names = rf"""(?i)"[^"]*"|'[^']*'|(?<![\w.])(?:{listed}{_SPICE_CALL})(?!\w)"""
    return re.sub(names, quote, text)


def _apply(operation: str, arguments: Sequence[Any]) -> Any:
    """NaN where there is no result, as for a division by 0."""
    if any(isinstance(x, str) for x in arguments):
        return math.nan
    try:
        if operation in _ON_COMPLEX:
            return _ON_COMPLEX[operation](*arguments)
        if any(x.imag for x in arguments):
            if operation == "**":
                return arguments[0] ** arguments[1]
            raise TableError(f'"{operation}" needs a real signal. Take mag(), real() or db() of it')
        is_known = not any(map(cmath.isnan, arguments))
        result = operations.apply(operation, [x.real for x in arguments]) if is_known else None
    except (ArithmeticError, AttributeError, TypeError):
        return math.nan
    return math.nan if result is None else result


class _Named(Protocol):
    @property
    def names(self) -> tuple[str, ...]: ...


_Column = TypeVar("_Column", bound=_Named)


def find_column(row: Sequence[_Column], column: str) -> _Column:
    found = [cell for cell in row if column in cell.names]
    # Signs in an expression matter: -v(a) is not v(a).
    fold = str.lower if re.search(r"\w\(", column) else plain_name
    found = found or [cell for cell in row if fold(column) in map(fold, cell.names)]
    if not found:
        known = {cell.names[-1] for cell in row}
        raise TableError(f'the table has no column "{column}". {choices(column, known, "It has")}')
    if len(found) > 1:
        full_names = ", ".join(f'"{cell.names[0]}"' for cell in found)
        raise TableError(
            f'"{column}" is ambiguous, because it fits {len(found)} columns. Name one of these in '
            f"simulator.outputs: {full_names}."
        )
    return found[0]


def plain_name(name: str) -> str:
    return re.sub(r"\W+", "_", name.lower()).strip("_")


def spice_unit(name: str) -> str:
    return _SPICE_UNITS.get(re.sub(r"\([^()]*\)$", "()", name.lower()), "")


def label_plots(plots: Sequence[Plot], name: str | int, analysis: str = "") -> dict[str, Plot]:
    """The plots that have the signal, by labels such as "ac2". The analysis "ac" means "ac1"."""
    counts: dict[str, int] = {}
    labels = {}
    for plot in plots:
        counts[plot.kind] = counts.get(plot.kind, 0) + 1
        labels[f"{plot.kind}{counts[plot.kind]}"] = plot
    wanted = analysis.lower() + "1" * analysis.isalpha()
    if wanted == "last1":
        wanted = list(labels)[-1]
    if analysis and wanted not in labels:
        raise TableError(f'there is no analysis "{analysis}", only {", ".join(labels)}')
    fitting, first_error = {}, None
    for label, plot in labels.items():
        try:
            if wanted in ("", label):
                if plot.length is None and isinstance(name, int) and name > 1:
                    raise TableError("ngspice's signals have no order")
                plot._expression(name)
                fitting[label] = plot
        except TableError as error:
            first_error = first_error or error
    if first_error and not fitting:
        # A captured plot has only the requested signals, so listing them would mislead.
        where = f"{analysis} lacks" if analysis else "no analysis has"
        is_captured = plots[0].length is None
        raise TableError(f"{where} it. Check its name") if is_captured else first_error
    # In a Touchstone file, prefer the network data to the noise data.
    return {label: x for label, x in fitting.items() if x.kind == "sp"} or fitting
