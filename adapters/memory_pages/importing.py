"""Saving the statements of CLAUDE.md, AGENTS.md and their like."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from handoff.adapters.memory_pages.folder import read_text
from handoff.adapters.memory_pages.project import project_here
from handoff.adapters.memory_pages.report import Report, Send, listed
from handoff.adapters.memory_pages.statements import statements
from handoff.gateway.errors import InvalidInput
from handoff.gateway.memory.keeping.operations import MEMORY_REMEMBER
from handoff.gateway.memory.records import Status
from handoff.gateway.redaction import find_secrets, redact_text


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
