"""Drives a method by the server's own steps, with no server, for tests and benchmarks.

A method that fails raises here. The server's fallback to a random point would hide the failure.
"""

import math
from collections import defaultdict
from dataclasses import replace

from simscout.problem.assessment import assess
from simscout.problem.problem_table import read_problem
from simscout.problem.trial import RunKey, TrialState
from simscout.server.methods.method import Memory, Step
from simscout.server.methods.recorder import Recorder
from simscout.server.methods.registry import read_method
from simscout.server.methods.repair import key_of
from simscout.server.store.records import KeptRecord, RunRecord, TrialRecord, run_id, trial_of
from simscout.server.studies.designs import PENDING_STATES, Designs, state_of


class Driver:
    """For workers that take whole trials."""

    def __init__(self, table, start=None, earlier=()):
        self.problem = read_problem({"seed": 0} | table)
        self.method = read_method(self.problem)
        self.recorder = Recorder(self.problem)
        self.memory = Memory()
        self.start = start
        self.earlier = tuple(earlier)
        self.steps = 0
        self.taken = set()
        self.points = []
        self.origins = []
        self.metrics = {}
        self.assessments = {}

    @property
    def history(self):
        remaining = self.problem.budget - len(self.points)
        return self.recorder.history(remaining, self.start, self.earlier)

    def add(self, point, origin="given"):
        """Add a pending trial, and return its number."""
        self.taken.add(key_of(self.problem, point))
        self.points.append(point)
        self.origins.append(origin)
        self.recorder.record(len(self.points) - 1, TrialState.RUNNING, point, None, origin)
        return len(self.points) - 1

    def ask(self, count=1):
        """The numbers of up to `count` new trials; fewer if the method waits or is done."""
        trials = []
        count = min(count, self.problem.budget - len(self.points))
        while len(trials) < count and not self.memory.done:
            step = Step(self.method, self.history, self.memory, count - len(trials), self.steps)
            proposal = step()
            if step.waits(proposal):
                assert step.history.pending.any(), "it proposed nothing, with nothing to wait for"
                break
            points = step.repair_job(proposal, self.taken)()
            self.memory = step.memory_after(proposal, points)
            self.steps += 1
            trials += [self.add(point, proposal.origin) for point in points]
        return trials

    def tell(self, trial, metrics):
        """`metrics` of None fails the trial."""
        point = self.points[trial]
        if metrics is None:
            self.recorder.record(trial, TrialState.FAILED, point, None, self.origins[trial])
            return
        self.metrics[trial] = _finite(metrics)
        self.assessments[trial] = assess(self.problem, point, self.metrics[trial])
        self.recorder.record(
            trial, TrialState.MEASURED, point, self.assessments[trial], self.origins[trial]
        )

    def run(self, simulate, workers=1):
        """Run to the study's end, in rounds of `workers` trials."""
        while trials := self.ask(workers):
            for trial in trials:
                self.tell(trial, simulate(**self.points[trial]))
            if self.problem.ends_when_feasible and self.history.feasible.any():
                break
        while self.method.lags(self.memory.state, self.recorder.results):
            step = Step(self.method, self.history, self.memory, 0, self.steps)
            self.memory, self.steps = step.memory_after(step(), []), self.steps + 1
        return self

    @property
    def statistics(self):
        return self.method.statistics(self.problem, self.memory.state)

    def kept(self):
        """Its measured trials as a case base holds them, for `earlier_results.translate`."""
        kept, best = [], None
        for number, (trial, assessment) in enumerate(self.assessments.items(), 1):
            is_case = best is None or assessment.rank < best
            best = assessment.rank if is_case else best
            fields = {"parameters": self.points[trial], "metrics": self.metrics[trial]}
            kept.append(KeptRecord(source=0, number=number, trial=trial, is_case=is_case, **fields))
        return kept

    @property
    def best(self):
        return min(self.assessments.values(), key=lambda assessment: assessment.rank)


