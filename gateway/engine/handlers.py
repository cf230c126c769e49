"""Binding functions to operations and to due times. The registry loads a family's on first use."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from handoff.gateway.base.caller import Caller
from handoff.gateway.base.operation import Asked, Operation, Replied
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.call import AsyncContext, Call, Write
from handoff.gateway.store.keys import Key

_Call = TypeVar("_Call", bound=Call)
_Handler = Callable[[_Call, Asked], Replied]
_Orchestrator = Callable[[AsyncContext, Asked], Awaitable[Replied]]
_Prepared = TypeVar("_Prepared")
_Preparer = Callable[[Caller, Settings, Key, Asked], _Prepared]
DueRule = Callable[[Write], None]

HANDLERS: dict[Operation[Any, Any], _Handler[Any, Any, Any]] = {}
ORCHESTRATORS: dict[Operation[Any, Any], _Orchestrator[Any, Any]] = {}
PREPARERS: dict[Operation[Any, Any], _Preparer[Any, Any]] = {}
DUE_RULES: dict[str, DueRule] = {}


def handles(
    operation: Operation[Asked, Replied],
) -> Callable[[_Handler[_Call, Asked, Replied]], _Handler[_Call, Asked, Replied]]:
    """Bind the function that runs the operation in one transaction. mypy holds it to the request and the reply."""
    return partial(_bind, HANDLERS, operation)


def prepares(
    operation: Operation[Asked, Any],
) -> Callable[[_Preparer[Asked, _Prepared]], _Preparer[Asked, _Prepared]]:
    """Bind the part of a write that needs nothing stored. It runs before the lock is taken, and gives `prepared`."""
    return partial(_bind, PREPARERS, operation)


def orchestrates(
    operation: Operation[Asked, Replied],
) -> Callable[[_Orchestrator[Asked, Replied]], _Orchestrator[Asked, Replied]]:
    """Bind a coroutine for an operation that waits on something slow, such as a model, between its transactions."""
    return partial(_bind, ORCHESTRATORS, operation)


def when_due(table: str) -> Callable[[DueRule], DueRule]:
    """Bind what happens to the table's rows whose `due_at` has passed. It must move or clear each one's."""
    return partial(_bind, DUE_RULES, table)


def _bind(bound: dict[Any, Any], key: object, function: Any) -> Any:
    if bound.setdefault(key, function) is not function:
        raise TypeError(f"{function.__name__} would replace {bound[key].__name__}, which is bound already.")
    return function


def keep_spans(write: Write) -> None:
    """For an orchestrator's step that moves handoffs: the next step would otherwise discard their spans."""
    if write.trace:
        write.tx.after_commit.append(write.trace.keep)
