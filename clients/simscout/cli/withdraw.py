"""simscout withdraw"""

import argparse

from simscout.cli.shared import options
from simscout.problem.errors import SpecError
from simscout.problem.wording import plural


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_study(parser)
    parser.add_argument("trials", nargs="+", metavar="TRIAL", help="a trial's number")


def run(arguments: argparse.Namespace) -> int:
    words = [word.removeprefix("#") for word in arguments.trials]
    for word in words:
        if not word.isdecimal() or len(word) > 18:
            raise SpecError(
                f'"{word}" is no trial. Give its number, as `simscout export` lists it.'
            )
    if (arguments.name or "").removeprefix("#").isdecimal():
        with options.reader(arguments) as client:  # a number is a trial, unless a study is so named
            if all(study.name != arguments.name for study in client.studies()):
                words.append(arguments.name.removeprefix("#")[:18])
                arguments.name = None
    with options.named_study(arguments) as study:
        withdrawn = study.withdraw(map(int, words))
    if withdrawn:
        print(f"Withdrew {plural(withdrawn, 'trial')}. Any budget that was spent is back.")
    else:
        print("Nothing to withdraw: that was done before.")
    return 0
