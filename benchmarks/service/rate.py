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
import psutil

from benchmarks.service.bench import STUDY, TOKEN, run_chained, run_trials, scratch, store_of, timed
from harness.http_calls import HttpCaller
from harness.postgres import free_port
from simscout.client import connect

PEER = Path(__file__).with_name("optuna_peer.py")
PEERS = {"Optuna, SQLite": ("sqlite", 20), "Optuna, journal file": ("journal", 50)}
"""Each one's storage, and its trials in a round."""
STORES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}
TWO_CALLS, OVER_HTTP = "a call to ask and one to tell", "an ask and a tell over HTTP"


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
    caller.close()  # the server may have closed it while the others ran; the next call opens one
    for _ in range(count):
        lease = uuid.uuid4().hex
        [trial] = caller.call("Ask", study=study, requestId=lease)["trials"]
        y = sum(x["number"] ** 2 for x in trial["parameters"].values())
        result = {"trial": trial["id"], "requestId": lease, "metrics": {"y": {"number": y}}}
        assert caller.call("Tell", study=study, results=[result])["receipts"] == [
            "RECEIPT_ACCEPTED"
        ]


def report(costs):
    """`costs` has each contestant's wall and CPU seconds a trial."""
    print("| | Trials a second | CPU ms a trial | × Optuna on SQLite | × Optuna on its journal |")
    print("|---|---|---|---|---|")
    for name, (wall, cpu) in costs.items():
        leads = " | ".join(f"{costs[peer][0] / wall:.1f}" for peer in PEERS)
        print(f"| {name} | {1 / wall:,.0f} | {1000 * cpu:.3g} | {leads} |")
    for store in STORES.values():
        ours, http = f"{store}, {TWO_CALLS}", f"{store}, {OVER_HTTP}"
        for name, other in *((ours, peer) for peer in PEERS), (http, ours):
            wall, cpu = costs[other] / costs[name]
            print(f"{name}: {wall:.2f} times the rate of {other} (by CPU time, {cpu:.2f})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", required=True, help="one with optuna, grpcio, protobuf")
    parser.add_argument("--rounds", type=int, default=10)
    arguments = parser.parse_args()
    contestants = {}
    with contextlib.ExitStack() as stack:
        shell = stack.enter_context(scratch())
        for name, (kind, count) in PEERS.items():
            run = start_optuna(stack, arguments.peer_python, kind, shell.folder)
            version, contestants[name] = run(1), (run, count)
        for kind, label in STORES.items():
            store, _ = stack.enter_context(store_of(kind))
            server = shell.serve("--store", store, "--http", "127.0.0.1:0")
            client = stack.enter_context(connect(server.address, token=TOKEN))
            for name, batch, count in (TWO_CALLS, 1, 300), ("100 trials a call", 100, 3000):
                study = client.study(STUDY | {"name": f"batches of {batch}"})
                run_trials(study, batch, batch)
                run = partial(run_trials, study, batch=batch)
                contestants[f"{label}, {name}"] = run, count
            run = partial(run_chained, client.study(STUDY | {"name": "chained"}))
            run(1)
            contestants[f"{label}, `tell_and_ask`"] = run, 300
            caller = stack.enter_context(contextlib.closing(HttpCaller(server.url, TOKEN)))
            run = partial(run_over_http, caller, client.study(STUDY | {"name": "http"}).name)
            run(1)
            contestants[f"{label}, {OVER_HTTP}"] = run, 300
        rounds = [
            [np.array(timed(run, count)) / count for run, count in contestants.values()]
            for _ in range(arguments.rounds)
        ]
    print(f"Optuna {version}; the machine's load: {psutil.getloadavg()[0]:.1f}")
    report(dict(zip(contestants, np.mean(rounds, axis=0), strict=True)))


if __name__ == "__main__":
    main()
