"""Finding the files that a simulator may read, from what its settings and scripts name."""

import glob
import itertools
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import IntEnum
from pathlib import Path

from simscout.adapters.adapter import has_folder
from simscout.adapters.bench_tables import bench_studies
from simscout.adapters.command.steps import SCRIPTS
from simscout.adapters.run_folders import has_note
from simscout.problem.study_file import StudyFile
from simscout.problem.tables import Table

_MAX_NAMED = 500
_MAX_PREFIX_MATCHES = 100
_MAX_NEARBY = 200
_MAX_NEARBY_FOLDERS = 50
_MAX_NEARBY_BYTES = 16 << 20
_MIN_SOLVER_BYTES = 1 << 20
"""Smaller programs of the system are taken for tools such as awk, and are not watched."""
_MAX_SCANNED_BYTES = 256 << 10
_MAX_SCANNED_FILES = 50
_CODE = SCRIPTS | {".awk", ".bash", ".csh", ".ksh", ".sed", ".gp", ".inc"}
_INSTALLED = "/bin/ /sbin/ /lib/ /lib64/ /usr/bin/ /usr/sbin/ /usr/lib/ /usr/lib64/ /usr/share/"
_INSTALLED += " /etc/ /proc/ /sys/ /dev/ /run/ /System/"
_NO_INPUT = re.compile(r"\.(log|md|rst|png|jpe?g|svg|pdf|html?|pyc|lock|db(\W\w+)?)$|^nohup\.out$")
_SKIPPED_NAME = re.compile(
    r"\.toml$|-best(-\d+)?\.\w+$|^\.|^simscout-runs$|^__pycache__$|^node_modules$|^v?env$"
)
_LICENCE = re.compile(r"licen[cs]e|\.lic$", re.IGNORECASE)
_PATH = re.compile(r"[\w.~/+@%-]+")
_PREFIX = re.compile(r"""(?<![\w./+-])([\w./+-]*/[\w.+-]*)(?=[$*{%]|["'] *[+/,] *[A-Za-z_])""")
_QUOTED = re.compile(r""""([^"\n]* [^"\n]*)"|'([^'\n]* [^'\n]*)'|\{([^{}\n]* [^{}\n]*)\}""")
_REDIRECTION = re.compile(r"""(?:(?<![-=<])>>?|\btee(?: -a)?)[ \t]*("[^"\n]*"|[^\s;)"]+)""")
_OUTSIDE_RUN = re.compile(r"/|~/|\$(?!\{?PWD)[^/]*/")
_COMMENT = re.compile(r"^[ \t]*(#(?!!|include)|\*|//).*", re.MULTILINE)


class Evidence(IntEnum):
    """How sure it is that a file decides the results."""

    NEARBY = 0
    """It is an installed solver, or lies in the study's folder, where any name may reach it."""
    LIKELY = 1
    """It is named, but may change without changing results, as a rebuilt solver does."""
    CERTAIN = 2


def discover(study: StudyFile, fingerprinted: Iterable[Path]) -> dict[Path, Evidence]:
    """Find likely input files. The `fingerprinted` ones are searched for names, not returned."""
    known = set(map(_absolute, fingerprinted))
    tables = [each.simulator for each in bench_studies(study)]
    solvers = [table for table in tables if table["kind"].lower() not in ("command", "python")]
    runs_programs = len(solvers) < len(tables)
    found = dict.fromkeys(_nearby(study.folder) if runs_programs else (), Evidence.NEARBY)
    problem = study.problem
    settings = [table.get(key) for table in tables for key in ("command", "steps", "constants")]
    inputs = [problem.corners, problem.table.get("fidelities"), problem.table["parameters"]]
    words = list(dict.fromkeys(_texts([settings, inputs])))
    pending = [(path, Evidence.CERTAIN) for path in sorted(known)]
    named = _named_in("\n".join(words), [], runs_programs, words)
    written: set[str] = set()
    scanned: set[Path] = set()
    while named or pending:
        for path, evidence in named.items():
            if evidence > found.get(path, -1) and len(found) < _MAX_NAMED + _MAX_NEARBY:
                found[path] = evidence
                pending += [(path, evidence)] * is_code(path)
        named = {}
        if pending and len(scanned) < _MAX_SCANNED_FILES:
            path, evidence = pending.pop(0)
            text = "" if path in scanned else _COMMENT.sub("", script_text(path))
            scanned.add(path)
            # Other input files are read in the run's own folder, so only absolute names count.
            folders = [path.parent, study.folder] if is_code(path) else []
            written.update(_redirected_to(text) if folders else ())
            names = _named_in(text, folders, runs_programs and bool(folders))
            named = {name: min(evidence, own) for name, own in names.items()}
        else:
            pending = []
    for solver in filter(None, (shutil.which(_program(x, study.folder)) for x in solvers)):
        found.setdefault(_absolute(solver), Evidence.NEARBY)
    written.update(_redirected_to("\n".join(words)))
    ours = {*known, _absolute(study.source), *(_absolute(data.file) for data in study.data)}
    # A redirection to a bare name writes in the run's folder, so that name may still be an input.
    outputs = {target.rpartition("/")[2] for target in written if _OUTSIDE_RUN.match(target)}
    return {path: x for path, x in found.items() if path not in ours and path.name not in outputs}


def command_text(study: StudyFile) -> str:
    tables = [each.simulator for each in bench_studies(study)]
    return "\n".join(_texts([table.get(key) for table in tables for key in ("command", "steps")]))


