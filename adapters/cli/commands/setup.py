"""Connecting the coding agents on this machine, and checking that they are."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from handoff.adapters.cli import terminal
from handoff.adapters.cli.invocation import Family, Invocation
from handoff.gateway.errors import NotFound

if TYPE_CHECKING:
    from handoff.adapters.harnesses.plan import Plan

family = Family("Set up")


@family.command("setup", agent=False)
@click.argument("names", metavar="[HARNESS]...", nargs=-1)
@click.option("--remove", is_flag=True, help="Take Handoff out of their settings again.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
def setup(run: Invocation, names: tuple[str, ...], remove: bool, yes: bool) -> None:
    """Add the MCP server, hooks and skills to your coding agents."""
    from handoff.adapters.harnesses.catalog import HARNESSES, harness_named
    from handoff.adapters.harnesses.launcher import this_launcher
    from handoff.adapters.harnesses.plan import Plan, plan

    chosen = list(dict.fromkeys(map(harness_named, names))) or [each for each in HARNESSES if each.is_installed()]
    if not chosen:
        raise NotFound("No coding agent was found. Name one, as in `handoff setup claude-code`.")
    plans: list[Plan] = plan(chosen, this_launcher(run.settings.home), remove=remove)
    for each in plans:
        terminal.say("\n".join([each.harness.title, *(change for file in each.files for change in file.changes)]))
    if not yes:
        terminal.confirm("Make these changes?")
    for each in plans:
        each.apply()
        if each.fault:
            terminal.tell(each.fault)
