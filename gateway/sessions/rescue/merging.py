"""Adds what a session did to the packet that it saved or resumed.

What a person or an agent wrote stays. What an earlier rescue derived is replaced or bounded, so that a draft can be
resumed and rescued any number of times without growing.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar

from handoff.gateway.handoffs.packet import ChangedFile, Check, Decision, Note, Packet
from handoff.gateway.sessions.rescue import wording
from handoff.gateway.sessions.rescue.activity import Activity
from handoff.gateway.sessions.rescue.commands import plain
from handoff.gateway.sessions.rescue.wording import gist

MOST_CITATIONS = 30
_MOST_RECORDS, _MOST_QUOTES = 40, 12

Item = TypeVar("Item")


def merged(earlier: Packet, since: Packet, session: Activity) -> Packet:
    old, new, plan = earlier, since, session.plan
    kept_steps = [s for s in old.next_steps if not s.startswith(wording.DERIVED_STEPS) and not plan.settles(s)]
    derived_steps = [step for step in new.next_steps if step not in plan.open]
    # What was chosen to come before or among the to-do items stays there.
    leading = new.next_steps[: max((n for n, step in enumerate(new.next_steps, 1) if step in plan.open), default=0)]
    if not (session.conversation.opening or session.turn_ended or plan.last_change):  # It was only told to go on.
        outdated = tuple(label for label in wording.OPEN_ENDED if any(s.startswith(label) for s in derived_steps))
        derived_steps += [s for s in old.next_steps if s.startswith(wording.OPEN_ENDED) and not s.startswith(outdated)]
    pending = {gist(step) for step in plan.open}
    renewed = tuple(label for label in wording.DERIVED_FACTS if any(f.text.startswith(label) for f in new.facts))
    worked = [check.check for check in new.validation if (check.result or "").startswith("passed")]
    worked += [run.command for run in new.commands_run if run.result == "succeeded"]
    mended = tuple(f"{label}`{command}` failed" for command in worked for label in ("", f"{wording.LAST_ERROR} "))
    facts = [fact for fact in old.facts if not fact.text.startswith(renewed + mended)]
    if new.changed_files:
        facts = [
            f.model_copy(update={"text": _stale(f.text)}) if f.text.startswith(wording.DERIVED_FACTS) else f
            for f in facts
        ]
    dead_ends = [item for item in old.rejected if not item.text.startswith(mended)]
    observed = [item for item in (*new.citations, *old.citations) if item.kind == "observation"]
    plan_stands = not (session.conversation.plan or session.conversation.has_moved_on)
    changes = {
        "goal": new.goal or old.goal or (old.summary or "").strip().partition("\n")[0],
        "status": "active" if old.status in ("complete", "superseded") else old.status,
        "summary": _merged_summary(old, new, steps_left=bool(kept_steps)),
        "next_steps": _once([*leading, *plan.open, *kept_steps, *derived_steps], gist),
        "constraints": _once([*old.constraints, *new.constraints], gist),
        "decisions": _decisions(old, new, plan_stands=plan_stands),
        "open_questions": [*new.open_questions, *(q for q in old.open_questions if not q.startswith(wording.ASKED))],
        "facts": [*new.facts, *facts],
        "rejected": _once(
            [*(item for item in dead_ends if not _is_run(item.text)), *new.rejected, *dead_ends[:_MOST_RECORDS]],
            lambda item: item.text.removesuffix(wording.STALE),
        ),
        "completed": _once([*new.completed, *(done for done in old.completed if gist(done) not in pending)], gist),
        "changed_files": _files(old, new),
        "validation": _records(new.validation, [_aged(c, new) for c in old.validation], lambda check: check.check),
        "commands_run": _records(new.commands_run, old.commands_run, lambda run: run.command),
        "notes": _notes(old, new, plan_stands=plan_stands),
        "citations": [
            *(item for item in old.citations if item.kind != "observation"),
            *_once(observed, lambda item: item.ref)[:MOST_CITATIONS],
        ],
    }
    return Packet.model_validate({name: getattr(old, name) for name in Packet.model_fields} | changes)


def _once(items: Iterable[Item], key: Callable[[Item], str]) -> list[Item]:
    first: dict[str, Item] = {}
    for item in items:
        first.setdefault(key(item), item)
    return list(first.values())


def _records(new: list[Item], old: list[Item], command: Callable[[Item], str]) -> list[Item]:
    """The newest run of each command."""
    return _once([*new, *old], lambda item: plain(command(item)))[: max(_MOST_RECORDS, len(old))]


def _is_run(text: str) -> bool:
    return text.startswith("`") and text.removesuffix(wording.STALE).endswith("` failed")


def _stale(text: str) -> str:
    return text.removesuffix(wording.STALE) + wording.STALE


def _aged(check: Check, new: Packet) -> Check:
    return Check(check=check.check, result=_stale(check.result)) if check.result and new.changed_files else check


def _merged_summary(old: Packet, new: Packet, *, steps_left: bool) -> str | None:
    """What was said before stands below what was said since, since "continue" does not say what is wanted."""
    (written, _, old_quotes), (_, states, new_quotes) = _parts(old.summary), _parts(new.summary)
    states = [text for text in states if not (steps_left and wording.looks_finished(text))]
    quotes = _once([*new_quotes, *old_quotes], str)
    return (
        "\n".join([*written, *states, *([wording.EXCHANGE] if quotes else []), *quotes[:_MOST_QUOTES]]).strip() or None
    )


def _parts(summary: str | None) -> tuple[list[str], list[str], list[str]]:
    """A summary's lines: those that someone wrote, those on where the session stood, and its quotes."""
    written, states, quotes, marks = [], [], [], wording.FIRST_QUOTES
    for text in (summary or "").splitlines():
        if text == wording.EXCHANGE:
            marks += (wording.USER, wording.AGENT, wording.COMPACTED)
        elif text.startswith(wording.STATES):
            states.append(text)
        elif text.startswith(marks):
            quotes.append(text)
        else:
            written.append(text)
    return written, states, quotes


def _decisions(old: Packet, new: Packet, *, plan_stands: bool) -> list[Decision]:
    """The plan comes first, and only the user's oldest answers give way."""
    kept = [item for item in old.decisions if plan_stands or not item.text.startswith(wording.PLAN)]
    every = _once([*new.decisions, *kept], lambda item: item.text)
    oldest = {item.text for item in [item for item in every if item.text.startswith(wording.ANSWERED)][_MOST_RECORDS:]}
    return sorted((i for i in every if i.text not in oldest), key=lambda item: not item.text.startswith(wording.PLAN))


def _files(old: Packet, new: Packet) -> list[ChangedFile]:
    """A file that was edited again keeps its purpose, but not its hash or its being committed."""
    intents = {file.path: file.intent for file in old.changed_files}
    edited = [ChangedFile(path=file.path, intent=intents.get(file.path)) for file in new.changed_files]
    return _once([*edited, *old.changed_files], lambda file: file.path)


def _notes(old: Packet, new: Packet, *, plan_stands: bool) -> list[Note]:
    replaced = [Note(title=wording.GOAL_BEFORE, text=old.goal)] if old.goal and new.goal else []
    outdated = {wording.WHOLE_PLAN: not plan_stands, wording.OPENING: bool(new.goal), wording.GOAL_BEFORE: replaced}
    kept = [note for note in old.notes if not outdated.get(note.title or "")]
    titles = {note.title for note in kept}
    return [*(note for note in new.notes if note.title not in titles), *replaced, *kept]
