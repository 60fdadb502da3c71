"""`kind = "command"`: any program, run without a shell."""

import json
import os
import re
import shlex
import shutil
import threading
from dataclasses import replace
from pathlib import Path

from simscout.adapters.adapter import Adapter, Settings, find_program
from simscout.adapters.command.outputs import measure, read_declared
from simscout.adapters.input_files import read_source, write_source
from simscout.adapters.processes.child import run_program
from simscout.adapters.python.imports import local_imports
from simscout.adapters.simulator import Measurement, RunFailedError
from simscout.adapters.templates import fields, fill
from simscout.adapters.values import is_plain_word, read_value
from simscout.problem.errors import SpecError
from simscout.problem.study_file import StudyFile
from simscout.problem.tables import read_table
from simscout.problem.trial import Point
from simscout.problem.units import read_float

_KEY = "simulator.command"
_SCRIPTS = {".py", ".sh", ".pl", ".rb", ".jl", ".r", ".m", ".js", ".tcl", ".lua", ".jar"}
_SHELLS = {"sh", "bash", "dash", "ksh", "zsh", "csh", "tcsh", "fish"}
_SHELL_SYNTAX = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1"}


class _Settings(Settings):
    command: str | list[str]
    templates: list[str] = []


class Program(Adapter):
    def __init__(self, study: StudyFile) -> None:
        settings = read_table(_Settings, study.simulator, "simulator")
        super().__init__(study, settings)
        self._declared = {name: read_declared(name, x) for name, x in settings.outputs.items()}
        self._templates: dict[Path, str] = {}
        for index, name in enumerate(settings.templates):
            key = f"simulator.templates[{index}]"
            path = self.files.add(name, key)
            text = self._templates[self.files.place(path)] = read_source(path)
            self.inputs.refuse_unsupplied(fields(text), key, f"{name} has the field")
            self.design_suffix = path.suffix
        program, *arguments = _split(settings.command)
        self.inputs.refuse_unsupplied(fields(" ".join(arguments)), _KEY, "it has the field")
        self._name = Path(program).name
        self._words = [self._find(program), *map(self._supply, arguments)]
        self._shell_fields = _shell_fields(self._words)
        self.check_text_inputs()
        self.decisive["command"] = [
            Path(word).name if word.startswith("/") else word for word in self._words
        ]

    def simulate(self, inputs: Point, folder: Path, stop: threading.Event) -> Measurement:
        write_source(folder / "parameters.json", json.dumps(inputs))
        for place, text in self._templates.items():
            write_source(folder / place, fill(text, inputs))
            if os.access(self.study.folder / place, os.X_OK):
                (folder / place).chmod(0o755)
        words = [fill(word, inputs) for word in self._words]
        output = run_program(words, folder, self.timeout, stop)
        if output.status:
            raise output.failure(self._name)
        measurement = measure(self._declared, output, folder)
        if not measurement.metrics and read_float(output.stdout.strip()) is not None:
            return replace(measurement, metrics={self.lone_metric(): read_value(output.stdout)})
        if not measurement.metrics:
            raise RunFailedError(
                f"{self._name} printed no metrics. Print lines such as `gain = 12.5` or a valid "
                "JSON object, or say where they are in simulator.outputs.",
                output.log,
            )
        return measurement

    def design(self, inputs: Point, folder: Path) -> str | None:
        texts = list(self._templates.values())
        return fill(texts[0], inputs) if len(texts) == 1 else None

    def objection(self, name: str, text: str) -> str | None:
        if not text.isprintable():
            return "has a line break or a control character. Use printable text."
        if name.lower() in self._shell_fields and not is_plain_word(text):
            return (
                "could be read as shell code. Pass it as an argument instead: "
                f"""sh -c './solver "$1"' sh {{{{{name}}}}}"""
            )
        return None

    def _find(self, program: str) -> str:
        if "/" in program and Path(program) in self._templates:
            return program
        folder = self.study.folder
        if "/" not in program and not shutil.which(program) and (folder / program).is_file():
            program = f"./{program}"
        advice = f"Install it, or correct {_KEY}."
        if "/" in program and (folder / program).is_file():
            advice = "Allow it to run with chmod +x, or put its interpreter first."
        found = Path(find_program(program, folder, advice))
        # An interpreter in a virtual environment is installed software, not the user's model.
        if "/" in program and not program.startswith(("/", "~")):
            if not (found.parent.parent / "pyvenv.cfg").exists():
                self._watch_script(found)
        elif found.parent == folder:
            self._watch_script(found)
        return str(found)

    def _supply(self, word: str) -> str:
        """Make a word that names a file beside the study mean that file in a run's folder too."""
        name = re.sub(r"^-[\w-]+=", "", word)
        option = word.removesuffix(name)
        path = self.study.folder / name
        place = self.files.place(path) if name else Path()
        written = [declared.file for declared in self._declared.values() if declared.file]
        if (
            not os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises for a very long word)
            or place in (*self._templates, Path("parameters.json"))
            or any(place.match(file) for file in written)
        ):
            return word
        if path.suffix.lower() in _SCRIPTS:
            # A script runs where it is, so that it finds the modules and data beside it.
            self._watch_script(path)
            return f"{option}{path}"
        if name.startswith("/"):
            return word
        # A copy, because the program may write to it.
        self.files.add_copy(name, _KEY)
        return word if place == Path(name) else f"{option}{place}"

    def _watch_script(self, path: Path) -> None:
        self.files.add(path, _KEY)
        for module in local_imports(path) if path.suffix == ".py" else ():
            self.files.add(module, _KEY)


def _split(command: str | list[str]) -> list[str]:
    if isinstance(command, str):
        for name in fields(command):
            command = re.sub(rf"\{{\{{\s*{name}\s*\}}\}}", f"{{{{{name}}}}}", command)
        try:
            words = shlex.split(command)
        except ValueError as error:
            raise SpecError(f"{_KEY}: {str(error).lower()}. Mend it, or give a list.") from None
        if syntax := _SHELL_SYNTAX.intersection(shlex.split(command, posix=False)):
            raise SpecError(
                f'{_KEY}: "{syntax.pop()}" needs a shell, and the command runs without one. '
                "Put it in a script, or inside sh -c '...'."
            )
        command = words
    if not command or not command[0] or fields(command[0]) or "\0" in "".join(command):
        raise SpecError(f'{_KEY}: start with the name of a program, as in "./solver {{{{x}}}}".')
    return command


def _shell_fields(words: list[str]) -> set[str]:
    """The fields inside the script of a `sh -c`."""
    shell = next((i for i, word in enumerate(words) if Path(word).name in _SHELLS), len(words))
    for option, script in zip(words[shell:], words[shell + 1 :], strict=False):
        if re.fullmatch(r"-[a-z]*c[a-z]*", option):
            return {name.lower() for name in fields(script)}
    return set()
