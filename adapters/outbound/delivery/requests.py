"""From what is due for a remote agent to the request that carries it."""

import json
from typing import NamedTuple

from handoff.adapters.a2a import masking, rendering
from handoff.adapters.a2a.params import Json
from handoff.adapters.outbound.delivery.client import AgentClient
from handoff.adapters.outbound.delivery.mirror import Mirror
from handoff.gateway.base.json_input import dump_json
from handoff.gateway.delivery.api import CONSTRAINTS, HOPS, Opened, Outgoing
from handoff.gateway.delivery.calls.api import names_its_question


class OutgoingRequest(NamedTuple):
    seq: int
    params: Json
    """Those of a send, or of a cancel if they have no message."""
    stream: bool
    headers: dict[str, str]
    offers_context: bool = False
    """Its context id is one of the gateway's making, which the agent may not accept."""

    @property
    def blocks(self) -> bool:
        return not (self.stream or self.params.get("configuration", {}).get("returnImmediately"))


def prepare(outgoing: Outgoing, opened: Opened, mirror: Mirror, agent: AgentClient, trace: Json) -> OutgoingRequest:
    """Return the request under the agent's ids. An A2A sender's goes in the manner in which it came."""
    item = json.loads(outgoing.sent)[0] if outgoing.sent else None
    mirror.sending(outgoing, item)
    if item:
        [(kind, sent)] = item.items()
        params = sent["params"] if opened.passes_secrets else masking.Masker().mask(sent["params"])
        if kind == "cancel":
            return OutgoingRequest(outgoing.seq, params, False, sent["headers"])
        message = params["message"] | {"messageId": mirror.remote_message_id(outgoing.seq, params["message"])}
        stream, headers = sent["stream"] or not opened.relayed, sent["headers"]
    else:
        params, message, stream, headers = {}, _written_here(outgoing, mirror, agent), True, {}
    if stream and not agent.streams:  # Then the task's id is known from the start, and it can be polled.
        params = params | {"configuration": params.get("configuration", {}) | {"returnImmediately": True}}

    names_context = "contextId" in message or not item
    added = ({HOPS: outgoing.hops} if outgoing.hops else {}) | trace  # A framework may not show an agent the headers.
    added |= {CONSTRAINTS: outgoing.constraints} if outgoing.constraints else {}
    ids = {
        "taskId": mirror.state.task_id,
        "contextId": outgoing.context_id if names_context else None,
        "referenceTaskIds": list(outgoing.references.values()),
        "metadata": message.get("metadata", {}) | added,
    }
    message = {name: value for name, value in (message | ids).items() if value}
    return OutgoingRequest(
        outgoing.seq, params | {"message": message}, stream and agent.streams, headers, outgoing.context_is_new
    )


def _written_here(outgoing: Outgoing, mirror: Mirror, agent: AgentClient) -> Json:
    assert outgoing.message
    state, envelope = mirror.state, outgoing.message
    parts = [rendering.part(part) for part in envelope.parts]
    if agent.takes_only_text and not any(map(names_its_question, envelope.parts)):
        parts = [part for index, part in enumerate(parts) if not (outgoing.is_brief and index == 1)]
        parts = [{"text": dump_json(part["data"])} if "data" in part else part for part in parts]
    message_id = f"{state.message_id}-{outgoing.seq}" if state.task_id else state.message_id
    about = {"metadata": envelope.metadata or {}, "extensions": envelope.extensions}
    return {"messageId": message_id, "role": "ROLE_USER", "parts": parts} | about
