"""Inputs that a simulator is given and ignores, so that it simulates another design or corner."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from simscout.adapters.adapter import Adapter
from simscout.problem.errors import NEW_NAME, SpecError
from simscout.problem.problem import Problem
from simscout.problem.trial import IMPORTED, Point, Trial, Value

_WORD = re.compile(r"\{\{[^{}]*\}\}|\{[^{}]*\}|'[^']*'|[^\s=(),;]+")
_NAME = re.compile(r"(?<![\w.])[a-z_]\w*")
_NUMBER = re.compile(r"[{']?[+-]?(?:\d+\.?\d*|\.\d+)(?:[ed][+-]?\d+)?[^\W\d]*[}']?")

_Words = tuple[str, ...]


def refuse_fixed_inputs(problem: Problem, benches: Sequence[Adapter]) -> None:
    """A bench that lacks an input may not copy another's statement, with a number in its place."""
    corners = problem.plan.corners.values()
    varied = {name.lower() for name in itertools.chain(problem.parameter_names, *corners)}
    for bench, other in itertools.permutations(benches, 2):
        if not (lacking := varied & _lacking(bench) - _lacking(other)):
            continue
        originals = _by_words(other.statements())
        carriers = defaultdict(list)
        for words in originals:
            if not lacking.isdisjoint(_NAME.findall(" ".join(words[1:]))):
                carriers[words[0], len(words)].append(words)
        for words, place in _by_words(bench.statements()).items():
            for carrier in () if words in originals else carriers[words[0], len(words)]:
                if fixed := lacking & _replaced_by_numbers(carrier, words, varied):
                    raise SpecError(
                        f'benches.{bench.study.bench}: {place} has a number where "{min(fixed)}" '
                        f"stands in {originals[carrier]}, so this bench would not simulate what "
                        f'{other.study.bench} does. Use "{min(fixed)}" there too. If the number is '
                        "meant, make it a constant of another name."
                    )


class CornerCheck:
    """Finds from a study's results that a command ignores a corner's input."""

    def __init__(self, problem: Problem, unchecked: Mapping[str, bool]) -> None:
        """`unchecked` is as in `Adapter`."""
        self._problem = problem
        self._corners = {
            corner: {name.lower(): x for name, x in inputs.items()}
            for corner, inputs in problem.corners.items()
        }
        self._inputs = {name for inputs in self._corners.values() for name in inputs}
        self._suspects = {name: x for name, x in unchecked.items() if name in self._inputs}

    @property
    def is_undecided(self) -> bool:
        return bool(self._suspects)

    def observe(self, best: Trial | None, list_trials: Callable[[], Iterable[Trial]]) -> None:
        """Raise if the best design's metrics do not depend on one, and nor do any other's.

        An input that is handed on may have too slight an effect to be printed. So it counts only if
        no corner differs from any other.
        """
        if not best or best.origin == IMPORTED:
            return
        groups = self._alike(best)
        if sum(map(len, groups)) < len(self._corners) or (best.left_out and not best.feasible):
            return
        self._suspects = {
            name: is_handed
            for name, is_handed in self._suspects.items()
            if any(len({inputs.get(name) for inputs in group}) > 1 for group in groups)
        }
        self._clear(groups)
        for trial in list_trials() if self._suspects else ():
            self._clear(self._alike(trial) if trial.origin != IMPORTED else [])
        for name in self._suspects:
            raise SpecError(
                f'simulator: in trial {best.id}, corners with different values of "{name}" gave '
                "exactly the same metrics, so the command seems to ignore it. Pass it as "
                f"{{{{{name}}}}} or read it from parameters.json, and {NEW_NAME}. If it truly has "
                "no effect, `simscout run --keep-results` carries on."
            )

    def _clear(self, groups: Sequence[Collection[Point]]) -> None:
        self._suspects = {
            name: is_handed
            for name, is_handed in self._suspects.items()
            if not (len(groups) > 1 if is_handed else _has_effect(name, groups))
        }

    def _alike(self, trial: Trial) -> list[list[Point]]:
        """The inputs of its corners, in groups that agree in every metric that all of them have."""
        results: dict[str, dict[str, Value]] = defaultdict(dict)
        for flat, value in trial.metrics.items():
            corner, _, name = flat.partition(".")
            is_echo = name.rpartition(".")[2].lower() in self._inputs
            if corner in self._corners and not is_echo and flat not in self._problem.scope.derived:
                results[corner][name] = value
        first = next(iter(results.values()), {})
        common = [name for name in first if all(name in own for own in results.values())]
        # Flags, labels and counts are often the same in every corner.
        if not any(isinstance(first[name], float) for name in common):
            return []
        groups = defaultdict(list)
        for corner, own in results.items():
            groups[tuple(own[name] for name in common)].append(self._corners[corner])
        return list(groups.values())


def _lacking(bench: Adapter) -> set[str]:
    unhanded = (name for name, is_handed in bench.unchecked_inputs.items() if not is_handed)
    return {*bench.study.unused, *unhanded}


def _by_words(statements: Iterable[tuple[str, str]]) -> dict[_Words, str]:
    split = ((tuple(_WORD.findall(text.lower())), place) for place, text in statements)
    return {words: place for words, place in split if words}


def _replaced_by_numbers(original: _Words, copy: _Words, varied: set[str]) -> set[str]:
    """The inputs that the copy has numbers for; none if it differs in any other way."""
    changes = [(old, new) for old, new in zip(original, copy, strict=True) if old != new]
    names = [varied.intersection(_NAME.findall(old)) for old, _ in changes]
    is_copy = all(names) and all(_NUMBER.fullmatch(new) for _, new in changes)
    return set().union(*names) if is_copy else set()


def _has_effect(name: str, groups: Iterable[Collection[Point]]) -> bool:
    """Whether two corners that differ in nothing else are in different groups."""
    first: dict[frozenset[object], int] = {}
    for number, group in enumerate(groups):
        for inputs in group:
            others = frozenset(item for item in inputs.items() if item[0] != name)
            if first.setdefault(others, number) != number:
                return True
    return False
