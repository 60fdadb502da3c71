"""Statistics from plain samples, with a sign-off that repeated looks do not inflate.

A requirement is tested only at a few sample counts, the *looks*, which are fixed beforehand and
share the risk. Between two looks, the end of the interval that could prove it stays as it was.
"""

import math

import numpy as np

from simscout.problem.errors import SpecError
from simscout.problem.goals.expression import Name
from simscout.problem.goals.goals import Limit
from simscout.problem.goals.statistics import Estimate
from simscout.problem.problem import Problem
from simscout.problem.sample_sizes import LEAST_SAMPLES, implied_limits, share_to_prove
from simscout.server.methods.estimation.stopping import Finding, looseness, risk_of
from simscout.server.methods.history import History, Status
from simscout.server.models.cube import Floats, Indices
from simscout.server.models.sampling import sample_estimate, samples_to_prove

_MOST_LOOKS = 8
_LEAST_GROWTH = 1.5
_BEFORE_LOOKS = 1e-3
"""The share of the risk for the intervals that are shown before the first look."""
_DROPPING = 0.1
"""The share of the risk at which a design is dropped, which may happen at any count."""


def finished_samples(history: History) -> Indices:
    """Those before the first that is pending, since the runs that take longest may be the worst."""
    assert history.draws
    rows = np.flatnonzero(history.draws.is_drawn)
    return rows[: np.argmax(np.append(history.pending[rows], True))]


def planned_samples(history: History) -> int:
    """How many there will be if the study runs to its end."""
    assert history.draws
    problem, drawn = history.problem, int(history.draws.is_drawn.sum())
    others = int((~history.draws.is_drawn & (history.status != Status.VOID)).sum())
    return max(min(drawn + history.remaining, most_trials(problem, math.inf) - others), drawn)


def most_trials(problem: Problem, budget: float) -> int:
    return int(min(budget, problem.max_runs / problem.plan.size, 2**62))


def sampled_finding(history: History, name: str, planned: int, results: int) -> Finding:
    problem, rows = history.problem, finished_samples(history)
    assert history.draws
    statistic, risk = problem.statistics[name], risk_of(problem, name)
    values = history.draws.arguments[rows, list(problem.statistics).index(name)]
    known, is_enough = values[~np.isnan(values)], len(values) >= min(LEAST_SAMPLES, planned)
    estimate = sample_estimate(statistic, values, risk / 2)
    is_hopeless = is_enough and statistic.kind in ("mean", "std") and len(known) < len(values)
    proves_low, proves_high = _proving_ends(problem, name)
    if (proves_low or proves_high) and not math.isnan(estimate.value):
        counts = looks(problem, name, planned)
        look = max((count for count in counts if count <= len(values)), default=0)
        proof = (
            sample_estimate(statistic, values[:look], risk / len(counts))
            if look
            else sample_estimate(statistic, values, risk * _BEFORE_LOOKS)
        )
        other = sample_estimate(
            statistic, values, risk * (_DROPPING if is_enough else _BEFORE_LOOKS)
        )
        low, high = (proof if proves_low else other).low, (proof if proves_high else other).high
        estimate = Estimate(estimate.value, min(low, estimate.value), max(high, estimate.value))
        is_hopeless |= is_enough and _is_out_of_reach(problem, name, values, planned, len(counts))
    spread = float(known.std()) if len(known) else 0.0
    loose = looseness(statistic, estimate, spread, is_sampled=True) if is_enough else math.inf
    if not spread and statistic.kind != "probability":  # the next sample may yet differ
        loose = max(loose, 3 / 0.01 / max(len(values), 1))
    return Finding(estimate, loose, results, is_hopeless=is_hopeless)


def looks(problem: Problem, name: str, planned: int) -> list[int]:
    """As many as fit between the fewest samples that could prove it and the last."""
    for count in range(_MOST_LOOKS, 1, -1):
        first = max(samples_needed(problem, name, risk_of(problem, name) / count), LEAST_SAMPLES)
        if first * _LEAST_GROWTH ** (count - 1) <= planned:
            return [round(x) for x in np.geomspace(first, planned, count).tolist()]
    return [planned]


def samples_needed(problem: Problem, name: str, risk: float) -> int:
    """The fewest that could prove the requirements on it, if none of them fails."""
    shares = (share_to_prove(problem, x) for x in _bounds(problem, name))
    return max((samples_to_prove(share, risk) for share in shares if 0 < share < 1), default=2)


def check_sample_count(problem: Problem, name: str, samples: float, advice: str) -> None:
    """Refuse a requirement that even `samples` passes in a row would not prove."""
    shares = {
        index: share_to_prove(problem, limit)
        for index, requirement in enumerate(problem.requirements)
        for limit in requirement.limits
        if name in problem.scope.statistics_behind(limit.quantity)
    }
    if shares and (needed := samples_needed(problem, name, risk_of(problem, name))) > samples:
        index = max(shares, key=shares.__getitem__)
        place = f'require[{index}]: "{problem.requirements[index].text}"'
        runs = needed * problem.plan.size
        short = [f"budget to {needed:,}"] * (needed > problem.budget)
        short += [f"max_runs to {runs:,}"] * (runs > problem.max_runs)
        raise SpecError(
            f"{place} needs at least {needed:,} samples{f' ({runs:,} runs)' * (runs > needed)} to "
            f"be proved at {100 * (1 - problem.risk):g}% confidence, and more if any fails. "
            f"Raise {' and '.join(short) or f'method.points to {needed:,}'} or more, {advice}."
        )


def _bounds(problem: Problem, name: str) -> list[Limit]:
    """What the limits ask of a probability or a quantile, also through a formula."""
    own = (x for x in problem.limits if name in problem.scope.statistics_behind(x.quantity))
    return [bound for x in own if (bound := implied_limits(problem, x).get(name))]


def _proving_ends(problem: Problem, name: str) -> tuple[bool, bool]:
    """Whether a requirement rests on the lower end of its interval, and whether on the upper."""
    limits = [x for x in problem.limits if name in problem.scope.statistics_behind(x.quantity)]
    if any(limit.quantity != Name(name) for limit in limits):
        return True, True
    return any(math.isfinite(x.low) for x in limits), any(math.isfinite(x.high) for x in limits)


def _is_out_of_reach(
    problem: Problem, name: str, values: Floats, planned: int, look_count: int
) -> bool:
    """Whether the last look would fail even if every sample until then passes."""
    statistic, risk = problem.statistics[name], risk_of(problem, name) / look_count
    if statistic.kind != "probability" or len(values) >= planned:
        return False
    met, missed = np.count_nonzero(np.abs(values) > 0), np.count_nonzero(values == 0)
    return any(
        0 < share < 1 and samples_to_prove(share, risk, int(len(values) - passes)) > planned
        for limit in _bounds(problem, name)
        for share, passes in ((limit.low, met), (1 - limit.high, missed))
    )
