"""The scenarios, each for an ordered pair of doors: work is sent through the first and taken through the second.

A step that only sets the scene goes through HTTP. That keeps the CLI's processes few, and shows that a lease from one
door is good in the others.
"""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, NamedTuple
from uuid import uuid4

from conformance.doors import Door, Json, Nonconforming, Standing
from handoff import HandoffError

Member = Mapping[str, Door]
"""One person's connections, by the name of the door."""


class Team(NamedTuple):
    ana: Member
    ben: Member
    cy: Member


PACKET: Json = {
    "goal": "Fix the flaky login test (登录测试, café)",
    "summary": 'It fails once in ten runs.\nThe cookie is set "late".',
    "done_when": "It passes 100 times in a row",
    "next_steps": ["Freeze the clock in the fixture", "Run it 100 times"],
    "constraints": ["Never touch the billing tables"],
    "facts": [{"text": "It only fails near midnight", "trust": "verified", "evidence": "20 runs"}],
    "rejected": [{"text": "Add a retry", "rationale": "It hides the fault"}],
    "changed_files": [{"path": "tests/test_login.py", "intent": "Reproduce it", "committed": False}],
}


async def finish(team: Team, first: str, second: str) -> None:
    ana, ben = team.ana[first], team.ben[second]
    name = f"Login {uuid4().hex[:8]}"
    sent = await ana.call("create", name=name, **PACKET)

    read = await ben.call("get", handoff_id=sent["code"].lower())
    expect("the packet, read by its code", read, PACKET | {"handoff_id": sent["handoff_id"], "state": "open"})
    taken = await ben.call("resume", handoff_id=name)
    expect("the handoff, resumed by its name", taken, {"handoff_id": sent["handoff_id"], "state": "accepted"})
    essentials = [PACKET["goal"], PACKET["next_steps"][0], PACKET["constraints"][0]]
    expect("what the brief leaves out", [text for text in essentials if text not in taken["brief"]], [])
    await ben.call("complete", handoff_id=sent["code"], lease=taken["lease"], result="The cookie expired at midnight")

    seen = await ana.follow(sent["handoff_id"])
    expect("what the sender sees", seen, Standing("completed", result="The cookie expired at midnight"))


async def ask_and_answer(team: Team, first: str, second: str) -> None:
    ana, ben = team.ana[first], team.ben[second]
    work = await ana.delegate("Book the venue for the offsite")
    lease = await _take(team.ben, work)

    await ben.call("ask", handoff_id=work, lease=lease, text="Lisbon or Porto?")
    expect("what the sender sees", await ana.follow(work), Standing("waiting", question="Lisbon or Porto?"))
    await ana.answer(work, "Porto")

    read = await ben.call("get", handoff_id=work)
    expect("the handoff after the answer", read, {"state": "accepted"})
    expect("the last message", read["messages"][-1], {"kind": "answer", "parts": [{"text": "Porto"}]})


async def fence(team: Team, first: str, second: str) -> None:
    ben, cy = team.ben[first], team.cy[second]
    work = await team.ana["http"].delegate("Rotate the signing certificate")
    stale = await _take(team.ben, work)

    await expect_refusal("a second resume", cy.call("resume", handoff_id=work), "already_accepted")
    taken = await cy.call("resume", handoff_id=work, force=True)
    late = ben.call("complete", handoff_id=work, lease=stale, result="Too late")
    await expect_refusal("the former holder's result", late, "lease_lost")

    await team.cy["http"].call("complete", handoff_id=work, lease=taken["lease"], result="Rotated")
    expect("what the sender sees", await team.ana["http"].follow(work), Standing("completed", result="Rotated"))


async def pass_on_twice(team: Team, first: str, second: str) -> None:
    ana = team.ana[first]
    original = work = await ana.delegate("Ship the quarterly report")

    for member, door, goal in ((team.ben, second, "Check the figures"), (team.cy, first, "Proofread the report")):
        lease = await _take(member, work)
        successor = await member[door].call("create", goal=goal, supersedes_handoff_id=work, lease=lease)
        expect("the successor", successor, {"supersedes_handoff_id": work, "state": "open"})
        work = successor["handoff_id"]
    await team.ben[second].call("complete", handoff_id=work, lease=await _take(team.ben, work), result="Shipped")

    expect("what the first sender sees", await ana.follow(original), Standing("completed", result="Shipped"))


async def withdraw(team: Team, first: str, second: str) -> None:
    work = await team.ana["http"].delegate("Order 40 chairs")
    await team.ana[first].cancel(work)
    await expect_refusal("resuming it", team.ben[second].call("resume", handoff_id=work), "illegal_transition")


Scenario = Callable[[Team, str, str], Awaitable[None]]
SCENARIOS: tuple[Scenario, ...] = (finish, ask_and_answer, fence, pass_on_twice, withdraw)


def expect(what: str, actual: Any, expected: Any) -> None:
    """Of an object, only the expected fields are compared: a newer gateway may add others."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            expect(f"{name} of {what}", actual.get(name) if isinstance(actual, dict) else actual, value)
    elif actual != expected:
        raise Nonconforming(f"{what}: expected {expected!r}, got {actual!r}")


async def expect_refusal(what: str, call: Awaitable[object], code: str) -> None:
    try:
        await call
    except HandoffError as refusal:
        expect(f"the refusal of {what}", refusal.code, code)
    else:
        raise Nonconforming(f"{what}: expected the refusal {code}, but it was accepted")


async def _take(member: Member, handoff_id: str) -> str:
    return str((await member["http"].call("resume", handoff_id=handoff_id))["lease"])
