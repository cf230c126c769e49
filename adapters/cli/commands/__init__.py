"""One module for each family of commands, in the order of the help page. Neighbours may share a heading."""

from handoff.adapters.cli.commands import (
    admin,
    agents,
    audit,
    capture,
    cards,
    dashboard,
    drafting,
    finding,
    following,
    holding,
    lineage,
    members,
    memory_pages,  # noqa: F401  Adds its commands to the memory family.
    memory_review,
    mirror,
    observations,
    outbox,
    running,
    sending,
    setup,
    sharing,
    signin,
    workers,
)

FAMILIES = (
    sending.family,
    holding.family,
    following.family,
    finding.family,
    lineage.family,
    mirror.family,  # That of `graph`, with `graph sync` added.
    memory_review.family,  # That of `memory`, with more commands.
    setup.family,
    drafting.family,
    capture.family,
    observations.family,
    agents.family,
    workers.family,
    cards.family,
    outbox.family,
    signin.family,
    members.family,
    sharing.family,
    audit.family,
    running.family,
    dashboard.family,
    admin.family,
)
