"""Saving, correcting and reviewing statements. Whatever its source, each meets the same checks."""

import json
import re
import unicodedata
import uuid
from collections.abc import Iterator
from copy import copy
from typing import Any, cast

from sqlalchemy import bindparam, select

from handoff.gateway.auth import projects, tokens
from handoff.gateway.base.agent_names import agent_key
from handoff.gateway.base.errors import Conflict, IllegalTransition, InvalidInput, StateChanged
from handoff.gateway.base.json_input import dump_json
from handoff.gateway.base.models import Model, resolve
from handoff.gateway.base.redaction import redact
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs.quota import charge
from handoff.gateway.handoffs.visibility import memories, readable_memory
from handoff.gateway.memory import contradictions, effects, index, records, statuses
from handoff.gateway.memory.api import (
    MEMORY_REVIEW,
    MEMORY_UPDATE,
    MOST_LABELS,
    Memory,
    MemoryScope,
    RememberRequest,
    ReviewRequest,
    Saved,
    Source,
    Statement,
    Status,
    UpdateRequest,
)
from handoff.gateway.memory.changes import similar
from handoff.gateway.memory.contradictions import claim_key
from handoff.gateway.memory.filters import own_space
from handoff.gateway.memory.records import require_may_change, require_person, shown
from handoff.gateway.memory.rules import classify
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import MemoryRow

_DELIBERATE = ("explicit", "import", "sync")
_LIVE = ("active", "pending", "archived")
_SURE, _UNSURE = 0.9, 0.5

_SAME_WORDS = Query(
    lambda: (
        select(memories)
        .where(memories.c.fingerprint == bindparam("fingerprint"), readable_memory())
        .order_by(memories.c.seq.desc())
    )
)
_MASK = re.compile(r"\[REDACTED:(\w+)\]")
_WORDED = ("content", "key", "scope_id", "tags", "citations")
_NARROW = ("agent", "host", "tool")
_CORRECTABLE = ("type", "key", "claim_key", "tags", "importance", "valid_from", "valid_until", "do_not_answer_from")


def remember(write: Write, request: RememberRequest) -> Saved:
    old = records.find(write, request.supersedes_memory_id) if request.supersedes_memory_id else None
    before = copy(old)
    statement, project_id = request if old is None else _inheriting(request, old), None
    if old is None and completed(write, request).visibility == "project":
        project_id = projects.destination(write, request, must_choose=write.caller.must_name_project).project_id
    saved = save_statement(
        write,
        statement,
        project_id=project_id,
        source=request.source,
        skip_review=request.skip_review,
        supersedes=old,
        branch=request.repository.branch if request.repository else None,
    )
    write.announce(request, _effects_of(write, unless_barred(saved), before))
    return saved


def _effects_of(call: Call, saved: Saved, replaced: MemoryRow | None) -> Iterator[str]:
    if saved.trust != "verified":
        return  # Its reviewer is told.
    row = records.find(call, saved.memory_id)
    yield from effects.of_ending(row)
    if replaced:
        yield from effects.of_rewording(replaced, row)
    if saved.outcome != "merged":
        earlier = [each for each in with_same_words(call, row) if each.superseded_by_id != row.id]
        yield from effects.of_restating(each for each in earlier if not _apart(each, row))


def save_statement(
    write: Write,
    statement: Statement,
    *,
    project_id: str | None,
    source: Source,
    skip_review: bool = False,
    supersedes: MemoryRow | None = None,
    branch: str | None = None,
) -> Saved:
    """Save a statement from any source. A forgotten or rejected statement saves nothing: the outcome is `barred`, with
    the record that bars it."""
    refuse_secrets(statement)
    if skip_review:
        records.require_may_skip_review(write)
    if supersedes:  # A correction stays where its readers are.
        require_current(supersedes)
        if supersedes.trust != "verified":
            records.require_person(write)
        place = {"scope": supersedes.scope, "scope_id": supersedes.scope_id, "visibility": None}
        statement, project_id = completed(write, statement.model_copy(update=place)), supersedes.project_id
    else:
        statement = completed(write, statement)
        project_id = project_id if statement.visibility == "project" else None
        if statement.scope == "project" and project_id is None:
            statement = statement.model_copy(update={"scope": "user"})
    if project_id is None and write.caller.only_project:
        raise tokens.only_in_project(write.caller)
    waits = source not in _DELIBERATE and not skip_review
    row = _new_row(write, statement, project_id, source, waits=waits)
    row.branch, row.supersedes_id = branch, supersedes.id if supersedes else None
    records.require_may_change(write, row)

    same_words = with_same_words(write, row)
    twins = [each for each in same_words if each.id != row.supersedes_id and _is_duplicate(row, each)]
    if not waits and not write.caller.is_person:
        if verified := [each for each in twins if each.trust == "verified"]:
            twins = verified
        elif any(_awaits_review(each) and not _apart(each, row) for each in same_words):
            waits, row.trust = True, "candidate"
            write.add_notice("Those words await a person's review. Saying them again leaves them pending.")
    twin = next(iter(twins), None)
    on_purpose = source == "explicit" and write.caller.is_person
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
            contradictions.close_for(write, twin)
    if skip_review and source not in _DELIBERATE:
        statuses.record(write, records.find(write, saved.memory_id), "memory_skip_review", source=source)
    return saved


