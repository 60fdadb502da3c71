"""The inputs that one adapter gets: parameters, constants, and those of corners and fidelities."""

import itertools
from collections.abc import Collection, Mapping

from simscout.adapters.bench_tables import BenchStudy
from simscout.problem.errors import SpecError, choices
from simscout.problem.goals.expression import Call, Constant, Expression, Name
from simscout.problem.space.parameters import Choice
from simscout.problem.trial import Point, Value

SEED = "seed"


class UnusedInputError(SpecError):
    """The simulator has no use for some inputs. They may still be meant for another bench."""

    def __init__(self, refusals: Mapping[str, str]) -> None:
        """`refusals` has a message for each input, by its name."""
        super().__init__(next(iter(refusals.values())))
        self.refusals = {name.lower(): message for name, message in refusals.items()}


def refusal(name: str, message: str, *, is_replaced: bool) -> SpecError:
    """A file that replaces an input's value is refused even if another bench uses the input."""
    return SpecError(message) if is_replaced else UnusedInputError({name: message})


class Inputs:
    def __init__(self, study: BenchStudy, constants: Point) -> None:
        problem = self.problem = study.problem
        self.unused = study.unused.keys()
        self.parameters = [p for p in problem.parameters if p.name.lower() not in self.unused]
        self.formulas = [x for x in problem.relations.formulas if x.lower() not in self.unused]
        self.constants = self._used(constants)
        random = (x.name for x in problem.variation.inputs if not x.is_parameter)
        self.random = [name for name in random if name.lower() not in self.unused]
        self._corners = {name: self._used(x) for name, x in problem.plan.corners.items()}
        fidelities = {name: problem.plan.fidelities[name].inputs for name in study.fidelity_names}
        self._fidelities = {name: self._used(x) for name, x in fidelities.items()}
        self.has_own_seed = SEED in {*map(str.lower, self.study_keys()), *self.unused}
        """Whether the study has an input of that name, which the run's seed must leave alone."""

    def study_keys(self) -> dict[str, str]:
        """Maps each input's name to its key in the study file, for error messages."""
        vector_of = self.problem.relations.vector_of
        keys = {p.name: f"parameters.{vector_of.get(p.name, p.name)}" for p in self.parameters}
        keys |= {name: f"parameters.{name}" for name in self.formulas}
        keys |= {name: f"variation.{name}" for name in self.random}
        keys |= {name: f"simulator.constants.{name}" for name in self.constants}
        for axis, levels in self.problem.table.get("corner_axes", {}).items():
            labelled: dict[str, Point] = levels if isinstance(levels, dict) else {"": {axis: 0}}
            for label, inputs in labelled.items():
                for name in self._used(inputs):
                    keys.setdefault(name, f"corner_axes.{axis}" + f".{label}.{name}" * bool(label))
        places = {f"corners.{name}": x for name, x in self._corners.items()}
        places |= {f"fidelities.{name}.inputs": x for name, x in self._fidelities.items()}
        for place, inputs in places.items():
            keys |= {name: f"{place}.{name}" for name in inputs if name not in keys}
        return keys

    def texts(self) -> list[tuple[str, str]]:
        """Each input's name with each text value that it can take."""
        listed = [p for p in self.parameters if isinstance(p, Choice)]
        pairs = [(parameter.name, level) for parameter in listed for level in parameter.levels]
        pairs += [(name, x) for name in self.formulas for x in self._outcomes(Name(name))]
        for inputs in (self.constants, *self._corners.values(), *self._fidelities.values()):
            pairs += inputs.items()
        return list(dict.fromkeys((name, x) for name, x in pairs if isinstance(x, str)))

    def for_run(self, inputs: Point) -> Point:
        """Those that the simulator uses, and the constants that they do not override."""
        given = {name.lower() for name in inputs}
        constants = {n: x for n, x in self.constants.items() if n.lower() not in given}
        return constants | self._used(inputs)

    def refuse_unknown(self, known: Collection[str], cause: str, heading: str) -> None:
        """Refuse an input that is not `known`, since it would have no effect."""
        folded = {name.lower() for name in known}
        if refusals := {
            name: f'{key}: {cause} "{name}". {choices(name, known, heading)}'
            for name, key in self.study_keys().items()
            if name.lower() not in folded
        }:
            raise UnusedInputError(refusals)

    def refuse_missing(self, needed: Collection[str], key: str, cause: str) -> None:
        """Refuse a name in `needed` that has no value in some corner or at some fidelity."""
        always = [
            *(parameter.name for parameter in self.parameters),
            *self.formulas,
            *self.random,
            *self.constants,
        ]
        for corner, fidelity in itertools.product(self._corners, self._fidelities):
            names = [*always, *self._corners[corner], *self._fidelities[fidelity]]
            supplied = {name.lower() for name in names}
            for name in needed:
                if name.lower() not in supplied:
                    lacking = f'corner "{corner}"' if corner else "the study"
                    lacking += f' at the fidelity "{fidelity}"' * bool(fidelity)
                    raise SpecError(
                        f'{key}: {cause} "{name}", but {lacking} gives it no value. Add a '
                        "parameter or a constant. " + choices(name, names, "The inputs are")
                    )

    def without_run_seed(self, names: Collection[str]) -> list[str]:
        """The names that need an input, in a kind that gives `seed` the run's seed."""
        return [name for name in names if self.has_own_seed or name.lower() != SEED]

    def _outcomes(self, formula: Expression) -> list[Value]:
        """Among them is each text that it can give."""
        match formula:
            case Call("if", (_, *branches)):
                return [x for branch in branches for x in self._outcomes(branch)]
            case Constant(value):
                return [value]
            case Name(name) if step := self.problem.relations.steps.get(name):
                return self._outcomes(step)
            case Name(name):
                own = (p for p in self.problem.parameters if isinstance(p, Choice))
                return [level for p in own if p.name == name for level in p.levels]
        return []

    def _used(self, inputs: Point) -> Point:
        return {name: x for name, x in inputs.items() if name.lower() not in self.unused}
