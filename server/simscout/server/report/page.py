"""A report as HTML: one file that needs nothing else, or the parts that the dashboard serves."""

import base64
import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from importlib import resources
from typing import Any

import jinja2
from markupsafe import Markup

from simscout.problem.costs import costs_differ, has_own_run_count, show_cost
from simscout.problem.numbers import show
from simscout.problem.progress import Estimate, Progress
from simscout.problem.sign_off import sign_off
from simscout.problem.spec_results import blocking, is_unconfirmed, spec_results
from simscout.problem.trial import TrialState, Value
from simscout.problem.wording import (
    interval_figures,
    no_answer,
    objective_values,
    plural,
    runs_left_out,
    shown_corner,
    unmet,
)
from simscout.server.report.axes import Axis, clipped
from simscout.server.report.blocks import Plot, only_first, percent
from simscout.server.report.report import Report
from simscout.server.report.results import Results

_MAX_CELLS = 100_000
"""Of parameters, and again of metrics, in the table of trials."""
_MAX_CHARACTERS = 500
_MAX_CLASS_TILES = 8
_MAX_ESTIMATE_TILES = 2


def report_file(report: Report) -> str:
    return _page(report.progress.name, Markup(report_body(report)), is_live=False)


def report_body(report: Report) -> str:
    progress, results = report.progress, report.results
    return _render(
        "report.html",
        progress=progress,
        results=results,
        verdict=verdict(progress),
        tiles=tiles(progress, results),
        views=report.views,
        trials=_trials(results),
        picture=_picture,
        now=f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC",
    )


def summary_fragment(report: Report) -> str:
    """The headline and the best design, with no style or script of their own."""
    progress, results = report.progress, report.results
    return _render(
        "summary.html",
        progress=progress,
        verdict=verdict(progress),
        tiles=tiles(progress, results),
        blocks=report.views.get(results.best_title, ()),
    )


def dashboard_shell() -> str:
    """It holds nothing of any study. Its script asks for the rest, with the token."""
    return _page("Dashboard", Markup(_render("sign_in.html")), is_live=True)


def studies_body(studies: Sequence[Progress]) -> str:
    return _render(
        "studies.html",
        studies=studies,
        verdict=verdict,
        has_own_run_count=has_own_run_count,
        plural=plural,
    )


