"""What the earlier packets of a piece of work said that still holds.

It is worked out at each read, so it follows rights and deletions.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import Any, NamedTuple

from sqlalchemy import bindparam, select

from handoff.gateway.base.terms import index_terms
from handoff.gateway.base.text import shorten
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import disclosure
from handoff.gateway.handoffs.api import Actor, Inherited, InheritedItem
from handoff.gateway.handoffs.messages import Message
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.records import handoffs, readable, viewer
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, HandoffRow, VersionRow, table_of

# The characters that a reply gives to each kind.
_ROOM = {"constraints": 64_000, "decisions": 16_000, "rejected": 16_000, "open_questions": 16_000}
_CREDIT_ROOM = 60
# Facts and blockers are not inherited, but a retraction that means one must not strike a rule that is like it.
_KINDS = (*_ROOM, "facts", "blockers")
_OPPOSITE = {"decisions": "rejected", "rejected": "decisions"}
_MOST_NOTICES = 10
MOST_CHARACTERS = 4 * 1024 * 1024
MOST_PACKETS = 2000
_FIRST_PACKETS = 5
_MOST_WRITERS = 8


class _Earlier(NamedTuple):
    id: str
    chain_id: str
    code: str
    version: int
    author: str
    save_intent: str
    token_agent: str | None
    claimed_agent: str | None


_versions, _events = table_of(VersionRow), table_of(EventRow)
_originals = handoffs.alias("originals")

_EARLIER = Query(
    lambda: (
        select(*handoffs.c[_Earlier._fields])
        .where(handoffs.c.chain_id == bindparam("chain_id"), handoffs.c.seq < bindparam("before"), readable())
        .order_by(handoffs.c.seq.desc())
    )
)
# The link alone is followed through handoffs that the caller cannot read.
_RETRIED = Query(
    lambda: (
        select(_originals.c.chain_id, _originals.c.seq)
        .join_from(handoffs, _originals, _originals.c.id == handoffs.c.retry_of_id)
        .where(handoffs.c.id == bindparam("chain_id"))
    )
)
_PACKET = Query(
    lambda: select(_versions.c.packet).where(
        _versions.c.handoff_id == bindparam("id"), _versions.c.version == bindparam("version")
    )
)
_WRITERS = Query(
    lambda: (
        select(_versions.c.version, _events.c.subject, _events.c.agent)
        .join_from(_versions, _events, _events.c.seq == _versions.c.seq)
        .where(_versions.c.handoff_id == bindparam("id"))
        .order_by(_versions.c.version)
    )
)
# Two words of three are not enough: "touch the user tables" is not "touch the billing tables".
_ENOUGH = 0.7
_MOST_CANDIDATES = 100
_MOST_CHARACTERS = 2000
_WORD = re.compile(r"[^\s.,;:!?\"'`“”‘’()。]+")


class Writing(NamedTuple):
    """A packet as one writer left it. It stays plain JSON, since a long chain has many."""

    subject: str
    agent: str | None
    packet: dict[str, Any]


class _Item(NamedTuple):
    text: str
    rationale: str | None
    code: str
    writer: Writing

    def __str__(self) -> str:
        return f'"{shorten(self.text, 200)}" of {self.code}'


class Ancestor(NamedTuple):
    code: str
    writings: list[Writing]
    """The sender's, then that of each holder who edited it. The last is the packet as it stands."""


