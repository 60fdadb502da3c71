"""Limits on a study's size, far above real use. Past one, work would stall a shared server."""

from collections.abc import Mapping, Sized
from typing import Any

from simscout.problem.errors import SpecError
from simscout.problem.run_files import file_size
from simscout.problem.trial import Metrics

MAX_PARAMETERS = 10_000
MAX_DIMENSIONS = 20_000
"""Over all parameters. Each bit is one, and so is each choice that a network's parts have."""
MAX_LEVELS = 100_000
"""Listed values and categories, over all parameters."""
MAX_TIED = 1000
"""Parameters that requirements tie together, and that solvers then take as one group."""
MAX_SEED_DESIGNS = 1000
MAX_CORNERS = 1000
MAX_RANDOM_INPUTS = 300
MAX_BENCHES = 100
MAX_FIDELITIES = 10
MAX_RUNS_OF_A_TRIAL = 50_000
"""At one fidelity, for workers that lease single runs."""
MAX_EXPRESSION_TEXT = 1_000_000
"""Characters in all expressions together, each counted once for each corner."""
MAX_METRICS = 10_000
MAX_METRIC_TEXT = 1_000_000
"""Characters in the names and the texts of one trial's metrics."""
MAX_LIST_NUMBERS = 200_000
"""In all the lists of one result, which then still fits in a message."""
MAX_FIT_POINTS = 100_000
"""Rows of measured data, over all fits. They travel with the spec."""
MAX_FILE_BYTES = 2**30
MAX_FILES_OF_A_RUN = 1000
MAX_RUN_BYTES = 4 * 2**30
MAX_STUDY_BYTES = 32 * 2**30
"""Of the files that a study's runs have stored on the server."""
USER_STUDIES = 1000
USER_BYTES = 100 * 2**30
"""What a user may have until an admin sets other limits."""
_LISTS = "values", "categories"


def check_count(key: str, entries: Sized, most: int, way_out: str) -> None:
    if len(entries) > most:
        raise SpecError(f"{key}: there are {len(entries):,}, and the limit is {most:,}. {way_out}")


def check_size(parameters: Sized, corners: Sized, expressions: list[str]) -> None:
    check_count("parameters", parameters, MAX_PARAMETERS, "Vary fewer, or use `bits`.")
    check_count("corners", corners, MAX_CORNERS, "Keep the worst ones.")
    # Even a short one takes time to read.
    text = sum(max(len(expression), 20) for expression in expressions) * (len(corners) or 1)
    if text > MAX_EXPRESSION_TEXT:
        raise SpecError(
            f"require, minimize, maximize, map, metrics: over all corners they hold {text:,} "
            f"characters, and the limit is {MAX_EXPRESSION_TEXT:,}. Compute more in the simulator."
        )


def space_size(parameters: Mapping[str, Any]) -> tuple[int, int, int]:
    """The dimensions, levels and seed designs in a problem's table, without building any."""
    dimensions = levels = seeds = 0
    for table in parameters.values():
        listing = [table]
        if network := table.get("network"):
            listing = list(network["parts"].values())
            # A part has a flag, a type, a value, and a node for each terminal.
            dimensions += network["max_parts"] * (3 + max(kind["terminals"] for kind in listing))
            seeds += len(network["seeds"])
        else:
            dimensions += table.get("bits", table.get("size", int("formula" not in table)))
        levels += sum(len(entry.get(key, ())) for entry in listing for key in _LISTS)
    return dimensions, levels, seeds


def check_space(parameters: Mapping[str, Any]) -> None:
    """For new parameters only: a stored study must open, whatever its size."""
    limits = (
        (MAX_DIMENSIONS, "dimensions, with each bit and each choice in a network", "Vary fewer."),
        (MAX_LEVELS, "listed values and categories", "Use `low`, `high` and `step`."),
        (MAX_SEED_DESIGNS, "seed designs", "Import the others as results."),
    )
    for count, (most, noun, way_out) in zip(space_size(parameters), limits, strict=True):
        if count > most:
            raise SpecError(
                f"parameters: together they have {count:,} {noun}, and the limit is {most:,}. "
                + way_out
            )


def check_metrics(metrics: Metrics, key: str) -> None:
    check_count(f"{key}: metrics", metrics, MAX_METRICS, "Report only those that you need.")
    text = sum(map(len, metrics)) + sum(len(x) for x in metrics.values() if isinstance(x, str))
    if text > MAX_METRIC_TEXT:
        raise SpecError(
            f"{key}: its metrics hold {text:,} characters, and the limit is "
            f"{MAX_METRIC_TEXT:,}. Keep long texts in files."
        )
    if (count := sum(len(x) for x in metrics.values() if type(x) is tuple)) > MAX_LIST_NUMBERS:
        raise SpecError(
            f"{key}: its lists hold {count:,} numbers, and the limit is {MAX_LIST_NUMBERS:,}. "
            "Sample the curves more coarsely, or keep them in files."
        )


def check_file_bytes(subject: str, size: int, most: int) -> None:
    if size > most:
        raise SpecError(
            f"size: {subject} {size:,} bytes, and the limit is {file_size(most)}. Keep fewer or "
            "smaller files."
        )
