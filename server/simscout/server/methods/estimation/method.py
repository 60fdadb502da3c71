"""The method of a study that only estimates. Each of its trials is one value of the random inputs.

`auto` first learns a surrogate for each statistic that can have one. Plain samples then serve the
rest: flags and text, responses that proved noisy or failed often, and all of them where the only
randomness is the seed's. `random`, `sobol` and `lhs` go straight to those samples.
"""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import msgspec
import numpy as np
from numpy.random import Generator

from simscout.problem.errors import SpecError
from simscout.problem.goals.expression import Call, Constant, Expression
from simscout.problem.goals.statistics import Estimate, SobolIndices
from simscout.problem.problem import Problem
from simscout.problem.sample_sizes import LEAST_SAMPLES
from simscout.problem.sign_off import limit_status
from simscout.problem.spec_results import Status as Verdict
from simscout.problem.trial import SAMPLE
from simscout.server.methods.estimation.monte_carlo import (
    check_sample_count,
    finished_samples,
    looks,
    most_trials,
    planned_samples,
    sampled_finding,
)
from simscout.server.methods.estimation.stopping import Finding, Standing, reported, standing
from simscout.server.methods.history import History, Status
from simscout.server.methods.method import BACKEND, Method, Proposal, State, no_points, pack, unpack
from simscout.server.methods.space_filling import LatinHypercube, Random, Sobol
from simscout.server.models.cube import Floats
from simscout.server.models.sampling import WIDE_PAIRS, wide_scores

if TYPE_CHECKING:
    from simscout.server.methods.estimation.learning import Learning

_MAX_LEARNT = 500
"""A fit's cost grows with the cube of its runs."""
_CHECKS, _SIGN_OFF_CHECKS = 8, 20
"""Further runs that must leave a surrogate's answer standing, before it counts."""
_LARGEST_BATCH = 32
_RUNS_PER_EXTRA_POINT = 20
"""One more run changes a large model little, so each fit then chooses several."""
_SAMPLE_GROWTH, _REFIT_GROWTH = 1.02, 1.3


class _State(msgspec.Struct):
    stage: Literal["start", "learning", "sampling"] = "start"
    modelled: list[str] = []
    """The statistics that have a surrogate."""
    findings: dict[str, State] = {}
    results: int = -1
    """How many results every finding has seen, if they are final."""
    is_heavy: bool = False
    chosen: State | None = None
    """Rows that are yet to be handed out."""
    origin: str = ""
    warm: State = {}
    is_signing_off: bool = False
    """The requirements are decided and checked first, as the estimates may never be tight."""
    wide: State | None = None
    """The scores of a sign-off's first checks, which look for sudden failures, until they run."""
    settled_at: int = 0
    """The count of trials when the surrogates last became good enough, or 0 if they are not."""
    next_count: int = 0
    """Of finished samples, at which they are looked at again."""
    design: State = {}
    is_design_done: bool = False


