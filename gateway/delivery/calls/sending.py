"""Where a call's message goes: to a task that has it already, to a question that waits, or into a new task."""

from dataclasses import dataclass, field

from sqlalchemy import bindparam

from handoff.gateway.actions import create, splitting, update
from handoff.gateway.auth import projects
from handoff.gateway.auth.agents import presence
from handoff.gateway.base.agent_names import addresses, agent_key, keys_matching
from handoff.gateway.base.caller import Caller, Scope
from handoff.gateway.base.errors import Ambiguous, Forbidden, InvalidInput, KeyReused, NotFound, StateChanged
from handoff.gateway.base.json_input import dump_json
from handoff.gateway.base.settings import Settings
from handoff.gateway.base.text import shorten
from handoff.gateway.delivery.api import AS_WRITTEN
from handoff.gateway.delivery.calls import questions
from handoff.gateway.delivery.calls.api import CallRequest
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.handoffs import idempotency, policy, progress, recipients, records, storage
from handoff.gateway.handoffs.api import CreateRequest, SayRequest
from handoff.gateway.handoffs.lifecycle import LIVE, State
from handoff.gateway.handoffs.messages import Envelope
from handoff.gateway.handoffs.records import fetch, handoffs, select_readable
from handoff.gateway.store.keys import Key
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow

_PASSED_TO_CREATE = {"expires_at", "idempotency_key", "parent_handoff_id", "lease", "priority"}
_SHORTENED = "\n\n[Shortened. The handoff's message has the whole text.]"
_MOST_IN_VIEW = 20
_REPEATED = "The agent has this message already, so it was not sent again."
_UNSEEN = "Your message was not sent: this question waits. Answer it with this reply's conversation."
_TOO_LATE = "Your message was not sent: that question no longer waits."

_row = handoffs.c
_is_own = _row.author == bindparam("subject")
_IN_CONVERSATION = Query(
    lambda: (
        select_readable(_row.thread_id == bindparam("thread_id"), _is_own, _row.approved, _row.target_key.is_not(None))
        .order_by(_row.seq.desc())
        .limit(_MOST_IN_VIEW)
    )
)
_WITH_SAME_MESSAGE = Query(
    lambda: (
        select_readable(_row.create_key == bindparam("key"), _row.project_id == bindparam("project_id"))
        .order_by(_row.seq.desc())
        .limit(1)
    )
)
_WAITING = Query(
    lambda: (
        select_readable(_row.target_key == bindparam("key"), _row.state == State.WAITING, _is_own)
        .where(_row.project_id == bindparam("project_id"))
        .order_by(_row.seq.desc())
        .limit(1)
    )
)


@dataclass
class Sending:
    """What is worked out before the lock is taken, and what a call's later runs must know of its first."""

    creation: CreateRequest | None = None
    prepared: idempotency.Prepared | None = None
    content_key: str = ""
    """Stands for the caller and all that they send."""
    key_mark: str = ""
    content_mark: str = ""
    """A stored message's id begins with these two, by which a repeat is known though the message is masked."""
    handoff_id: str | None = None
    notices: list[str] = field(default_factory=list)

    def message_id(self, write: Write) -> str:
        return f"{self.key_mark}{self.content_mark}-{write.tx.last_seq}"


def prepare(caller: Caller, settings: Settings, key: Key, request: CallRequest) -> Sending:
    if not request.parts:
        return Sending()
    creation = _creation(request, settings)
    creation.keep_original(creation.model_copy(update={"message": _envelope(request.original)}))
    content = [part.model_dump() for part in request.original.parts]
    marks = [key.digest("calls", dump_json([caller.subject, each]))[:16] for each in (request.idempotency_key, content)]
    terms = creation.model_dump_json(include={"thread_id", "parent_handoff_id"})
    content_key = key.digest("calls", dump_json([*marks, agent_key(request.agent), terms]))[:32]
    return Sending(creation, create.prepare(caller, settings, key, creation), content_key, marks[0], marks[1])


