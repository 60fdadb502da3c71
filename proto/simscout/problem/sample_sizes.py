"""How many samples a claim on a statistic needs, which is known before any run."""

import math

from simscout.problem.errors import SpecError
from simscout.problem.goals.expression import Name
from simscout.problem.goals.goals import Limit
from simscout.problem.goals.operations import PROBABILITY, QUANTILE
from simscout.problem.limits import MAX_RUNS_OF_A_TRIAL
from simscout.problem.problem import Problem

LEAST_SAMPLES = 30
"""Of a test that rests on no surrogate."""
_MIN_VERIFYING, _MAX_VERIFYING = 100, 10_000


def surrogate_samples(problem: Problem) -> int:
    """The fewest on which a response surface over the random inputs is fitted and tested."""
    return math.ceil(1.5 * len(problem.variation)) + 20


def share_to_prove(problem: Problem, limit: Limit) -> float:
    """The share of samples that must pass, if the limit bounds a probability or a quantile."""
    own = isinstance(limit.quantity, Name) and problem.statistics.get(limit.quantity.name)
    if not own or own.kind not in (PROBABILITY, QUANTILE):
        return 0.0
    if own.kind == QUANTILE:
        return max(own.level * (limit.high < math.inf), (1 - own.level) * (limit.low > -math.inf))
    return max(limit.low, 1 - limit.high, 0.0)


def highest_share(problem: Problem) -> float:
    """Over all limits, and at least 0.9."""
    return max(0.9, *(share_to_prove(problem, limit) for limit in problem.limits), 0)


def least_samples(problem: Problem, has_surface: bool = True) -> int:
    """Of the test of one design, if no sample fails."""
    if problem.variation and has_surface:
        return surrogate_samples(problem)
    shares = (share_to_prove(problem, limit) for limit in problem.limits)
    needs = (math.log(problem.risk) / math.log(share) for share in shares if 0 < share < 1)
    return max(math.ceil(max(needs, default=0)), LEAST_SAMPLES)


def verifying_samples(problem: Problem) -> int:
    """By default, so many that a design which just meets its bounds fails in ten of them."""
    share = max((share_to_prove(problem, limit) for limit in problem.limits), default=0)
    most = min(_MAX_VERIFYING, MAX_RUNS_OF_A_TRIAL // len(problem.plan.keys))
    return min(max(round(10 / (1 - share)), _MIN_VERIFYING), most)


def runs_needed(problem: Problem) -> str:
    """A sentence for users."""
    samples, keys = least_samples(problem), len(problem.plan.keys)
    runs = f"{samples * keys:,} runs" + f" ({samples:,} samples of {keys:,} each)" * (keys > 1)
    way = "to test a surrogate of its variation" if problem.variation else "over fresh seeds"
    return (
        f"To confirm a design at {100 * (1 - problem.risk):g}% confidence takes at least {runs} "
        f"{way}, beside those that find it."
    )


def check_provable(problem: Problem) -> None:
    for index, requirement in enumerate(problem.requirements):
        if any(share_to_prove(problem, limit) >= 1 for limit in requirement.limits):
            raise SpecError(
                f'require[{index}]: no number of runs can prove "{requirement.text}". A '
                "probability's bound lies between 0 and 1, as in 0.99 for 99%."
            )
        quantities = [limit.quantity for limit in requirement.limits]
        is_bare = any(map(problem.scope.varies_by_run, quantities))
        if is_bare and problem.scope.statistics_behind(*quantities):
            raise SpecError(
                f'require[{index}]: "{requirement.text}" has metrics both inside and outside '
                "statistics. Put each inside one, or split the requirement."
            )
    if problem.only_estimates:  # its method knows which statistics need plain samples
        return
    keys = len(problem.plan.keys)
    if (runs := least_samples(problem) * keys) > MAX_RUNS_OF_A_TRIAL:
        raise SpecError(
            f"require: {runs_needed(problem)} The limit is {MAX_RUNS_OF_A_TRIAL:,}. Ask for less, "
            "use fewer corners, or list the random inputs in [variation]."
        )
    if problem.max_runs < runs + problem.plan.size:
        raise SpecError(
            f"max_runs: {problem.max_runs:,.0f} cannot prove the requirements. "
            f"{runs_needed(problem)} Raise it to well over {runs + problem.plan.size:,}."
        )
    if problem.budget < 2:
        raise SpecError("budget: a design and its test take a trial each. Raise it.")
