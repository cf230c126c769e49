"""Working through an agent's inbox, and tending many handoffs at once."""

import sys
from contextlib import suppress
from typing import Any

import click

from handoff.adapters.cli import inputs, terminal, views
from handoff.adapters.cli.commands import search
from handoff.adapters.cli.invocation import Family, Invocation

family = Family("Agents", bulk="Claim, complete, cancel or retry many handoffs at once.")

_WHOLE_BRIEF = 1_000_000

_claim_options = inputs.options(
    click.option("--unaddressed", is_flag=True, help="Also take work that names no agent."),
    click.option("--budget", type=int, metavar="N", help="The brief's size in tokens."),
    click.option("--for", "lease_seconds", metavar="SPAN", help="How long a lease lasts; 60s by default."),
)


@family.command("work")
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- COMMAND...")
@click.option("--concurrency", type=click.IntRange(1, 32), default=1, metavar="N", help="Handoffs at a time.")
@click.option("--timeout", metavar="SPAN", help="Fail a handoff whose command runs longer, such as 30m.")
@click.option(
    "--stdin",
    type=click.Choice(["brief", "text", "json"]),
    default="brief",
    help="What the command reads: the brief (the default), the sender's own text, or everything as JSON.",
)
@click.option("--until-idle", is_flag=True, help="Exit once no work is left, instead of waiting for more.")
@_claim_options
def work(
    run: Invocation,
    command: tuple[str, ...],
    concurrency: int,
    timeout: str | None,
    stdin: str,
    until_idle: bool,
    **claim: Any,
) -> None:
    """Run a program on each handoff that comes for an agent.

    The work is its standard input, and its output is the result. A nonzero exit fails the handoff with its error.
    """
    import asyncio
    import logging
    import shutil

    from handoff.adapters.client.job import GatewayConnection, logger
    from handoff.adapters.client.program import Program
    from handoff.adapters.client.worker import Worker, host
    from handoff.gateway.telemetry.export import start_exporting

    if (found := shutil.which(command[0])) is None:
        raise click.UsageError(f"{command[0]} is not a program that can be run. Check its name and PATH.")
    if sys.platform == "win32":  # It starts a .cmd file, as npm installs, only by its full name.
        command = (found, *command[1:])
    # Half of the limit, since JSON makes text longer.
    program = Program(command, stdin, _seconds(timeout), run.settings.max_attachment_bytes // 2)
    claim["budget"] = claim["budget"] or _WHOLE_BRIEF

    def make_worker(link: GatewayConnection) -> Worker:
        run.advise("Working." if until_idle else "Waiting for work. Ctrl-C stops, and puts unfinished work back.")
        return Worker(link, program, concurrency=concurrency, **claim)

    if not run.as_json:
        logger.addHandler(logging.StreamHandler(sys.stderr))
        logger.setLevel(logging.INFO)
    if not run.settings.url:
        start_exporting()
    asyncio.run(host(run.settings, make_worker, until_idle=until_idle))


def _seconds(span: str | None) -> float | None:
    from handoff.gateway.base.settings import parse_duration

    if span is None:
        return None
    with suppress(ValueError):
        if (seconds := float(parse_duration(span))) > 0:
            return seconds
    raise click.UsageError("--timeout must be a span above zero, such as 90 or 30m.")


_waiting_options = inputs.options(
    click.option("--wait", metavar="SPAN", help="Wait this long for work, such as 90 or 10m."),
    click.option("--idempotency-key", metavar="KEY", help="A repeat with this key gets the same handoff and lease."),
)


@family.command("claim")
@_waiting_options
@_claim_options
def claim(run: Invocation, **arguments: Any) -> None:
    """Take the oldest open handoff for an agent, and print its brief."""
    claimed = run.call("claim", arguments)
    run.show(claimed, lambda reply: reply.brief or "")
    if taken := claimed.handoff:
        run.advise(f"\n{taken.code} is {views.standing(taken)} (lease {claimed.lease}).")
    else:
        run.advise("No work is waiting.")


@family.command("bulk claim")
@click.option("--limit", type=int, metavar="N", help="The most to take; 10 by default.")
@_waiting_options
@_claim_options
def bulk_claim(run: Invocation, **arguments: Any) -> None:
    """Take several of the oldest open handoffs for an agent, and list their leases. --json has the briefs."""
    run.show(
        run.call("bulk_claim", arguments), lambda reply: "\n".join(map(_lease, reply.items)) or "No work is waiting."
    )


def _lease(claimed: Any) -> str:
    return f"{claimed.handoff.code} is {views.standing(claimed.handoff)} (lease {claimed.lease})."


@family.command("bulk complete")
@click.argument("file", metavar="FILE|-")
def bulk_complete(run: Invocation, file: str) -> None:
    """Finish several handoffs that you hold.

    The file is JSON: {"items": [{"handoff_id": ..., "lease": ..., "result": ...}]}, or only that list. The object
    may have the operation's other arguments, such as "claim".
    """
    from handoff.gateway.base.json_input import parse_json

    def view(reply: Any) -> str:
        refused = [(number, each.refusal) for number, each in enumerate(reply.items, 1) if each.refusal]
        lines = [f"Item {number} was refused: {terminal.one_line(refusal.detail)}" for number, refusal in refused]
        return "\n".join([*lines, f"Completed {len(reply.items) - len(refused)}.", *map(_lease, reply.claimed)])

    given = parse_json(inputs.read_text(run, file) or "")
    run.show(run.call("bulk_complete", given if isinstance(given, dict) else {"items": given}), view)


_FILTERS = ("state", "status", "name", "source_agent", "target_agent", "assignee", "thread_id", "since", "until")
_bulk_options = inputs.options(
    click.option("--limit", type=int, metavar="N", help="Only the newest N matches, at most 100."),
    click.option("--dry-run", is_flag=True, help="List what would be done, and change nothing."),
    inputs.yes_option,
)


@family.command("bulk cancel", agent=False)
@_bulk_options
@click.option("--reason", "--text", "text", help="Why they are withdrawn.")
def bulk_cancel(run: Invocation, **arguments: Any) -> None:
    """Withdraw every open or held handoff that matches."""
    _bulk(run, "cancel", "Cancelled", **arguments)


@family.command("bulk retry", agent=False)
@_bulk_options
def bulk_retry(run: Invocation, **arguments: Any) -> None:
    """Open a copy of every failed or expired handoff that matches."""
    _bulk(run, "retry", "Retried", **arguments)


for _command in (bulk_cancel, bulk_retry):
    _command.params[:0] = [option for option in search.family.commands["list"].params if option.name in _FILTERS]


def _bulk(run: Invocation, verb: str, done: str, yes: bool, **arguments: Any) -> None:
    def every_page(**more: Any) -> Any:
        whole = run.call(f"bulk_{verb}", arguments | more)
        while whole.next_cursor and not arguments["limit"]:
            page = run.call(f"bulk_{verb}", arguments | more | {"cursor": whole.next_cursor})
            whole.items, whole.skipped = page.items + whole.items, page.skipped + whole.skipped
            whole.next_cursor = page.next_cursor
        return whole

    def view(reply: Any) -> str:
        lines = [views.headers(reply.items)] if reply.items else []
        lines += [f"Skipped {each.code}: {terminal.one_line(each.reason)}" for each in reply.skipped]
        return "\n".join([*lines, f"{f'Would {verb}' if reply.dry_run else done} {len(reply.items)}."])

    if not (yes or arguments["dry_run"]) and terminal.can_ask() and (planned := every_page(dry_run=True)).items:
        terminal.confirm(f"{view(planned)} Go on?")
    run.show(every_page(), view)
