"""What a session says as it starts, and what it is told."""

from pydantic import Field

from handoff.gateway.handoffs.packet import Workspace
from handoff.gateway.handoffs.replies import Handoff, Header, Reply
from handoff.gateway.handoffs.requests import Warnings
from handoff.gateway.model import Label
from handoff.gateway.request import Request


class SessionStartRequest(Request):
    session_id: Label | None = None
    source: Label | None = Field(default=None, description="Why it starts: startup, resume, clear or compact.")
    workspace: Workspace | None = None
    checked: Label | None = Field(default=None, description="The id of the handoff that the next two are about.")
    warnings: Warnings = Field(default_factory=list)
    looks_finished: bool = Field(default=False, description="Announce it instead of showing it.")
    finished: list[Label] = Field(default_factory=list, max_length=25, description="Ids of others that look finished.")


class Greeting(Reply):
    text: str = Field(description="For the agent's context: under 8,000 UTF-8 bytes.")
    shown: Handoff | None = Field(default=None, description="The handoff whose brief is in the text.")
    announced: list[Header] = Field(default_factory=list, description="Those that the text only names.")
    on_other_branches: list[str] = Field(default_factory=list, description="Ids of those, which may have been merged.")
