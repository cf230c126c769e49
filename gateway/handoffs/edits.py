"""From a request's packet fields to the packet that is stored."""

from typing import Any

from handoff.gateway.base.errors import Forbidden, InvalidInput
from handoff.gateway.base.models import resolve
from handoff.gateway.base.text import shorten
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import records
from handoff.gateway.handoffs.api import Change, CreateRequest, packet_fields
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.storage import HEADER_GOAL_LENGTH
from handoff.gateway.store.tables import HandoffRow

_RUN_NAMES = {"validation": "check", "commands_run": "command"}


def first_packet(request: Packet) -> Packet:
    packet = Packet(**packet_fields(request))
    packet.goal = packet.goal.strip()
    if not packet.goal and packet.summary:
        first_line = packet.summary.strip().partition("\n")[0].strip()
        packet.goal = shorten(first_line, HEADER_GOAL_LENGTH)
    return _with_goal(packet)


def edited(packet: Packet, request: Change) -> Packet:
    changes = packet_fields(request)
    for name, value in changes.items():
        before = getattr(packet, name)
        if name == "extra" and value:
            changes[name] = before | value
        elif isinstance(value, list) and request.append:
            changes[name] = _appended(name, before, value)
        elif isinstance(value, str):
            changes[name] = value.strip() if name == "goal" else value or None
    return _with_goal(packet.model_copy(update=changes))


def dropped_items(before: Packet, after: Packet) -> str:
    """Names what an edit took out of the lists that should seldom shrink."""
    lost = {
        name: len(set(map(repr, getattr(before, name))) - set(map(repr, getattr(after, name))))
        for name in ("constraints", "facts", "decisions", "rejected")
    }
    return ", ".join(f"{count} of {name}" for name, count in lost.items() if count)


def deadline(call: Call, request: CreateRequest | Change) -> int | None:
    if request.expires_at is None:
        return None
    time = resolve(request.expires_at, call.tx.now)
    if time <= call.tx.now:
        raise InvalidInput(
            "expires_at: that time has passed. Give a later one, or a span such as 3h.", field="expires_at"
        )
    return time


def require_nobody_else_waits(call: Call, row: HandoffRow) -> None:
    if others := records.senders(call, row) - {call.caller.subject}:
        raise Forbidden(
            f"{min(others)} sent this work and waits for its result, so it cannot become private or a draft. "
            "Save it for the project instead."
        )


def _appended(field: str, before: list[Any], more: list[Any]) -> list[Any]:
    """An item that is there already is skipped. But a failure that comes back after a pass is news."""
    present = set(map(repr, before))
    items = before + [item for item in more if repr(item) not in present]
    if name := _RUN_NAMES.get(field):
        last, newest = ({getattr(run, name): run for run in runs} for runs in (items, more))
        items += [run for key, run in newest.items() if last[key] != run]
    return items


def _with_goal(packet: Packet) -> Packet:
    if not any(char.isprintable() and not char.isspace() for char in packet.goal):
        raise InvalidInput("goal: say what is wanted. It is the one field that a handoff must have.", field="goal")
    return packet
