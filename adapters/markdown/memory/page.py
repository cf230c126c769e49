"""One record as a Markdown page. The page carries a digest of what was last synced, so no other state is needed."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from textwrap import dedent
from typing import Any, get_args

from pydantic import ValidationError

from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.redaction import find_secrets
from handoff.gateway.memory.api import Memory, MemoryType, Statement

EDITABLE = ("type", "key", "tags", "importance", "valid_from", "valid_until", "do_not_answer_from", "status")
_KNOWN = ("id", "scope", "scope_id", *EDITABLE, "synced")
_STATUSES = ("active", "pending", "archived", "invalidated")
_UNSAID: dict[str, Any] = {"tags": [], "importance": 0.5, "do_not_answer_from": False, "status": "active"}
_FRONT_MATTER = re.compile(r"\s*+---[ \t]*+\n(.*?)^---[ \t]*+$", re.DOTALL | re.MULTILINE)
_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
_SYNCED = re.compile(r"^synced: [0-9a-f]{12}-", re.MULTILINE)
_LIST_ITEM = re.compile(r'\s*+("(?:[^"\\]|\\.)*+"|[^,]++)')


class Unsettled(InvalidInput):
    code = "conflict"


@dataclass(frozen=True)
class MemoryPage:
    text: str
    fields: dict[str, Any]
    """The editable ones, without those at their default."""
    scope: str | None = None
    scope_id: str | None = None
    memory_id: str | None = None
    synced: str = "-"
    foreign: dict[str, str] = field(default_factory=dict, compare=False)
    """Another tool's front matter: each name's lines, as they were written. They stay in the page alone."""

    @property
    def digest(self) -> str:
        return f"{_hash(self.text)}-{_hash(self.fields)}"

    @property
    def text_changed(self) -> bool:
        return self.synced.partition("-")[0] != _hash(self.text)

    @property
    def fields_changed(self) -> bool:
        return self.synced.partition("-")[2] != _hash(self.fields)


def page_of(memory: Memory, synced: str | None = None) -> MemoryPage:
    fields = _said(memory.model_dump(mode="json"))
    page = MemoryPage(tidy(memory.content), fields, memory.scope, memory.scope_id, memory.memory_id)
    return replace(page, synced=synced or page.digest)


def tidy(text: str) -> str:
    """Return a text as it is compared, without what editors and git change unasked, or what a text file cannot hold."""
    text = re.sub(r"[\x00-\x06\x0e-\x1a\x1c-\x1f\ufeff]", "", re.sub(r"\r\n?", "\n", text))
    return "\n".join(line.rstrip() for line in text.split("\n")).strip()


def file_name(memory: Memory) -> str:
    words = re.findall(r"[^\W_]+", memory.content.lower())[:6]
    return f"{'-'.join(words)[:40].strip('-') or memory.type}-{_hash(memory.memory_id)[:8]}.md"


def render(page: MemoryPage, other: MemoryPage | None = None, *, foreign: dict[str, str] | None = None) -> str:
    """Return a record's page. Where `other` differs, both are shown as git shows a conflict."""
    other, kept = other or page, dict(foreign or {})
    # Another tool's `type` or `status` stands for our default, and gives way to any other value.
    for name, usual in (("type", "fact"), ("status", None)):
        if not page.fields.get(name) == other.fields.get(name) == usual:
            kept.pop(name, None)
    lines = [_line("id", page.memory_id), _line("scope", page.scope), _line("scope_id", page.scope_id)]
    ours = [name for name in EDITABLE if name not in kept]
    lines += [_both(_line(name, page.fields.get(name)), _line(name, other.fields.get(name))) for name in ours]
    lines += kept.values()
    return f"---\n{''.join(lines)}synced: {page.synced}\n---\n\n" + _both(page.text + "\n", other.text + "\n")


def id_in(source: str) -> str | None:
    """Return the id of a page's record. Found even in a broken page, which must still go when its record is
    forgotten."""
    front = _FRONT_MATTER.match(source)
    where = front[1] if front else source if _SYNCED.search(source) else ""
    found = re.search(r"""(?mi)^[ \t]*+id[ \t]*+:[ \t]*+["']?([\w-]++)""", where)
    return found[1].lower() if found else None


def refuse_secrets(text: str) -> None:
    for secret in find_secrets(text):
        line = text.count("\n", 0, secret.start) + 1
        raise InvalidInput(f"Line {line} holds a likely secret ({secret.kind}). Remove it.")


