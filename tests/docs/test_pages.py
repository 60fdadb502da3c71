"""Each page is followed from top to bottom, with the real program and simulators."""

import subprocess
import sys

import pytest

from tests.docs import not_run
from tests.docs.pages import PAGES, SHELLS, Command, read_blocks
from tests.processes import ROOT

SET_UP = "docs/tutorials/README.md"


def steps(page):
    """The page's commands, scripts, excerpts and edits. test_text.py reads its study files."""
    found = []
    for block in read_blocks(page):
        if (page, block.language) in not_run.BLOCKS:
            continue
        if block.file or block.language == "python":
            found.append(block)
        else:
            found += [command for command in block.commands if not not_run.excuses(command)]
    return found


@pytest.mark.parametrize("page", PAGES)
def test_no_block_is_passed_over(page):
    for block in read_blocks(page):
        is_tested = block.file or block.language in (*SHELLS, "python", "toml", "text")
        assert is_tested or (page, block.language) in not_run.BLOCKS, block


@pytest.mark.parametrize("page", [page for page in PAGES if steps(page)])
def test_the_page_can_be_followed(terminal, page):
    needs_set_up = "tutorials" in page and page != SET_UP
    for step in steps(SET_UP) * needs_set_up + steps(page):
        if isinstance(step, Command):
            terminal.run(step)
        elif step.language == "diff":
            terminal.edit(step.file, step.text)
        elif step.file:
            terminal.compare(step.file, step.text)
        else:
            terminal.run_python(step.text)


def examples_that_no_page_runs():
    text = "".join(block.text for page in PAGES for block in read_blocks(page))
    studies = sorted(ROOT.glob("examples/*/study.toml"))
    return [path for path in studies if f"tour/{path.parent.name}\n" not in text]


@pytest.mark.parametrize("path", examples_that_no_page_runs(), ids=lambda path: path.parent.name)
def test_the_other_examples_simulate(shell, path):
    assert "Metrics" in shell.run("check", path).stdout


def test_the_epsilon_sweep_draws_its_picture(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples/explore/sweep.py"], cwd=tmp_path, check=True)
    assert (tmp_path / "epsilon-sweep.png").stat().st_size > 20_000
