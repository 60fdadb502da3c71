"""The deck's `.control` commands: what they report, and the commands that a run adds to them.

A run drives everything from `.control` and ends in `quit`, so both engines do the same work.
"""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass

from simscout.adapters.ngspice.cards import Card, names_in
from simscout.adapters.ngspice.netlist import Netlist
from simscout.adapters.waveforms.plot import spice_unit
from simscout.problem.numbers import read_float

STARTED = "simscout-analysis-started"
ENDED = "simscout-analysis-ended"
ASSIGNED = "simscout-assigned"
MEASURED = "simscout-measured"
WINDOW = "simscout_window_"
WINDOW_KINDS = "max", "avg"
RAW_FILE = "simscout.raw"
PLOT_START = "simscout_next_analysis"
RIGHT_ANGLE = "simscout_right_angle"

_DIGITS = ["set numdgt=15", "set measureprec=15"]
_SETS_DIGITS = re.compile(r"(?:(?:un)?set|options?)\s.*\b(?:numdgt|measureprec)\b", re.IGNORECASE)
# OpenMP's waiting threads spin, which on a busy machine costs a hundred times the simulation.
_SETTINGS = [".control", "set num_threads=1", *_DIGITS, ".endc"]
_VECTOR = re.compile(r"[@a-z_][\w.#@]*(\([\w.#,+-]*\))?(\[\w+\])?")
_PRINT_KEYWORDS = {"col", "line", "all", "allv", "alli", "ally", "and", "or", "not"}
_PRINT_KEYWORDS |= {"gt", "lt", "ge", "le", "eq", "ne"}
_WINDOWED = re.compile(
    r"(\.?meas(?:ure)?)\s+(\w+)\s+(\S+)\s+(?:pp|avg|integ\w*|m(?:ax|in)(?:_at)?)\s.*?"
    r"\b((?:from|to)\s*=.*)",
    re.IGNORECASE,
)
_SWEEPS = {"i": "i-sweep", "r": "res-sweep"}
_LET = re.compile(r"""(?:let|set|echo)\s+["']?\s*([\w.]+)\s*(?:\[.*?\])?\s*=(.*)""")


@dataclass(frozen=True)
class ControlScript:
    reported: tuple[str, ...]
    """The names that the deck measures or prints."""
    sources: Mapping[str, set[str]]
    """The names from which each vector is computed."""
    probes: Mapping[str, str]
    """For each output expression that the deck does not report, the vector added to print it."""
    lets: tuple[tuple[str, str], ...]
    """Each vector that `let` assigns, with its expression."""
    added_lets: Set[str]
    """The expressions of the `let`s that simscout adds. They may fail without harm."""
    units: Mapping[str, str]
    """The unit of each measurement, where its card implies one."""


def read_control(
    netlist: Netlist, wanted: Sequence[str], captured: Sequence[str] = ()
) -> ControlScript:
    reported: list[str] = []
    sources: dict[str, set[str]] = {}
    lets, units = [], {}
    for card in netlist.all_cards:
        words = card.text.lower().split()
        if card.keyword in ("meas", ".meas", ".measure") and len(words) > 2 and "$" not in words[2]:
            reported.append(words[2])
            units[words[2]] = _unit_of_measurement(words)
            sources.setdefault(words[2], set()).update(vectors_in(" ".join(words[3:])))
        elif card.in_control and (match := _LET.match(card.text.lower())):
            sources.setdefault(match[1], set()).update(vectors_in(match[2]))
            if card.keyword == "let":
                lets.append((match[1], match[2]))
        reported += _printed_vectors(card)
    unreported = dict.fromkeys(text for text in wanted if text.lower() not in reported)
    probes = {text: f"simscout_output_{index}" for index, text in enumerate(unreported)}
    sources |= {vector: vectors_in(text) for text, vector in probes.items()}
    ours = {parenthesized(text) for text in (*probes, *captured)}
    units |= {name: "" for name, _ in lets}  # which may scale a measurement
    return ControlScript(tuple(dict.fromkeys(reported)), sources, probes, tuple(lets), ours, units)


def instrument(
    netlist: Netlist,
    script: ControlScript,
    at_op: Sequence[str] = (),
    at_end: Sequence[str] = (),
    wrdata_header: bool = False,
) -> tuple[dict[int, str], list[str]]:
    """New text for some of the netlist's lines, by index, and the cards to add at its end.

    The commands `at_op` follow the deck's `op`, or one that is added after all else.
    `wrdata_header` has `wrdata` write a header.
    """
    probing = []
    for text, vector in script.probes.items():
        probing += [f"let {vector} = {parenthesized(text)}", f"print {vector}"]
    if at_op and not any(card.in_control and card.keyword == "op" for card in netlist.cards):
        probing += [*_with_status_markers("op"), *at_op]
    probing += at_end
    changes: dict[int, str] = {}
    settings = _SETTINGS
    dot_sweep = sweep = next(
        (_sweep_vector(x) for x in netlist.all_cards if x.keyword == ".dc"), "v-sweep"
    )
    for card in netlist.cards:
        if card.keyword in ("dc", "run"):
            sweep = _sweep_vector(card) if card.keyword == "dc" else dot_sweep
        if card.keyword == ".control" and settings:
            commands, settings = [*settings, card.text], []
        elif card.in_control and (card.analysis or card.keyword in ("run", "resume")):
            commands = [*_with_status_markers(card.text), *(at_op if card.keyword == "op" else ())]
        elif card.in_control and card.keyword == "let" and (let := _LET.match(card.text.lower())):
            commands = [card.text, f"echo {ASSIGNED} {let[1]}"]
        elif card.in_control and card.keyword in ("quit", "exit"):
            commands = [*probing, card.text]
        elif card.in_control and _SETS_DIGITS.match(card.text):
            commands = [card.text, *_DIGITS]
        elif card.in_control and card.keyword == "wrdata" and wrdata_header:
            commands = ["set wr_vecnames", card.text]
        elif card.in_control and card.keyword == "meas":
            commands = [*_window_checks(card, sweep), card.text, *_marker_after(card)]
        elif checks := _window_checks(card, dot_sweep):
            commands = [*checks, card.text]
        elif card.keyword == ".backanno" or _mimics_result(card, script):
            commands = []  # LTspice ends each netlist with the first, which does nothing
        elif len(vectors := _printed_vectors(card)) > 1:
            # `print a b` prints neither if one is undefined.
            commands = [f"print {vector}" for vector in vectors]
        else:
            continue
        changes |= dict.fromkeys(range(card.first, card.last + 1), "")
        changes[card.first] = "\n".join(commands) + "\n"
    has_cards = any(card.analysis and not card.in_control for card in netlist.all_cards)
    running = _with_status_markers("run") if has_cards and "run" not in netlist.keywords else []
    return changes, [*settings, ".control", *running, *probing, "quit", ".endc"]


