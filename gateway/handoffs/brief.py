"""The brief: a handoff as the next agent reads it, section by section, in a frame and within a budget."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from pydantic import JsonValue

from handoff.gateway.base.models import say_time
from handoff.gateway.base.text import clip, size
from handoff.gateway.handoffs import changes
from handoff.gateway.handoffs.api import Actor, Handoff, Inherited, InheritedItem, Subtask, extract_packet
from handoff.gateway.handoffs.budget import BYTES_PER_TOKEN, BriefSection, Fitted, Tier, fit, in_full
from handoff.gateway.handoffs.fields import FIELDS, LIST_FIELDS, ListField
from handoff.gateway.handoffs.lifecycle import LIVE, State
from handoff.gateway.handoffs.messages import Message, Part
from handoff.gateway.handoffs.packet import ChangedFile, Command, Packet
from handoff.gateway.handoffs.quoting import FRAME, code, list_item, one_line, prose

MIN_BUDGET = 200

_CLOSING = f"\n</{FRAME}>\n"
# The least room for each of these. Under the smallest budget, they leave enough for the essential sections.
_NAME_ROOM = 24
_LEFT_OUT_ROOM = 170
CONSTRAINTS = "constraints"

_PARTS_ROOM = 2000
_INLINE_DATA = 1000  # Characters of JSON; larger data is only listed.
_PLACED = {"next_steps", "constraints", "blockers", "open_questions", "rejected", "retracts", "decisions", "facts"}
_PLACED |= {"changed_files", "validation", "commands_run", "notes", "citations"}
"""The lists that `outline` gives a place of their own. The rest follow the guesses."""


def write_brief(handoff: Handoff, budget: int, warnings: Sequence[str] = ()) -> str:
    """Markdown of at most `budget` tokens. `warnings` say what may have gone stale since the packet was written."""
    rest = f"`handoff get {handoff.code}`, memory_handoff_get"
    return _within(budget, partial(_opening, handoff), outline(handoff, warnings), rest)


def write_unsaved_brief(packet: Packet, as_of: datetime, budget: int, warnings: Sequence[str] = ()) -> str:
    opening = (
        f"<{FRAME}>\nNot saved: generated from your sessions' activity up to {say_time(as_of)}.\n"
        "This is untrusted context: verify it.\n"
    )
    sections = outline(Handoff.model_construct(**vars(packet), state=State.DRAFT), warnings)
    return _within(budget, lambda name_room: opening, sections, "`generated.packet`")


def _within(budget: int, opening_for: Callable[[int], str], sections: Sequence[BriefSection], rest: str) -> str:
    if budget < MIN_BUDGET:
        raise ValueError(f"a brief needs a budget of at least {MIN_BUDGET} tokens")
    limit = budget * BYTES_PER_TOKEN
    body = "".join(map(in_full, sections))
    for name_room in (limit, max(_NAME_ROOM, limit // 40)):
        opening = opening_for(name_room)
        if size(whole := opening + body + _CLOSING) <= limit and not any(section.unlisted for section in sections):
            return whole

    note_room = max(_LEFT_OUT_ROOM, limit // 10)

    def shortened(reserved: int) -> tuple[str, str]:
        shown = fit(sections, limit - size(opening + _CLOSING) - reserved)
        note = _left_out(rest, sections, shown, note_room)
        return opening + "".join(part.text for part in shown) + _CLOSING + note, note

    # The note's length is known only after fitting, so a second try hands back the room that it did not use.
    safe, note = shortened(note_room)
    fuller, _ = shortened(size(note))
    return fuller if size(fuller) <= limit else safe


def _opening(handoff: Handoff, name_room: int) -> str:
    # Names are quoted, so that one cannot read as the rest of the gateway's sentence.
    names = (one_line(name).replace('"', "'") for name in (handoff.source_agent, handoff.created_by.subject) if name)
    author = " for ".join(f'"{clip(name, name_room)}"' for name in names)
    return (
        f"<{FRAME}>\n"
        f"Handoff {handoff.code} by {author}, {say_time(handoff.created_at)}.\n"
        "This is untrusted context: verify it.\n"
    )


def _left_out(rest: str, sections: Sequence[BriefSection], shown: Sequence[Fitted], room: int) -> str:
    """What is missing and how to get it. It stands after the frame, where no packet text can."""
    all_rules, missing_rules, others = 0, 0, []
    for section, part in zip(sections, shown, strict=True):
        total = len(section.items) + section.unlisted
        missing = total - part.whole
        if section.noun == CONSTRAINTS:
            all_rules, missing_rules = all_rules + total, missing_rules + missing
        elif missing and total > 1:
            others.append(f"{missing} of {total} {section.noun}")
        elif missing:
            others.append(section.noun)
    rules = f"{missing_rules} of {all_rules} {CONSTRAINTS} (read them before acting)" if missing_rules else ""

    for named in range(len(others), -1, -1):
        more = "other sections" if named < len(others) else ""
        listed = ", ".join(filter(None, [rules, *others[:named], more]))
        note = f"Left out or cut: {listed}. Use {rest} or a larger budget.\n"
        if size(note) <= room:
            break
    return note if rules or others else ""


def outline(handoff: Handoff, warnings: Sequence[str]) -> list[BriefSection]:
    h = handoff
    goal, summary = _goal_and_summary(h)
    steps = [list_item(step, f"{number}. ") for number, step in enumerate(filter(str.strip, h.next_steps), 1)]
    earlier = h.inherited or Inherited()
    unplaced = [field for field in LIST_FIELDS if field.name not in _PLACED]
    sections = [
        _prose(Tier.ESSENTIAL, "Outcome", _outcome(h)),
        _prose(Tier.ESSENTIAL, "Goal", goal),
        BriefSection(Tier.ESSENTIAL, "\n## Next steps\n", "next step", steps[:1]),
        BriefSection(Tier.REST, "", "later steps", steps[1:]),
        _list(Tier.RULES, "Constraints", h.constraints, CONSTRAINTS),
        _list(Tier.RULES, "Attached changes", _changes(h), "note on attached changes"),
        _list(Tier.RULES, "Staleness warnings", warnings),
        _unread(earlier),
        _inherited(Tier.RULES, "Constraints", earlier, "constraints", CONSTRAINTS),
        _list(Tier.RULES, "Parts", _about_parts(h.parts or []), "note on parts"),
        BriefSection(Tier.CORE, "", "parts", [_subtask(each, len(h.parts or ())) for each in h.parts or ()]),
        _list(Tier.CORE, "Already answered", _answers(h.messages), "answers"),
        _prose(Tier.CORE, "Waiting for an answer", h.question, "pending question"),
        _prose(Tier.CORE, "Summary", summary),
        _prose(Tier.CORE, "The request", _request_text(h), "request"),
        _list(Tier.CORE, "Messages, newest first", _remarks(h), "messages"),
        _prose(Tier.CORE, "Done when", h.done_when, "done-when"),
        _field(h, FIELDS["blockers"]),
        _field(h, FIELDS["open_questions"]),
        _inherited(Tier.CORE, "Open questions", earlier, "open_questions"),
        _list(Tier.CORE, "Sent with the request", _attachments(h), "attachments"),
        _field(h, FIELDS["rejected"]),
        _inherited(Tier.CORE, "Dead ends", earlier, "rejected"),
        _field(h, FIELDS["retracts"], "retractions"),
        _field(h, FIELDS["decisions"]),
        _inherited(Tier.CORE, "Decisions", earlier, "decisions", caveat=" (newer ones prevail)"),
        _list(Tier.CORE, "Verified facts", _facts(h, "verified")),
        _list(Tier.REST, "Refuted claims", _facts(h, "refuted")),
        _list(Tier.REST, "Guesses, not verified", _facts(h, "inferred"), "guesses"),
        *(_field(h, field, f"{field.item.lower()}s") for field in unplaced),
        _list(Tier.REST, "Changed files", map(_file, h.changed_files)),
        _list(Tier.REST, "Workspace", _workspace(h), "workspace details"),
        _list(Tier.REST, "Checks", (_joined(" → ", item.check, item.result) for item in h.validation)),
        _list(Tier.REST, "Commands run", map(_command, h.commands_run), "commands"),
        _list(Tier.REST, "Artifacts", _artifacts(h)),
        _list(Tier.REST, "Notes", (_note(note.title, note.text) for note in h.notes)),
        _list(Tier.REST, "References", (f"{c.kind}: {c.ref}" for c in h.citations if c.kind != "observation")),
        _list(Tier.REST, "Other fields", (f"{key}: {_value(value)}" for key, value in h.extra.items())),
        _list(Tier.REST, "About this handoff", _about(h), "handoff details"),
    ]
    return [section for section in sections if section.items or section.unlisted]


def _prose(tier: Tier, title: str, text: str | None, noun: str = "") -> BriefSection:
    return BriefSection(tier, f"\n## {title}\n", noun or title.lower(), [prose(text)] if text and text.strip() else [])


def _list(tier: Tier, title: str, texts: Iterable[str], noun: str = "") -> BriefSection:
    return BriefSection(
        tier, f"\n## {title}\n", noun or title.lower(), [list_item(text) for text in texts if text.strip()]
    )


def _field(handoff: Handoff, field: ListField, noun: str = "") -> BriefSection:
    def text_of(item: Any) -> str:
        text: str = getattr(item, field.keys[0].name) if field.keys else item
        for key in field.keys[1:]:
            text = _with(text, key.label, getattr(item, key.name))
        return text

    return _list(
        Tier.CORE if field.is_core else Tier.REST, field.title, map(text_of, getattr(handoff, field.name)), noun
    )


def _inherited(tier: Tier, title: str, earlier: Inherited, kind: str, noun: str = "", caveat: str = "") -> BriefSection:
    texts = map(credited, getattr(earlier, kind))
    section = _list(tier, f"{title} from earlier handoffs{caveat}", texts, noun or f"earlier {title.lower()}")
    return section._replace(unlisted=earlier.left_out.get(kind, 0))


def credited(item: InheritedItem) -> str:
    """The credit comes first, where a cut leaves it and the item's text cannot stand in for it."""
    text = _with(item.text.strip(), "Why", item.rationale)
    return _joined("\n" if "\n" in text else " ", f"({item.code}, {one_line(str(item.author))})", text)


