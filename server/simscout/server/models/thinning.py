"""Fewer rows, for a model whose cost grows too fast for all of them."""

import numpy as np

from simscout.server.models.cube import Indices


def even_rows(count: int, most: int) -> Indices:
    """At most `most` of the numbers below `count`, evenly spread from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
