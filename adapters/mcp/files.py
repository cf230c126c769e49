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
            content = base64.b64decode(part.raw)
            yield File(hashlib.sha256(content).hexdigest()[:16], content, part)


def link_files(handoff: Handoff) -> list[types.ResourceLink]:
    """Replaces each file's bytes with its resource's URI, and returns the links."""
    links = []
    for digest, content, part in files_of(handoff):
        uri = f"{HANDOFFS_URI}{handoff.handoff_id}/files/{digest}"
        part.raw, part.url = None, uri
        links.append(
            types.ResourceLink(uri=uri, name=part.filename or digest, mime_type=part.media_type, size=len(content))
        )
    return links
