"""Checking the entries of a declaration, and saying where a mistake is: each error has a `path` of keys."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import ValidationError

from handoff.gateway.base.confirmation import Confirmable
from handoff.gateway.base.errors import HandoffError, InvalidInput
from handoff.gateway.base.json_input import dump_json, field_path
from handoff.gateway.base.models import Request
from handoff.gateway.base.redaction import redact_text
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.validation import validate_and_redact

Path = tuple[str | int, ...]
Asked = TypeVar("Asked", bound=Request)

_WANTED = {
    "string_type": "text, in quotes",
    "int_type": "a whole number",
    "bool_type": "true or false",
    "list_type": "a list, in square brackets",
    "model_type": "a table",
    "dict_type": "a table",
}


@dataclass
class Place:
    """Where an entry stands in the declaration. `notices` is shared by all places."""

    path: Path
    notices: list[str]

    def __truediv__(self, step: str | int) -> "Place":
        return Place((*self.path, step), self.notices)

    def __str__(self) -> str:
        return field_path(self.path)

    def mistake(self, problem: str, kind: type[HandoffError] = InvalidInput, **details: Any) -> HandoffError:
        path = [redact_text(step[:255]) if isinstance(step, str) else step for step in self.path]
        return kind(f"{self}: {problem}", **details | {"field": str(self), "path": path})

    def tell(self, *notices: str) -> None:
        self.notices += [f"{self}: {notice}" for notice in notices]

    @contextmanager
    def blamed(self, *, for_fields: bool = True) -> Iterator[None]:
        """Make a single operation's refusal that of this entry, or of the entry's field that it names."""
        try:
            yield
        except HandoffError as refusal:
            if "path" in refusal.details:
                raise
            field = refusal.details.get("field", "")
            steps = re.findall(r"\w+", field) if for_fields and field not in ("name", "project_id") else []
            place = Place((*self.path, *(int(step) if step.isdecimal() else step for step in steps)), self.notices)
            problem = refusal.message.removeprefix(f"{field}: ")
            raise place.mistake(problem, type(refusal), **refusal.details) from None


def table(place: Place, value: Any, keys: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise place.mistake("give a table.")
    for key in value:
        if keys is not None and key not in keys:
            near = difflib.get_close_matches(key[:100].lower(), keys, n=1)
            advice = f"Did you mean {near[0]}?" if near else f"Use: {', '.join(keys)}."
            raise (place / key).mistake(f"there is no such key. {advice}")
    return value


_NO_SETTINGS = {*Request.model_fields, *Confirmable.model_fields, "name", "revision"}


def keys_of(model: type[Request]) -> list[str]:
    return [name for name in model.model_fields if name not in _NO_SETTINGS]


def request(
    place: Place, model: type[Asked], fields: Mapping[str, Any], settings: Settings, *, for_fields: bool = True
) -> Asked:
    """Return the request of a single operation. Unlike a model's call, a file is not forgiven a near miss."""
    try:
        model.model_validate_json(dump_json(fields), strict=True, extra="forbid")
    except ValidationError as invalid:
        fault = invalid.errors(include_input=False, include_url=False, include_context=False)[0]
        steps = fault["loc"] if for_fields and fault["loc"] != ("name",) else ()
        raise Place((*place.path, *steps), place.notices).mistake(_explain(fault["type"], fault["msg"])) from None
    with place.blamed(for_fields=for_fields):
        validated = validate_and_redact(model, fields, settings)
    place.tell(*validated.notices)
    return validated.request


def _explain(kind: str, message: str) -> str:
    if kind in _WANTED:
        return f"give {_WANTED[kind]}."
    message = message.removeprefix("Value error, ")
    said = {"missing": "this key is required", "extra_forbidden": "there is no such key"}
    return f"{said.get(kind, message[0].lower() + message[1:])}."
