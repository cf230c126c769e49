"""Following a task through the event log, for a stream or a blocking send. Neither ever changes the task."""

import asyncio
from collections.abc import AsyncGenerator

from handoff.adapters.a2a import rendering
from handoff.adapters.a2a.context import Context
from handoff.adapters.a2a.params import Json
from handoff.agent_card.extension import task_metadata
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import NotFound, Unavailable
from handoff.gateway.handoffs.api import PROGRESS, STEPS, ChainStatus, Header, Progress, Steps
from handoff.gateway.handoffs.lifecycle import State

UNCLAIMED = (State.DRAFT, State.OPEN)
UNDER_WAY = (*UNCLAIMED, State.ACCEPTED)
"""A send, blocking or streamed, lasts while its task is in one of these states."""

LONGEST_WAIT = 60  # An idle stream ends within this many seconds of its token's expiry.
_SHORTEST_ATTENDED_WAIT = 1
_LONGEST_OUTAGE = 60
_RETRY_SECONDS = 0.5


class Follower:
    def __init__(self, gateway: Gateway, context: Context) -> None:
        self._gateway, self._context = gateway, context

    async def events(self, start: Progress, during: tuple[State, ...]) -> AsyncGenerator[Json]:
        """Yield a task's events. The next steps are read only once the last have been sent, so a slow reader holds no
        queue."""
        handoff, latest, state, cursor = start.handoff, start.latest, start.standing.state, start.standing.cursor
        while state in during:
            steps = await self.steps(handoff, cursor, LONGEST_WAIT)
            cursor = steps.cursor
            for step in steps.items:
                extended = None
                if step.standing and self._context.extensions:
                    latest = await self._header_at(step.standing, handoff, latest)
                    extended = task_metadata(latest)
                for event in rendering.events(handoff, step, extended, as_agent=self._context.agent is not None):
                    yield event
                if step.standing and (state := step.standing.state) not in during:
                    return

    async def wait(self, progress: Progress) -> Progress:
        """Wait as a blocking send does until the end, a question, or `unclaimed_wait` with nobody on the work and
        nobody there to take it."""
        while progress.standing.state in UNDER_WAY:
            standing = await self._next_stop(progress)
            progress = await self.reread(progress.model_copy(update={"standing": standing}))
            if standing.state in UNCLAIMED and progress.standing.state in UNCLAIMED and not progress.attended:
                break
        return progress

    async def reread(self, progress: Progress) -> Progress:
        """Return the task as it is now. One that was deleted while it was followed is cancelled, and empty."""
        try:
            return await self._progress(progress.handoff)
        except NotFound:
            if progress.standing.state is not State.CANCELLED:
                raise
            return progress.model_copy(update={"messages": [], "artifacts": [], "conversation": None})

    async def is_attended(self, task: Header) -> bool:
        return (await self._progress(task)).attended

    async def _next_stop(self, start: Progress) -> ChainStatus:
        now = asyncio.get_running_loop().time
        patience = max(self._gateway.settings.unclaimed_wait, _SHORTEST_ATTENDED_WAIT if start.attended else 0)
        standing, cursor, since = start.standing, start.standing.cursor, now()
        while standing.state in UNDER_WAY:
            left = since + patience - now() if standing.state in UNCLAIMED else LONGEST_WAIT
            if left <= 0:
                break
            steps = await self.steps(start.handoff, cursor, min(left, LONGEST_WAIT))
            cursor = steps.cursor
            if news := [step.standing for step in steps.items if step.standing]:
                standing, since = news[-1], now()
        return standing

    async def _header_at(self, standing: ChainStatus, task: Header, last_seen: Header) -> Header:
        """The log keeps no past lease, so an update that the task has since outrun names none."""
        try:
            last_seen = (await self._progress(task)).latest
        except NotFound:
            if standing.state is not State.CANCELLED:
                raise
        if last_seen.state is standing.state:
            return last_seen
        return last_seen.model_copy(update={"state": standing.state, "holder": None, "expires_at": None})

    async def _progress(self, task: Header) -> Progress:
        asked = {"handoff_id": task.handoff_id, "conversation": self._context.agent is not None}
        return await self._gateway.call(PROGRESS, self._context.caller, asked)

    async def steps(self, task: Header, after: int, wait: float, *, conversation: bool = False) -> Steps:
        arguments = {"handoff_id": task.handoff_id, "after": after, "wait": wait, "conversation": conversation}
        now = asyncio.get_running_loop().time
        give_up_at = None
        while True:  # The cursor loses nothing, so a stream can sit out a restart of the database.
            try:
                return await self._gateway.call(STEPS, self._context.caller, arguments)
            except Unavailable:
                give_up_at = give_up_at or now() + _LONGEST_OUTAGE
                if self._gateway.draining or now() > give_up_at:
                    raise
            await asyncio.sleep(_RETRY_SECONDS)
