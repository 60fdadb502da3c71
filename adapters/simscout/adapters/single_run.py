"""One run, from an empty folder to the outcome that a worker tells."""

import math
import os
import shutil
import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from simscout.adapters.simulator import (
    Measurement,
    RunFailedError,
    RunStoppedError,
    Simulator,
    SimulatorBrokenError,
)
from simscout.problem.flattening import with_elements
from simscout.problem.lists import with_checked_lists
from simscout.problem.problem import Problem
from simscout.problem.run_files import run_folder_name
from simscout.problem.trial import Ending, Outcome, Point, RunKey, Value
from simscout.problem.wording import log_tail

LOG_NAME = "simscout.log"
_LOG_CHARACTERS = 4000
_REASON_CHARACTERS = 2000


@dataclass(frozen=True)
class RunSpec:
    parameters: Point
    key: RunKey
    seed: int
    replicate: int = 1
    sample: Point = field(default_factory=dict)
    """The values of the random inputs. With none, they are at their medians."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "parameters", with_elements(self.parameters))

    def folder_name(self, problem: Problem) -> str:
        return run_folder_name(self.key, self.replicate, problem.plan.replicates)


def simulate_run(
    problem: Problem,
    simulator: Simulator,
    run: RunSpec,
    parent: Path,
    stop: threading.Event,
    keep: bool = False,
    reasons: dict[str, str] | None = None,
) -> Outcome:
    """Simulate in a new folder under `parent`. It stays if the run went wrong, or if `keep`.

    `reasons` collects why each metric is missing. The outcome says so only for those in use.
    """
    folder = parent / run.folder_name(problem)
    stays = keep
    try:
        if stop.is_set():
            raise RunStoppedError
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        try:
            inputs = {} if run.sample else problem.variation.nominal()
            inputs |= run.parameters | problem.plan.inputs(run.key) | run.sample
            measured = simulator.run(inputs, folder, stop, run.key, run.seed)
            told = Outcome(Ending.MEASURED, measured.metrics, measured.reason)
            told = with_checked_lists(problem, told, run.key)
            measured = replace(measured, metrics=told.metrics, reason=told.reason)
            ending, fault = Ending.MEASURED, _missing_metrics(problem, run.key, measured)
        except RunFailedError as error:
            ending, fault, measured = Ending.FAILED, error.reason, Measurement({}, log=error.log)
        if keep or fault:
            with suppress(FileNotFoundError):
                (folder / LOG_NAME).write_text(measured.log + "\n", "utf-8", errors="replace")
            stays = True
    except RunStoppedError:
        return Outcome(Ending.RELEASED)
    except SimulatorBrokenError as error:
        return Outcome(Ending.BROKEN, reason=str(error))
    except OSError as error:
        return Outcome(Ending.LOST, reason=f"the worker's host failed: {error.strerror or error}")
    finally:
        if not stays:
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):
                parent.rmdir()
    metrics = {name: _finite(value) for name, value in measured.metrics.items()}
    if reasons is not None and measured.reason:
        reasons |= {name: measured.reason for name, value in metrics.items() if value is None}
    used = {n: x for n, x in measured.used.items() if n in run.parameters and n not in run.sample}
    reason, log = _shortened(fault, measured.log, folder) if fault else ("", "")
    return Outcome(ending, metrics, reason, log, used, dict(measured.units))


def _missing_metrics(problem: Problem, key: RunKey, measured: Measurement) -> str:
    """Names those that the study uses and this run should have given, and why it did not."""
    plan, own_names = problem.plan, problem.scope.metrics_of(key.bench)
    obtained = {name.lower() for name, x in measured.metrics.items() if _finite(x) is not None}
    is_final = key.fidelity == plan.last_fidelity
    missing: dict[str, None] = {}
    for corner, name in problem.scope.places.values():
        if corner == key.corner and (own := own_names.get(name)) and own.lower() not in obtained:
            is_only_source = is_final and (len(plan.benches) == 1 or own != name)
            if is_only_source or own.lower() in measured.expected:
                missing[own] = None
    if not missing:
        return ""
    not_finite = [
        f"{name} = {value}"
        for name, value in measured.metrics.items()
        if value is not None and _finite(value) is None
    ]
    cause = measured.reason or ", ".join(not_finite[:5])
    return f"no value for {', '.join(missing)}" + (f": {cause}" if cause else "")


def _finite(value: Value | None) -> Value | None:
    if isinstance(value, int) and abs(value) >= 2**63:
        return float(value) if value.bit_length() < 1024 else None
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _shortened(fault: str, log: str, folder: Path) -> tuple[str, str]:
    # Remove the run's folder from the message, so that equal failures have equal messages.
    fault = fault.replace(f"{folder.resolve()}{os.sep}", "")
    fault = fault.replace(f"{folder.absolute()}{os.sep}", "")
    fault, log = fault[:_REASON_CHARACTERS], log_tail(log, _LOG_CHARACTERS)
    return fault.encode(errors="replace").decode(), log.encode(errors="replace").decode()
