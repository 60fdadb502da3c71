"""Running a MIF with no display, and saying why OOMMF could not."""

import re

# One line of Tcl, so that OOMMF's errors give the user's own line numbers.
_WITHOUT_WINDOWS = (
    "set simscout_windows {}; set simscout_table {}; "
    "rename Destination simscout_destination; rename Schedule simscout_schedule; "
    "proc Destination {tag program args} {"
    "if {![regexp -nocase {^mm(?!archive)} $program]} {"
    "simscout_destination $tag $program {*}$args} else {lappend ::simscout_windows $tag}}; "
    "proc Schedule {output tag args} {"
    "if {$tag in $::simscout_windows} return; simscout_schedule $output $tag {*}$args; "
    "if {[string equal -nocase $output DataTable]} {set ::simscout_table $tag}}; "
)
# To the archive that has the table, since two would write over each other.
_FINAL_ROW = (
    "if {$simscout_table eq {}} {Destination [set simscout_table simscout] mmArchive}; "
    "catch {Schedule DataTable $simscout_table Done}"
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
    text = re.sub(r"\r\n?|\n|$", lambda _: f"\n{_WITHOUT_WINDOWS}", text, count=1)
    return f"{text}\n\n{_FINAL_ROW}\n"


def complaint(log: str) -> str:
    """OOMMF wraps a cause in layers of context, and names it last."""
    if not (match := _ERROR.search(log)):
        return ""
    said = " ".join(_THROWN.sub("", match[1]).split())
    for pattern, advice in _OBSTACLES.items():
        if found := re.search(pattern, said):
            return advice.format(*found.groups())
    return said if len(said) <= 500 else f"{said[:150]} ... {said[-345:]}"
