"""The checks that every request passes before any door sees it: Host, Origin, size and number of values."""

import asyncio
import ipaddress
import re
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from handoff.adapters.auth.throttle import client_address
from handoff.adapters.common.web import header, problem, problem_for, trace_context
from handoff.gateway.base.errors import TooLarge
from handoff.gateway.base.json_input import check_values_in_text
from handoff.gateway.base.rate_limits import REQUEST_QUOTA, RequestQuota
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.faults import log_internal_error
from handoff.gateway.telemetry.context import calling_from

_HOST = re.compile(r"([a-z0-9_.-]{1,253}|\[[0-9a-f:.]{2,45}\])(?::\d{1,5})?")


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        public = urlsplit((settings.public_url or "").lower())
        self._hosts = {"localhost", settings.host.lower(), public.hostname, *map(str.lower, settings.allowed_hosts)}
        self._origins = {origin.lower().rstrip("/") for origin in settings.allowed_origins}
        self._origins |= {f"{public.scheme}://{public.netloc}"} if public.netloc else set()
        self._is_ours = lru_cache(maxsize=64)(self._check_host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, refusal = False, self._refusal(scope)
        unread = True

        async def receive_checked() -> Message:
            """Reads the body whole, so that every door refuses an oversized one alike. That is put off until a door
            asks, so nothing is held for a caller whom it turns away."""
            nonlocal unread, refusal
            if not unread:
                return await receive()
            unread = False
            try:
                return {"type": "http.request", "body": await self._body(receive)}
            except TooLarge as error:
                refusal = problem_for(error)
                raise ClientDisconnect from None

        async def send_unless_refused(message: Message) -> None:
            nonlocal started
            if not refusal:
                started = True
                await send(message)

        visit = REQUEST_QUOTA.set(RequestQuota(client_address(scope, self._settings)))
        try:
            if not refusal:
                with calling_from(*trace_context(scope)):
                    await self._app(scope, receive_checked, send_unless_refused)
        except ClientDisconnect:
            pass
        except Exception as error:
            # Left to the server, the exception's message would be logged, and it may quote a packet.
            refusal = problem_for(log_internal_error(error))
        finally:
            REQUEST_QUOTA.reset(visit)
        if refusal and not started:
            await refusal(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        host, origin = header(scope, b"host").lower(), header(scope, b"origin").lower()
        if not self._is_ours(host):
            advice = "Set HANDOFF_PUBLIC_URL, or add the name to HANDOFF_ALLOWED_HOSTS."
            return problem(421, "unknown_host", f"The gateway does not answer to that host name. {advice}")
        if origin and origin not in self._origins and origin.partition("://")[2] != host:
            advice = "To allow it, add it to HANDOFF_ALLOWED_ORIGINS."
            return problem(403, "foreign_origin", f"The request came from another site's page. {advice}")
        if int(header(scope, b"content-length") or 0) > self._settings.max_request_bytes:
            return problem_for(self._too_large())
        return None

    def _check_host(self, host: str) -> bool:
        match = _HOST.fullmatch(host)
        if match is None:
            return False
        if self._hosts & {"*", host, match[1]}:
            return True
        try:
            # DNS rebinding needs a name, so a bare address is safe.
            return bool(ipaddress.ip_address(match[1].strip("[]")))
        except ValueError:
            return False

    async def _body(self, receive: Receive) -> bytes:
        pieces, size, more = [], 0, True
        while more:
            message = await receive()
            if message["type"] == "http.disconnect":
                raise ClientDisconnect
            pieces.append(piece := message.get("body", b""))
            if (size := size + len(piece)) > self._settings.max_request_bytes:
                raise self._too_large()
            more = message.get("more_body", False)
        if len(body := b"".join(pieces)) > self._settings.max_values:
            await asyncio.to_thread(check_values_in_text, body, self._settings.max_values)
        return body

    def _too_large(self) -> TooLarge:
        return TooLarge(
            f"The request is over {self._settings.max_request_bytes:,} bytes (max_request_bytes). "
            "Send a URL or a path for long material.",
            limit="max_request_bytes",
        )
