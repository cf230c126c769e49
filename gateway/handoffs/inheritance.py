"""What earlier packets said that still holds. It is worked out at each read, so it follows rights and deletions."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from handoff.gateway.call import Call
from handoff.gateway.handoffs import ancestry
from handoff.gateway.handoffs.ancestry import Ancestor, Writing
from handoff.gateway.handoffs.content import Message
from handoff.gateway.handoffs.contents import shorten
from handoff.gateway.handoffs.matching import Wordings, wording
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.replies import Actor, Inherited, InheritedItem
from handoff.gateway.store.tables import HandoffRow

# The characters that a reply gives to each kind.
_ROOM = {"constraints": 64_000, "decisions": 16_000, "rejected": 16_000, "open_questions": 16_000}
_CREDIT_ROOM = 60
# Facts and blockers are not inherited, but a retraction that means one must not strike a rule that is like it.
_KINDS = (*_ROOM, "facts", "blockers")
_OPPOSITE = {"decisions": "rejected", "rejected": "decisions"}
_MOST_NOTICES = 10


class _Item(NamedTuple):
    text: str
    rationale: str | None
    code: str
    writer: Writing

    def __str__(self) -> str:
        return f'"{shorten(self.text, 200)}" of {self.code}'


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
    ancestors, unread = ancestry.earlier(call, row) if row.predecessor_id or row.retry_of_id else ([], 0)
    if version > 1 and len(writings := ancestry.up_to(call, row, version)) > 1:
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
    ledger = _Ledger([*ancestry.earlier(call, row)[0], Ancestor(row.code, ancestry.up_to(call, row, row.version - 1))])
    notices = [notice for text in new if (notice := _effect(ledger, text))]
    call.notices += notices[:_MOST_NOTICES]
    if more := notices[_MOST_NOTICES:]:
        call.notices.append(f"retracts: {len(more)} more matched loosely or not at all. See `inherited` in `get`.")
    call.notices += islice(_revisions(ledger, row, packet, decided), _MOST_NOTICES)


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
