"""The handoff extension: what an A2A task cannot say about a handoff. docs/reference/a2a.md specifies it."""

from typing import Any

from pydantic import Field

from handoff.gateway.base.models import Model, Time
from handoff.gateway.handoffs.api import Actor, Header
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.packet import Packet

URI = "urn:handoff:a2a:extension:v1"
SCHEMA_PATH = "/extensions/handoff/v1/schema.json"


class Lease(Model):
    """Who has the work. The lease's id is the holder's proof, so it is never here."""

    holder: Actor
    expires_at: Time | None = Field(default=None, description="Absent while a question pauses the lease.")


class HandoffMetadata(Model):
    """The value of a task's metadata under the extension's URI."""

    handoff_id: str = Field(description="The task's own id, or that of the newest successor if the work was passed on.")
    code: str
    version: int
    state: State = Field(description="Finer than the task's state: it tells expired from failed.")
    expires_at: Time | None = None
    lease: Lease | None = Field(default=None, description="Present while the state is accepted or waiting.")
    packet: Packet | None = None


def schema() -> dict[str, Any]:
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, "$id": URI, **HandoffMetadata.model_json_schema()}


def task_metadata(latest: Header, packet: Packet | None = None) -> dict[str, Any]:
    """Return the extension's fields. To merge into a task's metadata. `latest` is the newest handoff of its chain, and
    `packet` is that one's."""
    holder = latest.holder if latest.state in (State.ACCEPTED, State.WAITING) else None
    metadata = HandoffMetadata(
        handoff_id=latest.handoff_id,
        code=latest.code,
        version=latest.version,
        state=latest.state,
        expires_at=latest.expires_at,
        lease=Lease(holder=holder, expires_at=latest.lease_expires_at) if holder else None,
        packet=packet,
    )
    return {URI: metadata.model_dump(mode="json", exclude_defaults=True)}
