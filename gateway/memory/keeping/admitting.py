"""The one way into memory. Whatever its source, a statement meets the same checks."""

import json
import uuid
from typing import Any

from sqlalchemy import bindparam, select

from handoff.gateway.access import projects
from handoff.gateway.call import Call, Write
from handoff.gateway.errors import Conflict, IllegalTransition
from handoff.gateway.json_input import dump_json
from handoff.gateway.limits.usage import charge
from handoff.gateway.memory import reading
from handoff.gateway.memory.conflicts import detecting
from handoff.gateway.memory.keeping import rights, statements, statuses
from handoff.gateway.memory.keeping.operations import MOST_LABELS, RememberRequest, Statement
from handoff.gateway.memory.reading import memories
from handoff.gateway.memory.recall import index
from handoff.gateway.memory.records import Saved, Source
from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.store.sql import Query, new_row

_DELIBERATE = ("explicit", "import", "sync")
_LIVE = ("active", "pending", "archived")
_SURE, _UNSURE = 0.9, 0.5

_SAME_WORDS = Query(
    lambda: (
        select(memories)
        .where(memories.c.fingerprint == bindparam("fingerprint"), reading.readable())
        .order_by(memories.c.seq.desc())
    )
)


def remember(write: Write, request: RememberRequest) -> Saved:
    old = reading.find(write, request.supersedes_memory_id) if request.supersedes_memory_id else None
    statement, project_id = request if old is None else _inheriting(request, old), None
    if old is None and statements.completed(write, request).visibility == "project":
        project_id = projects.destination(write, request, must_choose=write.caller.door == "a2a").project_id
    saved = admit(
        write,
        statement,
        project_id=project_id,
        source=request.source,
        skip_review=request.skip_review,
        supersedes=old,
        branch=request.repository.branch if request.repository else None,
    )
    return unless_barred(saved)


def admit(
    write: Write,
    statement: Statement,
    *,
    project_id: str | None,
    source: Source,
    skip_review: bool = False,
    supersedes: MemoryRow | None = None,
    branch: str | None = None,
) -> Saved:
    """A forgotten or rejected statement saves nothing: the outcome is `barred`, with the record that bars it."""
    statements.refuse_secrets(statement)
    if skip_review:
        rights.require_may_skip_review(write)
    if supersedes:  # A correction stays where its readers are.
        require_current(supersedes)
        if supersedes.trust != "verified":
            rights.require_person(write)
        place = {"scope": supersedes.scope, "scope_id": supersedes.scope_id, "visibility": None}
        statement, project_id = statements.completed(write, statement.model_copy(update=place)), supersedes.project_id
    else:
        statement = statements.completed(write, statement)
        project_id = project_id if statement.visibility == "project" else None
        if statement.scope == "project" and project_id is None:
            statement = statement.model_copy(update={"scope": "user"})
    waits = source not in _DELIBERATE and not skip_review
    row = _new_row(write, statement, project_id, source, waits=waits)
    row.branch, row.supersedes_id = branch, supersedes.id if supersedes else None
    rights.require_may_change(write, row)

    same_words = with_same_words(write, row)
    twins = [each for each in same_words if each.id != row.supersedes_id and _is_duplicate(row, each)]
    if not waits and not rights.is_person(write):
        if verified := [each for each in twins if each.trust == "verified"]:
            twins = verified
        elif any(_awaits_review(each) and not _apart(each, row) for each in same_words):
            waits, row.trust = True, "candidate"
            write.notices.append("Those words await a person's review. Saying them again leaves them pending.")
    twin = next(iter(twins), None)
    on_purpose = source == "explicit" and rights.is_person(write)
    overtakes = twin is not None and twin.trust == "candidate" and not waits
    if twin and not overtakes and not (waits and supersedes and twin.supersedes_id != supersedes.id):
        saved = _merge(write, twin, row, supersedes, waits=waits)
    elif not on_purpose and not twin and (bar := next((each for each in same_words if _bars(each, row)), None)):
        statuses.record(write, bar, "memory_barred", source=source)
        return reply(bar, outcome="barred")
    else:
        saved = _insert(write, row)
        if twin and overtakes:
            statuses.supersede(write, twin, row)
            detecting.close_for(write, twin)
    if skip_review and source not in _DELIBERATE:
        statuses.record(write, reading.find(write, saved.memory_id), "memory_skip_review", source=source)
    return saved


def unless_barred(saved: Saved) -> Saved:
    if saved.outcome == "barred":
        raise Conflict(
            f"That statement was {'forgotten' if saved.status == 'deleted' else 'rejected'} ({saved.memory_id}), so "
            "it was not saved. A person can state it again with `handoff memory remember`.",
            memory_id=saved.memory_id,
        )
    return saved


def require_current(row: MemoryRow) -> None:
    if row.status == "deleted":
        raise IllegalTransition("That memory was forgotten. Save a new one.")
    if row.status == "superseded":
        raise IllegalTransition(
            f"That memory was superseded by {row.superseded_by_id}. Change that one.", memory_id=row.superseded_by_id
        )


def with_same_words(call: Call, row: MemoryRow) -> list[MemoryRow]:
    return reading.fetch(call, _SAME_WORDS, fingerprint=row.fingerprint)