def unless_barred(saved: Saved) -> Saved:
    if saved.outcome == "barred":
        raise Conflict(
            f"That statement was {'forgotten' if saved.status == 'deleted' else 'rejected'} before, so it was not "
            "saved. A person can add it again as a memory of their own.",
            memory_id=saved.memory_id,
        )
    return saved


def require_current(row: MemoryRow) -> None:
    if row.status == "deleted":
        raise IllegalTransition("That memory was forgotten. Save a new one.")
    if row.status == "superseded":
        raise IllegalTransition(
            "That memory was superseded by a newer record. Change that one. "
            f"To `memory_update` it is {row.superseded_by_id}.",
            memory_id=row.superseded_by_id,
        )


def with_same_words(call: Call, row: MemoryRow) -> list[MemoryRow]:
    return records.fetch(call, _SAME_WORDS, fingerprint=row.fingerprint)


def in_same_place(one: MemoryRow, other: MemoryRow) -> bool:
    return (one.space, one.scope, one.scope_key) == (other.space, other.scope, other.scope_key)


def contradiction(call: Call, row: MemoryRow) -> tuple[MemoryRow, str] | None:
    found = contradictions.contradicted(call, row)
    return found if found and found[0].id not in (row.id, row.supersedes_id) else None


def reply(row: MemoryRow, **outcome: Any) -> Saved:
    return Saved(**vars(records.shown(row)), **outcome)


def _inheriting(request: RememberRequest, old: MemoryRow) -> Statement:
    kept = {"type": old.type, "key": old.key}
    return request.model_copy(update={name: kept[name] for name in kept.keys() - request.model_fields_set})


