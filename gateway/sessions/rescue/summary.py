"""Where the session stood, and the last things that were said in it."""

from collections.abc import Iterator

from handoff.gateway.base.text import size
from handoff.gateway.sessions.rescue import prompts, wording
from handoff.gateway.sessions.rescue.activity import Activity
from handoff.gateway.sessions.rescue.conversation import Conversation
from handoff.gateway.sessions.rescue.wording import both_ends, line, sentences

_ROOM, _ROOM_BESIDE_A_PLAN = 3000, 1500


def summary_of(session: Activity, goal: str) -> str | None:
    talk, lines = session.conversation, []
    if session.stopped_by:
        lines.append(f"{wording.CUT_OFF} {line(session.stopped_by.text, 160) or 'no reason was given'}")
    if session.turn_ended and (talk.opening or session.looks_finished):
        lines.append(wording.FINISHED if session.looks_finished else wording.TURN_ENDED)
    room = _ROOM_BESIDE_A_PLAN if talk.plan else _ROOM
    compacted = [f"{wording.COMPACTED} {line(talk.summary.text, room // 3)}"] if talk.summary else []
    quotes, room = [], room - sum(map(size, compacted))
    for text in _newest_first(talk):
        if room > 150:
            quotes.append(text := both_ends(text, room))
            room -= size(text)
    if compacted or any(text.removeprefix(f"{wording.USER} ") not in goal for text in quotes):
        lines += [wording.EXCHANGE, *quotes, *compacted]
    return "\n".join(lines) or None


def _newest_first(talk: Conversation) -> Iterator[str]:
    for age, turn in enumerate(reversed(talk.turns)):
        said = [*filter(None, [turn.reply]), *list(reversed(turn.findings))[: 6 if age == 0 else 2]]
        for place, reply in enumerate(said if age < 4 else ()):
            room = 900 if place == 0 and age < 2 else 450
            yield f"{wording.AGENT} {both_ends(' '.join(sentences(reply.text)), room)}"
        if turn.request and not prompts.only_approves(turn.asked):
            yield f"{wording.USER} {both_ends(turn.asked, 600 if age < 2 else 240)}"
