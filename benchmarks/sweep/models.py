"""The simulators of `kind = "python"`. No method was tuned on them."""

import math
import time


def clocked(function):
    """Adds the input `pause`, and writes when each run began and ended to the file `log`."""

    def run(log, pause, **inputs):
        start = time.monotonic()
        time.sleep(pause)
        metrics = function(**inputs)
        with open(log, "a") as file:  # noqa: PTH123 (pathlib is slow to import)
            print(start, time.monotonic(), file=file)
        return metrics

    return run


def heat_sink(height, length, fin, gap, base, speed):
    """Plate fins of aluminium on a base 0.1 m wide, in a stream of air."""
    fins = 0.1 / (fin + gap)
    transfer = 0.026 / length * 0.59 * math.sqrt(speed * length / 1.6e-5) * math.tanh(gap / 2e-3)
    reach = height * math.sqrt(2 * transfer / (200 * fin))
    area = fins * length * (2 * height * math.tanh(reach) / reach + gap)
    return {
        "resistance": 1 / (transfer * area) + 2e-4 / base,
        "mass": 2700 * length * (0.1 * base + fins * fin * height),
        "drop": 2.2e-4 * speed * length / gap**2 + 0.6 * (speed * (1 + fin / gap)) ** 2,
    }


def attenuator(pad):
    """The gain and input resistance of a network of resistors, between 50 ohms."""
    import numpy as np

    from simscout.problem.parts import parse_parts

    branches = [(*part.nodes, part.value) for part in parse_parts(pad)]
    branches += [("in", "0", 50), ("out", "0", 50)]
    nodes = list(dict.fromkeys(["0", "in", "out", *(n for *ends, _ in branches for n in ends)]))
    conductances = 1e-12 * np.eye(len(nodes))
    for one, other, ohms in branches:
        across = np.eye(len(nodes))[nodes.index(one)] - np.eye(len(nodes))[nodes.index(other)]
        conductances += np.outer(across, across) / ohms
    near, far = np.linalg.inv(conductances[1:, 1:])[0, :2]
    return {"gain": far / 25, "mismatch": abs(near / 25 - 1)}


def bandwidth(r, c, drift):
    return {"bw": 1 / (6.2832 * r * drift * c)}


def many_metrics(count, pause, **inputs):
    time.sleep(pause)
    return {"y": sum(inputs.values())} | {f"m{i}": i / 7 for i in range(1, count)}


clocked_heat_sink = clocked(heat_sink)
clocked_attenuator = clocked(attenuator)
