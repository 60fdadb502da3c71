"""Checking a result's lists against what its study does with them. Workers and servers both do."""

from collections.abc import Iterator
from dataclasses import replace

from simscout.problem.fits import SWEEP, Fit
from simscout.problem.limits import MAX_LIST_NUMBERS
from simscout.problem.problem import Problem
from simscout.problem.trial import Outcome, RunKey


def with_checked_lists(problem: Problem, outcome: Outcome, key: RunKey | None = None) -> Outcome:
    """Each fitted curve gets a value for each row of its data, and then loses its sweep.

    One that cannot is missing, as is a list where an expression needs one number, and the reason
    says so. Without a run's `key`, the outcome is that of a whole trial.
    """
    told = outcome.metrics
    if not problem.fits and tuple not in map(type, told.values()):
        return outcome
    metrics, spellings = dict(told), {name.lower(): name for name in told}
    faults, fitted, sweeps = {}, set[str](), set[str]()
    for fit, wanted in _fits_of(problem, key):
        if (curve := told.get(name := spellings.get(wanted.lower(), ""))) is None:
            continue
        fitted.add(name)
        prefix = name[: name.rfind(".") + 1]
        places = name + SWEEP, prefix + fit.against, fit.against
        found = [spellings[x.lower()] for x in places if x.lower() in spellings]
        lists = {x: own for x in found if x != name and isinstance(own := told[x], tuple)}
        sweeps |= lists.keys()
        try:
            if isinstance(curve, str | bool):
                raise ValueError("is no list of numbers")
            listed = curve if isinstance(curve, tuple) else (float(curve),)
            metrics[name] = fit.sampled(listed, next(iter(lists.values()), None))
        except ValueError as error:
            faults[name] = f"{name} {error}"
    used = set(map(problem.unit_key, problem.scope.measured))
    used -= {problem.unit_key(fit.name) for fit in problem.fits}
    for name, value in told.items():
        is_signal = problem.fits and (name.endswith(SWEEP) or name + SWEEP in told)
        if (name in sweeps or is_signal) and name not in fitted:
            del metrics[name]
        elif isinstance(value, tuple) and problem.unit_key(name) in used:
            faults[name] = f"{name} is a list of {len(value):,} values, and the study needs one"
    sizes = {name: len(x) for name, x in metrics.items() if isinstance(x, tuple)}
    room = MAX_LIST_NUMBERS
    for name in sorted(sizes.keys() - faults.keys(), key=lambda x: (x not in fitted, sizes[x], x)):
        if (room := room - sizes[name]) < 0:
            faults[name] = f"{name} takes the lists past their {MAX_LIST_NUMBERS:,} numbers"
    reason = "; ".join(filter(None, [*faults.values(), outcome.reason]))
    return replace(outcome, metrics=metrics | dict.fromkeys(faults), reason=reason)


def _fits_of(problem: Problem, key: RunKey | None) -> Iterator[tuple[Fit, str]]:
    """Those that the result may have a curve for, each with its name there."""
    if key is None:
        yield from ((fit, fit.name) for fit in problem.fits)
    elif problem.fits:
        own = {name.lower(): x for name, x in problem.scope.metrics_of(key.bench).items()}
        for fit in problem.fits:
            if fit.corner == key.corner and fit.metric.lower() in own:
                yield fit, own[fit.metric.lower()]
