"""Random inputs: their distributions, truncation and correlation.

An input's *score* is the standard normal number that has the same quantile as its value.
Correlations are those of the scores (a Gaussian copula), which for normal inputs are their own.
SciPy loads only for an input that is not plainly normal.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from simscout.problem.errors import SpecError, choices
from simscout.problem.goals.goals import number
from simscout.problem.limits import MAX_RANDOM_INPUTS, check_count
from simscout.problem.numbers import show
from simscout.problem.tables import Table, check_distinct, check_names, read_number
from simscout.problem.trial import Point

_ARGUMENTS = {
    "normal": ("mean", "sd"),
    "lognormal": ("mean", "sd"),
    "uniform": ("low", "high"),
    "gumbel": ("mean", "sd"),
    "weibull": ("shape", "scale"),
}
"""Any other name is that of a continuous distribution in `scipy.stats`, with SciPy's arguments."""
_ENDS, _CORRELATION = ("low", "high"), "correlation"
_EULER = 0.5772156649015329
_LEAST_MASS = 1e-9


@dataclass(frozen=True)
class RandomInput:
    name: str
    kind: str
    arguments: dict[str, float | str]
    """A text such as "1%" is a share of the mean, or of the parameter's value."""
    ends: dict[str, float | str] = field(default_factory=dict)
    """The `low` and `high` at which it is truncated."""
    is_parameter: bool = False
    """It is then spread around the parameter's value, and any `low` or `high` is an offset."""

    def value(self, score: Any, centre: float = 0.0) -> Any:
        """For a number or an array. `centre` is the parameter's value."""
        if self.kind == "normal" and not self.ends:
            return self._mean(centre) + self._number(self.arguments["sd"], centre) * score
        from scipy.special import ndtr

        distribution, arguments, below, above = self._truncated(centre)
        mass = 1 - below - above
        # Each tail is taken from its own side, where a small probability keeps its digits.
        lower = distribution.ppf(below + mass * ndtr(-abs(score)), **arguments)
        upper = distribution.isf(above + mass * ndtr(-abs(score)), **arguments)
        return lower * (score <= 0) + upper * (score > 0)

    def score(self, value: Any, centre: float = 0.0) -> Any:
        """The inverse of `value`. It is infinite or NaN outside the distribution's range."""
        if self.kind == "normal" and not self.ends:
            return (value - self._mean(centre)) / self._number(self.arguments["sd"], centre)
        from scipy.special import ndtri

        distribution, arguments, below, above = self._truncated(centre)
        lower = (distribution.cdf(value, **arguments) - below) / (1 - below - above)
        upper = (distribution.sf(value, **arguments) - above) / (1 - below - above)
        is_lower = lower <= upper
        return ndtri(lower * is_lower + upper * ~is_lower) * (2 * is_lower - 1)

    def _mean(self, centre: float) -> float:
        return centre if self.is_parameter else float(self.arguments.get("mean", 0))

    def _number(self, given: float | str, centre: float) -> float:
        is_share = isinstance(given, str)
        return float(str(given)[:-1]) / 100 * abs(self._mean(centre)) if is_share else float(given)

    def _end(self, given: float | str, centre: float) -> float:
        is_offset = self.is_parameter or isinstance(given, str)
        return self._number(given, centre) + self._mean(centre) * is_offset

    def _truncated(self, centre: float) -> tuple[Any, dict[str, float], float, float]:
        """SciPy's distribution, its arguments, and the probability that each end cuts off."""
        from scipy import stats

        name, arguments = self._in_scipy(centre)
        distribution = getattr(stats, name)
        low, high = (self._end(self.ends[x], centre) if x in self.ends else None for x in _ENDS)
        below = 0.0 if low is None else float(distribution.cdf(low, **arguments))
        above = 0.0 if high is None else float(distribution.sf(high, **arguments))
        return distribution, arguments, below, above

    def _in_scipy(self, centre: float) -> tuple[str, dict[str, float]]:
        given = {key: self._number(x, centre) for key, x in self.arguments.items()}
        mean, sd = self._mean(centre), given.get("sd", 0.0)
        match self.kind:
            case "normal":
                return "norm", {"loc": mean, "scale": sd}
            case "lognormal":
                spread = 1 + (sd / mean) ** 2
                return "lognorm", {"s": math.log(spread) ** 0.5, "scale": mean / spread**0.5}
            case "uniform":
                low, high = (self._end(self.arguments[end], centre) for end in _ENDS)
                return "uniform", {"loc": low, "scale": high - low}
            case "gumbel":
                scale = sd * math.sqrt(6) / math.pi
                return "gumbel_r", {"loc": mean - _EULER * scale, "scale": scale}
            case "weibull":
                return "weibull_min", {"c": given["shape"], "scale": given["scale"]}
        return self.kind, given

    def check(self, key: str, centres: Sequence[float]) -> None:
        for centre in centres:
            place = f"{key}.{self.kind}"
            if self.kind == "lognormal" and self._mean(centre) <= 0:
                raise SpecError(f"{place}: its mean must be above 0, as all its values are.")
            for name in {"sd", "shape", "scale"} & self.arguments.keys():
                if (size := self._number(self.arguments[name], centre)) <= 0:
                    hint = "A share of 0 is 0, so give a number." if not size else "Correct it."
                    is_share = isinstance(self.arguments[name], str)
                    raise SpecError(
                        f"{place}.{name}: it must be above 0, and is {show(size)}. "
                        + (hint if is_share else "For an input that does not vary, use a constant.")
                    )
            ends = self.arguments if self.kind == "uniform" else self.ends
            if len(ends) == 2 and self._end(ends["low"], centre) >= self._end(ends["high"], centre):
                raise SpecError(f"{key}: low must be below high. Swap or correct them.")
            if self.ends or self.kind not in _ARGUMENTS:
                self._check_in_scipy(key, centre)

    def _check_in_scipy(self, key: str, centre: float) -> None:
        distribution, arguments, below, above = self._truncated(centre)
        if math.isnan(distribution.median(**arguments)):
            raise SpecError(f"{key}.{self.kind}: SciPy has no such distribution for these values.")
        if 1 - below - above < _LEAST_MASS:
            raise SpecError(f"{key}: low and high leave nothing of its distribution. Widen them.")


