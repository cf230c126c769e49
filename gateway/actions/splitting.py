"""Splitting held work into parts: where a new one goes in the tree, what it inherits, and waiting for them."""

from dataclasses import replace
from functools import partial
from typing import Any

from sqlalchemy import bindparam, func, select

from handoff.gateway.actions.api import GATHER, Gathered, GatherRequest
from handoff.gateway.auth import projects
from handoff.gateway.base.caller import PARTS, Scope
from handoff.gateway.base.errors import Forbidden, InvalidInput, NotFound, TooLarge
from handoff.gateway.base.models import Request
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.feed import moves_in
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import (
    conversations,
    ids,
    inheritance,
    policy,
    records,
    rights,
    storage,
    subtasks,
)
from handoff.gateway.handoffs.api import CreateRequest
from handoff.gateway.handoffs.idempotency import check_same_content
from handoff.gateway.handoffs.inheritance import wording
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, Action, State
from handoff.gateway.handoffs.packet import Citation, Packet
from handoff.gateway.handoffs.records import fetch, handoffs, select_by_index
from handoff.gateway.handoffs.transitions import IN_TREE, renew
from handoff.gateway.handoffs.visibility import cites_only, open_to
from handoff.gateway.sessions import draft_links
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow

_NOT_CONTENT = {
    "confirmed_effects",
    "idempotency_key",
    "repository",
    "session_id",
    "lease",
    "parent_handoff_id",
    "agent",
    "source_agent",
}
_NOT_CONTENT |= {"project_id", "workspace"}

_column = handoffs.c
_COUNT = select(func.count()).where(_column.predecessor_id.is_(None))
_WIDTH = Query(lambda: _COUNT.where(_column.parent_chain_id == bindparam("id")))
_SIZE = Query(lambda: _COUNT.where(_column.tree_id == bindparam("id")))
_WITH_KEY = Query(lambda: select_by_index(_column.create_key == bindparam("key")))
_CHAIN = Query(lambda: select(handoffs).where(_column.chain_id == bindparam("id"), _column.has_parts.is_(None)))
_IS_OPEN = Query(lambda: select(_column.seq).where(_column.id == bindparam("id"), records.open_to_its_project()))
_IS_SHARED = Query(
    lambda: select(_column.seq).where(
        _column.code == bindparam("code"),
        _column.visibility == "project",
        _column.approved,
        cites_only(handoffs, open_to(_column.project_id)),
    )
)


def parent_named(write: Write, request: CreateRequest) -> HandoffRow | None:
    """Return the work that the request is to be a part of, if it names any that the caller can read."""
    reference, for_parts = request.parent_handoff_id, write.caller.only_for == PARTS
    parent = _find(write, reference, request) if reference else None
    if for_parts and (parent is None or request.supersedes_handoff_id):
        raise Forbidden(
            "This token only makes parts of its agent's own tasks (parts_for). Give parent_handoff_id: the `task` of "
            "the Handoff-Caller header.",
            rule="parts_for",
        )
    if parent and request.supersedes_handoff_id:
        _refuse_move(write, records.find(write, request.supersedes_handoff_id, request), parent)
        return None
    if parent is None:
        return None
    held = draft_links.past_rescues(write, parent, request.lease)
    write.about(held)
    projects.require(write, Scope.HANDOFF_WRITE, held.project_id)
    if not _is_on_its_way_to_caller(write, held):
        holds = rights.is_holder(write, held, request.lease)
        if not (held.state in LIVE if holds else request.lease):  # `permit` says that a lease is lost.
            advice = "Resume it first, or pass your `lease`." if held.state in LIVE else "Name live work."
            raise Forbidden(
                f"parent_handoff_id: only the holder of {held.code} splits it, and it is {held.state}"
                f"{f', held by {holder}' if held.state in LIVE and (holder := records.holder_of(held)) else ''}. "
                f"{advice} For a handoff of its own, leave this out.",
                field="parent_handoff_id",
                state=held.state,
            )
        rights.permit(write, held, Action.RENEW, request.lease or held.lease)
    return parent  # Not a rescue's draft, of which the holder does not know, and whose parts would be private.


