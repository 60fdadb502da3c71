"""simscout cap"""

import argparse

from simscout.cli.shared import options
from simscout.problem.wording import plural


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_study(parser)
    parser.add_argument("most", type=_most, metavar="N", help='a number of trials, or "none"')


def run(arguments: argparse.Namespace) -> int:
    with options.named_study(arguments) as study:
        cap = study.cap(arguments.most).cap
    print(f"At most {plural(cap, 'trial')} may run at once." if cap else "There is no cap.")
    return 0


def _most(text: str) -> int | None:
    return None if text.lower() == "none" else min(options.count(text), 10**9)
