"""What models add to memory, outside any transaction: types, conflicts, summaries and vectors."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

from handoff.gateway.base.errors import HandoffError
from handoff.gateway.base.operation import Runs
from handoff.gateway.base.redaction import find_secrets
from handoff.gateway.base.terms import index_terms
from handoff.gateway.base.text import size
from handoff.gateway.engine.call import AsyncContext, Write
from handoff.gateway.engine.dispatcher import Dispatcher
from handoff.gateway.engine.handlers import orchestrates
from handoff.gateway.engine.jobs import SERVER, BackgroundJob
from handoff.gateway.handoffs.budget import BYTES_PER_TOKEN
from handoff.gateway.handoffs.quoting import one_line
from handoff.gateway.memory import recall, records, save
from handoff.gateway.memory.api import (
    CONTINUITY_BOOTSTRAP,
    MEMORY_RECALL,
    MEMORY_REMEMBER,
    MEMORY_TRACE,
    VECTOR_BACKLOG,
    VECTOR_STORE,
    Bootstrap,
    BootstrapRequest,
    Explained,
    Memory,
    Recalled,
    RecallRequest,
    RecallTraceRequest,
    RememberRequest,
    Saved,
)
from handoff.gateway.memory.contradictions import open_conflict
from handoff.gateway.memory.embedding import load
from handoff.gateway.memory.feedback import explain_trace
from handoff.gateway.memory.reasoner import ProviderFailed, Reasoner
from handoff.gateway.memory.rules import Reasoners, reasoners
from handoff.gateway.memory.vectors import embed, meaning_of

_LEAD = "A model's summary, which may be wrong: "
Answer = TypeVar("Answer")

_EXACT = re.compile(r"\d+(?:\.\d+)*|https?://[^\s`'\"<>]*[\w/]")


@orchestrates(MEMORY_REMEMBER)
async def remember(context: AsyncContext, request: RememberRequest) -> Saved:
    saved = await context.run(save.remember, Runs.WRITE)
    others = [each for each in saved.similar if _could_conflict(each, saved)]
    if reasoners(context).model and saved.outcome == "saved" and others and not request.supersedes_memory_id:
        found = await ask(context, lambda reasoner: reasoner.contradicted(saved.content, [o.content for o in others]))
        if found:
            with suppress(HandoffError):  # The record is saved, and the caller must hear so.
                saved.conflict_id = await context.run(_propose_conflict, Runs.WRITE, others[found[0]], saved)
    return saved


@orchestrates(MEMORY_RECALL)
async def recall_by_meaning(context: AsyncContext, request: RecallRequest) -> Recalled:
    reply = await context.run(recall.recall, Runs.SCAN, await meaning_of(context, request.query.strip()))
    await _add_summary(context, request, reply)
    return reply


@orchestrates(CONTINUITY_BOOTSTRAP)
async def bootstrap(context: AsyncContext, request: BootstrapRequest) -> Bootstrap:
    reply = await context.run(recall.bootstrap, Runs.SCAN, await meaning_of(context, request.query.strip()))
    await _add_summary(context, request, reply)
    return reply


async def _add_summary(context: AsyncContext, request: RecallRequest | BootstrapRequest, reply: Recalled) -> None:
    contents = [item.content for item in reply.items]
    # A summary comes first and has no marks, so it could state what is in doubt as a fact.
    in_doubt = any(item.disputed_by_memory_id or item.newer_memory_id for item in reply.items)
    if len(contents) > 1 and not in_doubt and getattr(request, "result_mode", "items") == "items":
        lead = await ask(context, lambda reasoner: reasoner.word_pack(request.query, contents))
        # Before the first record, and so inside the frame that marks the pack as untrusted.
        pack = reply.pack.replace("\n- ", f"\n{_lead(lead, contents, share=1)}- ", 1)
        if size(pack) <= request.budget * BYTES_PER_TOKEN:
            reply.pack = pack


@orchestrates(MEMORY_TRACE)
async def trace(context: AsyncContext, request: RecallTraceRequest) -> Explained:
    reply = await context.run(explain_trace, Runs.READ)
    if reply.considered:
        lead = await ask(context, lambda reasoner: reasoner.word_trace(reply.explanation))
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
    rows = [records.find(write, each.memory_id) for each in (old, new)]
    if [(row.status, row.content) for row in rows] != [("active", old.content), ("active", new.content)]:
        return None
    conflict_id = open_conflict(write, rows[0], rows[1], "The reasoning model thinks that they contradict each other.")
    write.add_notice(f"It is saved, but may contradict {old.memory_id}. See conflict {conflict_id}.")
    return conflict_id


async def ask(context: AsyncContext, question: Callable[[Reasoner], Awaitable[Answer]]) -> Answer:
    if model := reasoners(context).model:
        try:
            return await question(model)
        except ProviderFailed as failure:
            notice = f"Only the rules were used: the reasoning model {failure}."
            if notice not in context.notices:
                context.notices.append(notice)
    return await question(reasoners(context).rules)


def is_grounded(said: str, sources: Iterable[str], share: float) -> bool:
    """Whether the sources hold each of its numbers and links, and that share of its words."""
    source, terms = "\n".join(sources), index_terms(said)
    if len(terms) < 2 or find_secrets(said) or not set(_EXACT.findall(said)) <= set(_EXACT.findall(source)):
        return False
    return len(terms & index_terms(source)) >= share * len(terms)


async def _embed_new_records(dispatcher: Dispatcher) -> None:
    if name := dispatcher.settings.embedding_model:
        started, loading = time.monotonic(), load(name)
        loading.has_job = True
        if loading.encoder:
            await embed_backlog(dispatcher, loading.encoder.id)
        # Looking takes longer in a larger store, which is therefore looked at less often.
        await asyncio.sleep(10 * min(time.monotonic() - started, 0.5))


EMBEDDING = BackgroundJob(_embed_new_records, every=2)


class _LogPositions(dict[str, int]):
    """For each model, where the log stood at the last pass. Until it moves, there is nothing new to look for."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        super().__init__()


async def embed_backlog(dispatcher: Dispatcher, model: str) -> None:
    """Embed the records that lack a vector, outside any transaction."""
    rules, positions, asked = dispatcher.shared(Reasoners).rules, dispatcher.shared(_LogPositions), {"model": model}
    backlog = first = await dispatcher.call(VECTOR_BACKLOG, SERVER, asked | {"unless_log_at": positions.get(model)})
    while backlog.items:
        items = [(await embed(each, rules)).model_dump() for each in backlog.items]
        await dispatcher.call(VECTOR_STORE, SERVER, asked | {"items": items})
        backlog = await dispatcher.call(VECTOR_BACKLOG, SERVER, asked | {"after": backlog.items[-1].seq})
    positions[model] = first.log_at
