"""Measures estimates against their peers: docs/methods/reliability.md."""

import benchmarks.sizing  # noqa: F401 (it limits the threads before numpy loads)
