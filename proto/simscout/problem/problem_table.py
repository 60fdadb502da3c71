"""Reading the keys of a study file that make its problem."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Annotated, Any

import msgspec

from simscout.problem.errors import SpecError
from simscout.problem.fits import CURVE, TARGET, read_fits
from simscout.problem.goals.expression import Name
from simscout.problem.goals.goals import (
    Objective,
    Requirement,
    parse_condition,
    read_map,
    read_objective,
)
from simscout.problem.goals.scope import Scope
from simscout.problem.goals.statistics import Estimand, check_statistics, read_estimand
from simscout.problem.limits import MAX_METRICS, check_count, check_size
from simscout.problem.problem import Problem
from simscout.problem.run_plan import (
    build_plan,
    corners_of,
    read_axes,
    read_benches,
    read_fidelities,
)
from simscout.problem.sample_sizes import check_provable
from simscout.problem.space.network import Network
from simscout.problem.space.parameters import (
    ends_of,
    read_parameters,
)
from simscout.problem.space.random_axis import ESTIMATE_REACH, MAP_REACH, RandomAxis
from simscout.problem.space.relations import RuleReader, elements_in_expressions, read_relations
from simscout.problem.tables import (
    check_distinct,
    check_names,
    check_title,
    read_inputs,
    read_table,
)
from simscout.problem.trial import Point
from simscout.problem.variation import Variation, read_variation

MAX_UNIT_TEXT = 60
_LEFT_OUT_IF_UNSET = "max_runs every_run deterministic cases corner_axes benches fidelities units"
_LEFT_OUT_IF_UNSET += " variation estimate confidence fit"
_NEEDS_SAMPLES = re.compile(r"\b(probability|quantile|sobol|std)\s*\(", re.IGNORECASE)
_STATISTIC = re.compile(r"\b(probability|quantile|mean|std)\s*\(", re.IGNORECASE)


class Written(msgspec.Struct, kw_only=True):
    """The keys of a study file that the server sees."""

    budget: Annotated[int, msgspec.Meta(ge=1, le=10**9)] = 100
    seed: Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)] | None = None
    replicates: Annotated[int, msgspec.Meta(ge=1, le=10_000)] = 1
    max_runs: Annotated[int, msgspec.Meta(ge=1, le=10**12)] | None = None
    every_run: bool = False
    deterministic: bool = False
    cases: str | None = None
    require: list[str] | str = []
    minimize: list[str] | str = []
    maximize: list[str] | str = []
    map: str | None = None
    estimate: list[str] | str = []
    confidence: Annotated[float, msgspec.Meta(ge=0.5, le=0.999999)] | None = None
    variation: dict[str, Any] = {}
    parameters: dict[str, Any] = {}
    corners: dict[str, Any] = {}
    corner_axes: dict[str, Any] = {}
    benches: dict[str, Any] = {}
    fidelities: dict[str, Any] = {}
    metrics: dict[str, Any] = {}
    units: dict[str, str] = {}
    fit: dict[str, Any] = {}
    method: dict[str, Any] | str = {}


def read_problem(table: Mapping[str, Any]) -> Problem:
    """Check a table in the shape of a study file, without `name` and `simulator`."""
    written = read_table(Written, table, "")
    _check_sections(written)
    written.require, written.minimize, written.maximize, written.estimate = (
        [texts] if isinstance(texts, str) else texts
        for texts in (written.require, written.minimize, written.maximize, written.estimate)
    )
    goal = [*written.require, *written.minimize, *written.maximize, *written.estimate]
    goal.append(written.map or "")
    written.benches = read_benches(written.benches)
    written.fidelities = read_fidelities(written.fidelities)
    corners, titles = read_corners(written)
    goal += [bench.get("only_if", "") for bench in written.benches.values()]
    declared = read_parameters(written.parameters)
    written.parameters = {name: own.table for name, own in declared.items()}
    parameters = tuple(parameter for own in declared.values() for parameter in own.parameters)
    formulas = {name: x["formula"] for name, x in written.parameters.items() if "formula" in x}
    whens = [x["when"] for x in written.parameters.values() if "when" in x]
    check_size(declared, corners, [*goal, *written.metrics.values(), *formulas.values(), *whens])
    ranges = {parameter.name: ends_of(parameter) for parameter in parameters}
    variation, written.variation = read_variation(written.variation, ranges)
    _check_inputs(written, ranges, corners)
    inputs = (name for own in corners.values() for name in own)
    taken = {*written.parameters, *written.metrics, *written.variation, *inputs}
    fits, written.fit = read_fits(written.fit, corners, taken)
    method = {"name": written.method} if isinstance(written.method, str) else written.method
    written.method = {"name": "auto"} | {key.lower(): value for key, value in method.items()}
    written.method["name"] = str(written.method["name"]).lower()
    if written.map is not None and (written.minimize or written.maximize or fits):
        raise SpecError("map: a study either maps or optimises. Remove `map` or the objectives.")

    spelt = msgspec.structs.asdict(written)
    if written.cases is not None:
        check_title(written.cases, "cases", "the case base")
    for key in _LEFT_OUT_IF_UNSET.split():
        if not spelt[key]:
            del spelt[key]

    networks = [parameter for parameter in parameters if isinstance(parameter, Network)]
    if networks and written.map is not None:
        raise SpecError(
            f"map: the network {networks[0].name} has no axes to draw a map over. Put one "
            "structure in the simulator's file, and map its values."
        )
    prefixes = [*corners, *(network.name for network in networks)]
    check_distinct(prefixes, "corners")
    check_distinct([*prefixes, *written.benches], "benches")
    has_statistics = any(map(_NEEDS_SAMPLES.search, [*goal, *written.metrics.values()]))
    scope = Scope(
        ranges,
        corners,
        written.metrics,
        networks,
        written.benches,
        [each.name for each in variation.inputs if not each.is_parameter],
        is_sampled=bool(variation or written.estimate or has_statistics or not written.parameters),
        formulas=formulas,
        elements=elements_in_expressions(declared),
        fits=fits,
    )
    relations = read_relations(declared, scope)
    reader = RuleReader(parameters, relations, scope)
    goals = (("minimize", 1, written.minimize), ("maximize", -1, written.maximize))
    keys = {f"require[{index}]": text for index, text in enumerate(written.require)}
    requirements = (
        *(reader.requirement(x, parse_condition(x, key, scope), key) for key, x in keys.items()),
        *reader.of_vectors(declared),
    )
    objectives = tuple(
        read_objective(text, sign, f"{key}[{index}]", scope)
        for key, sign, texts in goals
        for index, text in enumerate(texts)
    )
    if fits and not any(scope.misfit in x.cost.names for x in objectives):
        objectives = read_objective(scope.misfit, 1, "fit", scope), *objectives
    estimates = {x.text: x for x in _statistics_of_the_goal(requirements, objectives, scope)}
    listed = (read_estimand(x, f"estimate[{i}]", scope) for i, x in enumerate(written.estimate))
    estimates = {x.text: x for x in listed} | estimates
    problem = Problem(
        table=spelt,
        parameters=(*parameters, *_random_axes(written, variation)),
        corners=corners,
        scope=scope,
        requirements=requirements,
        objectives=objectives,
        map=None if written.map is None else read_map(written.map, scope),
        plan=build_plan(spelt, corners, titles, scope),
        units={name.lower(): unit for name, unit in written.units.items()},
        relations=relations,
        variation=variation,
        fits=fits,
        estimates=tuple(estimates.values()),
    )
    _check_units(problem)
    _check_curves(problem)
    scope.companions += [name + end for name in problem.distances for end in (CURVE, TARGET)]
    _check_statistics(problem)
    if problem.max_runs < problem.plan.size:
        raise SpecError(
            f"max_runs: one design has {problem.plan.size:,} runs, so {written.max_runs:,} could "
            "not check any. Raise it."
        )
    check_count("metrics in use", scope.measured, MAX_METRICS, "Combine some in the simulator.")
    return problem


def _random_axes(written: Written, variation: Variation) -> list[RandomAxis]:
    """The random inputs, where each trial has one value of them: in an estimate, and in a map."""
    if written.map is None:
        return (
            [] if written.parameters else [RandomAxis(x, ESTIMATE_REACH) for x in variation.inputs]
        )
    for each in variation.inputs:
        if each.is_parameter:
            raise SpecError(
                f"variation.{each.name}: a map has one axis for {each.name}. Give it a range "
                "in [parameters], or a distribution with a mean here."
            )
    return [RandomAxis(each, MAP_REACH) for each in variation.inputs]


def _check_fixed_design(problem: Problem) -> None:
    no_design = "With no [parameters] there is one fixed design"
    for index, requirement in enumerate(problem.requirements):
        scope, quantities = problem.scope, [limit.quantity for limit in requirement.limits]
        if any(scope.varies_by_run(x) or not scope.statistics_behind(x) for x in quantities):
            raise SpecError(
                f'require[{index}]: no samples can show that "{requirement.text}" always holds. '
                f"{no_design}, so bound a statistic of it, as in "
                f'"probability({requirement.text}) >= 0.99".'
            )
    if problem.objectives:
        key = "minimize" if problem.objectives[0].sign > 0 else "maximize"
        raise SpecError(f"{key}: {no_design}. Add [parameters] to choose from, or use `estimate`.")
    if not problem.estimates:
        raise SpecError(f'estimate: {no_design}. Say what to find, as in estimate = ["std(gain)"].')
    if problem.replicates > 1:
        raise SpecError("replicates: each sample has a seed of its own already. Remove it.")


def _statistics_of_the_goal(
    requirements: tuple[Requirement, ...], objectives: tuple[Objective, ...], scope: Scope
) -> Iterator[Estimand]:
    if not scope.statistics:
        return
    limits = (limit for requirement in requirements for limit in requirement.limits)
    signs = {x.quantity: (x.high < float("inf")) - (x.low > -float("inf")) for x in limits}
    corners: dict[str, dict[str, Name]] = {}
    for name in scope.statistics_behind(*signs, *(x.cost for x in objectives)):
        text = scope.statistics[name].text
        corners.setdefault(text, {})[name.removesuffix(text).rstrip(".")] = Name(name)
    wanted = {x.text.strip(): x.sign for x in objectives}
    for text, own in corners.items():
        yield Estimand(text, dict(own), signs.get(next(iter(own.values())), wanted.get(text, 0)))


def _check_statistics(problem: Problem) -> None:
    scope = problem.scope
    if not scope.is_sampled:
        return
    for index, requirement in enumerate(problem.requirements):
        for limit in requirement.limits:
            check_statistics(limit.quantity, f"require[{index}]", scope)
    for estimand in problem.estimates:
        check_statistics(next(iter(estimand.expressions.values())), "estimate", scope)
        if estimand.is_sobol(problem.statistics) and not problem.variation:
            raise SpecError(
                f'estimate: "{estimand.text}" needs random inputs to share the variance among. '
                "Add a [variation] table."
            )
    gates = (bench.only_if for bench in problem.plan.benches.values())
    conditions = [x for gate in gates if gate for x in gate.conditions.values()]
    if scope.statistics_behind(*conditions, *(problem.map.labels if problem.map else ())):
        raise SpecError("map, only_if: each is decided for one run, so it takes no statistic.")
    if problem.map and problem.estimates:
        raise SpecError("estimate: a study either maps or estimates. Remove it, or `map`.")
    if problem.only_estimates:
        _check_fixed_design(problem)
    if problem.is_sampled and not problem.has_goal:
        raise SpecError(
            "parameters: a statistic belongs to one design, and nothing here chooses it. Add "
            "`require` or an objective, or move the parameters to [variation] or to constants."
        )
    if problem.is_sampled or problem.only_estimates:
        check_provable(problem)


def read_corners(written: Written) -> tuple[dict[str, Point], dict[str, str]]:
    """All corners and their titles. `written` keeps only those that the axes do not make."""
    written.corner_axes = read_axes(written.corner_axes)
    of_axes, titles = corners_of(written.corner_axes)
    listed = {name: read_inputs(x, f"corners.{name}") for name, x in written.corners.items()}
    written.corners = {name: x for name, x in listed.items() if of_axes.get(name) != x}
    check_distinct([*of_axes, *written.corners], "corners")
    return of_axes | written.corners, titles


def _check_inputs(
    written: Written, parameters: Collection[str], corners: Mapping[str, Point]
) -> None:
    """An input has one source: a parameter, the variation, the corners or the fidelities."""
    check_distinct([*written.variation, *written.metrics], "variation")
    check_distinct([*parameters, *written.metrics], "metrics")
    check_distinct(
        [*(x for x in written.parameters if x not in parameters), *written.variation], "variation"
    )
    varied = *written.parameters, *parameters, *written.variation
    taken = {name.lower(): name for name in (*varied, *written.metrics)}
    of_corners = {f"corners.{name}": inputs for name, inputs in written.corners.items()}
    of_corners["corner_axes"] = {
        name: x for c, own in corners.items() if c not in written.corners for name, x in own.items()
    }
    of_fidelities = {
        f"fidelities.{name}.inputs": x.get("inputs", {}) for name, x in written.fidelities.items()
    }
    for tables in of_corners, of_fidelities:
        for key, inputs in tables.items():
            for name in inputs:
                if name.lower() in taken:
                    check_distinct([taken[name.lower()], name], key)
        taken |= {name.lower(): name for inputs in tables.values() for name in inputs}


def _check_curves(problem: Problem) -> None:
    scope = problem.scope
    used = [x.quantity for x in problem.limits] + [x.cost for x in problem.objectives]
    used += [x for name, x in scope.derived.items() if name != scope.misfit]
    for name in {name for expression in used for name in expression.names} & {*scope.curves}:
        raise SpecError(
            f"fit.{name}: it is a list, and an expression uses it as one number. Have the "
            "simulator report that number under another name."
        )


def _check_units(problem: Problem) -> None:
    declared = problem.table.get("units", {})
    check_count("units", declared, MAX_METRICS, "Declare those that the study uses.")
    check_distinct(declared, "units")
    for name, unit in declared.items():
        if not 0 < len(unit) <= MAX_UNIT_TEXT or unit != unit.strip() or not unit.isprintable():
            raise SpecError(f'units.{name}: expected a unit such as "s" or "V/us", got {unit!r}.')
        if problem.unit_key(name) != name.lower():
            raise SpecError(f"units.{name}: a metric has one unit in all corners. Name it alone.")


def _check_sections(written: Written) -> None:
    sections: dict[str, tuple[dict[str, Any], Any]] = {
        "parameters": (written.parameters, dict),
        "variation": (written.variation, dict),
        "corners": (written.corners, dict),
        "corner_axes": (written.corner_axes, dict | list),
        "benches": (written.benches, dict),
        "fidelities": (written.fidelities, dict),
        "metrics": (written.metrics, str),
    }
    for section, (entries, kind) in sections.items():
        check_names(entries, section)
        for name, entry in entries.items():
            if name.lower() in Written.__struct_fields__ and not isinstance(entry, kind):
                raise SpecError(
                    f"{section}.{name}: TOML reads this line as part of [{section}]. "
                    "Move it above the first [table]."
                )
            if kind is str and not isinstance(entry, str):
                raise SpecError(f'{section}.{name}: expected an expression in quotes: "2 * w".')
    goal = [written.require] if isinstance(written.require, str) else written.require
    is_fixed = written.estimate or any(
        _STATISTIC.search(x) for x in [*goal, *written.metrics.values()]
    )
    if not (written.parameters or written.variation or (is_fixed and written.map is None)):
        raise SpecError(
            "parameters: nothing may vary. Add a [parameters] table, with lines such as "
            'r = { low = "1k", high = "10k" }.'
        )
    check_distinct([*written.parameters, *written.metrics], "metrics")
