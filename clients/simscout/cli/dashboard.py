"""simscout dashboard"""

import argparse
import contextlib
import functools
import hmac

from simscout.cli.shared import options
from simscout.cli.shared.terminal import say
from simscout.client import Client
from simscout.problem.errors import SimscoutError, SpecError
from simscout.wire import access

_PORT = access.DEFAULT_PORT + 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_place(parser)
    parser.add_argument(
        "--listen",
        default=f"127.0.0.1:{_PORT}",
        metavar="ADDRESS",
        help="HOST:PORT; port 0 takes a free one (%(default)s)",
    )
    parser.add_argument(
        "--allow-plaintext",
        action="store_true",
        help="listen beyond loopback, where a tunnel or a TLS proxy protects the traffic",
    )


def run(arguments: argparse.Namespace) -> int:
    from simscout.server.report.dashboard import Dashboard

    host, port = access.split_address(arguments.listen)
    port = _PORT if host == arguments.listen else port
    if not access.is_loopback(host) and not arguments.allow_plaintext:
        raise SpecError(
            f"--listen {arguments.listen}: browsers on other hosts would send the token "
            "unencrypted. Use an SSH tunnel to 127.0.0.1, or a TLS proxy and --allow-plaintext."
        )
    token = access.server_token()
    with options.reader(arguments) as client:
        client.studies()  # a wrong address or token shows here, and not first in the browser
        accepts = functools.partial(_accepts, token, client)
        try:
            server = Dashboard(host, port, accepts, client.studies, functools.cache(client.open))
        except OSError as error:
            raise SimscoutError(
                f"Cannot listen on {host}:{port}: {error.strerror}. Choose another with --listen."
            ) from None
        with server, contextlib.suppress(KeyboardInterrupt):
            source = access.TOKEN_VARIABLE if access.given_token() else access.token_file()
            say(f"The dashboard is on http://{host}:{server.server_port}/")
            say(f"The token is in {source}")
            server.serve_forever()
    return 0


def _accepts(own: str, client: Client, given: str) -> bool:
    """The dashboard's own token, or a stored one of any role."""
    with contextlib.suppress(SimscoutError):
        return hmac.compare_digest(given.encode(), own.encode()) or bool(client.role_of(given))
    return False
