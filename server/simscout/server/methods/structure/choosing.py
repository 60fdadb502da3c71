"""Which design the next round cleans up and tunes."""

from collections.abc import Sequence

import numpy as np

from simscout.server.methods.history import History
from simscout.server.methods.nsga2.selection import fittest_first
from simscout.server.methods.nsga2.structures import structures_of
from simscout.server.methods.optimizing import best_row


def choose(history: History, earlier: Sequence[int], wants_new: bool) -> int | None:
    """The best design, unless it was chosen `earlier` or the round `wants_new`.

    Otherwise a design whose structure has not had a turn: the nearest miss among those that
    would beat the best if they met the specs, or else the fittest.
    """
    measured = np.flatnonzero(history.measured)
    if not len(measured):
        return None
    best = best_row(history, measured)
    if best not in earlier and not wants_new:
        return best
    tried = set(structures_of(history, np.array(earlier, dtype=np.intp)))
    rows = measured[[structure not in tried for structure in structures_of(history, measured)]]
    if not len(rows):
        return None if best in earlier else best
    if history.feasible[best] and history.problem.objectives:
        rivals = rows[history.costs[rows, 0] < history.costs[best, 0]]
        if len(rivals):
            return best_row(history, rivals)
    return int(fittest_first(history, rows)[0])
