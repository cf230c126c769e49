"""From a caller's raw arguments to a valid request that holds no secret. It needs no store, so clients run it too."""

import math
from collections.abc import Mapping
from typing import Any, Generic, NamedTuple

from pydantic import ValidationError

from handoff.gateway.base.errors import InvalidInput, TooLarge
from handoff.gateway.base.json_input import check_values, field_path, screen
from handoff.gateway.base.operation import Asked
from handoff.gateway.base.redaction import Redaction
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.coercion import coerce

# Only ever compared or hashed; masking two different ones alike would make them equal.
_OPAQUE = ("lease", "idempotency_key", "cursor")
BULKY_CHARACTERS = 32 * 1024


class Validated(NamedTuple, Generic[Asked]):
    request: Asked
    arguments: dict[str, Any]
    """The same request as JSON, with only the fields that were given."""
    notices: list[str]
    redactions: list[Redaction]


def validate_and_redact(model: type[Asked], arguments: Mapping[str, Any], settings: Settings) -> Validated[Asked]:
    try:
        fields, notices = coerce(model, arguments, settings.max_items if model.counted else math.inf)
    except RecursionError:
        raise TooLarge("The request is nested too deeply (max_nesting). Flatten it.", limit="max_nesting") from None
    if model.counted:
        check_values(fields, settings.max_values)
        model.check_counts(fields, settings)
    screen(fields, settings.max_nesting)
    request = _validate(model, fields)
    request.check_limits(settings)
    given = request.model_dump(mode="json", exclude_unset=True)
    opaque = {name: given.pop(name) for name in (*_OPAQUE, *model.credentials) if name in given}
    clean, redactions = request.redact(given)
    clean |= opaque
    if redactions:
        original, request = request, _validate(model, clean)
        request.keep_original(original)
        places = "; ".join(f"{found.kind} in {found.path}, line {found.line}" for found in redactions[:10])
        notices.append(
            f"Redacted {len(redactions)} likely secret(s): {places}{'; ...' if len(redactions) > 10 else ''}."
        )
    return Validated(request, clean, notices, redactions)


def is_bulky(arguments: Mapping[str, Any]) -> bool:
    """Whether admitting these could take long enough to hold up other callers."""
    room, unseen = BULKY_CHARACTERS, list(arguments.values())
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
