"""What a sender does with work that is out."""

from typing import Any

import click

from handoff.adapters.cli import inputs, terminal, views
from handoff.adapters.cli.commands.actions import action
from handoff.adapters.cli.commands.sharing import close_copies
from handoff.adapters.cli.invocation import Family, Invocation

family = Family("Look after work that you sent")

action(family, "answer", "Answer the holder's question.", says="answer")
action(family, "comment", "Tell the holder, or the sender, something.", says="comment")
action(family, "approve", "Open your draft to the project.")
action(family, "keep", "Stop a handoff from expiring.")
action(family, "cancel", "Withdraw a handoff.", says="reason")
action(family, "retry", "Open a linked copy of a handoff that has ended.", inputs.packet_options)


@family.command("gather")
@inputs.reference
@click.option("--wait", metavar="SPAN", help="Wait this long for them, such as 10m.")
@click.option("--until", type=click.Choice(["all", "any"]), help="How many must have ended; all by default.")
@click.option("--part", "parts", multiple=True, metavar="REF", help="Only this part. Repeatable.")
@inputs.lease_option
def gather(run: Invocation, **arguments: Any) -> None:
    """Show a handoff's parts and their results, or wait for them."""
    gathered = run.call("gather", arguments)
    run.show(gathered, lambda found: views.parts(found.items) or f"{found.code} has no parts.")
    run.advise("" if gathered.done else "They are still under way. --wait waits for them.")


@family.command("delete")
@inputs.reference
@inputs.state_option
@inputs.yes_option
def delete(run: Invocation, handoff_id: str, if_state_tag: str | None, yes: bool) -> None:
    """Erase a handoff and end its links; its audit trail stays."""
    from handoff.adapters.client import links

    keys = links.revoke_keys(run.settings.home)
    if not yes and terminal.can_ask():
        doomed = run.call("get", {"handoff_id": handoff_id})
        if_state_tag = if_state_tag or doomed.state_tag
        terminal.confirm(f"{views.receipt(doomed)}\nErase it for good?")
        handoff_id = doomed.handoff_id  # A name could mean another handoff by now.
    deleted = run.call("delete", {"handoff_id": handoff_id, "if_state_tag": if_state_tag})
    copies = [kept for kept in keys if kept.handoff_id == deleted.handoff_id]
    closed = close_copies(run, copies, f"{deleted.code} is erased here, but not everywhere.")
    deleted.notices += [f"Its copy at {link.via} is closed." for link in closed]
    run.show(deleted, lambda _: f"{deleted.code} is erased.")
