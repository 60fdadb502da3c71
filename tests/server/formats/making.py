"""Writes the fixture of today's store format: python -m tests.server.formats.making

N.sql is the store, and N.json what its users saw of it. Neither changes once it is released.
"""

import json
import socket
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from unittest import mock

from simscout.client import connect, detached
from simscout.problem.trial import Ending, Outcome
from simscout.server.store.tables import FORMAT_VERSION

FOLDER = Path(__file__).parent
PLANE = {"a": {"low": 0, "high": 1}, "b": {"low": 0, "high": 1}}
METHODS = {
    "auto": ({"minimize": "y", "require": "z >= 0.4", "cases": "bowls"}, 12),
    "nsga2": ({"minimize": "y", "maximize": "z", "method": {"name": "nsga2", "population": 4}}, 10),
    "dispatch": ({"require": ["y <= 1e-9", "z >= 0.4"], "method": "dispatch"}, 16),
    "cigar": (
        {"minimize": "y", "cases": "bowls", "method": {"name": "cigar", "population": 4}},
        10,
    ),
    "rrcf": ({"method": {"name": "rrcf", "warm_up": 4, "batch": 3}}, 8),
    "map": ({"map": "z >= 0.9"}, 14),
}
"""A study for each, and how many trials take it past its first stage."""
PARTS = {"R": {"terminals": 2, "values": [10, 600]}, "C": {"terminals": 2, "low": 1, "high": 9}}
EVERY_KIND = {
    "name": "every kind µ",
    "budget": 20,
    "seed": 1,
    "replicates": 2,
    "require": ["gain >= 1", "w / l <= 1000"],
    "minimize": "area",
    "method": "sobol",
    "corners": {"cold": {"vdd": 1.98}, "hot": {"vdd": 1.62}},
    "metrics": {"area": "w * l * fingers"},
    "parameters": {
        "w": {"low": "1u", "high": "200u", "log": True},
        "l": {"low": 0.2e-6, "high": 2e-6, "step": 0.2e-6, "start": 1e-6},
        "fingers": {"low": 1, "high": 16, "step": 1},
        "load": {"values": [600, "1.2k"]},
        "flavour": {"categories": ["lvt", "hvt"]},
        "trim": {"bits": 4},
        "filter": {"network": {"nodes": 4, "max_parts": 3, "fixed": ["in", "0"], "parts": PARTS}},
    },
}
SINGLE_RUNS = {
    "name": "single runs",
    "budget": 3,
    "seed": 1,
    "require": "gain >= 0.1",
    "maximize": "slew",
    "method": "sobol",
    "parameters": PLANE,
    "corner_axes": {"vdd": [1.8, 1.62], "temp": [27, 125]},
    "benches": {"ac": {}, "tran": {"cost": 20, "only_if": "gain >= 0.1"}},
}
_TRIAL = "id", "state", "parameters", "metrics", "feasible", "label", "origin", "reason", "log"
_TRIAL += "worker", "started_at", "finished_at"
_RUN = "id", "trial", "state", "bench", "corner", "seed", "metrics", "reason", "worker"
_STUDY = "revision", "state", "simulations", "counts", "estimates", "fingerprint"
_STUDY += "earlier_studies", "imported", "cap"


def simulate(a, b):
    return {"y": (a - 0.3) ** 2 + (b - 0.6) ** 4, "z": a + b}


def run(study, count):
    for _ in range(count):
        trial = study.ask()
        trial.tell(simulate(**trial.parameters))


def seen(client):
    """All that users can see of a store, as JSON holds it."""

    def fields(entry, names):
        return {name: getattr(entry, name) for name in names}

    studies = {
        progress.name: fields(progress, _STUDY)
        | {"best": progress.best and progress.best.id}
        | {"trials": [fields(trial, _TRIAL) for trial in client.open(progress.name).trials()]}
        for progress in client.studies()
    }
    kept = "study", "trial", "is_case", "parameters", "metrics"
    bases = {
        base.name: [fields(trial, kept) for trial in client.cases(base.name, all_trials=True)]
        for base in client.case_bases()
    }
    tokens = [fields(token, ("name", "role", "created_at")) for token in client.tokens()]
    return json.loads(json.dumps({"studies": studies, "bases": bases, "tokens": tokens}))


