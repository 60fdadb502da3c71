"""Each method, through `simscout run`."""

import itertools
from functools import partial

from benchmarks.sweep.measuring import Case, run_study
from benchmarks.sweep.problems import FRONT, MAP, SINK, SPECS, function, write_results

_PROPOSALS = 12
_PAD = {
    "name": "pad",
    "seed": 1,
    "minimize": ["abs(gain - 0.2) + mismatch"],
    "parameters": {
        "pad": {
            "network": {
                "nodes": 5,
                "max_parts": 6,
                "fixed": ["in", "out", "0"],
                "parts": {"R": {"terminals": 2, "low": 5, "high": 2000, "log": True}},
            }
        }
    },
}


def whole_study(study, folder, trials, pause=0, model="clocked_heat_sink"):
    log = folder / "runs.log"
    simulator = function(model, log=str(log), pause=pause)
    cost = run_study(folder, study | {"budget": trials, "simulator": simulator})
    runs = [tuple(map(float, line.split())) for line in log.read_text().splitlines()]
    waits = sorted(after[0] - before[1] for before, after in itertools.pairwise(runs))
    cost.simulator = sum(end - start for start, end in runs)
    cost.start_up = cost.own - sum(waits[:-1])  # the longest is for the method's libraries
    return cost


def after_results(study, folder, earlier):
    """A method with a model takes too long over thousands of trials, so it gets them as data."""
    study = study | {"data": write_results(folder, earlier)}
    return whole_study(study, folder, _PROPOSALS, pause=0.05)


def _without_model(name, goal):
    return Case(name, "trials", 200, partial(whole_study, SINK | goal | {"method": name}))


def _with_model(name, goal, **options):
    study = SINK | goal | {"method": {"name": name.partition(",")[0], **options}}
    return Case(name, "earlier results", 100, partial(after_results, study))


def _structure(name, usual):
    run = partial(whole_study, _PAD | {"method": name}, model="clocked_attenuator")
    return Case(f"{name}, a structure", "trials", usual, run)


CASES = [
    *(_without_model(name, SPECS) for name in ("random", "sobol", "lhs", "cigar")),
    _without_model("nsga2", FRONT),
    _without_model("rrcf", {}),
    _with_model("auto, specs", SPECS),
    _with_model("auto, a front", FRONT),
    _with_model("auto, a map", MAP),
    _with_model("nn-milp", SPECS),
    _with_model("dispatch", SPECS, coarse={"population": 4}),
    *(_with_model(name, MAP) for name in ("pof", "entropy", "edsd", "nv")),
    _structure("nsga2", 200),
    _structure("dispatch", 50),
    _structure("auto", 30),
]
