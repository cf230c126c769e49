"""From a statement to the columns of its row: where it belongs, what identifies it, and what it costs."""

import re
import unicodedata
from typing import Any

from handoff.gateway.access.agents import agent_key
from handoff.gateway.call import Call
from handoff.gateway.errors import InvalidInput
from handoff.gateway.json_input import dump_json
from handoff.gateway.memory.conflicts.detecting import claim_key
from handoff.gateway.memory.keeping.operations import Statement
from handoff.gateway.memory.reading import own_space, shown
from handoff.gateway.memory.reasoning.rules import classify
from handoff.gateway.memory.records import MemoryScope
from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.model import Model, resolve
from handoff.gateway.redaction import redact

_MASK = re.compile(r"\[REDACTED:(\w+)\]")
_WORDED = ("content", "key", "scope_id", "tags", "citations")
_NARROW = ("agent", "host", "tool")


def refuse_secrets(given: Model) -> None:
    """Intake has masked those of a request. What a model or a rule wrote has not passed it, and is masked here."""
    masked, _ = redact(given.model_dump(mode="json", include=set(_WORDED)))
    for name, value in masked.items():
        if mask := _MASK.search(dump_json(value)):
            raise InvalidInput(
                f"{name} holds a likely secret ({mask[1]}), so nothing was saved. Say where it is kept instead.",
                field=name,
            )


def fingerprint(call: Call, content: str) -> str:
    """Blind to case, spacing and final punctuation, and to nothing else: `1.5` is not `15`, nor `C++` `C`."""
    plain = " ".join(unicodedata.normalize("NFC", content.casefold()).split())
    return call.key.digest("memory fingerprint", plain.rstrip(" .,;:!?\u2026\u3002\uff01\uff1f") or plain)


def completed(call: Call, statement: Statement) -> Statement:
    """With its type, scope and visibility decided."""
    kind = statement.type if "type" in statement.model_fields_set else classify(statement.content)
    usual: MemoryScope = "tool" if kind == "tool_note" and statement.scope_id else "project"
    scope = statement.scope or ("user" if kind == "preference" and statement.visibility != "project" else usual)
    if statement.visibility == "private" and not statement.scope and scope == "project":
        scope = "user"
    scope_id = statement.scope_id or (call.caller.agent if scope == "agent" else None)
    if scope in _NARROW and not scope_id:
        raise InvalidInput(f"scope_id: name the {scope} that it is about.", field="scope_id")
    if scope_id and scope not in _NARROW:
        raise InvalidInput("scope: say whether scope_id names an agent, a host or a tool.", field="scope")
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
    """For a statement that is `completed`."""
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
