"""The [simulator] table of each bench at each fidelity, merged from the tables that set it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from simscout.problem.errors import SpecError
from simscout.problem.study_file import StudyFile
from simscout.problem.tables import Table, check_distinct

SHARED = "simulator"
_FOR_EVERY_KIND = "timeout", "constants", "files", "keep"
"""The keys that pass to a table which names another `kind`."""
_KEY = re.compile(r"(?<![\w./-])simulator\.(\w+)(\.\w+|\[\d+\])?|^simulator(?=:)")


@dataclass(frozen=True)
class FittedSignal:
    """Where the simulator has the curve of a `[fit.*]` table."""

    against: str
    sweep_unit: str
    """That of the data's sweep, if it is known."""
    decisive: Table
    """The table's keys such as `of` and `file`."""


@dataclass(frozen=True)
class BenchStudy(StudyFile):
    """The study as one adapter sees it: `simulator` is the merged table."""

    bench: str = ""
    fidelity_names: tuple[str, ...] = ("",)
    """The fidelities at which the bench has this table."""
    place: str = SHARED
    """The last table that was merged in, such as `benches.tran`."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """Where the study file sets each key, such as `file` or `outputs.gain`, in lower case."""
    unused: Mapping[str, str] = field(default_factory=dict)
    """The inputs that it does not get, by lower-case name, with the refusal of each."""

    @property
    def shared_outputs(self) -> set[str]:
        """The `outputs` and the fits that may be meant for another bench, in lower case."""
        if len(self.problem.plan.benches) == 1:
            return set()
        found = (re.search(r"\bsimulator\.outputs\.(.*)", key) for key in self.keys.values())
        unplaced = {name.lower() for name in self.own_signals if name in self.signals}
        return {entry[1].lower() for entry in found if entry} | unplaced

    @property
    def own_signals(self) -> dict[str, FittedSignal]:
        """Those that this bench may give, by its own names for them."""
        own = {n.lower(): x for n, x in self.problem.scope.metrics_of(self.bench).items()}
        found = {}
        for name, table in self.signals.items():
            if name.lower() in own:
                keys = dict(table)
                found[own[name.lower()]] = FittedSignal(
                    keys.pop("against"), keys.pop("sweep_unit"), keys
                )
        return found

    def with_real_keys(self, message: str) -> str:
        """An adapter's message, with each `simulator.KEY` as the study file has it."""

        def real_key(key: re.Match[str]) -> str:
            name, entry = (part.lower() for part in key.groups(""))
            otherwise = key[0] if key.start() else self.place + key[0].removeprefix(SHARED)
            if name + entry in self.keys:
                return self.keys[name + entry]
            return self.keys[name] + (key[2] or "") if name in self.keys else otherwise

        return _KEY.sub(real_key, message)


def bench_studies(study: StudyFile) -> list[BenchStudy]:
    """One for each bench, and a further one for each fidelity that changes the bench's table."""
    studies = []
    for bench in study.problem.plan.benches:
        alike: dict[str, list[str]] = {}
        for fidelity in study.problem.plan.fidelities:
            is_changed = any(_fidelity_tables(study, bench, fidelity))
            alike.setdefault(fidelity if is_changed else "", []).append(fidelity)
        for fidelity, names in alike.items():
            tables = {SHARED: study.simulator}
            tables |= {f"benches.{bench}": study.benches.get(bench, {})} if bench else {}
            tables |= _fidelity_tables(study, bench, fidelity)
            merged, keys = _merge(tables)
            own: Table = {"bench": bench, "fidelity_names": tuple(names), "place": list(tables)[-1]}
            own |= {SHARED: merged, "keys": keys}
            studies.append(BenchStudy(**vars(study) | own))
    return studies


def _fidelity_tables(study: StudyFile, bench: str, fidelity: str) -> Iterator[tuple[str, Table]]:
    """What the fidelity sets for all benches, then for this one, each with its key."""
    key, table = f"fidelities.{fidelity}.simulator", study.fidelities.get(fidelity, {})
    if not isinstance(table, Mapping):
        raise SpecError(f'{key}: expected a table such as {{ file = "fine.cir" }}, got {table!r}.')
    benches = {name.lower() for name in study.problem.plan.benches}
    of_benches = [n for n, x in table.items() if n.lower() in benches and isinstance(x, Mapping)]
    if for_all := {name: x for name, x in table.items() if name not in of_benches}:
        yield key, for_all
    yield from ((f"{key}.{n}", table[n]) for n in of_benches if n.lower() == bench.lower())


def _merge(tables: Mapping[str, Table]) -> tuple[Table, dict[str, str]]:
    """Later values replace earlier ones, but tables merge by key; `files` and `keep` add up."""
    merged: Table = {}
    keys: dict[str, str] = {}
    for place, table in tables.items():
        check_distinct(map(str, table), place)
        folded = {str(key).lower(): value for key, value in table.items()}
        if len({str(x["kind"]).lower() for x in (merged, folded) if "kind" in x}) > 1:
            merged = {key: x for key, x in merged.items() if key in _FOR_EVERY_KIND}
            keys = {key: x for key, x in keys.items() if key.startswith(_FOR_EVERY_KIND)}
        for key, value in folded.items():
            earlier = merged.get(key)
            merged[key], keys[key] = value, f"{place}.{key}"
            if isinstance(value, Mapping):
                keys |= {f"{key}.{name}".lower(): f"{place}.{key}.{name}" for name in value}
                if isinstance(earlier, Mapping):
                    names = {str(name).lower() for name in value}
                    kept = {n: x for n, x in earlier.items() if str(n).lower() not in names}
                    merged[key] = kept | dict(value)
            elif key in ("files", "keep") and isinstance(value, list):
                before = earlier if isinstance(earlier, list) else []
                merged[key] = [*before, *value]
                for index in range(len(value)):
                    keys[f"{key}[{len(before) + index}]"] = f"{place}.{key}[{index}]"
    return merged, keys
