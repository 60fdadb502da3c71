"""Storing a run's files a chunk at a time, within the limits, and freeing discarded ones."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from simscout.problem.errors import ConflictError, SpecError
from simscout.problem.limits import (
    MAX_FILE_BYTES,
    MAX_FILES_OF_A_RUN,
    MAX_RUN_BYTES,
    MAX_STUDY_BYTES,
    check_file_bytes,
)
from simscout.problem.run_files import CHUNK_BYTES, check_file_name, chunk_count
from simscout.problem.trial import is_probe
from simscout.server.service.catalog import Catalog
from simscout.server.store import files
from simscout.server.store.records import Attempt, FileRecord, trial_of
from simscout.server.store.store import Store
from simscout.server.studies.designs import RESULT_STATES
from simscout.server.studies.results import lease_hash
from simscout.server.studies.study import Study
from simscout.server.time_slicing import yield_to_loop


@dataclass(frozen=True)
class Chunk:
    run: int
    lease: str
    name: str
    size: int
    sha256: str
    number: int
    data: bytes


def check_file(name: str, sha256: str) -> None:
    check_file_name(name)
    if not re.fullmatch("[0-9a-f]{64}", sha256):
        raise SpecError("sha256: give the whole file's SHA-256, as 64 lower-case hex digits.")


async def store_chunk(catalog: Catalog, name: str, chunk: Chunk) -> int:
    """Store it if it is its file's next, and return how many chunks of the file are stored."""
    _check_chunk(chunk)
    if is_probe(chunk.run):
        return chunk_count(chunk.size)
    count, has_discarded = await catalog.transact(name, lambda study: _store(catalog, study, chunk))
    if has_discarded:
        await purge(catalog.store)
    return count


async def purge(store: Store) -> None:
    """Free the space of all discarded files, also of those that an earlier call left."""
    while True:
        store.commit()  # releases any study's row lock
        if not files.purge(store):
            return
        store.commit()
        await yield_to_loop()


def _store(catalog: Catalog, study: Study, chunk: Chunk) -> tuple[int, bool]:
    """The count of stored chunks, and whether any file was discarded."""
    store = catalog.store
    study.stored.check_attempt(chunk.run)
    attempt = study.index.attempt(chunk.run)
    if not _may_own_result(attempt, chunk.lease):
        raise ConflictError(
            f"request_id: this run of trial {trial_of(chunk.run)} was not leased under it, or has "
            "another lease's result. Give the request_id of the ask that leased the run."
        )
    stored, stale = files.of_run(store, study.name, chunk.run), []
    own = [x for x in stored if x.lease == chunk.lease]
    wanted = chunk.name, chunk.size, chunk.sha256
    file = next((x for x in own if (x.name, x.size, x.sha256) == wanted), None)
    if chunk.number != (count := file.stored_chunks if file else 0):
        return count, False
    if not file:
        stale = [x for x in own if x.name == chunk.name]
        stale += [x for x in stored if not _may_own_result(attempt, x.lease)]
        total = study.file_bytes - sum(x.size for x in stale) + chunk.size
        _check_limits(chunk, [x for x in own if x.name != chunk.name], total)
        catalog.quotas.check_room(study.name, total - study.file_bytes)
        catalog.quotas.add_file(study, total - study.file_bytes)
        for each in stale:
            files.discard(store, each)
        file = files.add(store, study.name, chunk.run, chunk.lease, *wanted)
        study.set_file_bytes(total)
    files.append(store, file, chunk.data)
    return file.stored_chunks, bool(stale)


def _may_own_result(attempt: Attempt, lease: str) -> bool:
    """Whether the lease gave the result, or still could."""
    if attempt.state in RESULT_STATES:
        return lease == attempt.lease
    return lease_hash(lease) in attempt.holders


def _check_chunk(chunk: Chunk) -> None:
    check_file(chunk.name, chunk.sha256)
    if not chunk.lease or "\0" in chunk.lease:
        raise SpecError("request_id: give that of the ask that leased the run.")
    if chunk.size < 0 or chunk.number >= chunk_count(chunk.size):
        raise SpecError(
            f"chunk: a file of {chunk.size:,} bytes has no chunk {chunk.number}. Count from 0, "
            "and give the whole file's size."
        )
    if len(chunk.data) != (expected := min(chunk.size - chunk.number * CHUNK_BYTES, CHUNK_BYTES)):
        raise SpecError(
            f"data: this chunk has {len(chunk.data):,} bytes, and should have {expected:,}. "
            f"Send {CHUNK_BYTES:,} in each but the last."
        )


def _check_limits(chunk: Chunk, others: Sequence[FileRecord], study_bytes: int) -> None:
    run_bytes = chunk.size + sum(file.size for file in others)
    check_file_bytes("it has", chunk.size, MAX_FILE_BYTES)
    check_file_bytes("its run's files would have", run_bytes, MAX_RUN_BYTES)
    check_file_bytes("the study's files would have", study_bytes, MAX_STUDY_BYTES)
    if len(others) >= MAX_FILES_OF_A_RUN:
        raise SpecError(
            f"name: its run has {MAX_FILES_OF_A_RUN:,} files, which is the limit. Keep fewer, or "
            "pack them into one."
        )
