"""Sends one operation to a gateway by its route, and turns the answer back into a reply or an error."""

import json
import random
import time
from collections.abc import Mapping
from datetime import timedelta
from typing import Any, Self
from urllib.parse import quote

import httpx
from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from handoff.adapters.common.routes import ROUTES, Route
from handoff.adapters.common.tracing import outgoing_context
from handoff.gateway.base.errors import HandoffError, InvalidInput, Misconfigured, RateLimited, Unavailable
from handoff.gateway.base.json_input import screen
from handoff.gateway.base.operation import Operation, Replied
from handoff.gateway.base.settings import is_loopback, parse_duration
from handoff.gateway.handoffs.api import resolve_operation

_LONGEST_WAIT = 3600


class Transport:
    def __init__(
        self,
        url: str,
        token: str | httpx.Auth | None = None,
        agent: str | None = None,
        project: str | None = None,
        *,
        timeout: float = 60,
    ) -> None:
        """`agent` and `project` are defaults for every call. Safe to share between threads.

        A call that is over the rate limit waits and is sent again, for up to `timeout` seconds.
        """
        self.url, self.agent, self.project, self.timeout = url.rstrip("/"), agent, project, timeout
        if isinstance(token, httpx.Auth):
            self._http = http_client(self.url, auth=token)
            return
        token = token.strip() if token else None
        if token and not (token.isascii() and token.isprintable()):
            raise Misconfigured("The token holds characters that no token has. Copy it again.")
        self._http = http_client(self.url, headers={"Authorization": f"Bearer {token}"} if token else {})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def call(
        self, operation: Operation[Any, Replied], arguments: Mapping[str, Any], *, agent: str | None = None
    ) -> Replied:
        operation, arguments = resolve_operation(operation, arguments)
        given = {name: value for name, value in arguments.items() if value is not None}
        if self.project and not given.keys() & {"project", "project_id"}:
            given["project_id"] = self.project
        route, path = _route(operation, given)
        headers = {"Handoff-Agent": quote(name, errors="replace")} if (name := agent or self.agent) else {}
        headers |= outgoing_context()
        if route.has_body:
            headers["Content-Type"] = "application/json"
        else:
            screen(given, 32)  # A URL cannot carry what JSON can escape.
        wait = parse_duration(_plain(given["wait"])) if "wait" in given else 0
        try:
            request = self._http.build_request(
                route.method,
                self.url + path,
                params=None if route.has_body else {name: _in_query(value) for name, value in given.items()},
                content=json.dumps(given, default=_plain) if route.has_body else None,
                headers=headers,
                timeout=self.timeout + (max(0, min(wait, _LONGEST_WAIT)) if isinstance(wait, int | float) else 0),
            )
        except httpx.InvalidURL:
            raise InvalidInput("The arguments are too long for a URL. Shorten them.") from None
        return self._send(operation, request)

    def _send(self, operation: Operation[Any, Replied], request: httpx.Request) -> Replied:
        give_up_at = time.monotonic() + self.timeout
        while True:
            try:
                return self._reply(operation, self._http.send(request))
            except httpx.HTTPError as error:
                raise no_answer(self.url, error) from error
            except RateLimited as refusal:
                # It did nothing, so any call is safe to repeat. The other limits do not pass by waiting.
                pause = refusal.details.get("retry_after", 1) * random.uniform(1, 1.25)
                if refusal.details.get("limit") != "rate_limit" or time.monotonic() + pause > give_up_at:
                    raise
                time.sleep(pause)

    def _about(
        self, operation: Operation[Any, Replied], handoff_id: str | None, fields: dict[str, Any], **named: Any
    ) -> Replied:
        return self.call(operation, {"handoff_id": handoff_id, **named, **fields})

    def _reply(self, operation: Operation[Any, Replied], response: httpx.Response) -> Replied:
        try:
            if response.is_success:
                return operation.reply.model_validate_json(response.content)
            problem = response.json()
            details = {name: problem[name] for name in problem.keys() - {"type", "title", "status", "detail", "code"}}
            refusal = HandoffError.from_code(problem["code"], problem["detail"], **details)
        except (ValidationError, ValueError, KeyError, AttributeError):
            refusal = Unavailable(
                f"{self.url} answered with status {response.status_code}, and not as a Handoff gateway does. "
                "Check the URL and any proxy in front of it."
            )
        raise refusal


def connection_options(url: str) -> dict[str, Any]:
    """Return the arguments of an HTTP client for this gateway."""
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host:
        raise Misconfigured("The gateway's URL must look like https://handoff.example.com.")
    return {
        "trust_env": not is_loopback(address.host),  # A proxy cannot reach this machine's own addresses.
        # Loading certificates takes longer than a plain request. SSL_CERT_FILE counts for every host.
        "verify": address.scheme == "https" and httpx.create_ssl_context(),
    }


def http_client(url: str, **options: Any) -> httpx.Client:
    return httpx.Client(**connection_options(url), **options)


def no_answer(url: str, error: Exception) -> Unavailable:
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return Unavailable(
            f"The certificate of {url} is not trusted. If your company issued it, name its root in SSL_CERT_FILE."
        )
    return Unavailable(
        f"The gateway at {url} gave no answer ({type(error).__name__}). Check the URL, and that it runs."
    )


def _route(operation: Operation[Any, Any], given: dict[str, Any]) -> tuple[Route, str]:
    """Moves the fields that belong in the path out of `given`."""
    candidates = [route for route in ROUTES if route.operation is operation]
    for alias, name in operation.request.aliases.items():
        if alias in given and name not in given and name in candidates[0].path_fields:
            given[name] = given.pop(alias)
    for route in candidates:
        if all(str(given.get(name, "")).strip() for name in route.path_fields):
            values = {name: str(given.pop(name)) for name in route.path_fields}
            screen(values, 2)
            # Dots too, or a name such as ".." would be read as a step up.
            steps = {
                name: quote(" ".join(value.split()), safe="").replace(".", "%2E") for name, value in values.items()
            }
            return route, route.path.format(**steps)
    missing = next(name for name in candidates[-1].path_fields if not str(given.get(name, "")).strip())
    raise InvalidInput(f"{missing}: this field is required.", field=missing)


def _plain(value: Any) -> Any:
    return f"{value.total_seconds()}s" if isinstance(value, timedelta) else to_jsonable_python(value)


def _in_query(value: Any) -> str:
    plain = _plain(value)
    return plain if isinstance(plain, str) else json.dumps(plain)
