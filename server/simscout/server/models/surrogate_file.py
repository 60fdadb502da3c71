"""A study's fitted models as a file, which a user's program calls with no server or TensorFlow.

The file is one line of text, and then MessagePack compressed with zlib. It holds only numbers and
text, which are checked against the classes below, so loading one runs no code.
"""

import os
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from simscout.problem.errors import SpecError
from simscout.problem.flattening import category_name, flatten
from simscout.problem.goals.expression import Call, Constant, Expression, Name
from simscout.problem.goals.goals import number
from simscout.problem.problem import Problem
from simscout.problem.problem_table import read_problem
from simscout.problem.progress import Prediction
from simscout.problem.trial import Value
from simscout.server.models.classifiers.chain import Chain
from simscout.server.models.cube import Cube, Floats
from simscout.server.models.gp.kernel import SolvedProcess
from simscout.server.models.predictor import Bound, FittedQuantity, MetricPredictor
from simscout.server.models.transforms import InputTransform

_TITLE, _FORMAT = b"simscout surrogate ", b"1"
_ROWS_AT_ONCE = 512
_MAX_BYTES = 256 << 20
"""Packed or unpacked. A server writes at most 60 MiB, which unpack to about twice that."""
_DAMAGED = "the surrogate is damaged or cut short. Save it again."


@dataclass(frozen=True)
class _Content:
    problem: dict[str, Any]
    names: list[str]
    quantities: list[FittedQuantity]
    bounds: list[tuple[Any, float, float]]
    classes: list[Value]
    class_processes: list[SolvedProcess]
    class_outcomes: tuple[int, ...]


def encode_surrogate(
    problem: Problem,
    metrics: MetricPredictor | None,
    classes: Sequence[Value],
    classifier: Chain[SolvedProcess],
) -> bytes:
    metrics = metrics or MetricPredictor(InputTransform(Cube(problem)), [], [], [])
    content = _Content(
        dict(problem.table),
        metrics.names,
        metrics.quantities,
        [(_encode_expression(x.quantity), x.sign, x.bound) for x in metrics.bounds],
        list(classes),
        list(classifier.processes),
        classifier.outcomes,
    )
    packed = msgspec.msgpack.encode(content, enc_hook=_encode_array)
    return _TITLE + _FORMAT + b"\n" + zlib.compress(packed, 1)


class Surrogate:
    """Call it as the simulator: `surrogate(r=500, c=1e-8)["bw"]`. Threads may share it."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        packed = _unpack(content)
        try:
            read = msgspec.msgpack.decode(packed, type=_Content, dec_hook=_decode_array)
            self.problem = read_problem(read.problem)
            self.parameters = [parameter.name for parameter in self.problem.parameters]
            tables = self.problem.table["parameters"].items()
            self._categorical = {name for name, x in tables if x.get("categories")} & {
                *self.parameters
            }
            self.metrics, self.classes = read.names, tuple(read.classes)
            self._cube = Cube(self.problem)
            bounds = [Bound(_decode_expression(x), sign, bound) for x, sign, bound in read.bounds]
            inputs = InputTransform(self._cube)
            self._predictor = MetricPredictor(inputs, read.names, read.quantities, bounds)
            self._classifier = Chain(read.class_processes, read.class_outcomes)
            if self.classes and max(read.class_outcomes) >= len(self.classes):
                raise ValueError("a process predicts an unknown class")
            # One prediction shows whether the arrays fit the study and each other.
            self._predict(np.full((1, self._cube.dimension), 0.5))
        except Exception as error:
            raise SpecError(_DAMAGED) from error

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Surrogate":
        with Path(path).open("rb") as file:
            title = file.readline(100)
            return cls(title + file.read(_MAX_BYTES if title.startswith(_TITLE) else 0))

    def __call__(self, /, **parameters: Any) -> dict[str, Value]:
        """Each metric's median. A map's likeliest class is under "class"."""
        rows = self._rows([parameters])
        values: dict[str, Value] = dict(self._predictor.medians(rows[0]))
        if self.classes:
            probabilities = self._classifier.probabilities(self._cube.features(rows))
            values["class"] = self.classes[probabilities.argmax()]
        return values

    def predict(self, points: Iterable[Mapping[str, Any]]) -> list[Prediction]:
        """As `study.predict`, without `novelty`."""
        return self._predict(self._rows(points))

    def _predict(self, rows: Floats) -> list[Prediction]:
        predictions = self._predictor.predict(rows) if self.metrics else [Prediction()] * len(rows)
        if not (self.classes and predictions):
            return predictions
        parts = np.split(self._cube.features(rows), range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))
        probabilities = np.vstack([self._classifier.probabilities(part) for part in parts])
        return with_classes(predictions, self.classes, probabilities)

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_bytes(self._content)

    def __reduce__(self) -> tuple[type["Surrogate"], tuple[bytes]]:
        """For `multiprocessing`, which sends a callable to its workers."""
        return Surrogate, (self._content,)

    def __repr__(self) -> str:
        results = ", ".join([*self.metrics, *["class"] * bool(self.classes)])
        return f"<Surrogate: {', '.join(self.parameters)} -> {results}>"

    def _rows(self, points: Iterable[Mapping[str, Any]]) -> Floats:
        rows, problem = [], self.problem
        for index, given in enumerate(points):
            flat = problem.relations.with_elements(given, key := f"points[{index}]")
            # `minimize` may have passed objects for the categories.
            point = {n: category_name(x) if n in self._categorical else x for n, x in flat.items()}
            rows.append(self._cube.to_row(problem.read_point(flatten(point), key)))
        return np.array(rows).reshape(len(rows), self._cube.dimension)


def with_classes(
    predictions: Sequence[Prediction], classes: Sequence[Value], probabilities: Floats
) -> list[Prediction]:
    return [
        replace(
            prediction,
            label=classes[row.index(max(row))],
            probabilities=dict(zip(classes, row, strict=True)),
            feasibility=None,
        )
        for row, prediction in zip(probabilities.tolist(), predictions, strict=True)
    ]


def _unpack(content: bytes) -> bytes:
    title, _, rest = content.partition(b"\n")
    if not title.startswith(_TITLE):
        raise SpecError("it is no saved surrogate. Write one with study.surrogate().save(path).")
    if title.removeprefix(_TITLE).strip() != _FORMAT:
        raise SpecError("a newer simscout wrote this surrogate. Upgrade this one.")
    stream = zlib.decompressobj()
    try:
        packed = stream.decompress(rest, _MAX_BYTES)
    except zlib.error:
        raise SpecError(_DAMAGED) from None
    if len(packed) == _MAX_BYTES:
        raise SpecError(
            f"the surrogate unpacks to over {_MAX_BYTES >> 20} MiB. Save fewer metrics, as in "
            "study.surrogate(metrics=[...])."
        )
    if not stream.eof:
        raise SpecError(_DAMAGED)
    return packed


def _encode_array(value: Any) -> object:
    if isinstance(value, np.generic):
        return value.item()
    return value.shape, value.astype("<f8").tobytes()


def _decode_array(_: type, value: Any) -> Floats:
    shape, data = value
    return np.frombuffer(data, "<f8").reshape(shape)


def _encode_expression(expression: Expression) -> object:
    match expression:
        case Name(name):
            return name
        case Constant(value):
            return number(value)
        case Call(operation, arguments):
            return [operation, *map(_encode_expression, arguments)]


def _decode_expression(encoded: Any) -> Expression:
    if isinstance(encoded, list):
        return Call(encoded[0], tuple(map(_decode_expression, encoded[1:])))
    return Name(encoded) if isinstance(encoded, str) else Constant(encoded)
