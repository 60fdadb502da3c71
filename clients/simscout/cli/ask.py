"""simscout ask"""

import argparse
import json
from typing import Any

import psutil

from simscout.cli.shared import options, scripting
from simscout.cli.shared.terminal import say
from simscout.cli.shared.wording import revision
from simscout.client import Client, LeasedRun, Study, StudyPausedError, detached
from simscout.client.data_files import import_data
from simscout.client.leased import Leased
from simscout.problem.errors import NotFoundError, SpecError, UnavailableError
from simscout.problem.flattening import with_elements
from simscout.problem.problem import differences
from simscout.problem.study_file import StudyFile, read_study

_TRIAL_KEYS = "corners", "benches", "replicates"
_RUN_KEYS = "corner", "bench", "replicate"
_SHARED_KEYS = "fidelity", "seed", "inputs"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scripting.add_arguments(parser)
    parser.add_argument(
        "--runs",
        action="store_true",
        help="lease single runs in place of whole trials, so that the method can leave some out",
    )
    parser.add_argument(
        "--count",
        type=_count,
        metavar="N",
        help="print an array of up to N trials or runs; 0 only creates or revises the study",
    )
    parser.add_argument(
        "--lease",
        type=options.seconds,
        default=3600,
        metavar="SECONDS",
        help="after which an untold trial or run goes to another worker (%(default)s)",
    )
    parser.add_argument(
        "--owner",
        type=_process,
        default=0,
        metavar="PID",
        help="on the server's host, end the lease as soon as this process ends",
    )
    parser.add_argument(
        "--fingerprint",
        type=scripting.pair,
        action="append",
        default=[],
        metavar="NAME=TEXT",
        help="name the simulator, as in solver=2.1, so that results of different ones never mix",
    )
    parser.add_argument(
        "--revise",
        action="store_true",
        help="make the file the study's new revision, and let a paused study carry on",
    )


def run(arguments: argparse.Namespace) -> int:
    file = read_study(arguments.study) if scripting.names_a_file(arguments) else None
    if arguments.revise and not file:
        raise SpecError("--revise: give the study's .toml file in place of its name.")
    try:
        with scripting.patient_client(arguments, may_create=bool(file)) as client:
            study = _join(client, file, arguments) if file else client.open(arguments.study)
            say(*revision(study.name, study.changes))
            if file and file.data and (arguments.revise or _has_only_imports(study)):
                say(*import_data(file, study))
            return _hand_out(study, arguments)
    except (TimeoutError, UnavailableError) as error:
        say(str(error))
        return scripting.TIMED_OUT
    except StudyPausedError as error:
        say(f"{error}\nMend it, and then ask once with --revise.")
        return 1


def _join(client: Client, file: StudyFile, arguments: argparse.Namespace) -> Study:
    """Joining lets a paused study carry on, so a loop that joined each time would never stop."""
    fingerprint = dict(arguments.fingerprint)
    try:
        study = client.open(file.name)
    except NotFoundError:
        return client.study(file, fingerprint=fingerprint)
    stored, written = study.problem.table, file.problem.table
    seed = stored["seed"] if written["seed"] is None else written["seed"]
    is_edited = differences(stored, written | {"seed": seed})
    if arguments.revise or is_edited or fingerprint not in ({}, study.progress().fingerprint):
        return client.study(file, revise=arguments.revise, fingerprint=fingerprint)
    return study


def _has_only_imports(study: Study) -> bool:
    """Until then, an import may have been cut short."""
    progress = study.progress()
    return sum(progress.counts.values()) == progress.imported


def _hand_out(study: Study, arguments: argparse.Namespace) -> int:
    if arguments.count == 0:
        print("[]")
        return 0
    fingerprint = dict(arguments.fingerprint)
    terms = detached.Terms(
        arguments.count or 1, arguments.lease, arguments.owner, fingerprint, arguments.runs
    )
    leased = detached.ask(study, terms, arguments.timeout)
    progress = study.progress()
    if not leased:
        say(f"{study.name} is finished: {progress.reason}.")
        return scripting.NOT_WANTED
    if progress.fingerprint and not fingerprint:
        say(
            f"{study.name}: its results come from a simulator that this one cannot be checked "
            "against. If yours is another one, give the study another name."
        )
    printed = [{"study": study.name} | _as_json(one) for one in leased]
    try:
        print(json.dumps(printed if arguments.count else printed[0]), flush=True)
    except BaseException:
        detached.release(study, leased)
        raise
    return 0


def _as_json(leased: Leased) -> dict[str, Any]:
    """`Told` must know each of these keys."""
    if isinstance(leased, LeasedRun):
        ids, own = {"run": leased.id, "trial": leased.trial}, _RUN_KEYS
    else:
        ids, own = {"trial": leased.id}, _TRIAL_KEYS
    told = {key: getattr(leased, key) for key in ("lease", "parameters", *own, *_SHARED_KEYS)}
    return ids | told | {key: with_elements(told[key]) for key in ("parameters", "inputs")}


def _count(text: str) -> int:
    return 0 if text == "0" else options.count(text)


def _process(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**31 and psutil.pid_exists(int(text))):
        raise argparse.ArgumentTypeError(f"{text!r} is the id of no process. In a shell, give $$.")
    return int(text)
