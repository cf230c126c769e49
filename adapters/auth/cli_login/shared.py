"""Putting the saved login on each request, and refreshing it for every process that shares it."""

import time
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from handoff.adapters.auth.cli_login.saved import Login, locked, login_for, save_login
from handoff.gateway.base.errors import Unauthenticated


class SharedLogin(httpx.Auth):
    """Reads the file for each request, so a long-running process follows refreshes, logouts and new logins."""

    def __init__(self, home: Path, url: str) -> None:
        self._home, self._url = home, url

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        login = self._saved()
        if login.refresh_token and time.time() >= login.refresh_at:
            login = self._successor_of(login)
        if (yield _bearing(request, login)).status_code != 401:
            return
        # Another process may have refreshed it meanwhile, or this machine's clock is behind.
        if (yield _bearing(request, self._successor_of(login))).status_code == 401:
            raise self._ended()

    def _successor_of(self, stale: Login) -> Login:
        # Python waits for such a thread as it exits, so Ctrl-C cannot fall between spending a token and saving one.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(self._refresh, stale).result()

    def _refresh(self, stale: Login) -> Login:
        """A refresh token works once, and a second use ends the login."""
        from handoff.adapters.auth.cli_login import oauth  # Most commands need not wait for authlib to load.

        with locked(self._home):
            login = self._saved()
            if login.access_token != stale.access_token:
                return login
            if not login.refresh_token:
                raise self._ended()
            try:
                login = oauth.refresh(login)
            except oauth.OAuthError:
                raise self._ended() from None
            save_login(self._home, login)
            return login

    def _saved(self) -> Login:
        if login := login_for(self._home, self._url):
            return login
        raise Unauthenticated(f"You are no longer logged in to {self._url}. Run `handoff login {self._url}`.")

    def _ended(self) -> Unauthenticated:
        return Unauthenticated(f"Your login to {self._url} has expired or was revoked. Run `handoff login`.")


def _bearing(request: httpx.Request, login: Login) -> httpx.Request:
    request.headers["Authorization"] = f"Bearer {login.access_token}"
    return request
