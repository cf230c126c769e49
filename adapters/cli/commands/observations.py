"""Observations: what hooks captured from your sessions."""

from typing import Any

import click

from handoff.adapters.cli import inputs, views
from handoff.adapters.cli.invocation import Family, Invocation

family = Family("Coding agents", observation="See and erase what was captured from your sessions.")
_one = click.argument("observation_id", required=False, metavar="[ID]")
_session = click.option("--session", "session_id", metavar="ID", help="Only this session's.")


@family.command("observation list")
@_one
@_session
@inputs.paging_options
def list_observations(run: Invocation, **arguments: Any) -> None:
    """List your observations, newest first. Nobody else can read them."""
    page = run.call("observation_list", arguments)
    rows = [(views.when(step.at), step.agent, step.session_id, step.kind, _gist(step)) for step in page.items]
    headings = ("WHEN", "AGENT", "SESSION", "KIND", "WHAT")
    run.show(
        page, lambda _: views.table(headings, rows) if rows else "No observations. `handoff doctor` checks capture."
    )
    run.advise(views.more(page.next_cursor))


@family.command("observation remove")
@_one
@_session
@click.option("--all", is_flag=True, help="Every one in this project; outside a project, in all of yours.")
def remove(run: Invocation, **arguments: Any) -> None:
    """Erase one observation, a session's, or all."""
    reply = run.call("observation_remove", arguments)
    run.show(reply, lambda _: f"Erased {reply.removed} observation{'s' * (reply.removed != 1)}.")


@family.command("observation add")
@click.argument("file", default="-", metavar="[FILE|-]")
def add(run: Invocation, file: str) -> None:
    """Record observations from a harness of your own.

    The input is JSON: a list of observations, or an object with `observations` and `workspace`.
    """
    import json

    try:
        batch = json.loads(inputs.read_text(run, file) or "")
    except (ValueError, RecursionError) as fault:
        raise click.UsageError(f"{inputs.source_name(file)} is not JSON: {fault}.") from None
    reply = run.call("observation_add", batch if isinstance(batch, dict) else {"observations": batch})
    run.show(reply, lambda _: "\n".join([f"Recorded {reply.added} new.", *map(views.receipt, reply.drafts)]))


def _gist(step: Any) -> str:
    said = step.command or ", ".join(step.paths) or "; ".join(item.text for item in step.plan) or step.text or step.tool
    return " ".join((said or "").split()) + (" (failed)" if step.failed else "")
