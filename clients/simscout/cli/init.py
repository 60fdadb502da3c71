"""simscout init"""

import argparse
import itertools
import math
import os
import re
import shlex
import tempfile
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from simscout.adapters.draft import Candidate, Draft, first_reason
from simscout.adapters.registry import DRAFTS, draft_study, kind_of_file, open_simulator
from simscout.adapters.simulator import RunFailedError, SimulatorBrokenError
from simscout.cli.shared import options
from simscout.cli.shared.study_text import range_around, study_text
from simscout.cli.shared.terminal import present, say
from simscout.cli.shared.wording import file_stem, last_lines
from simscout.problem.errors import SimscoutError, SpecError
from simscout.problem.goals.scope import flat_name
from simscout.problem.study_file import read_study
from simscout.problem.tables import is_name
from simscout.problem.trial import Value
from simscout.problem.wording import plural

_MAX_VARIED = 30
_HOW_TO_NAME = (
    "Give one a name: `.param r=1k` and {r} in a netlist, `Parameter Ms 8e5` and $Ms inside "
    "[subst {...}] in a MIF, or `width := 5e-8` in a script."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="+",
        metavar="FILE",
        help="a netlist, MIF, mx3 script or FMU, or a UM-Bridge server's URL; several files that "
        "share parameters become benches",
    )
    parser.add_argument("--kind", choices=DRAFTS, help="if the file's ending does not tell")
    parser.add_argument("--model", default="", help="which model of a UM-Bridge server")
    parser.add_argument("--program", metavar="PATH", help="the simulator, if it is not on PATH")
    parser.add_argument(
        "--timeout",
        type=options.seconds,
        default=60,
        metavar="SECONDS",
        help="how long to wait for the run, before drafting without it (%(default)s)",
    )


def run(arguments: argparse.Namespace) -> int:
    if any(re.match(r"(?i)https?://", name) for name in arguments.file):
        return _draft_from_server(arguments)
    paths = list(map(Path, arguments.file))
    tables = {path: _simulator_table(path, paths[0].parent, arguments) for path in paths}
    if len({path.resolve() for path in paths}) < len(paths):
        raise SpecError("FILE: a file stands twice. Name each once.")
    target = paths[0].with_suffix(".toml")
    _refuse_existing(target)
    with _without_key():
        drafts = {
            path: draft_study(table["kind"], path.absolute(), table.get("program"))
            for path, table in tables.items()
        }
        varied, others = _split_varied(_candidates(drafts), paths[0])
        measured, obstacles = {}, []
        for path, table in tables.items():
            draft = drafts[path]
            table |= draft.settings
            table["outputs"] = {name: x for name, x in draft.outputs.items() if is_name(name)}
            known = {candidate.name.lower() for candidate in draft.candidates}
            own = [candidate for candidate in varied if candidate.name.lower() in known]
            settings = table | {"file": path.name, "timeout": arguments.timeout}
            metrics, obstacle = _run_once(path, settings, own)
            if obstacle:
                metrics = dict.fromkeys([*table["outputs"], *draft.likely_metrics])
                obstacles.append(f"{path}: {obstacle}")
            table["outputs"] = {n: x for n, x in table["outputs"].items() if n in metrics}
            measured[path] = metrics
    names = _bench_names(paths)
    counts = Counter(name.lower() for metrics in measured.values() for name in metrics)
    metrics, likely = {}, []
    for path, bench in names.items():
        for name, value in measured[path].items():
            metrics[flat_name(bench if counts[name.lower()] > 1 else "", name)] = value
        for name in drafts[path].likely_metrics:
            likely.append(flat_name(bench if counts[name.lower()] > 1 else "", name))
    benches = {names[path]: table for path, table in tables.items()}
    with target.open("x", encoding="utf-8") as file:
        file.write(study_text(benches, varied, others, metrics, likely))
    if obstacles:
        say(*obstacles, "So the draft is untried.")
    counted = [plural(len(varied), "parameter"), plural(len(metrics), "metric")]
    counted += [f"{len(benches)} benches"] * (len(benches) > 1)
    present(
        f"Wrote {target}: {', '.join(counted)}.",
        f"Say what you want in it, then: simscout run {shlex.quote(str(target))}",
    )
    return 0


def _draft_from_server(arguments: argparse.Namespace) -> int:
    from simscout.adapters.umbridge.simulator import draft_server

    if len(arguments.file) > 1:
        raise SpecError("FILE: a server's address must stand alone. Add other benches by hand.")
    draft = draft_server(arguments.file[0], arguments.model, arguments.timeout)
    target = Path(f"{file_stem(draft.settings['model'])}.toml")
    _refuse_existing(target)
    metrics = dict.fromkeys(draft.likely_metrics)
    with target.open("x", encoding="utf-8") as file:
        file.write(study_text({"": draft.settings}, draft.candidates, [], metrics, []))
    counted = plural(len(draft.candidates), "parameter"), plural(len(metrics), "metric")
    present(
        f"Wrote {target}: {', '.join(counted)}. The server tells no names or ranges.",
        f"Set those, and say what you want, then: simscout run {target}",
    )
    return 0


def _refuse_existing(target: Path) -> None:
    if target.exists():
        raise SpecError(
            f"{target} exists already, and init overwrites nothing. Edit it, or move it."
        )


