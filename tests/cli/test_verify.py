import json
import shutil

from harness.processes import ROOT, until

CORNERS = "\n[corner_axes]\nk = [1, 1.5]\n"


def with_corners(rc):
    rc.edit("rc.cir", "c=1n", "c=1n k=1")
    rc.edit("rc.cir", "out {r}", "out {r*k}")
    rc.edit("rc.toml", "\n[method]", f"{CORNERS}\n[method]")


def test_it_prints_specs_by_corner_and_its_exit_status_is_the_verdict(rc):
    with_corners(rc)
    assert "Run the study first" in rc.run("verify", "rc.toml", status=1).stderr
    before = rc.json("run", "rc.toml", "--budget", 6)
    passed = rc.run("verify", "rc.toml", "--workers", 2).stdout
    assert f"Verified trial {before['best']['trial']} of rc in 2 runs" in passed
    assert "k=1.5" in passed
    assert "PASSED" in passed

    failed = rc.json("verify", "rc.toml", "r=1.3k", "C=1n", status=3)
    assert (failed["passed"], failed["parameters"]) == (False, {"r": 1300, "c": 1e-9})
    corners = failed["specs"][0]["corners"]
    assert [x["status"] for x in corners.values()] == ["met", "missed"]
    assert round(corners["k2"]["value"] / 1e3) == 82

    after = rc.json("best")
    assert (after["simulations"], after["runs"]) == (before["simulations"], before["runs"])
    assert len(rc.export("--runs")) == before["runs"] + 4
    assert not (rc.folder / "simscout-runs/rc-verify").exists()


def test_it_refuses_an_edited_netlist_and_a_value_out_of_range(rc):
    rc.run("run", "rc.toml", "--budget", 4)
    assert rc.run("verify", "rc.toml", "r=1", status=2).stderr.startswith("r: ")
    rc.edit("rc.cir", "ac 1", "ac 2")
    assert "rc.cir changed" in rc.run("verify", "rc.toml", status=1).stderr


def test_it_needs_no_earlier_run_for_a_whole_design_and_runs_every_bench(shell):
    shutil.copytree(ROOT / "examples/benches", shell.folder, dirs_exist_ok=True)
    answer = shell.json("verify", "study.toml", "rc=1k", "re=1k", "rb=20k", status=3)
    assert answer["runs"] == 24
    assert all(len(spec["corners"]) == 12 for spec in answer["specs"])
    assert all(x["value"] is not None for s in answer["specs"] for x in s["corners"].values())


def test_an_interrupted_verification_keeps_the_runs_that_have_ended(shell):
    shell.write("model.sh", 'test "$1" = 2 && touch "$2/started" && sleep 60\necho y=1\n')
    shell.write(
        "s.toml",
        f"""
        require = "y > 0"
        parameters.x = {{ low = 0, high = 1 }}
        corner_axes.k = [1, 2]
        [simulator]
        kind = "command"
        command = "sh model.sh {{{{k}}}} {shell.folder} {{{{x}}}}"
        files = ["model.sh"]
        """,
    )
    process = shell.start("verify", "s.toml", "x=0.5")
    until(lambda: (shell.folder / "started").exists() or process.poll() is not None)
    process.terminate()
    assert process.wait(30) == 130, process.output()
    assert [row["run.corner"] for row in shell.export("--runs")] == ["k1"]
    assert not shell.leftovers()


SAMPLED = """
seed = 1
method = "random"
require = "probability(abs(y) <= 1) >= 0.95"
parameters.x = { values = [0.1] }
simulator = { kind = "python", file = "model.py", function = "model" }
"""
FAILS_FOR_EACH_MARK = """
import pathlib, random
def model(x, seed):
    for mark in pathlib.Path({!r}).glob("mark*"):
        mark.rmdir()
        return {{"y": 2}}
    return {{"y": x * random.Random(seed).random()}}
"""


def test_with_statistics_the_verdict_says_what_the_samples_show(shell):
    def verify(samples, failing, *options, status=0):
        for number in range(failing):
            (shell.folder / f"mark{number}").mkdir()
        return shell.run("verify", "s.toml", "--samples", samples, *options, status=status).stdout

    shell.write("s.toml", SAMPLED)
    shell.write("model.py", FAILS_FOR_EACH_MARK.format(str(shell.folder)))
    shell.run("run", "s.toml")
    assert "PASSED: the samples allow the study's claim, but are too few" in verify(10, 0)
    assert "PASSED: by these samples alone it misses" in verify(10, 2)
    answer = json.loads(verify(280, 0, "--json"))
    assert answer["proved"]
    assert answer["estimates"]["probability(abs(y) <= 1)"]["value"] == 298 / 300
    assert "The study no longer claims it" in verify(40, 40, status=3)


def test_a_design_that_its_samples_leave_open_is_unconfirmed_and_not_failed(shell):
    shell.write("s.toml", SAMPLED)
    shell.write("model.py", FAILS_FOR_EACH_MARK.format(str(shell.folder)))
    for failing, verdict in (2, "UNCONFIRMED: by these samples it misses"), (20, "FAILED"):
        for number in range(failing):
            (shell.folder / f"mark{number}").mkdir()
        assert verdict in shell.run("verify", "s.toml", "x=0.1", "--samples", 20, status=3).stdout
