"""PBS, SGE and LSF, each played by two scripts. That shows our side only."""

import os

import pytest

from tests.processes import until

SUBMIT = """
#!/bin/sh
cat "$@" > job.sh
(cd / && exec bash "$OLDPWD/job.sh") > job.log 2>&1 &
echo 7
"""


@pytest.mark.parametrize(
    ("queue", "submit", "cancel", "directive"),
    [
        ("pbs", "qsub", "qdel", "#PBS -q short"),
        ("sge", "qsub", "qdel", "#$ -q short"),
        ("lsf", "bsub", "bkill", "#BSUB -q short"),
    ],
)
def test_a_job_is_submitted_run_and_cancelled(shell, queue, submit, cancel, directive):
    shell.write(submit, SUBMIT)
    shell.write(cancel, '#!/bin/sh\necho "$@" > cancelled\n')
    for name in submit, cancel:
        (shell.folder / name).chmod(0o755)
    options = "--cluster-option", "interface=lo", "--cluster-option", "queue=short"
    words = "run", "square.toml", "--budget", 1, "--cluster", queue, *options
    shell.run(*words, PATH=f"{shell.folder}:{os.environ['PATH']}")
    assert directive in (shell.folder / "job.sh").read_text()
    assert (shell.folder / "cancelled").read_text() == "7\n"
    until(lambda: not shell.leftovers())
