"""People who call the gateway directly, through no door."""

from handoff.gateway.base.caller import owner
from handoff.gateway.engine.handlers import HANDLERS
from handoff.gateway.registry import OPERATIONS, all_operations, load_handler

EVERY_OPERATION = {each.name: each for each in all_operations()} | dict(OPERATIONS)


class Member:
    """Each operation is a method, whose one positional argument is the handoff or its reference."""

    def __init__(self, gateway, caller):
        self.gateway, self.caller = gateway, caller

    def using(self, agent):
        return Member(self.gateway, self.caller.claiming(agent))

    def __getattr__(self, name):
        async def call(handoff=None, /, **arguments):
            if handoff is not None:
                arguments["handoff_id"] = getattr(handoff, "handoff_id", handoff)
            return await self.gateway.call(EVERY_OPERATION[name], self.caller, arguments)

        return call

    async def finds(self, query=None, **filters):
        return [item.goal for item in (await self.search(query=query, **filters)).items]

    async def trail(self, handoff):
        return [event.action for event in (await self.audit(handoff)).items]


class Team:
    """Ana, Ben and Cy write in the project `shop`, Rita reads and Adam is its admin. Olga works elsewhere."""

    def __init__(self, gateway):
        self.gateway = gateway
        self.owner = Member(gateway, owner("cli"))

    async def join(self, subject, project="shop", **fields):
        made = await self.owner.token_create(subject=subject, project_id=project, **fields)
        return Member(self.gateway, await self.gateway.authenticate(made.token, "http"))

    async def gather(self):
        self.ana, self.ben, self.cy = [await self.join(subject) for subject in ("ana", "ben", "cy")]
        self.rita = await self.join("rita", role="reader")
        self.adam = await self.join("adam", role="admin")
        self.olga = await self.join("olga", "elsewhere")
        return self


def handler_of(operation):
    load_handler(operation)
    return HANDLERS[operation]
