"""How work has moved between a project's agents lately."""

from pydantic import Field

from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.model import Model
from handoff.gateway.request import Request


class StatisticsRequest(Request):
    project_id: str
    days: int = Field(default=30, ge=1, le=366, description="Count handoffs that changed within this many days.")


class Flow(Model):
    sender: str
    recipient: str | None = Field(description="Who took it last, else whom it is for. None if it is for anyone.")
    handoffs: int


class Figures(Model):
    handoffs: int
    median_wait: float | None = Field(description="Seconds from being open to first being accepted.")
    outcomes: dict[str, int] = Field(description="Those that have ended, by state. A superseded one has no outcome.")

    @property
    def share_completed(self) -> float | None:
        ended = sum(self.outcomes.values())
        return self.outcomes["completed"] / ended if ended else None


class WaitBand(Model):
    under: int | None = Field(description="Seconds. The last band has no end.")
    handoffs: int


class Statistics(Reply):
    total: Figures
    recipients: dict[str, Figures] = Field(description="The busiest first.")
    flows: list[Flow] = Field(description="The busiest first.")
    waits: list[WaitBand]
    truncated: bool = Field(description="The period has more handoffs than the latest, which were counted.")
