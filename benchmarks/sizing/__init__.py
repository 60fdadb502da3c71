"""Measures a method against cached runs of its peers: docs/methods/sizing-benchmarks.md."""

import os

for _variable in "OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "TF_NUM_INTRAOP", "TF_NUM_INTEROP":
    os.environ[f"{_variable}_THREADS"] = "1"  # before numpy loads, so that CPU times compare
