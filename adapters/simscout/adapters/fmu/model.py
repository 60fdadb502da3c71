"""What an FMU says of itself: its variables, its default experiment, and a first study of it."""

import itertools
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from simscout.adapters.adapter import require_extra
from simscout.adapters.draft import Candidate, Draft, first_reason
from simscout.adapters.input_files import InputFiles
from simscout.adapters.waveforms.plot import Signal
from simscout.problem.errors import SpecError, choices
from simscout.problem.numbers import show
from simscout.problem.trial import Value

_MAX_ELEMENTS = 100_000
_MAX_MEASURED = 5
_SEED = re.compile(r"(?:^|\.)(?:fixed_?)?seed$", re.IGNORECASE)


@dataclass(frozen=True)
class Variable:
    """A scalar, or one element of an array."""

    name: str
    """As in "body.m" or "gains[2]"."""
    array: str
    """The name without the element's index."""
    index: int | None
    type: str
    causality: str
    is_settable: bool
    start: Value | None
    low: float
    high: float
    unit: str
    items: dict[str, int]
    """Those of an enumeration."""

    @property
    def alias(self) -> str:
        """A name that a study can use, as in "body_m" or "gains_2"."""
        return re.sub(r"\W+", "_", self.name).strip("_")

    @property
    def is_real(self) -> bool:
        return self.type == "Real" or self.type.startswith("Float")

    @property
    def is_seed(self) -> bool:
        return self.is_settable and "Int" in self.type and bool(_SEED.search(self.name))

    def accept(self, value: Value) -> Value:
        """The value to set. A ValueError says why there is none; FMPy would truncate or wrap it."""
        if self.type == "String":
            return str(value)
        if isinstance(value, str):
            words = {"false": 0, "true": 1} if self.type == "Boolean" else self.items
            folded = {word.lower(): number for word, number in words.items()}
            if value.lower() not in folded:
                advice = choices(value, words) if words else "Give a number."
                raise ValueError(f'{self.name} cannot be "{value}". {advice}')
            value = folded[value.lower()]
        assert isinstance(value, int | float)
        if not self.low <= value <= self.high:
            span = f"{show(self.low)} to {show(self.high)}"
            raise ValueError(f"the FMU allows {self.name} only {span}, not {show(value)}.")
        if self.is_real:
            return float(value)
        if value != int(value):
            raise ValueError(f"{self.name} is a whole number, and cannot be {show(value)}.")
        return int(value)


class Model:
    def __init__(self, path: Path) -> None:
        require_extra("fmpy", "fmu")
        import fmpy

        try:
            # Many tools export FMUs that break the schema in harmless ways.
            description = fmpy.read_model_description(str(path), validate=False)
            self.variables = [x for each in description.modelVariables for x in _elements(each)]
        except Exception as error:
            cause = "it is no ZIP archive" if isinstance(error, BadZipFile) else error
            raise SpecError(
                f"simulator.file: {path.name} is no FMU: {cause}. Export it again."
            ) from None
        # FMPy ignores FMI 1's negated aliases, so their values would have the wrong sign.
        if description.fmiVersion.startswith("1"):
            raise SpecError(f"simulator.file: {path.name} is of FMI 1. Export it for FMI 2 or 3.")
        offered = {
            "co-simulation": description.coSimulation,
            "model-exchange": description.modelExchange,
        }
        self.interfaces = [name for name, interface in offered.items() if interface]
        if not self.interfaces:
            raise SpecError(
                f"simulator.file: {path.name} offers neither co-simulation nor model exchange. "
                "Export it for one of them."
            )
        self.platforms: list[str] = fmpy.supported_platforms(str(path))
        self.platform: str = fmpy.platform
        experiment = description.defaultExperiment
        self.start_time = float(getattr(experiment, "startTime", None) or 0)
        self.stop_time, self.step = (
            float(text) if (text := getattr(experiment, key, None)) else None
            for key in ("stopTime", "stepSize")
        )
        self.readable = [
            x for x in self.variables if x.type != "String" and x.causality != "independent"
        ]
        states = {x.derivative.name for x in description.modelVariables if x.derivative}
        self.outputs = [x for x in self.readable if x.causality == "output"] or [
            x for x in self.readable if x.array in states
        ]
        self._by_name: dict[str, list[Variable]] = defaultdict(list)
        for variable in self.variables:
            for name in {variable.name.lower(), variable.alias.lower()}:
                self._by_name[name].append(variable)

    def named(self, name: str) -> list[Variable]:
        """Those that `name` fits best: exactly, as an alias, or else in another case."""
        found = self._by_name.get(name.lower(), [])
        exact = [x for x in found if x.name == name]
        return exact or [x for x in found if x.alias == name] or found


