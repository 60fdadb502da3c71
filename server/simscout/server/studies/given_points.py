"""Points as users give them, in the terms of a study's problem."""

import math
from collections.abc import Mapping

from simscout.problem.errors import SpecError
from simscout.problem.problem import Problem
from simscout.problem.space import Composite, Parameter, is_categorical, nearest_to, read_value
from simscout.problem.tables import read_number
from simscout.problem.trial import Point, Value
from simscout.problem.units import show


def read_anywhere(problem: Problem, given: Mapping[str, Value], key: str) -> Point:
    """A point with names in any case, which may lie outside the ranges."""
    point = {}
    for parameter in problem.parameters:
        name = parameter.name
        value = given.get(name)
        if value is None:
            value = next((x for n, x in given.items() if n.lower() == name.lower()), None)
        if value is None:
            raise SpecError(f'{key}: it has no value for "{name}". Give every parameter.')
        is_plain = parameter.size is None and type(value) is float and parameter.contains(value)
        point[name] = value if is_plain else _read_value(parameter, value, f"{key}.{name}")
    return point


def read_allowed(problem: Problem, given: Point, key: str) -> Point:
    point = read_anywhere(problem, given, key)
    for parameter in problem.parameters:
        value, place = point[parameter.name], f"{key}.{parameter.name}"
        read_value(parameter, value, place)
        if not parameter.contains(value):
            raise SpecError(
                f"{place}: {show(float(value), 7)} is none of its values. "
                f"The nearest is {show(float(nearest_to(parameter, value)), 7)}."
            )
    if not problem.allows(point):
        values = problem.scope.values(point, {})
        broken = [r.text for r in problem.parameter_requirements if not r.is_met(values)]
        raise SpecError(
            f"{key}: it breaks {'; '.join(broken) or 'a requirement on parameters'}. "
            "Choose another point, or change the study's `require`."
        )
    return point


def _read_value(parameter: Parameter, value: Value, key: str) -> Value:
    if isinstance(parameter, Composite) or is_categorical(parameter):
        return read_value(parameter, value, key)
    number = read_number(value, key)
    if parameter.size is None and parameter.contains(number):
        return float(number)
    # A level, or a range's end, that was printed with fewer digits.
    nearest = nearest_to(parameter, number)
    return nearest if math.isclose(float(nearest), number, rel_tol=1e-6) else number
