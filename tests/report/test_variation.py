"""The sign-off table and the views of a design's variation, from real studies."""

import random

import numpy as np
import pytest

from simscout.problem.goals.statistics import Estimate
from simscout.problem.wording import interval_figures
from simscout.server.report.blocks import styled
from simscout.server.report.page import report_file, verdict
from simscout.server.report.population import _shares, spreads_of, verified_samples
from simscout.server.report.report import make_report
from simscout.server.report.results import Results
from tests.server.test_runs import work
from tests.server.test_yield import NORMAL, YIELD, fixed, pair


def report_of(study):
    with styled():
        report = make_report(study)
        return report, report_file(report)


def spreads(study, report):
    return spreads_of(report.results, report.progress.statistics, study.list_runs, study.forecast)


def texts(table):
    return [[getattr(cell, "text", cell) for cell in row] for row in table.rows]


def test_a_sampled_design_shows_its_worst_corner_and_only_its_random_samples(studies_client):
    study = studies_client.study(fixed(80, name="sampled", corner_axes={"heat": [1, 1.3]}))
    work(study, pair)
    report, _ = report_of(study)
    [spread] = spreads(study, report)
    runs = [run for run in study.list_runs() if run.corner == "heat2"]
    drawn = [run.metrics["offset"] for run in runs if run.is_random]
    assert sorted(spread.samples) == sorted(drawn) and len(drawn) < len(runs)
    assert (spread.name, spread.corner, sorted(spread.bounds)) == (
        "offset",
        "heat2",
        [(-1, -1), (1, 1)],
    )
    assert spread.modelled.std() == pytest.approx(1.3 * (5 / 80) ** 0.5, rel=0.05)
    assert spread.shares == pytest.approx([0.2, 0.8], abs=0.03)
    [[status, _, value, interval, _, corner, met]] = texts(report.views["Sign-off"][0])
    estimate = study.progress().statistics[YIELD]["heat2"]
    assert (status, corner, met) == ("met", "heat=1.3", "2 of 2")
    assert float(value) == pytest.approx(estimate.value, abs=1e-3)
    assert float(interval.split()[1]) == pytest.approx(estimate.low, abs=1e-3)
    assert {"histograms", "spread-drivers"} <= {plot.name for plot in report.plots}


@pytest.mark.parametrize("method", ["auto", "random"])
def test_a_study_that_only_estimates_is_signed_off_by_its_intervals(studies_client, method):
    table = {"name": method, "seed": 1, "budget": 400, "method": method}
    table |= {"variation": {"u": NORMAL, "v": NORMAL}, "require": "probability(y <= 1) >= 0.9"}
    study = studies_client.study(table | {"estimate": "std(y)"})
    work(study, lambda run: {"y": run.inputs["u"] + 2 * run.inputs["v"]})
    report, _ = report_of(study)
    assert verdict(report.progress) == "The design misses probability(y <= 1) >= 0.9."
    assert texts(report.views["Sign-off"][0])[0][0] == "missed"
    [spread] = spreads(study, report)
    shown = spread.samples if spread.modelled is None else spread.modelled
    assert np.std(shown) == pytest.approx(5**0.5, rel=0.15)
    assert spread.shares == pytest.approx([0.2, 0.8], abs=0.1)


def test_the_sign_off_of_corners_prints_on_the_first_page(studies_client, tab, tmp_path):
    table = {"name": "corners", "budget": 2, "method": "sobol", "corner_axes": {"k": [1, 2, 3]}}
    table |= {"parameters": {"x": {"low": 1, "high": 2}}, "require": ["y >= 1", "y <= 2.9"]}
    study = studies_client.study(table)
    work(study, lambda run: {"y": run.inputs["k"]})
    verification = study.verify()
    stored = verification.tell((run, {"y": run.inputs["k"]}) for run in verification.runs)
    report, page = report_of(study)
    specs, evidence, _ = map(texts, report.views["Sign-off"])
    assert [(row[0], *row[-2:]) for row in specs] == [
        ("met", "k=1", "3 of 3"),
        ("missed", "k=3", "2 of 3"),
    ]
    assert dict(evidence)["Verified"].startswith(f"trial {stored.trial}, 3 of 3 runs, ")
    (tmp_path / "report.html").write_text(page)
    tab.goto((tmp_path / "report.html").as_uri())
    assert not tab.locator(".signatures").is_visible()
    tab.emulate_media(media="print")
    tab.set_viewport_size({"width": 688, "height": 1016})  # A4 within the margins
    box = tab.locator(".signatures").bounding_box()
    assert box["y"] + box["height"] < 1016
    assert tab.evaluate("document.documentElement.scrollWidth") <= 688


