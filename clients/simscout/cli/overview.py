"""simscout status, list, best and export"""

import argparse
import itertools
import json
import sys
from typing import Any

import msgspec

from simscout.cli.shared import options
from simscout.cli.shared.summary import Summary, summarise
from simscout.cli.shared.terminal import present
from simscout.cli.shared.wording import columns, costs, headline, standing
from simscout.client import Progress, Run, Study, Trial, TrialState
from simscout.client.frame import (
    DETAILS,
    RUN_DETAILS,
    detail,
    run_columns,
    run_fields,
    run_inputs,
    trial_columns,
)
from simscout.problem.failures import causes, runs_for_causes
from simscout.problem.problem import Problem
from simscout.problem.wording import plural, run_title
from simscout.tabular.csv_output import print_rows

_CAUSES = 5


def _status(arguments: argparse.Namespace) -> int:
    with options.named_study(arguments) as study:
        if arguments.json:
            summarise(study).show(as_json=True)
        else:
            progress = study.progress()
            present(*_overview(progress), *costs(progress), *_failures(study))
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


def _failures(study: Study) -> list[str]:
    trials, lines = study.trials(), []
    runs = [] if study.problem.plan.is_single else runs_for_causes(trials, study.list_runs)
    found = causes(trials, runs)
    for cause in found[:_CAUSES]:
        first = cause.members[0]
        count = f"{plural(cause.run_count, 'run')} of " * bool(cause.run_count)
        count += plural(len(cause.trials), "trial")
        place = run_title(study.problem, first.key) if isinstance(first, Run) else ""
        place = f"#{cause.trials[0]}" + f" ({place})" * bool(place)
        lines.append(f"{count}, first {place}, {cause.state}: {cause.title}")
        lines += [f"    {line}" for line in first.log.splitlines()[-4:]]
    return lines + ["`simscout export --details` has the other causes."] * (len(found) > _CAUSES)


def _list_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_place(parser)
    options.add_json(parser)


def _list(arguments: argparse.Namespace) -> int:
    with options.reader(arguments) as client:
        studies = client.studies()
    if arguments.json:
        summaries = [Summary(p, None, p.estimates.get("error")).as_json() for p in studies]
        print(json.dumps({"studies": summaries}))
    else:
        rows = [(p.name, p.state, headline(p, with_design=False)) for p in studies]
        present(*columns(rows, indent="") or ["There are no studies."])
    return 0


def _best(arguments: argparse.Namespace) -> int:
    with options.named_study(arguments) as study:
        summarise(study).show(arguments.json)
    return 0


def _export_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_study(parser)
    options.add_json(parser)
    parser.add_argument("--runs", action="store_true", help="a row for each run, not each trial")
    parser.add_argument(
        "--details",
        action="store_true",
        help=f"add {', '.join(DETAILS)}; with --runs, {', '.join(RUN_DETAILS)}",
    )


def _export(arguments: argparse.Namespace) -> int:
    with options.named_study(arguments) as study:
        runs, trials = (study.list_runs(), []) if arguments.runs else ([], study.trials())
    problem, details = study.problem, arguments.details
    if arguments.json:
        answer: dict[str, Any] = {"study": study.name, "spec": problem.table}
        if arguments.runs:
            answer["runs"] = [_run_entry(problem, run, details) for run in runs]
        else:
            answer["trials"] = [_trial_entry(problem, trial, details) for trial in trials]
        sys.stdout.buffer.write(msgspec.json.encode(answer) + b"\n")
        return 0
    if arguments.runs:
        columns = run_columns(problem, runs, details)
    else:
        columns = trial_columns(problem, trials, details)
    print_rows(itertools.chain([list(columns)], zip(*columns.values(), strict=True)))
    return 0


def _trial_entry(problem: Problem, trial: Trial, details: bool) -> dict[str, Any]:
    names = "state", "parameters", "metrics", *(DETAILS if details else ())
    entry = {"trial": trial.id} | {name: detail(trial, name) for name in names}
    return entry | _inactive_as_null(problem, trial)


def _run_entry(problem: Problem, run: Run, details: bool) -> dict[str, Any]:
    names = "trial", "state", "parameters", "metrics", *(RUN_DETAILS if details else ())
    entry = run_fields(problem, run) | {"inputs": run_inputs(problem, run)}
    return entry | {name: detail(run, name) for name in names} | _inactive_as_null(problem, run)


def _inactive_as_null(problem: Problem, row: Trial | Run) -> dict[str, Any]:
    inactive = problem.relations.inactive(row.parameters)
    return {"parameters": row.parameters | dict.fromkeys(inactive)}


def _study_and_json(parser: argparse.ArgumentParser) -> None:
    options.add_study(parser)
    options.add_json(parser)


COMMANDS = {
    "status": (_study_and_json, _status),
    "list": (_list_arguments, _list),
    "best": (_study_and_json, _best),
    "export": (_export_arguments, _export),
}
