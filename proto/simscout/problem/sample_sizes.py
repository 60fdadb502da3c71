"""How many samples a claim on a statistic needs, which is known before any run."""

import bisect
import itertools
import math
from collections.abc import Collection

from simscout.problem.errors import SpecError
from simscout.problem.goals.expression import Name
from simscout.problem.goals.goals import Limit, number
from simscout.problem.goals.operations import PROBABILITY, QUANTILE
from simscout.problem.goals.scope import Scope
from simscout.problem.limits import MAX_RUNS_OF_A_TRIAL
from simscout.problem.problem import Problem

LEAST_SAMPLES = 30
"""Of a test that rests on no surrogate."""
_MIN_VERIFYING, _MAX_VERIFYING = 100, 10_000
_STEPS = 2**46


def surrogate_samples(problem: Problem) -> int:
    """The fewest on which a response surface over the random inputs is fitted and tested."""
    return math.ceil(1.5 * len(problem.variation)) + 20


def implied_limits(problem: Problem, limit: Limit) -> dict[str, Limit]:
    """What the limit asks of each probability or quantile that it reads, by the statistic's name.

    Of a quantile in a formula only the side is known, which is taken to be that of its tail.
    """
    scope, quantity = problem.scope, limit.quantity
    while isinstance(quantity, Name) and quantity.name in scope.derived:
        quantity = scope.derived[quantity.name]
    own = {name: problem.statistics[name] for name in scope.statistics_behind(quantity)}
    if isinstance(quantity, Name):
        return {name: limit for name, x in own.items() if x.kind in (PROBABILITY, QUANTILE)}
    if all(x.kind == PROBABILITY for x in own.values()):
        return {name: _solved(scope, limit, name, own.keys() - {name}) for name in own}
    return {
        name: Limit(Name(name), high=0) if x.level > 0.5 else Limit(Name(name), low=0)
        for name, x in own.items()
        if x.kind == QUANTILE
    }


def _solved(scope: Scope, limit: Limit, name: str, others: Collection[str]) -> Limit:
    """The bound on one probability of a formula, by bisection, with the others at their best."""

    def holds(probability: float) -> bool:
        ends = itertools.product((0.0, 1.0), repeat=len(others))
        cases = (dict(zip(others, x, strict=True)) | {name: probability} for x in ends)
        return any(limit.margin(number(scope.evaluate(limit.quantity, x))) >= 0 for x in cases)

    # A formula such as log(1 - p) has no value at the very ends.
    if (is_floor := holds(1 - 1 / _STEPS)) == holds(1 / _STEPS):
        return Limit(Name(name))
    step = bisect.bisect(range(_STEPS), False, lo=1, key=lambda n: holds(n / _STEPS) == is_floor)
    bound = round(step / _STEPS, 12)
    return Limit(Name(name), low=bound) if is_floor else Limit(Name(name), high=bound)


def share_to_prove(problem: Problem, limit: Limit) -> float:
    """The share of samples that must pass, if the limit bounds a probability or a quantile."""
    shares = [0.0]
    for name, own in implied_limits(problem, limit).items():
        if (statistic := problem.statistics[name]).kind == PROBABILITY:
            shares += own.low, 1 - own.high
        else:
            level = statistic.level
            shares += level * (own.high < math.inf), (1 - level) * (own.low > -math.inf)
    return max(shares)


def share_of_all(problem: Problem) -> float:
    """The highest over all limits."""
    return max((share_to_prove(problem, limit) for limit in problem.limits), default=0)


def highest_share(problem: Problem) -> float:
    """How far into the tails to look, even if no limit asks for much."""
    return max(0.9, share_of_all(problem))


def least_samples(problem: Problem, has_surface: bool = True) -> int:
    """Of the test of one design, if no sample fails."""
    if problem.variation and has_surface:
        return surrogate_samples(problem)
    share = share_of_all(problem)
    needed = math.log(problem.risk) / math.log(share) if 0 < share < 1 else 0
    return max(math.ceil(needed), LEAST_SAMPLES)


def verifying_samples(problem: Problem) -> int:
    """By default, so many that a design which just meets its bounds fails in ten of them."""
    share = share_of_all(problem)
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
