"""Listing runs' stored files, and writing them into a folder and nowhere else."""

import hashlib
import os
import uuid
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path

from simscout.client.connection import Connection
from simscout.problem.errors import ConflictError, SimscoutError
from simscout.problem.problem import Problem
from simscout.problem.run_files import RunFile, check_file_name, chunk_count, run_folder_name
from simscout.v1 import service_pb2 as api


def list_files(connection: Connection, study: str, trial: int) -> list[RunFile]:
    pages = connection.pages("ListFiles", api.ListFilesRequest(study=study, trial=trial))
    names = [field.name for field in fields(RunFile)]
    files = (RunFile(*(getattr(x, name) for name in names)) for page in pages for x in page.files)
    return sorted(files, key=lambda file: (file.trial, file.run, file.name))


def places(problem: Problem, files: Sequence[RunFile], by_trial: bool) -> dict[RunFile, str]:
    """Each file's relative path, as in `12/hot.tran/out.raw`.

    The first part is there only `by_trial`, and the second only if a trial has several runs.
    """
    runs: dict[tuple[int, str], list[int]] = defaultdict(list)
    paths = {}
    for file in files:
        folder = ""
        if file.run != file.trial:
            folder = run_folder_name(file.key, file.replicate, problem.plan.replicates)
            namesakes = runs[file.trial, folder.lower()]
            namesakes += [file.run] * (file.run not in namesakes)
            folder += f"-{file.run}" * (file.run != namesakes[0])
        paths[file] = "/".join(filter(None, (str(file.trial) * by_trial, folder, file.name)))
    return paths


def fetch(
    connection: Connection, study: str, paths: Mapping[RunFile, str], folder: Path, overwrite: bool
) -> list[Path]:
    """A file that is there already is not fetched again, so an interrupted call can be repeated."""
    for file, path in paths.items():  # the server may be another program
        for part in file.name, *path.split("/"):
            check_file_name(part)
    missing = [file for file, path in paths.items() if _is_missing(file, folder, path, overwrite)]
    for file in missing:
        if _is_missing(file, folder, paths[file], overwrite):  # names may differ only in case
            _download(connection, study, file, folder / paths[file])
    return [folder / path for path in paths.values()]


def _is_missing(file: RunFile, folder: Path, path: str, overwrite: bool) -> bool:
    """Raises if something else is in the way."""
    for parent in (folder / parent for parent in reversed(Path(path).parents)):
        is_link = parent != folder and parent.is_symlink()
        if is_link or (os.path.lexists(parent) and not parent.is_dir()):
            raise ConflictError(
                f"{parent}: it is a {'link' if is_link else 'file'}, and {path} needs a folder "
                "there. Move it, or choose another folder."
            )
    target = folder / path
    if not os.path.lexists(target):
        return True
    if not target.is_symlink():
        if target.is_dir():
            raise ConflictError(f"{target}: it is a folder. Move it, or choose another folder.")
        if target.is_file() and target.stat().st_size == file.size:
            with target.open("rb") as present:
                if hashlib.file_digest(present, "sha256").hexdigest() == file.sha256:
                    return False
    if not overwrite:
        raise ConflictError(
            f"{target}: a different file or a link is there. Choose another folder, or replace it "
            "with --overwrite (overwrite=True in Python)."
        )
    return True


def _download(connection: Connection, study: str, file: RunFile, target: Path) -> None:
    """The file gets its name only once it is whole. A link there is replaced, not followed."""
    request = api.FetchFileRequest(study=study, run=file.run, name=file.name, sha256=file.sha256)
    draft, digest = target.with_name(f".{uuid.uuid4().hex}.part"), hashlib.sha256()
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("xb") as written:
            for number in range(chunk_count(file.size)):
                request.chunk = number
                digest.update(data := connection.call("FetchFile", request).data)
                written.write(data)
        if digest.hexdigest() != file.sha256:
            raise SimscoutError(
                f"{target}: the stored file does not match its SHA-256, so it was not written. "
                "Take it from the worker's folder, or from a backup of the store."
            )
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
