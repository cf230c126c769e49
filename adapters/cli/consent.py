"""What the user has allowed Handoff to keep, which config.toml remembers."""

import os
from pathlib import Path

import tomlkit

from handoff.adapters.cli import terminal
from handoff.adapters.harnesses.catalog import shell_sessions
from handoff.gateway.base.errors import Misconfigured
from handoff.gateway.base.files import create_private_file
from handoff.gateway.base.settings import Settings

_SETTING = "capture_assistant"
_WHY = """
Handoff can also keep a little of what your coding agent says: its recent findings, and its summary when it compacts.
The next agent then learns why, and not only what was done. These words may quote your code. Secrets are masked, no
transcript is stored, and they go where your handoffs go, which is now {where}."""


def may_keep_replies(settings: Settings) -> bool:
    """Return whether the assistant's own words may be kept. A person at a terminal who has not yet said is asked."""
    path = settings.home / "config.toml"
    if not terminal.can_ask() or any(shell_sessions()) or _is_answered(path):
        return settings.capture_assistant
    terminal.tell(_WHY.format(where=settings.url or "the store on this machine"))
    agreed = terminal.agrees("Keep the assistant's own words?")
    try:
        save_setting(settings.home, _SETTING, agreed)
    except Misconfigured as error:
        terminal.tell(f"Your answer was not remembered: {error.message}")
    else:
        terminal.tell(f"You will not be asked again. To change it, set {_SETTING} in {path}.")
    if agreed and settings.url:
        terminal.tell("The gateway keeps what hooks send of them only if its admin has set accept_assistant_text.")
    return agreed


def save_setting(home: Path, name: str, value: str | bool) -> None:
    path = (home / "config.toml").resolve()
    try:
        config = _read(path)
        config[name] = value
        create_private_file(path, tomlkit.dumps(config), overwrite=True)
    except OSError as error:
        raise Misconfigured(
            f"{path} cannot be written: {error.strerror}. Fix that, or set HANDOFF_{name.upper()}."
        ) from None


def _is_answered(path: Path) -> bool:
    return bool(os.environ.get(f"HANDOFF_{_SETTING.upper()}")) or _SETTING in _read(path)


def _read(path: Path) -> tomlkit.TOMLDocument:
    return tomlkit.parse(path.read_bytes().decode("utf-8-sig") if path.exists() else "")
