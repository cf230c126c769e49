"""Pointing this machine at a team's gateway, for commands, hooks and the stdio server alike."""

from collections.abc import Callable

from handoff.adapters.harnesses.files import SettingsFile
from handoff.adapters.login import saved, session
from handoff.gateway.settings import Settings


class Joining:
    """A token is saved as a login, which only its owner can read. With no login, the URL goes in config.toml."""

    def __init__(self, settings: Settings, typed_url: str) -> None:
        self.url = session.gateway_url(typed_url)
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
        from handoff.adapters.http.client import Client

        made = saved.Login(self.url, self._token) if self._token else None
        if may_sign_in and not (made or self.login):
            made = session.sign_in(self.url, tell, browser=True)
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
            session.keep(self._home, made, tell)
