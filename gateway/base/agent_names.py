"""Agent names are free text. They ignore case and spacing, and the well-known ones have aliases."""

import re

_SAME_AGENT = (
    ("chatgpt", "chat-gpt", "openai-mcp"),
    ("claude-ai", "claude-desktop"),
    ("claude-code", "claudecode"),
    ("codex", "codex-cli", "codex-mcp-client", "openai-codex"),
    ("copilot", "copilot-cli", "github-copilot"),
    ("cursor", "cursor-agent", "cursor-vscode"),
    ("gemini", "gemini-cli", "gemini-cli-mcp-client"),
    ("grok", "grok-shell-handoff"),  # It adds the name of the MCP server to its own.
    ("kimi", "kimi-code"),
    ("opencode", "open-code"),
)
_ALIASES = {name: names for names in _SAME_AGENT for name in names}
# Work addressed to "Claude" is meant for whichever Claude comes first.
_FAMILY = dict.fromkeys((*_ALIASES["claude-ai"], *_ALIASES["claude-code"]), "claude")
_SEPARATORS = re.compile(r"[\s._-]+")


def agent_key(name: str | None) -> str | None:
    """The form that is stored. Aliases are applied on reading, so that the list can grow."""
    return _SEPARATORS.sub("-", name.casefold()) if name else None


def addresses(name: str | None) -> tuple[str, ...]:
    """Every key that work for this agent may be addressed to."""
    key = agent_key(name)
    if key is None:
        return ()
    return (*_ALIASES.get(key, (key,)), *([_FAMILY[key]] if key in _FAMILY else []))


def keys_matching(name: str) -> tuple[str, ...]:
    """Every key that a search for this agent should find."""
    key = agent_key(name)
    return (*addresses(name), *(member for member, family in _FAMILY.items() if family == key))


def same_agent(one: str | None, other: str | None) -> bool:
    return addresses(one) == addresses(other)
