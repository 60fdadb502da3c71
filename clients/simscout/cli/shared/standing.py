"""A study's state, in a line."""

from simscout.cli.shared.wording import printable
from simscout.client import Progress


def standing(progress: Progress) -> str:
    reason = f": {progress.reason}" if progress.reason else ""
    return printable(f"{progress.name} is {progress.state}{reason}")
