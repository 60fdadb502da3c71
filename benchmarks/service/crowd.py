"""1,000 workers across 50 studies, while another study fits Gaussian processes without a pause.

    python -m benchmarks.service.crowd [--store postgresql]

Each worker has its own connection, and sends heartbeats as the Python client does. Its runs take
from 1 to 40 s, so many outlast the lease of 30 s.
"""

import argparse
import asyncio
import os
import random
import resource
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import psutil

from benchmarks.service.bench import STUDY, TOKEN, run_trials, scratch, store_of
from simscout.client import connect
from simscout.v1 import service_pb2 as api
from simscout.v1.service_pb2_grpc import StudyServiceStub

OPTIONS = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
HEARTBEAT_SECONDS = 2
ARRIVAL_SECONDS = 5


def call_options(token):
    return {"metadata": [("authorization", f"Bearer {token}")], "timeout": 120}


async def work(address, study, rng, end, tells, troubles, token=TOKEN):
    options = call_options(token)
    await asyncio.sleep(rng.uniform(0, ARRIVAL_SECONDS))
    async with grpc.aio.insecure_channel(address, OPTIONS) as channel:
        stub = StudyServiceStub(channel)
        while True:
            lease = uuid.uuid4().hex
            [trial] = (
                await stub.Ask(api.AskRequest(study=study, request_id=lease), **options)
            ).trials
            done = time.monotonic() + rng.uniform(1, 40)
            while (left := min(done, end) - time.monotonic()) > HEARTBEAT_SECONDS:
                await asyncio.sleep(HEARTBEAT_SECONDS)
                beat = api.HeartbeatRequest(study=study, leases={trial.id: lease})
                troubles += (await stub.Heartbeat(beat, **options)).stop
            await asyncio.sleep(left)
            if done > end:
                return
            result = api.Result(trial=trial.id, request_id=lease, metrics={"y": {"number": 1}})
            start = time.perf_counter()
            reply = await stub.Tell(api.TellRequest(study=study, results=[result]), **options)
            tells.append(time.perf_counter() - start)
            troubles += [trial.id] * (reply.receipts != [api.RECEIPT_ACCEPTED])


async def crowd(address, names, workers, seconds):
    rng, tells, troubles, end = random.Random(1), [], [], time.monotonic() + seconds
    studies = (names[n % len(names)] for n in range(workers))
    await asyncio.gather(*(work(address, study, rng, end, tells, troubles) for study in studies))
    return tells, troubles


def probe(path, halt):
    """The times of a bare write and sync, which no tell on this machine can beat."""
    times = []
    with path.open("wb", buffering=0) as file:
        while not halt.wait(0.05):
            start = time.perf_counter()
            os.pwrite(file.fileno(), bytes(4096), 0)
            os.fdatasync(file.fileno())
            times.append(time.perf_counter() - start)
    return times


def spread(times):
    median, slow, slowest = 1000 * np.percentile(times, [50, 99, 100])
    return f"median {median:.1f} ms, 99th percentile {slow:.1f} ms, most {slowest:.0f} ms"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", choices=["sqlite", "postgresql"], default="sqlite")
    parser.add_argument("--workers", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    with store_of(arguments.store) as (store, _), scratch() as shell:
        server = shell.serve("--store", store)
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        with connect(server.address, token=TOKEN) as client:
            studies = [client.study(STUDY | {"name": f"s{n}"}) for n in range(50)]
            heavy, halt = client.study(STUDY | {"name": "gp", "method": "auto"}), threading.Event()
            run_trials(heavy, 30, 1)

            def fit():
                while not halt.is_set():
                    run_trials(heavy, 1, 1)

            process, pool = psutil.Process(server.pid), ThreadPoolExecutor(2)
            fitter, syncs = pool.submit(fit), pool.submit(probe, shell.folder / "probe", halt)
            process.cpu_percent()
            names = [study.name for study in studies]
            terms = names, arguments.workers, arguments.seconds
            try:
                tells, troubles = asyncio.run(crowd(server.address, *terms))
                share, memory = process.cpu_percent(), process.memory_info().rss / 1e6
            finally:
                halt.set()
                fitter.result()
            fitted = heavy.trials()[30:]
        lost = server.output().count("trial lost")
    print(f"{len(tells)} tells: {spread(tells)}")
    print(f"A bare sync meanwhile: {spread(syncs.result())}")
    print(f"Leases lost: {lost}; trials stopped or results not accepted: {len(troubles)}")
    print(f"The server took {share:.0f}% of a core and {memory:.0f} MB")
    print(f"Meanwhile {len(fitted)} proposals of {sorted({trial.origin for trial in fitted})}")
    print(f"The machine's load: {psutil.getloadavg()[0]:.1f} on {psutil.cpu_count()} cores")


if __name__ == "__main__":
    main()
