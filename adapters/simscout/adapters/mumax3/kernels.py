"""The folder in which mumax3 keeps its demagnetisation kernels, which take long to compute."""

from contextlib import suppress
from pathlib import Path

import platformdirs

_MOST_FILES = 60
"""A kernel is four or six files."""


def kernel_folder() -> Path:
    folder = platformdirs.user_cache_path("simscout") / "mumax3"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def drop_old_kernels(folder: Path) -> None:
    """mumax3 never removes one, and a study that varies the mesh adds one with each run."""
    with suppress(FileNotFoundError):  # another worker is at it
        files = sorted(folder.glob("mumax3kernel_*"), key=lambda file: file.stat().st_mtime)
        for file in files[:-_MOST_FILES]:
            file.unlink()
