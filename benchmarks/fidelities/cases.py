"""The problems, each with a coarse and a fine model. Never tune on one that is set aside."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import msgspec

from benchmarks.fidelities import functions, mesh
from benchmarks.sizing import cases as sizing
from simscout.problem.problem import Problem
from simscout.problem.problem_table import read_problem
from simscout.problem.trial import Metrics, Point

TOLERANCE = 0.01
"""The target is a feasible design whose objective is within this share of the optimum."""
SHIFT = 0.3

Model = Callable[[Point, bool], Metrics | None]
"""Takes a design, and whether to run the fine model. None stands for a run that failed."""


@dataclass(frozen=True)
class Case:
    name: str
    table: dict
    open_model: Callable[[], AbstractContextManager[Model]]
    optimum: float | None = None
    """The best known objective. Without one, the target is any feasible design."""
    given_start: Callable[[], Point] | None = None
    set_aside: bool = False

    @cached_property
    def problem(self) -> Problem:
        return read_problem(self.table)

    @property
    def start(self) -> Point:
        return self.given_start() if self.given_start else self.problem.middle

    @property
    def base(self) -> str:
        """The problem with the same fine model, and a coarse one that does not mislead."""
        return self.name.partition("/")[0]

    def is_on_target(self, costs: tuple[float, ...]) -> bool:
        if self.optimum is None:
            return True
        least = self.problem.objectives[0].sign * self.optimum
        return costs[0] <= least + TOLERANCE * abs(least)


def _function(model: Model, ranges: dict[str, tuple[float, float]], optimum: float, **goal) -> Case:
    parameters = {name: {"low": low, "high": high} for name, (low, high) in ranges.items()}
    table = {"parameters": parameters, **goal}
    return Case(model.__name__, table, partial(nullcontext, model), optimum)


def _unit_ranges(count: int) -> dict[str, tuple[float, float]]:
    return {f"x{index + 1}": (0, 1) for index in range(count)}


def _formulas(name: str, **simplified: str) -> Case:
    """A standard problem of the sizing benchmark, whose coarse model simplifies some formulas."""
    case = sizing.CASES[name]
    fine = case.study.problem
    coarse = read_problem(fine.table | {"metrics": fine.table["metrics"] | simplified})

    def model(point: Point, is_fine: bool) -> Metrics:
        values = (fine if is_fine else coarse).scope.values(point, {})
        return {metric: values[metric] for metric in case.problem.scope.measured}

    return Case(name, case.problem.table, partial(nullcontext, model), case.optimum)


def _circuit(name: str) -> Case:
    """A circuit's specs alone. The coarse transistors lack their parasitic C and R."""
    case = sizing.CASES[name]

    @contextmanager
    def open_model() -> Iterator[Model]:
        with tempfile.TemporaryDirectory() as folder:
            copy = shutil.copytree(sizing.FOLDER / "circuits", Path(folder) / "circuits")
            devices = copy / "devices.inc"
            pattern = r"\b(cgso|cgdo|cjs|cjd|cjsws|cjswd|rdsw)=\S+"
            devices.write_text(re.sub(pattern, r"\1=0", devices.read_text()))
            ideal = msgspec.structs.replace(case, file=str(Path(folder) / case.file))
            with case.simulator() as fine, ideal.simulator() as coarse:
                yield lambda point, is_fine: (fine if is_fine else coarse)(point)

    table = case.problem.table | {"minimize": [], "maximize": []}
    return Case(name, table, open_model, given_start=lambda: case.start)


def _misleading(case: Case, kind: str) -> Case:
    """The coarse model is evaluated at another design than the one asked for.

    `shifted` moves it along every range, up and down in turn, so the coarse optimum is far from the
    fine one. `scrambled` gives each parameter the position of the next, and reverses every other.
    """
    parameters = case.problem.parameters

    def moved(point: Point) -> Point:
        units = [each.to_unit(point[each.name]) for each in parameters]
        if kind == "shifted":
            units = [1 - abs(1 - abs(u + SHIFT * (-1) ** i)) for i, u in enumerate(units)]
        else:
            units = [u if i % 2 else 1 - u for i, u in enumerate(units[1:] + units[:1])]
        return {each.name: each.from_unit(u) for each, u in zip(parameters, units, strict=True)}

    @contextmanager
    def open_model() -> Iterator[Model]:
        with case.open_model() as model:
            yield lambda point, is_fine: model(point if is_fine else moved(point), is_fine)

    return replace(case, name=f"{case.name}/{kind}", open_model=open_model)


_BOREHOLE = {
    "rw": (0.05, 0.15),
    "r": (100, 50000),
    "tu": (63070, 115600),
    "hu": (990, 1110),
    "tl": (63.1, 116),
    "hl": (700, 820),
    "length": (1120, 1680),
    "kw": (9855, 12045),
}
_TUNING = [
    _function(functions.currin, _unit_ranges(2), 13.7987, maximize=["f"]),
    _function(functions.borehole, _BOREHOLE, 309.576, maximize=["flow"]),
    _function(functions.hartmann6, _unit_ranges(6), -3.32237, minimize=["f"]),
    _formulas(
        "spring",
        shear="coil / (3141.5 * wire**3)",  # torsion alone, without curvature or direct shear
        deflection="coil**3 * (turns + 2) / (71785 * wire**4)",  # the end coils count as active
        surge="140.45 * wire / (coil**2 * (turns + 2))",
    ),
    _function(
        mesh.cantilever,
        {f"h{index}": (15, 120) for index in range(5)},
        2.7847,  # by SciPy's COBYQA on the fine mesh
        metrics={"mass": "7.85e-6 * 10 * 150 * (h0 / 2 + h1 + h2 + h3 + h4 / 2)"},
        require=["sag <= 6", "stress <= 230"],
        minimize=["mass"],
    ),
    _circuit("miller"),
]
_SET_ASIDE = [
    _function(functions.park, _unit_ranges(4), 25.5893, maximize=["f"]),
    _formulas(
        "welded-beam",
        shear="hypot(direct, torsion)",  # as if the two stresses were at right angles
        buckling="4.013 * 30e6 * t * b**3 / 6 / 14**2",  # as if the load were on the axis
        bending="6 * 6000 * (14 + l / 2) / (b * t**2)",  # as if clamped at the weld's middle
    ),
    _circuit("folded-cascode"),
    _function(functions.hartmann3, _unit_ranges(3), -3.86278, minimize=["f"]),
    _formulas(
        "speed-reducer",
        stress1="sqrt(16.9e6) / (0.1 * d1**3)",  # torsion alone, without bending
        stress2="sqrt(157.5e6) / (0.1 * d2**3)",
        tooth_bending="30 / (face * module**2 * (teeth + 2))",  # at the tip circle
        weight="gears + shafts",  # as if the gears had no bores
    ),
    _circuit("regulator"),
]
_BASES = [*_TUNING, *(replace(case, set_aside=True) for case in _SET_ASIDE)]
_VARIANTS = [_misleading(case, kind) for case in _BASES for kind in ("shifted", "scrambled")]
CASES = {case.name: case for case in _BASES + _VARIANTS}