@pytest.mark.parametrize(
    ("keys", "bounds"),
    [
        ({"estimate": "probability(y > 1)"}, [(1, 1)]),
        ({"estimate": "probability(y < 1)"}, [(1, 1)]),
        ({"estimate": "probability(abs(y) > 2)"}, [(-1, -2), (1, 2)]),
        ({"estimate": "probability(abs(y) < 0.1)"}, [(0, -0.1), (0, 0.1)]),
        ({"require": "probability(y > -1) <= 0.5"}, [(1, -1)]),
    ],
)
def test_a_histogram_marks_the_side_that_fails(studies_client, keys, bounds):
    table = {"name": f"side {len(studies_client.studies())}", "seed": 1, "budget": 200}
    study = studies_client.study(table | {"method": "random"} | keys)
    work(study, lambda run: {"y": random.Random(run.seed).gauss()})
    progress = study.progress()
    results = Results(progress.problem, study.trials(), progress.best, [])
    [spread] = spreads_of(results, progress.statistics, study.list_runs, study.forecast)
    assert sorted(spread.bounds) == bounds


def test_the_sign_off_counts_the_verified_samples_and_keeps_text_as_text(
    studies_client, tab, tmp_path
):
    label = "<b id=made>$x$</b>"
    spec = f"probability(abs(offset) <= 1 and mode != '{label}') >= 0.95"
    study = studies_client.study(fixed(80, name="verified", require=spec))
    work(study, lambda run: pair(run) | {"mode": "a"})
    verification = study.verify(samples=500)
    told = [(x, {"offset": 2 * (x.number <= 3), "mode": "a"}) for x in verification.runs[:50]]
    stored = verification.tell(told)
    report, page = report_of(study)
    [[status, shown, *_, count]], evidence, _ = map(texts, report.views["Sign-off"])
    assert (status, shown, count) == ("met", spec, "true in 47 of 50")
    assert dict(evidence)["Verified"].startswith(f"trial {stored.trial}, 50 samples, ")
    (tmp_path / "report.html").write_text(page)
    tab.goto((tmp_path / "report.html").as_uri())
    assert spec in tab.locator("#sign-off").inner_text() and not tab.locator("#made").count()


def test_a_sample_counts_only_once_it_has_the_benches_that_a_spec_reads(studies_client):
    spec = "probability(abs(offset) <= 1 and slew >= 1) >= 0.9"
    study = studies_client.study(
        fixed(80, name="benches", require=spec, benches={"dc": {}, "tran": {}})
    )
    verification = study.verify({"a": 80, "b": 80}, samples=100)
    metrics = {"dc": {"offset": 0}, "tran": {"slew": 2}}
    verification.tell((x, metrics[x.key.bench]) for x in verification.runs[:41])
    progress = study.progress()
    counts = verified_samples(progress.problem, progress.best.parameters, study.list_runs())
    assert list(counts.values()) == [(20, 20)]


def test_inputs_get_no_share_of_the_noise():
    rng = np.random.default_rng(1)
    shares = [_shares(rng.normal(size=(100, 2)), rng.normal(size=100)) for _ in range(100)]
    assert np.mean(shares) < 0.02


def test_a_metric_that_does_not_vary_is_shown_without_rounding_errors(studies_client):
    study = studies_client.study(fixed(80, name="constant", estimate="mean(area)"))
    work(study, lambda run: pair(run) | {"area": 36.0504539548})
    report, _ = report_of(study)
    [plot] = (x for x in report.plots if x.name == "histograms")
    titles = [x.get_title(side) for x in plot.panels for side in ("left", "center")]
    assert "mean 36.1, sd 0\n" in titles
    assert interval_figures(Estimate(1 / 3, 1 / 3, 1 / 3 + 1e-15))[0] == "0.3333"
