"""The stdio servers that are measured: how each is installed and started, and its tools for saving and searching."""

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from conformance.benchmark.installing import INSTALLED, install, isolated, on_path
from conformance.benchmark.processes import HANDOFF

_SERVER_MEMORY = "2026.8.31"
_BASIC_MEMORY = "0.24.1"
_OFFLINE = {
    "BASIC_MEMORY_AUTO_UPDATE": "false",
    "BASIC_MEMORY_NO_PROMOS": "1",  # Also its analytics.
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "HF_HUB_OFFLINE": "1",
}

ToolCall = tuple[str, dict[str, Any]]


class Record(NamedTuple):
    title: str
    text: str


class Contender(NamedTuple):
    command: Sequence[str]
    save: Callable[[Record], ToolCall]
    search_tool: str
    filling: Sequence[ToolCall]
    """The calls that store the first records."""


def handoff(home: Path, records: Sequence[Record]) -> Contender:
    def save(record: Record) -> ToolCall:
        return "memory_handoff_create", {"goal": record.title, "summary": record.text}

    return Contender([*isolated(home), HANDOFF, "mcp"], save, "memory_handoff_search", list(map(save, records)))


def server_memory(home: Path, records: Sequence[Record]) -> Contender:
    def save(*records: Record) -> ToolCall:
        entities = [{"name": title, "entityType": "note", "observations": [text]} for title, text in records]
        return "create_entities", {"entities": entities}

    folder, package = INSTALLED / f"server-memory-{_SERVER_MEMORY}", "@modelcontextprotocol/server-memory"
    install(folder, ["npm", "install", "--prefix", ".", "--silent", "--ignore-scripts", f"{package}@{_SERVER_MEMORY}"])
    script = str(folder / "node_modules" / package / "dist/index.js")
    command = [*isolated(home, MEMORY_FILE_PATH=str(home / "memory.jsonl")), on_path("node"), script]
    return Contender(command, save, "search_nodes", [save(*records)])


def basic_memory(home: Path, records: Sequence[Record]) -> Contender:
    """Indexing the records takes it minutes, so that is done once, and each run starts from a copy."""

    def save(record: Record) -> ToolCall:
        return "write_note", {"title": record.title, "content": record.text, "directory": "notes"}

    folder = INSTALLED / f"basic-memory-{_BASIC_MEMORY}"
    install(
        folder,
        ["uv", "venv", "--quiet", "--no-project", "--python", ">=3.12", "."],
        ["uv", "pip", "install", "--quiet", "--python", ".", f"basic-memory=={_BASIC_MEMORY}"],
        # Its only switch to keyword search, which needs no model.
        ["uv", "pip", "uninstall", "--quiet", "--python", ".", "sqlite-vec"],
    )
    home = folder / "home"  # Always the same, since its index holds the path.
    kept = folder / f"home-{hashlib.sha256(repr((home, records)).encode()).hexdigest()[:12]}"
    program = [*isolated(home, **_OFFLINE), str(folder / "bin/basic-memory")]
    shutil.rmtree(home, ignore_errors=True)
    if not kept.exists():
        print(f"basic-memory is indexing {len(records):,} notes. This happens once.", file=sys.stderr)
        (notes := home / "basic-memory/notes").mkdir(parents=True)
        for title, text in records:
            permalink = f"notes/{title.lower().replace(' ', '-')}"
            (notes / f"{title}.md").write_text(f"---\ntitle: {title}\ntype: note\npermalink: {permalink}\n---\n{text}")
        subprocess.run([*program, "reindex", "--search"], cwd=home, stdout=subprocess.DEVNULL, check=True)
        home.rename(kept)
    shutil.copytree(kept, home)
    return Contender([*program, "mcp"], save, "search_notes", [])
