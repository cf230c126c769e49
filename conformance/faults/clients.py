"""Agents that send work, race for it and finish it, and repeat a call until it is answered."""

import asyncio
import itertools
import random
import socket
import time
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from a2a.helpers import new_text_part
from a2a.types import Message, Role, SendMessageConfiguration, SendMessageRequest, TaskPushNotificationConfig

from conformance.doors import DOORS, A2aDoor, Door, Json
from conformance.doors.a2a import refusals
from conformance.faults.history import Call, History
from handoff import HandoffError

_NO_ANSWER = ("unavailable", "rate_limited", "internal")
_Story = Generator[Call, None, None]


@dataclass
class Team:
    url: str
    push_url: str
    history: History
    contested: list[str] = field(default_factory=list)
    """The handoffs that everybody knows of, newest last."""
    last_unavailable: float = 0
    """When the latest attempt began that was answered with `unavailable`."""
    stopping: bool = False


class Agent:
    def __init__(self, team: Team, door: str, token: str, seed: int) -> None:
        self._team, self._door, self._token = team, door, token
        self._random = random.Random(f"{seed} {door}")
        self._keys = (f"{door}-{number}" for number in itertools.count())

    async def work(self) -> None:
        story = self._story()
        call = next(story, None)
        while call:
            began = time.monotonic()
            try:
                async with DOORS[self._door](self._team.url, self._token) as door:
                    while call:
                        began = time.monotonic()
                        await self._attempt(door, call)
                        call = next(story, None)
            except Exception as error:  # Each SDK has its own ways to say that the server has gone.
                cause = _cause(error)
                if cause == "unavailable":
                    self._team.last_unavailable = max(began, self._team.last_unavailable)
                if call and call.began:
                    call.failures.append(cause)
                await _pause_until_listening(self._team.url)

    def _story(self) -> _Story:
        """The first job is kept from the others, so that even the slowest door finishes one."""
        for number in itertools.count():
            key = next(self._keys)
            yield (created := self._call("create", goal=f"Job {key}", idempotency_key=key))
            if created.reply:
                if number and self._random.random() < 0.7:
                    self._team.contested.append(created.reply["handoff_id"])
                yield from self._take(created.reply["handoff_id"], may_release=bool(number))
            if self._team.stopping:
                return
            for handoff_id in self._team.contested[-1:]:
                yield from self._take(handoff_id, may_release=True)

    def _take(self, handoff_id: str, *, may_release: bool) -> _Story:
        yield (resumed := self._call("resume", handoff_id=handoff_id, idempotency_key=next(self._keys)))
        if not resumed.reply:
            return
        held, key = {"handoff_id": handoff_id, "lease": resumed.reply["lease"]}, next(self._keys)
        chunk = {"artifact_id": "log", "parts": [{"text": f"<{key}>"}], "append": True}
        yield self._call("attach", **held, artifacts=[chunk], idempotency_key=key)
        if may_release and self._random.random() < 0.3:
            yield self._call("release", **held)
        else:
            yield self._call("complete", **held, result=f"Done by {key}")

    def _call(self, operation: str, **arguments: Any) -> Call:
        return Call(self._door, operation, arguments)

    async def _attempt(self, door: Door, call: Call) -> None:
        call.began = call.began or time.monotonic()
        try:
            if isinstance(door, A2aDoor) and call.operation == "create":
                call.reply = await self._send_task(door, call.arguments)
            else:
                reply = await door.call(call.operation, **call.arguments)
                call.reply = {name: reply.get(name) for name in ("handoff_id", "lease")}
        except HandoffError as error:
            if error.code in _NO_ANSWER:
                raise
            call.refusal = error.code
        call.ended = time.monotonic()
        self._team.history.calls.append(call)

    async def _send_task(self, door: A2aDoor, arguments: Json) -> Json:
        """In A2A the message id is the idempotency key."""
        parts = [new_text_part(arguments["goal"])]
        message = Message(message_id=arguments["idempotency_key"], role=Role.ROLE_USER, parts=parts)
        push = TaskPushNotificationConfig(url=self._team.push_url)
        how = SendMessageConfiguration(return_immediately=True, task_push_notification_config=push)
        request = SendMessageRequest(message=message, configuration=how)
        with refusals():
            (reply,) = [event async for event in door.client.send_message(request)]
        return {"handoff_id": reply.task.id}


async def _pause_until_listening(url: str) -> None:
    """Opening a door again and again would take the processor from a gateway that is starting."""
    address = urlsplit(url)
    while True:
        await asyncio.sleep(0.1)
        with suppress(OSError):
            socket.create_connection((address.hostname, address.port or 80), timeout=1).close()
            return


def _cause(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return _cause(error.exceptions[0])
    return error.code if isinstance(error, HandoffError) else type(error).__name__
