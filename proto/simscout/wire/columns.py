"""Many rows of named values as columns, which are far quicker to send than a map for each row."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from simscout.problem.errors import SpecError
from simscout.problem.trial import Point, Value
from simscout.v1.study_pb2 import Column

_FIELDS = {float: "numbers", int: "integers", str: "texts", bool: "flags"}


def encode_columns(rows: Sequence[Mapping[str, Value | None]]) -> list[Column]:
    """None is left out."""
    cells: dict[str, list[Any]] = defaultdict(lambda: [None] * len(rows))
    for index, row in enumerate(rows):
        for name, value in row.items():
            cells[name][index] = value
    return columns_of(cells)


def columns_of(cells: Mapping[str, list[Any]]) -> list[Column]:
    """From each name's value, or None, in every row."""
    columns = []
    for name, values in cells.items():
        kinds = set(map(type, values))
        for kind, field in _FIELDS.items():
            if kind not in kinds:
                continue
            own = [i for i, x in enumerate(values) if type(x) is kind] if len(kinds) > 1 else []
            content: dict[str, Any] = {field: [values[i] for i in own] if own else values}
            columns.append(Column(name=name, rows=own, **content))
    return columns


def decode_columns(columns: Iterable[Column], count: int) -> list[Point]:
    """`count` rows, with names in the order of the columns. NaN and infinity are left out."""
    rows: list[Point] = [{} for _ in range(count)]
    for column in columns:
        name, indices = column.name, column.rows[:] or range(count)
        values: list[Any] = [x if math.isfinite(x) else None for x in column.numbers[:]]
        values += column.integers[:] + column.texts[:] + column.flags[:]
        if len(values) != len(indices) or max(indices, default=-1) >= count:
            raise SpecError(
                f'columns: "{name}" has {len(values)} values, which do not fit {count} rows. '
                "Give one for each row, or one for each entry of `rows`."
            )
        for index, value in zip(indices, values, strict=True):
            if value is not None:
                rows[index][name] = value
    return rows
