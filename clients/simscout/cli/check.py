"""simscout check"""

import argparse
import shutil
import tempfile
import threading
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from simscout.adapters.trial_runs import Outcomes, joined, names_in, run_each
from simscout.cli.shared import options, wording
from simscout.cli.shared.terminal import present
from simscout.cli.shared.working import HAS_SERVER, simulator_of, unused_lines
from simscout.client import Trial, TrialState, connect
from simscout.problem.assessment import assess
from simscout.problem.errors import SimscoutError, SpecError
from simscout.problem.goals.statistics import flag_fault
from simscout.problem.numbers import show
from simscout.problem.problem import Problem
from simscout.problem.sample_sizes import runs_needed
from simscout.problem.study_file import StudyFile, naming
from simscout.problem.trial import Ending, Metrics, Outcome, Point, RunKey
from simscout.problem.units import in_study_units
from simscout.problem.wording import plural, with_unit
from simscout.tabular.results_file import read_results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_study_file(parser)
    parser.add_argument("--keep", action="store_true", help="keep the runs' folders")


def run(arguments: argparse.Namespace) -> int:
    file = options.study_file(arguments)
    problem = file.problem
    with naming(f"{file.source}: data"):
        earlier = sum(len(read_results(data, problem).rows) for data in file.data)
    with simulator_of(file) as simulator:
        if HAS_SERVER:
            _check_method(file)
        with naming(file.source):
            point, remarks = _starting_design(problem, simulator.defaults)
        folder = Path(tempfile.mkdtemp(prefix="simscout-check-"))
        started = time.monotonic()
        reasons: dict[str, str] = {}
        simulate = partial(run_each, problem, simulator, point)
        final = simulate(problem.plan.keys, folder, threading.Event(), arguments.keep, reasons)
        coarse = simulate(_coarse_keys(problem), folder, threading.Event(), arguments.keep)
        took, count = f"took {time.monotonic() - started:.3g} s.", len(final) + len(coarse)
    checked = _Checked(problem, point, final, coarse)
    with naming(file.source):
        lines = [*checked.design_lines(), *checked.coarse_lines(), *checked.missing_lines(reasons)]
        lines += checked.sameness_lines() + unused_lines(simulator) + checked.left_out_lines()
    lines += remarks
    lines += [f"It {took}" if count == 1 else f"Its {count} runs {took}"]
    for fit in problem.fits:
        gaps = fit.values.count(None)
        rows = plural(len(fit.values) - gaps, "measured point")
        lines += [
            f"It fits {fit.name} to {rows}" + f", without {plural(gaps, 'gap')}" * bool(gaps) + "."
        ]
    lines += [f"Its data holds {plural(earlier, 'earlier result')}."] * bool(file.data)
    if arguments.keep or any(x.reason for x in (*final.values(), *coarse.values())):
        lines += [f"The run's files are in {folder}"] * folder.exists()
    else:
        shutil.rmtree(folder, ignore_errors=True)
    present(*lines)
    with naming(file.source):
        if complaint := checked.complaint():
            raise SimscoutError(complaint)
    return 0


def _check_method(file: StudyFile) -> None:
    """Only a server knows the methods, so a throwaway one judges the [method] table."""
    with tempfile.TemporaryDirectory() as scratch, connect(store=Path(scratch, "s.db")) as client:
        client.study(file)


def _starting_design(problem: Problem, defaults: Point) -> tuple[Point, list[str]]:
    """With lines for the user. As in a study, a design that breaks a rule is not simulated."""
    point = problem.start(defaults) or problem.middle
    if problem.only_estimates or problem.allows(point):
        return point, []
    breaks = f"starting design breaks {problem.broken_rules(point)}"
    if not HAS_SERVER:  # the solvers come with the server
        raise SpecError(f"the {breaks}. Give `start` values that meet the rules.")
    from simscout.server.methods.repair import allowed_near

    return allowed_near(problem, point), [f"The {breaks}, so it was moved to meet the rules."]


