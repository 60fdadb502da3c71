"""Durable ask + tell of 8 floats by one worker, against Optuna over gRPC.

    python -m benchmarks.service.rate --peer-python ENVIRONMENT/bin/python

The contestants take turns in short rounds, so that a busy machine slows them alike.
"""

import argparse
import contextlib
import subprocess
import uuid
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.service.bench import STUDY, TOKEN, run_chained, run_trials, scratch, store_of, timed
from harness.http_calls import HttpCaller
from harness.postgres import free_port
from simscout.client import connect

PEER = Path(__file__).with_name("optuna_peer.py")


def start_optuna(stack, python, kind, folder):
    port = str(free_port())
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": folder}
    for words in ("serve", kind, port), ("work", port):
        process = stack.enter_context(subprocess.Popen([python, PEER, *words], **pipes))
        stack.callback(process.kill)

    def run(count):
        print(count, file=process.stdin, flush=True)
        version = process.stdout.readline().strip()
        assert version, "Optuna's worker failed"
        return version

    return run


def run_over_http(caller, study, count):
    for _ in range(count):
        lease = uuid.uuid4().hex
        [trial] = caller.call("Ask", study=study, requestId=lease)["trials"]
        y = sum(x["number"] ** 2 for x in trial["parameters"].values())
        result = {"trial": trial["id"], "requestId": lease, "metrics": {"y": {"number": y}}}
        assert caller.call("Tell", study=study, results=[result])["receipts"] == [
            "RECEIPT_ACCEPTED"
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", required=True, help="one with optuna, grpcio, protobuf")
    parser.add_argument("--rounds", type=int, default=10)
    arguments = parser.parse_args()
    contestants = {}
    with contextlib.ExitStack() as stack:
        shell = stack.enter_context(scratch())
        for kind, count in ("sqlite", 20), ("journal", 50):
            run = start_optuna(stack, arguments.peer_python, kind, shell.folder)
            contestants[f"Optuna {run(1)}, {kind}"] = run, count
        for kind in "sqlite", "postgresql":
            store, _ = stack.enter_context(store_of(kind))
            server = shell.serve("--store", store, "--http", "127.0.0.1:0")
            client = stack.enter_context(connect(server.address, token=TOKEN))
            for batch, count in (1, 300), (100, 3000):
                study = client.study(STUDY | {"name": f"batches of {batch}"})
                run_trials(study, batch, batch)
                run = partial(run_trials, study, batch=batch)
                contestants[f"simscout, {kind}, {batch} a call"] = run, count
            run = partial(run_chained, client.study(STUDY | {"name": "chained"}))
            run(1)
            contestants[f"simscout, {kind}, tell and ask in 1 call"] = run, 300
            caller = stack.enter_context(contextlib.closing(HttpCaller(server.url, TOKEN)))
            run = partial(run_over_http, caller, client.study(STUDY | {"name": "http"}).name)
            run(1)
            contestants[f"simscout, {kind}, 1 a call over HTTP"] = run, 300
        rounds = [
            [np.array(timed(run, count)) / count for run, count in contestants.values()]
            for _ in range(arguments.rounds)
        ]
    costs = np.mean(rounds, axis=0)
    print("| | Trials a second | CPU ms a trial | × Optuna, SQLite (by CPU) | × its journal |")
    print("|---|---|---|---|---|")
    for name, cost in zip(contestants, costs, strict=True):
        leads = [f"{wall:.1f} ({cpu:.1f})" for wall, cpu in costs[:2] / cost]
        print(f"| {name} | {1 / cost[0]:.0f} | {1000 * cost[1]:.3f} | {' | '.join(leads)} |")


if __name__ == "__main__":
    main()
