"""A problem to and from its protobuf form. `read_problem` alone decides what is valid."""

from functools import lru_cache

import msgspec

from simscout.problem.errors import SpecError
from simscout.problem.problem import Problem
from simscout.problem.problem_table import read_problem
from simscout.problem.tables import Table, check_distinct
from simscout.v1 import spec_pb2
from simscout.wire.values import (
    decode_numbers,
    encode_numbers,
    get_value,
    get_values,
    put_value,
    put_values,
)

_RELATIONS = "size", "increasing", "when", "formula"
_NAMED = "parameters variation corners corner_axes benches fidelities metrics fit"
_COLUMNS_OF_A_FIT = "values", "points", "sigma"
_LISTS = "require", "minimize", "maximize", "estimate"
_OPTIONAL = (
    "map",
    "budget",
    "seed",
    "replicates",
    "cases",
    "max_runs",
    "every_run",
    "deterministic",
    "confidence",
)


def encode_spec(problem: Problem) -> spec_pb2.StudySpec:
    table = problem.table
    spec = spec_pb2.StudySpec(**{key: table[key] for key in _LISTS + _OPTIONAL if key in table})
    for name, written in table["parameters"].items():
        _put_parameter(spec.parameters.add(name=name), written)
    for each in problem.variation.inputs:
        correlation = table["variation"][each.name].get("correlation")
        random = spec.variation.add(name=each.name, distribution=each.kind, correlation=correlation)
        put_values(random.arguments, each.arguments)
        for end, value in each.ends.items():
            put_value(getattr(random, end), value)
    for name, inputs in problem.corners.items():
        put_values(spec.corners.add(name=name).inputs, inputs)
    for name, levels in table.get("corner_axes", {}).items():
        axis = spec.corner_axes.add(name=name)
        for level in levels:
            if isinstance(levels, dict):
                put_values(axis.levels.add(name=level).inputs, levels[level])
            else:
                put_value(axis.values.add(), level)
    for name, bench in table.get("benches", {}).items():
        spec.benches.add(name=name, **bench)
    for name, fidelity in table.get("fidelities", {}).items():
        entry = spec.fidelities.add(name=name, cost=fidelity.get("cost"))
        put_values(entry.inputs, fidelity.get("inputs", {}))
    for name, expression in table["metrics"].items():
        spec.metrics.add(name=name, expression=expression)
    for fit in problem.fits:
        lists = {key: encode_numbers(getattr(fit, key)) for key in _COLUMNS_OF_A_FIT}
        spec.fit.add(name=fit.name, against=fit.against, **lists)
    spec.units.update(table.get("units", {}))
    options = dict(table["method"])
    spec.method.name = options.pop("name")
    spec.method.options_json = msgspec.json.encode(options).decode()
    return spec


def decode_spec(spec: spec_pb2.StudySpec) -> Problem:
    return _decode(spec.SerializeToString(deterministic=True))


@lru_cache(maxsize=32)
def _decode(serialized: bytes) -> Problem:
    spec = spec_pb2.StudySpec.FromString(serialized)
    for key in _NAMED.split():
        check_distinct([entry.name for entry in getattr(spec, key)], key)
    try:
        options = msgspec.json.decode(spec.method.options_json or "{}", type=dict)
    except (msgspec.DecodeError, RecursionError) as error:
        raise SpecError(f"method.options_json: expected a JSON object. {error}.") from None
    return read_problem(
        {key: list(getattr(spec, key)) for key in _LISTS}
        | {field.name: value for field, value in spec.ListFields() if field.name in _OPTIONAL}
        | {
            "parameters": {entry.name: _get_table(entry) for entry in spec.parameters},
            "variation": {entry.name: _get_random_input(entry) for entry in spec.variation},
            "corners": {entry.name: get_values(entry.inputs) for entry in spec.corners},
            "corner_axes": {axis.name: _get_levels(axis) for axis in spec.corner_axes},
            "benches": {entry.name: _get_set(entry, "cost", "only_if") for entry in spec.benches},
            "fidelities": {
                entry.name: _get_set(entry, "cost") | {"inputs": get_values(entry.inputs)}
                for entry in spec.fidelities
            },
            "metrics": {entry.name: entry.expression for entry in spec.metrics},
            "fit": {entry.name: _get_fit(entry) for entry in spec.fit},
            "units": dict(sorted(spec.units.items())),
            "method": options | {"name": spec.method.name or "auto"},
        }
    )


