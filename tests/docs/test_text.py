"""What the manual says is checked against the product, with nothing simulated."""

import itertools
import re
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from harness.processes import ROOT
from harness.spring_fmu.building import build_spring
from simscout.adapters.registry import open_simulator
from simscout.cli.main import COMMANDS, parse
from simscout.problem.errors import SimscoutError
from simscout.problem.goals.operations import FUNCTIONS
from simscout.problem.study_file import read_study
from simscout.server.methods.registry import METHODS, read_method
from tests.docs import not_run
from tests.docs.pages import PAGES, PROPS, SHELLS, prose, read_blocks

STUDIES = [*sorted(PROPS.glob("*.toml")), *sorted(ROOT.glob("examples/*/*.toml"))]
each_page = pytest.mark.parametrize("page", PAGES)


def spans(page):
    return re.findall(r"`([^`]+)`", prose(page))


def commands(page):
    return [
        command
        for block in read_blocks(page)
        if (page, block.language) not in not_run.BLOCKS
        for command in block.commands
    ]


@each_page
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", prose(target))
            anchors = [re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in headings]
            assert anchor in anchors, f"{file}#{anchor}"


def test_every_page_is_reached_from_the_readme():
    reached = [ROOT / "README.md"]
    for path in reached:
        linked = {(path.parent / x).resolve() for x in re.findall(r"\]\(([^:)]+\.md)", prose(path))}
        reached += linked - set(reached)
    assert not {ROOT / page for page in PAGES} - set(reached)


def test_every_command_function_method_and_option_is_in_the_docs():
    def missing(names, pages):
        text = " ".join(span for page in ROOT.glob(pages) for span in spans(page))
        return set(names) - set(re.findall(r"[\w-]+", text))

    options = [option for method in METHODS.values() for option in method.__struct_fields__]
    assert not missing(COMMANDS, "docs/commands.md")
    assert not missing(FUNCTIONS, "docs/study-file.md")
    assert not missing([*METHODS, *options], "docs/methods/*.md")


@each_page
def test_commands_options_and_benchmarks_that_are_named_exist(page, capsys):
    for text in spans(page):
        if named := re.match(r"simscout ([a-z]+)", text):
            with pytest.raises(SystemExit, match="0"):
                parse([named[1], "--help"])
            usage = capsys.readouterr().out
            for option in re.findall(r"--[\w-]+", text):
                assert re.search(rf"{option}(?![\w-])", usage), text
    for module in re.findall(r"(?:-m |`)(benchmarks(?:\.\w+)+)", (ROOT / page).read_text()):
        path = ROOT / module.replace(".", "/")
        assert path.is_dir() or path.with_suffix(".py").exists(), module


@each_page
def test_the_command_lines_that_are_not_run_parse(page):
    for words in (command.words for command in commands(page) if not_run.excuses(command)):
        for index, word in enumerate(words[:-1]):
            if Path(word).name == "simscout" and not re.match(r"[-.]", words[index + 1]):
                parse(words[index + 1 :])


@each_page
def test_no_block_is_passed_over(page):
    for block in read_blocks(page):
        is_tested = block.file or block.language in (*SHELLS, "python", "toml", "text")
        assert is_tested or (page, block.language) in not_run.BLOCKS, block


def test_no_excuse_is_stale():
    used = {x for page in PAGES for command in commands(page) for x in not_run.excuses(command)}
    used |= {(page, block.language) for page in PAGES for block in read_blocks(page)}
    assert [excuse for excuse in [*not_run.COMMANDS, *not_run.BLOCKS] if excuse not in used] == []


@each_page
def test_each_study_file_or_fragment_fits_some_study(page, monkeypatch, tmp_path):
    for program in "mesher", "solver", "report", "mumax3":  # looked for, and never started
        (tmp_path / program).symlink_to(PROPS / "solver")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    for block in read_blocks(page):
        if block.language == "toml" and not block.file:
            if "spring.fmu" in block.text:
                built = str(build_spring(tmp_path / "spring.fmu"))
                block = replace(block, text=block.text.replace("spring.fmu", built))
            refusals = (refusal(tomllib.loads(block.text), path, monkeypatch) for path in STUDIES)
            refusals = list(itertools.takewhile(bool, refusals))
            assert len(refusals) < len(STUDIES), "\n".join([block.text, *refusals])


def refusal(fragment, path, monkeypatch):
    """What the product says against the study at `path`, with the fragment laid over it."""
    base = tomllib.loads(path.read_text())
    simulator = fragment.get("simulator", {})
    if "kind" not in simulator:
        simulator = base.get("simulator", {}) | simulator
    if "parameters" in fragment:  # a whole study, which need not name a simulator
        base, simulator = {}, fragment.get("simulator", {})
    monkeypatch.chdir(path.parent)
    try:
        study = read_study({"name": "shown"} | base | fragment | {"simulator": simulator})
        read_method(study.problem)
        if simulator or "parameters" not in fragment:
            open_simulator(study).close()
    except SimscoutError as error:
        return f"With {path.relative_to(ROOT)}: {error}"
    return None
