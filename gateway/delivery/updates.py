"""Storing a group of a remote agent's events: word for word for the sender, and as masked moves for everyone."""

from handoff.gateway.base.json_input import dump_json
from handoff.gateway.base.models import SECOND
from handoff.gateway.delivery.api import RemoteUpdate
from handoff.gateway.engine.call import STREAM, Write
from handoff.gateway.handoffs import chunks, conversations, storage, transitions, usage
from handoff.gateway.handoffs.indexing import reindex
from handoff.gateway.handoffs.lifecycle import LIVE, UNDELIVERED, Action, State
from handoff.gateway.handoffs.messages import Artifact, Chunks, Envelope, Part
from handoff.gateway.handoffs.records import was_sent_as_task
from handoff.gateway.handoffs.tables import ConversationRow
from handoff.gateway.handoffs.transitions import NO_HOLDER, move, note, note_chunks
from handoff.gateway.store.tables import HandoffRow

ENDINGS = ("complete", "fail", "decline", "cancel")


def store(
    write: Write,
    row: HandoffRow,
    conversation: ConversationRow,
    update: RemoteUpdate,
    instance: str | None,
    *,
    seals: bool,
) -> None:
    """Store the update in a number of events that does not grow with the pieces in it."""
    first_seq, whole = write.tx.last_seq + 1, update.original
    hold(write, row)
    reports = [each.metadata for each in update.comments] + [each.metadata for each in update.artifacts]
    usage.note_tokens(write, row, [*reports, update.last_metadata, update.task_metadata])
    if row.state == State.WAITING and update.move == "work":  # It has what it needed, from elsewhere.
        move(write, row, Action.ANSWER)
    for comment, original in zip(update.comments, whole.comments, strict=True):
        _say(write, row, Action.COMMENT, "comment", comment, original if seals else None)

    artifacts, originals = (_with_result_marked(row, each) for each in (update, whole))
    if update.move == "complete":
        storage.add_artifacts(write, row, move(write, row, Action.COMPLETE), artifacts, originals, seals=seals)
    else:
        if artifacts:
            storage.add_artifacts(write, row, note_chunks(write, row, {}), artifacts, originals, seals=seals)
        if update.message:
            _stop_or_ask(write, row, conversation, update, whole.message if seals else None)
    if row.state not in LIVE:
        chunks.drop_tails(write, row)
    if update.comments or update.message or row.state not in LIVE:
        reindex(write, row)

    if update.entry != "[]" and row.changed_seq < first_seq:
        note(write, row, STREAM)
    if row.changed_seq >= first_seq:
        conversations.add_entry(write, row, first_seq, update.entry)
    asks = update.move == "authorize" or (conversation.needs_authorization and update.move != "ask")
    changes: dict[str, object] = {"needs_authorization": asks and row.state == State.WAITING}
    if update.message_id:
        changes["remote_context"] = conversations.seal(write, update.state.context_id or "")
        changes["instance"] = instance
    if update.task_metadata is not None:
        changes["task_metadata"] = dump_json(update.task_metadata)
    write.tx.update(ConversationRow, conversation, **changes)


def hold(write: Write, row: HandoffRow, detail: dict[str, bool] | None = None) -> None:
    if row.state == State.OPEN:
        transitions.take(write, row, detail or {}, lease_length=int(write.settings.worker_lease * SECOND))


def stop(write: Write, row: HandoffRow, action: Action, reason: str) -> None:
    """Fail or release the work in the gateway's own words."""
    detail = {UNDELIVERED: True} if row.state == State.OPEN else {}
    hold(write, row, detail)
    _say(write, row, action, "reason", Envelope(parts=[Part(text=reason)]), None, detail)
    reindex(write, row)


def _stop_or_ask(
    write: Write, row: HandoffRow, conversation: ConversationRow, update: RemoteUpdate, original: Envelope | None
) -> None:
    assert update.message
    if update.move in ("ask", "authorize"):
        action = Action.COMMENT if row.state == State.WAITING else Action.ASK
        _say(write, row, action, "question", update.message, original, authorization=update.move == "authorize")
    else:
        # To a sender who reads handoffs, "cancelled" would say that they had withdrawn it themselves.
        failed = update.move == "cancel" and not conversation.relayed
        _say(write, row, Action.FAIL if failed else Action(str(update.move)), "reason", update.message, original)


def _say(
    write: Write,
    row: HandoffRow,
    action: Action,
    kind: str,
    said: Envelope,
    original: Envelope | None,
    detail: dict[str, bool] | None = None,
    **role: bool,
) -> None:
    seq = move(write, row, action, detail, **NO_HOLDER if action is Action.RELEASE else {})
    storage.add_message(write, row, seq, said, original, kind=kind, side="holder", **role)


def _with_result_marked(row: HandoffRow, update: RemoteUpdate) -> list[Artifact]:
    if not update.result_from:
        return update.artifacts
    *own, result = update.artifacts
    shown = update.result_from == "artifacts" and was_sent_as_task(row)
    return [*own, Chunks(**vars(result), derived_from="shown artifacts" if shown else update.result_from)]
