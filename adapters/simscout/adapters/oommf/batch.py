"""Running a MIF with no display, and saying why OOMMF could not."""

import re

from simscout.adapters.oommf.mif import without_comments

_DESTINATION = re.compile(r"\bDestination[ \t]+(\w+)[ \t]+(mm[A-Za-z]+)")
_SENDING = re.compile(
    r"""\b(?:Destination[ \t]+(\w+)|Schedule[ \t]+(?:"[^"]*"|\{[^}]*\}|\S+)[ \t]+(\w+))"""
    r"(?:\$\{\w+\}|\[[^\]]*\]|[^;}\r\n])*"
)
_ERROR = re.compile(r"^(?:\*\*\* |ERROR:? )(.*?)(?=^ See log|^\[\d|^ +in file:|\Z)", re.M | re.S)
_THROWN = re.compile(r'Error thrown from inside "\w+" ---|--- ERROR$')
_OBSTACLES = {
    r"Error reading input file (\S+)": (
        "the MIF needs the file {}, which is missing or unreadable. Put it beside the MIF"
    ),
    r"Unrecognized Specify Block: (\w+)": (
        "this OOMMF has no class {}. Check its spelling, or name an OOMMF that was built with that "
        "extension in simulator.program"
    ),
    r"wrong # args: should be \"\w+CreateExtObject": (
        "a Specify command lacks its block. Each needs a name, then braces, starting on one line"
    ),
}


def for_batch(text: str) -> str:
    """The MIF without windows, and with its final state as the last row of a table.

    With no display, OOMMF waits for ever for a window. And after `Schedule ... Step 100`, the
    last row may be 99 steps old.
    """
    code = without_comments(text)
    programs = {tag: program.lower() for tag, program in _DESTINATION.findall(code)}
    for match in reversed(list(_SENDING.finditer(code))):
        if programs.get(match[1] or match[2], "mmarchive") != "mmarchive":
            text = text[: match.start()] + text[match.end() :]
    archive = next((tag for tag, program in programs.items() if program == "mmarchive"), "none")
    # The file's own archive, unless an `if` left it out: two would write over each other.
    return (
        f"{text}\nif {{[catch {{Schedule DataTable {archive} Done}} simscout_error]"
        " && [string match {Unknown Destination*} $simscout_error]} "
        "{Destination simscout mmArchive; Schedule DataTable simscout Done}\n"
    )


def complaint(log: str) -> str:
    """OOMMF wraps a cause in layers of context, and names it last."""
    if not (match := _ERROR.search(log)):
        return ""
    said = " ".join(_THROWN.sub("", match[1]).split())
    for pattern, advice in _OBSTACLES.items():
        if found := re.search(pattern, said):
            return advice.format(*found.groups())
    return said if len(said) <= 500 else f"{said[:150]} ... {said[-345:]}"
