"""routes.md: every operation, with its routes and arguments."""

from collections.abc import Iterator

from handoff.adapters.common.routes import ROUTES, Route
from handoff.gateway.base.models import Reply, Request
from handoff.gateway.handoffs.packet import Packet
from tools.reference import models
from tools.reference.markup import Row, codes, link, paragraphs, prose, shared_rows, table, table_without

_SHARED = "Shared arguments"


def blocks() -> Iterator[str]:
    by_name: dict[str, list[Route]] = {}
    for route in sorted(ROUTES, key=lambda route: (route.path, route.method)):
        by_name.setdefault(route.operation.name, []).append(route)
    operations = [routes[0].operation for routes in by_name.values()]
    shared = shared_rows(_arguments(operation.request) for operation in operations)

    yield "# HTTP routes"
    yield (
        "Each operation is also a method of the Python client. [HTTP and Python](../http.md) has the conventions and "
        "errors. A running gateway serves the full schemas, with those of the replies, at `/openapi.json`."
    )
    index: list[Row] = [
        (link(operation.name), _paths(by_name[operation.name]), f"`{operation.scope}`") for operation in operations
    ]
    yield table(("Operation", "Route", "Scope"), index)
    yield f"## {_SHARED}"
    yield "Every operation takes these."
    yield table(models.HEADINGS, [*models.rows(Request).values()])
    yield "An operation that takes any of these names them."
    yield table(models.HEADINGS, shared)
    yield "## Operations"
    for operation in operations:
        yield f"### {operation.name}"
        yield f"{_paths(by_name[operation.name])}. Needs the `{operation.scope}` scope."
        yield prose(operation.summary)
        yield from paragraphs(operation.request.__doc__)
        if issubclass(operation.request, Packet):
            yield "It takes the [packet's fields](fields.md#the-packet)."
        yield from table_without(shared, _SHARED, models.HEADINGS, _arguments(operation.request))
        yield f"Reply: {models.link_to(operation.reply.__name__)}."
    yield "## Objects in arguments"
    given = models.within(operation.request for operation in operations)
    for model in given:
        if model not in models.within([Packet]):
            yield from models.section(model)
    yield "## Replies"
    yield "Every reply has these."
    yield table(("Name", "Meaning"), [(row[0], row[-1]) for row in models.rows(Reply).values()])
    replies = {operation.reply for operation in operations}
    for model in sorted({*replies, *models.within(replies)} - {*given}, key=lambda one: (one.__name__, one.__module__)):
        yield from _reply(model)


def _paths(routes: list[Route]) -> str:
    return " or ".join(f"`{route.method} {route.path}`" for route in routes)


def _arguments(request: models.Kind) -> list[Row]:
    return [*_own_rows(request, Request, Packet).values()]


def _own_rows(model: models.Kind, *bases: models.Kind) -> dict[str, Row]:
    """Return the model's rows, less those that are as in one of these bases."""
    inherited = {row for base in bases if issubclass(model, base) for row in models.rows(base).values()}
    return {name: row for name, row in models.rows(model).items() if row not in inherited}


def _reply(model: models.Kind) -> Iterator[str]:
    """Most fields of replies are explained by their names, so only the others get a row."""
    rows = _own_rows(model, Reply, Packet)
    explained = {name: row for name, row in rows.items() if row[-1] or "](" in row[1]}
    yield from models.introduction(model)
    if issubclass(model, Packet):
        yield "It has the [packet's fields](fields.md#the-packet)."
    yield table(("Name", "Type", "Meaning"), [(name, kind, meaning) for name, kind, _, meaning in explained.values()])
    if plain := [name for name in rows if name not in explained]:
        yield f"{'Other fields' if explained else 'Fields'}: {codes(plain)}."
