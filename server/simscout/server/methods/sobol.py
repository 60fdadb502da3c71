"""Scrambled Sobol points, bit for bit those of `scipy.stats.qmc.Sobol`.

Importing `scipy.stats` takes half a second, as long as the rest of a study's start. So only
SciPy's table of Joe and Kuo's direction numbers is used.
"""

from functools import lru_cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from simscout.server.models.cube import Floats

_Words = NDArray[np.int64]
_BITS = 30
_PLACES = np.arange(_BITS)


def sobol_points(dimension: int, scramble: int, first: int, count: int) -> Floats:
    """`count` points of one scrambled sequence, from its point number `first` on."""
    shift, directions = _scrambled(dimension, scramble)
    numbers = np.arange(first, first + count)[:, None]
    gray_codes = numbers ^ (numbers >> 1)
    points = np.tile(shift, (count, 1))
    for bit in range((first + count).bit_length()):
        points ^= (gray_codes >> bit & 1) * directions[bit]
    return np.asarray(points / 2**_BITS)


@lru_cache(maxsize=64)
def _scrambled(dimension: int, scramble: int) -> tuple[_Words, _Words]:
    """A random digital shift, and the direction numbers times a random triangular matrix."""
    rng = np.random.default_rng(scramble).spawn(1)[0]
    shift = rng.integers(2, size=(dimension, _BITS), dtype=np.uint32) @ (1 << _PLACES)
    matrices = np.tril(rng.integers(2, size=(dimension, _BITS, _BITS), dtype=np.uint32))
    matrices[:, _PLACES, _PLACES] = 1
    digits = _directions(dimension)[:, None] >> _PLACES[::-1, None] & 1
    return shift, ((1 << _PLACES[::-1]) @ (matrices @ digits % 2)).T


@lru_cache(maxsize=16)
def _directions(dimension: int) -> _Words:
    """A row for each axis, which its polynomial continues from the table's first few numbers."""
    source = files("scipy") / "stats" / "_sobol_direction_numbers.npz"
    with source.open("rb") as file, np.load(file) as table:
        polynomials, firsts = (
            table["poly"][1:dimension].tolist(),
            table["vinit"][1:dimension].tolist(),
        )
    rows = [[1] * _BITS]
    for polynomial, numbers in zip(polynomials, firsts, strict=True):
        degree = polynomial.bit_length() - 1
        row = numbers[:degree]
        while len(row) < _BITS:
            number = row[-degree]
            for back in range(1, degree + 1):
                number ^= (polynomial >> (degree - back) & 1) * row[-back] << back
            row.append(number)
        rows.append(row)
    return np.array(rows, dtype=np.int64) << _PLACES[::-1]
