"""settings.md: every setting, with its variable, default and meaning."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import MISSING, Field, fields
from typing import Any

from handoff.gateway.base.providers import PRESETS, Provider
from handoff.gateway.base.settings import Settings
from tools.reference import docstrings
from tools.reference.markup import Row, codes, paragraphs, prose, table

_HEADINGS = ("Setting", "Variable", "Default", "Meaning")
_DURATIONS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_SIZES = {"GiB": 1024**3, "MiB": 1024**2, "KiB": 1024, "bytes": 1}


def rows(kind: type[Settings | Provider], prefix: str) -> dict[str, Row]:
    return {
        setting.name: (
            f"`{setting.name}`",
            "" if setting.name == "providers" else f"`{prefix}{setting.name.upper()}`",
            _shown(setting, setting.default),
            prose(docstrings.of_attribute(kind, setting.name)),
        )
        for setting in fields(kind)
    }


def blocks() -> Iterator[str]:
    yield "# Settings"
    yield from paragraphs(Settings.__doc__)
    settings = rows(Settings, "HANDOFF_")
    _, *sections = re.split(r"(?m)^    # Section: (.+)$", inspect.getsource(Settings))
    for heading, source in zip(sections[::2], sections[1::2], strict=True):
        yield f"## {heading}"
        yield table(_HEADINGS, [row for name, row in settings.items() if f"\n    {name}: " in source])
    yield "## Identity providers"
    yield from paragraphs(Provider.__doc__)
    yield table(_HEADINGS, [*rows(Provider, "HANDOFF_SSO_").values()])
    yield "A provider's `kind` changes these defaults."
    presets: list[Row] = [
        (f"`{kind}`", f"`{setting.name}`", _shown(setting, preset[setting.name]))
        for kind, preset in PRESETS.items()
        for setting in fields(Provider)
        if setting.name in preset
    ]
    yield table(("Kind", "Setting", "Default"), presets)


def _shown(setting: Field[Any], value: Any) -> str:
    if value in (MISSING, None, ()):
        return ""
    if isinstance(value, bool):
        return f"`{str(value).lower()}`"
    if isinstance(value, str | tuple):
        return codes([value] if isinstance(value, str) else value)
    if value and setting.type is float:
        return next(
            (f"`{value // size:g}{unit}`" for unit, size in _DURATIONS.items() if not value % size), f"`{value}`"
        )
    if value and setting.name.endswith("_bytes"):
        return next(f"`{value}` ({value // size} {unit})" for unit, size in _SIZES.items() if not value % size)
    return f"`{value}`"