def capture_commands(signals: Sequence[str]) -> list[str]:
    """Commands that write `signals` from every analysis. An analysis need not have every signal."""
    if not signals:
        return []
    commands = ["set filetype=binary", "set appendwrite", "foreach simscout_plot $plots"]
    commands += ["strcmp simscout_other $simscout_plot const", "if $simscout_other <> 0"]
    commands += ["setplot $simscout_plot"]
    # `write` writes nothing if one of its vectors is missing, so each vector gets its own `write`.
    vectors = {PLOT_START: "0"} | captured_vectors(signals)
    if re.search(r"(?i)\b(vp|c?ph|phase)\s*\(", " ".join(signals)):
        vectors[RIGHT_ANGLE] = "ph(j(1))"  # it shows whether `set units=degrees` holds
    for name, text in vectors.items():
        commands += [f"let {name} = {parenthesized(text)}", f"write {RAW_FILE} {name}"]
    return [*commands, "end", "end"]


def captured_vectors(signals: Sequence[str]) -> dict[str, str]:
    return {f"simscout_signal_{index}": text for index, text in enumerate(signals)}


def vectors_in(text: str) -> set[str]:
    """`tran1.top` is the vector `top`, in the plot `tran1`."""
    return names_in(text.replace(".", " "))


def parenthesized(expression: str) -> str:
    """The brackets tell ngspice's errors about an added `let` from those about the deck's own."""
    return f"({expression})"


def is_instrumented(card: Card) -> bool:
    """Whether it is a measurement to which a run adds lines."""
    return (card.in_control and card.keyword == "meas") or bool(_WINDOWED.match(card.text))


def _unit_of_measurement(words: Sequence[str]) -> str:
    _, analysis, _, kind, vector, *_ = *words, "", ""
    if kind in ("trig", "when", "max_at", "min_at"):
        return {"tran": "s", "ac": "Hz", "sp": "Hz"}.get(analysis, "")
    return spice_unit(vector) if kind in ("find", "max", "min", "pp", "avg", "rms") else ""


def _marker_after(measurement: Card) -> list[str]:
    """Mark its end on stdout, since from version 47 a failure is reported only on stderr."""
    words = measurement.text.lower().split()
    return [f"echo {MEASURED} {words[2]}"] if words[2:] and ">" not in measurement.text else []


def _window_checks(card: Card, sweep: str) -> list[str]:
    """Measurements of the sweep itself over the card's window.

    ngspice gives 0 for a window that holds no point of the sweep, with no other sign of it. Only
    in such a window are the largest and the mean value of the sweep both 0.
    """
    if not (words := _WINDOWED.match(card.text)):
        return []
    command, analysis, name, window = words.groups()
    axis = {"tran": "time", "dc": sweep}.get(analysis.lower(), "frequency")
    return [
        f"{command} {analysis} {WINDOW}{kind}_{name} {kind} {axis} {window}"
        for kind in WINDOW_KINDS
    ]


def _sweep_vector(dc: Card) -> str:
    """What ngspice calls the axis of a `dc` analysis."""
    swept = dc.rest.lower()
    return "temp-sweep" if swept.startswith("temp") else _SWEEPS.get(swept[:1], "v-sweep")


def _with_status_markers(command: str) -> list[str]:
    """Print the analysis's status on stdout, since an abort is reported only on stderr."""
    return [f"echo {STARTED}", command, f"echo {ENDED} $sim_status"]


def _mimics_result(card: Card, script: ControlScript) -> bool:
    """Whether an `echo` prints a `name = ...` line that would be mistaken for a result.

    Examples are `echo "gain =" gain`, which lacks `$&`, and the caption `echo "L = 10 mH"`.
    """
    is_redirected = ">" in re.sub('"[^"]*"', "", card.text)
    if card.keyword != "echo" or is_redirected or not (match := _LET.match(card.text.lower())):
        return False
    first, *rest = match[2].replace('"', " ").split() or [""]
    if "$" in card.text:  # `echo bw = $&bw_mhz MHz` would replace the measurement in hertz
        is_other = first.startswith("$&") and vectors_in(first) != {match[1]}
        return is_other and bool(rest) and match[1] in script.reported
    if read_float(first) is not None:
        return bool(rest)
    return (
        match[1] in script.reported or first in {*script.reported, *script.sources} or "(" in first
    )


def _printed_vectors(card: Card) -> list[str]:
    """The arguments of a `print` that lists nothing but vectors."""
    if not card.in_control or card.keyword != "print":
        return []
    words = card.rest.lower().split()
    return words if all(map(_VECTOR.fullmatch, words)) and _PRINT_KEYWORDS.isdisjoint(words) else []