def earlier_calls(call: Call, request: CallRequest) -> list[HandoffRow]:
    """Return the caller's tasks that the request points to, newest first."""
    seen = questions.named_by(request.conversation)
    if handoff_id := seen.handoff_id if seen else request.handoff_id:
        row = records.find(call, handoff_id, request)
        if seen and request.handoff_id and records.find(call, request.handoff_id, request).chain_id != row.chain_id:
            raise InvalidInput("handoff_id: that conversation is another call's. Leave one out.", field="handoff_id")
        if call.caller.subject not in records.senders(call, row) or not row.target_key or not row.approved:
            raise Forbidden(f"{row.code} is no call of yours to an agent. Read it with `get`.")
        if request.agent and row.target_key not in addresses(request.agent):
            raise InvalidInput(f"agent: {row.code} went to {row.target_agent}. Leave one of them out.", field="agent")
        return [row]
    rows = fetch(call, _IN_CONVERSATION, thread_id=request.conversation) if request.conversation else []
    project_id = projects.named(call, request.project_id).project_id if request.project_id else None
    rows = [row for row in rows if project_id in (None, row.project_id)]
    agent = request.agent or (rows[0].target_agent if rows else None)
    return [row for row in rows if row.target_key in addresses(agent)]


def send(write: Write, request: CallRequest, sending: Sending) -> HandoffRow:
    earlier = earlier_calls(write, request)
    live = [row for row in earlier if records.chain_end(write, row).state in LIVE]
    waiting = [row for row in live if records.chain_end(write, row).state == State.WAITING]
    seen = questions.named_by(request.conversation)
    for row in [*live, *earlier[:1]] if request.idempotency_key else [] if seen else live:
        if _has_it_already(write, row, request, sending):
            return _unsent(write, row, _REPEATED)
    if seen:
        [row] = earlier
        answers = questions.answers_among(storage.chain_messages(write, row).values())
        given = answers[seen.number - 1] if seen.number <= len(answers) else None
        if given and given.message_id.startswith(sending.key_mark + sending.content_mark):
            return _unsent(write, row, _REPEATED)
        if waiting and seen.number == len(answers):
            _answer(write, row, request, sending)
            return records.find(write, row.id, request)
        if request.as_seen and not waiting:
            raise StateChanged(_TOO_LATE)
        if not (given or waiting):
            return _unsent(write, row, _TOO_LATE)
    if waiting and request.as_seen:
        raise StateChanged("Your message was not sent: a question waits that you had not seen.")
    if waiting:
        return _unsent(write, waiting[0], _UNSEEN)
    return _start(write, request, sending, earlier[0] if earlier else None)


def _has_it_already(call: Call, row: HandoffRow, request: CallRequest, sending: Sending) -> bool:
    said = [each for each in storage.chain_messages(call, row).values() if each.kind in ("request", "answer")]
    same = sending.key_mark + sending.content_mark
    if request.idempotency_key:
        first = next((each for each in said if each.message_id.startswith(sending.key_mark)), None)
        if first and not first.message_id.startswith(same):
            raise KeyReused(
                f"That idempotency_key already sent another message in {row.code}. Use a new key.", handoff_id=row.id
            )
        return first is not None
    return bool(said) and said[-1].message_id.startswith(same)


def _unsent(write: Write, row: HandoffRow, why: str) -> HandoffRow:
    projects.require(write, Scope.HANDOFF_WRITE, row.project_id)
    write.add_notice(why)
    return row


def _answer(write: Write, row: HandoffRow, request: CallRequest, sending: Sending) -> None:
    question = progress.describe(write, row, with_artifacts=False, unmasked=True).standing.message
    masked, original = (
        SayRequest(
            handoff_id=row.id,
            message=Envelope(message_id=sending.message_id(write), parts=questions.fitted(each.parts, question)),
        )
        for each in (request, request.original)
    )
    masked.keep_original(original)
    update.answer(write, masked)


