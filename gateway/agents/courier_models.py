"""What passes between the core and the courier, which carries handoffs to remote agents. No door offers these."""

from typing import ClassVar, Literal

from pydantic import Field

from handoff.gateway.handoffs.content import Artifact, Envelope
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.model import Model
from handoff.gateway.request import Patient, Request


class Remote(Model):
    subject: str
    name: str
    card_url: str
    headers: dict[str, str] = Field(repr=False)


class Place(Model):
    """How far a delivery has come. Any process can carry on from it."""

    message_id: str
    forwarded: int = Field(description="Answers up to this event have been sent.")
    task_id: str | None = None
    context_id: str | None = None
    status: str | None = Field(default=None, description="A digest of the remote status that was mirrored last.")
    said: str | None = Field(default=None, description="The same for its message.")
    artifacts: dict[str, str] = Field(default_factory=dict, description="The same for each artifact, by its id.")
    trouble: str | None = Field(default=None, description="The failure that the sender was last told of.")
    strikes: int = 0
    news_at: int = 0


class Turn(Model):
    """One process's right to carry a delivery. It ends unless it is renewed."""

    remote: Remote
    handoff_id: str
    turn: str


class Round(Reply):
    cards: list[Remote] = Field(default_factory=list, description="Agents whose cards are due to be read.")
    turns: list[Turn] = Field(default_factory=list)


class InTurn(Request):
    credentials: ClassVar[tuple[str, ...]] = ("turn",)

    handoff_id: str
    turn: str


class Look(InTurn, Patient):
    """`wait` waits until there is something to send or to call off."""


Move = Literal["comment", "ask", "complete", "fail", "decline"]


class News(InTurn):
    """What the remote agent has said. It is committed together with the place, so nothing is mirrored twice."""

    credentials: ClassVar[tuple[str, ...]] = ("turn", "place")

    place: Place
    artifacts: list[Artifact] = Field(default_factory=list)
    move: Move | None = None
    message: Envelope | None = None


class Setback(InTurn):
    """Ends the turn."""

    kind: Literal["away", "faulty", "final"] = Field(
        description="An agent that is away is waited for, a faulty one gets a few tries, and a final error gets none."
    )
    reason: str
    detail: str | None = Field(default=None, description="The agent's own words. Only the handoff keeps them.")


class Errand(Reply):
    """What the courier should do next."""

    step: Literal["send", "follow", "wait", "cancel", "done"]
    place: Place
    message: Envelope | None = None
    context_id: str | None = None
    forwards: int = Field(default=0, description="The place's `forwarded` once the message has arrived.")
    trace_context: dict[str, str] = Field(default_factory=dict)
