"""Reaching other servers through the operator's proxy."""

import base64
import ssl
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

import httpcore
import httpx

from handoff.gateway.base.destinations import uses_proxy
from handoff.gateway.base.settings import Settings

_ADVICE = {
    403: " If it admits hosts by name, list this one in allowed_outbound. If it need not see it, in outbound_direct.",
    **dict.fromkeys((401, 407), " Check the user name and password in outbound_proxy."),
}


class ProxyFailed(httpx.ConnectError):
    """The other server has been sent nothing. The message says what the operator can do, and holds no secret."""


def proxy_options(url: str, settings: Settings) -> dict[str, Any]:
    """Return a client's options for a server that the operator chose, to which the address rules do not apply. Without
    `outbound_proxy` there are none, and the client follows the usual proxy variables."""
    if uses_proxy(urlsplit(url).hostname or "", settings):
        return {"proxy": settings.outbound_proxy}
    return {"mounts": dict.fromkeys(("http://", "https://", "all://"))} if settings.outbound_proxy else {}


async def tunnel(proxy_url: str, tls: ssl.SSLContext, host: str, port: int, timeout: float | None) -> Any:
    """Return a stream to the host. Plain HTTP is tunnelled too, so the proxy goes to the host that it is given here,
    whatever the request names."""
    proxy, target = urlsplit(proxy_url), f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    headers = {"Host": target}
    if proxy.username:
        login = unquote_to_bytes(f"{proxy.username}:{proxy.password or ''}")
        headers["Proxy-Authorization"] = f"Basic {base64.b64encode(login).decode()}"
    url = httpcore.URL(scheme=proxy.scheme, host=proxy.hostname or "", port=proxy.port, target=target)
    timeouts = {"timeout": dict.fromkeys(("connect", "read", "write"), timeout)}
    connection = httpcore.AsyncHTTPConnection(url.origin, ssl_context=tls)
    try:
        response = await connection.handle_async_request(
            httpcore.Request("CONNECT", url, headers=list(headers.items()), extensions=timeouts)
        )
    except httpcore.TimeoutException:
        raise ProxyFailed(f"The proxy (outbound_proxy) gave no way to {target} in time.") from None
    except (httpcore.NetworkError, httpcore.ProtocolError, ssl.SSLError) as error:
        cause = "does not speak HTTP" if isinstance(error, httpcore.ProtocolError) else f"cannot be reached: {error}"
        raise ProxyFailed(f"The proxy (outbound_proxy) {cause}.") from None
    if not 200 <= response.status < 300:
        await response.aclose()
        advice = _ADVICE.get(response.status, "")
        raise ProxyFailed(f"The proxy (outbound_proxy) answered {response.status} for {target}.{advice}")
    return response.extensions["network_stream"]