def keys_of(write: Write, request: CreateRequest, parent: HandoffRow) -> dict[str, str]:
    """A part's key holds within its parent's chain, for good and for each holder, so that none sends it twice."""
    if not request.idempotency_key:
        return {}
    unsaid: dict[str, Any] = dict.fromkeys(_NOT_CONTENT, True) | {"message": {"message_id"}}
    content = request.model_dump_json(exclude_defaults=True, exclude=unsaid)
    texts = {"create_key": f"{parent.chain_id}\0{request.idempotency_key}", "create_digest": content}
    return {name: write.key.digest("parts", text)[:32] for name, text in texts.items()}


def find_by_key(write: Write, keys: dict[str, str]) -> HandoffRow | None:
    for first in fetch(write, _WITH_KEY, key=keys["create_key"]):
        check_same_content(write, first, keys, f"the part {first.code}, from other content. Use a new key.")
        write.add_notice("This part was made before; here it is.")
        return first
    return None


def adopt(
    write: Write, request: CreateRequest, packet: Packet, parent: HandoffRow, deadline: int | None
) -> dict[str, Any]:
    """Give the packet what a part inherits, and return the columns that do the same."""
    if request.save_intent == "auto":
        raise InvalidInput("save_intent: a part cannot be a draft. Leave that out.", field="save_intent")
    if request.project_id and projects.named(write, request.project_id).project_id != parent.project_id:
        raise InvalidInput(
            f"project_id: a part stays in the project of {parent.code}. Leave it out.", field="project_id"
        )
    columns = dict(
        zip(
            IN_TREE,
            (parent.id, parent.chain_id, parent.tree_id or parent.chain_id, (parent.depth or 0) + 1),
            strict=True,
        )
    )
    check_bounds(write, columns)

    is_private = parent.visibility == "private" or not parent.approved
    rules = [*_constraints(write, parent, is_private=is_private), *packet.constraints]
    packet.constraints = list({wording(rule): rule for rule in rules}.values())
    if is_private:
        packet.visibility = "private"
        write.add_notice(f"Like {parent.code}, this part is private: only agents that act for you can take it.")
    elif packet.visibility == "private":
        raise InvalidInput(
            f"visibility: the next holder of {parent.code} must read its parts. Leave it out.", field="visibility"
        )
    elif parent.cites and not parent.restricted_to and not write.tx.value(_IS_OPEN, id=parent.id):
        packet.citations = [*packet.citations, Citation(kind="handoff", ref=parent.code)]  # Hidden with it.

    for link in write.tx.rows(HandoffRow, _CHAIN, id=parent.chain_id) if not parent.has_parts else ():
        write.tx.update(HandoffRow, link, has_parts=True)
    return columns | {
        "project_id": parent.project_id,
        "restricted_to": parent.restricted_to,
        "deadline": _earlier(deadline, parent.deadline),
        "priority": parent.priority,
    }


def _constraints(write: Write, parent: HandoffRow, *, is_private: bool) -> list[str]:
    """Return those that hold for the parent, less what the part's readers may not know of its earlier handoffs."""
    whole = storage.load_packet(write, parent)
    holder = write.acting_as(replace(write.caller, only_for=None))  # A token for parts reads less than its agent.
    earlier = inheritance.inherited(holder, parent, parent.version, whole, [])
    items = earlier.constraints if earlier else []
    sources = set() if is_private else {item.code for item in items} - {parent.code}
    if hidden := sorted(code for code in sources if not write.tx.value(_IS_SHARED, code=code)):
        write.add_notice(
            f"The constraints of {', '.join(hidden)} were not copied, as others cannot read that. Add any that apply."
        )
    return [*(item.text for item in items if item.code not in hidden), *whole.constraints]


def check_deliverable(write: Write, row: HandoffRow) -> None:
    if row.visibility == "private" and (agent := conversations.remote_recipient(write, row)):
        raise InvalidInput(
            f"target_agent: a part of private work is private, and is never sent to the remote agent {agent.name}.",
            field="target_agent",
        )


def retried(write: Write, original: HandoffRow, deadline: int | None) -> dict[str, Any]:
    """Return a retry's deadline, and for a part the columns that keep it in its tree while that is live."""
    parent = records.parent(write, original)
    if not (parent and parent.state in LIVE):
        return {"deadline": deadline}
    in_charge = records.senders(write, original) | records.senders(write, parent)
    if write.caller.subject not in in_charge and not projects.may(write, Scope.ADMIN, original.project_id):
        write.add_notice(f"{original.code} is a part of others' work, so this copy stands alone.")
        return {"deadline": deadline}
    columns = {name: getattr(original, name) for name in IN_TREE}
    check_bounds(write, columns)
    return columns | {"deadline": _earlier(deadline, parent.deadline)}


