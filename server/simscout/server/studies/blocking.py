"""Which specs keep a study from a feasible design, judged by all its trials.

The nearest miss does not show it, since a search spreads its misses over whichever specs it can.
"""

from collections.abc import Collection, Iterable

import numpy as np

from simscout.server.methods.history import History
from simscout.server.models.cube import Flags

_ROUNDING = 1e-12


def blocking_specs(history: History, earlier: Iterable[Collection[str]]) -> tuple[str, ...]:
    """`earlier` has the specs of the earlier revisions, the latest first. It is the first of:

    1. Specs that are new since some revision, if a design misses only those.
    2. The specs that every design misses.
    3. A few specs that no design meets together, the one that is met least often first.
    """
    texts = np.array([spec.text for spec in history.problem.requirements], dtype=object)
    misses, is_complete = _misses(history)
    # A design that misses nothing only lacks runs or repeats, and says nothing of the specs.
    misses, is_complete = misses[misses.any(axis=1)], is_complete[misses.any(axis=1)]
    if not len(misses):
        return ()
    for specs in earlier:
        is_old = np.array([text in specs for text in texts])
        rows = np.flatnonzero(~misses[:, is_old].any(axis=1))
        if is_old.any() and len(rows):
            fewest = np.lexsort([misses[rows].sum(axis=1), ~is_complete[rows]])[0]
            return tuple(texts[misses[rows[fewest]]])
    if misses.all(axis=0).any():
        return tuple(texts[misses.all(axis=0)])
    conflict = []
    while len(misses):
        conflict.append(misses.sum(axis=0).argmax())
        misses = misses[~misses[:, conflict[-1]]]
    return tuple(texts[conflict])


def _misses(history: History) -> tuple[Flags, Flags]:
    """For each measured design: the specs that it misses or has no value for, and if it has all."""
    problem, quantities = history.problem, history.quantities[history.measured]
    lows, highs = np.array([(limit.low, limit.high) for limit in problem.limits]).T
    slack = _ROUNDING * np.abs(quantities)
    is_outside = (quantities + slack < lows) | (quantities - slack > highs)
    firsts = np.cumsum([0, *(len(spec.limits) for spec in problem.requirements[:-1])])
    is_missed = np.logical_or.reduceat(is_outside, firsts, axis=1)
    is_unknown = np.logical_and.reduceat(np.isnan(quantities), firsts, axis=1)
    return is_missed | is_unknown, np.asarray(~np.isnan(quantities).any(axis=1))
