"""The stdio servers that are measured: how each is installed and started, and its tools for saving and searching."""

import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from conformance.benchmark.processes import HANDOFF

_INSTALLED = Path(__file__).parents[2] / ".programs/benchmark"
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
    variables: dict[str, str]
    save: Callable[[Record], ToolCall]
    search_tool: str
    fill: Callable[[Sequence[Record]], Sequence[ToolCall]]
    """Stores records in its quickest ordinary way, before it starts or by the calls that this returns."""


def handoff(home: Path) -> Contender:
    def save(record: Record) -> ToolCall:
        return "memory_handoff_create", {"goal": record.title, "summary": record.text}

    return Contender([HANDOFF, "mcp"], {}, save, "memory_handoff_search", lambda records: list(map(save, records)))


def server_memory(home: Path) -> Contender:
    def save(*records: Record) -> ToolCall:
        entities = [{"name": title, "entityType": "note", "observations": [text]} for title, text in records]
        return "create_entities", {"entities": entities}

    folder, package = _INSTALLED / f"server-memory-{_SERVER_MEMORY}", "@modelcontextprotocol/server-memory"
    _install(folder, ["npm", "install", "--prefix", ".", "--silent", "--ignore-scripts", f"{package}@{_SERVER_MEMORY}"])
    command = [_program("node"), str(folder / "node_modules" / package / "dist/index.js")]
    variables = {"MEMORY_FILE_PATH": str(home / "memory.jsonl")}
    return Contender(command, variables, save, "search_nodes", lambda records: [save(*records)])


def basic_memory(home: Path) -> Contender:
    def save(record: Record) -> ToolCall:
        return "write_note", {"title": record.title, "content": record.text, "directory": "notes"}

    def write_files(records: Sequence[Record]) -> list[ToolCall]:
        """It indexes what it finds in its folder, in a small part of the time that saving each would take."""
        (notes := home / "basic-memory/notes").mkdir(parents=True)
        for title, text in records:
            permalink = f"notes/{title.lower().replace(' ', '-')}"
            (notes / f"{title}.md").write_text(f"---\ntitle: {title}\ntype: note\npermalink: {permalink}\n---\n{text}")
        return []

    folder = _INSTALLED / f"basic-memory-{_BASIC_MEMORY}"
    _install(
        folder,
        ["uv", "venv", "--quiet", "--no-project", "--python", ">=3.12", "."],
        ["uv", "pip", "install", "--quiet", "--python", ".", f"basic-memory=={_BASIC_MEMORY}"],
        # Its only switch to keyword search, which needs no model.
        ["uv", "pip", "uninstall", "--quiet", "--python", ".", "sqlite-vec"],
    )
    return Contender([str(folder / "bin/basic-memory"), "mcp"], _OFFLINE, save, "search_notes", write_files)


def _install(folder: Path, *commands: Sequence[str]) -> None:
    if (folder / "installed").exists():
        return
    print(f"Installing {folder}. This happens once.", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for program, *arguments in commands:
        if subprocess.run([_program(program), *arguments], cwd=folder).returncode:
            raise SystemExit(f"{program} could not install {folder.name}.")
    (folder / "installed").touch()


def _program(name: str) -> str:
    if found := shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent):
        return found
    raise SystemExit(f"The mcp part needs {name}. Install it, or name the other parts.")
