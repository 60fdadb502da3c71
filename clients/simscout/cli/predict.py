"""simscout predict: it reads a file of points, and may score a map against known labels."""

import argparse
import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simscout.cli.shared import options
from simscout.cli.shared.terminal import present, say
from simscout.cli.shared.wording import columns
from simscout.problem.errors import SpecError
from simscout.problem.goals.goals import number
from simscout.problem.numbers import show
from simscout.problem.problem import Problem
from simscout.problem.progress import Forecast
from simscout.problem.space.parameters import nearest_to
from simscout.problem.study_file import naming
from simscout.problem.trial import Point, Value
from simscout.problem.wording import plural
from simscout.tabular.column_units import converted, parameter_columns, parameter_indices
from simscout.tabular.csv_output import print_rows
from simscout.tabular.sheet import Sheet, read_sheet


@dataclass(frozen=True)
class PointsFile(Sheet):
    points: list[Point]

    def column(self, name: str) -> list[str]:
        index = self.index(name)
        return [cells[index] for _, cells in self.rows]


def read_points(source: str, problem: Problem) -> PointsFile:
    """Read the file `source`, or standard input for "-"."""
    names = [parameter.name for parameter in problem.parameters]
    with naming(source):
        sheet = read_sheet(source, names)
        indices = parameter_indices(sheet, problem)
        sheet = sheet.padded()
        cells = converted(sheet, parameter_columns(indices, problem))
        points = cells.points(indices, problem, in_range=True)
    return PointsFile(sheet.header, sheet.rows, sheet.separator, points)


def rounding_lines(file: PointsFile, problem: Problem) -> list[str]:
    """A line for each parameter that has values between its levels, which the model rounds."""
    lines = []
    for parameter in problem.parameters:
        rounded = [
            (line, value, nearest)
            for (line, _), point in zip(file.rows, file.points, strict=True)
            if isinstance(value := point[parameter.name], float)
            and not parameter.contains(value)
            and not math.isclose(
                value, nearest := number(nearest_to(parameter, value)), rel_tol=1e-6
            )
        ]
        for line, value, nearest in rounded[:1]:
            lines.append(
                f"{parameter.name} is between its values in {plural(len(rounded), 'row')}. The "
                f"prediction is for the nearest: {show(nearest, 7)} for {show(value, 7)} in "
                f"{file.place(line)}."
            )
    return lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the study or its file")
    parser.add_argument(
        "points", nargs="?", metavar="POINTS.csv", help="a column for each parameter"
    )
    parser.add_argument(
        "--save", type=Path, metavar="FILE", help="write the fitted model, for load_surrogate"
    )
    options.add_place(parser)
    options.add_json(parser)
    parser.add_argument(
        "--classifier", default="", help="gp, svm or logistic, in place of the study's own"
    )
    parser.add_argument(
        "--novelty", action="store_true", help="for a map, add how unexplored each point is"
    )
    parser.add_argument(
        "--score",
        nargs="?",
        const="label",
        metavar="COLUMN",
        help="print accuracy, precision, recall and misses against this column (label)",
    )


def run(arguments: argparse.Namespace) -> int:
    if not (arguments.points or arguments.save):
        raise SpecError("POINTS.csv: name a file of points, or give --save FILE.")
    # A slip such as `--save simscout.db` must not cost the results.
    if arguments.save and arguments.save.exists() and arguments.save.suffix != ".surrogate":
        raise SpecError(f"--save {arguments.save}: it exists. Name a file that ends in .surrogate.")
    with options.named_study(arguments) as study:
        if arguments.save:
            study.surrogate().save(arguments.save)
            say(f"Wrote the surrogate to {arguments.save}")
        if not arguments.points:
            return 0
        if arguments.score and not study.problem.map:
            raise SpecError(f'--score: "{study.name}" has no map, and so no classes. Leave it out.')
        file = read_points(arguments.points, study.problem)
        for line in rounding_lines(file, study.problem):
            say(f"{arguments.points}: {line}")
        with naming(arguments.points):
            truth = file.column(arguments.score) if arguments.score else []
        forecast = study.forecast(file.points, arguments.classifier.lower(), arguments.novelty)
    if arguments.score:
        with naming(arguments.points):
            result = score(truth, [prediction.label for prediction in forecast.predictions])
        present(*[json.dumps(result)] if arguments.json else score_lines(result))
    elif arguments.json:
        columns = _columns(forecast)
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        print(json.dumps({"classes": forecast.classes, "error": forecast.error, "points": rows}))
    else:
        _print_table(file, _columns(forecast))
    return 0