def policy(is_live: bool) -> str:
    """The content security policy: our own style and script, by their hashes, and inline images."""

    def source(text: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

    return (
        f"default-src 'none'; script-src {source(_script(is_live))}; "
        f"style-src {source(_asset('style.css'))}; img-src data:; base-uri 'none'; "
        "form-action 'none'" + "; connect-src 'self'" * is_live
    )


def _page(title: str, body: Markup, is_live: bool) -> str:
    style, script = Markup(_asset("style.css")), Markup(_script(is_live))
    return _render(
        "page.html", title=title, body=body, style=style, script=script, policy=policy(is_live)
    )


def _script(is_live: bool) -> str:
    names = "report.js", *["dashboard.js"] * is_live
    return "\n".join(map(_asset, names))


def _picture(plot: Plot) -> dict[str, Any]:
    """As an image, an SVG file can neither run a script nor load anything."""
    source = f"data:image/svg+xml;base64,{base64.b64encode(plot.save('svg')).decode()}"
    return {"source": source} | plot.marks()


def _trials(results: Results) -> dict[str, Any]:
    """The trials shown. A cell is text, or a number with its text."""
    problem, shown = results.problem, results.shown.nonzero()[0].tolist()
    most = _MAX_CELLS // max(len(shown), 1)
    axes = results.axes[:most]
    metrics = results.metric_names[:most]
    # An objective that is an expression, or a metric's worst corner, is in no other column.
    named = {name.lower() for name in [*metrics, *(axis.name for axis in axes)]}
    objectives = {
        objective.text: (objective.sign * costs).tolist()
        for objective, costs in zip(problem.objectives, results.costs, strict=True)
        if objective.text.lower() not in named
    }

    def cell(value: Value | None) -> object:
        if isinstance(value, int | float) and not isinstance(value, bool):
            return "" if math.isnan(value) else [value, show(value, 5)]
        return "" if value is None else _truncated(show(value))

    def parameter_cell(axis: Axis, value: Value | None) -> object:
        if value is None:
            return ""
        return axis.text(value) if isinstance(value, str) else [value, axis.text(value)]

    rows = []
    for row in shown:
        trial = results.trials[row]
        active = problem.relations.without_inactive(trial.parameters)
        rows.append(
            [
                cell(trial.id),
                _result(results, row),
                *(cell(values[row]) for values in objectives.values()),
                *(parameter_cell(axis, active.get(axis.name)) for axis in axes),
                *(cell(trial.metrics.get(name)) for name in metrics),
                _truncated(trial.reason),
            ]
        )
    names = [*objectives, *(axis.name for axis in axes), *metrics]
    note = only_first(len(axes), len(results.axes), "parameters")
    note += only_first(len(metrics), len(results.metric_names), "metrics")
    designs = len(results.all_trials) - results.repeats
    if unlisted := designs - len(rows):
        note += f" This table leaves out {unlisted:,} of the {designs:,} trials."
    if results.repeats:
        note += f" Repeats, which count for their design and have no row: {results.repeats:,}."
    return {
        "columns": ["trial", "result", *map(results.label, names), "reason"],
        "rows": rows,
        "note": note and f"{note.strip()} An export has them all.",
    }


def _result(results: Results, row: int) -> str:
    trial, requirements = results.trials[row], results.problem.requirements
    if not results.measured[row]:
        return trial.state.value
    words = ["incomplete"] * bool(results.incomplete[row]) + ["front"] * bool(results.on_front[row])
    if trial.label is not None:
        words.append(show(trial.label))
    if results.problem.only_estimates:  # whose specs say nothing of one trial
        return ", ".join(words) or trial.state.value
    if not all(met[row] for met in results.met):
        words.append(unmet(results.spec_results(row)))
    elif results.undecided[row]:
        words.append(runs_left_out(results.problem, trial))
    elif requirements and results.problem.has_goal and not words:
        words.append("meets")
    words += ["confirmed"] * trial.confirmed
    return _truncated(", ".join(words)) or trial.state.value


def _truncated(text: str) -> str:
    extra = len(text) - _MAX_CHARACTERS
    return text if extra <= 0 else f"{text[:_MAX_CHARACTERS]}… ({extra:,} more characters)"


def _render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset), autoescape=True, undefined=jinja2.StrictUndefined
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters["kind"] = lambda block: type(block).__name__
    return templates


@cache
def _asset(name: str) -> str:
    return resources.files(__package__).joinpath("assets", name).read_text(encoding="utf-8")


@dataclass(frozen=True)
class Tile:
    label: str
    figure: str
    note: str = ""


def _short(estimand: str) -> str:
    return estimand if len(estimand) <= 24 else clipped(f"{estimand.partition('(')[0]}(…)", 24)


def _count_tile(label: str, trials: int) -> Tile:
    return Tile(label, f"{trials:,}", "trial" if trials == 1 else "trials")


def _spending_tiles(progress: Progress) -> list[Tile]:
    problem = progress.problem
    spent = f"{progress.simulations:,}", f"of a budget of {problem.budget:,}"
    if not has_own_run_count(progress):
        return [Tile("Simulations", *spent)]
    note = f"{progress.runs / max(progress.simulations, 1):,.1f} for each trial"
    if most := problem.table.get("max_runs"):
        note = f"of at most {most:,}"
    cost = Tile("Cost", show_cost(progress.cost), "as the study states it")
    return [Tile("Trials", *spent), Tile("Runs", f"{progress.runs:,}", note)] + [
        cost
    ] * costs_differ(problem.plan)


