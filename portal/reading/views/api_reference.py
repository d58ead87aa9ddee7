"""The API's reference page, written from its OpenAPI document."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from portal.api import api

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class ApiField:
    """A parameter of an operation, or a key of a JSON object."""

    name: str
    type: str
    required: bool
    description: str


def api_reference(request: HttpRequest) -> HttpResponse:
    document = api.get_openapi_schema()
    areas = defaultdict(list)
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            areas[operation.get("tags", ["other"])[0]].append(_operation(method, path, operation))
    schemas = sorted(document["components"]["schemas"].items())
    objects = {name: list(_fields(schema)) for name, schema in schemas if "properties" in schema}
    context = {"areas": dict(areas), "objects": objects, "base": settings.HRAMBA_BASE_URL}
    return render(request, "reading/api.html", context)


def _operation(method: str, path: str, operation: Json) -> Json:
    members = [
        ApiField(param["name"], _type_name(param["schema"]), param["required"], param.get("description", ""))
        for param in operation.get("parameters", [])
    ]
    bodies = [body["schema"] for body in operation.get("requestBody", {}).get("content", {}).values()]
    answers = [
        f"{status} {' '.join(_type_name(body.get('schema', {})) for body in answer.get('content', {}).values())}"
        for status, answer in operation["responses"].items()
    ]
    return operation | {
        "method": method.upper(),
        "path": path,
        "members": members + [member for body in bodies for member in _fields(body)],
        "bodies": [_type_name(body) for body in bodies if "properties" not in body],
        "answers": answers,
    }


def _fields(schema: Json) -> Iterator[ApiField]:
    for name, member in schema.get("properties", {}).items():
        yield ApiField(name, _type_name(member), name in schema.get("required", ()), member.get("description", ""))


def _type_name(schema: Json) -> str:
    if "$ref" in schema:
        return str(schema["$ref"]).rpartition("/")[2]
    if "enum" in schema:
        return " | ".join(map(str, schema["enum"]))
    if options := schema.get("anyOf") or schema.get("allOf"):
        return " | ".join(map(_type_name, options))
    if "items" in schema:
        return f"[{_type_name(schema['items'])}]"
    return str(schema.get("format") or schema.get("type", "JSON"))
