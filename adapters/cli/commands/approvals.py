"""Approving tasks for an agent that needs it."""

import json
from typing import Any

import click

from handoff.adapters.cli import inputs, views
from handoff.adapters.cli.invocation import Family, Invocation

family = Family("Agents", approval="Let tasks through to an agent that needs approval.")


@family.command("approval list", agent=False)
@inputs.paging_options
def list_waiting(run: Invocation, **arguments: Any) -> None:
    """List what waits for your approval."""
    page = run.call("approval_list", arguments)
    run.show(page, lambda page: views.headers(page.items) if page.items else "Nothing waits for you.")
    run.advise(views.more(page.next_cursor))


@family.command("approval show", agent=False)
@click.argument("handoff_id", metavar="REF")
def show(run: Invocation, handoff_id: str) -> None:
    """Show all that the agent would get, and the command that lets it through."""

    def view(approval: Any) -> str:
        handoff = approval.handoff
        messages = [each.model_dump(mode="json", exclude_defaults=True) for each in handoff.messages]
        more = {"Messages, whole": messages, "Sent with them": approval.sent_with, "Only this waits": approval.change}
        blocks = (
            f"{title}:\n{json.dumps(value, indent=2, ensure_ascii=False)}" for title, value in more.items() if value
        )
        return "\n\n".join([views.whole(handoff), *blocks])

    approval = run.call("approval_get", {"handoff_id": handoff_id})
    run.show(approval, view)
    if approval.digest:
        run.advise(f"To let it through: handoff approval grant {approval.handoff.code} {approval.digest}")


@family.command("approval grant", agent=False)
@click.argument("handoff_id", metavar="REF")
@click.argument("digest")
def grant(run: Invocation, **arguments: Any) -> None:
    """Let through what `approval show` showed with this digest."""
    run.perform("approval_grant", arguments, views.receipt)


@family.command("approval refuse", agent=False)
@click.argument("handoff_id", metavar="REF")
@click.argument("reason")
@click.option("--digest", metavar="DIGEST", help="Only if it is still what `approval show` showed.")
def refuse(run: Invocation, **arguments: Any) -> None:
    """Refuse a task or a follow-up. Its sender is told why."""
    run.perform("approval_refuse", arguments, views.receipt)