def is_users_file(path: str) -> bool:
    """False for installed software, and for files that are no simulator's input."""
    installed = *_INSTALLED.split(), f"{sys.prefix}/", f"{sys.base_prefix}/lib/"
    if sys.platform == "win32":
        installed += (f"{os.environ.get('SYSTEMROOT')}/",)
    folded = os.path.normcase(path)
    return (
        not folded.startswith(
            tuple(os.path.normcase(x) for x in installed if x not in ("/usr/", "/usr/local/"))
        )
        and os.path.normcase("/site-packages/") not in folded
        and not _NO_INPUT.search(os.path.basename(path))  # noqa: PTH119
        and path.isprintable()
        and len(path) < 500
        and os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises for a very long name)
        and os.access(path, os.R_OK)
    )


def is_code(path: Path) -> bool:
    return path.suffix.lower() in _CODE or _head(path).startswith(b"#!")


def is_compiled(path: Path) -> bool:
    return os.access(path, os.X_OK) and b"\0" in _head(path)


def evidence_for(path: Path) -> Evidence:
    """The evidence for a file that is named or opened. It is weaker for binaries and licences."""
    return Evidence.LIKELY if is_compiled(path) or _LICENCE.search(path.name) else Evidence.CERTAIN


def _named_in(
    text: str, folders: list[Path], runs_programs: bool, words: Iterable[str] = ()
) -> dict[Path, Evidence]:
    """The files that `text` names. A relative name, or the x of `$here/x`, is in `folders`."""
    quoted = (name for match in _QUOTED.findall(text) for name in match if name)
    # A bare name means the run's own folder, unless the script leaves that or joins paths.
    changes_folder = bool(re.search(r"__file__|__DIR__|\bcd\s|\bpushd\s", text))
    found = {}
    for name in dict.fromkeys(itertools.chain(_PATH.findall(text), quoted, words)):
        name = re.sub(r"^(-[\w-]+=|\$(\w+|\{\w+\}|\(.*\))(?=/))", "", name)
        name = os.path.expanduser(name)  # noqa: PTH111 (Path's raises for an unknown user)
        tails = {name.lstrip("/"), name.partition("/")[2]} - {""}
        is_absolute = os.path.isabs(name)  # noqa: PTH117
        for path in [name] * is_absolute + [f"{f}/{x}" for f in folders for x in tails]:
            if "\0" not in path and is_users_file(os.path.normpath(path)):
                is_sure = has_folder(name) or changes_folder or is_code(Path(path))
                found[_absolute(path)] = evidence_for(Path(path)) if is_sure else Evidence.LIKELY
        is_command = runs_programs and re.fullmatch(r"[A-Za-z][\w.+-]*", name)
        if is_command and (program := shutil.which(name)):
            if is_users_file(program):
                found.setdefault(_absolute(program), Evidence.LIKELY)
            elif Path(program).stat().st_size > _MIN_SOLVER_BYTES and not name.endswith("sh"):
                found.setdefault(_absolute(program), Evidence.NEARBY)
    # Names with a computed part, such as `$here/tables/$name.dat`, are matched by their prefix.
    for prefix in dict.fromkeys(_PREFIX.findall(text)):
        tails = {prefix.lstrip("/"), prefix.partition("/")[2]} - {""}
        starts = [prefix] * (prefix.count("/") > 2 and prefix.startswith("/"))
        starts += [f"{folder}/{tail}" for folder in folders for tail in tails]
        for start in starts:
            paths = itertools.islice(glob.iglob(f"{glob.escape(start)}*"), _MAX_PREFIX_MATCHES)  # noqa: PTH207
            found |= {_absolute(x): evidence_for(Path(x)) for x in paths if is_users_file(x)}
    return found


def _redirected_to(script: str) -> Iterator[str]:
    targets = _REDIRECTION.findall(re.sub(r"\$\([^()\n]*\)", "", script))
    return (target.strip('"') for target in targets)


def _nearby(folder: Path) -> Iterator[Path]:
    """The smaller files under the folder, the nearest first."""
    folders, found = [folder], 0
    for place in folders:
        with suppress(OSError), os.scandir(place) as entries:
            for entry in sorted(itertools.islice(entries, 1000), key=lambda x: x.name):
                path = _absolute(entry.path)
                if _SKIPPED_NAME.search(entry.name) or _is_our_output(path) or has_note(path):
                    continue
                if entry.is_dir() and len(folders) < _MAX_NEARBY_FOLDERS:
                    folders.append(path)
                elif is_users_file(str(path)) and entry.stat().st_size <= _MAX_NEARBY_BYTES:
                    if found == _MAX_NEARBY:
                        return
                    if not _head(path).startswith(b"trial,"):  # an export
                        found += 1
                        yield path


def _is_our_output(path: Path) -> bool:
    """Whether our own stdout or stderr goes to this file, as with `simscout run > out.txt`."""
    with suppress(OSError):
        return any(os.path.samestat(path.stat(), os.fstat(stream)) for stream in (1, 2))
    return False


def _program(table: Table, folder: Path) -> str | Path:
    """That of a kind with a solver of its own, such as ngspice."""
    name = str(table.get("program") or table["kind"].lower())
    return folder / Path(name).expanduser() if "/" in name else name


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(inner)


def _head(path: Path, size: int = 512) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError:
        return b""


def script_text(path: Path) -> str:
    content = _head(path, _MAX_SCANNED_BYTES)
    return "" if b"\0" in content else content.decode(errors="replace")


def _absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (it keeps links, which users may redirect)
