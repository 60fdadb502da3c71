"""Twenty users with 200 studies and 500 workers, on two servers and PostgreSQL, while one floods.

    python -m benchmarks.service.users

The workers are those of crowd.py. One user also asks for a trial twenty times a second, and those
asks are timed. Another floods both servers in every second period, from a process of its own.
"""

import argparse
import asyncio
import itertools
import multiprocessing
import random
import resource
import time
import uuid
from concurrent.futures import ProcessPoolExecutor

import grpc
import numpy as np
import psutil

from benchmarks.service.bench import STUDY, TOKEN, cpu_seconds, scratch, store_of
from benchmarks.service.crowd import ARRIVAL_SECONDS, OPTIONS, call_options, spread, work
from simscout.client import connect
from simscout.v1 import service_pb2 as api
from simscout.v1.service_pb2_grpc import StudyServiceStub

STUDIES_OF_A_USER = 10
FLOODING_CALLERS = 100
ASK_INTERVAL = 0.05


def is_flooding(start, period, moment):
    return (moment - start) // period % 2 == 1


def asking(study, held):
    """An ask that tells the trials of the one before."""
    lease, trials = held
    metrics = {"y": {"number": 1}}
    results = [api.Result(trial=x.id, request_id=lease, metrics=metrics) for x in trials]
    return api.AskRequest(study=study, request_id=uuid.uuid4().hex, results=results)


def flood(addresses, token, start, period, end):
    """Gives the number of calls. Each caller makes its next as soon as it has a reply."""

    async def call(stub, study):
        count, held = 0, ("", [])
        while time.time() < end:
            if time.time() < start or not is_flooding(start, period, time.time()):
                await asyncio.sleep(period - (time.time() - start) % period)
                continue
            request = asking(study, held)
            request.lease_seconds = 600  # it is held through the quiet periods
            held = request.request_id, (await stub.Ask(request, **call_options(token))).trials
            count += 1
        return count

    async def main():
        channels = [grpc.aio.insecure_channel(address, OPTIONS) for address in addresses]
        stubs = [StudyServiceStub(channel) for channel in channels]
        callers = (
            call(stubs[n % 2], f"s{n // 2 % STUDIES_OF_A_USER}") for n in range(FLOODING_CALLERS)
        )
        return sum(await asyncio.gather(*callers))

    return asyncio.run(main())


def ask_lightly(addresses, token, start, period, end):
    """The times of the asks without the flood, and with it."""
    times, rng = ([], []), random.Random(2)
    stubs = [StudyServiceStub(grpc.insecure_channel(address, OPTIONS)) for address in addresses]
    held = "", []
    for stub in itertools.takewhile(lambda _: time.time() < end, itertools.cycle(stubs)):
        time.sleep(rng.expovariate(1 / ASK_INTERVAL))
        request, sent_at, before = asking("s0", held), time.time(), time.perf_counter()
        reply = stub.Ask(request, **call_options(token))
        if start < sent_at < end:  # an ask that outlasts the flood still counts as in it
            times[is_flooding(start, period, sent_at)].append(time.perf_counter() - before)
        held = request.request_id, reply.trials
    return times


def add_user(admin, name):
    """Gives the token of the user's workers."""
    user = admin.with_token(admin.create_token(name, "user"))
    for number in range(STUDIES_OF_A_USER):
        user.study(STUDY | {"name": f"s{number}"})
    return user.create_token("cluster", "worker")


async def crowd(addresses, tokens, workers, seconds):
    rng, tells, troubles, end = random.Random(1), [], [], time.monotonic() + seconds
    studies = [(token, f"s{n}") for n in range(STUDIES_OF_A_USER) for token in tokens]
    await asyncio.gather(
        *(
            work(rng.choice(addresses), study, rng, end, tells, troubles, token)
            for token, study in itertools.islice(itertools.cycle(studies), workers)
        )
    )
    return tells, troubles


def measure(users, workers, period, rounds):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    spawn = multiprocessing.get_context("spawn")
    with (
        store_of("postgresql") as (store, postgres),
        scratch() as shell,
        ProcessPoolExecutor(2, spawn) as pool,
    ):
        servers = [shell.serve("--store", store) for _ in range(2)]
        addresses = [server.address for server in servers]
        with connect(addresses[0], token=TOKEN) as admin:
            tokens = [add_user(admin, f"user{n}") for n in range(users)]
        lead, seconds = 2 * ARRIVAL_SECONDS, 2 * period * rounds
        periods = time.time() + lead, period, time.time() + lead + seconds
        pids = [postgres.process.pid, *(server.pid for server in servers)]
        cpu = cpu_seconds(pids)
        light = pool.submit(ask_lightly, addresses, tokens[0], *periods)
        flooded = pool.submit(flood, addresses, tokens[1], *periods)
        tells, troubles = asyncio.run(crowd(addresses, tokens, workers, lead + seconds))
        return {
            "asks": light.result(),
            "flood_rate": flooded.result() / (period * rounds),
            "tells": len(tells),
            "lost": sum(server.output().count("trial lost") for server in servers),
            "troubles": len(troubles),
            "cores": (cpu_seconds(pids) - cpu) / (lead + seconds),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--workers", type=int, default=500)
    parser.add_argument("--period", type=float, default=10, help="seconds of flood, and of none")
    parser.add_argument("--rounds", type=int, default=4)
    arguments = parser.parse_args()
    found = measure(**vars(arguments))
    print(
        f"{arguments.users} users, {arguments.users * STUDIES_OF_A_USER} studies and "
        f"{arguments.workers} workers, on two servers and PostgreSQL"
    )
    quiet, flooded = found["asks"]
    if not (quiet and flooded):
        raise SystemExit("One kind of period had no ask. Run it on an idle machine.")
    for label, times in ("with no flood", quiet), ("in the flood", flooded):
        print(
            f"{len(times)} light asks {label}: mean {1000 * np.mean(times):.1f} ms, {spread(times)}"
        )
    ratios = [f(flooded) / f(quiet) for f in (np.median, np.mean, lambda x: np.percentile(x, 99))]
    print(
        "Ratio of the medians {:.2f}, the means {:.2f}, the 99th percentiles {:.2f}".format(*ratios)
    )
    print(
        f"The flood: {found['flood_rate']:.0f} trials a second; the workers told {found['tells']}"
    )
    print(
        f"Leases lost: {found['lost']}; trials stopped or results not accepted: {found['troubles']}"
    )
    print(f"The servers and the database took {found['cores']:.2f} cores")
    print(f"The machine's load: {psutil.getloadavg()[0]:.1f} on {psutil.cpu_count()} cores")


if __name__ == "__main__":
    main()
