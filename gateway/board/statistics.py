"""Counts over the handoffs that changed last, so that the work does not grow with the store."""

from bisect import bisect_right
from collections import Counter
from statistics import median
from typing import Any, NamedTuple

from sqlalchemy import bindparam, or_, select

from handoff.gateway.auth import projects
from handoff.gateway.base.agent_names import addresses
from handoff.gateway.base.models import SECOND
from handoff.gateway.board.api import AGENT_STATISTICS, Figures, Flow, Statistics, StatisticsRequest, WaitBand
from handoff.gateway.engine.call import Call
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs.lifecycle import Action, State
from handoff.gateway.handoffs.records import fetch, handoffs, select_readable, viewer
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, HandoffRow, table_of

MOST_COUNTED = 1000
_DAY = 86_400
_BANDS = (10, 60, 600, 3600, _DAY)
_OUTCOMES = (State.COMPLETED, State.FAILED, State.DECLINED, State.EXPIRED, State.CANCELLED)

_event = table_of(EventRow).c


def _latest() -> Any:
    here = select_readable(handoffs.c.project_id == bindparam("project_id"))
    return here.order_by(handoffs.c.changed_seq.desc()).limit(bindparam("limit"))


_LATEST = Query(_latest)
_STARTS = Query(
    lambda: (
        select(_event.handoff_id, _event.action, _event.at, _event.agent, _event.subject)
        .where(_event.chain_id.in_(_latest().with_only_columns(handoffs.c.chain_id)), _event.seq >= bindparam("first"))
        .where(or_(_event.action == Action.APPROVE, _event.action == Action.RESUME), _event.to_state.is_not(None))
        .order_by(_event.seq)
    )
)


class _Passage(NamedTuple):
    sender: str
    recipient: str | None
    state: str
    wait: float | None


@handles(AGENT_STATISTICS)
def summarize(call: Call, request: StatisticsRequest) -> Statistics:
    window = {"project_id": projects.named(call, request.project_id).project_id, "limit": MOST_COUNTED + 1}
    since = call.tx.now - request.days * _DAY * SECOND
    recent = [row for row in fetch(call, _LATEST, **window) if row.updated_at >= since]
    rows = {row.id: row for row in recent[:MOST_COUNTED] if row.state != State.DRAFT}
    passages = _passages(call, rows, window) if rows else []
    received: dict[str, list[_Passage]] = {}
    for passage in passages:
        if passage.recipient:
            received.setdefault(passage.recipient, []).append(passage)
    flows = Counter((passage.sender, passage.recipient) for passage in passages)
    bands = Counter(bisect_right(_BANDS, passage.wait) for passage in passages if passage.wait is not None)
    return Statistics(
        total=_figures(passages),
        recipients={name: _figures(own) for name, own in sorted(received.items(), key=lambda pair: -len(pair[1]))},
        flows=[Flow(sender=sender, recipient=to, handoffs=count) for (sender, to), count in flows.most_common()],
        waits=[WaitBand(under=under, handoffs=bands[at]) for at, under in enumerate((*_BANDS, None))],
        truncated=len(recent) > MOST_COUNTED,
    )


def _passages(call: Call, rows: dict[str, HandoffRow], window: dict[str, Any]) -> list[_Passage]:
    opened = {row.id: row.created_at for row in rows.values()}
    waits: dict[str, float] = {}
    takers: dict[str, str] = {}
    first = min(row.seq for row in rows.values())
    for handoff_id, action, at, agent, subject in call.tx.tuples(_STARTS, **viewer(call), first=first, **window):
        if action == Action.APPROVE:
            opened[handoff_id] = at  # Time spent as a draft is not the recipient's.
        elif handoff_id in rows:
            waits.setdefault(handoff_id, (at - opened[handoff_id]) / SECOND)
            takers[handoff_id] = agent or subject

    spellings: dict[tuple[str, ...], str] = {}

    def usual(name: str) -> str:
        return spellings.setdefault(addresses(name), name)

    passages = []
    for row in rows.values():
        sender = usual(row.token_agent or row.claimed_agent or row.author)
        recipient = takers.get(row.id) or row.target_agent or row.assignee
        passages.append(_Passage(sender, usual(recipient) if recipient else None, row.state, waits.get(row.id)))
    return passages


def _figures(passages: list[_Passage]) -> Figures:
    waits = [passage.wait for passage in passages if passage.wait is not None]
    states = Counter(passage.state for passage in passages)
    return Figures(
        handoffs=len(passages),
        median_wait=median(waits) if waits else None,
        outcomes={state.value: states[state] for state in _OUTCOMES},
    )
