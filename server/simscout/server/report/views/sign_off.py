"""One page to sign: the design, each spec at its worst, and the runs that the verdict rests on."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime

from simscout.problem.failures import RunLister
from simscout.problem.goals.expression import Name
from simscout.problem.problem import Problem
from simscout.problem.progress import Progress
from simscout.problem.sign_off import by_flat_name
from simscout.problem.sign_off import sign_off as judged_by_intervals
from simscout.problem.spec_results import SpecResult, Status, spec_results
from simscout.problem.trial import VERIFIED, Run, Trial, TrialState
from simscout.problem.wording import exact, interval_figures, plural, runs_left_out, spec_figures
from simscout.server.report.axes import clipped
from simscout.server.report.blocks import Block, Cell, Table, in_columns
from simscout.server.report.population import verified_samples
from simscout.server.report.results import Results
from simscout.server.report.views.design import STATUS_CELLS

_MAX_PARAMETERS = 60
_PARAMETERS_IN_A_COLUMN = 6


def sign_off(progress: Progress, results: Results, list_runs: RunLister) -> Iterator[Block]:
    """For a study with corners or statistics. In any other, the best design's table says it all."""
    problem, best = progress.problem, results.best
    if not (best and problem.requirements and (problem.corners or problem.statistics)):
        return
    if problem.only_estimates:
        specs = judged_by_intervals(problem, progress.statistics)
    elif results.is_best.any():
        specs = spec_results(problem, best)
    else:
        return
    own = [x for x in results.all_trials if best.id in (x.id, x.repeats)]
    own = [x for x in own if x.state in (TrialState.MEASURED, TrialState.FAILED)]
    verifications = [(x, list_runs(x.id)) for x in own if x.origin == VERIFIED]
    runs = [run for _, each in verifications for run in each if run.is_random]
    counts = verified_samples(problem, best.parameters, runs) if runs else {}
    header = ["Result", "Spec", "Value", *["Interval"] * bool(problem.statistics), "Margin"]
    header += ["Verified samples"] * bool(counts)
    header += ["Worst corner", "Corners met"] * bool(problem.corners)
    met = sum(spec.status is Status.MET for spec in specs)
    subject = "The design" if problem.only_estimates else f"Trial {best.id}"
    title = f"{subject} meets {met} of {plural(len(specs), 'spec')}"
    yield Table(title, header, [_row(progress, spec, counts) for spec in specs], is_wide=True)
    yield Table("Evidence", [], list(_evidence(progress, best, own, verifications)))
    if not problem.only_estimates:
        values = problem.relations.without_inactive(best.parameters)
        rows = [[name, clipped(exact(x), 200)] for name, x in values.items()][:_MAX_PARAMETERS]
        title = "Design" + f": the first {len(rows)} parameters" * (len(rows) < len(values))
        columns = min(-(-len(rows) // _PARAMETERS_IN_A_COLUMN), 3)
        yield Table(title, [], in_columns("", [], rows, columns).rows)


def _row(
    progress: Progress, spec: SpecResult, counts: Mapping[str, tuple[int, int]]
) -> list[str | Cell]:
    """In the spec's worst corner."""
    problem, corner, quantity = progress.problem, spec.limit.corner, spec.limit.quantity
    name = quantity.name if isinstance(quantity, Name) else ""
    value, margin, _ = spec_figures(problem, spec)
    row: list[str | Cell] = [STATUS_CELLS[spec.status], spec.requirement.text, value]
    if problem.statistics:
        estimate = by_flat_name(problem, progress.statistics).get(name)
        row[-1:] = interval_figures(estimate) if estimate else [value, ""]
    row.append(margin)
    if counts:
        row.append("true in {:,} of {:,}".format(*counts[name]) if name in counts else "")
    if problem.corners:
        met = sum(own.status is Status.MET for own in spec.corners.values())
        count = f"{met:,} of {len(spec.corners):,}" if spec.corners else "the same in all"
        row += [problem.plan.title(corner), count]
    return row


def _evidence(
    progress: Progress,
    best: Trial,
    own: Sequence[Trial],
    verifications: Sequence[tuple[Trial, Sequence[Run]]],
) -> Iterator[list[str]]:
    """`own` are the design's trial and its repeats."""
    problem, plan = progress.problem, progress.problem.plan
    yield ["Study", f"{progress.name}, revision {progress.revision}, seed {problem.table['seed']}"]
    conditions = [plural(len(problem.corners), "corner")] * bool(problem.corners)
    conditions += [f"the benches {', '.join(plan.benches)}"] * (len(plan.benches) > 1)
    conditions += [f"the fidelity {plan.last_fidelity}"] * bool(plan.last_fidelity)
    conditions += [plural(len(problem.variation), "random input")] * bool(problem.variation)
    yield ["Conditions", "; ".join(conditions) or "random seeds"]
    if problem.statistics:
        level = f"{100 * (1 - problem.risk):g}%"
        yield ["Confidence", f"{level}, one-sided. A spec is met only if its whole interval is."]
    if problem.variation:
        yield ["Intervals", "They may rest on a surrogate, and then include its error."]
    if problem.only_estimates:
        yield ["Runs", f"{progress.runs:,}"]
    else:
        if plan.has_choice:
            yield ["Runs", runs_left_out(problem, best) or "none was left out"]
        repeats = [f"trial {x.id}" for x in own if x.repeats and x.origin != VERIFIED]
        yield ["Tested" if problem.is_sampled else "Repeated", ", ".join(repeats) or "no"]
        verified = [_verification(problem, *each) for each in verifications]
        yield ["Verified", "; ".join(verified) or "no; simscout verify does that"]
    if parts := sorted(progress.fingerprint.items()):
        digest = hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
        yield ["Simulator", f"{digest}, a digest of its fingerprint under Study"]


def _verification(problem: Problem, trial: Trial, runs: Sequence[Run]) -> str:
    """With its size, since it may have been interrupted."""
    ended = [run for run in runs if run.state in (TrialState.MEASURED, TrialState.FAILED)]
    size = f"{len(ended):,} of {plural(problem.plan.size, 'run')}"
    if problem.is_sampled:
        size = plural(len(ended) // len(problem.plan.keys), "sample")
    when = datetime.fromtimestamp(trial.finished_at or 0, UTC)
    return f"trial {trial.id}, {size}, {when:%Y-%m-%d %H:%M} UTC"
