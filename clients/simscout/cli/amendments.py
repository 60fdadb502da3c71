"""simscout queue, withdraw and retry"""

import argparse

from simscout.cli.shared import options, points
from simscout.cli.shared.terminal import say
from simscout.client import StudyState, TrialState
from simscout.problem.errors import SpecError
from simscout.problem.wording import plural


def _queue_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_study(parser)
    points.add_arguments(parser)


def _queue(arguments: argparse.Namespace) -> int:
    if arguments.name and "=" in arguments.name:
        arguments.name, arguments.values = None, [arguments.name, *arguments.values]
    with options.named_study(arguments) as study:
        point = points.like(study, arguments.like).parameters if arguments.like else {}
        point = point | points.read_values(study.problem, arguments.values)
        with points.without_field("points[0]"):
            [trial] = study.queue([point])
        progress = study.progress()
    if trial.state is not TrialState.QUEUED:
        print(f"Trial {trial.id} has that point already, and is {trial.state}.")
        return 0
    print(f"Queued trial {trial.id}.")
    if progress.state is not StudyState.ACTIVE:
        waits = f"It waits, because the study is {progress.state}: {progress.reason}"
        say(waits)
        if progress.state is StudyState.FINISHED:
            say(f"`simscout verify STUDY.toml --like {trial.id}` simulates it outside the budgets.")
    return 0


def _withdraw_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_study(parser)
    parser.add_argument("trials", nargs="+", metavar="TRIAL", help="a trial's number")


def _withdraw(arguments: argparse.Namespace) -> int:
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


def _retry(arguments: argparse.Namespace) -> int:
    with options.named_study(arguments) as study:
        queued = study.retry()
    if queued:
        print(f"Queued {plural(queued, 'trial')} again. `run` or `work` takes them up.")
    else:
        print("Nothing to retry: no trial failed, or the goal is met, or the budget has no room.")
    return 0


COMMANDS = {
    "queue": (_queue_arguments, _queue),
    "withdraw": (_withdraw_arguments, _withdraw),
    "retry": (options.add_study, _retry),
}
