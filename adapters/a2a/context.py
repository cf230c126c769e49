"""What a binding knows of a request besides its params: the caller, the agent addressed, the version, extensions."""

import re
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, NamedTuple

from a2a.utils.errors import VersionNotSupportedError

from handoff.adapters.a2a.errors import malformed
from handoff.adapters.a2a.params import Json
from handoff.agent_card import extension
from handoff.gateway.base.caller import Caller, Door
from handoff.gateway.base.errors import InvalidInput

DOOR = Door("a2a", only_agents=True, must_name_project=True)
CURRENT_VERSION = "1.0"

EXTENSION_HEADERS = ("A2A-Extensions", "X-A2A-Extensions")  # The second is 0.3's.

_VERSION = re.compile(r"(\d+\.\d+)(\.\d+)?")


class Context(NamedTuple):
    caller: Caller
    base_url: Callable[[], str]
    agent: tuple[str, str] | None = None
    """The project and the name of the agent addressed, if it is not the gateway itself."""
    extensions: tuple[str, ...] = ()
    """Those of the gateway's own that the request asks for."""
    legacy: bool = False
    while_connected: Callable[[Awaitable[Any]], Awaitable[Any]] = lambda waiting: waiting
    """Gives up a wait when the client hangs up. A binding that cancels dropped calls itself needs none."""
    trace_context: Json | None = None
    """From gRPC's metadata. The web server takes it from HTTP headers itself."""
    passed_headers: dict[str, str] = {}  # noqa: RUF012
    activated: list[str] = []  # noqa: RUF012
    """The extensions that the reply should name: the gateway's own, and any that a remote agent names."""

    def addressed_by(self, params: Json) -> "Context":
        """Return the context for the request's tenant. A tenant is `project/name`. An agent's own URL outranks it."""
        tenant = params.get("tenant")
        if self.agent or not tenant:
            return self
        project, _, name = tenant.partition("/") if isinstance(tenant, str) else ("", "", "")
        if not project or not name:
            raise InvalidInput("tenant: give project/agent, as on the agent's card, or leave it out.", field="tenant")
        return self._replace(agent=(project, name))

    @property
    def routing(self) -> Json:
        return {"project_id": self.agent[0], "target_agent": self.agent[1]} if self.agent else {}


def check_version(given: str | None, served: tuple[str, ...]) -> None:
    """The versions share no method name or path, so a request that names none is still clear."""
    if given and not ((match := _VERSION.fullmatch(given.strip())) and match[1] in served):
        raise malformed(VersionNotSupportedError, f"Set A2A-Version to {' or '.join(served)}.")


def extensions_in(headers: Iterable[str]) -> list[str]:
    """Return the URIs in the values of A2A-Extensions headers, each once."""
    return list(dict.fromkeys(uri for header in headers for each in header.split(",") if (uri := each.strip())))


def with_headers(context: Context, values: Callable[[str], Iterable[str]]) -> Context:
    """Return the context with the request's extensions, and the headers that a remote agent gets.

    `values` gives a header's values by its name in lower case.
    """
    asked = extensions_in(value for name in EXTENSION_HEADERS for value in values(name.lower()))
    own = (extension.URI,) if extension.URI in asked else ()
    others = {
        EXTENSION_HEADERS[0]: ", ".join(uri for uri in asked if uri not in own),
        "baggage": ",".join(values("baggage")),
    }
    passed = {name: value for name, value in others.items() if value and value.isascii() and value.isprintable()}
    return context._replace(extensions=own, activated=list(own), passed_headers=passed)