@dataclass(frozen=True)
class Variation:
    inputs: tuple[RandomInput, ...] = ()
    correlations: dict[tuple[int, int], float] = field(default_factory=dict)
    """By the places of two inputs, the later first."""

    def __len__(self) -> int:
        return len(self.inputs)

    @cached_property
    def factor(self) -> dict[int, dict[int, float]]:
        """The Cholesky factor of the correlation matrix, for the inputs that have a correlation."""
        rows: dict[int, dict[int, float]] = {}
        for i in sorted({place for pair in self.correlations for place in pair}):
            row: dict[int, float] = {}
            for j, earlier in rows.items():
                explained = sum(x * earlier[k] for k, x in row.items())
                row[j] = (self.correlations.get((i, j), 0.0) - explained) / earlier[j]
            if (rest := 1 - sum(x * x for x in row.values())) < 1e-12:
                raise SpecError(
                    f"variation.{self.inputs[i].name}.correlation: no distribution has these "
                    "correlations together, as their matrix is not positive definite. Weaken some, "
                    "or add those that they imply: a pair that is left out has 0."
                )
            rows[i] = row | {i: math.sqrt(rest)}
        return rows

    def correlated(self, independent: Sequence[Any]) -> list[Any]:
        """Each input's score, from as many independent ones. They may be numbers or arrays."""
        rows = (self.factor.get(i, {i: 1.0}) for i in range(len(self)))
        return [sum(x * independent[j] for j, x in row.items()) for row in rows]

    def values(self, independent: Sequence[Any], parameters: Point) -> dict[str, Any]:
        """Each input's value in a design, from independent standard normal numbers or arrays."""
        return {
            each.name: each.value(score, number(parameters.get(each.name)))
            for each, score in zip(self.inputs, self.correlated(independent), strict=True)
        }

    def nominal(self) -> Point:
        """The median of each input that is no parameter."""
        return {x.name: float(x.value(0.0)) for x in self.inputs if not x.is_parameter}


