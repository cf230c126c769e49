"""The explicit lists of operations and due-time rules. `admin/table_list.py` has the tables.

A command uses one family of operations, so each is imported on first use. Importing a module binds its handlers.
"""
# ruff: noqa: F401

from collections.abc import Callable, Iterator, Mapping
from types import ModuleType
from typing import Any

from handoff.gateway.base.operation import InternalOperation, Operation


def _families() -> Iterator[tuple[ModuleType, Callable[[], None]]]:
    """Yield each module that declares operations, with what loads their handlers. The everyday ones come first."""
    from handoff.gateway.handoffs import api as handoffs

    yield handoffs, _load_handoffs
    from handoff.gateway.sessions import api as sessions

    yield sessions, _load_sessions
    from handoff.gateway.actions import api as queue
    from handoff.gateway.admin import api as admin
    from handoff.gateway.admin.apply import api as apply
    from handoff.gateway.audit import api as audit
    from handoff.gateway.auth import api as auth
    from handoff.gateway.auth.agents import api as agents
    from handoff.gateway.auth.signin import api as signin
    from handoff.gateway.board import api as board
    from handoff.gateway.delivery import api as delivery
    from handoff.gateway.delivery.calls import api as calls
    from handoff.gateway.delivery.outbox import api as outbox
    from handoff.gateway.governance import api as governance
    from handoff.gateway.memory import api as memory
    from handoff.gateway.provenance import api as provenance
    from handoff.gateway.sharing import api as sharing

    yield from {
        agents: _load_delivery,
        delivery: _load_delivery,
        calls: _load_calls,
        outbox: _load_delivery,
        governance: _load_governance,
        queue: _load_queue,
        signin: _load_signin,
        sharing: _load_sharing,
        audit: _load_audit,
        provenance: _load_provenance,
        memory: _load_memory,
        auth: _load_auth,
        board: _load_board,
        admin: _load_admin,
        apply: _load_apply,
    }.items()


def _load_handoffs() -> None:
    from handoff.gateway.actions import create, delete, get, resume, update
    from handoff.gateway.handoffs import conversations, progress, search, transitions


def _load_sessions() -> None:
    from handoff.gateway.actions import start
    from handoff.gateway.sessions import capture, records


def _load_delivery() -> None:
    from handoff.gateway.auth.agents import remotes
    from handoff.gateway.delivery import attempts, claims, directory, relay
    from handoff.gateway.delivery.outbox import sending, subscriptions


def _load_calls() -> None:
    from handoff.gateway.delivery.calls import handlers


def _load_governance() -> None:
    from handoff.gateway.governance import approvals, reports


def _load_queue() -> None:
    from handoff.gateway.actions import claim, completions, queue, splitting


def _load_signin() -> None:
    from handoff.gateway.auth.signin import clients, grants, logins, sessions


def _load_sharing() -> None:
    from handoff.gateway.sharing import handlers, links


def _load_audit() -> None:
    from handoff.gateway.audit import chain, trail


def _load_provenance() -> None:
    from handoff.gateway.provenance import diff, explain, graph, trace, transcript, versions


def _load_memory() -> None:
    from handoff.gateway.memory import (
        archive,
        assist,
        conflicts,
        feedback,
        forget,
        records,
        reflect,
        save,
        statuses,
        traces,
        vectors,
    )


def _load_auth() -> None:
    from handoff.gateway.admin import members, offboarding, tokens
    from handoff.gateway.auth import people, projects


def _load_board() -> None:
    from handoff.gateway.board import board, statistics, submissions


def _load_admin() -> None:
    from handoff.gateway.admin import gauges, retention


def _load_apply() -> None:
    from handoff.gateway.admin.apply import handlers


DUE_TABLES: Mapping[str, Callable[[], None]] = {
    "handoffs": _load_handoffs,
    "conversations": _load_handoffs,
    "members": _load_auth,
    "links": _load_sharing,
    "observations": _load_sessions,
    "observed_sessions": _load_sessions,
    "memories": _load_memory,
    "recall_traces": _load_memory,
}
"""Each table whose `due_at` has a rule, in the order in which they are applied, with what loads the rule."""


def all_operations() -> Iterator[Operation[Any, Any]]:
    return (each for api, _ in _families() for each in vars(api).values() if isinstance(each, Operation))


def load_handler(operation: Operation[Any, Any]) -> None:
    next(load for api, load in _families() if any(each is operation for each in vars(api).values()))()


class _PublicOperations(Mapping[str, Operation[Any, Any]]):
    def __init__(self, *, for_agents: bool = False) -> None:
        self._for_agents = for_agents

    def __getitem__(self, name: str) -> Operation[Any, Any]:
        for operation in all_operations():
            if operation.name == name and self._has(operation):
                return operation
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (each.name for each in all_operations() if self._has(each))

    def __len__(self) -> int:
        return sum(1 for _ in iter(self))

    def _has(self, operation: Operation[Any, Any]) -> bool:
        return not (isinstance(operation, InternalOperation) or (self._for_agents and operation.for_people))


OPERATIONS: Mapping[str, Operation[Any, Any]] = _PublicOperations()
"""The public operations by name. Their routes, commands and client methods are written by hand, and tests find them."""
SKILLS: Mapping[str, Operation[Any, Any]] = _PublicOperations(for_agents=True)
"""Those that are offered over A2A."""