def _get_random_input(message: spec_pb2.RandomInput) -> Table:
    ends = {end: get_value(getattr(message, end)) for end in ("low", "high")}
    return {
        message.distribution: get_values(message.arguments),
        "correlation": dict(sorted(message.correlation.items())),
    } | {end: value for end, value in ends.items() if value is not None}


def _get_fit(message: spec_pb2.Fit) -> Table:
    lists = {key: decode_numbers(getattr(message, key)) for key in _COLUMNS_OF_A_FIT}
    return {"against": message.against} | {key: list(x) for key, x in lists.items() if x}


def _get_levels(axis: spec_pb2.CornerAxis) -> object:
    key = f"corner_axes.{axis.name}"
    if axis.values and axis.levels:
        raise SpecError(f"{key}: it has both values and levels. Give one of them.")
    check_distinct([level.name for level in axis.levels], key)
    levels = {level.name: get_values(level.inputs) for level in axis.levels}
    return levels or [get_value(value) for value in axis.values]


def _get_set(message: spec_pb2.Bench | spec_pb2.Fidelity, *keys: str) -> Table:
    return {field.name: value for field, value in message.ListFields() if field.name in keys}


def _put_parameter(message: spec_pb2.Parameter, written: Table) -> None:
    _put_numbers(message, written)
    for level in written.get("categories", ()):
        put_value(message.categories.values.add(), level)
    if "bits" in written:
        message.bits = written["bits"]
    if network := written.get("network"):
        message.network.CopyFrom(spec_pb2.Network(**network | {"parts": []}))
        for name, kind in network["parts"].items():
            keys = {key: kind.get(key) for key in ("terminals", "polar")}
            _put_numbers(message.network.parts.add(name=name, **keys), kind)
    relations = {key: written[key] for key in _RELATIONS if key in written}
    message.MergeFrom(spec_pb2.Parameter(**relations))
    put_value(message.sum, written.get("sum"))
    if isinstance(start := written.get("start"), list):
        for value in start:
            put_value(message.starts.add(), value)
    else:
        put_value(message.start, start)


def _put_numbers(message: spec_pb2.Parameter | spec_pb2.PartType, written: Table) -> None:
    keys = "low", "high", "step", "log", "series"
    bounds = {key: written[key] for key in keys if key in written}
    if "step" in bounds and all(isinstance(bound, int) for bound in bounds.values()):
        message.integer_range.CopyFrom(spec_pb2.IntegerRange(**bounds))
    elif bounds:
        message.float_range.CopyFrom(spec_pb2.FloatRange(**bounds))
    for level in written.get("values", ()):
        put_value(message.values.values.add(), level)


def _get_table(message: spec_pb2.Parameter | spec_pb2.PartType) -> Table:
    written: Table = {}
    for field, given in message.ListFields():
        match field.name:
            case "float_range" | "integer_range":
                default_step = 1 if field.name == "integer_range" else None
                step = given.step if given.HasField("step") else default_step
                written |= {"low": given.low, "high": given.high, "step": step, "log": given.log}
                if field.name == "float_range" and given.HasField("series"):
                    written["series"] = given.series
            case "values" | "categories":
                written[field.name] = [get_value(level) for level in given.values]
            case "start" | "sum":
                written[field.name] = get_value(given)
            case "starts":
                written["start"] = [get_value(value) for value in given]
            case "network":
                check_distinct([kind.name for kind in given.parts], f"parameters.{message.name}")
                written["network"] = {
                    "nodes": given.nodes,
                    "max_parts": given.max_parts,
                    "fixed": list(given.fixed),
                    "parts": {kind.name: _get_table(kind) for kind in given.parts},
                    "seeds": list(given.seeds),
                }
            case name if name in ("bits", "terminals", "polar", *_RELATIONS):
                written[field.name] = given
    return written
