"""simscout share, log and user"""

import argparse
import json
import re
from dataclasses import asdict

from simscout.cli.shared import options
from simscout.cli.shared.terminal import present
from simscout.cli.shared.wording import columns, local_time
from simscout.client import LogEntry, Role, User
from simscout.problem.errors import SpecError
from simscout.problem.run_files import file_size


def _add_subject(parser: argparse.ArgumentParser, is_optional: bool) -> None:
    parser.add_argument(
        "name", nargs="?" if is_optional else None, metavar="NAME", help="the study or its file"
    )
    parser.add_argument("--cases", action="store_true", help="NAME is a case base")
    options.add_place(parser)
    options.add_json(parser)


def _name(arguments: argparse.Namespace) -> str:
    name: str = arguments.name or ""
    return name if arguments.cases else options.study_name(name)


def _share_arguments(parser: argparse.ArgumentParser) -> None:
    _add_subject(parser, is_optional=False)
    parser.add_argument("user", nargs="?", metavar="USER", help="with none, the shares are listed")
    change = parser.add_mutually_exclusive_group()
    roles = [str(role) for role in Role if role is not Role.ADMIN]
    change.add_argument("--role", choices=roles, help="(read-only)")
    change.add_argument("--remove", action="store_true", help="take the user's role away")


def _share(arguments: argparse.Namespace) -> int:
    name, is_base = _name(arguments), arguments.cases
    if arguments.user is None and (arguments.role or arguments.remove):
        raise SpecError(f"Name a user, as in `simscout share {name} bob --role worker`.")
    with options.reader(arguments) as client:
        if arguments.user is not None:
            role = None if arguments.remove else arguments.role or Role.READ_ONLY
            client.share(name, arguments.user, role, is_base=is_base)
        roles = client.shares(name, is_base=is_base)
    if arguments.json:
        print(json.dumps({"name": name, "shares": roles}))
    else:
        present(f'"{name}" is shared with{":" if roles else " nobody."}', *columns(roles.items()))
    return 0


def _log(arguments: argparse.Namespace) -> int:
    if arguments.cases and not arguments.name:
        raise SpecError("--cases: name the case base.")
    with options.reader(arguments) as client:
        entries = client.log(_name(arguments), is_base=arguments.cases)
    if arguments.json:
        print(json.dumps({"log": list(map(asdict, entries))}))
    else:
        rows = [_log_row(entry, names_subject=not arguments.name) for entry in entries]
        present(*columns(rows, indent="") or ["The log has no entries."])
    return 0


def _log_row(entry: LogEntry, names_subject: bool) -> list[str]:
    is_named = entry.user in ("", entry.token)
    by = entry.token if is_named else f"{entry.user}/{entry.token}"
    subject = [f"{entry.subject} {entry.name}"] * names_subject
    when = local_time(entry.time, with_seconds=True)
    return [when, by, entry.action, *subject, " ".join(entry.detail.split())]


def _user_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    listing = actions.add_parser("list", help="show what users have, and their limits")
    listing.set_defaults(user=None)
    limit = actions.add_parser("limit", help='set the limits of a user; "none" lifts one')
    limit.add_argument("user", metavar="USER")
    limit.add_argument("--studies", type=_count, metavar="N")
    limit.add_argument("--storage", type=_size, metavar="SIZE", help="as in 500MiB or 20GB")
    limit.add_argument(
        "--proposer-seconds", type=_seconds, metavar="SECONDS", help="in an hour, on each server"
    )
    for action in listing, limit:
        options.add_place(action)
        options.add_json(action)


def _user(arguments: argparse.Namespace) -> int:
    with options.reader(arguments) as client:
        if arguments.user is None:
            users = client.users()
        else:
            limits = arguments.studies, arguments.storage, arguments.proposer_seconds
            users = [client.limit_user(arguments.user, *limits)]
    if arguments.json:
        print(json.dumps({"users": list(map(asdict, users))}))
    else:
        header = "user", "studies", "stored", "proposer seconds an hour"
        lines = columns([header, *map(_user_row, users)], indent="")
        present(*lines if users else ["There are no users."])
    return 0


def _user_row(user: User) -> list[str]:
    return [
        user.name,
        f"{user.studies:,}" + f" of {user.max_studies:,}" * bool(user.max_studies),
        file_size(user.stored_bytes) + f" of {file_size(user.max_bytes)}" * bool(user.max_bytes),
        f"{user.proposer_seconds:.0f}"
        + f" of {user.max_proposer_seconds:g}" * bool(user.max_proposer_seconds),
    ]


def _count(text: str) -> int:
    return 0 if text.lower() == "none" else min(options.count(text), 10**9)


def _seconds(text: str) -> float:
    return 0 if text.lower() == "none" else options.seconds(text)


def _size(text: str) -> int:
    if text.lower() == "none":
        return 0
    if match := re.fullmatch(r"(\d{1,18}(?:\.\d+)?) ?(?:([KMGT])(I?))?B?", text.upper()):
        power = " KMGT".index(match[2] or " ")
        if 1 <= (size := float(match[1]) * (1024 if match[3] else 1000) ** power) < 2**62:
            return int(size)
    raise argparse.ArgumentTypeError(f'expected a size such as 20GiB, or "none", not {text!r}')


COMMANDS = {
    "share": (_share_arguments, _share),
    "log": (lambda parser: _add_subject(parser, is_optional=True), _log),
    "user": (_user_arguments, _user),
}
