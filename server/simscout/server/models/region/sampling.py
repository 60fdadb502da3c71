"""Uniform samples of what a group of rules allows, by the first of these that works.

1. A list of all allowed combinations, if the axes are discrete.
2. Rejection, from draws that have listed levels, and are sorted, lie on a simplex or have their
   equalities solved.
3. Hit-and-run (Smith, 1984), if the axes are continuous and the rules linear.
4. A Metropolis walk, from what rejection found or else from projections of random points.

The first two are exact. The others are Markov chains, and stop on a count of their work.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from simscout.server.models.cube import Floats
from simscout.server.models.region.moves import Dependents, walk
from simscout.server.models.region.projection import project
from simscout.server.models.region.rules import MAX_TABULATED, Rules

_MAX_LISTED_VALUES = 4_000_000
_BATCH_VALUES, _MAX_BATCHES = 200_000, 16
_CHAINS, _SNAPSHOTS = 128, 8
_MAX_CHORD_WORK = 100_000_000
"""Steps of hit-and-run before the first snapshot, times chains, times inequalities."""
_MAX_WALK_WORK = 20_000
"""Steps of the walk before the first snapshot, times axes."""
_PROJECTIONS, _MAX_FAILURES = 12, 4
_CASE_PROBES = 128
_MAX_CHAIN_CASES = 8
"""Further cases get only what rejection finds."""


def every_allowed(rules: Rules) -> Floats | None:
    """A row for each allowed combination of levels, or None if they are too many to list.

    Axes are added one by one. A beginning is dropped once no end can make a separable rule hold.
    """
    if rules.is_continuous.any() or rules.sizes.max() > MAX_TABULATED:
        return None
    separation = rules.separation
    terms = [
        slopes[:, None] * np.arange(size) + separation.tables.get(place, 0)
        for place, (slopes, size) in enumerate(zip(separation.slopes.T, rules.sizes, strict=True))
    ]
    is_equality = np.array([x.sign == "==" for x in separation.comparisons], dtype=bool)
    tops = np.array([-1e-12 if x.sign == "<" else 1e-8 for x in separation.comparisons])
    least, most = (sum(end(x, axis=1) for x in terms) for end in (np.min, np.max))
    positions, sums = np.empty((1, 0), dtype=np.int16), separation.offsets[None]
    for own in terms:
        if len(sums) * own.shape[1] * (len(own) + positions.shape[1] + 1) > _MAX_LISTED_VALUES:
            return None
        least, most = least - own.min(axis=1), most - own.max(axis=1)
        new = sums[:, None] + own.T
        rows, levels = np.nonzero(
            ((new + least <= tops) & (~is_equality | (new + most >= -1e-8))).all(axis=2)
        )
        positions = np.column_stack([positions[rows], levels.astype(np.int16)])
        sums = new[rows, levels]
    units = rules.units(positions.astype(float))
    return np.asarray(units[rules.holds(units)])


def from_list(rules: Rules, listed: Floats, size: int, rng: Generator) -> Floats:
    """Levels of log steps count by their shares of their axes."""
    positions = rules.positions(listed)
    shares = (rules.units(positions + 0.5) - rules.units(positions - 0.5)) * rules.sizes
    return _resampled(listed, shares.prod(axis=1), size, rng)


def uniform_sample(rules: Rules, size: int, rng: Generator) -> Floats:
    """Up to `size` rows. There are none if no allowed point was found."""
    # Cases with other equalities have other dimensions, so their volumes cannot be compared.
    if rules.has_optional_equality or rules.has_varying_equality:
        return _case_by_case(rules, size, rng)
    hits, weights = _by_rejection(rules, size, rng)
    effective = _effective_size(weights)
    if effective >= min(size, _CHAINS * _SNAPSHOTS) * (1 - 1e-6):
        return _resampled(hits, weights, min(size, round(effective)), rng)
    if (in_polytope := _hit_and_run(rules, rng)) is not None:
        return in_polytope
    if not len(hits):
        hits = _projections(rules, _PROJECTIONS, rng)
        weights = np.ones(len(hits))
    if not len(hits):
        return hits
    count = len(rules.axes)
    steps = min(100 + 40 * count, _MAX_WALK_WORK // count) // (4 if effective > _CHAINS else 1)
    snapshots = [walk(rules, _resampled(hits, weights, _CHAINS, rng), steps, rng)]
    for _ in range(_SNAPSHOTS - 1):
        snapshots.append(walk(rules, snapshots[-1], 1 + steps // _SNAPSHOTS, rng))
    return np.vstack(snapshots)


def _case_by_case(rules: Rules, size: int, rng: Generator) -> Floats:
    """Each case of the logic is uniform, and has the share of random points that are nearest it."""
    ranks = rng.random((_CASE_PROBES, len(rules.axes))).argsort(axis=0)
    hypercube = (ranks + rng.random(ranks.shape)) / _CASE_PROBES
    cases = defaultdict(list)
    for probe in _with_allowed_levels(rules, rng)(hypercube):
        cases[tuple(rules.nearest_case(probe))].append(probe)
    samples, chains = [], 0
    for probes in sorted(cases.values(), key=len, reverse=True):
        case, count = rules.in_case_of(probes[0]), 1 + size * len(probes) // _CASE_PROBES
        rows, weights = _by_rejection(case, count, rng)
        if _effective_size(weights) < count - 1 and (chains := chains + 1) <= _MAX_CHAIN_CASES:
            rows = uniform_sample(case, count, rng)
            weights = np.ones(len(rows))
        if len(rows):
            samples.append(_resampled(rows, weights, count, rng))
    return np.vstack(samples) if samples else _projections(rules, _PROJECTIONS, rng)


def _effective_size(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (np.square(weights).sum() or 1))


def _resampled(rows: Floats, weights: Floats, size: int, rng: Generator) -> Floats:
    """Systematic resampling, in which each row comes as often as its weight says, to within one."""
    order = rng.permutation(len(rows))
    ends = np.cumsum(weights[order])
    marks = (np.arange(size) + rng.random()) / size * ends[-1]
    return np.asarray(rows[order[np.searchsorted(ends, marks).clip(max=len(rows) - 1)]])


def _projections(rules: Rules, count: int, rng: Generator) -> Floats:
    found, failures = [np.empty((0, len(rules.axes)))], 0
    while len(found) <= count and failures < _MAX_FAILURES + len(found) // 2:
        if (row := project(rules, rng.random(len(rules.axes)), rng)) is None:
            failures += 1
        else:
            found.append(row[None])
    return np.vstack(found)


def _by_rejection(rules: Rules, size: int, rng: Generator) -> tuple[Floats, Floats]:
    """Allowed rows and their weights, from the kind of draw whose first batch gave most."""
    shape = min(_BATCH_VALUES // len(rules.axes), 4 * size), len(rules.axes)
    dependents, with_levels = Dependents(rules, rng), _with_allowed_levels(rules, rng)

    def batch(draw: Callable[[Floats], Floats]) -> Floats:
        rows = draw(with_levels(rng.random(shape)))
        return np.asarray(rows[rules.holds(rows)])

    firsts = [(draw, batch(draw)) for draw in _draws(rules, dependents, rng)]
    draw, hits = max(firsts, key=lambda pair: len(pair[1]))
    for _ in range(_MAX_BATCHES - 1):
        if len(hits) < size:
            hits = np.vstack([hits, batch(draw)])
    return hits, dependents.densities(hits)


def _with_allowed_levels(rules: Rules, rng: Generator) -> Callable[[Floats], Floats]:
    """It makes uniform rows meet the rules on discrete axes alone, if those give a list."""
    if not rules.on_levels:
        return lambda rows: rows
    columns, on_levels = rules.on_levels
    listed = every_allowed(on_levels)

    def with_levels(rows: Floats) -> Floats:
        if listed is not None and len(listed):
            rows[:, columns] = from_list(on_levels, listed, len(rows), rng)
        return rows

    return with_levels


def _draws(rules: Rules, dependents: Dependents, rng: Generator) -> Iterator[Callable[..., Floats]]:
    """Each makes uniform rows uniform over a smaller set, which contains all that is allowed."""
    yield dependents.solved

    def ordered(rows: Floats) -> Floats:
        for chain in rules.orderings:
            rows[:, chain] = np.sort(rows[:, chain], axis=1)
        return rows

    if rules.orderings and not rules.equalities:
        yield ordered
    separation, simplices = rules.separation, []
    for each, slopes, offset in zip(
        separation.comparisons, separation.slopes, separation.offsets, strict=True
    ):
        is_continuous = rules.is_continuous[each.axes].all() and len(each.axes) > 2
        if is_continuous and rules.equalities == [each] * (each.sign == "=="):
            for sign in (1, -1) if each.sign == "==" else (1,):
                # From the corner where the gap is least, it may grow by `room`.
                room = -(sign * offset + np.minimum(sign * slopes, 0).sum())
                simplices.append(
                    (room / (np.abs(slopes).sum() or 1), each.sign, sign * slopes, room)
                )
    if simplices:
        _, kind, factors, room = min(simplices, key=lambda simplex: simplex[0])
        columns = np.flatnonzero(factors)

        def on_simplex(rows: Floats) -> Floats:
            shares = rng.dirichlet(np.ones(len(columns) + (kind != "==")), len(rows))
            distances = room * shares[:, : len(columns)] / np.abs(factors[columns])
            rows[:, columns] = np.where(factors[columns] > 0, distances, 1 - distances)
            return rows

        yield on_simplex


def _hit_and_run(rules: Rules, rng: Generator) -> Floats | None:
    """None unless the rules make a polytope that has an interior.

    Directions are the facets' normals in the metric of the Dikin ellipsoid, and their differences.
    Those are near the edges of a thin simplex, such as an ordering, along which chords are long.
    """
    from scipy.linalg import null_space
    from scipy.optimize import linprog

    separation, count = rules.separation, len(rules.axes)
    if not rules.is_continuous.all() or not rules.is_conjunction:
        return None
    if len(separation.comparisons) < len(rules.comparisons):
        return None
    is_equality = np.array([x.sign == "==" for x in separation.comparisons])
    equalities, totals = separation.slopes[is_equality], -separation.offsets[is_equality]
    basis = null_space(equalities, 1e-9) if len(totals) else np.eye(count)
    origin = np.linalg.lstsq(equalities, totals, rcond=1e-9)[0]
    facets = np.vstack([separation.slopes[~is_equality], np.eye(count), -np.eye(count)])
    bounds = np.r_[-separation.offsets[~is_equality], np.ones(count), np.zeros(count)]
    facets, bounds = facets @ basis, bounds - facets @ origin
    norms = np.linalg.norm(facets, axis=1)
    if not (kept := norms > 1e-9).any():
        return None
    facets, bounds = facets[kept] / norms[kept, None], bounds[kept] / norms[kept]
    with_radius = np.column_stack([facets, np.ones(len(facets))])
    ball = linprog(-np.eye(basis.shape[1] + 1)[-1], with_radius, bounds, bounds=(None, None))
    if not ball.success or (bounds - facets @ ball.x[:-1]).min() <= 0:
        return None
    centre = ball.x[:-1]
    for _ in range(40):  # damped Newton steps to the analytic centre
        scaled = facets / (bounds - facets @ centre)[:, None]
        step = np.linalg.lstsq(scaled, np.ones(len(scaled)), rcond=None)[0]
        if (length := np.linalg.norm(scaled @ step)) < 0.05:
            break
        centre = centre - step / (1 + length)
    normals = np.linalg.pinv(scaled).T
    # The state is each facet's slack, as a share of the centre's, and then the row itself.
    directions = np.hstack([-normals @ scaled.T, normals @ basis.T])
    state = np.tile(np.r_[np.ones(len(facets)), origin + basis @ centre], (_CHAINS, 1))
    leverages = np.cumsum(np.abs(directions.diagonal()))
    steps = min(int(100 + 20 * count * math.log(count)), _MAX_CHORD_WORK // (_CHAINS * len(facets)))
    snapshots = []
    for stretch in [steps, *[1 + steps // 4] * (_SNAPSHOTS - 1)]:
        for _ in range(stretch):
            first, second = np.searchsorted(leverages, rng.uniform(0, leverages[-1], (2, _CHAINS)))
            lines = directions[first] - rng.choice([0, 0.999], (_CHAINS, 1)) * directions[second]
            rates = lines[:, : len(facets)] / state[:, : len(facets)]
            state += rng.uniform(-1 / rates.max(axis=1), -1 / rates.min(axis=1))[:, None] * lines
        snapshots.append(state[:, len(facets) :].copy())
    rows = Dependents(rules, rng).solved(np.vstack(snapshots))
    return rows[is_allowed] if (is_allowed := rules.holds(rows)).any() else None
