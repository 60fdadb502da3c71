"""All the studies of one store. Each is read into memory when it is first used."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from simscout.problem.errors import NotFoundError, SimscoutError, UnavailableError, choices
from simscout.problem.study_file import check_study_name
from simscout.server.methods.registry import read_method
from simscout.server.store import case_bases
from simscout.server.store.store import Store
from simscout.server.studies import revising
from simscout.server.studies.asking import Desk
from simscout.server.studies.pool import Pool
from simscout.server.studies.revising import Wanted
from simscout.server.studies.study import Study

_SWEEP_SECONDS = 0.25


class Catalog:
    def __init__(self, store: Store, pool: Pool) -> None:
        self.store = store
        self.pool = pool
        self._desks: dict[str, Desk] = {}
        self._sweeper = asyncio.create_task(self._sweep())

    def desk(self, name: str) -> Desk:
        if desk := self._find(name):
            return desk
        studies = choices(name, self.store.study_names(), "The store has")
        raise NotFoundError(f'There is no study "{name}". {studies}')

    def ensure(self, wanted: Wanted) -> Study:
        """The study of that name, created as wanted if there is none."""
        check_study_name(wanted.name)
        read_method(wanted.problem)
        if not self._find(wanted.name):
            revising.create(self.store, wanted)
        return self.desk(wanted.name).study

    def delete_base(self, name: str) -> int:
        """Delete a case base, and say how many studies it held."""
        sources = {source.id for source in case_bases.members(self.store, name)}
        case_bases.remove_base(self.store, name)
        for desk in self._desks.values():
            if desk.study.record.source in sources:
                desk.study.record.source = 0
        return len(sources)

    @contextlib.asynccontextmanager
    async def durable(self) -> AsyncIterator[None]:
        """Ends only when all that the block changed, or saw, is on disk."""
        failures = self.store.failures
        try:
            yield
        except (SimscoutError, asyncio.CancelledError):
            raise
        except Exception:
            self.store.discard()  # memory may be half changed, so read it all again
            raise
        await asyncio.sleep(0)  # the calls that are ready join this commit
        self.store.commit()
        if self.store.failures != failures:
            raise UnavailableError(f"{self.store.path}: a write failed. Try again.")

    async def close(self) -> None:
        self._sweeper.cancel()
        await self.pool.close()
        self.store.close()

    def _find(self, name: str) -> Desk | None:
        desk = self._desks.get(name)
        if desk is None or desk.study.is_stale:
            if (record := self.store.study(name)) is None:
                return None
            desk = self._desks[name] = Desk(Study(self.store, record), self.pool)
        return desk

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            for desk in self._desks.values():
                if not desk.study.is_stale:
                    desk.leases.expire()
            with contextlib.suppress(UnavailableError):  # the next call reports it
                self.store.commit()
