"""Writing for a person: results to stdout, and remarks to stderr."""

import shutil
import sys
from contextlib import suppress


def present(*lines: str) -> None:
    print(printable("\n".join(lines)))


def say(*lines: str) -> None:
    _remark("".join(f"{printable(line)}\n" for line in lines))


def say_in_place(text: str) -> None:
    """Overwrite the terminal's last line."""
    width = shutil.get_terminal_size().columns
    _remark("\r\x1b[K" + printable(" ".join(text.splitlines()))[: width - 1])


def printable(text: str) -> str:
    """Names and messages come from users and simulators, and must not steer the terminal."""
    return "".join(c if c.isprintable() or c in "\n\t" else "?" for c in text)


def _remark(text: str) -> None:
    with suppress(OSError):  # a closed pipe or terminal is no reason to stop a study
        print(text, end="", file=sys.stderr, flush=True)