def in_same_place(one: MemoryRow, other: MemoryRow) -> bool:
    return (one.space, one.scope, one.scope_key) == (other.space, other.scope, other.scope_key)


def contradiction(call: Call, row: MemoryRow) -> tuple[MemoryRow, str] | None:
    found = detecting.contradicted(call, row)
    return found if found and found[0].id not in (row.id, row.supersedes_id) else None


def reply(row: MemoryRow, **outcome: Any) -> Saved:
    return Saved(**vars(reading.shown(row)), **outcome)


def _inheriting(request: RememberRequest, old: MemoryRow) -> Statement:
    kept = {"type": old.type, "key": old.key}
    return request.model_copy(update={name: kept[name] for name in kept.keys() - request.model_fields_set})


def _new_row(write: Write, statement: Statement, project_id: str | None, source: Source, *, waits: bool) -> MemoryRow:
    usual = _SURE if source in _DELIBERATE else _UNSURE
    return new_row(
        MemoryRow,
        **statements.columns(write, statement, project_id),
        **dict.fromkeys(("term_count", "uses", "helpful", "unhelpful"), 0),
        id=str(uuid.uuid4()),
        author=write.caller.subject,
        author_agent=write.caller.agent,
        source=source,
        confidence=usual if statement.confidence is None else statement.confidence,
        trust="candidate" if waits else "verified",
        status="pending",
        learned_at=write.tx.now,
        updated_at=write.tx.now,
        version=1,
    )


def _is_duplicate(new: MemoryRow, old: MemoryRow) -> bool:
    """The same words under another key, or of another period, are another fact."""
    agree = all(getattr(new, name) in (None, getattr(old, name)) for name in ("key", "valid_from", "valid_until"))
    ended = old.status == "expired" and new.valid_until is not None
    return in_same_place(new, old) and agree and (old.status in _LIVE or ended)


def _bars(old: MemoryRow, new: MemoryRow) -> bool:
    return (old.status == "deleted" or old.trust == "rejected") and not _apart(old, new)


def _awaits_review(row: MemoryRow) -> bool:
    return (row.status, row.trust) == ("pending", "candidate")


def _apart(old: MemoryRow, new: MemoryRow) -> bool:
    """Only one project's decision has no hold on another."""
    return bool(old.project_id and new.project_id and old.project_id != new.project_id)


def _insert(write: Write, row: MemoryRow) -> Saved:
    ended = row.valid_until is not None and row.valid_until <= write.tx.now
    clash = contradiction(write, row) if row.trust == "verified" and not ended else None
    if row.trust == "verified" and ended:
        row.status, row.retired_at = "expired", write.tx.now
    elif row.trust == "verified" and not clash:
        row.status, row.due_at = "active", row.valid_until
    row.seq = statuses.record(write, row, "memory_remember", source=row.source, supersedes=row.supersedes_id)
    write.tx.insert(MemoryRow, row)
    charge(write, row.space, statements.size(row))
    index.add(write, row)
    if clash:
        return reply(row, outcome="conflict", conflict_id=detecting.open_conflict(write, clash[0], row, clash[1]))
    if row.status != "pending":
        statuses.replace_predecessor(write, row)
    similar = [reading.shown(each) for each in index.similar(write, row) if each.id != row.supersedes_id]
    return reply(row, outcome="pending" if row.status == "pending" else "saved", similar=similar)


def _merge(write: Write, twin: MemoryRow, new: MemoryRow, supersedes: MemoryRow | None, *, waits: bool) -> Saved:
    """What awaits review adds nothing to a record, and nothing lifts `do_not_answer_from` by being said again."""
    if waits:
        statuses.record(write, twin, "memory_merge", source=new.source)
        return reply(twin, outcome="merged")
    gained: dict[str, Any] = {name: _joined(getattr(twin, name), getattr(new, name)) for name in ("tags", "citations")}
    gained["do_not_answer_from"] = bool(twin.do_not_answer_from or new.do_not_answer_from)
    if new.importance != Statement.model_fields["importance"].default:
        gained["importance"] = new.importance
    before = statements.size(twin)
    clash = contradiction(write, twin) if twin.status == "archived" else None
    if twin.status == "archived":
        statuses.set_status(write, twin, "pending" if clash else "active", "memory_restore")
    if any(getattr(twin, name) != value for name, value in gained.items()):
        write.tx.update(MemoryRow, twin, **gained, version=twin.version + 1, updated_at=write.tx.now)
        charge(write, twin.space, statements.size(twin) - before)
        index.add(write, twin)
    statuses.record(write, twin, "memory_merge", source=new.source)
    if clash:
        return reply(twin, outcome="conflict", conflict_id=detecting.open_conflict(write, clash[0], twin, clash[1]))
    if twin.status == "pending":
        write.notices.append("It was said before, and is in a conflict that is still open. See `memory_conflicts`.")
    elif supersedes:
        statuses.supersede(write, supersedes, twin)
    return reply(twin, outcome="merged")


def _joined(old: str, new: str) -> str:
    kept = json.loads(old)
    return dump_json((kept + [each for each in json.loads(new) if each not in kept])[:MOST_LABELS])
