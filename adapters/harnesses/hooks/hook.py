"""`handoff hook HARNESS [EVENT]`. Whatever happens, it ends soon and with status 0."""

import json
import os
import sys
import threading
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from handoff.adapters.harnesses.catalog import HARNESSES
from handoff.adapters.harnesses.hooks.dialects import event_of, field, harness_of, reply, text_field
from handoff.adapters.harnesses.hooks.notices import pending_notice, pending_opening
from handoff.adapters.harnesses.hooks.policy import Policy, current_policy, current_settings, digest

_Result = TypeVar("_Result")

_INPUT_SECONDS, _GREETING_SECONDS = 3, 9
_MOST_INPUT_BYTES = 64 * 1024 * 1024
_RESCUES = ("before_compaction", "after_compaction", "stop_failure", "session_end")
_DRAIN_EVERY_SECONDS = 600  # Sending is also what renews the lease of a session that works for hours.
_COULD_NOT_LOOK = "Handoff could not look for waiting work, so there may be some. `handoff doctor` says why."
_NOT_REMEMBERED = "Handoff could not save what you asked it to remember. `handoff doctor` says why."


def run_hook(arguments: list[str]) -> NoReturn:
    try:
        if arguments[-2:-1] == ["--home"]:  # The shells of Windows share no way to set a variable.
            *arguments, _, os.environ["HANDOFF_HOME"] = arguments
        output = _attempt(lambda: _answer(*arguments[:2]))
        if output:
            sys.stdout.buffer.write(output.encode(errors="replace") + b"\n")
            sys.stdout.buffer.flush()
    finally:
        os._exit(0)  # Waits for no thread that ran out of time.


def _answer(named: str, event_name: str = "") -> str:
    payload = _within(_INPUT_SECONDS, _read_payload)
    if named not in HARNESSES:
        print(f"handoff hook: name a harness from: {', '.join(HARNESSES)}.", file=sys.stderr)
        return ""
    if not isinstance(payload, dict):
        return ""
    harness = harness_of(named, payload, os.environ)
    dialect = HARNESSES[harness].dialect
    event_name = text_field(payload, "event") or event_name
    event = event_of(event_name)
    # Gemini announces an automatic compression before every call to its model, and then seldom makes one.
    if event is None or (event_name == "PreCompress" and payload.get("trigger") != "manual"):
        return dialect.silence
    cwd = text_field(payload, "cwd")
    if os.name == "nt" and cwd[:1] + cwd[2:3] == "/:":  # Cursor gives the path of a URL, as in /c:/work.
        cwd = cwd[1:]
    cwd = os.path.abspath(cwd)
    policy = _attempt(current_policy)
    steps = _attempt(lambda: _capture(harness, event, payload, cwd, policy)) if policy and policy.enabled else None
    if event not in ("session_start", "prompt", dialect.hears_at) or field(payload, "subagent"):
        return dialect.silence
    context = _attempt(lambda: _context(harness, event, payload, cwd, policy))
    if event == "prompt" and not HARNESSES[harness].before_prompt:
        context = "\n\n".join(filter(None, (context, pending_opening())))
    noted = _attempt(lambda: _remember(steps or [], cwd))
    if not (noted and event == dialect.hears_at):
        return reply(dialect, event_name, context)
    for_agent = f"Do not save this to Handoff again. Tell the user:\n{noted}"
    answer = reply(dialect, event_name, "\n".join(filter(None, (context, for_agent))))
    return json.dumps(json.loads(answer) | {"systemMessage": noted}) if dialect.reply == "nested" else answer


def _read_payload() -> Any:
    raw = bytearray()
    while len(raw) < _MOST_INPUT_BYTES and (chunk := os.read(0, 1 << 20)):
        raw += chunk
        if chunk.rstrip().endswith(b"}"):  # A harness need not close the pipe.
            try:
                return json.loads(raw.decode(errors="replace").removeprefix("\ufeff"))
            except ValueError:
                continue
    return json.loads(raw)


def _capture(harness: str, event: str, payload: dict[str, Any], cwd: str, policy: Policy) -> list[dict[str, Any]]:
    from handoff.adapters.harnesses.hooks.events import record_of
    from handoff.adapters.harnesses.hooks.spool import Spool

    if not (record := record_of(harness, event, payload, cwd, policy)):
        return []
    spool = Spool(policy.home, policy.destination)
    spool.append(record, is_prompt=event == "prompt")
    spool.mark("drained", 0 if event == "session_start" else float("inf"))
    # After a turn the laptop may be closed. A local store loses nothing by that: its next user sends what waits.
    may_be_stranded = event == "stop" and policy.destination != "local"
    if event in _RESCUES or may_be_stranded or spool.mark("drained", _DRAIN_EVERY_SECONDS):
        _drain_detached()
    return list(record["observations"])


def _remember(steps: list[dict[str, Any]], cwd: str) -> str | None:
    """Only a prompt that asks for it waits for the gateway."""
    prompt = next((step for step in steps if step["kind"] == "prompt" and "remember" in step["text"].lower()), None)
    if prompt is None:
        return None
    from handoff.adapters.harnesses.hooks.remembering import propose, wishes_in

    if not (wishes := wishes_in(prompt["text"])):
        return None
    told = _within(_GREETING_SECONDS, lambda: propose(current_settings(), wishes, agent=prompt["agent"], cwd=cwd))
    return _NOT_REMEMBERED if told is None else told


def _drain_detached() -> None:
    import subprocess

    subprocess.Popen(
        [
            sys.executable,
            "-P",
            "-m",
            "handoff.adapters.harnesses.hooks",
        ],  # -P: the project's own modules stay out of it.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        # With no console at all, Windows would open a window for each git that it runs.
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _context(harness: str, event: str, payload: dict[str, Any], cwd: str, policy: Policy | None) -> str | None:
    from handoff.adapters.harnesses.hooks.events import session_of
    from handoff.adapters.harnesses.hooks.spool import Spool

    dialect, session, source = (
        HARNESSES[harness].dialect,
        session_of(payload),
        text_field(payload, "source") or "startup",
    )
    if policy is None:
        return _COULD_NOT_LOOK if event == dialect.greets_at == "session_start" else None
    if event == dialect.greets_at:
        spool, mark = Spool(policy.home, policy.destination), digest(session, source)
        recurs = event != "session_start"
        if spool.mark(mark) if recurs else not dialect.borrows_hooks or spool.mark(mark, _GREETING_SECONDS):
            text = _within(_GREETING_SECONDS, lambda: _greeting(policy.agent or harness, session, cwd, source))
            return _COULD_NOT_LOOK if text is None else text
    if event == dialect.hears_at and session:
        return pending_notice(policy.home, session)
    return None


def _greeting(agent: str, session: str, cwd: str, source: str) -> str:
    import gc

    gc.disable()  # The process is about to end, and nearly all that it makes is modules.
    from handoff.adapters.harnesses.hooks.session_start import greeting

    return greeting(current_settings(), agent=agent, session_id=session, cwd=cwd, source=source)


def _within(seconds: float, work: Callable[[], _Result]) -> _Result | None:
    results: list[_Result | None] = [None]

    def run() -> None:
        results[0] = _attempt(work)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(seconds)
    return results[0]


def _attempt(work: Callable[[], _Result]) -> _Result | None:
    try:
        return work()
    except Exception as fault:
        # Only the kind of fault: its message could repeat the payload.
        print(f"handoff hook: {type(fault).__name__}. See `handoff capture status`.", file=sys.stderr)
        return None
