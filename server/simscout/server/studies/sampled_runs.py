"""Queueing the samples of a sampled study: those of its search, and those of a design's test.

A search gives every design the same random samples (common random numbers), so that designs differ
only by their parameters. A test draws its own.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import bdtr, ndtri

from simscout.problem.goals.goals import Limit, number
from simscout.problem.goals.operations import PROBABILITY
from simscout.problem.limits import MAX_RUNS_OF_A_TRIAL
from simscout.problem.problem import Problem
from simscout.problem.run_plan import run_seed
from simscout.problem.sample_sizes import (
    LEAST_SAMPLES,
    highest_share,
    least_samples,
    share_to_prove,
    surrogate_samples,
)
from simscout.problem.trial import REPEAT, Point, RunKey, TrialState
from simscout.server.methods.history import Testing
from simscout.server.methods.method import SampleRequest
from simscout.server.models.cube import Floats
from simscout.server.models.response_surface import ResponseSurface
from simscout.server.models.sampling import LEAST_WIDE, lacking_wide_scores, samples_to_prove
from simscout.server.store.records import NewRun, Sample, TrialRecord
from simscout.server.studies.sampled_designs import SampledDesign, SampledDesigns
from simscout.server.studies.sampled_verdicts import MAX_SURROGATE_FACTOR, wide_scores_of
from simscout.server.studies.study import Study

_BEYOND = 1.5
"""A surface is tested at most so many deviations beyond what the requirements ask."""
_WANTED_POWER, _MAX_FAILURES = 0.85, 5
_FIRST_BATCH, _MAX_BATCH = 16, 2000


def add_samples(study: Study, number: int, requests: Iterable[SampleRequest]) -> int:
    """Queue those runs of the samples that the trial lacks, and return how many."""
    (trial, runs), designs = study.index.with_runs(number), _designs(study)
    if trial.state in (TrialState.LOST, TrialState.WITHDRAWN):
        return 0
    corners = list(study.problem.plan.corners)
    numbers = {(x.sample["draw"], *x.sample["scores"]): x.replicate for x in runs if x.sample}
    asked = {(x.key, x.replicate) for x in runs if x.state is not TrialState.WITHDRAWN or x.reason}
    new = []
    for request in requests:
        sample = _sample(study.problem, trial, request.draw, np.array(request.scores))
        replicate = numbers.setdefault((request.draw, *sample["scores"]), len(numbers) + 1)
        chosen = {corners[place] for place in request.corners}
        keys = designs.with_prerequisites(sorted(x for x in designs.needed if x.corner in chosen))
        new += [NewRun(key, replicate, sample) for key in keys if (key, replicate) not in asked]
        asked |= {(key, replicate) for key in keys}
    study.add_runs(trial, runs, new)
    return len(new)


def split(study: Study, trial: TrialRecord) -> None:
    """Give a queued design the usual random samples, or a test its first."""
    if trial.repeats:
        _continue_test(study, trial, math.inf)
        return
    plan = study.problem.plan
    corners = range(len(plan.corners))
    draws = range(1, plan.replicates + 1)
    add_samples(study, trial.id, [SampleRequest(0, corners, draw) for draw in draws])


def test_size(study: Study) -> int:
    """The fewest runs of a test."""
    return least_samples(study.problem) * len(_designs(study).needed)


def has_test(study: Study, number: int) -> bool:
    """Its other repeats are verifications."""
    index = study.index
    return any(index.with_runs(x)[0].test_number for x in index.repeats.get(number, ()))


def start_test(study: Study, number: int, runs_left: float) -> bool:
    """Queue the design's test, if the budgets allow one that it can pass."""
    index, problem = study.index, study.problem
    trial, keys = index.with_runs(number)[0], len(_designs(study).needed)
    if has_test(study, number) or trial.state is not TrialState.MEASURED or not index.budget_left:
        return False
    repeat = study.draft(trial.parameters, REPEAT)
    repeat.repeats, repeat.test_number = number, len(index.repeats) + 1
    most = min(runs_left, MAX_RUNS_OF_A_TRIAL) // keys
    risk = problem.risk / repeat.test_number**2
    repeat.planned_samples = _planned_samples(problem, _design(study, number), risk, most)
    if most < (surrogate_samples(problem) if problem.variation else repeat.planned_samples):
        return False
    study.add(repeat)
    return _continue_test(study, repeat, runs_left)


