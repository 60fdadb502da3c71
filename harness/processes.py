"""The real command line, in a scratch folder."""

import compileall
import contextlib
import csv
import io
import json
import os
import re
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil

import simscout

ROOT = Path(__file__).parent.parent
SIMSCOUT = str(Path(sys.executable).with_name("simscout"))


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return result


def suspend(process):
    """A process runs on after SIGSTOP is sent, until one of its threads is scheduled to take it."""
    target = psutil.Process(process.pid)
    target.suspend()
    until(lambda: target.status() == psutil.STATUS_STOPPED)


def compile_bytecode(*folders):
    """Of simscout and `folders`, before a timing. An editable install does not compile it."""
    for folder in *simscout.__path__, *folders:
        compileall.compile_dir(folder, quiet=1)


class Shell:
    def __init__(self, folder):
        self.folder = folder
        self.started = []
        # Every descendant inherits this, which is how `leftovers` knows them.
        self.environment = os.environ | {"SIMSCOUT_TEST": str(folder)}

    def write(self, name, text):
        (self.folder / name).write_text(textwrap.dedent(text).lstrip("\n"))

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))

    def run(self, *words, status=0, **environment):
        result = subprocess.run(
            [SIMSCOUT, *map(str, words)],
            cwd=self.folder,
            env=self.environment | environment,
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == status, result.stdout + result.stderr
        return result

    def json(self, *words, status=0):
        return json.loads(self.run(*words, "--json", status=status).stdout)

    def export(self, *words):
        return list(csv.DictReader(io.StringIO(self.run("export", *words).stdout)))

    def start(self, *words, program=(SIMSCOUT,), **environment):
        log = self.folder / f"process-{len(self.started)}.log"
        with log.open("w") as file:
            process = subprocess.Popen(
                [*program, *map(str, words)],
                cwd=self.folder,
                env=self.environment | environment,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        process.output = log.read_text
        self.started.append(process)
        return process

    def serve(self, *words, address="127.0.0.1:0", **environment):
        server = self.start("serve", "--listen", address, *words, **environment)
        until(lambda: "token is in" in server.output() or server.poll() is not None)
        assert server.poll() is None, server.output()
        server.address = re.search(r" on ([^\s\"]+)", server.output())[1]
        server.url = next(iter(re.findall(r"API is at ([^\s\"]+)", server.output())), None)
        return server

    def leftovers(self):
        """The live processes that descend from this shell's commands."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get("SIMSCOUT_TEST") == str(self.folder):
                    found.append(process)
        return found

    def close(self):
        for process in self.started:
            process.terminate()
        for process in self.started:
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()
                raise