class Estimation(Method, frozen=True, kw_only=True):
    design: Random | Sobol | LatinHypercube | None = None
    """None is `auto`."""

    def check(self, problem: Problem) -> None:
        modelled, advice = self._modelled(problem), "or ease the bound"
        if self.design and problem.variation:
            self.design.check(problem)
            advice += ', or use the method "auto", which needs far fewer'
        for name in problem.statistics:
            samples = most_trials(problem, min(problem.budget, self._design_size))
            check_sample_count(problem, name, math.inf if name in modelled else samples, advice)
        needed = len(problem.axes) + 2 + _SIGN_OFF_CHECKS * bool(problem.requirements)
        if modelled and most_trials(problem, problem.budget) < needed:
            key = "budget" if problem.budget < needed else "max_runs"
            raise SpecError(
                f"{key}: a model of {len(problem.axes)} random inputs needs at least {needed} "
                f"samples ({needed * problem.plan.size:,} runs), and usually three times as many. "
                "Raise it."
            )

    def is_heavy(self, state: State) -> bool:
        return bool(state.get("is_heavy"))

    def libraries(self, problem: Problem) -> tuple[str, ...]:
        own = BACKEND, "simscout.server.methods.estimation.learning"
        return own if self._modelled(problem) else ()

    def server_libraries(self, problem: Problem) -> tuple[str, ...]:
        is_plain = all(x.kind == "normal" and not x.ends for x in problem.variation.inputs)
        return ("scipy.stats",) * (not is_plain or isinstance(self.design, Sobol | LatinHypercube))

    def statistics(
        self, problem: Problem, state: State
    ) -> dict[str, dict[str, Estimate | SobolIndices]]:
        return reported(problem, _findings(msgspec.convert(state, _State)))

    def lags(self, state: State, results: int) -> bool:
        return bool(results and state.get("results") != results)

    def propose(self, history: History, state: State, count: int, rng: Generator) -> Proposal:
        own = msgspec.convert(state, _State)
        own.findings, own.warm, own.results = dict(own.findings), dict(own.warm), -1
        if not state:
            self._start(history, own, rng)
        if own.stage == "sampling":
            proposal = self._sample(history, own, count, rng)
        elif own.is_heavy:
            proposal = self._learn(history, own, count, rng)
        else:
            proposal = self._hand_out(history, own, count)
        return replace(proposal, state=msgspec.to_builtins(own))

    def _modelled(self, problem: Problem) -> list[str]:
        learns = bool(problem.variation) and self.design is None
        return [
            name
            for name, statistic in problem.statistics.items()
            if statistic.kind == "sobol"
            or (learns and not any(_is_two_valued(part.quantity) for part in statistic.parts))
        ]

    @property
    def _design_size(self) -> float:
        return getattr(self.design, "points", None) or math.inf

    def _start(self, history: History, own: _State, rng: Generator) -> None:
        own.modelled = self._modelled(history.problem)
        if self.design or not own.modelled:
            own.stage = "sampling"
            return
        limited = history.problem.scope.statistics_behind(
            *(x.quantity for x in history.problem.limits)
        )
        own.is_signing_off = not set(limited).isdisjoint(own.modelled)
        if own.is_signing_off:
            wide = wide_scores(history.problem, rng)[:WIDE_PAIRS]
            own.wide = pack(np.vstack([wide, -wide]))
        known = np.count_nonzero(history.status != Status.VOID)
        rows = history.cube.from_independent(_first_design(history.cube.dimension, rng))
        own.chosen, own.origin = pack(rows[known:]), "first design"

    def _hand_out(self, history: History, own: _State, count: int) -> Proposal:
        rows = unpack(own.chosen) if own.chosen else no_points(history)
        own.chosen = pack(rows[count:]) if count and len(rows) > count else None
        own.is_heavy, own.stage = own.chosen is None, "learning"
        return Proposal(rows[:count], {}, own.origin)

    def _learn(self, history: History, own: _State, count: int, rng: Generator) -> Proposal:
        problem, learning = history.problem, _learning(history, own, rng)
        is_pending = bool(history.pending.any())
        if is_pending and len(learning.rows) < history.cube.dimension + 2:
            points = rng.normal(size=(count, history.cube.dimension))
            return Proposal(history.cube.from_independent(points), {}, "first design")
        is_checked = bool(own.settled_at) and len(history) >= _checked_at(own)
        is_spent = len(history) >= _most_learnt(problem, own)
        is_last = not count or is_checked or is_spent
        if is_last and is_pending:
            return Proposal(no_points(history), {})

        # Only the neediest statistic is brought up to date, until none seems to need more.
        findings, fresh = _findings(own), list[str]()
        needs = _needs(problem, findings, own)
        while stale := [name for name in own.modelled if name not in fresh]:
            fresh.append(name := max(stale, key=lambda name: needs.get(name, 0)))
            _refresh(name, learning, own, findings, is_last)
            needs = _needs(problem, findings, own)
            if not is_last and name in needs and findings.keys() >= set(own.modelled):
                break
        if is_checked and not needs and own.is_signing_off:
            own.is_signing_off = False
            for name, finding in list(findings.items()):
                if _proves(problem, name, finding) and learning.has_sudden_failure(name):
                    _leave_to_samples(name, own, findings)
            needs = _needs(problem, findings, own)
        own.settled_at = 0 if needs else own.settled_at or len(history)
        own.findings = {
            name: (_unproved(problem, name, x) if own.is_signing_off else x).packed()
            for name, x in findings.items()
        }
        if not own.modelled or (is_checked and not needs) or is_spent or not count:
            return self._end_learning(history, own, findings, count)
        fresh = [name for name in fresh if name in findings]
        return self._choose(history, own, learning, fresh, needs, count)

    def _choose(
        self,
        history: History,
        own: _State,
        learning: "Learning",
        fresh: list[str],
        needs: dict[str, float],
        count: int,
    ) -> Proposal:
        wanted = max(min(count, _LARGEST_BATCH), len(history) // _RUNS_PER_EXTRA_POINT)
        if not needs:
            wanted = max(min(_checked_at(own) - len(history), _CHECKS), count)
        if own.wide and not needs:
            points, own.wide = unpack(own.wide), None
        elif fresh:
            turn = fresh[len(history) % len(fresh)]
            name = max(fresh, key=lambda name: needs.get(name, 0)) if needs else turn
            points = learning.runs(name, wanted, are_checks=not needs)
        else:
            points = learning.rng.normal(size=(count, history.cube.dimension))
        own.chosen = pack(history.cube.from_independent(points))
        own.origin = "refinement" if needs else "check"
        return self._hand_out(history, own, count)

    def _end_learning(
        self, history: History, own: _State, findings: dict[str, Finding], count: int
    ) -> Proposal:
        problem = history.problem
        if count:  # a surrogate that is still too loose yields to samples, if those would do better
            left = planned_samples(history)
            for name in _needs(problem, findings, own):
                if name in findings and _samples_do_better(problem, name, findings[name], left):
                    _leave_to_samples(name, own, own.findings)
        if len(own.modelled) < len(problem.statistics):
            own.stage, own.is_heavy = "sampling", False
            return Proposal(no_points(history), {})
        own.results = _results(history)
        now = standing(problem, _findings(own))
        too_many = f"a model learns from at most {_MAX_LEARNT} runs" * bool(count)
        return Proposal(no_points(history), {}, done=too_many if now.needs else now.reason)

    def _sample(self, history: History, own: _State, count: int, rng: Generator) -> Proposal:
        problem, finished = history.problem, len(finished_samples(history))
        is_last = not history.pending.any() and (not count or own.is_design_done)
        if is_last or own.is_heavy or finished >= own.next_count:
            now = self._look(history, own, is_last, rng)
            if own.is_heavy:
                return Proposal(no_points(history), {})
            if now.reason and not _open(now, own, self.design is None):
                if history.pending.any():  # they may change the answer
                    own.next_count = 0
                    return Proposal(no_points(history), {})
                own.results = _results(history)
                return Proposal(
                    no_points(history), {}, done=_UNSETTLED if now.needs else now.reason
                )
        if is_last:
            own.results = _results(history)
            return Proposal(
                no_points(history), {}, done="the design is complete" * own.is_design_done
            )
        if own.is_design_done or not count:
            return Proposal(no_points(history), {})
        design = self.design if self.design and problem.variation else Random()
        drawn = design.propose(history, own.design, count, rng)
        own.design = drawn.state
        own.is_design_done = bool(drawn.done)
        return Proposal(drawn.points, {}, SAMPLE)

    def _look(self, history: History, own: _State, is_last: bool, rng: Generator) -> Standing:
        """Bring the findings up to date. It sets `is_heavy` if a fit must come first."""
        problem, findings, results = history.problem, _findings(own), _results(history)
        finished = len(finished_samples(history))
        planned = int(min(planned_samples(history), self._design_size))
        sampled = [name for name in problem.statistics if name not in own.modelled]
        findings |= {name: sampled_finding(history, name, planned, results) for name in sampled}
        # The surrogates of `auto` have had their runs. Those that serve `sobol` learn from samples.
        fitted_at = min(
            (findings[x].results if x in findings else 0 for x in own.modelled), default=0
        )
        due = max(_REFIT_GROWTH * fitted_at, len(problem.axes) + 2)
        is_due = (
            self.design and fitted_at < min(results, _MAX_LEARNT) and (is_last or results >= due)
        )
        if own.is_heavy:
            learning = _learning(history, own, rng)
            for name in own.modelled:
                nothing = Finding(Estimate(math.nan, -math.inf, math.inf), math.inf, results)
                findings[name] = learning.estimate(name, is_precise=True) or nothing
        own.is_heavy = bool(own.modelled and is_due) and not own.is_heavy
        own.findings = {name: finding.packed() for name, finding in findings.items()}
        counts = [x for name in sampled if problem.limits for x in looks(problem, name, planned)]
        later = [x for x in (*counts, LEAST_SAMPLES) if x > finished]
        own.next_count = min([max(int(_SAMPLE_GROWTH * finished), finished + 1), *later])
        return standing(problem, findings)


_UNSETTLED = "the models have had their share of the runs, and the samples are enough"


def _open(now: Standing, own: _State, are_models_closed: bool) -> list[str]:
    """The statistics that further samples would serve."""
    return [name for name in now.needs if not (are_models_closed and name in own.modelled)]


def _learning(history: History, own: _State, rng: Generator) -> "Learning":
    from simscout.server.methods.estimation.learning import Learning

    assert history.draws
    rows = np.flatnonzero(history.measured | history.failed)
    if len(rows) > _MAX_LEARNT:  # the chosen runs are the later ones, and worth more than samples
        rows = np.sort(
            rows[np.argsort(~history.draws.is_drawn[rows], kind="stable")[-_MAX_LEARNT:]]
        )
    return Learning(history, rows, _results(history), own.warm, rng)


def _most_learnt(problem: Problem, own: _State) -> int:
    """Half of the trials are kept for any statistics that need samples."""
    if len(own.modelled) == len(problem.statistics):
        return _MAX_LEARNT
    return min(max(most_trials(problem, problem.budget) // 2, len(problem.axes) + 2), _MAX_LEARNT)


def _refresh(
    name: str, learning: "Learning", own: _State, findings: dict[str, Finding], is_last: bool
) -> None:
    """Estimate a statistic anew, or else leave it to plain samples."""
    history = learning.history
    if finding := learning.estimate(name, is_precise=is_last):
        findings[name] = finding
        is_unsuited = learning.is_unsuited(name, planned_samples(history))
    else:
        findings.pop(name, None)
        is_unsuited = is_last or len(history) >= 2 * history.cube.dimension + _SIGN_OFF_CHECKS
    if is_unsuited and history.problem.statistics[name].kind != "sobol":
        _leave_to_samples(name, own, findings)


def _leave_to_samples(name: str, own: _State, findings: dict[str, Finding] | State) -> None:
    own.modelled = [other for other in own.modelled if other != name]
    findings.pop(name, None)


def _checked_at(own: _State) -> int:
    """The count of trials at which settled surrogates have passed their checks."""
    return own.settled_at + (_SIGN_OFF_CHECKS if own.is_signing_off else _CHECKS)


def _results(history: History) -> int:
    return int(np.count_nonzero(history.measured | history.failed))


def _findings(own: _State) -> dict[str, Finding]:
    return {name: Finding.unpacked(packed) for name, packed in own.findings.items()}


def _needs(problem: Problem, findings: dict[str, Finding], own: _State) -> dict[str, float]:
    """Of the modelled statistics, as if those that wait for samples were still unknown."""
    unknown = Finding(Estimate(0, -math.inf, math.inf), math.inf, 0)
    known = {name: unknown for name in problem.statistics if name not in own.modelled} | findings
    needs = standing(problem, known, only_requirements=own.is_signing_off).needs
    return {name: x for name, x in needs.items() if name in own.modelled}


def _proves(problem: Problem, name: str, finding: Finding) -> bool:
    """Whether a requirement is met by it, or may be met by it together with others."""
    own = [x for x in problem.limits if name in problem.scope.statistics_behind(x.quantity)]
    statuses = {limit_status(problem, limit, {name: finding.estimate}) for limit in own}
    return not statuses <= {Verdict.UNCONFIRMED, Verdict.MISSED}


def _unproved(problem: Problem, name: str, finding: Finding) -> Finding:
    """A surrogate that has not passed its checks proves no requirement."""
    if not _proves(problem, name, finding):
        return finding
    ends = (0, 1) if problem.statistics[name].kind == "probability" else (-math.inf, math.inf)
    return replace(finding, estimate=Estimate(finding.estimate.value, *ends))


def _samples_do_better(problem: Problem, name: str, finding: Finding, samples: int) -> bool:
    statistic = problem.statistics[name]
    if statistic.kind == "sobol" or samples < LEAST_SAMPLES:
        return False
    share = {"probability": finding.estimate.value, "quantile": statistic.level}.get(
        statistic.kind, 0.5
    )
    return 2 / math.sqrt(samples * min(share, 1 - share) + 1e-300) < 0.05 * finding.looseness


def _is_two_valued(quantity: Expression) -> bool:
    """Whether it reads a flag or text, which says nothing of how near the boundary a run is."""
    match quantity:
        case Call("if", (_, Constant(), Constant())):
            return True
        case Call(_, arguments):
            return any(map(_is_two_valued, arguments))
    return False


def _first_design(dimension: int, rng: Generator) -> Floats:
    """The medians, and the corners of a regular simplex around them, turned at random.

    They are the fewest points that give every slope and show whether the response is curved.
    """
    corners = np.eye(dimension + 1) - 1 / (dimension + 1)
    corners = np.linalg.qr(corners @ rng.normal(size=(dimension + 1, dimension))).Q
    radius = max(3, math.sqrt(dimension))
    return np.vstack([np.zeros(dimension), radius * corners / np.linalg.norm(corners[0])])
