"""Values and how a design stands, in words that the terminal and the report share."""

import math
from collections.abc import Mapping

from simscout.problem.assessment import assess_trial
from simscout.problem.goals.expression import Name
from simscout.problem.goals.statistics import Estimand, Estimate, SobolIndices
from simscout.problem.numbers import show
from simscout.problem.problem import Problem
from simscout.problem.spec_results import (
    Gaps,
    SpecResult,
    Status,
    blocking,
    is_unconfirmed,
    with_status,
)
from simscout.problem.trial import IMPORTED, RunKey, Trial, Value

NOISE_NOTE = (
    "The simulator is noisy: the same inputs gave different results. A spec's value is the "
    "tighter of its worst run and its 95% bound, and an objective's is the mean."
)
_UNMET = {
    Status.MISSED: "misses",
    Status.NO_VALUE: "has no value for",
    Status.NOT_RUN: "lacks runs for",
    Status.UNCONFIRMED: "is unconfirmed for",
}
_CUT_MARK = "[earlier output is left out]\n"


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def log_tail(log: str, most: int) -> str:
    """At most that many characters. A cut is marked, and falls between lines where it can."""
    if len(log) <= most:
        return log
    tail = log[len(_CUT_MARK) - most :]
    return _CUT_MARK + (tail.partition("\n")[2] if "\n" in tail[: most // 2] else tail)


def exact(value: Value) -> str:
    """A value for people to read that, typed back in, is the very same value."""
    if not isinstance(value, float):
        return show(value)
    digits = next((n for n in range(6, 17) if float(f"{value:.{n}g}") == value), 17)
    return show(value, digits)


def with_unit(value: Value | None, unit: str, digits: int) -> str:
    """A number with a unit gets no suffix, since the unit may have a prefix of its own."""
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return f"{value:.{digits}g} {unit}" if unit and is_number else show(value, digits)


def objective_values(problem: Problem, trial: Trial) -> list[tuple[str, str]]:
    rows, assessment = [], assess_trial(problem, trial)
    for objective, cost in zip(problem.objectives, assessment.costs, strict=True):
        value = None if math.isnan(cost) else objective.sign * cost
        text = with_unit(value, problem.unit_of(objective.text.strip()), 5)
        if value is None and Gaps(problem, trial, assessment).are_not_run(objective.cost):
            text = Status.NOT_RUN.value
        rows.append((objective.text, text))
    return rows


def spec_figures(problem: Problem, result: SpecResult) -> tuple[str, str, str]:
    """Its value, margin and corner where it is tightest. Any of them may be empty."""
    limit, quantity = result.limit, result.quantity
    corner = f"in {problem.plan.title(limit.corner)}" if limit.corner else ""
    if quantity is None:
        return ("", "", "") if result.status is Status.NOT_RUN else ("not measured", "", corner)
    if not_run := sum(x.status is Status.NOT_RUN for x in result.corners.values()):
        corner += f"; not run in {not_run:,} of {len(result.corners):,} corners"
    margin = result.margin
    if limit.is_slack:
        return "", "" if abs(margin) == 1 else f"{margin:+.1%}", corner
    bound = limit.low if quantity - limit.low < limit.high - quantity else limit.high
    room = margin * limit.scale
    share = f" ({room / abs(bound):+.2%})" if bound else ""
    unit = problem.unit_of(limit.quantity.name) if isinstance(limit.quantity, Name) else ""
    return with_unit(quantity, unit, 5), with_unit(room, unit, 3) + share, corner


def corner_figure(problem: Problem, result: SpecResult) -> str:
    """A spec in one corner: its value, or its margin if it compares two, or why it has none."""
    if result.quantity is None:
        return result.status.value
    value, margin, _ = spec_figures(problem, result)
    return value or margin or show(result.margin > 0)


def unmet(results: list[SpecResult]) -> str:
    """As in "misses gain >= 60, and lacks runs for pm >= 45"; empty if every spec is met."""
    texts = {verb: "; ".join(with_status(results, status)) for status, verb in _UNMET.items()}
    return ", and ".join(f"{verb} {specs}" for verb, specs in texts.items() if specs)


def no_answer(results: list[SpecResult]) -> str:
    """A sentence for a study with no feasible design, from the results of its nearest."""
    if blocking(results):
        return "No design meets every spec."
    if is_unconfirmed(results):
        return "No design could be confirmed."
    return "No design has passed all its runs."


def runs_left_out(problem: Problem, trial: Trial) -> str:
    """As in "12 of its 45 runs were not made"; empty if all were."""
    plan, count = problem.plan, len(trial.left_out)
    if not count:
        return ""
    fidelity = f" at the fidelity {plan.last_fidelity}" * bool(plan.last_fidelity)
    if count == len(plan.keys):
        return f"it was not run{fidelity}"
    runs = f"{count * plan.replicates:,} of its {plan.size:,} runs{fidelity}"
    return f"{runs} {'was' if count * plan.replicates == 1 else 'were'} not made"


def confirmation(problem: Problem, trial: Trial) -> str:
    """A sentence on whether a repeat has confirmed a feasible design."""
    if trial.confirmed and problem.is_sampled:
        return "It is confirmed, on fresh samples that did not choose it."
    if trial.confirmed:
        return "It is confirmed: a repeat gave the same verdict."
    if problem.table.get("deterministic"):
        return "It was not repeated, because the study is deterministic."
    if trial.origin == IMPORTED:
        return "It is not confirmed by a repeat, as it was imported."
    return "It is not confirmed by a repeat. A repeat takes one trial of the budget."


def shown_corner(estimand: Estimand, corners: Mapping[str, Estimate | SobolIndices]) -> str:
    """The worst for a statistic that the goal bounds, or else the first."""

    def badness(corner: str) -> float:
        result = corners[corner]
        if not estimand.sign or not isinstance(result, Estimate):
            return 0
        return result.high if estimand.sign > 0 else -result.low

    return max(corners, key=badness)


def interval_figures(estimate: Estimate) -> tuple[str, str]:
    """Its value and its interval, with enough digits to tell the ends apart, and from 1."""
    value, low, high = estimate.value, estimate.low, estimate.high
    gap = min(high - low, 1 - value if 0.5 < value < 1 else math.inf)
    is_telling = 1e-13 * abs(value) < gap < math.inf and value  # below that, it is rounding
    digits = min(max(2 - math.floor(math.log10(gap / abs(value))), 3), 12) if is_telling else 4
    shown = [show(x, digits) if abs(x) >= 0.1 else f"{x:.{digits}g}" for x in (value, low, high)]
    if math.isinf(low) and math.isinf(high):
        return shown[0], "too few runs for an interval"
    if math.isinf(low) or math.isinf(high):
        return shown[0], f"at most {shown[2]}" if math.isinf(low) else f"at least {shown[1]}"
    return shown[0], f"from {shown[1]} to {shown[2]}"


def run_title(problem: Problem, key: RunKey) -> str:
    """Its corner, bench and fidelity, for people to read."""
    return ", ".join(filter(None, (problem.plan.title(key.corner), key.bench, key.fidelity)))
