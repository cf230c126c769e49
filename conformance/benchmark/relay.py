"""Calls to an echo agent: through Handoff, through LiteLLM, and direct.

A stream is timed to the end of the response, and must hold each of its own chunks once, in order. Commits are read from
SQLite's own counter. The policy has `callers`, `tasks: caller` and all four limits.
"""

import asyncio
import itertools
import json
import secrets
import sys
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import uvloop

from conformance.benchmark import processes
from conformance.benchmark.a2a_rates import request
from conformance.benchmark.commits import commit_count
from conformance.benchmark.echo_agent import COMPLETED, COUNT_TO, chunks_for
from conformance.benchmark.installing import INSTALLED, install, isolated
from conformance.benchmark.load import Connection
from conformance.benchmark.report import Effort, compare, show
from handoff import Client

_LITELLM = "1.108.22"
_LITELLMS_SDK = "1.4.1"
_LITELLM_OFFLINE = {
    "LITELLM_MODE": "PRODUCTION",  # Or it reads a .env file from any folder above its own.
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
}
_POLICY: dict[str, Any] = {
    "callers": ["agent:planner", "bench", "group:corp:engineering"],
    "tasks": "caller",
    **dict.fromkeys(("max_active", "max_active_per_caller", "max_daily", "max_daily_per_caller"), 1_000_000),
}
"""Every rule that needs no person."""
_CONNECTIONS = 16
_CALLS_TO_COUNT = 9
_SETTLING_SECONDS = 0.3
_PATIENCE_SECONDS = 600

_numbers = itertools.count()


class Way(NamedTuple):
    """Where the agent is called."""

    url: str
    headers: Mapping[str, str]


def run(effort: Effort) -> None:
    with (
        processes.server(sys.executable, "-m", "conformance.benchmark.echo_agent", "{port}") as agent,
        _litellm(agent) as litellm,
        _handoff(agent) as handoff,
    ):
        ways = {
            "Handoff": Way(f"{handoff.url}/agents/bench/echo/a2a", handoff.headers),
            "Handoff, with a policy": Way(f"{handoff.url}/agents/bench/governed/a2a", handoff.headers),
            f"LiteLLM {_LITELLM}": Way(f"{litellm.url}/a2a/echo", litellm.headers),
            "direct": Way(f"{agent.url}/", {"A2A-Version": "1.0"}),
        }
        uvloop.run(_compare(ways, handoff.folder, effort))


def check(text: str, answers: list[bytes]) -> None:
    """The JSON-RPC answers to `text` must hold each of its chunks once and in order, and end with a completed task."""
    chunks: list[str | None] = []
    state = None
    for answer in answers:
        result: dict[str, Any] = json.loads(answer).get("result") or {}
        if len(result) != 1 or state == COMPLETED:
            raise RuntimeError(f"{text!r} was answered with {answer[:300]!r}")
        (event,) = result.values()
        artifacts = [event["artifact"]] if "artifact" in event else event.get("artifacts", [])
        chunks += [part.get("text") for artifact in artifacts for part in artifact["parts"]]
        state = event.get("status", {}).get("state")
    if state != COMPLETED:
        raise RuntimeError(f"{text!r} did not complete: {answers[-1][:600] if answers else b''!r}")
    for number, (due, came) in enumerate(itertools.zip_longest(chunks_for(text), chunks), 1):
        if came != due:
            raise RuntimeError(f"Chunk {number} of {text!r} was {came!r}, not {due!r}")


async def stream_seconds(way: Way, chunks: int) -> float:
    text = f"{COUNT_TO}{chunks}"
    async with Connection(*way) as connection, asyncio.timeout(_PATIENCE_SECONDS):
        began = time.perf_counter()
        body = await connection.stream(_message("SendStreamingMessage", text))
        seconds = time.perf_counter() - began
    check(text, [line.removeprefix(b"data:") for line in body.splitlines() if line.startswith(b"data:")])
    return seconds


