"""What the terminal and the report say about a fit."""

import itertools
from typing import Any

from simscout.problem.fits import FitErrors
from simscout.problem.goals.goals import number
from simscout.problem.progress import Progress
from simscout.problem.wording import plural, with_unit

_STRONG_CORRELATION = 0.95
_PAIRS_NAMED = 5


def fit_as_json(progress: Progress) -> dict[str, Any] | None:
    """`sd` is None for a parameter that has no standard error, and so are its correlations."""
    best, errors = progress.best, progress.fit_errors or FitErrors()
    if best is None:
        return None
    names = list(best.parameters)
    return {
        "misfit": best.metrics.get(progress.problem.scope.misfit),
        "points": _points(progress),
        "parameters": {x: {"value": best.parameters[x], "sd": errors.sd.get(x)} for x in names},
        "correlation": {x: {y: errors.correlation.get(x, {}).get(y) for y in names} for x in names},
        "undetermined": list(errors.undetermined),
        "remarks": fit_remarks(progress),
    }


def error_table(progress: Progress) -> list[list[str]]:
    """A header and a row for each parameter with a verdict, or nothing if none has one."""
    best, errors, problem = progress.best, progress.fit_errors, progress.problem
    if not best or not errors or not (errors.sd or errors.undetermined):
        return []
    rows = [["parameter", "value", "standard error"]]
    for name, value in best.parameters.items():
        unit, sd = problem.unit_of(name), errors.sd.get(name)
        if sd is not None:
            share = f" ({100 * sd / abs(number(value)):.2g}%)" if abs(number(value)) > sd else ""
            rows.append([name, with_unit(value, unit, 5), with_unit(sd, unit, 2) + share])
        elif name in errors.undetermined:
            rows.append([name, with_unit(value, unit, 5), "not determined"])
    return rows


def fit_remarks(progress: Progress) -> list[str]:
    """Sentences on what the fit cannot tell."""
    best, errors, problem = progress.best, progress.fit_errors, progress.problem
    if not best or not errors:
        return []
    remarks = [f"There are no standard errors: {errors.reason}."] * bool(errors.reason)
    if names := errors.undetermined:
        remarks.append(
            f"The data cannot determine {', '.join(names)}: very different values fit as well. "
            f"Fix {'it' if len(names) == 1 else 'one of them'} at a known value, or measure more."
        )
    pairs = [(errors.correlation[x][y], x, y) for x, y in itertools.combinations(errors.sd, 2)]
    pairs.sort(key=lambda pair: -abs(pair[0]))
    if strong := [f"{x} and {y} ({r:+.3f})" for r, x, y in pairs if abs(r) >= _STRONG_CORRELATION]:
        more = f", and {len(strong) - _PAIRS_NAMED} more pairs" * (len(strong) > _PAIRS_NAMED)
        remarks.append(f"Strongly correlated: {', '.join(strong[:_PAIRS_NAMED])}{more}.")
    misfit, spare = number(best.metrics.get(problem.scope.misfit)), _points(progress)
    spare -= len(errors.sd) + len(errors.undetermined)
    # A chi-squared variable has the variance 2n.
    is_poor = spare > 0 and misfit > max(spare + 4 * (2 * spare) ** 0.5, 1.5 * spare)
    has_sigma = all(fit.sigma for fit in problem.fits)
    if is_poor and errors.sd and has_sigma:
        remarks.append(
            f"The misfit is {misfit / spare:.3g} times what sigma explains for "
            f"{plural(_points(progress), 'point')}. The model misses the data, or sigma is too "
            "small, and then so are the standard errors."
        )
    # By chance, that happens to fewer than one fit in 10,000.
    if spare >= 5 and misfit < 0.01 * spare and has_sigma and not errors.reason:
        remarks.append(
            "The data scatter less than a tenth as much as sigma says. If sigma is too large, as "
            "in another unit, so are the standard errors."
        )
    return remarks


def _points(progress: Progress) -> int:
    return sum(len(fit.values) - fit.values.count(None) for fit in progress.problem.fits)
