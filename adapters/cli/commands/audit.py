"""The audit trail."""

from typing import Any

import click

from handoff.adapters.cli import inputs, terminal, views
from handoff.adapters.cli.invocation import Family, Invocation

family = Family("Teams", audit="Read, export and check the audit trail.")

_filters = inputs.options(
    click.argument("handoff_id", required=False, metavar="[REF]"),
    click.option("--subject", metavar="SUBJECT", help="Only what this subject, or e-mail address, did."),
    click.option("--by-agent", metavar="AGENT", help="Only what was done through this agent."),
    click.option("--action", multiple=True, metavar="ACTION", help="Only this action, such as resume. Repeatable."),
    click.option("--since", metavar="WHEN", help="From this time, or this long ago (2d)."),
    click.option("--until", metavar="WHEN", help="Before this time, or this long ago."),
    click.option("--refusals", is_flag=True, help="Only calls that were refused."),
    click.option("--overrides", is_flag=True, help="Only admin overrides and forced takeovers."),
    click.option("--access", is_flag=True, help="Only tokens and sign-ins. With no --project, your own."),
    click.option("--newest-first", is_flag=True, help="Start from the newest event."),
)


@family.command("audit list")
@_filters
@inputs.paging_options
def list_audit(run: Invocation, **arguments: Any) -> None:
    """List who did what, oldest first.

    It covers one handoff, else the --project, else everything.
    """
    page = run.call("audit", arguments)
    headings = ("SEQ", "TIME (UTC)", "ACTION", "BY", "DOOR", "PROJECT", "HANDOFF", "DETAIL")
    run.show(page, lambda _: views.table(headings, map(_event_row, page.items)) if page.items else "No event matches.")
    run.advise(views.more(page.next_cursor))


@family.command("audit export")
@_filters
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "csv"], case_sensitive=False),
    default="jsonl",
    help="By default, jsonl.",
)
def export_audit(run: Invocation, form: str, **arguments: Any) -> None:
    """Print the whole trail as JSON Lines, or as CSV.

    It covers what `audit list` does, however long that is.
    """
    import asyncio

    from handoff.adapters.local.backend import open_backend
    from handoff.gateway.audit import formats

    async def print_pages() -> None:
        async with open_backend(run.settings, "cli") as backend:
            async for text in formats.export(
                formats.FORMATS[form], lambda cursor: backend.send(run.prepare("audit", arguments | {"cursor": cursor}))
            ):
                terminal.say_bytes(text.encode())

    asyncio.run(print_pages())


@family.command("audit verify")
@click.argument("handoff_id", required=False, metavar="[REF]")
@click.option("--head", metavar="SEQ:HASH", help="The head that an earlier check printed, which must still be there.")
def verify_audit(run: Invocation, **arguments: Any) -> None:
    """Check that no event was edited, moved or removed.

    It covers the whole log, or with REF looks for edits to one handoff's events. A broken chain exits with 1.
    """
    verdict = run.call("audit_verify", arguments)
    run.show(verdict, _verdict)
    if not verdict.intact:
        raise SystemExit(1)
    if verdict.head:
        run.advise("Keep the head somewhere else. `handoff audit verify --head HEAD` then also shows a rollback.")


def _verdict(verdict: Any) -> str:
    if not verdict.intact:
        return f"Broken. {verdict.problem}"
    pruned = f", {verdict.pruned:,} pruned by retention" if verdict.pruned else ""
    return f"Intact. Events: {verdict.checked:,} checked{pruned}." + (f"\nHead: {verdict.head}" if verdict.head else "")


def _event_row(event: Any) -> tuple[object, ...]:
    by = " for ".join(filter(None, (event.agent, event.subject))) or event.unnamed_actor()
    move = " -> ".join(dict.fromkeys(filter(None, (event.from_state, event.to_state))))
    detail = ", ".join(filter(None, (move, *event.detail_in_words())))
    at = f"{event.at:%Y-%m-%d %H:%M:%S}"
    return event.seq, at, event.action, by, event.door, event.project_id, event.handoff_id, detail
