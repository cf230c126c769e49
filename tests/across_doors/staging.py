"""What a sample call is, and the handoff that it is about."""

from collections.abc import Callable
from typing import NamedTuple
from uuid import uuid4

from handoff import Client


class Work(NamedTuple):
    reference: str
    """Its id, code or name."""
    handoff_id: str
    code: str
    name: str
    project_id: str
    lease: str | None = None
    memory: str = str(uuid4())
    """The id of the memory, conflict or trace that the call is about."""
    traces: dict = {}  # noqa: RUF012
    """A trace is its asker's alone, so each role has one of its own."""
    digest: str = "none"


def stage(client, state, owner=None):
    """A handoff in that state. One caller is both its sender and its holder, and so may make every move."""
    name, intent = f"Hangar {uuid4().hex}", "auto" if state == "draft" else "explicit"
    if state == "for approval":
        return _stage_approval(owner or client, name)
    made = client.create(goal="Price the zeppelin hangar", name=name, save_intent=intent, project_id="team")
    lease = client.resume(made.code).lease if state in ("accepted", "waiting") else None
    if state == "waiting":
        client.ask(made.code, "In which currency?")
    if state == "cancelled":
        client.cancel(made.code)
    if state == "listed":
        client.agent_add(name, project_id="team")
    reference = made.handoff_id
    if state in ("with a member", "with a token"):  # Then the call is about them. Only the owner can stage it.
        token = (owner or client).token_create(f"team-{made.code}", project_id="team")
        reference = token.subject if state == "with a member" else token.token_id
    return Work(reference, made.handoff_id, made.code, name, made.project_id, lease, **_stage_memory(client, state))


def _stage_approval(owner, name):
    """Its sender and the one who looks at it are new, so that any admin may decide."""
    owner.agent_add("gated", project_id="team", workers=["nobody"], approval=True)
    sender, looker = (owner.token_create(role, project_id="team", role=role).token for role in ("writer", "admin"))
    with Client(owner.url, sender) as sending, Client(owner.url, looker) as looking:
        made = sending.create(goal="Price the zeppelin hangar", name=name, target_agent="gated")
        return Work(
            made.handoff_id, made.handoff_id, made.code, name, "team", digest=looking.approval_get(made.code).digest
        )


def _stage_memory(client, state):
    def remember(content, **fields):
        return client.memory_remember(content, project_id="team", **fields)

    mast = uuid4().hex
    if state == "contradicted":
        remember(f"Zeppelin mast {mast} is red.", key=mast)
        return {"memory": remember(f"Zeppelin mast {mast} is blue.", key=mast).conflict_id}
    if state in ("remembered", "proposed"):
        source = "inferred" if state == "proposed" else "explicit"
        return {"memory": remember(f"Zeppelin mast {mast} exists.", source=source).memory_id}
    return {"memory": recall(client)} if state == "recalled" else {}


def recall(client):
    return client.memory_recall("zeppelin", project_id="team").trace_id


class Sample(NamedTuple):
    state: str
    """Of the handoff that the call is about."""
    arguments: Callable[[Work], dict]
    needs: str
    """The least role that may make the call: anyone, reader, writer, admin or owner."""
    gives: dict = {}  # noqa: RUF012
    """Fields of the reply."""


def on(state, needs, gives, **arguments):
    """Whoever calls has the true lease, so only their role can stop them."""
    return [Sample(state, lambda work: {"handoff_id": work.reference, **arguments} | lease_of(work), needs, gives)]


def lease_of(work):
    return {"lease": work.lease} if work.lease else {}


def move(start, end, **arguments):
    return on(start, "writer", {"state": end}, **arguments)
