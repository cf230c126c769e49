"""What to paste into each MCP client to reach a gateway. No snippet holds a token: each client signs in by browser."""

import json
import shlex
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from handoff.adapters.harnesses.catalog import HARNESSES, Harness
from handoff.adapters.harnesses.setup.layouts import EVERYDAY_CHANGES
from handoff.gateway.base.settings import is_loopback


class Snippet(NamedTuple):
    client: str
    title: str
    where: str
    """A sentence that says what to do with `text`."""
    language: str
    """`sh`, `json`, `toml` or `text`."""
    text: str


def snippets(url: str) -> list[Snippet]:
    """Return what to paste into each client. `url` is the gateway's own, without `/mcp`."""
    url = url.rstrip("/")
    mcp = f"{url}/mcp"
    toml = f"[mcp_servers.handoff]\nurl = {json.dumps(mcp, ensure_ascii=False)}"
    public = url.startswith("https://") and not is_loopback(urlsplit(url).hostname or "")
    reach = "" if public else " It connects from its maker's servers, so first give the gateway a public HTTPS address."
    connector = f"Under Settings, Connectors, add a custom connector with this URL.{reach}"

    def command(client: str, title: str, where: str, *words: str) -> Snippet:
        return Snippet(client, title, where, "sh", shlex.join(words))

    def entry(client: str, title: str, file: str, table: str = "mcpServers", **fields: Any) -> Snippet:
        text = json.dumps({table: {"handoff": fields}}, indent=2, ensure_ascii=False)
        return Snippet(client, title, f"Add this to {file}.", "json", text)

    def for_harness(harness: Harness) -> Snippet:
        name, title, file = harness.name, harness.title, f"~/{harness.usual_folder}/{harness.mcp_file}"
        if name == "claude-code":
            words = ("claude", "mcp", "add", "--scope", "user", "--transport", "http", "handoff", mcp)
            return command(name, title, "Run this, then sign in with /mcp.", *words)
        if file.endswith(".toml"):
            then = ", then run `codex mcp login handoff`" if name == "codex" else ""
            approved = "".join(f'\ntools.{tool}.approval_mode = "approve"' for tool in EVERYDAY_CHANGES)
            return Snippet(name, title, f"Add this to {file}{then}.", "toml", toml + approved * (name == "codex"))
        return entry(name, title, file, harness.mcp_table, url=mcp, **harness.remote_entry)

    return [
        command(
            "setup",
            "Every coding agent on a machine",
            "Run this to add the MCP server, the hooks and the skills.",
            *("handoff", "setup", "--url", url),
        ),
        *map(for_harness, HARNESSES.values()),
        entry("vscode", "VS Code", ".vscode/mcp.json", "servers", type="http", url=mcp),
        Snippet("claude-desktop", "Claude Desktop", connector, "text", mcp),
        Snippet("claude-ai", "Claude.ai", connector, "text", mcp),
        Snippet(
            "chatgpt",
            "ChatGPT",
            f"In Settings, turn on developer mode, then create a connector with this URL and OAuth.{reach}",
            "text",
            mcp,
        ),
    ]


def local_snippet(program: tuple[str, ...], environment: dict[str, str]) -> Snippet:
    """Return the snippet for stdio for a client that starts the server itself."""
    entry = {"command": program[0], "args": [*program[1:], "mcp"]} | ({"env": environment} if environment else {})
    return Snippet(
        "stdio",
        "Claude Desktop, or another client on this machine",
        "Add this to claude_desktop_config.json (Settings, Developer, Edit Config). It needs no running gateway.",
        "json",
        json.dumps({"mcpServers": {"handoff": entry}}, indent=2, ensure_ascii=False),
    )
