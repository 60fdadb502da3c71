"""Stands in for mumax3, which needs a GPU: its flags, files, errors and table, but no physics.

It runs a script that has no blocks. Names ignore case, `:=` may not declare one twice, and a
variable keeps the type of its first value. The state is `my`, which starts as
tanh(B_ext in y / 10 mT), and which each call of a solver sets to that again. test_program.py puts
the same scripts to it and to the real program.
"""

import argparse
import atexit
import fcntl
import math
import os
import re
import struct
import sys
import time
from pathlib import Path

flags = argparse.ArgumentParser(allow_abbrev=False)
flags.add_argument("-http", default=":35367")
flags.add_argument("-gpu", type=int, default=0)
flags.add_argument("-cache", type=Path)
flags.add_argument("-o")
flags.add_argument("script", type=Path)
given = flags.parse_args()
if given.gpu == 7:
    print("panic: CUDA_ERROR_INVALID_DEVICE\n\ngoroutine 1 [running]:", file=sys.stderr)
    sys.exit(2)
if given.gpu == 8:
    sys.exit("\nNo binary for GPU. Your nvidia driver may be out-of-date\n")
if given.http:
    sys.exit("the stand-in was asked to serve the web interface")
print('//not starting GUI (-http="")', file=sys.stderr)
if gpus := os.environ.get("STAND_IN_GPUS"):  # a folder, with a file for each GPU that fits one run
    memory = Path(gpus, str(given.gpu)).open("a", buffering=1)  # noqa: SIM115
    try:
        fcntl.flock(memory, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        print("refused", file=memory)
        sys.exit("CUDA_ERROR_OUT_OF_MEMORY")
    print("ran", file=memory)
    for _ in range(200):  # it keeps its GPU until so many have been used
        time.sleep(0.1)
        if len(list(Path(gpus).iterdir())) >= int(os.environ.get("STAND_IN_AT_ONCE", 1)):
            break
results = Path(given.o or given.script.with_suffix(".out"))
results.mkdir(exist_ok=True)
repeats, unwritten = [], {}
state = {"table": None, "autosaves": False, "cells": 2}
columns = {"mx ()": lambda: 0, "my ()": lambda: state.get("my", in_field()), "mz ()": lambda: 0}


def in_field():
    return math.tanh(names["b_ext"][1] / 0.01)


def panic(message):
    print(f"panic: {message}\n\ngoroutine 1 [running, locked to thread]:", file=sys.stderr)
    sys.exit(2)


def fatal(message):
    sys.exit(f"/src/cmd/mumax3/main.go:114 {message}")


def shortest(number):
    """As Go prints a float32: with the fewest digits that give it back."""
    texts = (f"{number:.{digits}g}" for digits in range(1, 10))
    return next(x for x in texts if struct.pack("f", float(x)) == struct.pack("f", number))


def table_print(*cells):
    if not state["table"]:
        state["table"] = (results / "table.txt").open("w", buffering=1)
        print("# t (s)", *columns, *[*columns][:3] * len(repeats), sep="\t", file=state["table"])
    print(*cells, file=state["table"])


def table_save():
    singles = [struct.unpack("f", struct.pack("f", column()))[0] for column in columns.values()]
    if any(map(math.isnan, singles)):
        panic("NaN")
    singles += singles[:3] * len(repeats)
    table_print("\t".join([str(names["t"]), *map(shortest, singles)]))


def flush():
    """mumax3 writes states in the background, so one may not be there until this is called."""
    for name, text in unwritten.items():
        (results / f"{name}.ovf").write_text(text)


def load_file(name):
    if not Path(name).exists():
        fatal(f"open {name}: no such file or directory")
    state["my"] = float(Path(name).read_text() or 0)


def expect(name, have, want, error):
    if abs(have - want) > error:
        print(f"//{name} :  have:  {have}  want:  {want} ± {error}\n//Please cite the following")
        sys.exit(1)


def solve(seconds=0.0, *, is_run=True):
    if names["temp"] and state["cells"] % 2:
        print("// WARNING: nonzero temperature requires an even amount of cells", file=sys.stderr)
        panic("CURAND_STATUS_LENGTH_NOT_MULTIPLE")
    if state["autosaves"] and is_run:
        table_save()
    names["t"] += seconds
    state["my"] = in_field()


names = {
    "t": 0.0,
    "alpha": 0.0,
    "m": None,
    "b_ext": (0, 0, 0),
    "vector": lambda *parts: parts,
    "sqrt": lambda x: math.sqrt(x) if x >= 0 else math.nan,
    "setcellsize": lambda *cell: (given.cache / f"mumax3kernel_{cell}_0 0.ovf").touch(),
    "saveas": lambda _, name: unwritten.update({name: str(state["my"])}),
    "flush": flush,
    "loadfile": load_file,
    "expect": expect,
    "setgridsize": lambda *counts: state.update(cells=math.prod(counts)),
    "uniform": lambda *_: None,
    "msat": 0.0,
    "aex": 0.0,
    "temp": 0.0,
    "thermseed": lambda seed: columns.update({"thermseed ()": lambda: seed}),
    "randseed": lambda seed: columns.update({"randseed ()": lambda: seed}),
    "rand": lambda: 0.5,
    "run": solve,
    "relax": lambda: solve(is_run=False),
    "exit": sys.exit,
    "say": lambda *lines: print(*lines, sep="\n", file=sys.stderr),
    "tableadd": repeats.append,
    "tableaddvar": lambda x, name, unit: columns.update({f"{name} ({unit})": lambda: x}),
    "tableautosave": lambda _: state.update(autosaves=True),
    "tablesave": table_save,
    "tableprint": table_print,
}
atexit.register(flush)
text = given.script.read_bytes().decode(errors="replace")
if unreadable := re.search("\ufffd|\r(?!\n)", text):
    line = text.count("\n", 0, unreadable.start()) + 2
    fatal(f"script line {line}:1: illegal UTF-8 encoding or line end: ")
code = re.sub(r"//.*|/\*[\s\S]*?\*/", lambda comment: "\n" * comment[0].count("\n"), text)
line = 1
for part in re.finditer(r"(?:[,*]\s*\n|[^;\n])*[;\n]?", code):
    written = " ".join(part[0].rstrip(";").splitlines()).strip()
    statement = re.sub(r'"[^"]*"|\w+', lambda m: m[0] if '"' in m[0] else m[0].lower(), written)
    name, sign, expression = re.fullmatch(r"(?:(\w+)\s*(:?=))?\s*(.*)", statement).groups()
    try:
        if sign and (name in names) == (sign == ":="):
            raise NameError(name=name)
        value = eval(expression or "0", {"__builtins__": {}}, names)
    except NameError as error:
        fault = "already defined" if error.name in names else "undefined"
        spelling = re.search(rf"\b{error.name}\b", written, re.IGNORECASE)[0]
        fatal(f"script line {line}: {written}: {fault}: {spelling}")
    except SyntaxError:  # mumax3's parser counts one line too many
        fatal(f"script line {line + 1}:1: expected statement, found ')': ")
    if sign == "=" and type(names[name]) is int and value % 1:
        panic(f"can not use {value} as int")
    names[name] = value
    line += part[0].count("\n")
