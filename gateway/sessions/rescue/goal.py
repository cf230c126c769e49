"""The task under way, in words that stand alone: the last request, with what it points back to."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from handoff.gateway.base.text import size
from handoff.gateway.sessions.rescue import commands, plans, prompts, replies
from handoff.gateway.sessions.rescue.activity import Activity
from handoff.gateway.sessions.rescue.conversation import Conversation, Turn
from handoff.gateway.sessions.rescue.wording import both_ends, line, sentences

_ROOM, _BRIEF_REQUEST, _TERSE = 880, 120, 40


def goal_of(session: Activity) -> str:
    if lines := list(_quoted(session.conversation)):
        first, *context = lines
        kept = [both_ends(first, _ROOM // 2 if context else _ROOM * 3 // 4)]
        for place, text in enumerate(context):
            kept.append(line(text, min((_ROOM - len("".join(kept))) // (len(context) - place), 320)))
        return "\n".join(kept)
    if steps := session.plan.open:
        return line(steps[0], 600)
    return line(f"Continue the changes to {', '.join(reversed(session.files)) or 'this project'}", 200)


def _quoted(talk: Conversation) -> Iterator[str]:
    planned = plans.title(talk.plan.text) if talk.plan else ""
    requests = [turn for turn in talk.requests if turn.asked and not prompts.only_approves(turn.asked)]
    if planned and talk.plan_is_the_request:
        yield f"Carry out the plan: {planned}"
        yield from (f"It answers the request: {turn.asked}" for turn in requests[-1:])
    elif requests:
        *earlier, last = requests
        yield last.asked
        yield from _referred_to(talk, last, earlier, planned)
    elif talk.summary:
        yield f"From the harness's summary: {re.sub(r'^Primary Request and Intent: ', '', talk.summary.text)}"
    else:
        yield from filter(prompts.is_chore, [talk.turn.asked])
        return
    yield from (f"The user then said: {asked}" for asked in filter(prompts.is_chore, [talk.turn.asked]))


def _referred_to(talk: Conversation, last: Turn, earlier: list[Turn], planned: str) -> Iterator[str]:
    before = talk.before(last)
    # A few words are about the work at hand, if that was left open or the agent had just asked something.
    left_open = (before.edited and last is not talk.opening) or (before.reply and replies.question(before.reply.text))
    is_brief = size(last.asked) < _BRIEF_REQUEST
    is_whole = prompts.stands_alone(last.asked) and not last.interrupts and not (is_brief and left_open)
    if not is_whole:
        for action in list(before.actions)[-1:]:
            if action.command and action.failed:
                yield f"Just before, `{line(action.command, 80)}` failed: {commands.telling(action, 200)}"
        if before.reply and (meant := _passage(before.reply.text, last.asked)):
            yield f"In reply to the agent's: {meant}"
    if is_brief or not is_whole:
        if size(began := " ".join(text for reply in last.first_replies for text in sentences(reply.text))) > _TERSE:
            yield f"The agent then said: {began}"
        if not is_whole and before.asked and (edited := _names(last.edited or before.edited)):
            yield f"Files changed {'for it' if last.edited else 'just before'}: {edited}"
    if planned:
        yield f"It follows the plan: {planned}"
    elif not is_whole:
        whole = [turn.asked for turn in earlier if prompts.stands_alone(turn.asked)]
        nearest = dict.fromkeys([*(turn.asked for turn in earlier[-1:]), *whole[-1:]])
        yield from (f"Asked before{' that' * place}: {asked}" for place, asked in enumerate(nearest))
        if talk.opening and talk.opening is not last and talk.opening.asked not in ("", *nearest):
            yield f"The work began with: {talk.opening.asked}"


def _names(paths: Iterable[str]) -> str:
    return ", ".join(list(dict.fromkeys(PurePosixPath(path).name for path in paths))[:4])


def _passage(reply: str, request: str) -> str:
    """The numbered item that the request picks, or else the reply from its start."""
    said, numbers = sentences(reply), re.findall(r"\b\d{1,2}\b", request[:80])
    picked = [text for text in said if (item := re.match(r"[|\s]*(\d+)[.):| ]", text)) and item[1] in numbers]
    return " ".join(picked or said)
