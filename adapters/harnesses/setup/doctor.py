"""Checks each link between a coding agent and the store, and names the fix for one that is broken."""

import json
import os
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from queue import Empty, Queue
from typing import Any, Literal, NamedTuple

from handoff.adapters.common.programs import find_program
from handoff.adapters.harnesses.catalog import HARNESSES, Harness
from handoff.adapters.harnesses.hooks.policy import policy_of
from handoff.adapters.harnesses.hooks.spool import Spool
from handoff.adapters.harnesses.setup.files import SettingsFile
from handoff.adapters.harnesses.setup.launcher import Launcher, is_our_hook, this_launcher
from handoff.adapters.harnesses.setup.layouts import CODEX_GRACE, all_parts, folder_of, is_installed
from handoff.adapters.harnesses.setup.parts import Approval, ServerEntry, is_remote
from handoff.adapters.harnesses.setup.plan import changed_files, is_set_up
from handoff.gateway.base.errors import HandoffError, Unauthenticated, Unavailable
from handoff.gateway.base.settings import Settings

_LEAST_GRACE = 5000
_REINSTALL = "Install Handoff again, then run `handoff setup`."
_PATIENCE = 45
_BARE_ENVIRONMENT = ("HOME", "PATH", "LANG", "SYSTEMROOT", "USERPROFILE", "USERNAME", "PATHEXT", "TEMP", "TMP")
_CLIENT = {"name": "handoff-doctor", "version": "1"}


class Diagnosis(NamedTuple):
    check: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    fix: str = ""


def examine(settings: Settings, named: Sequence[Harness], whoami: Callable[[], Any]) -> Iterator[Diagnosis]:
    launcher = this_launcher(settings.home)
    yield _backend(settings, whoami)
    yield _capture(settings)
    yield _spool(settings)
    yield _stdio_server(launcher)
    yield _round_trip(launcher)
    ready = [harness for harness in HARNESSES.values() if is_set_up(harness, launcher)]
    harnesses = named or [harness for harness in HARNESSES.values() if is_installed(harness)]
    if not harnesses:
        yield Diagnosis("harnesses", "failed", "No coding agent was found.", "Run `handoff setup HARNESS`.")
    for harness in harnesses:
        if harness in ready:
            yield from _harness(harness, launcher)
        else:  # Leaving one of several out may be a choice.
            status: Literal["warning", "failed"] = "warning" if ready and not named else "failed"
            yield Diagnosis(harness.name, status, "Not set up.", f"Run `handoff setup {harness.name}`.")


def _backend(settings: Settings, whoami: Callable[[], Any]) -> Diagnosis:
    check = "gateway" if settings.url else "store"
    try:
        me = whoami()
    except HandoffError as error:
        signed_out = settings.url and isinstance(error, Unauthenticated)
        return Diagnosis(check, "failed", error.message, f"Run `handoff login {settings.url}`." if signed_out else "")
    place = settings.url or ("The database" if settings.database_url else f"The store in {settings.home}")
    return Diagnosis(check, "ok", f"{place} knows you as {me.subject}.")


def _capture(settings: Settings) -> Diagnosis:
    if policy_of(settings).enabled:
        return Diagnosis("capture", "ok", "On.")
    return Diagnosis(
        "capture", "warning", "Off, so work that nobody saves is not rescued.", "Run `handoff capture on`."
    )


def _spool(settings: Settings) -> Diagnosis:
    """After the call to the store, which drains it."""
    policy = policy_of(settings)
    spool = Spool(policy.home, policy.destination)
    try:
        spool.check()
    except HandoffError as error:
        return Diagnosis("spool", "failed", error.message)
    if waiting := len(spool.names()):
        fix = "They go with the next command that reaches the store. See `handoff capture status`."
        return Diagnosis("spool", "warning", f"Captured events that wait to be sent: {waiting:,}.", fix)
    return Diagnosis("spool", "ok", "Writable, and nothing waits.")


def _stdio_server(launcher: Launcher) -> Diagnosis:
    try:
        tools = listed_tools(launcher)
    except HandoffError as error:
        return Diagnosis("mcp", "failed", error.message, "Run `handoff mcp` to see why.")
    if not {"memory_handoff_create", "memory_handoff_resume"} <= set(tools):
        return Diagnosis("mcp", "failed", "The stdio server lacks the handoff tools.", _REINSTALL)
    return Diagnosis("mcp", "ok", f"The stdio server lists {len(tools)} tools.")


