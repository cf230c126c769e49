"""Writing a new handoff and editing one. What the form does not show, or nobody touched, stays as it was."""

import re
import secrets
from collections.abc import Mapping
from itertools import count, takewhile
from typing import Any

from starlette.responses import Response

from handoff.adapters.ui.section import PageRequest, Section
from handoff.gateway.base.errors import Forbidden, InvalidInput, StaleVersion
from handoff.gateway.handoffs.api import CREATE, GET, UPDATE, Handoff
from handoff.gateway.handoffs.fields import LIST_FIELDS
from handoff.gateway.handoffs.lifecycle import AWAITS_APPROVAL, LIVE
from handoff.gateway.handoffs.packet import Packet

section = Section()

_MORE_ROWS = 3
TEXTS = ("goal", "name", "done_when", "summary", "status", "target_agent", "assignee", "visibility")
LISTS = [field.name for field in LIST_FIELDS if not field.keys and field.name != "retracts"]
TABLES = {field.name: columns for field in LIST_FIELDS if (columns := [key.name for key in field.keys if key.column])}
"""Each table's columns. Emptying the first removes a row."""
MOST_ROWS = 80
"""Of each table, so that the page stays usable. Later items are kept."""

_ON_ONE_LINE = ("name", "target_agent", "assignee")
_GOES_ON = "\n  "
_DESCRIBED_BY = {"evidence": ("evidence_files",), "path": ("sha256", "committed")}
"""What a save recorded about a column's value, and is untrue of another."""

Fields = Mapping[str, str]


@section.get("/new")
async def new(visit: PageRequest) -> Response:
    return _form(visit, Packet(), key=secrets.token_urlsafe())


@section.post("/new", again=new)
async def create(visit: PageRequest) -> Response:
    if visit.typed("more"):
        return await new(visit)
    made = await visit.call(
        CREATE,
        **_changes(visit, Packet()),
        save_intent="auto" if visit.typed("draft") else "explicit",
        idempotency_key=visit.typed("key") or None,
    )
    return visit.redirect(visit.url("h", made.code), f"Saved as {made.code}.", *made.notices)


@section.get("/h/{ref}/edit")
async def edit(visit: PageRequest, ref: str) -> Response:
    """The form began at version `base`, and its writer has been shown what changed up to version `seen`."""
    now = await visit.call(GET, handoff_id=ref)
    base = await _base(visit, ref) if visit.typed("base") else now
    seen = now.version if isinstance(visit.refusal, StaleVersion) else visit.typed("seen") or now.version
    if isinstance(visit.refusal, StaleVersion):
        visit = visit.refused(
            StaleVersion(
                f"Nothing was saved: {now.code} changed while you were editing. What it says now is beside what you "
                "typed. Saving again replaces the fields that you edited, and no others."
            )
        )
    theirs = differences(base, now)
    return _form(visit, base, handoff=now, base=base.version, seen=seen, theirs=theirs, ended=now.state not in LIVE)


@section.post("/h/{ref}/edit", again=edit)
async def save(visit: PageRequest, ref: str) -> Response:
    if visit.typed("more"):
        return await edit(visit, ref)
    base = await _base(visit, ref)
    if not (changes := _changes(visit, base)):
        return visit.redirect(visit.url("h", base.code), "Nothing was changed.")
    version = visit.typed("seen") or base.version
    saved = await visit.call(UPDATE, handoff_id=base.handoff_id, version=version, force=True, **changes)
    # The form shows each list whole, so the warning to agents who replace one by mistake does not apply.
    notices = [notice for notice in saved.notices if "`append`" not in notice]
    is_held_back = AWAITS_APPROVAL in notices and str(saved.version) == str(version)
    said = "Your edit is not applied yet." if is_held_back else f"Saved. It is at version {saved.version}."
    return visit.redirect(visit.url("h", saved.code), said, *notices)


async def _base(visit: PageRequest, ref: str) -> Handoff:
    if not visit.typed("base"):
        raise InvalidInput("The form does not say which version it edits. Save it again.")
    return await visit.call(GET, handoff_id=ref, version=visit.typed("base"))


def _typed(visit: PageRequest) -> dict[str, str]:
    return {name: visit.typed(name) for name in visit.form}


