"""One module for each family of commands, in the order of the help page."""

from handoff.adapters.cli.commands import (
    access,
    agents,
    cards,
    finding,
    following,
    holding,
    outbox,
    running,
    sending,
    workers,
)

FAMILIES = (
    sending.family,
    holding.family,
    following.family,
    finding.family,
    access.family,
    agents.family,
    outbox.family,
    workers.family,
    cards.family,
    running.family,
)
