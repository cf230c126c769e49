"""The files in a handoff's messages and artifacts. A model gets links to them: base64 would only fill its context."""

import base64
import hashlib
from collections.abc import Iterator
from typing import NamedTuple

import mcp_types as types

from handoff.gateway.handoffs.api import Handoff
from handoff.gateway.handoffs.messages import Part

HANDOFFS_URI = "handoff://handoffs/"


class File(NamedTuple):
    digest: str
    """Names the file by its bytes, so that a link never leads to other ones."""
    content: bytes
    part: Part


def files_of(handoff: Handoff) -> Iterator[File]:
    messages = (part for message in handoff.messages for part in message.parts)
    artifacts = (part for artifact in handoff.artifacts for part in artifact.parts)
    for part in (*messages, *artifacts):
        if part.raw is not None:
            yield _file(part)


def _file(part: Part) -> File:
    content = base64.b64decode(part.raw or "")
    return File(hashlib.sha256(content).hexdigest()[:16], content, part)


def link_part(handoff_id: str, part: Part) -> types.ResourceLink:
    if part.url:
        return types.ResourceLink(uri=part.url, name=part.filename or "file", mime_type=part.media_type)
    return _link(handoff_id, _file(part))


def _link(handoff_id: str, file: File) -> types.ResourceLink:
    uri, name = f"{HANDOFFS_URI}{handoff_id}/files/{file.digest}", file.part.filename or file.digest
    return types.ResourceLink(uri=uri, name=name, mime_type=file.part.media_type, size=len(file.content))


def link_files(handoff: Handoff) -> list[types.ResourceLink]:
    """Replaces each file's bytes with its resource's URI, and returns the links."""
    links = []
    for file in files_of(handoff):
        links.append(link := _link(handoff.handoff_id, file))
        file.part.raw, file.part.url = None, link.uri
    return links
