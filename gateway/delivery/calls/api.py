"""The operation that calls an agent, with what it takes and returns in every door."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, Field, JsonValue

from handoff.gateway.base.caller import Scope
from handoff.gateway.base.json_input import decode_nested
from handoff.gateway.base.models import Deadline, Label, Model, Reply, Seconds
from handoff.gateway.base.operation import Operation, Runs, Traced
from handoff.gateway.base.redaction import Redaction
from handoff.gateway.base.settings import Settings
from handoff.gateway.handoffs.api import MOST_URGENT, Cursor, SayRequest
from handoff.gateway.handoffs.lifecycle import LIVE, State
from handoff.gateway.handoffs.messages import Envelope, Part
from handoff.gateway.handoffs.parts import WithParts, check_part_count

USUAL_WAIT = 45
"""In seconds. Many MCP clients and proxies give up at 60."""
ADK_KIND = "adk_type"
CONTENT = frozenset(("message", "data", "files"))


def names_its_question(part: Part) -> bool:
    """Whether it is an answer in the form that Strands or ADK needs, whatever kinds of input their cards list."""
    for_strands = isinstance(part.data, dict) and "interruptResponse" in part.data
    return for_strands or (part.metadata or {}).get(ADK_KIND) == "function_response"


def _within_range(priority: int) -> int:
    return max(-MOST_URGENT, min(priority, MOST_URGENT))


class File(Part):
    """A file, as its `text`, its `raw` bytes or a `url`."""

    @classmethod
    def coerce(cls, value: Any, as_usual: Callable[[Any], Any]) -> Any:
        """As usual, a `name` would be taken for the text, and so would a path."""
        given = decode_nested(value)
        if not isinstance(given, dict):
            return given
        aliases = {"name": "filename", "content": "text", "mime_type": "media_type"}
        return {aliases.get(name, name): member for name, member in given.items()}


class CallRequest(WithParts):
    messages_in = ("files",)
    aliases: ClassVar[Mapping[str, str]] = {
        **WithParts.aliases,
        **dict.fromkeys(("name", "target_agent"), "agent"),
        **dict.fromkeys(("text", "question", "answer"), "message"),
        "thread_id": "conversation",
    }

    agent: Label | None = Field(default=None, description="The agent to call.")
    message: str | None = Field(default=None, description="It arrives as written. Leave it out to wait on.")
    data: JsonValue = Field(default=None, description="Any JSON, to go with the message.")
    """An agent whose card lists only text gets it as JSON text."""
    files: list[File] = Field(default_factory=list)
    """Files to go with the message."""
    conversation: Label | None = Field(
        default=None, description="From the last reply. The message answers that reply's question, or else goes on."
    )
    """The answer to a Strands interrupt or an ADK long-running tool is put into the form that it needs."""
    handoff_id: Label | None = Field(default=None, description="An earlier call to wait on.")
    wait: Annotated[Seconds, Field(ge=0, le=3600)] | None = Field(
        default=None, description="Seconds to wait. By default 45, or less if a message is held up."
    )
    after: Cursor | None = Field(default=None, description="Return at the first news after this `cursor`, or after 0.")
    expires_at: Deadline | None = Field(default=None, description="A deadline, as a time or a span such as '3h'.")
    parent_handoff_id: Label | None = Field(default=None, description="Work that you hold, of which this is a part.")
    lease: Label | None = Field(default=None, description="Yours on that work.")
    priority: Annotated[int, AfterValidator(_within_range)] | None = Field(
        default=None, description="From -100 to 100. Higher goes first."
    )
    idempotency_key: Label | None = Field(
        default=None, description="A repeat with the same key sends nothing, and another key is another call."
    )
    as_seen: bool = Field(
        default=False, description="Refuse the message if the `conversation` has gained or lost a question since."
    )

    @classmethod
    def coerce_argument(cls, name: str, value: Any) -> tuple[str, Any]:
        return name, decode_nested(value) if name == "data" else value

    @property
    def parts(self) -> list[Part]:
        text = [Part(text=self.message)] if self.message and self.message.strip() else []
        data = [] if self.data is None else [Part(data=self.data)]
        return [*text, *data, *(Part.model_construct(**vars(file)) for file in self.files)]

    def claimed_agent(self) -> None:
        """Here `agent` is the one that is called."""

    def wait_seconds(self) -> float:
        return USUAL_WAIT if self.wait is None else self.wait

    @classmethod
    def check_counts(cls, fields: Mapping[str, Any], settings: Settings) -> None:
        if isinstance(files := fields.get("files"), list):
            check_part_count(len(files), "files", settings)

    def check_limits(self, settings: Settings) -> None:
        SayRequest(handoff_id="any", message=Envelope(parts=self.parts)).check_limits(settings)

    def redact(self, given: dict[str, Any]) -> tuple[dict[str, Any], list[Redaction]]:
        clean, redactions = super().redact(given | {"files": {"parts": given.get("files", [])}})
        return clean | {"files": clean["files"]["parts"]}, redactions


class News(Model):
    """A remark of the agent's, or with `artifact_id` a piece of what it delivers."""

    text: str
    artifact_id: str | None = None


class Called(Reply):
    """Where a call stands. `answer`, `question`, `files`, `news` and most reasons are the agent's own words."""

    agent: str
    state: State
    handoff_id: str
    conversation: str
    project_id: str
    answer: JsonValue = Field(
        default=None, description="All the text that it delivered, or its one piece of data. Absent while it works."
    )
    question: str | None = Field(default=None, description="A message with this reply's `conversation` answers it.")
    reason: str | None = Field(default=None, description="Why it ended without an answer, or is held up.")
    awaits_approval: bool | None = None
    files: list[Part] = Field(default_factory=list)
    news: list[News] = Field(default_factory=list, description="What came since `after`.")
    cursor: int

    @property
    def is_settled(self) -> bool:
        """Whether the next move is the caller's, if there is one."""
        return self.state is State.WAITING or self.state not in LIVE


AGENT_CALL = Operation(
    "agent_call",
    "Send an agent a message, and wait for its answer or its question.",
    CallRequest,
    Called,
    Scope.HANDOFF_WRITE,
    Runs.READ_FIRST,
    traced=Traced.ON_MOVES,
)
