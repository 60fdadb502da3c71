"""A first study file, as commented TOML."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from simscout.adapters.draft import Candidate
from simscout.cli.shared.terminal import printable
from simscout.cli.shared.wording import columns
from simscout.problem.goals.goals import number
from simscout.problem.numbers import show
from simscout.problem.trial import Value

_MAX_LISTED = 40
_COST = re.compile("power|area|noise|delay|energy|error|loss|ripple|overshoot", re.IGNORECASE)


def range_around(candidate: Candidate) -> dict[str, Any]:
    """From half the present value to twice it. Nothing tells the scale of a 0."""
    value, (least, most) = candidate.value, candidate.limits
    if not value:
        low, high = (0, min(most, 1)) if most else (max(least, -1), 0)
        return {"low": low, "high": high} | ({"step": 1} if candidate.is_count else {})
    low, high = sorted((value if candidate.is_minimum_size else value / 2, value * 2))
    low, high = max(low, least), min(high, most)
    if candidate.is_count:
        return {"low": int(low) or 1, "high": int(high), "step": 1}
    return {"low": low, "high": high} | ({"log": True} if value > 0 else {})


def study_text(
    benches: Mapping[str, Mapping[str, Any]],
    varied: Sequence[Candidate],
    others: Sequence[Candidate],
    metrics: Mapping[str, Value | None],
    likely: Sequence[str],
) -> str:
    """`metrics` are those of the files as they are, or None where one could not be run.

    `benches` has each file's [simulator] table. A single one is named "".
    """
    files = ", ".join(table.get("file") or table["model"] for table in benches.values())
    as_it_is = "the file as it is" if len(benches) == 1 else "the files as they are"
    numbers = {name: x for name, x in metrics.items() if isinstance(x, float) and x}
    names = [name for name in likely if name in metrics] or list(numbers or metrics) or ["metric"]
    listed = [(name, "" if x is None else show(x)) for name, x in metrics.items()]
    # Every value that would have varied, had there been room, is listed.
    excluded = [x for x in others if x.why_excluded]
    offered = [x for x in others if not x.why_excluded] + excluded[:_MAX_LISTED]
    left_out = len(others) - len(offered)
    has_values = any(candidate.value is not None for candidate in varied)
    lines = [
        f"# A study of {_comment(files)}. `simscout check` tries it once.",
        "budget = 50  # the most simulations to spend",
        "",
        "# Say what you want. With no goal, the study explores the ranges.",
        *_goal_lines(names, metrics),
        *(["#", f"# The metrics{f', with {as_it_is}' * has_values}:"] if metrics else []),
        *map(_comment, columns(listed[:_MAX_LISTED], "#   ")),
        "",
        "[parameters]" + "  # around the file's own values, which are tried first" * has_values,
        *_parameter_lines(varied, ""),
        *(["# These can vary too:"] if others else []),
        *_parameter_lines(offered, "# "),
        *([f"# ... and {left_out} more"] if left_out else []),
    ]
    first = next(iter(benches.values()))
    shared = (
        first
        if len(benches) == 1
        else {
            key: first[key]
            for key in ("kind", "program")
            if key in first and all(table[key] == first[key] for table in benches.values())
        }
    )
    lines += _table_lines("simulator", shared)
    for name, table in benches.items():
        own = {key: value for key, value in table.items() if key not in shared}
        lines += _table_lines(f"benches.{_key(name)}", own)
    return "\n".join(lines) + "\n"


def _table_lines(name: str, table: Mapping[str, Any]) -> list[str]:
    keys = [f"{key} = {_toml(value)}" for key, value in table.items() if key != "outputs"]
    lines = ["", f"[{name}]", *keys] if keys else []
    if outputs := table.get("outputs"):
        lines += ["", f"[{name}.outputs]"]
        lines += [f"{_key(metric)} = {_toml(entry)}" for metric, entry in outputs.items()]
    return lines


def _goal_lines(names: Sequence[str], metrics: Mapping[str, Value | None]) -> list[str]:
    """Examples to edit, which ask for no worse than the file gives now."""
    first, last = names[0], names[-1]
    if isinstance(now := metrics.get(first) or 0, str):
        return [f'# map = "{first}"']
    sign = "<=" if _COST.search(first) else ">="
    aim, other = ("minimize", "maximize") if _COST.search(last) else ("maximize", "minimize")
    return [
        f'# require = ["{first} {sign} {show(number(now), 3)}"]',
        f'# {aim} = ["{last}"]  # or {other}',
    ]


def _parameter_lines(candidates: Sequence[Candidate], prefix: str) -> list[str]:
    rows = []
    for candidate in candidates:
        now = "needs a range" if candidate.value is None else f"now {show(candidate.value, 6)}"
        remarks = filter(None, [now, candidate.why_excluded, candidate.source[:40]])
        entry = f"{_key(candidate.name)} = {_toml(range_around(candidate))}"
        rows.append((entry, _comment(f"# {'; '.join(remarks)}")))
    return columns(rows, prefix)


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_toml(x)}' for key, x in value.items())} }}"
    if isinstance(value, float):
        text = show(value, 12)
        return text if text[-1].isdigit() else f'"{text}"'
    return json.dumps(value, ensure_ascii=False)


def _key(name: str) -> str:
    return name if name.isascii() else _toml(name)


def _comment(text: str) -> str:
    return printable(text).replace("\n", " ")
