"""Values to and from their protobuf forms: a map for one row, and columns for many.

Columns are far quicker to send than a map for each row.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from google.protobuf.internal.containers import MessageMap

from simscout.problem.errors import SpecError
from simscout.problem.trial import Numbers, Point, Value
from simscout.v1 import spec_pb2
from simscout.v1.study_pb2 import Column

ValueMap = MessageMap[str, spec_pb2.Value]
_FIELDS = {float: "numbers", int: "integers", str: "texts", bool: "flags", tuple: "lists"}


def put_value(message: spec_pb2.Value, value: Value | None) -> None:
    if isinstance(value, float):
        message.number = value
    elif isinstance(value, bool):
        message.flag = value
    elif isinstance(value, int):
        message.integer = value
    elif isinstance(value, str):
        message.text = value
    elif value:
        message.numbers.CopyFrom(encode_numbers(value))


def encode_numbers(numbers: Sequence[float | None]) -> spec_pb2.Numbers:
    return spec_pb2.Numbers(values=[math.nan if x is None else x for x in numbers])


def decode_numbers(message: spec_pb2.Numbers) -> Numbers | None:
    return tuple([x if math.isfinite(x) else None for x in message.values[:]]) or None


def get_value(message: spec_pb2.Value) -> Value | None:
    """None for an empty value, NaN or infinity."""
    if number := message.number:  # asking for the kind takes longer
        return number if math.isfinite(number) else None
    kind = message.WhichOneof("kind")
    if kind == "numbers":
        return decode_numbers(message.numbers)
    value: Value | None = getattr(message, kind) if kind else None
    return value


def put_values(messages: ValueMap, values: Mapping[str, Value | None]) -> None:
    for name, value in values.items():
        if type(value) is float:  # by far the commonest
            messages[name].number = value
        else:
            put_value(messages[name], value)


def get_values(messages: ValueMap) -> dict[str, Value | None]:
    """In order of name, since a protobuf map has no order of its own."""
    return {name: get_value(messages[name]) for name in sorted(messages)}


def get_known(messages: ValueMap) -> Point:
    return {name: value for name, value in get_values(messages).items() if value is not None}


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
            if kind is tuple:
                content[field] = map(encode_numbers, content[field])
            columns.append(Column(name=name, rows=own, **content))
    return columns


def decode_columns(columns: Iterable[Column], count: int) -> list[Point]:
    """`count` rows, with names in the order of the columns. NaN and infinity are left out."""
    rows: list[Point] = [{} for _ in range(count)]
    for column in columns:
        name, indices = column.name, column.rows[:] or range(count)
        values: list[Any] = [x if math.isfinite(x) else None for x in column.numbers[:]]
        values += column.integers[:] + column.texts[:] + column.flags[:]
        values += map(decode_numbers, column.lists)
        if len(values) != len(indices) or max(indices, default=-1) >= count:
            raise SpecError(
                f'columns: "{name}" has {len(values)} values, which do not fit {count} rows. '
                "Give one for each row, or one for each entry of `rows`."
            )
        for index, value in zip(indices, values, strict=True):
            if value is not None:
                rows[index][name] = value
    return rows
