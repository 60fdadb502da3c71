"""simscout status"""

import argparse
from collections import defaultdict

from simscout.cli.shared import options
from simscout.cli.shared.summary import summarise
from simscout.cli.shared.terminal import present
from simscout.cli.shared.wording import columns, headline, standing
from simscout.client import Progress, Study, Trial, TrialState
from simscout.problem.trial import FALLBACK, kind_of
from simscout.problem.wording import plural

_CAUSES = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_study(parser)
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    with options.named_study(arguments) as study:
        if arguments.json:
            summarise(study).show(as_json=True)
        else:
            progress = study.progress()
            present(*_overview(progress), *_troubles(study))
    return 0


def _overview(progress: Progress) -> list[str]:
    table = progress.problem.table
    counts = [
        f"{progress.counts[state]} {state}" for state in TrialState if state in progress.counts
    ]
    cases = f"{progress.problem.cases}, earlier studies: {progress.earlier_studies}"
    return [
        standing(progress),
        *columns(
            [
                ("progress", headline(progress, with_design=False)),
                ("trials", ", ".join(counts) or "none"),
                ("method", f"{table['method']['name']}, seed {table['seed']}"),
                ("revision", str(progress.revision)),
                *[("imported", f"{progress.imported} of the trials")] * bool(progress.imported),
                *[("cap", f"{progress.cap} at once")] * bool(progress.cap),
                *[("cases", cases)] * bool(progress.problem.cases),
            ]
        ),
    ]


def _troubles(study: Study) -> list[str]:
    """Failures, missing metrics, losses and fallbacks, grouped by cause."""
    causes: dict[str, list[tuple[str, Trial]]] = defaultdict(list)
    for trial in study.trials():
        if trial.reason or trial.state is TrialState.FAILED:
            causes[kind_of(trial.reason)].append((f"{trial.state}: {trial.reason}", trial))
        if trial.origin.startswith(FALLBACK):
            causes[kind_of(trial.origin)].append((trial.origin, trial))
    lines = []
    for group in sorted(causes.values(), key=len, reverse=True)[:_CAUSES]:
        cause, first = group[0]
        lines.append(f"{plural(len(group), 'trial')}, first #{first.id}, {cause}")
        lines += [f"    {line}" for line in first.log.splitlines()[-4:]]
    return lines + ["`simscout export --details` has the other causes."] * (len(causes) > _CAUSES)
