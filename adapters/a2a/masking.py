"""Masking a conversation for its own parties, where the agent's `secrets` setting is `mask`."""

import base64
from collections.abc import Iterator
from typing import Any

from handoff.adapters.a2a.params import Json
from handoff.gateway.base.redaction import LOOK_BACK, WITHHELD_FILE, redact, redact_pieces, secrets_in_file
from handoff.gateway.handoffs.messages import standard_base64
from handoff.gateway.handoffs.parts import mask_file_part

_STATUS = ""
"""Stands for the status messages, which may be the tokens of one text. No artifact has this id."""


def notice(where: str) -> str:
    return (
        f"A likely secret in {where} was masked, because this agent's `secrets` setting is `mask`. "
        "A project admin can change that with `handoff agent add NAME --secrets pass`."
    )


class Masker:
    """Masks A2A JSON. It remembers the end of each artifact, so it also finds a secret that spans chunks."""

    def __init__(self) -> None:
        self.found = False
        self._texts: dict[str, str] = {}
        self._files: dict[str, bytes | None] = {}

    def mask(self, content: Json) -> Json:
        """Return a masked copy of a StreamResponse, or of a request's params."""
        files = [part.pop("raw") for part in _file_parts(content)]
        clean, redactions = redact(content)
        self.found |= bool(redactions)
        for original, part, raw in zip(list(_file_parts(content)), list(_file_parts(clean)), files, strict=True):
            original["raw"] = part["raw"] = raw
        whole = "task" in clean
        for key, appends, parts in _streams(clean):
            masker = Masker() if whole else self
            if not appends:
                masker._texts.pop(key, None), masker._files.pop(key, None)
            masker._mask_texts(key, [part for part in parts if part.get("text")])
            for part in (part for part in parts if part.get("raw")):
                masker._mask_file(key, part)
            self.found |= masker.found
        masked: Json = clean
        return masked

    def _mask_texts(self, key: str, parts: list[Json]) -> None:
        before = [self._texts.get(key, ""), *(part["text"] for part in parts)]
        after = redact_pieces(before, LOOK_BACK) if sum(map(bool, before)) > 1 else before
        self.found |= after != before
        for part, text in zip(parts, after[1:], strict=True):
            part["text"] = text
        self._texts[key] = "".join(after)[-LOOK_BACK:]

    def _mask_file(self, key: str, part: Json) -> None:
        """A file that came in chunks is withheld from its secret on, since no chunk can be masked alone."""
        tail, content = self._files.get(key, b""), base64.b64decode(standard_base64(part["raw"]))
        if tail is None or (tail and secrets_in_file(tail + content[:LOOK_BACK])):
            del part["raw"]
            part["text"], self._files[key], self.found = WITHHELD_FILE, None, True
        else:
            self.found |= mask_file_part(part)
            self._files[key] = (tail + content)[-LOOK_BACK:] if key != _STATUS else b""


def _streams(content: Json) -> Iterator[tuple[str, bool, list[Json]]]:
    """Each run of parts that is read as one: its key, and whether it goes on from earlier ones."""
    task = content.get("task", {})
    if update := content.get("artifactUpdate"):
        yield update["artifact"]["artifactId"], bool(update.get("append")), update["artifact"]["parts"]
    for artifact in task.get("artifacts", ()):
        yield artifact["artifactId"], False, artifact["parts"]
    status = (task or content.get("statusUpdate", {})).get("status", {})
    said: list[Any] = [*task.get("history", ()), status.get("message"), content.get("message")]
    for role in ("ROLE_USER", "ROLE_AGENT"):
        if parts := [part for each in said if each and each["role"] == role for part in each["parts"]]:
            yield _STATUS, "statusUpdate" in content, parts


def _file_parts(content: Json) -> Iterator[Json]:
    return (part for _, _, parts in _streams(content) for part in parts if not part.keys() & {"text", "data", "url"})
