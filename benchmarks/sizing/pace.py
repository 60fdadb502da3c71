"""CPU for one proposal against GPSampler's, on the same histories and in the same run."""

import json
import subprocess
import time
from statistics import mean

from benchmarks.sizing.cases import CASES, FOLDER, Case
from benchmarks.sizing.runs import BUDGET
from benchmarks.sizing.studies import parser_for, print_ratios, study

SIZES = 25, 75, 125
"""The lengths of history at which a proposal is timed. Both sides have just made one before."""


def _own(case: Case) -> tuple[float, list]:
    driver, seconds = study(case, 1, BUDGET), []
    with case.simulator() as simulate:
        while len(driver.points) <= max(SIZES):
            began = time.process_time()
            [trial] = driver.ask()
            seconds.append(time.process_time() - began)
            driver.tell(trial, simulate(driver.points[trial]))
    trials = [(point, driver.metrics.get(trial)) for trial, point in enumerate(driver.points)]
    return mean(seconds[size] for size in SIZES), trials


def main() -> None:
    parser = parser_for(__doc__, 1, list(CASES))
    parser.add_argument("python", help="the interpreter of the peers' environment")
    arguments = parser.parse_args()
    command = [arguments.python, "-m", "benchmarks.sizing.peers.pace"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    rows = {}
    with subprocess.Popen(command, cwd=FOLDER.parents[1], **pipes) as peer:
        for case in map(CASES.get, arguments.problems):
            ours, trials = _own(case)
            print(json.dumps([case.name, SIZES, trials]), file=peer.stdin, flush=True)
            rows[case.name] = [float(peer.stdout.readline()), ours]
    print_ratios(["CPU s a proposal", "gp-sampler", "auto"], rows)


if __name__ == "__main__":
    main()
