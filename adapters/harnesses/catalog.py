"""Each harness: where it keeps its settings, and what they need."""

import json
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from handoff.adapters.harnesses.launcher import Launcher
from handoff.adapters.harnesses.parts import Default, Hooks, Part, Server, WholeFile
from handoff.adapters.harnesses.skills import skills
from handoff.gateway.errors import InvalidInput

CODEX_GRACE = "mcp_optional_startup_grace_ms"
"""Without it, Codex starts its first turn before our server has listed its tools."""

_SECONDS = 30
# Codex gives a server only the variables that its entry names, but gives hooks all. Both must find the same store.
_FORWARDED = [f"HANDOFF_{name}" for name in ("URL", "TOKEN", "PROJECT", "DATABASE_URL", "ENCRYPTION_KEY")]
_TURN = "SessionStart UserPromptSubmit PreToolUse PostToolUse Stop SessionEnd"
_CLAUDE = f"{_TURN} PostToolUseFailure StopFailure PreCompact PostCompact Notification"


@dataclass(frozen=True)
class Harness:
    name: str
    title: str
    programs: tuple[str, ...]
    usual_folder: str
    variable: tuple[str, str] | None
    """The variable that moves the folder, and the folder's path from there."""
    table: Callable[[Path, Launcher], list[Part]]
    own_skills: bool = False
    """Whether it reads skills from its own folder, and not from the shared ~/.agents."""
    afterwards: str = ""
    off_switches: tuple[tuple[str, tuple[str, ...], bool], ...] = ()
    """The file, keys and value of each setting that stops all of its hooks."""

    @property
    def folder(self) -> Path:
        if self.variable and (moved := os.environ.get(self.variable[0])):
            return Path(moved, self.variable[1]).expanduser().absolute()
        return Path.home() / self.usual_folder

    def is_installed(self) -> bool:
        return os.path.isdir(self.folder) or any(map(shutil.which, self.programs))

    def parts(self, launcher: Launcher) -> list[Part]:
        skills_folder = (self.folder if self.own_skills else Path.home() / ".agents") / "skills"
        return [*self.table(self.folder, launcher), *skills(skills_folder)]


def _server(path: Path, launcher: Launcher, table: str = "mcpServers", **defaults: Any) -> Server:
    entry = {"command": launcher.program[0], "args": [*launcher.program[1:], "mcp"]}
    return Server(path, table, entry, defaults, launcher.environment)


def _hooks(path: Path, command: str, events: str, timeout: int = _SECONDS, **timeouts: int) -> Hooks:
    """In Claude Code's shape, which most have copied."""
    handler = {"type": "command", "command": command}
    return Hooks(
        path,
        [(("hooks", event), handler | {"timeout": timeouts.get(event, timeout)}) for event in events.split()],
        grouped=True,
    )


