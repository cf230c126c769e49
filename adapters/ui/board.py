"""The board, its search, and the stream that keeps every page live."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from sse_starlette import EventSourceResponse
from starlette.responses import Response

from handoff.adapters.auth.oauth_server import session
from handoff.adapters.ui import approvals
from handoff.adapters.ui.section import PageRequest, Section
from handoff.gateway.base.errors import HandoffError, InvalidInput
from handoff.gateway.board.api import BOARD, STOPPED, WATCH
from handoff.gateway.delivery.outbox.api import OUTBOX_RETRY
from handoff.gateway.handoffs.api import LIST, SEARCH
from handoff.gateway.handoffs.lifecycle import HELD, State

section = Section()

_FILTERS = ("q", "state", "agent", "assignee", "since")
_GROUPS = {"held": HELD, "stopped": STOPPED}
_STATES = [
    ("", "Any"),
    ("held", "In progress"),
    ("stopped", "Stopped or passed on"),
    *((state.value, state.capitalize()) for state in State),
]
_PAGE = 30
_WAIT_SECONDS = 60
_PAUSE_SECONDS = 0.25  # A burst of changes makes one message.


@section.get("")
async def board(visit: PageRequest) -> Response:
    filters = visit.asked(*_FILTERS)
    values: dict[str, Any] = {"filters": filters, "states": _STATES}
    if not filters:
        shown = await visit.call(BOARD)
        waiting = {card.code: await approvals.waiting(visit, card.code) for card in shown.approvals.cards}
        return visit.page("board.html", board=shown, approvals=waiting, **values)
    state = filters.get("state", "")
    arguments = filters | {"state": [str(each) for each in _GROUPS.get(state, [state])]}
    try:
        found = await visit.call(SEARCH if "q" in filters else LIST, **arguments, **visit.asked("cursor"), limit=_PAGE)
    except InvalidInput as refusal:
        return visit.refused(refusal).page("board.html", status=400, **values)
    return visit.page("board.html", found=found, **values)


@section.post("/deliveries/{subscription_id}/retry", again=lambda visit, subscription_id: board(visit))
async def retry_delivery(visit: PageRequest, subscription_id: str) -> Response:
    await visit.call(OUTBOX_RETRY, subscription_id=subscription_id)
    return visit.redirect(visit.url(), "It is being sent again.")


@section.get("/changes")
async def changes(visit: PageRequest) -> Response:
    first = await visit.call(WATCH)

    async def messages() -> AsyncIterator[bytes]:
        seen = first
        with suppress(HandoffError):  # The browser connects again, and is told why then.
            while await session.signed_in(visit.request, visit.gateway):
                if seen.changed:
                    yield b"data: changed\n\n"
                await asyncio.sleep(_PAUSE_SECONDS)
                seen = await visit.call(WATCH, after=seen.cursor, wait=_WAIT_SECONDS)

    return EventSourceResponse(messages())
