"""Telling a packet from other data that came with a message."""

from typing import Any

from handoff.gateway.handoffs.requests import CreateRequest

_KNOWN = {*CreateRequest.model_fields, *CreateRequest.aliases}
_ONLY_IN_PACKETS = {"goal", "done_when", "doneWhen", "next_steps", "nextSteps", "changed_files", "changedFiles"}
_USUAL_IN_PACKETS = {"summary", "constraints", "facts", "decisions", "rejected", "blockers", "open_questions"}
_USUAL_IN_PACKETS |= {"target_agent", "to_agent", "files_touched", "supersedes_handoff_id"}


def packet_in(data: Any) -> dict[str, Any] | None:
    """Other data may well have a `name` or a `status`, and must not be read as a packet for that."""
    if not isinstance(data, dict):
        return None
    if len(data) == 1 and isinstance(data.get("packet"), dict):
        data = data["packet"]
    names = data.keys()
    return data if names & _ONLY_IN_PACKETS or (names & _USUAL_IN_PACKETS and names <= _KNOWN) else None
