"""The operations behind metrics and retention. No door offers these."""

from pydantic import Field

from handoff.gateway.base.caller import Scope
from handoff.gateway.base.models import Batched, Reply, Request
from handoff.gateway.base.operation import InternalOperation, Runs


class Gauges(Reply):
    values: dict[str, list[tuple[tuple[str, ...], float]]]
    """For each gauge's name, its labels and value in every series."""


METRICS = InternalOperation("metrics", "Totals over all projects.", Request, Gauges, Scope.HANDOFF_READ, Runs.SCAN)


class SweepRequest(Request):
    after: int = 0


class Swept(Reply):
    removed: int
    next_after: int | None = Field(description="Where the next batch starts. Absent when nothing further is old.")


ERASE_OLD = InternalOperation(
    "retention_erase",
    "Erase a batch of the handoffs that ended before the cut-off.",
    SweepRequest,
    Swept,
    Scope.ADMIN,
    Runs.SCAN,
)
PRUNE_OLD = InternalOperation(
    "retention_prune",
    "Prune a batch of the events from before the cut-off.",
    SweepRequest,
    Swept,
    Scope.ADMIN,
    Runs.SCAN,
)

FORGET_ENDED = InternalOperation("forget_sign_ins", "Erase ended sign-ins.", Request, Batched, Scope.ADMIN, Runs.SCAN)
