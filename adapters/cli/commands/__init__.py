"""One module for each family of commands, in the order of the help page."""

from handoff.adapters.cli.commands import (
    admin,
    agents,
    audit,
    cards,
    finding,
    following,
    holding,
    members,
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
    members.family,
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
