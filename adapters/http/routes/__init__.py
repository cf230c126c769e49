"""Where each operation lives. The server, the OpenAPI document and the client all read this table."""

from handoff.adapters.http.route import Route
from handoff.adapters.http.routes import (
    access,
    agents,
    audit,
    graph,
    handoffs,
    lineage,
    memory,
    observations,
    outbox,
    sessions,
    sharing,
    workers,
)

ROUTES: tuple[Route, ...] = (
    *agents.ROUTES,
    *outbox.ROUTES,
    *workers.ROUTES,
    *sharing.ROUTES,
    *audit.ROUTES,
    *observations.ROUTES,
    *sessions.ROUTES,
    *lineage.ROUTES,
    *graph.ROUTES,
    *memory.ROUTES,
    *handoffs.ROUTES,
    *access.ROUTES,
)
"""Where an operation has two routes, the one with more in its path comes first."""
