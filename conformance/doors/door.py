"""What every driver offers, whatever its protocol."""

from abc import ABC, abstractmethod
from contextlib import AsyncExitStack
from typing import Any, ClassVar, NamedTuple, Self

Json = dict[str, Any]

TIMEOUT = 60
"""Seconds that a driver gives one call."""


class Nonconforming(Exception):
    """The gateway did something that its contract rules out."""


class Standing(NamedTuple):
    """A handoff as its sender follows it, through any successors."""

    state: str
    question: str | None = None
    result: Any = None


class Door(ABC):
    """One caller's connection through one protocol. Open it with `async with`."""

    name: ClassVar[str]

    def __init__(self, url: str, token: str) -> None:
        self.url = url.rstrip("/")
        self.token = token
        self._resources = AsyncExitStack()

    async def __aenter__(self) -> Self:
        try:
            await self._connect()
        except BaseException:
            await self._resources.aclose()
            raise
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._resources.aclose()

    @abstractmethod
    async def _connect(self) -> None: ...

    @abstractmethod
    async def call(self, operation: str, /, **arguments: Any) -> Json:
        """The reply in its HTTP shape. A refusal is raised as the `HandoffError` with its code."""

    # A sender's four verbs. A protocol that has its own way to say them overrides these.

    async def delegate(self, goal: str) -> str:
        return str((await self.call("create", goal=goal))["handoff_id"])

    async def follow(self, handoff_id: str) -> Standing:
        seen = await self.call("get", handoff_id=handoff_id)
        return Standing(seen.get("latest", seen)["state"], seen.get("question"), seen.get("result"))

    async def answer(self, handoff_id: str, text: str) -> None:
        await self.call("answer", handoff_id=handoff_id, text=text)

    async def cancel(self, handoff_id: str) -> None:
        await self.call("cancel", handoff_id=handoff_id)
