"""Measures the runs that designing for yield takes, on circuits with mismatch."""

import benchmarks.sizing  # noqa: F401 (it limits the libraries to one thread before they load)