def _columns(forecast: Forecast) -> dict[str, list[Value | None]]:
    predictions = forecast.predictions
    columns: dict[str, list[Value | None]] = {}
    if forecast.classes:
        columns["predicted"] = [prediction.label for prediction in predictions]
    for label in forecast.classes:
        columns[f"p({show(label)})"] = [round(p.probabilities[label], 6) for p in predictions]
    for name in dict.fromkeys(name for prediction in predictions for name in prediction.metrics):
        estimates = [prediction.metrics.get(name) for prediction in predictions]
        for title, part in (name, "value"), (f"low({name})", "low"), (f"high({name})", "high"):
            columns[title] = [float(f"{getattr(e, part):.7g}") if e else None for e in estimates]
    if chances := [round(p.feasibility, 3) for p in predictions if p.feasibility is not None]:
        columns["p(feasible)"] = list(chances)
    if novelties := [round(p.novelty, 4) for p in predictions if p.novelty is not None]:
        columns["novelty"] = list(novelties)
    return columns


def _print_table(file: PointsFile, columns: dict[str, list[Value | None]]) -> None:
    """The file's own columns, less those that an earlier prediction added, then the new ones."""
    kept = [index for index, name in enumerate(file.header) if name not in columns]
    print_rows([[*(file.header[index] for index in kept), *columns]])
    print_rows(
        [*(cells[index] for index in kept), *added]
        for (_, cells), *added in zip(file.rows, *columns.values(), strict=True)
    )


def score(truth: Sequence[str], predicted: Sequence[Value | None]) -> dict[str, Any]:
    """`truth` is cells as written. Rows whose cell is empty are left out."""
    names = {_fold(show(label)): show(label) for label in predicted}
    pairs = [
        (cell if cell in names.values() else names.setdefault(_fold(cell), cell), show(label))
        for cell, label in zip(truth, predicted, strict=True)
        if cell
    ]
    if not pairs:
        raise SpecError("no row has a label to score against. Fill the column in.")
    actual = Counter(known for known, _ in pairs)
    claimed = Counter(guess for _, guess in pairs)
    right = Counter(known for known, guess in pairs if known == guess)
    return {
        "points": len(pairs),
        "accuracy": right.total() / len(pairs),
        "classes": [
            {
                "class": name,
                "points": actual[name],
                "misses": actual[name] - right[name],
                "precision": right[name] / claimed[name] if claimed[name] else None,
                "recall": right[name] / actual[name] if actual[name] else None,
            }
            for name in sorted(actual | claimed)
        ],
    }


def score_lines(result: dict[str, Any]) -> list[str]:
    def cell(value: object) -> str:
        return "-" if value is None else f"{value:.2%}" if isinstance(value, float) else str(value)

    header = list(result["classes"][0])
    rows = [[cell(value) for value in entry.values()] for entry in result["classes"]]
    accuracy = f"Accuracy {result['accuracy']:.2%} on {result['points']:,} points"
    return [accuracy, *columns([header, *rows])]


def _fold(label: str) -> str:
    """One spelling for 1, 1.0, TRUE and true."""
    label = label.lower().removeprefix("'")
    whole, _, decimals = label.replace(",", ".").partition(".")
    if whole.lstrip("-").isdecimal() and not decimals.strip("0"):
        return whole
    return {"true": "1", "false": "0"}.get(label, label)
