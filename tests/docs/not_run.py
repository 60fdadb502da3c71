"""All that the manual shows and these tests do not run, with the reason.

The `simscout` command lines in it still go through the argument parser.
"""

import re

COMMANDS = {
    r"^scripts/test\b": "it is what runs this",
    r"^(sudo )?apt |\bpip (install|compile) | -m venv ": "it installs packages",
    r"^cmake ": "tests/languages builds and installs the library",
    r"^curl ": "tests/server/test_http.py runs a worker in curl",
    r"^docker ": "it needs a Docker engine",
    r"python -m benchmarks\.": "it takes minutes to hours; its module must exist",
    r"examples/sky130": "it downloads SkyWater's models",
    r"--cluster (slurm|pbs|sge|lsf)": "it needs a cluster; tests/adapters/cluster makes one",
    r"^simscout (init|check) (spring|http)": "tests/adapters builds that FMU, and serves a model",
    r"^createdb |postgresql://": "it needs a database; tests/server starts one",
    r"(https://|--listen )sim\.example\.org": "it names a remote host",
}
BLOCKS = {
    ("docs/clients.md", "bash"): "tests/languages finds it in an example, and runs that",
    ("docs/clients.md", "cpp"): "tests/languages finds it in an example, and runs that",
    ("docs/clients.md", "ts"): "tests/languages finds it in an example, and runs that",
    ("docs/operating.md", "yaml"): "it configures Prometheus",
}


def excuses(command):
    return [pattern for pattern in COMMANDS if re.search(pattern, command.line)]
