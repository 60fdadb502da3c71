"""A study's report: its headline, and the views that have something to show."""

import itertools
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Protocol

import msgspec

from simscout.problem.failures import RunLister, runs_for_causes
from simscout.problem.progress import Progress
from simscout.problem.trial import Trial
from simscout.server.report.blocks import Block, Listing, Plot
from simscout.server.report.map_picture import operating_map
from simscout.server.report.population import spreads_of
from simscout.server.report.results import Results
from simscout.server.report.views.corners import corners
from simscout.server.report.views.cost import cost
from simscout.server.report.views.design import design, front, network
from simscout.server.report.views.fit import fit
from simscout.server.report.views.progress import progress as progress_view
from simscout.server.report.views.runs import failures, workers
from simscout.server.report.views.sensitivity import Predictor, analyse, sensitivity
from simscout.server.report.views.sign_off import sign_off
from simscout.server.report.views.space import coverage, parallel
from simscout.server.report.views.specs import specs
from simscout.server.report.views.variation import variation

_MAX_RUNS = 100_000
"""The most that are read to give the cost by corner."""


class Source(Protocol):
    """All that a report asks of a study. The Python client's `Study` is one."""

    def progress(self) -> Progress: ...
    def trials(self) -> list[Trial]: ...
    def front(self) -> list[Trial]: ...
    @property
    def list_runs(self) -> RunLister: ...
    @property
    def forecast(self) -> Predictor: ...


@dataclass(frozen=True)
class Report:
    progress: Progress
    results: Results
    views: dict[str, list[Block]]
    """By heading, in order."""

    @property
    def plots(self) -> list[Plot]:
        blocks = itertools.chain(*self.views.values())
        return [block for block in blocks if isinstance(block, Plot)]


def make_report(study: Source, until_plot: str = "") -> Report:
    """Call it inside `styled()`. It may end at the plot `until_plot`, and so fit no model."""
    # In this order, the trials of a live study include its best and its front.
    progress = study.progress()
    problem = progress.problem
    on_front = study.front() if len(problem.objectives) > 1 else []
    results = Results(problem, study.trials(), progress.best, on_front)
    is_listed = len(problem.corners) > 1 and progress.runs <= _MAX_RUNS
    runs = study.list_runs() if is_listed else []
    are_needed = not is_listed and not problem.plan.is_single
    faulty_runs = runs_for_causes(results.all_trials, study.list_runs) if are_needed else []
    # The server loads and fits its models while the other views are drawn.
    fitting = ThreadPoolExecutor(1)
    responses = None if until_plot else fitting.submit(analyse, results, study.forecast)
    fitting.shutdown(wait=False)
    views: dict[str, Iterable[Block]] = {
        "Sign-off": sign_off(progress, results, study.list_runs),
        "Operating map": (),
        "Pareto front": front(results),
        results.best_title: design(results, progress.is_noisy),
        "Fit": fit(progress),
        "Variation": _variation(study, progress, results),
        "Corners": corners(results),
        "Network found": network(results),
        "Progress": progress_view(results),
        "Specs": specs(results),
        "Parallel coordinates": parallel(results),
        "Drivers and predictions": (),
        "Coverage": coverage(results),
        "Cost": cost(progress, runs),
        "Failures": failures(results, runs or faulty_runs),
        "Workers": workers(results),
        "Study": _definition(progress),
    }
    if problem.only_estimates:  # its specs are about all trials together
        del views["Specs"], views["Progress"]
    if not results.measured.any():
        views = {"Failures": views.pop("Failures")} | views
    made: dict[str, list[Block]] = {}
    for heading, blocks in views.items():
        made[heading] = list(blocks)
        if any(isinstance(block, Plot) and block.name == until_plot for block in made[heading]):
            return Report(progress, results, made)
    fitted = responses.result() if responses else analyse(results, study.forecast)
    made["Drivers and predictions"] += sensitivity(results, fitted)
    made["Operating map"] += operating_map(progress.name, results, study.forecast)
    return Report(
        progress, results, {heading: blocks for heading, blocks in made.items() if blocks}
    )


def _variation(study: Source, progress: Progress, results: Results) -> Iterator[Block]:
    spreads = spreads_of(results, progress.statistics, study.list_runs, study.forecast)
    yield from variation(progress, spreads)


def _definition(progress: Progress) -> list[Block]:
    """What it takes to repeat the study."""
    lines = []
    rows = {fit.name: f"{len(fit.values):,} rows" for fit in progress.problem.fits}
    for key, value in (progress.problem.table | {"fit": rows}).items():
        if value or value == 0:
            entries = value.items() if isinstance(value, dict) else [("", value)]
            for name, entry in entries:
                text = msgspec.json.format(msgspec.json.encode(entry), indent=0).decode()
                lines.append(f"{key}{'.' * bool(name)}{name} = {text}")
    blocks: list[Block] = [
        Listing(f"Its definition, at revision {progress.revision}", "\n".join(lines))
    ]
    if fingerprint := sorted(progress.fingerprint.items()):
        blocks.append(
            Listing("Its simulator's fingerprint", "\n".join(map(": ".join, fingerprint)))
        )
    return blocks
