"""Checks each link between a coding agent and the store, and names the fix for one that is broken."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from handoff.adapters.capture.policy import policy_of
from handoff.adapters.capture.spool import Spool
from handoff.adapters.harnesses import probes
from handoff.adapters.harnesses.catalog import CODEX_GRACE, HARNESSES, Harness
from handoff.adapters.harnesses.files import SettingsFile
from handoff.adapters.harnesses.launcher import Launcher, is_our_hook, this_launcher
from handoff.adapters.harnesses.parts import Server, is_remote
from handoff.adapters.harnesses.plan import changed_files, is_set_up
from handoff.gateway.errors import HandoffError, Unauthenticated
from handoff.gateway.settings import Settings

_LEAST_GRACE = 5000
_REINSTALL = "Install Handoff again, then run `handoff setup`."


class Finding(NamedTuple):
    check: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    fix: str = ""


def examine(settings: Settings, named: Sequence[Harness], whoami: Callable[[], Any]) -> Iterator[Finding]:
    launcher = this_launcher(settings.home)
    yield _backend(settings, whoami)
    yield _capture(settings)
    yield _spool(settings)
    yield _stdio_server(launcher)
    yield _round_trip(launcher)
    ready = [harness for harness in HARNESSES if is_set_up(harness, launcher)]
    harnesses = named or [harness for harness in HARNESSES if harness.is_installed()]
    if not harnesses:
        yield Finding("harnesses", "failed", "No coding agent was found.", "Run `handoff setup HARNESS`.")
    for harness in harnesses:
        if harness in ready:
            yield from _harness(harness, launcher)
        else:  # Leaving one of several out may be a choice.
            status: Literal["warning", "failed"] = "warning" if ready and not named else "failed"
            yield Finding(harness.name, status, "Not set up.", f"Run `handoff setup {harness.name}`.")


def _backend(settings: Settings, whoami: Callable[[], Any]) -> Finding:
    check = "gateway" if settings.url else "store"
    try:
        me = whoami()
    except HandoffError as error:
        signed_out = settings.url and isinstance(error, Unauthenticated)
        return Finding(check, "failed", error.message, f"Run `handoff login {settings.url}`." if signed_out else "")
    place = settings.url or ("The database" if settings.database_url else f"The store in {settings.home}")
    return Finding(check, "ok", f"{place} knows you as {me.subject}.")


def _capture(settings: Settings) -> Finding:
    if policy_of(settings).enabled:
        return Finding("capture", "ok", "On.")
    return Finding("capture", "warning", "Off, so work that nobody saves is not rescued.", "Run `handoff capture on`.")


def _spool(settings: Settings) -> Finding:
    """After the call to the store, which drains it."""
    policy = policy_of(settings)
    spool = Spool(policy.home, policy.destination)
    try:
        spool.check()
    except HandoffError as error:
        return Finding("spool", "failed", error.message)
    if waiting := len(spool.names()):
        fix = "They go with the next command that reaches the store. See `handoff capture status`."
        return Finding("spool", "warning", f"Captured events that wait to be sent: {waiting:,}.", fix)
    return Finding("spool", "ok", "Writable, and nothing waits.")


def _stdio_server(launcher: Launcher) -> Finding:
    try:
        tools = probes.listed_tools(launcher)
    except HandoffError as error:
        return Finding("mcp", "failed", error.message, "Run `handoff mcp` to see why.")
    if not {"memory_handoff_create", "memory_handoff_resume"} <= set(tools):
        return Finding("mcp", "failed", "The stdio server lacks the handoff tools.", _REINSTALL)
    return Finding("mcp", "ok", f"The stdio server lists {len(tools)} tools.")


def _round_trip(launcher: Launcher) -> Finding:
    try:
        if probes.hooks_carry_work(launcher):
            return Finding("hooks", "ok", "In a scratch store, one session's work reached the next.")
    except HandoffError as error:
        return Finding("hooks", "failed", error.message, "Try again. If this stays, install Handoff again.")
    return Finding("hooks", "failed", "In a scratch store, one session's work did not reach the next.", _REINSTALL)


def _harness(harness: Harness, launcher: Launcher) -> Iterator[Finding]:
    parts = harness.parts(launcher)
    try:
        stale = [str(file.path) for file in changed_files(parts)]
        server = next(part for part in parts if isinstance(part, Server))
        entry = SettingsFile(server.path).get(server.keys) or {}
        switches = [(harness.folder / file, keys, off) for file, keys, off in harness.off_switches]
        switches += [(server.path, (*server.keys, "enabled"), False), (server.path, (*server.keys, "disabled"), True)]
        off = [(path, keys) for path, keys, value in switches if SettingsFile(path).get(keys) is value]
    except HandoffError as error:
        yield Finding(harness.name, "failed", error.message)
        return
    for path, keys in off:
        yield Finding(harness.name, "failed", f"{'.'.join(keys)} turns part of Handoff off.", f"Remove it from {path}.")
    if stale:
        detail = f"Entries are missing, or name another installation or home folder, in {', '.join(stale)}."
        yield Finding(harness.name, "failed", detail, f"Run `handoff setup {harness.name}`.")
    elif is_remote(entry):
        detail = "Its MCP entry is your own and names a URL. If that is another gateway, hooks and tools disagree."
        yield Finding(harness.name, "warning", detail, f"To replace it, delete it from {server.path} and run setup.")
    elif not off:
        yield Finding(harness.name, "ok", "The MCP server, hooks and skills are in place.")
    if harness.name == "codex" and not stale:
        grace = SettingsFile(server.path).get((CODEX_GRACE,))
        if isinstance(grace, int) and 0 < grace < _LEAST_GRACE:
            fix = f"Set {CODEX_GRACE} = 10000 in {server.path}."
            yield Finding("codex", "warning", "Its first turn may start without Handoff's tools.", fix)
        yield _codex_trust()


def _codex_trust() -> Finding:
    check, approve = "codex trust", "Start `codex` and approve Handoff's hooks when it asks, or under /hooks."
    if not (codex := shutil.which("codex")):
        return Finding(check, "warning", "Not checked: `codex` is not on the PATH.", approve)
    try:
        ours = [hook for hook in probes.codex_hooks(codex) if is_our_hook(hook.get("command"))]
    except HandoffError as error:
        return Finding(check, "failed", error.message, "Update Codex, and see that `codex` starts.")
    except (KeyError, TypeError):
        return Finding(check, "warning", "Not checked: this Codex lists its hooks in an unknown form.", approve)
    if not ours:
        return Finding(check, "failed", "Codex loads none of the hooks.", "Update Codex, and look under /hooks.")
    skipped = [
        hook for hook in ours if hook.get("trustStatus") not in ("trusted", "managed") or not hook.get("enabled", True)
    ]
    if skipped:
        return Finding(check, "failed", f"Codex skips {len(skipped)} of {len(ours)} hooks as unapproved.", approve)
    return Finding(check, "ok", f"Codex trusts all {len(ours)} hooks.")
