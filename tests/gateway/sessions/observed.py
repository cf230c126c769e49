"""An agent's session, as its hooks would report it."""

from uuid import uuid4

from handoff.gateway.base.models import to_time

GOAL = "Add retries to the payment webhook"


class Observed:
    """`calls` is the same agent calling the gateway, which does not know its session's id."""

    def __init__(self, member, agent, clock):
        self.calls, self.agent, self.clock, self.id = member.using(agent), agent, clock, uuid4().hex

    def step(self, kind, **fields):
        at = to_time(self.clock()).isoformat()
        return {
            "observation_id": uuid4().hex,
            "session_id": self.id,
            "agent": self.agent,
            "at": at,
            "kind": kind,
        } | fields

    async def report(self, kind, **fields):
        return await self.calls.observation_add(observations=[self.step(kind, **fields)])

    async def asked(self, text=GOAL):
        await self.report("prompt", text=text)
        return self

    async def edits(self, path):
        await self.report("edit", paths=[path])

    async def rescued(self, kind="before_compaction"):
        drafts = (await self.report(kind)).drafts
        return await self.calls.get(drafts[0]) if drafts else None


async def live(member):
    states = ("draft", "open", "accepted", "waiting")
    return {item.code for state in states for item in (await member.list(state=state)).items}


def files(handoff):
    return {file.path for file in handoff.changed_files}
