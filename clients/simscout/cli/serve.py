"""simscout serve"""

import argparse
import contextlib
import sys
import time

from simscout.cli.shared import options
from simscout.problem.errors import SimscoutError, SpecError
from simscout.wire import access
from simscout.wire.store_lock import Holder, lock_store
from simscout.wire.tls import read_identity


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--listen",
        default=f"127.0.0.1:{access.DEFAULT_PORT}",
        metavar="ADDRESS",
        help="HOST:PORT; port 0 takes a free one (%(default)s)",
    )
    options.add_store(parser)
    parser.add_argument("--tls-cert", metavar="FILE", help="the certificate and its chain, as PEM")
    parser.add_argument("--tls-key", metavar="FILE", help="its private key, as PEM")
    parser.add_argument(
        "--allow-plaintext",
        action="store_true",
        help="listen beyond loopback, where a tunnel or a TLS proxy protects the traffic",
    )
    parser.add_argument(
        "--proposers",
        type=options.count,
        default=2,
        metavar="N",
        help="the most processes that fit models (%(default)s)",
    )
    parser.add_argument(
        "--proposal-timeout",
        type=options.seconds,
        default=300,
        metavar="SECONDS",
        help="after which a random point stands in for a proposal (%(default)s)",
    )


def run(arguments: argparse.Namespace) -> int:
    from simscout.server.api.hosting import Host, Settings

    host, _ = access.split_address(arguments.listen)
    if bool(arguments.tls_cert) != bool(arguments.tls_key):
        raise SpecError("--tls-cert, --tls-key: TLS needs both. Give the other too.")
    identity = read_identity(arguments.tls_cert, arguments.tls_key) if arguments.tls_key else ()
    if not (identity or access.is_loopback(host) or arguments.allow_plaintext):
        raise SpecError(
            f"--listen {arguments.listen}: beyond loopback, the token and the results would cross "
            "the network unencrypted. Give --tls-cert and --tls-key, or listen on 127.0.0.1 and "
            "use an SSH tunnel, or put a TLS proxy in front and add --allow-plaintext."
        )
    token = access.server_token()
    lock = lock_store(arguments.store)
    if isinstance(lock, Holder):
        raise SimscoutError(
            f"{arguments.store}: another server holds this store: {lock}. "
            "Use that server, stop it, or choose another --store."
        )
    settings = Settings(
        arguments.listen, token, arguments.proposers, arguments.proposal_timeout, *identity
    )
    with contextlib.closing(Host(lock, settings)) as server, contextlib.suppress(KeyboardInterrupt):
        source = access.TOKEN_VARIABLE if access.given_token() else access.token_file()
        print(f"Serving {lock.store} on {server.holder.listen}", file=sys.stderr)
        print(f"The token is in {source}", file=sys.stderr, flush=True)
        while True:
            time.sleep(0.5)  # a signal that another thread receives ends no longer wait
    return 0
