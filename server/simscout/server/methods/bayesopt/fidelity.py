"""Multi-fidelity optimisation: search on the corrected coarse model, and promote its best designs.

1. Correction (`corrected_results`): each coarse result is replaced by its prediction at the last
   fidelity, by recursive co-kriging (`models.cokriging`). The optimiser is given these as a study
   with one fidelity, and its runs are made at the cheapest. This is surrogate model management.
2. Promotion (`promotion`): a *round* of that search ends when it converges or stalls. The design
   of highest expected improvement then goes up through the fidelities, while it stays promising.
   Its results improve the correction for the next round.
3. Back-off: the search aims inside each limit, by part of the correction's standard deviation.
4. Trust: a fidelity is dropped, with those below it, once its correlation with the next is low.
   When only the last is left, the optimiser goes on alone. After an early drop it begins anew from
   the initial design, so that a misleading model costs its own runs and does not steer the search.
5. Probes: a coarse model can hide an improvement, and so agree with every promoted design. When
   none is worth promoting, the optimiser chooses a design from the last fidelity's results alone.

`fidelity_rounds` decides which of these a proposal does.
"""

from dataclasses import replace
from typing import Any

import msgspec
from numpy.random import Generator

from simscout.problem.problem import Problem
from simscout.server.methods.history import History
from simscout.server.methods.method import Method, Proposal, State, no_points

_MAX_INITIAL = 3


class FidelityState(msgspec.Struct, frozen=True):
    lowest: int = 0
    """The cheapest fidelity that is still trusted, at which the search runs."""
    round_start: int = 0
    """How many trials there were at the last promotion."""
    verifying: int | None = None
    """The trial that is getting all its runs at the last fidelity."""
    probe: int | None = None
    """The trial that was the last probe."""
    probes: int = 0
    """How many there have been since one found a new best."""
    initial: int = 1
    """How many trials make the initial design, with the user's own."""
    ignored: list[int] = []
    """The few designs that a dropped fidelity led to, which the search does not see."""
    search: dict[str, Any] = {}
    """The optimiser's state."""

    def stored(self, **changes: Any) -> State:
        return dict(msgspec.to_builtins(self)) | changes


class MultiFidelity(Method, frozen=True, kw_only=True):
    """Runs an optimiser on the cheapest fidelity that can be trusted."""

    optimizer: Method

    def chooses_runs(self, problem: Problem) -> bool:
        return True

    def is_heavy(self, state: State) -> bool:
        return bool(state)

    def libraries(self, problem: Problem) -> tuple[str, ...]:
        return *self.optimizer.libraries(problem), f"{__package__}.fidelity_rounds"

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        if not state:
            return self._begin(history, count, rng)
        # This loads SciPy, which only a proposer process should do.
        from simscout.server.methods.bayesopt.fidelity_rounds import Round

        old = msgspec.convert(state, FidelityState)
        if history.runs is None:  # whole trials are run at the last fidelity
            proposal = self.optimizer.propose(history, old.search, count, rng)
            return replace(proposal, state=old.stored(search=proposal.state))
        return Round(history, history.runs, old, count).propose(self.optimizer, rng)

    def _begin(self, history: History, count: int, rng: Generator) -> Proposal:
        """The optimiser's initial design needs no model, and is the same as with one fidelity."""
        if len(history) < _MAX_INITIAL:
            proposal = self.optimizer.propose(history, {}, count, rng)
            if len(proposal.points):
                return replace(proposal, state={})
        initial = min(len(history), _MAX_INITIAL)
        return Proposal(no_points(history), FidelityState(initial=initial).stored())
