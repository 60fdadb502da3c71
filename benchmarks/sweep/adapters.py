"""Each kind of simulator through `simscout run`, beside the same simulator in a bare loop.

A kind's function writes its input at one size, and gives its [simulator] table and that loop.
"""

import atexit
import socket
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.sweep import models
from benchmarks.sweep.measuring import Case, run, run_study, timed
from benchmarks.sweep.problems import function
from harness.processes import ROOT
from harness.spring_fmu.building import build_spring
from harness.umbridge_server import served

_NAMES = [f"p{i}" for i in range(6)]
_STUDY = {"seed": 1, "parameters": {name: {"low": 1, "high": 2} for name in _NAMES}}


def python(folder, metrics, pause=0):
    in_python = _python_loop("from models import *", f"many_metrics({metrics}, {pause}, p0=1)")

    def loop(count):
        return "env", f"PYTHONPATH={Path(models.__file__).parent}", *in_python(count)

    return function("many_metrics", count=metrics, pause=pause), loop


def command(folder, metrics, pause=0):
    lines = ["y = {{p0}}", *(f"m{i} = {{{{{_NAMES[i % 6]}}}}}" for i in range(1, metrics))]
    (folder / "deck.txt").write_text("\n".join(lines) + "\n")
    words = ["sh", "-c", f"sleep {pause}; cat deck.txt"]
    return {"kind": "command", "command": words, "templates": ["deck.txt"]}, _loop(*words)


def ngspice(folder, sections, engine="batch"):
    cards = ["An RC line", f".param {' '.join(f'{name}=1' for name in _NAMES)}"]
    cards += ["v1 n0 0 dc 0 ac 1"]
    for i in range(sections):
        cards += [f"r{i} n{i} n{i + 1} {{{_NAMES[i % 6]}}}", f"c{i} n{i + 1} 0 1p"]
    cards += [".control", "set num_threads=1", "ac dec 100 1k 1g", "meas ac y find vdb(n1) at=1meg"]
    (folder / "line.cir").write_text("\n".join([*cards, "quit", ".endc", ".end", ""]))
    table = {"kind": "ngspice", "file": "line.cir", "engine": engine}
    return table, _loop("ngspice", "-b", "line.cir")


def oommf(folder, rows):
    parameters = "".join(f"Parameter {name} 1\n" for name in _NAMES)
    (folder / "spin.mif").write_text(
        f"# MIF 2.2\n{parameters}"
        "Specify Oxs_BoxAtlas:box {xrange {0 4e-9} yrange {0 4e-9} zrange {0 4e-9}}\n"
        "Specify Oxs_RectangularMesh:mesh {cellsize {4e-9 4e-9 4e-9} atlas :box}\n"
        "Specify Oxs_FixedZeeman:one [subst {field {$p0 $p1 $p2} multiplier 1e3}]\n"
        "Specify Oxs_FixedZeeman:two [subst {field {$p3 $p4 $p5} multiplier 1e3}]\n"
        "Specify Oxs_RungeKuttaEvolve:ev {alpha 0.1}\n"
        "Specify Oxs_TimeDriver {evolver :ev mesh :mesh Ms 8e5 m0 {1 0 0} stopping_time 1e-12\n"
        f"  stage_count {rows}}}\n"
        "Destination archive mmArchive\nSchedule DataTable archive Stage 1\n"
    )
    with socket.create_server(("127.0.0.1", 0)) as free:  # for daemons of its own
        port = f"OOMMF_HOSTPORT={free.getsockname()[1]}"
    words = "env", port, "OOMMF_OXSLOGDIR=.", "oommf", "boxsi", "-threads", 1, "-kill", "all"
    table = {"kind": "oommf", "file": "spin.mif", "outputs": {"y": "my"}}
    return table, _loop(*words, "spin.mif")


def mumax3(folder, rows):
    lines = [*(f"{name} := 1" for name in _NAMES), "B_ext = vector(p0*p1, p2*p3/400, p4*p5)"]
    (folder / "spin.mx3").write_text("\n".join([*lines, *["Run(1e-12); TableSave()"] * rows]))
    stand_in, program = ROOT / "tests/adapters/mumax3/stand_in.py", folder / "mumax3"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{stand_in}" "$@"\n')
    program.chmod(0o755)
    table = {"kind": "mumax3", "file": "spin.mx3", "program": "./mumax3", "outputs": {"y": "my"}}
    return table, _loop(program, "-http=", "spin.mx3")


def fmu(folder, steps):
    build_spring(folder / "spring.fmu")
    variables = dict(zip(_NAMES, ["body.m", "k", "damping", "force", "x", "body.v"], strict=True))
    table = {"kind": "fmu", "file": "spring.fmu", "interval": 8 / steps, "variables": variables}
    call = f"fmpy.simulate_fmu('spring.fmu', validate=False, output_interval={8 / steps})"
    return table | {"outputs": {"y": "energy"}}, _python_loop("import fmpy", call)


def umbridge(folder, outputs):
    server, config = ExitStack(), {"inputs": len(_NAMES), "outputs": outputs}
    url = server.enter_context(served(1))
    atexit.register(server.close)
    table = {"kind": "umbridge", "url": url, "model": "sum", "config": config}
    start = f"import umbridge\nmodel = umbridge.HTTPModel('{url}', 'sum')"
    loop = _python_loop(start, f"model([[1] * 2, [1] * {len(_NAMES) - 2}], {config})")
    return table | {"outputs": {"y": "out_1"}}, loop


def in_study(folder, simulator, trials, method="random", workers=1):
    table = _STUDY | {"budget": trials, "minimize": "y", "method": method, "simulator": simulator}
    return run_study(folder, table, "--workers", workers)


def _loop(*words):
    script = 'for _ in $(seq "$0"); do "$@" || exit; done'
    return lambda count: ("sh", "-c", script, count, *words)


def _python_loop(start, call):
    return lambda count: (sys.executable, "-c", f"{start}\nfor _ in range({count}): {call}")


def _case(name, kind, unit, trials):
    def both(folder, size):
        simulator, loop = kind(folder, size)
        run(folder, *loop(1))  # the first start reads the program from the disk
        alone = timed(folder, *loop(trials))
        cost = in_study(folder, simulator, trials)
        cost.simulator = alone.wall
        return cost

    return Case(f"{name}, {trials} trials", unit, 100, both)


CASES = [
    _case("python", python, "metrics", 50),
    _case("command", command, "metrics", 50),
    _case("ngspice", ngspice, "RC sections", 20),
    _case("ngspice through PySpice", partial(ngspice, engine="pyspice"), "RC sections", 20),
    _case("oommf", oommf, "table rows", 2),
    _case("mumax3's stand-in", mumax3, "table rows", 10),
    _case("fmu", fmu, "steps", 20),
    _case("umbridge", umbridge, "outputs", 50),
]
