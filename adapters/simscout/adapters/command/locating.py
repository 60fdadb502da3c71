"""Making a command's words mean, in a run's folder, what they mean beside the study."""

import os
import re
import shutil
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from simscout.adapters.adapter import find_program
from simscout.adapters.command.steps import SCRIPTS, Step
from simscout.adapters.input_files import InputFiles
from simscout.adapters.python.imports import local_imports


@dataclass(frozen=True)
class Locator:
    files: InputFiles
    templates: Collection[Path]
    written: Collection[str | None]
    """The files that a run is to write."""

    def locate(self, step: Step) -> Step:
        key = f"{step.key}.command"
        program, *arguments = step.words
        words = [self._find(program, key), *(self._supply(word, key) for word in arguments)]
        return replace(step, words=words)

    def _find(self, program: str, key: str) -> str:
        if "/" in program and Path(program) in self.templates:
            return program
        folder = self.files.folder
        if "/" not in program and not shutil.which(program) and (folder / program).is_file():
            program = f"./{program}"
        advice = f"Install it, or correct {key}."
        if "/" in program and (folder / program).is_file():
            advice = "Allow it to run with chmod +x, or put its interpreter first."
        found = Path(find_program(program, folder, advice))
        # An interpreter in a virtual environment is installed software, not the user's model.
        if "/" in program and not program.startswith(("/", "~")):
            if not (found.parent.parent / "pyvenv.cfg").exists():
                self._watch_script(found, key)
        elif found.parent == folder:
            self._watch_script(found, key)
        return str(found)

    def _supply(self, word: str, key: str) -> str:
        """Make a word that names a file beside the study mean that file in a run's folder too."""
        name = re.sub(r"^-[\w-]+=", "", word)
        option = word.removesuffix(name)
        path = self.files.folder / name
        place = self.files.place(path) if name else Path()
        if (
            not os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises for a very long word)
            or place in (*self.templates, Path("parameters.json"))
            or any(place.match(file) for file in self.written if file)
        ):
            return word
        if path.suffix.lower() in SCRIPTS:
            # A script runs where it is, so that it finds the modules and data beside it.
            self._watch_script(path, key)
            return f"{option}{path}"
        if name.startswith("/"):
            return word
        # A copy, because the program may write to it.
        self.files.add_copy(name, key)
        return word if place == Path(name) else f"{option}{place}"

    def _watch_script(self, path: Path, key: str) -> None:
        self.files.add(path, key)
        for module in local_imports(path) if path.suffix == ".py" else ():
            self.files.add(module, key)
