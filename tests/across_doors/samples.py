"""Valid calls of every operation. The tests in this folder fail for an operation that has none."""

from collections.abc import Callable
from typing import NamedTuple
from uuid import uuid4

from handoff.gateway.operations import OPERATIONS

NOT_OVER_MCP = {"delete", "whoami", "audit", "project_link", "token_create"}


def offered(door):
    return [name for name in OPERATIONS if door != "mcp" or name not in NOT_OVER_MCP]


class Work(NamedTuple):
    reference: str
    """Its id, code or name."""
    handoff_id: str
    code: str
    name: str
    project_id: str
    lease: str | None = None


def stage(client, state):
    """A handoff in that state. One caller is both its sender and its holder, and so may make every move."""
    name, intent = f"Hangar {uuid4().hex}", "auto" if state == "draft" else "explicit"
    made = client.create(goal="Price the zeppelin hangar", name=name, save_intent=intent, project_id="team")
    lease = client.resume(made.code).lease if state in ("accepted", "waiting") else None
    if state == "waiting":
        client.ask(made.code, "In which currency?")
    if state == "cancelled":
        client.cancel(made.code)
    return Work(made.handoff_id, made.handoff_id, made.code, name, made.project_id, lease)


class Sample(NamedTuple):
    state: str
    """Of the handoff that the call is about."""
    arguments: Callable[[Work], dict]
    needs: str
    """The least role that may make the call: anyone, reader, writer, admin or owner."""
    gives: dict = {}  # noqa: RUF012
    """Fields of the reply."""


def _on(state, needs, gives, **arguments):
    """Whoever calls has the true lease, so only their role can stop them."""
    return [Sample(state, lambda work: {"handoff_id": work.reference, **arguments} | _lease(work), needs, gives)]


def _lease(work):
    return {"lease": work.lease} if work.lease else {}


def _move(start, end, **arguments):
    return _on(start, "writer", {"state": end}, **arguments)


SAMPLES = {
    "create": [
        Sample("open", lambda work: {"goal": "Paint it", "project_id": work.project_id}, "writer", {"state": "open"}),
        Sample(
            "accepted",
            lambda work: {"goal": "Paint it", "supersedes_handoff_id": work.reference} | _lease(work),
            "writer",
            {"state": "open"},
        ),
    ],
    "get": _on("accepted", "reader", {"state": "accepted"}),
    "search": [
        Sample("open", lambda work: {"query": "zeppelin"}, "anyone"),
        Sample("open", lambda work: {"query": work.reference}, "anyone"),
        Sample("open", lambda work: {"query": "zeppelin", "project_id": work.project_id}, "reader"),
    ],
    "list": [
        Sample("open", lambda work: {}, "anyone"),
        Sample("open", lambda work: {"project_id": work.project_id}, "reader"),
    ],
    "resume": [*_move("open", "accepted"), *_move("accepted", "accepted", force=True)],
    "peek": _on("open", "reader", {"state": "open"}),
    "update": _on("accepted", "writer", {"version": 2}, summary="Two quotes are in"),
    "complete": _move("accepted", "completed", result="4 million"),
    "fail": _move("accepted", "failed", text="Nobody builds them"),
    "release": _move("accepted", "open", text="Out of time"),
    "decline": _move("open", "declined", text="Not my field"),
    "cancel": _move("open", "cancelled", text="No longer needed"),
    "ask": _move("accepted", "waiting", text="How tall?"),
    "answer": _move("waiting", "accepted", text="Euros"),
    "comment": _move("accepted", "accepted", text="Halfway there"),
    "attach": _move("accepted", "accepted", artifacts=[{"name": "quote", "parts": [{"text": "4 million"}]}]),
    "keep": _on("open", "writer", {"expires_at": None}),
    "approve": _move("draft", "open"),
    "renew": _move("accepted", "accepted"),
    "retry": _move("cancelled", "open"),
    "delete": _on("open", "writer", {}),
    "whoami": [Sample("open", lambda work: {}, "anyone")],
    "audit": [*_on("open", "reader", {}), Sample("open", lambda work: {"project_id": work.project_id}, "admin")],
    "project_link": [
        Sample(
            "open",
            lambda work: {"project_id": work.project_id, "repository": {"name": "hangar", "keys": ["root:1a2b"]}},
            "writer",
            {"project_id": "team"},
        )
    ],
    "token_create": [
        Sample("open", lambda work: {"subject": "dee", "project_id": work.project_id}, "owner", {"subject": "dee"})
    ],
}
