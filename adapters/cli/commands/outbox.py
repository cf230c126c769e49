"""Webhooks, and notifications that have not arrived."""

from typing import Any

import click

from handoff.adapters.cli import inputs, views
from handoff.adapters.cli.invocation import Family, Invocation

family = Family("Agents", webhook="Announce assignments and questions.", outbox="See and retry what has not arrived.")


@family.command("webhook add")
@click.argument("url")
@click.option(
    "--format",
    type=click.Choice(["standard", "slack", "teams"], case_sensitive=False),
    help="Signed JSON for a program (the default), or messages for Slack or Teams.",
)
@click.option("--name", metavar="TEXT", help="What it is for, to tell it from others on the same host.")
def add_webhook(run: Invocation, **arguments: Any) -> None:
    """Announce the project's assignments, questions and approvals to a URL.

    For the standard format it prints the secret that verifies them, this once. A running server does the sending.
    """

    def view(made: Any) -> str:
        shown = {"Webhook": made.webhook_id, "Project": made.project_id, "To": made.origin}
        return views.labelled(
            shown | ({"Secret": made.secret} if made.format == "standard" else {"Format": made.format})
        )

    run.perform("webhook_add", arguments, view)


@family.command("webhook list")
@inputs.paging_options
def list_webhooks(run: Invocation, **arguments: Any) -> None:
    """List webhooks."""
    _list(run, "webhook_list", arguments, "No webhooks. Add one with `handoff webhook add URL`.")


@family.command("webhook remove")
@click.argument("webhook_id", metavar="ID")
def remove_webhook(run: Invocation, **arguments: Any) -> None:
    """Remove a webhook, with whatever it has still to send."""
    run.perform("webhook_remove", arguments, lambda gone: f"Removed the webhook to {gone.origin}.")


@family.command("outbox list")
@inputs.paging_options
def list_outbox(run: Invocation, **arguments: Any) -> None:
    """List notifications that are waiting or dead, with the last error."""
    _list(run, "outbox_list", arguments, "Nothing is waiting to be sent.")


@family.command("outbox retry")
@click.argument("subscription_id", required=False, metavar="[ID]")
def retry_outbox(run: Invocation, **arguments: Any) -> None:
    """Send failing or dead notifications again, now.

    With no ID, it retries all that you may.
    """
    _list(run, "outbox_retry", arguments, "Nothing of yours is failing.")


def _list(run: Invocation, operation: str, arguments: dict[str, Any], nothing: str) -> None:
    page = run.call(operation, arguments)
    headings = ("ID", "KIND", "FORMAT", "PROJECT", "TO", "STATE", "BACKLOG", "LAST ERROR")
    rows = [
        (
            each.subscription_id,
            each.kind,
            each.format,
            each.project_id,
            f"{each.origin} ({each.name})" if each.name else each.origin,
            each.state,
            str(each.backlog),
            each.last_error,
        )
        for each in page.items
    ]
    run.show(page, lambda page: views.table(headings, rows) if rows else nothing)
    run.advise(views.more(page.next_cursor))
