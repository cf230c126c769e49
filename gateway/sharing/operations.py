"""The operations on links."""

from typing import Any

from handoff.gateway.access.caller import Caller, Scope
from handoff.gateway.operation import Operation, Runs
from handoff.gateway.sharing import models

_READ, _WRITE = Scope.HANDOFF_READ, Scope.HANDOFF_WRITE

SHARE = Operation(
    "share",
    "Make a link at which anyone can read this version of a handoff.",
    models.ShareRequest,
    models.Shared,
    _WRITE,
    "sharing.publishing:share",
)
REVOKE = Operation(
    "revoke", "End a handoff's links.", models.RevokeRequest, models.Links, _WRITE, "sharing.publishing:revoke"
)
LINK_LIST = Operation(
    "link_list",
    "List the links in force, newest first.",
    models.LinkListRequest,
    models.Links,
    _READ,
    "sharing.publishing:list_links",
    Runs.SCAN,
)

PUBLIC: tuple[Operation[Any, Any], ...] = (SHARE, REVOKE, LINK_LIST)

VISITOR = Caller("", frozenset({_READ, _WRITE}), "link")
"""Has no account and is in no project. The operations below are all that it is used for."""
LINK_OPEN = Operation(
    "link_open", "Read a link.", models.OpenRequest, models.SharedPacket, _READ, "sharing.visiting:open_link", Runs.READ
)
LINK_POST = Operation(
    "link_post", "Make an anonymous link.", models.PostRequest, models.Shared, _WRITE, "sharing.visiting:post"
)
LINK_WITHDRAW = Operation(
    "link_withdraw", "End an anonymous link.", models.WithdrawRequest, models.Links, _WRITE, "sharing.visiting:withdraw"
)