def read_variation(
    given: Mapping[str, Any], ranges: Mapping[str, Sequence[float]]
) -> tuple[Variation, Table]:
    """The variation, and its table with every number spelt out.

    `ranges` has the least and the greatest value of each parameter, or none if it is no number.
    """
    check_count("variation", given, MAX_RANDOM_INPUTS, "Let the simulator draw the rest itself.")
    spellings = {name.lower(): name for name in ranges}
    tables = {spellings.get(name.lower(), name): table for name, table in given.items()}
    places = {name.lower(): place for place, name in enumerate(tables)}
    inputs = []
    spelt: Table = {}
    correlations: dict[tuple[int, int], float] = {}
    for place, (name, table) in enumerate(tables.items()):
        key = f"variation.{name}"
        keys = _folded(table, key)
        others = _folded(keys.pop(_CORRELATION, {}), f"{key}.{_CORRELATION}", "{ vth1 = 0.8 }")
        each = _read_input(name, keys, ranges.get(name), key)
        inputs.append(each)
        spelt[name] = {each.kind: each.arguments, **each.ends}
        for other, written in others.items():
            at = f"{key}.{_CORRELATION}.{other}"
            if places.get(other, place) == place:
                raise SpecError(f"{at}: it is no other random input. {choices(other, tables)}")
            pair = max(place, places[other]), min(place, places[other])
            if not -1 < (strength := float(read_number(written, at))) < 1:
                raise SpecError(f"{at}: it must lie between -1 and 1. For 1, use a single input.")
            if correlations.setdefault(pair, strength) != strength:
                raise SpecError(f"{at}: {other} gives another value for the same pair. Keep one.")
            spelt[name].setdefault(_CORRELATION, {})[other] = strength
    variation = Variation(tuple(inputs), correlations)
    variation.factor  # noqa: B018 (it raises for correlations that cannot be)
    return variation, spelt


def _folded(
    table: object, key: str, example: str = "vth = { normal = { mean = 0.4, sd = 0.02 } }"
) -> Table:
    if not isinstance(table, Mapping):
        raise SpecError(f"{key}: expected a table, as in {example}, got {table!r}.")
    check_names(table, key)
    return {name.lower(): value for name, value in table.items()}


def _read_input(name: str, keys: Table, centres: Sequence[float] | None, key: str) -> RandomInput:
    ends = {end: keys.pop(end) for end in _ENDS if end in keys}
    if len(keys) != 1:
        raise SpecError(
            f"{key}: give one distribution, as in {{ normal = {{ mean = 0.4, sd = 0.02 }} }}. "
            f"It has {', '.join(keys) or 'none'}."
        )
    ((kind, table),), is_parameter = keys.items(), centres is not None
    place = f"{key}.{kind}"
    needed, optional = _arguments_of(kind, place)
    arguments = _folded(table, place)
    if kind != "uniform":
        inner = {end: arguments.pop(end) for end in _ENDS if end in arguments}
        check_distinct([*ends, *inner], key)
        ends |= inner
    if is_parameter:
        if not centres or not {"mean", "low"} & {*needed}:
            raise SpecError(
                f"{key}: only a parameter that is a number can vary, by a normal, lognormal, "
                "gumbel or uniform distribution around its value. Use another name."
            )
        if "mean" in arguments:
            raise SpecError(f"{place}.mean: the mean is the parameter's value. Remove it.")
        needed = [x for x in needed if x != "mean"]
    for given in arguments.keys() - {*needed, *optional}:
        known = choices(given, [*needed, *optional], "The keys are")
        raise SpecError(f"{place}.{given}: unknown key. {known}")
    for missing in (x for x in needed if x not in arguments):
        hint = f" Or name a parameter, or a vector's element such as {name}_1, to vary that."
        raise SpecError(f"{place}: add the missing key `{missing}`." + hint * (missing == "mean"))
    has_centre = is_parameter or "mean" in arguments
    each = RandomInput(
        name,
        kind,
        {
            n: _read_size(x, f"{place}.{n}", has_centre and n != "mean")
            for n, x in arguments.items()
        },
        {n: _read_size(x, f"{key}.{n}", has_centre) for n, x in ends.items()},
        is_parameter,
    )
    each.check(key, centres or [0.0])
    return each


def _arguments_of(kind: str, key: str) -> tuple[Collection[str], Collection[str]]:
    """Those that it needs, and those that it may have."""
    if kind in _ARGUMENTS:
        return _ARGUMENTS[kind], ()
    from scipy import stats

    if not isinstance(distribution := getattr(stats, kind, None), stats.rv_continuous):
        raise SpecError(
            f"{key}: there is no such distribution. {choices(kind, _ARGUMENTS)} A continuous "
            "distribution of scipy.stats works too, under SciPy's name."
        )
    return (distribution.shapes or "").replace(",", " ").split(), ("loc", "scale")


def _read_size(given: object, key: str, may_be_share: bool) -> float | str:
    if isinstance(given, str) and given.strip().endswith("%"):
        if not may_be_share:
            raise SpecError(f"{key}: there is no mean for it to be a share of. Give a number.")
        return f"{float(read_number(given.strip()[:-1], key))!r}%"
    return float(read_number(given, key))
