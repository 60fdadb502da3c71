"""What `ask` and `tell` share: exit statuses, and a client that waits for its server."""

import argparse
import math

from simscout.cli.shared import options
from simscout.client import Client, connect

NOT_WANTED = 4
"""The study is finished, or it did not take a result."""
TIMED_OUT = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY", help="the study's file, or its name")
    options.add_place(parser)
    parser.add_argument(
        "--timeout",
        type=options.seconds,
        default=math.inf,
        metavar="SECONDS",
        help=f"stop waiting, with exit status {TIMED_OUT} (no limit)",
    )


def pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise argparse.ArgumentTypeError(f"expected a name, = and a value, not {text!r}")
    return name, value


def names_a_file(arguments: argparse.Namespace) -> bool:
    return bool(arguments.study.lower().endswith(".toml"))


def patient_client(arguments: argparse.Namespace, may_create: bool) -> Client:
    store = None if arguments.server else arguments.store
    if store and not may_create:
        options.existing(store, "Give --store or --server.")
    wait = arguments.timeout
    return connect(arguments.server, store=store, wait=wait, patience=wait)
