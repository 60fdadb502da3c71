"""simscout copy"""

import argparse
import contextlib
from pathlib import Path

from simscout.cli.shared import options
from simscout.cli.shared.terminal import present
from simscout.problem.errors import SimscoutError
from simscout.problem.stores import is_url, store_label
from simscout.problem.wording import plural
from simscout.wire.store_lock import Holder, lock_store


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("origin", metavar="FROM", help="a store's path or URL; it may be in use")
    parser.add_argument("target", metavar="TO", help="another store, made if it is a new file")
    parser.add_argument(
        "--study",
        action="append",
        default=[],
        metavar="NAME",
        help="only this one; may be repeated (all, with case bases and tokens)",
    )


def run(arguments: argparse.Namespace) -> int:
    from simscout.server.store.copying import copy

    origin = options.existing(arguments.origin, "Check the path.")
    lock = lock_store(arguments.target)
    if isinstance(lock, Holder):
        raise SimscoutError(
            f"{arguments.target}: a server holds this store: {lock}. Stop it for the copy."
        )
    with contextlib.ExitStack() as stack:
        stack.callback(lock.release)
        names = list(map(options.study_name, arguments.study))
        counts = copy(origin if is_url(origin) else Path(origin).expanduser(), lock.store, names)
    for name, trials in counts.items():
        present(f"{name}: {plural(trials, 'trial')}")
    present(f"Copied to {store_label(lock.store)}.")
    return 0
