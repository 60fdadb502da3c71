"""simscout retry"""

import argparse

from simscout.cli.shared import options
from simscout.problem.wording import plural


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_study(parser)


def run(arguments: argparse.Namespace) -> int:
    with options.named_study(arguments) as study:
        queued = study.retry()
    if queued:
        print(f"Queued {plural(queued, 'trial')} again. `run` or `work` takes them up.")
    else:
        print("Nothing to retry: no trial failed, or the goal is met, or the budget has no room.")
    return 0