class _Ledger:
    """The items that hold, by kind and wording, as packets are read from the oldest on."""

    def __init__(self, ancestors: Iterable[Ancestor]) -> None:
        self.holding: dict[str, dict[str, _Item]] = {kind: {} for kind in _KINDS}
        # Retracted items stay in here, so that a retraction which is copied forward finds no second victim.
        self.said = Wordings()
        self._asked = Wordings()
        for ancestor in ancestors:
            self._add(ancestor)

    def strike(self, packet: dict[str, Any]) -> None:
        """Takes out what the packet retracts, reverses or settles."""
        for text in packet.get("retracts", ()):
            if len(meant := self.said.meant_by(text)) == 1:
                for items in self.holding.values():
                    items.pop(meant[0], None)
        for kind, opposite in _OPPOSITE.items():
            for key, _, _ in _items(packet, kind):
                self.holding[opposite].pop(key, None)
        verified = [fact for fact in packet.get("facts", ()) if fact.get("trust") == "verified"]
        for answer in [*packet.get("decisions", ()), *verified]:
            self.settle(answer["text"])

    def settle(self, text: str) -> None:
        if questions := self.holding["open_questions"]:
            for key in [wording(text), *self._asked.restated_in(text)]:
                questions.pop(key, None)

    def _add(self, ancestor: Ancestor) -> None:
        """An edit replaces whole lists, so what an editor leaves out of another's rules and choices still holds."""
        for writing in ancestor.writings:
            self.strike(writing.packet)
            for kind, items in self.holding.items():
                listed = {key: (text, rationale) for key, text, rationale in _items(writing.packet, kind)}
                for key, item in list(items.items()) if writing is not ancestor.writings[0] else ():
                    if item.code == ancestor.code and key not in listed and _may_drop(writing, item, kind):
                        del items[key]
                for key, (text, rationale) in listed.items():
                    if key not in items:
                        items[key] = _Item(text, rationale, ancestor.code, writing)
                    elif rationale and (items[key].code == ancestor.code or not items[key].rationale):
                        own = items[key].code == ancestor.code
                        items[key] = _Item(text, rationale, ancestor.code, items[key].writer if own else writing)
                    self.said.add(key, text)
                    if kind == "open_questions":
                        self._asked.add(key, text)


def _may_drop(editor: Writing, item: _Item, kind: str) -> bool:
    """Its own writer may, and so may the person whose agent wrote it."""
    is_own = editor.subject == item.writer.subject and editor.agent in (None, item.writer.agent)
    return is_own or kind not in ("constraints", *_OPPOSITE)


def inherited(
    call: Call, row: HandoffRow, version: int, packet: Packet, messages: Sequence[Message]
) -> Inherited | None:
    """What `packet`, a version of `row`, does not itself repeat, retract or settle. `messages` are its chain's."""
    ancestors, unread = earlier(call, row) if row.predecessor_id or row.retry_of_id else ([], 0)
    if version > 1 and len(writings := up_to(call, row, version)) > 1:
        ancestors.append(Ancestor(row.code, writings))
    if not ancestors:
        return None
    ledger, own = _Ledger(ancestors), packet.model_dump(include={*_KINDS, "retracts"})
    ledger.strike(own)
    for question in _answered(messages):
        ledger.settle(question)
    found = Inherited(unread_handoffs=unread)
    for kind, room in _ROOM.items():
        items = ledger.holding[kind]
        for key, _, rationale in _items(own, kind):
            if key in items and (rationale or not items[key].rationale):  # A bare repeat must not lose the reason.
                del items[key]
        setattr(found, kind, shown := _within(room, list(items.values())))
        if len(shown) < len(items):
            found.left_out[kind] = len(items) - len(shown)
    return found if found != Inherited() else None


def note_retractions(call: Call, row: HandoffRow, packet: Packet, before: Packet | None = None) -> None:
    """Tells the writer what their new retractions and decisions did to earlier items, where that is not plain."""
    known = {*before.retracts, *(decision.text for decision in before.decisions)} if before else set()
    new = [text for text in packet.retracts if text not in known]
    has_earlier = row.predecessor_id or row.retry_of_id
    decided = [each.text for each in packet.decisions if has_earlier and row.approved and each.text not in known]
    if not new and not decided:
        return
    ledger = _Ledger([*earlier(call, row)[0], Ancestor(row.code, up_to(call, row, row.version - 1))])
    notices = [notice for text in new if (notice := _effect(ledger, text))]
    call.add_notice(*notices[:_MOST_NOTICES])
    if more := notices[_MOST_NOTICES:]:
        call.add_notice(f"retracts: {len(more)} more matched loosely or not at all. See `inherited` in `get`.")
    call.add_notice(*islice(_revisions(ledger, row, packet, decided), _MOST_NOTICES))


