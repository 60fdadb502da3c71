"""A study's answer in a sentence and a few figures."""

from dataclasses import dataclass

from simscout.problem.assessment import assess
from simscout.problem.progress import Progress
from simscout.problem.trial import TrialState
from simscout.problem.units import show
from simscout.problem.wording import blocking, objective_values, plural
from simscout.server.report.blocks import percent
from simscout.server.report.results import Results


@dataclass(frozen=True)
class Tile:
    label: str
    figure: str
    note: str = ""


def verdict(progress: Progress) -> str:
    problem, best = progress.problem, progress.best
    if best is None:
        failed = progress.counts.get(TrialState.FAILED, 0)
        return (
            f"Nothing is measured: {plural(failed, 'trial')} failed."
            if failed
            else "Nothing is measured yet."
        )
    if problem.map:
        count = len(progress.classes)
        return f"The map of {problem.map.text} has {count} class{'es' * (count != 1)}."
    if not best.feasible:
        missed = "; ".join(blocking(problem, assess(problem, best.parameters, best.metrics)))
        return f"No design meets every spec. The nearest, trial {best.id}, misses {missed}."
    texts = [objective.text for objective in problem.objectives]
    if len(texts) > 1:
        return f"The front trades {texts[0]} against {' and '.join(texts[1:])}."
    claims = ["meets every spec"] * bool(problem.requirements)
    claims += [
        f"has the {'least' if x.sign > 0 else 'most'} {x.text} found" for x in problem.objectives
    ]
    return f"Trial {best.id} {', and '.join(claims)}." if claims else "It explores, with no goal."


def tiles(progress: Progress, results: Results) -> list[Tile]:
    problem, counts = progress.problem, progress.counts
    found = []
    if len(problem.objectives) > 1:
        found.append(Tile("On the front", f"{results.on_front.sum():,}", "designs"))
    elif (best := progress.best) and best.feasible:
        values = objective_values(problem, assess(problem, best.parameters, best.metrics))
        found += [Tile(text, figure, f"trial {best.id}") for text, figure in values]
    for label, rows in list(results.classes.items())[:4]:
        found.append(Tile(f"Class {show(label)}", f"{rows.sum():,}", "trials"))
    found.append(
        Tile("Simulations", f"{progress.simulations:,}", f"of a budget of {problem.budget:,}")
    )
    if progress.imported:
        found.append(Tile("Imported", f"{progress.imported:,}", "earlier results"))
    if problem.requirements:
        ids = results.ids[results.feasible]
        note = f"first at trial {ids[0]}" if len(ids) else "none so far"
        found.append(Tile("Meet every spec", f"{len(ids):,}", note))
    failed = counts.get(TrialState.FAILED, 0)
    share = percent(failed, failed + counts.get(TrialState.MEASURED, 0))
    found.append(Tile("Failed", f"{failed:,}", f"{share} of the trials run"))
    for state in TrialState.RUNNING, TrialState.LOST, TrialState.WITHDRAWN:
        if counts.get(state):
            found.append(Tile(state.title(), f"{counts[state]:,}", "trials"))
    return found
