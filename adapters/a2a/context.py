"""What a binding knows of a request besides its params: the caller, the agent addressed, the version, extensions."""

import re
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, NamedTuple

from a2a.utils.errors import VersionNotSupportedError

from handoff.adapters.a2a.errors import malformed
from handoff.adapters.a2a.params import Json
from handoff.agent_card import extension
from handoff.gateway.access.caller import Caller
from handoff.gateway.errors import InvalidInput

DOOR = "a2a"
CURRENT_VERSION = "1.0"

_VERSION = re.compile(r"(\d+\.\d+)(\.\d+)?")


class Context(NamedTuple):
    caller: Caller
    base_url: Callable[[], str]
    agent: tuple[str, str] | None = None
    """The project and the name of the agent addressed, if it is not the gateway itself."""
    extensions: tuple[str, ...] = ()
    legacy: bool = False
    while_connected: Callable[[Awaitable[Any]], Awaitable[Any]] = lambda waiting: waiting
    """Gives up a wait when the client hangs up. A binding that cancels dropped calls itself needs none."""
    trace_context: Json | None = None
    """From gRPC's metadata. The web server takes it from HTTP headers itself."""

    def addressed_by(self, params: Json) -> "Context":
        """A tenant is `project/name`. An agent's own URL outranks it."""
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


def active_extensions(headers: Iterable[str]) -> tuple[str, ...]:
    """Of those that the A2A-Extensions headers ask for, the ones that this gateway has."""
    asked = {uri.strip() for header in headers for uri in header.split(",")}
    return (extension.URI,) if extension.URI in asked else ()
