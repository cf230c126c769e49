"""What setting up or removing would change, in each harness and in this machine's own settings.

A harness with one bad file is left alone altogether.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from handoff.adapters.auth.cli_login import flows, saved
from handoff.adapters.harnesses.catalog import HARNESSES, Harness
from handoff.adapters.harnesses.setup.files import SettingsFile
from handoff.adapters.harnesses.setup.launcher import Launcher
from handoff.adapters.harnesses.setup.layouts import all_parts, call_approval, settings_parts
from handoff.adapters.harnesses.setup.parts import Part, ServerEntry, WholeFile
from handoff.gateway.base.errors import Misconfigured
from handoff.gateway.base.settings import Settings


@dataclass
class SetupPlan:
    harness: Harness
    files: list[SettingsFile] = field(default_factory=list)
    """Those that change."""
    fault: str | None = None

    @property
    def approves_calls(self) -> bool:
        return any("agent_call" in change and "approve" in change for file in self.files for change in file.changes)

    def apply(self) -> None:
        try:
            for file in self.files:
                file.write()
        except Misconfigured as error:
            self.fault = error.message


def plan(
    harnesses: Sequence[Harness], launcher: Launcher, *, remove: bool = False, approve_calls: bool | None = None
) -> list[SetupPlan]:
    # Several harnesses share one folder of skills: the first to come writes it, and the last to go removes it.
    staying = [
        other for other in HARNESSES.values() if remove and other not in harnesses and is_set_up(other, launcher)
    ]
    settled = {part.path for other in staying for part in all_parts(other, launcher)}
    plans = []
    for harness in harnesses:
        parts = [part for part in all_parts(harness, launcher) if part.path not in settled]
        parts += call_approval(harness, approve_calls)
        try:
            files = changed_files(parts, remove=remove)
            for file in files:
                file.check_writable()
        except Misconfigured as error:
            plans.append(SetupPlan(harness, fault=error.message))
        else:
            plans.append(SetupPlan(harness, files))
            settled |= {part.path for part in parts}
    return plans


def changed_files(parts: Sequence[Part], *, remove: bool = False) -> list[SettingsFile]:
    files: dict[Path, SettingsFile] = {path: SettingsFile(path) for path in dict.fromkeys(part.path for part in parts)}
    for part in parts:
        (part.remove if remove else part.add)(files[part.path])
    changed = [file for file in files.values() if file.changes]
    for file in changed:
        if (file.text or "").strip() in ("", "{}") and file.text is not None and not file.path.is_symlink():
            file.text = None
    return changed


def is_set_up(harness: Harness, launcher: Launcher) -> bool:
    """Return whether a harness has Handoff's settings, even in part, or by another installation."""
    own = [part for part in settings_parts(harness, launcher) if not isinstance(part, WholeFile)]
    with suppress(Misconfigured):
        return bool(changed_files(own, remove=True)) or any(
            SettingsFile(part.path).get(part.keys) for part in own if isinstance(part, ServerEntry)
        )
    return True


class Joining:
    """Points this machine at a team's gateway. A token is saved as a login, which only its owner can read. With no
    login, the URL goes in config.toml."""

    def __init__(self, settings: Settings, typed_url: str) -> None:
        self.url = flows.gateway_url(typed_url)
        self._home = settings.home
        self.login = saved.login_for(settings.home, self.url)
        # A token that was set beside another gateway's URL is that gateway's, and is sent to no other.
        usable = settings.token and (not settings.url or saved.same_gateway(settings.url, self.url))
        is_new = usable and not (self.login and self.login.access_token == settings.token)
        self._token = settings.token if is_new else None
        self._config = SettingsFile(settings.home / "config.toml")
        self._configured = self._config.get(("url",))
        # Consent to capture was given for another store.
        moving = not (settings.url and saved.same_gateway(settings.url, self.url))
        if moving and str(self._config.get(("capture",))).strip().lower() == "on":
            self._config.delete(("capture",))
        self.captures = settings.capture == "on" and not self._config.changes

    @property
    def changes(self) -> list[str]:
        if self._token:
            return [f"+ use {self.url}, and keep your token in {self._home}", *self._config.changes]
        return [*([f"+ use {self.url}"] if self._needs_url() else []), *self._config.changes]

    def _needs_url(self) -> bool:
        return not saved.same_gateway(self._configured, self.url) if self._configured else not self.login

    def apply(self, tell: Callable[[str], None], *, may_sign_in: bool) -> None:
        from handoff.adapters.client.client import Client

        made = saved.Login(self.url, self._token) if self._token else None
        if may_sign_in and not (made or self.login):
            made = flows.sign_in(self.url, tell, browser=True)
        if made:
            with Client(made.url, made.access_token) as client:
                client.whoami()
            self.login = made
        if self._needs_url():
            self._config.set(("url",), self.url)
        if self._config.changes:
            with saved.locked(self._home):
                self._config.write()
        if made:
            flows.keep(self._home, made, tell)
