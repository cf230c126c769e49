"""From a caller's raw arguments to a valid request that holds no secret. It needs no store, so clients run it too."""

import base64
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple

from pydantic import ValidationError

from handoff.gateway.errors import InvalidInput, TooLarge
from handoff.gateway.forgiving import reshape
from handoff.gateway.handoffs.content import Part, standard_base64
from handoff.gateway.json_input import dump_json, field_path, screen
from handoff.gateway.operation import Asked
from handoff.gateway.redaction import WITHHELD_FILE, Redaction, redact, redact_file, redact_seams, secrets_in_file
from handoff.gateway.request import Conversational
from handoff.gateway.settings import Settings

# Only ever compared or hashed; masking two different ones alike would make them equal.
_OPAQUE = ("lease", "idempotency_key", "cursor")
_BULKY_CHARACTERS = 32 * 1024


class Admitted(NamedTuple, Generic[Asked]):
    request: Asked
    arguments: dict[str, Any]
    """The same request as JSON, with only the fields that were given."""
    notices: list[str]
    redactions: list[Redaction]


def admit(model: type[Asked], arguments: Mapping[str, Any], settings: Settings) -> Admitted[Asked]:
    try:
        fields, notices = reshape(model, arguments)
    except RecursionError:
        raise TooLarge("The request is nested too deeply (max_nesting). Flatten it.", limit="max_nesting") from None
    screen(fields, settings.max_nesting)
    request = _validate(model, fields)
    masks_files = isinstance(request, Conversational) and request.masks_files
    for path, holder in _holders(vars(request).get):
        for index, part in enumerate(holder.parts):
            name = vars(holder).get("name") or vars(holder).get("artifact_id")
            _check_part(f"{path}.parts[{index}]", part, settings, name, may_hold_secrets=masks_files)
    if (result := getattr(request, "result", None)) is not None:
        _check_part("result", Part.model_construct(data=result), settings)
    if text := getattr(request, "text", None):
        _check_part("text", Part.model_construct(text=text), settings)

    given = request.model_dump(mode="json", exclude_unset=True)
    opaque = {name: given.pop(name) for name in (*_OPAQUE, *model.credentials) if name in given}
    files = [part.pop("raw") for _, part in _file_parts(given)]
    spanning = [
        Redaction(f"{path}.parts", "secret", 1)
        for path, holder in _holders(given.get)
        if not path.startswith("artifacts") and _mask_across(holder.get("parts", ()))
    ]
    clean, redactions = redact(given)
    redactions += spanning
    for (path, file_part), raw in zip(list(_file_parts(clean)), files, strict=True):
        file_part["raw"] = raw
        if masks_files and mask_file_part(file_part):
            redactions.append(Redaction(path, "secret", 1))
    clean |= opaque
    if redactions:
        original, request = request, _validate(model, clean)
        if isinstance(request, Conversational):
            request._original = original  # type: ignore[assignment]
        places = "; ".join(f"{found.kind} in {found.path}, line {found.line}" for found in redactions[:10])
        notices.append(
            f"Redacted {len(redactions)} likely secret(s): {places}{'; ...' if len(redactions) > 10 else ''}."
        )
    return Admitted(request, clean, notices, redactions)


def is_bulky(arguments: Mapping[str, Any]) -> bool:
    """Whether admitting these could take long enough to hold up other callers."""
    room, unseen = _BULKY_CHARACTERS, list(arguments.values())
    while unseen and room > 0:
        value = unseen.pop()
        room -= len(value) + 16 if isinstance(value, str) else 16
        if isinstance(value, dict | list):
            unseen += [*value, *value.values()] if isinstance(value, dict) else value
    return room <= 0


def _validate(model: type[Asked], fields: dict[str, Any]) -> Asked:
    try:
        return model.model_validate(fields)
    except ValidationError as invalid:
        # The input itself is never repeated: it has not been redacted yet.
        faults = invalid.errors(include_input=False, include_url=False, include_context=False)
        problems = [f"{field_path(fault['loc'])}: {_explain(fault['type'], fault['msg'])}" for fault in faults[:5]]
        raise InvalidInput(f"{'; '.join(problems)}.", field=field_path(faults[0]["loc"])) from None


def _explain(kind: str, message: str) -> str:
    if kind == "missing":
        return "this field is required"
    if kind == "model_type":
        return "input should be an object or a string"
    message = message.removeprefix("Value error, ")
    return message[0].lower() + message[1:]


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


def _holders(get: Callable[[str], Any]) -> Iterator[tuple[str, Any]]:
    """The messages and artifacts of a request, or of its JSON, with their paths."""
    if message := get("message"):
        yield "message", message
    for name in ("comments", "artifacts"):
        for index, holder in enumerate(get(name) or ()):
            yield f"{name}[{index}]", holder


def _file_parts(arguments: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, holder in _holders(arguments.get):
        for index, part in enumerate(holder.get("parts", ())):
            if not part.keys() & {"text", "data", "url"}:
                yield f"{name}.parts[{index}]", part


def _check_part(
    path: str, part: Part, settings: Settings, holder_name: str | None = None, *, may_hold_secrets: bool = False
) -> None:
    content = (
        base64.b64decode(part.raw) if part.raw is not None else (part.text or part.url or dump_json(part.data)).encode()
    )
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
