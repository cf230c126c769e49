"""What the next agent should do first, from what this one had listed, said and just done."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from handoff.gateway.base.text import size
from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.rescue import commands, plans, prompts, replies, wording
from handoff.gateway.sessions.rescue.activity import Activity
from handoff.gateway.sessions.rescue.conversation import Conversation
from handoff.gateway.sessions.rescue.wording import both_ends, line

_TERSE = 70


def next_steps(session: Activity) -> list[str]:
    if session.looks_finished:
        return []
    talk, test = session.conversation, session.last_test
    listed, planned, tests = session.plan.open, _from_the_plan(session), list(_tests(session))
    under_way = "".join((listed if session.plan_is_current else planned)[:1])
    stopped = list(_where_it_stopped(session, under_way))
    planned = [f"{wording.FROM_THE_PLAN} {step}" for step in planned]
    just_failed = test and test is session.last_error and test.edits_before == session.edits
    if session.plan_is_current and listed and not talk.turn.reply:
        steps = [*listed, *tests, *stopped]
    elif just_failed and test and (not talk.turn.reply or any(test.seen is each for each in talk.turn.since_reply)):
        steps = [*tests, *stopped, *listed, *planned]
    elif talk.turn.reply or not under_way:
        steps = [*stopped, *(tests if just_failed else ()), *listed, *planned, *tests]
    else:
        steps = [*listed, *planned, *stopped, *tests]
    return list(dict.fromkeys(steps))


def _where_it_stopped(session: Activity, under_way: str) -> Iterator[str]:
    talk = session.conversation
    turn = talk.turn
    if session.turn_ended:
        if turn.reply and replies.announces_more(turn.reply.text):
            yield f"{wording.CARRY_ON} It last said: {both_ends(replies.intent(turn.reply.text), 300)}"
        return
    said = _last_words(talk)
    done = line("; ".join(dict.fromkeys(filter(None, map(_action, reversed(turn.since_reply))))), 160)
    done = done and f"{'Since then' if said else 'Most recently'} it {done}."
    is_known = said or under_way or talk.plan_is_the_request
    if prompts.is_chore(turn.asked) or (turn.asked and talk.opening and not is_known):
        asked = f"{wording.BEGIN} {_request(talk, 160 if said or done else 340)}"
        yield " — ".join(filter(None, [asked, said, done]))
    elif said:
        item = (
            under_way
            and f"The {'item under way' if session.plan.open else 'next item of the plan'}: {line(under_way, 130)}."
        )
        yield " ".join(filter(None, [wording.CARRY_ON, item, said, done]))
    elif done and talk.opening and not session.plan.open:
        yield f"{wording.CARRY_ON} {done}"


def _last_words(talk: Conversation) -> str:
    if talk.summary and talk.summary_is_newest and (pending := _pending(talk.summary.text)):
        return f"The harness's summary says: {line(pending, 220)}"
    if not (reply := talk.turn.reply):
        return ""
    words = replies.intent(reply.text)
    if size(words) < _TERSE and (earlier := talk.turn.reply_before):  # "Let me fix that" needs what came before it.
        words = f"{both_ends(replies.intent(earlier.text), 200 - size(words))} […] {words}"
    return f"It last said: {both_ends(words, 220)}"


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
    if commands.was_declined(seen):
        wanted = (
            "its plan" if seen.tool == "ExitPlanMode" else f"`{line(seen.command or names or seen.tool or '', 80)}`"
        )
        return f"asked the user to allow {wanted}, which they declined"
    if seen.command:
        return f"ran `{line(commands.plain(seen.command), 80)}`{', which failed' * bool(seen.failed)}"
    if seen.kind == "edit":
        return names and f"{'failed to edit' if seen.failed else 'edited'} {names}"
    if names:
        return f"{'wrote' if seen.tool in ('Write', 'Edit') else 'read'} {names}"
    return f"used {seen.tool}" if seen.tool else ""


def _from_the_plan(session: Activity) -> list[str]:
    """Only while the agent keeps no list of its own. A step whose files were all edited goes last."""
    talk = session.conversation
    is_under_way = talk.plan_is_the_request and not (session.turn_ended or prompts.is_chore(talk.turn.asked))
    if talk.plan and is_under_way and not (session.plan.last_change or session.committed):
        edited = [PurePosixPath(path).name for path in session.files]
        return sorted(plans.steps(talk.plan.text), key=lambda step: any(name in step for name in edited))
    return []


def _tests(session: Activity) -> Iterator[str]:
    if (test := session.last_test) and session.test_matters:
        if test.edits_before < session.edits:
            yield f"{wording.RERUN} `{line(test.command, 160)}`"
        elif test.outcome == "failed" and test.command in session.checks:
            yield f"{wording.FIX} `{line(test.command, 160)}` {commands.telling(test.seen, 160)}".strip()
