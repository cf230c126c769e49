"""What a caller may see of an agent on its Agent Card. The A2A door builds and signs the card itself."""

from contextlib import suppress

from handoff.gateway.access import projects
from handoff.gateway.agents import directory, presence, remotes
from handoff.gateway.agents.models import AgentDetails, CardRequest
from handoff.gateway.agents.tables import AgentRow
from handoff.gateway.call import Call
from handoff.gateway.errors import Ambiguous, ProjectNotFound
from handoff.gateway.model import SECOND

_LOOK_AGAIN = SECOND // 10
"""Reading a card logs no event, so the feed does not tell of it."""


def show(call: Call, request: CardRequest) -> AgentDetails:
    """Describe an agent to a member of its project, or to anyone if it is public. Nobody is refused."""
    own = _in_own_project(call, request)
    row = own or presence.find(call, request.project_id, request.name)
    if not (row and row.key and (own or row.public)):
        return AgentDetails()
    if card := (remotes.full_card if own else remotes.public_card)(call, row):
        del card["supportedInterfaces"]
        return AgentDetails(name=row.name, card=card)
    if row.card_url and not (row.card or row.error):
        call.awaited, call.awaited_until = ("agent cards",), call.tx.now + _LOOK_AGAIN
    if row.card_url and not own:  # The directory's words may come from its extended card.
        return AgentDetails()
    return AgentDetails(name=row.name, **vars(directory.profile(row)))


def _in_own_project(call: Call, request: CardRequest) -> AgentRow | None:
    with suppress(ProjectNotFound, Ambiguous):
        return presence.find(call, projects.named(call, request.project_id).project_id, request.name)
    return None