def continue_tests(study: Study, runs_left: float) -> bool:
    """Queue the next samples of an undecided test. Returns whether there were any."""
    index = study.index
    for design in [x for x in index.open if x in index.repeats]:
        repeats = [index.with_runs(x)[0] for x in index.repeats[design]]
        is_idle = not any(x.id in index.active for x in repeats)
        tests = [x for x in repeats if x.test_number and x.state is TrialState.MEASURED]
        if is_idle and tests and _continue_test(study, tests[-1], runs_left):
            return True
    return False


def _continue_test(study: Study, repeat: TrialRecord, runs_left: float) -> bool:
    problem, design = study.problem, _design(study, repeat.repeats)
    runs = study.index.with_runs(repeat.id)[1]
    runs_left = min(runs_left, MAX_RUNS_OF_A_TRIAL - len(runs))
    assert design.sampled
    if runs and design.sampled.testing is not Testing.OPEN:
        return False
    designs = _designs(study)
    keys = designs.with_prerequisites(sorted(design.wanted if runs else designs.needed))
    ended = [x for x in runs if x.key in keys and x.state is not TrialState.WITHDRAWN]
    sizes = Counter(x.replicate for x in ended)  # a revision may need runs that a sample lacks
    made = {x.replicate: x.sample for x in ended if x.sample and sizes[x.replicate] == len(keys)}
    last = max((x.replicate for x in runs), default=0)
    rng = np.random.default_rng([problem.table["seed"], repeat.id, last])
    scored = np.reshape([x["scores"] for x in made.values()], (len(made), len(problem.variation)))
    chosen = _chosen_scores(problem, design, scored, wide_scores_of(problem, repeat), rng)
    if not chosen:
        drawn = sum(bool(sample["draw"]) for sample in made.values())
        count = min(max(drawn // 2, _FIRST_BATCH), _MAX_BATCH // len(keys) + 1)
        left = max(max(design.planned, repeat.planned_samples) - drawn, 1)
        is_affordable = left * len(keys) <= runs_left
        chosen = [None] * int(min(count, left) * (is_affordable or not runs))
    new = []
    for replicate, scores in enumerate(chosen[: int(runs_left) // len(keys)], last + 1):
        sample = _sample(problem, repeat, replicate * (scores is None), scores, replicate)
        new += [NewRun(key, replicate, sample) for key in keys]
    study.add_runs(repeat, runs, new)
    return bool(new)


def _chosen_scores(
    problem: Problem, design: SampledDesign, earlier: Floats, wide: Floats, rng: np.random.Generator
) -> list[Floats | None]:
    """The next samples that test the surfaces, with None for a random one.

    The first are random or wide, and show each part's direction. Of the rest, half lie near the
    parts' bounds, and the others begin with the opposites of the wide ones.
    """
    made, width, least = len(earlier), len(problem.variation), surrogate_samples(problem)
    if not width or (made and not design.surfaces):
        return []
    if made < width + 8:
        return [*wide, *[None] * (width + 8 - len(wide))][made:]
    if made >= least and len(further := lacking_wide_scores(wide, earlier)):
        return list(further)  # a revision asks for a higher yield
    count = least - made if made < least else min(least // 2, MAX_SURROGATE_FACTOR * least - made)
    asked = float(ndtri(highest_share(problem)))

    def urgency(tail: tuple[ResponseSurface, int]) -> tuple[bool, float]:
        surface, part = tail
        distance = surface.distances[part]
        needed = min(abs(distance), max(asked, surface.least_reach))
        is_reached = surface.reach(part, np.sign(distance)) >= needed
        return made >= least and is_reached, abs(distance)

    every = ((x, part) for x in design.surfaces for part in x.tails if x.distances[part])
    tails, opposites = sorted(every, key=urgency), list(-wide) * (made < least)
    chosen: list[Floats | None] = []
    for place in range(count):
        scores = rng.normal(size=width)
        if place % 2 == 0 and tails and count - place > len(opposites):
            surface, part = tails[place // 2 % len(tails)]
            farthest = max(asked + _BEYOND, surface.least_reach)
            along = np.clip(surface.distances[part], -farthest, farthest)
            along += 0.3 * rng.normal() - scores @ surface.directions[part]
            chosen.append(scores + along * surface.directions[part])
        elif opposites:
            chosen.append(opposites.pop(0))
        else:
            chosen.append(LEAST_WIDE * scores if place % 6 == 5 and made >= least else None)
    return chosen


def _planned_samples(problem: Problem, design: SampledDesign, risk: float, most: float) -> int:
    """Enough that the design should pass, by its own estimates, on random samples alone."""
    needs = [_samples_for(problem, limit, design, risk, most) for limit in problem.limits]
    return max(LEAST_SAMPLES, *needs, problem.replicates)


def _samples_for(
    problem: Problem, limit: Limit, design: SampledDesign, risk: float, most: float
) -> int:
    if not (share := share_to_prove(problem, limit)):
        return 2 * LEAST_SAMPLES if most >= 2 * LEAST_SAMPLES and limit.needs_simulation else 0
    names = problem.scope.statistics_behind(limit.quantity)
    own = [number(design.metrics[x]) for x in names if problem.statistics[x].kind == PROBABILITY]
    # The estimate flatters the design, so its failures are doubled.
    rate = max((2 * min(x, 1 - x) for x in own if not math.isnan(x)), default=(1 - share) / 5)
    counts = [samples_to_prove(share, risk, failures) for failures in range(_MAX_FAILURES + 1)]
    allowed: Sequence[int] = [count for count in counts if count <= most] or counts[:1]
    is_likely = (bdtr(n, count, min(rate, 1)) >= _WANTED_POWER for n, count in enumerate(allowed))
    return next((count for count, x in zip(allowed, is_likely, strict=True) if x), allowed[-1])


def _sample(
    problem: Problem, trial: TrialRecord, draw: int, scores: Floats | None, number: int = 0
) -> Sample:
    """All runs of a sample share its seed, as they stand for one specimen."""
    stream = trial.id if trial.repeats else 0
    seed = run_seed(problem.table["seed"], stream, RunKey(), number or draw)
    if draw or scores is None:
        rng = np.random.default_rng([problem.table["seed"], stream, draw, 1])
        scores = rng.normal(size=len(problem.variation))
    return _sample_at(problem, trial.parameters, draw, seed, scores)


def verifying_sample(problem: Problem, point: Point, name: str, draw: int) -> Sample:
    seed = run_seed(problem.table["seed"], name, RunKey(), draw)
    scores = np.random.default_rng([seed, draw, 2]).normal(size=len(problem.variation))
    return _sample_at(problem, point, draw, seed, scores)


def _sample_at(problem: Problem, point: Point, draw: int, seed: int, scores: Floats) -> Sample:
    values = problem.variation.values(list(scores), point)
    inputs: Point = {name: float(value) for name, value in values.items()}
    computed = problem.relations.computed(point | inputs)  # formulas follow their parameters
    inputs |= {name: value for name, value in computed.items() if value != point.get(name)}
    return {"draw": draw, "seed": seed, "scores": scores.tolist(), "inputs": inputs}


def _designs(study: Study) -> SampledDesigns:
    assert isinstance(study.index.designs, SampledDesigns)
    return study.index.designs


def _design(study: Study, number: int) -> SampledDesign:
    design = study.index.design_of(study.index.with_runs(number))
    assert isinstance(design, SampledDesign)
    return design
