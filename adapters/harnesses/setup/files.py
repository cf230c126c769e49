"""One of a harness's files: read, changed in memory with a note of each change, and then written whole."""

import json
import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from handoff.adapters.harnesses.setup.json_text import JsonText
from handoff.adapters.harnesses.setup.toml_text import TomlText
from handoff.gateway.base.errors import Misconfigured
from handoff.gateway.base.files import atomic_file

Keys = tuple[str | int, ...]


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.changes: list[str] = []
        """They quote only what Handoff writes. A diff would also show the lines nearby, where people keep tokens."""
        self.text: str | None = None
        """None when there is to be no file."""
        try:
            content = path.read_bytes()
        except FileNotFoundError:
            content = None
        except OSError as error:
            raise self.fault(f"cannot be read: {error.strerror}") from None
        self._encoding = json.detect_encoding(content or b"")
        if content is not None:
            try:
                self.text = content.decode(self._encoding, "surrogateescape")
            except UnicodeError:
                raise self.fault("is not text") from None

    def fault(self, what: str, fix: str = "Fix it") -> Misconfigured:
        return Misconfigured(f"{self.path} {what}. It was left as it is. {fix}, then run `handoff setup` again.")

    @cached_property
    def document(self) -> JsonText | TomlText:
        try:
            return (TomlText if self.path.suffix == ".toml" else JsonText)(self.text or "")
        except (ValueError, RecursionError) as error:
            raise self.fault(f"does not parse: {error}") from None

    def get(self, keys: Keys, kind: type = object) -> Any:
        """Return a setting. None if it is absent or null."""
        value: Any = self.document.data
        for depth, key in enumerate(keys):
            if isinstance(key, str) and not isinstance(value, dict):
                raise self.fault(f"should have a table of settings at {_dotted(keys[:depth])}")
            table: Any = value
            if (value := table.get(key) if isinstance(key, str) else table[key]) is None:
                return None
        if not isinstance(value, kind):
            raise self.fault(f"should have a {'list' if kind is list else 'table of settings'} at {_dotted(keys)}")
        return value

    def set(self, keys: Keys, value: Any) -> None:
        self.changes.append(f"+ {_dotted(keys)}: {json.dumps(value, ensure_ascii=False)}")
        while len(keys) > 1 and self.get(keys[:-1]) is None:
            keys, value = keys[:-1], {keys[-1]: value} if isinstance(keys[-1], str) else [value]
        try:
            self.document.set(keys, value)
        except ValueError:
            raise self.fault(f"is laid out so that {_dotted(keys)} cannot be added", "Simplify that table") from None
        self.text = self.document.text

    def delete(self, keys: Keys) -> None:
        """Remove a setting, with the tables and lists that held nothing else."""
        self.changes.append(f"- {_dotted(keys)}")
        while len(keys) > 1 and len(self.get(keys[:-1])) == 1:
            keys = keys[:-1]
        self.document.delete(keys)
        self.text = self.document.text

    def check_writable(self) -> None:
        target = Path(os.path.realpath(self.path))
        folder = next(folder for folder in target.parents if folder.exists())
        if not os.access(folder, os.W_OK) or (target.exists() and not target.stat().st_mode & 0o200):
            raise self.fault("is read-only", "Make it and its folder writable")

    def write(self) -> None:
        target = Path(os.path.realpath(self.path))  # A link into a dotfiles repository stays a link.
        try:
            if self.text is None:
                self.path.unlink(missing_ok=True)
                if self.path.name == "SKILL.md":
                    with suppress(OSError):
                        self.path.parent.rmdir()
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                with atomic_file(target, keep_mode=True) as file:
                    file.write(self.text.encode(self._encoding, "surrogateescape"))
        except OSError as error:
            raise self.fault(f"cannot be written: {error.strerror}", "Fix that") from None


def _dotted(keys: Keys) -> str:
    return "".join(f".{key}" if isinstance(key, str) else f"[{key}]" for key in keys).lstrip(".") or "the top"
