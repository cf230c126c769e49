"""The `handoff` command. Modules here import little but click at their top, so that help appears at once."""

from handoff.adapters.cli.program import main

__all__ = ["main"]