def signal_of(variable: Variable) -> Signal:
    return Signal(tuple(dict.fromkeys([variable.name, variable.alias])), unit=variable.unit)


def _elements(variable: Any) -> list[Variable]:
    kind, shape, declared = variable.type, variable.shape or (), variable.declaredType
    places = itertools.product(*(range(1, size + 1) for size in shape))
    indices = list(itertools.islice(places, _MAX_ELEMENTS + 1))
    if kind in ("Binary", "Clock") or len(indices) > _MAX_ELEMENTS:
        return []

    def attribute(name: str) -> str:
        return getattr(variable, name) or getattr(declared, name, None) or ""

    low, high = _range_of(kind)
    starts = [] if variable.start is None else [str(variable.start)]
    if shape and kind != "String":
        starts = "".join(starts).split()
    starts *= len(indices) if len(starts) == 1 else 1
    # A start that is "approx" is only a solver's guess, and structural parameters resize arrays.
    is_settable = (
        len(starts) == len(indices)
        and variable.variability != "constant"
        and variable.initial in ("exact", None)
        and variable.causality not in ("structuralParameter", "independent")
    )
    # Modelica writes m.s-2 for m*s^-2.
    unit = re.sub(r"(?<=[A-Za-z])(-?\d+)", r"^\1", attribute("unit").replace(".", "*"))
    return [
        Variable(
            name=variable.name + f"[{','.join(map(str, place))}]" * bool(shape),
            array=variable.name,
            index=index if shape else None,
            type=kind,
            # An alias of FMI 3 such as "h_ft" has its variable's value, in that one's unit.
            causality="alias" if hasattr(variable.alias, "name") else variable.causality or "",
            is_settable=is_settable,
            start=_read_start(starts[index], kind) if is_settable else None,
            low=float(attribute("min") or low),
            high=float(attribute("max") or high),
            unit="" if unit == "1" else unit,
            items={item.name: int(item.value) for item in getattr(declared, "items", ())},
        )
        for index, place in enumerate(indices)
    ]


def _range_of(kind: str) -> tuple[float, float]:
    if kind == "Boolean":
        return 0, 1
    if not (match := re.fullmatch(r"(U?)Int(\d+|eger)|Enumeration", kind)):
        return -float("inf"), float("inf")
    bits = int(match[2]) if (match[2] or "").isdigit() else 32
    return (0, 2**bits - 1) if match[1] else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


def _read_start(text: str, kind: str) -> Value:
    if kind == "String":
        return text
    if kind == "Boolean":
        return int(text.strip() in ("true", "1"))
    return float(text) if kind == "Real" or kind.startswith("Float") else int(text)


def draft_fmu(path: Path, files: InputFiles) -> Draft:
    model = Model(path)
    outputs = {x.alias.lower(): x for x in model.outputs if model.named(x.alias) == [x]}
    candidates = []
    for x in model.variables:
        is_number = isinstance(x.start, int | float) and x.low < x.high and x.causality != "alias"
        is_unique = len({other.name for other in model.named(x.alias.swapcase())}) == 1
        if is_number and is_unique and x.alias.lower() not in outputs:
            exclusions = {
                "a seed": x.is_seed,
                "a switch": x.type in ("Boolean", "Enumeration"),
                "an input, held constant": x.causality == "input",
                "a start value": x.causality not in ("parameter", "input"),
            }
            assert isinstance(x.start, int | float)
            candidate = Candidate(
                x.alias,
                float(x.start),
                source=f"{x.name * (x.name != x.alias)} {f'in {x.unit}' * bool(x.unit)}".strip(),
                why_excluded=first_reason(exclusions),
                is_count=not x.is_real,
                limits=(x.low, x.high),
            )
            candidates.append(candidate)
    if not candidates:
        raise SpecError(f"{path.name} has no number to vary. Export some as parameters.")
    measures = {
        f"{x.alias}_{measure}": {"measure": measure, "of": x.name}
        for x in [x for x in outputs.values() if x.is_real][:_MAX_MEASURED]
        for measure in ("min", "max")
    }
    stop_time = model.start_time + 1 if model.stop_time is None else model.stop_time
    likely = tuple(x.alias for x in outputs.values())[:_MAX_MEASURED]
    return Draft(candidates, measures, likely, {"stop_time": stop_time})
