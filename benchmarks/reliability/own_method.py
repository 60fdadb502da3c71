"""`auto`, by the server's own steps, with its default options."""

from benchmarks.reliability.cases import SENSITIVITY
from benchmarks.reliability.results import truth_of
from benchmarks.sizing.own_methods import version
from harness.driver import Driver

VERSIONS = version({"name": "auto"})
BUDGET = 200


def auto(case, seed):
    """Its estimate at each step, and whether its last interval holds the truth."""
    text = "sobol(g)" if case.name in SENSITIVITY else "probability(g < 0)"
    variation = {f"x{index}": entry for index, entry in enumerate(case.inputs)}
    driver = Driver({"seed": seed, "budget": BUDGET, "estimate": text, "variation": variation})
    trace = []

    def note():
        if result := driver.statistics.get(text, {}).get(""):
            is_sobol = case.name in SENSITIVITY
            value = [*result.first.values(), *result.total.values()] if is_sobol else result.value
            trace.append((len(driver.metrics), value))
        return result

    def simulate(**inputs):
        note()
        return {"g": float(case.g(*inputs.values()))}

    driver.run(simulate)
    last = note()
    return trace, [] if case.name in SENSITIVITY else [last.low <= truth_of(case) <= last.high]
