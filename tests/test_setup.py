"""What installing does to a user's machine."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness.processes import ROOT
from tests.docs.pages import FENCE, Block

# A Debian machine. As its packages do, an install enables a service and starts it unless masked.
PROGRAMS = {
    "id": "echo 0",
    "dpkg": "exit 1",
    "ngspice": "",
    "apt-get": """
        case "$*" in *slurmd*) ;; *) exit ;; esac
        for service in munge slurmctld slurmd postgresql; do
            [ -e "$UNITS/$service.installed" ] && continue
            touch "$UNITS/$service.installed" "$UNITS/$service.enabled"
            [ "$HAS_SYSTEMD" ] || continue
            [ -e "$UNITS/$service.masked" ] || touch "$UNITS/$service.running"
        done
        exit 100  # as when a later package fails, which also ends the script here
    """,
    "systemctl": """
        for last; do :; done
        case " $* " in
            *" list-unit-files "*) ls "$UNITS" | grep "${last%.service}.installed" ;;
            *" show-environment "*) [ "$HAS_SYSTEMD" ] ;;
            *" mask "*) [ "$HAS_SYSTEMD" ] && touch "$UNITS/$last.masked" ;;
            *" unmask "*) rm "$UNITS/$last.masked" ;;
            *" disable "*) rm "$UNITS/$last.enabled" ;;
            *) exit 1 ;;
        esac
    """,
}


@pytest.mark.parametrize("has_systemd", ["yes", ""])
def test_setup_starts_and_enables_no_service_and_leaves_a_users_own_alone(tmp_path, has_systemd):
    for folder in "bin", "scripts", "units":
        (tmp_path / folder).mkdir()
    for name, script in PROGRAMS.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    own = {"munge.installed", "munge.enabled", "munge.running"}
    for name in own:
        (tmp_path / "units" / name).touch()
    variables = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "UNITS": str(tmp_path / "units")}
    variables["HAS_SYSTEMD"] = has_systemd
    setup = shutil.copy(ROOT / "scripts/setup", tmp_path / "scripts")
    assert subprocess.run([setup, "--dev"], env=os.environ | variables).returncode == 100
    installed = {"slurmctld.installed", "slurmd.installed", "postgresql.installed"}
    assert {path.name for path in (tmp_path / "units").iterdir()} == own | installed


def words_of(page, text):
    """The words of the page's first command that holds the text."""
    blocks = [Block(*parts[1:]) for parts in FENCE.findall((ROOT / page).read_text())]
    return next(c.words for block in blocks for c in block.commands if text in c.line)


@pytest.mark.skipif(os.getuid() != 0, reason="only root can act as other users")
def test_only_the_containers_user_can_read_its_copy_of_the_tls_key():
    user = int(re.search(r"(?m)^USER (\d+)", (ROOT / "Dockerfile").read_text())[1])
    copy = words_of("docs/docker.md", "--entrypoint")
    copy = copy[copy.index("--entrypoint") + 1 :]
    copy.remove("simscout")  # the image's name
    serve = words_of("docs/docker.md", "--tls-key")
    with tempfile.TemporaryDirectory() as root:  # pytest's folders are closed to other users
        Path(root).chmod(0o755)
        for folder in "here", "data":
            Path(root, folder).mkdir()
        subprocess.run(words_of("docs/server.md", "openssl req"), cwd=f"{root}/here", check=True)
        subprocess.run([root + word if word[0] == "/" else word for word in copy], check=True)

        def can_read(option, reader):
            words = "cat", root + serve[serve.index(option) + 1]
            ids = {"user": reader, "group": reader, "extra_groups": []}
            return subprocess.run(words, capture_output=True, **ids).returncode == 0

        assert can_read("--tls-key", user) and can_read("--tls-cert", user)
        assert not can_read("--tls-key", user + 1)
