"""The params of A2A 1.0 methods, read straight from ProtoJSON: protobuf would round large integers."""

from typing import Annotated, Any, Literal, TypeVar

from a2a.types import TaskState
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from handoff.adapters.common.tracing import TRACE_FIELDS
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.json_input import field_path, screen
from handoff.gateway.base.models import Time
from handoff.gateway.base.settings import Settings
from handoff.gateway.handoffs.parts import check_part_count

Json = dict[str, Any]

_LARGEST_EXACT_FLOAT = 2**53


def whole_numbers(value: Any) -> Any:
    """Return JSON with its whole floats as integers. Protobuf has only floats, so its clients send 3 as 3.0."""
    if isinstance(value, dict):
        return {key: whole_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [whole_numbers(item) for item in value]
    if isinstance(value, float) and value.is_integer() and abs(value) <= _LARGEST_EXACT_FLOAT:
        return int(value)
    return value


def _unpadded(text: str) -> str:
    if text != text.strip():
        raise ValueError("remove the spaces around this id")
    return text


def _task_state(given: Any) -> str | None:
    for name, number in TaskState.items():
        if given in (name, number, str(number)):
            return name if number else None
    raise ValueError(f"give one of {', '.join(TaskState.keys()[1:])}")


Id = Annotated[str, Field(max_length=255), AfterValidator(_unpadded)]
Struct = Annotated[Json, AfterValidator(whole_numbers)]
Strings = Annotated[list[str], Field(fail_fast=True)]
HistoryLength = Annotated[int, Field(ge=0)]


class Params(BaseModel):
    """The base of a method's params. As in ProtoJSON, a name may be in camel or snake case, null means absent, and
    unknown fields are ignored."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True)


class PartParams(Params):
    text: str | None = None
    data: Annotated[Any, AfterValidator(whole_numbers)] = None
    raw: str | None = None
    url: str | None = None
    media_type: str | None = None
    filename: str | None = None
    metadata: Struct | None = None


class MessageParams(Params):
    message_id: Annotated[Id, Field(min_length=1)]
    role: Literal["ROLE_USER", "ROLE_AGENT", 1, 2]
    parts: list[PartParams] = Field(min_length=1, fail_fast=True)
    context_id: Id | None = None
    task_id: Id | None = None
    metadata: Struct | None = None
    reference_task_ids: Annotated[list[Id], Field(fail_fast=True)] | None = None
    extensions: Strings | None = None

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts if part.text)

    def envelope(self) -> Json:
        metadata = self.metadata
        if metadata and not metadata.keys().isdisjoint(TRACE_FIELDS):
            # Trace context belongs to one attempt: a retry with another is still the same message.
            metadata = {name: value for name, value in metadata.items() if name not in TRACE_FIELDS} or None
        return {
            "message_id": self.message_id,
            "parts": [{name: value for name, value in vars(part).items() if value is not None} for part in self.parts],
            "metadata": metadata,
            "references": self.reference_task_ids or [],
        } | ({"extensions": self.extensions} if self.extensions else {})


class Configuration(Params):
    accepted_output_modes: Strings | None = None
    return_immediately: bool | None = None
    history_length: HistoryLength | None = None
    task_push_notification_config: Json | None = None


class Send(Params):
    message: MessageParams
    configuration: Annotated[Configuration, BeforeValidator(lambda given: given or {})] = Configuration()
    metadata: Struct | None = None

    def routing(self, *names: str) -> Json:
        """The values of these names in the request's metadata, or else in the message's."""
        metadata = (self.message.metadata or {}) | (self.metadata or {})
        if not metadata:
            return {}
        return {name: value for name in names if (value := metadata.get(name) or metadata.get(to_camel(name)))}


class AboutTask(Params):
    id: Annotated[Id, Field(min_length=1)]
    history_length: HistoryLength | None = None
    metadata: Struct | None = None


class ListTasks(Params):
    context_id: Id | None = None
    status: Annotated[Any, AfterValidator(lambda given: None if given is None else _task_state(given))] = None
    status_timestamp_after: Time | None = None
    page_size: Annotated[int, Field(ge=1, le=100)] | None = None
    page_token: Id | None = None
    history_length: HistoryLength | None = None
    include_artifacts: bool | None = None


Kind = TypeVar("Kind", bound=Params)


def read(kind: type[Kind], params: Json, settings: Settings) -> Kind:
    if isinstance(message := params.get("message"), dict) and isinstance(parts := message.get("parts"), list):
        check_part_count(len(parts), "message.parts", settings)
    screen(params, settings.max_nesting)
    try:
        return kind.model_validate(params)
    except ValidationError as invalid:
        # The input is never repeated: it may hold a secret.
        fault = invalid.errors(include_input=False, include_url=False, include_context=False)[0]
        problem = "Input should be an object" if fault["type"] == "model_type" else fault["msg"]
        problem, field = problem.removeprefix("Value error, "), field_path(fault["loc"])
        raise InvalidInput(f"{field}: {problem[0].lower()}{problem[1:]}.", field=field) from None
