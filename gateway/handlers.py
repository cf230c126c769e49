"""Which function carries out each operation. Apart from `operations.py`, so that clients need not import the store."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from handoff.gateway import operations as ops
from handoff.gateway.access import audit, projects, tokens
from handoff.gateway.handoffs import changing, creating, progress, reading, resuming, searching
from handoff.gateway.handoffs.lifecycle import Action

_CARRY_WORDS = (ops.FAIL, ops.RELEASE, ops.DECLINE, ops.CANCEL, ops.ASK, ops.ANSWER, ops.COMMENT)

HANDLERS: Mapping[ops.Operation[Any, Any], Callable[[Any, Any], Any]] = {
    ops.CREATE: creating.create,
    ops.DELEGATE: creating.delegate,
    ops.RETRY: creating.retry,
    ops.GET: reading.get,
    ops.SEARCH: searching.search,
    ops.LIST: searching.search,
    ops.RESUME: resuming.resume,
    ops.PEEK: resuming.peek,
    ops.UPDATE: changing.update,
    ops.COMPLETE: changing.complete,
    ops.ATTACH: changing.attach,
    **{operation: partial(changing.say, Action(operation.name)) for operation in _CARRY_WORDS},
    ops.KEEP: changing.keep,
    ops.APPROVE: changing.approve,
    ops.RENEW: changing.renew,
    ops.DELETE: changing.delete,
    ops.PROGRESS: progress.progress,
    ops.PROGRESS_LIST: progress.list_progress,
    ops.STEPS: progress.steps,
    ops.WHOAMI: projects.whoami,
    ops.PROJECT_LINK: projects.link_repository,
    ops.TOKEN_CREATE: tokens.create_token,
    ops.AUDIT: audit.list_events,
}

SCANS = frozenset({ops.SEARCH, ops.LIST, ops.PEEK, ops.PROGRESS_LIST})
"""Reads whose time can grow with the store. They never run on the event loop's thread."""
