"""The server's Prometheus metrics."""

import itertools
from collections.abc import Iterator
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, exposition
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from simscout.problem.progress import StudyState
from simscout.problem.roles import Caller, Subject
from simscout.problem.trial import TrialState
from simscout.server.names import shown
from simscout.server.service.catalog import Catalog
from simscout.server.store import users

_BUCKETS = 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 15, 60


class Metrics:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._registry = registry = CollectorRegistry()
        calls = Counter("simscout_calls", "Calls answered", ["rpc", "code"], registry=registry)
        seconds = Histogram(
            "simscout_call_seconds", "Time to answer", ["rpc"], buckets=_BUCKETS, registry=registry
        )
        self._calls, self._seconds = cache(calls.labels), cache(seconds.labels)
        ProcessCollector(registry=registry)

    def count(self, rpc: str, code: str, seconds: float) -> None:
        self._calls(rpc, code).inc()
        self._seconds(rpc).observe(seconds)

    def text(self, caller: Caller) -> str:
        registries = self._registry, _Gauges(self._catalog, caller)
        return b"".join(map(exposition.generate_latest, registries)).decode()


class _Gauges(Collector):
    def __init__(self, catalog: Catalog, caller: Caller) -> None:
        self._catalog = catalog
        self._caller = caller

    def collect(self) -> Iterator[Metric]:
        """Of the loaded studies that the caller can see. They may lag behind other servers."""

        def gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
            return GaugeMetricFamily(f"simscout_{name}", meaning, labels=["study", *labels])

        trials = gauge("trials", "Trials in each state", "state")
        states = gauge("study_state", "1 for the study's state", "state")
        budget = gauge("budget", "The most trials to spend")
        runs = gauge("runs", "Runs that were measured or failed", "bench", "fidelity")
        costs = gauge("cost", "What those runs cost", "bench", "fidelity")
        wanted = gauge("trials_wanted", "Trials that asks are waiting for")
        fallbacks = gauge("fallbacks", "Random points that stood in for a proposal")
        catalog, caller = self._catalog, self._caller
        keys = users.visible(catalog.store, caller, Subject.STUDY, catalog.dispatchers)
        for name, dispatcher in ((shown(x, caller.user), catalog.dispatchers[x]) for x in keys):
            progress = dispatcher.study.progress()
            for state in TrialState:
                trials.add_metric([name, state], progress.counts.get(state, 0))
            for stage in StudyState:
                states.add_metric([name, stage], progress.state is stage)
            budget.add_metric([name], progress.problem.budget)
            plan, spent = progress.problem.plan, progress.costs
            for key in itertools.product(plan.benches, plan.fidelities):
                runs.add_metric([name, *key], progress.run_counts.get(key, 0))
                costs.add_metric([name, *key], spent.get(key, 0))
            wanted.add_metric([name], dispatcher.demand)
            fallbacks.add_metric([name], progress.fallbacks)
        yield from (trials, states, budget, runs, costs, wanted, fallbacks)
        yield GaugeMetricFamily("simscout_proposer_jobs", "Running or waiting", catalog.pool.jobs)
        yield CounterMetricFamily(
            "simscout_failed_writes", "Dropped commits", catalog.store.failures
        )
