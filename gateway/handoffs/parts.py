"""Requests that carry messages and artifacts: the limit on each part, and the secrets in files and across parts."""

import base64
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, ClassVar, Self

from pydantic import PrivateAttr
from pydantic_core import to_json

from handoff.gateway.base.errors import InvalidInput, TooLarge
from handoff.gateway.base.json_input import field_path
from handoff.gateway.base.models import Request
from handoff.gateway.base.redaction import WITHHELD_FILE, Redaction, redact_file, redact_seams, secrets_in_file
from handoff.gateway.base.settings import Settings
from handoff.gateway.handoffs.messages import Artifact, Part, continues, standard_base64


class WithParts(Request):
    messages_in: ClassVar[tuple[str, ...]] = ()
    artifacts_in: ClassVar[tuple[str, ...]] = ()
    """These name the fields that have one message or artifact, or a list of them."""
    part_in: ClassVar[str | None] = None
    """A field whose text or data is stored as one part."""
    masks_files: ClassVar[bool] = False
    """Whether a file that holds a secret is masked. Otherwise it is refused."""

    _original: Self | None = PrivateAttr(default=None)

    @property
    def original(self) -> Self:
        """The request before it was redacted, for a remote agent. A handler may only seal what it takes from here."""
        return self._original or self

    def keep_original(self, original: Self) -> None:
        self._original = original

    @classmethod
    def check_counts(cls, fields: Mapping[str, Any], settings: Settings) -> None:
        count = 0
        for path, holder in _holders(fields.get, (*cls.messages_in, *cls.artifacts_in)):
            parts = holder.get("parts") if isinstance(holder, dict) else None
            count += len(parts) if isinstance(parts, list) else 1
            check_part_count(count, f"{path}.parts", settings)

    def check_limits(self, settings: Settings) -> None:
        for field in self.artifacts_in if self.counted else ():
            _check_runs(field, getattr(self, field), settings)
        for path, holder in _holders(vars(self).get, (*self.messages_in, *self.artifacts_in)):
            name = vars(holder).get("name") or vars(holder).get("artifact_id")
            for index, part in enumerate(holder.parts):
                _check_part(f"{path}.parts[{index}]", part, settings, name, may_hold_secrets=self.masks_files)
        if self.part_in and (value := getattr(self, self.part_in)) is not None:
            _check_part(
                self.part_in, Part.model_construct(**{"text" if self.part_in == "text" else "data": value}), settings
            )

    def redact(self, given: dict[str, Any]) -> tuple[dict[str, Any], list[Redaction]]:
        files = [part.pop("raw") for _, part in self._file_parts(given)]
        spanning = [
            Redaction(f"{path}.parts", "secret", 1)
            for path, message in _holders(given.get, self.messages_in)
            if _mask_across(message.get("parts", ()))
        ]
        clean, redactions = super().redact(given)
        for (path, file_part), raw in zip(list(self._file_parts(clean)), files, strict=True):
            file_part["raw"] = raw
            if self.masks_files and mask_file_part(file_part):
                redactions.append(Redaction(path, "secret", 1))
        return clean, redactions + spanning

    def _file_parts(self, given: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
        for path, holder in _holders(given.get, (*self.messages_in, *self.artifacts_in)):
            for index, part in enumerate(holder.get("parts", ())):
                if not part.keys() & {"text", "data", "url"}:
                    yield f"{path}.parts[{index}]", part


def check_part_count(count: int, field: str, settings: Settings) -> None:
    if count > settings.max_parts:
        raise TooLarge(
            f"{field}: the request has more than {settings.max_parts:,} parts (max_parts). "
            "Join them, or send them in several requests.",
            field=field,
            limit="max_parts",
        )


def _check_runs(field: str, artifacts: Sequence[Artifact], settings: Settings) -> None:
    """Each run of chunks is a row, which is written while every other write waits."""
    if sum(not continues(*pair) for pair in pairwise(artifacts)) >= settings.max_artifacts:
        raise TooLarge(
            f"{field}: the request has more than {settings.max_artifacts:,} artifacts (max_artifacts). Attach them in "
            "several requests. Chunks count as one if they follow each other, with `append` and `last_chunk` set.",
            field=field,
            limit="max_artifacts",
        )


def _holders(get: Callable[[str], Any], names: Sequence[str]) -> Iterator[tuple[str, Any]]:
    """Yield the messages or artifacts in these fields of a request, or of its JSON, with their paths."""
    for name in names:
        if isinstance(value := get(name), list):
            yield from ((f"{name}[{index}]", holder) for index, holder in enumerate(value))
        elif value:
            yield name, value


def mask_file_part(part: dict[str, Any]) -> bool:
    """Take the secrets out of a part's `raw` file, in place. Returns whether it had any."""
    content = base64.b64decode(standard_base64(part["raw"]))
    if (masked := redact_file(content)) is None:
        del part["raw"]
        part["text"] = WITHHELD_FILE
    elif masked != content:
        part["raw"] = base64.b64encode(masked).decode()
    return masked != content


def _mask_across(parts: Sequence[dict[str, Any]]) -> bool:
    """Take out, in place, a secret that spans a message's parts. An artifact's may span requests too."""
    texts = [part for part in parts if part.get("text")]
    before = [part["text"] for part in texts]
    for part, text in zip(texts, after := redact_seams(before), strict=True):
        part["text"] = text
    return after != before


def _check_part(
    path: str, part: Part, settings: Settings, holder_name: str | None = None, *, may_hold_secrets: bool = False
) -> None:
    if part.raw is not None:
        content = base64.b64decode(part.raw)
    else:
        content = text.encode() if (text := part.text or part.url) else to_json(part.data)
    if len(content) > settings.max_attachment_bytes:
        name = f" ({field_path([label])})" if (label := part.filename or holder_name) else ""
        raise TooLarge(
            f"{path}{name} is {len(content):,} bytes, and the limit is {settings.max_attachment_bytes:,} "
            "(max_attachment_bytes). Send a URL or a path instead.",
            field=path,
            limit="max_attachment_bytes",
        )
    # Masking would corrupt a file, so whoever can send it again is asked to.
    if part.raw and not may_hold_secrets and (found := secrets_in_file(content)):
        raise InvalidInput(
            f"{path} is a file that holds a likely secret ({found[0].kind}). Remove it from the file.", field=path
        )
