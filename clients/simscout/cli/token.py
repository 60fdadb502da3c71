"""simscout token"""

import argparse
import time

from simscout.cli.shared import options
from simscout.cli.shared.terminal import present, say
from simscout.cli.shared.wording import columns
from simscout.client import Client, Role
from simscout.problem.errors import NotFoundError, choices


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    create = actions.add_parser("create", help="make a token, and print it this once")
    create.add_argument("name", metavar="NAME", help="says whose it is, in lists and logs")
    create.add_argument("--role", required=True, choices=list(map(str, Role)))
    listing = actions.add_parser("list", help="list the tokens' names and roles")
    revoke = actions.add_parser("revoke", help="shut a token out, at once")
    revoke.add_argument("name", metavar="NAME")
    for action, function in (create, _create), (listing, _list), (revoke, _revoke):
        options.add_place(action)
        action.set_defaults(action=function)


def run(arguments: argparse.Namespace) -> int:
    with options.reader(arguments) as client:
        arguments.action(client, arguments)
    return 0


def _create(client: Client, arguments: argparse.Namespace) -> None:
    print(client.create_token(arguments.name, arguments.role))
    say("Keep it now, for it cannot be shown again. It goes in SIMSCOUT_TOKEN.")


def _list(client: Client, arguments: argparse.Namespace) -> None:
    rows = [
        (token.name, token.role, time.strftime("%Y-%m-%d %H:%M", time.localtime(token.created_at)))
        for token in client.tokens()
    ]
    present(*columns(rows, indent="") or ["There are no stored tokens."])


def _revoke(client: Client, arguments: argparse.Namespace) -> None:
    if not client.revoke_token(arguments.name):
        names = choices(arguments.name, (token.name for token in client.tokens()), "The store has")
        raise NotFoundError(f'There is no token "{arguments.name}". {names}')
    present(f'Revoked "{arguments.name}".')
