"""The operations on observations and on a session's start. Each acts only on the caller's own."""

from pydantic import Field

from handoff.gateway.base.caller import Scope
from handoff.gateway.base.models import Label, Limit, Reply, Request
from handoff.gateway.base.operation import Operation, Runs
from handoff.gateway.handoffs.api import Handoff, Header, Warnings
from handoff.gateway.handoffs.packet import Workspace
from handoff.gateway.sessions.observation import Observation

MOST_IN_A_BATCH = 1000


class ObservationBatch(Request):
    observations: list[Observation] = Field(max_length=MOST_IN_A_BATCH)
    """The steps to record."""
    workspace: Workspace | None = Field(default=None, description="Where these sessions work.")


class ObservationQuery(Request):
    session_id: Label | None = None
    """Only this session's."""
    observation_id: Label | None = Field(default=None, description="One observation, as a draft cites it.")


class ObservationListRequest(ObservationQuery):
    limit: Limit | None = None
    cursor: Label | None = None
    """The `next_cursor` of the page before."""


class ObservationRemoval(ObservationQuery):
    all: bool = Field(default=False, description="Every one of yours in the project, or with none, in all projects.")


class ObservationsAdded(Reply):
    project_id: str
    added: int = Field(description="How many were new.")
    drafts: list[Header] = Field(default_factory=list, description="The drafts that this batch made or refreshed.")


class Observations(Reply):
    project_id: str | None = Field(default=None, description="Absent when all of your projects were looked in.")
    items: list[Observation]
    next_cursor: str | None = None


class ObservationsRemoved(Reply):
    project_id: str | None = None
    removed: int


OBSERVATION_ADD = Operation(
    "observation_add",
    "Record steps of your sessions, from which a draft is rescued if one stops unsaved.",
    ObservationBatch,
    ObservationsAdded,
    Scope.HANDOFF_WRITE,
)
OBSERVATION_LIST = Operation(
    "observation_list",
    "List what was captured from your sessions, newest first.",
    ObservationListRequest,
    Observations,
    Scope.HANDOFF_READ,
    Runs.SCAN,
)
OBSERVATION_REMOVE = Operation(
    "observation_remove",
    "Erase what was captured from your sessions.",
    ObservationRemoval,
    ObservationsRemoved,
    Scope.HANDOFF_WRITE,
)


class SessionStartRequest(Request):
    session_id: Label | None = None
    """The session that starts."""
    source: Label | None = Field(default=None, description="Why it starts: startup, resume, clear or compact.")
    workspace: Workspace | None = None
    """Where it starts."""
    host: Label | None = Field(default=None, description="Brings in what is remembered about this machine.")
    checked: Label | None = Field(default=None, description="The id of the handoff that the next two are about.")
    warnings: Warnings = Field(default_factory=list)
    looks_finished: bool = Field(default=False, description="Announce it instead of showing it.")
    finished: list[Label] = Field(default_factory=list, max_length=25, description="Ids of others that look finished.")
    rescue_only: bool = Field(default=False, description="Say nothing, but rescue the sessions that hold no handoff.")


MOST_ANNOUNCED = 5


class Greeting(Reply):
    text: str = Field(description="For the agent's context: under 8,000 UTF-8 bytes.")
    shown: Handoff | None = Field(default=None, description="The handoff whose brief is in the text.")
    announced: list[Header] = Field(default_factory=list, description="Those that the text only names.")
    on_other_branches: list[str] = Field(default_factory=list, description="Ids of those, which may have been merged.")


SESSION_START = Operation(
    "session_start",
    "Say what work waits for a new session, without taking any.",
    SessionStartRequest,
    Greeting,
    Scope.HANDOFF_READ,
    Runs.READ_FIRST,
)
