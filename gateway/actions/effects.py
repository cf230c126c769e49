"""What an action on a handoff does that its caller may not expect, as sentences for people.

An action announces all of its own at once, so that one confirmation covers them.
"""

from handoff.gateway.auth.agents import presence
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import ids, records, rights, storage, subtasks
from handoff.gateway.handoffs.lifecycle import HELD, LIVE
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.sharing import links
from handoff.gateway.store.tables import HandoffRow

_MOST_NAMED = 5


def of_stopping(call: Call, row: HandoffRow) -> list[str]:
    holder = records.holder_of(row) if row.state in HELD and not rights.is_holder(call, row, None) else None
    return [f"{holder} is working on {row.code}, and will not be able to deliver a result."] if holder else []


def on_parts(call: Call, row: HandoffRow) -> list[str]:
    live = [line[-1] for line in subtasks.of(call, row) if line[-1].state in LIVE] if row.state in LIVE else []
    return [f"This also cancels its unfinished parts, and theirs: {_codes(live)}."] if live else []


def of_replacing(row: HandoffRow, name: str | None) -> list[str]:
    """For a save that takes the place of a handoff which its caller did not point to."""
    same_name = name and ids.name_key(name) == row.name_key
    why = f"{row.code} is already named “{row.name}”" if same_name else f"You hold the work of {row.code}"
    holder = records.holder_of(row) if row.state in HELD else None
    return [
        f"{why}, so this ends it and takes its place."
        + (f" {holder} is working on it, and loses it." if holder else "")
        + (" To keep both, choose another name." if same_name else "")
    ]


def of_repeating(call: Call, row: HandoffRow) -> list[str]:
    copy = records.retry_of(call, row)
    return [f"{row.code} was already retried as {copy.code}. This has the work done once more."] if copy else []


def of_naming(call: Call, packet: Packet, project_id: str, own_id: str | None = None) -> list[str]:
    namesakes = records.bearing_name(call, packet.name, project_id) if packet.name else []
    live = [row for row in namesakes if row.state in LIVE and row.project_id == project_id and row.id != own_id]
    if not live:
        return []
    return [
        f"The name “{packet.name}” is also that of {_codes(live)}. While both are live it finds neither, and the next "
        "handoff saved under it may end one of them."
    ]


def of_hiding(call: Call, packet: Packet, project_id: str) -> list[str]:
    if packet.visibility != "private":
        return []
    if packet.assignee and ids.name_key(packet.assignee) not in ids.person_keys(call.caller.subject):
        whom = packet.assignee
    elif packet.target_agent and (agent := presence.find(call, project_id, packet.target_agent)) and agent.subject:
        whom = f"the remote agent {agent.name}"
    else:
        return []
    return [f"It is private, so {whom} cannot see it or take it, although it is meant for them."]


def of_editing(call: Call, row: HandoffRow, before: Packet, after: Packet) -> list[str]:
    effects = []
    if ids.name_key(after.name) != row.name_key:
        effects += of_naming(call, after, row.project_id, row.id)
    if any(getattr(before, name) != getattr(after, name) for name in ("visibility", "assignee", "target_agent")):
        effects += of_hiding(call, after, row.project_id)
    if (before.visibility, after.visibility) == ("project", "private") and links.of_handoff(call, row.id):
        effects.append(f"Making {row.code} private does not end its share links. Revoke them to stop their readers.")
    revealed = (before.visibility, after.visibility) == ("private", "project") and row.approved
    if revealed and (storage.own_messages(call, row) or storage.chain_artifacts(call, row)):
        effects.append(f"Everyone in {row.project_id} will also read the messages and files of {row.code} so far.")
    return effects


def of_older_links(call: Call, row: HandoffRow) -> list[str]:
    if all(link.version == row.version for link in links.of_handoff(call, row.id)):
        return []
    return [f"A share link still shows {row.code} as it was before your edits. Revoke it to withdraw that text."]


def of_giving_a_reason(call: Call, row: HandoffRow) -> list[str]:
    is_told = any(link.tells_reason for link in links.of_handoff(call, row.id))
    return [f"Anyone with a share link to {row.code} will read your reason."] if is_told else []


def _codes(rows: list[HandoffRow]) -> str:
    more = f" and {len(rows) - _MOST_NAMED} more" if rows[_MOST_NAMED:] else ""
    return ", ".join(row.code for row in rows[:_MOST_NAMED]) + more
