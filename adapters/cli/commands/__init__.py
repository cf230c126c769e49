"""One module for each family of commands, in the order of the help page."""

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
    members.family,
    agents.family,
    outbox.family,
    workers.family,
    cards.family,
    signin.family,
    sharing.family,
    audit.family,
    admin.family,
    setup.family,
    capture.family,
    observations.family,
    drafting.family,
    lineage.family,
    mirror.family,  # That of `graph`, with `graph sync` added.
    memory_review.family,  # That of `memory`, with more commands.
    dashboard.family,
    running.family,
)
