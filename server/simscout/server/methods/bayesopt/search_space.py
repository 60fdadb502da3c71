"""What `when` and rules on parameters mean for the search, in the terms of the model's features.

An inactive parameter stays at its resting value, so the model cannot tell designs apart by it.
An ascent steps along the tangent space of the equalities, and returns to them by Newton's method.
Inequalities need nothing here: each is a term of the acquisition, with no uncertainty.
"""

from functools import cached_property

import numpy as np
from numpy.random import Generator

from simscout.problem.goals.expression import Call, Expression
from simscout.problem.goals.goals import is_true
from simscout.problem.goals.operations import SNAPPED
from simscout.server.models.cube import Flags, Floats, Indices
from simscout.server.models.formula import compute, inputs_of
from simscout.server.models.region.region import Region, region_of
from simscout.server.models.transforms import InputTransform

_STEP = 1e-7
_NEWTON_STEPS = 6
_STIFFNESS = 1e9
"""The penalty on the squared distance from an equality."""


class SearchSpace:
    def __init__(self, inputs: InputTransform) -> None:
        self.inputs, self.cube = inputs, inputs.cube
        problem = self.cube.problem
        self.has_conditions = bool(problem.relations.conditions)
        self._derived = problem.scope.derived
        self._equalities = [x for x in map(_gap_of, problem.rules) if x]
        self._gaps = [x for x in self._equalities if self._is_smooth(x)]
        self.has_equalities = bool(self._gaps)

    @cached_property
    def axes(self) -> Indices:
        """The axis of the cube that each feature belongs to."""
        categorical, sizes = np.flatnonzero(self.cube.categorical), map(len, self.cube.one_hot)
        return np.append(np.flatnonzero(~self.cube.categorical), categorical.repeat(list(sizes)))

    @cached_property
    def ties_levels(self) -> bool:
        """Whether rounding is likely to break a rule."""
        problem = self.cube.problem
        if not problem.rules or not (self.cube.level_widths[self._region.is_tied] > 0).any():
            return False
        return bool(self._equalities) or self._region.is_thin

    def is_active(self, features: Floats) -> Flags:
        if not self.has_conditions:
            return np.ones(features.shape, dtype=bool)
        selectors = self.inputs.snap(features)[:, self.cube.is_selector[self.axes]]
        _, firsts, inverse = np.unique(selectors, axis=0, return_index=True, return_inverse=True)
        rows = np.array([self.inputs.to_cube(features[first]) for first in firsts])
        return np.asarray(self.cube.is_active(rows)[:, self.axes][inverse])

    def holds(self, condition: Expression, features: Floats) -> Flags:
        """Whether a condition on parameters is true of the designs that the features round to."""
        cube, scope = self.cube, self.cube.problem.scope
        is_read = cube.is_selector | cube.axes_of(scope.names_behind([condition]))
        rows = features.reshape(-1, features.shape[-1])[:, : self.inputs.width]
        read = rows[:, is_read[self.axes]]
        _, firsts, inverse = np.unique(read, axis=0, return_index=True, return_inverse=True)
        points = (cube.to_point(self.inputs.to_cube(rows[first])) for first in firsts)
        flags = np.array([is_true(scope.evaluate(condition, point)) for point in points], bool)
        return flags[inverse].reshape(features.shape[:-1])

    def at_rest(self, features: Floats) -> Floats:
        if not self.has_conditions:
            return features
        return np.where(self.is_active(features), features, self._resting)

    def stiffness(self, features: Floats, is_free: Flags) -> Floats | float:
        """What to add to minus the Hessian, so that a step keeps the equalities to first order."""
        if not self._gaps:
            return 0.0
        normals = self._linearized(features, is_free)[1]
        return np.asarray(_STIFFNESS * normals.swapaxes(1, 2) @ normals)

    def retract(
        self, features: Floats, lows: Floats, highs: Floats
    ) -> tuple[Floats, Floats | float]:
        """The nearest points on the equalities within the bounds, and a penalty for any miss."""
        if not self._gaps:
            return features, 0.0
        is_free = lows < highs
        for _ in range(_NEWTON_STEPS):
            distances, normals = self._linearized(features, is_free)
            if np.abs(distances).max() < 1e-8:
                break
            # A feature at a bound stays there if the step would take it outside.
            pulls = -(normals * distances[..., None]).sum(axis=1)
            is_held = np.where(pulls > 0, features >= highs, features <= lows)
            inverses = np.linalg.pinv(normals * ~is_held[:, None], 1e-6)
            features = np.clip(features - np.vecdot(inverses, distances[:, None]), lows, highs)
        else:
            distances = self._linearized(features, is_free)[0]
        return features, _STIFFNESS * np.square(distances).sum(axis=1) / 2

    def nearest_allowed(self, features: Floats, rng: Generator) -> Floats:
        """Rows of the cube. A place between two levels tells the solver which to prefer."""
        gaps = self.inputs.level_gaps
        shifts = np.divide(
            features - self.inputs.snap(features), gaps, where=gaps > 0, out=0 * features
        )
        rows = np.array([self.inputs.to_cube(each) for each in features])
        ordered = ~self.cube.categorical
        rows[:, ordered] += (
            0.9
            * self.cube.level_widths[ordered]
            * shifts[:, self.inputs.is_ordered].clip(-0.5, 0.5)
        )
        return np.array([self._region.nearest(row, rng) for row in rows])

    def neighbours(self, rows: Floats, rng: Generator) -> Floats:
        return self.cube.snap(self._region.neighbours(rows, 3, rng))

    @cached_property
    def _region(self) -> Region:
        return region_of(self.cube.problem)

    @cached_property
    def _resting(self) -> Floats:
        return np.asarray(self.inputs.features(self.cube.resting_row[None])[0])

    def _is_smooth(self, gap: Expression) -> bool:
        names = inputs_of(gap, self._derived)
        return names is not None and names <= set(self.inputs.names)

    def _linearized(self, features: Floats, is_free: Flags) -> tuple[Floats, Floats]:
        """Signed distances to the equalities, and unit normals. One with no free feature has 0."""
        width = features.shape[1]
        moved = self.inputs.values(features[:, None] + _STEP * np.eye(width + 1, width, -1))
        values = dict(zip(self.inputs.names, np.moveaxis(moved, -1, 0), strict=True))
        with np.errstate(all="ignore"):
            gaps = np.stack([compute(gap, values, self._derived) for gap in self._gaps], axis=1)
            slopes = (gaps[..., 1:] - gaps[..., :1]) / _STEP * is_free[:, None]
            norms = np.linalg.norm(slopes, axis=2, keepdims=True)
            scaled = np.concatenate([gaps[..., :1], slopes], axis=2) / norms
        scaled = np.nan_to_num(scaled, posinf=0, neginf=0)
        return scaled[..., 0], scaled[..., 1:]


def _gap_of(rule: Expression) -> Expression | None:
    match rule:
        case Call("==", (Call(operation, (left, right, _)), _)) if operation == SNAPPED:
            return Call("-", (left, right))
    return None
