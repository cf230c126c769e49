"""Nine days of a team that runs a web shop. The words are model-written; each step goes through a real door."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mcp
from a2a import client as a2a
from a2a.helpers import new_data_part

from handoff.adapters.client.client import Client
from handoff.adapters.demo.clients import call_tool, connect_over_a2a, connect_over_mcp, make_token, send
from handoff.adapters.server.serving import Server
from handoff.gateway.base.models import system_clock
from handoff.gateway.base.settings import Settings

_HOUR = 3_600_000_000
_AGENTS = {
    "planner": ("Breaks requests into tasks and delegates them.", ["planning", "triage"]),
    "coder": ("Changes the shop's code and runs its tests.", ["python", "migrations", "debugging"]),
    "reviewer": ("Reads changes for faults before they merge.", ["code review", "security"]),
    "researcher": ("Digs through logs, metrics and vendors' manuals.", ["log analysis", "research"]),
    "writer": ("Writes release notes and help pages.", ["documentation", "translation"]),
}
_FINISHED = [
    ("Upgrade the payment SDK", "coder", 0.2, "Upgraded. The 214 checkout tests pass."),
    ("Find why search slowed down on Monday", "researcher", 0.6, "A dropped index on products.brand. It is back."),
    ("Review the gift card migration", "reviewer", 0.1, "Safe to run. It takes no table lock."),
    ("Write the notes for release 4.2", "writer", 1.5, "Published, with the two breaking changes first."),
]


class StoryClock:
    """Starts in the past, so that the story has a history, and ends on the real time."""

    def __init__(self) -> None:
        self.hours_ago = 216.0

    def __call__(self) -> int:
        return system_clock() - int(self.hours_ago * _HOUR)


@dataclass
class _Team:
    clock: StoryClock
    ana: Client
    agents: dict[str, Client]
    planner: a2a.Client
    coder: mcp.Client


def settings_for(home: Path) -> Settings:
    """The story's webhook points back at the gateway, so nothing leaves this machine."""
    return Settings(home, port=0, allowed_outbound=("127.0.0.1",))


async def play(server: Server, clock: StoryClock) -> str:
    """Returns the token of the project's admin."""
    async with AsyncExitStack() as clients:
        planner = await connect_over_a2a(server, clients, "ana", "planner", streaming=False)
        coder = await connect_over_mcp(server, clients, "ben", "coder")
        agents = {}
        for name in _AGENTS:
            token = await make_token(server, "ana" if name in ("planner", "writer") else "ben", name)
            agents[name] = clients.enter_context(Client(server.url, token))
        await make_token(server, "cy", None, "reader")
        token = await make_token(server, "ana", None, "admin")
        team = _Team(clock, clients.enter_context(Client(server.url, token)), agents, planner, coder)
        for chapter in (_last_week, _memories, _this_morning):
            await asyncio.to_thread(chapter, team)
        await _double_charge(team)
        await asyncio.to_thread(team.ana.webhook_add, url=f"{server.url}/team-chat")  # Nothing answers, so it fails.
        await _question(team)
    clock.hours_ago = 0
    return token


def _last_week(team: _Team) -> None:
    clock, agents, planner = team.clock, team.agents, team.agents["planner"]
    for name, (description, skills) in _AGENTS.items():
        team.ana.agent_add(name, description=description, skills=[{"name": skill} for skill in skills])
    planner.create(goal="Compare three address-lookup services", target_agent="researcher")  # Nobody takes it.
    clock.hours_ago = 158
    planner.create(goal="Translate the returns policy into German", target_agent="writer")  # Hours from expiry.
    for goal, agent, wait, result in _FINISHED:
        clock.hours_ago -= 22
        code = planner.create(goal=goal, target_agent=agent).code
        clock.hours_ago -= wait
        agents[agent].resume(code)
        clock.hours_ago -= 0.8
        agents[agent].complete(code, result)
    clock.hours_ago = 50
    code = (
        agents["reviewer"].create(goal="Load-test checkout at ten times the usual traffic", target_agent="coder").code
    )
    clock.hours_ago -= 0.4
    agents["coder"].resume(code)
    agents["coder"].fail(code, "Staging's payment sandbox allows only 20 requests a second.")
    clock.hours_ago = 44
    code = planner.create(goal="Approve the refund for order 88213", target_agent="reviewer").code
    agents["reviewer"].decline(code, "Refunds need a person in finance.")
    planner.cancel(
        planner.create(goal="Add a banner for the spring sale", target_agent="coder").code, "The sale moved."
    )


