"""The time that a saved surrogate takes for a point, beside `study.predict`.

python -m benchmarks.surrogate
"""

import tempfile
import time
from pathlib import Path

import numpy as np

from simscout.client import connect, load_surrogate

CASES = (40, 4, 1), (40, 4, 5), (400, 4, 5), (400, 20, 5)
"""Trials, parameters and metrics."""


def milliseconds(call, points, clock=time.thread_time):
    call(points[0])
    start = clock()
    for point in points:
        call(point)
    return 1000 * (clock() - start) / len(points)


def measure(client, folder, trials, width, metrics):
    rng = np.random.default_rng(0)
    names, weights = [f"x{i}" for i in range(width)], rng.normal(size=(metrics, width))
    parameters = {name: {"low": 0, "high": 1} for name in names}
    table = {"name": f"{trials}-{width}-{metrics}", "parameters": parameters, "require": "y0 < 0"}
    study = client.study(table)
    rows = rng.random((trials + 300, width))
    points = [dict(zip(names, row, strict=True)) for row in rows.tolist()]
    results = [{f"y{i}": y for i, y in enumerate(np.sin(weights @ row))} for row in rows[:trials]]
    study.add_results(zip(points, results, strict=False))
    points, path = points[trials:], Path(folder, "model.surrogate")
    study.surrogate().save(path)
    surrogate = load_surrogate(path)
    gap = max(
        abs(surrogate(**point)[name] - estimate.value)
        for point, served in zip(points, study.predict(points), strict=True)
        for name, estimate in served.metrics.items()
    )
    times = (
        milliseconds(lambda point: surrogate(**point), points),
        milliseconds(lambda point: surrogate.predict([point]), points),
        milliseconds(surrogate.predict, [points]) / len(points),
        milliseconds(lambda point: study.predict([point]), points[:1], time.perf_counter),
    )
    return [trials, width, metrics, *(f"{x:.3g}" for x in times), path.stat().st_size, f"{gap:.0e}"]


if __name__ == "__main__":
    print("trials, parameters, metrics, ms: call, predict, in a batch, on the server; bytes, gap")
    with tempfile.TemporaryDirectory() as folder, connect(store=Path(folder, "runs.db")) as client:
        for case in CASES:
            print(*measure(client, folder, *case), sep=" | ")