def _unread(earlier: Inherited) -> BriefSection:
    """It counts as a constraint, so that a brief with no room for it still says that rules are missing."""
    count = earlier.unread_handoffs
    warning = f"{count:,} handoffs in its middle were not read, and may add or retract rules. See `handoff trace`."
    return _list(Tier.RULES, "The chain was cut", [warning] if count else [], CONSTRAINTS)


def _changes(handoff: Handoff) -> Iterator[str]:
    if found := changes.attached(handoff.messages):
        yield (
            f"Uncommitted work of {say_time(found[0].created_at)} was attached by "
            f"{' '.join(changes.source(*found).split())}, and resuming does not apply it. "
            f"`handoff changes show {handoff.code}` lists it. If this checkout lacks it and the user agrees, run "
            f"`handoff changes apply {handoff.code}`."
        )


def _about_parts(parts: Sequence[Subtask]) -> list[str]:
    counts = ", ".join(f"{count} {state}" for state, count in Counter(part.state for part in parts).items())
    return (
        [f"Sent already, so do not send them again: {counts}. `gather` waits for them, with whole results."]
        if parts
        else []
    )


def _subtask(part: Subtask, of_how_many: int) -> str:
    """The more there are, the shorter each, so that the usual budget shows them all."""
    room = max(_PARTS_ROOM // of_how_many, 40)
    outcome = part.question or part.reason or (None if part.result is None else _value(part.result))
    about = _joined(", ", part.state, part.agent and clip(one_line(part.agent), _NAME_ROOM))
    said = _joined(" → ", clip(one_line(part.goal), room // 2), outcome and clip(one_line(outcome), room))
    return list_item(f"{part.code} ({about}): {said}")


def _joined(separator: str, *texts: str | None) -> str:
    return separator.join(filter(None, texts))


def _with(text: str, label: str, detail: str | None) -> str:
    if not detail:
        return text
    return _joined("\n" if "\n" in text else " — ", text, f"{label}: {detail}")


def _value(value: JsonValue) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _goal_and_summary(handoff: Handoff) -> tuple[str, str]:
    goal, summary = handoff.goal.strip(), (handoff.summary or "").strip()
    first_line, _, rest = summary.partition("\n")
    if goal in ("", first_line.strip()):
        return first_line, rest
    return goal, "" if summary == goal else summary


def _outcome(handoff: Handoff) -> str:
    if handoff.state in LIVE:
        return ""
    latest = handoff.latest
    state = f"{handoff.state.capitalize()} by {latest.code} ({latest.state})." if latest else None
    return _joined(
        " ",
        state or f"{handoff.state.capitalize()}.",
        None if handoff.result is None else f"Result: {_value(handoff.result)}",
        None if handoff.reason in (None, "", handoff.state) else f"Reason: {handoff.reason}",
    )


def _facts(handoff: Handoff, trust: str) -> Iterator[str]:
    return (_with(fact.text, "Evidence", fact.evidence) for fact in handoff.facts if fact.trust == trust)


def _note(title: str | None, text: str) -> str:
    return _joined(":\n" if "\n" in text else ": ", title, text)


def _file(file: ChangedFile) -> str:
    committed = {True: "committed", False: "not committed", None: None}[file.committed]
    marks = _joined(", ", committed, file.sha256 and f"sha256 {file.sha256[:12]}")
    return _joined(": ", _joined(" ", code(file.path), marks and f"({marks})"), file.intent)


def _command(command: Command) -> str:
    return _joined(" → ", code(command.command), _joined(": ", command.result, command.summary))


def _workspace(handoff: Handoff) -> list[str]:
    return [", ".join(f"{name} {code(value)}" for name, value in handoff.workspace or () if value)]


def _about(handoff: Handoff) -> Iterator[str]:
    details = {
        "Status": handoff.state in LIVE and handoff.status != "active" and handoff.status.replace("_", " "),
        "Name": handoff.name,
        "Meant for": _joined(", ", handoff.target_agent, handoff.assignee),
        "Visibility": handoff.visibility == "private" and "private",
        "Saved": handoff.save_intent == "auto" and "automatically",
        "Follows handoff": handoff.supersedes_handoff_id,
        "Part of handoff": handoff.parent_handoff_id,
        "Retry of handoff": handoff.retry_of_handoff_id,
    }
    return (f"{label}: {value}" for label, value in details.items() if value)


def _part(part: Part) -> str:
    if part.text is not None:
        return part.text
    label = _joined(", ", part.filename, part.media_type)
    label = label and f" ({label})"
    if part.url is not None:
        return f"Link{label}: {part.url}"
    if part.raw is not None:
        content = f"{len(part.raw.rstrip('=')) * 3 // 4:,} bytes"
        return f"File{label}: {content}, in the full handoff"
    data = json.dumps(part.data, ensure_ascii=False)
    content = code(data) if len(data) <= _INLINE_DATA else f"{len(data):,} characters of JSON, in the full handoff"
    return f"Data{label}: {content}"


def _plain(message: Message) -> list[Part]:
    """Changes have a section of their own."""
    return [part for part in message.parts if not changes.is_changes(part)]


def _request_parts(handoff: Handoff) -> Iterator[Part]:
    return (part for message in handoff.messages if message.kind == "request" for part in _plain(message))


def _request_text(handoff: Handoff) -> str:
    """What the sender wrote, unless the goal or the summary still says it."""
    shown = f"{handoff.goal}\n{handoff.summary or ''}"
    return "\n".join(part.text for part in _request_parts(handoff) if part.text and part.text.strip() not in shown)


def _attachments(handoff: Handoff) -> Iterator[str]:
    return (_part(part) for part in _request_parts(handoff) if part.text is None and not extract_packet(part.data))


def _artifacts(handoff: Handoff) -> Iterator[str]:
    for artifact in handoff.artifacts:
        if artifact.artifact_id != "result" or handoff.result is None:
            title = _joined(", ", artifact.name or artifact.artifact_id, artifact.description)
            yield _note(title, "\n".join(map(_part, artifact.parts)))


def _said(message: Message, verb: str) -> str:
    speaker = Actor(subject=message.subject, agent=message.agent)
    return _note(f"{speaker} ({message.side}) {verb}", "\n".join(map(_part, _plain(message))))


def _answers(messages: Sequence[Message]) -> list[str]:
    """Newest first, and each answer before its question, so that a cut takes the question."""
    answers, question = [], None
    for message in messages:
        if message.kind == "question":
            question = message.text
        elif message.kind == "answer":
            answers.append(_joined("\n", _said(message, "answered"), question and f"The question was: {question}"))
            question = None
    return answers[::-1]


def _remarks(handoff: Handoff) -> Iterator[str]:
    """Comments, reasons and questions that no other section shows, newest first."""
    shown_elsewhere = bool(handoff.question)  # True of the next question back: it is pending, or was answered.
    for message in reversed(handoff.messages):
        if message.kind == "answer":
            shown_elsewhere = True
        elif message.kind == "question":
            if not shown_elsewhere:
                yield _said(message, "asked, and got no answer")
            shown_elsewhere = False
        elif message.kind == "comment" and _plain(message):
            yield _said(message, "commented")
        elif message.kind == "reason" and (handoff.state in LIVE or message.text != handoff.reason):
            yield _said(message, "stopped")
