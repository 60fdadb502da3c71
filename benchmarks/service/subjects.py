"""The simulator of the fault test, and `simscout work` with a log of what was acknowledged."""

import json
import os
import secrets
import time
from pathlib import Path


def simulate(x, study):
    """A run starts only when the test allows it, so that the study outlasts the faults."""
    folder = Path(os.environ["SIMSCOUT_TEST"])
    runs = folder / f"{study}.runs"
    while runs.stat().st_size >= (folder / f"{study}.allowed").stat().st_size:
        time.sleep(0.02)
    with runs.open("a") as file:
        file.write(".")
    return {"y": 2 * x, "run": secrets.randbits(50)}


def work_and_log():
    from simscout.cli.main import main
    from simscout.client import Study

    def deliver(study, outcomes, original=Study.deliver):
        receipts = original(study, outcomes)
        for (trial, _, outcome), receipt in zip(outcomes, receipts, strict=True):
            entry = [study.name, trial, outcome.metrics.get("run"), receipt]
            os.write(log, f"{json.dumps(entry)}\n".encode())
        return receipts

    log = os.open("receipts", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    Study.deliver = deliver
    main()


if __name__ == "__main__":
    work_and_log()
