"""Reading one whole handoff. Showing is never claiming."""

from pydantic import JsonValue

from handoff.gateway.access import projects
from handoff.gateway.access.agents import same_agent
from handoff.gateway.access.caller import Scope
from handoff.gateway.call import Call
from handoff.gateway.handoffs import (
    completeness,
    contents,
    inheritance,
    progress,
    recipients,
    records,
    references,
    rights,
)
from handoff.gateway.handoffs.content import Artifact
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, State
from handoff.gateway.handoffs.moves import renew
from handoff.gateway.handoffs.replies import Handoff, Origin, Progress
from handoff.gateway.handoffs.requests import GetRequest
from handoff.gateway.lineage import past
from handoff.gateway.store.tables import HandoffRow


def get(call: Call, request: GetRequest) -> Handoff:
    row = references.find(call, request.handoff_id, request)
    if request.wait:
        row = followed(call, row)
        if _worth_waiting(call, row, request.lease):
            call.awaited = (row.chain_id,)
    then = past.recall(call, row, request)
    if row.author == call.caller.subject:
        recipients.note_unknown(call, row)
    note_read(call, row, request.lease)
    if then:
        return whole(call, then.row, then.row.version, then.chain)
    return whole(call, row, request.version, progress.describe(call, row, unmasked=True))


def followed(call: Call, named: HandoffRow) -> HandoffRow:
    row = records.latest(call, named)
    if row.id != named.id:
        call.notices.append(f"{named.code} was passed on; this is its newest successor, {row.code}.")
    return row


def note_read(call: Call, row: HandoffRow, lease: str | None) -> None:
    """A holder who reads is still at work, so reading renews their lease."""
    holds = row.state == State.ACCEPTED and rights.is_holder(call, row, lease)
    if holds and not call.awaited and projects.may(call, Scope.HANDOFF_WRITE, row.project_id):
        renew(call.writing(), row)
    call.record_read("read", row)


def whole(call: Call, row: HandoffRow, version: int | None = None, chain: Progress | None = None) -> Handoff:
    """The packet is this handoff's own. The conversation and the outcome are those of its whole chain."""
    packet = contents.load_packet(call, row, version)
    chain = chain or progress.describe(call, row)
    as_written = vars(packet) | {"version": version} if version else {"goal": packet.goal}
    result = next((artifact for artifact in chain.artifacts if artifact.artifact_id == contents.RESULT_ID), None)
    question = chain.standing.message if chain.standing.state is State.WAITING else None
    return Handoff(
        **vars(packet) | vars(chain.handoff) | as_written,
        confidence=completeness.score(packet),
        created_by=Origin(subject=row.author, agent=row.token_agent, claimed_agent=row.claimed_agent, door=row.door),
        session_id=row.session_id,
        holder_session_id=row.holder_session if row.holder == call.caller.subject else None,
        save_intent="auto" if row.save_intent == "auto" else "explicit",
        supersedes_handoff_id=row.predecessor_id,
        superseded_by_handoff_id=row.successor_id,
        retry_of_handoff_id=row.retry_of_id,
        latest=chain.latest if chain.latest.handoff_id != row.id else None,
        inherited=inheritance.inherited(call, row, version or row.version, packet, chain.messages),
        question=question.text if question else None,
        result=_plain(result) if result else None,
        reason=chain.standing.reason,
        messages=chain.messages,
        artifacts=[artifact for artifact in chain.artifacts if artifact is not result or _plain(artifact) is None],
    )


def _plain(result: Artifact) -> JsonValue:
    """A result that is all text, or one piece of data, as that value."""
    parts = [part for part in result.parts if not part.is_thought]
    if all(part.text is not None for part in parts):
        return "".join(part.text or "" for part in parts)
    return parts[0].data if len(parts) == 1 else None


def _worth_waiting(call: Call, row: HandoffRow, lease: str | None) -> bool:
    """A holder waits for the answer, and anyone else for the end or a question. One who is both waits as the sender."""
    sent_it = row.author == call.caller.subject and same_agent(row.token_agent or row.claimed_agent, call.caller.agent)
    if row.state in HELD and rights.is_holder(call, row, lease) and (lease or not sent_it):
        return row.state == State.WAITING
    return records.chain_end(call, row).state in set(LIVE) - {State.WAITING}
