"""simscout pause"""

import argparse

from simscout.cli.shared import options
from simscout.cli.shared.terminal import present
from simscout.cli.shared.wording import standing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_study(parser)


def run(arguments: argparse.Namespace) -> int:
    with options.named_study(arguments) as study:
        present(standing(study.pause()))
    return 0
