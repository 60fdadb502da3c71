"""The studies of one store: loading them on first use, evicting idle ones, and housekeeping."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from simscout.problem.errors import (
    NotFoundError,
    SimscoutError,
    SpecError,
    StoreLostError,
    UnavailableError,
)
from simscout.problem.limits import check_space
from simscout.problem.problem_table import read_problem
from simscout.problem.progress import Progress
from simscout.problem.roles import Caller, Subject
from simscout.problem.study_file import check_study_name
from simscout.server.logs import log
from simscout.server.methods.registry import read_method
from simscout.server.names import name_of
from simscout.server.scheduling.dispatcher import Answer, Dispatcher
from simscout.server.scheduling.leases import LeaseRequest
from simscout.server.scheduling.pool import Pool
from simscout.server.service.quotas import Quotas
from simscout.server.store import case_bases, events, users
from simscout.server.store.store import Store
from simscout.server.studies.revisions import StudyRequest, create
from simscout.server.studies.study import Study

Result = TypeVar("Result")

_IDLE_SECONDS = 3600
_HOUSEKEEPING_SECONDS = 0.25
_STALL_SECONDS = 1


class NoSuchStudyError(NotFoundError):
    """It has no text, since only the service knows which other studies the caller may hear of."""


class Catalog:
    """Its studies' names are the store's keys."""

    def __init__(self, store: Store, pool: Pool) -> None:
        self.store = store
        self.pool = pool
        self.quotas = Quotas(store, pool)
        self.dispatchers: dict[str, Dispatcher] = {}
        self._loading: dict[str, asyncio.Task[bool]] = {}
        self._shielded: set[asyncio.Task[Any]] = set()
        self._is_draining = False
        self._evicted: dict[str, tuple[tuple[int, int, int], Progress]] = {}
        """Evicted studies' progress, valid while (epoch, version, store.failures) is unchanged."""
        self._housekeeper = asyncio.create_task(self._run_housekeeping())

    async def dispatcher(self, name: str) -> Dispatcher:
        """The dispatcher of the up-to-date study. Raises if there is no such study."""
        if dispatcher := await self.find(name):
            return dispatcher
        raise NoSuchStudyError

    def exists(self, name: str) -> bool:
        dispatcher = self.dispatchers.get(name)
        return bool((dispatcher and not dispatcher.study.is_stale) or self.store.study(name))

    async def study(self, name: str) -> Study:
        return (await self.dispatcher(name)).study

    async def transact(self, name: str, operation: Callable[[Study], Result]) -> Result:
        """Load or refresh the study, and run the operation in `Study.transact`."""
        study = await self.study(name)
        return study.transact(lambda: operation(study))

    async def find(self, name: str) -> Dispatcher | None:
        if dispatcher := await self._get_or_load(name):
            dispatcher.evict_at = time.monotonic() + _IDLE_SECONDS
        return dispatcher

    async def list_progress(self, caller: Caller, after: str, limit: int) -> list[Progress]:
        """In order of name. Listing does not delay eviction, or every study would stay loaded."""
        found: list[Progress] = []
        versions = self.store.versions()
        for name in sorted(users.visible(self.store, caller, Subject.STUDY, versions)):
            if name > after and len(found) < limit:
                stamp, progress = self._evicted.get(name, (None, None))
                if progress and stamp == (*versions[name], self.store.failures):
                    found.append(progress)
                elif dispatcher := await self._get_or_load(name):
                    found.append(dispatcher.study.progress())
        return found

    async def run_shielded(self, work: Awaitable[Result]) -> Result:
        """Finish work of several commits, even if the call is cancelled or the server stops."""
        task = asyncio.create_task(self.durably(work))
        self._shielded.add(task)
        task.add_done_callback(self._shielded.discard)
        return await asyncio.shield(task)

    async def validate(self, wanted: StudyRequest) -> None:
        """Raise if the name, the size or the method is invalid."""
        check_study_name(name_of(wanted.name))
        self._check_size(wanted)
        read_method(wanted.problem)
        if wanted.problem.cases and self._loading:  # a loading study may be refilling that base
            await asyncio.wait(self._loading.values())

    async def create_if_missing(self, caller: Caller, wanted: StudyRequest) -> None:
        await self.validate(wanted)
        while not await self.find(wanted.name):
            self.store.commit()  # releases any other study's row lock
            if not self.store.study(wanted.name):
                if users.names_another_user(self.store, wanted.name):
                    raise NoSuchStudyError
                self.quotas.check_new_study(wanted.name)
                create(self.store, wanted)
                users.unshare(self.store, Subject.STUDY, wanted.name)  # a share may race a deletion
                events.add(self.store, caller, wanted.name, "created")
                self.store.commit()
                log("study created", study=wanted.name)

    async def ask(
        self,
        name: str,
        request: LeaseRequest,
        count: int,
        wait: float,
        check_caller: Callable[[], object],
    ) -> Answer:
        deadline = time.monotonic() + wait
        while True:
            dispatcher = await self.dispatcher(name)
            left = 0 if self._is_draining else deadline - time.monotonic()
            if answer := await dispatcher.ask(request, count, left):
                return answer
            check_caller()  # its token or its share may have been revoked while it waited

    def delete(self, caller: Caller, name: str) -> bool:
        """Does not load the study, so that one which fails to load can be deleted too."""
        if not (record := self.store.study(name)):
            return False
        if self.store.is_shared:
            self.store.lock(record)
        case_bases.remove_view(self.store, name)
        self.store.delete(name)
        users.unshare(self.store, Subject.STUDY, name)
        events.add(self.store, caller, name, events.DELETED)
        self.store.commit()
        if dispatcher := self.dispatchers.pop(name, None):
            dispatcher.study.mark_stale()
        self._evicted.pop(name, None)
        return True

    def delete_base(self, caller: Caller, name: str) -> int:
        """Delete a case base, and say how many studies it held."""
        self.store.commit()  # or pending writes would recreate the deleted sources
        sources = {source.id for source in case_bases.members(self.store, name)}
        if sources:
            case_bases.remove_base(self.store, name)
            users.unshare(self.store, Subject.BASE, name)
            events.add(self.store, caller, name, events.DELETED, subject=Subject.BASE)
            self._forget_sources(sources)
        return len(sources)

    def leave_base(self, name: str, user: str) -> None:
        """The user's studies add no more to the case base."""
        self.store.commit()
        self._forget_sources(case_bases.stop_adding(self.store, name, user))

    async def durably(self, work: Awaitable[Result]) -> Result:
        """Do the work and commit. Raises if any write that it made, or read, was rolled back."""
        failures = self.store.failures
        try:
            result = await work
        except SimscoutError:
            raise
        except Exception:
            self.store.discard()  # memory may be half changed, so read it all again
            raise
        await asyncio.sleep(0)  # group commit: other calls that are ready add their writes
        self.store.commit()
        self.store.check_failures(failures)
        return result

    def drain(self) -> None:
        """Make waiting asks return now, for shutdown."""
        self._is_draining = True
        for dispatcher in self.dispatchers.values():
            dispatcher.study.notify()

    async def close(self) -> None:
        """Raises StoreLostError if the store was lost, so that the command exits with an error."""
        await asyncio.gather(*self._shielded, return_exceptions=True)
        for task in self._housekeeper, *self._loading.values():
            task.cancel()
        await self.pool.close()
        try:
            self.store.maintain()
        except StoreLostError:
            raise
        except UnavailableError as error:  # no caller was told that these writes were stored
            log(str(error), logging.WARNING)
        finally:
            self.store.close()

    def _forget_sources(self, sources: set[int]) -> None:
        self.store.commit()
        for dispatcher in self.dispatchers.values():
            dispatcher.study.forget_sources(sources)

    def _check_size(self, wanted: StudyRequest) -> None:
        """A stored study may exceed the limits for as long as its parameters stay the same."""
        parameters = wanted.problem.table["parameters"]
        try:
            check_space(parameters)
        except SpecError:
            record = self.store.study(wanted.name)
            stored = self.store.revision(record.name, record.revision).spec if record else {}
            if stored.get("parameters") != parameters:
                raise

    async def _get_or_load(self, name: str) -> Dispatcher | None:
        while not ((dispatcher := self.dispatchers.get(name)) and dispatcher.study.refresh()):
            del dispatcher  # or a stale study would stay in memory beside the new one
            if name not in self._loading:
                self._loading[name] = asyncio.create_task(self._load(name))
            if not await asyncio.shield(self._loading[name]):
                return None
        return dispatcher

    async def _load(self, name: str) -> bool:
        """False if the study does not exist. After True, the caller checks `dispatchers` again."""
        try:
            self._evicted.pop(name, None)
            if name in self.dispatchers:
                self.dispatchers.pop(name).study.mark_stale()
            if not (record := self.store.study(name)):
                return False
            revision = self.store.revision(name, record.revision)
            problem = await asyncio.to_thread(read_problem, revision.spec)  # it may take seconds
            if not (current := self.store.study(name)) or current.epoch != record.epoch:
                return True  # it was revised or deleted meanwhile
            study = Study(self.store, current, revision, problem)
            await study.load()
            if not study.is_stale:
                self.dispatchers[name] = Dispatcher(study, self.pool)
            return True
        finally:
            del self._loading[name]

    async def _run_housekeeping(self) -> None:
        last, is_failing = time.monotonic(), False
        while True:
            await asyncio.sleep(_HOUSEKEEPING_SECONDS)
            gap, last = time.monotonic() - last, time.monotonic()
            try:
                if is_failing or gap > _STALL_SECONDS:  # no heartbeat could get through meanwhile
                    for dispatcher in self.dispatchers.values():
                        dispatcher.leases.extend_deadlines(gap)
                self._sweep()
                if is_failing:
                    log("the store is back")
                is_failing = False
            except StoreLostError:
                for dispatcher in self.dispatchers.values():
                    dispatcher.study.notify()  # the waiting asks report it
                return
            except UnavailableError as error:
                if not is_failing:
                    log(str(error), logging.WARNING)
                is_failing = True
            except Exception:
                logging.getLogger(__name__).exception("housekeeping failed")
                self.store.discard()  # memory may be half changed, so read it all again

    def _sweep(self) -> None:
        """Evict idle studies, expire leases, and wake asks that wait for another server."""
        store = self.store
        versions = store.versions() if store.is_shared and self.dispatchers else {}
        for name, dispatcher in list(self.dispatchers.items()):
            study = dispatcher.study
            is_idle = time.monotonic() > dispatcher.evict_at and not study.index.leased
            if study.is_stale or is_idle:
                if not study.is_stale:
                    self._evicted[name] = (*study.version, store.failures), study.progress()
                self.dispatchers.pop(name).study.mark_stale()
                continue
            if dispatcher.leases.has_expired():
                dispatcher.leases.expire()
            if store.is_shared and dispatcher.demand:
                is_behind = versions.get(name) != study.version
                if is_behind or 0 < study.claimed_until < time.time():
                    study.notify()
        store.maintain()