def _earlier(*deadlines: int | None) -> int | None:
    return min(filter(None, deadlines), default=None)


def check_bounds(call: Call, columns: dict[str, Any]) -> None:
    sizes = {
        "max_tree_depth": (columns["depth"] - 1, "Parts nest at most {:,} deep"),
        "max_tree_width": (call.tx.value(_WIDTH, id=columns["parent_chain_id"]), "A handoff has at most {:,} parts"),
        "max_tree_size": (call.tx.value(_SIZE, id=columns["tree_id"]), "A tree has at most {:,} parts in all"),
    }
    for limit, (size, words) in sizes.items():
        if size >= (most := getattr(call.settings, limit)):
            raise TooLarge(
                f"{words.format(most)} ({limit}). Make fewer, larger parts, or do this one yourself.", limit=limit
            )


@handles(GATHER)
def gather(call: Call, request: GatherRequest) -> Gathered:
    row = _find(call, request.handoff_id, request) or records.find(call, request.handoff_id, request)
    call.about(row)
    parts = subtasks.of(call, row)
    if request.parts:
        known = {key: line for line in parts for each in line for key in (each.id, each.code)}
        wanted = [known.get(ids.as_id(each) or ids.as_code(each) or "") for each in request.parts]
        if None in wanted:
            field = f"parts[{wanted.index(None)}]"
            raise NotFound(f"{field}: no part of {row.code} that you can read has that id or code.", field=field)
        parts = list({line[0].id: line for line in wanted if line}.values())
    ends = [line[-1] for line in parts]
    live = [end for end in ends if end.state in LIVE]
    asks = any(end.state == State.WAITING and not end.approval for end in live)
    done = not live or asks or (request.until == "any" and len(live) < len(ends))
    if request.wait and not done:  # Asked again at each change, so it reads no results.
        call.wait_for(*(moves_in(end.chain_id) for end in live))
    items = list(map(subtasks.outline, parts)) if call.will_wait else subtasks.describe(call, parts)
    if row.state == State.ACCEPTED and rights.is_holder(call, row, request.lease):
        call.defer(partial(_renew, row))  # So that the results are not read under the write lock.
    call.record_read("read", row)
    return Gathered(handoff_id=row.id, code=row.code, done=done, items=items)


def _renew(seen: HandoffRow, write: Write) -> None:
    row = records.with_id(write, seen.id)
    if row and row.lease == seen.lease and projects.may(write, Scope.HANDOFF_WRITE, row.project_id):
        renew(write, row)


def _find(call: Call, reference: str, request: Request) -> HandoffRow | None:
    """A token for parts reads nothing of its agent's tasks, but can name them."""
    if call.caller.only_for == PARTS:
        row = records.with_id(call, ids.as_id(reference))
        is_its = row and (
            _is_on_its_way_to_caller(call, row) or (row.state in HELD and row.holder == call.caller.subject)
        )
        return row if is_its else None
    return records.find(call, reference, request) if records.matches(call, reference, request) else None


def _is_on_its_way_to_caller(call: Call, row: HandoffRow) -> bool:
    """A remote agent is at work on a blocking call before the gateway hears from it."""
    is_sent = (
        row.state == State.OPEN and row.approval != policy.TASK and row.visibility == "project" and not row.assignee
    )
    agent = conversations.remote_recipient(call, row) if is_sent else None
    return agent is not None and agent.subject == call.caller.subject


def _refuse_move(call: Call, replaced: HandoffRow, parent: HandoffRow) -> None:
    """A handoff's place is fixed when it is made, below work that exists already. So no tree can loop."""
    if parent.chain_id == replaced.parent_chain_id:
        return
    above: HandoffRow | None = parent
    while above and above.chain_id != replaced.chain_id:
        above = records.parent(call, above)
    why = f"{parent.code} is that work or a part of it, so this would make a cycle" if above else "it keeps its place"
    raise InvalidInput(
        f"parent_handoff_id: the successor of {replaced.code} cannot become a part of {parent.code}: {why}. "
        "Leave one of them out.",
        field="parent_handoff_id",
    )
