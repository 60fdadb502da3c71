from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest

from simscout.problem.trial import Ending
from tests.adapters.bench import stopped_clock

MODEL = {"kind": "python", "file": "model.py", "function": "f"}


def test_a_function_gets_keywords_and_may_return_numpy_values(bench):
    bench.write(
        "model.py",
        """
        import numpy as np
        def f(*, X, scale, kind):
            print("y = 99")
            return {"y": np.float64(X * scale), "n": np.int32(3), "ok": np.bool_(True),
                    "one": np.ones(1), "wave": np.ones(9), "in": {"kind": kind}}
        """,
    )
    opened = bench.open(**MODEL, constants={"scale": "1k", "kind": "lvt"}, outputs={"z": "N"})
    expected = {"y": 0.1 / 3 * 1000, "n": 3, "ok": True, "one": 1.0, "in.kind": "lvt", "z": 3}
    assert opened.run(x=0.1 / 3).metrics == expected | {"wave": (1,) * 9}


def test_a_bare_number_is_the_one_metric_that_the_study_uses(bench):
    bench.write("model.py", "f = lambda x: x * 2")
    assert bench.open(study={"minimize": "loss"}, **MODEL).run(x=2).metrics == {"loss": 4}
    assert bench.open(**MODEL).run(x=2).metrics == {"value": 4}


def test_one_child_serves_many_runs_each_in_its_own_folder(bench):
    bench.write("data.txt", "5")
    bench.write(
        "model.py",
        """
        import os
        AT_IMPORT = int(open("data.txt").read())
        def f(x):
            open("scratch", "x").close()
            return {"pid": os.getpid(), "sum": AT_IMPORT + int(open("data.txt").read())}
        """,
    )
    opened = bench.open(**MODEL, files=["data.txt"])
    first = opened.run(x=1).metrics
    assert first["sum"] == 10
    assert opened.run(x=2).metrics == first


def test_runs_at_once_have_a_child_each(bench):
    model = f"""
        import os, pathlib, time
        def f(x):
            folder = pathlib.Path({str(bench.folder)!r})
            (folder / f"began-{{x}}").touch()
            while len(list(folder.glob("began-*"))) < 2:
                time.sleep(0.02)
            return os.getpid()
    """
    bench.write("model.py", model)
    opened = bench.open(**MODEL, timeout=60)
    with ThreadPoolExecutor() as pool:
        assert len(set(pool.map(lambda x: opened.run(x=x).metrics["value"], [1, 2]))) == 2
    opened.simulator.close()
    assert not bench.processes()


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("os.kill(os.getpid(), 11)", "was killed (Segmentation fault)"),
        ("os._exit(0)", "exited with status 0"),
        ("sys.exit('no mesh')", "SystemExit: no mesh"),
        ("input()", "EOFError"),
        ("time.sleep(60)", "timed out after 0.5 s"),
        ("return None", "f() returned None"),
        ("return 1, 2", "Return a number, or a dict"),
    ],
)
def test_a_fault_costs_one_run(bench, fault, reason):
    bench.write("model.py", f"import os, sys, time\ndef f(x):\n if x: {fault}\n return 1")
    opened = bench.open(**MODEL, timeout=0.5)
    with nullcontext() if "timed out" in reason else stopped_clock():
        outcome = opened.run(x=1)
    assert outcome.ending is Ending.FAILED
    assert reason in outcome.reason
    with stopped_clock():
        assert opened.run(x=0).metrics == {"value": 1}


def test_a_list_with_no_name_is_the_curve_of_a_fit(bench):
    bench.write("model.py", "def f(x): return x, 2 * x")
    bench.write("data.csv", "y\n1\n2\n")
    opened = bench.open("x", {"fit": {"y": {"data": "data.csv"}}}, **MODEL)
    assert opened.run_once(x=2).metrics == {"y": (2, 4)}


def test_a_file_that_cannot_be_imported_breaks_the_simulator(bench):
    bench.write("model.py", "import no_such_module\ndef f(x): return x")
    outcome = bench.open(**MODEL).run(x=1)
    assert outcome.ending is Ending.BROKEN
    assert "No module named 'no_such_module' (model.py, line 1)" in outcome.reason


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def ff(width): pass", 'simulator.function: model.py defines no "f"'),
        ("def f(widht): pass", 'no argument "width". It takes: widht. Did you mean "widht"?'),
        ("def f(width, length): pass", 'f() needs "length", but the study gives it no value'),
        ("def f(width:\n", "simulator.file: model.py is not valid Python"),
    ],
)
def test_a_function_that_cannot_be_called_is_refused(bench, source, message):
    bench.write("model.py", source)
    assert message in bench.refusal("width", **MODEL)


def test_defaults_and_local_modules_are_found_without_running_the_file(bench):
    bench.write("model.py", "import json\nfrom lib import a\ndef f(x=2.5, y=a.Y): return y")
    bench.write("lib/a.py", "from .b import Y")
    bench.write("lib/b.py", "Y = 3")
    bench.write("unrelated.py", "")
    opened = bench.open("X y", **MODEL)
    assert opened.simulator.defaults == {"X": 2.5}
    files = {"model.py", "lib/a.py", "lib/b.py"}
    assert set(opened.simulator.fingerprint) == {"kind", "function", *files}
    assert opened.run(X=1).metrics == {"value": 3}
