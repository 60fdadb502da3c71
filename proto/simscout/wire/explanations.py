"""Explanations as protobuf. The messages have the fields of the classes."""

from dataclasses import asdict, replace

import msgspec
from google.protobuf import json_format

from simscout.problem.explanation import Explanation
from simscout.problem.problem import Problem
from simscout.v1 import service_pb2 as api
from simscout.wire.trials import decode_point
from simscout.wire.values import put_values


def encode_explanation(explanation: Explanation) -> api.ExplainResponse:
    fields = asdict(explanation)
    points = [easing.pop("parameters") for easing in fields["easings"]]
    message = api.ExplainResponse(**fields)
    for easing, point in zip(message.easings, points, strict=True):
        put_values(easing.parameters, point)
    return message


def decode_explanation(message: api.ExplainResponse, problem: Problem) -> Explanation:
    fields = json_format.MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
    for easing in fields["easings"]:
        del easing["parameters"]
    plain = msgspec.convert(fields, Explanation, strict=False)  # JSON has an int64 as text
    points = (decode_point(easing.parameters, problem) for easing in message.easings)
    pairs = zip(plain.easings, points, strict=True)
    return replace(plain, easings=[replace(x, parameters=point) for x, point in pairs])
