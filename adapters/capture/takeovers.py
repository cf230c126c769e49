"""Leaves word for this machine's earlier sessions when their work is taken over or superseded."""

from collections.abc import Collection
from contextlib import suppress

from handoff.adapters.backend import Backend
from handoff.adapters.capture.notices import leave_notice
from handoff.gateway.errors import HandoffError
from handoff.gateway.handoffs.operations import GET
from handoff.gateway.handoffs.replies import Created, Handoff, Resumed
from handoff.gateway.settings import Settings


def tell_of_resume(settings: Settings, reply: Resumed, own_sessions: Collection[str | None]) -> None:
    _tell(settings, set(reply.earlier_sessions).difference(own_sessions), "took over", reply.code)


async def tell_of_successor(backend: Backend, reply: Created, session_id: str | None) -> None:
    if not reply.supersedes_handoff_id:
        return
    with suppress(HandoffError):  # The save stands whether or not anyone can be told.
        earlier: Handoff = await backend.call(GET, {"handoff_id": reply.supersedes_handoff_id})
        # Whoever wrote it was told when a holder took it.
        last_session = earlier.holder_session_id if earlier.holder else earlier.session_id
        last_agent = earlier.holder.agent if earlier.holder else earlier.source_agent
        if last_session and last_session != session_id and (session_id or last_agent != reply.source_agent):
            _tell(backend.settings, {last_session}, f"superseded {earlier.code} with", reply.code)


def _tell(settings: Settings, sessions: Collection[str], did: str, code: str | None) -> None:
    text = (
        f"Handoff: this session's work has gone on elsewhere: another session {did} {code}. Files may have changed. "
        "Tell the user, and before working on it again, read the newer work: call memory_handoff_resume with "
        f'{{"handoff_id": "{code}", "peek": true}}.'
    )
    for session_id in sessions:
        with suppress(OSError):
            leave_notice(settings.home, session_id, text)