def _revisions(ledger: _Ledger, row: HandoffRow, packet: Packet, decided: list[str]) -> Iterator[str]:
    """Like words may be a change of mind or a second decision, and only the writer knows which."""
    holding, repeated = ledger.holding["decisions"], {wording(each.text) for each in packet.decisions}
    ledger.strike(packet.model_dump(include={"retracts", "rejected"}))
    earlier = {key: item for key, item in holding.items() if key not in repeated and item.code != row.code}
    for text in decided:
        if not earlier or wording(text) in holding:
            continue
        for item in filter(None, (earlier.pop(key, None) for key in ledger.said.like(text))):
            yield f'decisions: {item} still holds. If "{shorten(text, 80)}" replaces it, put it in `retracts`.'


def _effect(ledger: _Ledger, text: str) -> str | None:
    meant, opening = ledger.said.meant_by(text), f'retracts: "{shorten(text, 80)}"'
    if not meant:
        return f"{opening} matched nothing in an earlier packet. Quote the item as `get` shows it under `inherited`."
    if len(meant) > 1:
        return f"{opening} fits several earlier items, so all of them still hold. Quote one in full."
    item = next((items[meant[0]] for items in ledger.holding.values() if meant[0] in items), None)
    if item and meant[0] != wording(text):
        return f"{opening} was taken to mean {item}. If not, edit `retracts`."
    return None


def _items(packet: dict[str, Any], kind: str) -> Iterator[tuple[str, str, str | None]]:
    for item in packet.get(kind, ()):
        text, rationale = (item, None) if isinstance(item, str) else (item["text"], item.get("rationale"))
        if key := wording(text):
            yield key, text, rationale


def _answered(messages: Sequence[Message]) -> Iterator[str]:
    question = None
    for message in messages:
        if message.kind == "question":
            question = message.text
        elif message.kind == "answer" and question:
            yield question


def _within(room: int, items: list[_Item]) -> list[InheritedItem]:
    """The oldest packet's items, which frame the work, then the newest packet's and so on back."""
    by_packet: dict[str, list[_Item]] = {}
    for item in items:
        by_packet.setdefault(item.code, []).append(item)
    groups, shown = list(by_packet.values()), []
    for group in groups[:1] + groups[:0:-1]:
        for text, rationale, code, writer in group:
            if (need := len(text) + len(rationale or "") + _CREDIT_ROOM) <= room:
                room -= need
                author = Actor(subject=writer.subject, agent=writer.agent)
                shown.append(InheritedItem(text=text, rationale=rationale, author=author, code=code))
    return shown


def earlier(call: Call, row: HandoffRow) -> tuple[list[Ancestor], int]:
    """Return the handoffs that this one inherits from, oldest first, and how many went unread. Past the bound, those
    are the ones between the first and the newest."""
    found = list(_newest_first(call, row))
    places = range(len(found))
    read: dict[int, Ancestor] = {}
    room = MOST_CHARACTERS
    for place in [*reversed(places[-_FIRST_PACKETS:]), *places[:-_FIRST_PACKETS]][:MOST_PACKETS]:
        if room <= 0:
            break
        each = _Earlier(*found[place])
        turns = _writers(call, each, each.version) if each.version > 1 else []
        as_sent = (each.version, each.author, each.token_agent or each.claimed_agent)
        writings, size = _writings(call, each.id, each.author, turns or [as_sent])
        read[place], room = Ancestor(each.code, writings), room - size
    return [read[place] for place in sorted(read, reverse=True)], len(found) - len(read)


def up_to(call: Call, row: HandoffRow, version: int) -> list[Writing]:
    """The row's own packet as each writer left it, ending with this version."""
    return _writings(call, row.id, row.author, _writers(call, row, version))[0]