def _coarse_keys(problem: Problem) -> list[RunKey]:
    """Each bench at each fidelity but the last, in the nominal corner."""
    plan = problem.plan
    cheaper, nominal = list(plan.fidelities)[:-1], next(iter(plan.corners))
    return [RunKey(bench, nominal, fidelity) for fidelity in cheaper for bench in plan.benches]


@dataclass(frozen=True)
class _Checked:
    """The runs of the starting design. Each bench has run, whatever its `only_if`."""

    problem: Problem
    point: Point
    final: Outcomes
    coarse: Outcomes

    @cached_property
    def skipped(self) -> set[RunKey]:
        """The runs that a study would skip for this design."""
        _, outcome = _in_study_units(self.problem, self.final)
        values = self.problem.scope.values(self.point | outcome.used, outcome.metrics)
        return {
            key
            for key, made in self.final.items()
            if (only_if := self.problem.plan.benches[key.bench].only_if)
            and not only_if.is_met_in(key.corner, values)
            and made.ending in (Ending.MEASURED, Ending.FAILED)
        }

    @cached_property
    def counted(self) -> Outcomes:
        """A fault of a run that a study would skip does not count."""
        return {key: x for key, x in self.final.items() if not (x.reason and key in self.skipped)}

    def design_lines(self) -> list[str]:
        problem, outcome = _in_study_units(self.problem, self.counted)
        point = self.point | outcome.used
        if outcome.ending is not Ending.MEASURED:
            return wording.parameters(problem, point)
        assessment = assess(problem, point, outcome.metrics)
        metrics = dict(outcome.metrics) | {
            name: assessment.values[name] for name in problem.scope.derived_metrics
        }
        known = {name: value for name, value in metrics.items() if value is not None}
        lines = wording.design(problem, Trial(0, TrialState.MEASURED, point, known))
        heading = "Metrics"
        if "corner_axes" in problem.table:
            nominal, *others = problem.corners
            heading += f" in the nominal corner, {problem.plan.title(nominal)}"
            shown = (name for name in metrics if name.partition(".")[0] not in others)
            metrics = {name.removeprefix(f"{nominal}."): metrics[name] for name in shown}
        lines += [heading, *_metric_rows(problem, metrics)]
        return lines + [f"Class: {show(assessment.label)}"] * bool(problem.map)

    def coarse_lines(self) -> list[str]:
        lines = []
        for fidelity in dict.fromkeys(key.fidelity for key in self.coarse):
            own = {RunKey(k.bench): x for k, x in self.coarse.items() if k.fidelity == fidelity}
            problem, outcome = _in_study_units(self.problem, own)
            where = ", in the nominal corner only" * (len(problem.corners) > 1)
            heading = [f"Metrics at the fidelity {fidelity}{where}"] * bool(outcome.metrics)
            lines += [*heading, *_metric_rows(problem, outcome.metrics)]
        return lines

    def missing_lines(self, reasons: Mapping[str, str]) -> list[str]:
        """Why a metric that no bench gave is missing, unless the complaint says so."""
        obtained = names_in(self.problem, self.final).reporters
        said = joined(self.problem, self.counted).reason
        unexplained = (reason for name, reason in reasons.items() if name.lower() not in obtained)
        causes = dict.fromkeys(cause for reason in unexplained for cause in reason.split("; "))
        return [f"Missing: {cause}" for cause in causes if cause not in said]

    def left_out_lines(self) -> list[str]:
        problem, lines = self.problem, []
        for name, bench in problem.plan.benches.items():
            if bench.only_if and (keys := [key for key in self.skipped if key.bench == name]):
                where = f" in {plural(len(keys), 'corner')}" * bool(problem.corners)
                lines += [f"A study would skip {name}{where}: it needs {bench.only_if.text}."]
        if excused := {key: x for key, x in self.final.items() if key not in self.counted}:
            lines += [f"Tried all the same, {joined(problem, excused).reason}"]
        if problem.is_sampled:
            return [*lines, "It ran one sample, which shows no statistic.", runs_needed(problem)]
        return lines + [f"It ran 1 of {problem.replicates} replicates."] * (problem.replicates > 1)

    def complaint(self) -> str:
        problem, outcome = _in_study_units(self.problem, self.counted)
        if outcome.ending is not Ending.MEASURED:
            return _failure(outcome)
        sources = names_in(self.problem, self.final).reporters
        reported = {name.lower() for name in outcome.metrics}
        # With benches, a metric that is not there may be that of one which failed.
        may_be_unseen = len(problem.plan.benches) > 1 and any(
            x.ending is Ending.FAILED or key not in self.counted for key, x in self.final.items()
        )
        for name in problem.scope.measured if not may_be_unseen else ():
            if name.lower() not in reported:
                return problem.scope.complaint(name, outcome.metrics)
        if complaint := self._gate_complaint(sources):
            return complaint
        values = problem.scope.values(self.point, outcome.metrics)
        if problem.map:
            problem.map.label(values)
        if fault := flag_fault(problem.statistics, outcome.metrics):
            return fault
        if outcome.reason:
            return outcome.reason.replace("; ", "\n  ") + wording.last_lines(outcome.log)
        for name, place in problem.scope.measured.items() if not may_be_unseen else ():
            if values[name] is None:
                return f'{place} uses "{name}", which no bench gave. See "Missing" above.'
        for key, coarse in self.coarse.items():
            is_skipped = key._replace(fidelity=problem.plan.last_fidelity) in self.skipped
            if coarse.ending is not Ending.MEASURED and not is_skipped:
                return _failure(joined(problem, {key: coarse}))
        return ""

    def _gate_complaint(self, sources: Mapping[str, Collection[str]]) -> str:
        plan, scope = self.problem.plan, self.problem.scope
        for bench, settings in plan.benches.items():
            conditions = settings.only_if.conditions.values() if settings.only_if else ()
            for _, name in map(scope.places.__getitem__, scope.measured_behind(*conditions)):
                givers = list(sources.get(name.lower(), ()))
                if givers and set(givers).isdisjoint(plan.benches_before(bench)):
                    return (
                        f'benches.{bench}.only_if uses "{name}", which only {givers[0]} gives, and '
                        "that has not run by then. Use a metric of an earlier bench."
                    )
        return ""

    def sameness_lines(self) -> list[str]:
        """Conditions that change no metric probably do not reach the simulator."""
        plan, lines = self.problem.plan, []
        for bench in plan.benches:
            own = [x.metrics for key, x in self.final.items() if key.bench == bench and x.metrics]
            of_bench = f" of {bench}" * bool(bench)
            if len(own) > 1 and all(metrics == own[0] for metrics in own):
                lines.append(f"Every corner{of_bench} gave the same metrics. Do its inputs arrive?")
        for key, coarse in self.coarse.items():
            final = self.final.get(key._replace(fidelity=plan.last_fidelity))
            if final and coarse.metrics and coarse.metrics == final.metrics:
                lines.append(
                    f"{key} gave the same metrics as {plan.last_fidelity}. Do its inputs arrive?"
                )
        return lines


def _in_study_units(problem: Problem, outcomes: Outcomes) -> tuple[Problem, Outcome]:
    """The runs as one outcome, and the problem with the units that they brought."""
    outcome = joined(problem, outcomes)
    metrics, units = in_study_units(problem, problem.units, outcome.metrics, outcome.units)
    return replace(problem, units=units), replace(outcome, metrics=metrics)


def _metric_rows(problem: Problem, metrics: Metrics) -> list[str]:
    return wording.columns((n, with_unit(x, problem.unit_of(n), 6)) for n, x in metrics.items())


def _failure(outcome: Outcome) -> str:
    return f"the run failed: {outcome.reason}{wording.last_lines(outcome.log)}"
