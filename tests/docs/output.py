"""Compares the output that a page shows with the real one.

Every number must be as shown, except those listed here, which a fitted model decides. Rounding in
another BLAS build can lead a model to other trials, much as another seed would.
"""

import math
import re

from simscout.problem.numbers import parse_number

ANY = math.inf
NUMBER = r"[+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?(?:meg|[fpnumkGT])?"
BEST_TRIAL = {"is trial #": ANY}
VALUES = {"^r[ceb] #": ANY}
MARGINS = {r"# margin # \(#%\)": ANY}  # the verdict beside them is still compared
TRIALS_TO_SPECS = {r"after # of \d+ simulations: every requirement": ANY}
MIN_POWER = BEST_TRIAL | VALUES | MARGINS | {"^power #": 0.1}  # seeds 1 to 5 span 9%

# For a page and a word in its command: a pattern with # for each number, and a relative tolerance.
TOLERANCES = {
    ("README.md", "run"): MIN_POWER,
    ("docs/tutorials/best-design.md", "run"): MIN_POWER | {"has # designs": 0.5, "^# # #$": ANY},
    ("docs/tutorials/calibration.md", "run"): {
        "^misfit #": 0.001,
        r"^(?:isat|n|rs) # # \(#%\)": 0.1,
        r"isat and n \(#\)": 0.002,
    },
    ("docs/tutorials/earlier-results.md", "run"): TRIALS_TO_SPECS,
    ("docs/tutorials/earlier-results.md", "cases"): {"^amplifiers 2 # #": ANY},
    ("docs/tutorials/legacy-program.md", "run"): (
        MARGINS | {"^(?:width|inner|outer) #": ANY, "^mass #": 0.1}
    ),
    ("docs/tutorials/map.md", "run"): {"^(?:true|false) # trials": ANY, "#%": 0.5},
    ("docs/tutorials/map.md", "predict"): {"Accuracy #%": 0.03},
    ("docs/tutorials/specs.md", "run"): BEST_TRIAL | VALUES | MARGINS | TRIALS_TO_SPECS,
    # The specs fix the product RC, and neither value alone.
    ("docs/tutorials/structure.md", "run"): MARGINS | {r"\) = #": ANY, "# trials lacked": ANY},
    ("docs/tutorials/yield.md", "run"): {
        "after # of": ANY,
        r"^probability\(.*\) # from # to #": 0.01,
        r"^std\(offset\) # from # to #": 0.05,
        "^area #": 0.25,
    }
    | MARGINS,
    ("docs/tutorials/yield.md", "verify"): {"# from # to #": 0.03},
    ("docs/tutorials/yield.md", "explain"): {"^gains #": 0.6},
}


def tolerances(page, command):
    return next((TOLERANCES[page, w] for w in command.words if (page, w) in TOLERANCES), {})


def assert_shows(shown, actual, tolerances=None):
    """Each line that is shown begins one of the actual ones, in order, however it is spaced."""
    remaining = iter(lines(actual))
    for line in lines(shown):
        if line.strip("."):
            loose = loose_numbers(line, tolerances or {})
            assert any(_begins(line, x, loose) for x in remaining), f"No `{line}` in:\n{actual}"


def lines(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def loose_numbers(line, tolerances):
    """The span and the tolerance of each number in the line that need not be exact."""
    return {
        found.span(group): tolerance
        for pattern, tolerance in tolerances.items()
        for found in re.finditer(pattern.replace("#", f"({NUMBER})"), line)
        for group in range(1, found.re.groups + 1)
    }


def _begins(shown, actual, loose):
    spans = sorted(loose)
    edges = [0, *(edge for span in spans for edge in span), len(shown)]
    texts = (shown[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    pattern = f"({NUMBER})".join(
        ".*".join(map(re.escape, re.split(r" ?\.\.\. ?", text))) for text in texts
    )
    found = re.match(pattern + r"(?!\w|\.\d)", actual)  # 2 does not begin 20 or 2.5
    return bool(found) and all(
        math.isclose(parse_number(number), parse_number(shown[slice(*span)]), rel_tol=loose[span])
        for number, span in zip(found.groups(), spans, strict=True)
    )
