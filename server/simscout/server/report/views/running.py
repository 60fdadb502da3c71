"""How the simulations went: who ran them, and what went wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from simscout.problem.trial import FALLBACK, Trial, TrialState, kind_of
from simscout.problem.units import show
from simscout.problem.wording import plural
from simscout.server.report.axes import clipped
from simscout.server.report.blocks import Block, Cell, Listing, Table
from simscout.server.report.results import Results

_MOST_ROWS = 50
_MOST_CAUSES = 20
_EXAMPLES = 3


def workers(results: Results) -> Iterator[Block]:
    trials = results.everything
    counts = Counter((trial.worker, trial.state) for trial in trials if trial.worker)
    totals = Counter(trial.worker for trial in trials if trial.worker)
    last = {trial.worker: trial.id for trial in trials}
    seen = {state for _, state in counts}
    states = [state for state in TrialState if state in seen]
    busiest = sorted(totals, key=lambda name: (not counts[name, TrialState.RUNNING], -totals[name]))
    if busiest:
        most = max(totals.values())
        yield Table(
            plural(len(busiest), "worker")
            + f", the first {_MOST_ROWS}" * (len(busiest) > _MOST_ROWS),
            ["Host and process", "", *(state.title() for state in states), "Last trial"],
            [
                [
                    name,
                    Cell("", "bar", totals[name] / most),
                    *(f"{counts[name, state]:,}" for state in states),
                    str(last[name]),
                ]
                for name in busiest[:_MOST_ROWS]
            ],
        )
    origins = Counter("fallback" if t.origin.startswith(FALLBACK) else t.origin for t in trials)
    if origins:
        rows = [[origin, f"{count:,}"] for origin, count in origins.most_common(_MOST_ROWS)]
        yield Table("Who chose the points", ["Method or stage", "Trials"], rows)


def failures(results: Results) -> Iterator[Block]:
    """Failures, missing metrics, losses and fallbacks, grouped by cause."""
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
        yield f"`simscout export --details` has {plural(len(rest_of), 'rarer cause')}."
