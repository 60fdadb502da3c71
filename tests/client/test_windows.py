"""The client, `ask` and `tell` on a Python that has only what Python has on Windows."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.certificates import write_certificate

# Libraries choose their own code for each system, so they are imported first, as they are here.
WITHOUT_POSIX = """
import asyncio, importlib.metadata, os, select, signal, socket, ssl, subprocess, sys, tempfile, time
import grpc, numpy, platformdirs, psutil

for name in "fcntl grp pty pwd readline resource syslog termios tty".split():
    sys.modules[name] = None
POSIX_ONLY = {
    os: '''O_CLOEXEC O_DIRECTORY O_NOFOLLOW O_NONBLOCK WNOHANG chown fchmod fchown fdatasync fork
        getegid geteuid getgid getloadavg getpgid getpgrp getsid getuid killpg lockf mkfifo nice
        pidfd_open pread pwrite register_at_fork sched_getaffinity setpgid setpgrp setsid statvfs
        sysconf uname wait wait4 waitid''',
    signal: '''SIGALRM SIGCHLD SIGCONT SIGHUP SIGKILL SIGPIPE SIGQUIT SIGSTOP SIGTSTP SIGUSR1
        SIGUSR2 SIGWINCH alarm pause pthread_kill pthread_sigmask setitimer''',
    select: "epoll poll",
    socket: "AF_UNIX",
    time: "CLOCK_BOOTTIME CLOCK_MONOTONIC clock_gettime tzset",
}
for module, names in POSIX_ONLY.items():
    for name in names.split():
        vars(module).pop(name, None)
"""
COMMAND = "from simscout.cli.main import main; main()"
STUDY = """
budget = 3
method = "sobol"
minimize = "y"
parameters.x = { low = 0, high = 1 }
"""


@pytest.fixture
def windows(shell):
    def run(code, *words, status=0):
        result = subprocess.run(
            [sys.executable, "-c", WITHOUT_POSIX + code, *words],
            cwd=shell.folder,
            env=shell.environment,
            capture_output=True,
            text=True,
        )
        assert result.returncode == status and "Traceback" not in result.stderr, result.stderr
        return result

    shell.write("s.toml", STUDY)
    shell.environment |= {"SIMSCOUT_TOKEN": "secret", "XDG_STATE_HOME": str(shell.folder)}
    return run


def test_a_script_works_a_study_over_tls(windows, shell):
    certificate, key = write_certificate(shell.folder)
    address = shell.serve("--tls-cert", certificate, "--tls-key", key).address
    script = """
from simscout.client import connect
with connect(sys.argv[1], ca=sys.argv[2]) as client:
    study = client.study("s.toml")
    for trial in study:
        trial.tell({"y": trial.id})
    print(len(study.trials()), study.best().id)
"""
    address = "https://" + address.removeprefix("https://")
    assert windows(script, address, certificate).stdout == "3 1\n"


def test_a_result_waits_under_a_name_that_windows_allows(windows, shell):
    server = shell.serve()
    start = """
from simscout.client import SimscoutError, connect
sys.platform = "win32"
study = connect(sys.argv[1], patience=0).study("s.toml")
"""
    tell = """
trial = study.ask()
os.kill(int(sys.argv[2]), 9)
try:
    trial.tell({"y": 7})
except SimscoutError:
    pass
"""
    windows(start + tell, server.address, str(server.pid))
    [kept] = shell.folder.glob("simscout/outbox/*/*.json")
    assert not set('<>:"|?*') & set(str(kept.relative_to(shell.folder)))
    server.wait()
    shell.serve(address=server.address)
    assert windows(start + "print(study.best().metrics)", server.address).stdout == "{'y': 7}\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])  # as cmd and PowerShell redirect
def test_ask_and_tell_work_with_a_server(windows, shell, encoding):
    place = "--server", shell.serve().address
    trial = windows(COMMAND, "ask", "s.toml", *place).stdout
    Path(shell.folder, "trial.json").write_text(trial, encoding, newline="\r\n")
    told = windows(COMMAND, "tell", "s.toml", "trial.json", "y=2", *place).stdout
    assert json.loads(told) == {"trial": 1, "receipt": "accepted"}
    assert shell.export(*place)[0]["y"] == "2"


@pytest.mark.parametrize("command", ["ask s.toml", "run s.toml", "serve"])
def test_what_needs_posix_says_so(windows, shell, command):
    shell.write("s.toml", STUDY + 'simulator = { kind = "command", command = "echo {{x}}" }')
    assert "--server" in windows(COMMAND, *command.split(), status=1).stderr
