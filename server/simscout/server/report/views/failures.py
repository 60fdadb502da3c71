"""What went wrong, grouped by cause."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from simscout.problem.trial import FALLBACK, Trial, TrialState, kind_of
from simscout.problem.units import show
from simscout.problem.wording import plural
from simscout.server.report.axes import clipped
from simscout.server.report.blocks import Block, Listing
from simscout.server.report.results import Results

_MOST_CAUSES = 20
_EXAMPLES = 3


def failures(results: Results) -> Iterator[Block]:
    """Failures, missing metrics, losses and fallbacks."""
    kind = cache(kind_of)
    causes: dict[tuple[str, str], list[Trial]] = defaultdict(list)
    for trial in results.everything:
        if trial.reason or trial.state in (TrialState.FAILED, TrialState.LOST):
            state = "incomplete" if trial.state is TrialState.MEASURED else trial.state.value
            causes[state, kind(trial.reason)].append(trial)
        if trial.origin.startswith(FALLBACK):
            causes["fallback", kind(trial.origin)].append(trial)
    ordered = sorted(causes.items(), key=lambda cause: -len(cause[1]))
    for index, ((state, _), trials) in enumerate(ordered[:_MOST_CAUSES]):
        examples = []
        for trial in trials[:_EXAMPLES]:
            point = "  ".join(f"{name} = {show(x, 6)}" for name, x in trial.parameters.items())
            story = [trial.origin] if state == "fallback" else [trial.reason, trial.log.rstrip()]
            examples.append("\n".join(filter(None, [f"Trial {trial.id}:  {point}", *story])))
        if rest := trials[_EXAMPLES:]:
            ids = ", ".join(str(trial.id) for trial in rest[:40])
            examples.append(f"Also: {ids}{', …' * (len(rest) > 40)}")
        cause = trials[0].origin.removeprefix(FALLBACK) if state == "fallback" else trials[0].reason
        title = clipped(cause or "No reason was given.", 160)
        yield Listing(title, "\n\n".join(examples), f"{len(trials):,} {state}", is_open=not index)
    if rest_of := ordered[_MOST_CAUSES:]:
        yield f"An export with --details has {plural(len(rest_of), 'rarer cause')}."
