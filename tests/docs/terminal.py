"""A reader who follows a page in one shell, with a scratch folder for a home."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

from harness.processes import until
from tests.docs.output import assert_shows

# Anything else could reach beyond the scratch folder, so it must be listed in not_run.py.
HARMLESS = re.compile(
    r"(\w+=\S+ )*((scripts/)?simscout|python examples/\S+|openssl|alias|export|cd|cp|cat|head)( |$)"
)
SERVES = re.compile(r"simscout (serve|dashboard)\b")
DEFAULT_ADDRESS = "127.0.0.1:7340"
END = "the command's status is "
OPENING = """
from simscout.client import connect
with connect(store="simscout.db") as client:
    study = client.open("opamp")
    exec({!r})
"""


class Terminal:
    def __init__(self, home):
        self.home = home
        self.address = None
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.bash = subprocess.Popen(
            ["bash", "-o", "pipefail"],
            cwd=home,
            env=os.environ | {"HOME": str(home), "PATH": path},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self._enter("trap wait EXIT")  # for the servers

    def close(self):
        os.killpg(self.bash.pid, signal.SIGTERM)
        self.bash.communicate()

    def run(self, command, tolerances=None):
        assert HARMLESS.match(command.line), f"List this in not_run.py: {command.line}"
        if SERVES.search(command.line):
            output = self._serve(command.line)
        else:
            output = self._enter(self._aim(command.line), command.status)
        print(f"$ {command.line}\n{output}")  # `pytest -rP` gives the output to copy into a page
        shown = command.shown.replace(DEFAULT_ADDRESS, self.address or DEFAULT_ADDRESS)
        assert_shows(shown, output, tolerances)

    def run_python(self, script):
        """A comment after a call of `print` is its output."""
        shown = "\n".join(re.findall(r"print\(.*  # (.*)", script))
        script = self._aim(re.sub(r"  # .*", "", script))
        (self.home / "shown.py").write_text(
            script if "import " in script else OPENING.format(script)
        )
        assert_shows(shown, self._enter("python ~/shown.py"))

    def compare(self, file, shown):
        assert_shows(shown, self._enter(f"cat {file}"))

    def edit(self, file, diff):
        path = Path(self._enter("pwd").strip(), file)
        text = path.read_text()
        for hunk in diff.split("...\n"):
            lines = hunk.splitlines(keepends=True)
            old, new = ("".join(x[1:] for x in lines if x[0] != sign) for sign in "+-")
            assert text.count(old) == 1, f"{file} does not have this just once:\n{old}\n{text}"
            text = text.replace(old, new)
        path.write_text(text)

    def _aim(self, text):
        """The only server that a page may call is the one that it started."""
        for address in re.findall(r"""(?:--server |connect\(["'])([^\s"']+)|(\w+://)""", text):
            assert self.address and "".join(address) == DEFAULT_ADDRESS, f"No such server: {text}"
        return text.replace(DEFAULT_ADDRESS, self.address or DEFAULT_ADDRESS)

    def _serve(self, line):
        log = self.home / "server.log"
        log.write_text("")
        line = re.sub(r"(-listen|--http) \S+", r"\1 127.0.0.1:0", self._aim(line))
        self._enter(f"{line} --listen 127.0.0.1:0 &>>~/server.log &")
        until(lambda: "token is in" in log.read_text() or not self._is_alive("$!"))
        assert self._is_alive("$!"), log.read_text()
        if served := re.search(r"Serving .* on (\S+)", log.read_text()):
            self.address = served[1]
        return log.read_text()

    def _is_alive(self, process):
        return self._enter(f"kill -0 {process} && echo yes || :") == "yes\n"

    def _enter(self, line, status=0):
        self.bash.stdin.write(f'{{ {line}\n}} </dev/null 2>&1; echo "{END}$?"\n')
        self.bash.stdin.flush()
        output = ""
        while END not in output and (more := self.bash.stdout.readline()):
            output += more
        output, _, given = output.partition(END)
        assert given == f"{status}\n" and "Traceback" not in output, f"{line}\n{output}"
        return output
