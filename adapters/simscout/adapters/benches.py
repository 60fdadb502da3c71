"""A study's `Simulator`: an adapter for each bench at each fidelity."""

import itertools
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from simscout.adapters.adapter import Adapter
from simscout.adapters.bench_tables import SHARED, BenchStudy, bench_studies
from simscout.adapters.ignored_inputs import refuse_fixed_inputs
from simscout.adapters.input_files import write_source
from simscout.adapters.inputs import UnusedInputError
from simscout.adapters.simulator import ONLY_RUN, Measurement, SimulatorBrokenError
from simscout.problem.errors import SpecError
from simscout.problem.study_file import StudyFile
from simscout.problem.trial import Point, RunKey


class Benches:
    def __init__(self, study: StudyFile, open_adapter: Callable[[BenchStudy], Adapter]) -> None:
        self._plan = study.problem.plan
        self._feeding = study.problem.relations.feeding
        studies = bench_studies(study)
        is_alone = len(studies) == 1 and not self._feeding
        with ExitStack() as stack:
            self._adapters: list[Adapter] = []
            for each in studies:
                self._adapters.append(_open(each, open_adapter, is_alone))
                stack.callback(self._adapters[-1].close)
            self._by_key = {
                (adapter.study.bench, fidelity): adapter
                for adapter in self._adapters
                for fidelity in adapter.study.fidelity_names
            }
            self._final = {b: self._by_key[b, self._plan.last_fidelity] for b in self._plan.benches}
            self._refuse_unused_inputs()
            refuse_fixed_inputs(study.problem, list(self._final.values()))
            stack.pop_all()
        self._shared_outputs = {x.study.bench: x.study.shared_outputs for x in self._adapters}
        self._reported: dict[tuple[str, str], frozenset[str]] = defaultdict(frozenset)

    @property
    def fingerprint(self) -> Mapping[str, str]:
        """A fidelity is named only if the bench's differ, so its `keep` or `timeout` may change."""
        digests = {}
        for bench, final in self._final.items():
            own = {name: self._by_key[bench, name].fingerprint for name in self._plan.fidelities}
            if all(parts == own[self._plan.last_fidelity] for parts in own.values()):
                own = {"": final.fingerprint}
            for fidelity, parts in own.items():
                owner = RunKey(bench, "", fidelity)
                for part, digest in parts.items():
                    digests[f"{part} of {owner}" if any(owner) else part] = digest
        return digests

    @property
    def defaults(self) -> Point:
        """Where the benches' files disagree, the first one's value holds."""
        return {n: x for each in reversed(self._final.values()) for n, x in each.defaults.items()}

    @property
    def input_files(self) -> Sequence[Path]:
        return list(dict.fromkeys(path for each in self._adapters for path in each.files.paths))

    @property
    def unused_inputs(self) -> dict[str, list[str]]:
        """For each bench at the last fidelity, the inputs that only other benches get."""
        return {
            bench: [name for name in adapter.study.unused if name not in self._feeding]
            for bench, adapter in self._final.items()
        }

    @property
    def unchecked_inputs(self) -> dict[str, bool]:
        """As in `Adapter`, for those that no bench at the last fidelity is known to read."""
        benches = self._final.values()
        return {
            name: any(each.unchecked_inputs.get(name) for each in benches)
            for name in dict.fromkeys(name for each in benches for name in each.unchecked_inputs)
            if name not in self._feeding
            if all(name in each.unchecked_inputs or name in each.study.unused for each in benches)
        }

    def files_to_keep(self, key: RunKey) -> Sequence[str]:
        return self._by_key[key.bench, key.fidelity].files_to_keep

    def take_opened_files(self) -> Sequence[str]:
        return [path for adapter in self._adapters for path in adapter.take_opened_files()]

    def run(
        self,
        inputs: Point,
        folder: Path,
        stop: threading.Event,
        key: RunKey = ONLY_RUN,
        seed: int = 0,
    ) -> Measurement:
        place = key.bench, key.fidelity
        measured = self._by_key[place].run(inputs, folder, stop, seed)
        if len(self._by_key) == 1:
            return measured
        self._reported[place] |= {n.lower() for n, x in measured.metrics.items() if x is not None}
        named = set(map(str.lower, measured.metrics)) - self._shared_outputs[key.bench]
        return replace(measured, expected=self._reported[place] | named)

    def write_design(self, parameters: Point, stem: Path, bench: str = "") -> Path | None:
        adapter, folder = self._final[bench], stem.absolute().parent
        text = adapter.sized(parameters, folder)
        if text is None:
            return None
        endings = itertools.chain([""], (f"-{copy}" for copy in itertools.count(2)))
        paths = (stem.with_name(f"{stem.name}{end}{adapter.design_suffix}") for end in endings)
        path = next(x for x in paths if not any(each.files.includes(x) for each in self._adapters))
        write_source(path, text)
        adapter.files.copy_into(folder)
        return path

    def close(self) -> None:
        for adapter in self._adapters:
            adapter.close()

    def _refuse_unused_inputs(self) -> None:
        """A parameter or a corner's input has to reach a formula, or a bench's last fidelity."""
        for adapter in self._adapters:
            for name in (x for x in adapter.study.unused if x not in self._feeding):
                takers = self._takers(name, adapter.study)
                if all(name in taker.study.unused for taker in takers):
                    refusals = [taker.study.unused[name] for taker in takers]
                    raise SpecError(max(refusals, key=lambda text: "Did you mean" in text))

    def _takers(self, name: str, study: BenchStudy) -> list[Adapter]:
        """The adapters of which one has to use an input that `study` has."""
        if key := study.keys.get(constant := f"constants.{name}"):
            is_own = key.startswith("benches.")
            others = (x for x in self._adapters if x.study.bench == study.bench or not is_own)
            return [each for each in others if constant in each.study.keys]
        fidelities = [
            n for n, x in self._plan.fidelities.items() if name in map(str.lower, x.inputs)
        ]
        places = itertools.product(self._plan.benches, fidelities or [self._plan.last_fidelity])
        return [self._by_key[place] for place in places]


def _open(
    study: BenchStudy, open_adapter: Callable[[BenchStudy], Adapter], is_alone: bool
) -> Adapter:
    """Open it without the inputs that it has no use for, unless no other adapter could use them."""
    try:
        return open_adapter(study)
    except (SpecError, SimulatorBrokenError) as error:
        if isinstance(error, UnusedInputError) and not is_alone:
            unused = {name: study.with_real_keys(x) for name, x in error.refusals.items()}
            return _open(replace(study, unused={**study.unused, **unused}), open_adapter, is_alone)
        message = study.with_real_keys(str(error))
        if study.place != SHARED and not message.startswith(study.place):
            message = f"{study.place}: {message}"
        raise (SpecError if isinstance(error, SpecError) else type(error))(message) from None
