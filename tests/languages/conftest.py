"""The clients in other languages, built once, and a server with a token for them all."""

import fcntl
import subprocess
import uuid
from pathlib import Path

import pytest

from simscout.client import connect
from tests.processes import ROOT, Shell

HERE = Path(__file__).parent
TOKEN = "a token for the tests"


def build(request, name, *commands):
    """In pytest's cache, where its parallel processes share the work and later runs find it."""
    folder = request.config.cache.mkdir(name)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for command in commands:
            result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            assert result.returncode == 0, result.stdout + result.stderr
    return folder


@pytest.fixture(scope="session")
def cpp(request):
    return build(request, "cpp", ["cmake", HERE], ["cmake", "--build", "."])


@pytest.fixture(scope="session")
def typescript(request, testrun_uid):
    folder = ROOT / "clients/typescript"
    # Its build rewrites every file, under the feet of any test that another process is running.
    once = 'test "$(cat run)" = "$0" || { npm --prefix "$1" run build && echo "$0" > run; }'
    build(request, "typescript", ["sh", "-c", once, testrun_uid, folder])
    return folder / "dist"


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("server"))
    yield shell.serve(SIMSCOUT_TOKEN=TOKEN).address
    shell.close()


@pytest.fixture
def remote(address):
    with connect(address, token=TOKEN) as client:
        yield client


@pytest.fixture
def name():
    return uuid.uuid4().hex
