"""One module for each family of commands, in the order of the help page."""

from handoff.adapters.cli.commands import access, finding, following, holding, running, sending

FAMILIES = (sending.family, holding.family, following.family, finding.family, access.family, running.family)