def _memories(team: _Team) -> None:
    team.clock.hours_ago = 30
    ana, coder = team.ana, team.agents["coder"]
    ana.memory_remember("The staging database listens on port 5432.", key="staging.db.port")
    ana.memory_remember("To release: tag main, wait for the smoke tests, then promote the canary.", type="procedure")
    ana.memory_remember("I prefer small pull requests, each with one migration at most.", type="preference")
    coder.memory_remember("The payment sandbox allows 20 requests a second.", type="tool_note", tags=["payments"])
    ana.memory_forget(ana.memory_remember("The old warehouse closes at noon on Fridays.").memory_id)
    team.clock.hours_ago = 7
    coder.memory_remember("The staging database listens on port 6543.", key="staging.db.port")
    coder.memory_remember("Give every payment retry an idempotency key.", type="lesson", source="reflection")
    ana.memory_recall("How do we release, and which port does staging use?")


def _this_morning(team: _Team) -> None:
    clock, agents = team.clock, team.agents
    clock.hours_ago = 6
    code = agents["planner"].create(goal="Find what fills the image cache overnight", target_agent="researcher").code
    clock.hours_ago = 5.5
    agents["researcher"].resume(code)  # Its lease lapses.
    agents["writer"].create(
        goal="Rewrite the help page on delivery times",
        summary="The session ran out of budget. Domestic delivery is done; international is not.",
        next_steps=["Add the table of customs delays."],
        save_intent="auto",
    )


async def _delegate(team: _Team, **packet: Any) -> str:
    events = [event async for event in send(team.planner, new_data_part(packet), at_once=True)]
    return str(events[0].task.id)


async def _double_charge(team: _Team) -> None:
    """Passed on twice: from the researcher to the coder, and from the coder to the reviewer."""
    clock, researcher = team.clock, team.agents["researcher"]
    clock.hours_ago = 4
    first = await _delegate(
        team,
        goal="Find why some customers are charged twice",
        target_agent="researcher",
        constraints=["Never write to the billing tables in production."],
    )
    clock.hours_ago = 3.8
    await asyncio.to_thread(researcher.resume, first)
    clock.hours_ago = 2.6
    facts = [
        {"text": "All 31 double charges followed a timeout.", "trust": "verified", "evidence": "payment logs, 14 days"},
        {"text": "The mobile app may retry on its own as well.", "trust": "inferred"},
        {"text": "Customers click Pay twice.", "trust": "refuted", "evidence": "one click in each session"},
    ]
    second = await asyncio.to_thread(
        researcher.create,
        goal="Make payment retries idempotent",
        target_agent="coder",
        supersedes_handoff_id=first,
        summary="After a timeout, checkout sends the charge again as a new one.",
        facts=facts,
        rejected=[{"text": "A longer timeout", "rationale": "It makes the fault rarer, and no less real."}],
    )
    clock.hours_ago = 2.4
    await call_tool(team.coder, "memory_handoff_resume", handoff_id=second.code)
    clock.hours_ago = 1.1
    third = await call_tool(
        team.coder,
        "memory_handoff_create",
        goal="Review the fix for double charges",
        name="double charge",
        target_agent="reviewer",
        supersedes_handoff_id=second.code,
        done_when="A replayed timeout makes one charge, and the change is approved.",
        summary="Each charge now carries a key made from the order and the attempt.",
        facts=[{"text": "50 replayed timeouts made 50 charges.", "trust": "verified", "evidence": "pytest"}, facts[1]],
        decisions=[{"text": "Derive the key from the order id", "rationale": "It survives a restart."}],
        changed_files=[{"path": "shop/payments/charge.py", "intent": "Send an idempotency key"}],
        next_steps=["Check that a changed basket gets a new key.", "Approve, or send it back to coder."],
    )
    clock.hours_ago = 0.9
    await asyncio.to_thread(team.agents["reviewer"].resume, third["code"])
    clock.hours_ago = 0.6
    summary = "Each charge now carries a key made from the order and the attempt. Refunds are still to be read."
    await asyncio.to_thread(team.agents["reviewer"].update, third["code"], summary=summary)


async def _question(team: _Team) -> None:
    team.clock.hours_ago = 0.5
    task = await _delegate(team, goal="Fix the flaky login test", target_agent="coder")
    team.clock.hours_ago = 0.4
    await call_tool(team.coder, "memory_handoff_resume", handoff_id=task)
    team.clock.hours_ago = 0.2
    question = "The session cookie expires at midnight UTC. May I make it last 24 hours from sign-in?"
    await call_tool(team.coder, "memory_handoff_update", handoff_id=task, action="ask", text=question)
    await _delegate(team, goal="Add VAT numbers to business invoices", target_agent="coder")
