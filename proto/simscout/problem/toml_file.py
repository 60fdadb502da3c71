"""Reading TOML, with advice for the slips that people make in it."""

import re
from pathlib import Path
from typing import Any

from simscout.problem.errors import SpecError

_ADVICE = {
    r"^Cannot (overwrite|declare)|^Duplicate": "That key or table stands twice. Remove one.",
    r"[\u201c\u201d\u201e\u2018\u2019]": 'Use straight quotes: "text".',
    r"[^\S \t\n]|\u200b": "It has a no-break or hidden space, as from a web page. Type it anew.",
    r"\n\s*```": "Remove the code fence.",
    r'\n.*".*\\': "Write a path with / or in single quotes: 'C:\\sims\\amp.cir'.",
    r"= *[+-]?\d+,\d": "Decimals take a point: 1.5.",
    r"[=,\[] *[+-]?(\.\d|\d+\.(?!\d))": "A point needs a digit on each side: 0.5 or 5.0.",
    r"= *(True|False)\b": "Write true and false in lower case.",
    r"\{[^}]*$|, *\}": "A { table } must stand on one line, with no comma at its end.",
    r"": 'Text and numbers with a suffix need quotes: "1k".',
}
"""By a pattern for the parser's message, a line end, and the line that it points at."""


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib  # commands that only name a study never need it

    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SpecError(f"cannot read it: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise SpecError("it is not UTF-8 text. Save it as UTF-8.") from None
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # an endless integer is a plain ValueError
        place = re.search(r"\(at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1 if place else -1]
        evidence = f"{error}\n{line[:500]}"
        advice = next(words for pattern, words in _ADVICE.items() if re.search(pattern, evidence))
        raise SpecError(f"it is not valid TOML: {error}. {advice}") from None
