"""The packet that a session's observations come to. Its lists run newest first, since a brief cuts from the end."""

from collections.abc import Iterable, Iterator

from handoff.gateway.handoffs.packet import ChangedFile, Check, Citation, Command, Decision, Fact, Note, Packet
from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.rescue import plans, replies, wording
from handoff.gateway.sessions.rescue.activity import Activity, CommandRun
from handoff.gateway.sessions.rescue.commands import telling
from handoff.gateway.sessions.rescue.goal import goal_of
from handoff.gateway.sessions.rescue.merging import MOST_CITATIONS, merged
from handoff.gateway.sessions.rescue.next_steps import next_steps
from handoff.gateway.sessions.rescue.summary import summary_of
from handoff.gateway.sessions.rescue.wording import both_ends, line

_PLAN_ROOM = 1900


def rescued(
    observations: Iterable[Observation],
    earlier: Packet | None = None,
    before: Iterable[Observation] = (),
    *,
    any_request: bool = False,
) -> Packet | None:
    """Return the packet that a session's observations come to. None if it made no edit, has no plan and was not cut
    off, unless it closed one of `earlier`'s next steps. With `any_request`, it is enough that something was asked.

    With `earlier`, pass the observations made since. Those `before` it only name the plan items that these close.
    """
    session = Activity(follows_finished_work=bool(earlier and wording.looks_finished(earlier.summary)))
    for seen in before:
        if not seen.by_subagent:
            session.plan.recall(seen)
    for seen in observations:
        session.see(seen)
    talk = session.conversation
    has_work = session.edits or session.plan.open or talk.plan or session.was_cut_off
    went_further = earlier is not None and (
        any(map(session.plan.settles, earlier.next_steps)) or (session.stopped_by and talk.turn.actions)
    )
    if not (has_work or went_further or (any_request and (talk.opening or talk.summary or talk.turn.actions))):
        return None
    keeps_goal = earlier and (earlier.goal or earlier.summary) and not talk.has_moved_on
    packet = _packet(session, "" if keeps_goal else goal_of(session))
    return merged(earlier, packet, session) if earlier else packet


def _packet(session: Activity, goal: str) -> Packet:
    return Packet(
        goal=goal,
        summary=summary_of(session, goal),
        next_steps=next_steps(session),
        constraints=list(dict.fromkeys(rule.text for rule in session.conversation.rules)),
        decisions=list(_decisions(session)),
        open_questions=list(_questions(session)),
        facts=list(_facts(session)),
        rejected=list(_dead_ends(session)),
        completed=[*session.plan.completed, *(f"Committed: {subject}" for subject in session.commits.newest_first())],
        changed_files=[ChangedFile(path=path) for path in reversed(session.files)],
        validation=[Check(check=_name(run), result=_result(run, session)) for run in session.checks.newest_first()],
        commands_run=[Command(command=_name(run), result=_ended(run)) for run in session.commands.newest_first()],
        notes=list(_in_full(session)),
        citations=_citations(session),
    )


def _decisions(session: Activity) -> Iterator[Decision]:
    talk = session.conversation
    if talk.plan:
        yield Decision(text=f"{wording.PLAN}\n{plans.digest(talk.plan.text, _PLAN_ROOM)}")
    for answers in reversed(talk.answers):
        yield from (Decision(text=f"{wording.ANSWERED} {both_ends(text, 400)}") for text in answers.text.splitlines())


def _in_full(session: Activity) -> Iterator[Note]:
    """What the brief has room for only in part."""
    talk = session.conversation
    if talk.plan and len(talk.plan.text) > _PLAN_ROOM:
        yield Note(title=wording.WHOLE_PLAN, text=talk.plan.text)
    if talk.opening and len(talk.opening.asked) > 400:
        yield Note(title=wording.OPENING, text=talk.opening.asked)


def _questions(session: Activity) -> Iterator[str]:
    reply = session.conversation.turn.reply
    if session.turn_ended and reply and (asked := replies.question(reply.text)):
        yield f"{wording.ASKED} {line(asked, 300)}"


def _facts(session: Activity) -> Iterator[Fact]:
    test, error = session.last_test, session.last_error
    if error and (error is test or error.edits_before < session.edits or not _is_the_last_action(error, session)):
        error = None
    if test and test.outcome == "passed" and not session.test_is_current:
        test = None
    for label, run in ((wording.LAST_TEST, test), (wording.LAST_ERROR, error)):
        if run and run.outcome != "result not seen":
            yield Fact(
                text=f"{label} `{_name(run)}` {_result(run, session)}",
                trust="verified",
                evidence=telling(run.seen, 320 if run.outcome == "failed" else 100) or "its exit status",
            )


def _is_the_last_action(run: CommandRun, session: Activity) -> bool:
    return any(action is run.seen for action in list(session.conversation.turn.actions)[-2:])


def _dead_ends(session: Activity) -> Iterator[Decision]:
    """Only what the user refused. A failed command may be a slip, and is listed with the others."""
    for name, seen in reversed(session.declined.items()):
        why = line(seen.text, 240) if seen.text.startswith(wording.DECLINED_WITH) else wording.DECLINED
        yield Decision(text=f"`{line(name, 160)}`" if seen.command else f"An edit to {name}", rationale=why)


def _name(run: CommandRun) -> str:
    return line(run.command, 160)


def _ended(run: CommandRun) -> str:
    return "succeeded" if run.outcome == "passed" else run.outcome


def _result(run: CommandRun, session: Activity) -> str:
    return run.outcome + (wording.STALE if run.edits_before < session.edits else "")


def _citations(session: Activity) -> list[Citation]:
    """One for each kind of statement first, so that a long list of one kind leaves the others their evidence."""
    talk = session.conversation
    kinds: list[list[Observation | None]] = [
        [talk.opening.request if talk.opening else None, talk.plan, session.plan.last_change],
        [run and run.seen for run in (session.last_test, session.last_error)] + [session.stopped_by],
        [turn.request for turn in reversed(talk.turns)],
        [*talk.rules, *talk.answers],
        [*session.declined.newest_first()],
        [run.seen for run in session.checks.newest_first()],
        [*session.files.newest_first()],
        [run.seen for run in session.commands.newest_first()],
    ]
    in_turn = (seen for place in range(MOST_CITATIONS) for kind in kinds for seen in kind[place : place + 1])
    refs = list(dict.fromkeys(seen.observation_id for seen in in_turn if seen))
    return [Citation(kind="observation", ref=ref) for ref in refs[:MOST_CITATIONS]]