def _round_trip(launcher: Launcher) -> Diagnosis:
    try:
        if hooks_carry_work(launcher):
            return Diagnosis("hooks", "ok", "In a scratch store, one session's work reached the next.")
    except HandoffError as error:
        return Diagnosis("hooks", "failed", error.message, "Try again. If this stays, install Handoff again.")
    return Diagnosis("hooks", "failed", "In a scratch store, one session's work did not reach the next.", _REINSTALL)


def _harness(harness: Harness, launcher: Launcher) -> Iterator[Diagnosis]:
    parts = all_parts(harness, launcher)
    try:
        stale = [str(file.path) for file in changed_files([part for part in parts if not isinstance(part, Approval)])]
        unapproved = changed_files([part for part in parts if isinstance(part, Approval)])
        server = next(part for part in parts if isinstance(part, ServerEntry))
        entry = SettingsFile(server.path).get(server.keys) or {}
        switches = [(folder_of(harness) / file, keys, off) for file, keys, off in harness.off_switches]
        switches += [(server.path, (*server.keys, "enabled"), False), (server.path, (*server.keys, "disabled"), True)]
        off = [(path, keys) for path, keys, value in switches if SettingsFile(path).get(keys) is value]
    except HandoffError as error:
        yield Diagnosis(harness.name, "failed", error.message)
        return
    for path, keys in off:
        yield Diagnosis(
            harness.name, "failed", f"{'.'.join(keys)} turns part of Handoff off.", f"Remove it from {path}."
        )
    if stale:
        detail = f"Entries are missing, or name another installation or home folder, in {', '.join(stale)}."
        yield Diagnosis(harness.name, "failed", detail, f"Run `handoff setup {harness.name}`.")
    elif is_remote(entry):
        detail = "Its MCP entry is your own and names a URL. If that is another gateway, hooks and tools disagree."
        yield Diagnosis(harness.name, "warning", detail, f"To replace it, delete it from {server.path} and run setup.")
    elif not off:
        yield Diagnosis(harness.name, "ok", "The MCP server, hooks and skills are in place.")
    if unapproved:
        detail = "Codex asks before each memory_handoff_update and memory_update, and `codex exec` cancels them."
        yield Diagnosis("codex saves", "failed", detail, "Run `handoff setup codex`, which approves those tools.")
    if harness.name == "codex" and not stale:
        grace = SettingsFile(server.path).get((CODEX_GRACE,))
        if isinstance(grace, int) and 0 < grace < _LEAST_GRACE:
            fix = f"Set {CODEX_GRACE} = 10000 in {server.path}."
            yield Diagnosis("codex", "warning", "Its first turn may start without Handoff's tools.", fix)
        yield _codex_trust()


def _codex_trust() -> Diagnosis:
    check, approve = "codex trust", "Start `codex` and approve Handoff's hooks when it asks, or under /hooks."
    if not (codex := find_program("codex")):
        return Diagnosis(check, "warning", "Not checked: `codex` is not on the PATH.", approve)
    try:
        ours = [hook for hook in codex_hooks(str(codex)) if is_our_hook(hook.get("command"))]
    except HandoffError as error:
        return Diagnosis(check, "failed", error.message, "Update Codex, and see that `codex` starts.")
    except (KeyError, TypeError):
        return Diagnosis(check, "warning", "Not checked: this Codex lists its hooks in an unknown form.", approve)
    if not ours:
        return Diagnosis(check, "failed", "Codex loads none of the hooks.", "Update Codex, and look under /hooks.")
    skipped = [
        hook for hook in ours if hook.get("trustStatus") not in ("trusted", "managed") or not hook.get("enabled", True)
    ]
    if skipped:
        return Diagnosis(check, "failed", f"Codex skips {len(skipped)} of {len(ours)} hooks as unapproved.", approve)
    return Diagnosis(check, "ok", f"Codex trusts all {len(ours)} hooks.")