def _writings(call: Call, handoff_id: str, author: str, turns: list[tuple[Any, ...]]) -> tuple[list[Writing], int]:
    writings, size = [], 0
    for number, subject, agent in turns:
        text = call.tx.value(_PACKET, id=handoff_id, version=number)
        size, packet = size + len(text), json.loads(text)
        if packet.get("visibility") != "private" or author == call.caller.subject:
            writings.append(Writing(subject or author, agent, packet))
    return writings, size


def _newest_first(call: Call, row: HandoffRow) -> Iterator[tuple[Any, ...]]:
    chain_id, before = row.chain_id, row.seq
    while True:
        yield from call.tx.tuples(_EARLIER, chain_id=chain_id, before=before, **viewer(call))
        if not (retried := list(call.tx.tuples(_RETRIED, chain_id=chain_id))):
            return
        chain_id, before = retried[0][0], retried[0][1] + 1


def _writers(call: Call, row: disclosure.Saved, until: int) -> list[tuple[Any, ...]]:
    """The last version of each turn at editing."""
    first = disclosure.for_caller(call, row).version
    versions = [found for found in call.tx.tuples(_WRITERS, id=row.id) if first <= found[0] <= until]
    turns = [this for this, then in zip(versions, [*versions[1:], ()], strict=False) if this[1:] != then[1:]]
    return turns[:1] + turns[1:][-_MOST_WRITERS:]


def wording(text: str) -> str:
    """The same for texts that differ only in case, spacing and punctuation."""
    return " ".join(_WORD.findall(text.casefold()))


@cache
def _filler() -> set[str]:
    """Words that say that something is a rule, or is one no longer, and not which."""
    return index_terms(
        """never always must may don't doesn't isn't use now longer anymore hold apply true rule constraint decision
        decided question earlier previous old retract lifted dropped obsolete fine ok okay allowed settled answered"""
    )


def _terms(text: str) -> set[str]:
    return index_terms(text[:_MOST_CHARACTERS]) - _filler()


class Wordings:
    """A growing set of texts to match against. They are split into terms only once a match is asked for."""

    def __init__(self) -> None:
        self._unsplit: dict[str, str] = {}
        self._terms: dict[str, set[str]] = {}
        self._having: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, key: str, text: str) -> None:
        if key not in self._terms:
            self._unsplit[key] = text

    def meant_by(self, text: str) -> list[str]:
        """The wordings that fit best: more than one if the text does not tell them apart."""
        if (key := wording(text)) in self._terms or key in self._unsplit:
            return [key]
        said, scores = _terms(text), {}
        for key, terms in self._candidates(said).items():
            shared = len(said & terms)
            cover = shared / min(len(said), len(terms))
            if cover >= _ENOUGH and (shared > 1 or len(said) == 1) and not _other_numbers(said, terms):
                # Of two that hold all of a quoted part, the shorter is no likelier to be meant.
                scores[key] = (said == terms, cover, shared)
        best = max(scores.values(), default=None)
        return [key for key, score in scores.items() if score == best]

    def restated_in(self, text: str) -> list[str]:
        """The wordings that the text says nearly all of."""
        said = _terms(text) if self._terms or self._unsplit else set()
        return [
            key
            for key, terms in self._candidates(said).items()
            if len(said & terms) >= max(2, _ENOUGH * len(terms)) and not _other_numbers(said, terms)
        ]

    def like(self, text: str) -> list[str]:
        """The wordings that share at least half of their terms with the text, and half of its."""
        said = _terms(text)
        return [
            key
            for key, terms in self._candidates(said).items()
            if 2 * len(said & terms) >= len(max(said, terms, key=len))
        ]

    def _candidates(self, said: set[str]) -> dict[str, set[str]]:
        for key, text in self._unsplit.items():
            self._terms[key] = _terms(text)
            for term in self._terms[key]:
                self._having[term].append(key)
        self._unsplit.clear()
        rarest_first = sorted((self._having.get(term, []) for term in sorted(said)), key=len)
        return {key: self._terms[key] for key in islice(chain.from_iterable(rarest_first), _MOST_CANDIDATES)}


def _other_numbers(one: set[str], other: set[str]) -> bool:
    return all(any(term[0].isdigit() for term in own) for own in (one - other, other - one))
