"""The report, in Chromium."""

import json
from xml.etree import ElementTree

import matplotlib.image
import numpy as np
import pytest
from matplotlib.colors import to_rgb

from simscout.problem.units import parse_number, show
from simscout.server.report.page import report_file
from simscout.server.report.palette import AMBER
from simscout.server.report.plot import styled
from simscout.server.report.report import make_report
from tests.report.studies import MARKED, MARKUP

USUAL = "progress parallel drivers predicted coverage"
PLOTS = {
    "optimum": f"{USUAL} pairs margins conflicts",
    "unmet": f"{USUAL} pairs margins conflicts",
    "front": f"{USUAL} pairs margins conflicts front",
    "map": f"{USUAL} pairs map predicted-class",
    "explore": f"{USUAL} pairs",
    "bits": f"{USUAL} pairs",
    "network": f"{USUAL} network-filter",
    MARKED: f"{USUAL} pairs",
    "empty": "",
    "failed": "parallel coverage pairs",
}
VERDICTS = {
    "optimum": "meets every spec, and has the least power",
    "unmet": "No design meets every spec",
    "front": "power against bw",
    "map": "3 classes",
    "empty": "Nothing is measured yet",
    "failed": "6 trials failed",
}


@pytest.fixture
def visit(tab, studies, tmp_path):
    def visit(name):
        with styled():
            text = report_file(make_report(studies(name)))
        (tmp_path / "report.html").write_text(text, encoding="utf-8")
        tab.goto((tmp_path / "report.html").as_uri())
        return studies(name)

    return visit


def place(tab, plot, trial, corner=0):
    """Where the page believes that the trial is drawn, in the window."""
    picture = tab.locator(f"#plot-{plot} .picture")
    picture.scroll_into_view_if_needed()
    marks = json.loads(picture.locator("script").text_content())
    x, y = next(mark[1 + 2 * corner :][:2] for mark in marks if mark[0] == trial)
    box = picture.bounding_box()
    return box["x"] + x * box["width"] / 4000, box["y"] + y * box["width"] / 4000


def listed(tab, column=1):
    return tab.locator(f"#trials td:nth-child({column})").all_text_contents()


@pytest.mark.parametrize("name", PLOTS)
def test_every_kind_of_study_has_its_plots_and_loads_nothing(tab, visit, name):
    study = visit(name)
    drawn = tab.locator("figure").evaluate_all(
        "all => all.filter(x => x.querySelector('img').naturalWidth).map(x => x.dataset.name)"
    )
    assert sorted(drawn) == sorted(PLOTS[name].split())
    assert VERDICTS.get(name, "") in tab.locator(".verdict").text_content()
    assert listed(tab) == [str(trial.id) for trial in study.trials()[:20]]
    assert [r.url for r in tab.requested if not r.url.startswith("data:")] == [tab.url]
    assert tab.locator("html").evaluate("page => page.scrollWidth <= innerWidth")


def test_names_and_messages_stay_text(tab, visit):
    visit(MARKED)
    assert tab.title() == f"{MARKED} · simscout"
    assert MARKUP in tab.locator("#failures pre").text_content()
    assert MARKUP in tab.locator("#trials th").all_text_contents()
    assert tab.locator("img").count() == tab.locator("figure").count()


def test_failures_are_grouped_by_cause_with_their_logs(tab, visit):
    failed = [trial for trial in visit("front").trials() if trial.state == "failed"]
    assert len({trial.reason for trial in failed}) > 1
    assert tab.locator("#failures .bad").all_text_contents() == [f"{len(failed)} failed"]
    assert failed[0].log.strip() in tab.locator("#failures pre").text_content()


def test_the_best_trial_is_pointed_at_where_it_is_drawn(tab, visit, tmp_path):
    best = visit("optimum").best()
    x, y = place(tab, "progress", best.id)
    tab.screenshot(path=tmp_path / "shot.png")
    pixel = matplotlib.image.imread(tmp_path / "shot.png")[round(y) + 2, round(x), :3]
    assert np.allclose(pixel, to_rgb(AMBER), atol=0.15)
    tab.mouse.click(x, y)
    tab.mouse.move(x, y + 0.1)
    assert show(best.metrics["power"], 5) in tab.locator("#tip").text_content()
    assert listed(tab) == [str(best.id)]


def test_dragging_along_axes_narrows_the_table(tab, visit):
    trials = visit("explore").trials()

    def drag(axis, name, some):
        """Along the axis, from its middle trial to its top one."""
        ordered = sorted(some, key=lambda trial: trial.parameters[name])
        half = ordered[len(ordered) // 2 :]
        (x, low), (_, high) = (place(tab, "parallel", t.id, axis) for t in (half[0], half[-1]))
        tab.mouse.move(x - 20, low + 0.3)
        tab.mouse.down()
        tab.mouse.move(x + 20, high - 0.3)
        tab.mouse.up()
        return half

    kept = drag(1, "y", drag(0, "x", trials))
    assert listed(tab) == [str(number) for number in sorted(trial.id for trial in kept)]
    assert tab.locator("#plot-pairs path.dots").first.get_attribute("d").count("M") == len(kept)
    tab.get_by_text("Clear").click()
    for _ in range(2):
        tab.locator("#trials").get_by_role("button", name="y").click()
    largest = sorted((trial.parameters["y"] for trial in trials), reverse=True)
    tab.get_by_text("Next").click()
    assert list(map(parse_number, listed(tab, 4))) == pytest.approx(largest[20:40], rel=1e-4)


def test_a_plot_saves_as_png_and_svg(tab, visit):
    visit("failed")
    files = {}
    for kind in "PNG", "SVG":
        with tab.expect_download() as download:
            tab.locator("#plot-pairs").get_by_text(kind).click()
        assert download.value.suggested_filename == f"failed-pairs.{kind.lower()}"
        files[kind] = download.value.path()
    with files["PNG"].open("rb") as file:
        assert matplotlib.image.imread(file)[..., :3].std() > 0.02
    assert "100n" in ElementTree.parse(files["SVG"]).getroot().itertext()
