"""The report, in Chromium."""

import base64
import functools
import json
import re
from collections import Counter
from xml.etree import ElementTree

import matplotlib.image
import numpy as np
import pytest
from matplotlib.colors import to_rgb

from simscout.problem.numbers import parse_number, show
from simscout.server.report.blocks import styled
from simscout.server.report.page import report_file
from simscout.server.report.palette import AMBER
from simscout.server.report.report import make_report
from tests.report.studies import LONG, MARKED, MARKUP, MATERIALS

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


@pytest.fixture(scope="module")
def reports(studies):
    @functools.cache
    def report(name):
        with styled():
            return make_report(studies(name))

    return report


@pytest.fixture
def visit(tab, studies, reports, tmp_path):
    def visit(name):
        with styled():
            (tmp_path / "report.html").write_text(report_file(reports(name)), encoding="utf-8")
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


def words(tab, plot):
    """The texts in a plot's picture."""
    source = tab.locator(f"#plot-{plot} img").get_attribute("src")
    svg = ElementTree.fromstring(base64.b64decode(source.partition(",")[2]))
    return [text.text for text in svg.iterfind(".//{*}text")]


def rows(tab, table):
    """Each row's cells, by their headings."""
    heads = tab.locator(f"{table} th").all_text_contents()
    lines = tab.locator(f"{table} tbody tr").evaluate_all(
        "all => all.map(row => [...row.cells].map(cell => cell.textContent))"
    )
    return [dict(zip(heads, line, strict=False)) for line in lines]


@pytest.mark.parametrize("name", PLOTS)
def test_every_kind_of_study_has_its_plots_and_loads_nothing(tab, visit, name):
    study = visit(name)
    drawn = tab.locator("figure").evaluate_all(
        "all => all.filter(x => x.querySelector('img').naturalWidth).map(x => x.dataset.name)"
    )
    assert sorted(drawn) == sorted(PLOTS[name].split())
    assert VERDICTS.get(name, "") in tab.locator(".verdict").text_content()
    assert listed(tab) == [str(trial.id) for trial in study.trials() if not trial.repeats][:20]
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
    title = tab.locator("#failures summary > :last-child").text_content()
    assert title == "timestep too small at … ns (the numbers vary)"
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
    assert list(map(parse_number, listed(tab, 4))) == largest[20:40]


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


def test_a_map_has_a_slice_for_each_category_with_its_own_trials(tab, visit):
    trials = visit("film").trials()
    titles = [text for text in words(tab, "map") if text.startswith("material = ")]
    assert titles == [f"material = {name}" for name in MATERIALS]
    marks = json.loads(tab.locator("#plot-map script").text_content())
    heights = {trial: y for trial, _, y in marks}
    assert len(marks) == len(trials)
    downwards = [t.parameters["material"] for t in sorted(trials, key=lambda t: heights[t.id])]
    assert downwards == sorted(downwards, key=MATERIALS.index)
    for plot in "coverage", "parallel":
        assert set(MATERIALS) <= set(words(tab, plot))


def test_error_codes_are_counted_apart_and_a_crashed_corner_counts_as_a_failure(tab, visit):
    reasons = Counter(trial.reason for trial in visit("coded").trials() if trial.reason)
    assert len(reasons) == 3
    summaries = [text.split() for text in tab.locator("#failures summary").all_text_contents()]
    assert {" ".join(title): int(count) for count, _, *title in summaries} == reasons
    tile = tab.locator(".tiles div", has_text="Failed")
    assert tile.locator("b").text_content() == str(reasons.total())
    assert f"{reasons['hot: it crashed']} gave some results" in tile.text_content()
    assert "incomplete" in words(tab, "pairs")
    caption = tab.locator("#plot-progress figcaption").text_content()
    assert f"affects {reasons['hot: it crashed']} measured trials" in caption


def test_a_row_names_the_specs_that_it_misses_and_gives_the_objective(tab, visit):
    trials = visit("coded").trials()
    results = set()
    for trial, row in zip(trials, rows(tab, "#trials"), strict=False):
        if not trial.reason:
            results.add(result := row["result"].removesuffix(", confirmed"))
            assert result == ("misses i <= 0.2" if trial.parameters["x"] > 0.2 else "meets")
            worst = max(
                abs(trial.metrics[f"{c}.v"] * trial.metrics["hot.i"]) for c in ("hot", "cold")
            )
            assert row["abs(v * i)"] == show(worst, 5)
            assert row["cold.v (V)"] == "4.15"
        elif "crashed" in trial.reason:  # its cold corner meets the first spec, and not the second
            assert row["result"] == "incomplete, misses i <= 0.2, and has no value for 4 <= v <= 5"
    assert len(results) == 2
    assert "4.15 V" in tab.locator("#best-design table", has_text="Metrics").text_content()


def test_a_margin_is_drawn_where_the_table_says_it_is(tab, visit, reports):
    best = visit("coded").best()
    written = re.search(r"\((.*)%\)", rows(tab, "#best-design .table:first-of-type")[0]["Margin"])
    [panel] = reports("coded").views["Specs"][0].panels
    star = next(line for line in panel.lines if line.get_marker() == "*")
    assert best.feasible and written[1] == "+3.75"
    assert star.get_xdata() == pytest.approx([0.0375])


