"""The layout of an exported HANDOFF.md, which a person can edit and which imports back to the same packet.

Text that Markdown would take for structure goes in a block quote, which contains it and is undone line by line. A
section that someone has edited out of this layout is left to the general reader.
"""

import json
import re
from typing import Any

from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.handoffs import changes
from handoff.gateway.handoffs.api import Handoff
from handoff.gateway.handoffs.fields import LIST_FIELDS
from handoff.gateway.handoffs.lifecycle import LIVE

MARK = "<!-- Exported by Handoff. Edit it freely: `handoff create` reads it back. -->"

_ENDED = "**This work has ended:**"
_PROSE = {"Goal": "goal", "Done when": "done_when", "Summary": "summary"}
# Heading: the field, the key of an item's own text (none for a plain string), and the labels of its other keys.
_LISTS = {
    field.heading: (
        field.name,
        field.keys[0].name if field.keys else None,
        {key.label: key.name for key in field.keys[1:]},
    )
    for field in LIST_FIELDS
}
_DETAILS = {
    "Name": "name",
    "From": "source_agent",
    "For": "target_agent",
    "Assignee": "assignee",
    "Status": "status",
    "Visibility": "visibility",
}
_WORKSPACE = {"Repository": "repo", "Folder": "cwd", "Branch": "branch", "Commit": "head"}
_LABELS = "|".join({label for _, _, labels in _LISTS.values() for label in labels})
_STRUCTURE = re.compile(rf"^[ \t]*+(?:[#><]|```|~~~|[-=_* ]++$|- (?:{_LABELS}):)|[^\S\n]$", re.MULTILINE)
_CHANGES_OPEN = "<!-- Attached changes, for `handoff changes apply`. Do not edit."
_CHANGES = re.compile(rf"^[ \t]*+{re.escape(_CHANGES_OPEN)}(?P<raw>[A-Za-z0-9+/=\s]*+)(?P<end>-->)?", re.MULTILINE)
_BOX = re.compile(r"\[[ xX]\]")
_ITEM = re.compile(r"(?:[-*]|\d{1,9}\.) ")


def to_markdown(handoff: Handoff) -> str:
    title = title_line({"name": handoff.name, "goal": handoff.goal})
    return "\n\n".join([MARK, title, *_ending(handoff), *body(handoff), *_changes(handoff)]) + "\n"


def _ending(handoff: Handoff) -> list[str]:
    """An import opens new work, so it drops this line."""
    went_on = f" by {handoff.latest.code}, which is {handoff.latest.state}" if handoff.latest else ""
    return [] if handoff.state in LIVE else [f"{_ENDED} {handoff.state}{went_on}."]


def _changes(handoff: Handoff) -> list[str]:
    found = changes.attached(handoff.messages)
    lines = re.findall(".{1,120}", found[1].raw or "") if found else []
    return ["\n".join([_CHANGES_OPEN, *lines, "-->"])] if lines else []


def lift_changes(text: str) -> tuple[str, str | None]:
    """The text without its attached changes, and those in base64. They never become part of a packet."""
    if not (found := _CHANGES.search(text)):
        return text, None
    if not found["end"] or _CHANGES.search(text, found.end()):
        raise InvalidInput("The changes at the end of the file are damaged or cut short. Export it again.")
    return text[: found.start()] + text[found.end() :], "".join(found["raw"].split())


def body(handoff: Handoff) -> list[str]:
    """The sections: the goal, any outcome, then the rest of the packet."""
    fields = handoff.model_dump(mode="json", exclude_none=True)
    if handoff.visibility == "project":
        del fields["visibility"]
    if handoff.state not in LIVE and handoff.status == "active":
        del fields["status"]
    result = handoff.result
    if result is not None and not isinstance(result, str):
        result = f"```json\n{json.dumps(result, indent=2, ensure_ascii=False)}\n```"
    outcome = {"Question": handoff.question, "Result": result, "Reason": handoff.reason}
    goal, *others = sections(fields)
    return [goal, *(prose(heading, text) for heading, text in outcome.items() if text), *others]


def title_line(fields: dict[str, Any]) -> str:
    subject = " ".join((fields.get("name") or fields.get("goal", "").strip().partition("\n")[0]).split())
    return f"# Handoff: {subject if len(subject) <= 80 else subject[:79] + '…'}".strip()


def prose(heading: str, text: str) -> str:
    return f"## {heading}\n\n{_contained(text)}"


