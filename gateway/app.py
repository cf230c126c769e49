"""The gateway: the dispatcher, with every feature that the registry lists."""

from collections.abc import Callable, Mapping
from typing import Any

from handoff.gateway import registry
from handoff.gateway.auth import people, tokens
from handoff.gateway.base.caller import Caller
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.call import Write
from handoff.gateway.engine.dispatcher import Dispatcher, Features
from handoff.gateway.engine.expiry import Expiry
from handoff.gateway.handoffs.api import resolve_operation
from handoff.gateway.store.sql import Transaction


def _refusal_target(tx: Transaction, arguments: Mapping[str, Any]) -> dict[str, Any]:
    from handoff.gateway.audit.trail import refusal_target  # Most commands are not refused.

    return refusal_target(tx, arguments)


def _rebase(write: Write, back: int) -> None:
    from handoff.gateway.admin.clock_reset import rebase  # Most clocks are right.

    rebase(write, back)


_FEATURES = Features(
    resolve=resolve_operation,
    load_handler=registry.load_handler,
    expiry=Expiry(registry.DUE_TABLES),
    authorize=tokens.authorize,
    confirm=tokens.confirm,
    confirm_roles=people.confirm_roles,
    rebase=_rebase,
    refusal_target=_refusal_target,
)


class Gateway(Dispatcher):
    """Opens the store and runs operations on it. Use it from one event loop, and close it.

    Time is the database server's, or this machine's for the embedded store, unless it is given a `clock`.
    """

    def __init__(self, settings: Settings, clock: Callable[[], int] | None = None) -> None:
        super().__init__(settings, clock, _FEATURES)

    async def authenticate(self, token: str, door: str) -> Caller:
        return await self._store.read(lambda tx: tokens.authenticate(tx, token, door))

    async def ever_had_token(self, subject: str) -> bool:
        return await self._store.read(lambda tx: tokens.ever_had_token(tx, subject))
