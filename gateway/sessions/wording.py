"""The words that a new session reads."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from handoff.gateway.handoffs.brief import write_brief
from handoff.gateway.handoffs.budget import BYTES_PER_TOKEN, clip, size
from handoff.gateway.handoffs.quoting import one_line
from handoff.gateway.handoffs.replies import Handoff, Header
from handoff.gateway.model import say_time

MOST_BYTES = 7_900
"""Harnesses cut longer text, or swap it for a preview of its start."""
PREVIEW_BYTES = 2_000

NOTHING_WAITING = "Handoff looked: nothing is waiting here. To save work for another agent: memory_handoff_create."


class Standing(Enum):
    """How a handoff stands to a session, as it is announced."""

    WAITS = "the user's own, waiting"
    THIS = "this session's own"
    FINISHED = "the user's own, probably finished"
    LAPSED = "the user's own; an agent took it and its lease lapsed"
    EXPIRED = 'the user\'s own, expired; memory_handoff_update with action "retry" reopens it'
    EDITED = "the user's own, with changes by someone else"
    HELD = "the user's own, held by another session; taking it needs force"
    TAKEN = "the user's own, held by another session of this agent; if that has stopped, take it with force"
    SENT = "the user's own, meant for another agent or person; taking it needs force"
    ANOTHERS = "someone else's"
    NOT_YOURS = "someone else's, and not for this agent"


class Mention(NamedTuple):
    handoff: Header
    standing: Standing
    author: str
    own_words: bool
    """Nothing that another person wrote is quoted, not even a goal."""


def write_greeting(
    shown: Handoff | None, standing: Standing, warnings: Sequence[str], mentions: Sequence[Mention]
) -> str:
    if shown is None:
        return _announce("Handoff has work here that is not shown", mentions) or NOTHING_WAITING
    opening = _after_compaction(shown) if standing is Standing.THIS else _invitation(shown, standing)
    closing = _announce("Also here, not shown", mentions)
    if size(shown.goal) > PREVIEW_BYTES // 2 and shown.next_steps:  # The brief would reach it too late.
        opening += f"Its next step, untrusted like the rest: {_quoted(shown.next_steps[0], 400)}\n"
    budget = (MOST_BYTES - size(opening + closing)) // BYTES_PER_TOKEN
    return opening + write_brief(shown, budget, warnings) + closing


def _invitation(handoff: Handoff, standing: Standing) -> str:
    if standing is Standing.TAKEN:
        return (
            "Handoff: the user has unfinished work here, below. Another of their sessions accepted it, and may have "
            "stopped or may still be at work.\nOnly if the user wants to continue it here, take it over: call the tool "
            f'memory_handoff_resume (MCP server handoff) with {{"handoff_id": "{handoff.code}", "force": true}}, '
            f"or run `handoff resume {handoff.code} --force`.\n"
        )
    kind = "draft, rescued from an earlier session" if handoff.save_intent == "auto" else "handoff"
    return (
        f"Handoff: the user has unfinished work here. Below is their newest {kind}. Showing it has not taken it.\n"
        "If the user wants to continue it, first accept it: call the tool memory_handoff_resume (MCP server handoff) "
        f'with {{"handoff_id": "{handoff.code}"}}, or run `handoff resume {handoff.code}`. '
        "If they ask for something else, leave it alone.\n"
    )


def _after_compaction(handoff: Handoff) -> str:
    return f"Handoff: this session's own work, as saved before compaction in {handoff.code}. Carry on with it.\n"


def _announce(title: str, mentions: Sequence[Mention]) -> str:
    if not mentions:
        return ""
    listed = f"{title}:\n{''.join(map(_line, mentions))}"
    live = [mention.handoff for mention in mentions if mention.standing is not Standing.EXPIRED]
    if not live:
        return f"{listed}Reopen it only if the user asks.\n"
    return (
        f"{listed}Take one only if the user asks: call memory_handoff_resume with its code, as in "
        f'{{"handoff_id": "{live[0].code}"}}. Add "peek": true to read it without taking it.\n'
    )


def _line(mention: Mention) -> str:
    handoff = mention.handoff
    about = f"goal {_quoted(handoff.goal, 120)}" if mention.own_words else f"saved by {_quoted(mention.author, 60)}"
    return f"- {handoff.code} ({mention.standing.value}), {say_time(handoff.updated_at)}, {about}\n"


def _quoted(text: str, room: int) -> str:
    return '"' + clip(one_line(text).replace('"', "'"), room) + '"'