def sections(fields: dict[str, Any]) -> list[str]:
    """The sections for a packet's fields, from which absent values have been left out."""
    written = [prose(heading, fields[name]) for heading, name in _PROSE.items() if name in fields]
    for heading, (name, key, labels) in _LISTS.items():
        lines = []
        for number, item in enumerate(fields.get(name, []), 1):
            marker = f"{number}. " if name == "next_steps" else "- "
            lines.append(_entry(marker, item[key] if key else item))
            lines += [_entry("  - ", item[part], label) for label, part in labels.items() if part in item]
        if lines:
            written.append("\n".join([f"## {heading}\n", *lines]))
    for heading, labels, values in (
        ("Workspace", _WORKSPACE, fields.get("workspace", {})),
        ("Details", _DETAILS, fields),
    ):
        if lines := [_entry("- ", values[name], label) for label, name in labels.items() if name in values]:
            written.append("\n".join([f"## {heading}\n", *lines]))
    if fields.get("extra"):
        written.append(f"## Other fields\n\n```json\n{json.dumps(fields['extra'], indent=2, ensure_ascii=False)}\n```")
    return written


def read_export(text: str) -> tuple[dict[str, Any], str]:
    """The fields in the sections that are as they were exported, and the rest of the text."""
    if not text.lstrip().startswith(MARK):
        return {}, text
    opening, *parts = re.split(r"(?m)^(?=## )", text.lstrip().removeprefix(MARK))
    fields: dict[str, Any] = {}
    rest = []
    for part in parts:
        heading, _, body = part.partition("\n")
        try:
            found = _read(heading[3:].strip(), body.strip("\n"))
        except (ValueError, KeyError, RecursionError):
            found = {}
        for note in found.pop("outcome", []):
            fields.setdefault("outcome", []).append(note)
            part = ""
        if found and found.keys().isdisjoint(fields):
            fields |= found
        else:
            rest.append(part)
    if "outcome" in fields:
        fields["notes"] = fields.get("notes", []) + fields.pop("outcome")
    if any("\n- Visibility: private" in part for part in rest):  # No edit nearby may publish it by accident.
        fields["visibility"] = "private"
    own_title = title_line(fields)
    added = (line for line in opening.split("\n") if line.strip() != own_title and not line.startswith(_ENDED))
    return fields, "\n".join(added) + "".join(rest)


def _contained(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text and text == text.strip() and not _STRUCTURE.search(text) and not _BOX.match(text):
        return text
    return "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))


def _released(text: str) -> str:
    lines = text.strip("\n").split("\n")
    if all(line.startswith(">") for line in lines):
        return "\n".join(line[1:].removeprefix(" ") for line in lines)
    text = "\n".join(line.rstrip() for line in lines).strip()
    if _contained(text) != text:
        raise ValueError("edited")
    return text


def _entry(marker: str, value: str | bool, label: str | None = None) -> str:
    text = _contained(value) if isinstance(value, str) else "yes" if value else "no"
    if label:
        text = f"{label}:\n{text}" if text.startswith(">") else f"{label}: {text}"
    first, *others = text.split("\n")
    return "\n".join([marker + first, *(" " * len(marker) + line if line else "" for line in others)])


def _entries(body: str) -> list[str]:
    """The text of each item of a list, with its indentation removed."""
    entries: list[list[str]] = []
    indent = 0
    for line in body.split("\n"):
        if marker := _ITEM.match(line):
            indent = marker.end()
            entries.append([])
        elif not entries or line[:indent].strip():
            raise ValueError("not a list")
        entries[-1].append(line[indent:])
    return ["\n".join(lines) for lines in entries]


def _labelled(body: str, labels: dict[str, str]) -> dict[str, Any]:
    pairs = [entry.partition(":") for entry in _entries(body)]
    values = {labels[label]: _released(text) for label, _, text in pairs}
    if len(values) < len(pairs):
        raise ValueError("a label is repeated")
    return values


def _read(heading: str, body: str) -> dict[str, Any]:
    if heading in _PROSE:
        return {_PROSE[heading]: _released(body)}
    if heading in ("Result", "Reason", "Question"):  # They belong to the old handoff, so a new one has them as notes.
        return {"outcome": [{"title": heading, "text": _released(body)}]}
    if heading == "Workspace":
        return {"workspace": _labelled(body, _WORKSPACE)}
    if heading == "Details":
        details = _labelled(body, _DETAILS)
        # An import opens work, so it never says that the work is over.
        if details.get("status") not in ("blocked", "waiting_for_review"):
            details.pop("status", None)
        return {"status": "active"} | details
    if heading == "Other fields":
        extra = json.loads(body.strip().removeprefix("```json").removesuffix("```"))
        return {"extra": extra} if isinstance(extra, dict) else {}
    name, key, labels = _LISTS[heading]
    return {name: [_item(entry, key, labels) if key else _released(entry) for entry in _entries(body)]}


def _item(entry: str, key: str, labels: dict[str, str]) -> dict[str, Any]:
    text, *below = re.split(rf"\n(?=- (?:{_LABELS}):)", entry, maxsplit=1)
    item = {key: _released(text)} | (_labelled(below[0], labels) if below else {})
    if "committed" in item:
        item["committed"] = {"yes": True, "no": False}[item["committed"]]
    if item.get("trust") != "refuted":  # Anyone can type "verified" into a file.
        item.pop("trust", None)
    return item
