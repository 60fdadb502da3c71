"""simscout delete"""

import argparse
import sys

from simscout.cli.shared import options
from simscout.cli.shared.terminal import present, printable, say
from simscout.problem.errors import NotFoundError, SpecError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the study or its file")
    options.add_place(parser)
    parser.add_argument("--yes", action="store_true", help="do not ask")


def run(arguments: argparse.Namespace) -> int:
    name = options.study_name(arguments.name)
    with options.reader(arguments) as client:
        if not arguments.yes:
            trials = sum(client.open(name).progress().counts.values())
            loss = printable(f'This deletes "{name}" and its {trials} trials for good.')
            if not sys.stdin.isatty():
                raise SpecError(f"{loss} Add --yes to do so.")
            print(f"{loss} Go on? [y/N] ", end="", file=sys.stderr, flush=True)
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                say("Nothing was deleted.")
                return 1
        if not client.delete_study(name):
            raise NotFoundError(f'There is no study "{name}". `simscout list` shows them.')
    present(f'Deleted "{name}".')
    return 0