def seen_of_runs(client, folder):
    """What `seen` leaves out, since format 3 lacks it."""
    study = client.open(SINGLE_RUNS["name"])
    return {
        "runs": [{name: getattr(run, name) for name in _RUN} for run in study.list_runs()],
        "claims": [[trial.repeats, trial.confirmed] for trial in study.trials()],
        "files": {
            path.relative_to(folder).as_posix(): path.read_text()
            for path in study.fetch_files(folder)
        },
    }


def _single_runs(client, folder):
    for run in client.study(SINGLE_RUNS).runs():
        a, b, vdd = (run.inputs[name] for name in ("a", "b", "vdd"))
        run.tell({"gain": a * vdd} if run.bench == "ac" else {"slew": b * vdd})
        if run.trial == 1 and run.bench == "ac":
            (folder / "ac.csv").write_text(f"gain\n{a * vdd}\n")
            run.keep("ac.csv", folder=folder)


def _every_state(client):
    simulator = {"fingerprint": {"solver": "2.1"}, "defaults": {"fingers": 4}}
    study = client.study(EVERY_KIND, **simulator)
    gains = {"cold": {"gain": 2.5, "mode": "fast", "stable": True}, "hot": {"gain": 2, "pm": None}}
    first, rounded, failed, withdrawn = study.ask_many(4)
    study.tell_many([(first, gains), (withdrawn, gains)])
    rounded.tell(gains, used={"w": 2e-5})
    failed.fail("diverged", log="step too small\nat t = 1e-9")
    study.withdraw([withdrawn.id])
    for _ in range(5):
        study.report([(study.ask(), Outcome(Ending.LOST, reason="its host went away"))])
    point = first.parameters
    study.add_results([(point | {"w": 1}, gains), (point | {"w": 3e-5}, "did not converge")])
    study = client.study(EVERY_KIND | {"require": ["gain >= 1.5"]}, revise=True, **simulator)
    [running] = detached.ask(study, detached.Terms(1, 1e7, 0, {}), timeout=10)
    study.queue([point | {"w": 5e-5}])
    study.cap(3)
    study.pause()
    return running.lease


def _fill(client):
    """Gives what only its users knew: a lease and a token."""
    plain = {"budget": 100, "seed": 1, "parameters": PLANE}
    earlier = client.study(plain | METHODS["auto"][0] | {"name": "earlier", "method": "sobol"})
    run(earlier, 6)
    client.delete_study("earlier")
    for name, (keys, count) in METHODS.items():
        run(client.study(plain | keys | {"name": name}), count)
    client.study(plain | {"name": "stopped", "method": "random"}).stop()
    broken = client.study(plain | {"name": "broken", "method": "lhs"})
    broken.report([(broken.ask(), Outcome(Ending.BROKEN, reason="no such program"))])
    with mock.patch("secrets.token_hex", side_effect=["for-viewers", "for-workers"]):
        client.create_token("viewer", "read-only")
        token = client.create_token("cluster", "worker")
    return {"lease": _every_state(client), "token": token}


def _users(client):
    with mock.patch("secrets.token_hex", side_effect=["of-alice", "of-bob"]):
        client.create_token("alice", "user")
        client.create_token("bob", "user", expires_at=4e9)
    client.limit_user("alice", max_studies=5)
    run(client.study({"name": "alice/own", "seed": 1, "parameters": PLANE, "method": "random"}), 2)
    client.share("alice/own", "bob", "worker")


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "runs.db")
        with mock.patch.object(socket, "gethostname", lambda: "lab"), connect(store=path) as client:
            _single_runs(client, Path(folder))
            _users(client)
            known = _fill(client) | {"seen": seen(client)}
            known["runs"] = seen_of_runs(client, Path(folder, "fetched"))
        with closing(sqlite3.connect(path)) as connection:
            script = "\n".join(connection.iterdump())
    (FOLDER / f"{FORMAT_VERSION}.sql").write_text(script + "\n")
    (FOLDER / f"{FORMAT_VERSION}.json").write_text(json.dumps(known, separators=",:") + "\n")


if __name__ == "__main__":
    main()
