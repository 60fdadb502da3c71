"""simscout export"""

import argparse
import itertools
import sys
from typing import Any

import msgspec

from simscout.cli.shared import options
from simscout.cli.shared.spreadsheet import print_rows
from simscout.client import Trial
from simscout.client.frame import DETAILS, trial_columns


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_study(parser)
    options.add_json(parser)
    parser.add_argument("--details", action="store_true", help=f"add {', '.join(DETAILS)}")


def run(arguments: argparse.Namespace) -> int:
    with options.named_study(arguments) as study:
        trials = study.trials()
    if arguments.json:
        entries = [_entry(trial, arguments.details) for trial in trials]
        answer = {"study": study.name, "spec": study.problem.table, "trials": entries}
        sys.stdout.buffer.write(msgspec.json.encode(answer) + b"\n")
    else:
        columns = trial_columns(study.problem, trials, arguments.details)
        print_rows(itertools.chain([list(columns)], zip(*columns.values(), strict=True)))
    return 0


def _entry(trial: Trial, details: bool) -> dict[str, Any]:
    names = "state", "parameters", "metrics", *(DETAILS if details else ())
    return {"trial": trial.id} | {name: getattr(trial, name) for name in names}
