"""The audit trail."""

from typing import Any

import click

from handoff.adapters.cli import inputs, views
from handoff.adapters.cli.invocation import Family, Invocation

family = Family("Audit", audit="Read the audit trail.")


@family.command("audit list")
@click.argument("handoff_id", required=False, metavar="[REF]")
@inputs.paging_options
def list_audit(run: Invocation, **arguments: Any) -> None:
    """List who did what, oldest first.

    It covers one handoff, else the --project, else everything.
    """
    page = run.call("audit", arguments)
    headings = ("SEQ", "TIME (UTC)", "ACTION", "BY", "DOOR", "HANDOFF", "DETAIL")
    run.show(page, lambda page: views.table(headings, map(_event_row, page.items)))
    run.advise(views.more(page.next_cursor))


def _event_row(event: Any) -> tuple[object, ...]:
    by = " for ".join(filter(None, (event.agent, event.subject))) or "the clock"
    move = " -> ".join(dict.fromkeys(filter(None, (event.from_state, event.to_state))))
    detail = " ".join([move, *(f"{name}={value}" for name, value in event.detail.items())]).strip()
    return event.seq, f"{event.at:%Y-%m-%d %H:%M:%S}", event.action, by, event.door, event.handoff_id, detail