def _claude_code(folder: Path, launcher: Launcher) -> list[Part]:
    state = (folder if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
    return [
        _server(state, launcher, type="stdio"),
        _hooks(folder / "settings.json", launcher.hook("claude-code"), _CLAUDE),
    ]


def _codex(folder: Path, launcher: Launcher) -> list[Part]:
    return [
        _server(folder / "config.toml", launcher, "mcp_servers", env_vars=_FORWARDED),
        Default(folder / "config.toml", CODEX_GRACE, 10_000),
        _hooks(folder / "hooks.json", launcher.hook("codex"), f"{_TURN} PreCompact PostCompact", SessionEnd=3),
    ]


def _gemini(folder: Path, launcher: Launcher) -> list[Part]:
    events = "SessionStart BeforeAgent BeforeTool AfterTool PreCompress Notification AfterAgent SessionEnd"
    return [
        _server(folder / "settings.json", launcher),
        _hooks(folder / "settings.json", launcher.hook("gemini"), events, timeout=_SECONDS * 1000),
    ]


def _copilot(folder: Path, launcher: Launcher) -> list[Part]:
    def handler(event: str) -> dict[str, Any]:
        # A preToolUse hook that fails can deny the tool, even when Handoff has merely been uninstalled.
        return {"type": "command", "bash": f"{launcher.hook('copilot', event)} || true", "timeoutSec": _SECONDS}

    events = (
        "sessionStart userPromptSubmitted preToolUse postToolUse postToolUseFailure preCompact agentStop "
        "errorOccurred sessionEnd"
    )
    return [
        _server(folder / "mcp-config.json", launcher, type="local", tools=["*"]),
        Hooks(folder / "hooks/handoff.json", [(("hooks", on), handler(on)) for on in events.split()], versioned=True),
    ]


def _opencode(folder: Path, launcher: Launcher) -> list[Part]:
    config = folder / ("opencode.json" if os.path.exists(folder / "opencode.json") else "opencode.jsonc")
    plugin = Path(__file__).with_name("opencode_plugin.js").read_text(encoding="utf-8")
    return [
        Server(
            config if os.path.exists(config) else folder / "opencode.json",
            "mcp",
            {"type": "local", "command": [*launcher.program, "mcp"]},
            environment=launcher.environment,
            environment_key="environment",
        ),
        WholeFile(
            folder / "plugins/handoff.js",
            plugin.replace("LAUNCHER", json.dumps(launcher._asdict())),
            "a plugin that runs `handoff hook opencode`",
        ),
    ]


def _cursor(folder: Path, launcher: Launcher) -> list[Part]:
    events = (
        "sessionStart beforeSubmitPrompt afterFileEdit afterShellExecution postToolUse afterAgentResponse "
        "preCompact stop sessionEnd"
    )
    handler = {"command": launcher.hook("cursor")}
    return [
        _server(folder / "mcp.json", launcher),
        Hooks(folder / "hooks.json", [(("hooks", event), handler) for event in events.split()], versioned=True),
    ]


def _devin(folder: Path, launcher: Launcher) -> list[Part]:
    return [_server(folder / "config.json", launcher), _hooks(folder / "config.json", launcher.hook("devin"), _TURN)]


def _grok(folder: Path, launcher: Launcher) -> list[Part]:
    return [
        _server(folder / "config.toml", launcher, "mcp_servers"),
        _hooks(folder / "hooks/handoff.json", launcher.hook("grok"), _CLAUDE),
    ]


def _kimi(folder: Path, launcher: Launcher) -> list[Part]:
    handler = {"command": launcher.hook("kimi"), "timeout": _SECONDS}
    return [
        _server(folder / "mcp.json", launcher),
        Hooks(folder / "config.toml", [(("hooks",), {"event": event} | handler) for event in _CLAUDE.split()]),
    ]


HARNESSES = (
    Harness(
        "claude-code",
        "Claude Code",
        ("claude",),
        ".claude",
        ("CLAUDE_CONFIG_DIR", ""),
        _claude_code,
        own_skills=True,
        off_switches=(("settings.json", ("disableAllHooks",), True),),
    ),
    Harness(
        "codex",
        "Codex",
        ("codex",),
        ".codex",
        ("CODEX_HOME", ""),
        _codex,
        afterwards="Start Codex and approve the new hooks when it asks. Until then it skips them without a word.",
        off_switches=(("config.toml", ("features", "hooks"), False),),
    ),
    Harness(
        "gemini",
        "Gemini CLI",
        ("gemini",),
        ".gemini",
        ("GEMINI_CLI_HOME", ".gemini"),
        _gemini,
        off_switches=(("settings.json", ("hooksConfig", "enabled"), False),),
    ),
    Harness("copilot", "GitHub Copilot", ("copilot",), ".copilot", ("COPILOT_HOME", ""), _copilot),
    Harness("opencode", "opencode", ("opencode",), ".config/opencode", ("XDG_CONFIG_HOME", "opencode"), _opencode),
    Harness("cursor", "Cursor", ("cursor", "cursor-agent"), ".cursor", None, _cursor, own_skills=True),
    Harness("devin", "Devin", ("devin",), ".config/devin", ("XDG_CONFIG_HOME", "devin"), _devin, own_skills=True),
    Harness("grok", "Grok", ("grok",), ".grok", ("GROK_HOME", ""), _grok, own_skills=True),
    Harness("kimi", "Kimi Code", ("kimi",), ".kimi-code", ("KIMI_CODE_HOME", ""), _kimi),
)


def harness_named(typed: str) -> Harness:
    def plain(name: str) -> str:
        return "".join(filter(str.isalnum, name.lower())).removesuffix("cli")

    for harness in HARNESSES:
        if plain(typed) in map(plain, (harness.name, harness.title, *harness.programs)):
            return harness
    raise InvalidInput(
        f"Name a harness from: {', '.join(harness.name for harness in HARNESSES)}. "
        "For Claude Desktop, Claude.ai, ChatGPT and other clients, run `handoff setup --snippets`."
    )