def verdict(progress: Progress) -> str:
    problem, best = progress.problem, progress.best
    if best is None:
        failed = progress.counts.get(TrialState.FAILED, 0)
        return (
            f"Nothing is measured: {plural(failed, 'trial')} failed."
            if failed
            else "Nothing is measured yet."
        )
    if problem.only_estimates:
        if not problem.requirements:
            return "It estimates the statistics of one design."
        return f"The design {unmet(sign_off(problem, progress.statistics)) or 'meets every spec'}."
    if problem.map:
        count = len(progress.classes)
        return f"The map of {problem.map.text} has {count} class{'es' * (count != 1)}."
    if not best.feasible:
        results = spec_results(problem, best)
        if blocking(results):
            standing = unmet(results)
        elif is_unconfirmed(results):
            standing = "passed every run so far, but they are too few"
        else:
            standing = f"misses no spec so far, but {runs_left_out(problem, best)}"
        is_news = set(progress.blocked_by) != set(blocking(results))
        blocked = f" Blocked by: {'; '.join(progress.blocked_by)}." * is_news
        return f"{no_answer(results)} The nearest, trial {best.id}, {standing}.{blocked}"
    texts = [objective.text for objective in problem.objectives]
    if len(texts) > 1:
        return f"The front trades {texts[0]} against {' and '.join(texts[1:])}."
    claims = ["meets every spec"] * bool(problem.requirements)
    claims += [
        f"has the {'least' if x.sign > 0 else 'most'} {x.text} found" for x in problem.objectives
    ]
    return f"Trial {best.id} {', and '.join(claims)}." if claims else "It explores, with no goal."


def tiles(progress: Progress, results: Results) -> list[Tile]:
    problem, counts = progress.problem, progress.counts
    found = []
    if len(problem.objectives) > 1:
        found.append(Tile("On the front", f"{results.on_front.sum():,}", "designs"))
    elif (best := progress.best) and best.feasible:
        values = objective_values(problem, best)
        found += [Tile(text, figure, f"trial {best.id}") for text, figure in values]
    for estimand in problem.estimates[:_MAX_ESTIMATE_TILES]:
        corners = progress.statistics.get(estimand.text)
        if corners and isinstance(x := corners[shown_corner(estimand, corners)], Estimate):
            found.append(Tile(_short(estimand.text), *interval_figures(x)))
    classes = [(f"Class {show(label)}", rows.sum()) for label, rows in results.classes.items()]
    if len(classes) > _MAX_CLASS_TILES:
        classes, rest = classes[: _MAX_CLASS_TILES - 1], classes[_MAX_CLASS_TILES - 1 :]
        classes.append((f"{len(rest):,} other classes", sum(count for _, count in rest)))
    found += [_count_tile(label, count) for label, count in classes]
    found += _spending_tiles(progress)
    if progress.imported:
        found.append(Tile("Imported", f"{progress.imported:,}", "earlier results"))
    if problem.requirements and not problem.only_estimates:
        ids = results.ids[results.feasible]
        note = f"first at trial {ids[0]}" if len(ids) else "none so far"
        found.append(Tile("Meet every spec", f"{len(ids):,}", note))
    failed = counts.get(TrialState.FAILED, 0)
    partly = sum(t.state is TrialState.MEASURED and bool(t.reason) for t in results.all_trials)
    share = percent(failed + partly, failed + counts.get(TrialState.MEASURED, 0))
    note = f"{share} of the trials run" + f"; {partly:,} gave some results" * bool(partly)
    found.append(Tile("Failed" + " or incomplete" * bool(partly), f"{failed + partly:,}", note))
    for state in TrialState.RUNNING, TrialState.LOST, TrialState.WITHDRAWN:
        if counts.get(state):
            found.append(_count_tile(state.title(), counts[state]))
    return found