def listed_tools(launcher: Launcher) -> list[str]:
    """Start the stdio server, and return its tools, with as bare an environment as Codex gives a server."""
    bare = {name: os.environ[name] for name in _BARE_ENVIRONMENT if name in os.environ}
    with _peer([*launcher.program, "mcp"], bare | launcher.environment) as server:
        server.ask("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": _CLIENT})
        server.send({"method": "notifications/initialized"})
        return [tool["name"] for tool in server.ask("tools/list", {})["tools"]]


def codex_hooks(codex: str) -> list[dict[str, Any]]:
    """Return the hooks that Codex lists. Each with its `command` and `trustStatus`."""
    with _peer([codex, "app-server"], os.environ) as server:
        server.ask("initialize", {"clientInfo": _CLIENT})
        server.send({"method": "initialized"})
        return [hook for folder in server.ask("hooks/list", {})["data"] for hook in folder["hooks"]]


def hooks_carry_work(launcher: Launcher) -> bool:
    """Whether one session's prompt reaches the start of the next. A scratch store keeps this out of the user's."""
    goal = "Rename the greeting in hello.py"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HANDOFF_")}
    with tempfile.TemporaryDirectory(prefix="handoff-doctor-", ignore_cleanup_errors=True) as scratch:
        os.mkdir(project := os.path.join(scratch, "project"))
        in_scratch = Launcher(launcher.program, {"HANDOFF_HOME": os.path.join(scratch, "home")})
        command = in_scratch.hook("claude-code", for_cmd=True)

        def fire(event: str, session: str, **fields: Any) -> bytes:
            payload = json.dumps({"hook_event_name": event, "session_id": session, "cwd": project} | fields).encode()
            try:
                return subprocess.run(
                    command,
                    shell=True,
                    input=payload,
                    capture_output=True,
                    cwd=project,
                    env=environment,
                    timeout=_PATIENCE,
                ).stdout
            except subprocess.TimeoutExpired:
                raise Unavailable(f"A hook did not end within {_PATIENCE} seconds.") from None

        fire("UserPromptSubmit", "first", prompt=goal)
        fire("PostToolUse", "first", tool_name="Write", tool_input={"file_path": f"{project}/hello.py", "content": ""})
        greeting = fire("SessionStart", "second", source="startup")
    if b"Handoff could not look" in greeting:
        raise Unavailable("In a scratch store, the session-start hook gave up, as it does on a very busy machine.")
    return goal.encode() in greeting


class _Peer:
    """JSON-RPC, a line for each message."""

    def __init__(self, name: str, process: subprocess.Popen[bytes]) -> None:
        self._name, self._process = name, process
        self._lines: Queue[bytes] = Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def send(self, message: dict[str, Any]) -> None:
        assert self._process.stdin
        with suppress(OSError):  # The reader reports that it has ended.
            self._process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")

    def ask(self, method: str, params: dict[str, Any]) -> Any:
        self.send({"id": method, "method": method, "params": params})
        try:
            while line := self._lines.get(timeout=_PATIENCE):
                with suppress(ValueError, AttributeError):
                    if (reply := json.loads(line)).get("id") == method:
                        if "result" not in reply:
                            raise Unavailable(f"`{self._name}` refused {method}.")
                        return reply["result"]
        except Empty:
            raise Unavailable(f"`{self._name}` did not answer within {_PATIENCE} seconds.") from None
        raise Unavailable(f"`{self._name}` ended without answering.")

    def _read(self) -> None:
        assert self._process.stdout
        with open(self._process.stdout.fileno(), "rb", closefd=False) as lines, self._process.stdout:
            for line in lines:
                self._lines.put(line)
        self._lines.put(b"")


@contextmanager
def _peer(command: Sequence[str], environment: Mapping[str, str]) -> Iterator[_Peer]:
    name = f"{os.path.basename(command[0])} {' '.join(command[1:])}"
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(command, 0, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)
    except OSError as error:
        raise Unavailable(f"`{name}` cannot be started: {error.strerror}.") from None
    try:
        yield _Peer(name, process)
    finally:
        assert process.stdin
        process.stdin.close()
        if os.name != "nt":  # There it is a kill, and of a launcher or cmd.exe rather than the server.
            process.terminate()
        try:
            process.wait(5)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
