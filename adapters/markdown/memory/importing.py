"""Saving the statements of CLAUDE.md, AGENTS.md and their like, each so that it makes sense alone."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from handoff.adapters.markdown.memory.page import tidy
from handoff.adapters.markdown.memory.report import Report, Send, listed, project_here
from handoff.adapters.markdown.memory.sync import read_text
from handoff.adapters.markdown.outline import Block, TextSection, outline
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.redaction import find_secrets, redact_text
from handoff.gateway.memory.api import MEMORY_REMEMBER, Status

# Comments, the files that an agent is told to include, and the line that Claude Code opens a new file with.
_NO_STATEMENT = re.compile(r"<!--(?:(?!-->).)*+-->|(?:@\S++\s*+)++|This file provides guidance to [^\n]*+", re.DOTALL)
_TOOL_SETTINGS = re.compile(r"\A\s*+---[ \t]*+\n(?=[\w-]+:).*?\n---[ \t]*+$", re.DOTALL | re.MULTILINE)
_NAMES_THE_FILE = re.compile(r"\.md\b|\b(?:agents?|claude|guidelines|instructions|project)\b", re.IGNORECASE)


async def import_files(send: Send, paths: Sequence[Path], report: Report, scope: str | None) -> None:
    # Retired records count too, or a second import would undo a correction.
    records = await listed(send, [status for status in get_args(Status) if status != "deleted"])
    places = (await project_here(send), None)
    known = {(memory.scope == "user", _plain(memory.content)) for memory in records if memory.project_id in places}
    for path in paths:
        found = []
        with report.naming_faults(str(path)):
            if not (found := statements(read_text(path))):
                report.note("skipped", str(path), detail="It holds no statement.")
        chosen = scope or ("user" if _is_personal(path) else "project")
        for statement in found:
            if (identity := (chosen == "user", _plain(statement))) in known:
                report.unchanged += 1
                continue
            known.add(identity)
            with report.naming_faults(str(path), about=f'"{redact_text(statement)[:60]}": '):
                await _save(send, str(path), statement, chosen, report)


async def _save(send: Send, path: str, statement: str, scope: str, report: Report) -> None:
    for secret in find_secrets(statement):
        raise InvalidInput(f"It holds a likely secret ({secret.kind}). Remove it.")
    if report.dry_run:
        return report.note("added", path, detail=statement)
    saved = await send(MEMORY_REMEMBER, {"content": statement, "scope": scope, "source": "import"})
    if saved.outcome == "merged":
        report.unchanged += 1
    elif saved.conflict_id:
        report.note("conflict", path, saved.memory_id, f"{statement} (see {saved.conflict_id})")
    else:
        report.note("waiting" if saved.status == "pending" else "added", path, saved.memory_id, statement)
    return None


def _is_personal(path: Path) -> bool:
    """CLAUDE.local.md, or a file among an agent's settings in the home folder."""
    folder = path.absolute().parent
    return ".local." in path.name.lower() or (folder.name.startswith(".") and folder.parent == Path.home())


def _plain(text: str) -> str:
    return " ".join(text.split())


def statements(text: str) -> list[str]:
    root = outline(_TOOL_SETTINGS.sub("", text))
    for title in root.children[:1]:
        is_alone = len(root.children) == 1 and title.children
        if title.level == 1 and (is_alone or _NAMES_THE_FILE.search(title.title)):
            title.title = ""
    return list(dict.fromkeys(_under(root, [])))


def _under(section: TextSection, headings: list[str]) -> Iterator[str]:
    headings = [*headings, section.title] if section.title else headings
    context = f"[{' > '.join(headings)}]" if headings else ""
    for part in _parts([block for block in section.blocks if not _NO_STATEMENT.fullmatch(block.source.strip())]):
        yield tidy(context + ("\n" if part.startswith(("```", "~~~", "|", "    ")) else " ") + part)
    for child in section.children:
        yield from _under(child, headings)


def _parts(blocks: list[Block]) -> list[str]:
    parts: list[str] = []
    lead = ""
    for before, block in zip([None, *blocks], blocks, strict=False):
        if before and (block.kind in ("code", "table") or _is_step(block, before)):
            # Code means little without its lead-in, and a step without the others.
            parts[-1] += ("\n" if block.kind == "item" and before.kind == "item" else "\n\n") + block.source
        elif _is_numbered(block):
            parts.append(f"{parts.pop()}\n{block.source}" if before and _leads_in(before) else block.source)
        elif block.kind == "item":
            if before and before.kind == "text":
                lead = parts.pop() + " " if _leads_in(before) else ""
            if block.text:
                parts.append(lead + block.text)
            elif not parts:
                parts.append(lead)
        else:
            lead = ""
            parts.append(block.source)
    return [part for part in parts if part.strip()]


def _is_numbered(block: Block) -> bool:
    return block.kind == "item" and block.source.lstrip()[0].isdigit()


def _is_step(block: Block, before: Block) -> bool:
    return _is_numbered(block) and (_is_numbered(before) or not re.match(r"\s*[01][.)]", block.source))


def _leads_in(block: Block) -> bool:
    """As "Never do these:" does, without which its items would say the opposite."""
    is_label = re.fullmatch(r"\*\*[^*]+\*\*", block.source)
    return block.kind == "text" and bool(is_label or block.source.rstrip("*_").endswith((":", "：")))
