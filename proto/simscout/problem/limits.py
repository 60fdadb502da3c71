"""Limits on a study's size, far above real use. Past one, work would stall a shared server."""

from collections.abc import Sized

from simscout.problem.errors import SpecError
from simscout.problem.trial import Metrics

MOST_PARAMETERS = 10_000
MOST_CORNERS = 1000
MOST_EXPRESSION_TEXT = 1_000_000
"""Characters in all expressions together, each counted once for each corner."""
MOST_METRICS = 10_000
MOST_METRIC_TEXT = 1_000_000
"""Characters in the names and the texts of one trial's metrics."""


def check_count(key: str, entries: Sized, most: int, way_out: str) -> None:
    if len(entries) > most:
        raise SpecError(f"{key}: there are {len(entries):,}, and the limit is {most:,}. {way_out}")


def check_size(parameters: Sized, corners: Sized, expressions: list[str]) -> None:
    check_count("parameters", parameters, MOST_PARAMETERS, "Vary fewer, or use `bits`.")
    check_count("corners", corners, MOST_CORNERS, "Keep the worst ones.")
    # Even a short one takes time to read.
    text = sum(max(len(expression), 20) for expression in expressions) * (len(corners) or 1)
    if text > MOST_EXPRESSION_TEXT:
        raise SpecError(
            f"require, minimize, maximize, map, metrics: over all corners they hold {text:,} "
            f"characters, and the limit is {MOST_EXPRESSION_TEXT:,}. Compute more in the simulator."
        )


def check_metrics(metrics: Metrics, key: str) -> None:
    check_count(f"{key}: metrics", metrics, MOST_METRICS, "Report only those that you need.")
    text = sum(map(len, metrics)) + sum(len(x) for x in metrics.values() if isinstance(x, str))
    if text > MOST_METRIC_TEXT:
        raise SpecError(
            f"{key}: its metrics hold {text:,} characters, and the limit is "
            f"{MOST_METRIC_TEXT:,}. Keep long texts in files."
        )