def _start(write: Write, request: CallRequest, sending: Sending, before: HandoffRow | None) -> HandoffRow:
    assert sending.creation and sending.prepared
    if parent := splitting.parent_named(write, sending.creation):
        request = request.model_copy(update={"project_id": request.project_id or parent.project_id})
    elif request.parent_handoff_id:
        raise NotFound(
            "parent_handoff_id: no handoff that you can read has that id or code.", field="parent_handoff_id"
        )
    name, project_id = (before.target_agent, before.project_id) if before else _recipient(write, request)
    for twin in fetch(write, _WITH_SAME_MESSAGE, key=sending.content_key, project_id=project_id):
        if twin.target_key == agent_key(name) and records.chain_end(write, twin).state in LIVE:
            return _unsent(write, twin, _REPEATED)
    if not request.conversation and not before:
        for asking in fetch(write, _WAITING, key=agent_key(name), project_id=project_id):
            write.add_notice(f"This is a new task. Its earlier question still waits, with handoff_id {asking.code}.")

    place = {"project_id": project_id, "thread_id": before.thread_id if before else request.conversation or None}
    creation = sending.creation.model_copy(update=place | {"target_agent": name})
    for message in (creation.message, creation.original.message):
        assert message
        message.message_id = sending.message_id(write)
    packet = sending.prepared.packet.model_copy(update={"target_agent": name})
    # The caller may have spelt the name in another way, or left it to the conversation.
    encoded = sending.prepared.encoded if packet == sending.prepared.packet else storage.encode_packet(write, packet)
    write.prepared = sending.prepared._replace(packet=packet, encoded=encoded)
    create.delegate(write, creation)
    row = write.handoff
    assert row
    if not row.create_key:
        write.tx.update(HandoffRow, row, create_key=sending.content_key)
    return row


def _recipient(write: Write, request: CallRequest) -> tuple[str, str]:
    """Return the agent's name and its project. One that the caller may not call is left for its policy to refuse."""
    if not request.agent:
        raise InvalidInput("agent: name the agent to call.", field="agent")
    here = projects.current(write, request)
    if here and (agent := presence.find(write, here.project_id, request.agent)):
        return agent.name, agent.project_id
    places = [here] if here and request.project_id else projects.memberships(write)
    found = [agent for place in places if (agent := presence.find(write, place.project_id, request.agent))]
    found = [agent for agent in found if policy.is_shown(write, agent)] or found[:1]
    if len(found) > 1:
        ids = [agent.project_id for agent in found]
        raise Ambiguous(f"Several projects have that agent. Name one as project_id: {', '.join(ids)}.", projects=ids)
    if found:
        return found[0].name, found[0].project_id
    if len(keys_matching(request.agent)) > 1:  # A well-known coding agent finds its work when it next starts.
        return request.agent, projects.destination(write, request, must_choose=True).project_id
    known = sorted({key for place in places for key in recipients.shown_agents(write, place.project_id) if key})
    near = recipients.suggestion(agent_key(request.agent) or "", known)
    listed = f" These are: {', '.join(known[:10])}{', ...' if known[10:] else ''}." if known else " None is listed yet."
    raise NotFound(f"agent: no agent of that name is listed.{near or listed}", field="agent")


def _creation(request: CallRequest, settings: Settings) -> CreateRequest:
    """The packet only describes the message, for lists, search and a brief."""
    text = (request.message or "").strip()
    goal = shorten(text.partition("\n")[0].strip(), storage.HEADER_GOAL_LENGTH)
    return CreateRequest(
        goal=goal if any(char.isprintable() and not char.isspace() for char in goal) else "Handle what is attached",
        summary=shorten(text, max(settings.max_packet_bytes // 8, len(_SHORTENED)), _SHORTENED) or None,
        target_agent=request.agent,
        thread_id=request.conversation or None,
        message=_envelope(request),
        **request.model_dump(mode="json", include=_PASSED_TO_CREATE, exclude_none=True),
    )


def _envelope(request: CallRequest) -> Envelope:
    return Envelope(parts=request.parts, metadata={AS_WRITTEN: True})