def parse(source: str) -> MemoryPage:
    front = _FRONT_MATTER.match(source)
    text = tidy(source[front.end() :] if front else source)
    # A record may itself be about conflict markers.
    as_synced = front and f"synced: {_hash(text)}-" in front[1]
    if marker := _MARKER.search(front[0] if front and as_synced else source):
        line = source.count("\n", 0, marker.start()) + 1
        raise Unsettled(f"Line {line} has a conflict marker. Keep what is right, remove the markers and sync again.")
    if not front and (source.lstrip().startswith("---") or _SYNCED.search(source)):
        raise InvalidInput("The front matter must come first, between two lines of three dashes.")
    refuse_secrets(source)
    if not text:
        raise InvalidInput("The page has no text. To erase a record, use `handoff memory forget ID`.")
    given, foreign = _front_matter(front[1], source.count("\n", 0, front.start(1)) + 1) if front else ({}, {})
    memory_id, synced, status = id_in(source), given.pop("synced", "-"), given.pop("status", "active")
    if status not in _STATUSES:
        raise InvalidInput("status: give active, archived or invalidated.")
    try:
        statement = Statement.model_validate(given | {"content": text})
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        raise InvalidInput(f"{fault['loc'][0]}: {fault['msg']}.") from None
    fields = statement.model_dump(mode="json", exclude_unset=True) | {"status": status}
    return MemoryPage(text, _said(fields), statement.scope, statement.scope_id, memory_id, synced, foreign)


def _front_matter(source: str, first_line: int) -> tuple[dict[str, Any], dict[str, str]]:
    """Our fields, which are `name: value` with tags as either kind of list, and the lines of other tools' fields."""
    given: dict[str, Any] = {}
    foreign: dict[str, str] = {}
    written: dict[str, str] = {}
    name = ""
    for number, whole in enumerate(dedent(source).removesuffix("\n").split("\n"), first_line):
        line = whole.strip()
        if name in foreign and (not line or whole.startswith((" ", "\t", "- ", "#", "]", "}"))):
            foreign[name] += f"{whole}\n"
            continue
        if not line or line.startswith("#"):
            continue
        if name == "tags" and line.startswith("- "):
            given[name].append(_scalar(line[2:]))
            continue
        name, colon, value = line.partition(":")
        name, value = name.strip().lower(), value.strip()
        # A near miss is a slip of the hand, which must not pass for another tool's field.
        if not colon or (name not in _KNOWN and get_close_matches(name, _KNOWN[1:], cutoff=0.75)):
            raise InvalidInput(f"Line {number} is not `name: value` with one of these names: {', '.join(_KNOWN)}.")
        if name not in _KNOWN:
            foreign[name] = f"{foreign.get(name, '')}{line}\n"
            continue
        written[name] = f"{line}\n"
        if name in given:
            raise InvalidInput(f"Line {number} gives {name} a second time. Keep one.")
        if name == "tags":
            listed = re.sub(r"^\[(.*)\](?:\s+#.*)?$", r"\1", value)
            given[name] = [_scalar(tag) for tag in _LIST_ITEM.findall(listed)]
        elif value not in ("", "null", "~"):
            given[name] = _scalar(value).lower() if name in ("type", "scope", "status") else _scalar(value)
    for name, ours in (("type", get_args(MemoryType)), ("status", _STATUSES)):
        if foreign and given.get(name, ours[0]) not in ours:
            foreign[name], given[name] = written[name], "fact" if name == "type" else "active"
    return given, foreign


def _scalar(value: str) -> str:
    value = value.strip()
    if value.startswith('"'):
        with suppress(ValueError):
            return str(json.JSONDecoder().raw_decode(value)[0])
    if quoted := re.fullmatch(r"'(.*)'(?:\s+#.*)?", value):
        return quoted[1].replace("''", "'")
    return value.partition(" #")[0].strip()


def _said(fields: dict[str, Any]) -> dict[str, Any]:
    said = {name: fields[name] for name in EDITABLE if fields.get(name) not in (None, "", _UNSAID.get(name))}
    return said | {name: said[name].replace("+00:00", "Z") for name in ("valid_from", "valid_until") if name in said}


def changes(old: MemoryPage, new: MemoryPage) -> dict[str, Any]:
    """The arguments of `memory_update` that turn one into the other."""
    usual = _UNSAID | {"type": "fact"}
    names = [name for name in EDITABLE if old.fields.get(name) != new.fields.get(name)]
    changed = {name: (usual | new.fields)[name] for name in names if name in usual | new.fields}
    if cleared := [name for name in names if name not in changed]:
        changed["clear"] = cleared
    return changed | ({"content": new.text} if new.text != old.text else {})


def _line(name: str, value: Any) -> str:
    return "" if value is None else f"{name}: {_yaml(value)}\n"


def _yaml(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    plain = isinstance(value, str) and re.fullmatch(r"(?!null$)\w(?:[\w./-]|:(?=\d))*", value)
    return str(value) if plain else json.dumps(value, ensure_ascii=False)


def _both(ours: str, theirs: str) -> str:
    return ours if ours == theirs else f"<<<<<<< this page\n{ours}=======\n{theirs}>>>>>>> the gateway\n"


def _hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
