"""Where a search's words are in a handoff. Only what `get` gives the caller is quoted, and masked."""

import re
from collections.abc import Iterator

from handoff.gateway.base.json_input import strings_in
from handoff.gateway.base.terms import index_terms
from handoff.gateway.base.text import ELLIPSIS
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import storage
from handoff.gateway.handoffs.api import Match
from handoff.gateway.handoffs.messages import RESULT_ID, Part
from handoff.gateway.store.tables import HandoffRow

MOST_CHARACTERS = 1024 * 1024
"""Looked through for one page of results."""

_BEFORE, _LENGTH = 50, 160
_LONGEST_WORD = 100
_WORD = re.compile(rf"\S{{1,{_LONGEST_WORD}}}")


def best_match(call: Call, row: HandoffRow, terms: set[str], room: int) -> Match | None:
    """Quote the text that has the most of the terms, looking through `room` characters at most."""
    best, most = None, 0
    for field, whole in _texts(call, row):
        text, room = whole[:room], room - len(whole)
        if len(found := terms & index_terms(text)) > most:
            best, most = (field, text, found), len(found)
        if most == len(terms) or room <= 0:
            break
    return _quote(*best) if best else None


def _texts(call: Call, row: HandoffRow) -> Iterator[tuple[str, str]]:
    packet = storage.load_packet(call, row)
    for field, value in packet.model_dump(exclude_defaults=True).items():
        yield from ((field, text) for text in strings_in(value))
    yield from (("extra", name) for name in packet.extra)
    yield "source_agent", row.token_agent or row.claimed_agent or ""
    for message in reversed(storage.own_messages(call, row)):
        yield from ((message.kind, text) for text in _in_parts(message.parts))
    for artifact in storage.chain_artifacts(call, row):
        field = "result" if artifact.artifact_id == RESULT_ID else "artifact"
        yield from ((field, text) for text in _in_parts(artifact.joined_parts))


def _in_parts(parts: list[Part]) -> Iterator[str]:
    return strings_in([[part.text, part.data, part.filename, part.url] for part in parts])


def _quote(field: str, text: str, terms: set[str]) -> Match:
    text = " ".join(text.split())

    def hits(within: str) -> Iterator[re.Match[str]]:
        return (word for word in _WORD.finditer(within) if terms & index_terms(word[0]))

    first = next((word.start() for word in hits(text)), 0)
    start = 0 if first <= _BEFORE else text.find(" ", first - _BEFORE, first) + 1 or first
    end = start + _LENGTH
    if end < len(text) and (space := text.rfind(" ", first, end + 1)) > 0:
        end = space
    quoted = text[start:end]
    return Match(
        field=field,
        text=ELLIPSIS * (start > 0) + quoted + ELLIPSIS * (end < len(text)),
        words=list(dict.fromkeys(word[0] for word in hits(quoted))),
    )
