"""Prints the OpenAPI description of the HTTP API, made from the .proto files and their comments.

It reads their FileDescriptorSet, with source info, from the file given. scripts/generate runs it.
"""

import inspect
import json
import sys
from pathlib import Path

from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
from google.protobuf.descriptor_pb2 import FileDescriptorSet

# Numbers of fields in descriptor.proto, by which source info finds a comment.
MESSAGES, ENUMS, SERVICES, MEMBERS = 4, 5, 6, 2
INT64 = {"type": ["string", "integer"], "format": "int64"}
SCALARS = {
    Field.TYPE_BOOL: {"type": "boolean"},
    Field.TYPE_STRING: {"type": "string"},
    Field.TYPE_BYTES: {"type": "string", "contentEncoding": "base64"},
    Field.TYPE_INT32: {"type": "integer", "format": "int32"},
    Field.TYPE_UINT32: {"type": "integer", "minimum": 0},
    Field.TYPE_INT64: INT64,
    Field.TYPE_SINT64: INT64,
    Field.TYPE_DOUBLE: {"type": ["number", "string"], "format": "double"},
}
FORM = (
    "Over HTTP, messages have protobuf's JSON form. A reply leaves out fields that have their "
    'default, and writes an int64 as a string. A double is a number, "NaN", "Infinity" or '
    '"-Infinity". A request may also spell a field as the descriptions do, with underscores.'
)
ERROR = {
    "type": "object",
    "properties": {
        "code": {"type": "string", "description": 'The gRPC status, such as "NOT_FOUND".'},
        "message": {"type": "string", "description": "For people to read."},
    },
    "required": ["code", "message"],
}


def reference(type_name):
    return {"$ref": f"#/components/schemas/{type_name.rpartition('.')[2]}"}


def content(schema):
    return {"content": {"application/json": {"schema": schema}}}


def field_schema(field, message):
    for entry in message.nested_type:
        if entry.options.map_entry and field.type_name.endswith(f".{entry.name}"):
            return {"type": "object", "additionalProperties": field_schema(entry.field[1], entry)}
    one = reference(field.type_name) if field.type_name else SCALARS[field.type]
    return {"type": "array", "items": one} if field.label == Field.LABEL_REPEATED else one


def message_schema(message, comments, *path):
    properties = {
        field.json_name: field_schema(field, message) | {"description": comments[*path, MEMBERS, n]}
        for n, field in enumerate(message.field)
    }
    notes = [comments[path]]
    for index in range(len(message.oneof_decl)):
        group = [x for x in message.field if x.HasField("oneof_index") and x.oneof_index == index]
        if len(group) > 1:
            notes.append(f"At most one is set of: {', '.join(x.json_name for x in group)}.")
    return {"type": "object", "description": "\n".join(notes), "properties": properties}


def enum_schema(enum, comments, *path):
    lines = [f"- {x.name}: {comments[*path, MEMBERS, n]}" for n, x in enumerate(enum.value)]
    description = "\n".join([comments[path], *lines])
    return {"type": "string", "enum": [x.name for x in enum.value], "description": description}


def operation(method, comment):
    request = reference(method.input_type)
    if method.client_streaming:
        request = {"oneOf": [request, {"type": "array", "items": request}]}
    return {
        "operationId": method.name,
        "description": comment,
        "requestBody": content(request),
        "responses": {
            "200": {"description": "The reply."} | content(reference(method.output_type)),
            "default": {"$ref": "#/components/responses/Error"},
        },
    }


def describe(files):
    schemas, paths, info = {"Error": ERROR}, {}, {}
    for file in files:
        comments = {
            tuple(place.path): inspect.cleandoc("\n" + place.leading_comments)
            for place in file.source_code_info.location
        }
        for n, message in enumerate(file.message_type):
            schemas[message.name] = message_schema(message, comments, MESSAGES, n)
        for n, enum in enumerate(file.enum_type):
            schemas[enum.name] = enum_schema(enum, comments, ENUMS, n)
        for n, service in enumerate(file.service):
            name = f"{file.package}.{service.name}"
            info = {
                "title": name,
                "version": "1",
                "description": f"{comments[SERVICES, n]}\n\n{FORM}",
            }
            for m, method in enumerate(service.method):
                post = operation(method, comments[SERVICES, n, MEMBERS, m])
                paths[f"/{name}/{method.name}"] = {"post": post}
    refusal = {"description": "A refusal. After 503, send the same request again."}
    return {
        "openapi": "3.1.0",
        "info": info,
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": {"Error": refusal | content(reference("Error"))},
            "schemas": dict(sorted(schemas.items())),
        },
    }


if __name__ == "__main__":
    descriptors = FileDescriptorSet.FromString(Path(sys.argv[1]).read_bytes())
    print(json.dumps(describe(descriptors.file), indent=1))
