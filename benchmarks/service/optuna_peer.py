"""Optuna through its gRPC storage proxy. It runs in the peer's own environment, for rate.py.

optuna_peer.py serve {sqlite,journal} PORT
optuna_peer.py work PORT      # for each number that it reads, it runs that many trials
"""

import sys
import warnings

import optuna
from optuna import storages

HOST = "127.0.0.1"


def serve(kind, port):
    if kind == "sqlite":
        storage = storages.RDBStorage("sqlite:///optuna.db")
    else:
        storage = storages.JournalStorage(storages.journal.JournalFileBackend("optuna.log"))
    storages.run_grpc_proxy_server(storage, host=HOST, port=int(port))


def work(port):
    storage = storages.GrpcStorageProxy(host=HOST, port=int(port))
    storage.wait_server_ready(timeout=120)
    study = optuna.create_study(storage=storage, sampler=optuna.samplers.RandomSampler(1))
    space = {f"x{n}": optuna.distributions.FloatDistribution(0, 1) for n in range(8)}
    for line in sys.stdin:
        for _ in range(int(line)):
            trial = study.ask(space)
            study.tell(trial, sum(x * x for x in trial.params.values()))
        print(optuna.__version__, flush=True)


if __name__ == "__main__":
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
    {"serve": serve, "work": work}[sys.argv[1]](*sys.argv[2:])
