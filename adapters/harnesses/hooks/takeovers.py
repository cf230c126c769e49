"""Leaves word for this machine's earlier sessions when their work is taken over or superseded."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

from handoff.adapters.harnesses.hooks.notices import leave_notice
from handoff.adapters.harnesses.hooks.policy import digest, policy_of
from handoff.gateway.base.errors import HandoffError
from handoff.gateway.base.operation import Operation
from handoff.gateway.base.settings import Settings
from handoff.gateway.handoffs.api import GET, Created, Handoff, Resumed
from handoff.gateway.sessions.api import Greeting, ObservationsAdded

_Send = Callable[[Operation[Any, Any], Mapping[str, Any]], Awaitable[Any]]


async def tell_earlier_sessions(settings: Settings, send: _Send, reply: object, own: Collection[str]) -> None:
    """Leave word for the sessions whose work has gone on elsewhere. `own` are the sessions behind the call, which need
    not be told of their own doing."""
    with suppress(HandoffError):  # What was done stands whether or not anyone can be told.
        if isinstance(reply, Resumed):
            for session_id in set(reply.earlier_sessions).difference(own):
                _tell(settings, session_id, "took over", reply.code)
        elif isinstance(reply, ObservationsAdded):
            for draft in reply.drafts:
                await _tell_of_rescue(settings, send, await send(GET, {"handoff_id": draft.handoff_id}))
        elif isinstance(reply, Greeting):
            if reply.shown and reply.shown.state == "draft":
                await _tell_of_rescue(settings, send, reply.shown)
        elif isinstance(reply, Created) and not isinstance(reply, Handoff):
            await _tell_of_successor(settings, send, reply, own)


async def _tell_of_rescue(settings: Settings, send: _Send, draft: Handoff) -> None:
    """A draft is refreshed and shown many times, but is news only once."""
    if draft.supersedes_handoff_id and draft.session_id:
        from handoff.adapters.harnesses.hooks.spool import Spool

        policy = policy_of(settings)
        with suppress(OSError):
            if Spool(policy.home, policy.destination).mark(digest("told", draft.handoff_id)):
                await _tell_of_successor(settings, send, draft, [draft.session_id])


async def _tell_of_successor(settings: Settings, send: _Send, new: Created, own: Collection[str]) -> None:
    if not new.supersedes_handoff_id:
        return
    earlier: Handoff = await send(GET, {"handoff_id": new.supersedes_handoff_id})
    # Whoever wrote it was told when a holder took it.
    last_session = earlier.holder_session_id if earlier.holder else earlier.session_id
    last_agent = earlier.holder.agent if earlier.holder else earlier.source_agent
    if last_session and last_session not in own and (own or last_agent != new.source_agent):
        _tell(settings, last_session, f"superseded {earlier.code} with", new.code)


def _tell(settings: Settings, session_id: str, did: str, code: str | None) -> None:
    text = (
        f"Handoff: this session's work has gone on elsewhere: another session {did} {code}. Files may have changed. "
        "Tell the user, and before working on it again, read the newer work: call memory_handoff_resume with "
        f'{{"handoff_id": "{code}", "peek": true}}.'
    )
    with suppress(OSError):
        leave_notice(settings.home, session_id, text)
