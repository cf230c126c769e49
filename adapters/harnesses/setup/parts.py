"""The kinds of thing that Handoff adds to a harness. Each can be added twice, and taken out again."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from handoff.adapters.harnesses.setup.files import Keys, SettingsFile
from handoff.adapters.harnesses.setup.launcher import is_our_hook
from handoff.adapters.harnesses.setup.toml_text import TomlText

SIGNATURE = "Written by `handoff setup`"
_COMMAND_KEYS = ("powershell", "bash", "command")


@dataclass(frozen=True)
class ServerEntry:
    """The MCP server's entry. What the user added to it stays, and so does an entry of theirs that names a URL."""

    path: Path
    table: str
    entry: dict[str, Any]
    defaults: dict[str, Any] = field(default_factory=dict)
    """Keys that the user is free to change."""
    environment: dict[str, str] = field(default_factory=dict)
    environment_key: str = "env"
    forwarded: Sequence[str] = ()
    """Variables that the entry passes on by name, as `${NAME}`."""
    is_former: bool = False
    """An entry here is kept up to date, but none is made."""

    @property
    def keys(self) -> tuple[str, str]:
        return (self.table, "handoff")

    def add(self, file: SettingsFile) -> None:
        present = file.get(self.keys, dict)
        references = {name: f"${{{name}}}" for name in self.forwarded}
        if present is None:
            environment = self.environment | references
            if not self.is_former:
                file.set(
                    self.keys, self.entry | self.defaults | ({self.environment_key: environment} if environment else {})
                )
        elif not is_remote(present):
            for key, value in (self.defaults | self.entry).items():
                if key not in present or (key in self.entry and present[key] != value):
                    file.set((*self.keys, key), value)
            for name, reference in references.items():
                # `gemini mcp add` saves the value in place of its name. Any other value is the user's own.
                if file.get(keys := (*self.keys, self.environment_key, name)) in (None, os.environ.get(name)):
                    file.set(keys, reference)
            home = (*self.keys, self.environment_key, "HANDOFF_HOME")
            if not self.environment and file.get(home) is not None:
                file.delete(home)
            elif file.get(home) != self.environment.get("HANDOFF_HOME"):
                file.set(home, self.environment["HANDOFF_HOME"])

    def remove(self, file: SettingsFile) -> None:
        if (present := file.get(self.keys, dict)) is not None and not is_remote(present):
            file.delete(self.keys)


def is_remote(entry: dict[str, Any]) -> bool:
    return "url" in entry or "httpUrl" in entry


@dataclass(frozen=True)
class Approval:
    """Whether Codex asks before it runs one of the server's tools. It is part of the entry, and goes with that."""

    path: Path
    entry: tuple[str, str]
    tool: str
    mode: str = "approve"
    overrides: bool = False
    """Otherwise a choice that the user has made stands, for this tool or for all."""

    def add(self, file: SettingsFile) -> None:
        entry, keys = file.get(self.entry, dict), (*self.entry, "tools", self.tool, "approval_mode")
        if entry is None or is_remote(entry) or (present := file.get(keys)) == self.mode:
            return
        if self.overrides or not (present or "default_tools_approval_mode" in entry):
            file.set(keys, self.mode)

    def remove(self, file: SettingsFile) -> None:
        pass


@dataclass(frozen=True)
class Hooks:
    """Handoff's hooks in a settings file. New hooks go last and old ones change in place, because Codex trusts a hook
    by its position."""

    path: Path
    handlers: Sequence[tuple[Keys, dict[str, Any]]]
    """Each with the keys of the list that it belongs in."""
    grouped: bool = False
    """Whether a list holds groups, `{"hooks": [handler]}`."""
    versioned: bool = False

    def add(self, file: SettingsFile) -> None:
        if self.versioned and file.get(("version",)) is None:
            file.set(("version",), 1)
        for keys, handler in self.handlers:
            place = next((place for place in _ours(file) if self._serves(file, place, keys, handler)), None)
            if place is None:
                file.set((*keys, len(file.get(keys, list) or ())), {"hooks": [handler]} if self.grouped else handler)
            elif _command(file.get(place)) != _command(handler):
                key = next(key for key in _COMMAND_KEYS if key in handler)
                file.set((*place, key), handler[key])
        places = _ours(file)
        kept = [next(place for place in places if self._serves(file, place, *wanted)) for wanted in self.handlers]
        for place in reversed(places):
            if place not in kept:
                self._delete(file, place)

    def remove(self, file: SettingsFile) -> None:
        for place in reversed(_ours(file)):
            self._delete(file, place)
        if self.versioned and file.changes and file.document.data == {"version": 1}:
            file.delete(("version",))

    @staticmethod
    def _serves(file: SettingsFile, place: Keys, keys: Keys, handler: dict[str, Any]) -> bool:
        return place[: len(keys)] == keys and file.get(place).get("event") == handler.get("event")

    @staticmethod
    def _delete(file: SettingsFile, place: Keys) -> None:
        last_of_its_group = len(place) > 3 and len(file.get(place[:-1])) == 1
        file.delete(place[:-2] if last_of_its_group else place)


def _command(handler: dict[str, Any]) -> Any:
    return next(filter(None, map(handler.get, _COMMAND_KEYS)), None)


def _ours(file: SettingsFile) -> list[Keys]:
    def within(value: Any, keys: Keys) -> list[Keys]:
        if isinstance(value, dict) and is_our_hook(_command(value)):
            return [keys]
        members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
        return [place for key, inner in members for place in within(inner, (*keys, key))]

    return within(file.get(("hooks",)), ("hooks",))


@dataclass(frozen=True)
class Default:
    """A top-level TOML setting, unless the user has their own. Its comment is how `remove` tells them apart."""

    path: Path
    key: str
    value: int

    @property
    def line(self) -> str:
        return f"{self.key} = {self.value}  # {SIGNATURE}"

    def add(self, file: SettingsFile) -> None:
        if isinstance(file.document, TomlText) and file.get((self.key,)) is None:
            file.document.prepend(self.line)
            file.text = file.document.text
            file.changes.append(f"+ {self.key}: {self.value}")

    def remove(self, file: SettingsFile) -> None:
        if isinstance(file.document, TomlText) and self.line in file.document.text.splitlines():
            file.document.drop(self.line)
            file.text = file.document.text
            file.changes.append(f"- {self.key}")


@dataclass(frozen=True)
class WholeFile:
    """A skill or a plugin. One without the signature is the user's own, and stays."""

    path: Path
    text: str
    what: str

    def add(self, file: SettingsFile) -> None:
        if file.text != self.text and (not file.text or SIGNATURE in file.text):
            file.text = self.text
            file.changes.append(f"+ {self.what}")

    def remove(self, file: SettingsFile) -> None:
        if file.text and SIGNATURE in file.text:
            file.text = None
            file.changes.append(f"- {self.what}")


Part = ServerEntry | Approval | Hooks | Default | WholeFile
