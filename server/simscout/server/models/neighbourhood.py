"""Which of too many points a model should keep, to be right around one of them."""

import numpy as np

from simscout.server.models.cube import Floats, Indices

_NEAR_SHARE = 0.75


def around(points: Floats, focus: Floats, most: int) -> Indices:
    """The nearest points, and some ever farther ones that show the trend; in their own order."""
    if len(points) <= most:
        return np.arange(len(points))
    order = np.argsort(np.square(points - focus).sum(axis=1), kind="stable")
    near = int(_NEAR_SHARE * most)
    ranks = np.geomspace(near, len(points) - 1, most - near).round().astype(np.intp)
    return np.unique(np.append(order[:near], order[ranks]))