@contextmanager
def _without_key() -> Iterator[None]:
    """There is no study file yet, so a message should not name a key of one."""
    try:
        yield
    except SpecError as error:
        raise SpecError(str(error).removeprefix("simulator.file: ")) from None


def _simulator_table(path: Path, folder: Path, arguments: argparse.Namespace) -> dict[str, Any]:
    name = str(Path(os.path.relpath(path.parent.resolve(), folder.resolve()), path.name))
    table = {"kind": arguments.kind or kind_of_file(path), "file": name}
    if program := arguments.program:
        table["program"] = str(Path(program).absolute()) if "/" in program else program
    return table


def _bench_names(paths: Sequence[Path]) -> dict[Path, str]:
    """Each file's stem, made a name. A single file is no bench, and gets ""."""
    names: dict[Path, str] = {}
    for path in paths:
        stem = re.sub(r"\W", "_", path.stem)[:80]
        stem = stem if is_name(stem) else f"bench_{stem}"
        tried = (stem + f"_{count}" * (count > 1) for count in itertools.count(1))
        names[path] = next(x for x in tried if x.lower() not in map(str.lower, names.values()))
    return names if len(paths) > 1 else {paths[0]: ""}


def _candidates(drafts: Mapping[Path, Draft]) -> list[Candidate]:
    """Of several files, the design is what they share. The rest belongs to a test bench."""
    if len(drafts) == 1:
        return next(iter(drafts.values())).candidates
    by_name: dict[str, dict[Path, Candidate]] = defaultdict(dict)
    for path, draft in drafts.items():
        for candidate in draft.candidates:
            by_name[candidate.name.lower()][path] = candidate
    for path in drafts:
        if not any(path in found and len(found) > 1 for found in by_name.values()):
            raise SpecError(
                f"{path}: it shares no value with the other files, so they are no benches of one "
                "design. Give the design's values the same names in each, or include one file "
                "that holds them."
            )
    merged = []
    for found in by_name.values():
        (path, first), *_ = found.items()
        exclusions = {each.why_excluded: True for each in found.values() if each.why_excluded}
        exclusions |= {
            f"only in {path.name}": len(found) == 1,
            "the files differ": len({x.value for x in found.values()} - {None}) > 1,
        }
        merged.append(replace(first, why_excluded=first_reason(exclusions)))
    return sorted(merged, key=lambda candidate: len(by_name[candidate.name.lower()]) == 1)


def _split_varied(
    found: Sequence[Candidate], path: Path
) -> tuple[list[Candidate], list[Candidate]]:
    """Those to vary, and the rest."""
    found = [candidate for candidate in found if is_name(candidate.name)]
    if not found:
        raise SpecError(f"{path}: it has no number that can be varied by name. {_HOW_TO_NAME}")
    scaled = [candidate for candidate in found if candidate.value]
    likely = [x for x in scaled if not x.why_excluded] or (scaled or found)[:1]
    needed = [candidate for candidate in found if candidate.value is None]
    first = set(sorted(likely, key=lambda candidate: not candidate.has_priority)[:_MAX_VARIED])
    varied = list(dict.fromkeys([*needed, *(x for x in likely if x in first)]))
    return varied, [candidate for candidate in found if candidate not in varied]


def _run_once(
    path: Path, settings: Mapping[str, Any], varied: Sequence[Candidate]
) -> tuple[dict[str, Value | None], str]:
    """The metrics of the file as it is, or what keeps this machine from getting them."""
    if not varied:
        return {}, "none of its values is varied."
    point = {x.name: int(x.value) if x.is_count else x.value for x in varied if x.value is not None}
    if needed := [candidate.name for candidate in varied if candidate.name not in point]:
        return {}, f"it gives no value for {', '.join(needed)}. Set a range in the study file."
    ranges = {candidate.name: range_around(candidate) for candidate in varied}
    study = read_study({"name": "draft", "parameters": ranges, "simulator": settings})
    try:
        with (
            closing(open_simulator(replace(study, folder=path.absolute().parent))) as simulator,
            tempfile.TemporaryDirectory(prefix="simscout-init-") as folder,
        ):
            measured = simulator.run(dict(point), Path(folder), threading.Event())
    except SimulatorBrokenError as error:
        return {}, str(error)
    except RunFailedError as error:
        if error.reason.startswith("timed out"):
            return {}, f"the run {error.reason}. Allow it longer with --timeout."
        if "may_terminate" in error.reason:
            return {}, error.reason
        failure = f"{path}: the run failed: {error.reason}{last_lines(error.log)}"
        raise SimscoutError(failure) from None
    taken = {name.lower() for name in point}
    metrics: dict[str, Value | None] = {
        name: value
        for name, value in measured.metrics.items()
        if value is not None and is_name(name) and name.lower() not in taken
        if not isinstance(value, tuple)
        if not isinstance(value, float) or math.isfinite(value)
        # From the foot of a band-pass response, a fall of 3 dB means nothing.
        if not name.endswith("_bw") or measured.metrics.get(f"{name[:-2]}passband") is None
    }
    if not metrics:
        cause = measured.reason or "it reports none"
        failure = f"{path}: it ran, but gave no number: {cause}{last_lines(measured.log)}"
        raise SimscoutError(failure)
    return metrics, ""
