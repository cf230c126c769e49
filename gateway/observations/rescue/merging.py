"""Adds what a session did to the packet that it saved or resumed.

What a person or an agent wrote stays. What an earlier rescue derived is replaced or bounded, so that a draft can be
resumed and rescued any number of times without growing.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar

from handoff.gateway.handoffs.packet import ChangedFile, Check, Note, Packet
from handoff.gateway.observations.rescue import wording
from handoff.gateway.observations.rescue.commands import plain
from handoff.gateway.observations.rescue.plan import Plan
from handoff.gateway.observations.rescue.wording import gist

MOST_CITATIONS = 30
_MOST_RECORDS = 40

Item = TypeVar("Item")


def merged(earlier: Packet, since: Packet, plan: Plan) -> Packet:
    old, new = earlier, since
    kept_steps = [s for s in old.next_steps if not s.startswith(wording.DERIVED_STEPS) and not plan.settles(s)]
    derived_steps = [step for step in new.next_steps if step not in plan.open]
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
    changes = {
        "goal": old.goal or new.goal or (old.summary or "").strip().partition("\n")[0],
        "status": "active" if old.status in ("complete", "superseded") else old.status,
        "summary": _summary(old, new, steps_left=bool(kept_steps)),
        "next_steps": _once([*plan.open, *kept_steps, *derived_steps], gist),
        "constraints": _once([*old.constraints, *new.constraints], gist),
        "facts": [*new.facts, *facts],
        "rejected": _once(
            [*(item for item in dead_ends if not _is_run(item.text)), *new.rejected, *dead_ends[:_MOST_RECORDS]],
            lambda item: item.text.removesuffix(wording.STALE),
        ),
        "completed": _once([*new.completed, *(done for done in old.completed if gist(done) not in pending)], gist),
        "changed_files": _files(old, new),
        "validation": _records(new.validation, [_aged(c, new) for c in old.validation], lambda check: check.check),
        "commands_run": _records(new.commands_run, old.commands_run, lambda run: run.command),
        "notes": _notes(old, new),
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


def _summary(old: Packet, new: Packet, *, steps_left: bool) -> str | None:
    if not new.summary:
        return old.summary and (old.summary.replace(wording.FINISHED, "").rstrip() or None)
    # The last request stands until there is a newer one, which "continue" is not.
    outdated = tuple(label for label in wording.DERIVED_LINES if label != wording.LAST_REQUEST or _last_request(new))
    written = [text for text in (old.summary or "").splitlines() if not text.startswith(outdated)]
    since = [text for text in new.summary.splitlines() if not (steps_left and text == wording.FINISHED)]
    return "\n".join([*written, *since]) or None


def _last_request(packet: Packet) -> str | None:
    lines = (text for text in (packet.summary or "").splitlines() if text.startswith(wording.LAST_REQUEST))
    return next((text.removeprefix(wording.LAST_REQUEST).strip() for text in lines), None)


def _files(old: Packet, new: Packet) -> list[ChangedFile]:
    """A file that was edited again keeps its purpose, but not its hash or its being committed."""
    intents = {file.path: file.intent for file in old.changed_files}
    edited = [ChangedFile(path=file.path, intent=intents.get(file.path)) for file in new.changed_files]
    return _once([*edited, *old.changed_files], lambda file: file.path)


def _notes(old: Packet, new: Packet) -> list[Note]:
    request = _last_request(old) if _last_request(new) else None
    replaced = [Note(title=wording.ALSO_ASKED, text=request)] if request else []
    notes = _once([*new.notes, *replaced, *old.notes], lambda note: f"{note.title}\n{note.text}")
    asked = [note for note in notes if note.title == wording.ALSO_ASKED]
    return [*(note for note in notes if note.title != wording.ALSO_ASKED), *asked[:12]]
