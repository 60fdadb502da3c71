"""Bringing a table's columns to the units of a study.

Where a study names no unit, its `bw` may be in Hz or in MHz. Its ranges and bounds show which.
"""

import math
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from simscout.problem.errors import SpecError
from simscout.problem.goals.expression import Name
from simscout.problem.numbers import SCALE_OR_UNIT, parse_number
from simscout.problem.problem import Problem
from simscout.problem.space.parameters import Choice, Composite, is_categorical
from simscout.problem.units import Unit, are_compatible, convert, read_unit, split_header
from simscout.tabular.cells import Cells
from simscout.tabular.sheet import Sheet, common_ending, fold, starts_as_number


class Column(NamedTuple):
    """What the study says about a column of numbers."""

    typical_values: Sequence[float]
    """The ends of its range, or the bounds of its specs."""
    unit: str = ""
    """The study's, if it is known."""


def parameter_indices(sheet: Sheet, problem: Problem) -> dict[str, int]:
    """Each parameter's column. One with a `when` needs none while it is inactive in every row."""
    names = (parameter.name for parameter in problem.parameters)
    optional = problem.relations.conditions
    return {name: sheet.index(name) for name in names if name not in optional or sheet.find(name)}


def parameter_columns(indices: Mapping[str, int], problem: Problem) -> dict[int, Column]:
    columns = {}
    for p in problem.parameters:
        if p.name in indices and not isinstance(p, Composite) and not is_categorical(p):
            low, high = (p.levels[0], p.levels[-1]) if isinstance(p, Choice) else (p.low, p.high)
            # Zero has no size, so a hundredth of the range stands for the small values.
            typical_values = [low, high, *[(high - low) / 100] * (low <= 0 <= high)]
            columns[indices[p.name]] = Column(typical_values, problem.unit_of(p.name))
    return columns


def metric_column(name: str, problem: Problem) -> Column:
    limits = (*problem.limits, problem.map and problem.map.threshold)
    own = [limit for limit in limits if limit and limit.quantity == Name(name)]
    return Column(
        [bound for limit in own for bound in (limit.low, limit.high)], problem.unit_of(name)
    )


def converted(sheet: Sheet, columns: Mapping[int, Column]) -> Cells:
    """A reader of `sheet`, whose rows are padded, that gives `columns` in the study's units."""
    for index, column in columns.items():
        sheet = _unit_in_header(sheet, index, column)
    cells = Cells(sheet)
    powers: dict[int, int] = {}
    units: dict[int, tuple[str, str]] = {}
    scaled_elsewhere: list[bool] = []
    ambiguous: dict[int, tuple[Unit, bool]] = {}
    for index, column in columns.items():
        name, text = split_header(sheet.header[index])
        if not text or text == column.unit:
            continue
        if column.unit:
            _check_convertible(text, column.unit, sheet.header[index])
            units[index] = text, column.unit
        elif (
            (unit := read_unit(text)) and unit.power and not fold(name).endswith(f"_{text.lower()}")
        ):
            values = cells.metric(index, may_be_text=True)
            if not (sizes := _log_sizes(values)):
                continue
            middle, typical = statistics.median(sizes), _log_sizes(column.typical_values)
            if (is_scaled := _needs_scaling(middle, unit.power, typical)) is not None:
                powers[index] = unit.power * is_scaled
                scaled_elsewhere += [is_scaled] * (unit.base != "-")
            else:
                written, scaled = (
                    _decades_off(middle + power, typical) for power in (0, unit.power)
                )
                ambiguous[index] = unit, unit.base != "-" and scaled <= min(written, 2)
    for index, (unit, may_follow) in ambiguous.items():
        if not (may_follow and scaled_elsewhere and all(scaled_elsewhere)):
            raise _unknown_unit_error(sheet.header[index], unit)
        powers[index] = unit.power
    return Cells(sheet, powers=powers, units=units)


def _log_sizes(values: Iterable[object]) -> list[float]:
    numbers = (abs(x) for x in values if isinstance(x, int | float))
    return [math.log10(x) for x in numbers if 0 < x < math.inf]


def _needs_scaling(size: float, power: float, typical: Sequence[float]) -> bool | None:
    """Whether `power` brings a size nearer to the typical ones, or None if that is unclear."""
    written, scaled = (_decades_off(size, typical), _decades_off(size + power, typical))
    return scaled < written if min(written, scaled) <= 1 <= abs(written - scaled) else None


def _decades_off(size: float, typical: Sequence[float]) -> float:
    return max(min(typical) - size, size - max(typical), 0) if typical else 0


def _check_convertible(unit: str, wanted: str, header: str) -> None:
    if unit in ("MA", "MV", "MW"):
        raise SpecError(
            f'the column "{header}": {unit} is ambiguous, because M is milli in SPICE and mega in '
            f"SI. Convert its values to {wanted} in the file."
        )
    if not are_compatible(unit, wanted):
        raise SpecError(
            f'the column "{header}": simscout cannot convert {unit} to {wanted}. Convert its '
            "values in the file."
        )


def _unknown_unit_error(header: str, unit: Unit) -> SpecError:
    name = split_header(header)[0]
    return SpecError(
        f'the column "{header}" is in {unit.text}, and the study does not show which unit it has '
        f'for "{name}". Declare it under [units], as in {name} = "{unit.base}". Or import with '
        f'the study\'s unit, as in --column "{name} ({unit.base})={name}".'
    )


def _unit_in_header(sheet: Sheet, index: int, column: Column) -> Sheet:
    """A spreadsheet writes its percent cells to a CSV as `85%`, and people type `300K`."""
    name, unit = split_header(sheet.header[index])
    ending = common_ending(cells[index] for _, cells in sheet.rows)
    if unit not in ("", ending) or ending not in (*SCALE_OR_UNIT, "m", "G", "%") or ending == "M":
        return sheet

    def put(cells: list[str], text: str) -> list[str]:
        return [*cells[:index], text, *cells[index + 1 :]]

    def bare(cell: str) -> str:
        return cell[:-1].strip() if starts_as_number(cell) else cell

    rows = [(line, put(cells, bare(cells[index]))) for line, cells in sheet.rows]
    moved = replace(sheet, header=put(sheet.header, f"{name} ({ending})"), rows=rows)
    return moved if unit or ending == "%" or _is_unit(ending, moved, index, column) else sheet


def _is_unit(letter: str, moved: Sheet, index: int, column: Column) -> bool:
    """Whether the letter after the column's numbers is their unit, and not a scale."""
    if not (are_compatible(letter, column.unit) if column.unit else letter in SCALE_OR_UNIT):
        return False
    middle = statistics.median(_log_sizes(Cells(moved).metric(index, may_be_text=True)) or [0])
    power, typical = math.log10(parse_number(f"1{letter}")), _log_sizes(column.typical_values)
    if column.unit:  # in a study in metres, 5m may still be meant as in the study's own file
        [as_unit] = _log_sizes([convert(10**middle, letter, column.unit)]) or [0]
        return _decades_off(as_unit, typical) <= _decades_off(middle + power, typical)
    if (is_scaled := _needs_scaling(middle, power, typical)) is None:
        name = split_header(moved.header[index])[0]
        raise SpecError(
            f'the numbers of "{name}" end in {letter}, which may be '
            f'{" or ".join(SCALE_OR_UNIT[letter])}. Declare the unit of "{name}" under [units], or '
            "write plain numbers."
        )
    return not is_scaled
