"""The names that a run's metrics take in its trial: `gain`, `hot.gain` or `hot.ac.gain`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeVar

from simscout.problem.goals.scope import flat_name
from simscout.problem.problem import Problem
from simscout.problem.trial import RunKey

_Value = TypeVar("_Value")


class MetricNames:
    def __init__(self, problem: Problem, reports: Iterable[tuple[str, Iterable[str]]]) -> None:
        """`reports` has benches, each with metrics that it has given a value for."""
        self.reporters: dict[str, list[str]] = defaultdict(list)
        """The benches of each metric, by its name in lower case."""
        for bench, names in reports:
            for benches in (self.reporters[name.lower()] for name in names):
                benches += [bench] * (bench not in benches)
        self.reporters = dict(self.reporters)
        self._used = {name.lower() for name in problem.scope.run_metrics}

    def flat(self, key: RunKey, metrics: Mapping[str, _Value]) -> dict[str, _Value]:
        """A metric that several benches report takes its bench's name, as does one used so.

        A bench's None says nothing of a metric that only other benches report.
        """
        flat = {}
        for name, value in metrics.items():
            benches, with_bench = self.reporters.get(name.lower(), ()), flat_name(key.bench, name)
            is_bare = all(bench == key.bench for bench in benches)
            is_own = value is not None or key.bench in benches
            if (is_own and not is_bare) or with_bench.lower() in self._used:
                flat[flat_name(key.corner, with_bench)] = value
            if is_bare:
                flat[flat_name(key.corner, name)] = value
        return flat
