"""What each name in an expression stands for: a parameter, a corner's input or a metric.

Expressions are bound here, once per corner, to flat names such as `hot.gain`.
"""

import copy
import graphlib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from simscout.problem.errors import SpecError, choices, closest
from simscout.problem.fits import Fit, misfit_name
from simscout.problem.goals.expression import (
    Call,
    Constant,
    Expression,
    Name,
    Values,
    parse_expression,
    substitute,
)
from simscout.problem.goals.operations import MEAN, SOBOL, STATISTICS, SUM_OF_SQUARES
from simscout.problem.limits import MAX_EXPRESSION_TEXT
from simscout.problem.space.network import Network
from simscout.problem.trial import Metrics, Point, Value

Bound = dict[str, Expression]
"""An expression in each corner, or under "" alone if it is the same in all."""


class Scope:
    def __init__(
        self,
        parameters: Iterable[str],
        corners: Mapping[str, Point],
        derived: Mapping[str, str],
        networks: Iterable[Network] = (),
        benches: Iterable[str] = (),
        random_inputs: Iterable[str] = (),
        is_sampled: bool = False,
        formulas: Mapping[str, str] = {},
        elements: Mapping[str, Callable[[], Sequence[Expression]]] = {},
        fits: Sequence[Fit] = (),
    ) -> None:
        """In a study that `is_sampled`, each statistic gets a name, and is read like a metric.

        `formulas` are computed as derived metrics are. `elements` makes those of each vector.
        """
        self.formulas = formulas
        self._elements, self._expanded = elements, 0
        self.is_sampled = is_sampled
        self.statistics: dict[str, Call] = {}
        """By flat name, each with its arguments bound."""
        self._random_inputs = {name.lower(): name for name in random_inputs}
        self._benches = {name.lower() for name in benches}
        self._parameters = {name.lower(): name for name in parameters}
        self._corners = {name.lower(): name for name in corners}
        self._inputs = {
            corner: {name.lower(): value for name, value in inputs.items()}
            for corner, inputs in corners.items()
        }
        self._derived_names: dict[str, dict[str, str]] = {}
        self._spellings: dict[str, str] = {}
        self._from_measurements: set[str] = set()
        self.measured: dict[str, str] = {}
        """Each flat name that the simulator must report, and the first key that uses it."""
        self.places: dict[str, tuple[str, str]] = {}
        """For each of `measured`, its corner and its name there, such as "gain" or "ac.gain"."""
        self.takes_means = False
        self.derived: dict[str, Expression] = {}
        """Derived metrics by flat name, each after those that it uses."""
        self._networks = {network.name.lower(): network for network in networks}
        self.figures: dict[str, tuple[str, str, str]] = {}
        """Those of `derived` that count or sum parts: the network, what, and of which type."""
        for network in self._networks.values():
            self._figure(network, "parts", "")
        self.misfit = (
            misfit_name([*self._parameters, *derived, *formulas, *elements]) if fits else ""
        )
        """The name of the derived metric that sums the fits' squares."""
        self.curves = [self._resolve(fit.name, "", f"fit.{fit.name}").names[0] for fit in fits]
        """The flat name of each fit's metric."""
        self.companions: list[str] = []
        """Lists that no expression reads, but a method does if the simulator gives them."""
        if fits:
            self._derive_misfit(fits)
        self._derive({**derived, **formulas})

    def redefined(self, derived: Mapping[str, Expression]) -> "Scope":
        """A copy in which some derived metrics are computed in another way."""
        scope = copy.copy(self)
        scope.derived = self.derived | dict(derived)
        return scope

    def parse(self, text: str, key: str, may_be_sobol: bool = False) -> Expression:
        expression = parse_expression(text, key, has_statistics=True, elements=self._elements_of)
        is_whole = may_be_sobol and isinstance(expression, Call) and expression.operation == SOBOL
        if _calls(expression, SOBOL) > is_whole:
            raise SpecError(f'{key}: sobol stands alone, as in estimate = ["sobol(gain)"].')
        return expression

    def bind(self, expression: Expression, key: str) -> Bound:
        self.takes_means |= _takes_mean(expression)
        bound = {
            corner: substitute(expression, lambda name: self._resolve(name, corner, key))  # noqa: B023
            for corner in self._inputs or [""]
        }
        first, *others = bound.values()
        bound = {"": first} if all(other == first for other in others) else bound
        if self.is_sampled:
            return {corner: self._with_names(x, corner, key) for corner, x in bound.items()}
        return bound

    def statistics_behind(self, *expressions: Expression) -> list[str]:
        return [name for name in self.names_behind(expressions) if name in self.statistics]

    def varies_by_run(self, expression: Expression) -> bool:
        """Whether it reads a metric or a random input outside any statistic."""
        names = self.names_behind([expression], into_statistics=False)
        return any(x in self.measured or x.lower() in self._random_inputs for x in names)

    def evaluate(self, expression: Expression, values: Values) -> Value | None:
        """With the derived metrics that it reads computed anew from `values`."""
        known = dict(values)
        for name in self.names_behind([expression], into_statistics=False):
            if name in self.derived:
                known[name] = self.derived[name].evaluate(known)
        return expression.evaluate(known)

    @property
    def parameter_names(self) -> list[str]:
        return [*self._parameters.values(), *self.formulas]

    @property
    def derived_metrics(self) -> list[str]:
        """Those of `derived` that users see as metrics. A formula stands with the parameters."""
        return [name for name in self.derived if name not in self.formulas]

    @property
    def run_metrics(self) -> list[str]:
        """The measured metrics without their corners."""
        return list(dict.fromkeys(name for _, name in self.places.values()))

    def metrics_of(self, bench: str) -> dict[str, str]:
        """Those of `run_metrics` that name no other bench, each with its name in the bench."""
        metrics = {}
        for name in self.run_metrics:
            head, dot, rest = name.partition(".")
            if not (dot and head.lower() in self._benches):
                metrics[name] = name
            elif head.lower() == bench.lower():
                metrics[name] = rest
        return metrics

    def needs_simulation(self, expression: Expression) -> bool:
        return not self._from_measurements.isdisjoint(expression.names)

    def has_mean(self, expression: Expression) -> bool:
        """Whether it takes a mean, directly or through derived metrics."""
        behind = (self.derived.get(name) for name in self.names_behind([expression]))
        return any(map(_takes_mean, [expression, *filter(None, behind)]))

    def measured_behind(self, *expressions: Expression) -> list[str]:
        """The names of `measured` that they read, directly or through derived metrics."""
        return [name for name in self.names_behind(expressions) if name in self.measured]

    def values(
        self, parameters: Point, metrics: Metrics, only_for: Expression | None = None
    ) -> dict[str, Value | None]:
        """Everything that a bound expression may read, for one trial."""
        values: dict[str, Value | None] = dict(parameters)
        measured, derived = self.measured, self.derived
        if only_for:
            names = self.names_behind([only_for])
            measured = {name: measured[name] for name in names if name in measured}
            derived = {name: derived[name] for name in names if name in derived}
        folded = {} if measured.keys() <= metrics.keys() else _folded(metrics)
        for name in measured:
            values[name] = metrics[name] if name in metrics else folded.get(name.lower())
        if self.is_sampled:
            for name in *self.statistics, *self._random_inputs.values():
                values.setdefault(name, metrics.get(name))
        for name in self.companions:
            if name in metrics:
                values[name] = metrics[name]
        for name, expression in derived.items():
            values[name] = expression.evaluate(values)
        return values

    def obtained(self, metrics: Metrics) -> int:
        """How many of the measured metrics that expressions use have a value."""
        if self.measured.keys() <= metrics.keys() and None not in metrics.values():
            return len(self.measured)
        folded = _folded(metrics)
        return sum(metrics.get(n, folded.get(n.lower())) is not None for n in self.measured)

    def complaint(self, name: str, reported: Iterable[str], key: str = "") -> str:
        """Say that the simulator did not report `name`, one of `measured`, which `key` uses."""
        key, reported, derived = key or self.measured[name], sorted(reported), list(self.derived)
        corner, bare = self.places[name]
        prefix = f"{corner}.".lower()
        # Names are shown as users write them. One with its corner would hold for that corner only.
        if own := [x[len(prefix) :] for x in reported if corner and x.lower().startswith(prefix)]:
            name, reported, derived = bare, own, [x.removeprefix(f"{corner}.") for x in derived]
        suffix = f".{name}".lower()
        if len(forms := [x for x in reported if x.lower().endswith(suffix)]) > 1 and self._benches:
            return f'{key} uses "{name}", which several benches report. Write {" or ".join(forms)}.'
        # It may as well be a misspelt parameter or derived metric.
        match = closest(name, [*reported, *self._parameters.values(), *derived])
        return (
            f'{key} uses "{name}", which the simulator did not report.\n'
            f"It reported: {', '.join(reported[:40]) or 'nothing'}. "
            + (f'Did you mean "{match}"?' if match else "Use one of those, or make it report this.")
        )

    def _with_names(self, expression: Expression, corner: str, key: str) -> Expression:
        """The expression with a flat name in place of each statistic."""
        if not isinstance(expression, Call):
            return expression
        parts = tuple(self._with_names(part, corner, key) for part in expression.arguments)
        if expression.operation not in STATISTICS:
            return replace(expression, arguments=parts)
        if self.statistics_behind(*parts):
            raise SpecError(f'{key}: "{expression.text}" has a statistic inside it. Take that out.')
        name = flat_name(corner, expression.text)
        self.statistics[name] = expression
        self._from_measurements.add(name)
        return Name(name)

    def names_behind(
        self, expressions: Iterable[Expression], into_statistics: bool = True
    ) -> list[str]:
        """All that they read. A derived metric comes after the names that it uses."""
        found: dict[str, None] = {}
        waiting = [(name, False) for x in expressions for name in x.names][::-1]
        while waiting:
            name, is_expanded = waiting.pop()
            meaning = self.derived.get(name) or (into_statistics and self.statistics.get(name))
            if is_expanded or not meaning:
                found[name] = None
            elif name not in found:
                waiting += [(name, True), *((inner, False) for inner in meaning.names)]
        return list(found)

    def _derive_misfit(self, fits: Sequence[Fit]) -> None:
        parts: list[Expression] = []
        for name, fit in zip(self.curves, fits, strict=True):
            parts += Name(name), Constant(fit.values), Constant(fit.sigma)
        self.derived[self.misfit] = Call(SUM_OF_SQUARES, tuple(parts))
        self._derived_names[self.misfit] = {"": self.misfit}
        self._from_measurements.add(self.misfit)

    def _derive(self, derived: Mapping[str, str]) -> None:
        spellings = {name.lower(): name for name in derived}
        parsed = {name: self.parse(text, self._key_of(name)) for name, text in derived.items()}
        uses = {
            name: [
                spellings[n] for used in expression.names if (n := self._bare(used)) in spellings
            ]
            for name, expression in parsed.items()
        }
        try:
            order = list(graphlib.TopologicalSorter(uses).static_order())
        except graphlib.CycleError as error:
            cycle = error.args[1]
            raise SpecError(
                f"{self._key_of(cycle[0])}: it is defined by itself ({' -> '.join(cycle)}). "
                "Give a derived metric a name of its own."
            ) from None
        for name in order:
            flat_names = self._derived_names[name.lower()] = {}
            for corner, expression in self.bind(parsed[name], self._key_of(name)).items():
                flat_names[corner] = flat = flat_name(corner, name)
                self.derived[flat] = expression
                if self.needs_simulation(expression):
                    self._from_measurements.add(flat)

    def _key_of(self, derived: str) -> str:
        return f"parameters.{derived}.formula" if derived in self.formulas else f"metrics.{derived}"

    def _elements_of(self, argument: Expression) -> list[Expression]:
        """The argument once for each element of the vectors that it names, as in sum(t * w)."""
        vectors = {x: make() for x in argument.names if (make := self._elements.get(x.lower()))}
        if not vectors or _calls(argument, "bit"):  # the bits belong to an inner sum
            return []
        if len(sizes := {len(own) for own in vectors.values()}) > 1:
            raise ValueError(f"The vectors {', '.join(vectors)} differ in size. Sum each alone.")
        self._expanded += max(sizes) * _calls(argument) * (len(self._inputs) or 1) + max(sizes)
        if self._expanded > MAX_EXPRESSION_TEXT:
            raise ValueError("With the vectors written out, the study's expressions are too long.")
        rows = (dict(zip(vectors, x, strict=True)) for x in zip(*vectors.values(), strict=True))
        return [substitute(argument, lambda x: row.get(x) or Name(x)) for row in rows]  # noqa: B023

    def _bare(self, name: str) -> str:
        """The name without its corner. A network's figure is no derived metric of the user's."""
        *heads, bare = name.lower().split(".")
        return bare if self._networks.keys().isdisjoint(heads) else ""

    def _resolve(self, name: str, corner: str, key: str) -> Expression:
        head, dot, rest = name.partition(".")
        if dot and head.lower() in self._corners:
            corner, name = self._corners[head.lower()], rest
            head, dot, rest = name.partition(".")
        elif dot and corner and head.lower() not in {*self._networks, *self._benches}:
            raise SpecError(f'{key}: "{head}" is no corner. {choices(head, self._inputs)}')
        if dot and head.lower() in self._networks:
            return self._figure(self._networks[head.lower()], rest, key)
        folded = name.lower()
        if folded in self._parameters:
            return Name(self._parameters[folded])
        if folded in self._elements:
            raise SpecError(f'{key}: "{name}" is a vector. Write sum({name}), or {name}_1 for one.')
        if folded in self._random_inputs:
            self._from_measurements.add(self._random_inputs[folded])
            return Name(self._random_inputs[folded])
        if folded in self._inputs.get(corner, ()):
            return Constant(self._inputs[corner][folded])
        if flat_names := self._derived_names.get(folded):
            return Name(flat_names.get("") or flat_names[corner])
        if folded == "pi":
            return Constant(math.pi)
        flat = flat_name(corner, self._spellings.setdefault(folded, name))
        self.measured.setdefault(flat, key)
        self.places[flat] = corner, self._spellings[folded]
        self._from_measurements.add(flat)
        return Name(flat)

    def _figure(self, network: Network, written: str, key: str) -> Expression:
        known = {"parts": ("parts", ""), "nodes": ("nodes", "")}
        for kind in network.types:
            known |= {f"{kind}.{what}": (what, kind) for what in ("parts", "total")}
        spelt = next((name for name in known if name.lower() == written.lower()), None)
        if spelt is None:
            raise SpecError(
                f'{key}: the network {network.name} has no "{written}". {choices(written, known)}'
            )
        flat = f"{network.name}.{spelt}"
        self.figures[flat] = network.name, *known[spelt]
        figure, of_type = map(Constant, known[spelt])
        self.derived[flat] = Call("network figure", (Name(network.name), figure, of_type))
        return Name(flat)


def flat_name(corner: str, name: str) -> str:
    return f"{corner}.{name}" if corner else name


def _takes_mean(expression: Expression) -> bool:
    return bool(_calls(expression, MEAN))


def _calls(expression: Expression, function: str = "") -> int:
    """How often it calls that function, or any."""
    if not isinstance(expression, Call):
        return 0
    inner = sum(_calls(part, function) for part in expression.arguments)
    return inner + (function in ("", expression.operation))


def _folded(metrics: Metrics) -> Metrics:
    """Each value under its name in lower case, unless two spellings of it disagree."""
    folded: dict[str, Value | None] = {}
    for name, value in metrics.items():
        if folded.setdefault(name.lower(), value) != value:
            folded[name.lower()] = None
    return folded
