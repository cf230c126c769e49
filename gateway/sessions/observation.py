"""One step of an agent's session, in the same shape whichever harness, hook or log it came from."""

from typing import Literal

from pydantic import Field

from handoff.gateway.base.models import Label, Model, Time

Kind = Literal[
    "session_start",
    "prompt",
    "before_tool",
    "edit",
    "command",
    "plan",
    "tool",
    "assistant",
    "before_compaction",
    "after_compaction",
    "notification",
    "stop",
    "session_end",
]
"""A finished tool call is an `edit`, a `command`, a `plan` or else a `tool`."""


class PlanItem(Model):
    text: str = Field(default="", description="Empty when only the status of the item with this key changes.")
    status: Literal["pending", "in_progress", "completed", "dropped"] = "pending"
    """How far the item has come."""
    key: Label | None = Field(default=None, description="For a harness that changes its plan an item at a time.")


class Observation(Model):
    """One step of a session, short and redacted. It is never a transcript: a tool's output is kept only as its telling
    lines."""

    observation_id: Label = Field(description="The same for one event however often it is reported.")
    session_id: Label
    """The coding agent's id for the session."""
    agent: Label
    """The coding agent that took the step."""
    at: Time
    """When it happened."""
    kind: Kind
    """What happened."""
    text: str = Field(default="", description="The prompt, a result's telling lines, or why the session stopped.")
    tool: Label | None = None
    """The tool that was called."""
    paths: list[str] = Field(default_factory=list, description="Relative to the repository, where they lie in it.")
    command: str | None = None
    """The command that was run."""
    failed: bool | None = None
    """Whether the command or tool failed, if that is known."""
    plan: list[PlanItem] = Field(default_factory=list, description="Items with no key replace the whole plan.")
    by_subagent: bool = False
    """A subagent took the step."""
    holds: Literal["plan", "answers", "summary"] | None = Field(
        default=None,
        description="What the text is: of a `tool`, a plan that the user approved or their answers to the agent's "
        "questions; of `assistant`, the harness's summary at a compaction.",
    )