def _changes(visit: PageRequest, before: Packet) -> dict[str, Any]:
    return changes(before, _typed(visit)) | visit.filled("expires_at")


def _form(visit: PageRequest, packet: Packet, **values: Any) -> Response:
    if not visit.may("handoff:write"):
        raise Forbidden("Writing needs the writer role in this project. Ask a project admin.")
    fields = fields_of(packet) | _typed(visit)
    blank = 0 if visit.form else 1
    rows = {name: row_count(fields, name) + (_MORE_ROWS if visit.typed("more") == name else blank) for name in TABLES}
    unshown = {name: len(getattr(packet, name)[MOST_ROWS:]) for name in TABLES}
    defaults: dict[str, Any] = {"handoff": None, "theirs": {}, "ended": False}
    return visit.page("writing.html", fields=fields, rows=rows, unshown=unshown, **defaults | values)


def fields_of(packet: Packet) -> dict[str, str]:
    fields = {name: _as_sent(getattr(packet, name)) for name in TEXTS}
    fields |= {name: fields[name].replace("\n", "") for name in _ON_ONE_LINE}
    for name in LISTS:
        fields[name] = "\n".join(_as_lines(item) for item in getattr(packet, name))
    for name, columns in TABLES.items():
        for index, item in enumerate(getattr(packet, name)[:MOST_ROWS]):
            fields |= {f"{name}-{index}-{column}": _as_sent(getattr(item, column)) for column in columns}
    return fields


def row_count(fields: Fields, table: str) -> int:
    return len(list(takewhile(lambda index: f"{table}-{index}-{TABLES[table][0]}" in fields, count())))


def changes(before: Packet, typed: Fields) -> dict[str, Any]:
    """The packet's fields that were edited, as arguments."""
    shown = fields_of(before)
    edited = {name: value for name, value in typed.items() if value != shown.get(name, "")}
    changed: dict[str, Any] = {name: edited[name].strip() for name in TEXTS if name in edited}
    for name in edited.keys() & LISTS:
        known = {_as_lines(item): item for item in getattr(before, name)}
        items = [item for item in re.split(r"\n(?!  )", edited[name]) if item.strip()]
        changed[name] = [known.get(item, item.replace(_GOES_ON, "\n").strip()) for item in items]
    for name in TABLES:
        stored = [item.model_dump() for item in getattr(before, name)]
        if (rows := _rows(name, stored, row_count(typed, name), edited)) != stored:
            changed[name] = rows
    return changed


def differences(before: Packet, after: Packet) -> dict[str, list[str]]:
    """For each of the form's fields that differs, what it holds afterwards, as lines to read."""
    lines = {}
    for name in (*TEXTS, *LISTS, *TABLES):
        if (value := getattr(after, name)) == getattr(before, name):
            continue
        if name in TABLES:
            value = [" · ".join(filter(None, (getattr(item, column) for column in TABLES[name]))) for item in value]
        lines[name] = value if isinstance(value, list) else [value] if value else []
    return lines


def _rows(table: str, stored: list[dict[str, Any]], typed_rows: int, edited: Fields) -> list[dict[str, Any]]:
    shown, columns = stored[:MOST_ROWS], TABLES[table]
    kept, added = [], []
    for index in range(max(typed_rows, len(shown))):
        keys = {column: f"{table}-{index}-{column}" for column in columns}
        edits = {column: _trimmed(edited[key], table, column) for column, key in keys.items() if key in edited}
        if index >= len(shown):
            if any(value for column, value in edits.items() if column != "trust"):
                added.append(edits)  # Without its first column it is refused, not dropped.
        elif edits.get(columns[0], True):
            outdated = {name for column in edits for name in _DESCRIBED_BY.get(column, ())}
            kept.append({name: value for name, value in shown[index].items() if name not in outdated} | edits)
    return kept + stored[MOST_ROWS:] + added


def _trimmed(text: str, table: str, column: str) -> str | None:
    may_be_code = (table, column) == ("notes", "text")
    return (text.rstrip().lstrip("\n") if may_be_code else text.strip()) or None


def _as_sent(text: str | None) -> str:
    """Return text as a browser sends it back, so that an untouched field is known as such."""
    return re.sub(r"\r\n?", "\n", text or "")


def _as_lines(item: str) -> str:
    return _as_sent(item).strip().replace("\n", _GOES_ON)
