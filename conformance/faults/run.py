"""Starts the agents, deals out the faults, and then gathers what the checker needs."""

import asyncio
import random
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from conformance.doors import DOORS, HttpDoor
from conformance.faults.checker import missing_posts
from conformance.faults.clients import Agent, Team
from conformance.faults.history import History
from conformance.faults.machine import Machine, scratch_machine
from conformance.faults.receiver import Receiver
from handoff import Client, HandoffError

_PROJECT = "faults"
_PATIENCE = 120
"""Seconds after which something that should happen by itself is taken not to."""
_KILLS_A_ROUND = 10
"""Each round also has one restart of the database and one full disk."""
_KILLS_BETWEEN_STALLS = 100
_FAKE_TIME = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)


class Stuck(Exception):
    """The gateway stopped by itself, or did not recover."""


async def run(database: str, kills: int, seed: int, *, plant: bool = False, seconds: float | None = None) -> History:
    """`seconds` ends the faults early."""
    history = History()
    receiver = Receiver(history, seed)
    with scratch_machine(database) as machine:
        async with await asyncio.start_server(receiver.serve, "127.0.0.1", 0) as server:
            team = Team(machine.url, f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/", history)
            faults = _Faults(machine, team, seed)
            await faults.start()
            await faults.until(machine.owner_token.exists, "start")
            async with HttpDoor(machine.url, machine.owner_token.read_text()) as owner:
                await faults.until(lambda: _answers(owner.client), "start")
                tokens = {door: owner.client.token_create(door, project_id=_PROJECT).token for door in DOORS}
                owner.client.webhook_add(team.push_url, project_id=_PROJECT)
                async with asyncio.TaskGroup() as tasks:
                    agents = [tasks.create_task(Agent(team, *each, seed).work()) for each in tokens.items()]
                    await faults.progress()
                    await faults.deal(owner, kills, seconds)
                    if plant:
                        await faults.lose_commits(owner)
                    team.stopping, receiver.flapping = True, False
                    await faults.until(lambda: all(agent.done() for agent in agents), "let the agents finish")
                await _await_posts(history, patient=not plant)
                await asyncio.to_thread(_read_store, owner.client, history)
                history.audits = [await owner.call("audit_verify", head=head) for head in (None, *faults.heads)]
    return history


class _Faults:
    def __init__(self, machine: Machine, team: Team, seed: int) -> None:
        self._machine, self._team, self._random = machine, team, random.Random(seed)
        self._count = team.history.faults
        self.heads: list[str] = []
        """Those that the audit chain had on the way."""

    async def deal(self, owner: HttpDoor, kills: int, seconds: float | None) -> None:
        began = time.monotonic()
        for number in range(kills):
            if seconds and time.monotonic() - began > seconds:
                break
            if number % _KILLS_A_ROUND == 0:
                await self._restart_database()
                await self._fill_disk()
                await self._note_head(owner)
            if number % _KILLS_BETWEEN_STALLS == 1:
                await self._freeze_gateway()
                await self._hang_database()
                await self._run_with_wrong_clock()
            await asyncio.sleep(self._random.uniform(0, 0.3))
            self._machine.gateway.crash()
            self._count["gateway kills"] += 1
            await self.start()
            await self.progress()

    async def lose_commits(self, owner: HttpDoor) -> None:
        """The planted fault: a disk that forgets what it had said was safe."""
        for source, target in (("store", "earlier"), ("earlier", "store")):
            await self._note_head(owner)
            self._machine.copy_store(source, target)
            await self.start()
            await self.progress(20)

    async def start(self) -> None:
        if database := self._machine.postgresql:
            await self._wait(database.is_ready, "get its database")
        self._machine.gateway.start()

    async def progress(self, calls: int = 6) -> None:
        enough = len(self._team.history.calls) + calls
        await self.until(lambda: len(self._team.history.calls) >= enough, "serve again")

    async def until(self, condition: Callable[[], bool], aim: str) -> None:
        await self._wait(lambda: condition() or not self._machine.gateway.running, aim)
        if not self._machine.gateway.running:
            raise Stuck(f"The gateway stopped by itself:\n{self._machine.gateway.log.read_text()[-3000:]}")

    async def _wait(self, condition: Callable[[], bool], aim: str) -> None:
        deadline, database = time.monotonic() + _PATIENCE, self._machine.postgresql
        while not condition():
            if database and not database.running:  # It also stops by itself, when its log finds no space.
                database.launch()
            if time.monotonic() > deadline:
                raise Stuck(f"The gateway did not {aim}:\n{self._machine.gateway.log.read_text()[-3000:]}")
            await asyncio.sleep(0.05)

    async def _note_head(self, owner: HttpDoor) -> None:
        with suppress(HandoffError):
            if head := (await owner.call("audit_verify")).get("head"):
                self.heads.append(head)

    async def _restart_database(self) -> None:
        if database := self._machine.postgresql:
            await asyncio.to_thread(database.stop)
            self._count["database restarts"] += 1
            await self.until(database.is_ready, "get its database back")
            await self.progress()

    async def _freeze_gateway(self) -> None:
        """For longer than PostgreSQL lets it hold the write lock."""
        self._machine.gateway.signal(signal.SIGSTOP)
        await asyncio.sleep(12)
        self._machine.gateway.signal(signal.SIGCONT)
        self._count["gateway freezes"] += 1
        await self.progress()

    async def _hang_database(self) -> None:
        if link := self._machine.link:
            link.hangs, began = True, time.monotonic()
            await self.until(lambda: self._team.last_unavailable > began, "give up on a hung database")
            link.hangs = False
            self._count["database hangs"] += 1
            await self.progress()

    async def _run_with_wrong_clock(self) -> None:
        """The embedded store has no other clock, so there live work would expire, as after a month's sleep."""
        if self._machine.postgresql and _FAKE_TIME:
            self._machine.gateway.crash()
            self._machine.gateway.start(LD_PRELOAD=str(_FAKE_TIME), FAKETIME="+30d", FAKETIME_DONT_FAKE_MONOTONIC="1")
            self._count["runs with the clock 30 days ahead"] += 1
            await self.progress(20)

    async def _fill_disk(self) -> None:
        """Files have room to spare inside, so the disk stays full until a client has been turned away."""
        disk, began = self._machine.disk, time.monotonic()

        def has_bitten() -> bool:
            disk.fill()
            return self._team.last_unavailable > began

        if disk.can_fill:
            await self.until(has_bitten, "run out of space")
            disk.free()
            self._count["full disks"] += 1
            await self.progress()


def _answers(client: Client) -> bool:
    try:
        client.whoami()
    except HandoffError:
        return False
    return True


async def _await_posts(history: History, *, patient: bool) -> None:
    """For as long as posts keep coming."""
    count, deadline = -1, 0.0
    while patient and any(missing_posts(history)):
        if len(history.posts) > count:
            count, deadline = len(history.posts), time.monotonic() + _PATIENCE / 2
        if time.monotonic() > deadline:
            return
        await asyncio.sleep(0.25)


def _read_store(client: Client, history: History) -> None:
    cursor = None
    while True:
        page = client.list(project_id=_PROJECT, limit=100, cursor=cursor)
        for item in page.items:
            history.stored[item.handoff_id] = client.get(item.handoff_id).model_dump(mode="json", exclude_none=True)
            if item.handoff_id in (each.handoff_id for each in client.search(query=item.goal).items):
                history.found.add(item.handoff_id)
        if not (cursor := page.next_cursor):
            return
