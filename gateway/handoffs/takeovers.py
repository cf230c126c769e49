"""Taking work away from a remote agent, which cannot object, and whose name its sender would otherwise trust."""

from handoff.gateway.access import projects
from handoff.gateway.access.caller import Scope
from handoff.gateway.call import Write
from handoff.gateway.errors import Forbidden
from handoff.gateway.handoffs import contents, conversations, ids, records
from handoff.gateway.handoffs.content import Envelope, Part
from handoff.gateway.handoffs.lifecycle import HELD, State
from handoff.gateway.handoffs.replies import Actor
from handoff.gateway.handoffs.tables import ConversationRow
from handoff.gateway.store.tables import HandoffRow


def check(write: Write, row: HandoffRow) -> str | None:
    """Return the name of the remote agent whose work this is, if any. Only a sender or an admin may take it."""
    if row.state in HELD:
        name = row.holder_agent if ids.is_remote_subject(row.holder or "") else None
    else:
        delivered = row.state == State.OPEN and row.visibility == "project" and not row.assignee
        agent = conversations.remote_recipient(write, row) if delivered else None
        name = agent.name if agent else None
    sent_it = name and write.caller.subject in records.senders(write, row)
    if name and not sent_it and not projects.may(write, Scope.ADMIN, row.project_id):
        raise Forbidden(
            f"{row.code} is the work of the remote agent {name}. Only its sender ({row.author}) or a project admin "
            "may take it away. Read it with `peek`, or ask them.",
            state=row.state,
        )
    return name


def check_redirect(write: Write, row: HandoffRow) -> str | None:
    """As `check`, for readdressing or superseding. Nobody needs telling unless they wait for that agent's answer."""
    name = check(write, row)
    conversation = conversations.find(write, row.id) if name else None
    return name if row.state in HELD or (conversation and conversation.relayed) else None


def announce(write: Write, row: HandoffRow, agent_name: str) -> None:
    """Say in the task, with the move that has just been made, that its answer will not be the remote agent's."""
    taker = Actor(subject=write.caller.subject, agent=write.caller.agent)
    words = f"{taker} took this task from the remote agent {agent_name}. What follows is not from {agent_name}."
    contents.add_message(write, row, row.changed_seq, Envelope(parts=[Part(text=words)]), kind="reason", side="holder")
    if conversation := conversations.find(write, row.id):
        write.tx.update(ConversationRow, conversation, relayed=False, needs_authorization=False)