async def _compare(ways: Mapping[str, Way], home: Path, effort: Effort) -> None:
    few, many = effort.chunks, 10 * effort.chunks
    times, rates, short, long, commits = (defaultdict[str, list[float]](list) for _ in range(5))
    for way in ways.values():  # To warm each up.
        await _calls(way, 1, _CONNECTIONS)
        await stream_seconds(way, 10)
    for _, (name, way) in itertools.product(range(effort.rounds), ways.items()):
        await asyncio.sleep(1)  # Until the last contender has finished what it put off.
        times[name].append(1000 * median(await _calls(way, effort.seconds, 1)))
        began, before = time.perf_counter(), commit_count(home)
        calls = len(await _calls(way, effort.seconds, _CONNECTIONS))
        rates[name].append(calls / (time.perf_counter() - began))
        under_load = await _commits_since(before, home) / calls
        before = commit_count(home)
        short[name].append(1000 * await stream_seconds(way, few))
        for_stream = await _commits_since(before, home)
        if name in ("Handoff", "direct"):
            long[name].append(1000 * await stream_seconds(way, many))
        if name == "Handoff":
            commits["a blocking call alone"].append(await _commits_of_a_call(way, home))
            commits[f"a blocking call, {_CONNECTIONS} connections"].append(under_load)
            commits[f"a stream of {few:,} chunks"].append(for_stream)
    compare("One blocking call: median ms", times)
    compare(f"Blocking calls, {_CONNECTIONS} connections: calls a second", rates)
    compare(f"A stream of {few:,} chunks: ms", short)
    compare(f"A stream of {many:,} chunks: ms", long)
    growth = {name: [one / other for one, other in zip(long[name], short[name], strict=True)] for name in long}
    show(f"The time for {many:,} chunks over the time for {few:,}", growth)
    show("Handoff's commits", commits)


async def _calls(way: Way, seconds: float, connections: int) -> list[float]:
    """How long each took."""

    async def keep_calling() -> None:
        async with Connection(*way) as connection:
            while time.perf_counter() < end:
                took.append(await _call(connection))

    took: list[float] = []
    end = time.perf_counter() + seconds
    await asyncio.wait_for(asyncio.gather(*(keep_calling() for _ in range(connections))), seconds + _PATIENCE_SECONDS)
    return took


async def _call(connection: Connection) -> float:
    text = f"Say this back to me, for call {next(_numbers)}."  # Its own, so that another call's answer cannot pass.
    body, began = _message("SendMessage", text), time.perf_counter()
    answer = await connection.post(body, b"result")
    seconds = time.perf_counter() - began
    check(text, [answer])
    return seconds


async def _commits_of_a_call(way: Way, home: Path) -> float:
    """With a pause after each, so that no two share a commit. The median leaves out the gateway's timed chores."""
    counts = []
    async with Connection(*way) as connection:
        for _ in range(_CALLS_TO_COUNT):
            before = commit_count(home)
            await _call(connection)
            counts.append(await _commits_since(before, home))
    return median(counts)


async def _commits_since(before: int, home: Path) -> int:
    await asyncio.sleep(_SETTLING_SECONDS)  # What is committed just after the answer counts too.
    return commit_count(home) - before


def _message(method: str, text: str) -> bytes:
    return request(method, message={"messageId": str(uuid.uuid4()), "role": "ROLE_USER", "parts": [{"text": text}]})


@contextmanager
def _handoff(agent: processes.Running) -> Iterator[processes.Running]:
    with processes.handoff(HANDOFF_ALLOWED_OUTBOUND="loopback") as running:
        with Client(running.url, (running.folder / "owner-token").read_text()) as owner:
            owner.agent_add("echo", card_url=agent.url, project_id="bench")
            owner.agent_add("governed", card_url=agent.url, project_id="bench", **_POLICY)
        yield running


@contextmanager
def _litellm(agent: processes.Running) -> Iterator[processes.Running]:
    folder, key = INSTALLED / f"litellm-{_LITELLM}", f"sk-{secrets.token_hex()}"
    install(
        folder,
        ["uv", "venv", "--quiet", "--no-project", "--python", sys.executable, "."],
        [
            "uv",
            "pip",
            "install",
            "--quiet",
            "--python",
            ".",
            f"litellm[proxy]=={_LITELLM}",
            f"a2a-sdk=={_LITELLMS_SDK}",
        ],
    )
    echo = {"agent_name": "echo", "agent_card_params": {"name": "echo", "url": agent.url, "protocolVersion": "1.0"}}
    with TemporaryDirectory() as home:
        config = Path(home, "config.yaml")
        config.write_text(json.dumps({"general_settings": {"master_key": key}, "agents": [echo]}))
        program = [*isolated(Path(home), **_LITELLM_OFFLINE), str(folder / "bin/litellm")]
        with processes.server(*program, "--config", str(config), "--host", "127.0.0.1", "--port", "{port}") as running:
            yield running._replace(token=key)