def test_the_best_design_is_shown_in_every_corner_with_the_worst_marked(tab, visit):
    best = visit("opamp").best()
    table = {row["Corner"]: row for row in rows(tab, "#corners")}
    assert len(table) == 45
    assert list(table)[:2] == ["fs vdd=1.62 temp=-40", "fs vdd=1.62 temp=125"]
    gain = show(best.metrics["fs_vdd2_temp3.gain"], 5)
    assert table["fs vdd=1.62 temp=125"]["gain >= 60"] == f"{gain} (worst)"
    assert tab.locator("#corners .worst").count() == 2
    assert "It is confirmed" in tab.locator("#best-design").text_content()
    assert tab.locator("html").evaluate("page => page.scrollWidth <= innerWidth")


def test_the_cost_adds_up_by_bench_and_by_corner(tab, visit):
    progress = visit("opamp").progress()
    for table in 1, 2:
        found = rows(tab, f"#cost .table:nth-of-type({table})")
        assert sum(int(row["Runs"]) for row in found) == progress.runs
        assert sum(float(row["Cost"].replace(",", "")) for row in found) == progress.cost
    assert f"{progress.runs:,}" in tab.locator(".tiles div", has_text="Runs").first.text_content()
    assert tab.locator("#failures .bad").all_text_contents() == ["5 failed runs"]


def test_a_repeat_is_no_second_design(tab, visit):
    trials = visit("opamp").trials()
    [repeat], designs = [x for x in trials if x.repeats], [x for x in trials if not x.repeats]
    assert repeat.feasible
    assert listed(tab) == [str(trial.id) for trial in designs]
    count = tab.locator(".tiles div", has_text="Meet every spec").locator("b").text_content()
    assert int(count) == sum(trial.feasible for trial in designs)


def test_a_run_that_was_left_out_is_neither_a_miss_nor_a_failure(tab, visit):
    visit("gated")
    assert "misses no spec so far, but 7 of its 90 runs" in tab.locator(".verdict").text_content()
    assert set(listed(tab, 2)) == {"lacks runs for slew >= 1meg"}
    assert tab.locator("#corners").get_by_text("not run").count() == 7
    assert tab.locator("#failures, .bad, .miss").count() == 0
    assert "no miss, runs left out" in words(tab, "margins")


def test_a_noisy_design_is_judged_by_its_runs_and_not_by_their_mean(tab, visit, reports):
    best = visit("unconfirmed").best()
    assert "No design could be confirmed" in tab.locator(".verdict").text_content()
    assert "The simulator is noisy" in tab.locator("#nearest-design").text_content()
    assert listed(tab, 2) == ["is unconfirmed for gain >= 59"]
    [[margin]] = reports("unconfirmed").results.margins
    assert 59 * (1 + margin) == pytest.approx(best.verdict.quantities[0])
    assert best.verdict.quantities[0] < best.metrics["gain"]


@pytest.mark.parametrize("name", ["optimum", "front", "network"])
def test_a_design_copied_from_any_table_is_the_very_same_design(tab, visit, name):
    study = visit(name)
    trials = {str(trial.id): trial.parameters for trial in study.trials()}
    best = tab.locator("#best-design table", has_text="Parameters").locator("tbody tr")
    cells = [line.locator("td").all_text_contents() for line in best.all()]
    copies = [(str(study.best().id), {name: text for name, text, *_ in cells})]
    copies += [(row["trial"], row) for row in rows(tab, "#trials")]
    copies += [(row["Trial"], row) for row in rows(tab, "#pareto-front")]
    for log in tab.locator("#failures pre").all_text_contents():
        for trial, point in re.findall(r"Trial (\d+):  (.*)", log):
            copies.append((trial, dict(pair.split("=") for pair in point.split())))
    for trial, copy in copies:
        assert study.problem.read_point(copy, "copy") == trials[trial]


def test_what_does_not_fit_is_left_out_only_with_a_word(tab, visit):
    best = visit("wide").best()
    assert len(rows(tab, "#trials")[0]) == 3 + len(best.parameters) + len(best.metrics)
    assert "the first 48 of 92" in tab.locator("#best-design").text_content()
    assert "first 24 of 26 parameters" in tab.locator("#plot-coverage").text_content()
    caption = tab.locator("#plot-parallel figcaption").text_content()
    assert "first 20 of 26 parameters" in caption and "first 6 of 92 metrics" in caption
    long = [text for text in words(tab, "parallel") if text.startswith(LONG[:5])]
    assert len(set(long)) == 2

    tab.mouse.move(*place(tab, "progress", best.id))
    *shown, more = tab.locator("#tip > div").all_text_contents()
    assert len(shown) + int(more.split()[1]) == 2 + len(best.parameters) + len(best.metrics)
    box = tab.locator("#tip > div").last.bounding_box()
    assert box["x"] + box["width"] <= 1360 and box["y"] + box["height"] <= 900
