"""What a chain's parties said and delivered, in the order in which they did."""

from handoff.gateway.engine.call import Call
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import changes, conversations, records, storage
from handoff.gateway.handoffs.api import About
from handoff.gateway.handoffs.lifecycle import LIVE
from handoff.gateway.provenance.api import TRANSCRIPT, Transcript, Turn


@handles(TRANSCRIPT)
def transcript(call: Call, request: About) -> Transcript:
    row = records.find(call, request.handoff_id, request)
    said = storage.chain_messages(call, row, unmasked=True)
    seq_of = {(each.message_id, each.created_at): seq for seq, each in said.items()}
    turns = [
        (seq_of[each.message_id, each.created_at], Turn(message=each, place=place))
        for place, each in enumerate(changes.without_replaced(list(said.values())))
    ]
    turns += [(seq, Turn(artifact=each)) for seq, each in storage.placed_artifacts(call, row, unmasked=True)]
    was_asked = any(each.kind == "request" for each in said.values())
    return Transcript(
        code=row.code,
        is_live=records.chain_end(call, row).state in LIVE,
        is_conversation=was_asked and (records.was_sent_as_task(row) or bool(conversations.find(call, row.id))),
        turns=_without_repeats([turn for _, turn in sorted(turns, key=lambda placed: placed[0])]),
    )


def _without_repeats(turns: list[Turn]) -> list[Turn]:
    """The result is often only the holder's last words or artifacts once more."""
    said = [turn.text for turn in turns if not turn.is_result and turn.side == "holder" and turn.text]
    delivered = "\n\n".join(turn.text for turn in turns if turn.artifact and not turn.is_result and turn.text)
    return [turn for turn in turns if not (turn.is_result and turn.text and turn.text in (*said[-1:], delivered))]
