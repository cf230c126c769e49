"""Counts over the handoffs that changed last, so that the work does not grow with the store."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable
from statistics import median
from typing import Any, NamedTuple

from sqlalchemy import bindparam, or_, select

from handoff.gateway.auth import projects
from handoff.gateway.base.agent_names import addresses
from handoff.gateway.base.json_input import parse_json
from handoff.gateway.base.models import SECOND
from handoff.gateway.base.paging import LAST
from handoff.gateway.board.api import AGENT_STATISTICS, Figures, Flow, Statistics, StatisticsRequest, WaitBand
from handoff.gateway.engine.call import Call
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs.lifecycle import APPROVAL_GRANT, UNDELIVERED, Action, State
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
_TURNS = (Action.APPROVE, APPROVAL_GRANT, Action.UPDATE, Action.RESUME, Action.RELEASE, Action.LAPSE, Action.DECLINE)
_EVENTS = Query(
    lambda: (
        select(table_of(EventRow))
        .where(_event.chain_id.in_(_latest().with_only_columns(handoffs.c.chain_id)), _event.seq >= bindparam("first"))
        .where(or_(*(_event.action == action for action in _TURNS)), _event.to_state.is_not(None))
        .where(or_(_event.action != Action.UPDATE, _event.detail.contains('"readdressed":true')))
        .order_by(_event.seq)
    )
)


class _Share(NamedTuple):
    """What one handoff adds to the figures of the project, or of one recipient."""

    wait: float | None
    outcome: str | None


class _Passage(NamedTuple):
    sender: str
    recipient: str | None
    whole: _Share
    shares: dict[str, _Share]


@handles(AGENT_STATISTICS)
def summarize(call: Call, request: StatisticsRequest) -> Statistics:
    window = {"project_id": projects.named(call, request.project_id).project_id, "limit": MOST_COUNTED + 1}
    since = call.tx.now - request.days * _DAY * SECOND
    recent = [row for row in fetch(call, _LATEST, **window) if row.updated_at >= since]
    rows = [row for row in recent[:MOST_COUNTED] if row.approved]
    events: defaultdict[str | None, list[EventRow]] = defaultdict(list)
    first = min((row.seq for row in rows), default=LAST)
    for event in call.tx.rows(EventRow, _EVENTS, **viewer(call), first=first, **window):
        events[event.handoff_id].append(event)
    spellings: dict[tuple[str, ...], str] = {}

    def usual(name: str) -> str:
        return spellings.setdefault(addresses(name), name)

    passages = [_passage(row, events[row.id], usual) for row in rows]
    received: defaultdict[str, list[_Share]] = defaultdict(list)
    for passage in passages:
        for name, share in passage.shares.items():
            received[name].append(share)
    flows = Counter((passage.sender, passage.recipient) for passage in passages)
    wholes = [passage.whole for passage in passages]
    bands = Counter(bisect_right(_BANDS, whole.wait) for whole in wholes if whole.wait is not None)
    return Statistics(
        total=_figures(wholes),
        recipients={name: _figures(own) for name, own in sorted(received.items(), key=lambda pair: -len(pair[1]))},
        flows=[Flow(sender=sender, recipient=to, handoffs=count) for (sender, to), count in flows.most_common()],
        waits=[WaitBand(under=under, handoffs=bands[at]) for at, under in enumerate((*_BANDS, None))],
        truncated=len(recent) > MOST_COUNTED,
    )


def _passage(row: HandoffRow, events: list[EventRow], usual: Callable[[str], str]) -> _Passage:
    """Each taker has its own wait, from when the work was last open to it. The outcome is the last party's."""
    opened = offered = row.created_at
    first_wait, party, is_refused = None, None, False
    waits: dict[str, float | None] = {}
    for event in events:
        detail = parse_json(event.detail or "{}")
        if UNDELIVERED in detail:
            continue
        if event.action == Action.RESUME:
            party, was_open = event.agent or event.subject or "", event.from_state == State.OPEN
            if was_open and not waits:
                first_wait = (event.at - opened) / SECOND
            waits.setdefault(usual(party), (event.at - offered) / SECOND if was_open else None)
        elif event.action == Action.DECLINE:
            is_refused = "rule" in detail  # By a policy or an approver, and not by the agent.
            if event.from_state == State.OPEN and not (is_refused or detail.get("admin_override")):
                party = event.agent or event.subject
        elif event.to_state in (State.OPEN, State.DRAFT):
            party, offered = None, event.at
            if event.action in (Action.APPROVE, APPROVAL_GRANT):  # No recipient could take it before.
                opened = event.at
    named = party or row.target_agent or row.assignee
    recipient = usual(named) if named else None
    shares = {name: _Share(wait, None) for name, wait in waits.items()}
    if recipient:
        shares[recipient] = _Share(waits.get(recipient), None if is_refused else row.state)
    sender = usual(row.token_agent or row.claimed_agent or row.author)
    return _Passage(sender, recipient, _Share(first_wait, row.state), shares)


def _figures(shares: list[_Share]) -> Figures:
    waits = [share.wait for share in shares if share.wait is not None]
    outcomes = Counter(share.outcome for share in shares)
    return Figures(
        handoffs=len(shares),
        median_wait=median(waits) if waits else None,
        outcomes={state.value: outcomes[state] for state in _OUTCOMES},
    )
