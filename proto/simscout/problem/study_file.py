"""Reading a study file, or a dict of the same shape."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from simscout.problem.errors import AccessError, SimscoutError, SpecError, UnavailableError
from simscout.problem.problem import Problem
from simscout.problem.problem_table import Written, read_corners, read_problem
from simscout.problem.run_plan import WrittenBench
from simscout.problem.tables import Table, check_title, read_inputs, read_table
from simscout.problem.trial import Value

_ADVICE = {
    r"^Cannot (overwrite|declare)|^Duplicate": "That key or table stands twice. Remove one.",
    r"[\u201c\u201d\u201e\u2018\u2019]": 'Use straight quotes: "text".',
    r"[^\S \t\n]|\u200b": "It has a no-break or hidden space, as from a web page. Type it anew.",
    r"\n\s*```": "Remove the code fence.",
    r'\n.*".*\\': "Write a path with / or in single quotes: 'C:\\sims\\amp.cir'.",
    r"= *[+-]?\d+,\d": "Decimals take a point: 1.5.",
    r"[=,\[] *[+-]?(\.\d|\d+\.(?!\d))": "A point needs a digit on each side: 0.5 or 5.0.",
    r"= *(True|False)\b": "Write true and false in lower case.",
    r"\{[^}]*$|, *\}": "A { table } must stand on one line, with no comma at its end.",
    r"": 'Text and numbers with a suffix need quotes: "1k".',
}
"""By a pattern for the parser's message, a line end, and the line that it points at."""


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib  # commands that only name a study never need it

    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SpecError(f"cannot read it: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise SpecError("it is not UTF-8 text. Save it as UTF-8.") from None
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # an endless integer is a plain ValueError
        place = re.search(r"\(at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1 if place else -1]
        evidence = f"{error}\n{line[:500]}"
        advice = next(words for pattern, words in _ADVICE.items() if re.search(pattern, evidence))
        raise SpecError(f"it is not valid TOML: {error}. {advice}") from None


_KEYS_OF_THE_STUDY = "budget max_runs every_run deterministic replicates require minimize maximize"
_KEYS_OF_THE_STUDY += " estimate confidence"

_KINDS_IN_SI = {"ngspice", "oommf", "mumax3"}

StudySource = str | os.PathLike[str] | Mapping[str, Any]


class _WrittenFile(Written):
    name: str | None = None
    data: Any = []
    simulator: dict[str, Any] = {}


class DataFile(msgspec.Struct):
    """A file of earlier results."""

    file: str
    sheet: str | None = None
    columns: dict[str, str] = {}
    """The header of each parameter or metric whose column has another name."""


@dataclass(frozen=True)
class StudyFile:
    name: str
    problem: Problem
    simulator: Table
    """The [simulator] table as written. Adapters check it."""
    folder: Path
    """What the simulator's paths are relative to."""
    source: str
    """How messages refer to the file."""
    data: tuple[DataFile, ...] = ()
    benches: dict[str, Table] = field(default_factory=dict)
    """Each bench's own keys of [simulator]."""
    fidelities: dict[str, Table] = field(default_factory=dict)
    """Each fidelity's `simulator` table."""
    signals: dict[str, Table] = field(default_factory=dict)
    """For each fitted metric, the keys of its table that say where the simulator has it."""


def read_study(source: StudySource) -> StudyFile:
    if isinstance(source, Mapping):
        return _read(source, None, Path.cwd(), "study")
    path = Path(source)
    with naming(str(path)):
        table = read_toml(path)
    return _read(table, path.stem, path.absolute().parent, str(path))


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Put the file's name in front of errors about what it says."""
    try:
        yield
    except SimscoutError as error:
        if isinstance(error, AccessError | UnavailableError):
            raise
        raise type(error)(f"{source}: {error}") from None


def check_study_name(name: str | None) -> str:
    return check_title(name, "name", "the study")


def _read(table: Mapping[str, Any], stem: str | None, folder: Path, source: str) -> StudyFile:
    with naming(source):
        written = read_table(_WrittenFile, table, "")
        benches = _take_keys(written.benches, lambda key: key not in WrittenBench.__struct_fields__)
        _check_bench_keys(benches)
        taken = _take_keys(written.fidelities, lambda key: key == "simulator")
        fidelities: Table = {name: next(iter(own.values()), {}) for name, own in taken.items()}
        kinds = {str(x.get("kind")).lower() for x in (written.simulator, *benches.values())}
        signals = _read_measured_curves(written, folder, kinds - {"none"}) if written.fit else {}
        problem = read_problem({key: getattr(written, key) for key in Written.__struct_fields__})
        if constants := _constants_used(problem, written.simulator, benches, fidelities):
            problem = read_problem(
                problem.table | {"metrics": problem.table["metrics"] | constants}
            )
        name = check_study_name(stem if written.name is None else written.name)
        entries = written.data if isinstance(written.data, list) else [written.data]
        data = tuple(_read_data(entry, folder) for entry in entries)
    return StudyFile(
        name, problem, written.simulator, folder, source, data, benches, fidelities, signals
    )


def _read_measured_curves(written: Written, folder: Path, kinds: set[str]) -> dict[str, Table]:
    """Put the data in place of each `[fit.*]` table, and return what only workers read."""
    # The readers of tables build on this package, and only a study with fits needs them.
    from simscout.tabular.measured_curves import MeasuredCurves

    corners, _ = read_corners(msgspec.structs.replace(written))
    is_in_si = bool(kinds) and kinds <= _KINDS_IN_SI
    curves = MeasuredCurves(folder, corners, written.benches, dict(written.units), is_in_si)
    curves.read(written.fit)
    written.fit, written.units = curves.fits, curves.units
    return curves.signals


def _check_bench_keys(benches: dict[str, Table]) -> None:
    """Catch slips that the simulator, which gets these keys, could not explain."""
    spellings = {"onlyif": "only_if", "if": "only_if", "costs": "cost"}
    for bench, keys in benches.items():
        for key in map(str, keys):
            if meant := spellings.get(re.sub(r"[^a-z]", "", key.lower())):
                raise SpecError(f'benches.{bench}.{key}: unknown key. Did you mean "{meant}"?')
            if key.lower() in _KEYS_OF_THE_STUDY.split():
                raise SpecError(
                    f"benches.{bench}.{key}: TOML reads this line as part of [benches.{bench}]. "
                    "Move it above the first [table]."
                )


def _take_keys(tables: dict[str, Any], is_taken: Callable[[str], bool]) -> dict[str, Table]:
    """Remove from each table the keys that only workers read, and return those."""
    taken: dict[str, Table] = {}
    for name, table in tables.items():
        if isinstance(table, Mapping):
            taken[name] = {key: x for key, x in table.items() if is_taken(str(key).lower())}
            tables[name] = {key: x for key, x in table.items() if key not in taken[name]}
    return taken


def _read_data(entry: object, folder: Path) -> DataFile:
    table = {"file": os.fspath(entry)} if isinstance(entry, str | os.PathLike) else entry
    data = read_table(DataFile, table, "data")
    return DataFile(str(folder / Path(data.file).expanduser()), data.sheet, data.columns)


def _constants_used(
    problem: Problem, simulator: Table, benches: Table, fidelities: Table
) -> dict[str, str]:
    """The server never sees [simulator], so a constant that is used becomes a derived metric.

    One whose value depends on the bench or the fidelity is left for the runs to report.
    """
    tables = {"simulator": simulator} | {f"benches.{name}": x for name, x in benches.items()}
    for name, table in fidelities.items():
        key = f"fidelities.{name}.simulator"
        tables[key] = table = table if isinstance(table, Mapping) else {}
        of_benches = (n for n in table if str(n).lower() in map(str.lower, benches))
        tables |= {f"{key}.{n}": table[n] for n in of_benches if isinstance(table[n], Mapping)}
    used = {name.lower() for name in problem.scope.run_metrics}
    varied = [*problem.corners.values(), *(x.inputs for x in problem.plan.fidelities.values())]
    used -= {name.lower() for inputs in varied for name in inputs}
    found: dict[str, tuple[str, Value]] = {}
    for key, table in tables.items():
        given = {str(name).lower(): value for name, value in table.items()}.get("constants", {})
        for name, value in read_inputs(given, f"{key}.constants").items():
            if found.setdefault(name.lower(), (name, value))[1] != value:
                used.discard(name.lower())
    return {name: repr(value) for folded, (name, value) in found.items() if folded in used}
