"""What travels beside a packet and is never trimmed: messages and artifacts, both made of parts."""

import base64
import binascii
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import groupby
from operator import attrgetter
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, JsonValue, model_serializer, model_validator

from handoff.gateway.base.json_input import as_list, decode_nested
from handoff.gateway.base.models import Label, Model, Time

RESULT_ID = "result"
EARLIER_RESULT_ID = "earlier-result"


def standard_base64(text: str) -> str:
    """Return any spelling of base64 in the padded standard alphabet."""
    with suppress(ValueError):  # One pass is enough for the usual spelling, which every stored file has.
        if not len(text) % 4 and base64.b64encode(base64.b64decode(text[-4:])).decode() == text[-4:]:
            binascii.a2b_base64(text, strict_mode=True)
            return text
    text = "".join(text.split()).rstrip("=")
    try:
        return base64.b64encode(base64.b64decode(text + "=" * (-len(text) % 4), b"-_", validate=True)).decode()
    except (binascii.Error, ValueError):
        raise ValueError("give the file's bytes in base64") from None


def is_thought(metadata: Mapping[str, Any] | None) -> bool:
    return bool(metadata and (metadata.get("adk_thought") or metadata.get("thought") is True))


def _is_unset(value: object) -> bool:
    return not value


Extensions = Annotated[list[str], Field(exclude_if=_is_unset, description="URIs of the A2A extensions that it uses.")]


class Part(Model):
    """One piece of a message or an artifact. Exactly one of `text`, `data`, `raw` and `url`."""

    model_config = ConfigDict(extra="forbid")

    text: str | None = None
    """Words, or the content of a text file."""
    data: JsonValue = None
    """Structured content."""
    raw: Annotated[str, AfterValidator(standard_base64)] | None = Field(
        default=None, description="File bytes, in base64."
    )
    url: str | None = Field(default=None, description="Where a file is. Stored, never fetched.")
    media_type: Label | None = None
    """Such as `text/markdown`."""
    filename: Label | None = None
    """The file's name."""
    metadata: dict[str, JsonValue] | None = None
    """Any JSON of your own."""

    @model_validator(mode="after")
    def _has_one_content(self) -> Self:
        if [self.text, self.data, self.raw, self.url].count(None) != 3:
            raise ValueError("a part needs exactly one of text, data, raw and url")
        return self

    @property
    def is_thought(self) -> bool:
        """Whether this is a model's reasoning, as agent frameworks mark it, and no part of its answer."""
        return is_thought(self.metadata)

    @property
    def content(self) -> bytes:
        """As a file."""
        if self.raw is not None:
            return base64.b64decode(self.raw)
        return (
            self.url or self.text or "" if self.data is None else json.dumps(self.data, ensure_ascii=False)
        ).encode()

    @model_serializer
    def _without_absent_fields(self):  # type: ignore[no-untyped-def]  # A return type would replace the JSON Schema.
        return {name: value for name, value in vars(self).items() if value is not None}


def _text_as_part(value: Any) -> Any:
    return {"text": value} if isinstance(value, str) else value


Parts = list[Annotated[Part, BeforeValidator(_text_as_part)]]


class _OfParts(Model):
    @classmethod
    def coerce(cls, value: Any, as_usual: Callable[[Any], Any]) -> Any:
        """A message or an artifact of one part may be written as that part."""
        decoded = decode_nested(value)
        if isinstance(decoded, dict) and decoded.keys() & {*cls.model_fields, *Part.model_fields}:
            value = decoded
        if not isinstance(value, dict):
            return {"parts": [value]} if isinstance(value, str) else value
        given = {name: member for name, member in value.items() if member is not None}
        if "parts" in given:
            return given | {"parts": as_list(given["parts"])}
        part = {name: given.pop(name) for name in Part.model_fields if name in given and name != "metadata"}
        return given | {"parts": [part]} if part else given


class Artifact(_OfParts):
    """Something that the holder delivered."""

    model_config = ConfigDict(extra="forbid")

    artifact_id: Label = Field(default="", description="Made by the gateway unless given.")
    name: Label | None = None
    """A name to fetch it by."""
    description: str | None = None
    """What it is."""
    parts: Parts = Field(min_length=1)
    """Its text, data and files."""
    metadata: dict[str, JsonValue] | None = None
    """Any JSON of your own."""
    append: bool = Field(
        default=False, description="Add these parts to the artifact with this id instead of replacing it."
    )
    last_chunk: bool = Field(default=True, description="False while more parts are to come.")
    extensions: Extensions = Field(default_factory=list)

    @property
    def joined_parts(self) -> list[Part]:
        """Its parts as a person reads them: text that was streamed in pieces is one text."""
        joined: list[Part] = []
        for (is_text, *_), group in groupby(self.parts, lambda it: (it.text is not None, it.filename, it.is_thought)):
            run = list(group)
            text = "".join(part.text or "" for part in run)
            joined += [run[0].model_copy(update={"text": text})] if is_text else run
        return joined


_ABOUT = attrgetter("artifact_id", "name", "description", "metadata", "extensions")


def continues(before: Artifact, chunk: Artifact) -> bool:
    """Whether two chunks belong to one run, which is stored as one row."""
    return chunk.append and not before.last_chunk and bool(chunk.artifact_id) and _ABOUT(before) == _ABOUT(chunk)


class Chunks(Artifact):
    """An artifact, or a run of its chunks, as one row stores it."""

    sizes: list[int] = Field(default_factory=list, description="For a run: how many parts each chunk had.")
    derived_from: Literal["message", "artifacts", "shown artifacts"] | None = Field(
        default=None,
        description="For a result that the gateway made of a remote agent's words. An A2A sender was shown the last.",
    )


class Envelope(_OfParts):
    """What a sender wrote around a message's parts."""

    model_config = ConfigDict(extra="forbid")

    message_id: Label = Field(default="", description="Made by the gateway unless given.")
    parts: Parts = Field(default_factory=list)
    """Its text, data and files."""
    metadata: dict[str, JsonValue] | None = None
    """Any JSON of your own."""
    references: list[Label] = Field(default_factory=list, description="Ids of related handoffs.")
    extensions: Extensions = Field(default_factory=list)


class Message(Envelope):
    """A stored message. `request` is the delegation as it was sent; `reason` says why the work was given up, refused or
    released; `reply` is a result that was given as a plain message."""

    kind: Literal["request", "question", "answer", "comment", "reason", "reply"]
    side: Literal["sender", "holder"]
    subject: str
    agent: str | None = None
    created_at: Time
    authorization: bool = Field(
        default=False, exclude_if=_is_unset, description="A question that asks for authorization, or its answer."
    )

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts if part.text)


def result_in(artifacts: list[Artifact]) -> tuple[JsonValue, list[Artifact]]:
    """Return the result as a plain value, if it is all text or one piece of data, and the other artifacts."""
    found = next((artifact for artifact in artifacts if artifact.artifact_id == RESULT_ID), None)
    parts = [part for part in found.parts if not part.is_thought] if found else []
    result: JsonValue = parts[0].data if len(parts) == 1 else None
    if found and all(part.text is not None for part in parts):
        result = "".join(part.text or "" for part in parts)
    return result, [artifact for artifact in artifacts if artifact is not found or result is None]
