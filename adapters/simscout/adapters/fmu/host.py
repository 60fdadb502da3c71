"""The child process that loads an FMU's native code, which may crash or hang."""

import csv
import ctypes
import itertools
import math
import shutil
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import fmpy

from simscout.adapters.processes.serving import Message, serve

_UNPACKED, _RESULT = "simscout-fmu", "result.csv"
_RUNS_IN_A_PROCESS = 200
"""Many FMUs leak memory, or cannot be unloaded."""
_MAX_STEPS_IN_PLACE = 10_000


def load(file: str) -> Callable[[Any], Message]:
    description = fmpy.read_model_description(file, validate=False)
    interfaces = filter(None, [description.coSimulation, description.modelExchange])
    is_single_use = any(x.canBeInstantiatedOnlyOncePerProcess for x in interfaces)
    runs = itertools.count(1)

    def call(request: Mapping[str, Any]) -> Message:
        # Each run has its own copy, since some FMUs write among their resources.
        folder = Path(_UNPACKED).absolute()
        fmpy.extract(file, folder, lambda name: name.startswith(("binaries/", "resources/", "mod")))
        try:
            reply = _simulate(folder, description, request)
        except Exception as error:
            is_broken = "Failed to load shared library" in str(error)
            cause = str(error).replace(f"{folder}", "")
            reply = {"broken" if is_broken else "failed": cause or type(error).__name__}
        if sys.platform != "win32":  # or what the FMU printed would appear in a later run's log
            ctypes.CDLL(None).fflush(None)
        shutil.rmtree(folder, ignore_errors=True)
        is_spent = is_single_use or next(runs) == _RUNS_IN_A_PROCESS or "finals" not in reply
        return reply | {"is_last": is_spent}

    return call


def _simulate(folder: Path, description: Any, request: Mapping[str, Any]) -> Message:
    is_co_simulation = request["interface"] == "co-simulation"
    result = fmpy.simulate_fmu(
        str(folder),
        model_description=description,
        fmi_type="CoSimulation" if is_co_simulation else "ModelExchange",
        start_time=request["start_time"],
        stop_time=request["stop_time"],
        output_interval=request["interval"],
        relative_tolerance=request["tolerance"],
        start_values=request["start_values"],
        output=[array for _, array, _ in request["recorded"]],
        step_finished=_progress_check(),
        remote_platform=None,
    )
    columns = {"time": result["time"].tolist()}
    for name, array, index in request["recorded"]:
        columns[name] = result[array].reshape(len(result), -1)[:, index or 0].tolist()
    with Path(_RESULT).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    start, end, stop = request["start_time"], columns["time"][-1], request["stop_time"]
    if not (request["may_terminate"] or math.isclose(end - start, stop - start, rel_tol=1e-6)):
        if is_co_simulation and not description.coSimulation.canHandleVariableCommunicationStepSize:
            advice = "Have `interval` divide the time, or set may_terminate = true"
        else:
            advice = "If that is no error, set may_terminate = true"
        return {"failed": f"the FMU stopped at {end:g} s, before {stop:g} s. {advice}."}
    return {
        "finals": {name: values[-1] for name, values in columns.items()},
        "waveforms": {x: list(map(float, columns[x])) for x in ("time", *request["waveforms"])},
    }


def _progress_check() -> Callable[[float, object], bool]:
    """FMPy repeats for ever a step that the FMU discards."""
    last, repeats = math.nan, 0

    def check(time: float, recorder: object) -> bool:
        nonlocal last, repeats
        last, repeats = time, repeats + 1 if time == last else 0
        if repeats > _MAX_STEPS_IN_PLACE:
            raise RuntimeError(
                f"the FMU makes no progress at {time:g} s. Try a shorter `interval`."
            )
        return True

    return check


if __name__ == "__main__":
    serve(load)
