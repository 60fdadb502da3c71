"""Keeping results from mixing when a file that the simulator depends on changes.

The server keeps a digest of each such file. A file is *settled* once a whole run has left it
unchanged, which shows that runs do not write it. A change is then judged as follows:

- An edit of a settled file that is certainly read is refused, like an edit of a fingerprinted file.
  While the study runs, this needs the file to be code, or to have been opened for reading.
- Any other change, and any append to a data file, is *rechecked*: stored runs are made again, each
  with its own seed, and must give the same metrics.
- A file that changes in run after run, or grows while the study runs, is marked as an output.
"""

import hashlib
import logging
import math
import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from simscout.adapters.bench_tables import bench_studies
from simscout.adapters.dependencies.discovery import (
    Evidence,
    discover,
    evidence_for,
    is_code,
    is_compiled,
    is_users_file,
)
from simscout.adapters.dependencies.shared_files import SharedFiles
from simscout.adapters.input_files import CLOCK_TICK_NS, Stamp, stamp
from simscout.adapters.simulator import RunStoppedError, Simulator, SimulatorBrokenError
from simscout.adapters.single_run import RunSpec
from simscout.client import Study
from simscout.problem.assessment import agree
from simscout.problem.errors import NEW_NAME, ConflictError
from simscout.problem.study_file import StudyFile
from simscout.problem.trial import (
    IMPORTED,
    MAX_DEPENDENCIES,
    Ending,
    Metrics,
    Outcome,
    Run,
    RunKey,
    Trial,
    TrialState,
)
from simscout.problem.units import UnitError, in_study_units

logger = logging.getLogger("simscout")

Rerun = Callable[[RunSpec], Outcome]

_OUTPUT, _ABSENT, _UNCERTAIN = "output", "absent", "?"
"""Stored in place of a digest (the first two), or as its prefix if a change is only rechecked."""
_MAX_DIGESTED_BYTES = 1 << 26
_TOLERANCE = 1e-6
_ADVICE = (
    f"Undo the edit, or {NEW_NAME}. If the edit cannot change a result, say so with "
    "`simscout run --keep-results`."
)


@dataclass
class _File:
    path: Path
    evidence: Evidence
    stamp: Stamp | None
    digest: str
    is_settled: bool = False
    is_read_only: bool = False
    """Runs are known not to write it, since it is code or was seen to be opened for reading."""
    has_changed: bool = False
    """It has changed since the stored results were made or last rechecked."""
    has_only_grown: bool = False

    @property
    def is_certain_input(self) -> bool:
        return self.is_settled and self.evidence is Evidence.CERTAIN and self.digest != _ABSENT

    @property
    def is_named_program(self) -> bool:
        return bool(self.evidence) and (is_code(self.path) or is_compiled(self.path))

    @property
    def entry(self) -> str:
        return self.digest if self.is_certain_input else _UNCERTAIN + self.digest


@dataclass(frozen=True)
class RunStart:
    time_ns: int
    stamps: dict[str, Stamp | None]


