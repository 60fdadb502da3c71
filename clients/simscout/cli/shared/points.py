"""A design that the user gives as `--like TRIAL` and `name=value` words."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from simscout.client import Study, Trial
from simscout.problem.errors import SpecError, choices
from simscout.problem.problem import Problem
from simscout.problem.trial import Point


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("values", nargs="*", metavar="PARAMETER=VALUE", help="as in r=4.7k")
    parser.add_argument(
        "--like", metavar="TRIAL", help='take the other values from this trial, or from "best"'
    )


def read_values(problem: Problem, words: list[str]) -> Point:
    relations = problem.relations
    names = {x.lower(): x for x in (*relations.vectors, *(p.name for p in problem.parameters))}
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


def like(study: Study, which: str) -> Trial:
    if which.lower() == "best":
        trial = study.best()
    else:
        trial = next((trial for trial in study.trials() if str(trial.id) == which), None)
    if trial is None:
        raise SpecError(f"--like {which}: there is no such trial. `simscout export` lists them.")
    return trial


@contextmanager
def without_field(field: str) -> Iterator[None]:
    """Take the request's field out of an error, since the user has not written it."""
    try:
        yield
    except SpecError as error:
        raise SpecError(str(error).removeprefix(field).lstrip(".: ")) from None
