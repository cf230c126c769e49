"""What a model adds to other operations outside their transactions."""

from collections.abc import Sequence
from contextlib import suppress

from handoff.gateway.call import Write
from handoff.gateway.errors import HandoffError
from handoff.gateway.handoffs.budget import BYTES_PER_TOKEN, size
from handoff.gateway.handoffs.quoting import one_line
from handoff.gateway.memory import reading
from handoff.gateway.memory.conflicts.detecting import open_conflict
from handoff.gateway.memory.keeping.operations import RememberRequest
from handoff.gateway.memory.reasoning.asking import ask, is_grounded
from handoff.gateway.memory.recall.operations import BootstrapRequest, Recalled, RecallRequest
from handoff.gateway.memory.recall.vectors import meaning_of
from handoff.gateway.memory.records import Memory, Saved
from handoff.gateway.memory.traces.operations import Explained, TraceRequest
from handoff.gateway.operation import Runs
from handoff.gateway.steps import Steps

_LEAD = "A model's summary, which may be wrong: "


async def remember(steps: Steps, request: RememberRequest) -> Saved:
    saved: Saved = await steps.handle()
    others = [each for each in saved.similar if _could_conflict(each, saved)]
    if saved.outcome == "saved" and others and not request.supersedes_memory_id:
        found = await ask(steps, lambda reasoner: reasoner.contradicted(saved.content, [o.content for o in others]))
        if found:
            with suppress(HandoffError):  # The record is saved, and the caller must hear so.
                saved.conflict_id = await steps.run(_propose_conflict, Runs.WRITE, others[found[0]], saved)
    return saved


async def recall(steps: Steps, request: RecallRequest | BootstrapRequest) -> Recalled:
    reply: Recalled = await steps.handle(await meaning_of(steps, request.query.strip()))
    contents = [item.content for item in reply.items]
    if len(contents) > 1 and getattr(request, "result_mode", "items") == "items":
        lead = await ask(steps, lambda reasoner: reasoner.word_pack(request.query, contents))
        # Before the first record, and so inside the frame that marks the pack as untrusted.
        pack = reply.pack.replace("\n- ", f"\n{_lead(lead, contents, share=1)}- ", 1)
        if size(pack) <= request.budget * BYTES_PER_TOKEN:
            reply.pack = pack
    return reply


async def trace(steps: Steps, request: TraceRequest) -> Explained:
    reply: Explained = await steps.handle()
    if reply.considered:
        lead = await ask(steps, lambda reasoner: reasoner.word_trace(reply.explanation))
        reply.explanation = _lead(lead, [reply.explanation], share=0.6) + reply.explanation
    return reply


def _could_conflict(old: Memory, new: Memory) -> bool:
    """As for the rules: they must hold in the same place, at the same time."""
    same_place = (old.project_id, old.scope, old.scope_id) == (new.project_id, new.scope, new.scope_id)
    return same_place and not _ends_before(old, new) and not _ends_before(new, old)


def _ends_before(first: Memory, second: Memory) -> bool:
    return bool(first.valid_until and second.valid_from and first.valid_until <= second.valid_from)


def _lead(lead: str | None, sources: Sequence[str], share: float) -> str:
    return f"{_LEAD}{one_line(lead)}\n" if lead and is_grounded(lead, sources, share) else ""


def _propose_conflict(write: Write, request: RememberRequest, old: Memory, new: Memory) -> str | None:
    """Both stay in use until a person decides: a model's word takes nothing out of recall."""
    rows = [reading.find(write, each.memory_id) for each in (old, new)]
    if [(row.status, row.content) for row in rows] != [("active", old.content), ("active", new.content)]:
        return None
    conflict_id = open_conflict(write, rows[0], rows[1], "The reasoning model thinks that they contradict each other.")
    write.notices.append(f"It is saved, but may contradict {old.memory_id}. See conflict {conflict_id}.")
    return conflict_id