class DependencyWatch:
    """Thread-safe. The constructor raises if an input was edited since the stored results."""

    def __init__(
        self, file: StudyFile, simulator: Simulator, study: Study, keep_results: bool
    ) -> None:
        self._folder = Path(os.path.abspath(file.folder))  # noqa: PTH100
        self._simulator = simulator
        self._study = study
        self._lock = threading.Lock()
        self._ignored = {self._label(path) for path in simulator.input_files}
        self._files: dict[str, _File] = {}
        self._replaced: dict[str, str] = {}
        self._needs_recheck = False
        self._has_run = False
        self._recheck_error = ""
        self._stored = study.merge_dependencies({}, {})
        for path, evidence in discover(file, simulator.input_files).items():
            self._add(path, evidence)
        for label, entry in self._stored.items():
            if entry == _OUTPUT:
                self._files.pop(label, None)
                self._ignored.add(label)
            elif not Path(label).is_absolute() or is_users_file(label):  # or it is another host's
                is_sure = not entry.startswith(_UNCERTAIN)
                evidence = Evidence.CERTAIN if is_sure else Evidence.NEARBY
                if watched := self._add(self._folder / label, evidence):
                    watched.is_settled = is_sure
        self.shared_files = SharedFiles(
            file, [*simulator.input_files, *(x.path for x in self._files.values() if x.evidence)]
        )
        self._compare_with_stored(keep_results)
        tables = (bench.simulator for bench in bench_studies(file))
        # No file shows that a server's model has changed, unless the user tracks its version.
        self._unseen = [
            f'the model "{table.get("model")}"'
            for table in tables
            if table["kind"].lower() == "umbridge" and not (table.get("version") or keep_results)
        ]
        self._needs_recheck |= bool(self._unseen)
        self.publish()

    def before_run(self, rerun: Rerun) -> RunStart:
        """Raises SimulatorBrokenError if a change has made this another simulator."""
        with self._lock:
            if self._needs_recheck:
                self._recheck(rerun, may_postpone=True)
            stamps = {label: _stamp(file.path) for label, file in self._files.items()}
            return RunStart(time.time_ns(), stamps)

    def after_run(self, start: RunStart, rerun: Rerun) -> None:
        """Call this before reporting a measured result. It raises as `before_run` does."""
        with self._lock:
            self._has_run = True
            for label, watched in list(self._files.items()):
                self._update_after_run(label, watched, start)
            for path in map(Path, filter(is_users_file, self._simulator.take_opened_files())):
                stamp = _stamp(path)
                is_input = stamp and stamp.mtime_ns < start.time_ns - CLOCK_TICK_NS
                if is_input and (file := self._add(path, evidence_for(path))):
                    file.is_settled = file.is_read_only = True
            if self._needs_recheck:
                self._recheck(rerun, may_postpone=False)

    @property
    def needs_recheck(self) -> bool:
        return self._needs_recheck

    def finish(self, rerun: Rerun) -> None:
        """Do any pending recheck, for a finished study in which no further run would do it."""
        with self._lock:
            if self._needs_recheck:
                self._recheck(rerun, may_postpone=False)
        self.publish()

    def publish(self) -> None:
        """Send new digests to the server, and raise if another worker stored different ones."""
        with self._lock:
            entries = {label: f.entry for label, f in self._files.items() if not f.has_changed}
            added = {label: x for label, x in entries.items() if label not in self._stored}
            replaced = self._replaced | {
                label: entry
                for label, entry in entries.items()
                if self._stored.get(label) == _UNCERTAIN + entry
            }
            room = MAX_DEPENDENCIES - len(self._stored)
            added = dict(list(added.items())[:room])
            replaced = {label: x for label, x in replaced.items() if label in self._stored or room}
            self._replaced = {}
        # Without the lock, so that other threads can save their results while the server is down.
        if added or replaced:
            stored = self._study.merge_dependencies(added, replaced)
            with self._lock:
                self._stored = stored
                self._note_changes(added)

    def _add(self, path: Path, evidence: Evidence) -> _File | None:
        label = self._label(path)
        if label in self._files:
            file = self._files[label]
            file.evidence = max(file.evidence, evidence)
        elif label not in self._ignored and len(self._files) < MAX_DEPENDENCIES:
            stamp = _stamp(path)
            if stamp and stamp.size > _MAX_DIGESTED_BYTES:
                evidence = min(evidence, Evidence.LIKELY)
            self._files[label] = _File(path, evidence, stamp, _digest(path, stamp))
        return self._files.get(label)

    def _compare_with_stored(self, keep_results: bool) -> None:
        """Find the files that have changed since the stored results were made."""
        if keep_results:
            self._replaced = {label: file.entry for label, file in self._files.items()}
            return
        self._note_changes(self._stored)
        unknown = [f for label, f in self._files.items() if label not in self._stored]
        digests = {entry.removeprefix(_UNCERTAIN) for entry in self._stored.values()}
        # A newly installed program may have an old date, so it is judged by its digest.
        for file in unknown if digests else ():
            is_installed = not file.path.is_relative_to(self._folder) and os.access(
                file.path, os.X_OK
            )
            if is_installed and file.digest not in digests:
                file.has_changed = self._needs_recheck = True
        # A file with no stored digest has also changed if it is newer than the last result.
        unknown = [file for file in unknown if file.evidence or not self._stored]
        if unknown and self._study.progress().simulations:
            last = max((x.finished_at or 0 for x in self._simulated_trials()), default=math.inf)
            for file in unknown:
                if file.stamp and file.digest != _ABSENT and file.stamp.mtime_ns / 1e9 > last:
                    file.has_changed = self._needs_recheck = True

    def _note_changes(self, labels: Iterable[str]) -> None:
        edited = []
        for label in self._files.keys() & labels:
            file, entry = self._files[label], self._stored[label]
            if entry.removeprefix(_UNCERTAIN) not in (file.digest, _OUTPUT):
                file.has_changed = self._needs_recheck = True
                file.has_only_grown = _has_only_grown(file.path, entry)
                is_edit = file.digest != _ABSENT and not file.has_only_grown
                if is_edit and not entry.startswith(_UNCERTAIN):
                    edited.append(label)
        if edited:
            raise ConflictError(f"{self._change_message(edited)}.\n{_ADVICE}")

    def _update_after_run(self, label: str, file: _File, start: RunStart) -> None:
        stamp = _stamp(file.path)
        changed_in_this_run = start.stamps.get(label, stamp) != stamp
        if stamp == file.stamp:
            if not changed_in_this_run:
                file.is_settled = True
                self._needs_recheck |= file.has_changed
        elif file.has_changed and changed_in_this_run and not self._needs_recheck:
            self._mark_as_output(label)
        else:
            digest = _digest(file.path, stamp)
            is_read_only = file.is_read_only or is_code(file.path)
            if digest not in (file.digest, _ABSENT) and file.is_certain_input and is_read_only:
                raise SimulatorBrokenError(f"{self._change_message([label])}.\n{_ADVICE}")
            if digest != file.digest:
                file.has_changed = True
                file.has_only_grown = _has_only_grown(file.path, file.digest)
            file.stamp, file.digest = stamp, digest
            self._needs_recheck |= file.has_changed and file.is_settled

    def _recheck(self, rerun: Rerun, may_postpone: bool) -> None:
        if self._recheck_error:  # another thread has found out
            raise SimulatorBrokenError(self._recheck_error)
        changed = {label: file for label, file in self._files.items() if file.has_changed}
        edited = [file for file in changed.values() if not file.has_only_grown]
        is_certain = any(file.is_certain_input for file in edited)
        may_be_unrelated = not is_certain and not any(file.is_named_program for file in edited)
        announced = set()
        for run in self._reference_runs(3 if is_certain else 1):
            if run.trial not in announced:
                announced.add(run.trial)
                names = ", ".join(list(changed)[:5]) or f"{self._unseen[0]} may have"
                logger.warning("%s changed, so trial %d is simulated again.", names, run.trial)
            spec = RunSpec(run.parameters, run.key, run.seed, run.replicate, run.sample)
            outcome = rerun(spec)
            if outcome.ending is Ending.RELEASED:
                raise RunStoppedError
            if outcome.ending is not Ending.MEASURED and may_postpone:
                return  # perhaps an outage, which the server will find
            difference = self._difference(run.bench, run.metrics, outcome)
            # With a noisy simulator, a difference does not show that an uncertain file caused it.
            if difference and may_be_unrelated and outcome.ending is Ending.MEASURED:
                is_noisy = self._difference(run.bench, self._metrics(outcome), rerun(spec))
                difference = "" if is_noisy else difference
            if difference:
                finding = (
                    f"and trial {run.trial}{f' ({run.key})' * any(run.key)} now gives {difference}"
                )
                self._recheck_error = f"{self._change_message(changed)}, {finding}.\n{_ADVICE}"
                raise SimulatorBrokenError(self._recheck_error)
        for label, file in changed.items():
            if _stamp(file.path) != file.stamp or (file.has_only_grown and self._has_run):
                self._mark_as_output(label)
                continue
            file.has_changed = False
            # A host process may have cached the old content, so recheck at the next start.
            self._replaced[label] = _UNCERTAIN if self._has_run else file.entry
            if file.evidence is Evidence.NEARBY and self._has_run:
                del self._files[label]
        self._needs_recheck = False

    def _mark_as_output(self, label: str) -> None:
        del self._files[label]
        self._ignored.add(label)
        self._replaced[label] = _OUTPUT

    def _reference_runs(self, count: int) -> list[Run]:
        """Of each bench, corner and fidelity, since a file may decide only one of them.

        The best trial's run, whose results matter most, then the first and the latest.
        """
        plan, best = self._study.problem.plan, self._study.best()
        by_key: dict[RunKey, list[Run]] = defaultdict(list)
        for run in self._study.list_runs():
            if run.state is TrialState.MEASURED and run.corner in plan.corners:
                by_key[run.key].append(run)
        chosen = []
        for measured in by_key.values():
            runs = [run for run in measured if not run.reason] or measured
            ranked = [run for run in runs if best and run.trial == best.id] + runs[:1] + runs[-1:]
            chosen += list({run.trial: run for run in ranked}.values())[:count]
        return chosen

    def _simulated_trials(self) -> list[Trial]:
        trials = self._study.trials()
        return [x for x in trials if x.state is TrialState.MEASURED and x.origin != IMPORTED]

    def _metrics(self, outcome: Outcome) -> Metrics:
        problem = self._study.problem
        try:
            return in_study_units(problem, problem.units, outcome.metrics, outcome.units)[0]
        except UnitError:
            return {}

    def _difference(self, bench: str, stored: Metrics, outcome: Outcome) -> str:
        """How the outcome differs in the metrics of the run that the study uses, or else in any."""
        if outcome.ending is not Ending.MEASURED:
            return f"no result: {outcome.reason}"
        scope = self._study.problem.scope
        sides = stored, self._metrics(outcome)
        old, new = ({name.lower(): x for name, x in side.items()} for side in sides)
        used = [name for name in scope.metrics_of(bench).values() if name.lower() in old]
        for name in used or stored.keys() - scope.derived:
            was, now = old.get(name.lower()), new.get(name.lower())
            if was is not None and not agree(was, now, _TOLERANCE):
                return f"{name} = {now}, where it gave {was}"
        return ""

    def _change_message(self, labels: Collection[str]) -> str:
        return (
            f'simulator: it is not the one that gave the results of "{self._study.name}": '
            f"{', '.join(sorted(labels or self._unseen)[:10])} changed"
        )

    def _label(self, path: Path) -> str:
        """The file's key on the server. It is relative if possible, since a study may be moved."""
        path = Path(os.path.abspath(path))  # noqa: PTH100
        is_inside = path.is_relative_to(self._folder)
        return (path.relative_to(self._folder) if is_inside else path).as_posix()


def _stamp(path: Path) -> Stamp | None:
    try:
        return stamp(path)
    except OSError:
        return None


def _digest(path: Path, stamp: Stamp | None, length: int | None = None) -> str:
    """The hash and length of the first `length` characters. For a huge file, its size and time."""
    if stamp and stamp.size > _MAX_DIGESTED_BYTES:
        return f"{stamp.size}-bytes-at-{stamp.mtime_ns}"
    try:
        with path.open(encoding="latin-1") as file:  # which gives all line ends one form
            content = file.read(length).encode("latin-1")
    except OSError:
        return _ABSENT
    if not content:  # an empty file holds no model, and scripts use such files as flags
        return _ABSENT
    return f"{hashlib.sha256(content).hexdigest()[:16]} {len(content)}"


def _has_only_grown(path: Path, entry: str) -> bool:
    digest = entry.removeprefix(_UNCERTAIN)
    length = digest.partition(" ")[2]
    if is_code(path) or not (length.isdecimal() or digest == _ABSENT):
        return False
    return digest == _ABSENT or _digest(path, _stamp(path), int(length)) == digest
