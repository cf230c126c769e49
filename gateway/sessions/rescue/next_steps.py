"""What the next agent should do first, from what this one had listed, said and just done."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.rescue import commands, plans, prompts, replies, wording
from handoff.gateway.sessions.rescue.activity import Activity
from handoff.gateway.sessions.rescue.conversation import Conversation
from handoff.gateway.sessions.rescue.wording import both_ends, line


def next_steps(session: Activity) -> list[str]:
    if session.looks_finished:
        return []
    listed, stopped, tests = session.plan.open, list(_where_it_stopped(session)), list(_tests(session))
    test, planned = session.last_test, list(_from_the_plan(session))
    if test and test is session.last_error and test.edits_before == session.edits:
        steps = [*tests, *listed, *stopped, *planned]
    elif session.plan_is_current or (planned and not (session.edits and session.conversation.turn.reply)):
        steps = [*listed, *planned, *stopped, *tests]
    else:
        steps = [*stopped, *listed, *planned, *tests]
    return list(dict.fromkeys(steps))


def _where_it_stopped(session: Activity) -> Iterator[str]:
    talk = session.conversation
    turn, summary = talk.turn, talk.summary if talk.summary_is_newest else None
    if session.turn_ended:
        if turn.reply and replies.announces_more(turn.reply.text):
            yield f"{wording.CARRY_ON} It last said: {both_ends(replies.intent(turn.reply.text), 300)}"
        return
    told = []
    if summary and (pending := _pending(summary.text)):
        told.append(f"The harness's summary says: {line(pending, 220)}")
    elif turn.reply:
        told.append(f"It last said: {both_ends(replies.intent(turn.reply.text), 220)}")
    recent = list(turn.actions)[-turn.actions_since_reply :] if turn.actions_since_reply else []
    if done := list(dict.fromkeys(filter(None, map(_action, reversed(recent))))):
        told.append(f"{'Since then' if told else 'Most recently'} it {line('; '.join(done), 200)}.")
    has_words = bool(turn.reply or (summary and _pending(summary.text)))
    is_known = has_words or talk.plan_is_the_request or bool(session.plan_is_current and session.plan.open)
    if prompts.is_chore(turn.asked) or (turn.asked and talk.opening and not is_known):
        yield " — ".join([f"{wording.BEGIN} {_request(talk, 160 if told else 340)}", *told])
    elif has_words or (told and talk.opening and not session.plan.open):
        yield " ".join([wording.CARRY_ON, *told])


def _request(talk: Conversation, room: int) -> str:
    """A bare "yes" or "continue" comes with what it answers."""
    asked, offer = talk.turn.asked, talk.before(talk.turn).reply
    if not prompts.only_goes_on(asked):
        return both_ends(asked, room)
    if offer:
        return f'"{line(asked, 40)}", to the agent\'s: {both_ends(replies.intent(offer.text), room)}'
    return both_ends(" / ".join([*(turn.asked for turn in talk.requests[-1:]), asked]), room)


def _pending(summary: str) -> str:
    for heading in ("Next Step:", "Pending Tasks:", "Pending:", "Next steps:"):
        if found := summary.partition(heading)[2].strip():
            return found.partition("\n")[0]
    return ""


def _action(seen: Observation) -> str:
    names = ", ".join(PurePosixPath(path).name for path in seen.paths[:3])
    if seen.command:
        return f"ran `{line(commands.plain(seen.command), 80)}`{', which failed' * bool(seen.failed)}"
    if seen.kind == "edit":
        return names and f"{'failed to edit' if seen.failed else 'edited'} {names}"
    return f"read {names}" if names else f"used {seen.tool}" if seen.tool else ""


def _from_the_plan(session: Activity) -> Iterator[str]:
    """Only while the agent keeps no list of its own. A step whose files were all edited goes last."""
    talk = session.conversation
    is_under_way = talk.plan_is_the_request and not (session.turn_ended or prompts.is_chore(talk.turn.asked))
    if talk.plan and is_under_way and not (session.plan.last_change or session.committed):
        edited = [PurePosixPath(path).name for path in session.files]
        steps = sorted(plans.steps(talk.plan.text), key=lambda step: any(name in step for name in edited))
        yield from (f"{wording.FROM_THE_PLAN} {step}" for step in steps)


def _tests(session: Activity) -> Iterator[str]:
    if (test := session.last_test) and not session.committed:
        if test.edits_before < session.edits:
            yield f"{wording.RERUN} `{line(test.command, 160)}`"
        elif test.outcome == "failed" and test.command in session.checks:
            yield f"{wording.FIX} `{line(test.command, 160)}` {commands.telling(test.seen, 160)}".strip()
