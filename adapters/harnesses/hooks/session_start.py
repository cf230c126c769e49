"""What the session-start hook puts into an agent's context."""

import asyncio
from contextlib import chdir
from pathlib import Path
from typing import Any

from handoff.adapters.local.backend import Backend, Prepared, open_backend, prepare, with_host
from handoff.adapters.local.checkout import warnings_for
from handoff.gateway.base.caller import Door
from handoff.gateway.base.errors import HandoffError
from handoff.gateway.base.redaction import redact, redact_text
from handoff.gateway.base.settings import Settings
from handoff.gateway.handoffs.api import GET
from handoff.gateway.sessions.api import SESSION_START, Greeting

_PATIENCE_SECONDS = 8
_MOST_CHECKED = 4


def greeting(
    settings: Settings, *, agent: str, session_id: str | None, cwd: str | Path | None, source: str | None
) -> str:
    """Return what a new session is told. Never raises: a fault is told apart from there being nothing to show."""
    try:
        with chdir(cwd or Path()):
            asked = {"session_id": session_id or None, "source": source or None}
            return asyncio.run(asyncio.wait_for(_ask(settings, agent, asked), _PATIENCE_SECONDS))
    except HandoffError as error:
        return could_not_look(f"{error.code}: {error.message}")
    except TimeoutError:
        return could_not_look(f"No answer came in {_PATIENCE_SECONDS} seconds.")
    except Exception as error:
        return could_not_look(f"It met a fault ({type(error).__name__}).")


def could_not_look(reason: str) -> str:
    return (
        f"Handoff could not look for waiting work, so there may be some. {redact_text(reason)[:400]}\n"
        "To continue earlier work, call memory_handoff_resume with {}. `handoff doctor` names the fix."
    )


async def _ask(settings: Settings, agent: str, asked: dict[str, Any]) -> str:
    folder = Path.cwd()
    prepared = prepare(settings, SESSION_START, with_host(SESSION_START.name, asked))
    repository = prepared.arguments.get("repository") or {}
    here = {"repo": repository.get("name"), "branch": repository.get("branch"), "cwd": str(folder)}
    prepared.arguments["workspace"], _ = redact({name: value for name, value in here.items() if value})
    async with open_backend(settings, Door("hook", only_agents=True)) as backend:
        reply: Greeting = await backend.send(prepared, agent)
        finished = prepared.arguments["finished"] = await _finished(backend, reply, agent, folder)
        is_outdated = bool(finished)
        for _ in range(_MOST_CHECKED):  # Work that looks finished gives way to the next, which is checked in turn.
            if reply.shown is None:
                break
            stale = warnings_for(reply.shown, folder)
            if not stale.looks_finished:
                prepared.arguments.update(redact({"warnings": list(stale.warnings)})[0], checked=reply.shown.handoff_id)
                is_outdated |= bool(stale.warnings)
                break
            finished.append(reply.shown.handoff_id)
            reply, is_outdated = await backend.send(prepared, agent), False
        if is_outdated:
            reply = await backend.send(prepared, agent)
    return reply.text


async def _finished(backend: Backend, reply: Greeting, agent: str, folder: Path) -> list[str]:
    """Of those that are only announced. Git is asked only about other branches, since a start must be quick."""
    finished = []
    for handoff_id in reply.on_other_branches:
        handoff = await backend.send(Prepared(GET, {"handoff_id": handoff_id}, [], []), agent)
        if warnings_for(handoff, folder).looks_finished:
            finished.append(handoff_id)
    return finished
