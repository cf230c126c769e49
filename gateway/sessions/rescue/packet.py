"""The packet that a session's observations come to, and adding that to the one that it saved or resumed.

Its lists run newest first, since a brief cuts from the end.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from handoff.gateway.handoffs.packet import ChangedFile, Check, Citation, Command, Decision, Fact, Note, Packet
from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.rescue import wording
from handoff.gateway.sessions.rescue.activity import Activity, CommandRun, TodoList
from handoff.gateway.sessions.rescue.commands import plain, telling
from handoff.gateway.sessions.rescue.wording import both_ends, gist, line

MOST_CITATIONS = 30
_MOST_RECORDS = 40

Item = TypeVar("Item")


def rescued(
    observations: Iterable[Observation], earlier: Packet | None = None, before: Iterable[Observation] = ()
) -> Packet | None:
    """Return the packet that a session's observations come to. None for a session with no edit and no open plan, unless
    it closed one of `earlier`'s next steps.

    With `earlier`, pass the observations made since. Those `before` it only name the plan items that these close.
    """
    session = Activity()
    for seen in before:
        if not seen.by_subagent:
            session.plan.recall(seen)
    for seen in observations:
        session.see(seen)
    finished_a_step = earlier is not None and any(map(session.plan.settles, earlier.next_steps))
    if not (session.edits or session.plan.open or finished_a_step):
        return None
    has_goal = bool(earlier and (earlier.goal or earlier.summary))
    packet = _packet(session, has_goal)
    return merged(earlier, packet, session.plan) if earlier else packet


def _packet(session: Activity, has_goal: bool) -> Packet:
    prompts = session.prompts
    requests = [prompts.opening, *prompts.later] if has_goal and prompts.opening else [*prompts.later]
    goal = _goal(session)
    notes = [Note(title=wording.ALSO_ASKED, text=both_ends(seen.text, 240)) for seen in reversed(requests[:-1])]
    if prompts.opening and not has_goal and goal != line(prompts.opening.text, 10_000):
        notes.append(Note(title="The opening request", text=prompts.opening.text))
    return Packet(
        goal="" if has_goal else goal,
        summary="\n".join(_summary(session, requests)) or None,
        next_steps=list(_next_steps(session)),
        constraints=list(dict.fromkeys(rule.text for rule in prompts.rules)),
        facts=list(_facts(session)),
        rejected=list(_dead_ends(session)),
        completed=[*session.plan.completed, *(f"Committed: {subject}" for subject in session.commits.newest_first())],
        changed_files=[ChangedFile(path=path) for path in reversed(session.files)],
        validation=[Check(check=_name(run), result=_result(run, session)) for run in session.checks.newest_first()],
        commands_run=[Command(command=_name(run), result=_ended(run)) for run in session.commands.newest_first()],
        notes=notes,
        citations=_citations(session),
    )


def _goal(session: Activity) -> str:
    if opening := session.new_task or session.prompts.opening:
        return both_ends(opening.text, 600)
    if steps := session.plan.open:
        return line(steps[0], 600)
    return line(f"Continue the changes to {', '.join(reversed(session.files)) or 'this project'}", 200)


def _summary(session: Activity, requests: list[Observation]) -> Iterator[str]:
    if requests:
        yield f"{wording.LAST_REQUEST} {both_ends(requests[-1].text, 500)}"
    if session.prompts.opening and (replies := session.prompts.replies):
        yield f"{wording.THEN_SAID} {' / '.join(line(reply.text, 60) for reply in replies)}"
    if session.stopped_by:
        yield f"{wording.CUT_OFF} {line(session.stopped_by.text, 160) or 'no reason was given'}"
    if session.looks_finished:
        yield wording.FINISHED
    if session.last_words:
        yield f"{wording.LAST_WORDS} {both_ends(session.last_words.text, 400)}"


def _next_steps(session: Activity) -> Iterator[str]:
    yield from dict.fromkeys(steps := session.plan.open)
    if not steps and (session.prompts.opening or session.prompts.replies) and not session.turn_ended:
        yield wording.FINISH
    if (test := session.last_test) and test.edits_before < session.edits:
        yield f"{wording.RERUN} `{_name(test)}`"
    elif test and test.outcome == "failed" and test.command in session.failures:
        yield f"{wording.FIX} `{_name(test)}`"


def _facts(session: Activity) -> Iterator[Fact]:
    test = session.last_test
    errors = (run for run in session.failures.newest_first() if run.outcome == "failed")
    error = next(errors, None)
    for label, run in ((wording.LAST_TEST, test), (wording.LAST_ERROR, None if error is test else error)):
        if run and run.outcome != "result not seen":
            yield Fact(
                text=f"{label} `{_name(run)}` {_result(run, session)}",
                trust="verified",
                evidence=telling(run.seen, 320 if run.outcome == "failed" else 100) or "its exit status",
            )


def _dead_ends(session: Activity) -> Iterator[Decision]:
    for run in session.failures.newest_first():
        if run.outcome == "declined":
            yield Decision(text=f"`{_name(run)}`", rationale=wording.DECLINED)
        elif run is not session.last_test:
            yield Decision(text=f"`{_name(run)}` {_result(run, session)}", rationale=telling(run.seen, 120) or None)
    for path in reversed(session.declined_edits):
        yield Decision(text=f"An edit to {path}", rationale=wording.DECLINED)


def _name(run: CommandRun) -> str:
    return line(run.command, 160)


def _ended(run: CommandRun) -> str:
    return "succeeded" if run.outcome == "passed" else run.outcome


def _result(run: CommandRun, session: Activity) -> str:
    return run.outcome + (wording.STALE if run.edits_before < session.edits else "")


def _citations(session: Activity) -> list[Citation]:
    """One for each kind of statement first, so that a long list of one kind leaves the others their evidence."""
    prompts = session.prompts
    kinds: list[list[Observation | None]] = [
        [session.new_task or prompts.opening, session.plan.last_change],
        [session.last_test.seen if session.last_test else None, session.stopped_by],
        [*reversed(prompts.later)],
        [*prompts.rules],
        [run.seen for run in session.failures.newest_first()],
        [run.seen for run in session.checks.newest_first()],
        [*session.files.newest_first()],
        [run.seen for run in session.commands.newest_first()],
    ]
    in_turn = (seen for place in range(MOST_CITATIONS) for kind in kinds for seen in kind[place : place + 1])
    refs = list(dict.fromkeys(seen.observation_id for seen in in_turn if seen))
    return [Citation(kind="observation", ref=ref) for ref in refs[:MOST_CITATIONS]]


# Adds what a session did to the packet that it saved or resumed. What a person or an agent wrote stays. What an earlier
# rescue derived is replaced or bounded, so that a draft can be resumed and rescued any number of times without growing.


def merged(earlier: Packet, since: Packet, plan: TodoList) -> Packet:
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
        "summary": _merged_summary(old, new, steps_left=bool(kept_steps)),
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


def _merged_summary(old: Packet, new: Packet, *, steps_left: bool) -> str | None:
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
