"""The OpenAPI 3.1 document, built from the route table and the operations' models."""

from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic.json_schema import JsonSchemaMode, models_json_schema

from handoff.adapters.common.routes import ROUTES, Route
from handoff.adapters.common.web import PROBLEM_TYPE
from handoff.gateway.base.errors import HandoffError
from handoff.gateway.base.models import Model

_SCHEMAS = "#/components/schemas/"
_PROBLEM = {"description": "A refusal.", "content": {PROBLEM_TYPE: {"schema": {"$ref": f"{_SCHEMAS}Problem"}}}}


@cache
def document() -> dict[str, Any]:
    models: list[tuple[type[Model], JsonSchemaMode]] = [(route.operation.request, "validation") for route in ROUTES]
    models += [(route.operation.reply, "serialization") for route in ROUTES]
    references, shared = models_json_schema(list(dict.fromkeys(models)), ref_template=_SCHEMAS + "{model}")
    paths: dict[str, dict[str, Any]] = {}
    for route in ROUTES:
        request = shared["$defs"][references[route.operation.request, "validation"]["$ref"].removeprefix(_SCHEMAS)]
        reply = references[route.operation.reply, "serialization"]
        paths.setdefault(route.path, {})[route.method.lower()] = _describe(route, request, reply)
    paths["/health"] = {"get": _check("health", "The process is up.") | {"security": []}}
    paths["/ready"] = {"get": _check("ready", "The store can commit a write.") | {"security": [{}, {"bearer": []}]}}
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Handoff",
            "version": version("handoff-gateway"),
            "description": "Carries unfinished work from one agent to the next.",
        },
        "security": [{"bearer": []}],
        "paths": paths,
        "components": {
            "schemas": shared["$defs"] | {"Problem": _problem_schema()},
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
        },
    }


def _describe(route: Route, request: dict[str, Any], reply: dict[str, Any]) -> dict[str, Any]:
    first = next(other for other in ROUTES if other.operation is route.operation)
    fields = {name: schema for name, schema in request["properties"].items() if name not in route.path_fields}
    required = [name for name in request.get("required", ()) if name in fields]
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string", "minLength": 1, "maxLength": 255}}
        for name in route.path_fields
    ]
    described = {
        "operationId": route.operation.name + ("" if route is first else "_without_id"),
        "summary": route.operation.summary,
        "description": f"Needs the `{route.operation.scope}` scope.",
        "parameters": parameters,
        "responses": {str(route.status): {"description": "Done.", "content": _json(reply)}, "default": _PROBLEM},
    }
    if route.has_body:
        body = {"type": "object", "properties": fields, "required": required}
        return described | {"requestBody": {"required": bool(required), "content": _json(body)}}
    for name, schema in fields.items():
        value = {"content": _json(schema)} if name == "repository" else {"schema": schema}
        parameters.append({"name": name, "in": "query", "required": name in required, **value})
    return described


def _check(name: str, summary: str) -> dict[str, Any]:
    passed = {"description": summary, "content": _json({"type": "object"})}
    return {"operationId": name, "summary": summary, "responses": {"200": passed, "default": _PROBLEM}}


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}


def _problem_schema() -> dict[str, Any]:
    text = {"type": "string"}
    return {
        "type": "object",
        "description": "RFC 9457. Further members say what a program needs to act: field, state, version, candidates.",
        "required": ["type", "title", "status", "detail", "code"],
        "properties": {
            "type": text,
            "title": text,
            "status": {"type": "integer"},
            "detail": text,
            "code": text | {"examples": [kind.code for kind in HandoffError.kinds()]},
        },
    }
