"""One record for each harness. Every hook reads it, so it imports nothing heavy."""

import os
from collections.abc import Mapping
from typing import NamedTuple

_TURN = "SessionStart UserPromptSubmit PreToolUse PostToolUse Stop SessionEnd"
_CLAUDE = f"{_TURN} PostToolUseFailure StopFailure PreCompact PostCompact Notification"


class Dialect(NamedTuple):
    """How a harness words its hooks."""

    reply: str = "nested"
    """`nested` is Claude Code's shape and `text` is plain output. Anything else is the one key of an object."""
    greets_at: str | None = "session_start"
    hears_at: str | None = "prompt"
    """The event, later in a session, at which what a hook prints reaches the model."""
    borrows_hooks: bool = False
    """It also runs the hooks of other harnesses, so one event may be reported twice."""
    silence: str = ""


class Harness(NamedTuple):
    """A coding agent's program. `setup/layouts.py` writes its settings from this, and has a function for one that lays
    them out its own way."""

    name: str
    title: str
    programs: tuple[str, ...]
    """The last is the agent for a terminal."""
    usual_folder: str
    variable: tuple[str, str] | None
    """The variable that moves the folder, and the folder's path from there."""
    mcp_file: str
    hooks_file: str
    events: str
    dialect: Dialect = Dialect()
    mcp_table: str = "mcpServers"
    remote_entry: Mapping[str, object] = {}
    """What its entry for a remote MCP server has beside the URL."""
    own_skills: bool = False
    """Whether it reads skills from its own folder, and not from the shared ~/.agents."""
    afterwards: str = ""
    off_switches: tuple[tuple[str, tuple[str, ...], bool], ...] = ()
    """The file, keys and value of each setting that stops all of its hooks."""
    has_log_reader: bool = False
    session_variable: str = ""
    """It names the session that runs a command in its shell."""
    before_prompt: str = "--"
    """The argument that comes before the first prompt of an interactive session. Empty if it takes none."""


_ALL = (
    Harness(
        "claude-code",
        "Claude Code",
        ("claude",),
        ".claude",
        ("CLAUDE_CONFIG_DIR", ""),
        ".claude.json",
        "settings.json",
        _CLAUDE,
        own_skills=True,
        off_switches=(("settings.json", ("disableAllHooks",), True),),
        has_log_reader=True,
        session_variable="CLAUDE_CODE_SESSION_ID",
    ),
    Harness(
        "codex",
        "Codex",
        ("codex",),
        ".codex",
        ("CODEX_HOME", ""),
        "config.toml",
        "hooks.json",
        f"{_TURN} PreCompact PostCompact",
        mcp_table="mcp_servers",
        afterwards="Start Codex and approve the new hooks when it asks. Until then it skips them without a word.",
        off_switches=(("config.toml", ("features", "hooks"), False),),
        has_log_reader=True,
        session_variable="CODEX_THREAD_ID",
    ),
    Harness(
        "gemini",
        "Gemini CLI",
        ("gemini",),
        ".gemini",
        ("GEMINI_CLI_HOME", ".gemini"),
        "settings.json",
        "settings.json",
        "SessionStart BeforeAgent BeforeTool AfterTool PreCompress Notification AfterAgent SessionEnd",
        Dialect(silence="{}"),
        remote_entry={"type": "http"},
        off_switches=(("settings.json", ("hooksConfig", "enabled"), False),),
        has_log_reader=True,
        before_prompt="--prompt-interactive",
    ),
    Harness(
        "copilot",
        "GitHub Copilot",
        ("copilot",),
        ".copilot",
        ("COPILOT_HOME", ""),
        "mcp-config.json",
        "hooks/handoff.json",
        "sessionStart userPromptSubmitted preToolUse postToolUse postToolUseFailure preCompact agentStop "
        "errorOccurred sessionEnd",
        Dialect("additionalContext", hears_at=None),
        remote_entry={"type": "http", "tools": ["*"]},
        has_log_reader=True,
        before_prompt="--interactive",
    ),
    Harness(
        "opencode",
        "opencode",
        ("opencode",),
        ".config/opencode",
        ("XDG_CONFIG_HOME", "opencode"),
        "opencode.json",
        "plugins/handoff.js",
        "",
        Dialect("text"),
        mcp_table="mcp",
        remote_entry={"type": "remote"},
        has_log_reader=True,
        before_prompt="--prompt",
    ),
    Harness(
        "cursor",
        "Cursor",
        ("cursor", "cursor-agent"),
        ".cursor",
        None,
        "mcp.json",
        "hooks.json",
        "sessionStart beforeSubmitPrompt afterFileEdit afterShellExecution postToolUse afterAgentResponse "
        "preCompact stop sessionEnd",
        Dialect("additional_context", hears_at=None, borrows_hooks=True, silence="{}"),
        own_skills=True,
        has_log_reader=True,
    ),
    Harness(
        "devin",
        "Devin",
        ("devin",),
        ".config/devin",
        ("APPDATA" if os.name == "nt" else "XDG_CONFIG_HOME", "devin"),
        "mcp_config.json",
        "config.json",
        _TURN,
        Dialect(borrows_hooks=True),
        own_skills=True,
    ),
    Harness(
        "grok",
        "Grok",
        ("grok",),
        ".grok",
        ("GROK_HOME", ""),
        "config.toml",
        "hooks/handoff.json",
        _CLAUDE,
        Dialect(greets_at="after_tool", hears_at="after_tool", borrows_hooks=True),
        mcp_table="mcp_servers",
        own_skills=True,
    ),
    Harness(
        "kimi",
        "Kimi Code",
        ("kimi",),
        ".kimi-code",
        ("KIMI_CODE_HOME", ""),
        "mcp.json",
        "config.toml",
        _CLAUDE,
        Dialect("text", greets_at="prompt"),
        before_prompt="",  # Its --prompt has no terminal, and runs every tool unasked.
    ),
)
HARNESSES: Mapping[str, Harness] = {harness.name: harness for harness in _ALL}


def harness_named(typed: str) -> Harness | None:
    """Return the harness with this name, title or program, however it is spelled."""

    def plain(name: str) -> str:
        return "".join(filter(str.isalnum, name.lower())).removesuffix("cli")

    return next((each for each in _ALL if plain(typed) in map(plain, (each.name, each.title, *each.programs))), None)


def shell_sessions() -> list[str | None]:
    """Return the id of the session, of each harness that tells, in whose shell this process runs."""
    return [os.environ.get(harness.session_variable) for harness in _ALL if harness.session_variable]
