"""The packet that a session's observations come to. Its lists run newest first, since a brief cuts from the end."""

from collections.abc import Iterable, Iterator

from handoff.gateway.handoffs.packet import ChangedFile, Check, Citation, Command, Decision, Fact, Note, Packet
from handoff.gateway.observations.models import Observation
from handoff.gateway.observations.rescue import wording
from handoff.gateway.observations.rescue.commands import telling
from handoff.gateway.observations.rescue.merging import MOST_CITATIONS, merged
from handoff.gateway.observations.rescue.session import Run, Session
from handoff.gateway.observations.rescue.wording import both_ends, line


def rescued(
    observations: Iterable[Observation], earlier: Packet | None = None, before: Iterable[Observation] = ()
) -> Packet | None:
    """None for a session with no edit and no open plan, unless it closed one of `earlier`'s next steps.

    With `earlier`, pass the observations made since. Those `before` it only name the plan items that these close.
    """
    session = Session()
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


def _packet(session: Session, has_goal: bool) -> Packet:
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


def _goal(session: Session) -> str:
    if opening := session.new_task or session.prompts.opening:
        return both_ends(opening.text, 600)
    if steps := session.plan.open:
        return line(steps[0], 600)
    return line(f"Continue the changes to {', '.join(reversed(session.files)) or 'this project'}", 200)


def _summary(session: Session, requests: list[Observation]) -> Iterator[str]:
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


def _next_steps(session: Session) -> Iterator[str]:
    yield from dict.fromkeys(steps := session.plan.open)
    if not steps and (session.prompts.opening or session.prompts.replies) and not session.turn_ended:
        yield wording.FINISH
    if (test := session.last_test) and test.edits_before < session.edits:
        yield f"{wording.RERUN} `{_name(test)}`"
    elif test and test.outcome == "failed" and test.command in session.failures:
        yield f"{wording.FIX} `{_name(test)}`"


def _facts(session: Session) -> Iterator[Fact]:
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


def _dead_ends(session: Session) -> Iterator[Decision]:
    for run in session.failures.newest_first():
        if run.outcome == "declined":
            yield Decision(text=f"`{_name(run)}`", rationale=wording.DECLINED)
        elif run is not session.last_test:
            yield Decision(text=f"`{_name(run)}` {_result(run, session)}", rationale=telling(run.seen, 120) or None)
    for path in reversed(session.declined_edits):
        yield Decision(text=f"An edit to {path}", rationale=wording.DECLINED)


def _name(run: Run) -> str:
    return line(run.command, 160)


def _ended(run: Run) -> str:
    return "succeeded" if run.outcome == "passed" else run.outcome


def _result(run: Run, session: Session) -> str:
    return run.outcome + (wording.STALE if run.edits_before < session.edits else "")


def _citations(session: Session) -> list[Citation]:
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
