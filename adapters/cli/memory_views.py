"""Memory's replies in words, for people."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from handoff.adapters.cli import views
from handoff.adapters.cli.terminal import one_line

if TYPE_CHECKING:
    from handoff.gateway.memory.api import Explained, Memory, MemoryConflict, Noted, RecallTrace, Saved


def line(memory: Memory) -> str:
    return f"{memory.memory_id}  {_day(memory)}  {one_line(memory.content)}"


def table(memories: Sequence[Memory]) -> str:
    rows = [(each.memory_id, _day(each), each.type, _scope(each), _status(each), each.content) for each in memories]
    return views.table(("ID", "LEARNED", "TYPE", "SCOPE", "STATUS", "CONTENT"), rows)


def whole(memory: Memory) -> str:
    record = {
        "Id": memory.memory_id,
        "Type": memory.type,
        "Scope": _scope(memory),
        "Status": f"{memory.status}, {memory.trust}" + ", never answered from" * memory.do_not_answer_from,
        "Key": memory.key,
        "Tags": ", ".join(memory.tags),
        "From": " for ".join(filter(None, (memory.author.agent, memory.author.subject))) + f" ({memory.source})",
        "Cites": ", ".join(citation.ref for citation in memory.citations),
        "Weight": f"confidence {memory.confidence:g}, importance {memory.importance:g}",
        "True from": memory.valid_from and views.when(memory.valid_from),
        "True until": memory.valid_until and views.when(memory.valid_until),
        "Learned": views.when(memory.learned_at),
        "Retired": memory.retired_at and views.when(memory.retired_at),
        "Replaces": memory.supersedes_memory_id,
        "Replaced by": memory.superseded_by_memory_id,
        "Disputed by": memory.disputed_by_memory_id,
        "Erased by": memory.deleted_by,
        "Last used": memory.last_used_at and views.when(memory.last_used_at),
        "Version": f"{memory.version}, last changed {views.when(memory.updated_at)}",
    }
    return f"{views.labelled(record)}\n\n{memory.content}"


def receipt(saved: Saved) -> str:
    standing = {
        "merged": "was known already",
        "pending": "waits for a person: `handoff memory review`",
        "conflict": f"contradicts another memory. See `handoff memory conflicts`, and resolve {saved.conflict_id}",
    }.get(saved.outcome, f"is {'rejected' if saved.trust == 'rejected' else saved.status}")
    outcome = f"{saved.memory_id} {standing}. Scope: {_scope(saved)}."
    lines = [outcome]
    for each in saved.similar:
        lines.append(f"Similar: {line(each)}")
        if saved.status == "active":
            lines.append(
                f"  If that no longer holds: handoff memory update {saved.memory_id} --supersedes {each.memory_id}"
            )
    return "\n".join(lines)


def noted(feedback: Noted) -> str:
    if not (correction := feedback.candidate):
        return "Noted."
    standing = "waits for review" if correction.trust == "candidate" else "says so already"
    return f"Noted. {correction.memory_id} {standing}."


def conflict(found: MemoryConflict) -> str:
    return views.labelled(
        {
            "Conflict": found.conflict_id,
            "Old": line(found.old),
            "New": line(found.new),
            "Why": found.reason,
            "Settled": found.resolution,
        }
    )


def traces(items: Sequence[RecallTrace]) -> str:
    verdicts = {True: "helpful", False: "unhelpful", None: None}
    rows = [(each.trace_id, views.when(each.created_at), verdicts[each.helpful], each.query) for each in items]
    return views.table(("ID", "WHEN", "FEEDBACK", "QUERY"), rows)


def explained(trace: Explained) -> str:
    rows = [(each.memory_id, each.verdict, each.why, each.content) for each in trace.considered]
    return trace.explanation + (f"\n\n{views.table(('ID', 'VERDICT', 'WHY', 'CONTENT'), rows)}" if rows else "")


def _day(memory: Memory) -> str:
    return f"{memory.learned_at:%Y-%m-%d}"


def _status(memory: Memory) -> str:
    return "disputed" if memory.status == "active" and memory.disputed_by_memory_id else memory.status


def _scope(memory: Memory) -> str:
    about = memory.project_id if memory.scope == "project" else memory.scope_id
    return f"{memory.scope} {about}" if about else memory.scope
