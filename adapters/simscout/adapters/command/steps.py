"""The commands of a run: reading them from the study file, and finding the files they name."""

import itertools
import os
import re
import shlex
import shutil
import sys
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from simscout.adapters.adapter import find_program, has_folder
from simscout.adapters.command.templates import fields, strip_field_spaces
from simscout.adapters.input_files import InputFiles, check_inside_run
from simscout.adapters.python.imports import local_imports
from simscout.problem.errors import SpecError
from simscout.problem.tables import read_table

SCRIPTS = {".py", ".sh", ".pl", ".rb", ".jl", ".r", ".m", ".js", ".tcl", ".lua", ".jar"}
if sys.platform == "win32":
    SCRIPTS |= {".bat", ".cmd", ".ps1"}
# Programs that take code as an argument, and the option that it follows.
_INTERPRETERS = {
    r"(ba|da|k|z|t?c|fi)?sh|python[\d.]*": r"-[a-zA-Z]*c[a-z]*",
    r"perl|ruby|node|julia|lua|Rscript|gnuplot|octave|matlab": r"-[a-z]*[eEr]|--eval|-batch",
}
_READS_ITS_COMMAND_LINE_AS_CODE = re.compile(r"(?i)cmd|powershell|pwsh|.*\.(bat|cmd)")
_SHELL_SYNTAX = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1"}
_ADVICE_FOR_OPERATOR = {
    "<": "Name the file in `stdin`",
    ">": "Name the file in `stdout`",
    "&&": "List the commands in `steps`",
    ";": "List the commands in `steps`",
}


class StepTable(msgspec.Struct):
    command: str | list[str]
    stdin: str | None = None
    stdout: str | None = None
    exit_codes: list[int] = msgspec.field(default_factory=lambda: [0])


@dataclass(frozen=True)
class Step:
    key: str
    argv: list[str]
    stdin: str | None
    stdout: str | None
    exit_codes: list[int]

    @property
    def name(self) -> str:
        return Path(self.argv[0]).name

    @property
    def code(self) -> list[str]:
        """The arguments that are inline code, such as the one after `sh -c`."""
        for index, word in enumerate(self.argv):
            name = program_name(word)
            if sys.platform == "win32" and _READS_ITS_COMMAND_LINE_AS_CODE.fullmatch(name):
                return self.argv[index + 1 :]
            # The options after a script's file are the script's own.
            rest = itertools.takewhile(lambda x: not _is_script_file(x), self.argv[index + 1 :])
            pairs = list(itertools.pairwise(["", *rest]))
            if re.fullmatch(r"[gmn]?awk", name):
                return [x for option, x in pairs if x[:1] != "-" and option not in ("-v", "-F")][:1]
            for programs, options in _INTERPRETERS.items():
                scripts = [x for option, x in pairs if re.fullmatch(options, option)]
                if scripts and re.fullmatch(programs, name):
                    return scripts[:1]
        return []


def program_name(path: str) -> str:
    """Without the ending that it has on Windows, so that it is the same for every worker."""
    name = Path(path).name
    return re.sub(r"(?i)\.exe$", "", name) if sys.platform == "win32" else name


def read_step(entry: object, key: str) -> Step:
    """Read a step, which is a command or a table with the key `command`."""
    table = {"command": entry} if isinstance(entry, str | list) else entry
    written = read_table(StepTable, table, key)
    if written.stdout is not None:
        check_inside_run(written.stdout, f"{key}.stdout")
    words = _split(written.command, f"{key}.command")
    return Step(key, words, written.stdin, written.stdout, written.exit_codes)


def _split(command: str | list[str], key: str) -> list[str]:
    if isinstance(command, str):
        command = strip_field_spaces(command)
        try:
            # On Windows a backslash is part of a path, and escapes nothing.
            lexer = shlex.shlex(command, posix=True)
            lexer.whitespace_split, lexer.commenters = True, ""
            lexer.escape = "" if sys.platform == "win32" else lexer.escape
            words = list(lexer)
        except ValueError as error:
            raise SpecError(f"{key}: {str(error).lower()}. Mend it, or give a list.") from None
        for operator in sorted(_SHELL_SYNTAX.intersection(shlex.split(command, posix=False))):
            advice = _ADVICE_FOR_OPERATOR.get(operator, "Put it in a script")
            raise SpecError(
                f'{key}: "{operator}" needs a shell, and the command runs without one. '
                f"{advice}, or put it inside sh -c '...'."
            )
        command = words
    if not command or not command[0] or fields(command[0]) or "\0" in "".join(command):
        raise SpecError(f'{key}: start with the name of a program, as in "./solver {{{{x}}}}".')
    return command


def _is_script_file(word: str) -> bool:
    return Path(word).suffix.lower() in SCRIPTS and not fields(word)


@dataclass(frozen=True)
class FileResolver:
    """Makes the files that a command names beside the study available in a run's folder."""

    files: InputFiles
    templates: Collection[Path]
    written: Collection[str | None]
    """The files that a run is to write."""

    def locate(self, step: Step) -> Step:
        key = f"{step.key}.command"
        program, *arguments = step.argv
        words = [self._program(program, key), *(self._argument(word, key) for word in arguments)]
        return replace(step, argv=words)

    def _program(self, program: str, key: str) -> str:
        if has_folder(program) and Path(program) in self.templates:
            return program
        folder = self.files.folder
        if not has_folder(program) and not shutil.which(program) and (folder / program).is_file():
            program = f"./{program}"
        advice = f"Install it, or correct {key}."
        if has_folder(program) and (folder / program).is_file():
            advice = "Allow it to run with chmod +x, or put its interpreter first."
        found = Path(find_program(program, folder, advice))
        # An interpreter in a virtual environment is installed software, not the user's model.
        if has_folder(program) and not (Path(program).anchor or program.startswith("~")):
            if not (found.parent.parent / "pyvenv.cfg").exists():
                self._add_script(found, key)
        elif found.parent == folder:
            self._add_script(found, key)
        return str(found)

    def _argument(self, word: str, key: str) -> str:
        """If the word names a file beside the study, copy that or give its full path."""
        name = re.sub(r"^-[\w-]+=", "", word)
        option = word.removesuffix(name)
        path = self.files.folder / name
        place = self.files.path_in_run(path) if name else Path()
        if (
            not os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises for a very long word)
            or place in (*self.templates, Path("parameters.json"))
            or any(place.match(file) for file in self.written if file)
        ):
            return word
        if path.suffix.lower() in SCRIPTS:
            # A script runs where it is, so that it finds the modules and data beside it.
            self._add_script(path, key)
            return f"{option}{path}"
        if Path(name).anchor:
            return word
        # A copy, because the program may write to it.
        self.files.add_copy(name, key)
        return word if place == Path(name) else f"{option}{place}"

    def _add_script(self, path: Path, key: str) -> None:
        self.files.add(path, key)
        for module in local_imports(path) if path.suffix == ".py" else ():
            self.files.add(module, key)
