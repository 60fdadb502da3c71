"""The progress of studies that have left memory, so that a list need not read them again."""

from simscout.problem.progress import Progress
from simscout.server.store.store import Store
from simscout.server.studies.study import Study


class Summaries:
    """This server changes a study only once it has loaded it, and others raise its version."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept: dict[str, tuple[tuple[int, int, int], Progress]] = {}

    def keep(self, study: Study) -> None:
        if not study.is_stale:
            stamp = study.record.epoch, study.record.version, self._store.failures
            self._kept[study.name] = stamp, study.progress()

    def forget(self, name: str) -> None:
        self._kept.pop(name, None)

    def get(self, name: str, epoch: int, version: int) -> Progress | None:
        stamp, progress = self._kept.get(name, (None, None))
        return progress if stamp == (epoch, version, self._store.failures) else None
