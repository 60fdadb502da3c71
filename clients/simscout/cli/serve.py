"""simscout serve"""

import argparse
import contextlib
import gc
import logging
import time

from simscout.cli.shared import options
from simscout.cli.shared.metrics_page import metrics_page
from simscout.cli.shared.open_files import allow_open_files
from simscout.cli.shared.terminal import say
from simscout.problem.errors import SimscoutError, SpecError
from simscout.problem.stores import store_label
from simscout.wire import access
from simscout.wire.access import read_identity
from simscout.wire.store_lock import Holder, lock_store

_GRACE_SECONDS = 8
"""Less than the 10 s after which a container is killed."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--listen",
        default=f"127.0.0.1:{access.DEFAULT_PORT}",
        metavar="ADDRESS",
        help="HOST:PORT; port 0 takes a free one (%(default)s)",
    )
    parser.add_argument(
        "--http",
        default="",
        metavar="ADDRESS",
        help="also answer calls in JSON over HTTP on HOST:PORT, with the same TLS and tokens",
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
        help="processes that fit models; one more starts if long fits hold up others (%(default)s)",
    )
    parser.add_argument(
        "--proposal-timeout",
        type=options.seconds,
        default=300,
        metavar="SECONDS",
        help="after which a random point stands in for a proposal (%(default)s)",
    )
    parser.add_argument(
        "--metrics-listen",
        metavar="ADDRESS",
        help="serve /metrics for Prometheus on HOST:PORT, with the same TLS and tokens",
    )
    parser.add_argument("--log-format", choices=["text", "json"], default="text")
    parser.add_argument("--log-level", choices=["info", "warning"], default="info")


def run(arguments: argparse.Namespace) -> int:
    from simscout.server.logs import log, start_logging
    from simscout.server.transports.hosting import Host, Settings

    if bool(arguments.tls_cert) != bool(arguments.tls_key):
        raise SpecError("--tls-cert, --tls-key: TLS needs both. Give the other too.")
    files = (arguments.tls_cert, arguments.tls_key) if arguments.tls_key else None
    certificate, key = read_identity(*files) if files else (b"", b"")
    if not files and not arguments.allow_plaintext:
        _check_loopback("--listen", arguments.listen)
        _check_loopback("--metrics-listen", arguments.metrics_listen or arguments.listen)
        _check_loopback("--http", arguments.http or arguments.listen)
    if arguments.http and access.split_address(arguments.http)[0] == arguments.http:
        raise SpecError(f"--http: give a port too, as in {arguments.http}:7342.")
    tls = access.server_context(*files) if files else None
    token = access.server_token()
    lock = lock_store(arguments.store)
    if isinstance(lock, Holder):
        raise SimscoutError(
            f"{arguments.store}: another server holds this store: {lock}. "
            "Use that server, stop it, or choose another --store."
        )
    allow_open_files(65536)  # one for each worker
    start_logging(arguments.log_format == "json", arguments.log_level)
    limits = arguments.proposers, arguments.proposal_timeout
    settings = Settings(
        arguments.listen, token, *limits, certificate, key, _GRACE_SECONDS, arguments.http, tls
    )
    with contextlib.ExitStack() as stack:
        host = stack.enter_context(contextlib.closing(Host(lock, settings)))
        holder = host.holder
        gc.freeze()  # or each full collection would pause to walk all that the imports made
        lines = [f"Serving {store_label(lock.store)} on {holder.listen}"]
        if host.http_url:
            lines.append(f"The HTTP API is at {host.http_url}")
        if address := arguments.metrics_listen:
            url = stack.enter_context(metrics_page(address, holder.socket, tls))
            lines.append(f"The metrics are at {url}")
        source = access.TOKEN_VARIABLE if access.given_token() else access.token_file()
        with contextlib.suppress(KeyboardInterrupt):
            for line in *lines, f"The token is in {source}":
                log(line) if arguments.log_format == "json" else say(line)
            while not host.loss:
                time.sleep(0.5)  # a signal that another thread receives ends no longer wait
        log(host.loss, logging.ERROR) if host.loss else log("stopping")
    return 0


def _check_loopback(option: str, address: str) -> None:
    if not access.is_loopback(access.split_address(address)[0]):
        raise SpecError(
            f"{option} {address}: beyond loopback, the token and the results would cross "
            "the network unencrypted. Give --tls-cert and --tls-key, or listen on 127.0.0.1 and "
            "use an SSH tunnel, or put a TLS proxy in front and add --allow-plaintext."
        )
