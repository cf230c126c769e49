"""Where the parts of a handoff stand. Each is a chain of its own."""

from pydantic_core import to_json
from sqlalchemy import bindparam

from handoff.gateway.base.json_input import dump_json
from handoff.gateway.base.text import shorten
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import messages, progress, records
from handoff.gateway.handoffs.api import Subtask
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.records import fetch, handoffs, select_by_index
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow

_OF_CHAIN = Query(lambda: select_by_index(handoffs.c.parent_chain_id == bindparam("chain_id")).order_by(handoffs.c.seq))


def of(call: Call, row: HandoffRow) -> list[list[HandoffRow]]:
    """Return each part that the caller may read, as its handoffs from the first to the one that now stands for it."""
    parts: list[list[HandoffRow]] = []
    by_id: dict[str | None, list[HandoffRow]] = {}  # A chain's id leads past a handoff that was deleted.
    for each in fetch(call, _OF_CHAIN, chain_id=row.chain_id) if row.has_parts else ():
        if (line := by_id.get(each.chain_id) or by_id.get(each.retry_of_id)) is None:
            parts.append(line := [])
        line.append(each)
        by_id[each.id] = by_id[each.chain_id] = line
    for line in parts:
        if (last := line[-1]).successor_id:  # Of a successor that is deleted or hidden, only the state is shown.
            state = records.chain_end(call, last).state
            line[-1] = shown = type(last)(**vars(last))
            shown.state = State.ACCEPTED if state == State.WAITING else state
    return parts


def outline(line: list[HandoffRow]) -> Subtask:
    """Return all that a part's rows say."""
    first, last = line[0], line[-1]
    named = next(row for row in line if row.chain_id == last.chain_id)
    agent = last.target_agent if last.state == State.OPEN else last.holder_agent or last.target_agent
    return Subtask(handoff_id=named.id, code=named.code, goal=first.goal, agent=agent, state=State(last.state))


def describe(call: Call, parts: list[list[HandoffRow]], *, longest: int | None = None) -> list[Subtask]:
    """Add each part's outcome, until one reply is full. `longest` shortens each to so many characters."""
    room, described = call.settings.max_request_bytes, list(map(outline, parts))
    for part, line in zip(described, parts, strict=True):
        if part.state == State.ACCEPTED or (part.state == State.OPEN and not line[-1].approval):
            continue
        is_done = part.state == State.COMPLETED
        if room < 0:
            part.cut = True
            continue
        chain = progress.describe(call, line[-1], with_messages=False, with_artifacts=is_done, unmasked=not longest)
        said, part.reason = chain.standing.message, chain.standing.reason
        if chain.standing.state is State.WAITING:
            data = (dump_json(each.data) for each in (said.parts if said else ()) if each.data is not None)
            part.question = (said.text if said else "") or "\n".join(data)  # Some agents ask in data alone.
        result, others = messages.result_in(chain.artifacts)
        room -= len(to_json([chain.artifacts, said]))
        part.result, part.cut = result, bool(others) or None
        for name in ("result", "question", "reason") if longest else ():
            text = value if isinstance(value := getattr(part, name), str) else dump_json(value)
            if longest and len(text) > longest:
                setattr(part, name, shorten(text, longest))
                part.cut = True
    return described
