"""The operations on handoffs."""

from collections.abc import Mapping
from typing import Any

from handoff.gateway.access.caller import Scope
from handoff.gateway.errors import InvalidInput
from handoff.gateway.handoffs import replies, requests
from handoff.gateway.operation import Asked, Operation, Replied, Runs


def _write(
    name: str, summary: str, request: type[Asked], reply: type[Replied], module: str
) -> Operation[Asked, Replied]:
    return Operation(name, summary, request, reply, Scope.HANDOFF_WRITE, f"handoffs.{module}:{name}")


def _change(name: str, summary: str, request: type[Asked]) -> Operation[Asked, replies.Receipt]:
    return _write(name, summary, request, replies.Receipt, "changing")


def _read(
    name: str, summary: str, request: type[Asked], reply: type[Replied], handler: str, runs: Runs = Runs.READ
) -> Operation[Asked, Replied]:
    return Operation(name, summary, request, reply, Scope.HANDOFF_READ, f"handoffs.{handler}", runs)


CREATE = _write("create", "Save unfinished work as a handoff.", requests.CreateRequest, replies.Created, "creating")
GET = _read("get", "Read a whole handoff, or wait for its result.", requests.GetRequest, replies.Handoff, "reading:get")
SEARCH = _read(
    "search", "Find handoffs, best match first.", requests.SearchRequest, replies.Page, "searching:search", Runs.SCAN
)
LIST = _read(
    "list", "List handoffs, newest first.", requests.SearchRequest, replies.Page, "searching:search", Runs.SCAN
)
RESUME = _write("resume", "Take a handoff and get its brief.", requests.ResumeRequest, replies.Resumed, "resuming")
PEEK = _read(
    "peek",
    "Read a handoff's brief without taking it.",
    requests.ResumeRequest,
    replies.Resumed,
    "resuming:peek",
    Runs.SCAN,
)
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
RENEW = _change("renew", "Extend your lease.", requests.RenewRequest)
RETRY = _write("retry", "Open a linked copy of a handoff that has ended.", requests.Change, replies.Created, "creating")
DELETE = _write("delete", "Erase a handoff; its audit trail stays.", requests.About, replies.Deleted, "changing")

_ACTIONS: list[Any] = [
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
]
ACTIONS: Mapping[str, Operation[Any, Any]] = {operation.name: operation for operation in _ACTIONS}
"""What `update` does instead when it is given an `action`."""

PUBLIC: tuple[Operation[Any, Any], ...] = (CREATE, GET, SEARCH, LIST, RESUME, PEEK, UPDATE, *_ACTIONS, DELETE)

# A sender's view of a chain, for doors whose protocol has its own shape for it.
DELEGATE = _write("delegate", "Create and start following.", requests.CreateRequest, replies.Progress, "creating")
PROGRESS = _read("progress", "Where a chain stands.", requests.ProgressRequest, replies.Progress, "progress:progress")
PROGRESS_LIST = _read(
    "progress_list",
    "Where each chain stands.",
    requests.ProgressListRequest,
    replies.ProgressPage,
    "progress:list_progress",
    Runs.SCAN,
)
STEPS = _read(
    "steps", "What happened in a chain after a cursor.", requests.StepsRequest, replies.Steps, "progress:steps"
)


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
    return ACTIONS.get(action, UPDATE), {name: value for name, value in arguments.items() if name != "action"}
