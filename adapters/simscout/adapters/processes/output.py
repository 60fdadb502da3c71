"""What a simulator printed: kept and searched in bounded memory, and quoted when it fails."""

import codecs
import io
import itertools
import re
import signal
import tempfile
import weakref
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TextIO

from simscout.adapters.simulator import RunFailedError

_KEPT_BYTES = 4 << 20
_BLOCK_BYTES = 1 << 20
_ERROR_WORD = re.compile(r"error|fatal|exception|panic|abort|fail|cannot|can't", re.IGNORECASE)
# Not "Terminated" or "Broken pipe": scripts end their own helpers with those signals.
_FATAL_SIGNAL = (
    r"(?:Segmentation fault|Memory fault|Bus error|Illegal (?:hardware )?instruction|Killed"
    r"|Floating (?:point )?exception|Abort(?:ed| trap)?|IOT instruction|Bad system call"
    r"|Trace(?:/breakpoint|/BPT)? trap|(?:CPU ?time|Cputime|Cpu|File ?size) limit exceeded"
    r"|Exceeded (?:CPU time|file size) limit)(?:: \d+)? *(?:\(core ?dump(?:ed)?\))?"
)
_CRASH_REPORT = re.compile(
    "|".join(
        [
            # dash, csh and BusyBox give the signal alone, perhaps after an unfinished line.
            rf"(?:^|\.\. ?|[\d%\]]){_FATAL_SIGNAL}$",
            rf": (?:line \d+: +)?\d+(?:: {_FATAL_SIGNAL}$| +{_FATAL_SIGNAL}(?:  |(?<=\)) |\.?/))",
            rf": line \d+: +\d+ {_FATAL_SIGNAL}(?<=exception|.exceeded)",  # bash leaves no gap
            rf"^ +\d+ {_FATAL_SIGNAL} *\| ",  # a later command of a pipeline, in bash
            rf"^(?:zsh:|\[\d+\][ +-]*) +(?:\d+ +)?(?i:{_FATAL_SIGNAL})  ",  # zsh, and csh's jobs
            r"^Command terminated by signal (?:[4-9]|11)$",  # GNU time
            # Messages of language runtimes, for crashes that no shell reports, as in a pipeline.
            r"^Program received signal SIG(?:SEGV|FPE|ABRT|BUS|ILL)\b",  # gfortran
            # "End of file" is excluded: many programs that read commands end that way.
            r"^Fortran runtime error: (?!End of file)",
            r"^forrtl: severe \((?!24\))\d+\): ",  # Intel Fortran
            r"^terminate called (?:after throwing|without)|^libc\+\+abi\S*: terminating",
            r"^\S+: \S+:\d+: .*: Assertion [`'].*' failed\.$",  # glibc
            r"^\*\*\* (?:stack smashing|buffer overflow) detected \*\*\*",
            r"^(?:mpirun|mpiexec|prterun) noticed that process rank .* exited on",  # Open MPI
            r"^= +BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES",  # MPICH
            r"^Fatal Python error: ",
            r'^Exception in thread "main" ',  # Java
            r"^thread 'main' (?:\(\d+\) )?panicked at ",  # Rust
            r"^ERROR: LoadError: ",  # Julia
            r"^Execution halted$",  # R
            r": a signal killed a program in a pipeline$",  # pipelines.bash
        ]
    )
)
_CRASH_WORDS = (
    *("fault", "us error", "instruction", "illed", "exception", "bort", "system call", "trap"),
    *("xceeded", "by signal", "signal SIG", "runtime error", "forrtl", "terminat", "Assertion"),
    *("detected ***", "exited on", "BAD TERMINATION", "Python error", "in thread", "panicked"),
    *("LoadError", "halted"),
)
"""Each crash report has one of these, and a search for them is far quicker than the pattern."""
_TRACEBACK = re.compile(
    r'Traceback \(most recent call last\):\n  File "(.*)", line \d+, in '
    r"(?:<module>|_run_module_as_main)\n(?: .*\n)*(.*)"
)
"""A traceback that starts at a module's top level. The groups are its file and the exception."""


