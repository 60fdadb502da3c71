"""simscout queue, withdraw and retry"""

import argparse

from simscout.cli.shared import options
from simscout.cli.shared.terminal import say
from simscout.client import Study, StudyState, TrialState
from simscout.problem.errors import SpecError, choices
from simscout.problem.trial import Point
from simscout.problem.wording import plural


def _queue_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_study(parser)
    parser.add_argument("values", nargs="*", metavar="PARAMETER=VALUE", help="as in r=4.7k")
    parser.add_argument(
        "--like", metavar="TRIAL", help='take the other values from this trial, or from "best"'
    )


def _queue(arguments: argparse.Namespace) -> int:
    if arguments.name and "=" in arguments.name:
        arguments.name, arguments.values = None, [arguments.name, *arguments.values]
    with options.named_study(arguments) as study:
        point = _like(study, arguments.like) | _read(study, arguments.values)
        try:
            [trial] = study.queue([point])
        except SpecError as error:
            raise SpecError(str(error).removeprefix("points[0]").lstrip(".: ")) from None
        progress = study.progress()
    if trial.state is not TrialState.QUEUED:
        print(f"Trial {trial.id} has that point already, and is {trial.state}.")
        return 0
    print(f"Queued trial {trial.id}.")
    if progress.state is not StudyState.ACTIVE:
        waits = f"It waits, because the study is {progress.state}: {progress.reason}"
        say(waits)
    return 0


def _read(study: Study, words: list[str]) -> Point:
    relations = study.problem.relations
    names = {
        x.lower(): x for x in (*relations.vectors, *(p.name for p in study.problem.parameters))
    }
    point: Point = {}
    for word in words:
        written, sign, value = (part.strip() for part in word.partition("="))
        name = names.get(written.lower())
        if not sign or name in point:
            raise SpecError(f'"{word}": write each parameter once, as in r=4.7k.')
        if name is None:
            raise SpecError(f'"{written}" is no parameter. {choices(written, names.values())}')
        point[name] = value
    lists = {
        name: str(point[name]).strip("[]").split(",") for name in point.keys() & relations.vectors
    }
    return relations.with_elements(point | lists)


def _like(study: Study, which: str | None) -> Point:
    if which is None:
        return {}
    if which.lower() == "best":
        trial = study.best()
    else:
        trial = next((trial for trial in study.trials() if str(trial.id) == which), None)
    if trial is None:
        raise SpecError(f"--like {which}: there is no such trial. `simscout export` lists them.")
    return trial.parameters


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
