"""The `simscout` command. It imports only the subcommand that was asked for."""

import argparse
import gc
import importlib
import logging
import os
import signal
import sys
from typing import NoReturn

from simscout.cli.shared.terminal import say
from simscout.problem.errors import SimscoutError, SpecError

COMMANDS = {
    "run": "run a study to its end, or resume it; needs no server",
    "check": "simulate once, and show what went in and what came out",
    "verify": "simulate the best design in every corner, and say whether it passes",
    "init": "draft a study file from a netlist, MIF, mx3 script, FMU or UM-Bridge server",
    "serve": "serve a store to workers over gRPC and HTTP",
    "work": "simulate trials for a server's study",
    "ask": "print the next trial as JSON, for a script to simulate",
    "tell": "store the result of a trial that ask gave",
    "list": "list the studies",
    "status": "show how far a study has come, and what went wrong",
    "best": "show a study's best design and its margins",
    "explain": "show the best design's sensitivities, and which spec to ease by how much",
    "export": "print a study's trials as CSV or JSON",
    "files": "list or fetch the files that runs have kept",
    "predict": "add predicted metrics, or a map's class, to a CSV of points",
    "import": "add earlier results from CSV or xlsx",
    "queue": "queue a point by hand",
    "withdraw": "set a bad result aside",
    "retry": "queue failed and lost trials again",
    "pause": "hand out none of a study's trials until it is resumed",
    "resume": "let a paused study carry on",
    "stop": "end a study early",
    "cap": "limit how many of a study's trials run at once",
    "delete": "delete a study",
    "cases": "list, export or delete case bases",
    "report": "write a study's results as one HTML file",
    "dashboard": "serve the studies' reports, live and read-only",
    "token": "make, list or revoke tokens",
    "user": "list the users, or set one's limits",
    "share": "give another user a role on a study or a case base",
    "log": "show who changed what, and when",
    "copy": "copy studies between stores; serves as the backup",
}
_SHARED_MODULES = {
    **dict.fromkeys(("pause", "resume", "stop", "cap", "delete"), "controls"),
    **dict.fromkeys(("queue", "withdraw", "retry"), "amendments"),
    **dict.fromkeys(("status", "list", "best", "export"), "overview"),
    **dict.fromkeys(("share", "log", "user"), "sharing"),
}
"""Each lists its COMMANDS. Any other command has a module of its own name."""
_NEED_THE_SERVER = "serve", "report", "dashboard", "copy"
_POSIX_MODULES = "fcntl", "resource", "pwd", "termios", "uvloop"
_TAKE_MANY_WORDS = "tell", "queue", "withdraw", "verify", "share", "predict"


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import packages_distributions, version

        name = packages_distributions().get("simscout", ["simscout"])[0]
        print(name, version(name))
        parser.exit()


def main() -> NoReturn:
    # At the usual 700, the collector walks imports and trials again and again, and frees nothing.
    gc.set_threshold(50_000)
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    logging.basicConfig(format="%(message)s")
    # Both signals unwind alike, even in a background job, where SIGINT starts out ignored.
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, signal.default_int_handler)
    status = 0
    try:
        arguments = parse(sys.argv[1:])
        status = arguments.run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        say("Interrupted. The results so far are stored.")
        status = 130
    except BrokenPipeError:  # the reader, such as head, has had enough
        pass
    except ModuleNotFoundError as error:
        if error.name in _POSIX_MODULES:
            say("This needs Linux, macOS or WSL. On Windows, use work, ask or tell with --server.")
        elif error.name == "simscout.server":
            way_out = "Install that" if sys.argv[1] in _NEED_THE_SERVER else "Use --server"
            say(f"This needs the full simscout, not simscout-worker. {way_out}.")
        else:
            raise
        status = 1
    except (SimscoutError, OSError) as error:
        say(str(error))
        status = 2 if isinstance(error, SpecError) else 1
    _leave(status)


def _leave(status: int) -> NoReturn:
    for stream in filter(None, [sys.stdout, sys.stderr]):
        try:
            stream.flush()
        except OSError:  # Python would try again, and then exit with 120
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()  # or the exit would take every module apart first
    sys.exit(status)


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="simscout",
        description="Picks each next run of a slow simulator, and keeps every result.",
        epilog="Exit status: 0 done, 1 error or broken simulator, 2 bad usage or study file, "
        "3 specs unmet, 4 nothing more wanted, 5 timed out, 130 interrupted.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            module = importlib.import_module(f"simscout.cli.{_SHARED_MODULES.get(name, name)}")
            add_arguments, run = (
                module.COMMANDS[name]
                if name in _SHARED_MODULES
                else (module.add_arguments, module.run)
            )
            add_arguments(command)
            command.set_defaults(run=run)
            if name in _TAKE_MANY_WORDS:  # or no word could follow an option
                return command.parse_intermixed_args(words[1:])
    return parser.parse_args(words)
