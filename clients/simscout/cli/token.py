"""simscout token"""

import argparse
import datetime
import re
import time

from simscout.cli.shared import options
from simscout.cli.shared.terminal import present, say
from simscout.cli.shared.wording import columns, local_time
from simscout.client import Client, Role, Token
from simscout.problem.errors import NotFoundError, SpecError, choices

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    create = actions.add_parser("create", help="make a token, and print it this once")
    create.add_argument("name", metavar="NAME", help="says whose it is, in lists and logs")
    create.add_argument("--role", required=True, choices=list(map(str, Role)))
    create.add_argument(
        "--user", default="", help="the user for whom it acts; with --role user, NAME by default"
    )
    create.add_argument(
        "--expires",
        type=_expiry,
        metavar="WHEN",
        help="after a time such as 12h or 90d, or at a date such as 2030-06-30",
    )
    listing = actions.add_parser("list", help="list the tokens' names and roles")
    revoke = actions.add_parser("revoke", help="shut a token out, at once")
    revoke.add_argument("name", nargs="?", metavar="NAME")
    revoke.add_argument("--user", help="whose token it is; with no NAME, all of that user's go")
    for action, function in (create, _create), (listing, _list), (revoke, _revoke):
        options.add_place(action)
        action.set_defaults(action=function)


def run(arguments: argparse.Namespace) -> int:
    with options.reader(arguments) as client:
        arguments.action(client, arguments)
    return 0


def _create(client: Client, arguments: argparse.Namespace) -> None:
    print(client.create_token(arguments.name, arguments.role, arguments.user, arguments.expires))
    say("Keep it now, for it cannot be shown again. It goes in SIMSCOUT_TOKEN.")


def _list(client: Client, arguments: argparse.Namespace) -> None:
    rows = [
        (
            token.name,
            token.role,
            local_time(token.created_at),
            f"of {token.user}" if token.user else "",
            _describe_expiry(token.expires_at) if token.expires_at else "",
        )
        for token in client.tokens()
    ]
    present(*columns(rows, indent="") or ["There are no stored tokens."])


def _describe_expiry(moment: float) -> str:
    return f"{'expires' if moment > time.time() else 'expired'} {local_time(moment)}"


def _revoke(client: Client, arguments: argparse.Namespace) -> None:
    if arguments.name is None and not arguments.user:
        raise SpecError("Name a token, or give --user to revoke all of a user's.")
    stored = client.tokens()
    chosen = _chosen(stored, arguments.name, arguments.user)
    for token in sorted(chosen, key=lambda token: token.role is Role.USER):  # it may be in use
        client.revoke_token(token.name, token.user)
        present(f'Revoked "{token.name}".')
    user = chosen[0].user if chosen[0].role is Role.USER else None
    if left := [token.name for token in stored if token.user == user and token not in chosen]:
        say(f"These tokens of {user} still work: {', '.join(left)}. --user {user} revokes all.")


def _chosen(stored: list[Token], name: str | None, user: str | None) -> list[Token]:
    stored = [token for token in stored if user in (None, token.user)]
    found = [token for token in stored if name in (None, token.name)]
    if not found and name is None:
        raise NotFoundError(f'There is no token of the user "{user}".')
    if not found:
        names = choices(name or "", {token.name for token in stored}, "The store has")
        raise NotFoundError(f'There is no token "{name}". {names}')
    if name is None or len(found) == 1:
        return found
    if of_nobody := [token for token in found if not token.user]:
        return of_nobody
    users = ", ".join(token.user for token in found)
    raise SpecError(f'Several users have a token "{name}": {users}. Choose one with --user.')


def _expiry(text: str) -> float:
    if match := re.fullmatch(r"(\d+(?:\.\d+)?)([smhd])", text):
        return time.time() + float(match[1]) * _SECONDS[match[2]]
    try:
        return datetime.datetime.fromisoformat(text).timestamp()
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"expected a time such as 30m, 12h or 90d, or a date such as 2030-06-30, not {text!r}"
        ) from None
