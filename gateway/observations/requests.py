"""What the operations on observations take and return."""

from pydantic import Field

from handoff.gateway.handoffs.packet import Workspace
from handoff.gateway.handoffs.replies import Header, Reply
from handoff.gateway.model import Label
from handoff.gateway.observations.models import Observation
from handoff.gateway.request import Limit, Request

MOST_IN_A_BATCH = 1000


class ObservationBatch(Request):
    observations: list[Observation] = Field(max_length=MOST_IN_A_BATCH)
    workspace: Workspace | None = Field(default=None, description="Where these sessions work.")


class ObservationQuery(Request):
    session_id: Label | None = None
    observation_id: Label | None = Field(default=None, description="One observation, as a draft cites it.")


class ObservationListRequest(ObservationQuery):
    limit: Limit | None = None
    cursor: Label | None = None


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
