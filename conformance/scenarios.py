"""Runs every scenario for every ordered pair of doors: `HANDOFF_TOKEN=... python -m conformance.scenarios URL`."""

import argparse
import asyncio
import os
import secrets
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import product
from typing import NamedTuple

from conformance.doors import DOORS, HttpDoor, Nonconforming
from conformance.stories import SCENARIOS, Scenario, Team
from handoff import HandoffError

_AT_ONCE = 4


class Outcome(NamedTuple):
    first: str
    second: str
    scenario: str
    failure: str | None


async def run(url: str, owner_token: str, doors: Sequence[str] = tuple(DOORS)) -> list[Outcome]:
    turns = asyncio.Semaphore(_AT_ONCE)

    async def play(team: Team, first: str, second: str, scenario: Scenario) -> Outcome:
        try:
            async with turns:
                await scenario(team, first, second)
        except Exception as error:  # Whatever a faulty gateway provokes is a finding, and the other scenarios go on.
            return Outcome(first, second, scenario.__name__, _describe(error))
        return Outcome(first, second, scenario.__name__, None)

    async with _scratch_team(url, owner_token, doors) as team:
        return await asyncio.gather(*(play(team, *case) for case in product(doors, doors, SCENARIOS)))


@asynccontextmanager
async def _scratch_team(url: str, owner_token: str, doors: Sequence[str]) -> AsyncIterator[Team]:
    project = f"conformance-{secrets.token_hex(4)}"
    async with HttpDoor(url, owner_token) as owner, AsyncExitStack() as connections:
        members = []
        for name in Team._fields:
            made = await owner.call("token_create", subject=f"{name}@{project}", project_id=project, expires_at="1h")
            wanted = (DOORS[door](url, made["token"]) for door in {"http", *doors})
            members.append({door.name: await connections.enter_async_context(door) for door in wanted})
        yield Team(*members)


def _describe(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return _describe(error.exceptions[0])
    if isinstance(error, HandoffError):
        return f"{error.code}: {error.message}"
    return str(error) if isinstance(error, Nonconforming) else f"{type(error).__name__}: {error}"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m conformance.scenarios",
        description="Check a gateway through every pair of doors. HANDOFF_TOKEN must hold its owner's token.",
    )
    parser.add_argument("url", help="the gateway, such as http://127.0.0.1:8470")
    parser.add_argument("--doors", nargs="+", choices=DOORS, default=list(DOORS), help="only these doors")
    options = parser.parse_args(arguments)
    if not (token := os.environ.get("HANDOFF_TOKEN")):
        parser.error("set HANDOFF_TOKEN to the owner's token, which makes the scratch project and its members")

    try:
        outcomes = asyncio.run(run(options.url, token, list(dict.fromkeys(options.doors))))
    except Exception as error:
        print(f"No scenario could run. {_describe(error)}", file=sys.stderr)
        return 2
    for first, second, scenario, failure in outcomes:
        # A failure quotes the gateway, whose text must not drive the terminal.
        said = "".join(char if char.isprintable() else " " for char in failure or "")
        print(f"{'FAIL' if failure else 'ok':4}  {first:>4} -> {second:4}  {scenario}  {said}".rstrip())
    passed = sum(outcome.failure is None for outcome in outcomes)
    print(f"{passed} of {len(outcomes)} passed")
    return 0 if passed == len(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
