"""One module for each family of commands, in the order of the help page."""

from handoff.adapters.cli.commands import (
    access,
    admin,
    agents,
    audit,
    cards,
    finding,
    following,
    holding,
    outbox,
    running,
    sending,
    sharing,
    signin,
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
    signin.family,
    sharing.family,
    audit.family,
    admin.family,
    running.family,
)