class RunDriver(Driver):
    """For workers that lease single runs. Unlike the server, it repeats no design to confirm it."""

    def __init__(self, table, start=None, earlier=()):
        super().__init__(table, start, earlier)
        self.designs = Designs(self.problem)
        self.records = defaultdict(list)
        """Each trial's runs, in the order in which they were asked for."""
        self.finished = []
        """The runs that were simulated, in order."""
        self.rounds = 0
        self._reporters = {}
        self._chooses = (
            self.method.chooses_runs(self.problem)
            and self.problem.plan.has_choice
            and not self.problem.table.get("every_run")
        )

    @property
    def history(self):
        if not self._chooses:
            return super().history
        runs = self.recorder.runs(self.designs.sources)
        return replace(super().history, runs=runs, runs_left=self._runs_left)

    @property
    def cost(self):
        return sum(self.problem.plan.cost(run.key) for run in self.finished)

    def inputs(self, run):
        return self.points[trial_of(run.id)] | self.problem.plan.inputs(run.key)

    def add_runs(self, trial, keys):
        """Queue those that are new, each after the runs that its bench's `only_if` reads."""
        runs = self.records[trial]
        for key in keys:
            if any(run.key == key for run in runs):
                continue
            self.add_runs(trial, self._keys_before(key))
            for replicate in range(1, self.problem.replicates + 1):
                if self._runs_left > 0:
                    number = run_id(trial, len(runs))
                    runs.append(RunRecord("", number, replicate=replicate, **key._asdict()))
        if keys:
            self._update(trial)

    def ask_runs(self, count=1):
        """Up to `count` runs; fewer if the method waits or is done."""
        leased = []
        while len(leased) < count:
            if run := self._next_run():
                run.state = TrialState.RUNNING
                leased.append(run)
            elif not self._propose(count - len(leased)):
                break
        return leased

    def tell_run(self, run, metrics):
        """`metrics` have their bare names, and None fails the run."""
        run.state = TrialState.FAILED if metrics is None else TrialState.MEASURED
        run.metrics = _finite(metrics or {})
        self.finished.append(run)
        names = {name.lower() for name, value in run.metrics.items() if value is not None}
        changed = [trial_of(run.id)]
        if not names <= self._reporters.get(run.bench, set()):
            self._reporters[run.bench] = names | self._reporters.get(run.bench, set())
            self.designs, changed = Designs(self.problem, self._reporters), list(self.records)
        for trial in changed:
            self._update(trial)

    def run(self, simulate, workers=1):
        """Run to the study's end, in rounds of `workers` runs. Benches need a `simulate` each."""
        while runs := self.ask_runs(workers):
            self.rounds += 1
            for run in runs:
                own = simulate[run.bench] if isinstance(simulate, dict) else simulate
                self.tell_run(run, own(**self.inputs(run)))
            if self.problem.ends_when_feasible and self.history.feasible.any():
                break
        return self

    @property
    def _runs_left(self):
        return self.problem.max_runs - sum(not run.is_skipped for run in self._all_runs())

    def _all_runs(self):
        return (run for trial in sorted(self.records) for run in self.records[trial])

    def _propose(self, count):
        """Make one step, unless there is no more to ask for at present."""
        history, plan = self.history, self.problem.plan
        if self.memory.done or self._runs_left <= 0 or not (self._chooses or history.remaining):
            return False
        step = Step(self.method, history, self.memory, count if self._chooses else 1, self.steps)
        proposal = step()
        if step.waits(proposal):
            return False
        assert len(proposal.points) <= history.remaining
        points = step.repair_job(proposal, self.taken)()
        self.memory = step.memory_after(proposal, points)
        self.steps += 1
        keys = {self.add(point, proposal.origin): [] for point in points}
        names = list(plan.benches), list(plan.corners), list(plan.fidelities)
        for trial, *places in proposal.runs:
            if trial < len(self.points):
                key = RunKey(*(own[place] for own, place in zip(names, places, strict=True)))
                keys.setdefault(trial, []).append(key)
        for trial, own in keys.items():
            self.add_runs(trial, own or plan.keys)
        return True

    def _next_run(self):
        """The first queued run that may start. Those whose `only_if` is false are skipped."""
        for run in self._all_runs():
            if run.state is not TrialState.QUEUED:
                continue
            if not (only_if := self.problem.plan.benches[run.bench].only_if):
                return run
            trial, before = trial_of(run.id), self._keys_before(run.key)
            if any(x.key in before and x.state in PENDING_STATES for x in self.records[trial]):
                continue
            if self.designs.passes_only_if(self._own(trial), run.key):
                return run
            run.state, run.reason = TrialState.WITHDRAWN, f"skipped: {only_if.text}"
            self._update(trial)
        return None

    def _keys_before(self, key):
        benches = self.problem.plan.benches
        if not (only_if := benches[key.bench].only_if):
            return []
        read = self.problem.scope.measured_behind(only_if.condition_in(key.corner))
        earlier = list(benches)[: list(benches).index(key.bench)]
        keys = (x for x in sorted(self.designs.keys_behind(read)) if x.bench in earlier)
        return [x._replace(fidelity=key.fidelity) for x in keys]

    def _own(self, trial):
        runs = self.records[trial]
        fields = {"parameters": self.points[trial], "is_split": True}
        return TrialRecord("", trial, state_of(runs), **fields), runs

    def _update(self, trial):
        own = record, _ = self._own(trial)
        self.assessments.pop(trial, None)
        if record.state is TrialState.MEASURED:
            design = self.designs.design(own)
            self.metrics[trial], self.assessments[trial] = design.metrics, design.assessment
        self.recorder.record(trial, record.state, record.parameters, self.assessments.get(trial))
        self.recorder.record_runs(trial, self.designs.run_table(own))


def _finite(metrics):
    return {
        name: None if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in metrics.items()
    }
