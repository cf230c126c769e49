"""Starting the programs that `handoff doctor` asks: the stdio server, the hook, and Codex."""

import json
import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from queue import Empty, Queue
from typing import Any

from handoff.adapters.harnesses.launcher import Launcher
from handoff.gateway.errors import Unavailable

_PATIENCE = 45
_CLIENT = {"name": "handoff-doctor", "version": "1"}


def listed_tools(launcher: Launcher) -> list[str]:
    """With as bare an environment as Codex gives a server."""
    bare = {name: os.environ[name] for name in ("HOME", "PATH", "LANG", "SYSTEMROOT") if name in os.environ}
    with _peer([*launcher.program, "mcp"], bare | launcher.environment) as server:
        server.ask("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": _CLIENT})
        server.send({"method": "notifications/initialized"})
        return [tool["name"] for tool in server.ask("tools/list", {})["tools"]]


def codex_hooks(codex: str) -> list[dict[str, Any]]:
    """Each with its `command` and `trustStatus`."""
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
        command = Launcher(launcher.program, {"HANDOFF_HOME": os.path.join(scratch, "home")}).hook("claude-code")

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
        process.terminate()
        try:
            process.wait(5)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