def _new_row(write: Write, statement: Statement, project_id: str | None, source: Source, *, waits: bool) -> MemoryRow:
    usual = _SURE if source in _DELIBERATE else _UNSURE
    return new_row(
        MemoryRow,
        **columns(write, statement, project_id),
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
    charge(write, row.space, size(row))
    index.add(write, row)
    if clash:
        return reply(row, outcome="conflict", conflict_id=contradictions.open_conflict(write, clash[0], row, clash[1]))
    if row.status != "pending":
        statuses.replace_predecessor(write, row)
    return reply(row, outcome="pending" if row.status == "pending" else "saved", similar=_similar(write, row))


def _similar(call: Call, row: MemoryRow) -> list[Memory]:
    return [shown(each) for each in similar(call, row)]


def _merge(write: Write, twin: MemoryRow, new: MemoryRow, supersedes: MemoryRow | None, *, waits: bool) -> Saved:
    """What awaits review adds nothing to a record, and nothing lifts `do_not_answer_from` by being said again."""
    if waits:
        statuses.record(write, twin, "memory_merge", source=new.source)
        return reply(twin, outcome="merged")
    gained: dict[str, Any] = {name: _joined(getattr(twin, name), getattr(new, name)) for name in ("tags", "citations")}
    gained["do_not_answer_from"] = bool(twin.do_not_answer_from or new.do_not_answer_from)
    if new.importance != Statement.model_fields["importance"].default:
        gained["importance"] = new.importance
    before = size(twin)
    clash = contradiction(write, twin) if twin.status == "archived" else None
    if twin.status == "archived":
        statuses.set_status(write, twin, "pending" if clash else "active", "memory_restore")
    if any(getattr(twin, name) != value for name, value in gained.items()):
        write.tx.update(MemoryRow, twin, **gained, version=twin.version + 1, updated_at=write.tx.now)
        charge(write, twin.space, size(twin) - before)
        index.add(write, twin)
    seq = statuses.record(write, twin, "memory_merge", source=new.source)
    if new.source == "explicit":  # Importing a file again does not make its words the latest.
        write.tx.update(MemoryRow, twin, restated_seq=seq)
    if clash:
        return reply(
            twin, outcome="conflict", conflict_id=contradictions.open_conflict(write, clash[0], twin, clash[1])
        )
    if supersedes and (twin.status != "pending" or _in_conflict(write, supersedes, twin)):
        contradictions.replace(write, supersedes, twin)
        contradictions.release(write, twin)
    if twin.status == "pending":
        write.add_notice("It was said before, and is in a conflict that is still open. See `memory_conflicts`.")
    return reply(twin, outcome="merged", similar=_similar(write, twin) if twin.status == "active" else [])


def _in_conflict(call: Call, old: MemoryRow, new: MemoryRow) -> bool:
    return any(each.new_id == new.id for each in statuses.open_on(call, old))


def _joined(old: str, new: str) -> str:
    kept = json.loads(old)
    return dump_json((kept + [each for each in json.loads(new) if each not in kept])[:MOST_LABELS])


def refuse_secrets(given: Model) -> None:
    """Refuse a statement that holds a secret. Validation has masked those of a request. What a model or a rule wrote
    has not passed it, and is masked here."""
    masked, _ = redact(given.model_dump(mode="json", include=set(_WORDED)))
    for name, value in masked.items():
        if mask := _MASK.search(dump_json(value)):
            raise InvalidInput(
                f"{name} holds a likely secret ({mask[1]}), so nothing was saved. Say where it is kept instead.",
                field=name,
            )


def fingerprint(call: Call, content: str) -> str:
    """Return the keyed digest by which the same words are known. Blind to case, spacing and final punctuation, and to
    nothing else: `1.5` is not `15`, nor `C++` `C`."""
    plain = " ".join(unicodedata.normalize("NFC", content.casefold()).split())
    return call.key.digest("memory fingerprint", plain.rstrip(" .,;:!?\u2026\u3002\uff01\uff1f") or plain)


def completed(call: Call, statement: Statement) -> Statement:
    """Return the statement as it is stored, with its type, scope and visibility decided."""
    kind = statement.type if "type" in statement.model_fields_set else classify(statement.content)
    usual: MemoryScope = "tool" if kind == "tool_note" and statement.scope_id else "project"
    scope = statement.scope or ("user" if kind == "preference" and statement.visibility != "project" else usual)
    if statement.visibility == "private" and not statement.scope and scope == "project":
        scope = "user"
    scope_id = statement.scope_id or (call.caller.agent if scope == "agent" else None)
    if scope in _NARROW and not scope_id:
        raise InvalidInput(f"scope_id: name the {scope} that it is about.", field="scope_id")
    if scope_id and scope not in _NARROW:
        raise InvalidInput("scope: say whether that name is of an agent, a host or a tool.", field="scope")
    personal = scope in ("user", "host") or (kind == "preference" and scope != "project")
    visibility = "private" if personal else "project"
    if scope not in _NARROW and statement.visibility not in (None, visibility):
        raise InvalidInput(f"visibility: for the {scope} scope it is {visibility}. Leave it out.", field="visibility")
    decided = {"type": kind, "scope": scope, "scope_id": scope_id, "visibility": statement.visibility or visibility}
    return statement.model_copy(update=decided)


def restated(row: MemoryRow, **changes: Any) -> Statement:
    """What the record states, with those changes."""
    stated = {name: value for name, value in shown(row) if name in Statement.model_fields}
    return Statement.model_construct(**stated | changes)


def columns(call: Call, statement: Statement, project_id: str | None) -> dict[str, Any]:
    """Return the columns of a statement's row for a statement that is `completed`."""
    return {
        **statement.model_dump(include={"content", "type", "scope", "scope_id", "importance", "do_not_answer_from"}),
        "project_id": project_id,
        "space": project_id or own_space(call.caller.subject),
        "scope_key": agent_key(statement.scope_id),
        "key": statement.key or None,
        "claim_key": claim_key(statement),
        "fingerprint": fingerprint(call, statement.content),
        "tags": dump_json(list(dict.fromkeys(filter(None, statement.tags)))),
        "citations": dump_json([each.model_dump() for each in statement.citations]),
        **_validity(call, statement),
    }


def size(row: MemoryRow) -> int:
    return 0 if row.status == "deleted" else sum(len((getattr(row, name) or "").encode()) for name in _WORDED)


def _validity(call: Call, statement: Statement) -> dict[str, int | None]:
    """A span reaches back for the start, and ahead for the end."""
    start = None if statement.valid_from is None else resolve(statement.valid_from, call.tx.now, ago=True)
    end = None if statement.valid_until is None else resolve(statement.valid_until, call.tx.now)
    if start is not None and start < 0:
        raise InvalidInput("valid_from: give a time from 1970 on, or leave it out.", field="valid_from")
    if start is not None and end is not None and end <= start:
        raise InvalidInput("valid_until: it must be later than valid_from.", field="valid_until")
    return {"valid_from": start, "valid_until": end}


# Correcting and reviewing. New words make a new record, so that `known_at` can still answer with the old.


@handles(MEMORY_UPDATE)
def update(write: Write, request: UpdateRequest) -> Saved:
    row = records.find(write, request.memory_id)
    require_may_change(write, row)
    refuse_secrets(request)
    require_current(row)
    records.require_version(row, request.version)
    if row.status == "pending" or row.trust != "verified":
        raise IllegalTransition(_why_not_open(row))
    given = {name: value for name, value in request if name in Statement.model_fields and value is not None}
    if request.supersedes_memory_id:
        if given or request.status or request.clear:
            raise InvalidInput(
                "supersedes_memory_id: give it alone, and make other changes in a call of their own.",
                field="supersedes_memory_id",
            )
        return _take_place(write, row, records.find(write, request.supersedes_memory_id))
    if not (given or request.status or request.clear):
        raise InvalidInput("Give something to change, such as content or status.")
    statement = _restated(row, dict.fromkeys(request.clear) | given)
    if statement.content == row.content:
        retires = request.status in ("invalidated", "archived")
        write.announce(request, effects.of_retiring(write, row) if retires else ())
        saved = _amend(write, row, statement, request.status)
        write.announce(request, effects.of_ending(row) if request.valid_until is not None else ())
        return saved
    if request.status not in (None, "active"):
        raise InvalidInput("status: new content is saved as active. Change the status afterwards.", field="status")
    before = copy(row)
    saved = save_statement(write, statement, project_id=None, source="explicit", supersedes=row, branch=row.branch)
    write.announce(request, _effects_of(write, unless_barred(saved), before))
    return saved


def _take_place(write: Write, row: MemoryRow, old: MemoryRow) -> Saved:
    if old.superseded_by_id == row.id:
        return reply(row)
    require_current(old)
    if old.id == row.id or old.space != row.space:
        raise InvalidInput(
            "supersedes_memory_id: name another record with the same readers. Any other can be set to invalidated.",
            field="supersedes_memory_id",
        )
    if old.status == "pending" or old.trust != "verified":
        raise IllegalTransition(_why_not_open(old))
    if row.status != "active":
        raise IllegalTransition(f"That memory is {row.status}. Only an active one can replace another.")
    contradictions.replace(write, old, row)
    return reply(row)


@handles(MEMORY_REVIEW)
def review(write: Write, request: ReviewRequest) -> Saved:
    row = records.find(write, request.memory_id)
    require_may_change(write, row)
    require_person(write)
    refuse_secrets(request)
    if (row.status, row.trust) != ("pending", "candidate"):
        raise IllegalTransition(_why_not_open(row))
    if request.decision == "reject":
        if request.content:
            raise InvalidInput("content: only an approval takes new words. Leave it out.", field="content")
        statuses.set_status(write, row, "invalidated", "memory_reject", trust="rejected")
        contradictions.close_for(write, row)
        return reply(row)
    before = copy(_aim_at_latest(write, row, request.replaces_memory_id))
    saved = _approve(write, row, request.content)
    said = list(_effects_of(write, saved, before))
    if before and before.do_not_answer_from and not saved.do_not_answer_from:
        said.append("The record that it replaces was kept out of recall. This one is not.")
    write.announce(request, said)
    return saved


def _aim_at_latest(write: Write, row: MemoryRow, seen_id: str | None) -> MemoryRow | None:
    """Return what a candidate replaces. If the record that it corrects was reworded meanwhile, that is the new one."""
    named = records.if_readable(write, row.supersedes_id) if row.supersedes_id else None
    old = records.latest(write, named) if named else None
    if seen_id and (old is None or old.id != seen_id.lower()):
        raise StateChanged("The record that this would replace has changed. Read it, and decide again.")
    if old is None or old.id == row.id:
        return None
    if old.status == "deleted":
        write.add_notice("The record that it corrects was forgotten, so it replaces nothing.")
        return None
    if old.id != row.supersedes_id:
        write.tx.update(MemoryRow, row, supersedes_id=old.id)
        write.add_notice("The record that it corrects was reworded meanwhile, so it replaces the new wording.")
    return old


def _approve(write: Write, row: MemoryRow, content: str | None) -> Saved:
    if content not in (None, row.content):
        return _approve_reworded(write, row, _restated(row, {"content": content, "confidence": None}))
    twin = _active_twin(write, row)
    if twin is None:
        return _activate(write, row, "memory_approve", trust="verified")
    statuses.set_status(write, row, "superseded", "memory_approve", trust="verified", superseded_by_id=twin.id)
    if (old := statuses.predecessor(write, row)) and old.id != twin.id:
        statuses.supersede(write, old, twin)
    return reply(twin, outcome="merged")


def _approve_reworded(write: Write, row: MemoryRow, statement: Statement) -> Saved:
    statuses.set_status(write, row, "invalidated", "memory_approve", trust="rejected")  # Its own words were not taken.
    old = statuses.predecessor(write, row)
    saved = save_statement(
        write, statement, project_id=row.project_id, source="explicit", supersedes=old, branch=row.branch
    )
    write.tx.update(MemoryRow, row, superseded_by_id=saved.memory_id)
    return saved


def _active_twin(write: Write, row: MemoryRow) -> MemoryRow | None:
    others = (each for each in with_same_words(write, row) if each.id != row.supersedes_id)
    return next((each for each in others if each.status == "active" and in_same_place(each, row)), None)


def _amend(write: Write, row: MemoryRow, statement: Statement, status: Status | None) -> Saved:
    wanted = columns(write, statement, row.project_id)
    changes = {name: wanted[name] for name in _CORRECTABLE} | {"confidence": statement.confidence}
    changes = {name: value for name, value in changes.items() if getattr(row, name) != value}
    ended = wanted["valid_until"] is not None and wanted["valid_until"] <= write.tx.now
    if status == "active" and ended:
        raise InvalidInput("valid_until: it has passed. Give a later one, or clear it.", field="valid_until")
    status = status or ("active" if row.status == "expired" and not ended else cast(Status, row.status))
    if not changes and status == row.status:
        return reply(row)
    before = size(row)
    if status == "active" and (row.status != "active" or changes.keys() & {"claim_key", "valid_from", "valid_until"}):
        saved = _activate(write, row, "memory_update", **changes)
    else:
        statuses.set_status(write, row, status, "memory_update", **changes)
        if status in ("invalidated", "archived"):
            contradictions.close_for(write, row)
        saved = reply(row)
    if changes.keys() & {"key", "tags"}:
        index.add(write, row)
        charge(write, row.space, size(row) - before)
    return saved


def _activate(write: Write, row: MemoryRow, action: str, **columns: Any) -> Saved:
    clash = contradiction(write, new_row(MemoryRow, **vars(row) | columns))
    statuses.set_status(write, row, "pending" if clash else "active", action, **columns)
    if clash:
        conflict_id = contradictions.open_conflict(write, clash[0], row, clash[1])
        return reply(row, outcome="conflict", conflict_id=conflict_id)
    return reply(row)


def _restated(row: MemoryRow, changes: dict[str, Any]) -> Statement:
    """New words for what has expired are true now, unless they come with an end of their own."""
    if row.status == "expired" and changes.get("content", row.content) != row.content:
        changes = {"valid_until": None} | changes
    return restated(row, visibility="project" if row.project_id else "private", **changes)


def _why_not_open(row: MemoryRow) -> str:
    if row.trust == "rejected":
        return "That memory was rejected. A person can add it again as a memory of their own."
    if row.status != "pending":
        return f"That memory is {row.status}, and awaits no review. Change it with `memory_update`."
    if row.trust == "candidate":
        return "That memory awaits a person's review. They can reword it as they approve it: `handoff memory review`."
    return "That memory is in a conflict. Settle it with `memory_resolve_conflict`."