class Stream:
    """A whole stream. Its start and end are in memory, and the rest in a temporary file."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._head = bytearray()
        self._tail = bytearray()
        self._middle: IO[bytes] | None = None
        self._block_ends = [0]

    def add(self, chunk: bytes) -> None:
        (self._head if len(self._head) < _KEPT_BYTES else self._tail).extend(chunk)
        while len(self._tail) > _KEPT_BYTES + _BLOCK_BYTES:
            if self._middle is None:
                self._middle = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
                weakref.finalize(self, self._middle.close)
            self._middle.seek(self._block_ends[-1])
            self._middle.write(zlib.compress(self._tail[:_BLOCK_BYTES], 1))
            self._block_ends.append(self._middle.tell())
            del self._tail[:_BLOCK_BYTES]

    def chunks(self) -> Iterator[str]:
        """The text in order, with `\\n` for each kind of line end."""
        decoder = new_decoder()
        for block in itertools.chain([self._head], self._middle_blocks(), [self._tail]):
            for start in range(0, len(block), _BLOCK_BYTES):
                yield decoder.decode(bytes(block[start : start + _BLOCK_BYTES]))
        yield decoder.decode(b"", final=True)

    def excerpt(self) -> str:
        """The first and last few megabytes, in whole lines."""
        head, tail = self._head, self._tail
        if self._middle:
            head = head.rpartition(b"\n")[0] + b"\n[output left out]\n"
            tail = tail[-_KEPT_BYTES:].partition(b"\n")[2]
        return (head + tail).decode("utf-8-sig", errors="replace")

    def _middle_blocks(self) -> Iterator[bytes]:
        for start, end in itertools.pairwise(self._block_ends):
            assert self._middle
            self._middle.seek(start)
            yield zlib.decompress(self._middle.read(end - start))


def new_decoder() -> io.IncrementalNewlineDecoder:
    return io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8-sig")("replace"), True)


@dataclass(frozen=True)
class Output:
    streams: tuple[Stream, Stream]
    """Standard output and standard error."""
    status: int | None = None
    """The exit status, -N if signal N killed it, or None if it is still running."""
    seconds: float = 0
    """How long it ran, without any time spent suspended."""

    @property
    def stdout(self) -> str:
        return "".join(self.streams[0].chunks())

    @property
    def stderr(self) -> str:
        return "".join(self.streams[1].chunks())

    @property
    def log(self) -> str:
        return log_of([self])

    def failure(self, program: str, cause: str = "") -> RunFailedError:
        """The error for a bad exit. It quotes `cause`, or else the likeliest line of output."""
        status = self.status or 0
        ending = f"exited with status {status}"
        if status >= 0xC0000000:  # an exception on Windows, which is known by its hex code
            ending = f"crashed (0x{status:X})"
        elif status < 0:
            ending = f"was killed ({signal.strsignal(-status)})"
        stdout, stderr = self.streams
        cause = cause or _error_line(stderr.excerpt()) or _error_line(stdout.excerpt())
        return RunFailedError(f"{program} {ending}" + (f": {cause}" if cause else ""), self.log)


def log_of(outputs: Iterable[Output]) -> str:
    """The standard output of each, and then the standard error of each."""
    by_kind = zip(*(output.streams for output in outputs), strict=True)
    texts = (stream.excerpt() for streams in by_kind for stream in streams)
    return "\n".join(text.strip("\n") for text in texts if text.strip())


def find_crash_report(chunks: Iterable[str]) -> str:
    """The first line in which a shell or a runtime library reports a crash, if there is one."""
    for block in whole_lines(chunks):
        if words := [word for word in _CRASH_WORDS if word in block]:
            for line in block.split("\n"):
                if any(word in line for word in words) and _CRASH_REPORT.search(line[-1000:]):
                    # Without the process's id, the same crash always gives the same text.
                    return " ".join(re.sub(r"(?<= )\d{3,}:? ", "", line[-1000:], count=1).split())
    return ""


def find_traceback(chunks: Iterable[str], command: Sequence[str]) -> str:
    """The exception that ended a Python program which `command` started, if there is one.

    A traceback of the command's own script was caught, or else its exit status would say so.
    """
    own = {Path(word).name for word in command}
    own |= {"<string>", "<stdin>"} if Path(command[0]).name.startswith("python") else set()
    text = ""
    for block in whole_lines(chunks):
        text = text[-1000:] + block
        for match in _TRACEBACK.finditer(text):
            if Path(match[1]).name not in own:
                return match[2][:300] or "Traceback (most recent call last)"
    return ""


def _error_line(text: str) -> str:
    lines = [line.strip() for line in text[-20_000:].splitlines() if line.strip()]
    return next(reversed([line for line in lines if _ERROR_WORD.search(line)] or lines), "")[:300]


_LONGEST_LINE = 4 << 20
_LONGEST_MATCH = 4 << 20
_CONTEXT = 1 << 16
"""How many earlier characters a pattern's lookbehind can see."""


def read_chunks(file: TextIO) -> Iterator[str]:
    while chunk := file.read(1 << 20):
        yield chunk


def whole_lines(chunks: Iterable[str]) -> Iterator[str]:
    """Regroup text into blocks of whole lines. A huge line is split at a space, unless JSON."""
    unfinished: list[str] = []
    length = 0
    for chunk in chunks:
        end = chunk.rfind("\n") + 1
        if not end and length > _LONGEST_LINE and not re.match(r'[\s\[]*\{\s*"', unfinished[0]):
            end = chunk.rfind(" ") + 1 or len(chunk)
        if end:
            yield "".join([*unfinished, chunk[:end]])
            unfinished, length = [], 0
        if end < len(chunk):
            unfinished.append(chunk[end:])
            length += len(chunk) - end
    yield "".join(unfinished)


def find_matches(pattern: re.Pattern[str], chunks: Iterable[str]) -> Iterator[re.Match[str]]:
    """As `finditer` on the whole text. A LookupError says that a match is too long."""
    text, position = "", 0
    for chunk in itertools.chain(chunks, [None]):
        text += chunk or ""
        if chunk is not None and len(text) - position < 3 * _LONGEST_MATCH:
            continue
        # A match that starts after this point could still change when more text arrives.
        final_until = len(text) + 1 if chunk is None else len(text) - _LONGEST_MATCH
        for match in pattern.finditer(text, position):
            if match.start() >= final_until:
                break
            if chunk is not None and match.end() - match.start() > _LONGEST_MATCH:
                raise LookupError(
                    f"has a match of '{pattern.pattern}' that is over {_LONGEST_MATCH >> 20} MiB "
                    "long. Write a pattern that matches less"
                )
            yield match
            position = match.end()
        position = max(position, final_until)
        passed = max(position - _CONTEXT, 0)
        text, position = text[passed:], position - passed
