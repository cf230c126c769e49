"""`handoff demo`: one piece of work goes from an A2A agent to an MCP agent and back, through a real gateway.

Then a relayed call outlasts its agent's outage. The agents' words are scripted. Everything else that is
printed comes from the gateway's replies.
"""

import asyncio
import tempfile
import textwrap
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import mcp
from a2a import client as a2a
from a2a.helpers import get_artifact_text, get_message_text, new_data_part, new_text_part
from a2a.types import StreamResponse, TaskState

from handoff.adapters.demo import outage
from handoff.adapters.demo.clients import TIMEOUT_SECONDS, call_tool, connect_over_a2a, connect_over_mcp, send
from handoff.adapters.server.serving import Server, running
from handoff.gateway.audit.api import AUDIT
from handoff.gateway.base.caller import owner
from handoff.gateway.base.errors import Internal
from handoff.gateway.base.settings import Settings

_PACKET = {
    "goal": "Fix the flaky login test",
    "target_agent": "coder",
    "done_when": "tests/test_login.py passes 100 times in a row.",
    "summary": "It fails about one run in twenty, and only in CI.",
    "next_steps": ["Run the test with the clock set to 23:59:59 UTC."],
    "constraints": ["Do not touch the billing tables."],
    "facts": [
        {"text": "Every failure was within a second of midnight UTC.", "trust": "verified", "evidence": "CI history"},
        {"text": "The session cookie expires at the end of the day.", "trust": "inferred"},
    ],
    "rejected": [{"text": "Retrying the request", "rationale": "It hides the fault."}],
}
_QUESTION = "The cookie does expire at midnight. May I change its lifetime?"
_ANSWER = "Yes: make it 24 hours from sign-in."
_RESULT = "The cookie now lasts 24 hours from sign-in. 100 runs in a row pass."


def run_demo() -> None:
    with tempfile.TemporaryDirectory(prefix="handoff-demo-") as home:
        asyncio.run(_run(Settings(Path(home), port=0, allowed_outbound=("127.0.0.1",), retry_delay=0.05)))


async def _run(settings: Settings) -> None:
    async with running(settings) as server, AsyncExitStack() as clients:
        print(f"A gateway is running at {server.url}, on a scratch store.")
        print("planner (for ana) uses the official A2A client, and coder (for ben) the official MCP client.")
        planner = await connect_over_a2a(server, clients, "ana", "planner")
        coder = await connect_over_mcp(server, clients, "ben", "coder")
        handoff_id = await _play(planner, coder)
        await _print_audit_trail(server, handoff_id)
        await outage.play(server)
    print("\nThe scratch store is gone. To start your own: handoff create --help, handoff mcp, handoff serve")


async def _play(planner: a2a.Client, coder: mcp.Client) -> str:
    print(f"\n1. planner delegates over A2A: {_PACKET['goal']}")
    stream = send(planner, new_data_part(_PACKET))
    task = (await _follow(stream, until=TaskState.TASK_STATE_SUBMITTED)).task

    print("\n2. coder resumes the work that is meant for it, over MCP")
    taken = await _use(coder, "memory_handoff_resume")
    held = {"handoff_id": taken["code"], "lease": taken["lease"]}
    print(textwrap.indent(taken["brief"].rstrip(), "   | ", lambda line: True))
    await _follow(stream, until=TaskState.TASK_STATE_WORKING)

    print("\n3. coder asks a question")
    await _use(coder, "memory_handoff_update", **held, action="ask", text=_QUESTION)
    await _follow(stream, until=TaskState.TASK_STATE_INPUT_REQUIRED)

    print("\n4. planner answers on the same task, and coder reads the answer")
    stream = send(planner, new_text_part(_ANSWER), task_id=task.id)
    await _follow(stream, until=TaskState.TASK_STATE_WORKING)
    answer = (await _use(coder, "memory_handoff_get", **held, wait=TIMEOUT_SECONDS))["messages"][-1]
    print(f"   MCP  {answer['kind']} from {answer['agent']}: {answer['parts'][0]['text']}")

    print("\n5. coder completes the work, and planner gets the result")
    await _use(coder, "memory_handoff_update", **held, action="complete", result=_RESULT)
    await _follow(stream, until=TaskState.TASK_STATE_COMPLETED)
    return str(task.id)


async def _follow(stream: AsyncIterator[StreamResponse], until: TaskState) -> StreamResponse:
    """Prints each event up to that state. A stream ends at a question and at the result, and is then read out."""
    async for event in stream:
        if event.HasField("artifact_update"):
            artifact = event.artifact_update.artifact
            print(f"   A2A  stream: artifact {artifact.artifact_id}: {get_artifact_text(artifact)}")
            continue
        status = event.task.status if event.HasField("task") else event.status_update.status
        question = (
            f": {get_message_text(status.message)}" if status.state == TaskState.TASK_STATE_INPUT_REQUIRED else ""
        )
        print(f"   A2A  stream: {_say_state(status.state)}{question}")
        if status.state == until:
            if until in (TaskState.TASK_STATE_INPUT_REQUIRED, TaskState.TASK_STATE_COMPLETED):
                await anext(stream, None)
            return event
    raise Internal(f"The A2A stream ended before the task was {_say_state(until)}.")


def _say_state(state: TaskState) -> str:
    return str(TaskState.Name(state)).removeprefix("TASK_STATE_").lower().replace("_", "-")


async def _use(client: mcp.Client, tool: str, **arguments: Any) -> dict[str, Any]:
    reply = await call_tool(client, tool, **arguments)
    print(f"   MCP  {tool}: {reply['code']} is {reply['state']}")
    return reply


async def _print_audit_trail(server: Server, handoff_id: str) -> None:
    trail = await server.gateway.call(AUDIT, owner("cli"), {"handoff_id": handoff_id})
    print(f"\nAudit trail of {handoff_id}, which is also the A2A task's id")
    row = "   {:<5} {:<12}  {:<15}  {:<4}  {:<8}  {}".format
    print(row("event", "time (UTC)", "who", "door", "action", "state"))
    for event in trail.items:
        move = " -> ".join(filter(None, (event.from_state, event.to_state)))
        time, who = event.at.time().isoformat("milliseconds"), f"{event.agent} for {event.subject}"
        print(row(event.seq, time, who, event.door, event.action, move).rstrip())
