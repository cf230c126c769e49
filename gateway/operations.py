"""Every operation, declared once. The routes, tools, skills, commands and client all derive from this list."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from handoff.gateway.access import models as access
from handoff.gateway.access.caller import Scope
from handoff.gateway.errors import InvalidInput
from handoff.gateway.handoffs import replies, requests
from handoff.gateway.request import Request

Asked = TypeVar("Asked", bound=Request)
Replied = TypeVar("Replied", bound=replies.Reply)


@dataclass(frozen=True, eq=False)
class Operation(Generic[Asked, Replied]):
    name: str
    summary: str
    request: type[Asked]
    reply: type[Replied]
    scope: Scope

    @property
    def writes(self) -> bool:
        return self.scope is not Scope.HANDOFF_READ


_READ, _WRITE = Scope.HANDOFF_READ, Scope.HANDOFF_WRITE


def _change(name: str, summary: str, request: type[Asked]) -> Operation[Asked, replies.Receipt]:
    return Operation(name, summary, request, replies.Receipt, _WRITE)


CREATE = Operation("create", "Save unfinished work as a handoff.", requests.CreateRequest, replies.Created, _WRITE)
GET = Operation("get", "Read a whole handoff, or wait for its result.", requests.GetRequest, replies.Handoff, _READ)
SEARCH = Operation("search", "Find handoffs, best match first.", requests.SearchRequest, replies.Page, _READ)
LIST = Operation("list", "List handoffs, newest first.", requests.SearchRequest, replies.Page, _READ)
RESUME = Operation("resume", "Take a handoff and get its brief.", requests.ResumeRequest, replies.Resumed, _WRITE)
PEEK = Operation("peek", "Read a handoff's brief without taking it.", requests.ResumeRequest, replies.Resumed, _READ)
UPDATE = _change("update", "Save progress as a new version of the packet.", requests.CompleteRequest)
COMPLETE = _change("complete", "Finish the work that you hold, with its result.", requests.CompleteRequest)
FAIL = _change("fail", "Give up the work that you hold, and say why.", requests.SayRequest)
RELEASE = _change("release", "Put the work that you hold back for someone else.", requests.SayRequest)
DECLINE = _change("decline", "Refuse work that is meant for you.", requests.SayRequest)
CANCEL = _change("cancel", "Withdraw work that you sent.", requests.SayRequest)
ASK = _change("ask", "Ask the sender a question; your lease pauses.", requests.SayRequest)
ANSWER = _change("answer", "Answer the holder's question.", requests.SayRequest)
COMMENT = _change("comment", "Tell the sender or the holder something.", requests.SayRequest)
ATTACH = _change("attach", "Deliver artifacts, or chunks of them, before the end.", requests.AttachRequest)
KEEP = _change("keep", "Stop a handoff that you sent from expiring.", requests.Change)
APPROVE = _change("approve", "Open your draft to the project.", requests.Change)
RENEW = _change("renew", "Extend your lease.", requests.Change)
RETRY = Operation("retry", "Open a linked copy of a handoff that has ended.", requests.Change, replies.Created, _WRITE)
DELETE = Operation("delete", "Erase a handoff; its audit trail stays.", requests.About, replies.Deleted, _WRITE)

WHOAMI = Operation("whoami", "Show who you are, and your projects.", Request, access.Identity, _READ)
AUDIT = Operation("audit", "List who did what, oldest first.", access.AuditRequest, access.AuditPage, _READ)
PROJECT_LINK = Operation(
    "project_link", "Send a repository's handoffs to a project.", access.LinkRequest, access.Linked, _WRITE
)
TOKEN_CREATE = Operation("token_create", "Make an API token.", access.TokenRequest, access.NewToken, Scope.ADMIN)

ACTIONS: Mapping[str, Operation[Any, Any]] = {
    operation.name: operation
    for operation in (
        COMPLETE,
        FAIL,
        RELEASE,
        DECLINE,
        CANCEL,
        ASK,
        ANSWER,
        COMMENT,
        ATTACH,
        KEEP,
        APPROVE,
        RENEW,
        RETRY,
    )
}
"""What `update` does instead when it is given an `action`."""

_HANDOFF_OPERATIONS: list[Any] = [CREATE, GET, SEARCH, LIST, RESUME, PEEK, UPDATE, *ACTIONS.values(), DELETE]
_ACCESS_OPERATIONS: list[Any] = [WHOAMI, AUDIT, PROJECT_LINK, TOKEN_CREATE]
OPERATIONS: Mapping[str, Operation[Any, Any]] = {
    operation.name: operation for operation in (*_HANDOFF_OPERATIONS, *_ACCESS_OPERATIONS)
}
"""The public operations."""

# A sender's view of a chain, for doors whose protocol has its own shape for it. They have no public name.
DELEGATE = Operation("delegate", "Create and start following.", requests.CreateRequest, replies.Progress, _WRITE)
PROGRESS = Operation("progress", "Where a chain stands.", requests.About, replies.Progress, _READ)
PROGRESS_LIST = Operation(
    "progress_list", "Where each chain stands.", requests.ProgressListRequest, replies.ProgressPage, _READ
)
STEPS = Operation("steps", "What happened in a chain after a cursor.", requests.StepsRequest, replies.Steps, _READ)


def intended(
    operation: Operation[Any, Any], arguments: Mapping[str, Any]
) -> tuple[Operation[Any, Any], Mapping[str, Any]]:
    """`update` with an `action` and `resume` with `peek` are other operations, with their own rights."""
    if operation is RESUME and str(arguments.get("peek")).lower() in ("true", "1", "1.0", "yes", "y", "t", "on"):
        return PEEK, arguments
    if operation is not UPDATE or "action" not in arguments:
        return operation, arguments
    action = str(arguments["action"] or "update").strip().lower()
    if action not in (*ACTIONS, "update"):
        raise InvalidInput(f"action must be one of {', '.join(ACTIONS)}, or left out.", field="action")
    return OPERATIONS[action], {name: value for name, value in arguments.items() if name != "action"}
