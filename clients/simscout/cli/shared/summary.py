"""A study's answer, for people and as JSON."""

import json
import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simscout.cli.shared import wording
from simscout.cli.shared.corner_table import corner_table
from simscout.cli.shared.estimates import estimate_lines, estimates_json
from simscout.cli.shared.terminal import present
from simscout.cli.shared.wording import columns
from simscout.client import Progress, Study, StudyState, Trial, TrialState
from simscout.problem.assessment import assess_trial, tightest
from simscout.problem.fit_wording import error_table, fit_as_json, fit_remarks
from simscout.problem.goals.goals import Limit
from simscout.problem.numbers import show
from simscout.problem.problem import Problem
from simscout.problem.sign_off import sign_off
from simscout.problem.spec_results import SpecResult, Status, blocking, is_unconfirmed, spec_results
from simscout.problem.wording import (
    NOISE_NOTE,
    confirmation,
    no_answer,
    objective_values,
    plural,
    runs_left_out,
)

_FRONT_ROWS = 20


@dataclass(frozen=True)
class Summary:
    progress: Progress
    front: list[Trial] | None
    error: float | None
    """A map's estimated error."""
    files: dict[str, str] = field(default_factory=dict)
    """What was written, by kind."""
    folders: list[Path] = field(default_factory=list)
    """Those of the best design's runs that stayed on this host."""

    def show(self, as_json: bool) -> None:
        if as_json:
            print(json.dumps(self.as_json()))
        else:
            present(*self.lines())

    def lines(self) -> list[str]:
        progress, problem = self.progress, self.progress.problem
        why = f": {progress.reason}" if progress.state is StudyState.FINISHED else ""
        lines = [f"{progress.name} is {progress.state} after {wording.spending(progress)}{why}."]
        if progress.fallbacks:
            lines.append(
                f"Random points stood in for {plural(progress.fallbacks, 'failed proposal')}."
            )
        lines += self._failures() + wording.costs(progress)
        if problem.map:
            lines += self._map()
        elif progress.best is None:
            lines.append("Nothing is measured.")
        elif problem.only_estimates:
            lines += self._sign_off()
        elif problem.has_goal:
            lines += self._best(progress.best) + self._fit()
        else:
            lines.append("It has no goal. `simscout report` and `simscout export` show the trials.")
        lines += estimate_lines(progress) + wording.where_kept(self.folders)
        return lines + [f"Wrote the {kind} to {path}" for kind, path in self.files.items()]

    def as_json(self) -> dict[str, Any]:
        progress, problem, best = self.progress, self.progress.problem, self.progress.best
        answer: dict[str, Any] = {
            "study": progress.name,
            "state": progress.state,
            "reason": progress.reason,
            "budget": problem.budget,
            "seed": problem.table["seed"],
            "simulations": progress.simulations,
            "runs": progress.runs,
            "cost": progress.cost,
            "counts": progress.counts,
            "fallbacks": progress.fallbacks,
            "incomplete": progress.incomplete,
            "units": progress.units,
            "feasible": progress.feasible,
            "confirmed": bool(best and best.confirmed),
            "noisy": progress.is_noisy,
            "blocked_by": progress.blocked_by,
            "best": best and _trial(best),
        }
        if problem.only_estimates:
            results = sign_off(problem, progress.statistics)
            answer["specs"] = [_spec_json(x, x.limit, x.quantity) for x in results]
        elif best:
            answer["at_bounds"] = wording.at_bounds(problem, best.parameters)
            answer["specs"] = specs_json(problem, best)
        if problem.estimates:
            answer["estimates"] = estimates_json(progress)
        if problem.fits:
            answer["fit"] = fit_as_json(progress)
        if self.front is not None:
            answer["front"] = [_trial(trial) for trial in self.front]
        if problem.map:
            answer["classes"] = list(progress.classes)
            answer["class_trials"] = list(progress.classes.values())
            answer["error"] = self.error
        return answer | {"files": self.files, "folders": list(map(str, self.folders))}

    def _failures(self) -> list[str]:
        progress = self.progress
        counts = {
            "failed": progress.counts.get(TrialState.FAILED, 0),
            "lacked a corner or a metric": progress.incomplete,
            "got lost": progress.counts.get(TrialState.LOST, 0),
        }
        said = ", ".join(
            f"{plural(count, 'trial')} {how}" for how, count in counts.items() if count
        )
        return [f"{said}. `simscout status` shows why."] if said else []

    def _best(self, best: Trial) -> list[str]:
        problem = self.progress.problem
        if self.front:
            rows = [
                (str(trial.id), *(value for _, value in objective_values(problem, trial)))
                for trial in sorted(self.front, key=lambda x: assess_trial(problem, x).costs)
            ]
            steps = _FRONT_ROWS - 1
            shown = dict.fromkeys(rows[i * (len(rows) - 1) // steps] for i in range(steps + 1))
            some = f" {len(shown)} are shown; --json has all." * (len(shown) < len(rows))
            return [
                f"The Pareto front has {plural(len(rows), 'design')}.{some}",
                *columns([("trial", *(goal.text for goal in problem.objectives)), *shown]),
                f"Trial {best.id} is the best in {problem.objectives[0].text}.",
                *self._design(best),
            ]
        if best.feasible:
            return [f"The best design is trial {best.id}.", *self._design(best)]
        return self._nearest(best)

    def _design(self, trial: Trial) -> list[str]:
        problem = self.progress.problem
        lines = wording.design(problem, trial) + corner_table(problem, trial)
        lines += [confirmation(problem, trial)] * trial.feasible
        return lines + textwrap.wrap(NOISE_NOTE, 100) * self.progress.is_noisy

    def _nearest(self, nearest: Trial) -> list[str]:
        progress, problem = self.progress, self.progress.problem
        results = spec_results(problem, nearest)
        limit = "max_runs" if "max_runs" in progress.reason else "the budget"
        if unmet := blocking(results):
            cause = f"Blocked by: {'; '.join(progress.blocked_by or unmet)}"
            names = list(wording.at_bounds(problem, nearest.parameters))[:5]
            widen = f", widen the range of {' or '.join(names)}," * bool(names)
            way_on = f"raise {limit}{widen} or ease a spec, and run it again."
        elif is_unconfirmed(results):
            cause = "It passed every run so far, but they are too few to be 95% sure."
            way_on = f"raise {limit} so that it can be repeated, and run it again."
        else:
            cause = f"It misses no spec so far, but {runs_left_out(problem, nearest)}."
            is_gated = any(bench.only_if for bench in problem.plan.benches.values())
            way_on = f"raise {limit}{' or ease an only_if' * is_gated}, and run it again."
        opening = f"{no_answer(results)} The nearest{' miss' * bool(unmet)} is trial {nearest.id}."
        lines = [opening, *self._design(nearest), cause]
        if progress.state is StudyState.FINISHED:
            lines.append(f"To go on, {way_on}")
            lines += ["`simscout explain` says which spec to ease, and by how much."] * bool(unmet)
            if progress.is_noisy and not problem.scope.takes_means:
                lines.append("If a spec need only hold on average, write its metric as mean(NAME).")
        return lines

    def _fit(self) -> list[str]:
        table = error_table(self.progress)
        remarks = [line for x in fit_remarks(self.progress) for line in textwrap.wrap(x, 100)]
        return ["Fit", *columns(table)] * bool(table) + remarks

    def _sign_off(self) -> list[str]:
        progress = self.progress
        results = sign_off(progress.problem, progress.statistics)
        lines = wording.spec_lines(progress.problem, results)
        if progress.state is StudyState.FINISHED and is_unconfirmed(results):
            limit = "max_runs" if "max_runs" in progress.reason else "the budget"
            lines.append(f"An interval still holds its bound. To decide, raise {limit}.")
        return lines

    def _map(self) -> list[str]:
        classes = self.progress.classes
        lines = columns((show(label), plural(trials, "trial")) for label, trials in classes.items())
        if not classes:
            return ["No trial has a class."]
        if len(classes) == 1:
            lines.append(
                "Only one class has been seen, so no boundary is known. "
                "Widen the ranges or raise the budget."
            )
        elif self.error is not None:
            whole = "probability" if self.progress.problem.variation else "space"
            lines.append(f"The map's estimated error is {self.error:.1%} of the {whole}.")
            if (near := self.progress.estimates.get("boundary_error")) is not None:
                lines.append(
                    f"About {near:.1%} is along its boundaries, and the rest is for regions that "
                    "no trial has hit."
                )
        return ["Classes", *lines]


def summarise(study: Study) -> Summary:
    progress = study.progress()
    front = study.front() if len(progress.problem.objectives) > 1 else None
    return Summary(progress, front, progress.estimates.get("error"))


def specs_json(problem: Problem, trial: Trial, by_corner: bool = False) -> list[dict[str, Any]]:
    assessment, specs = assess_trial(problem, trial), []
    for result in spec_results(problem, trial):
        spec = _spec_json(result, *tightest(problem, result.requirement, assessment))
        if by_corner:
            each = result.corners.items()
            spec["corners"] = {name: _figures(x.status, x.limit, x.quantity) for name, x in each}
        specs.append(spec)
    return specs


def _spec_json(result: SpecResult, limit: Limit, quantity: float | None) -> dict[str, Any]:
    figures = _figures(result.status, limit, quantity)
    return {"require": result.requirement.text, **figures, "corner": limit.corner or None}


def _figures(status: Status, limit: Limit, quantity: float | None) -> dict[str, Any]:
    margin = None if quantity is None else limit.margin(quantity) * limit.scale
    return {"met": status is Status.MET, "status": status, "value": quantity, "margin": margin}


def _trial(trial: Trial) -> dict[str, Any]:
    names = "parameters", "metrics", "confirmed"
    return {"trial": trial.id} | {name: getattr(trial, name) for name in names}
